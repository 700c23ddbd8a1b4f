"""The banks view."""

from explorer.analysis.banks import BankReport, bank_conflicts, rounds, unknown_banks
from explorer.hardware.banks import Banks
from explorer.messages import tr
from explorer.render.scene import SceneBuilder
from explorer.trace.findings import Finding
from explorer.trace.record import Instruction
from explorer.views.banks.grid import bank_caption, bank_shapes
from explorer.views.overview import GROUP, MAIN, card
from explorer.views.subject import Subject
from explorer.views.timeline import repeats_of_steps
from explorer.views.trace_view import Position, TraceView
from explorer.views.view import register

_AREA = MAIN._replace(height=MAIN.height + 22)  # this view needs no legend


@register
class BanksView(TraceView):
    name = "banks"
    label = tr("Banks")
    advice = tr("Conflicts cost time, and never change a result.")
    by = "repeat"
    rank = 70

    @classmethod
    def opens(cls, subject: Subject) -> bool:
        return isinstance(subject.source, BankReport)

    @property
    def findings(self) -> list[Finding]:
        return super().findings + self.subject.shared(_conflicts)

    def draw(self, builder: SceneBuilder, now: Position) -> None:
        banks = self.trace.arch.banks
        if not banks:
            _explain(builder, now, tr("Banks unknown"), unknown_banks(self.trace))
        elif now.instruction and now.instruction.moves:
            _draw_repeats(builder, now, banks, now.instruction)
        else:
            self.draw_card(builder, now)


def _draw_repeats(
    builder: SceneBuilder, now: Position, banks: Banks, instruction: Instruction
) -> None:
    if not (all_rounds := rounds(banks, instruction)):
        title = tr("{name} is not analysed", name=instruction.name)
        _explain(builder, now, title, tr("Only vector repeats are."))
        return
    # Where a step has several rounds, it shows one with a conflict.
    by_repeat = {each.repeat: each for each in sorted(all_rounds, key=lambda r: bool(r.conflicts))}
    worst = max(all_rounds, key=lambda each: bool(each.conflicts))
    for repeat in repeats_of_steps(instruction, now.by)[now.steps.start : now.steps.stop]:
        shown = worst if now.by == "instruction" else by_repeat[repeat]
        builder.show((GROUP, "banks"), bank_shapes(banks, all_rounds, shown, _AREA))
        trailing = banks.writes_trail and shown is not all_rounds[0]
        builder.end_step(bank_caption(banks, shown, trailing))


def _explain(builder: SceneBuilder, now: Position, title: str, text: str) -> None:
    builder.show((GROUP, "card"), card(title, text, is_error=False))
    builder.end_step(now.caption(), len(now.steps))


def _conflicts(subject: Subject) -> list[Finding]:
    snapshot = subject.snapshot
    return [f for f in bank_conflicts(snapshot.trace).findings if f.position < snapshot.length]
