"""Bank conflicts in UB. They cost time and never change a result, so they are found on request."""

from collections import Counter, defaultdict
from collections.abc import Collection
from typing import NamedTuple

from explorer.engine.allocator import ceil_div
from explorer.engine.pattern import pieces
from explorer.hardware.banks import Banks
from explorer.hardware.buffers import BLOCK_BYTES, BLOCKS_PER_REPEAT
from explorer.messages import tr, tr_plural
from explorer.text import MAX_TABLE_ROWS, Table, Tabular, counted, listed, rest_note
from explorer.trace.findings import Finding, Findings
from explorer.trace.plan import Loop
from explorer.trace.record import Instruction
from explorer.trace.trace import Trace, trace_of

KINDS = ("read/read", "write/write", "read/write")  # in order of precedence
KIND_LABELS = {
    "read/read": tr("read/read"),
    "write/write": tr("write/write"),
    "read/write": tr("read/write"),
}
_HINTS = {
    "read/read": tr("Shift one source by a few blocks, or use a block stride that is odd."),
    "write/write": tr(
        "Use an odd dst block stride, for instance by padding each row with one block."
    ),
    "read/write": tr("Move dst so that it falls in other banks than the sources."),
}

Blocks = dict[int, str]  # the role of each block, by address; reads of one block merge


class Round(NamedTuple):
    """The blocks that the vector unit reads and writes at the same time."""

    repeat: int
    reads: Blocks
    writes: Blocks
    conflicts: dict[str, set[int]]  # the banks involved, by kind
    cycles: int  # for the reads or the writes alone, whichever need more


def conflicts_among(
    banks: Banks, reads: Collection[int], writes: Collection[int]
) -> dict[str, set[int]]:
    """The kinds of conflict among some distinct blocks, with the banks involved in each."""
    found: defaultdict[str, set[int]] = defaultdict(set)
    for group in {banks.group(address) for address in (*reads, *writes)}:
        read = [banks.bank(address) for address in reads if banks.group(address) == group]
        written = [banks.bank(address) for address in writes if banks.group(address) == group]
        if len(read) > banks.reads_per_group or len(set(read)) < len(read):
            found["read/read"].update(read)
        if len(written) > 1:
            found["write/write"].update(written)
        if both := set(read) & set(written):
            found["read/write"].update(both)
        elif written and len(read) >= banks.reads_per_group > 1:
            found["read/write"].update(read + written)
    return {kind: found[kind] for kind in KINDS if kind in found}


def _cycles(banks: Banks, reads: Collection[int], writes: Collection[int]) -> int:
    return max(
        1,
        *Counter(map(banks.bank, reads)).values(),
        *(ceil_div(n, banks.reads_per_group) for n in Counter(map(banks.group, reads)).values()),
        *Counter(map(banks.group, writes)).values(),
    )


def rounds(banks: Banks, instruction: Instruction) -> list[Round]:
    """One round for each repeat of a vector instruction; none for any other."""
    if instruction.pipe != "V" or instruction.loop is not Loop.REPEAT:
        return []
    touched: defaultdict[tuple[int, int], dict[str, Blocks]] = defaultdict(
        lambda: {"read": {}, "write": {}}
    )
    for move, operand, kind in instruction.accesses("UB"):
        pattern, row = operand.pattern, pieces(operand.pattern)
        for repeat in range(pattern.repeats):
            addresses = (pattern.only(repeat).base + row.offset) // BLOCK_BYTES * BLOCK_BYTES
            # Only Copy's counter mode has longer repeats. They are taken 8 blocks at a time.
            for part, address in zip(
                row.block // BLOCKS_PER_REPEAT, addresses.tolist(), strict=True
            ):
                touched[move.first_repeat + repeat, part][kind].setdefault(address, operand.role)
    ordered = sorted(touched.items())
    # Measurements on A2A3 fit only if each repeat's writes meet the next repeat's reads.
    lag = int(banks.writes_trail and len(ordered) > 1)
    found = []
    for index, ((repeat, _), blocks) in enumerate(ordered):
        reads, own_writes = blocks["read"], blocks["write"]
        writes = ordered[index - lag][1]["write"] if index >= lag else {}
        conflicts = conflicts_among(banks, reads, writes)
        conflicts.pop("write/write", None)
        conflicts |= conflicts_among(banks, (), own_writes)
        by_precedence = {kind: conflicts[kind] for kind in KINDS if kind in conflicts}
        found.append(Round(repeat, reads, writes, by_precedence, _cycles(banks, reads, own_writes)))
    return found


class Verdict(NamedTuple):
    """How one vector instruction fares."""

    instruction: Instruction
    kinds: tuple[str, ...]
    repeats: int
    conflicting_repeats: int
    cycles: int  # of its worst repeat

    @property
    def verdict(self) -> str:
        """The first of its kinds of conflict, or "none"."""
        return self.kinds[0] if self.kinds else "none"

    def finding(self) -> Finding:
        each = self.instruction
        message = tr(
            "{call} has {kinds} bank conflicts in {count} of {repeats}. They cost time, and do "
            "not change the result.",
            call=str(each),
            kinds=listed(KIND_LABELS[kind] for kind in self.kinds),
            count=self.conflicting_repeats,
            repeats=counted(self.repeats, "repeat"),
        )
        return Finding(
            *("bank-conflict", "note", message, _HINTS[self.verdict]),
            core=each.core,
            instruction=each.index,
            position=each.index,
            line=each.line,
        )


def _verdict(instruction: Instruction, played: list[Round]) -> Verdict:
    return Verdict(
        instruction,
        kinds=tuple(kind for kind in KINDS if any(kind in each.conflicts for each in played)),
        repeats=len({each.repeat for each in played}),
        conflicting_repeats=len({each.repeat for each in played if each.conflicts}),
        cycles=max(each.cycles for each in played),
    )


class BankReport(Tabular):
    """`verdicts` has an entry for each vector instruction, and `findings` for each conflict."""

    def __init__(self, trace: Trace) -> None:
        self.trace, banks = trace, trace.arch.banks
        self.known = banks is not None
        played = ((each, rounds(banks, each)) for each in trace.instructions) if banks else ()
        self.verdicts = [_verdict(each, found) for each, found in played if found]
        self.findings = Findings(each.finding() for each in self.verdicts if each.kinds)
        if not self.known:
            hint = tr("A2A3 and A5 have documented banks.")
            self.findings.append(Finding("unconfirmed", "note", unknown_banks(trace), hint))

    def table(self) -> Table:
        if not self.known:
            return Table(unknown_banks(self.trace), (), [])
        rows = [_row(each) for each in self.verdicts[:MAX_TABLE_ROWS]]
        title = tr_plural(
            "Bank conflicts on {arch}: {conflicts:,} of {count:,} vector instruction",
            "Bank conflicts on {arch}: {conflicts:,} of {count:,} vector instructions",
            len(self.verdicts),
            arch=self.trace.arch.name,
            conflicts=len(self.findings),
        )
        header = ("#", tr("Call"), tr("Conflict"), tr("Repeats"))
        return Table(title, header, rows, rest_note(len(self.verdicts)))


def _row(verdict: Verdict) -> tuple[str, ...]:
    kinds = [KIND_LABELS[kind] for kind in verdict.kinds]
    return (
        str(verdict.instruction.index),
        str(verdict.instruction),
        tr("{items}", items=kinds) if kinds else tr("none"),
        tr("{count} of {total}", count=verdict.conflicting_repeats, total=verdict.repeats),
    )


def unknown_banks(trace: Trace) -> str:
    return tr("The banks of {arch} are unknown: no source describes them.", arch=trace.arch.name)


def bank_conflicts(trace: object) -> BankReport:
    """Which vector instructions of a trace, machine or run lose time to UB's banks."""
    return BankReport(trace_of(trace))
