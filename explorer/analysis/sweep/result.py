"""The result of a sweep, and its table."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from numbers import Integral
from typing import overload

import numpy as np

from explorer.analysis.space.usage import share_text
from explorer.analysis.sweep.point import MAX_LABEL_LENGTH, Point, brief, value_text
from explorer.errors import ExplorerError
from explorer.hardware.buffers import ON_CHIP
from explorer.messages import sentences, tr
from explorer.text import MAX_TABLE_ROWS, Table, Tabular, rest_note


class Sweep(Tabular):
    """A `Point` for each value that ran, in the order given."""

    def __init__(self, points: Sequence[Point], planned: int, names: Sequence[str] = ()) -> None:
        """`names` are those of the program's parameters that the values went to."""
        self.points, self.planned, self.names = list(points), planned, list(names)

    def __len__(self) -> int:
        return len(self.points)

    def __iter__(self) -> Iterator[Point]:
        return iter(self.points)

    @overload
    def __getitem__(self, index: int) -> Point: ...

    @overload
    def __getitem__(self, index: slice) -> list[Point]: ...

    def __getitem__(self, index: int | slice) -> Point | list[Point]:
        """By position, as in a list. `at` takes a value."""
        if isinstance(index, slice):
            return self.points[index]
        if not (isinstance(index, Integral) and -len(self) <= int(index) < len(self)):
            raise ExplorerError(
                tr(
                    "The points are numbered from 0, and there are {count:,}. For the point of a "
                    "value, write at({value}).",
                    count=len(self),
                    value=repr(index),
                )
            )
        return self.points[int(index)]

    def at(self, value: object) -> Point:
        """The point of a value."""
        if isinstance(value, np.ndarray):  # as `sweep` keeps a row of an array
            value = tuple(value.tolist()) if value.ndim else value.item()
        for point in self.points:
            if point.value is value or point.value == value:
                return point
        raise ExplorerError(tr("The sweep has no point for {value}.", value=value_text(value)))

    @property
    def interrupted(self) -> bool:
        return len(self) < self.planned

    @cached_property
    def best(self) -> Point | None:
        """The fastest that fits. Between equals it is the one that needs less room."""
        timed = [each for each in self if each.fits and each.duration_us is not None]
        return min(timed, key=lambda p: (p.duration_us, sum(map(p.peak, p.buffers))), default=None)

    @cached_property
    def buffers(self) -> list[str]:
        """The on-chip buffers that any point uses."""
        return [name for name in ON_CHIP if any(name in point.buffers for point in self)]

    @property
    def first_faults(self) -> list[Point]:
        """The first with each kind of finding. Every size past a limit fails in the same way."""
        first: dict[object, Point] = {}
        for point in self:
            if point.finding:
                first.setdefault((point.finding.code, point.finding.buffer), point)
        return list(first.values())

    def settings(self, point: Point) -> dict[str, object]:
        """A point's value, item by item: {"tile": 512, "buffers": 2}."""
        value = point.value
        if isinstance(value, Mapping) and value:
            return {str(name): each for name, each in value.items()}
        name = self.names[0] if self.names else "value"
        if not (isinstance(value, tuple | list) and value):
            return {name: value}
        if len(value) == len(self.names):
            return dict(zip(self.names, value, strict=True))
        return {f"{name}[{index}]": each for index, each in enumerate(value)}

    def name_of(self, point: Point) -> str:
        """'tile=512, buffers=2'."""
        return value_text(self.settings(point))

    @property
    def summary(self) -> str:
        if best := self.best:
            fastest = tr(
                "The fastest that fits is {value}, at an estimated {time}.",
                value=self.name_of(best),
                time=best.duration_text,
            )
            return sentences(fastest, tr("It has a warning.") if best.finding else "")
        if fitting := sum(point.fits for point in self):
            return tr(
                "Values that fit: {fitting:,} of {count:,}. Their times are unknown, since there "
                "are no rates for this architecture.",
                fitting=fitting,
                count=len(self),
            )
        return tr("No value is known to fit.") if self.points else tr("No value has run.")

    def interruption(self) -> str:
        holes = {"count": len(self), "planned": self.planned}
        text = tr("Interrupted after {count:,} of {planned:,} values.", **holes)
        return text if self.interrupted else ""

    def table(self) -> Table:
        shown = self.points[:MAX_TABLE_ROWS]
        if self.best and self.best not in shown:
            shown[-1] = self.best
        settings = [self.settings(point) for point in shown]
        names = names_in(settings)
        rows = [
            (*(value_text(own.get(name, "")) for name in names), *self._cells(point))
            for point, own in zip(shown, settings, strict=True)
        ]
        peaks = (tr("Peak {buffer}", buffer=name) for name in self.buffers)
        header = (*names, tr("Verdict"), tr("Estimated time"), tr("Busiest pipe"), *peaks, "")
        notes = [*rest_note(len(self)), *self._long_causes(), *self._caveats()]
        return Table(sentences(self.interruption(), self.summary), header, rows, notes)

    def _cells(self, point: Point) -> Sequence[str]:
        remark = brief(point.cause)
        if point is self.best:
            remark = sentences(tr("◀ the fastest that fits."), remark)
        peaks = (peak_and_share(point, name) for name in self.buffers)
        time = point.timing.text if point.timing else ""
        return point.verdict_text, time, point.bottleneck or "", *peaks, remark

    def _long_causes(self) -> list[str]:
        cut = (point for point in self.first_faults if len(point.cause) > MAX_LABEL_LENGTH)
        return [tr("{label}: {text}", label=self.name_of(each), text=each.cause) for each in cut]

    def _caveats(self) -> list[str]:
        """Those of the point that the user is likely to choose."""
        caveats = self.best.caveats if self.best else ()
        return [tr("For the fastest: {caveat}", caveat=each) for each in caveats]

    def csv_rows(self) -> list[Sequence[object]]:
        settings = [self.settings(point) for point in self]
        names = names_in(settings)
        peaks = (f"peak_{name}_bytes" for name in self.buffers)
        header = (*names, "verdict", "fits", "best", "estimated_us", "bottleneck", *peaks, "cause")
        rows = [
            (
                *(own.get(name, "") for name in names),
                *(point.verdict, point.fits, point is self.best),
                *(point.duration_us, point.bottleneck),
                *(point.peak(name) if point.buffers else None for name in self.buffers),
                point.cause,
            )
            for point, own in zip(self, settings, strict=True)
        ]
        return [header, *rows]


def names_in(settings: Sequence[Mapping[str, object]]) -> list[str]:
    return list(dict.fromkeys(name for each in settings for name in each))


def peak_and_share(point: Point, buffer: str) -> str:
    """'98,304 (50%)', as a share of the capacity."""
    if (use := point.buffers.get(buffer)) is None:
        return ""
    peak, capacity = point.peak_text(buffer), use.capacity_bytes
    return f"{peak} ({share_text(use.needed_bytes, capacity)})" if capacity else peak
