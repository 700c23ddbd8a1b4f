"""What the time view says: above the lanes, under them, and in the caption of a step."""

from collections.abc import Iterator, Sequence

import numpy as np

from explorer.analysis.time.estimate import Estimate
from explorer.analysis.time.wording import time_text
from explorer.engine.allocator import ceil_div
from explorer.hardware.vector import PIPES
from explorer.messages import sentences, tr
from explorer.render.chart_shapes import STYLES
from explorer.render.legend import legend_places
from explorer.render.scene import WIDTH
from explorer.render.shapes import (
    SMALL,
    TEXT,
    Area,
    Box,
    Label,
    Shape,
    Style,
    arrow,
    shortened,
    wrapped,
)
from explorer.trace.record import Instruction
from explorer.views.time.runs import Runs
from explorer.views.time.ub_row import UB_ROW_HEIGHT, ub_row

MARGIN, LANES_LEFT = 4, 104
LINE_HEIGHT, TITLE_HEIGHT, SHARES_HEIGHT, CAVEAT_HEIGHT = 17, 21, 22, 15
MAX_SHARES_IN_ROW, MAX_NAME_WIDTH, METER_WIDTH, CORNER_WIDTH = 4, 200, 44, 200
_TITLE, _CAVEAT = TEXT._replace(size=15, bold=True), SMALL._replace(ink="warning")
_TEXT_WIDTH = WIDTH - 2 * MARGIN


def heading(runs: Runs, number: int, top: float) -> tuple[list[Shape], float]:
    """A run's duration, its bottleneck and its pipes' shares, and where they end."""
    estimate, title = runs.estimates[number], _title(runs, number)
    shapes: list[Shape] = [
        Label(_TITLE, (MARGIN, top + 10), shortened(title, _TITLE, _TEXT_WIDTH - CORNER_WIDTH))
    ]
    top += TITLE_HEIGHT
    for line in wrapped(estimate.summary, TEXT, _TEXT_WIDTH):
        shapes.append(Label(TEXT, (MARGIN, top + 8), line))
        top += LINE_HEIGHT
    rows = ceil_div(len(estimate.shares), MAX_SHARES_IN_ROW)
    shapes += _shares(estimate, top)
    top += rows * SHARES_HEIGHT
    if runs.shows_ub:
        return shapes + ub_row(estimate.trace, MARGIN, LANES_LEFT, top), top + UB_ROW_HEIGHT
    return shapes, top


def corner(estimate: Estimate, page_name: str, top: float) -> Label:
    """Beside the title: which core of which chip."""
    arch, clock = estimate.trace.arch.name, estimate.clock_mhz
    chip = tr("{arch} at {clock:,g} MHz", arch=arch, clock=clock) if clock else arch
    text = tr("{page}, {chip}", page=page_name, chip=chip) if page_name else chip
    return Label(
        SMALL._replace(align="right"),
        (WIDTH - MARGIN, top + 10),
        shortened(text, SMALL, CORNER_WIDTH),
    )


def _title(runs: Runs, number: int) -> str:
    estimate, first = runs.estimates[number], runs.estimates[0]
    names = [shortened(name, _TITLE, MAX_NAME_WIDTH) for name in runs.names]
    name, time = names[number], estimate.duration_text
    if not estimate.known:
        return tr("{name}: no estimate", name=name)
    if not name:
        return tr("An estimated {time}", time=time)
    if not (number and estimate.duration_us and first.duration_us):
        return tr("{name}: an estimated {time}", name=name, time=time)
    ratio = first.duration_us / estimate.duration_us
    if round(ratio, 2) == 1:
        return tr("{name}: an estimated {time}, about the same", name=name, time=time)
    if ratio > 1:
        return tr(
            "{name}: an estimated {time}, {ratio:,.2f} times as fast as {first}",
            name=name,
            time=time,
            ratio=ratio,
            first=names[0],
        )
    return tr(
        "{name}: an estimated {time}, {ratio:,.2f} times as long as {first}",
        name=name,
        time=time,
        ratio=1 / ratio,
        first=names[0],
    )


def _shares(estimate: Estimate, top: float) -> Iterator[Shape]:
    pitch = (WIDTH - LANES_LEFT) / MAX_SHARES_IN_ROW
    if estimate.shares:
        text = tr("busy (mean)") if estimate.trace.cores > 1 else tr("time busy")
        yield Label(SMALL, (MARGIN, top + 10), shortened(text, SMALL, LANES_LEFT - MARGIN - 2))
    for index, share in enumerate(estimate.shares):
        row, column = divmod(index, MAX_SHARES_IN_ROW)
        x, y = LANES_LEFT + column * pitch, top + row * SHARES_HEIGHT + 10
        meter = Area(x, y - 5, METER_WIDTH, 10)
        tip = tr(
            "{pipe} is busy for an estimated {time}, as a mean over the cores that work.",
            pipe=share.pipe,
            time=time_text(share.busy_us),
        )
        yield Box(Style(), Area(x, y - 9, pitch - 8, 18), tip)
        yield Box(Style(fill=share.pipe), meter._replace(width=METER_WIDTH * share.ratio))
        yield Box(Style(ink="rule", layer=1), meter)
        style = TEXT._replace(size=12, align="right", bold=share.pipe == estimate.bottleneck)
        yield Label(style, (meter.right + 42, y), _percent(share.ratio))
        yield Label(SMALL, (meter.right + 47, y), f"{share.name}_ratio")


def _percent(ratio: float) -> str:
    return "<1%" if 0 < ratio < 0.005 else f"{ratio:.0%}"


def legend(y: float) -> Iterator[Shape]:
    names = (tr("stall"), tr("latency"), tr("flag"), tr("critical path"))
    places = list(legend_places(names, Area(MARGIN, y - 6, 20, 12), indent=5, gap=15))
    stall, latency, flag, critical = (swatch for swatch, _ in places)
    work = STYLES["work"]._replace(fill="MTE2")
    yield Box(STYLES["stall"], stall)
    yield Box(work, latency._replace(width=8))
    yield Box(work, Area(latency.x + 8, y + 2, 12, 4))
    yield from arrow(STYLES["flag"], (flag.x, y), (flag.right, y))
    yield Box(STYLES["critical"], critical._replace(y=y - 2, height=4))
    yield from (label for _, label in places)


def caveat_lines(runs: Runs) -> list[str]:
    """One that does not hold for every run starts with the names of those for which it does."""
    holders: dict[str, list[str]] = {}
    for name, estimate in zip(runs.names, runs.estimates, strict=True):
        for caveat in estimate.caveats:
            holders.setdefault(str(caveat.message), []).append(
                shortened(name, _CAVEAT, MAX_NAME_WIDTH)
            )
    texts = (
        text if len(names) == len(runs.names) else tr("{names}: {text}", names=names, text=text)
        for text, names in holders.items()
    )
    return wrapped(sentences(*texts), _CAVEAT, _TEXT_WIDTH)


def caveats(lines: Sequence[str], top: float) -> Iterator[Shape]:
    for index, line in enumerate(lines):
        yield Label(_CAVEAT, (MARGIN, top + CAVEAT_HEIGHT * (index + 0.5)), line)


class Captions:
    """What an estimate has to say of each instruction."""

    def __init__(self, estimate: Estimate) -> None:
        self._estimate, stalls = estimate, estimate.stalls
        self._is_critical = np.zeros(len(estimate.start_us), bool)
        self._is_critical[estimate.critical_path] = True
        self._stall_rows = np.full(len(estimate.start_us), -1)
        rows, has_wait = np.arange(len(stalls)), stalls["through"] >= 0
        self._stall_rows[stalls["instruction"]] = rows
        self._stall_rows[stalls["through"][has_wait]] = rows[has_wait]

    def of(self, instruction: Instruction) -> str:
        estimate, index, name = self._estimate, instruction.index, instruction.name
        start_us, pipe = estimate.start_us[index], PIPES[estimate.pipe[index]]
        when = tr(
            "{pipe} passes {name} at an estimated {start:,.3f} µs.",
            pipe=pipe,
            name=name,
            start=start_us,
        )
        if estimate.is_work[index]:
            when = tr(
                "{name} starts on {pipe} at {start:,.3f} µs, and takes an estimated {time}.",
                name=name,
                pipe=pipe,
                start=start_us,
                time=time_text(estimate.end_us[index] - start_us),
            )
        row = self._stall_rows[index]
        return sentences(
            when,
            estimate.stall_text(estimate.stalls[row]) if row >= 0 else "",
            tr("It is on the critical path.") if self._is_critical[index] else "",
        )
