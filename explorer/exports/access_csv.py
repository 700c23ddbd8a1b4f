"""The accesses of a range of steps, as CSV."""

from collections.abc import Iterator
from typing import BinaryIO

import numpy as np

from explorer.errors import ExplorerError
from explorer.exports.step_range import StepRange
from explorer.exports.table_csv import HasRows, as_text, csv_writer, write_table
from explorer.messages import tr
from explorer.progress import Meter
from explorer.trace.accesses import ACCESS, MAX_ROWS, access_rows, count_rows
from explorer.trace.location import file_name
from explorer.trace.record import Instruction
from explorer.views.trace_view import TraceView

COLUMNS = (*(ACCESS.names or ()), "name", "pipe", "tensor", "line")


def write_csv(part: StepRange, file: BinaryIO, meter: Meter) -> None:
    """A row for each block read or written by the instructions that the steps belong to.

    A result that is a table, such as a sweep, gives that table instead.
    """
    if isinstance(source := part.view.subject.source, HasRows):
        write_table(source, file)
        return
    if not isinstance(part.view, TraceView):
        raise ExplorerError(
            tr(
                "These steps are not those of one program, so they have no list of accesses. "
                "Export the trace of one target instead."
            )
        )
    timeline = part.view.timeline(part.by)
    (first, _), (last, within) = (timeline.locate(part.steps[end]) for end in (0, -1))
    last -= within < 0  # That step is of a fault before its instruction.
    instructions = part.view.snapshot.instructions[first : last + 1]
    operands = [operand for each in instructions for _, operand, _ in each.accesses()]
    if (count := sum(map(count_rows, operands))) > MAX_ROWS:
        raise ExplorerError(
            tr(
                "That is {count:,} accesses, and a CSV file takes up to {limit:,}. "
                "Give a shorter range of steps.",
                count=count,
                limit=MAX_ROWS,
            )
        )
    files = {each.line.file for each in instructions if not each.line.is_built_in}
    file_names = {path: as_text(file_name(path)) for path in files if len(files) > 1}
    names = [*file_names.values(), *(each.tensor.name for each in operands)]
    writer = csv_writer(file, names)
    writer.writerow((*COLUMNS, "file") if file_names else COLUMNS)
    for instruction in instructions:
        last_cells = (file_names.get(instruction.line.file, ""),) if file_names else ()
        writer.writerows(row + last_cells for row in _rows(instruction))
        meter.update(timeline.steps_of(instruction.index).stop - part.steps.start)


def _rows(instruction: Instruction) -> Iterator[tuple[object, ...]]:
    """In the order of `trace.accesses()`: by repeat, and reads before writes."""
    accesses = list(instruction.accesses())
    tables = [access_rows(instruction, o, kind, move.first_repeat) for move, o, kind in accesses]
    line = "" if instruction.line.is_built_in else instruction.line.number
    labels = [
        (instruction.name, instruction.pipe, as_text(o.tensor.name), line) for _, o, _ in accesses
    ]
    table = np.concatenate([np.empty(0, ACCESS), *tables])
    owners = np.arange(len(tables)).repeat([len(each) for each in tables])
    order = table["repeat"].argsort(kind="stable")
    for row, owner in zip(table[order].tolist(), owners[order].tolist(), strict=True):
        yield row + labels[owner]
