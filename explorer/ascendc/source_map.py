"""From the return addresses on a child's stack to lines of the user's source."""

from collections import defaultdict
from collections.abc import Sequence

from explorer.ascendc.building.build import Build
from explorer.ascendc.statements import SourceFile, variables_named
from explorer.machine.locator import MAX_CALLERS
from explorer.trace.location import Location, SourceLine

Frame = tuple[str, int]  # PROGRAM or CUBE_LIBRARY, and an offset in it


class SourceMap:
    def __init__(self, build: Build, main_file: str) -> None:
        self._build = build
        self._files: dict[str, SourceFile] = {}
        self._frames_seen: defaultdict[tuple[str, SourceLine], list[Frame]] = defaultdict(list)
        self.nowhere = Location(SourceLine(main_file, 0, ""))
        self.sources = {main_file: build.sources.get(main_file, "")}  # those that have been named

    def location(self, stack: Sequence[Frame]) -> Location:
        """A file such as <provided>, which only #line can make, is not the user's to see."""
        found = [each[1:] for each in self._users_frames(stack)]
        found = [each for each in found if not each[0].file.startswith("<")]
        if not found:
            return self.nowhere
        lines, functions = zip(*found[: 1 + MAX_CALLERS], strict=True)
        self.sources.update({line.file: self._build.sources[line.file] for line in lines})
        return Location(lines[0], lines[1:], functions)

    def variable(self, call: str, stack: Sequence[Frame]) -> str:
        """What the source calls the result of a call. It is "" if it has no name."""
        # A kernel's own pool has an InitBuffer of its own, whose caller has the name.
        for frame, line, _ in self._users_frames(stack)[: 2 if call == "init_buffer" else 1]:
            # Several on one line are told apart by the order in which they first run.
            seen = self._frames_seen[call, line]
            seen += [frame] * (frame not in seen)
            if names := variables_named(call, line.text):
                return names[seen.index(frame) % len(names)]
        return ""

    def _users_frames(self, stack: Sequence[Frame]) -> list[tuple[Frame, SourceLine, str]]:
        found = []
        for part, offset in stack:
            # A return address is that of the instruction after the call.
            if place := self._build.line_tables[part].line_at(offset - 1):
                name, number = place
                if name not in self._files:
                    self._files[name] = SourceFile(name, self._build.sources[name])
                file = self._files[name]
                found.append(((part, offset), file.statement(number), file.function(number)))
        return found
