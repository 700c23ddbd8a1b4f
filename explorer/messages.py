"""Messages: an id and arguments, put into words when shown.

As in gettext, the id is the English sentence with named holes. `tr` and its variants
mark the ids that translators see, so each takes a literal, and a whole sentence.
"""

import functools
import gettext
import re
from collections.abc import Hashable, Mapping, Sequence
from typing import Any, Self

import numpy as np

_catalog = gettext.NullTranslations()
_END_OF_CONTEXT = "\x04"  # as in a compiled catalogue
_SPACE_AT_HOLE = re.compile(r"(?<=\}) | (?=\{)")
# Two Chinese characters, or any two characters of which one is full-width punctuation.
_TAKES_NO_SPACE = re.compile(r"[\u4e00-\u9fff]{2}|.?[\u201c\u201d\u3001-\u303f\uff01-\uff5e].?")


def use_catalog(catalog: gettext.NullTranslations) -> None:
    """From now on, word every message with these translations, also those made earlier."""
    global _catalog
    _catalog = catalog


class Message(str):
    """A message is a `str`, so that programs can search, join and store it like any text.

    Its characters are those of the language in use when it was made. `str(message)` and
    `format(message)` word it afresh, so whatever shows a stored message goes through one of them.
    """

    id: str
    arguments: dict[str, Any]
    plural_id: str | None  # the id for an `arguments["count"]` other than 1
    _worded_by: gettext.NullTranslations

    def __new__(
        cls, message_id: str, arguments: Mapping[str, Any], plural_id: str | None = None
    ) -> Self:
        plain = {name: _plain(value) for name, value in arguments.items()}
        message = super().__new__(cls, _words(message_id, plain, plural_id))
        message.id, message.arguments, message.plural_id = message_id, plain, plural_id
        message._worded_by = _catalog
        return message

    def __str__(self) -> str:
        if self._worded_by is _catalog:
            return super().__str__()
        return _words(self.id, self.arguments, self.plural_id)

    def __repr__(self) -> str:
        return repr(str(self))

    def __format__(self, spec: str) -> str:
        return format(str(self), spec)

    def __reduce__(self) -> tuple[Any, ...]:
        return Message, (self.id, self.arguments, self.plural_id)


def tr(message_id: str, /, **arguments: Any) -> Message:
    """tr("{name} has {size:,} bytes.", name="x", size=4096). A list is shown with commas."""
    return Message(message_id, arguments)


def tr_plural(singular_id: str, plural_id: str, count: int, /, **arguments: Any) -> Message:
    """A message whose wording depends on `{count}`."""
    return Message(singular_id, {"count": count, **arguments}, plural_id)


def tr_in(context: str, message_id: str, /) -> Message:
    """A word that means something else elsewhere, and so needs a translation of its own."""
    return Message(f"{context}{_END_OF_CONTEXT}{message_id}", {})


def tr_noop(message_id: str) -> str:
    """Marks an id whose holes are filled later, by `Message(message_id, arguments)`."""
    return message_id


def sentences(*parts: str) -> str:
    """Whole sentences, one after another. Empty ones are left out."""
    return _joined(tr_noop("{first} {second}"), parts)


def clauses(*parts: str) -> str:
    """The parts of one sentence. In Chinese, their comma is not that of a list."""
    return _joined(tr_noop("{first}, {second}"), parts)


def on_lines(*parts: str) -> str:
    return _joined("{first}\n{second}", parts)


def _joined(message_id: str, parts: Sequence[str]) -> str:
    first, *others = [part for part in parts if part] or [""]
    if not others:
        return first
    return Message(message_id, {"first": first, "second": _joined(message_id, others)})


def reworded(text: str) -> str:
    """A message whose characters are in the language now in use. Other text stays as it is."""
    return Message(text.id, text.arguments, text.plural_id) if isinstance(text, Message) else text


def identity(text: object) -> Hashable:
    """Equal for messages that say the same, in whatever language each was made."""
    if isinstance(text, Message):
        return text.id, *map(identity, text.arguments.values())
    return tuple(map(identity, text)) if isinstance(text, list) else str(text)


def _plain(value: Any) -> Any:
    """An argument as data that can be saved: a number, some text, a message or a list of them."""
    if isinstance(value, str) or type(value) in (int, float, bool):
        return value
    if isinstance(value, np.integer | np.floating):
        return value.item()
    if isinstance(value, list):
        return [_plain(each) for each in value]
    return str(value)


def _words(message_id: str, arguments: Mapping[str, Any], plural_id: str | None) -> str:
    if plural_id is None:
        template = _catalog.gettext(message_id).rpartition(_END_OF_CONTEXT)[2]
    else:
        template = _catalog.ngettext(message_id, plural_id, arguments["count"])
    values = {name: _shown(value) for name, value in arguments.items()}
    if not isinstance(_catalog, gettext.GNUTranslations):
        return template.format_map(values)
    parts = (part.format_map(values) for part in _SPACE_AT_HOLE.split(template))
    return functools.reduce(_spaced, parts)


def _spaced(left: str, right: str) -> str:
    """Chinese has a space beside a Latin word, but none between its own. A hole may hold either."""
    return left + right if _TAKES_NO_SPACE.fullmatch(left[-1:] + right[:1]) else f"{left} {right}"


def _shown(value: Any) -> Any:
    if isinstance(value, list):
        return _catalog.gettext(tr_noop(", ")).join(map(str, value))
    return str(value) if isinstance(value, Message) else value
