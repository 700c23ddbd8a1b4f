"""What ties an instruction to other cores: a wait, a signal or a race."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Literal, NamedTuple

from explorer.messages import sentences, tr
from explorer.trace.record import Instruction
from explorer.views.cores.words import cores_text
from explorer.views.subject import Subject


class Link(NamedTuple):
    """A wait that never ends is a "deadlock". `others` are instructions, on other cores."""

    kind: Literal["barrier", "wait", "set", "deadlock", "race"]
    others: Sequence[Instruction]

    @property
    def cores(self) -> set[int]:
        return {each.core for each in self.others}


class CoreLinks:
    def __init__(self, subject: Subject) -> None:
        snapshot = subject.snapshot
        self._instructions = snapshot.instructions
        self.calls = [each for each in self._instructions if each.plan.between_cores]
        # By the index of an instruction: those that it waited for, and those that waited for it.
        self.sets_of: dict[int, Sequence[int]] = {}
        self._waits_of: defaultdict[int, list[Sequence[int]]] = defaultdict(list)
        for sets, waits in snapshot.core_syncs:
            self.sets_of |= dict.fromkeys(waits, sets)
            for index in sets:
                self._waits_of[index].append(waits)
        # By core, the wait that never ends. An IBSet or IBWait is not recorded until it passes.
        self.stuck = {
            each.core: each
            for each in self.calls
            if each.core in snapshot.stuck_cores and each.plan.between_cores != "set"
            if each.index not in self.sets_of
        }
        self.rivals: defaultdict[int, list[int]] = defaultdict(list)
        for race in snapshot.occurrences:
            if race.code == "race" and race.instruction is not None and race.other is not None:
                self.rivals[race.instruction].append(race.other)
                self.rivals[race.other].append(race.instruction)

    def __bool__(self) -> bool:
        return bool(self.calls or self.rivals)

    def link(self, each: Instruction) -> Link | None:
        kind = each.plan.between_cores
        if each.index in self.rivals:
            return Link("race", self._elsewhere(each, self.rivals[each.index]))
        if self.stuck.get(each.core) == each:
            return Link("deadlock", ())
        if kind == "set":
            waits = [index for group in self._waits_of.get(each.index, ()) for index in group]
            return Link("set", self._elsewhere(each, waits))
        if kind:
            others = self._elsewhere(each, self.sets_of.get(each.index, ()))
            return Link("barrier" if kind == "barrier" else "wait", others)
        return None

    def _elsewhere(self, each: Instruction, indices: Sequence[int]) -> list[Instruction]:
        found = (self._instructions[index] for index in dict.fromkeys(indices))
        return [other for other in found if other.core != each.core]

    def sentence(self, each: Instruction | None) -> str:
        """What an instruction has to do with other cores, if anything."""
        if each is None or (link := self.link(each)) is None:
            return ""
        if link.kind == "deadlock":
            return tr("Core {core} waits here for ever.", core=each.core)
        if not link.others:
            return tr("No other core waits for it.") if link.kind == "set" else ""
        cores, first = cores_text(link.cores), link.others[0]
        if link.kind == "race":
            rivals = [other.core for other in link.others if other.line == first.line]
            rest = link.cores - set(rivals)
            return sentences(
                tr(
                    "It races with {name} on {cores}, {line}.",
                    name=first.name,
                    cores=cores_text(rivals),
                    line=first.label(),
                ),
                tr("It also races with {cores}.", cores=cores_text(rest)) if rest else "",
            )
        if link.kind == "set":
            return tr("It lets {cores} go on, at {line}.", cores=cores, line=first.label())
        return tr("It waits for {cores}, at {line}.", cores=cores, line=first.label())
