"""A5's Quantize, Dequantize and AntiQuantize, each as one step that is worked out in float32.

The policy says which elements of an m × n matrix share a scale and an offset.
"""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from explorer.engine.allocator import ceil_div
from explorer.engine.dtypes import Array
from explorer.engine.moves import Move, Operand
from explorer.engine.operations import Lanewise
from explorer.engine.pattern import Pattern
from explorer.engine.rounding import convert
from explorer.instructions.checked_plan import CheckedPlan
from explorer.instructions.definition import Definition
from explorer.instructions.fields import Field
from explorer.instructions.whole_calls import TMP_BYTES, finish_call
from explorer.messages import tr_noop

POLICIES = ("PER_TENSOR", "PER_CHANNEL", "PER_TOKEN", "PER_GROUP")
FACTORS = ("scale", "offset")

_PHRASES = (  # by the number of factors that are tensors
    tr_noop("{first} is scaled, and goes to {place} as {type}"),
    tr_noop("{first} is scaled by {second}, and goes to {place} as {type}"),
    tr_noop("{first} is scaled by {second} with the offset {last}, and goes to {place} as {type}"),
)


class Grouping(NamedTuple):
    policy: str
    m: int
    n: int
    group_size: int
    k_dim: int  # the axis along which a group runs

    @property
    def shares_down_columns(self) -> bool:
        return self.policy == "PER_CHANNEL" or (self.policy, self.k_dim) == ("PER_GROUP", 0)

    @property
    def sharing(self) -> int:
        """How many elements of a column or a row have the same factors."""
        if self.policy == "PER_GROUP":
            return self.group_size
        return max(self.m, 1) if self.shares_down_columns else self.n

    @property
    def factor_count(self) -> int:
        along, across = (self.m, self.n) if self.shares_down_columns else (self.n, self.m)
        return ceil_div(along, self.sharing) * across


def _patterns(grouping: Grouping) -> Iterator[tuple[Pattern, Pattern]]:
    """Each part of the matrix with its factors, counted in elements."""
    m, n, sharing = grouping.m, grouping.n, grouping.sharing
    if grouping.shares_down_columns:
        for row in range(0, m, sharing):
            rows = min(sharing, m - row)
            yield Pattern(row * n, n, rows, n), Pattern(row // sharing * n, n, rows, 0)
        return
    if n % sharing == 0:  # With no short group, the rows are as good as one.
        m, n = 1, m * n
    full, tail = divmod(n, sharing)
    for row in range(m):
        for first, groups, length in ((0, full, sharing), (full, 1, tail)):
            if groups and length:
                values = Pattern(row * n + first * sharing, length, groups, length)
                yield values, Pattern(row * ceil_div(n, sharing) + first, 1, groups, 1, length, 0)


def _operand(plan: CheckedPlan, role: str, elements: Pattern) -> Operand:
    size = plan.operands[role].dtype.itemsize
    base, width, repeats, stride, bursts = elements[:5]
    pattern = Pattern(base * size, width * size, repeats, stride * size, bursts)
    return Operand(role, plan.operands[role], pattern)


def _as_float32(values: Array) -> Array:
    """A scale of uint64 has a float32 in its low half."""
    if values.dtype == np.uint64:
        return values.astype(np.uint32).view(np.float32)
    return values.astype(np.float32)


def _definition(name: str, formula: Callable[[Array, Any, Any], Array]) -> Definition:
    def semantics(plan: CheckedPlan) -> None:
        given, dtype = plan.arguments, plan.operands["dst"].dtype
        grouping = Grouping(*(given[each] for each in ("policy", "m", "n", "groupSize", "kDim")))
        roles = [role for role in FACTORS if role in plan.operands]
        numbers = [np.float32(given[f"{role}Value"] or 0) for role in FACTORS[len(roles) :]]

        def compute(*lanes: Array) -> Array:
            result = formula(*map(_as_float32, lanes), *numbers)
            if dtype.kind == "i":
                return convert(result, dtype, given["roundMode"])
            return result.astype(dtype)

        operation, moves, repeat = Lanewise(_PHRASES[len(roles)], function=compute), [], 0
        for values, factors in _patterns(grouping):
            sources = (_operand(plan, "src", values), *(_operand(plan, r, factors) for r in roles))
            moves.append(Move(operation, _operand(plan, "dst", values), sources, repeat))
            repeat += values.repeats
        config = (plan.params.pop(each) for each in ("policy", "roundMode", "kDim"))
        plan.template_argument = "<{}, CAST_{}, {}>".format(*config)  # not prose
        finish_call(plan, moves)

    factors = ("scale", Field("scaleValue"), "offset", Field("offsetValue"))
    params = (Field("m"), Field("n"), Field("groupSize"))
    config = (Field("policy"), Field("roundMode"), Field("kDim"))
    parameters = ("dst", "src", *factors, params, *config, TMP_BYTES)
    return Definition(name, "V", parameters, semantics, loop=None, uses_state=True)


QUANTIZE = _definition("Quantize", lambda x, scale, offset: x * scale + offset)
DEQUANTIZE = _definition("Dequantize", lambda x, scale, _: x * scale)
ANTI_QUANTIZE = _definition("AntiQuantize", lambda x, scale, offset: (x + offset) * scale)
