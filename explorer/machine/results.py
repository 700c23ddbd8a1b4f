"""Watching for bytes with no real value or a stale one, and warning once they reach a result."""

from collections.abc import Hashable, Sequence

from explorer.engine.memory import Store
from explorer.instructions.checked_plan import CheckedPlan
from explorer.instructions.definition import Tensors
from explorer.machine.repeated_fill import accept_fill
from explorer.machine.reporter import Reporter
from explorer.trace.findings import Finding
from explorer.trace.unwritten import CODES, BadReads, bad_reads, bad_result, explained, find_cause

MAX_EXCUSED_BYTES = 2**20  # more than any on-chip buffer holds

Excused = tuple[Store, int, int]


class ResultWatch:
    def __init__(self, reporter: Reporter) -> None:
        self._reporter, self._trace = reporter, reporter.trace
        self._bad_reads: dict[int, tuple[BadReads, ...]] = {}  # by instruction, and then code
        self._distinct: dict[Hashable, tuple[BadReads, ...]] = {}  # A loop has the same each time.

    def note_reads(
        self, index: int, plan: CheckedPlan, bases: Sequence[int], tensors: Tensors
    ) -> bool:
        """For an instruction that is about to read such bytes. True if that excused some."""
        moves = plan.placed(bases, tensors)
        has_excused = accept_fill(moves)
        reads = bad_reads(moves, self._trace.memory)
        self._bad_reads[index] = self._distinct.setdefault(reads, reads)
        return has_excused

    def check(self, index: int) -> None:
        """For an instruction that has read such bytes, and written to GM or to the scalar unit."""
        trace, instruction = self._trace, self._trace.instructions[index]
        dst, location = instruction.moves[0].dst, instruction.location
        found = ((code, bad_result(dst, trace.memory, code)) for code in CODES)
        code, bad = next((pair for pair in found if pair[1]), ("", None))
        if not bad:
            return
        start, end = bad.span
        finding = Finding(
            *(code, "warning", "", "", dst.tensor.buffer, start, end - start),
            runs=bad,
            subject=(instruction.name, dst.tensor.allocation.identity),
        )
        if self._reporter.is_new(finding, location):
            reads = {at: each[CODES.index(code)] for at, each in self._bad_reads.items()}
            cause = find_cause(trace, reads, dst.tensor, start, code)
            finding = explained(finding, instruction.name, dst.tensor, cause)
        trace.finding_log.add(self._reporter.tallies([finding], instruction.core, location, index))


def to_excuse(
    plan: CheckedPlan,
    findings: list[Finding],
    tensors: Tensors,
    bases: Sequence[int],
    has_run: bool,
) -> Excused | None:
    """The bytes that a call with an error may have left without a real value. They are no news."""
    errors = [each for each in findings if each.severity == "error" or _skips_lanes(each, plan)]
    if "dst" not in tensors or all(finding.code == "hazard" for finding in errors):
        return None
    dst, slot = tensors["dst"], plan.roles.index("dst")
    start, end = bases[slot], dst.end
    # With sound arguments, it wrote all that it was meant to.
    if has_run and not plan.has_error and "state" not in plan.codes:
        end = min(end, start + max(stop for each, _, stop in plan.written if each == slot))
    end = min(end, start + MAX_EXCUSED_BYTES, dst.allocation.limit)
    return dst.memory[dst.allocation.place], min(start, end), end


def _skips_lanes(finding: Finding, plan: CheckedPlan) -> bool:
    """Whether it is about a mask that keeps a vector instruction from some of its work."""
    return finding.code == "state" and plan.pipe == "V"
