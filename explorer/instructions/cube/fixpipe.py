"""Fixpipe: accumulators leave L0C as a plain matrix, and may be quantized on the way."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from explorer.engine.allocator import ceil_div
from explorer.engine.dtypes import Array, type_name
from explorer.engine.layout import Layout, packed, row_major
from explorer.engine.memory import WRITTEN, Data
from explorer.engine.moves import Move, Operand, Operation
from explorer.engine.operations import element_validity
from explorer.engine.pattern import Offsets, Pattern
from explorer.engine.tensor import Tensor
from explorer.errors import ExplorerError, choice, integer, integers
from explorer.hardware.arch import Arch
from explorer.hardware.cube import FRACTAL_ROWS, MAX_MMAD_SIZE
from explorer.instructions.call import Call
from explorer.instructions.checks import check_cube_operands, check_work, check_written_once
from explorer.instructions.copy import check_path
from explorer.instructions.cube.word import Fields, stages, unpack
from explorer.text import listed
from explorer.trace.record import struct_signature

RANGES = {
    "nSize": (0, MAX_MMAD_SIZE),
    "mSize": (0, 65535),
    "srcStride": (0, 65535),
    "dstStride": (1, 2**32 - 1),
}
STRIP_ROW_BYTES = 4 * FRACTAL_ROWS  # the unit of srcStride


class Mode(NamedTuple):
    source: str | None  # None if dst has the type of src
    targets: tuple[str, ...]
    scales: bool = True


_PER_TENSOR = {
    "DEQF16": Mode("int32", ("float16",)),
    "REQ8": Mode("int32", ("int8", "uint8")),
    "QF322B8_PRE": Mode("float32", ("int8", "uint8")),
    "QS322BF16_PRE": Mode("int32", ("bfloat16",)),
}
MODES = {
    "NoQuant": Mode(None, ("int32", "float32"), scales=False),
    "F322F16": Mode("float32", ("float16",), scales=False),
    "F322BF16": Mode("float32", ("bfloat16",), scales=False),
    **_PER_TENSOR,
    **{f"V{name}": mode for name, mode in _PER_TENSOR.items()},
}


@dataclass(frozen=True, eq=False, kw_only=True)
class FixpipeOperation(Operation):
    """Its sources are the accumulators and, in a per-channel mode, a word for each column."""

    word: int | None
    relu: bool

    def apply(self, move: Move, sources: Sequence[Data]) -> Data:
        strips, columns = _strips(move), move.dst.pattern.width // move.dst.tensor.dtype.itemsize
        values, validity = sources[0]
        sums = strips.matrix(np.ascontiguousarray(values[0]).view(move.sources[0].tensor.dtype))
        lowest, words = strips.matrix(element_validity(validity, 4)[0])[:, :columns], None
        if len(sources) > 1:
            words = np.ascontiguousarray(sources[1].values[0]).view(np.uint64)
            lowest = np.minimum(lowest, element_validity(sources[1].validity, 8))
        with np.errstate(all="ignore"):
            *_, (_, result) = stages(
                sums[:, :columns], self.fields(words), self.relu, move.dst.tensor.dtype
            )
        row = result.reshape(1, -1)
        return Data(row.view(np.uint8), lowest.reshape(1, -1).repeat(row.itemsize, axis=1))

    def fields(self, words: Array | None) -> Fields | None:
        """What drives it: these words from FBuffer, or else its own."""
        if words is None and self.word is not None:
            words = np.array([self.word], np.uint64)
        return None if words is None else unpack(words)

    def feeds(self, move: Move, source: int, positions: Offsets) -> Offsets:
        size = move.dst.tensor.dtype.itemsize
        rows, columns = np.divmod(np.unique(positions // size), move.dst.pattern.width // size)
        wanted, size = (columns, 8) if source else (_strips(move).position(rows, columns), 4)
        return (np.unique(wanted)[:, None] * size + np.arange(size)).ravel()


def _strips(move: Move) -> Layout:
    """The layout of the bytes read, in which the rows that are not wanted leave no gaps."""
    rows, read = move.dst.pattern.bursts, move.sources[0].pattern
    return packed("Nz", (rows, read.bursts * FRACTAL_ROWS), (rows, FRACTAL_ROWS))


def fixpipe(
    arch: Arch,
    tensors: dict[str, Tensor],
    params: Sequence[int],
    quant_pre: str,
    deq_scalar: int | None,
    relu: bool,
) -> Call:
    fields: dict[str, object] = {**integers("params", params, tuple(RANGES)), "reluEn": relu}
    mode = choice("quant_pre", str(quant_pre).rpartition("::")[2], MODES)
    word = _scalar_word(mode, deq_scalar, "words" in tensors)
    fields |= {"quantPre": mode} | ({} if word is None else {"deqScalar": f"0x{word:X}"})
    signature = struct_signature("Fixpipe", tuple(tensors), tuple(fields), repeat_word="")
    call = Call(arch, signature, "FIX", **tensors, **fields)
    if not (_is_supported(call, tensors) and _types_suit(call, mode) and call.in_range(RANGES)):
        return call
    if call.params["nSize"] % FRACTAL_ROWS:
        call.unconfirmed(
            f"Some of the manual's pages want Fixpipe's nSize to be a multiple of {FRACTAL_ROWS}, "
            "and others let it be anything when the result is a plain matrix, as here."
        )
    if call.params["nSize"] and call.params["mSize"]:
        dst, *sources = _operands(call)
        if check_cube_operands(call, dst, sources, src=STRIP_ROW_BYTES):
            scaled = ", scaled by {1}," if "words" in tensors else ", scaled," * (word is not None)
            drain = FixpipeOperation(f"{{0}}{scaled} goes to {{place}}", word=word, relu=relu)
            moves = [Move(drain, dst, tuple(sources))]
            check_work(call, moves)
            check_written_once(call, dst, "dstStride counts elements, and is at least nSize.")
            _check_words(call, drain)
            call.moves = moves
    return call


def _scalar_word(mode: str, deq_scalar: int | None, has_words: bool) -> int | None:
    wanted = "words" if mode.startswith("V") else "deq_scalar" if MODES[mode].scales else None
    for name, given in (("words", has_words), ("deq_scalar", deq_scalar is not None)):
        if given != (name == wanted):
            raise ExplorerError(
                f"Fixpipe in the mode {mode} {'takes no' if given else 'needs'} {name}. Modes "
                "that start with V read words from FBuffer; others that scale take deq_scalar."
            )
    return None if deq_scalar is None else integer("deq_scalar", deq_scalar, 0, 2**64 - 1)


def _is_supported(call: Call, tensors: dict[str, Tensor]) -> bool:
    homes = {"src": "L0C", "words": "FBuffer"}
    if not call.lies_in(**{role: home for role, home in homes.items() if role in tensors}):
        return False
    if tensors["dst"].buffer == "L1":
        call.not_simulated("a dst in L1, which stays in fractals", "Send it to GM.")
        return False
    return check_path(call, tensors["dst"], tensors["src"], "Fixpipe")


def _types_suit(call: Call, name: str) -> bool:
    arch, mode = call.arch, MODES[name]
    source, target = (type_name(call.params[role].dtype) for role in ("src", "dst"))
    if target not in mode.targets or source != (mode.source or target):
        suited = [
            n for n, m in MODES.items() if target in m.targets and source == (m.source or target)
        ]
        hint = f"Use {listed(suited, 'or')}." if suited else "No simulated mode does."
        call.report(
            "error", "dtype", f"Fixpipe's {name} does not turn {source} into {target}.", hint
        )
        return False
    if "words" in call.params and not call.takes_type(call.params["words"], ("uint64",)):
        return False
    if (source, target) == ("int32", "bfloat16") and not arch.cube.fixpipe_makes_bfloat16_of_int32:
        message = f"Fixpipe has the mode {name} only on A5, not on {arch.name}."
        call.report("error", "unsupported", message, "Ask for float16.")
        return False
    if target not in arch.cube.fixpipe_outputs:
        call.unconfirmed(f"No manual lists {target} as an output of Fixpipe on {arch.name}.")
    return True


def _operands(call: Call) -> list[Operand]:
    columns, rows, src_stride, pitch = (call.params[name] for name in RANGES)
    dst, src, words = call.params["dst"], call.params["src"], call.params.get("words")
    size = dst.dtype.itemsize
    written = Pattern(dst.address, columns * size, bursts=rows, burst_stride=pitch * size)
    read = Pattern(
        src.address,
        rows * STRIP_ROW_BYTES,
        bursts=ceil_div(columns, FRACTAL_ROWS),
        burst_stride=src_stride * STRIP_ROW_BYTES,
    )
    fractals = packed("Nz", (rows, columns), (FRACTAL_ROWS, FRACTAL_ROWS))
    fractals = fractals._replace(between=(FRACTAL_ROWS**2, src_stride * FRACTAL_ROWS))
    operands = [
        Operand("dst", dst, written, layout=row_major((rows, columns), pitch)),
        Operand("src", src, read, layout=fractals),
    ]
    if words is not None:
        pattern = Pattern(words.address, 8 * columns)
        operands.append(Operand("words", words, pattern, layout=row_major((1, columns), 0)))
    return operands


def _check_words(call: Call, drain: FixpipeOperation) -> None:
    """Only words that hold real values are judged: the others show up in the result."""
    arch, dst, words = call.arch, call.params["dst"], None
    if (tensor := call.params.get("words")) is not None:
        store = tensor.allocation.memory[tensor.allocation.place]
        values, validity = store.span(tensor.address, tensor.address + 8 * call.params["nSize"])
        words = values.view(np.uint64)[element_validity(validity[None], 8)[0] == WRITTEN]
    if (fields := drain.fields(words)) is None:
        return
    if (bad := ~np.isfinite(fields.scale) | (fields.scale == 0)).any():
        message = f"A quantization word of Fixpipe has the scale {fields.scale[bad][0]}."
        call.report("warning", "scale", message, "Bits 13 to 31 hold the top of a float32.")
    if dst.dtype.itemsize == 1 and (fields.signed != (dst.dtype.kind == "i")).any():
        message = (
            f"Bit 46 of a quantization word does not ask for {dst.dtype.name}, which {dst} is."
        )
        call.report("warning", "scale", message, "Set it to 1 for int8, and to 0 for uint8.")
    if dst.dtype.itemsize == 1 and (fields.offset < 0).any():
        call.unconfirmed("No source confirms negative offsets. Here the 9 bits are signed.")
    if fields.shift.any() and not arch.cube.fixpipe_shifts:
        message = f"A quantization word asks for a shift, which only A2A3 has, not {arch.name}."
        call.report("error", "unsupported", message, "Clear bit 36, and scale by a power of 2.")
    elif fields.shift.any():
        call.unconfirmed("The manual shifts by n + 1, as here, but upstream's examples by n.")
