"""Fixpipe's 64-bit quantization word, and the arithmetic that it drives.

bits 13 to 31   the scale: a float32 less the low 13 of its 23 mantissa bits
bits 32 to 36   a right shift of n + 1, and the bit that turns it on
bits 37 to 45   the offset, for 8-bit results
bit 46          1 for int8, 0 for uint8
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import ml_dtypes
import numpy as np
from numpy.typing import ArrayLike

from explorer.engine.dtypes import DTYPES, Array, DType, as_elements
from explorer.errors import ExplorerError, integer
from explorer.messages import tr

SCALE_BITS = 0xFFFF_E000
SHIFT_AT, SHIFT_ON_AT, OFFSET_AT, SIGNED_AT = 32, 36, 37, 46
MIN_OFFSET, MAX_OFFSET = -256, 255  # 9 bits, which is also the range before the offset


class Fields(NamedTuple):
    scale: Array
    shift: Array  # in bits; 0 if it is off
    offset: Array
    signed: Array


def fixpipe_word(
    scale: ArrayLike, offset: ArrayLike = 0, signed: bool = True, shift: int = 0
) -> Any:
    """The uint64 word for a scale, or an array of them for an array of scales or offsets."""
    scales = as_elements("scale", scale, DTYPES["float32"])
    offsets, shift = as_elements("offset", offset, DTYPES["int64"]), integer("shift", shift, 0, 16)
    if ((offsets < MIN_OFFSET) | (offsets > MAX_OFFSET)).any():
        raise ExplorerError(
            tr(
                "offset has 9 bits, so it must be {least} to {most}.",
                least=MIN_OFFSET,
                most=MAX_OFFSET,
            )
        )
    if scales.ndim and offsets.ndim and scales.shape != offsets.shape:
        raise ExplorerError(
            tr(
                "scale has shape {scales}, but offset has {offsets}.",
                scales=scales.shape,
                offsets=offsets.shape,
            )
        )
    word = scales.view(np.uint32).astype(np.int64) & SCALE_BITS
    word = word | (offsets & 0x1FF) << OFFSET_AT | int(bool(signed)) << SIGNED_AT
    if shift:
        word = word | (shift - 1) << SHIFT_AT | 1 << SHIFT_ON_AT
    return word.astype(np.uint64)


def unpack(words: Array) -> Fields:
    bits = words.view(np.int64)
    offset = bits >> OFFSET_AT & 0x1FF
    return Fields(
        scale=(bits & SCALE_BITS).astype(np.uint32).view(np.float32),
        shift=((bits >> SHIFT_AT & 0xF) + 1) * (bits >> SHIFT_ON_AT & 1),
        offset=np.where(offset > MAX_OFFSET, offset - 512, offset),
        signed=(bits >> SIGNED_AT & 1).astype(bool),
    )


def stages(
    sums: Array, word: Fields | None, relu: bool, dtype: DType
) -> Iterator[tuple[str, Array]]:
    """Each step from accumulators to stored values, with its name. The last is the result."""
    value = sums
    if relu:
        yield "relu", (value := np.where(value < 0, 0, value))
    if word and sums.dtype.kind == "i" and word.shift.any():
        shifted = (value >> word.shift).clip(-(2**15), 2**15 - 1)
        yield "shift", (value := np.where(word.shift > 0, shifted, value))
    if word:
        yield "scale", (value := value.astype(np.float32) * word.scale)
    if word and dtype.itemsize == 1:
        yield "round", (value := np.rint(np.nan_to_num(value).clip(MIN_OFFSET, MAX_OFFSET)))
        yield "offset", (value := value.astype(np.int16) + word.offset.astype(np.int16))
        least = np.where(word.signed, -128, 0).astype(np.int16)
        value = value.clip(least, least + 255)
    elif word:  # The vendor's samples saturate a scaled result. A plain one overflows, as in Cast.
        largest = float(ml_dtypes.finfo(dtype).max)
        value = np.nan_to_num(value).clip(-largest, largest)
    yield "store", value.astype(dtype)
