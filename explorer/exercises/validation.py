"""Checks on the fields of an exercise, so that its author hears of a mistake before a learner."""

from collections.abc import Mapping
from dataclasses import MISSING, fields
from typing import Any

from explorer.errors import ExplorerError, as_float
from explorer.messages import tr


def fill_defaults(record: Any) -> None:
    """In a frozen dataclass, None stands for a field's default."""
    for each in fields(record):
        default = each.default if each.default_factory is MISSING else each.default_factory()
        if getattr(record, each.name) is None and default is not MISSING:
            object.__setattr__(record, each.name, default)


def is_amount(value: object) -> bool:
    return not isinstance(value, bool) and as_float(value) >= 0


def is_list_of(values: object, kind: Any) -> bool:
    if not isinstance(values, tuple | list | set | frozenset):
        return False
    return all(isinstance(value, kind) for value in values)


def is_dict_of(values: object, kind: Any) -> bool:
    return isinstance(values, Mapping) and all(
        isinstance(name, str) and isinstance(value, kind) for name, value in values.items()
    )


def require(record: object, name: str, is_valid: bool, example: str) -> None:
    if not is_valid:
        raise ExplorerError(
            tr(
                "{argument} must be like {example}, not {value}.",
                argument=name,
                example=example,
                value=repr(getattr(record, name))[:80],
            )
        )
