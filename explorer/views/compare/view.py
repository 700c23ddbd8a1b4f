"""Comparisons as films: a step for each target, or a step for each size as a tile grows."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from explorer.analysis.compare.comparison import Comparison
from explorer.analysis.compare.largest import Fit
from explorer.analysis.compare.outcome import Outcome
from explorer.analysis.compare.run import compare_outcomes, outcomes_of
from explorer.errors import ExplorerError
from explorer.hardware.catalog import ARCHITECTURES
from explorer.render.scene import Scene, Stage
from explorer.render.shapes import Area, Shape, Style
from explorer.text import listed
from explorer.trace.findings import Finding
from explorer.trace.trace import Trace
from explorer.views.compare.cards import CARDS_PER_PAGE, HEIGHT, Card, card_areas, heading
from explorer.views.film import Film
from explorer.views.timeline import Timeline

COMPARISON_VIEWS = ("fit", "traffic")
EVEN_STEPS = 10
_FRAME, _CHOSEN = Style(ink="rule", layer=2), Style(ink="ink", line=2, layer=2)


class Slides(Timeline):
    """Steps that are not instructions, and so are the same at every grain."""

    def __init__(self, count: int, by: str) -> None:
        super().__init__((), by, closing=False)
        self._starts = list(range(count + 1))

    def window(self, step: int) -> range:
        return range(step, step + 1)


class SlideFilm(Film):
    """A subclass gives each step's picture and caption. A finding's position is its step."""

    has_grains = False
    height = HEIGHT

    def __init__(self, comparison: Comparison, count: int, findings: Sequence[Finding]) -> None:
        traces = (outcome.trace for outcome in comparison if outcome.trace)
        super().__init__(next(traces, Trace(ARCHITECTURES[0], 1)), COMPARISON_VIEWS[0])
        self.comparison, self._count, self._slide_findings = comparison, count, list(findings)

    @property
    def views(self) -> tuple[str, ...]:
        return COMPARISON_VIEWS

    @property
    def findings(self) -> list[Finding]:
        return self._slide_findings

    def timeline(self, by: str) -> Timeline:
        return Slides(self._count, by)

    def step_of(self, finding: Finding, by: str) -> int:
        return finding.position

    def scene_of(self, by: str, steps: range) -> Scene:
        stage = Stage(steps.start, self.height)
        for step in steps:
            shapes, caption = self._slide(step)
            stage.show("cards", shapes)
            stage.end_step(caption)
        return stage.finish()

    def _slide(self, step: int) -> tuple[list[Shape], str]:
        raise NotImplementedError


class ComparisonFilm(SlideFilm):
    """Each step tells of one target."""

    def __init__(self, comparison: Comparison) -> None:
        findings = [
            _labelled(outcome.finding, outcome.label, step)
            for step, outcome in enumerate(comparison)
            if outcome.finding
        ]
        super().__init__(comparison, len(comparison), findings)
        area = self._areas()[0]
        cards = ((Card(comparison, row, area, None), v) for row in comparison for v in self.views)
        self.height = min(round(max(card.lowest_y(view) for card, view in cards)) + 12, HEIGHT)

    def _areas(self) -> list[Area]:
        return card_areas(min(len(self.comparison), CARDS_PER_PAGE), self.height)

    def _slide(self, step: int) -> tuple[list[Shape], str]:
        comparison, count = self.comparison, len(self.comparison)
        first = step - step % CARDS_PER_PAGE
        page = range(first, min(first + CARDS_PER_PAGE, count))
        part = f" ({page[0] + 1} to {page[-1] + 1} shown)" if count > CARDS_PER_PAGE else ""
        shapes = heading(comparison.summary() + part)
        for index, area in zip(page, self._areas(), strict=False):
            frame = _CHOSEN if index == step else _FRAME
            shapes += Card(comparison, comparison[index], area, None).shapes(
                self.view, frame, (index,)
            )
        return shapes, _caption(comparison[step])


class GrowthFilm(SlideFilm):
    """The size grows by even steps, and stops on each target's limit and just past it."""

    def __init__(self, fits: Sequence[Fit], title: str = "", last_size: int | None = None) -> None:
        if not 0 < len(fits) <= CARDS_PER_PAGE:
            raise ExplorerError(f"A search is drawn for 1 to {CARDS_PER_PAGE} targets.")
        self._fits, self._search, self._title = fits, fits[0].search, title
        failing = [fit.failing_size or self._search.sizes[-1] for fit in fits]
        self._last_size = last_size or max(failing)
        findings = [
            _labelled(
                replace(fit.finding, message=fit.reason, hint=""),
                f"{fit.label}, at {size:,}",
                self.sizes.index(size),
            )
            for size, fit in sorted(zip(failing, fits, strict=True), key=lambda pair: pair[0])
            if fit.finding and size <= self._last_size
        ]
        super().__init__(self._compared_at(self._last_size), len(self.sizes), findings)

    @cached_property
    def sizes(self) -> list[int]:
        last, step = self._last_size, self._search.sizes.step
        even = (last * part // EVEN_STEPS // step * step for part in range(1, EVEN_STEPS))
        edges = (size for fit in self._fits for size in (fit.size, fit.failing_size))
        return sorted({last, *(size for size in (*even, *edges) if size and size < last)})

    def _compared_at(self, size: int) -> Comparison:
        program, targets, *_ = self._search
        rows = {row.label: row for row in outcomes_of(lambda arch: program(arch, size), targets)}
        return compare_outcomes([rows[fit.label] for fit in self._fits])

    def _slide(self, step: int) -> tuple[list[Shape], str]:
        size = self.sizes[step]
        comparison = self.comparison if size == self._last_size else self._compared_at(size)
        amount = f"{size:,} {self._search.unit}" if self._search.unit else f"size {size:,}"
        shapes = heading(f"{self._title}{': ' * bool(self._title)}{amount}")
        for outcome, fit, area in zip(
            comparison, self._fits, card_areas(len(comparison), HEIGHT), strict=True
        ):
            frame = _CHOSEN if size == fit.failing_size else _FRAME
            shapes += Card(comparison, outcome, area, fit).shapes(self.view, frame, ())
        return shapes, f"At {amount}, {_verdicts(comparison)}{self._event(size)}"

    def _event(self, size: int) -> str:
        """What gives out at this size or, if nothing does, what will be next."""
        known = (fit for fit in self._fits if fit.verdict != "unconfirmed")
        ahead = [(fit.failing_size, fit) for fit in known if fit.failing_size]
        nearest = min((failing for failing, _ in ahead if failing >= size), default=None)
        if nearest is None:
            return ""
        limits = listed(f"{fit.limit} on {fit.label}" for at, fit in ahead if at == nearest)
        if nearest == size:
            return f" What gives out at this size: {limits}."
        return f" Next to give out, at {nearest:,}: {limits}."


def _verdicts(comparison: Comparison) -> str:
    passing = [outcome.label for outcome in comparison if outcome.ok]
    unknown = [outcome.label for outcome in comparison if outcome.verdict == "unconfirmed"]
    if len(passing) == len(comparison) > 1:
        return "it fits on every target."
    text = f"it fits on {listed(passing)}" if passing else "it fits nowhere"
    if unknown:
        return f"{text if passing else 'no fit is known'}; on {listed(unknown)} it is unconfirmed."
    return text + "."


def _labelled(finding: Finding, label: str, step: int) -> Finding:
    return replace(finding, message=f"{label}: {finding.message}", position=step, instruction=None)


def _caption(outcome: Outcome) -> str:
    parts = [f"{outcome.label}: {outcome.verdict}."]
    fullness = {
        name: use.end_bytes / use.capacity_bytes
        for name, use in outcome.buffers.items()
        if use.capacity_bytes
    }
    if outcome.trace is None and outcome.finding:
        parts = [f"{outcome.label}. {outcome.brief()}"]
    elif fullness:
        parts.append(outcome.room_text(max(fullness, key=fullness.__getitem__)))
    parts += [each.text for each in (outcome.agreement, outcome.divergence) if each]
    if outcome.checks:
        source = f"The demands are those of {outcome.derived_from}. " * bool(outcome.derived_from)
        parts.append(f"{source}No shader is run.")
    return " ".join(parts)
