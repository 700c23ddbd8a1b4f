"""What the preprocessor gives: one text, with markers that say which file each line is from."""

import codecs
import os
import re
from bisect import bisect_right
from pathlib import Path
from typing import NamedTuple

from explorer.ascendc.code_text import code_only

INCLUDE_FOLDER = Path(__file__).parents[1] / "include"
_MARKER = re.compile(r'^# (\d+) "(.*)"(.*)\n', re.MULTILINE)
# A backslash, or a byte that is not ASCII.
_ESCAPE = re.compile(rb"\\\\|\\([23][0-7]{2})")


class Section(NamedTuple):
    """Lines that follow one another in one file."""

    start: int
    file: str
    first_line: int
    is_system: bool

    @property
    def is_users(self) -> bool:
        is_ours = self.file.startswith(str(INCLUDE_FOLDER))
        return not (self.is_system or is_ours or self.file.startswith(("<built-in", "<command")))


class Preprocessed:
    def __init__(self, text: str) -> None:
        self.text = text
        markers = list(_MARKER.finditer(self.text))
        # g++ also marks a system macro's expansion within a user's file as a system header.
        system = {each[2] for each in markers if {"1", "3"} <= set(each[3].split())}
        names = {spelled: _file_name(spelled) for spelled in {each[2] for each in markers}}
        self.sections = [
            Section(each.end(), names[each[2]], int(each[1]), each[2] in system) for each in markers
        ]
        self.users_code = self._users_code()

    def _users_code(self) -> str:
        """The text with all else blanked: the headers of the system, and ours."""
        ends = [each.start for each in self.sections[1:]] + [len(self.text)]
        parts = [" " * self.sections[0].start]
        for section, end in zip(self.sections, ends, strict=True):
            is_kept = section.is_users
            parts.append(self.text[section.start : end] if is_kept else " " * (end - section.start))
        return "".join(part if part.isspace() else code_only(part) for part in parts)

    def files(self, users_only: bool) -> list[str]:
        chosen = (s for s in self.sections if (s.is_users if users_only else not s.is_system))
        return list(dict.fromkeys(each.file for each in chosen))

    def line_at(self, position: int) -> tuple[str, int]:
        section = self.sections[bisect_right(self.sections, position, key=lambda s: s.start) - 1]
        return section.file, section.first_line + self.text.count("\n", section.start, position)


def with_plain_names(text: str) -> str:
    """clang writes a Chinese name's bytes as octal escapes, which new versions cannot read back."""
    return _MARKER.sub(lambda marker: _without_octal_escapes(marker[0]), text)


def _without_octal_escapes(marker: str) -> str:
    plain = _ESCAPE.sub(lambda m: bytes([int(m[1], 8)]) if m[1] else m[0], os.fsencode(marker))
    return os.fsdecode(plain)


def _file_name(spelled: str) -> str:
    """A marker has the name as a C string, with its quotes and backslashes escaped."""
    return os.path.normpath(os.fsdecode(codecs.escape_decode(os.fsencode(spelled))[0]))
