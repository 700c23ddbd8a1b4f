"""Fixpipe: accumulators leave L0C, and may be quantized on the way."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from explorer.engine.allocator import ceil_div
from explorer.engine.dtypes import Array, type_name
from explorer.engine.layout import packed, row_major
from explorer.engine.memory import WRITTEN
from explorer.engine.moves import Move, Operand, Operation
from explorer.engine.operations import as_lanes, element_validity
from explorer.engine.pattern import Bytes, Offsets, Pattern, bytes_of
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
from explorer.instructions.cube.fixpipe_form import (
    CONFIGS,
    FINE_STRIDE_FIELDS,
    FORM_FIELDS,
    Form,
    Strips,
    destination,
    form_suits,
    read_form,
    stride_rule,
)
from explorer.instructions.cube.word import Fields, stages, unpack
from explorer.instructions.definition import Definition, Family
from explorer.instructions.fields import Field, fields_of, whole_numbers
from explorer.instructions.operand_rules import has_path, lies_in, report_absent, takes_type
from explorer.instructions.params import FixpipeParamsV220
from explorer.messages import sentences, tr, tr_noop
from explorer.text import listed

STRIP_ROW_BYTES = 4 * FRACTAL_ROWS  # the unit of srcStride

_SCALE_HINT = tr("Bits 13 to 31 hold the top of a float32, which must be finite and not subnormal.")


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
    strips: Strips  # the order of dst's row
    ignores_shift: bool = False

    def compute(self, move: Move, sources: Sequence[Bytes]) -> Bytes:
        sums, *words = as_lanes(move, sources)
        fields = self.fields(words[0][0] if words else None)
        *_, (_, result) = stages(self._matrices(sums), fields, self.relu, move.dst.tensor.dtype)
        return self.strips.stored(result).view(np.uint8)

    def propagate(self, move: Move, sources: Sequence[Bytes]) -> Bytes:
        lowest = self._matrices(element_validity(sources[0], 4))
        if len(sources) > 1:
            lowest = np.minimum(lowest, element_validity(sources[1][:1], 8))
        return self.strips.stored(lowest).repeat(move.dst.tensor.dtype.itemsize, axis=1)

    def _matrices(self, elements: Array) -> Array:
        """By repeat, row and column, out of the elements read."""
        rows, columns, _ = self.strips
        strips = elements.reshape(len(elements), -1, rows, FRACTAL_ROWS)
        return strips.transpose(0, 2, 1, 3).reshape(len(elements), rows, -1)[..., :columns]

    def fields(self, words: Array | None) -> Fields | None:
        """What drives it: these words from FBuffer, or else its own."""
        if words is None and self.word is not None:
            words = np.array([self.word], np.uint64)
        if words is None:
            return None
        fields = unpack(words)
        return fields._replace(shift=fields.shift * 0) if self.ignores_shift else fields

    def feeds(self, move: Move, source: int, positions: Offsets) -> Offsets:
        rows, columns = self.strips.element_at(
            np.unique(positions // move.dst.tensor.dtype.itemsize)
        )
        read = packed("Nz", self.strips[:2], (self.strips.rows, FRACTAL_ROWS))
        wanted, size = (columns, 8) if source else (read.position(rows, columns), 4)
        return bytes_of(np.unique(wanted) * size, size)


def _fixpipe(plan: CheckedPlan) -> None:
    *sizes, relu, mode, word = plan.call.arguments[: len(_FIELDS)]
    params, form = FixpipeParamsV220(*sizes), Form(*plan.call.arguments[len(_FIELDS) :])
    if word is not None:
        plan.params["deqScalar"] = f"0x{word:X}"
    if form.layout != "ND":
        plan.template_argument = f"<{CONFIGS[form.layout]}>"
    plan.params.pop("format", None)
    if plan.arch.cube.fixpipe_has_fine_strides:
        plan.fields = {n: FINE_STRIDE_FIELDS.get(n, field) for n, field in plan.fields.items()}
    if not (_is_supported(plan, form) and _types_suit(plan, mode) and plan.is_within_limits()):
        return
    if not (form_suits(plan, form, params) and params.n_size and params.m_size and form.matrices):
        return
    strips, dst = destination(plan, form, params)
    sources = _sources(plan, form, params)
    operation = FixpipeOperation(
        _phrase(plan),
        word=word,
        relu=relu,
        strips=strips,
        ignores_shift=plan.arch.cube.fixpipe_shift == "ignored",
    )
    plan.moves = [Move(operation, dst, sources)]
    require_cube_operands(plan, [*sources, dst], src=STRIP_ROW_BYTES)
    limit_work(plan)
    require_written_once(plan, stride_rule(form))
    plan.is_always_checked |= "words" in plan.roles
    check_if_simulated(plan, _check_words)


def _phrase(plan: CheckedPlan) -> str:
    if "words" in plan.roles:
        return tr_noop("{first}, scaled by {second}, goes to {place}")
    if "deqScalar" in plan.params:
        return tr_noop("{first}, scaled, goes to {place}")
    return tr_noop("{first} goes to {place}")


def _is_supported(plan: CheckedPlan, form: Form) -> bool:
    homes = {"src": "L0C", "words": "FBuffer"}
    if not lies_in(plan, **{role: home for role, home in homes.items() if role in plan.roles}):
        return False
    dst = plan.operands["dst"]
    if dst.buffer == "L1" and (form.layout != "Nz" or dst.dtype.itemsize > 2):
        message = tr("Fixpipe into L1 is simulated only for fractals of 8-bit and 16-bit types.")
        plan.not_simulated(message, tr("Send it to GM."))
        return False
    if plan.arch.cube.lacks_fixpipe:
        report_absent(plan, tr("There, DataCopy takes accumulators from L0C to UB."))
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


def _sources(plan: CheckedPlan, form: Form, params: FixpipeParamsV220) -> tuple[Operand, ...]:
    columns, rows, src_stride, _ = params
    matrix_unit_rows = 1 if plan.arch.cube.fixpipe_has_fine_strides else FRACTAL_ROWS
    read = Pattern(
        base=0,
        width=rows * STRIP_ROW_BYTES,
        repeats=form.matrices,
        repeat_stride=form.src_matrix_stride * matrix_unit_rows * STRIP_ROW_BYTES,
        bursts=ceil_div(columns, FRACTAL_ROWS),
        burst_stride=src_stride * STRIP_ROW_BYTES,
    )
    fractals = packed("Nz", (rows, columns), (FRACTAL_ROWS, FRACTAL_ROWS))
    fractals = fractals._replace(between=(FRACTAL_ROWS**2, src_stride * FRACTAL_ROWS))
    src = Operand("src", plan.operands["src"], read, layout=fractals)
    if (words := plan.operands.get("words")) is None:
        return (src,)
    pattern = Pattern(0, 8 * columns, form.matrices)
    return src, Operand("words", words, pattern, layout=row_major((1, columns), 0))


def _real_words(call: PlacedCall) -> Array | None:
    """Only words that hold real values are judged: the others show up in the result."""
    if (tensor := call.tensors.get("words")) is None:
        return None
    end = tensor.address + 8 * call.plan.arguments["nSize"]
    values, validity = tensor.memory[tensor.allocation.place].span(tensor.address, end)
    words: Array = values.view(np.uint64)
    return words.compress(element_validity(validity[None], 8)[0] == WRITTEN)


def _check_words(call: PlacedCall) -> None:
    dst, operation = call.tensors["dst"], call.moves[0].operation
    assert isinstance(operation, FixpipeOperation)
    if (fields := replace(operation, ignores_shift=False).fields(_real_words(call))) is None:
        return
    is_tiny = np.abs(fields.scale) < np.finfo(np.float32).smallest_normal
    if (bad := ~np.isfinite(fields.scale) | is_tiny).any():
        message = tr(
            "A quantization word of Fixpipe has the scale {scale}.", scale=fields.scale[bad][0]
        )
        call.report("warning", "scale", message, _SCALE_HINT)
    if dst.dtype.itemsize == 1 and (fields.signed != (dst.dtype.kind == "i")).any():
        message = tr(
            "Bit 46 of a quantization word does not ask for {type}, which {dst} is.",
            type=dst.dtype.name,
            dst=dst,
        )
        call.report("warning", "scale", message, tr("Set it to 1 for int8, and to 0 for uint8."))
    if dst.dtype.itemsize == 1 and (fields.offset < 0).any():
        call.unconfirmed(tr("No source confirms negative offsets. Here the 9 bits are signed."))
    if fields.shift.any():
        _report_shift(call)


def _report_shift(call: PlacedCall) -> None:
    arch, hint = call.plan.arch, tr("Clear bit 36, and scale by a power of 2.")
    if arch.cube.fixpipe_shift == "ignored":
        message = tr("A quantization word asks for a shift, which {arch} ignores.", arch=arch.name)
        call.report("warning", "scale", message, hint)
    elif arch.cube.fixpipe_shift == "absent":
        message = tr(
            "A quantization word asks for a shift, which only A2A3 has, not {arch}.", arch=arch.name
        )
        call.report("error", "unsupported", message, hint)
    else:
        call.unconfirmed(tr("The manual shifts by n + 1, as here, but upstream's examples by n."))


_FIELDS = (*fields_of(FixpipeParamsV220), Field("reluEn"), Field("quantPre"), Field("deqScalar"))
FIXPIPE = Definition("Fixpipe", "FIX", ("dst", "src", "words", _FIELDS), _fixpipe, loop=None)
FIXPIPE_IN_FORM = Definition(
    "Fixpipe", "FIX", ("dst", "src", "words", (*_FIELDS, *FORM_FIELDS)), _fixpipe, "form"
)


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
        layout: str = "ND",
        channel_split: bool = False,
        batch: Sequence[int] = (1, 0, 0),
    ) -> None:
        """Send accumulators out of L0C, row by row. `params` is (nSize, mSize, srcStride,
        dstStride): srcStride is the rows of src rounded up to 16, and dstStride is in elements.

        A `quant_pre` such as "REQ8" takes one word in `deq_scalar`, and one such as "VREQ8" a word
        for each column in `words`, in FBuffer. `ex.fixpipe_word` makes them.

        With `layout` "Nz" dst stays in fractals, and dstStride counts the blocks (on A5, the
        elements) from one column of fractals to the next. With "DN" dst lies column by column.
        `batch` is (ndNum, srcNdStride, dstNdStride), for several matrices at once.

        Fractals are 16 wide: 32 for 8-bit types except an odd last one, and 8 for float32 in GM
        with `channel_split`. "DN" is for A5, and its dstStride counts the elements from column to
        column. srcNdStride counts fractals (on A5, rows of one), and dstNdStride elements. On A5, a
        row that goes to UB is a whole number of blocks.
        """
        tensors = self._operands(dst=dst, src=src, **({} if words is None else {"words": words}))
        sizes = whole_numbers("params", params, FixpipeParamsV220)
        mode = choice("quant_pre", str(quant_pre).rpartition("::")[2], MODES)
        word = _scalar_word(mode, deq_scalar, words is not None)
        arguments = (*sizes, switch("relu", relu), mode, word)
        form = read_form(layout, channel_split, batch)
        if form == Form():
            self._issue(FIXPIPE, tensors, arguments)
        else:
            self._issue(FIXPIPE_IN_FORM, tensors, (*arguments, *form))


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
