"""The rows of a comparison, and the tables that they print as."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

from explorer.analysis.compare.demands import NO_SHADER
from explorer.analysis.compare.labels import (
    SHARED_MEMORY,
    limit_label,
    verdict_label,
)
from explorer.analysis.compare.outcome import Outcome
from explorer.analysis.compare.usage import BufferUse
from explorer.analysis.time.timing import Timing
from explorer.errors import choice, integer
from explorer.hardware.buffers import ON_CHIP, path_end_label
from explorer.messages import Message, tr, tr_noop
from explorer.text import Table, Tabular, listed

_OUTPUT_LABELS = {
    "baseline": tr("baseline"),
    "stopped": tr("stopped"),
    "agrees": tr("agrees"),
    "differs": tr("differs"),
    "unmatched": tr("unmatched"),
}
_SUMMARIES = {
    True: tr_noop("Passed: {passed} of {total}; the outputs agree"),
    False: tr_noop("The outputs differ. Ran with no error: {passed} of {total}"),
    None: tr_noop("Passed: {passed} of {total}"),
}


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
            return self.outcomes[integer(tr("row"), key, -len(self), len(self) - 1)]
        by_label = {outcome.label: outcome for outcome in self}
        return by_label[choice(tr("row"), key, by_label)]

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

    def output_status(self, outcome: Outcome) -> str | None:
        """Whether a row's output agrees with the others, as an id. None if it was not compared."""
        if outcome is self.baseline and any(each.agreement for each in self):
            return "baseline"
        if outcome.agreement is None:
            return "stopped" if outcome.error else None
        return {True: "agrees", False: "differs", None: "unmatched"}[outcome.agreement.same]

    def output_text(self, outcome: Outcome) -> str:
        status = self.output_status(outcome)
        return _OUTPUT_LABELS[status] if status else "-"

    def summary(self) -> str:
        counts = {"passed": sum(outcome.ok for outcome in self), "total": len(self)}
        return Message(_SUMMARIES[self.outputs_agree], counts)

    def table(self) -> Table:
        has_devices = any(outcome.checks for outcome in self)
        has_runs = any(outcome.trace for outcome in self)
        buffers = [*self.buffers, *[SHARED_MEMORY] * has_devices]
        rows = [
            (
                *(outcome.title, verdict_label(outcome.verdict)),
                *(use_text(outcome.buffers.get(name), outcome.sign) for name in buffers),
                f"{outcome.sign}{outcome.instructions.total():,}" if outcome.trace else "-",
                self.output_text(outcome),
                *[outcome.timing.text if outcome.timing else "-"] * has_runs,
            )
            for outcome in self
        ]
        notes: list[str] = [
            tr("{label}: {text}", label=outcome.title, text=text)
            for outcome in self
            if (text := outcome.explanation())
        ]
        notes += caveat_notes((outcome.title, outcome.timing) for outcome in self)
        if sources := list(dict.fromkeys(o.derived_from for o in self if o.derived_from)):
            notes.append(tr("Vulkan demands are those of {runs}.", runs=listed(sources)))
        amounts = (tr("{name}, bytes", name=limit_label(name)) for name in buffers)
        header = (
            *(tr("Target"), tr("Verdict"), *amounts, tr("Instructions"), tr("Output")),
            *[tr("Estimated time")] * has_runs,
        )
        return Table(self.summary(), header, rows, notes + [NO_SHADER] * has_devices)

    def csv_rows(self) -> list[Sequence[object]]:
        buffers = list(dict.fromkeys(name for outcome in self for name in outcome.buffers))
        peaks = (f"peak_{name.replace(' ', '_')}_bytes" for name in buffers)
        header = ("target", "verdict", *peaks, "instructions", "output")
        rows = [
            (
                *(outcome.label, outcome.verdict),
                *(use and use.needed_bytes for use in map(outcome.buffers.get, buffers)),
                outcome.instructions.total() if outcome.trace else None,
                self.output_status(outcome),
                *_time_cells(outcome.timing),
            )
            for outcome in self
        ]
        return [(*header, "estimated_us", "bottleneck", "caveats"), *rows]

    def _tables(self) -> list[Table]:
        runs = [outcome for outcome in self if outcome.trace]
        rows: list[tuple[str, ...]] = [
            (
                tr("{name}, bytes", name=" → ".join(map(path_end_label, path))),
                *(f"{run.sign}{run.traffic.get(path, 0):,}" for run in runs),
            )
            for path in self.paths
        ]
        rows += [
            (name, *(f"{run.sign}{run.instructions[name]:,}" for run in runs))
            for name in self.instruction_names
        ]
        work = Table(tr("Traffic and instructions"), ("", *(run.title for run in runs)), rows)
        return [self.table(), work] if rows else [self.table()]

    def __repr__(self) -> str:
        return "\n\n".join(table.text() for table in self._tables())

    def _repr_html_(self) -> str:
        return "<br>".join(table.html() for table in self._tables())


def _time_cells(timing: Timing | None) -> tuple[object, ...]:
    if timing is None:
        return None, None, None
    return timing.duration_us, timing.bottleneck, " ".join(each.code for each in timing.caveats)


def caveat_notes(timings: Iterable[tuple[str, Timing | None]]) -> list[str]:
    """Each caveat once, after the labels of the rows that have it."""
    labels: defaultdict[str, list[str]] = defaultdict(list)
    for label, timing in timings:
        for caveat in timing.caveats if timing else ():
            labels[caveat.message].append(label)
    return [
        tr("Estimate for {labels}: {text}", labels=names, text=text)
        for text, names in labels.items()
    ]


def use_text(use: BufferUse | None, sign: str) -> str:
    if use is None:
        return "-"
    capacity = tr("unknown") if use.capacity_bytes is None else f"{use.capacity_bytes:,}"
    return tr("{used} of {capacity}", used=f"{sign}{use.needed_bytes:,}", capacity=capacity)
