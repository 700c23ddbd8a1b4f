"""What each kind of work costs. The amounts come from a plan, and the prices from `Rates`."""

from typing import NamedTuple

from explorer.analysis.time.bank_passes import Repeats
from explorer.hardware.rates import (
    LOAD_EXTRA_CYCLES,
    MIN_VECTOR_CYCLES,
    MMAD_EXTRA_CYCLES,
    MMAD_LATENCY_CYCLES,
    Rates,
)


class Cost(NamedTuple):
    """An instruction occupies its pipe, and is complete a latency after that."""

    occupied_us: float
    latency_us: float = 0.0
    gm_us: float = 0.0  # how long it would need all of GM's bandwidth for


class Cycles(NamedTuple):
    """Setting a register takes one, as does a call that moves nothing. A flag takes none."""

    cycles: int

    def cost(self, rates: Rates) -> Cost:
        return Cost(self.cycles / rates.clock_mhz)


class ScalarAccess(NamedTuple):
    def cost(self, rates: Rates) -> Cost:
        return Cost(rates.fitted.scalar_access_cycles / rates.clock_mhz)


class VectorWork(NamedTuple):
    repeat_cycles: float
    repeats: tuple[Repeats, ...]
    is_in_order: bool  # whether the next call waits until this one is complete

    def cost(self, rates: Rates) -> Cost:
        conflict, startup = rates.fitted.conflict_cycles, rates.fitted.vector_startup_cycles
        cycles = sum(
            each.number * max(self.repeat_cycles, each.passes + conflict * each.has_conflict)
            for each in self.repeats
        )
        occupied = cycles + startup if self.is_in_order else max(cycles, MIN_VECTOR_CYCLES)
        return Cost(occupied / rates.clock_mhz, (cycles + startup - occupied) / rates.clock_mhz)


class CubeWork(NamedTuple):
    cycles: int

    def cost(self, rates: Rates) -> Cost:
        clock = rates.clock_mhz
        return Cost((self.cycles + MMAD_EXTRA_CYCLES) / clock, MMAD_LATENCY_CYCLES / clock)


class OnChipCopy(NamedTuple):
    cycles: float

    def cost(self, rates: Rates) -> Cost:
        clock, latency = rates.clock_mhz, rates.fitted.load_latency_cycles
        return Cost((self.cycles + LOAD_EXTRA_CYCLES) / clock, latency / clock)


class GmCopy(NamedTuple):
    path: tuple[str, str]
    nbytes: int
    bursts: int
    unaligned_bursts: int
    min_cycles: float  # what Fixpipe needs for its conversions

    def cost(self, rates: Rates) -> Cost:
        fitted, is_read = rates.fitted, self.path[0] == "GM"
        nbytes = self.nbytes + self.unaligned_bursts * fitted.unaligned_burst_bytes
        of_ub = fitted.ub_read_gb_per_s if is_read else fitted.ub_write_gb_per_s
        own_ns = nbytes / rates.cube_gb_per_s.get(self.path, of_ub)
        shared_ns = nbytes * (1 if is_read else fitted.write_weight) / fitted.gm_gb_per_s
        cycles = max(self.min_cycles, fitted.min_copy_cycles, self.bursts * fitted.min_burst_cycles)
        latency_ns = fitted.read_latency_ns if is_read else fitted.write_latency_ns
        occupied_us = max(cycles / rates.clock_mhz, own_ns / 1000)
        return Cost(occupied_us, latency_ns / 1000, shared_ns / 1000)


Work = Cycles | ScalarAccess | VectorWork | CubeWork | OnChipCopy | GmCopy
