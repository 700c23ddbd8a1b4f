"""How the vector unit differs between architectures, and how pipes are ordered."""

from typing import Literal, NamedTuple

PIPES = ("S", "MTE2", "MTE1", "M", "FIX", "V", "MTE3")
ROUND_MODES = ("NONE", "RINT", "FLOOR", "CEIL", "ROUND", "TRUNC", "ODD")

FLOATS = ("float16", "float32")
MOVABLE = ("uint16", "int16", "float16", "bfloat16", "uint32", "int32", "float32")

Casts = dict[tuple[str, str], tuple[str, ...]]  # the round modes of each (source, target) pair
_NOT_ODD, _ROUNDING = ROUND_MODES[:-1], ROUND_MODES[1:-1]
_NEED_A_MODE_ON_A5 = (
    ("float16", "int8"),
    ("float16", "uint8"),
    ("int16", "float16"),
    ("int32", "float32"),
)
_A2A3_CASTS: Casts = {
    **{(source, "float16"): ("NONE",) for source in ("int8", "uint8")},
    **{(source, "float32"): ("NONE",) for source in ("float16", "bfloat16", "int16")},
    **{(source, target): _ROUNDING for source in FLOATS for target in ("int16", "int32")},
    **dict.fromkeys(_NEED_A_MODE_ON_A5, _NOT_ODD),
    ("int32", "int16"): ("NONE",),
    ("float32", "bfloat16"): _ROUNDING,
    ("float32", "float16"): ROUND_MODES,
    ("int32", "float16"): ROUND_MODES,
}
NEVER_CAST = frozenset({("float32", "int8"), ("int8", "float32")})


class VectorRules(NamedTuple):
    """What is documented. The types that an instruction takes are in its definition."""

    casts: Casts
    copy_has_count_form: bool = False
    zero_mask_is_error: bool = False
    brcb_resets_mask: bool = False


A2A3_VECTOR = VectorRules(_A2A3_CASTS, brcb_resets_mask=True)
A5_VECTOR = VectorRules(
    _A2A3_CASTS | dict.fromkeys(_NEED_A_MODE_ON_A5, _ROUNDING), copy_has_count_form=True
)
KIRIN_VECTOR = UNKNOWN_VECTOR = VectorRules({})


class SyncRules(NamedTuple):
    flag_ids: int = 8
    confirmed_flag_ids: int = 8
    vector_order: Literal["barrier", "hardware", "unknown"] = "unknown"  # of V after V
    pairs: frozenset[frozenset[str]] | None = None  # the pipes that can share a flag, if known


A2A3_PAIRS = frozenset(
    frozenset(pair.split("_"))
    for pair in (
        *("S_V", "S_MTE2", "S_MTE3", "V_MTE2", "V_MTE3", "MTE2_MTE3"),
        *("M_MTE1", "M_MTE2", "M_FIX", "MTE1_MTE2", "MTE1_MTE3", "MTE1_FIX"),
        *("FIX_MTE2", "FIX_MTE3"),
    )
)
