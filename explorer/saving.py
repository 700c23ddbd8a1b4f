"""`save` and `load`: a trace in a file, with what a built-in run adds to it for its views."""

from dataclasses import fields
from os import PathLike
from pathlib import Path
from typing import Any

from explorer.engine.tensor import Tensor
from explorer.instructions.families import make_plan
from explorer.kernels.broadcast.axes import Axes
from explorer.kernels.broadcast.kernel import Placement
from explorer.kernels.broadcast.ops import BroadcastRun
from explorer.kernels.broadcast.tiling import Tiling
from explorer.kernels.quantized.run import QuantizedRun
from explorer.machine.supervision import supervised_by
from explorer.paths import as_path
from explorer.trace.saving import archive
from explorer.trace.saving.reader import trace_from
from explorer.trace.saving.values import from_json, to_json
from explorer.trace.saving.writer import contents_of
from explorer.trace.trace import Trace, trace_of

_EXAMPLE = "bug.trace"
_QUANTIZED_FIELDS = ("title", "tile", "host_work", "purposes")


def save(source: object, path: str | PathLike[str]) -> Path:
    """Write a trace, or that of a run, a Machine or an error, to a file that `load` opens.

    The file has the program's inputs, and the text of its source files.
    """
    trace, target = trace_of(source), as_path(path, _EXAMPLE)
    contents = contents_of(trace)
    run = source if isinstance(source, BroadcastRun | QuantizedRun) else trace.run
    contents.tables["run"] = run and _run_to_json(run)
    archive.write(target, contents)
    return target


@supervised_by(None)
def load(path: str | PathLike[str]) -> Trace:
    """The trace in a file that `save` wrote. Loading runs no code from the file."""
    with archive.reading(as_path(path, _EXAMPLE)) as contents:
        trace = trace_from(contents, make_plan)
        trace.run = contents.tables["run"] and _run_from_json(contents.tables["run"], trace)
    return trace


def _run_to_json(run: BroadcastRun | QuantizedRun) -> dict[str, Any]:
    result = [event.allocation for event in run.trace.lifetimes].index(run.result.allocation)
    if isinstance(run, QuantizedRun):
        details = {name: to_json(getattr(run, name)) for name in _QUANTIZED_FIELDS}
        return {"kind": "quantized", "result": result, **details}
    tiling = _fields_to_json(run.tiling) | {"axes": _fields_to_json(run.tiling.axes)}
    details = {"op": run.op, "tiling": tiling, "placements": run.placements}
    return {"kind": "broadcast", "result": result, **details}


def _fields_to_json(value: Tiling | Axes) -> dict[str, Any]:
    return {field.name: to_json(getattr(value, field.name)) for field in fields(value)}


def _run_from_json(row: dict[str, Any], trace: Trace) -> BroadcastRun | QuantizedRun:
    result: Tensor = trace.lifetimes[row["result"]].allocation.tensor(trace.memory)
    if row["kind"] == "quantized":
        details = {name: from_json(row[name]) for name in _QUANTIZED_FIELDS}
        return QuantizedRun(output=result.numpy(), result=result, trace=trace, **details)
    axes = Axes(**_fields_from_json(row["tiling"].pop("axes")))
    placements = tuple(Placement(*each) for each in row["placements"])
    tiling = Tiling(axes, **_fields_from_json(row["tiling"]))
    return BroadcastRun(row["op"], trace, tiling, result, placements)


def _fields_from_json(row: dict[str, Any]) -> dict[str, Any]:
    return {name: from_json(value) for name, value in row.items()}
