"""Comparisons as a series of steps: one for each target, or for each size as a tile grows."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from explorer.analysis.compare.comparison import Comparison
from explorer.analysis.compare.labels import (
    UNSIMULATED,
    limit_label,
    verdict_label,
)
from explorer.analysis.compare.largest import Fit
from explorer.analysis.compare.outcome import Outcome
from explorer.analysis.compare.run import compare_outcomes, outcomes_of
from explorer.engine.allocator import round_up
from explorer.errors import ExplorerError
from explorer.messages import sentences, tr
from explorer.render.shapes import Area, Shape, Style
from explorer.text import listed
from explorer.trace.findings import Finding
from explorer.views.compare.cards import CARDS_PER_PAGE, HEIGHT, Card, card_areas, heading

EVEN_STEPS = 10
_FRAME, _CHOSEN = Style(ink="rule", layer=2), Style(ink="ink", line=2, layer=2)


class Series(ABC):
    """A row of cards for each step. The position of each of its findings is a step."""

    height = HEIGHT

    def __init__(self, comparison: Comparison, count: int, findings: Sequence[Finding]) -> None:
        self.comparison, self.count, self.findings = comparison, count, list(findings)

    @abstractmethod
    def picture(self, step: int, traffic: bool) -> tuple[list[Shape], str]:
        """A step's shapes and caption. With `traffic`, cards have that in place of buffers."""


class TargetSeries(Series):
    """Each step tells of one target."""

    def __init__(self, comparison: Comparison) -> None:
        findings = [
            labelled_finding(outcome.finding, outcome.title, step)
            for step, outcome in enumerate(comparison)
            if outcome.finding
        ]
        super().__init__(comparison, len(comparison), findings)
        area = self._areas()[0]
        bottoms = [
            Card(comparison, row, area, None).lowest_y(traffic)
            for row in comparison
            for traffic in (False, True)
        ]
        self.height = min(round(max(bottoms)) + 12, HEIGHT)

    def _areas(self) -> list[Area]:
        return card_areas(min(len(self.comparison), CARDS_PER_PAGE), self.height)

    def picture(self, step: int, traffic: bool) -> tuple[list[Shape], str]:
        comparison, count = self.comparison, len(self.comparison)
        first = step - step % CARDS_PER_PAGE
        page = range(first, min(first + CARDS_PER_PAGE, count))
        title = comparison.summary()
        if count > CARDS_PER_PAGE:
            title = tr(
                "{summary} ({first} to {last} shown)",
                summary=title,
                first=page[0] + 1,
                last=page[-1] + 1,
            )
        shapes = heading(title)
        for index, area in zip(page, self._areas(), strict=False):
            frame = _CHOSEN if index == step else _FRAME
            shapes += Card(comparison, comparison[index], area, None).shapes(
                traffic, frame, (index,)
            )
        return shapes, _caption(comparison[step])


class GrowthSeries(Series):
    """The size grows by even steps, and stops on each target's limit and just past it.

    `last_size` may lie between two sizes of the search. It is then padded to the larger.
    """

    def __init__(self, fits: Sequence[Fit], title: str = "", last_size: int | None = None) -> None:
        if not 0 < len(fits) <= CARDS_PER_PAGE:
            raise ExplorerError(
                tr("A search is drawn for 1 to {count} targets.", count=CARDS_PER_PAGE)
            )
        self._fits, self._search, self._title = fits, fits[0].search, title
        failing = [fit.failing_size or self._search.sizes[-1] for fit in fits]
        self._last_size = last_size or max(failing)
        padded = list(map(self._padded, self.sizes))
        findings = [
            labelled_finding(
                replace(fit.finding, message=fit.reason, hint=""),
                tr("{label}, at {size:,}", label=fit.label, size=size) if fit.size else fit.label,
                padded.index(size),
            )
            for size, fit in sorted(zip(failing, fits, strict=True), key=lambda pair: pair[0])
            if fit.finding and size <= padded[-1]
        ]
        super().__init__(self._compared_at(self._last_size), len(self.sizes), findings)

    @cached_property
    def sizes(self) -> list[int]:
        last, step = self._last_size, self._search.sizes.step
        even = (last * part // EVEN_STEPS // step * step for part in range(1, EVEN_STEPS))
        edges = (size for fit in self._fits for size in (fit.size, fit.failing_size))
        return sorted({last, *(size for size in (*even, *edges) if size and size < last)})

    def _padded(self, size: int) -> int:
        return round_up(size, self._search.sizes.step)

    def _compared_at(self, size: int) -> Comparison:
        (program, targets, *_), size = self._search, self._padded(size)
        rows = {row.label: row for row in outcomes_of(lambda arch: program(arch, size), targets)}
        return compare_outcomes([rows[fit.label] for fit in self._fits])

    def picture(self, step: int, traffic: bool) -> tuple[list[Shape], str]:
        size = self.sizes[step]
        comparison = self.comparison if size == self._last_size else self._compared_at(size)
        amount, size = self._size_text(size), self._padded(size)
        shapes = heading(_with_label(self._title, amount) if self._title else amount)
        for outcome, fit, area in zip(
            comparison, self._fits, card_areas(len(comparison), HEIGHT), strict=True
        ):
            frame = _CHOSEN if fit.size and size == fit.failing_size else _FRAME
            shapes += Card(comparison, outcome, area, fit).shapes(traffic, frame, ())
        return shapes, sentences(_verdicts(comparison, amount), self._never(), self._event(size))

    def _size_text(self, size: int) -> str:
        text = tr("size {size:,}", size=size)
        if self._search.unit:
            text = tr("{size:,} {unit}", size=size, unit=self._search.unit)
        if size == (padded := self._padded(size)):
            return text
        return tr("{size} (padded to {padded:,})", size=text, padded=padded)

    def _never(self) -> str:
        """The targets on which even the smallest size fails."""
        labels = [fit.label for fit in self._fits if not fit.size and fit.verdict != "unconfirmed"]
        return tr("No size works on {targets}.", targets=listed(labels)) if labels else ""

    def _event(self, size: int) -> str:
        """What gives out at this size or, if nothing does, what will be next."""
        known = (fit for fit in self._fits if fit.size and fit.verdict != "unconfirmed")
        ahead = [(fit.failing_size, fit) for fit in known if fit.failing_size]
        nearest = min((failing for failing, _ in ahead if failing >= size), default=None)
        if nearest is None:
            return ""
        limits = listed(
            tr("{limit} on {label}", limit=limit_label(fit.limit), label=fit.label)
            for at, fit in ahead
            if at == nearest
        )
        if nearest == size:
            return tr("What gives out at this size: {limits}.", limits=limits)
        return tr("Next to give out, at {size:,}: {limits}.", size=nearest, limits=limits)


def _verdicts(comparison: Comparison, size: str) -> str:
    passing = [outcome.title for outcome in comparison if outcome.ok]
    unknown = [outcome for outcome in comparison if outcome.verdict == "unconfirmed"]
    if len(passing) == len(comparison) > 1:
        return tr("At {size}, it fits on every target.", size=size)
    if not (passing or unknown):
        return tr("At {size}, it fits nowhere.", size=size)
    unsimulated = [outcome.title for outcome in unknown if outcome.limit == UNSIMULATED]
    unconfirmed = [outcome.title for outcome in unknown if outcome.limit != UNSIMULATED]
    return sentences(
        tr("At {size}, it fits on {passing}.", size=size, passing=listed(passing))
        if passing
        else tr("At {size}, no fit is known.", size=size),
        tr("On {targets} it is unconfirmed.", targets=listed(unconfirmed)) if unconfirmed else "",
        tr("On {targets} it is not simulated.", targets=listed(unsimulated)) if unsimulated else "",
    )


def _with_label(label: str, text: str) -> str:
    return tr("{label}: {text}", label=label, text=text)


def labelled_finding(finding: Finding, label: str, step: int) -> Finding:
    message = _with_label(label, finding.message)
    return replace(finding, message=message, position=step, instruction=None)


def _caption(outcome: Outcome) -> str:
    parts: list[str] = [
        tr("{label}: {verdict}.", label=outcome.title, verdict=verdict_label(outcome.verdict))
    ]
    fullness = {
        name: use.end_bytes / use.capacity_bytes
        for name, use in outcome.buffers.items()
        if use.capacity_bytes
    }
    if outcome.trace is None and outcome.finding:
        parts = [tr("{label}. {text}", label=outcome.title, text=outcome.brief())]
    elif fullness:
        parts.append(outcome.room_text(max(fullness, key=fullness.__getitem__)))
    parts.append(outcome.timing.headline if outcome.timing else "")
    parts += [each.text for each in (outcome.agreement, outcome.divergence) if each]
    if outcome.checks and outcome.derived_from:
        parts.append(tr("The demands are those of {run}.", run=outcome.derived_from))
    return sentences(*parts, tr("No shader is run.") if outcome.checks else "")
