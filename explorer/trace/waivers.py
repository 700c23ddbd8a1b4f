"""Comments that waive findings, such as `// explorer: ignore[bounds]`."""

import difflib
import linecache
import re
import unicodedata
from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from functools import lru_cache

from explorer.errors import fold, unknown
from explorer.messages import tr
from explorer.trace.comments import comments_of
from explorer.trace.findings import CODES, Finding
from explorer.trace.location import SourceLine

EVERY_CODE = "*"
_KNOWN = {fold(code) for code in CODES}

_WORD = r"[a-z][a-z0-9_-]*"
_OURS = re.compile(
    rf"""\bexplorer\s*:\s*ignore\b\s*[:=]?\s*
    (?: [\[(【](?P<bracketed>[^\])】]*) | (?P<bare>{_WORD}(?:\s*[,、\s]\s*{_WORD})*) )?""",
    re.IGNORECASE | re.VERBOSE | re.ASCII,
)
_CLANG_TIDY = re.compile(r"\bNOLINT(?P<next>NEXTLINE)?\s*\((?P<codes>[^)]*)\)", re.IGNORECASE)
_EITHER = re.compile(r"explorer\s*[:\uff1a]|nolint", re.IGNORECASE)


class Waivers:
    """The waivers of one trace. A file is read only once there is a finding in it."""

    def __init__(self) -> None:
        self.are_honoured = True
        self.everywhere: Sequence[str] = ()  # the codes that a command line waives
        self.used: dict[Hashable, Finding] = {}  # the first finding of each cause that was waived
        self._by_file: dict[str, Mapping[int, tuple[str, ...]]] = {}

    def codes_at(self, lines: Sequence[SourceLine], sources: Mapping[str, str]) -> list[str]:
        """The codes that comments name on these lines, as they were typed."""
        codes = list(self.everywhere)
        for file, number, _ in lines if self.are_honoured else ():
            if file not in self._by_file:
                text = sources.get(file) or "".join(linecache.getlines(file))
                self._by_file[file] = _waivers_in(file, text)
            codes += self._by_file[file].get(number, ())
        return codes


def is_among(finding: Finding, codes: Sequence[str]) -> bool:
    """Whether any of these codes, however it was typed, stands for the finding."""
    own = {fold(finding.code), *["unsimulated"] * finding.unsimulated}
    return any(code == EVERY_CODE or fold(code) in own for code in codes)


def misspelling_notes(codes: Sequence[str]) -> list[Finding]:
    """For codes that a comment names but no finding has."""
    return [
        Finding(
            "waiver",
            "note",
            tr("A comment here waives {code}, which is not a finding's code.", code=repr(code)),
            unknown(tr("code"), code, CODES).message,
            subject=code,
        )
        for code in codes
        if code != EVERY_CODE and fold(code) not in _KNOWN
    ]


@lru_cache(maxsize=64)
def _waivers_in(file: str, text: str) -> Mapping[int, tuple[str, ...]]:
    by_line: defaultdict[int, tuple[str, ...]] = defaultdict(tuple)
    for comment in comments_of(file, text) if _EITHER.search(text) else ():
        # A Chinese keyboard types full-width colons, commas and brackets.
        for codes, is_for_next_line in _named_codes(unicodedata.normalize("NFKC", comment.text)):
            for line in [comment.line + 1] if is_for_next_line else comment.covers:
                by_line[line] += codes
    return dict(by_line)


def _named_codes(comment: str) -> Iterator[tuple[tuple[str, ...], bool]]:
    for match in _OURS.finditer(comment):
        if match["bare"]:
            yield _bare_codes(match["bare"]), False
        else:
            yield _split(match["bracketed"] or "") or (EVERY_CODE,), False
    for match in _CLANG_TIDY.finditer(comment):
        # Its own checks are named there too, so only what is nearly a code of ours counts as one.
        names = _split(match["codes"])
        ours = [n for n in names if difflib.get_close_matches(fold(n), _KNOWN, n=1, cutoff=0.8)]
        yield tuple(ours), bool(match["next"])


def _bare_codes(words: str) -> tuple[str, ...]:
    """With no brackets, the list ends at a word that follows a space and is not a code."""
    codes = []
    for group in re.split("[,、]", words):
        first, *others = group.split()
        codes.append(first)
        for word in others:
            if fold(word) not in _KNOWN:
                return tuple(codes)
            codes.append(word)
    return tuple(codes)


def _split(codes: str) -> tuple[str, ...]:
    return tuple(re.findall(r"[^\s,;、'\"]+", codes))
