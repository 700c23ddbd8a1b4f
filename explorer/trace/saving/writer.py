"""From a trace to what its file holds."""

from collections.abc import Hashable
from typing import Any

import numpy as np

from explorer.engine.dtypes import type_name
from explorer.engine.tensor import Allocation
from explorer.trace.findings import OCCURRENCE, Finding
from explorer.trace.location import Location
from explorer.trace.plan import Call
from explorer.trace.saving.archive import Contents
from explorer.trace.saving.checksum import checksum
from explorer.trace.saving.columns import OPERAND, RECORD, ROWS_AT_A_TIME
from explorer.trace.saving.values import file_to_json, line_to_json, to_json
from explorer.trace.trace import Trace

FINDING_FIELDS = (
    *("code", "severity", "message", "hint", "buffer", "address", "nbytes", "core"),
    *("instruction", "position", "other", "other_pipe", "count", "unsimulated", "refused", "call"),
)


class Numbering(dict[Any, int]):
    """Gives each distinct thing the next number, so that a file holds it once."""

    def __missing__(self, key: Any) -> int:
        return self.setdefault(key, len(self))


class AllocationTable:
    def __init__(self) -> None:
        self.rows: list[dict[str, Any]] = []
        self.preloads: list[Any] = []
        self._numbers = Numbering()

    def number(self, each: Allocation) -> int:
        # A queue lends the same bytes over and over, and one row serves for all those loans.
        layout = (each.name, each.place, each.address, each.dtype, each.shape)
        key: Hashable = (layout, each.queue, each.allocated_at) if each.queue else each
        if (number := self._numbers[key]) == len(self.rows):
            self.rows.append(self._row(each))
        return number

    def _row(self, each: Allocation) -> dict[str, Any]:
        row = {name: to_json(getattr(each, name)) for name in ("name", "place", "address", "shape")}
        row |= {
            "dtype": type_name(each.dtype),
            "allocated_at": each.allocated_at,
            "queue": each.queue,
        }
        row |= {"limit": each.limit, "fresh": each.fresh, "freed_on_line": each.freed_on_line}
        if each.preload is None:
            return row
        is_one_value = each.preload.strides == (0,)
        values = np.ascontiguousarray(each.preload[:1] if is_one_value else each.preload)
        self.preloads.append(values.reshape(-1).view(np.uint8).data)
        return row | {"preloaded": values.size}


def contents_of(trace: Trace) -> Contents:
    calls, locations, allocations = Numbering(), Numbering(), AllocationTable()
    lifetimes = [[at, allocations.number(each), begins] for at, each, begins in trace.lifetimes]
    records, operands = bytearray(), bytearray()
    for start in range(0, len(trace.instructions), ROWS_AT_A_TIME):
        record_rows = []
        operand_rows: list[tuple[int, int, int]] = []
        for instruction in trace.instructions[start : start + ROWS_AT_A_TIME]:
            call, core, location, owners, spans, scalar, element, is_simulated = instruction.record
            flags = (is_simulated, scalar is not None)
            value = b"" if scalar is None else scalar.tobytes()
            record_rows.append((calls[call], locations[location], core, *flags, value, element))
            addresses = instruction.plan.unpack_spans(spans)
            numbers = map(allocations.number, owners)
            operand_rows += zip(numbers, addresses, addresses[len(owners) :], strict=False)
        records += np.array(record_rows, RECORD).tobytes()
        operands += np.array(operand_rows, OPERAND).tobytes()
    tables = {
        "arch": {"npu_arch": trace.arch.npu_arch, "buffers": to_json(trace.arch.buffers)},
        "cores": trace.cores,
        "sync": trace.sync,
        "cube_cores": trace.cube_cores,
        "core_syncs": trace.core_syncs,
        "stuck_cores": trace.stuck_cores,
        "launch_edges": trace.core_order.launch_edges,
        "calls": list(map(_call, calls)),
        "locations": list(map(_location, locations)),
        "sources": {file_to_json(file): text for file, text in trace.sources.items()},
        "allocations": allocations.rows,
        "lifetimes": lifetimes,
        "peak_bytes": to_json(list(trace.peak_bytes.items())),
        "findings": list(map(_finding, trace.findings)),
        "checksum": checksum(trace.memory),
    }
    return Contents(tables, bytes(records), bytes(operands), allocations.preloads)


def _call(call: Call) -> dict[str, Any]:
    return {
        "opcode": call.opcode,
        "operands": [[role, buffer, type_name(dtype)] for role, buffer, dtype in call.operands],
        "arguments": call.arguments,
        "state": call.state._asdict(),
    }


def _location(location: Location) -> dict[str, Any]:
    lines = [line_to_json(line) for line in (location.line, *location.callers)]
    library = {"library": location.library} if location.library else {}
    return {"lines": lines, "functions": location.functions, **library}


def _finding(finding: Finding) -> dict[str, Any]:
    lines = [finding.line, *finding.callers] if finding.line else []
    return {name: to_json(getattr(finding, name)) for name in FINDING_FIELDS} | {
        "lines": list(map(line_to_json, lines)),
        "later": list(OCCURRENCE.iter_unpack(finding.later)),
        "runs": finding.runs and [each.tolist() for each in finding.runs],
    }
