"""The forms in which Fixpipe writes its result: row by row, column by column, or in fractals."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from explorer.engine.allocator import ceil_div
from explorer.engine.dtypes import Array, type_name
from explorer.engine.layout import packed, row_major
from explorer.engine.moves import Operand
from explorer.engine.pattern import Offsets, Pattern
from explorer.errors import choice, integers, switch
from explorer.hardware.buffers import BLOCK_BYTES
from explorer.hardware.cube import FRACTAL_ROWS
from explorer.instructions.address_rules import require_alignment
from explorer.instructions.checked_plan import CheckedPlan
from explorer.instructions.fields import Field, Limits
from explorer.instructions.params import FixpipeParamsV220
from explorer.messages import tr

CONFIGS = {"ND": "CFG_ROW_MAJOR", "DN": "CFG_COLUMN_MAJOR", "Nz": "CFG_NZ"}  # by layout
FORM_FIELDS = (
    Field("format"),
    Field("isChannelSplit"),
    Field("ndNum", Limits(0, 65535)),
    Field("srcNdStride", Limits(0, 512)),
    Field("dstNdStride", Limits(0, 65535)),
)
FINE_STRIDE_FIELDS = {
    "srcNdStride": Field("srcNdStride", Limits(0, 65535)),
    "dstNdStride": Field("dstNdStride", Limits(0, 2**32 - 1)),
}


class Form(NamedTuple):
    layout: str = "ND"
    channel_split: bool = False
    matrices: int = 1
    src_matrix_stride: int = 0  # in fractals; on A5, in rows of a fractal
    dst_matrix_stride: int = 0  # in elements


def read_form(layout: str, channel_split: bool, batch: Sequence[int]) -> Form:
    numbers = integers("batch", batch, tuple(field.name for field in FORM_FIELDS[2:])).values()
    return Form(choice("layout", layout, CONFIGS), switch("channel_split", channel_split), *numbers)


class Strips(NamedTuple):
    """A matrix stored `width` columns at a time, from the top row to the bottom.

    ND is one strip, and DN has a strip for each column. The last strip may be narrower.
    """

    rows: int
    columns: int
    width: int

    def stored(self, matrices: Array) -> Array:
        """Each matrix in that order, with zeros for what its last strip lacks."""
        count, whole = len(matrices), self.columns // self.width * self.width
        strips = matrices[..., :whole].reshape(count, self.rows, whole // self.width, self.width)
        parts = strips.transpose(0, 2, 1, 3), matrices[..., whole:]
        lacking = np.zeros((count, self.rows * (-self.columns % self.width)), matrices.dtype)
        return np.concatenate([*(part.reshape(count, -1) for part in parts), lacking], axis=1)

    def element_at(self, index: Offsets) -> tuple[Offsets, Offsets]:
        """The row and the column of the elements at these places in that order."""
        strip, within = np.divmod(index, self.rows * self.width)
        row, column = np.divmod(within, np.minimum(self.width, self.columns - strip * self.width))
        return row, strip * self.width + column


def form_suits(plan: CheckedPlan, form: Form, params: FixpipeParamsV220) -> bool:
    if problem := _why_unsupported(plan, form):
        plan.report("error", "unsupported", *problem)
        return False
    multiple = FRACTAL_ROWS // 2 if form.channel_split else FRACTAL_ROWS
    if params.n_size % multiple and form.layout == "Nz":
        message = tr(
            "Fixpipe's nSize is {size:,}, but for fractals it must be a multiple of {multiple}.",
            size=params.n_size,
            multiple=multiple,
        )
        plan.report("error", "range", message, tr("Round it up."))
        return False
    if not _has_whole_blocks_in_ub(plan, form, params.n_size):
        return False
    if form.matrices > 1 and plan.arch.name not in ("A2A3", "A5"):
        arch = plan.arch.name
        plan.unconfirmed(tr("srcNdStride is taken to count fractals on {arch}.", arch=arch))
    if params.n_size % multiple:
        plan.unconfirmed(
            tr(
                "Some of the manual's pages want Fixpipe's nSize to be a multiple of 16, and "
                "others let it be anything when the result is a plain matrix, as here."
            )
        )
    return True


def _has_whole_blocks_in_ub(plan: CheckedPlan, form: Form, columns: int) -> bool:
    dst = plan.operands["dst"]
    per_block = BLOCK_BYTES // dst.dtype.itemsize
    is_checked = plan.arch.cube.fixpipe_has_fine_strides and (dst.buffer, form.layout) == (
        "UB",
        "ND",
    )
    if is_checked and columns % per_block:
        message = tr(
            "Fixpipe's rows are {nbytes:,} bytes, but into UB they must be whole 32-byte blocks.",
            nbytes=columns * dst.dtype.itemsize,
        )
        hint = tr("Round nSize up to a multiple of {count}.", count=per_block)
        plan.report("error", "alignment", message, hint)
        return False
    return True


def _why_unsupported(plan: CheckedPlan, form: Form) -> tuple[str, str] | None:
    """A message and a hint."""
    dst, arch = plan.operands["dst"], plan.arch
    if form.layout == "DN" and not arch.cube.has_dn:
        message = tr("Fixpipe writes column by column only on A5, not on {arch}.", arch=arch.name)
        return message, tr("Swap Mmad's operands to get the transposed product.")
    can_split = (form.layout, dst.buffer, type_name(dst.dtype)) == ("Nz", "GM", "float32")
    if form.channel_split and not can_split:
        message = tr("Fixpipe splits channels only for fractals of float32 in GM.")
        return message, tr("Leave isChannelSplit off.")
    if form.layout == "Nz" and form.matrices != 1:
        return tr("Fixpipe writes fractals for one matrix at a time."), tr("Call it for each.")
    return None


def destination(plan: CheckedPlan, form: Form, params: FixpipeParamsV220) -> tuple[Strips, Operand]:
    columns, rows, _, stride = params
    dst = plan.operands["dst"]
    size = dst.dtype.itemsize
    if form.layout == "ND":
        strips, layout = Strips(rows, columns, columns), row_major((rows, columns), stride)
        pattern = Pattern(0, columns * size, bursts=rows)
    elif form.layout == "DN":
        strips, layout = Strips(rows, columns, 1), row_major((columns, rows), stride).transposed()
        pattern = Pattern(0, rows * size, bursts=columns)
    else:
        stride *= 1 if plan.arch.cube.fixpipe_has_fine_strides else BLOCK_BYTES // size
        strips = Strips(rows, columns, fractal_columns(size, form.channel_split))
        height = rows if rows % FRACTAL_ROWS else FRACTAL_ROWS  # No rows are added as padding.
        layout = packed("Nz", (rows, columns), (height, strips.width))
        layout = layout._replace(between=(height * strips.width, stride))
        pattern = _pattern_of_fractals(strips, size)
        require_alignment(plan, "dst", BLOCK_BYTES)
    pattern = pattern._replace(
        repeats=form.matrices,
        repeat_stride=form.dst_matrix_stride * size,
        burst_stride=stride * size,
    )
    # A layout cannot describe a last strip that is narrower, so such a call is drawn as bytes.
    return strips, Operand("dst", dst, pattern, layout=None if pattern.mask else layout)


def fractal_columns(element_bytes: int, channel_split: bool) -> int:
    """Two fractals of 8-bit data merge into one, and one of float32 can be split in two."""
    return BLOCK_BYTES // element_bytes if channel_split or element_bytes == 1 else FRACTAL_ROWS


def _pattern_of_fractals(strips: Strips, element_bytes: int) -> Pattern:
    rows, columns, width = strips
    pattern = Pattern(0, rows * width * element_bytes, bursts=ceil_div(columns, width))
    if columns % width == 0:
        return pattern
    return pattern._replace(mask=(b"\1" * rows * columns).ljust(pattern.row_bytes, b"\0"))


def stride_rule(form: Form) -> str:
    if form.matrices > 1:
        return tr("Choose dstStride and dstNdStride to keep the rows and the matrices apart.")
    if form.layout == "DN":
        return tr("dstStride counts elements, and is at least mSize.")
    if form.layout == "Nz":
        return tr("dstStride must hold mSize rows of a fractal. It counts blocks; on A5, elements.")
    return tr("dstStride counts elements, and is at least nSize.")
