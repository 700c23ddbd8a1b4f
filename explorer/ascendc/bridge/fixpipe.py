"""Fixpipe from C++: its two structs, the bare DataCopy from L0C, and the registers of that."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from explorer.ascendc.bridge.cube import Fields, cube_call, required
from explorer.ascendc.bridge.kernel_core import KernelCore
from explorer.engine.allocator import round_up
from explorer.engine.tensor import Tensor
from explorer.hardware.buffers import BLOCK_BYTES
from explorer.instructions.cube.fixpipe import MODES
from explorer.instructions.cube.fixpipe_form import fractal_columns
from explorer.instructions.params import FixpipeParamsV220
from explorer.messages import tr

LAYOUTS = ("Nz", "ND", "DN")  # in the order of CO2Layout
ONE_MATRIX = (1, 0, 0)
WORD_BYTES = 8
FBUFFER_UNIT_BYTES = 128  # a copy of this many suits FBuffer on every chip


class Fixpipe(NamedTuple):
    """One call, with its strides in the units of the core's own architecture."""

    dst: Tensor
    src: Tensor
    mode: str
    sizes: FixpipeParamsV220
    layout: str
    relu: bool
    channel_split: bool
    unit_flag: int
    batch: Fields

    @property
    def needs_words(self) -> bool:
        return self.mode.startswith("V")

    @property
    def needs_word(self) -> bool:
        return MODES[self.mode].scales and not self.needs_words


@cube_call("fixpipe_with_setup")
def _fixpipe(
    core: KernelCore,
    dst: Tensor,
    src: Tensor,
    table: Tensor | None,
    mode: str,
    word: Any,
    sizes: Fields,
    options: Fields,
    batch: Fields,
    has_other_relu: bool,
) -> None:
    if has_other_relu:
        core.not_simulated(tr("Fixpipe with preReluMode or preClipReluMode"))
    elif batch[3] != 1:
        core.not_simulated(tr("Fixpipe with a srcNzC0Stride other than 1"))
    else:
        _with_setup(core, _read(dst, src, mode, sizes, options, batch[:3]), table, word)


@cube_call("copy_from_l0c")
def _copy_from_l0c(
    core: KernelCore,
    dst: Tensor,
    src: Tensor,
    mode: str,
    sizes: Fields,
    options: Fields,
    has_extras: bool,
) -> None:
    call = _read(dst, src, mode, sizes, options, ONE_MATRIX)
    if has_extras or options[1] > 1:
        core.not_simulated(tr("DataCopy with clipReluPre, eltWiseOp or a reluPre above 1"))
    elif _is_simulated(core, call):
        if call.layout == "ND":
            call = call._replace(batch=required(core, "SetFixpipeNz2ndFlag", "DataCopy"))
        word = required(core, "SetFixpipePreQuantFlag", "DataCopy") if call.needs_word else None
        words = required(core, "SetFixPipeConfig", "DataCopy") if call.needs_words else None
        is_a5 = core.arch.cube.fixpipe_has_fine_strides
        _issue(core, _in_elements(call) if is_a5 else call, word, words)


@cube_call("set_fixpipe_word")
def _set_word(core: KernelCore, word: Any) -> None:
    core.registers["SetFixpipePreQuantFlag"] = word


@cube_call("set_fixpipe_words")
def _set_words(core: KernelCore, words: Tensor) -> None:
    if words.buffer != "L0C":  # which a program passes only to clear unit flags
        core.registers["SetFixPipeConfig"] = words


@cube_call("set_fixpipe_batch")
def _set_batch(core: KernelCore, batch: Fields) -> None:
    core.registers["SetFixpipeNz2ndFlag"] = batch


def _read(
    dst: Tensor, src: Tensor, mode: str, sizes: Fields, options: Fields, batch: Fields
) -> Fixpipe:
    layout, relu, channel_split, unit_flag = LAYOUTS[options[0]], *options[1:]
    # Fractals go one matrix at a time, and the strides between matrices mean nothing for one.
    batch = ONE_MATRIX if layout == "Nz" or batch[0] == 1 else batch
    form = (layout, bool(relu), bool(channel_split), unit_flag, batch)
    return Fixpipe(dst, src, mode, FixpipeParamsV220(*sizes), *form)


def _in_elements(call: Fixpipe) -> Fixpipe:
    """The bare DataCopy counts a dstStride between fractals in blocks, also on A5."""
    per_block = BLOCK_BYTES // call.dst.dtype.itemsize if call.layout == "Nz" else 1
    return call._replace(sizes=call.sizes._replace(dst_stride=call.sizes.dst_stride * per_block))


def _is_simulated(core: KernelCore, call: Fixpipe) -> bool:
    if call.mode not in MODES:
        core.not_simulated(tr("Fixpipe in the mode {mode}", mode=call.mode))
    elif call.unit_flag:
        core.not_simulated(tr("Fixpipe with a unitFlag"))
    elif call.dst.buffer == "UB" and core.arch.path("L0C", "UB"):
        core.not_simulated(tr("Fixpipe into a vector core's UB"))
    else:
        return True
    return False


def _with_setup(core: KernelCore, call: Fixpipe, table: Tensor | None, word: Any) -> None:
    """Unlike the bare DataCopy, Fixpipe sets the registers itself, and then bars its own pipe."""
    if not _is_simulated(core, call):
        return
    if call.layout == "ND":
        _set_batch(core, call.batch)
    if call.needs_word:
        _set_word(core, word)
    if table is None:
        core.pipe_barrier("FIX")
        words = required(core, "SetFixPipeConfig", "Fixpipe") if call.needs_words else None
        _issue(core, call, word if call.needs_word else None, words)
    elif call.needs_words:
        _issue_with_table(core, call, table)
    else:
        message = tr(
            "Fixpipe is given a table of scales, which {mode} does not use.", mode=call.mode
        )
        hint = tr("Leave the table out, or choose a quantPre that starts with V.")
        core.fault("error", "unsupported", message, hint)


def _issue_with_table(core: KernelCore, call: Fixpipe, table: Tensor) -> None:
    for first_column, part in _parts(core, call):
        if first_column:
            core.pipe_barrier("FIX")
        words = _load_words(core, table[first_column], part.sizes.n_size)
        core.pipe_barrier("FIX")
        _issue(core, part, None, words)


def _parts(core: KernelCore, call: Fixpipe) -> Iterator[tuple[int, Fixpipe]]:
    """The call, cut into as many columns as FBuffer has words for; and the first of each part."""
    columns, rows, src_stride, dst_stride = call.sizes
    width = (core.arch.capacity("FBuffer") or FBUFFER_UNIT_BYTES) // WORD_BYTES
    size = call.dst.dtype.itemsize
    for first in range(0, columns, width):
        dst_offset = first * (1 if call.layout == "ND" else dst_stride)
        if call.layout == "Nz":
            unit = 1 if core.arch.cube.fixpipe_has_fine_strides else BLOCK_BYTES // size
            dst_offset = first // fractal_columns(size, call.channel_split) * dst_stride * unit
        sizes = FixpipeParamsV220(min(width, columns - first), rows, src_stride, dst_stride)
        yield (
            first,
            call._replace(dst=call.dst[dst_offset], src=call.src[first * src_stride], sizes=sizes),
        )


def _load_words(core: KernelCore, table: Tensor, count: int) -> Tensor:
    nbytes = round_up(count * WORD_BYTES, FBUFFER_UNIT_BYTES)
    words = core.tensor_at("FBuffer", "deqTensor", 0, nbytes, table.dtype)
    core.data_copy(words, table, nbytes // table.dtype.itemsize)
    _set_words(core, words)
    return words


def _issue(core: KernelCore, call: Fixpipe, word: Any, words: Tensor | None) -> None:
    core.fixpipe(
        *(call.dst, call.src, call.sizes, call.mode),
        deq_scalar=word,
        words=words,
        relu=call.relu,
        layout=call.layout,
        channel_split=call.channel_split,
        batch=call.batch,
    )
