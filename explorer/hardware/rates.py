"""How fast the pipes work. docs/time-model.md gives the source of each figure.

A figure is the manual's peak ("theory"), comes from the vendor's own profiling ("vendor"), or is
fitted to published device times. GB/s is 10^9 bytes a second, which is a byte a nanosecond.
"""

from collections.abc import Mapping
from typing import NamedTuple

GM_LINE_BYTES = 128  # A burst that starts elsewhere than on a multiple of this is slower.

# Measured on A2A3 alone, and taken for A5 too. All are the vendor's.
MIN_VECTOR_CYCLES = 3  # for a call, even if its start-up overlaps the call before
MMAD_EXTRA_CYCLES, MMAD_LATENCY_CYCLES = 2, 21
LOAD_EXTRA_CYCLES = 1

# Theory, on both.
FIXPIPE_ELEMENTS_PER_CYCLE = 64
TRANSPOSE_TO_L0B_BYTES_PER_CYCLE = 128


class RepeatCycles(NamedTuple):
    """For one repeat of a vector instruction, with no bank conflict."""

    narrow: float  # on elements of up to 16 bits
    wide: float
    integer: float | None = None  # if it is another figure when an operand holds integers


class Fitted(NamedTuple):
    """What `python -m tools.fit_rates` finds. These absorb each other's errors: refit them all."""

    vector_startup_cycles: float
    conflict_cycles: float  # more for a repeat whose reads and writes meet in a bank
    scalar_access_cycles: float  # GetValue or SetValue, with its share of a loop
    load_latency_cycles: float  # of LoadData, and of the other copies between the cube's buffers
    gm_gb_per_s: float  # which all cores share
    write_weight: float  # how much of that a written byte takes, if a byte that is read takes 1
    ub_read_gb_per_s: float  # one core, from GM into UB
    ub_write_gb_per_s: float
    read_latency_ns: float
    write_latency_ns: float
    min_copy_cycles: float
    min_burst_cycles: float
    unaligned_burst_bytes: float  # what a burst costs more, if it starts within a line


class Rates(NamedTuple):
    clock_mhz: float
    vector: Mapping[str, RepeatCycles]  # by the instruction's name
    bytes_per_cycle: Mapping[tuple[str, str], int]  # between on-chip buffers; theory
    cube_gb_per_s: Mapping[tuple[str, str], int]  # between GM and one cube core; vendor
    float_depth: int  # how far Mmad gets along K in a cycle, on float32; theory
    fitted: Fitted


def _each(names: str, *cycles: float) -> dict[str, RepeatCycles]:
    return dict.fromkeys(names.split(), RepeatCycles(*cycles))


_SIMPLE = _each(
    "Max Min Maxs Mins Relu LeakyRelu Axpy Not And Or ShiftLeft ShiftRight Compare Compares Select "
    "Duplicate Copy DataCopy Brcb CreateVecIndex PairReduceSum Transpose",  # not prose
    *(1, 1),
)
_ARITHMETIC = "Add Sub Mul Adds Muls Abs Cast"  # not prose
_BLOCK_REDUCE = "BlockReduceSum BlockReduceMax BlockReduceMin"  # not prose
# AscendC builds ReduceSum, ReduceMax and ReduceMin from the others.
_WHOLE_SUM = "WholeReduceSum RepeatReduceSum ReduceSum"  # not prose
_WHOLE_EXTREME = "WholeReduceMax WholeReduceMin ReduceMax ReduceMin"  # not prose

A2A3_RATES = Rates(
    clock_mhz=1850,
    vector={  # Theory, but for float32's Div and sum, which are the vendor's.
        **_SIMPLE,
        **_each(_ARITHMETIC, 1, 1),
        **_each("Reciprocal Rsqrt TransDataTo5HD", 1, 1),  # not prose
        **_each("MulAddDst GatherMask", 2, 2),  # not prose
        **_each("Exp Ln Sqrt", 4, 2),  # not prose
        **_each("Div", 4, 4),
        **_each(_BLOCK_REDUCE, 7, 1),
        **_each(_WHOLE_SUM, 7, 3),
        **_each(_WHOLE_EXTREME, 7, 7),
        **_each("Gather", 128 / 5, 64 / 5),
        **_each("Gatherb", 3, 3),
    },
    bytes_per_cycle={
        ("L1", "L0A"): 256,
        ("L1", "L0B"): 128,
        ("L1", "Bias"): 32,
        ("L1", "FBuffer"): 32,
        ("L0C", "L1"): 128,
    },
    cube_gb_per_s={("GM", "L1"): 220, ("L0C", "GM"): 227},
    float_depth=4,
    fitted=Fitted(
        vector_startup_cycles=22.5,
        conflict_cycles=0.771,
        scalar_access_cycles=11.3,
        load_latency_cycles=129,
        gm_gb_per_s=1420,
        write_weight=0.355,
        ub_read_gb_per_s=70.3,
        ub_write_gb_per_s=132,
        read_latency_ns=195,
        write_latency_ns=92,
        min_copy_cycles=19.2,
        min_burst_cycles=5.4,
        unaligned_burst_bytes=494,
    ),
)

A5_RATES = Rates(
    clock_mhz=1650,
    vector={  # Theory, for the register instruction in the loop that each call is.
        **_SIMPLE,
        **_each(_ARITHMETIC, 1, 1, 2),
        **_each("MulAddDst CreateVecIndex", 1, 1, 2),  # not prose
        **_each("Exp Ln Sqrt Div", 8, 4),  # not prose
        **_each(f"{_BLOCK_REDUCE} {_WHOLE_SUM} {_WHOLE_EXTREME}", 1, 1),
        **_each("GatherMask", 5, 5),
        **_each("Gather Gatherb", 2, 2),  # not prose
    },
    bytes_per_cycle={
        ("L1", "L0A"): 256,
        ("L1", "L0B"): 256,
        ("L1", "Bias"): 32,
        ("L1", "FBuffer"): 32,
        ("L1", "ScaleLeft"): 32,
        ("L1", "ScaleRight"): 32,
        ("L0C", "L1"): 128,
        ("L0C", "UB"): 128,
    },
    cube_gb_per_s={("GM", "L1"): 200, ("L0C", "GM"): 155},
    float_depth=1,
    fitted=Fitted(
        vector_startup_cycles=30.8,
        conflict_cycles=0.635,
        scalar_access_cycles=9.96,
        load_latency_cycles=129,
        gm_gb_per_s=1650,
        write_weight=0.83,
        ub_read_gb_per_s=80.5,
        ub_write_gb_per_s=77.9,
        read_latency_ns=282,
        write_latency_ns=197,
        min_copy_cycles=36.7,
        min_burst_cycles=5.39,
        unaligned_burst_bytes=59.2,
    ),
)
