"""The conversions that Cast has on each architecture, from asc-devkit 9.1.0's manual and code.

Types that the simulator has no name for (complex, fp4, hifloat8) are left out.
"""

from collections.abc import Mapping
from typing import NamedTuple

ROUND_MODES = ("NONE", "RINT", "FLOOR", "CEIL", "ROUND", "TRUNC", "ODD")

Modes = tuple[str, ...]
Casts = Mapping[tuple[str, str], Modes]  # the round modes of each (source, target) pair

_EXACT, _ROUNDING, _NOT_ODD = ROUND_MODES[:1], ROUND_MODES[1:-1], ROUND_MODES[:-1]
_NOT_RINT = ("NONE", "FLOOR", "CEIL", "ROUND", "TRUNC")


def _casts(*rows: tuple[str, tuple[str, ...], Modes], beside: Casts | None = None) -> Casts:
    """Each row is a source, its targets and their modes. Rows replace those that are `beside`."""
    pairs = {(source, each): modes for source, targets, modes in rows for each in targets}
    return {**(beside or {}), **pairs}


class CastRules(NamedTuple):
    listed: Casts = _casts()  # empty if no manual has a table
    is_complete: bool = False  # whether the vendor's code is known to refuse any other
    in_code_only: Casts = _casts()  # the vendor's code takes them, though the manual does not


_EVERYWHERE = _casts(
    ("int8", ("float16",), _EXACT),
    ("uint8", ("float16",), _EXACT),
    ("float16", ("float32",), _EXACT),
    ("float16", ("int32",), _ROUNDING),
    # For Ascend910 and 310P the manual prints int64 here, but their code has int32 and no int64.
    ("float32", ("int32",), _ROUNDING),
)
_ASCEND_910 = _casts(
    ("int16", ("float16",), _EXACT),
    ("float16", ("int8", "uint8"), _NOT_RINT),
    ("int32", ("float32",), _EXACT),
    ("float32", ("float16",), ("NONE", "ODD")),
    beside=_EVERYWHERE,
)
_ASCEND_310P = _casts(
    ("float16", ("int4",), _EXACT),
    ("float16", ("int16",), ("RINT",)),
    ("int32", ("int16",), _EXACT),
    ("int32", ("float16",), ROUND_MODES),  # which ignores the mode
    beside=_ASCEND_910,
)
_SINCE_310B = _casts(
    ("int16", ("float16",), _NOT_ODD),
    ("int16", ("float32",), _EXACT),
    ("float16", ("int8", "uint8"), _NOT_ODD),
    ("float16", ("int16",), _ROUNDING),
    ("int32", ("int16",), _EXACT),
    ("int32", ("float32",), _NOT_ODD),
    ("float32", ("int16",), _ROUNDING),
    ("float32", ("float16",), ROUND_MODES),
    beside=_EVERYWHERE,
)
_INT64 = (
    ("int32", ("int64",), _EXACT),
    ("float32", ("int64",), _ROUNDING),
    ("int64", ("int32",), _EXACT),
    ("int64", ("float32",), _ROUNDING),
)
_ASCEND_310B = _casts(
    *_INT64,
    ("bfloat16", ("int32",), _ROUNDING),
    ("bfloat16", ("float32",), _EXACT),
    ("int32", ("float16",), _EXACT),
    ("float32", ("bfloat16", "float32"), _ROUNDING),
    beside=_SINCE_310B,
)
_INT4_AND_SCALED = (
    ("int4", ("float16",), _EXACT),
    ("float16", ("int4",), _NOT_ODD),
    ("int32", ("float16",), ROUND_MODES),
)
_BETWEEN_INTEGERS = (
    ("int8", ("int16", "int32"), _EXACT),
    ("uint8", ("uint16", "uint32"), _EXACT),
    ("int16", ("uint8", "int32", "uint32"), _EXACT),
    ("uint16", ("uint8", "uint32"), _EXACT),
    ("int32", ("uint8", "uint16"), _EXACT),
    ("uint32", ("uint8", "int16", "uint16"), _EXACT),
)
_A2A3 = _casts(*_INT4_AND_SCALED, beside=_ASCEND_310B)
# A5's table leaves NONE out where a value is rounded, but its code takes NONE as RINT, as A2A3's.
_A5 = _casts(
    *_BETWEEN_INTEGERS,
    ("int4", ("int16", "bfloat16"), _EXACT),
    ("int16", ("int4",), _EXACT),
    ("float8_e4m3fn", ("float32",), _EXACT),
    ("float8_e5m2", ("float32",), _EXACT),
    ("float16", ("bfloat16",), _ROUNDING),
    ("bfloat16", ("float16",), _ROUNDING),
    ("float32", ("float8_e4m3fn", "float8_e5m2"), ("RINT",)),
    ("int64", ("float64",), _ROUNDING),
    ("float64", ("bfloat16", "float32"), _ROUNDING),
    ("float64", ("int32", "int64"), ("TRUNC",)),
    beside=_A2A3,
)
_KIRIN = _casts(
    ("float16", ("uint8",), ("CEIL",)),
    ("float16", ("int32",), ("FLOOR",)),
    ("int32", ("float32",), ("CEIL",)),
    ("float32", ("bfloat16",), ("ROUND",)),
    ("bfloat16", ("float32",), _EXACT),
)
_KIRIN_9030_CODE = _casts(*_INT4_AND_SCALED, *_BETWEEN_INTEGERS, beside=_SINCE_310B)
_KIRIN_X90_CODE = _casts(*_INT64, beside=_KIRIN_9030_CODE)

A2A3_CASTS = CastRules(_A2A3, is_complete=True)
A5_CASTS = CastRules(_A5, is_complete=True)
KIRIN_9030_CASTS = CastRules(_KIRIN, in_code_only=_KIRIN_9030_CODE)
KIRIN_X90_CASTS = CastRules(_KIRIN, in_code_only=_KIRIN_X90_CODE)
ASCEND_910_CASTS = CastRules(_ASCEND_910)
ASCEND_310P_CASTS = CastRules(_ASCEND_310P)
ASCEND_310B_CASTS = CastRules(_ASCEND_310B)
