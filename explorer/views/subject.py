"""What views show: the user's source, and whatever several views work out from it."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, TypeVar

from explorer.engine.tensor import Allocation
from explorer.language import current_language
from explorer.trace.findings import Finding
from explorer.trace.origin import Origin
from explorer.trace.provenance import Moment, follow, with_values
from explorer.trace.replay import Replay
from explorer.trace.trace import Trace, trace_of
from explorer.views.timeline import (
    Timeline,
    block_step_of,
    first_block_at_fault,
    iteration_reading,
    iterations_done,
    overwritten_roles,
)

T = TypeVar("T")
Row = tuple[int, int]  # a position, and 0 for its instruction or less for a fault before that


class Subject:
    """`source` is whatever was given to `explore` or `export`, or made by a lab.

    With `listing`, the program is shown too: a few rows under the picture, and the source pane.
    The views named in `also_offer` are offered even if they have nothing of their own to show.
    """

    def __init__(
        self, source: object, listing: bool = True, also_offer: Sequence[str] = ()
    ) -> None:
        self.source, self.listing, self.also_offer = source, listing, also_offer
        # A part of a run, and a trace that was saved from one, lead to the run.
        run = getattr(source, "run", None)
        self.run: object = run if has_trace(run) else source
        self.has_trace = has_trace(self.run)
        self._shared: dict[object, Any] = {}

    @cached_property
    def snapshot(self) -> "Snapshot":
        trace = trace_of(self.source if has_trace(self.source) else self.run)
        # A grade knows what the program was meant to do, and so has findings of its own.
        return Snapshot(
            trace, getattr(self.source, "findings_to_show", trace.findings), self.listing
        )

    def shared(self, make: Callable[["Subject"], T]) -> T:
        """`make(subject)`, worked out once for all the views of this subject, in each language."""
        if (key := (make, current_language())) not in self._shared:
            self._shared[key] = make(self)
        result: T = self._shared[key]
        return result


def has_trace(source: object) -> bool:
    return isinstance(getattr(source, "trace", source), Trace)


class Snapshot:
    """A trace as far as it had got when this was made, cut into steps."""

    def __init__(self, trace: Trace, findings: Sequence[Finding], listing: bool) -> None:
        self.trace, self.findings = trace, list(findings)
        self.occurrences = [each for finding in self.findings for each in finding.occurrences()]
        self._recorded, self.lifetimes = trace.instructions.so_far(), list(trace.lifetimes)
        self.instructions = list(self._recorded)  # Each keeps its moves, once it is asked for them.
        self.sources, self.core_syncs = dict(trace.sources), list(trace.core_syncs)
        self.launch_edges = set(trace.core_order.launch_edges)
        self.stuck_cores = set(trace.stuck_cores)
        self.length = length = len(self.instructions)
        self.replay = Replay(self._recorded, self.lifetimes)
        # Tensors and findings that follow the last instruction get a step of their own.
        late = [e.allocation.place[1] for e in self.lifetimes if e.position == length and e.begins]
        late += [finding.core for finding in self.occurrences if finding.position == length]
        self.has_closing_step, self.closing_core = bool(late) or not length, (late or [0])[-1]
        self.findings_at: defaultdict[int, list[Finding]] = defaultdict(list)
        self.faults = _faults_between(self.findings, length) if listing else {}
        with_own_step = {id(each) for group in self.faults.values() for each in group}
        for finding in self.occurrences:
            if id(finding) not in with_own_step:
                self.findings_at[finding.position].append(finding)
        self._timelines: dict[str, Timeline] = {}

    def timeline(self, by: str) -> Timeline:
        if by not in self._timelines:
            leading = Counter(position for position, within in self.faults if within < 0)
            closing = int(self.has_closing_step)
            self._timelines[by] = Timeline(self.instructions, by, closing, leading)
        return self._timelines[by]

    def live(self, core: int) -> list[Allocation]:
        """The tensors that a core can use at the replay's position."""
        in_gm = [each for each in self.replay.live[0] if each.place[0] == "GM"]
        return in_gm + [each for each in self.replay.live[core] if each.place[0] != "GM"]

    def step_of(self, finding: Finding, by: str) -> int:
        """The first step that touches a byte at fault, or else the last of its instruction."""
        for (position, step), findings in self.faults.items():
            if position == finding.position and finding in findings:
                return self.timeline(by).steps_of(position).start + step
        within = None
        if finding.instruction is not None:
            within = first_block_at_fault(self.instructions[finding.instruction], finding)
        return self._step_at(finding.position, -1 if within is None else within, by)

    def step_of_link(self, link: Origin, by: str) -> int | None:
        """The step at which a link of a chain was written, if it was."""
        if link.instruction is None:
            return None
        within = block_step_of(link.instruction, link.iteration, link.address)
        return self._step_at(link.instruction.index, within, by)

    def _step_at(self, position: int, block_step: int, by: str) -> int:
        if by == "instruction":
            return self.timeline(by).first_step(position)
        blocks = self.timeline("block")
        return blocks.counterpart(blocks.steps_of(position)[block_step], self.timeline(by))

    def origin(self, by: str, step: int, role: str, address: int) -> Origin:
        """Where the element that a step shows at an address, in one operand's grid, came from."""
        blocks = self.timeline("block")
        position, within = blocks.locate(self.timeline(by).counterpart(step, blocks))
        instruction = self.instructions[position]
        tensor = next(o.tensor for m in instruction.moves for o in m.operands if o.role == role)
        done = None
        if role in overwritten_roles(instruction):  # Its cells show what was read.
            done = iteration_reading(instruction, within, role, address, by == "instruction")
        if done is None:
            done = iterations_done(instruction, within, tensor, address)
        moment = Moment(position, done)
        found = follow(self._recorded, self.lifetimes, tensor, address, moment, texts=self.sources)
        return with_values(found, self.replay, moment)


def _faults_between(findings: Sequence[Finding], length: int) -> dict[Row, list[Finding]]:
    """The errors and warnings on a user's lines that ran no instruction, as an `alloc` does not.

    Each such line gets a step, and a row in the listing. The very last has the closing step.
    """
    by_line: defaultdict[int, dict[object, list[Finding]]] = defaultdict(dict)
    for each in findings:
        if each.instruction is None and each.severity != "note" and each.line and each.line.number:
            by_line[each.position].setdefault((each.core, each.line), []).append(each)
    faults: dict[Row, list[Finding]] = {}
    for position, lines in by_line.items():
        own = [group for group in lines.values() if group[0].line and not group[0].line.is_built_in]
        first = (position == length) - len(own)
        faults |= {(position, within): group for within, group in enumerate(own, first)}
    return faults
