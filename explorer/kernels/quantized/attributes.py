"""Scales and zero points as oneDNN takes them: a declared mask, and a buffer supplied later."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from explorer.engine.dtypes import DTYPES, Array, DType, as_elements
from explorer.errors import ExplorerError, choice, integer
from explorer.text import counted


class Refusal(ExplorerError):
    """oneDNN would return this status: `unimplemented` as a primitive is created, and
    `invalid_arguments` as it runs."""

    def __init__(self, status: Literal["invalid_arguments", "unimplemented"], cause: str) -> None:
        super().__init__(f"{status}: {cause}")
        self.status = status


@dataclass(frozen=True, eq=False)
class Attribute:
    values: ArrayLike | None
    mask: int = 0

    noun: ClassVar[str]
    dtype: ClassVar[DType]

    def __post_init__(self) -> None:
        object.__setattr__(self, "mask", integer("mask", self.mask, least=0))

    def supplied(self, arg: str) -> Array:
        """The buffer, unchecked. An array stays as it is; numbers and lists are converted."""
        name = f"the {arg} {self.noun}"
        if self.values is None:
            raise Refusal("invalid_arguments", f"{name} is declared, but no buffer is supplied.")
        if isinstance(self.values, np.ndarray):
            return as_elements(name, self.values)
        return np.atleast_1d(as_elements(name, self.values, self.dtype))

    def checked(self, arg: str, single: bool = False) -> Array:
        """The buffer, once it has passed oneDNN's checks."""
        buffer, name = self.supplied(arg), f"the {arg} {self.noun}"
        if buffer.dtype != self.dtype:
            cause = f"must be {self.dtype}, not {buffer.dtype}. Use .astype(np.{self.dtype})"
        elif buffer.ndim != 1:
            cause = f"must be 1-D, not of shape {buffer.shape}. Use .ravel()"
        elif not buffer.size or (single and buffer.size != 1):
            cause = f"must be {'one value' if single else 'supplied'}, but it has "
            cause += counted(buffer.size, "value")
        else:
            return buffer
        raise Refusal("invalid_arguments", f"{name} {cause}.")


class Scale(Attribute):
    """Real value = scale × (integer − zero point).

    With `mask=0` one value serves the whole tensor. Bit i asks for one value per index of axis i,
    so a matrix has `mask=1` for a scale per row and `mask=2` for one per column. `Scale(None)` is
    declared but not supplied.
    """

    noun, dtype = "scale", DTYPES["float32"]


class ZeroPoint(Attribute):
    """The integer that stands for the real value 0. The arguments are those of `Scale`."""

    noun, dtype = "zero point", DTYPES["int32"]


Kind = TypeVar("Kind", Scale, ZeroPoint)


def declared(
    argument: str, given: object, kind: type[Kind], args: Sequence[str]
) -> dict[str, Kind]:
    """The attributes of a call, by argument. A bare number or array has the mask 0."""
    if given is None:
        return {}
    if not isinstance(given, Mapping):
        raise ExplorerError(f"{argument} must be a dict, such as {{'dst': ex.{kind.__name__}(2)}}.")
    found: dict[str, Kind] = {}
    for key, value in given.items():
        arg = choice(f"key of {argument}", key, args)
        if arg in found:
            raise ExplorerError(f"{argument} names {arg} twice.")
        if isinstance(value, Attribute) and not isinstance(value, kind):
            raise ExplorerError(f"{argument}[{key!r}] is a {value.noun}, not a {kind.noun}.")
        if value is not None:
            found[arg] = value if isinstance(value, kind) else kind(value)
    return found
