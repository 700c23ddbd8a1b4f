"""The fields of a call, and reading a parameter struct from what a program passes."""

from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple, get_type_hints

from explorer.errors import ExplorerError, integers
from explorer.messages import tr
from explorer.text import listed

Struct = Any  # the class of one of the named tuples in `params`


class Bits(NamedTuple):
    """The width of an unsigned field, at which a value wraps, and what to do about that."""

    width: int
    hint: str = ""


class Limits(NamedTuple):
    """The manual's range for a field. No behaviour is known outside it."""

    least: int
    most: int


class Field(NamedTuple):
    name: str  # as AscendC spells it
    holds: Bits | Limits | None = None


@cache
def fields_of(struct: Struct) -> tuple[Field, ...]:
    hints = get_type_hints(struct, include_extras=True)
    return tuple(
        Field(_camel_case(name), getattr(hint, "__metadata__", [None])[0])
        for name, hint in hints.items()
    )


@cache
def field_names(struct: Struct) -> tuple[str, ...]:
    return tuple(field.name for field in fields_of(struct))


def wrapped(values: Sequence[int], struct: Struct) -> tuple[int, ...]:
    """The values as the fields of the struct would hold them."""
    return tuple(
        value % (1 << holds.width) if isinstance(holds, Bits) else value
        for value, (_, holds) in zip(values, fields_of(struct), strict=True)
    )


def _camel_case(name: str) -> str:
    first, *others = name.split("_")
    return first + "".join(word.capitalize() for word in others)


def is_sequence(value: object) -> bool:
    """Whether it is several numbers. An array with no axes has a length, but is one number."""
    return hasattr(value, "__len__") and getattr(value, "ndim", 1) > 0


def struct_of(argument: str, value: object, *overloads: Struct) -> Struct:
    """Which overload is meant. A plain tuple stands for the one of its length, or the first."""
    if type(value) in overloads:
        return type(value)
    if type(value) is not tuple and type(value).__module__ == overloads[0].__module__:
        raise ExplorerError(
            tr(
                "{argument} must be {structs} here, not {type}.",
                argument=argument,
                structs=listed((each.__name__ for each in overloads), "or"),
                type=type(value).__name__,
            )
        )
    if isinstance(value, (tuple, list)):
        for struct in overloads:
            if len(value) == len(struct._fields):
                return struct
    return overloads[0]


def whole_numbers(argument: str, value: Any, struct: Struct) -> tuple[int, ...]:
    """The fields of a struct, or of a tuple, list or array that stands for it."""
    if type(value) is tuple and len(value) == len(struct._fields):
        for each in value:
            if type(each) is not int:
                break
        else:
            return value
    struct_of(argument, value, struct)
    return tuple(integers(argument, value, field_names(struct)).values())
