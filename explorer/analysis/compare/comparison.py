"""The rows of a comparison, and the tables that they print as."""

from collections import Counter
from collections.abc import Iterator, Sequence

from explorer.analysis.compare.checks import SHARED_MEMORY
from explorer.analysis.compare.demands import NO_SHADER
from explorer.analysis.compare.outcome import Outcome
from explorer.analysis.compare.usage import BufferUse
from explorer.errors import choice, integer
from explorer.hardware.buffers import ON_CHIP
from explorer.text import Table, Tabular, listed


class Comparison(Tabular):
    """What `compare` returns. Index it by position or by label for an `Outcome`."""

    def __init__(self, outcomes: Sequence[Outcome], baseline: Outcome | None) -> None:
        self.outcomes, self.baseline = tuple(outcomes), baseline

    def __len__(self) -> int:
        return len(self.outcomes)

    def __iter__(self) -> Iterator[Outcome]:
        return iter(self.outcomes)

    def __getitem__(self, key: int | str) -> Outcome:
        if not isinstance(key, str):
            return self.outcomes[integer("row", key, -len(self), len(self) - 1)]
        by_label = {outcome.label: outcome for outcome in self}
        return by_label[choice("row", key, by_label)]

    @property
    def verdicts(self) -> dict[str, str]:
        return {outcome.label: outcome.verdict for outcome in self}

    @property
    def outputs_agree(self) -> bool | None:
        """Of the runs that finished within their buffers. None unless there were two such."""
        compared = [o.agreement.same for o in self if o.agreement and o.agreement.same is not None]
        return all(compared) if compared else None

    @property
    def buffers(self) -> list[str]:
        """The on-chip buffers that any run used."""
        return [name for name in ON_CHIP if any(name in outcome.buffers for outcome in self)]

    @property
    def paths(self) -> list[tuple[str, str]]:
        return list(dict.fromkeys(path for outcome in self for path in outcome.traffic))

    @property
    def instruction_names(self) -> list[str]:
        """The most frequent come first."""
        calls = sum((outcome.instructions for outcome in self), Counter[str]())
        return [name for name, _ in calls.most_common()]

    def output_text(self, outcome: Outcome) -> str:
        """A word on whether a row's output agrees with the others."""
        if outcome is self.baseline and any(each.agreement for each in self):
            return "baseline"
        if outcome.agreement is None:
            return "stopped" if outcome.error else "-"
        return {True: "agrees", False: "differs", None: "unmatched"}[outcome.agreement.same]

    def summary(self) -> str:
        passing = sum(outcome.ok for outcome in self)
        agree = {True: "; the outputs agree", False: "; the outputs differ", None: ""}
        return f"Passed: {passing} of {len(self)}{agree[self.outputs_agree]}"

    def table(self) -> Table:
        has_devices = any(outcome.checks for outcome in self)
        buffers = [*self.buffers, *[SHARED_MEMORY] * has_devices]
        rows = [
            (
                *(outcome.label, outcome.verdict),
                *(_use_text(outcome.buffers.get(name)) for name in buffers),
                f"{outcome.instructions.total():,}" if outcome.trace else "-",
                self.output_text(outcome),
            )
            for outcome in self
        ]
        notes = [f"{outcome.label}: {outcome.story()}" for outcome in self if outcome.story()]
        if sources := list(dict.fromkeys(o.derived_from for o in self if o.derived_from)):
            notes.append(f"Vulkan demands are those of {listed(sources)}.")
        header = ("Target", "Verdict", *(f"{name}, bytes" for name in buffers))
        return Table(
            self.summary(),
            (*header, "Instructions", "Output"),
            rows,
            notes + [NO_SHADER] * has_devices,
        )

    def _tables(self) -> list[Table]:
        runs = [outcome for outcome in self if outcome.trace]
        rows = [
            (f"{' → '.join(path)}, bytes", *(f"{run.traffic.get(path, 0):,}" for run in runs))
            for path in self.paths
        ]
        rows += [
            (name, *(f"{run.instructions[name]:,}" for run in runs))
            for name in self.instruction_names
        ]
        work = Table("Traffic and instructions", ("", *(run.label for run in runs)), rows)
        return [self.table(), work] if rows else [self.table()]

    def __repr__(self) -> str:
        return "\n\n".join(table.text() for table in self._tables())

    def _repr_html_(self) -> str:
        return "<br>".join(table.html() for table in self._tables())


def _use_text(use: BufferUse | None) -> str:
    if use is None:
        return "-"
    capacity = "unknown" if use.capacity_bytes is None else f"{use.capacity_bytes:,}"
    return f"{use.needed_bytes:,} of {capacity}"
