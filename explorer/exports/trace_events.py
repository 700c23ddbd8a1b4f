"""An estimate as a file of trace events, which Perfetto and chrome://tracing open.

A core is a process and a pipe is a thread, under the names that msprof's simulator gives them.
"""

import json
from collections.abc import Iterator
from itertools import chain
from typing import Any, BinaryIO

import numpy as np

from explorer.analysis.time.estimate import Estimate
from explorer.engine.dtypes import Array
from explorer.engine.limits import MAX_CORES
from explorer.errors import ExplorerError
from explorer.hardware.vector import PIPES
from explorer.messages import tr
from explorer.progress import Meter, Progress
from explorer.trace.location import file_name

THREAD_NAMES = {"S": "SCALAR", "V": "VECTOR", "M": "CUBE", "FIX": "FIXP"}
Event = dict[str, Any]


def write_trace_events(estimate: Estimate, file: BinaryIO, progress: Progress) -> None:
    if not estimate.known:
        raise ExplorerError(estimate.summary)
    about = {"estimate": estimate.table().title, "summary": estimate.summary}
    about |= {each.code: each.message for each in estimate.caveats}
    other_data = json.dumps({key: str(text) for key, text in about.items()})
    file.write(f'{{"displayTimeUnit":"ns","otherData":{other_data},"traceEvents":['.encode())
    title = tr("Exporting {format}", format="JSON")
    with Meter(title, len(estimate.core), progress, tr("steps")) as meter:
        events = chain(_names(estimate), _slices(estimate, meter), _arrows(estimate))
        for number, event in enumerate(events):
            file.write(b",\n" if number else b"\n")
            file.write(json.dumps(event, separators=(",", ":")).encode())
    file.write(b"\n]}\n")


def _lane(core: int, pipe: int) -> Event:
    """Perfetto takes the id 0 for the idle process, and wants every thread's id to differ."""
    return {"pid": int(core) + 1, "tid": MAX_CORES + 1 + int(core) * len(PIPES) + int(pipe)}


def _names(estimate: Estimate) -> Iterator[Event]:
    for core in np.unique(estimate.core).tolist():
        kind = "cubecore" if core in estimate.cube_cores else "veccore"
        process = {"ph": "M", "pid": _lane(core, 0)["pid"]}
        yield process | {"name": "process_name", "args": {"name": f"core{core}.{kind}"}}
        yield process | {"name": "process_sort_index", "args": {"sort_index": core}}
    for core, pipe in sorted(set(zip(estimate.core.tolist(), estimate.pipe.tolist(), strict=True))):
        thread, name = {"ph": "M", **_lane(core, pipe)}, THREAD_NAMES.get(PIPES[pipe], PIPES[pipe])
        yield thread | {"name": "thread_name", "args": {"name": name}}
        yield thread | {"name": "thread_sort_index", "args": {"sort_index": pipe}}


def _slices(estimate: Estimate, meter: Meter) -> Iterator[Event]:
    """One for each instruction. A flag or a barrier takes no time."""
    starts, ends = _in_ns(estimate.start_us), _in_ns(_slice_ends_us(estimate))
    stalls = {int(stall["instruction"]): stall for stall in estimate.stalls}
    critical = set(estimate.critical_path.tolist())
    for index, (start_ns, end_ns) in enumerate(zip(starts, ends, strict=True)):
        instruction = estimate.trace.instructions[index]
        line = instruction.line
        details = {"instruction": index, "call": str(instruction), "code": line.text}
        details |= {"line": f"{file_name(line.file)}:{line.number}", "critical": index in critical}
        if index in stalls:
            details["stall"] = str(estimate.stall_text(stalls[index]))
        yield {
            "ph": "X",
            "name": instruction.name + instruction.plan.template_argument,
            "cat": "work" if estimate.is_work[index] else "sync",
            "ts": start_ns / 1000,
            "dur": (end_ns - start_ns) / 1000,
            **_lane(instruction.core, estimate.pipe[index]),
            "args": details,
        }
        meter.update(index)


def _slice_ends_us(estimate: Estimate) -> Array:
    """Slices of a thread may not overlap, so one ends early if its pipe has started the next."""
    work = np.flatnonzero(estimate.is_work)
    work = work[np.lexsort((estimate.pipe[work], estimate.core[work]))]
    is_followed = (np.diff(estimate.core[work]) == 0) & (np.diff(estimate.pipe[work]) == 0)
    first, second, ends = work[:-1][is_followed], work[1:][is_followed], estimate.end_us.copy()
    ends[first] = np.minimum(ends[first], estimate.start_us[second])
    return ends


def _arrows(estimate: Estimate) -> Iterator[Event]:
    """Each end belongs to the slice that starts there."""
    starts = _in_ns(estimate.start_us)
    for number, (source, target, kind, _, _) in enumerate(estimate.arrows.tolist()):
        flow = {"name": kind, "cat": kind, "id": number}
        for index, phase in ((source, {"ph": "s"}), (target, {"ph": "f", "bp": "e"})):
            lane = _lane(estimate.core[index], estimate.pipe[index])
            yield flow | phase | lane | {"ts": starts[index] / 1000}


def _in_ns(times_us: Array) -> list[int]:
    """Perfetto counts whole nanoseconds, and must see slices meet where they do."""
    return list(map(round, (times_us * 1000).tolist()))
