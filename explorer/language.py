"""The language that messages are shown in, and the catalogue of its translations."""

import functools
import gettext
import io
import os
import re
import warnings
from pathlib import Path
from typing import Any, Protocol
from weakref import WeakSet

from explorer.errors import fold, unknown
from explorer.messages import tr, use_catalog

LANGUAGES = {"en": "EN", "zh": "中文"}  # as a menu with little room shows them, in any language
VARIABLE = "BUFFER_EXPLORER_LANG"

# Each spelling is matched after `fold`, so zh_CN, zh-cn and ZH CN are one. A reader of Traditional
# Chinese is better served by Simplified than by English. Windows adds a country after "Chinese".
_SPELLINGS = {
    "en": "en([a-z]{2})?|eng|english|英文|英语",
    "zh": "(zh|zho|cmn|yue)(han[st]|ch[st])?([a-z]{2})?|cn|ch[st]"
    "|(simplified|traditional)?chinese.*|mandarin|.*(中文|汉语|漢語).*",
}
_language = "en"


class Follower(Protocol):
    """Something on show, which is told of each change of language."""

    wanted_language: Any


FOLLOWERS: WeakSet[Follower] = WeakSet()


def set_language(language: str) -> None:
    """Show all text in English ("en") or Simplified Chinese ("zh"), also that of earlier runs.

    The environment variable BUFFER_EXPLORER_LANG sets the language to start in.
    """
    global _language
    if not (code := language_code(language)):
        raise unknown(tr("language"), language, LANGUAGES)
    use_catalog(_translations(code))
    _language = code
    for follower in list(FOLLOWERS):
        follower.wanted_language = code


def current_language() -> str:
    return _language


def language_code(name: object) -> str | None:
    """'zh' for zh_CN.UTF-8, zh-Hant or 中文, and None for a language that we do not have."""
    spelled = fold(re.split("[.@]", str(name))[0])
    return next((code for code, forms in _SPELLINGS.items() if re.fullmatch(forms, spelled)), None)


def catalog_path(code: str) -> Path:
    return Path(__file__).parent / "locale" / code / "LC_MESSAGES" / "explorer.po"


def follow_environment() -> None:
    """A slip in the variable is only a warning, so that it cannot stop every import."""
    name = os.environ.get(VARIABLE, "").strip()
    if language_code(name):
        set_language(name)
    elif name:
        warnings.warn(str(unknown(VARIABLE, name, LANGUAGES)), stacklevel=2)


@functools.cache
def _translations(code: str) -> gettext.NullTranslations:
    """Compiled in memory, so that there is no .mo file to fall behind the catalogue."""
    if code == "en":
        return gettext.NullTranslations()
    from babel.messages import mofile, pofile  # here, so that English never waits for it

    compiled = io.BytesIO()
    with catalog_path(code).open("rb") as file:
        mofile.write_mo(compiled, pofile.read_po(file))
    compiled.seek(0)
    return gettext.GNUTranslations(compiled)
