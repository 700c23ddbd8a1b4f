"""The error for arguments that mean nothing, and the checks that raise it."""

import difflib
import operator
import unicodedata
from collections.abc import Iterable
from typing import Any

import numpy as np


class ExplorerError(ValueError):
    """An argument means nothing. The message names it and says what is accepted."""


def fold(name: object) -> str:
    """A name without its letter case, spaces and punctuation: 'Kirin 9030' gives 'kirin9030'."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", str(name)).casefold()))


def unknown(argument: str, name: object, choices: Iterable[str]) -> ExplorerError:
    """The error for a name that is none of the choices, with the nearest one suggested."""
    spelled = {fold(choice): choice for choice in choices}
    near = difflib.get_close_matches(fold(name), spelled, n=1)
    guess = f" Did you mean {spelled[near[0]]!r}?" if near else ""
    return ExplorerError(
        f"Unknown {argument} {name!r}.{guess} Choose from: {', '.join(spelled.values())}."
    )


def choice(argument: str, name: object, choices: Iterable[str]) -> str:
    """The choice that `name` spells, however it was typed."""
    choices = tuple(choices)
    if isinstance(name, str) and name in choices:
        return name
    for candidate in choices:
        if fold(candidate) == fold(name):
            return candidate
    raise unknown(argument, name, choices)


def integer(argument: str, value: Any, least: int | None = None, most: int | None = None) -> int:
    """`value` as a Python int, within the limits given."""
    if type(value) is not int:
        if not isinstance(value, np.integer):
            advice = " In Python, // divides whole numbers." if isinstance(value, float) else ""
            raise ExplorerError(f"{argument} must be a whole number, not {value!r}.{advice}")
        value = operator.index(value)
    if least is not None and value < least:
        raise ExplorerError(f"{argument} must be at least {least:,}, not {value:,}.")
    if most is not None and value > most:
        raise ExplorerError(f"{argument} must be at most {most:,}, not {value:,}.")
    return int(value)


def switch(argument: str, value: object) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise ExplorerError(f"{argument} must be True or False, not {value!r}.")
    return bool(value)


def integers(argument: str, values: Any, names: tuple[str, ...]) -> dict[str, int]:
    """A parameter struct, given as one whole number per field."""
    if isinstance(values, np.ndarray):
        values = values.tolist()
    if not isinstance(values, tuple | list) or len(values) != len(names):
        raise ExplorerError(
            f"{argument} must be {len(names)} whole numbers ({', '.join(names)}), not {values!r}."
        )
    pairs = zip(names, values, strict=True)
    return {name: value if type(value) is int else integer(name, value) for name, value in pairs}


def are_plain_integers(values: object) -> bool:
    return type(values) is tuple and set(map(type, values)) == {int}
