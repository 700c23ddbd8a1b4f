"""The work in a call. It follows from its plan's pipe and moves, and from its addresses."""

from collections import Counter
from collections.abc import Hashable, Sequence
from math import gcd

import numpy as np

from explorer.analysis.time.bank_passes import BankAccess, Passes, bank_passes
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
from explorer.hardware.buffers import BLOCK_BYTES, BLOCKS_PER_REPEAT
from explorer.hardware.rates import (
    FIXPIPE_ELEMENTS_PER_CYCLE,
    GM_LINE_BYTES,
    TRANSPOSE_TO_L0B_BYTES_PER_CYCLE,
)
from explorer.trace.plan import Loop, Plan
from explorer.trace.record import accesses_of

REPEAT_BYTES = BLOCKS_PER_REPEAT * BLOCK_BYTES
_ONE_PASS = Passes(1, has_conflict=False)


class Meter:
    """Measures the calls of one plan. This one is for a plan whose addresses do not matter."""

    has_rate = True  # If not, it is counted as the cheapest of its kind.

    def __init__(self, work: Work, has_rate: bool = True) -> None:
        self._work, self.has_rate = work, has_rate

    def key(self, bases: Sequence[int]) -> Hashable:
        """Equal for addresses at which the work is the same."""
        return None

    def work(self, bases: Sequence[int]) -> Work:
        return self._work


def meter_for(plan: Plan, arch: Arch, is_in_order: bool) -> Meter:
    if plan.sync or plan.between_cores:
        return Meter(Cycles(0), has_rate=not plan.between_cores)
    touches_gm = any(buffer == "GM" for _, buffer, _ in plan.call.operands)
    if not plan.moves:
        return Meter(Cycles(1), has_rate=not (touches_gm and plan.pipe == "S"))
    if plan.pipe == "S":
        return Meter(ScalarAccess(), has_rate=not touches_gm)  # It reaches GM through a cache.
    if plan.pipe == "V":
        return VectorMeter(plan, arch, is_in_order)
    if plan.pipe == "M":
        return Meter(CubeWork(sum(_mmad_cycles(move, arch) for move in plan.moves)))
    return GmMeter(plan, arch) if touches_gm else _on_chip_meter(plan, arch)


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
    def __init__(self, plan: Plan, arch: Arch) -> None:
        assert arch.rates
        in_gm = [each for _, each, _ in accesses_of(plan.moves, "GM", None)]
        written = [each for _, each, _ in accesses_of(plan.moves, "GM", "write")]
        # A fill of GM is a copy from UB.
        other = next((buffer for _, buffer, _ in plan.call.operands[::-1] if buffer != "GM"), "UB")
        self.path = ("GM", plan.moves[0].dst.tensor.buffer)
        if written:
            sources = plan.moves[0].sources
            self.path = (sources[0].tensor.buffer if sources else other, "GM")
        self.has_rate = "UB" in self.path or self.path in arch.rates.cube_gb_per_s
        operands = written or in_gm
        self.slot = plan.roles.index(operands[0].role) if operands else 0
        self.patterns = list(map(_as_bursts, operands))
        self.nbytes = sum(each.nbytes for each in self.patterns)
        self._min_cycles = sum(map(_fixpipe_cycles, plan.moves))

    def key(self, bases: Sequence[int]) -> Hashable:
        return bases[self.slot] % GM_LINE_BYTES

    def work(self, bases: Sequence[int]) -> Work:
        bursts = sum(each.repeats * each.bursts for each in self.patterns)
        joined = (each.simplified().shifted(bases[self.slot]) for each in self.patterns)
        unaligned = sum(map(_unaligned_bursts, joined))
        return GmCopy(self.path, self.nbytes, bursts, unaligned, self._min_cycles)


def _as_bursts(operand: Operand) -> Pattern:
    """A matrix that is stored column after column is described element by element."""
    pattern = operand.pattern
    if pattern.bursts > 1 and pattern.repeat_stride == pattern.width and pattern.mask is None:
        width = pattern.width * pattern.repeats
        return Pattern(pattern.base, width, pattern.bursts, pattern.burst_stride)
    return pattern


def _unaligned_bursts(pattern: Pattern) -> int:
    if gcd(pattern.repeat_stride, pattern.burst_stride) % GM_LINE_BYTES == 0:
        return pattern.repeats * pattern.bursts if pattern.base % GM_LINE_BYTES else 0
    return int(np.count_nonzero(runs(pattern)[0] % GM_LINE_BYTES))


class VectorMeter(Meter):
    def __init__(self, plan: Plan, arch: Arch, is_in_order: bool) -> None:
        assert arch.rates
        assert arch.banks
        self._plan, self._banks, self._is_in_order = plan, arch.banks, is_in_order
        rate = None if plan.call.opcode.endswith(".pattern") else arch.rates.vector.get(plan.name)
        types = [each.tensor.dtype for each in (*plan.moves[0].sources[:1], plan.moves[0].dst)]
        self.has_rate, self._repeat_cycles = rate is not None, 1.0
        if rate and rate.integer and any(each.kind in "iu" for each in types):
            self._repeat_cycles = rate.integer
        elif rate:
            is_wide = any(each.itemsize > 2 for each in types)
            self._repeat_cycles = rate.wide if is_wide else rate.narrow
        accesses = accesses_of(plan.moves, "UB", None) if plan.loop is Loop.REPEAT else ()
        self._accesses = [
            (
                plan.roles.index(each.role),
                BankAccess(move.first_repeat, kind == "write", each.pattern),
            )
            for move, each, kind in accesses
        ]

    def key(self, bases: Sequence[int]) -> Hashable:
        return tuple(bases) if self._accesses else None

    def work(self, bases: Sequence[int]) -> Work:
        if self._accesses:
            placed = (a._replace(pattern=a.pattern.shifted(bases[n])) for n, a in self._accesses)
            repeats = bank_passes(self._banks, tuple(placed))
        else:
            repeats = Counter({_ONE_PASS: sum(map(self._repeats_of, self._plan.moves))})
        return VectorWork(self._repeat_cycles, repeats, self._is_in_order)

    def _repeats_of(self, move: Move) -> int:
        """Where the instruction itself has none: one for each 256 bytes of its longest operand."""
        if self._plan.loop is Loop.BURST:
            return move.repeats * ceil_div(move.dst.pattern.row_bytes, REPEAT_BYTES)
        # The source of a gather is all that its offsets span.
        operands = [move.dst] if self._plan.name in ("Gather", "Gatherb") else move.operands
        nbytes = max((each.pattern.nbytes for each in operands if each.is_access), default=0)
        return ceil_div(nbytes, REPEAT_BYTES)
