"""Mmad: C[i, j] = init + the sum over k of A[i, k] × B[k, j], on whole fractals.

Rows past m and columns past n are worked out too, from whatever the padding holds. Only the first
k terms are summed, so padding along K does no harm.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from explorer.engine.allocator import round_up
from explorer.engine.dtypes import DTYPES, Array, DType, type_name
from explorer.engine.layout import Layout, packed, row_major
from explorer.engine.memory import Data
from explorer.engine.moves import Move, Operand, Operation
from explorer.engine.operations import element_validity
from explorer.engine.pattern import Offsets, Pattern
from explorer.engine.tensor import Tensor
from explorer.errors import ExplorerError, integers
from explorer.hardware import cube
from explorer.hardware.arch import Arch
from explorer.hardware.buffers import BLOCK_BYTES
from explorer.hardware.cube import FRACTAL_ROWS, MX_GROUP
from explorer.instructions.call import Call
from explorer.instructions.checks import check_alignment, check_cube_operands
from explorer.instructions.copy import check_path
from explorer.text import listed
from explorer.trace.record import struct_signature

SIZES = dict.fromkeys(("m", "n", "k"), (0, cube.MAX_MMAD_SIZE))
MIN_FRACTALS_WITHOUT_BARRIER = 10
MX_OPERAND_ALIGNMENT_BYTES = 1024
_HOMES = {"dst": "L0C", "fm": "L0A", "filter": "L0B", "bias": "Bias"}
_HOMES |= {"fmScale": "ScaleLeft", "filterScale": "ScaleRight"}
_ACCUMULATOR = (FRACTAL_ROWS, FRACTAL_ROWS)


@dataclass(frozen=True, eq=False, kw_only=True)
class MatrixProduct(Operation):
    """Its sources are fm and filter, then their MX scales if any, then the bias or the old dst."""

    k: int

    def apply(self, move: Move, sources: Sequence[Data]) -> Data:
        values, validity = {}, {}
        for operand, data in zip(move.sources, sources, strict=True):
            layout, dtype = _layout_of_row(operand), operand.tensor.dtype
            values[operand.role] = layout.matrix(np.ascontiguousarray(data.values[0]).view(dtype))
            validity[operand.role] = layout.matrix(
                element_validity(data.validity, dtype.itemsize)[0]
            )
        with np.errstate(all="ignore"):
            result = self._product(values, move.dst.tensor.dtype)
        lowest = np.minimum(
            validity.pop("fm")[:, : self.k].min(axis=1, keepdims=True),
            validity.pop("filter")[: self.k].min(axis=0),
        )
        for role, each in validity.items():
            along_k = {"fmScale": 1, "filterScale": 0}.get(role, ())
            lowest = np.minimum(lowest, each.min(axis=along_k, keepdims=True))
        return Data(_in_strips(result).view(np.uint8), _in_strips(lowest).repeat(4, axis=1))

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
        return (np.sort(wanted, axis=None)[:, None] * size + np.arange(size)).ravel()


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


def mmad(arch: Arch, tensors: dict[str, Tensor], params: Sequence[int], init: bool) -> Call:
    sizes, is_mx = integers("params", params, tuple(SIZES)), "fmScale" in tensors
    if "bias" in tensors and not init:
        raise ExplorerError("Mmad starts from a bias or from the old dst: not from both.")
    m, n, k = sizes.values()
    signature = struct_signature(
        "MmadMx" if is_mx else "Mmad",
        tuple(role for role in tensors if not role.endswith("Scale")),
        (*SIZES, "cmatrixInitVal"),
        repeat_word="",
        needs_no_barrier=(m // FRACTAL_ROWS) * (n // FRACTAL_ROWS) >= MIN_FRACTALS_WITHOUT_BARRIER,
    )
    call = Call(arch, signature, "M", **tensors, **sizes, cmatrixInitVal=init)
    if not (_is_supported(call, tensors) and _types_suit(call, tensors) and call.in_range(SIZES)):
        return call
    if not (m and n and k) or (is_mx and not _mx_suits(call, tensors)):
        return call
    layouts = _layouts(arch, m, n, k, tensors["fm"].dtype)
    dst, *sources = (_operand(role, tensor, layouts[role]) for role, tensor in tensors.items())
    if check_cube_operands(call, dst, sources):
        sources += [] if init else [dst]
        added = "," if init and "bias" not in tensors else f", plus {{{len(sources) - 1}}},"
        phrase = f"the products of {{0}} and {{1}}, summed over k{added} go to {{place}}"
        call.moves = [Move(MatrixProduct(phrase, k=k), dst, tuple(sources))]
    return call


def _layouts(arch: Arch, m: int, n: int, k: int, dtype: DType) -> dict[str, Layout]:
    per_block, groups = BLOCK_BYTES // dtype.itemsize, k // MX_GROUP
    # With one row the cube switches to GEMV, and A is a plain row.
    a_name, a_rows = ("Zz", 1) if m == 1 else (arch.cube.l0a_layout, FRACTAL_ROWS)
    return {
        "dst": packed("Nz", (m, n), _ACCUMULATOR),
        "fm": packed(a_name, (m, k), (a_rows, per_block)),
        "filter": packed("Zn", (k, n), (per_block, FRACTAL_ROWS)),
        "fmScale": packed("Zz", (m, groups), (FRACTAL_ROWS, 2)),
        "filterScale": packed("Nn", (groups, n), (2, FRACTAL_ROWS)),
        "bias": row_major((1, n), 0)._replace(fractal=(1, round_up(n, FRACTAL_ROWS))),
    }


def _operand(role: str, tensor: Tensor, layout: Layout) -> Operand:
    pattern = Pattern(tensor.address, layout.size * tensor.dtype.itemsize)
    if role == "dst":
        strip_bytes = 4 * layout.between[1]
        width = 4 * FRACTAL_ROWS if layout.shape[0] == 1 else strip_bytes
        pattern = Pattern(tensor.address, width, bursts=layout.grid[1], burst_stride=strip_bytes)
    return Operand(role, tensor, pattern, layout=layout)


def _is_supported(call: Call, tensors: dict[str, Tensor]) -> bool:
    arch, dst = call.arch, tensors["dst"]
    if "fmScale" in tensors and not arch.cube.has_mx:
        call.report("error", "unsupported", *why_no_mx(arch))
        return False
    if not call.lies_in(**{role: _HOMES[role] for role in tensors}):
        return False
    if not arch.cube.l0a_layout_confirmed:
        call.unconfirmed(f"The layout of L0A on {arch.name} is unconfirmed. Zz is assumed.")
    if "bias" in tensors and not arch.cube.mmad_takes_bias:
        call.unconfirmed(f"No manual lists Mmad with a bias for {arch.name}.")
    return all(check_path(call, dst, t, "Mmad") for role, t in tensors.items() if role != "dst")


def why_no_mx(arch: Arch) -> tuple[str, str]:
    """A message and a hint."""
    lack = "has no" if arch.capacity("ScaleLeft") == 0 else "is not documented to have the"
    return (
        f"MX needs A5: {arch.name} {lack} ScaleLeft and ScaleRight buffers that hold its scales.",
        "Choose A5, or quantize to int8 with one scale per channel.",
    )


def _types_suit(call: Call, tensors: dict[str, Tensor]) -> bool:
    rules, name, is_mx = (
        call.arch.cube,
        type_name(tensors["fm"].dtype),
        "fmScale" in tensors,
    )
    inputs = cube.MX_TYPES if is_mx else ("int8", "float16", "bfloat16", "float32")
    advice = " Shift uint8 data down by 128, and its zero point with it." * (name == "uint8")
    if not all(call.takes_type(tensors[role], inputs, advice) for role in ("fm", "filter")):
        return False
    if not (is_mx or call.same_type(fm=tensors["fm"], filter=tensors["filter"])):
        return False
    if name == "float16" and rules.accumulates_half_in_half:
        call.not_simulated(f"float16, which {call.arch.name} sums in float16", "int8 is.")
        return False
    sums = DTYPES["int32" if name == "int8" else "float32"]
    wanted = {"dst": sums, "bias": sums} | dict.fromkeys(
        ("fmScale", "filterScale"), DTYPES[cube.MX_SCALE_TYPE]
    )
    if wrong := [role for role, t in tensors.items() if t.dtype != wanted.get(role, t.dtype)]:
        needs = listed(f"{role} ({tensors[role]}) to be {wanted[role].name}" for role in wrong)
        message = f"{call.name} of {name} needs {needs}."
        call.report("error", "dtype", message, "Allocate with that type.")
        return False
    if name not in rules.mmad_types:
        call.unconfirmed(f"No manual lists Mmad of {name} for {call.arch.name}.")
    if name != "int8":
        call.unconfirmed(
            f"No source gives the order in which {call.name} adds real numbers. Here the products "
            "are summed in float64 and rounded once."
        )
    return True


def _mx_suits(call: Call, tensors: dict[str, Tensor]) -> bool:
    m, k = call.params["m"], call.params["k"]
    if k % cube.MX_K_MULTIPLE:
        message = f"MmadMx's k is {k:,}, but it must be a multiple of {cube.MX_K_MULTIPLE}."
        hint = f"Pad both operands with zeros to {round_up(k, cube.MX_K_MULTIPLE):,} along K."
        call.report("error", "range", message, hint)
    if m == 1:
        call.not_simulated("m = 1", "Pass m = 16, and use only the first row of the result.")
    suits: bool = m > 1 and k % cube.MX_K_MULTIPLE == 0
    for role in ("fm", "filter"):
        data, scales = tensors[role], tensors[role + "Scale"]
        check_alignment(call, role, data, MX_OPERAND_ALIGNMENT_BYTES)
        if scales.address != (address := data.address // cube.MX_ADDRESS_RATIO):
            message = (
                f"MmadMx finds the scales of {data} at its address ÷ {cube.MX_ADDRESS_RATIO}, "
                f"{scales.buffer} byte {address:,}, but {scales} is at {scales.address:,}."
            )
            call.report(
                "error", "alignment", message, f"Allocate it with address={address}.", scales
            )
            suits = False
    return suits
