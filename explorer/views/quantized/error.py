"""Ways to quantize side by side: a map of each one's error, above what it costs."""

from collections.abc import Callable, Sequence

import numpy as np

from explorer.analysis.granularity import OUTLIER_FACTOR, Trial
from explorer.render.palette import HEAT_PAINTS
from explorer.render.shapes import (
    SMALL,
    TEXT,
    Area,
    Bands,
    Box,
    Label,
    Line,
    Shape,
    Style,
    text_width,
    wrapped,
)
from explorer.text import counted, size_text
from explorer.trace.trace import Trace

LABEL_WIDTH, MAP_TOP, MAP_HEIGHT, ROW_HEIGHT = 118, 44, 150, 22
MAX_SIDE = 32  # of a map; a larger result shows its corner


def _rms(trial: Trial) -> float:
    return float(np.sqrt(np.mean(np.square(trial.error, dtype=np.float64))))


_FIGURES: dict[str, Callable[[Trial, Trace], str]] = {
    "typical error": lambda trial, _: f"{_rms(trial):.3g}",
    "largest error": lambda trial, _: f"{np.abs(trial.error).max():.3g}",
    "saturated": lambda trial, _: f"{trial.saturated.sum():,} of {trial.error.size:,}",
    "scales take": lambda trial, _: (
        f"{trial.scale_bytes:,} B" if trial.scale_bytes else "in a register"
    ),
    "peak UB": lambda _, trace: size_text(trace.peak("UB")),
    "peak FBuffer": lambda _, trace: size_text(trace.peak("FBuffer")),
    "instructions": lambda _, trace: f"{len(trace.instructions):,}",
}


def error_shapes(trials: Sequence[Trial], area: Area) -> list[Shape]:
    width, top = (area.width - LABEL_WIDTH) / len(trials), area.y + MAP_TOP + MAP_HEIGHT + 6
    # Saturated elements have a paint of their own, and would drown all the other errors.
    worst = max(float(np.abs(t.error).max(initial=0, where=~t.saturated)) for t in trials) or 1
    shapes = _key(worst, area._replace(y=area.y + MAP_TOP))
    for index, name in enumerate(_FIGURES):
        y = top + index * ROW_HEIGHT
        shapes.append(Line(Style(ink="rule"), ((area.x, y), (area.right, y))))
        shapes.append(Label(TEXT._replace(ink="soft"), (area.x, y + ROW_HEIGHT / 2), name))
    for index, trial in enumerate(trials):
        column = area._replace(x=area.x + LABEL_WIDTH + index * width, width=width)
        middle, centred = column.centre[0], TEXT._replace(align="center")
        if trial.is_chosen:
            shapes.append(
                Box(
                    Style(ink="read", line=2, layer=2),
                    column._replace(height=top - area.y + len(_FIGURES) * ROW_HEIGHT),
                )
            )
        shapes.append(
            Label(centred._replace(size=14, bold=True), (middle, area.y + 13), trial.title[0])
        )
        shapes.append(Label(centred, (middle, area.y + 31), trial.title[1]))
        frame = Area(column.x + 7, area.y + MAP_TOP, width - 14, MAP_HEIGHT)
        if trial.run is None:
            lines = wrapped(trial.refusal, SMALL, frame.width)[: MAP_HEIGHT // 15]
            shapes += [
                Label(SMALL, (frame.x, frame.y + 8 + 15 * i), line) for i, line in enumerate(lines)
            ]
            continue
        shapes += _map(trial, worst, frame)
        for row, figure in enumerate(_FIGURES.values()):
            y = top + (row + 0.5) * ROW_HEIGHT
            shapes.append(Label(centred, (middle, y), figure(trial, trial.run.trace)))
    return shapes


def _map(trial: Trial, worst: float, area: Area) -> list[Shape]:
    error, saturated = (each[:MAX_SIDE, :MAX_SIDE] for each in (trial.error, trial.saturated))
    last = len(HEAT_PAINTS) - 1
    # Each shade is half the error of the one before.
    halvings = -np.log2(np.abs(error).clip(worst / 2**last, worst) / worst)
    paints = np.where(saturated, "error", np.array(HEAT_PAINTS)[last - halvings.astype(int)])
    rows, columns = error.shape
    height, width = min(area.height / rows, 18), min(area.width / columns, 18) * columns
    x = area.centre[0] - width / 2
    shapes: list[Shape] = [
        Bands(Style(), Area(x, area.y + index * height, width, height), tuple(row))
        for index, row in enumerate(paints.tolist())
    ]
    tip = f"The error of each element, in the first {rows} rows and {columns} columns"
    return [*shapes, Box(Style(ink="rule", layer=1), Area(x, area.y, width, rows * height), tip)]


def _key(worst: float, area: Area) -> list[Shape]:
    limits = [f"up to {worst / 2**step:.2g}" for step in range(len(HEAT_PAINTS))]
    shapes: list[Shape] = [Label(TEXT._replace(ink="soft"), (area.x, area.y - 13), "error")]
    for index, (paint, text) in enumerate(
        zip(("error", *HEAT_PAINTS[::-1]), ("saturated", *limits), strict=True)
    ):
        y = area.y + index * 21
        style = SMALL if text_width(text, SMALL) < LABEL_WIDTH - 24 else SMALL._replace(size=10)
        shapes += [
            Box(Style(fill=paint, ink="rule"), Area(area.x + 1, y, 15, 15)),
            Label(style, (area.x + 21, y + 8), text),
        ]
    return shapes


def error_caption(trials: Sequence[Trial]) -> str:
    done = {trial.title: trial for trial in trials if trial.run}
    if not done:
        return "None of these can run with the settings given."
    best = min(done.values(), key=_rms)
    text = f"The typical (root mean square) error is least for “{' '.join(best.title)}”."
    if any(trial.title[0] == "MX" for trial in trials):
        text += f" This src suits MX: every other group along K is {OUTLIER_FACTOR} times larger."
    chosen = next((trial.title[1] for trial in trials if trial.is_chosen), "")
    pair = [done[title].run for title in (("vector", chosen), ("fixpipe", chosen)) if title in done]
    if len(pair) == 2 and pair[0] and pair[1]:
        gap = np.abs(pair[0].output.astype(np.float64) - pair[1].output.astype(np.float64))
        text += f" With {chosen} scales, Fixpipe and the vector epilogue differ in "
        text += f"{np.count_nonzero(gap):,} of {counted(gap.size, 'result')}"
        text += f", by at most {gap.max():.3g}." if gap.any() else "."
    return text
