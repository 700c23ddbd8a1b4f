"""`sweep`: one program over many values, with the time and the room that each needs."""

import gc
import inspect
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any

import numpy as np

from explorer.analysis.compare.arguments import check_signature
from explorer.analysis.compare.outcome import returned_trace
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

Arguments = tuple[tuple[Any, ...], Mapping[str, Any]]


@supervised_by(None)
def sweep(
    program: Callable[..., object], values: Iterable[Any], progress: Progress = None
) -> Sweep:
    """Run `program(value)` for each value. It returns its Machine, a run or a trace.

    A value that fails is a point with its cause, and an interrupt keeps the points so far. A tuple
    or a dict is unpacked for a program that has a parameter for each item.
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
    calls = [_arguments(program, value) for value in values]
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
    return Sweep(points, len(values), _parameter_names(program, values[0], calls[0]))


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


def _arguments(program: Callable[..., object], value: Any) -> Arguments:
    """The value as it is, unless the program's parameters show that it wants the items."""
    parameters = set(_parameters(program))
    arguments: Arguments = (value,), {}
    if isinstance(value, Mapping) and all(isinstance(name, str) for name in value):
        named = parameters & set(value)
        if (named and (len(parameters) > 1 or named == set(value))) or not _accepts_one(program):
            arguments = (), value
    elif isinstance(value, tuple | list) and not _accepts_one(program):
        arguments = tuple(value), {}
    shown = ["value"] * len(arguments[0]) + [f"{name}=..." for name in arguments[1]]
    check_signature(program, f"program({', '.join(shown)})", *arguments[0], **arguments[1])
    return arguments


def _parameters(program: Callable[..., object]) -> list[str]:
    try:
        parameters = inspect.signature(program).parameters.values()
    except ValueError:  # as for some functions that are written in C
        return []
    return [p.name for p in parameters if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]


def _accepts_one(program: Callable[..., object]) -> bool:
    try:
        inspect.signature(program).bind(None)
    except (TypeError, ValueError):
        return False
    return True


def _parameter_names(
    program: Callable[..., object], value: object, arguments: Arguments
) -> Sequence[str]:
    """What to call a value, or each of its items."""
    return getattr(value, "_fields", None) or _parameters(program)[: len(arguments[0])]


def _run(program: Callable[..., object], value: object, arguments: Arguments) -> tuple[Point, int]:
    """The point, and about how many bytes of memory its run took."""
    began = time.process_time()
    try:
        result = program(*arguments[0], **arguments[1])
    except SimulationError as error:
        result = error
    except Exception as error:
        return point_of_exception(value, error), int(
            (time.process_time() - began) * _BYTES_PER_SECOND
        )
    last = returned_trace(result)
    traces = getattr(result, "traces", None) or [last]
    return point_of_run(value, result, traces), sum(map(_memory_bytes, traces))


def _memory_bytes(trace: Trace) -> int:
    stored = sum(store.planes.nbytes for store in trace.memory.values())
    return stored + _RECORD_BYTES * len(trace.instructions)
