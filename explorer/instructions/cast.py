"""Cast: conversion between types, lane by lane. The wider type sets the lanes of a repeat."""

import re
from typing import Any

from explorer.engine.dtypes import type_name
from explorer.engine.operations import Lanewise
from explorer.engine.rounding import converter
from explorer.engine.tensor import Tensor
from explorer.errors import choice
from explorer.hardware.catalog import BRCB_ALL
from explorer.hardware.vector import NEVER_CAST, ROUND_MODES
from explorer.instructions.checked_plan import CheckedPlan
from explorer.instructions.definition import Definition, Family
from explorer.instructions.fields import Field, fields_of
from explorer.instructions.forms import COUNT, MASK, REPEAT_TIME, read_form
from explorer.instructions.masks import deq_scale
from explorer.instructions.operand_rules import in_ub
from explorer.instructions.params import UnaryRepeatParams
from explorer.instructions.repeats import Lanes
from explorer.messages import tr, tr_noop
from explorer.text import listed

_PHRASE = tr_noop("{first}, as {type}, goes to {place}")


def _cast(plan: CheckedPlan) -> None:
    lanes, mode = Lanes(plan, UnaryRepeatParams), plan.arguments["roundMode"]
    plan.params["roundMode"] = f"CAST_{mode}"
    dtype, scale = plan.operands["dst"].dtype, 1.0
    pair = (type_name(plan.operands["src"].dtype), type_name(dtype))
    if not (in_ub(plan, "dst", "src") and _can_cast(plan, pair, mode)):
        return
    if pair == ("int32", "float16"):
        mode, scale = "RINT", _scale(plan)
    lanes.add_moves(
        Lanewise(_PHRASE, function=converter(plan.operands["src"].dtype, dtype, mode, scale))
    )


def _scale(plan: CheckedPlan) -> float:
    if (scale := deq_scale(plan.call.state)) is not None:
        return float(scale)
    message = tr("Cast from int32 to float16 multiplies by a scale, and none was set; 1 is used.")
    plan.report("note", "unconfirmed", message, tr("Call set_deq_scale(1) first."))
    return 1.0


def _can_cast(plan: CheckedPlan, pair: tuple[str, str], mode: str) -> bool:
    casts, types = plan.arch.vector.casts, {"source": pair[0], "target": pair[1]}
    modes, arch = casts.get(pair), plan.arch.name
    if pair in NEVER_CAST and casts:
        message = tr("{arch} has no Cast from {source} to {target}.", arch=arch, **types)
        plan.report("error", "dtype", message, tr("Go by way of float16, in two casts."))
    elif modes is None and (
        plan.operands["src"].dtype.itemsize > 4 or not set(pair) <= set(BRCB_ALL)
    ):
        message = tr("Cast from {source} to {target} is not simulated.", **types)
        plan.not_simulated(message, tr("Sources of up to 32 bits are, apart from float8."), "dtype")
    elif modes is None:
        plan.unconfirmed(
            tr(
                "No source was found for Cast from {source} to {target} on {arch}.",
                arch=arch,
                **types,
            )
        )
        return True
    elif mode not in modes:
        message = tr(
            "Cast from {source} to {target} on {arch} does not take the round mode {mode}.",
            arch=arch,
            mode=mode,
            **types,
        )
        plan.report("error", "unsupported", message, tr("Use {modes}.", modes=listed(modes, "or")))
    return mode in (modes or ())


CAST = Definition(
    "Cast",
    "V",
    ("dst", "src", Field("roundMode"), COUNT, MASK, REPEAT_TIME, fields_of(UnaryRepeatParams)),
    _cast,
    uses_state=True,
)


class Cast(Family):
    def cast(
        self,
        dst: Tensor,
        src: Tensor,
        round_mode: str = "NONE",
        *args: Any,
        count: int | None = None,
        mask: Any = None,
        repeat: int | None = None,
        strides: Any = None,
        **others: Any,
    ) -> None:
        """Convert by NONE, RINT, FLOOR, CEIL, ROUND, TRUNC or ODD; then as for `abs`."""
        tensors = self._operands(dst=dst, src=src)
        form = read_form((args, count, mask, repeat, strides, others), tensors, UnaryRepeatParams)
        self._issue(CAST, tensors, (_mode(round_mode), *form))


def _mode(name: object) -> str:
    """'RINT', 'cast_rint' and 'RoundMode::CAST_RINT' all give 'RINT'."""
    if type(name) is str and name in ROUND_MODES:
        return name
    return choice("round_mode", re.sub(r"(?i)^.*cast[_ ]?", "", str(name)), ROUND_MODES)
