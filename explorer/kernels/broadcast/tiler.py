"""ATVC's tiler, step by step. Each step writes down its arithmetic."""

from typing import Any

from explorer.engine.allocator import ceil_div
from explorer.engine.dtypes import element_type
from explorer.engine.limits import MAX_CORES
from explorer.errors import ExplorerError, choice, integer
from explorer.hardware.arch import Arch
from explorer.hardware.buffers import BLOCK_BYTES, BLOCKS_PER_REPEAT, KIB, MAX_REPEATS
from explorer.hardware.lookup import ArchName, get_arch
from explorer.kernels.broadcast.axes import AB, Axes, as_shape, find_axes
from explorer.kernels.broadcast.tiling import FACTORS, Tiling
from explorer.messages import tr
from explorer.text import counted

TENSORS = {"broadcast_to": 2, "add_with_broadcast": 4}
DEFAULT_BUFFERS = {"broadcast_to": 2, "add_with_broadcast": 1}
BASIC_BLOCK_STEPS_BYTES = (64 * KIB, 48 * KIB, 32 * KIB)
MAX_BRCB_ROWS = MAX_REPEATS * BLOCKS_PER_REPEAT


def down(size: int, unit: int) -> int:
    return size // unit * unit


class Derivation:
    """The tiler's results so far. A factor that the user has pinned keeps the user's value."""

    def __init__(self, pinned: dict[str, int], beyond: list[str]) -> None:
        self.pinned, self.beyond = pinned, beyond
        self.values: dict[str, Any] = {}
        self.working: dict[str, str] = {}

    def put(self, name: str, value: int, working: str) -> int:
        if name in self.pinned:
            value, working = self.pinned[name], tr("set by hand")
        self.values[name], self.working[name] = value, working
        return value


def broadcast_tiling(
    shape_in: Any,
    shape_out: Any,
    dtype: object = "float32",
    arch: ArchName = "A2A3",
    op: str = "broadcast_to",
    cores: int | None = None,
    ub_bytes: int | None = None,
    n_buffers: int | None = None,
    **factors: int,
) -> Tiling:
    """How ATVC cuts a broadcast into cores and tiles.

    Factors such as `A2=16` are taken as given, and the others are worked out around them.
    """
    axes, beyond = find_axes(as_shape("shape_in", shape_in), as_shape("shape_out", shape_out))
    kind, chip, op = element_type(dtype), get_arch(arch), choice("op", op, TENSORS)
    pinned = {
        choice(tr("factor"), n, FACTORS): integer(n, value, least=1) for n, value in factors.items()
    }
    budget = integer("cores", (chip.cores or 1) if cores is None else cores, 1, MAX_CORES)
    buffers = integer("n_buffers", DEFAULT_BUFFERS[op] if n_buffers is None else n_buffers, least=1)
    ub_bytes = _tiler_ub_bytes(chip) if ub_bytes is None else integer("ub_bytes", ub_bytes, least=1)

    per_block = BLOCK_BYTES // kind.itemsize
    derivation = Derivation(pinned, beyond + _unsupported(axes, kind.name, per_block, op))
    tile_elements = _basic_block(derivation, ub_bytes, TENSORS[op], buffers) // kind.itemsize
    _tile(derivation, axes, tile_elements, per_block)
    batch_cores = min(axes.batches, budget)
    _grid(derivation, axes, tile_elements, budget // batch_cores, batch_cores)
    notes = [
        tr(
            "a = {a:,} and b = {b:,}. A block holds u = {per_block} elements and a tile at most c "
            "= {tile_elements:,}; down(x) rounds x down to whole blocks.",
            a=axes.a,
            b=axes.b,
            per_block=per_block,
            tile_elements=tile_elements,
        )
    ]
    if cores is None and chip.cores is None:
        notes.append(tr("{arch}'s core count is unknown, so 1 is assumed.", arch=chip.name))
    return Tiling(
        axes,
        **derivation.values,
        batch_cores=batch_cores,
        working=tuple(derivation.working.items()),
        notes=tuple(notes),
        beyond_atvc=tuple(derivation.beyond),
    )


def _tiler_ub_bytes(arch: Arch) -> int:
    ub = arch.buffer("UB")
    return (ub.status != "overridden" and arch.asc_ub_bytes) or ub.capacity_bytes or 0


def _unsupported(axes: Axes, dtype: str, per_block: int, op: str) -> list[str]:
    reasons: list[str] = []
    columns = axes.rows_and_columns[1]
    if dtype not in ("float32", "int32"):
        reasons.append(tr("ATVC is documented for float32 and int32, not {dtype}.", dtype=dtype))
    if 0 < min(axes.a, axes.b) < per_block:
        shortest = min(axes.a, axes.b)
        reasons.append(
            tr(
                "ATVC refuses an axis shorter than a block: {shortest} is under {per_block}.",
                shortest=shortest,
                per_block=per_block,
            )
        )
    if op == "add_with_broadcast" and columns % per_block:
        reasons.append(
            tr(
                "Rows of {columns:,} elements are not whole blocks. ATVC's Add leaves their "
                "padding out of its count and can miss the last elements; here it is counted.",
                columns=columns,
            )
        )
    return reasons


def _basic_block(derivation: Derivation, ub_bytes: int, tensors: int, buffers: int) -> int:
    share = down(ub_bytes // (tensors * buffers), BLOCK_BYTES)
    step = next((step for step in BASIC_BLOCK_STEPS_BYTES if share > step), share)
    working = tr(
        "{ub_bytes:,} ÷ ({tensors} tensors × {buffers} buffers)",
        ub_bytes=ub_bytes,
        tensors=tensors,
        buffers=buffers,
    )
    if step != share:
        working = tr(
            "{working} = {share:,}, lowered to {kib} KiB",
            working=working,
            share=share,
            kib=step // KIB,
        )
    return derivation.put("basicBlock", step, working)


def _tile(derivation: Derivation, axes: Axes, tile_elements: int, per_block: int) -> None:
    """The last axis gets what it can, and the other gets what is left."""
    (row_name, column_name), (rows, columns) = axes.oriented("A2", "B2"), axes.rows_and_columns
    # Brcb takes 8 rows at a time, which is more than a block of a 64-bit type.
    row_unit = max(per_block, 8) if axes.pattern == AB else per_block
    widest = tile_elements // row_unit
    if widest < per_block:
        raise ExplorerError(
            tr(
                "ub_bytes leaves {tile_elements} elements for a tile, and the smallest is "
                "{row_unit} × {per_block}. Give it more, or lower n_buffers.",
                tile_elements=tile_elements,
                row_unit=row_unit,
                per_block=per_block,
            )
        )
    width = min(max(down(columns, per_block), per_block), widest)
    if width % per_block:
        derivation.beyond.append(
            tr("ATVC's tile would be {width:,} wide, which is not whole blocks.", width=width)
        )
    working = f"min(down({columns:,}), c ÷ u = {widest:,})"
    short = tr("one block, since the axis is shorter")
    width = derivation.put(
        column_name, down(width, per_block), working if columns >= per_block else short
    )

    tallest = max(down(tile_elements // width, row_unit), row_unit)
    height = min(down(rows, row_unit), tallest)
    working = f"min(down({rows:,}), down(c ÷ {width:,}) = {tallest:,})"
    if not height:
        height, working = (row_unit, short) if axes.pattern == AB else (rows, tr("the whole axis"))
    if derivation.beyond and axes.pattern == AB and height > MAX_BRCB_ROWS:
        height, working = down(MAX_BRCB_ROWS, row_unit), tr("as many rows as one Brcb can fill")
    derivation.put(row_name, height, working)


def _grid(
    derivation: Derivation, axes: Axes, tile_elements: int, cores: int, batch_cores: int
) -> None:
    """Share the tiles out. Cores go along A first, since a core along B builds its tile again."""
    a, b, a2, b2 = axes.a, axes.b, derivation.values["A2"], derivation.values["B2"]
    pinned, put = derivation.pinned, derivation.put
    a0 = pinned.get("A0") or max(min(ceil_div(a, a2), cores // pinned.get("B0", 1)), 1)
    b0 = pinned.get("B0") or max(min(ceil_div(b, b2), cores // a0), 1)
    fed = max(min(ceil_div(a, a2 * a0), tile_elements // a2), 1)
    on_a, on_b = counted(a0, "core"), counted(b0, "core")
    working: str = tr("min(⌈{a:,} ÷ ({a2:,} × {cores})⌉, c ÷ {a2:,})", a=a, a2=a2, cores=on_a)
    a12 = put("A12", fed, working)
    working = tr("⌈{a:,} ÷ ({cores} × {a2:,} × {a12:,})⌉", a=a, cores=on_a, a2=a2, a12=a12)
    a11 = put("A11", ceil_div(a, a0 * a2 * a12) or 1, working)
    working = tr("⌈{b:,} ÷ ({cores} × {b2:,})⌉", b=b, cores=on_b, b2=b2)
    b1 = put("B1", ceil_div(b, b0 * b2) or 1, working)
    per_a = put("factorACntPerCore", a11 * a12 * a2, f"{a11:,} × {a12:,} × {a2:,}")
    per_b = put("factorBCntPerCore", b1 * b2, f"{b1:,} × {b2:,}")
    # Idle cores are dropped. None is added, even if factors set by hand leave output over.
    a0 = put(
        "A0",
        min(ceil_div(a, per_a), a0),
        tr("⌈{a:,} ÷ {per_a:,}⌉, and at most {a0}", a=a, per_a=per_a, a0=a0),
    )
    b0 = put(
        "B0",
        min(ceil_div(b, per_b), b0),
        tr("⌈{b:,} ÷ {per_b:,}⌉, and at most {b0}", b=b, per_b=per_b, b0=b0),
    )
    put("factorATotalCnt", a0, "")
    put("factorBTotalCnt", b0, "")
    working = f"{a0} × {b0}"
    if batch_cores > 1:
        working = tr(
            "{working} × {batch_cores} batches at once", working=working, batch_cores=batch_cores
        )
    put("coreNum", a0 * b0 * batch_cores, working)
