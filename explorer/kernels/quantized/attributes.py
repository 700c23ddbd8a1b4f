"""Scales and zero points as oneDNN takes them: a declared mask, and a buffer supplied later."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from explorer.engine.dtypes import DTYPES, Array, DType, as_elements
from explorer.errors import ExplorerError, choice, integer
from explorer.messages import tr
from explorer.text import counted


class Refusal(ExplorerError):
    """oneDNN would return this status: `unimplemented` as a primitive is created, and
    `invalid_arguments` as it runs."""

    def __init__(self, status: Literal["invalid_arguments", "unimplemented"], cause: str) -> None:
        super().__init__(tr("{status}: {cause}", status=status, cause=cause))
        self.status, self.cause = status, cause

    def __reduce__(self) -> tuple[Any, ...]:
        return Refusal, (self.status, self.cause), vars(self)


@dataclass(frozen=True, eq=False)
class Attribute:
    values: ArrayLike | None
    mask: int = 0

    noun: ClassVar[str]
    dtype: ClassVar[DType]

    def __post_init__(self) -> None:
        object.__setattr__(self, "mask", integer("mask", self.mask, least=0))

    def name(self, arg: str) -> str:
        """'dst scale'."""
        return tr("{arg} {noun}", arg=arg, noun=self.noun)

    def supplied(self, arg: str) -> Array:
        """The buffer, unchecked. An array stays as it is; numbers and lists are converted."""
        name = self.name(arg)
        if self.values is None:
            raise Refusal(
                "invalid_arguments",
                tr("the {name} is declared, but no buffer is supplied.", name=name),
            )
        if isinstance(self.values, np.ndarray):
            return as_elements(tr("the {name}", name=name), self.values)
        return np.atleast_1d(as_elements(tr("the {name}", name=name), self.values, self.dtype))

    def checked(self, arg: str, single: bool = False) -> Array:
        """The buffer, once it has passed oneDNN's checks."""
        buffer, name = self.supplied(arg), self.name(arg)
        values = counted(buffer.size, "value")
        if buffer.dtype != self.dtype:
            cause = tr(
                "the {name} must be {wanted}, not {dtype}. Use .astype(np.{wanted}).",
                name=name,
                wanted=self.dtype,
                dtype=buffer.dtype,
            )
        elif buffer.ndim != 1:
            cause = tr(
                "the {name} must be 1-D, not of shape {shape}. Use .ravel().",
                name=name,
                shape=buffer.shape,
            )
        elif single and buffer.size != 1:
            cause = tr(
                "the {name} must be one value, but it has {values}.", name=name, values=values
            )
        elif not buffer.size:
            cause = tr(
                "the {name} must be supplied, but it has {values}.", name=name, values=values
            )
        else:
            return buffer
        raise Refusal("invalid_arguments", cause)


class Scale(Attribute):
    """Real value = scale × (integer − zero point).

    With `mask=0` one value serves the whole tensor. Bit i asks for one value per index of axis i,
    so a matrix has `mask=1` for a scale per row and `mask=2` for one per column. `Scale(None)` is
    declared but not supplied.
    """

    noun, dtype = tr("scale"), DTYPES["float32"]


class ZeroPoint(Attribute):
    """The integer that stands for the real value 0. The arguments are those of `Scale`."""

    noun, dtype = tr("zero point"), DTYPES["int32"]


Kind = TypeVar("Kind", Scale, ZeroPoint)


def declared(
    argument: str, given: object, kind: type[Kind], args: Sequence[str]
) -> dict[str, Kind]:
    """The attributes of a call, by argument. A bare number or array has the mask 0."""
    if given is None:
        return {}
    if not isinstance(given, Mapping):
        raise ExplorerError(
            tr(
                "{argument} must be a dict, such as {{'dst': ex.{kind}(2)}}.",
                argument=argument,
                kind=kind.__name__,
            )
        )
    found: dict[str, Kind] = {}
    for key, value in given.items():
        arg = choice(tr("key of {argument}", argument=argument), key, args)
        if arg in found:
            raise ExplorerError(tr("{argument} names {arg} twice.", argument=argument, arg=arg))
        if (attribute := as_attribute(f"{argument}[{key!r}]", value, kind)) is not None:
            found[arg] = attribute
    return found


def as_attribute(argument: str, value: Any, kind: type[Kind]) -> Kind | None:
    if isinstance(value, Attribute) and not isinstance(value, kind):
        raise ExplorerError(
            tr(
                "{argument} is a {given}, not a {wanted}.",
                argument=argument,
                given=value.noun,
                wanted=kind.noun,
            )
        )
    return value if value is None or isinstance(value, kind) else kind(value)
