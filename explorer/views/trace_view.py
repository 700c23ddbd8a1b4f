"""The base of every view that steps through the instructions of a trace."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

from explorer.engine.tensor import Allocation
from explorer.kernels.quantized.run import QuantizedRun
from explorer.messages import Message, sentences, tr
from explorer.render.scene import HEIGHT, WIDTH, Scene, SceneBuilder
from explorer.render.shapes import Area, Line, Style
from explorer.trace.findings import Finding
from explorer.trace.record import Instruction
from explorer.trace.trace import Trace
from explorer.views import captions
from explorer.views.cores.links import CoreLinks
from explorer.views.findings import finding_badge
from explorer.views.overview import GROUP, MAIN, call_heading, card, side_overview
from explorer.views.program.listing import Listing
from explorer.views.subject import Row, Snapshot, Subject
from explorer.views.timeline import Timeline
from explorer.views.view import View

LISTING_HEIGHT = 106


class Position(NamedTuple):
    """The place in the trace that is being drawn. The replay stands just before it."""

    number: int  # of the instructions that ran before
    instruction: Instruction | None  # None after the last
    core: int
    live: Sequence[Allocation]
    findings: Sequence[Finding]
    by: str
    steps: range  # those of its own steps that the scene has
    fault: Finding | None = None  # if the step is that of a line which ran no instruction

    @property
    def row(self) -> Row:
        return self.number, min(self.steps.start, 0)

    def caption(self) -> str:
        """What happens here, taken as a whole."""
        if self.instruction:
            return captions.instruction_caption(self.instruction, self.findings)
        if self.fault and self.fault.code == "deadlock":
            return tr("No core can go on: each has returned, or waits for ever.")
        if self.fault and (self.steps.start < 0 or captions.explains_the_end(self.fault)):
            return captions.fault_caption(self.fault)
        allocated = [each for each in self.live if each.allocated_at == self.number]
        return captions.closing_caption(self.number, allocated, self.findings)


class TraceView(View):
    """A subclass draws the main picture. The call, the buffers and the listing surround it."""

    @classmethod
    def applies_to(cls, subject: Subject) -> bool:
        return subject.has_trace

    @abstractmethod
    def draw(self, builder: SceneBuilder, now: Position) -> None:
        """Show the main picture, and end each of `now.steps`.

        Slots of the form (GROUP, ...) are emptied before the next position.
        """

    @property
    def snapshot(self) -> Snapshot:
        return self.subject.snapshot

    @property
    def trace(self) -> Trace:
        return self.snapshot.trace

    @property
    def findings(self) -> list[Finding]:
        return self.snapshot.findings

    @property
    def height(self) -> int:
        return HEIGHT + LISTING_HEIGHT * self.subject.listing

    @property
    def height_above_listing(self) -> int:
        return min(self.height, HEIGHT)

    def timeline(self, by: str) -> Timeline:
        return self.snapshot.timeline(by)

    def step_of(self, finding: Finding, by: str) -> int:
        return self.snapshot.step_of(finding, by)

    def opening_step(self, by: str) -> int:
        """The step of the error that stopped the program, if one did."""
        end = self.snapshot.length
        last = [each for each in self.findings if each.position == end]
        stops = filter(captions.ends_the_run, last)
        return max((self.step_of(each, by) for each in stops), default=0)

    def scene_of(self, by: str, steps: range) -> Scene:
        builder, purposes = SceneBuilder(steps.start, self.height), []
        for number, own_steps in self.timeline(by).parts(steps):
            now = self._seek(number, by, own_steps)
            builder.clear(GROUP)
            self.draw_surroundings(builder, now)
            self.draw(builder, now)
            purposes += [self.purpose(now)] * len(own_steps)
        scene = builder.finish()
        scene.captions = list(map(captions.with_purpose, purposes, scene.captions))
        return scene

    def _seek(self, number: int, by: str, steps: range) -> Position:
        snapshot = self.snapshot
        snapshot.replay.seek(number)
        if faults := snapshot.faults.get((number, min(steps.start, 0))):
            core = faults[0].core
            return Position(number, None, core, snapshot.live(core), faults, by, steps, faults[0])
        instruction = snapshot.instructions[number] if number < snapshot.length else None
        core = instruction.core if instruction else snapshot.closing_core
        findings = snapshot.findings_at[number]
        return Position(number, instruction, core, snapshot.live(core), findings, by, steps)

    def purpose(self, now: Position) -> str:
        """What the instruction is for, if the run has recorded that. It opens the caption."""
        if now.instruction and (step := now.instruction.location.library):
            purpose = Message(step.purpose, {})
            is_whole = step.name == now.instruction.name
            return purpose if is_whole else tr("{name}: {purpose}", name=step.name, purpose=purpose)
        run = self.subject.run
        return run.purpose(now.number) if now.instruction and isinstance(run, QuantizedRun) else ""

    def caption_with_cores(self, now: Position) -> str:
        """The caption, and whom the instruction waits for or races with."""
        link = self.subject.shared(CoreLinks).sentence(now.instruction)
        return sentences(now.caption(), link) if link else now.caption()

    def draw_surroundings(self, builder: SceneBuilder, now: Position) -> None:
        self.draw_overview(builder, now)
        self.draw_listing_below(builder, now)

    def draw_overview(self, builder: SceneBuilder, now: Position) -> None:
        self.draw_call(builder, now, MAIN.width)
        for slot, shapes in side_overview(self.trace, now.core, now.instruction, now.live).items():
            builder.show(slot, shapes)

    def draw_call(self, builder: SceneBuilder, now: Position, width: float = WIDTH - 8) -> None:
        builder.show("call", call_heading(now.instruction or now.fault, width))

    def draw_listing_below(self, builder: SceneBuilder, now: Position) -> None:
        if self.subject.listing:
            rule = Line(Style(ink="rule"), ((0, HEIGHT + 1), (WIDTH, HEIGHT + 1)))
            builder.show("listing_rule", [rule])
            self.draw_listing(builder, now, Area(1, HEIGHT + 3, WIDTH - 2, LISTING_HEIGHT - 3))

    def draw_listing(self, builder: SceneBuilder, now: Position, area: Area) -> None:
        listing, first_step = self.subject.shared(Listing), self.timeline(now.by).first_step
        page = listing.page(now.row, now.core, area)
        builder.show("listing", listing.shapes(page, area, lambda row: first_step(row[0]) + row[1]))
        builder.show("current", listing.highlight(now.row, page, area))

    def draw_card(self, builder: SceneBuilder, now: Position) -> None:
        """For a position at which the view has nothing to draw: a card that says why."""
        caption = self.caption_with_cores(now)
        error = next((f.message for f in now.findings if f.severity == "error"), "")
        if now.instruction:
            title = tr("{name} moves no bytes", name=now.instruction.name)
            text = error or caption
        elif now.fault and now.fault.line:
            title = tr(
                "{badge} on line {line}", badge=finding_badge(now.fault), line=now.fault.line.number
            )
            if now.fault.unsimulated:
                title = tr("Line {line} is not simulated", line=now.fault.line.number)
            text = error or now.fault.message
        else:
            title = tr("No further instruction runs") if now.number else tr("Nothing has run")
            text = error
        builder.show((GROUP, "card"), card(title, text, is_error=bool(error)))
        builder.end_step(caption, len(now.steps))
