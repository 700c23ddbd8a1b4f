"""Close-ups that stand lane over lane, for instructions whose lanes do not simply go straight down.

Each step of a comparison, a selection, a gather or a transpose gets a small table and a sentence.
"""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from explorer.engine.memory import WRITTEN, Data
from explorer.engine.moves import Move, Operand
from explorer.engine.pattern import Offsets, bytes_of
from explorer.engine.picking import BYTE_BITS, Comparison, Pick, Selection, Transposition
from explorer.hardware.buffers import BLOCK_BYTES
from explorer.messages import tr, tr_in
from explorer.render.cells import magnified
from explorer.render.shapes import SMALL, Area, Box, Label, Shape, Style, shortened
from explorer.render.values import Element, elements
from explorer.views.captions import slice_text
from explorer.views.memory.grids import ADDRESS_WIDTH, MARGIN_WIDTH
from explorer.views.memory.packed import unpacked_elements


class Row(NamedTuple):
    label: str  # on its left
    run: tuple[Element, ...]
    note: str = ""  # on its right
    link: tuple[object, ...] = ()  # where a click leads
    faded: Sequence[int] = ()  # the lanes that play no part


class Table(NamedTuple):
    rows: list[Row]
    action: str = ""  # what the step does, if the operation's own phrase cannot say it


class Step:
    """One block of one repeat: these `positions` of dst's row, made from these rows."""

    def __init__(
        self, move: Move, repeat: int, positions: Offsets, sources: Sequence[Data]
    ) -> None:
        self.move, self.repeat, self.positions, self.sources = move, repeat, positions, sources

    @cached_property
    def result(self) -> Data:
        return self.move.operation.apply(self.move, self.sources)

    def read(self, source: int) -> Offsets:
        """The positions that it looks at. For a selection, that is more than its origin has."""
        if not isinstance(self.move.operation, Selection):
            return self.move.feeds(self.repeat, source, self.positions)
        if source < len(self.sources) - 1:
            return self.positions
        return np.unique(self.positions // self.move.dst.tensor.dtype.itemsize // BYTE_BITS)

    def row(self, operand: Operand, rows: Data, positions: Offsets) -> Row:
        """The elements at some positions of an operand's row."""
        data = Data(rows.values[0, positions], rows.validity[0, positions])
        tensor, addresses = operand.tensor, operand.pattern.addresses(self.repeat, positions)
        start, end = int(addresses[0]), int(addresses[-1]) + 1
        if operand.lane_bits:
            run, count, size = unpacked_elements(data, operand.lane_bits), end - start, 1
        else:
            run, size = elements(data, tensor.dtype), tensor.dtype.itemsize
            count = len(run)
        link = (operand.role, start, size, count) if end - start == len(positions) else ()
        return Row(tensor.name, run, slice_text(tensor, start, end), link)

    def source_row(self, source: int, positions: Offsets) -> Row:
        return self.row(self.move.sources[source], self.sources[source], positions)

    def dst_row(self) -> Row:
        return self.row(self.move.dst, self.result, self.positions)

    def scalar_row(self, lanes: int) -> Row:
        values = np.full(lanes, self.move.scalar).view(np.uint8)
        run = elements(Data(values, np.full_like(values, WRITTEN)), self.move.scalar.dtype)
        return Row(tr("scalar"), run, run[0].text)


def _of_lanes(bits: Row, lanes: Offsets) -> Row:
    """A row of whole bytes of bits, cut down to the lanes in use."""
    _, byte = np.unique(lanes // BYTE_BITS, return_inverse=True)
    run = tuple(bits.run[at] for at in byte * BYTE_BITS + lanes % BYTE_BITS)
    return bits._replace(run=run, link=bits.link if len(run) == len(bits.run) else ())


def _digits(run: Sequence[Element]) -> str:
    text = "".join(each.brief for each in run)
    return " ".join(text[start : start + BYTE_BITS] for start in range(0, len(text), BYTE_BITS))


def _comparison(step: Step) -> Table:
    operation, read = step.move.operation, step.read(0)
    assert isinstance(operation, Comparison)
    size, first, written = (
        step.move.sources[0].tensor.dtype.itemsize,
        step.source_row(0, read),
        step.dst_row(),
    )
    second = step.source_row(1, read) if len(step.sources) > 1 else step.scalar_row(len(first.run))
    bits = _of_lanes(written, read[::size] // size)
    action = tr(
        "{first} {relation} {second} gives the bits {bits} in {place}. A byte's first lane is its "
        "lowest bit, so {byte} is 0b{binary}",
        first=first.note,
        relation=operation.symbol,
        second=second.note,
        bits=_digits(bits.run),
        place=bits.note,
        byte=step.row(step.move.dst, step.result, step.positions[:1]).note,
        binary=_digits(written.run[:BYTE_BITS][::-1]),
    )
    return Table([first, second._replace(label=f"{operation.symbol} {second.label}"), bits], action)


def _selection(step: Step) -> Table:
    size, last, dst = step.move.dst.tensor.dtype.itemsize, len(step.sources) - 1, step.dst_row()
    bits = _of_lanes(step.source_row(last, step.read(last)), step.positions[::size] // size)
    first = step.source_row(0, step.positions)
    second = step.source_row(1, step.positions) if last > 1 else step.scalar_row(len(dst.run))
    action = tr(
        "the bits in {where} are {bits}, lowest first, so {place} takes {first} where a bit is "
        "1, and otherwise {second}",
        where=bits.note,
        bits=_digits(bits.run),
        place=dst.note,
        first=first.note,
        second=second.note,
    )

    def chosen_by(digit: str, row: Row) -> Row:
        faded = [lane for lane, bit in enumerate(bits.run) if bit.brief != digit]
        return row._replace(label=f"{digit}: {row.label}", faded=faded)

    return Table([bits, chosen_by("1", first), chosen_by("0", second), dst], action)


def _indices(step: Step, starts: Offsets) -> Row:
    """Which element of the first source each lane gets, given where that is in its row."""
    tensor, pattern = step.move.sources[0].tensor, step.move.sources[0].pattern
    offsets = pattern.addresses(step.repeat, starts) - tensor.allocation.address
    texts = [str(index) for index in offsets // tensor.dtype.itemsize]
    run = tuple(Element(WRITTEN, text, text, "idle") for text in texts)
    return Row(
        tr_in("source", "from"),
        run,
        tr("index in {tensor}", tensor=tensor.name),
        faded=range(len(run)),
    )


def _picked(step: Step) -> Table:
    operation, dst = step.move.operation, step.dst_row()
    assert isinstance(operation, Pick)
    size = operation.item_bytes
    items = step.positions[::size] // size
    indices = _indices(step, operation.starts[items].astype(np.int64))
    if not _has_offsets(step.move):
        return Table([indices, dst])
    entries = operation.entries[items].astype(np.int64) * operation.entry_bytes
    offsets = step.source_row(1, bytes_of(entries, operation.entry_bytes))
    source = step.move.sources[0]
    offset_bytes = source.pattern.base + int(operation.starts[items[0]]) - source.tensor.address
    offset = int(step.sources[1].values[0, entries[0] :][:4].view(np.uint32)[0])
    action = tr(
        "{entry} counts bytes, and {sum} ÷ {size} = {index}, so {first} gets element {index} of "
        "{src}, which is {value}. Each lane of {place} has its own offset",
        entry=step.source_row(1, bytes_of(entries[:1], operation.entry_bytes)).note,
        first=step.row(step.move.dst, step.result, step.positions[:size]).note,
        sum=offset if offset == offset_bytes else f"({offset_bytes - offset} + {offset})",
        size=size,
        index=offset_bytes // size,
        src=source.tensor,
        place=dst.note,
        value=dst.run[0].text,
    )
    return Table([offsets, indices, dst], action)


def _has_offsets(move: Move) -> bool:
    return len(move.sources) > 1 and not move.sources[1].lane_bits


def _transposed(step: Step) -> Table:
    operation, size = step.move.operation, step.move.dst.tensor.dtype.itemsize
    assert isinstance(operation, Transposition)
    return Table([_indices(step, operation.order[step.positions[::size]]), step.dst_row()])


def table_for(move: Move) -> tuple[int, Callable[[Step], Table] | None]:
    """The number of rows, and what makes them, if a move is shown lane over lane."""
    operation = move.operation
    if isinstance(operation, Comparison):
        return 3, _comparison
    if isinstance(operation, Selection):
        return 4, _selection
    if isinstance(operation, Pick) and operation.item_bytes < BLOCK_BYTES:
        return 2 + _has_offsets(move), _picked
    return (2, _transposed) if isinstance(operation, Transposition) else (0, None)


def row_shapes(row: Row, full: Area, lanes: int) -> list[Shape]:
    """`full` is the room for a whole block's `lanes`."""
    pitch, middle = full.width / max(lanes, len(row.run)), full.centre[1]
    area = full._replace(width=pitch * len(row.run))
    bands = magnified(area, row.run)
    fills = tuple("idle" if lane in row.faded else fill for lane, fill in enumerate(bands.fills))
    texts = tuple("" if lane in row.faded else text for lane, text in enumerate(bands.texts))
    soft = Style(ink="soft", size=bands.style.size, align="center", layer=3)
    return [
        Label(
            SMALL._replace(align="right"),
            (area.x - 7, middle),
            shortened(row.label, SMALL, ADDRESS_WIDTH - 8),
        ),
        bands._replace(fills=fills, texts=texts),
        *(
            Label(soft, (area.x + (lane + 0.5) * pitch, middle), text)
            for lane, text in enumerate(bands.texts)
            if text and lane in row.faded
        ),
        Box(Style(), area, link=row.link),
        Label(SMALL, (full.right + 6, middle), shortened(row.note, SMALL, MARGIN_WIDTH - 3)),
    ]
