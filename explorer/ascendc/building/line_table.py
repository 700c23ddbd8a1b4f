"""Which line each address in a built program belongs to, from its debug information."""

import os
from bisect import bisect_right
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any, NamedTuple

Line = tuple[str, int]


class LineTable(NamedTuple):
    """The line at `lines[i]` holds from `offsets[i]` on. It is None outside the user's files."""

    offsets: list[int]
    lines: list[Line | None]

    def line_at(self, offset: int) -> Line | None:
        return self.lines[bisect_right(self.offsets, offset) - 1]


def read_line_table(program: Path, users_files: Collection[str]) -> LineTable:
    from elftools.elf.elffile import ELFFile  # slow to import, and a cached build does without

    with program.open("rb") as file:
        dwarf = ELFFile(file).get_dwarf_info()
        programs = map(dwarf.line_program_for_CU, dwarf.iter_CUs())
        rows = [row for each in programs if each for row in _rows(each, users_files)]
    # Where one function ends just as another starts, the start is the later row.
    rows.sort(key=lambda row: row[:2])
    table = LineTable([-(2**64)], [None])
    for offset, _, line in rows:
        if line != table.lines[-1]:
            table.offsets.append(offset)
            table.lines.append(line)
    return table


def _rows(program: Any, users_files: Collection[str]) -> Iterator[tuple[int, bool, Line | None]]:
    folders = [b"", *program["include_directory"]]
    paths = [os.path.join(folders[each.dir_index], each.name) for each in program["file_entry"]]
    files = [os.path.normpath(os.fsdecode(path)) for path in paths]
    if not any(file in users_files for file in files):
        return
    for state in (entry.state for entry in program.get_entries() if entry.state):
        file = files[state.file - 1]
        if state.end_sequence or file not in users_files:
            yield state.address, not state.end_sequence, None
        elif state.line:
            yield state.address, True, (file, state.line)
