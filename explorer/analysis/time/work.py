"""The work in a call. It follows from its plan's pipe and moves, and from its addresses."""

from math import gcd

import numpy as np

from explorer.analysis.time.bank_passes import BankAccess, Repeats, bank_passes, lowest_alike
from explorer.analysis.time.costs import (
    CubeWork,
    Cycles,
    GmCopy,
    OnChipCopy,
    ScalarAccess,
    VectorWork,
    Work,
)
from explorer.engine.allocator import ceil_div
from explorer.engine.moves import Move, Operand
from explorer.engine.pattern import Pattern, runs
from explorer.hardware.arch import Arch
from explorer.hardware.banks import Banks
from explorer.hardware.buffers import REPEAT_BYTES
from explorer.hardware.rates import (
    FIXPIPE_ELEMENTS_PER_CYCLE,
    GM_LINE_BYTES,
    TRANSPOSE_TO_L0B_BYTES_PER_CYCLE,
    RepeatCycles,
)
from explorer.trace.plan import Loop, Plan
from explorer.trace.record import accesses_of

NO_WORK, ONE_CYCLE = Cycles(0), Cycles(1)


class Meter:
    """Measures the calls of one plan. This one is for a plan whose addresses do not matter."""

    def __init__(self, work: Work, has_rate: bool = True) -> None:
        self._work = work
        self.has_rate = has_rate  # If not, it is counted as the cheapest of its kind.

    def work(self, spans: bytes) -> Work:
        """For a record's spans. The same work is the same object, so that it is priced once."""
        return self._work


def meter_for(plan: Plan, arch: Arch, is_in_order: bool) -> Meter:
    if plan.sync or plan.between_cores:
        return Meter(NO_WORK, has_rate=not plan.between_cores)
    touches_gm = any(buffer == "GM" for _, buffer, _ in plan.call.operands)
    if not plan.moves:
        return Meter(ONE_CYCLE, has_rate=not (touches_gm and plan.pipe == "S"))
    if plan.pipe == "S":
        return Meter(ScalarAccess(), has_rate=not touches_gm)  # It reaches GM through a cache.
    if plan.pipe == "V":
        return _vector_meter(plan, arch, is_in_order)
    if plan.pipe == "M":
        return Meter(CubeWork(sum(_mmad_cycles(move, arch) for move in plan.moves)))
    with_gm = next((move for move, _, _ in accesses_of(plan.moves, "GM", None)), None)
    return GmMeter(plan, arch, with_gm) if with_gm else _on_chip_meter(plan, arch)


def _mmad_cycles(move: Move, arch: Arch) -> int:
    """A cycle multiplies one fractal of A by one of B. Only float32 takes longer."""
    a, b = move.sources[:2]
    assert a.layout
    assert b.layout
    assert arch.rates
    cycles = a.layout.grid[0] * a.layout.grid[1] * b.layout.grid[1]
    is_float = a.tensor.dtype == np.float32
    return cycles * a.layout.fractal[1] // arch.rates.float_depth if is_float else cycles


def _fixpipe_cycles(move: Move) -> float:
    source = move.sources[0] if move.sources else None
    if source is None or source.tensor.buffer != "L0C":
        return 0
    return source.pattern.nbytes / source.tensor.dtype.itemsize / FIXPIPE_ELEMENTS_PER_CYCLE


def _on_chip_meter(plan: Plan, arch: Arch) -> Meter:
    assert arch.rates
    cycles, has_rate = 0.0, False
    for move in plan.moves:
        source = move.sources[0].tensor.buffer if move.sources else ""
        rate = arch.rates.bytes_per_cycle.get((source, move.dst.tensor.buffer))
        if (plan.name, move.dst.tensor.buffer) == ("LoadDataWithTranspose", "L0B"):
            rate = TRANSPOSE_TO_L0B_BYTES_PER_CYCLE
        cycles += max(move.dst.pattern.nbytes / (rate or REPEAT_BYTES), _fixpipe_cycles(move))
        has_rate |= rate is not None
    return Meter(OnChipCopy(cycles), has_rate)


class GmMeter(Meter):
    """Only the place of the GM operand within a line matters."""

    def __init__(self, plan: Plan, arch: Arch, move: Move) -> None:
        assert arch.rates
        source = move.sources[0] if move.sources else None  # A fill of GM is a copy from UB.
        self._path = (source.tensor.buffer if source else "UB", move.dst.tensor.buffer)
        self.has_rate = "UB" in self._path or self._path in arch.rates.cube_gb_per_s
        kind = "write" if self._path[1] == "GM" else "read"
        operands = [each for _, each, _ in accesses_of(plan.moves, "GM", kind)]
        self._plan, self._slot = plan, plan.roles.index(operands[0].role)
        self._patterns = list(map(_as_bursts, operands))
        self._by_offset: dict[int, Work] = {}

    def work(self, spans: bytes) -> Work:
        offset = self._plan.unpack_spans(spans)[self._slot] % GM_LINE_BYTES
        if offset not in self._by_offset:
            self._by_offset[offset] = self._at(offset)
        return self._by_offset[offset]

    def _at(self, offset: int) -> Work:
        patterns = self._patterns
        return GmCopy(
            self._path,
            nbytes=sum(each.nbytes for each in patterns),
            bursts=sum(each.repeats * each.bursts for each in patterns),
            unaligned_bursts=sum(
                _unaligned(each.simplified().shifted(offset)) for each in patterns
            ),
            min_cycles=sum(map(_fixpipe_cycles, self._plan.moves)),
        )


def _as_bursts(operand: Operand) -> Pattern:
    """A matrix that is stored column after column is described element by element."""
    pattern = operand.pattern
    if pattern.bursts > 1 and pattern.repeat_stride == pattern.width and pattern.mask is None:
        width = pattern.width * pattern.repeats
        return Pattern(pattern.base, width, pattern.bursts, pattern.burst_stride)
    return pattern


def _unaligned(pattern: Pattern) -> int:
    """How many of its bursts start within a line."""
    if gcd(pattern.repeat_stride, pattern.burst_stride) % GM_LINE_BYTES == 0:
        return pattern.repeats * pattern.bursts if pattern.base % GM_LINE_BYTES else 0
    return int(np.count_nonzero(runs(pattern)[0] % GM_LINE_BYTES))


def _vector_meter(plan: Plan, arch: Arch, is_in_order: bool) -> Meter:
    assert arch.rates
    # A reduction by a pattern is a call of the library, of which we know only the result.
    rate = None if plan.call.opcode.endswith(".pattern") else arch.rates.vector.get(plan.name)
    cycles = _repeat_cycles(rate, plan.moves[0]) if rate else 1
    if arch.banks and plan.loop is Loop.REPEAT:
        return BankMeter(plan, arch.banks, VectorWork(cycles, (), is_in_order), rate is not None)
    repeats = Repeats(sum(_repeats(plan, move) for move in plan.moves), 1, has_conflict=False)
    return Meter(VectorWork(cycles, (repeats,), is_in_order), rate is not None)


def _repeat_cycles(rate: RepeatCycles, move: Move) -> float:
    types = [each.tensor.dtype for each in (*move.sources[:1], move.dst)]
    if rate.integer and any(each.kind in "iu" for each in types):
        return rate.integer
    return rate.wide if any(each.itemsize > 2 for each in types) else rate.narrow


def _repeats(plan: Plan, move: Move) -> int:
    """Where the instruction itself has none: one for each 256 bytes of its longest operand."""
    if plan.loop is Loop.BURST:
        return move.repeats * ceil_div(move.dst.pattern.row_bytes, REPEAT_BYTES)
    # The source of a gather is all that its offsets span.
    operands = [move.dst] if plan.name in ("Gather", "Gatherb") else move.operands
    nbytes = max((each.pattern.nbytes for each in operands if each.is_access), default=0)
    return ceil_div(nbytes, REPEAT_BYTES)


class BankMeter(Meter):
    """For a vector instruction whose repeats may meet in UB's banks."""

    def __init__(self, plan: Plan, banks: Banks, work: VectorWork, has_rate: bool) -> None:
        self._plan, self._banks, self._without_repeats, self.has_rate = plan, banks, work, has_rate
        self._moves = [
            tuple(
                BankAccess(plan.roles.index(each.role), kind == "write", each.pattern)
                for _, each, kind in accesses_of([move], "UB", None)
            )
            for move in plan.moves
        ]
        self._reach = max((each.pattern.reach for move in self._moves for each in move), default=0)
        self._by_spans: dict[bytes, Work] = {}
        self._by_banks: dict[tuple[int, ...], Work] = {}

    def work(self, spans: bytes) -> Work:
        if spans not in self._by_spans:
            bases = self._plan.unpack_spans(spans)[: len(self._plan.roles)]
            alike = lowest_alike(self._banks, bases, self._reach)
            if alike not in self._by_banks:
                repeats = (
                    each for move in self._moves for each in bank_passes(self._banks, move, alike)
                )
                self._by_banks[alike] = self._without_repeats._replace(repeats=tuple(repeats))
            self._by_spans[spans] = self._by_banks[alike]
        return self._by_spans[spans]
