"""Where in the source each step is. The browser gets all of it, and so never has to ask."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from explorer.trace.findings import Finding
from explorer.trace.location import Location, SourceLine
from explorer.trace.record import Instruction
from explorer.views.source.files import SourceFile, distinct_names
from explorer.views.subject import Subject
from explorer.views.timeline import Timeline

NOWHERE = -1  # the location of the closing step
_ROW = np.dtype([(name, np.int64) for name in ("position", "within", "location", "core")])


class SourceIndex:
    """A row for each instruction and for each fault between two, in the order of their steps."""

    def __init__(self, subject: Subject) -> None:
        self._snapshot = snapshot = subject.snapshot
        self._numbers: dict[Location, int] = {}
        records = [each.record for each in snapshot.instructions]
        # Records share their locations, which are slow to hash.
        locations = _with_calls_opened([each.location for each in records])
        distinct = {id(each): each for each in locations}
        numbers = {key: self._number(location) for key, location in distinct.items()}
        rows = [(at, 0, numbers[id(locations[at])], each.core) for at, each in enumerate(records)]
        for finding in snapshot.findings:
            if location := self._location_of(finding):
                self._number(location)
        for (position, within), (fault, *_) in snapshot.faults.items():
            rows.append((position, within, self.number_of(fault), fault.core))
        if snapshot.has_closing_step and (snapshot.length, 0) not in snapshot.faults:
            rows.append((snapshot.length, 0, NOWHERE, snapshot.closing_core))
        self._rows = np.array(sorted(rows), _ROW)
        self._files = _files(self._numbers, snapshot.sources)
        self._cube_cores = _cube_cores(snapshot.instructions)
        self.line_of_each_file = [SourceLine(path, 1, "") for path in self._files]

    def _number(self, location: Location) -> int:
        return self._numbers.setdefault(location, len(self._numbers))

    def number_of(self, finding: Finding) -> int:
        """Which of the locations is the finding's. It may be one that only a view makes."""
        location = self._location_of(finding)
        return self._numbers.get(location, NOWHERE) if location else NOWHERE

    def _location_of(self, finding: Finding) -> Location | None:
        if finding.instruction is not None:
            return self._snapshot.instructions[finding.instruction].location
        return Location(finding.line, finding.callers, ()) if finding.line else None

    @property
    def is_empty(self) -> bool:
        return not self._files

    @property
    def is_built_in(self) -> bool:
        """Whether every call was made by one of the package's own kernels."""
        return bool(self._numbers) and all(each.line.is_built_in for each in self._numbers)

    def source_json(self) -> dict[str, Any]:
        """The files, and each location as frames of [file, first line, last line, function]."""
        order = {path: index for index, path in enumerate(self._files)}
        functions = _functions(self._numbers)

        def frame(line: SourceLine) -> list[Any]:
            file, function = self._files.get(line.file), functions.get(line, "")
            last = file.last_line_of(line.number) if file else line.number
            return [order.get(line.file, NOWHERE), line.number, last, function]

        frames = {line: frame(line) for line in set().union(*map(_lines, self._numbers))}
        names = distinct_names(list(self._files))
        return {
            "files": list(map(SourceFile.to_json, self._files.values(), names)),
            "cubeCores": self._cube_cores,
            "locations": [[frames[line] for line in _lines(each)] for each in self._numbers],
        }

    def rows_json(self, timeline: Timeline, steps: range) -> dict[str, list[int]]:
        """The rows that have any of these steps: how many each has, its location and its core."""
        starts = np.array(timeline.first_steps())[self._rows["position"]] + self._rows["within"]
        edges = np.append(starts, len(timeline)).clip(steps.start, steps.stop)
        counts = np.diff(edges)
        rows = self._rows[counts > 0]
        return {
            "stepCounts": counts[counts > 0].tolist(),
            "locations": rows["location"].tolist(),
            "cores": rows["core"].tolist(),
        }


def _with_calls_opened(locations: list[Location]) -> list[Location]:
    """A line runs again when its first location comes again, so a library call opens with one that
    none of its later instructions has."""
    is_within = False
    for index, location in enumerate(locations):
        if location.library and not is_within:
            locations[index] = location._replace(library=None)
        is_within = bool(location.library and not location.library.is_last)
    return locations


def _lines(location: Location) -> tuple[SourceLine, ...]:
    """Line 0 stands for a place in the file that is not known."""
    return (location.line, *location.callers) if location.line.number else ()


def _cube_cores(instructions: Sequence[Instruction]) -> list[int]:
    """Those that run Mmad, if others do not. Only then is it worth saying."""
    cube = {each.core for each in instructions if each.pipe == "M"}
    return sorted(cube) if any(each.core not in cube for each in instructions) else []


def _files(locations: Iterable[Location], sources: dict[str, str]) -> dict[str, SourceFile]:
    """Those that are cited and have text, from the outermost caller inward."""
    cited: defaultdict[str, dict[int, str]] = defaultdict(dict)
    for location in locations:
        for line in reversed(_lines(location)):
            cited[line.file][line.number] = line.text
    paths = list(cited) or list(sources)[:1]  # If no line is known, the main file still is.
    files = (SourceFile(path, sources.get(path, ""), cited[path]) for path in paths)
    return {file.path: file for file in files if file.lines}


def _functions(locations: Collection[Location]) -> dict[SourceLine, str]:
    """The function around each line. A finding has no names, but its callers may tell."""
    around: dict[SourceLine, str] = {}
    called: dict[SourceLine, str] = {}
    for each in locations:
        around |= zip(_lines(each), each.functions, strict=False)
        called |= zip(each.callers, each.functions, strict=False)
    for each in locations:
        for line, caller in pairwise(_lines(each)):
            around.setdefault(line, called.get(caller, ""))
    # That is Python's name for the top level of a file, whose own name says more.
    return {line: name for line, name in around.items() if name != "<module>"}
