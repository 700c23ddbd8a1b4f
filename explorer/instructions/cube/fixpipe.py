"""Fixpipe: accumulators leave L0C as a plain matrix, and may be quantized on the way."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from explorer.engine.allocator import ceil_div
from explorer.engine.dtypes import Array, type_name
from explorer.engine.layout import Layout, packed, row_major
from explorer.engine.memory import WRITTEN
from explorer.engine.moves import Move, Operand, Operation
from explorer.engine.operations import as_lanes, element_validity
from explorer.engine.pattern import Bytes, Offsets, Pattern
from explorer.engine.tensor import Tensor
from explorer.errors import ExplorerError, choice, integer, switch
from explorer.hardware.cube import FRACTAL_ROWS
from explorer.instructions.address_rules import (
    check_if_simulated,
    limit_work,
    require_cube_operands,
    require_written_once,
)
from explorer.instructions.checked_plan import CheckedPlan, PlacedCall
from explorer.instructions.cube.word import Fields, stages, unpack
from explorer.instructions.definition import Definition, Family
from explorer.instructions.fields import Field, fields_of, whole_numbers
from explorer.instructions.operand_rules import has_path, lies_in, takes_type
from explorer.instructions.params import FixpipeParamsV220
from explorer.messages import sentences, tr, tr_noop
from explorer.text import listed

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

    def compute(self, move: Move, sources: Sequence[Bytes]) -> Bytes:
        sums, *words = (lanes[0] for lanes in as_lanes(move, sources))
        fields = self.fields(words[0] if words else None)
        *_, (_, result) = stages(_wanted(move, sums), fields, self.relu, move.dst.tensor.dtype)
        return result.reshape(1, -1).view(np.uint8)

    def propagate(self, move: Move, sources: Sequence[Bytes]) -> Bytes:
        lowest = _wanted(move, element_validity(sources[0], 4)[0])
        if len(sources) > 1:
            lowest = np.minimum(lowest, element_validity(sources[1], 8))
        return lowest.reshape(1, -1).repeat(move.dst.tensor.dtype.itemsize, axis=1)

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


def _wanted(move: Move, elements: Array) -> Array:
    """The matrix that goes to dst, out of the elements read."""
    columns = move.dst.pattern.width // move.dst.tensor.dtype.itemsize
    return _strips(move).matrix(elements)[:, :columns]


def _fixpipe(plan: CheckedPlan) -> None:
    *sizes, relu, mode, word = plan.call.arguments
    params = FixpipeParamsV220(*sizes)
    if word is not None:
        plan.params["deqScalar"] = f"0x{word:X}"
    if not (_is_supported(plan) and _types_suit(plan, mode) and plan.is_within_limits()):
        return
    if params.n_size % FRACTAL_ROWS:
        plan.unconfirmed(
            tr(
                "Some of the manual's pages want Fixpipe's nSize to be a multiple of 16, and "
                "others let it be anything when the result is a plain matrix, as here."
            )
        )
    if not (params.n_size and params.m_size):
        return
    dst, *sources = _operands(plan, params)
    plan.moves = [Move(FixpipeOperation(_phrase(plan), word=word, relu=relu), dst, tuple(sources))]
    require_cube_operands(plan, [*sources, dst], src=STRIP_ROW_BYTES)
    limit_work(plan)
    require_written_once(plan, tr("dstStride counts elements, and is at least nSize."))
    plan.is_always_checked |= "words" in plan.roles
    check_if_simulated(plan, _check_words)


def _phrase(plan: CheckedPlan) -> str:
    if "words" in plan.roles:
        return tr_noop("{first}, scaled by {second}, goes to {place}")
    if "deqScalar" in plan.params:
        return tr_noop("{first}, scaled, goes to {place}")
    return tr_noop("{first} goes to {place}")


def _is_supported(plan: CheckedPlan) -> bool:
    homes = {"src": "L0C", "words": "FBuffer"}
    if not lies_in(plan, **{role: home for role, home in homes.items() if role in plan.roles}):
        return False
    if plan.operands["dst"].buffer == "L1":
        message = tr("Fixpipe is not simulated for a dst in L1, which stays in fractals.")
        plan.not_simulated(message, tr("Send it to GM."))
        return False
    return has_path(plan, carrier="Fixpipe")


def _types_suit(plan: CheckedPlan, mode: str) -> bool:
    arch = plan.arch
    source, target = (type_name(plan.operands[role].dtype) for role in ("src", "dst"))
    suited = [n for n, m in MODES.items() if target in m.targets and source == (m.source or target)]
    if mode not in suited:
        message = tr(
            "Fixpipe's {mode} does not turn {source} into {target}.",
            mode=mode,
            source=source,
            target=target,
        )
        hint = (
            tr("Use {modes}.", modes=listed(suited, "or"))
            if suited
            else tr("No simulated mode does.")
        )
        plan.report("error", "dtype", message, hint)
        return False
    if "words" in plan.roles and not takes_type(plan, "words", ("uint64",)):
        return False
    if (source, target) == ("int32", "bfloat16") and not arch.cube.fixpipe_makes_bfloat16_of_int32:
        message = tr(
            "Fixpipe has the mode {mode} only on A5, not on {arch}.", mode=mode, arch=arch.name
        )
        plan.report("error", "unsupported", message, tr("Ask for float16."))
        return False
    if target not in arch.cube.fixpipe_outputs:
        plan.unconfirmed(
            tr(
                "No manual lists {type} as an output of Fixpipe on {arch}.",
                type=target,
                arch=arch.name,
            )
        )
    return True


def _operands(plan: CheckedPlan, params: FixpipeParamsV220) -> list[Operand]:
    columns, rows, src_stride, pitch = params
    dst, src, words = plan.operands["dst"], plan.operands["src"], plan.operands.get("words")
    size = dst.dtype.itemsize
    written = Pattern(0, columns * size, bursts=rows, burst_stride=pitch * size)
    read = Pattern(
        base=0,
        width=rows * STRIP_ROW_BYTES,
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
        pattern = Pattern(0, 8 * columns)
        operands.append(Operand("words", words, pattern, layout=row_major((1, columns), 0)))
    return operands


def _real_words(call: PlacedCall) -> Array | None:
    """Only words that hold real values are judged: the others show up in the result."""
    if (tensor := call.tensors.get("words")) is None:
        return None
    end = tensor.address + 8 * call.plan.arguments["nSize"]
    values, validity = tensor.memory[tensor.allocation.place].span(tensor.address, end)
    words: Array = values.view(np.uint64)
    return words.compress(element_validity(validity[None], 8)[0] == WRITTEN)


def _check_words(call: PlacedCall) -> None:
    arch, dst, operation = call.plan.arch, call.tensors["dst"], call.plan.moves[0].operation
    assert isinstance(operation, FixpipeOperation)
    if (fields := operation.fields(_real_words(call))) is None:
        return
    if (bad := ~np.isfinite(fields.scale) | (fields.scale == 0)).any():
        message = tr(
            "A quantization word of Fixpipe has the scale {scale}.", scale=fields.scale[bad][0]
        )
        call.report("warning", "scale", message, tr("Bits 13 to 31 hold the top of a float32."))
    if dst.dtype.itemsize == 1 and (fields.signed != (dst.dtype.kind == "i")).any():
        message = tr(
            "Bit 46 of a quantization word does not ask for {type}, which {dst} is.",
            type=dst.dtype.name,
            dst=dst,
        )
        call.report("warning", "scale", message, tr("Set it to 1 for int8, and to 0 for uint8."))
    if dst.dtype.itemsize == 1 and (fields.offset < 0).any():
        call.unconfirmed(tr("No source confirms negative offsets. Here the 9 bits are signed."))
    if fields.shift.any() and not arch.cube.fixpipe_shifts:
        message = tr(
            "A quantization word asks for a shift, which only A2A3 has, not {arch}.", arch=arch.name
        )
        call.report("error", "unsupported", message, tr("Clear bit 36, and scale by a power of 2."))
    elif fields.shift.any():
        call.unconfirmed(tr("The manual shifts by n + 1, as here, but upstream's examples by n."))


_FIELDS = (*fields_of(FixpipeParamsV220), Field("reluEn"), Field("quantPre"), Field("deqScalar"))
FIXPIPE = Definition("Fixpipe", "FIX", ("dst", "src", "words", _FIELDS), _fixpipe, loop=None)


class Fixpipe(Family):
    def fixpipe(
        self,
        dst: Tensor,
        src: Tensor,
        params: FixpipeParamsV220 | Sequence[int],
        quant_pre: str = "NoQuant",
        *,
        deq_scalar: int | None = None,
        words: Tensor | None = None,
        relu: bool = False,
    ) -> None:
        """Send accumulators out of L0C, row by row. `params` is (nSize, mSize, srcStride,
        dstStride): srcStride is the rows of src rounded up to 16, and dstStride is in elements.

        A `quant_pre` such as "REQ8" takes one word in `deq_scalar`, and one such as "VREQ8" a word
        for each column in `words`, in FBuffer. `ex.fixpipe_word` makes them.
        """
        tensors = self._operands(dst=dst, src=src, **({} if words is None else {"words": words}))
        sizes = whole_numbers("params", params, FixpipeParamsV220)
        mode = choice("quant_pre", str(quant_pre).rpartition("::")[2], MODES)
        word = _scalar_word(mode, deq_scalar, words is not None)
        self._issue(FIXPIPE, tensors, (*sizes, switch("relu", relu), mode, word))


def _scalar_word(mode: str, deq_scalar: int | None, has_words: bool) -> int | None:
    wanted = "words" if mode.startswith("V") else "deq_scalar" if MODES[mode].scales else None
    for name, given in (("words", has_words), ("deq_scalar", deq_scalar is not None)):
        if given != (name == wanted):
            problem = tr("Fixpipe in the mode {mode} needs {name}.", mode=mode, name=name)
            if given:
                problem = tr("Fixpipe in the mode {mode} takes no {name}.", mode=mode, name=name)
            rule = tr(
                "Modes that start with V read words from FBuffer; others that scale take "
                "deq_scalar."
            )
            raise ExplorerError(sentences(problem, rule))
    return None if deq_scalar is None else integer("deq_scalar", deq_scalar, 0, 2**64 - 1)
