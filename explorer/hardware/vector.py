"""How the vector unit differs between architectures, and how pipes are ordered."""

from typing import Literal, NamedTuple

from explorer.hardware.casts import (
    A2A3_CASTS,
    A5_CASTS,
    ASCEND_310B_CASTS,
    ASCEND_310P_CASTS,
    ASCEND_910_CASTS,
    KIRIN_9030_CASTS,
    KIRIN_X90_CASTS,
    CastRules,
)

PIPES = ("S", "MTE2", "MTE1", "M", "FIX", "V", "MTE3")

FLOATS = ("float16", "float32")
REALS = ("float16", "bfloat16", "float32")
MOVABLE = ("uint16", "int16", "float16", "bfloat16", "uint32", "int32", "float32")
# Every type but float8 and float64, which only a few vector instructions are simulated for.
SIMULATED_TYPES = ("uint8", "int8", *MOVABLE, "uint64", "int64")


class VectorRules(NamedTuple):
    """What is documented. The types that each instruction takes are in `vector_types`."""

    casts: CastRules = CastRules()
    copy_has_count_form: bool = False
    zero_mask_is_error: bool = False
    brcb_resets_mask: bool = False
    count_resets_mask: bool = True  # whether a call with a count works through the stored mask
    flushes_subnormals: tuple[str, ...] = ()  # the instructions whose tiny results become zero
    nan_is_unequal: bool = True  # whether a comparison by NE gives 1 for a NaN, as in IEEE 754
    # What BlockReduce writes for a block with no lane in use: nothing; 0 or an infinity; or that,
    # but with float16's largest number for its infinity.
    empty_block: Literal["kept", "infinite", "saturated", "unknown"] = "unknown"
    reduce_orders: tuple[str, ...] = ()  # those that the manual lists for WholeReduceMax and Min


REDUCE_ORDERS = ("VALUE_INDEX", "INDEX_VALUE", "ONLY_VALUE", "ONLY_INDEX")

UNKNOWN_VECTOR = VectorRules()
A2A3_VECTOR = VectorRules(
    A2A3_CASTS,
    brcb_resets_mask=True,
    nan_is_unequal=False,
    empty_block="kept",
    reduce_orders=REDUCE_ORDERS,
)
A5_VECTOR = VectorRules(
    A5_CASTS,
    copy_has_count_form=True,
    count_resets_mask=False,
    flushes_subnormals=("Exp", "Ln", "Div", "Sqrt", "Rsqrt", "Reciprocal"),
    empty_block="infinite",
    reduce_orders=REDUCE_ORDERS,
)
KIRIN_9030_VECTOR = VectorRules(KIRIN_9030_CASTS, reduce_orders=REDUCE_ORDERS[:2])
KIRIN_X90_VECTOR = KIRIN_9030_VECTOR._replace(casts=KIRIN_X90_CASTS)
ASCEND_910_VECTOR = VectorRules(
    ASCEND_910_CASTS, zero_mask_is_error=True, reduce_orders=REDUCE_ORDERS[:1]
)
ASCEND_310P_VECTOR = VectorRules(
    ASCEND_310P_CASTS,
    zero_mask_is_error=True,
    brcb_resets_mask=True,
    reduce_orders=REDUCE_ORDERS[:2],
)
ASCEND_310B_VECTOR = VectorRules(
    ASCEND_310B_CASTS, empty_block="saturated", reduce_orders=("VALUE_INDEX", "ONLY_VALUE")
)

# AscendC's HardEvent, less the flags from a pipe to itself.
HARD_EVENTS = frozenset(
    (
        *("S_V", "V_S", "S_MTE2", "MTE2_S", "S_MTE3", "MTE3_S", "M_S", "FIX_S"),
        *("V_MTE1", "MTE1_V", "V_MTE2", "MTE2_V", "V_MTE3", "MTE3_V", "V_M", "M_V"),
        *("MTE1_MTE2", "MTE2_MTE1", "MTE1_MTE3", "MTE3_MTE1", "MTE2_MTE3", "MTE3_MTE2"),
        *("M_MTE1", "MTE1_M", "M_MTE2", "MTE2_M", "M_FIX", "FIX_M"),
        *("FIX_MTE1", "MTE1_FIX", "FIX_MTE2", "MTE2_FIX", "FIX_MTE3"),
    )
)
HARD_EVENTS_WITH_FIX_V = HARD_EVENTS | {"FIX_V", "V_FIX"}


class SyncRules(NamedTuple):
    flag_ids: int = 8
    confirmed_flag_ids: int = 8
    vector_order: Literal["barrier", "hardware", "unknown"] = "unknown"  # of V after V
    pairs: frozenset[frozenset[str]] | None = None  # the pipes that can share a flag, if known
    events: frozenset[str] = HARD_EVENTS  # the flags that AscendC has a name for


A2A3_PAIRS = frozenset(
    frozenset(pair.split("_"))
    for pair in (
        *("S_V", "S_MTE2", "S_MTE3", "V_MTE2", "V_MTE3", "MTE2_MTE3"),
        *("M_MTE1", "M_MTE2", "M_FIX", "MTE1_MTE2", "MTE1_MTE3", "MTE1_FIX"),
        *("FIX_MTE2", "FIX_MTE3"),
    )
)
