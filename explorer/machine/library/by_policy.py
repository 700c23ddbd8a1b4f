"""The arguments and the rules of A5's Quantize, Dequantize and AntiQuantize."""

from typing import Any

from explorer.engine.dtypes import DTYPES, as_scalar, type_name
from explorer.engine.tensor import Tensor
from explorer.errors import ExplorerError, choice, integer
from explorer.instructions.by_policy import FACTORS, POLICIES, Grouping
from explorer.instructions.definition import Tensors
from explorer.instructions.fields import is_sequence
from explorer.machine.library.call import LibraryCall, per_block
from explorer.messages import tr

_ARCH = "A5"
_GROUP_UNIT = 32
_FLOATS = ("float16", "bfloat16", "float32")
_BYTES = ("int8", "float8_e4m3fn", "float8_e5m2")


def read_grouping(policy: str, params: Any, k_dim: int) -> Grouping:
    if not is_sequence(params) or len(params) not in (2, 3):
        raise ExplorerError(tr("params is (m, n), or (m, n, groupSize)."))
    sizes = [integer("params", each, 0) for each in params]
    m, n, group_size = (*sizes, 0)[:3]
    if (policy := choice("policy", policy, POLICIES)) != "PER_GROUP":
        return Grouping(policy, m, n, group_size, 1)  # Kernels pass anything as kDim then.
    return Grouping(policy, m, n, group_size, integer("k_dim", k_dim, 0, 1))


def read_numbers(grouping: Grouping, scale: Any, offset: Any) -> list[float | None]:
    """The scale and the offset where they are numbers, and else None."""
    if grouping.policy == "PER_TENSOR":
        if isinstance(scale, Tensor) or isinstance(offset, Tensor):
            raise ExplorerError(tr("With the policy PER_TENSOR, scale and offset are numbers."))
    elif not isinstance(scale, Tensor):
        raise ExplorerError(
            tr("With the policy {policy}, scale is a tensor.", policy=grouping.policy)
        )
    return [
        None
        if isinstance(each, Tensor) or (role, each) == ("offset", None)
        else float(as_scalar(role, each, DTYPES["float32"]))
        for role, each in zip(FACTORS, (scale, offset), strict=True)
    ]


def check(call: LibraryCall, tensors: Tensors, grouping: Grouping) -> None:
    call.has_a2_rules = False
    arch, dst, src = call.core.arch.name, tensors["dst"], tensors["src"]
    call.require(
        arch == _ARCH,
        "unsupported",
        tr("{arch} has no {name}; only A5 has.", arch=arch, name=call.name),
        tr("Use AscendQuant, AscendDequant or AscendAntiQuant."),
    )
    for role, types in _types(call.name, grouping.policy, dst, src).items():
        if role in tensors:
            call.require_type(role, tensors[role], types)
    if "offset" in tensors:
        call.require_type("offset", tensors["offset"], [type_name(tensors["scale"].dtype)])
    call.require(
        not type_name(dst.dtype).startswith("float8"),
        "dtype",
        tr("{name} to {type} is not simulated.", name=call.name, type=type_name(dst.dtype)),
        tr("A result of int8 is."),
        unsimulated=True,
    )
    call.require_multiple("n", grouping.n, max(per_block(dst), per_block(src)))
    if grouping.policy == "PER_GROUP":
        call.require_multiple("groupSize", grouping.group_size, _GROUP_UNIT)
    for role, tensor in tensors.items():
        count = grouping.factor_count if role in FACTORS else grouping.m * grouping.n
        call.operand(role, tensor, count)


def _types(name: str, policy: str, dst: Tensor, src: Tensor) -> dict[str, tuple[str, ...]]:
    """The manual's tables, by role."""
    real = type_name((src if name == "Quantize" else dst).dtype)
    scales = tuple(dict.fromkeys((real, "float32")))
    if name == "Quantize":
        return {"dst": _BYTES, "src": _FLOATS, "scale": scales}
    if policy in ("PER_TOKEN", "PER_GROUP"):
        sources = ("int32", "float32") if name == "Dequantize" else _BYTES
        return {"dst": _FLOATS, "src": sources, "scale": scales}
    if name == "AntiQuantize":
        return {"dst": _FLOATS[:2], "src": _BYTES, "scale": (real,)}
    if (policy, real) == ("PER_CHANNEL", "float16"):
        return {"src": ("int32",), "scale": ("uint64",)}
    return {"dst": _FLOATS[1:], "src": ("int32",), "scale": _FLOATS[1:]}
