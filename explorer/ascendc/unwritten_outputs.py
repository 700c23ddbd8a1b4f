"""The finding for a kernel that ends with part of an `Output` unwritten."""

import re
from collections.abc import Iterable

import numpy as np

from explorer.engine.memory import UNWRITTEN
from explorer.engine.overlap import Runs
from explorer.engine.pattern import Offsets
from explorer.engine.tensor import Allocation, Tensor
from explorer.machine.reporter import Reporter
from explorer.messages import sentences, tr
from explorer.trace.findings import Finding
from explorer.trace.location import Location, SourceLine
from explorer.trace.trace import Trace
from explorer.trace.writers import NO_WRITER, element_label, last_writers

_WORKSPACE = re.compile(r"work|wksp|scratch|sync|te?mp|^(gm|usr|user)?_?ws_?(gm|addr)?$", re.I)


def report_unwritten(reporter: Reporter, outputs: Iterable[Tensor], kernel: Location) -> None:
    """A finding is on the line that wrote beside the gap or, if none did, on the kernel's."""
    trace = reporter.trace
    if any(each.severity == "error" and each.code != "hazard" for each in trace.findings):
        return  # The error may have kept a store from being made.
    for tensor in outputs:
        validity = tensor.store.span(tensor.address, tensor.end).validity
        if validity.all() or _is_workspace(trace, tensor) or _has_lost_a_tail(trace, tensor):
            continue
        # Bytes that were written with no real value have had their finding, as have excused ones.
        writers = last_writers(trace.instructions, tensor)
        is_missing = (validity[:: tensor.dtype.itemsize] == UNWRITTEN) & (writers == NO_WRITER)
        edges = np.flatnonzero(np.diff(is_missing, prepend=False, append=False))
        if not len(edges):
            continue
        beside = int(writers[edges[0] - 1 if edges[0] else edges[1] % tensor.size])
        writer = None if beside == NO_WRITER else trace.instructions[beside]
        core, location = (writer.core, writer.location) if writer else (0, _heading(trace, kernel))
        finding = _finding(tensor, edges[::2], edges[1::2], writer.index if writer else None)
        trace.finding_log.add(reporter.tallies([finding], core, location))


def _heading(trace: Trace, kernel: Location) -> Location:
    """A kernel's location is that of its opening brace, which often has a line to itself."""
    file, number, _ = kernel.line
    above = trace.sources.get(file, "").splitlines()[:number]
    found = [SourceLine(file, n, t.strip()) for n, t in enumerate(above, 1) if "__global__" in t]
    return Location(found[-1]) if found else kernel


def _is_workspace(trace: Trace, tensor: Tensor) -> bool:
    """By its name, or because the kernel reads it back."""
    return bool(_WORKSPACE.search(tensor.name)) or any(
        owner is tensor.allocation and role != "dst"
        for record in trace.instructions.records
        for owner, (role, _, _) in zip(record.allocations, record.call.operands, strict=True)
    )


def _has_lost_a_tail(trace: Trace, tensor: Tensor) -> bool:
    """Then `truncated` has named the cause."""
    targets: list[Allocation] = []
    for finding in trace.findings:
        if finding.code == "truncated" and finding.instruction is not None:
            targets += trace.instructions.records[finding.instruction].allocations
    return tensor.allocation in targets


def _finding(tensor: Tensor, firsts: Offsets, stops: Offsets, writer: int | None) -> Finding:
    count = int((stops - firsts).sum())
    message: str = tr(
        "The kernel ends with {count:,} of the {size:,} elements of {name} unwritten.",
        count=count,
        size=tensor.size,
        name=tensor.name,
    )
    message = sentences(message, _where(tensor, firsts, stops))
    hint = tr(
        "Check that the cores and tiles cover all of it, with the remainder of each division. If "
        "the gaps are meant, pass an array for {name} instead of an Output.",
        name=tensor.name,
    )
    if count == tensor.size:
        message = tr("The kernel ends without having written {name}.", name=tensor.name)
        hint = tr("Check that it comes to its stores. Pass None for an output that is not used.")
    runs = Runs(*(tensor.address + each * tensor.dtype.itemsize for each in (firsts, stops)))
    start, end = runs.span
    return Finding(
        *("unwritten", "warning", message, hint, "GM", start, end - start),
        runs=runs,
        other=writer,
        subject=tensor.allocation.identity,
    )


def _where(tensor: Tensor, firsts: Offsets, stops: Offsets) -> str:
    first, last = element_label(tensor, firsts[0]), element_label(tensor, stops[0] - 1)
    span = first if first == last else tr("{first} to {last}", first=first, last=last)
    if len(firsts) == 1:
        return tr("That is {span}.", span=span)
    return tr("The first of {count:,} gaps is {span}.", count=len(firsts), span=span)
