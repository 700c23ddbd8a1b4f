"""The element types of each vector instruction, from the tables of asc-devkit 9.1.0's manual.

Types that the simulator has no name for (complex, fp4, hifloat8) are left out.
"""

from collections.abc import Mapping
from types import MappingProxyType
from typing import NamedTuple

from explorer.hardware.vector import FLOATS, MOVABLE, REALS

Names = tuple[str, ...]


class Types(NamedTuple):
    """What is known of one instruction on one architecture. With nothing listed, nothing is."""

    listed: Names = ()
    is_complete: bool = False  # whether the vendor's code is known to refuse any other type
    counted_only: Names = ()  # listed, but not for the form with a mask and strides
    in_code_only: Names = ()  # the vendor's code takes them, though the manual does not say so
    is_absent: bool = False  # the manual says that the architecture lacks the instruction


KIRINS = ("Kirin9030", "KirinX90")
_DOCUMENTED = ("A2A3", "A5", *KIRINS, "Ascend910", "Ascend310P", "Ascend310B")
_COMPLETE = ("A2A3", *KIRINS)

_INT8, _INT16 = ("int8", "uint8"), ("int16", "uint16")
_INT32, _INT64 = ("int32", "uint32"), ("int64", "uint64")
_INTEGERS = (*_INT8, *_INT16, *_INT32, *_INT64)
_HALF, _BF16 = ("float16",), ("bfloat16",)
_FLOAT8 = ("float8_e4m3fn", "float8_e5m2", "float8_e8m0fnu")
_NUMBERS = ("int16", "float16", "int32", "float32")
_FLOATS_AND_INT32 = ("float16", "int32", "float32")
_WORDS = ("uint16", "int16", "float16", "uint32", "int32", "float32")
_ALL = (*_INTEGERS, *REALS)

_ABSENT = Types(is_absent=True)
_UNKNOWN = Types()


def _counted(listed: Names, counted_only: Names = (*_INT8, *_INT64, "float64")) -> Types:
    """A5 takes its narrowest and widest types only with a count."""
    return Types(listed, counted_only=tuple(name for name in listed if name in counted_only))


def _row(
    usual: Names, Kirins: Names | Types | None = None, **others: Names | Types
) -> Mapping[str, Types]:
    """The `usual` types on each architecture that has no entry of its own."""
    entries = dict.fromkeys(KIRINS, usual if Kirins is None else Kirins) | others
    row = {}
    for arch in _DOCUMENTED:
        entry = entries.get(arch, usual)
        types = entry if isinstance(entry, Types) else Types(entry)
        row[arch] = types._replace(is_complete=arch in _COMPLETE and bool(types.listed))
    return MappingProxyType(row)


_COMPARED_ON_A5 = _counted((*_ALL, "float64"))
_ROWS: dict[Names, Mapping[str, Types]] = {
    ("Add", "Sub"): _row(_NUMBERS, A5=_counted(_ALL), Ascend910=_FLOATS_AND_INT32),
    ("Mul",): _row(_NUMBERS, A5=_counted((*MOVABLE, *_INT64)), Ascend910=_FLOATS_AND_INT32),
    ("Div",): _row(FLOATS, A5=_counted((*_WORDS, *_INT64))),
    ("Max", "Min"): _row(
        _NUMBERS,
        Kirins=Types(_NUMBERS, in_code_only=_INTEGERS),
        A5=_counted(_ALL),
        Ascend910=_FLOATS_AND_INT32,
    ),
    ("Abs",): _row(
        FLOATS,
        Kirins=Types(FLOATS, in_code_only=("int8", "int16", "int32")),
        A5=_counted(("int8", *_NUMBERS, "int64")),
        Ascend310B=("int16", *FLOATS),
    ),
    ("Exp", "Ln", "Sqrt", "Rsqrt"): _row(FLOATS),
    ("Reciprocal",): _row(FLOATS, A5=_counted((*FLOATS, *_INT64))),
    ("Relu",): _row(_FLOATS_AND_INT32, A5=_counted((*_FLOATS_AND_INT32, "int64")), Ascend910=_HALF),
    ("LeakyRelu",): _row(FLOATS, Ascend910=_ABSENT),
    ("Adds",): _row(_NUMBERS, A5=_counted((*_INT8, *_NUMBERS, *_BF16, *_INT64)), Ascend910=FLOATS),
    ("Muls",): _row(_NUMBERS, A5=_counted((*_NUMBERS, *_BF16, *_INT64)), Ascend910=FLOATS),
    ("Maxs", "Mins"): _row(
        _NUMBERS, A5=_counted((*_INT8, *_NUMBERS, *_BF16, *_INT64)), Ascend910=_ABSENT
    ),
    ("And", "Or"): _row(_INT16, A5=_counted(_INTEGERS)),
    ("Not",): _row(_INT16, A5=_counted((*_INTEGERS, *FLOATS))),
    ("ShiftLeft", "ShiftRight"): _row(
        (*_INT16, *_INT32),
        Kirins=_UNKNOWN,
        A5=_counted(_INTEGERS),
        Ascend910=_ABSENT,
        Ascend310P=_ABSENT,
    ),
    ("Axpy",): _row(FLOATS, A5=_counted((*REALS, *_INT64))),
    ("MulAddDst",): _row(
        FLOATS, A5=_counted((*FLOATS, *_INT64)), Ascend910=_ABSENT, Ascend310B=_WORDS
    ),
    ("Compare",): _row(
        _FLOATS_AND_INT32,
        A5=_COMPARED_ON_A5,
        Ascend310P=FLOATS,
        Ascend910=FLOATS,
        Ascend310B=FLOATS,
    ),
    ("Compares",): _row(
        _FLOATS_AND_INT32,
        A5=_COMPARED_ON_A5,
        Ascend310P=FLOATS,
        Ascend910=_ABSENT,
        Ascend310B=_WORDS,
    ),
    ("Select",): _row(FLOATS, Kirins=(*_INT8, *_WORDS), A5=_counted(_ALL)),
    ("GatherMask",): _row(
        _WORDS,
        Kirins=_UNKNOWN,
        A2A3=MOVABLE,
        A5=(*_INT8, *MOVABLE),
        Ascend910=_ABSENT,
    ),
    ("Gather",): _row(
        _WORDS,
        Kirins=_UNKNOWN,
        A2A3=MOVABLE,
        A5=_counted(_ALL, _INT8),
        Ascend910=_ABSENT,
        Ascend310B=(*_INT8, *_WORDS),
    ),
    ("Gatherb",): _row(
        ("uint16", "uint32"),
        Kirins=_UNKNOWN,
        A5=_ALL,
        Ascend910=_ABSENT,
        Ascend310P=_ABSENT,
        Ascend310B=(*_INT8, *MOVABLE, "int64"),
    ),
    ("Transpose",): _row((*_INT16, *_HALF)),
    ("TransDataTo5HD",): _row(
        (*_INT8, *_WORDS), A5=(*_INT8, *MOVABLE), Ascend910=(*_INT8, *_INT16, *_HALF)
    ),
    ("CreateVecIndex",): _row(
        _NUMBERS,
        Kirins=_UNKNOWN,
        A5=_counted(("int8", *_NUMBERS, "int64")),
        Ascend910=_ABSENT,
        Ascend310P=_UNKNOWN,
    ),
    ("Duplicate",): _row(
        MOVABLE,
        Kirins=Types(_HALF, in_code_only=(*_INT8, *MOVABLE)),
        A5=_counted((*_ALL, *_FLOAT8), (*_INT8, *_INT64, *_FLOAT8)),
    ),
    ("Copy",): _row(
        MOVABLE,
        Kirins=_WORDS,
        A5=(*_ALL, *_FLOAT8),
        Ascend910=_ABSENT,
        Ascend310P=_ABSENT,
    ),
    ("BlockReduceSum", "BlockReduceMax", "BlockReduceMin"): _row(FLOATS, Ascend910=_HALF),
    ("PairReduceSum",): _row(FLOATS, Kirins=_UNKNOWN, Ascend910=_HALF),
    ("WholeReduceMax", "WholeReduceMin"): _row(FLOATS, A5=_WORDS, Ascend910=_HALF),
    ("WholeReduceSum", "RepeatReduceSum"): _row(FLOATS, A5=(*FLOATS, *_INT32), Ascend910=_HALF),
    ("ReduceMax", "ReduceMin"): _row(FLOATS, A5=_counted((*_WORDS, *_INT64)), Ascend910=_HALF),
    ("ReduceSum",): _row(FLOATS, A5=_counted((*FLOATS, *_INT32, *_INT64)), Ascend910=_HALF),
}

# By AscendC's name for the instruction, and then by architecture.
VECTOR_TYPES: Mapping[str, Mapping[str, Types]] = MappingProxyType(
    {name: row for names, row in _ROWS.items() for name in names}
)
