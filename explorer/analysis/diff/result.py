"""What `diff` gives: which elements are wrong, and what wrote them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from explorer.analysis.diff.finding import wrong_result
from explorer.analysis.diff.groups import Group, groups_of, ranges_text
from explorer.engine.dtypes import Array
from explorer.engine.tensor import Tensor
from explorer.messages import sentences, tr, tr_plural
from explorer.text import MAX_TABLE_ROWS, Table, Tabular, counted, rest_note
from explorer.trace.findings import Finding
from explorer.trace.origin import Origin
from explorer.trace.trace import Trace
from explorer.trace.writers import element_label


@dataclass(eq=False, repr=False)
class Diff(Tabular):
    """Its arrays all have the tensor's shape."""

    trace: Trace
    tensor: Tensor
    actual: Array
    expected: Array
    is_wrong: Array
    is_real: Array  # false where the output holds unwritten bytes or padding
    writers: Array  # the index of the instruction that last wrote each element, or -1
    notes: Sequence[str] = ()  # on how the expected values were read

    @cached_property
    def count(self) -> int:
        return int(np.count_nonzero(self.is_wrong))

    @cached_property
    def first(self) -> int | None:
        """The flat index of the first wrong element."""
        return int(self.is_wrong.argmax()) if self.count else None

    @cached_property
    def groups(self) -> list[Group]:
        wrong = np.flatnonzero(self.is_wrong)
        return groups_of(self.trace.instructions, self.tensor, wrong, self.writers.ravel()[wrong])

    @cached_property
    def origin(self) -> Origin | None:
        """Where the first wrong element came from."""
        if self.first is None:
            return None
        writer = self.groups[0].instruction
        return self.trace.origin(self.tensor, self.first, writer.index if writer else None)

    def label(self, index: int) -> str:
        return element_label(self.tensor, index)

    def values_text(self, index: int) -> str:
        """'y[2, 1] is 16, not 4.'"""
        holes = {"element": self.label(index), "right": str(self.expected.flat[index])}
        if not self.is_real.flat[index]:
            return tr("{element} has no real value, and should be {right}.", **holes)
        return tr("{element} is {value}, not {right}.", value=str(self.actual.flat[index]), **holes)

    def title(self) -> str:
        amount, name = counted(self.tensor.size, "element"), str(self.tensor)
        if not self.count:
            return tr("{name} is right, in its {amount}", name=name, amount=amount)
        return tr_plural(
            "{count:,} of the {amount} of {name} is wrong",
            "{count:,} of the {amount} of {name} are wrong",
            self.count,
            amount=amount,
            name=name,
        )

    @cached_property
    def patterns(self) -> list[str]:
        """What the wrong elements have in common."""
        if not self.count:
            return []
        grid = self.is_wrong.reshape(-1, self.is_wrong.shape[-1])
        rows, columns = np.flatnonzero(grid.any(axis=1)), np.flatnonzero(grid.any(axis=0))
        cores = sorted({group.core for group in self.groups if group.core is not None})
        found: list[str] = []
        if len(rows) < len(grid):
            found.append(
                tr_plural("Only in row {n}.", "Only in rows {n}.", len(rows), n=ranges_text(rows))
            )
        if len(grid) > 1 and len(columns) < grid.shape[1]:
            found.append(
                tr_plural(
                    "Only in column {n}.",
                    "Only in columns {n}.",
                    len(columns),
                    n=ranges_text(columns),
                )
            )
        if cores and len(cores) < self.trace.cores:
            found.append(
                tr_plural(
                    "Written by core {n}.",
                    "Written by cores {n}.",
                    len(cores),
                    n=ranges_text(cores),
                )
            )
        if all(group.tiles > 1 and group.tile == group.tiles - 1 for group in self.groups):
            found.append(tr("Only a core's last tile is wrong."))
        elif self._only_first_tiles_are_right():
            found.append(tr("Each core's first tile is right."))
        return found + self._saturation() + self._largest_difference()

    def _only_first_tiles_are_right(self) -> bool:
        tiles = {group.tile for group in self.groups}
        return 1 in tiles and tiles.isdisjoint((0, None))

    def _saturation(self) -> list[str]:
        """The first wrong element is often a small one, so the first at a limit is followed too."""
        values, is_at_limit = self.actual, np.isinf(self.actual)
        if values.dtype.kind in "iu":
            is_at_limit = np.isin(values, (np.iinfo(values.dtype).min, np.iinfo(values.dtype).max))
        suspects = self.is_wrong & self.is_real & is_at_limit
        if not suspects.any():
            return []
        index = int(suspects.argmax())
        for link in self.trace.origin(self.tensor, index):
            if link.saturation and link.instruction:
                return [
                    tr(
                        "For {element}, the Cast on {where} got {value}, which {type} cannot hold.",
                        element=self.label(index),
                        where=link.instruction.label(),
                        value=str(link.saturation.value),
                        type=link.saturation.type_name,
                    )
                ]
        return []

    @np.errstate(all="ignore")
    def _largest_difference(self) -> list[str]:
        at = np.flatnonzero(self.is_wrong & self.is_real)
        ours, theirs = (
            each.ravel()[at].astype(np.float64) for each in (self.actual, self.expected)
        )
        gaps = np.nan_to_num(abs(ours - theirs), nan=0, posinf=0)
        if not gaps.any():
            return []
        holes = {"gap": gaps.max(), "element": self.label(at[gaps.argmax()])}
        return [tr("The largest difference is {gap:.3g}, at {element}.", **holes)]

    @cached_property
    def finding(self) -> Finding | None:
        if self.first is None:
            return None
        message = sentences(tr("{title}.", title=self.title()), self.values_text(self.first))
        writer, hint = self.groups[0].instruction, sentences(*self.patterns)
        return wrong_result(self.trace, self.tensor, self.is_wrong, writer, message, hint)

    @property
    def findings_to_show(self) -> list[Finding]:
        return [*filter(None, [self.finding]), *self.trace.findings]

    def group_cells(self, group: Group) -> tuple[str, ...]:
        """A row under `GROUP_HEADER`."""
        core, tile = ("" if each is None else str(each) for each in (group.core, group.tile))
        return group.place(), core, tile, f"{group.wrong:,}", self.values_text(group.first)

    def table(self) -> Table:
        rows = list(map(self.group_cells, self.groups[:MAX_TABLE_ROWS]))
        notes = [*rest_note(len(self.groups)), *self.patterns, *self.notes]
        return Table(self.title(), GROUP_HEADER, rows, notes)


GROUP_HEADER = (tr("Written by"), tr("Core"), tr("Tile"), tr("Wrong"), tr("The first"))
