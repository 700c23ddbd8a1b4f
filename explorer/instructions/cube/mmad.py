"""Mmad: C[i, j] = init + the sum over k of A[i, k] × B[k, j], on whole fractals.

Rows past m and columns past n are worked out too, from whatever the padding holds. Only the first
k terms are summed, so padding along K does no harm.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from explorer.engine.allocator import round_up
from explorer.engine.dtypes import DTYPES, Array, DType, type_name
from explorer.engine.layout import Layout, packed, row_major
from explorer.engine.moves import Move, Operand, Operation
from explorer.engine.operations import as_lanes, element_validity
from explorer.engine.pattern import Bytes, Offsets, Pattern, bytes_of
from explorer.engine.tensor import Tensor
from explorer.errors import ExplorerError, switch
from explorer.hardware import cube
from explorer.hardware.arch import Arch
from explorer.hardware.buffers import BLOCK_BYTES
from explorer.hardware.cube import FRACTAL_ROWS, MX_GROUP
from explorer.instructions.address_rules import require_alignment, require_cube_operands
from explorer.instructions.checked_plan import CheckedPlan, PlacedCall
from explorer.instructions.definition import Definition, Family
from explorer.instructions.fields import Field, fields_of, whole_numbers
from explorer.instructions.operand_rules import has_path, lies_in, refuse, same_type, takes_type
from explorer.instructions.params import MmadParams
from explorer.messages import tr, tr_noop
from explorer.text import listed

MIN_FRACTALS_WITHOUT_BARRIER = 10
MX_OPERAND_ALIGNMENT_BYTES = 1024
_HOMES = {"dst": "L0C", "fm": "L0A", "filter": "L0B", "bias": "Bias"}
_HOMES |= {"fmScale": "ScaleLeft", "filterScale": "ScaleRight"}
_ACCUMULATOR = (FRACTAL_ROWS, FRACTAL_ROWS)


@dataclass(frozen=True, eq=False, kw_only=True)
class MatrixProduct(Operation):
    """Its sources are fm and filter, then their MX scales if any, then the bias or the old dst."""

    k: int

    def compute(self, move: Move, sources: Sequence[Bytes]) -> Bytes:
        values = {
            operand.role: _layout_of_row(operand).matrix(lanes[0])
            for operand, lanes in zip(move.sources, as_lanes(move, sources), strict=True)
        }
        return _in_strips(self._product(values, move.dst.tensor.dtype)).view(np.uint8)

    def propagate(self, move: Move, sources: Sequence[Bytes]) -> Bytes:
        validity = {
            o.role: _layout_of_row(o).matrix(element_validity(rows, o.tensor.dtype.itemsize)[0])
            for o, rows in zip(move.sources, sources, strict=True)
        }
        lowest = np.minimum(
            validity.pop("fm")[:, : self.k].min(axis=1, keepdims=True),
            validity.pop("filter")[: self.k].min(axis=0),
        )
        for role, each in validity.items():
            along_k = {"fmScale": 1, "filterScale": 0}.get(role, ())
            lowest = np.minimum(lowest, each.min(axis=along_k, keepdims=True))
        return _in_strips(lowest).repeat(4, axis=1)

    def _product(self, values: dict[str, Array], dtype: DType) -> Array:
        # float64 holds every sum of int8 products exactly.
        a = values["fm"][:, : self.k].astype(np.float64)
        b = values["filter"][: self.k].astype(np.float64)
        if "fmScale" in values:
            a *= values["fmScale"].astype(np.float64).repeat(MX_GROUP, axis=1)
            b *= values["filterScale"].astype(np.float64).repeat(MX_GROUP, axis=0)
        init = values.get("bias", values.get("dst", dtype.type(0)))
        if dtype.kind == "f":
            return np.asarray((a @ b).astype(dtype) + init)
        limits = np.iinfo(dtype)
        return np.asarray((a @ b + init).clip(limits.min, limits.max).astype(dtype))

    def feeds(self, move: Move, source: int, positions: Offsets) -> Offsets:
        operand = move.sources[source]
        if operand.role == "dst":
            return positions
        strip, within = np.divmod(np.unique(positions // 4), move.dst.pattern.width // 4)
        rows, columns = within // FRACTAL_ROWS, strip * FRACTAL_ROWS + within % FRACTAL_ROWS
        layout, size = _layout_of_row(operand), operand.tensor.dtype.itemsize
        if operand.role.startswith("fm"):
            wanted = layout.position(np.unique(rows)[:, None], np.arange(layout.shape[1]))
        else:
            wanted = layout.position(np.arange(layout.shape[0])[:, None], np.unique(columns))
        return bytes_of(np.sort(wanted, axis=None) * size, size)


def _layout_of_row(operand: Operand) -> Layout:
    """A matrix of one row leaves gaps in L0C, which the operand's row of bytes does not have."""
    assert operand.layout
    if operand.role != "dst":
        return operand.layout
    rows = operand.pattern.width // (4 * FRACTAL_ROWS)
    return packed("Nz", (rows, operand.layout.shape[1]), (rows, FRACTAL_ROWS))


def _in_strips(matrix: Array) -> Array:
    """The matrix in the order of L0C: 16 columns at a time, from the top row to the bottom."""
    return matrix.reshape(len(matrix), -1, FRACTAL_ROWS).transpose(1, 0, 2).reshape(1, -1)


def _mmad(plan: CheckedPlan) -> None:
    m, n, k, init, *_ = plan.call.arguments
    if "bias" in plan.roles:
        plan.params["cmatrixInitVal"] = False  # as AscendC needs it to be, for the bias to count
    fractals = (m // FRACTAL_ROWS) * (n // FRACTAL_ROWS)
    plan.needs_no_barrier = fractals >= MIN_FRACTALS_WITHOUT_BARRIER
    if not (_is_supported(plan) and _types_suit(plan) and plan.is_within_limits()):
        return
    if not (m and n and k) or ("fmScale" in plan.roles and not _mx_suits(plan)):
        return
    layouts = _layouts(plan, m, n, k)
    dst, *sources = (_operand(plan, role, layouts[role]) for role in plan.roles)
    require_cube_operands(plan, [*sources, dst])
    phrase = tr_noop("the products of {first} and {second}, summed over k, go to {place}")
    if "bias" in plan.roles or not init:
        phrase = tr_noop(
            "the products of {first} and {second}, summed over k, plus {last}, go to {place}"
        )
    plan.moves = [Move(MatrixProduct(phrase, k=k), dst, (*sources, *[dst] * (not init)))]


def _is_gemv(plan: CheckedPlan) -> bool:
    """With one row the cube switches to GEMV, and A is a plain row."""
    return plan.arguments["m"] == 1 and not plan.arguments.get("disableGemv")


def _left_layout(plan: CheckedPlan, m: int, k: int) -> Layout:
    size, name = plan.operands["fm"].dtype.itemsize, plan.arch.cube.l0a_layout
    if _is_gemv(plan):
        return packed("Zz", (m, k), (1, BLOCK_BYTES // size))
    aligned_k = round_up(k, FRACTAL_ROWS) if plan.arguments.get("kDirectionAlign") else k
    return packed(name, (m, aligned_k), (FRACTAL_ROWS, BLOCK_BYTES // size))._replace(shape=(m, k))


def _layouts(plan: CheckedPlan, m: int, n: int, k: int) -> dict[str, Layout]:
    per_block, groups = BLOCK_BYTES // plan.operands["fm"].dtype.itemsize, k // MX_GROUP
    return {
        "dst": packed("Nz", (m, n), _ACCUMULATOR),
        "fm": _left_layout(plan, m, k),
        "filter": packed("Zn", (k, n), (per_block, FRACTAL_ROWS)),
        "fmScale": packed("Zz", (m, groups), (FRACTAL_ROWS, 2)),
        "filterScale": packed("Nn", (groups, n), (2, FRACTAL_ROWS)),
        "bias": row_major((1, n), 0)._replace(fractal=(1, round_up(n, FRACTAL_ROWS))),
    }


def _operand(plan: CheckedPlan, role: str, layout: Layout) -> Operand:
    tensor = plan.operands[role]
    pattern = Pattern(0, layout.size * tensor.dtype.itemsize)
    if role == "dst":
        strip_bytes = 4 * layout.between[1]
        width = 4 * FRACTAL_ROWS if _is_gemv(plan) else strip_bytes
        pattern = Pattern(0, width, bursts=layout.grid[1], burst_stride=strip_bytes)
    return Operand(role, tensor, pattern, layout=layout)


def _is_supported(plan: CheckedPlan) -> bool:
    arch = plan.arch
    if "fmScale" in plan.roles and not arch.cube.has_mx:
        plan.report("error", "unsupported", *why_no_mx(arch))
        return False
    if plan.arguments.get("disableGemv") and not arch.cube.can_disable_gemv:
        message = tr("Mmad has disableGemv only on A5, not on {arch}.", arch=arch.name)
        hint = tr("Pass m = 16, and use only the first row of the result.")
        plan.report("error", "unsupported", message, hint)
        return False
    if not lies_in(plan, **{role: _HOMES[role] for role in plan.roles}):
        return False
    if not arch.cube.l0a_layout_confirmed:
        plan.unconfirmed(
            tr("The layout of L0A on {arch} is unconfirmed. Zz is assumed.", arch=arch.name)
        )
    if "bias" in plan.roles and not arch.cube.mmad_takes_bias:
        plan.unconfirmed(tr("No manual lists Mmad with a bias for {arch}.", arch=arch.name))
    return all(has_path(plan, role, "Mmad") for role in plan.roles if role != "dst")


def why_no_mx(arch: Arch) -> tuple[str, str]:
    """A message and a hint."""
    message = tr(
        "MX needs A5: {arch} is not documented to have the ScaleLeft and ScaleRight buffers that "
        "hold its scales.",
        arch=arch.name,
    )
    if arch.capacity("ScaleLeft") == 0:
        message = tr(
            "MX needs A5: {arch} has no ScaleLeft and ScaleRight buffers that hold its scales.",
            arch=arch.name,
        )
    return message, tr("Choose A5, or quantize to int8 with one scale per channel.")


def _types_suit(plan: CheckedPlan) -> bool:
    arch, name, is_mx = plan.arch, type_name(plan.operands["fm"].dtype), "fmScale" in plan.roles
    fp8 = cube.MX_TYPES if arch.cube.has_mx else ()
    uint8 = ("uint8",) if arch.cube.uint8_sums else ()
    inputs = fp8 if is_mx else ("int8", *uint8, "float16", "bfloat16", "float32", *fp8)
    advice = (
        tr("Shift uint8 data down by 128, and its zero point with it.") if name == "uint8" else ""
    )
    if not all(takes_type(plan, role, inputs, advice) for role in ("fm", "filter")):
        return False
    pair = (name, type_name(plan.operands["filter"].dtype))
    can_be_mixed = set(pair) <= set(fp8) or pair == ("uint8", "int8")
    if not (can_be_mixed or same_type(plan, "fm", "filter")):
        return False
    if name == "float16" and arch.cube.accumulates_half_in_half:
        message = tr(
            "{name} is not simulated for float16, which {arch} sums in float16.",
            name=plan.name,
            arch=arch.name,
        )
        plan.not_simulated(message, tr("int8 is."))
        return False
    if not _other_types_suit(plan, name):
        return False
    if name not in arch.cube.mmad_types:
        plan.unconfirmed(
            tr("No manual lists Mmad of {type} for {arch}.", type=name, arch=arch.name)
        )
    if name not in ("int8", "uint8"):
        plan.unconfirmed(
            tr(
                "No source gives the order in which {name} adds real numbers. Here the products "
                "are summed in float64 and rounded once.",
                name=plan.name,
            )
        )
    return True


def _other_types_suit(plan: CheckedPlan, input_type: str) -> bool:
    of_filter = {"int8": "int32", "uint8": plan.arch.cube.uint8_sums}
    sums = DTYPES[of_filter.get(type_name(plan.operands["filter"].dtype), "float32")]
    scales = DTYPES[cube.MX_SCALE_TYPE]
    wanted = {"dst": sums, "bias": sums, "fmScale": scales, "filterScale": scales}
    wrong = [
        role for role, each in plan.operands.items() if each.dtype != wanted.get(role, each.dtype)
    ]

    def message(tensors: Mapping[str, Tensor]) -> str:
        needs = (
            tr(
                "{role} ({tensor}) to be {type}",
                role=role,
                tensor=tensors[role],
                type=wanted[role].name,
            )
            for role in wrong
        )
        return tr(
            "{name} of {type} needs {needs}.", name=plan.name, type=input_type, needs=listed(needs)
        )

    if wrong:
        refuse(plan, "dtype", message, tr("Allocate with that type."))
    return not wrong


def _mx_suits(plan: CheckedPlan) -> bool:
    k, multiple = plan.arguments["k"], cube.MX_K_MULTIPLE
    if k % multiple:
        message = tr(
            "MmadMx's k is {k:,}, but it must be a multiple of {multiple}.", k=k, multiple=multiple
        )
        hint = tr("Pad both operands with zeros to {k:,} along K.", k=round_up(k, multiple))
        plan.report("error", "range", message, hint)
    if _is_gemv(plan):
        hint = tr("Pass m = 16, and use only the first row of the result.")
        plan.not_simulated(tr("MmadMx is not simulated for m = 1."), hint)
    for role in ("fm", "filter"):
        require_alignment(plan, role, MX_OPERAND_ALIGNMENT_BYTES)
    plan.is_always_checked = True
    plan.checks.append(_check_scale_addresses)
    return k % multiple == 0 and not _is_gemv(plan)


def _check_scale_addresses(call: PlacedCall) -> None:
    for role in ("fm", "filter"):
        data, scales = call.tensors[role], call.tensors[role + "Scale"]
        if scales.address != (address := data.address // cube.MX_ADDRESS_RATIO):
            message = tr(
                "MmadMx finds the scales of {data} at its address ÷ {ratio}, {buffer} byte "
                "{address:,}, but {scales} is at {actual:,}.",
                data=data,
                ratio=cube.MX_ADDRESS_RATIO,
                buffer=scales.buffer,
                address=address,
                scales=scales,
                actual=scales.address,
            )
            hint = tr("Allocate it with address={address}.", address=address)
            call.report("error", "alignment", message, hint, role + "Scale")
            call.is_simulated = False


_FIELDS = (*fields_of(MmadParams), Field("cmatrixInitVal"))
_OPTIONS = (Field("kDirectionAlign"), Field("disableGemv"))
# By name, and by whether a call uses any of the options, which most do not.
_DEFINITIONS = {
    (name, bool(overload)): Definition(
        name, "M", ("dst", "fm", "filter", "bias", fields), _mmad, overload, loop=None
    )
    for name in ("Mmad", "MmadMx")
    for overload, fields in (("", _FIELDS), ("options", (*_FIELDS, *_OPTIONS)))
}


class Mmad(Family):
    def mmad(
        self,
        dst: Tensor,
        fm: Tensor,
        filter: Tensor,  # noqa: A002 (AscendC's name)
        params: MmadParams | Sequence[int],
        *,
        bias: Tensor | None = None,
        init: bool = True,
        scales: tuple[Tensor, Tensor] | None = None,
        k_direction_align: bool = False,
        disable_gemv: bool = False,
    ) -> None:
        """dst = fm @ filter, for `params` of (m, n, k).

        The sum starts from 0, from a `bias` row or, with `init=False`, from the old dst. With
        `scales` in ScaleLeft and ScaleRight, it is MmadMx.

        `k_direction_align` takes float32 rows of fm to be padded to 16 along K, as a transposing
        load leaves them. `disable_gemv` keeps fm in fractals even if m is 1.
        """
        tensors = {"dst": dst, "fm": fm, "filter": filter}
        if scales is not None:
            if not isinstance(scales, tuple | list) or len(scales) != 2:
                raise ExplorerError(
                    tr("scales must be two tensors: one in ScaleLeft, one in ScaleRight.")
                )
            tensors |= {"fmScale": scales[0], "filterScale": scales[1]}
        if bias is not None:
            tensors["bias"] = bias
        self._operands(**tensors)
        arguments = (*whole_numbers("params", params, MmadParams), switch("init", init))
        if bias is not None and not init:
            raise ExplorerError(tr("Mmad starts from a bias or from the old dst: not from both."))
        options = (
            switch("k_direction_align", k_direction_align),
            switch("disable_gemv", disable_gemv),
        )
        definition = _DEFINITIONS["Mmad" if scales is None else "MmadMx", any(options)]
        self._issue(definition, tensors, arguments + options * any(options))
