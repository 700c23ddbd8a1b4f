"""The terms of one sum of a matmul, from the operands that Mmad found in its buffers."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from explorer.engine.dtypes import Array
from explorer.hardware.cube import MX_GROUP
from explorer.kernels.quantized.steps import Step
from explorer.messages import tr, tr_plural
from explorer.trace.origin import Origin
from explorer.trace.trace import Trace

PRODUCTS_SHOWN, GROUPS_SHOWN = 3, 2
_INSIDE = tr("inside Mmad")


class Operands(NamedTuple):
    """A row of src and a column of the weights, along all of K."""

    src: Array
    weights: Array
    instructions: Array  # for each k, the Mmad that multiplied them
    scales: tuple[Array, Array] | None  # for MX, one on each side for every group

    @property
    def products(self) -> Array:
        exact = np.int64 if self.scales is None else np.float64
        return np.asarray(self.src.astype(exact) * self.weights.astype(exact))


def terms_of(trace: Trace, parts: Sequence[Origin], row: int, column: int) -> list[Step]:
    """The first few terms in full, and the rest as one. `parts` are the partial sums in L0C."""
    operands = _operands(trace, parts)
    is_shifted = any(each.allocation.name == "src_int8" for each in trace.lifetimes)
    count = len(operands.src) if operands.scales is None else MX_GROUP
    shown = count if count <= PRODUCTS_SHOWN + 1 else PRODUCTS_SHOWN
    terms = [_product(operands, row, column, k, is_shifted) for k in range(shown)]
    if shown < count:
        purpose = tr("The products for k = {first} to {last:,}", first=shown, last=count - 1)
        terms.append(_sum(operands, purpose, range(shown, count)))
    return terms + (_groups(operands, *operands.scales) if operands.scales else [])


def _operands(trace: Trace, parts: Sequence[Origin]) -> Operands:
    replay, instructions = trace.replay(), []
    by_role: defaultdict[str, list[Array]] = defaultdict(list)
    for part in parts:
        assert part.instruction
        (move,), depth = part.instruction.moves, part.instruction.params["k"]
        replay.seek(part.instruction.index)
        instructions += [part.instruction.index] * depth
        position = np.array([move.dst.pattern.position_of(part.address)])
        for rank, source in enumerate(move.sources):
            if source.role not in ("dst", "bias"):
                data = replay.memory[source.tensor.allocation.place].read(source.pattern)
                fed = data.values[0][move.operation.feeds(move, rank, position)]
                by_role[source.role].append(fed.view(source.tensor.dtype)[:depth])
    whole = {role: np.concatenate(pieces) for role, pieces in by_role.items()}
    scales = (whole["fmScale"], whole["filterScale"]) if "fmScale" in whole else None
    return Operands(whole["fm"], whole["filter"], np.array(instructions), scales)


def _product(operands: Operands, row: int, column: int, k: int, is_shifted: bool) -> Step:
    src = f"(src[{row}, {k}] − 128)" if is_shifted else f"src[{row}, {k}]"  # not prose
    working = f"{float(operands.src[k]):.9g} × {float(operands.weights[k]):.9g}"
    purpose = f"{src} × weights[{k}, {column}]"  # not prose
    value = _number(operands.products[k])
    return Step(purpose, working, value, _INSIDE, int(operands.instructions[k]))


def _sum(operands: Operands, purpose: str, along_k: range) -> Step:
    working = tr_plural("{count:,} product", "{count:,} products", len(along_k))
    value = _number(operands.products[along_k].sum())
    return Step(purpose, working, value, _INSIDE, int(operands.instructions[along_k[-1]]))


def _groups(operands: Operands, left: Array, right: Array) -> list[Step]:
    """Each group's sum is multiplied by two scales, which are powers of two."""
    scales = np.stack([left, right], axis=1).astype(np.float64)
    scaled = operands.products.reshape(-1, MX_GROUP).sum(axis=1) * scales.prod(axis=1)
    terms = []
    for group in range(GROUPS_SHOWN):
        along_k = range(group * MX_GROUP, (group + 1) * MX_GROUP)
        purpose = tr("Sum the group k = {first} to {last}", first=along_k[0], last=along_k[-1])
        total = _sum(operands, purpose, along_k)
        scaling = total._replace(
            purpose=tr("Multiply by its src and weights scales"),
            working=" ".join(f"× {_power_of_two(scale)}" for scale in scales[group]),
            value=_number(scaled[group]),
        )
        terms += [total, scaling]
    if len(others := scaled[GROUPS_SHOWN:]):
        purpose = tr("The other groups, each with its scales")
        working = tr_plural("{count:,} group", "{count:,} groups", len(others))
        last = int(operands.instructions[-1])
        terms.append(Step(purpose, working, _number(others.sum()), _INSIDE, last))
    return terms


def _number(exact: Any) -> Any:
    """Real numbers get the digits of float32, like the sum that they go into."""
    return np.float32(exact) if isinstance(exact, np.floating) else exact


def _power_of_two(scale: float) -> str:
    return "NaN" if np.isnan(scale) else f"2^{np.log2(scale):.0f}"
