"""How a sweep's values reach its program: whole, or item by item."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from inspect import Parameter
from numbers import Real
from typing import Any

import numpy as np

from explorer.analysis.compare.arguments import check_signature
from explorer.trace.trace import SimulationError

Arguments = tuple[tuple[Any, ...], Mapping[str, Any]]


class Caller:
    """A pair may be both arguments of `f(tile, buffers=2)`, or the first of `f(size, cores=8)`.

    So it is unpacked first, and passed whole if that raises. The way that works is then kept.
    """

    def __init__(self, program: Callable[..., object], values: Sequence[Any]) -> None:
        self._program, self._parameters = program, _parameters(program)
        self._accepts_one = _accepts_one(program)
        may_unpack = self._accepts_one and any(map(self._fits_the_defaults, values))
        self._ways = [True, False] if may_unpack else [False]  # whether items replace defaults
        for value in values:
            items, named = self._arguments(value, self._ways[0])
            shown = ["value"] * len(items) + [f"{name}=..." for name in named]
            check_signature(program, f"program({', '.join(shown)})", *items, **named)

    def __call__(self, value: Any) -> object:
        """What the program returns, or the SimulationError that stopped it."""
        errors = []
        for way in self._ways:
            items, named = self._arguments(value, way)
            try:
                result = self._program(*items, **named)
            except SimulationError as error:
                result = error
            except Exception as error:
                errors.append(error)
                continue
            self._ways = [way]
            return result
        raise errors[0]

    def names(self, value: Any) -> Sequence[str]:
        """What to call a value, or each of its items."""
        items, _ = self._arguments(value, self._ways[0])
        return getattr(value, "_fields", None) or list(self._parameters)[: len(items)]

    def _arguments(self, value: Any, replaces_defaults: bool) -> Arguments:
        """The value as it is, unless the program's parameters show that it wants the items."""
        if isinstance(value, Mapping) and all(isinstance(name, str) for name in value):
            named = self._parameters.keys() & value.keys()
            is_meant = named and (len(self._parameters) > 1 or named == set(value))
            if is_meant or not self._accepts_one:
                return (), value
        elif isinstance(value, tuple | list) and (
            not self._accepts_one or (replaces_defaults and self._fits_the_defaults(value))
        ):
            return tuple(value), {}
        return (value,), {}

    def _fits_the_defaults(self, value: object) -> bool:
        """Whether it is a tuple whose items look like values for the first parameters."""
        places = [each for each in self._parameters.values() if each.kind != each.KEYWORD_ONLY]
        if not (isinstance(value, tuple | list) and 1 < len(value) <= len(places)):
            return False
        if fields := getattr(value, "_fields", None):
            return list(fields) == [each.name for each in places[: len(fields)]]
        return not _wants_a_tuple(places[0]) and all(map(_is_like_default, value, places))


def _wants_a_tuple(parameter: Parameter) -> bool:
    """A lone number is a shape too, so no error would show that a shape was taken apart."""
    spelled = f"{parameter.name} {parameter.annotation}".lower()
    return any(word in spelled for word in ("shape", "dims", "tuple", "list", "sequence"))


def _is_like_default(item: object, parameter: Parameter) -> bool:
    default = parameter.default
    return default is None or default is parameter.empty or _kind(item) == _kind(default)


def _kind(value: object) -> str:
    if isinstance(value, bool | np.bool_):
        return "switch"
    return "number" if isinstance(value, Real) else "other"


def _parameters(program: Callable[..., object]) -> dict[str, Parameter]:
    try:
        parameters = inspect.signature(program).parameters.values()
    except ValueError:  # as for some functions that are written in C
        return {}
    return {p.name: p for p in parameters if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)}


def _accepts_one(program: Callable[..., object]) -> bool:
    try:
        inspect.signature(program).bind(None)
    except (TypeError, ValueError):
        return False
    return True
