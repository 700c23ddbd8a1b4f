"""Turning the few things in AscendC that are not C++ into C++. Every line keeps its number.

include/explorer/launch.h shows what a kernel and a launch become.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from explorer.ascendc.code_text import blanked, closing
from explorer.ascendc.entries import Block, Entry
from explorer.messages import tr

_QUALIFIER = re.compile(r"\b__(?:global|vector|cube)__\b|\b__mix__\s*\([^()]*\)")
_LAUNCH = re.compile(r"(?<!operator)<<<([^;]*?)>>>\s*\(")
_DEFAULT_TILING = re.compile(r"\bEXPLORER_DEFAULT_TILING\s*\(([^()]*)\)")
_TILING_STRUCT = re.compile(r"\bEXPLORER_TILING_STRUCT\b")


class Edit(NamedTuple):
    start: int
    end: int
    text: str


class RewriteError(Exception):
    def __init__(self, reason: str, position: int) -> None:
        self.reason, self.position = reason, position


def edited(text: str, edits: Sequence[Edit]) -> str:
    parts, position = [], 0
    for edit in sorted(edits, key=lambda each: each[:2]):
        parts += [text[position : edit.start], edit.text]
        position = edit.end
    return "".join([*parts, text[position:]])


def without_qualifiers(code: str) -> Iterator[Edit]:
    for match in _QUALIFIER.finditer(code):
        yield Edit(*match.span(), blanked(match[0]))


def deferred_body(entry: Entry, block: Block, code: str) -> Iterator[Edit]:
    if entry.body_end == len(code):
        raise RewriteError(
            tr("The brace that opens this kernel is never closed."), entry.body_start
        )
    names = [name for name in entry.parameters if name]
    start = (
        "struct ExplorerTag {}; AscendC::Sim::Defer<ExplorerTag>("  # not prose
        f'"{entry.name}", "{" ".join(names)}", {block.cube_cores}, {block.vector_cores}, '
        f"[{', '.join(names)}]() mutable {{"
    )
    yield Edit(entry.body_start + 1, entry.body_start + 1, start)
    yield Edit(entry.body_end, entry.body_end, "}" + "".join(f", {n}" for n in names) + ");")


def launches(code: str) -> Iterator[Edit]:
    for match in _LAUNCH.finditer(code):
        end = closing(code, match.end() - 1) + 1
        yield Edit(match.start(), match.end() - 1, blanked(match[0][:-1]))
        yield Edit(end, end, f", AscendC::Sim::Start({' '.join(match[1].split())})")


def entry_point(entry: Entry, spelled: str, code: str) -> Iterator[Edit]:
    """For `load_kernel`. The first stands beside the kernel, to be in its namespace."""
    after = entry.body_end + 1
    yield Edit(after, after, f" static AscendC::Sim::Entry explorerEntry{{&{spelled}}};")
    run = '\n# 1 "<entry>"\nstatic int explorerRun = AscendC::Sim::RunEntry();\n'  # not prose
    yield Edit(len(code), len(code), run)


def default_tiling(code: str, generated: str) -> Iterator[Edit]:
    """`generated` is the name of the struct from a tiling header, if there is one."""
    registered = list(_DEFAULT_TILING.finditer(code))
    for match in registered:
        yield Edit(*match.span(), blanked(match[0]))
    for use in _TILING_STRUCT.finditer(code):
        earlier = [each for each in registered if each.start() < use.start()]
        if not (registered or generated):
            reason = tr(
                "GET_TILING_DATA needs a struct. Pass the op_host header that has "
                "BEGIN_TILING_DATA_DEF as tiling_header, or name one with REGISTER_TILING_DEFAULT."
            )
            raise RewriteError(reason, use.start())
        struct = (earlier or registered)[-1][1] if registered else generated
        yield Edit(*use.span(), " ".join(struct.split()))
