"""A trace as a sequence of scenes."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

from explorer.analysis.banks import bank_conflicts, rounds, unknown_banks
from explorer.engine.moves import execute
from explorer.engine.tensor import Allocation
from explorer.errors import ExplorerError
from explorer.hardware.arch import Arch
from explorer.kernels.broadcast.ops import BroadcastRun
from explorer.machine import Machine
from explorer.render.cells import legend
from explorer.render.scene import HEIGHT, WIDTH, Scene, Stage
from explorer.render.shapes import Area, Line, Style
from explorer.trace.findings import Finding
from explorer.trace.origin import Origin
from explorer.trace.provenance import Moment, follow, with_values
from explorer.trace.record import Instruction
from explorer.trace.replay import Replay
from explorer.trace.trace import Trace
from explorer.views import captions
from explorer.views.banks.view import bank_caption, bank_shapes
from explorer.views.cube.matrices import MatrixView, matrix_legend, matrix_shapes
from explorer.views.memory.view import GROUP, MemoryView
from explorer.views.overview import MAIN, call_heading, card, overview
from explorer.views.program.view import ROW_HEIGHT, Program
from explorer.views.tiling.view import TilingView
from explorer.views.timeline import (
    Timeline,
    block_step_of,
    first_block_at_fault,
    turns_done,
    unit_repeats,
)

VIEWS = ("memory", "program", "hierarchy", "banks")
LISTING_HEIGHT = 106
LEGEND = Area(MAIN.x, HEIGHT - 20, MAIN.width, 20)


def grain_of(view: str) -> str:
    """The finest step at which a view's picture changes."""
    return {"memory": "block", "banks": "repeat"}.get(view, "instruction")


class Film:
    """Makes the scene for any step of a trace, as far as the trace had got when this was made.

    With `listing`, a few rows of the program run along the bottom. A broadcast's `run` adds
    a view of its tiling.
    """

    has_grains = True  # whether its steps can be cut by block, by repeat or by instruction

    def __init__(
        self,
        trace: Trace,
        view: str = "memory",
        listing: bool = False,
        run: BroadcastRun | None = None,
    ) -> None:
        self.trace, self.view, self.run = trace, view, run
        self._tiling_view = TilingView(run) if run and run.placements else None
        self._wants_listing = listing or run is not None
        self._own_findings = list(trace.findings)
        self._instructions, self._lifetimes = list(trace.instructions), list(trace.lifetimes)
        self._length = length = len(self._instructions)
        self._replay = Replay(self._instructions, self._lifetimes)
        late = [e.allocation.place[1] for e in self._lifetimes if e.position == length and e.begins]
        late += [finding.core for finding in self._own_findings if finding.position == length]
        self._closing, self._closing_core = bool(late) or not length, late[-1] if late else 0
        self._timelines: dict[str, Timeline] = {}
        self._findings_at: defaultdict[int, list[Finding]] = defaultdict(list)
        for finding in self._own_findings:
            self._findings_at[finding.position].append(finding)
        self._misplaced = [f for f in self._own_findings if f.code in ("capacity", "reserved")]

    @property
    def views(self) -> tuple[str, ...]:
        if self.run:
            return ("tiling", *VIEWS)
        return ("matrices", *VIEWS) if self._matrix_view.has_matrices else VIEWS

    @cached_property
    def _matrix_view(self) -> MatrixView:
        return MatrixView(self._instructions)

    @property
    def _listing(self) -> bool:
        return self._wants_listing and self.view != "tiling"

    @property
    def findings(self) -> list[Finding]:
        return self._own_findings + (self._bank_findings if self.view == "banks" else [])

    @cached_property
    def _bank_findings(self) -> list[Finding]:
        return [f for f in bank_conflicts(self.trace).findings if f.position < self._length]

    @cached_property
    def _program(self) -> Program:
        return Program(self._instructions, self._own_findings)

    def timeline(self, by: str) -> Timeline:
        if by not in self._timelines:
            self._timelines[by] = Timeline(self._instructions, by, self._closing)
        return self._timelines[by]

    def step_of(self, finding: Finding, by: str) -> int:
        """The first step that touches a byte at fault, or else the last of its instruction."""
        within = None
        if finding.instruction is not None:
            within = first_block_at_fault(self._instructions[finding.instruction], finding)
        return self._step_at(finding.position, -1 if within is None else within, by)

    def step_of_link(self, link: Origin, by: str) -> int | None:
        """The step at which a link of a chain was written, if it was."""
        if link.instruction is None:
            return None
        within = block_step_of(link.instruction, link.iteration, link.address)
        return self._step_at(link.instruction.index, within, by)

    def _step_at(self, position: int, block_step: int, by: str) -> int:
        blocks = self.timeline("block")
        return blocks.counterpart(blocks.steps_of(position)[block_step], self.timeline(by))

    def origin(self, by: str, step: int, role: str, address: int) -> Origin:
        """Where the element that a step shows at an address, in one operand's lane, came from."""
        blocks = self.timeline("block")
        position, within = blocks.locate(self.timeline(by).counterpart(step, blocks))
        instruction = self._instructions[position]
        tensor = next(o.tensor for m in instruction.moves for o in m.operands if o.role == role)
        moment = Moment(position, turns_done(instruction, within, tensor, address))
        found = follow(self._instructions, self._lifetimes, tensor, address, moment)
        return with_values(found, self._replay, moment)

    def scene(self, by: str, step: int) -> Scene:
        """The scene of the window that holds a step."""
        return self.scene_of(by, self.timeline(by).window(step))

    def scene_of(self, by: str, steps: range) -> Scene:
        height = HEIGHT + LISTING_HEIGHT * self._listing
        if self.view == "program":
            height = min(height, ROW_HEIGHT * (self._length + 2))
        stage = Stage(steps.start, height)
        for position, own_steps in self.timeline(by).parts(steps):
            self._replay.seek(position)
            stage.clear(GROUP)
            self._add(stage, position, by, own_steps)
        return stage.finish()

    def _add(self, stage: Stage, position: int, by: str, steps: range) -> None:
        instruction = self._instructions[position] if position < self._length else None
        core = instruction.core if instruction else self._closing_core
        findings, live = self._findings_at[position], self._live(core)
        if self.view == "tiling" and self._tiling_view and instruction:
            self._add_tiling(stage, self._tiling_view, instruction, live, by, steps)
            return
        stage.clear("tiling")
        self._add_surroundings(stage, instruction, position, core, live, by)
        if (
            instruction
            and self.view == "matrices"
            and self._add_matrices(stage, instruction, steps)
        ):
            return
        if instruction and instruction.moves and self.view in ("memory", "matrices"):
            marked = findings + self._standing(core, live)
            stage.show((GROUP, "legend"), legend(LEGEND))
            with self._replay.rehearsal(instruction):
                arch, memory = self.trace.arch, self._replay.memory
                MemoryView(stage, arch, instruction, memory, live, marked, MAIN).play(by, steps)
            return
        if instruction and self.view == "banks" and self._add_banks(stage, instruction, by, steps):
            return
        if instruction:
            caption = captions.instruction_caption(instruction, findings)
        else:
            born = [each for each in live if each.born == position]
            caption = captions.closing_caption(position, born, findings)
        if self.view not in ("program", "hierarchy"):
            stage.show((GROUP, "card"), card(*self._card_text(instruction, findings, caption)))
        for _ in steps:
            stage.end_step(caption)

    def _add_tiling(
        self,
        stage: Stage,
        view: TilingView,
        instruction: Instruction,
        live: Sequence[Allocation],
        by: str,
        steps: range,
    ) -> None:
        memory, steps_of = self._replay.memory, self.timeline(by).steps_of
        with self._replay.rehearsal(instruction):
            execute(instruction.moves, memory)
            caption = view.show(stage, instruction, memory, live, lambda at: steps_of(at)[0])
        plain = captions.instruction_caption(instruction, self._findings_at[instruction.index])
        for _ in steps:
            stage.end_step(caption or f"Core {instruction.core}. {plain}")

    def _add_matrices(self, stage: Stage, instruction: Instruction, steps: range) -> bool:
        if not (panes := self._matrix_view.panes(instruction)):
            return False
        with self._replay.rehearsal(instruction):
            execute(instruction.moves, self._replay.memory)
            shapes = matrix_shapes(panes, self._replay.memory, MAIN)
        stage.show((GROUP, "matrices"), shapes + matrix_legend(LEGEND))
        caption = captions.instruction_caption(instruction, self._findings_at[instruction.index])
        for _ in steps:
            stage.end_step(caption)
        return True

    def _add_banks(self, stage: Stage, instruction: Instruction, by: str, steps: range) -> bool:
        banks = self.trace.arch.banks
        played = rounds(banks, instruction) if banks else []
        if not banks or not played:
            return False
        # Where a step has several rounds, it shows one with a conflict.
        by_repeat = {each.repeat: each for each in sorted(played, key=lambda r: bool(r.conflicts))}
        worst = max(played, key=lambda each: bool(each.conflicts))
        for repeat in unit_repeats(instruction, by)[steps.start : steps.stop]:
            now = worst if by == "instruction" else by_repeat[repeat]
            stage.show(
                (GROUP, "banks"),
                bank_shapes(banks, played, now, MAIN._replace(height=MAIN.height + 22)),
            )
            stage.end_step(bank_caption(banks, now, banks.writes_trail and now is not played[0]))
        return True

    def _card_text(
        self, instruction: Instruction | None, findings: Sequence[Finding], caption: str
    ) -> tuple[str, str, bool]:
        error = next((f.message for f in findings if f.severity == "error"), "")
        if self.view == "banks" and not self.trace.arch.banks:
            return "Banks unknown", unknown_banks(self.trace), False
        if instruction is None:
            return (
                "No further instruction runs" if self._length else "Nothing has run",
                error,
                bool(error),
            )
        if instruction.moves:
            return f"{instruction.name} is not analysed", "Only vector repeats are.", False
        return f"{instruction.name} moves no bytes", error or caption, bool(error)

    def _live(self, core: int) -> list[Allocation]:
        shared = [each for each in self._replay.live[0] if each.place[0] == "GM"]
        return shared + [each for each in self._replay.live[core] if each.place[0] != "GM"]

    def _standing(self, core: int, live: Sequence[Allocation]) -> list[Finding]:
        """Earlier findings about tensors that still lie where they should not."""
        ends = {(each.place[0], each.end, each.born) for each in live}
        return [
            f
            for f in self._misplaced
            if f.core == core and (f.buffer, f.address + f.nbytes, f.position) in ends
        ]

    def _add_surroundings(
        self,
        stage: Stage,
        instruction: Instruction | None,
        position: int,
        core: int,
        live: Sequence[Allocation],
        by: str,
    ) -> None:
        arch, large = self.trace.arch, self.view == "hierarchy"
        top = 0 if self.view == "program" else HEIGHT + 3
        if top:
            owner = f"{arch.name}, core {core}" if self.trace.cores > 1 else arch.name
            stage.show("call", call_heading(instruction, 560 if large else MAIN.width))
            for slot, shapes in overview(arch, owner, instruction, live, large).items():
                stage.show(slot, shapes)
        if self._listing:
            area = Area(1, top, WIDTH - 2, HEIGHT + LISTING_HEIGHT - top)
            page, steps_of = self._program.page(position, core, area), self.timeline(by).steps_of
            rule = [Line(Style(ink="rule"), ((0, top - 2), (WIDTH, top - 2)))] if top else []
            stage.show(
                "listing", [*rule, *self._program.shapes(page, area, lambda at: steps_of(at)[0])]
            )
            stage.show("current", self._program.highlight(position, page, area))


def refusal_film(arch: Arch, code: str, error: ExplorerError) -> Film:
    """For settings that give no run at all: the reason stands in place of the picture."""
    m = Machine(arch, strict=False)
    m.report(Finding(code, "error", str(error), ""))
    return Film(m.trace)
