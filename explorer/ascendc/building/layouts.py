"""How the compiler laid out a kernel's parameters and structs, from its debug information."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np

from explorer.engine.dtypes import DTYPES, DType

Kind = Literal["pointer", "number", "struct"]

_ENTRY = "AscendC::Sim::Entry<"
_NOT_USERS = ("std::", "_", "AscendC::Sim::")
_STRUCT_TAGS = ("DW_TAG_structure_type", "DW_TAG_class_type", "DW_TAG_union_type")
_ALIAS_TAGS = tuple(
    f"DW_TAG_{name}"
    for name in ("typedef", "const_type", "volatile_type", "restrict_type", "reference_type")
)
_KINDS_BY_ENCODING = {2: "b", 4: "f", 5: "i", 6: "i"}  # DW_ATE_boolean, _float and the signed two
_SMALL_FLOATS = {"half": DTYPES["float16"], "bfloat16_t": DTYPES["bfloat16"]}


class Parameter(NamedTuple):
    name: str
    kind: Kind
    type: str  # as C++ spells it
    dtype: DType  # of the value that is passed


@contextmanager
def _named_types(program: Path) -> Iterator[Iterator[tuple[str, Any]]]:
    """Through the index of names, since reading every entry would take seconds."""
    from elftools.elf.elffile import ELFFile

    with program.open("rb") as file:
        dwarf = ELFFile(file).get_dwarf_info()
        index: Any = dwarf.get_pubtypes() or {}
        yield (
            (name, dwarf.get_DIE_from_lut_entry(entry))
            for name, entry in index.items()
            if name.startswith(_ENTRY) or not name.startswith(_NOT_USERS)
        )


def read_parameters(program: Path, names: list[str]) -> tuple[Parameter, ...]:
    with _named_types(program) as types:
        entry = next(
            die for name, die in types if name.startswith(_ENTRY) and _name(die)[:6] == "Entry<"
        )
        kernel = _type_of(_type_of(next(_children(entry, "DW_TAG_member"))))
        declared = [_type_of(each) for each in _children(kernel, "DW_TAG_formal_parameter")]
        return tuple(
            _parameter("".join(names[index : index + 1]) or f"argument{index + 1}", die)
            for index, die in enumerate(declared)
        )


@lru_cache(maxsize=16)
def read_structs(program: Path) -> dict[str, DType]:
    """Each of the program's own structs that has fields, as a structured type."""
    with _named_types(program) as types:
        layouts = {name: _dtype(die) for name, die in types if not name.startswith(_ENTRY)}
    return {name: dtype for name, dtype in layouts.items() if dtype.names}


def _parameter(name: str, die: Any) -> Parameter:
    dtype = _dtype(die)
    if _resolved(die).tag == "DW_TAG_pointer_type":
        return Parameter(name, "pointer", _spelled(die), dtype)
    return Parameter(name, "struct" if dtype.names is not None else "number", _spelled(die), dtype)


def _dtype(die: Any) -> DType:
    die = _resolved(die)
    nbytes = _value(die, "byte_size", 8)
    if die.tag == "DW_TAG_array_type":
        shape = tuple(_length(each) for each in _children(die, "DW_TAG_subrange_type"))
        return np.dtype((_dtype(_type_of(die)), shape))
    if _name(die) in _SMALL_FLOATS:
        return _SMALL_FLOATS[_name(die)]
    if die.tag in _STRUCT_TAGS:
        fields = {name: (dtype, offset) for name, dtype, offset in _fields(die)}
        formats, offsets = ([each[n] for each in fields.values()] for n in (0, 1))
        ends = [offset + dtype.itemsize for dtype, offset in fields.values()]
        layout = {"formats": formats, "offsets": offsets, "itemsize": max([nbytes, *ends])}
        return np.dtype({"names": list(fields), **layout})  # type: ignore[call-overload,no-any-return]
    if die.tag == "DW_TAG_enumeration_type" and _type_of(die):
        return _dtype(_type_of(die))
    kind = _KINDS_BY_ENCODING.get(_value(die, "encoding", 0), "u")
    return np.dtype(f"{kind}{nbytes}" if nbytes in (1, 2, 4, 8) else f"V{nbytes}")


def _fields(struct: Any) -> Iterator[tuple[str, DType, int]]:
    """Those of its base classes and nameless members too. Static and bit fields are left out."""
    for member in _children(struct, "DW_TAG_member", "DW_TAG_inheritance"):
        offset = _value(member, "data_member_location", 0)
        if (
            _value(member, "external", 0)
            or _value(member, "bit_size", 0)
            or type(offset) is not int
        ):
            continue
        if name := _name(member):
            yield name, _dtype(_type_of(member)), offset
        else:
            inner = _fields(_resolved(_type_of(member)))
            yield from ((name, dtype, offset + within) for name, dtype, within in inner)


def _spelled(die: Any) -> str:
    if die and die.tag == "DW_TAG_base_type" and _dtype(die).kind in "iu":
        return f"{_dtype(die).name}_t"  # The compiler has "long unsigned int".
    if die is None or _name(die):
        return _name(die) if die else "void"
    return _spelled(_type_of(die)) + ("*" if die.tag == "DW_TAG_pointer_type" else "")


def _length(subrange: Any) -> int:
    length = _value(subrange, "count", None) or _value(subrange, "upper_bound", -1) + 1
    return length if 0 <= length < 2**28 else 0


def _resolved(die: Any) -> Any:
    while die.tag in _ALIAS_TAGS and _type_of(die):
        die = _type_of(die)
    return die


def _type_of(die: Any) -> Any:
    return die.get_DIE_from_attribute("DW_AT_type") if "DW_AT_type" in die.attributes else None


def _children(die: Any, *tags: str) -> Iterator[Any]:
    return (child for child in die.iter_children() if child.tag in tags)


def _name(die: Any) -> str:
    return str(_value(die, "name", b"").decode())


def _value(die: Any, attribute: str, default: Any) -> Any:
    found = die.attributes.get(f"DW_AT_{attribute}")
    return default if found is None else found.value
