"""Pipe order: which accesses the flags and barriers put one after the other, and which race.

Each pipe keeps a vector clock: for every pipe, the last instruction known to have finished before
its own next one starts. A flag carries the setter's clock to the waiter, so order is transitive.
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from explorer.engine.moves import Operand
from explorer.engine.overlap import Runs, merged, shared
from explorer.engine.pattern import Pattern
from explorer.hardware.arch import Arch
from explorer.hardware.vector import PIPES
from explorer.text import range_text
from explorer.trace.findings import Finding
from explorer.trace.record import Instruction, Sync

# Accesses are filed by page, so that a new one is compared with its neighbours alone.
PAGE_BYTES, GM_PAGE_BYTES = 2**12, 2**15

Clock = dict[str, int]


class Shelf:
    """The reads, or the writes, of one pipe in one page: each pattern's latest, oldest first."""

    def __init__(self) -> None:
        self._latest: dict[Pattern, Instruction] = {}
        self._start, self._end = 2**63, 0

    def add(self, pattern: Pattern, instruction: Instruction) -> None:
        self._latest.pop(pattern, None)
        self._latest[pattern] = instruction
        self._start, self._end = min(self._start, pattern.base), max(self._end, pattern.reach)

    def unfinished(self, pattern: Pattern, finished: int) -> Instruction | None:
        """The latest instruction after `finished` that shares a byte with the pattern."""
        if pattern.base < self._end and self._start < pattern.reach:
            for other, earlier in reversed(self._latest.items()):
                if earlier.index <= finished:
                    break
                if shared(other, pattern):
                    return earlier
        return None


class Race(NamedTuple):
    earlier: Instruction
    earlier_kind: str
    operand: Operand
    kind: str


class PipeOrder:
    """The pipes of one core. `check` changes nothing, so that a strict machine can refuse."""

    def __init__(self, arch: Arch, mode: str) -> None:
        self._arch = arch
        v_is_ordered = mode == "flags" or arch.sync.vector_order == "hardware"
        self._in_order = {"S", "V"} if v_is_ordered else {"S"}
        self._finished: dict[str, Clock] = {pipe: dict.fromkeys(PIPES, -1) for pipe in PIPES}
        self._raised: dict[object, tuple[Instruction, Clock]] = {}
        self._last: Clock = {}  # each pipe's latest access
        # By buffer, then by pipe and kind, then by page.
        self._shelves: defaultdict[str, dict[tuple[str, str], dict[int, Shelf]]] = defaultdict(dict)

    def check(self, instruction: Instruction) -> list[Finding]:
        if instruction.sync:
            return self._check_pairing(instruction, instruction.sync)
        return [self._hazard(instruction, race) for race in self._races(instruction)]

    def commit(self, instruction: Instruction, findings: list[Finding]) -> None:
        """Take an instruction in. A missing flag counts as present once it has been reported."""
        if instruction.sync:
            self._synchronise(instruction, instruction.sync)
        for finding in findings:
            if finding.other_pipe:
                self._learn(instruction.pipe, self._clock_after(finding.other_pipe, instruction))
        for operand, kind in _shared_accesses(instruction):
            self._last[instruction.pipe] = instruction.index
            by_use = self._shelves[operand.tensor.buffer]
            shelves = by_use.setdefault((instruction.pipe, kind), defaultdict(Shelf))
            for page in _pages(operand):
                shelves[page].add(operand.pattern, instruction)

    def unpaired(self) -> Iterator[Finding]:
        """The flags that are up with nothing, so far, waiting for them."""
        for setter, _ in self._raised.values():
            if setter.sync and setter.sync.must_be_waited_for:
                yield Finding(
                    "hazard",
                    "error",
                    f"Nothing waits for {setter}, on line {setter.line.number}.",
                    "Pair every set_flag with a wait_flag, and every enqueue with a dequeue.",
                    core=setter.core,
                    instruction=setter.index,
                    position=setter.index,
                    line=setter.line,
                )

    def _check_pairing(self, instruction: Instruction, sync: Sync) -> list[Finding]:
        raised = self._raised.get(sync.flag)
        if sync.kind == "wait" and not raised:
            message = f"{instruction} waits for a flag that nothing has set: {sync.target} hangs."
            hint = "Call set_flag first, with the same pipes in the same order, and the same id."
            return [Finding("hazard", "error", message, hint)]
        if sync.kind == "set" and raised:
            message = (
                f"{instruction} sets a flag that is still up from line {raised[0].line.number}. "
                "A flag is one bit, so what follows is undefined."
            )
            hint = "Wait for it in between, or use another id."
            return [Finding("hazard", "error", message, hint, other=raised[0].index)]
        return []

    def _synchronise(self, instruction: Instruction, sync: Sync) -> None:
        if sync.kind == "set":
            self._raised[sync.flag] = instruction, self._clock_after(sync.source, instruction)
        elif sync.kind == "wait":
            self._learn(sync.target, self._raised.pop(sync.flag, (None, {}))[1])
        else:
            pipes = PIPES if sync.source == "ALL" else (sync.source,)
            for pipe in pipes:
                self._learn(pipe, dict.fromkeys(pipes, instruction.index - 1))

    def _clock_after(self, pipe: str, now: Instruction) -> Clock:
        return self._finished[pipe] | {pipe: now.index - 1}

    def _learn(self, pipe: str, clock: Clock) -> None:
        known = self._finished[pipe]
        for other, index in clock.items():
            known[other] = max(known[other], index)

    def _races(self, instruction: Instruction) -> list[Race]:
        """The latest race with each pipe, less those that a flag for a later one would also end."""
        latest: dict[str, Race] = {}
        for operand, kind in _shared_accesses(instruction):
            for race in self._races_of(instruction.pipe, operand, kind):
                known = latest.get(race.earlier.pipe)
                if not known or known.earlier.index < race.earlier.index:
                    latest[race.earlier.pipe] = race
        return [
            race
            for pipe, race in latest.items()
            if all(
                self._finished[other][pipe] < race.earlier.index
                for other, later in latest.items()
                if later.earlier.index > race.earlier.index
            )
        ]

    def _races_of(self, pipe: str, operand: Operand, kind: str) -> Iterator[Race]:
        buffer = operand.tensor.buffer
        for (other, other_kind), shelves in self._shelves[buffer].items():
            finished = self._finished[pipe][other]
            in_order = other == pipe and pipe in self._in_order
            if in_order or kind == other_kind == "read" or self._last[other] <= finished:
                continue
            for shelf in filter(None, map(shelves.get, _pages(operand))):
                earlier = shelf.unfinished(operand.pattern, finished)
                if earlier and not (other == pipe and earlier.signature.needs_no_barrier):
                    yield Race(earlier, other_kind, operand, kind)

    def _hazard(self, instruction: Instruction, race: Race) -> Finding:
        earlier, tensor, at = race.earlier, race.operand.tensor, _raced_bytes(instruction, race)
        start, end = at.span
        doing = "writing" if race.earlier_kind == "write" else "reading"
        message = (
            f"{instruction.name} on pipe {instruction.pipe} {race.kind}s {tensor.name} "
            f"({tensor.buffer} {range_text(start, end)}) while {earlier.name} on pipe "
            f"{earlier.pipe} (instruction {earlier.index}, line {earlier.line.number}) may still "
            f"be {doing} those bytes: nothing orders the two."
        )
        event = f"{earlier.pipe}_{instruction.pipe}"
        hint = f'Put set_flag("{event}") and wait_flag("{event}") between them.'
        if earlier.pipe == instruction.pipe:
            hint = f'Put pipe_barrier("{earlier.pipe}") between them.'
        doubtful = event == "V_V" and self._arch.sync.vector_order == "unknown"
        if doubtful:
            hint += f" Whether {self._arch.name} orders V with V by itself is unconfirmed."
        return Finding(
            "unconfirmed" if doubtful else "hazard",
            "note" if doubtful else "error",
            *(message, hint, tensor.buffer, start, end - start),
            runs=at,
            other=earlier.index,
            other_pipe=earlier.pipe,
        )


def _raced_bytes(instruction: Instruction, race: Race) -> Runs:
    """All that the two share in the race's buffer. Either may be made of several moves."""
    buffer = race.operand.tensor.buffer
    common = [
        both
        for _, first, _ in race.earlier.accesses(buffer, race.earlier_kind)
        for _, second, _ in instruction.accesses(buffer, race.kind)
        if (both := shared(first.pattern, second.pattern))
    ]
    return merged(*map(np.concatenate, zip(*common, strict=True)))


def _shared_accesses(instruction: Instruction) -> Iterator[tuple[Operand, str]]:
    """An emulation orders its use of scratch itself."""
    for _, operand, kind in instruction.accesses():
        if operand.role != "scratch":
            yield operand, kind


def _pages(operand: Operand) -> range:
    size = GM_PAGE_BYTES if operand.tensor.buffer == "GM" else PAGE_BYTES
    return range(operand.pattern.base // size, (operand.pattern.reach - 1) // size + 1)
