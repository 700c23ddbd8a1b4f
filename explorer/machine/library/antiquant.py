"""AscendAntiQuant, as A2 does it: scale × (x + offset), where x is int8 or int4.

A float16 result is worked out in float16, and a bfloat16 one in float32. Tensors of factors have
one for each column or, if the source is transposed, one for each row.
"""

from typing import Any, NamedTuple

from explorer.engine.allocator import ceil_div
from explorer.engine.dtypes import as_scalar, type_name
from explorer.engine.tensor import Tensor
from explorer.hardware.buffers import BLOCK_BYTES, BLOCKS_PER_REPEAT, MAX_REPEATS, REPEAT_BYTES
from explorer.machine.library.call import LibraryCall, per_block, pieces
from explorer.messages import tr, tr_noop

_FLOAT_BYTES, _HALF_BYTES = 4, 2
_STRIP = REPEAT_BYTES // _FLOAT_BYTES  # the columns that one repeat of float32 covers
_STRIP_BYTES_PER_ROW = REPEAT_BYTES + 2 * BLOCK_BYTES  # with a block each of offset and scale
_MAX_HALF_ROW = 4096  # from here on, a row is too long for a repeat stride
_MAX_FLOAT_ROW = MAX_REPEATS * BLOCKS_PER_REPEAT

_WIDEN = tr_noop("The integers become floating-point numbers")
_WIDEN_FACTORS = tr_noop("The bfloat16 factors become float32")
_TO_BLOCKS = tr_noop("Each row's factor fills one temporary block")
_READ_FACTORS = tr_noop("The scalar unit reads the factors for the next elements")
_OFFSET = tr_noop("Add the offset")
_SCALE = tr_noop("Multiply by the scale")
_NARROW = tr_noop("Round to bfloat16")


class Factors(NamedTuple):
    """Two numbers or two tensors. The offset may be None."""

    offset: Any
    scale: Any

    def at(self, index: int) -> "Factors":
        return Factors(*(each[index] if isinstance(each, Tensor) else each for each in self))

    def given(self) -> list[Any]:
        return [each for each in self if each is not None]


class Integers(NamedTuple):
    """The source. With int4, each of its bytes holds two elements."""

    tensor: Tensor
    per_byte: int

    @property
    def per_block(self) -> int:
        return BLOCK_BYTES * self.per_byte

    def at(self, index: int) -> "Integers":
        return self._replace(tensor=self.tensor[index // self.per_byte])

    def cast_to(
        self, call: LibraryCall, halves: Tensor, repeat: int = 1, strides: Any = None
    ) -> None:
        method = call.core.cast if self.per_byte == 1 else call.core.cast_from_int4
        call.vector(method, halves, self.tensor, "NONE", repeat=repeat, strides=strides)


def anti_quant(
    call: LibraryCall,
    dst: Tensor,
    src: Integers,
    factors: Factors,
    k: int,
    is_transposed: bool,
    groups: int,
) -> None:
    """src is [k, n], or transposed [n, k]. Along k lie `groups`, each with factors of its own."""
    call.require_type("src", src.tensor, ["int8"] if src.per_byte == 1 else ["int8", "uint8"])
    call.require_type("dst", dst, ["float16", "bfloat16"])
    count, is_half = src.tensor.size * src.per_byte, type_name(dst.dtype) == "float16"
    dst = call.operand("dst", dst, count)
    src = src._replace(tensor=call.operand("src", src.tensor, src.tensor.size))
    if not isinstance(factors.scale, Tensor):
        numbers = (
            each if each is None else as_scalar("scale", each, dst.dtype) for each in factors
        )
        _require_room_for_runs(call, is_half)
        _run(call, dst, src, Factors(*numbers), count)
        return
    call.require_multiple(tr("the source's size"), count, k)
    call.require_multiple("k", k, groups)
    n = count // k
    call.require_multiple(*(("k", k) if is_transposed else ("n", n)), src.per_block)
    factors = _checked(call, factors, dst, n * groups)
    if is_transposed:
        _by_row(call, dst, src, factors, n, k, groups)
    elif factors.offset is None:
        _row_by_row(call, dst, src, factors, k, n, groups)
    elif groups > 1:
        _refuse_groups(call)
    elif is_half:
        _half_by_column(call, dst, src, factors, k, n)
    elif call.tmp.nbytes >= _strips_bytes(k, n):
        _bfloat_by_column(call, dst, src, factors, k, n)
    else:
        _row_by_row(call, dst, src, factors, k, n, groups)


def tmp_bytes(
    shape: tuple[int, int], scales: int, is_transposed: bool, is_half: bool
) -> tuple[int, int]:
    """The most that helps, and the least that the host's function gives."""
    if is_half:
        return 0, 0
    if scales == 1:
        return shape[0] * shape[1] * _FLOAT_BYTES, 4 * REPEAT_BYTES
    nbytes = scales * _STRIP_BYTES_PER_ROW if is_transposed else _strips_bytes(shape[0], scales)
    return nbytes, nbytes


def _strips_bytes(rows: int, columns: int) -> int:
    return 2 * columns * _FLOAT_BYTES + rows * REPEAT_BYTES


def _checked(call: LibraryCall, factors: Factors, dst: Tensor, count: int) -> Factors:
    checked = factors._asdict()
    for role, tensor in checked.items():
        if tensor is not None:
            call.require_type(role, tensor, [type_name(dst.dtype)])
            checked[role] = call.operand(role, tensor, count)
    return Factors(**checked)


def _refuse_groups(call: LibraryCall) -> None:
    message = tr(
        "With these operands AscendAntiQuant takes one scale for each channel, and no groups."
    )
    call.require(False, "unsupported", message, tr("Call it once for each group."))


def _apply(
    call: LibraryCall, values: Tensor, factors: Factors, repeat: int = 1, strides: Any = None
) -> None:
    """values = (values + offset) × scale, under the stored mask."""
    core, are_tensors = call.core, isinstance(factors.scale, Tensor)
    form = {"repeat": repeat, "strides": strides}
    if factors.offset is not None:
        call.stage(_OFFSET)
        call.vector(core.add if are_tensors else core.adds, values, values, factors.offset, **form)
    call.stage(_SCALE)
    call.vector(core.mul if are_tensors else core.muls, values, values, factors.scale, **form)


# A run of consecutive elements at a time


def _require_room_for_runs(call: LibraryCall, is_half: bool, least: int = BLOCK_BYTES) -> None:
    """For bfloat16, each element of a piece takes a float32 for itself and one for a factor."""
    if not is_half:
        call.require_tmp(2 * _FLOAT_BYTES * least)


def _run(call: LibraryCall, dst: Tensor, src: Integers, factors: Factors, count: int) -> None:
    if type_name(dst.dtype) == "float16":
        call.stage(_WIDEN)
        call.count(count)
        src.cast_to(call, dst)
        _apply(call, dst, factors)
        return
    for first, length in pieces(count, call.tmp.nbytes // (2 * _FLOAT_BYTES)):
        _bfloat_run(call, dst[first], src.at(first), factors, length)


def _bfloat_run(
    call: LibraryCall, dst: Tensor, src: Integers, factors: Factors, count: int
) -> None:
    core, work = call.core, call.tmp_as("float32")
    call.stage(_WIDEN)
    call.count(count)
    _to_float(call, work, src, count)
    if isinstance(factors.scale, Tensor):
        steps = ((factors.offset, _OFFSET, core.add), (factors.scale, _SCALE, core.mul))
        for factor, purpose, method in steps:
            if factor is not None:
                call.stage(purpose)
                call.vector(core.cast, work[count], factor, "NONE")
                call.vector(method, work, work, work[count])
    else:
        _apply(call, work, Factors(*(each if each is None else float(each) for each in factors)))
    call.stage(_NARROW)
    call.vector(core.cast, dst, work, "RINT")


def _to_float(
    call: LibraryCall, work: Tensor, src: Integers, count: int, repeat: int = 1, strides: Any = None
) -> None:
    """There is no cast from int8 to float32. The float16 between lies in the result's top half."""
    halves = work.view("float16")[count]
    src.cast_to(call, halves, repeat, strides)
    with call.overlapping():
        call.vector(call.core.cast, work, halves, "NONE", repeat=repeat)


def _row_by_row(
    call: LibraryCall, dst: Tensor, src: Integers, factors: Factors, k: int, n: int, groups: int
) -> None:
    # With less, the library takes each piece of a row with the factors of the first.
    _require_room_for_runs(call, type_name(dst.dtype) == "float16", n)
    for row in range(k):
        _run(call, dst[row * n], src.at(row * n), factors.at(row // (k // groups) * n), n)


# A strip of columns at a time, with a repeat for each row


def _half_by_column(
    call: LibraryCall, dst: Tensor, src: Integers, factors: Factors, k: int, n: int
) -> None:
    call.stage(_WIDEN)
    call.count(k * n)
    src.cast_to(call, dst)
    pitch = n // per_block(dst)
    for row, rows in pieces(k, MAX_REPEATS):
        for column, lanes in pieces(n, REPEAT_BYTES // _HALF_BYTES):
            _set_strip_mask(call, rows, lanes, dst)
            strides = (1, 1, 1, pitch, pitch, 0)
            _apply(call, dst[row * n + column], factors.at(column), rows, strides)


def _set_strip_mask(call: LibraryCall, rows: int, lanes: int, values: Tensor) -> None:
    if lanes * values.dtype.itemsize == REPEAT_BYTES:
        call.count(rows * lanes)
    else:
        call.lanes(lanes)


def _bfloat_by_column(
    call: LibraryCall, dst: Tensor, src: Integers, factors: Factors, k: int, n: int
) -> None:
    call.require_tmp(_strips_bytes(k, n))
    tmp = call.tmp_as("float32")
    wide, work = Factors(tmp, tmp[n]), tmp[2 * n]
    call.stage(_WIDEN_FACTORS)
    call.count(n)
    for target, factor in zip(wide, factors, strict=True):
        call.vector(call.core.cast, target, factor, "NONE")
    for row, rows in pieces(k, MAX_REPEATS):
        for column, lanes in pieces(n, _STRIP):
            start, strides = row * n + column, (1, 1, 1, 8, 8, 0)
            _strip(
                call, dst[start], src.at(start), work, wide.at(column), (rows, lanes, n), strides
            )


def _strip(
    call: LibraryCall,
    dst: Tensor,
    src: Integers,
    work: Tensor,
    factors: Factors,
    sizes: tuple[int, int, int],
    factor_strides: tuple[int, ...],
) -> None:
    """Up to 64 columns go to `work` as float32, are scaled there, and go on to dst."""
    rows, lanes, width = sizes
    call.stage(_WIDEN)
    call.lanes(lanes)
    _to_float(call, work, src, rows * _STRIP, rows, (1, 1, 4, width // src.per_block))
    _apply(call, work, factors, rows, factor_strides)
    call.stage(_NARROW)
    strides = (1, 1, width // per_block(dst), 8)
    call.vector(call.core.cast, dst, work, "RINT", repeat=rows, strides=strides)


# A transposed source, whose rows each have their own factors


def _by_row(
    call: LibraryCall, dst: Tensor, src: Integers, factors: Factors, n: int, k: int, groups: int
) -> None:
    is_half = type_name(dst.dtype) == "float16"
    blocks_bytes = n * BLOCK_BYTES * len(factors.given())
    if is_half:
        uses_brcb = k < _MAX_HALF_ROW and call.tmp.nbytes >= blocks_bytes
    else:
        uses_brcb = k <= _MAX_FLOAT_ROW and k % _STRIP == 0
    if not uses_brcb:
        _require_room_for_runs(call, is_half)
        for index, (start, length) in enumerate(pieces(n * k, k // groups)):
            call.stage(_READ_FACTORS)
            numbers = (
                each if each is None else call.core.get_value(each, index) for each in factors
            )
            _run(call, dst[start], src.at(start), Factors(*numbers), length)
            call.barrier()
    elif groups > 1:
        _refuse_groups(call)
    else:
        call.require_multiple("n", n, BLOCKS_PER_REPEAT)
        call.require_tmp(blocks_bytes if is_half else n * _STRIP_BYTES_PER_ROW)
        (_half_by_row if is_half else _bfloat_by_row)(call, dst, src, factors, n, k)


def _to_blocks(call: LibraryCall, blocks: list[Tensor], factors: list[Tensor], n: int) -> None:
    call.stage(_TO_BLOCKS)
    call.core.set_mask_norm()
    call.core.reset_mask()
    for target, factor in zip(blocks, factors, strict=True):
        call.core.brcb(target, factor, ceil_div(n, BLOCKS_PER_REPEAT), (1, 8))
        call.barrier()


def _half_by_row(
    call: LibraryCall, dst: Tensor, src: Integers, factors: Factors, n: int, k: int
) -> None:
    call.stage(_WIDEN)
    call.count(n * k)
    src.cast_to(call, dst)
    tmp, block = call.tmp_as("float16"), per_block(dst)
    blocks = Factors(None if factors.offset is None else tmp[n * block], tmp)
    _to_blocks(call, blocks.given()[::-1], factors.given()[::-1], n)
    strides = (1, 1, 0, k // block, k // block, 1)
    for column, lanes in pieces(k, REPEAT_BYTES // _HALF_BYTES):
        is_whole = lanes * _HALF_BYTES == REPEAT_BYTES  # so counter mode takes every row at once
        for row, rows in pieces(n, n if is_whole else MAX_REPEATS):
            _set_strip_mask(call, rows, lanes, dst)
            _apply(call, dst[row * k + column], blocks.at(row * block), rows, strides)


def _bfloat_by_row(
    call: LibraryCall, dst: Tensor, src: Integers, factors: Factors, n: int, k: int
) -> None:
    tmp = call.tmp_as("float32")
    block = per_block(tmp)
    blocks = Factors(None if factors.offset is None else tmp, tmp[n * block])
    wide = blocks.at(n * block - n)  # at the end of the blocks, which Brcb fills last
    call.stage(_WIDEN_FACTORS)
    call.count(n)
    for target, factor in zip(wide.given(), factors.given(), strict=True):
        call.vector(call.core.cast, target, factor, "NONE")
    with call.overlapping():
        _to_blocks(call, blocks.given(), wide.given(), n)
    work, strides = tmp[2 * n * block], (1, 1, 0, 8, 8, 1)
    for column in range(0, k, _STRIP):
        _strip(call, dst[column], src.at(column), work, blocks, (n, _STRIP, k), strides)
