"""How a task and a grade are shown: text in a terminal, and HTML with a picture in a notebook."""

import base64
import re
from collections.abc import Iterable, Sequence
from html import escape
from typing import Any, NamedTuple

from explorer.errors import ExplorerError, integer
from explorer.exercises.advice import advised_findings
from explorer.exercises.findings import verdict_findings
from explorer.exercises.grader import SEEDS, Verdict
from explorer.exercises.picture import Picture, difference_picture, for_either_theme, task_picture
from explorer.exercises.task import Case, Exercise
from explorer.exercises.values import Difference
from explorer.messages import clauses, sentences, tr, tr_plural
from explorer.render.palette import PAINTS
from explorer.render.scene import WIDTH
from explorer.text import Table, Tabular, listed
from explorer.trace.findings import Finding, Findings
from explorer.trace.origin import Origin
from explorer.trace.trace import Trace

MAX_FAULTS_SHOWN = 4
PICTURE_SCALE = 1.5
_PASSED_COLOUR = "#2e9e5b"
_FILL_IN = tr("Replace each ... with your own code, and run the cell again.")


class Passage(NamedTuple):
    text: str
    html: str


def _plain(text: str) -> Passage:
    """For anything that may hold a learner's own names or messages."""
    return Passage(str(text), f'<div style="margin:3px 0">{escape(str(text))}</div>')


def _prose(text: str) -> Passage:
    """For an exercise's own sentences, in which backticks mark code."""
    return Passage(str(text), re.sub(r"`([^`]+)`", r"<code>\1</code>", _plain(text).html))


def _heading(title: str, rest: str) -> Passage:
    text = str(sentences(title, rest))
    after_title = text.removeprefix(str(title))  # with a space only if the language has one there
    return Passage(text, f"<div><b>{escape(str(title))}</b>{escape(after_title)}</div>")


def _verbatim(text: str) -> str:
    return f"<pre>{escape(text)}</pre>"


def _folded(summary: str, html: str) -> str:
    opening = '<details style="margin:3px 0"><summary style="cursor:pointer">'
    return f"{opening}{escape(str(summary))}</summary>{html}</details>"


class Card:
    """Passages, a picture and more passages, each an output of its own."""

    _colour = PAINTS["rule"].light

    def _above(self) -> list[Passage]:
        raise NotImplementedError

    def _picture(self) -> Picture | None:
        raise NotImplementedError

    def _below(self) -> list[Passage]:
        return []

    def __repr__(self) -> str:
        return _text(self._above() + self._below())

    def _ipython_display_(self) -> None:
        from IPython.display import publish_display_data

        for bundle in self._bundles():
            publish_display_data(bundle, {"image/png": {"width": WIDTH}})

    def _bundles(self) -> list[dict[str, Any]]:
        above, picture, below = self._above(), self._picture(), self._below()
        if picture is None:
            return [self._bundle(above + below)]
        png = base64.b64encode(_transparent_png(picture))
        drawn = {"image/png": png.decode(), "text/plain": f"<{tr('A picture of the tensors')}>"}
        return [self._bundle(above), drawn, *([self._bundle(below)] if below else [])]

    def _bundle(self, passages: Sequence[Passage]) -> dict[str, str]:
        # The classes stop MathJax from reading a name such as $x$ as a formula.
        html = (
            '<div class="tex2jax_ignore mathjax_ignore" style="padding:2px 10px;'
            f'border-left:4px solid {self._colour}">{"".join(p.html for p in passages)}</div>'
        )
        return {"text/plain": _text(passages), "text/html": html}


def _transparent_png(picture: Picture) -> bytes:
    # Imported here, so that grading alone never loads matplotlib.
    from explorer.render.figure import compact_png, shapes_figure, to_png

    figure = shapes_figure(for_either_theme(picture.shapes), picture.height)
    figure.set_facecolor("none")
    return compact_png(to_png(figure, PICTURE_SCALE), is_transparent=True)


def _text(passages: Iterable[Passage]) -> str:
    return "\n".join(passage.text for passage in passages if passage.text)


class TaskCard(Card):
    """What `exercise` returns."""

    def __init__(self, exercise: Exercise) -> None:
        self.exercise = exercise

    def _above(self) -> list[Passage]:
        exercise, case = self.exercise, self.exercise.case()
        title = _heading(exercise.name, tr("({level})", level=exercise.level_label))
        passages = [title, _prose(exercise.task), _prose(_facts(exercise, case))]
        if limits := [f"{what} ≤ {limit:,}" for what, limit in case.budget.limits()]:
            passages.append(_heading(tr("Budget:"), tr("; ").join(limits)))
        return passages

    def _picture(self) -> Picture | None:
        # A repair's check draws the right result anyway, beside the broken one.
        return None if self.exercise.is_repair else task_picture(self.exercise.case())


def _facts(exercise: Exercise, case: Case) -> str:
    machine = [tr("an {arch} machine", arch=case.arch)] if exercise.language == "python" else []
    call, arguments = exercise.signature(), listed([*machine, *_arguments(case)])
    facts = [tr("`{call}` gets {arguments}.", call=call, arguments=arguments)]
    if (count := len(exercise.sizes)) > 1:
        facts.append(tr("That is the first of {count} set-ups that are checked.", count=count))
    if case.cores > 1 and exercise.language == "ascendc":
        facts.append(tr("It is launched on {cores} cores.", cores=case.cores))
    elif case.cores > 1:
        facts.append(tr("The machine has {cores} cores.", cores=case.cores))
    if exercise.sync != "auto" and exercise.language == "python":
        facts.append(tr('The machine has `sync="{sync}"`.', sync=exercise.sync))
    if exercise.needs:
        facts.append(tr("It must use {instructions}.", instructions=listed(exercise.needs)))
    return sentences(*facts)


def _arguments(case: Case) -> list[str]:
    tensors = [
        tr(
            "`{name}` ({shape} {dtype} in {buffer})",
            name=name,
            shape=" × ".join(f"{size:,}" for size in values.shape),
            dtype=values.dtype.name,
            buffer=case.buffer(name),
        )
        for name, values in {**case.inputs, **case.outputs}.items()
    ]
    numbers = [f"`{name}` = {value:,}" for name, value in case.numbers.items()]
    return [*tensors, *numbers]


class Grade(Card):
    """What `check` returns. It is true if the answer passed."""

    def __init__(self, exercise: Exercise, verdict: Verdict) -> None:
        self._exercise, self._verdict = exercise, verdict
        if self.status != "unanswered":
            self._colour = _PASSED_COLOUR if verdict.passed else PAINTS["error"].light

    @property
    def status(self) -> str:
        """One of "passed", "failed" and "unanswered"."""
        if self._verdict.is_unanswered:
            return "unanswered"
        return "passed" if self._verdict.passed else "failed"

    @property
    def trace(self) -> Trace:
        """The run that the grade describes: the first to go wrong, or else the first of all."""
        return self._verdict.attempt.trace

    @property
    def difference(self) -> Difference | None:
        """The first output that is wrong, beside the right one."""
        return self._verdict.difference

    @property
    def origin(self) -> Origin | None:
        """Where the first wrong element came from."""
        return self._verdict.origin

    @property
    def findings_to_show(self) -> Findings:
        """What is wrong for the task, and then what the simulator found."""
        if self.status == "unanswered":
            return Findings()
        advised = advised_findings(self._exercise, self.trace)
        return Findings([*verdict_findings(self._verdict), *advised])

    def title(self) -> str:
        if self.status == "unanswered":
            return tr("Not answered yet")
        return tr("✓ Passed") if self else tr("✗ Not yet")

    def summary(self) -> list[str]:
        """The verdict in a few sentences, the most useful first."""
        verdict = self._verdict
        if self.status == "unanswered":
            return [_FILL_IN]
        if verdict.passed:
            return [self._right_on()]
        values = [] if verdict.attempt.stopped else [self._values()]
        faults = tr("The simulator reports {findings}.", findings=verdict.faults.summary())
        reasons = [*values, *verdict.problems, *([faults] if verdict.faults else [])]
        return values if verdict.difference else [self._failure(), *reasons]

    def hint(self, number: int = 1) -> str:
        """One hint, counted from 1. Each gives away more than the last."""
        hints = self._exercise.hints
        if not hints:
            raise ExplorerError(tr("{name} has no hints.", name=self._exercise.name))
        return str(hints[integer("number", number, 1, len(hints)) - 1])

    def __bool__(self) -> bool:
        return self._verdict.passed

    def _above(self) -> list[Passage]:
        verdict, run = self._verdict, self._verdict.attempt
        if self.status == "unanswered":
            return [_heading(tr("Not answered yet (未作答)."), _FILL_IN)]
        printed = [Passage(run.printed.rstrip(), _verbatim(run.printed))] if run.printed else []
        if verdict.passed:
            return [*self._success(), *printed]
        return [
            _heading(tr("✗ Not yet (未通过)."), self._failure()),
            *([] if run.stopped else [_plain(self._values())]),
            *map(_plain, verdict.problems),
            *self._faults(),
            *printed,
        ]

    def _values(self) -> str:
        found = self.difference
        return found.sentence() if found else tr("The simulated values are right, but:")

    def _failure(self) -> str:
        name, case = self._exercise.name, self._verdict.attempt.case
        passes, total = self._verdict.inputs_passed, len(SEEDS) * len(self._exercise.sizes)
        if passes:
            return tr(
                "{name} passes {passes} of {total} inputs, then fails on {case}.",
                name=name,
                passes=passes,
                total=total,
                case=case,
            )
        return tr("{name} fails on {case}.", name=name, case=case)

    def _right_on(self) -> str:
        return tr_plural(
            "{name} is right on {count:,} input, with no fault.",
            "{name} is right on {count:,} inputs, with no fault.",
            self._verdict.inputs_passed,
            name=self._exercise.name,
        )

    def _success(self) -> list[Passage]:
        case = self._verdict.attempt.case
        costs = [
            tr("{used:,} of {allowed:,} {what}", **cost._asdict())
            for cost in case.budget.costs(self.trace)
        ]
        notes = [
            tr("Note ({code}): {message}", code=note.code, message=note.message)
            for note in self.trace.findings[:2]
        ]
        return [
            _heading(tr("✓ Passed (通过)."), self._right_on()),
            *(
                [_plain(tr("On {case} it uses {costs}.", case=case, costs=clauses(*costs)))]
                if costs
                else []
            ),
            *map(_plain, notes),
        ]

    def _faults(self) -> list[Passage]:
        faults = self._verdict.faults
        if not faults:
            return []
        shown = faults[:MAX_FAULTS_SHOWN]
        lines = [_fault(each) for each in shown]
        if len(faults) > len(shown):
            lines.append(_plain(tr("Pass this grade to explore to see the rest.")))
        if not self._exercise.is_repair:
            return lines
        summary = tr(
            "The simulator reports {findings}. Open this once you have a diagnosis.",
            findings=faults.summary(),
        )
        return [Passage(_text(lines), _folded(summary, "".join(line.html for line in lines)))]

    def _picture(self) -> Picture | None:
        return difference_picture(self.difference) if self.difference else None

    def _below(self) -> list[Passage]:
        if self._verdict.passed:
            return []
        passages = []
        found, origin = self.difference, self.origin
        if found and origin and origin.instruction:
            summary = tr("Where {element} came from", element=found.right.element_name(found.first))
            chain = "\n".join(f"{'· ' * depth}{text}" for depth, _, text in origin.outline())
            passages.append(Passage("", _folded(summary, _verbatim(chain))))
        return passages + self._hints()

    def _hints(self) -> list[Passage]:
        """Each hint is folded inside the one before, so they open one at a time."""
        hints, html = self._exercise.hints, ""
        for number, hint in reversed(list(enumerate(hints, 1))):
            title = tr("Hint {number} of {total} (提示)", number=number, total=len(hints))
            html = _folded(title, _prose(hint).html + html)
        text = tr_plural(
            "{count:,} hint: start with this grade's hint(1).",
            "{count:,} hints: start with this grade's hint(1).",
            len(hints),
        )
        return [Passage(text, html)] if hints else []


def _fault(finding: Finding) -> Passage:
    place = {"code": finding.code, "where": finding.where()}
    title = tr("Warning ({code}), {where}:", **place)
    if finding.severity == "error":
        title = tr("Error ({code}), {where}:", **place)
    return _heading(title, sentences(finding.message, finding.hint))


class Contents(Tabular):
    """What `exercise` returns when it is given no name."""

    def __init__(self, exercises: Iterable[Exercise]) -> None:
        self._exercises = list(exercises)

    def table(self) -> Table:
        rows = [(str(each.lesson), each.name, each.level_label) for each in self._exercises]
        title = tr_plural("{count:,} exercise", "{count:,} exercises", len(rows))
        return Table(title, (tr("Lesson"), tr("Name"), tr("Level")), rows)
