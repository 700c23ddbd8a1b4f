"""Ways to quantize side by side: a map of each one's error, above what it costs."""

from collections.abc import Callable, Sequence

import numpy as np

from explorer.analysis.granularity import OUTLIER_FACTOR, Trial
from explorer.messages import sentences, tr, tr_in, tr_plural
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
from explorer.text import listed, size_text
from explorer.trace.trace import Trace

LABEL_WIDTH, MAP_TOP, MAP_HEIGHT, ROW_HEIGHT = 124, 44, 150, 21
MAX_SIDE = 32  # of a map; a larger result shows its corner


def _rms(trial: Trial) -> float:
    return float(np.sqrt(np.mean(np.square(trial.error, dtype=np.float64))))


def _typical_error(trial: Trial) -> str:
    return f"{_rms(trial):.3g}"


def _saturated(trial: Trial) -> str:
    return tr("{count:,} of {total:,}", count=trial.saturated.sum(), total=trial.error.size)


def _saturated_inputs(trial: Trial) -> str:
    assert trial.inputs
    return tr("{count:,} of {total:,}", count=trial.inputs.elements, total=trial.inputs.total)


def _scales_size(trial: Trial) -> str:
    return f"{trial.scale_bytes:,} B" if trial.scale_bytes else tr("in a register")


Figure = tuple[str, Callable[[Trial, Trace], str]]
_INPUTS: Figure = (tr("inputs saturated"), lambda trial, _: _saturated_inputs(trial))
_FIGURES: tuple[Figure, ...] = (
    (tr("typical error"), lambda trial, _: _typical_error(trial)),
    (tr("largest error"), lambda trial, _: f"{np.abs(trial.error).max():.3g}"),
    _INPUTS,
    (tr("results saturated"), lambda trial, _: _saturated(trial)),
    (tr("scales take"), lambda trial, _: _scales_size(trial)),
    (tr("peak UB"), lambda _, trace: size_text(trace.peak("UB"))),
    (tr("peak FBuffer"), lambda _, trace: size_text(trace.peak("FBuffer"))),
    (tr("instructions"), lambda _, trace: f"{len(trace.instructions):,}"),
)


def error_shapes(trials: Sequence[Trial], area: Area) -> list[Shape]:
    width, top = (area.width - LABEL_WIDTH) / len(trials), area.y + MAP_TOP + MAP_HEIGHT + 6
    # Saturated elements have a paint of their own, and would drown all the other errors.
    worst = max(float(np.abs(t.error).max(initial=0, where=~t.saturated)) for t in trials) or 1
    shapes = _key(worst, area._replace(y=area.y + MAP_TOP))
    has_inputs = any(trial.inputs for trial in trials)
    figures = [each for each in _FIGURES if has_inputs or each is not _INPUTS]
    for index, (name, _) in enumerate(figures):
        y = top + index * ROW_HEIGHT
        shapes.append(Line(Style(ink="rule"), ((area.x, y), (area.right, y))))
        shapes.append(Label(TEXT._replace(ink="soft"), (area.x, y + ROW_HEIGHT / 2), str(name)))
    for index, trial in enumerate(trials):
        column = area._replace(x=area.x + LABEL_WIDTH + index * width, width=width)
        middle, centred = column.centre[0], TEXT._replace(align="center")
        if trial.is_chosen:
            shapes.append(
                Box(
                    Style(ink="read", line=2, layer=2),
                    column._replace(height=top - area.y + len(figures) * ROW_HEIGHT),
                )
            )
        shapes.append(
            Label(centred._replace(size=14, bold=True), (middle, area.y + 13), str(trial.title[0]))
        )
        shapes.append(Label(centred, (middle, area.y + 31), str(trial.title[1])))
        frame = Area(column.x + 7, area.y + MAP_TOP, width - 14, MAP_HEIGHT)
        if trial.run is None:
            lines = wrapped(trial.refusal, SMALL, frame.width)[: MAP_HEIGHT // 15]
            shapes += [
                Label(SMALL, (frame.x, frame.y + 8 + 15 * i), line) for i, line in enumerate(lines)
            ]
            shapes.append(Box(Style(), frame, str(trial.refusal)))
            continue
        shapes += _map(trial, worst, frame)
        for row, (_, figure) in enumerate(figures):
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
    tip = tr(
        "The error of each element, in the first {rows} rows and {columns} columns",
        rows=rows,
        columns=columns,
    )
    return [*shapes, Box(Style(ink="rule", layer=1), Area(x, area.y, width, rows * height), tip)]


def _key(worst: float, area: Area) -> list[Shape]:
    limits = [tr("up to {error:.2g}", error=worst / 2**step) for step in range(len(HEAT_PAINTS))]
    title = tr_in("numerical", "error")
    shapes: list[Shape] = [Label(TEXT._replace(ink="soft"), (area.x, area.y - 13), title)]
    for index, (paint, text) in enumerate(
        zip(("error", *HEAT_PAINTS[::-1]), (tr("saturated"), *limits), strict=True)
    ):
        y = area.y + index * 21
        style = SMALL if text_width(text, SMALL) < LABEL_WIDTH - 24 else SMALL._replace(size=10)
        shapes += [
            Box(Style(fill=paint, ink="rule"), Area(area.x + 1, y, 15, 15)),
            Label(style, (area.x + 21, y + 8), text),
        ]
    return shapes


def error_caption(trials: Sequence[Trial]) -> str:
    done = [trial for trial in trials if trial.run]
    if not done:
        return tr("None of these can run with the settings given.")
    # Errors that look equal in the table share the first place.
    lowest = _typical_error(min(done, key=_rms))
    titles = [trial.title for trial in done if _typical_error(trial) == lowest]
    best = [tr("“{method} {scales}”", method=method, scales=scales) for method, scales in titles]
    least = tr("The typical (root mean square) error is least for {best}.", best=listed(best))
    outliers = tr(
        "This src suits MX: every other group along K is {factor} times larger.",
        factor=OUTLIER_FACTOR,
    )
    has_mx = any(trial.key[0] == "MX" for trial in trials)
    return sentences(
        _negative_inputs(done[0]), least, outliers if has_mx else "", _epilogues_compared(trials)
    )


def _negative_inputs(trial: Trial) -> str:
    if not (trial.inputs and trial.inputs.negative):
        return ""
    return tr_plural(
        "uint8 needs a zero point here: {count:,} negative value of src became 0.",
        "uint8 needs a zero point here: {count:,} negative values of src became 0.",
        trial.inputs.negative,
    )


def _epilogues_compared(trials: Sequence[Trial]) -> str:
    """How far apart the two epilogues are with the chosen scales, if both ran."""
    if not (chosen := next((trial for trial in trials if trial.is_chosen), None)):
        return ""
    keys, scales = (("vector", chosen.key[1]), ("fixpipe", chosen.key[1])), chosen.title[1]
    pair = [trial.run for trial in trials if trial.run and trial.key in keys]
    if len(pair) != 2:
        return ""
    gap = np.abs(pair[0].output.astype(np.float64) - pair[1].output.astype(np.float64))
    if not gap.any():
        return tr_plural(
            "With {scales} scales, Fixpipe and the vector epilogue differ in 0 of "
            "{count:,} result.",
            "With {scales} scales, Fixpipe and the vector epilogue differ in 0 of "
            "{count:,} results.",
            gap.size,
            scales=scales,
        )
    return tr_plural(
        "With {scales} scales, Fixpipe and the vector epilogue differ in {differing:,} of "
        "{count:,} result, by at most {gap:.3g}.",
        "With {scales} scales, Fixpipe and the vector epilogue differ in {differing:,} of "
        "{count:,} results, by at most {gap:.3g}.",
        gap.size,
        scales=scales,
        differing=np.count_nonzero(gap),
        gap=gap.max(),
    )
