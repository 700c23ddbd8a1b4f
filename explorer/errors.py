"""The error for arguments that mean nothing, and the checks that raise it."""

import difflib
import math
import unicodedata
from collections.abc import Iterable
from numbers import Real
from typing import Any

import numpy as np

from explorer.messages import sentences, tr

MAX_DIGITS = 60  # A mask of 128 bits has 39. Far longer numbers overflow the floats made of them.
_TOO_LONG = 10**MAX_DIGITS


class ExplorerError(ValueError):
    """An argument means nothing. The message names it and says what is accepted."""

    @property
    def message(self) -> str:
        """What `str` gives, but as the message itself, which can become part of another."""
        return self.args[0] if self.args and isinstance(self.args[0], str) else str(self)


def fold(name: object) -> str:
    """A name without its letter case, spaces and punctuation: 'Kirin 9030' gives 'kirin9030'."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", str(name)).casefold()))


def unknown(argument: str, name: object, choices: Iterable[str]) -> ExplorerError:
    """The error for a name that is none of the choices, with the nearest one suggested."""
    spelled = {fold(choice): choice for choice in choices}
    near = difflib.get_close_matches(fold(name), spelled, n=1)
    return ExplorerError(
        sentences(
            tr("Unknown {argument} {name}.", argument=argument, name=repr(name)),
            tr("Did you mean {name}?", name=repr(spelled[near[0]])) if near else "",
            tr("Choose from: {choices}.", choices=list(spelled.values())),
        )
    )


def choice(argument: str, name: object, choices: Iterable[str]) -> str:
    """The choice that `name` spells, however it was typed."""
    choices = tuple(choices)
    if type(name) is str and name in choices:
        return name
    for candidate in choices:
        if fold(candidate) == fold(name):
            return candidate
    raise unknown(argument, name, choices)


def integer(argument: str, value: Any, least: int | None = None, most: int | None = None) -> int:
    """`value` as a Python int, within the limits given."""
    number = value if type(value) is int else _whole_number(argument, value)
    if abs(number) >= _TOO_LONG:
        raise ExplorerError(
            tr("{argument} has more than {limit} digits.", argument=argument, limit=MAX_DIGITS)
        )
    if least is not None and number < least:
        raise ExplorerError(
            tr(
                "{argument} must be at least {least:,}, not {value:,}.",
                argument=argument,
                least=least,
                value=number,
            )
        )
    if most is not None and number > most:
        raise ExplorerError(
            tr(
                "{argument} must be at most {most:,}, not {value:,}.",
                argument=argument,
                most=most,
                value=number,
            )
        )
    return number


def as_float(value: object) -> float:
    """For a check of range: what is no number gives NaN, and one that is too large an infinity."""
    if not isinstance(value, Real):
        return math.nan
    try:
        return float(value)
    except OverflowError:
        return -math.inf if value < 0 else math.inf


def refuse_set(argument: str, value: object) -> None:
    """AscendC writes its structs in braces, so a set is an easy slip."""
    if isinstance(value, set | frozenset):
        raise ExplorerError(
            tr(
                "{argument} was written in braces. In Python those make a set, which has no order "
                "and drops repeated numbers. Write AscendC's {{4, 1}} as (4, 1).",
                argument=argument,
            )
        )


def _whole_number(argument: str, value: Any) -> int:
    refuse_set(argument, value)
    if isinstance(value, np.ndarray) and value.ndim == 0:
        value = value[()]
    if isinstance(value, np.integer):
        return int(value)
    raise ExplorerError(
        sentences(
            tr(
                "{argument} must be a whole number, not {value}.",
                argument=argument,
                value=repr(value),
            ),
            tr("In Python, // divides whole numbers.") if isinstance(value, float) else "",
        )
    )


def switch(argument: str, value: object) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise ExplorerError(
            tr(
                "{argument} must be True or False, not {value}.",
                argument=argument,
                value=repr(value),
            )
        )
    return bool(value)


def integers(argument: str, values: Any, names: tuple[str, ...]) -> dict[str, int]:
    """Some whole numbers, one for each name."""
    refuse_set(argument, values)
    if isinstance(values, np.ndarray):
        values = values.tolist()
    if not isinstance(values, tuple | list) or len(values) != len(names):
        raise ExplorerError(
            tr(
                "{argument} must be {count} whole numbers ({names}), not {values}.",
                argument=argument,
                count=len(names),
                names=list(names),
                values=repr(values),
            )
        )
    return {name: integer(name, value) for name, value in zip(names, values, strict=True)}
