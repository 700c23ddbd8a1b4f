"""A trace as a sequence of scenes."""

from collections import defaultdict
from collections.abc import Sequence

from explorer.engine.findings import Finding
from explorer.engine.record import Instruction
from explorer.engine.replay import Replay
from explorer.engine.tensor import Allocation
from explorer.engine.trace import Trace
from explorer.plots import captions
from explorer.plots.cells import legend
from explorer.plots.hierarchy import hierarchy, path_legend
from explorer.plots.memory_view import GROUP, MemoryView
from explorer.plots.occupancy import occupancy
from explorer.plots.scene import HEIGHT, WIDTH, Scene, Stage
from explorer.plots.shapes import (
    SMALL,
    TEXT,
    Area,
    Box,
    Label,
    Line,
    Shape,
    Style,
    shortened,
    wrapped,
)
from explorer.plots.timeline import Timeline, first_block_at_fault

_MAIN = Area(4, 27, 668, HEIGHT - 27 - 22)
_SIDE = Area(696, 0, WIDTH - 696 - 4, HEIGHT)
_HEADING = TEXT._replace(size=14, bold=True)
_CALL = TEXT._replace(size=15, mono=True)


class Film:
    """Makes the scene for any step of a trace, as far as the trace had got when this was made.

    With `close_up` the operands fill the picture, cell by cell. Without, the hierarchy does.
    """

    def __init__(self, trace: Trace, close_up: bool = True) -> None:
        self.trace, self.close_up = trace, close_up
        self.findings = list(trace.findings)
        self._instructions, lifetimes = list(trace.instructions), list(trace.lifetimes)
        self._length = length = len(self._instructions)
        self._replay = Replay(self._instructions, lifetimes)
        late = [e.allocation.place[1] for e in lifetimes if e.position == length and e.begins]
        late += [finding.core for finding in self.findings if finding.position == length]
        self._closing, self._closing_core = bool(late) or not length, late[-1] if late else 0
        self._timelines: dict[str, Timeline] = {}
        self._findings_at: defaultdict[int, list[Finding]] = defaultdict(list)
        for finding in self.findings:
            self._findings_at[finding.position].append(finding)
        self._misplaced = [f for f in self.findings if f.code in ("capacity", "reserved")]

    def timeline(self, by: str) -> Timeline:
        if by not in self._timelines:
            self._timelines[by] = Timeline(self._instructions, by, self._closing)
        return self._timelines[by]

    def step_of(self, finding: Finding, by: str) -> int:
        """The first step that touches a byte at fault, or else the last of its instruction."""
        timeline, blocks = self.timeline(by), self.timeline("block")
        steps = blocks.steps_of(finding.position)
        within = None
        if finding.instruction is not None:
            within = first_block_at_fault(self.trace.instructions[finding.instruction], finding)
        return blocks.counterpart(steps[-1 if within is None else within], timeline)

    def scene(self, by: str, step: int) -> Scene:
        """The scene of the window that holds a step."""
        return self.scene_of(by, self.timeline(by).window(step))

    def scene_of(self, by: str, steps: range) -> Scene:
        stage = Stage(steps.start)
        for position, own_steps in self.timeline(by).parts(steps):
            self._replay.seek(position)
            stage.clear(GROUP)
            self._add(stage, position, by, own_steps)
        return stage.finish()

    def _add(self, stage: Stage, position: int, by: str, steps: range) -> None:
        instruction = self.trace.instructions[position] if position < self._length else None
        findings = self._findings_at[position]
        core = instruction.core if instruction else self._closing_core
        live = self._live(core)
        self._add_overview(stage, instruction, core, live)
        if instruction and instruction.moves and self.close_up:
            marked = findings + self._standing(position, core, live)
            stage.show((GROUP, "legend"), legend(Area(_MAIN.x, HEIGHT - 20, _MAIN.width, 20)))
            with self._replay.rehearsal(instruction):
                arch, memory = self.trace.arch, self._replay.memory
                MemoryView(stage, arch, instruction, memory, live, marked, _MAIN).play(by, steps)
            return
        if instruction:
            caption = captions.instruction_caption(instruction, findings)
        else:
            born = [each for each in live if each.born == position]
            caption = captions.closing_caption(position, born, findings)
        if self.close_up:
            stage.show((GROUP, "card"), _card(instruction, findings))
        for _ in steps:
            stage.end_step(caption)

    def _live(self, core: int) -> list[Allocation]:
        shared = [each for each in self._replay.live[0] if each.place[0] == "GM"]
        return shared + [each for each in self._replay.live[core] if each.place[0] != "GM"]

    def _standing(self, position: int, core: int, live: Sequence[Allocation]) -> list[Finding]:
        """Earlier findings about tensors that still lie where they should not."""
        ends = {(each.place[0], each.end, each.born) for each in live}
        return [
            f
            for f in self._misplaced
            if f.core == core and (f.buffer, f.address + f.nbytes, f.position) in ends
        ]

    def _add_overview(
        self, stage: Stage, instruction: Instruction | None, core: int, live: Sequence[Allocation]
    ) -> None:
        arch, moves = self.trace.arch, instruction.moves if instruction else ()
        active = {(s.tensor.buffer, m.dst.tensor.buffer) for m in moves for s in m.sources}
        owner = f"{arch.name}, core {core}" if self.trace.cores > 1 else arch.name
        stage.show("call", self._call(instruction, _MAIN.width if self.close_up else 560))
        if self.close_up:
            x, width = _SIDE.x, _SIDE.width
            bars, diagram, size = Area(x, 22, width, 180), Area(x, 232, width, 172), 12
            titles: list[Shape] = [
                Line(Style(ink="rule"), ((x - 10, 2), (x - 10, HEIGHT - 2))),
                Label(_HEADING, (x, 11), f"Buffers of {owner}"),
                Label(_HEADING, (x, 218), "Data paths"),
            ]
            if not all(path.confirmed for path in arch.paths):
                remark = SMALL._replace(align="right")
                titles.append(Label(remark, (_SIDE.right, 219), "dashed: unconfirmed"))
        else:
            bars, diagram, size = Area(586, 26, 370, 354), Area(4, 28, 556, 354), 13
            titles = [
                Label(_HEADING, (bars.x, 11), f"Buffers of {owner}"),
                *path_legend(diagram.x, HEIGHT - 11),
                *_bar_legend(bars.x, HEIGHT - 11),
            ]
        stage.show("titles", titles)
        stage.show("bars", occupancy(arch, live, bars, size))
        stage.show("diagram", hierarchy(arch, active, diagram, detailed=not self.close_up))

    def _call(self, instruction: Instruction | None, width: float) -> list[Shape]:
        if instruction is None:
            return [Label(_HEADING, (_MAIN.x, 11), "End of the program")]
        count = f"{instruction.index + 1:,} of {self._length:,}"
        return [
            Label(
                _CALL, (_MAIN.x, 11), shortened(f"{instruction};", _CALL, width - 9 * len(count))
            ),
            Label(SMALL._replace(align="right"), (_MAIN.x + width, 11), count),
        ]


def _card(instruction: Instruction | None, findings: Sequence[Finding]) -> list[Shape]:
    """Stands in for the lanes at a step that moves nothing."""
    worst = next((f for f in findings if f.severity == "error"), None)
    area = Area(_MAIN.x, _MAIN.y + 8, _MAIN.width, _MAIN.height)
    title = f"{instruction.name} moves no bytes" if instruction else "No further instruction runs"
    text = TEXT._replace(size=15, align="center")
    lines = wrapped(worst.message, text, area.width - 80)[:5] if worst else []
    x, y = area.centre[0], area.centre[1] - 12 * len(lines)
    return [
        Box(Style(fill="idle", ink="error" if worst else "rule"), area),
        Label(
            text._replace(size=20, bold=True, ink="error" if worst else "ink"), (x, y - 10), title
        ),
        *(Label(text, (x, y + 24 * (index + 1)), line) for index, line in enumerate(lines)),
    ]


def _bar_legend(x: float, y: float) -> list[Shape]:
    shapes: list[Shape] = []
    for offset, paint, name in (
        (0, "tensor0", "a tensor"),
        (100, "reserved", "reserved"),
        (200, "overflow", "past the end"),
    ):
        shapes.append(Box(Style(fill=paint, ink="soft"), Area(x + offset, y - 7, 20, 14)))
        shapes.append(Label(SMALL, (x + offset + 26, y), name))
    return shapes
