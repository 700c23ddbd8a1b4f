"""`sweep`: one program over many values, with the time and the room that each needs."""

import gc
import time
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from itertools import islice
from typing import Any

import numpy as np

from explorer.analysis.compare.outcome import returned_trace
from explorer.analysis.sweep.arguments import (
    Arguments,
    arguments_for,
    parameter_names,
    passed_whole_note,
)
from explorer.analysis.sweep.point import Point, point_of_exception, point_of_run
from explorer.analysis.sweep.result import Sweep
from explorer.errors import ExplorerError
from explorer.machine.supervision import supervised_by
from explorer.messages import tr
from explorer.progress import Meter, Progress
from explorer.trace.trace import SimulationError, Trace

MAX_POINTS = 10_000
MAX_GARBAGE_BYTES = 128 * 2**20
_RECORD_BYTES = 250  # roughly what a trace keeps for each instruction
_BYTES_PER_SECOND = 2**29  # roughly how fast a program can fill memory


@supervised_by(None)
def sweep(
    program: Callable[..., object], values: Iterable[Any], progress: Progress = None
) -> Sweep:
    """Run `program(value)` for each value. It returns its Machine, a run or a trace.

    A value that fails is a point with its cause, and an interrupt keeps the points so far. A dict
    sets the parameters that it names, and a tuple is unpacked for a program that requires several.
    `best` is the fastest that fits, by its estimate. `explore` and `export` plot the result.
    """
    if not callable(program):
        raise ExplorerError(
            tr(
                "sweep takes a function of one value first, not {kind}.",
                kind=type(program).__name__,
            )
        )
    values = _checked_values(values)
    calls = [arguments_for(program, value) for value in values]
    points: list[Point] = []
    garbage_bytes = 0
    meter = Meter(tr("Sweeping"), len(values), progress, tr("values"))
    with suppress(KeyboardInterrupt), meter:
        for value, arguments in zip(values, calls, strict=True):
            point, nbytes = _run(program, value, arguments)
            points.append(point)
            # A machine refers to itself, so Python might leave many of them in memory.
            if (garbage_bytes := garbage_bytes + nbytes) > MAX_GARBAGE_BYTES:
                gc.collect()
                garbage_bytes = 0
            meter.update(len(points))
    return Sweep(points, len(values), parameter_names(program, values[0], calls[0]))


def _checked_values(values: Any) -> list[Any]:
    if isinstance(values, str | bytes | Mapping) or not np.iterable(values):
        raise ExplorerError(
            tr(
                'values must be a list, such as [512, 1024] or [{{"tile": 512, "buffers": 2}}], '
                "not {kind}.",
                kind=type(values).__name__,
            )
        )
    given = list(islice(values, MAX_POINTS + 1))
    if not 0 < len(given) <= MAX_POINTS:
        raise ExplorerError(tr("sweep takes 1 to {limit:,} values.", limit=MAX_POINTS))
    if isinstance(values, set | frozenset):
        with suppress(TypeError):
            given = sorted(given)
    if isinstance(values, np.ndarray) and values.dtype != object:
        return [each.item() if each.ndim == 0 else tuple(each.tolist()) for each in given]
    return given


def _run(program: Callable[..., object], value: object, arguments: Arguments) -> tuple[Point, int]:
    """The point, and about how many bytes of memory its run took."""
    began = time.process_time()
    try:
        result = program(*arguments[0], **arguments[1])
    except SimulationError as error:
        result = error
    except Exception as error:
        point = point_of_exception(value, error, passed_whole_note(program, arguments))
        return point, int((time.process_time() - began) * _BYTES_PER_SECOND)
    last = returned_trace(result)
    traces = getattr(result, "traces", None) or [last]
    return point_of_run(value, result, traces), sum(map(_memory_bytes, traces))


def _memory_bytes(trace: Trace) -> int:
    stored = sum(store.planes.nbytes for store in trace.memory.values())
    return stored + _RECORD_BYTES * len(trace.instructions)
