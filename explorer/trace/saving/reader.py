"""From what a file holds to a trace. The file may be from anyone, so its numbers are checked."""

import re
from collections.abc import Callable, Iterator, Sequence
from io import BytesIO
from typing import Any

import numpy as np

from explorer.engine.dtypes import DTYPES
from explorer.engine.executors.general import extents
from explorer.engine.limits import MAX_CORES, MAX_GM_BYTES, MAX_INSTRUCTIONS, MAX_OVERRUN_BYTES
from explorer.engine.overlap import Runs
from explorer.engine.tensor import Allocation
from explorer.hardware.arch import Arch, Buffer
from explorer.hardware.buffers import BUFFERS, REGISTER
from explorer.hardware.lookup import get_arch
from explorer.messages import tr
from explorer.trace.core_order import CoreSync
from explorer.trace.findings import OCCURRENCE, Finding, Tally
from explorer.trace.lifetimes import Lifetime
from explorer.trace.location import LibraryStep, Location
from explorer.trace.plan import Call, CoreState, Plan
from explorer.trace.record import Record
from explorer.trace.replay import Replay
from explorer.trace.saving.archive import Contents
from explorer.trace.saving.checksum import checksum
from explorer.trace.saving.columns import OPERAND, RECORD, ROWS_AT_A_TIME
from explorer.trace.saving.values import file_from_json, from_json, line_from_json, require
from explorer.trace.saving.writer import FINDING_FIELDS
from explorer.trace.trace import SYNC_MODES, Trace


def trace_from(contents: Contents, make_plan: Callable[[Arch, Call], Plan]) -> Trace:
    tables = contents.tables
    require(type(tables["cores"]) is int and 1 <= tables["cores"] <= MAX_CORES)
    trace = Trace(_arch(tables["arch"]), tables["cores"], make_plan)
    preloads = BytesIO(contents.preloads[0])
    allocations = [_allocation(trace, row, preloads) for row in tables["allocations"]]
    trace.instructions.records += _records(trace, contents, allocations)
    count = len(trace.instructions)
    trace.lifetimes += (
        Lifetime(at, allocations[n], begins) for at, n, begins in tables["lifetimes"]
    )
    positions = [0, *(event.position for event in trace.lifetimes), count]
    require(count <= MAX_INSTRUCTIONS and positions == sorted(positions))
    trace.peak_bytes.update(
        {place: int(nbytes) for place, nbytes in from_json(tables["peak_bytes"])}
    )
    for file, text in tables.get("sources", {}).items():  # Earlier releases saved none.
        require(isinstance(text, str))
        trace.sources[file_from_json(file)] = text
    _add_core_syncs(trace, tables)
    findings = [_finding(trace, row) for row in tables["findings"]]

    replay = Replay(trace.instructions, trace.lifetimes)
    replay.seek(count)
    trace.memory.update(replay.memory)
    if checksum(trace.memory) != tables["checksum"]:
        findings.append(_other_bytes(count))
    trace.finding_log.add({n: Tally(each, each.count) for n, each in enumerate(findings)})
    trace.close_findings()
    return trace


def _add_core_syncs(trace: Trace, tables: dict[str, Any]) -> None:
    """Earlier releases saved none."""
    trace.sync = tables.get("sync", "auto")
    require(trace.sync in SYNC_MODES)
    trace.cube_cores = tables.get("cube_cores", 0)
    require(type(trace.cube_cores) is int and 0 <= trace.cube_cores <= trace.cores)
    count = len(trace.instructions)
    trace.stuck_cores = _numbers_below(trace.cores, tables.get("stuck_cores", ()))
    trace.core_order.launch_edges = _numbers_below(count + 1, tables.get("launch_edges", ()))
    for sets, waits in tables.get("core_syncs", ()):
        trace.core_syncs.append(CoreSync(_numbers_below(count, sets), _numbers_below(count, waits)))


def _numbers_below(limit: int, numbers: Sequence[Any]) -> list[int]:
    require(all(type(each) is int and 0 <= each < limit for each in numbers))
    return list(numbers)


def _arch(row: dict[str, Any]) -> Arch:
    arch, overrides = get_arch(row["npu_arch"]), {}
    for buffer in (Buffer(*fields) for fields in row["buffers"]):
        if buffer.status == "overridden":
            overrides[buffer.name] = buffer.capacity_bytes
        if buffer.alignment_bytes != arch.alignment(buffer.name):
            overrides[f"{buffer.name}_align"] = buffer.alignment_bytes
    return get_arch(arch, **overrides)  # type: ignore[arg-type]


def _allocation(trace: Trace, row: dict[str, Any], preloads: BytesIO) -> Allocation:
    fields: dict[str, Any] = {
        name: from_json(value) for name, value in row.items() if name != "preloaded"
    }
    fields["dtype"] = DTYPES[row["dtype"]]
    each = Allocation(**fields)
    buffer, core = each.place
    numbers = (core, each.address, each.limit, each.allocated_at, *each.shape)
    require(isinstance(each.name, str) and all(type(n) is int and n >= 0 for n in numbers))
    require(buffer in (*BUFFERS, REGISTER) and core < trace.cores)
    require(each.limit <= MAX_GM_BYTES + MAX_OVERRUN_BYTES)
    require(each.end <= each.limit or (buffer != "GM" and "preloaded" not in row))
    if "preloaded" in row:
        values = np.frombuffer(preloads.read(row["preloaded"] * each.dtype.itemsize), each.dtype)
        each.preload = np.broadcast_to(values, each.nbytes // each.dtype.itemsize)
    return each


def _records(
    trace: Trace, contents: Contents, allocations: Sequence[Allocation]
) -> Iterator[Record]:
    calls = list(map(_call, contents.tables["calls"]))
    locations = list(map(_location, contents.tables["locations"]))
    operands, reaches = _rows(contents.operands, OPERAND), {}
    for number, line, core, is_simulated, has_scalar, value, element in _rows(
        contents.records, RECORD
    ):
        call = calls[number]
        plan: Plan = trace.instructions.plans[call]
        rows = [row for _, row in zip(call.operands, operands, strict=False)]
        owners = tuple(allocations[row[0]] for row in rows)
        spans = plan.pack_spans(*(row[1] for row in rows), *(row[2] for row in rows))
        scalar = np.frombuffer(value, call.operands[0][2])[0] if has_scalar else None
        require(core < trace.cores)
        if is_simulated:
            if number not in reaches:
                reaches[number] = _reaches(plan)
            for slot, reach in reaches[number]:
                # A mask may leave a pattern's last blocks unused, and those can lie far off.
                end = rows[slot][1] + reach + (0 if slot else element)
                require(end <= owners[slot].limit + 2 * MAX_OVERRUN_BYTES)
        yield Record(call, core, locations[line], owners, spans, scalar, element, is_simulated)


def _rows(data: bytes, dtype: np.dtype[Any]) -> Iterator[Any]:
    table = np.frombuffer(data, dtype)
    for start in range(0, len(table), ROWS_AT_A_TIME):
        yield from table[start : start + ROWS_AT_A_TIME].tolist()


def _reaches(plan: Plan) -> list[tuple[int, int]]:
    """How far each operand goes, or how many bytes it goes over if that is more."""
    work = sum(move.repeats * move.operands[0].pattern.row_bytes for move in plan.moves)
    spans = extents(plan.moves, plan.roles)
    return [(slot, end if slot else max(end, work)) for slot, (_, end) in spans.items()]


def _call(row: dict[str, Any]) -> Call:
    operands = tuple((role, buffer, DTYPES[name]) for role, buffer, name in row["operands"])
    state = CoreState(**{name: from_json(value) for name, value in row["state"].items()})
    return Call(row["opcode"], operands, from_json(row["arguments"]), state)


def _location(row: dict[str, Any]) -> Location:
    line, *callers = map(line_from_json, row["lines"])
    library = _library_step(*row["library"]) if "library" in row else None
    return Location(line, tuple(callers), tuple(map(str, row["functions"])), library)


def _library_step(name: object, purpose: object, is_last: object) -> LibraryStep:
    """A brace in a message's id would open a hole."""
    return LibraryStep(str(name), re.sub("[{}]", "", str(purpose)), bool(is_last))


def _finding(trace: Trace, row: dict[str, Any]) -> Finding:
    lines, count = tuple(map(line_from_json, row["lines"])), len(trace.instructions)
    finding = Finding(
        **{name: from_json(row[name]) for name in FINDING_FIELDS},
        line=lines[0] if lines else None,
        callers=lines[1:],
        later=b"".join(OCCURRENCE.pack(*each) for each in row["later"]),
        runs=row["runs"] and Runs(*np.array(row["runs"], np.int64)),
    )
    for each in finding.occurrences():
        require(each.position in range(count + 1) and each.core in range(trace.cores))
        require(each.instruction is None or each.instruction in range(count))
    return finding


def _other_bytes(position: int) -> Finding:
    message = tr("Worked out again here, some bytes differ from those of the run that was saved.")
    hint = tr(
        "Another NumPy or processor can change the last bits of Exp, Ln or Mmad, and a later "
        "release may have corrected an instruction. The other findings are those of the saved run."
    )
    return Finding("unconfirmed", "note", message, hint, position=position)
