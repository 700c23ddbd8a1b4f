"""How a sweep's value reaches its program: whole, or item by item."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from explorer.analysis.compare.arguments import check_signature
from explorer.messages import tr

Arguments = tuple[tuple[Any, ...], Mapping[str, Any]]


def arguments_for(program: Callable[..., object], value: Any) -> Arguments:
    """The value as it is, unless the program's parameters show that it wants the items."""
    parameters = set(_parameters(program))
    arguments: Arguments = (value,), {}
    if isinstance(value, Mapping) and all(isinstance(name, str) for name in value):
        named = parameters & set(value)
        if (named and (len(parameters) > 1 or named == set(value))) or not _accepts_one(program):
            arguments = (), value
    elif isinstance(value, tuple | list) and not _accepts_one(program):
        arguments = tuple(value), {}
    shown = ["value"] * len(arguments[0]) + [f"{name}=..." for name in arguments[1]]
    check_signature(program, f"program({', '.join(shown)})", *arguments[0], **arguments[1])
    return arguments


def parameter_names(
    program: Callable[..., object], value: object, arguments: Arguments
) -> Sequence[str]:
    """What to call a value, or each of its items."""
    return getattr(value, "_fields", None) or _parameters(program)[: len(arguments[0])]


def passed_whole_note(program: Callable[..., object], arguments: Arguments) -> str:
    """For a failure of `f(tile, buffers=2)`: a pair may have been meant for both parameters."""
    (value, *others), names = arguments[0] or (None,), _parameters(program)
    if others or not (isinstance(value, tuple | list) and 1 < len(value) <= len(names)):
        return ""
    return tr(
        "All of the value was passed as {name}. To set several parameters, use a dict: {example}.",
        name=names[0],
        example="{" + ", ".join(f'"{name}": ...' for name in names[: len(value)]) + "}",
    )


def _parameters(program: Callable[..., object]) -> list[str]:
    try:
        parameters = inspect.signature(program).parameters.values()
    except ValueError:  # as for some functions that are written in C
        return []
    return [p.name for p in parameters if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]


def _accepts_one(program: Callable[..., object]) -> bool:
    try:
        inspect.signature(program).bind(None)
    except (TypeError, ValueError):
        return False
    return True
