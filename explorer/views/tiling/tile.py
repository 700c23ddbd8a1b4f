"""The tile that a core is building in UB, and the input slot that feeds it."""

from collections.abc import Sequence
from typing import NamedTuple

from explorer.engine.memory import WRITTEN, Memory
from explorer.engine.moves import Move, Operand
from explorer.engine.tensor import Allocation
from explorer.kernels.broadcast.axes import AB
from explorer.kernels.broadcast.kernel import slot_counts
from explorer.kernels.broadcast.ops import BroadcastRun
from explorer.kernels.broadcast.tiling import Tiling
from explorer.messages import tr, tr_plural
from explorer.render.cells import READ, WRITE
from explorer.render.dimensions import MatrixArea, dimension
from explorer.render.shapes import SMALL, TEXT, Area, Bands, Box, Label, Shape, Style, text_width
from explorer.render.values import Element, elements
from explorer.text import counted
from explorer.trace.record import Instruction

MAX_STRIPES = 32  # a larger tile is shown by evenly spaced samples


class Slots(NamedTuple):
    """A core's tensors in UB."""

    inputs: Sequence[Allocation]
    tiles: Sequence[Allocation]


def slots_of(run: BroadcastRun, live: Sequence[Allocation]) -> Slots:
    """The kernel allocates its input slots first, and then its tiles."""
    in_ub = [each for each in live if each.place[0] == "UB"]
    inputs, _ = slot_counts(fused=run.op == "add_with_broadcast")
    return Slots(in_ub[:inputs], in_ub[inputs:])


def tile_shapes(
    tiling: Tiling,
    slots: Slots,
    history: Sequence[Instruction],
    memory: Memory,
    area: Area,
) -> list[Shape]:
    """`history` has the instructions since the tile was begun, up to the current one."""
    moves = [move for each in history for move in each.moves[:1]]
    building = [m for m in moves if m.dst.tensor.allocation in slots.tiles and _from_ub(m)]
    slot_area, body = area._replace(height=18, width=area.width - 62), _body(area)
    height, width = tiling.axes.oriented(tiling.A2, tiling.B2)
    matrix = MatrixArea(body, range(height), range(width))
    vertical, horizontal = tiling.axes.oriented(f"A2 = {tiling.A2:,}", f"B2 = {tiling.B2:,}")
    shapes: list[Shape] = [
        Label(TEXT._replace(size=14, bold=True), (area.x - 4, 11), tr("The tile, in UB")),
        Box(Style(fill="idle", ink="rule"), body),
        *dimension(body, "top", horizontal),
        *dimension(body, "right", vertical),
    ]
    feeding = building[0].sources[0] if building else moves[0].dst if moves else None
    now = history[-1].moves[0] if history and history[-1].moves else None
    if feeding and feeding.tensor.allocation in slots.inputs:
        shapes += _input_slot(feeding, now, memory, slot_area._replace(y=area.y - 24))
    else:
        shapes.append(Box(Style(fill="idle", ink="rule"), slot_area._replace(y=area.y - 24)))
    if building:
        tile = building[0].dst.tensor.allocation
        same = [_extent(m.dst, width) for m in building if m.dst.tensor.allocation is tile]
        rows, columns = (range(max(each[axis].stop for each in same)) for axis in (0, 1))
        shapes += _stripes(tile, memory, matrix, rows, columns, tiling.axes.pattern == AB)
        shapes.append(Label(SMALL, (body.right + 11, body.y + 6), tile.name))
    for operand in now.operands if now else ():
        if operand.tensor.allocation in slots.tiles:
            style = WRITE if now and operand is now.dst else READ
            shapes.append(Box(style, matrix.area_of(*_extent(operand, width))))
    return shapes


def _body(area: Area) -> Area:
    return Area(area.x, area.y + 28, area.width - 62, area.height - 28)


def _from_ub(move: Move) -> bool:
    return len(move.sources) == 1 and move.sources[0].tensor.buffer == "UB"


def _extent(operand: Operand, width: int) -> tuple[range, range]:
    """The rows and columns of a tile that an operand spans."""
    pattern, size = operand.pattern, operand.tensor.dtype.itemsize
    origin = operand.tensor.allocation.address
    (top, left), (bottom, right) = (
        divmod((at - origin) // size, width) for at in (pattern.base, pattern.end - 1)
    )
    return range(top, bottom + 1), range(left, right + 1)


def _element_at(allocation: Allocation, memory: Memory, index: int) -> Element:
    address = allocation.address + index * allocation.dtype.itemsize
    data = memory[allocation.place].span(address, address + allocation.dtype.itemsize)
    return elements(data, allocation.dtype)[0]


def _samples(count: int) -> list[range]:
    stripes = min(count, MAX_STRIPES)
    return [range(k * count // stripes, (k + 1) * count // stripes) for k in range(stripes)]


def _stripes(
    tile: Allocation, memory: Memory, matrix: MatrixArea, rows: range, columns: range, widens: bool
) -> list[Shape]:
    """A stripe for each input value, coloured by the far end of what has been filled."""
    style = Style(ink="digit", size=11, align="center", layer=3)
    shapes: list[Shape] = []
    labels, all_fit = [], True
    for span in _samples(len(rows if widens else columns)):
        down, across = (span, columns) if widens else (rows, span)
        row, column = (span.start, columns[-1]) if widens else (rows[-1], span.start)
        element = _element_at(tile, memory, row * len(matrix.columns) + column)
        area, tip = matrix.area_of(down, across), f"{tile.name}[{row}, {column}] = {element.text}"
        shapes.append(Box(Style(fill=element.paint, layer=1), area, tip))
        # The label keeps to the half that a doubling reads, clear of the frame between the halves.
        half = (
            area._replace(width=area.width / 2) if widens else area._replace(height=area.height / 2)
        )
        if element.validity == WRITTEN:
            labels.append(Label(style, half.centre, element.brief))
            all_fit &= half.height >= 11 and text_width(element.brief, style) < half.width - 4
    return [*shapes, *labels] if all_fit else shapes


def _input_slot(feeding: Operand, now: Move | None, memory: Memory, area: Area) -> list[Shape]:
    slot = feeding.tensor.allocation
    count = slot.nbytes // slot.dtype.itemsize
    fills = tuple(_element_at(slot, memory, span.start).paint for span in _samples(count))
    tip = tr("{slot}: A12 × A2 = {size} of x", slot=slot.name, size=counted(count, "element"))
    shapes: list[Shape] = [
        Bands(Style(), area, fills),
        Box(Style(ink="rule", layer=1), area, tip),
        Label(SMALL, (area.right + 11, area.centre[1]), slot.name),
    ]
    for operand in now.operands if now else ():
        if operand.tensor.allocation is slot:
            span = MatrixArea(area, range(1), range(count)).area_of(*_extent(operand, 2**62))
            shapes.append(Box(WRITE if now and operand is now.dst else READ, span))
    return shapes


def tile_caption(run: BroadcastRun, instruction: Instruction) -> str | None:
    """What a copy, Brcb or Add does for the tile, in rows and columns."""
    if not instruction.moves:
        return None
    move = instruction.moves[0]
    dst, source = move.dst.tensor, move.sources[0].tensor
    amount = counted(move.dst.pattern.nbytes // dst.dtype.itemsize, "element")
    if instruction.name == "Add":
        return tr("Add: the tile plus its part of y goes to {dst}.", dst=dst.name)
    if source.buffer == "GM":
        start = f"{source.name}[{source.offset}]"
        return tr(
            "Copy-in: {amount}, from {start} on, go to {dst}.",
            amount=amount,
            start=start,
            dst=dst.name,
        )
    if dst.buffer == "GM":
        return _copy_out_caption(run.tiling, move)
    if instruction.name == "Brcb":
        return tr(
            "Brcb: {count:,} values from {source} each fill the first block of a row.",
            count=8 * move.repeats,
            source=source,
        )
    if source.allocation is not dst.allocation:
        return tr(
            "First row: {amount} from {source} go to {dst}.",
            amount=amount,
            source=source,
            dst=dst.name,
        )
    return _doubling_caption(run.tiling, move)


def _copy_out_caption(tiling: Tiling, move: Move) -> str:
    dst = move.dst.tensor
    row, column = divmod(dst.offset, tiling.axes.rows_and_columns[1])
    return tr(
        "Copy-out: {rows:,} × {columns:,} elements of {source} go to {dst}, "
        "from row {row:,} and column {column:,}.",
        rows=move.repeats,
        columns=move.dst.pattern.nbytes // dst.dtype.itemsize // move.repeats,
        source=move.sources[0].tensor.name,
        dst=dst.name,
        row=row,
        column=column,
    )


def _doubling_caption(tiling: Tiling, move: Move) -> str:
    rows, columns = _extent(move.dst, tiling.axes.oriented(tiling.A2, tiling.B2)[1])
    if tiling.axes.pattern == AB:
        return tr_plural(
            "Doubling: {count:,} column becomes {filled:,}, of {total:,}.",
            "Doubling: {count:,} columns become {filled:,}, of {total:,}.",
            columns.start,
            filled=columns.stop,
            total=tiling.B2,
        )
    return tr_plural(
        "Doubling: {count:,} row becomes {filled:,}, of {total:,}.",
        "Doubling: {count:,} rows become {filled:,}, of {total:,}.",
        rows.start,
        filled=rows.stop,
        total=tiling.B2,
    )
