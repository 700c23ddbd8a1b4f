"""Filling a C++ struct from a dict, by the names of its fields."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from explorer.engine.dtypes import DType, as_elements, as_scalar, element_type
from explorer.errors import ExplorerError, fold, unknown
from explorer.messages import sentences, tr

Fields = Mapping[str, Any]


class FieldError(ExplorerError):
    """The dict does not suit the struct. That is no fault of the kernel, and so not a finding."""


def struct_bytes(struct: str, fields: Fields, dtype: DType) -> bytes:
    record = np.zeros(1, dtype)
    try:
        _fill_struct(record, struct, fields)
    except ExplorerError as error:
        raise FieldError(error.message) from None
    return record.tobytes()


def _fill_struct(record: Any, struct: str, fields: object) -> None:
    """`record` is an array of one struct."""
    names = record.dtype.names
    if not isinstance(fields, Mapping):
        raise ExplorerError(
            tr("{struct} must be a dict of {names}.", struct=struct, names=list(names))
        )
    given: dict[str, Any] = {}
    for key, value in fields.items():
        if (name := _field_name(struct, key, names)) in given:
            raise ExplorerError(tr("{struct}.{name} is given twice.", struct=struct, name=name))
        given[name] = value
    if missing := [name for name in names if name not in given]:
        raise ExplorerError(
            sentences(
                tr("{struct} lacks a value for {missing}.", struct=struct, missing=missing),
                tr("Its fields are {names}.", names=list(names)),
            )
        )
    for name, value in given.items():
        _fill_field(record[name], f"{struct}.{name}", value)


def _field_name(struct: str, key: object, names: tuple[str, ...]) -> str:
    """total_length stands for totalLength, unless the struct has both."""
    alike = [name for name in names if name == key] or [n for n in names if fold(n) == fold(key)]
    if len(alike) != 1:
        raise unknown(tr("field of {struct}", struct=struct), key, names)
    return alike[0]


def _fill_field(field: Any, name: str, value: Any) -> None:
    """An array may be given fewer values than it has room for. The rest are zeros."""
    is_array, flat = field.ndim > 1, field.reshape(-1)
    values: Any
    if field.dtype.names is None:
        dtype = element_type("uint8" if field.dtype == bool else field.dtype)
        convert = as_elements if is_array else as_scalar
        values = np.reshape(convert(name, _as_numbers(value), dtype), -1)
    else:
        values = value if is_array and isinstance(value, list | tuple) else [value]
    if len(values) > flat.size:
        raise ExplorerError(tr("{name} has room for {most:,} values.", name=name, most=flat.size))
    if field.dtype.names is None:
        flat[: len(values)] = values
    else:
        for index, each in enumerate(values):
            _fill_struct(flat[index : index + 1], name, each)


def _as_numbers(value: Any) -> Any:
    return int(value) if isinstance(value, bool | np.bool_) else value


def _folded(names: Any) -> set[str]:
    return {fold(name) for name in names}


def best_struct(argument: str, fields: Fields, structs: Mapping[str, DType]) -> str:
    """The struct whose fields are most like the keys. One with Tiling in its name wins a tie."""
    keys = _folded(fields)

    def likeness(name: str) -> tuple[int, int, bool]:
        own = _folded(structs[name].names)
        return len(own & keys), -len(own - keys), "tiling" in name.lower()

    best = max(structs, key=likeness, default=None)
    if best is None or not (likeness(best)[0] or likeness(best)[2]):
        raise FieldError(
            tr(
                "{argument} is a dict, but the kernel has no struct with a field such as {keys}.",
                argument=argument,
                keys=list(map(str, fields))[:3],
            )
        )
    rivals = [n for n in structs if likeness(n) == likeness(best) and structs[n] != structs[best]]
    if rivals and likeness(best)[:2] == (len(keys), 0):
        raise FieldError(
            tr(
                "{argument} could fill any of {structs}. Pass its bytes instead.",
                argument=argument,
                structs=[best, *rivals],
            )
        )
    return best


def without_others_fields(fields: Fields, dtype: DType, structs: Mapping[str, DType]) -> Fields:
    """A kernel may first read just the start of its tiling data, as a smaller struct."""
    keys, own = _folded(fields), _folded(dtype.names)
    if own < keys and any(_folded(other.names) == keys for other in structs.values()):
        return {key: value for key, value in fields.items() if fold(key) in own}
    return fields
