"""Cast: conversion between types, lane by lane. The wider type sets the lanes of a repeat."""

import re
from typing import Any

from explorer.engine.dtypes import type_name
from explorer.engine.operations import Lanewise
from explorer.engine.rounding import converter
from explorer.engine.tensor import Tensor
from explorer.errors import choice
from explorer.hardware.casts import ROUND_MODES
from explorer.instructions.checked_plan import CheckedPlan
from explorer.instructions.definition import Definition, Family
from explorer.instructions.fields import Field, fields_of
from explorer.instructions.forms import COUNT, MASK, REPEAT_TIME, read_form
from explorer.instructions.lanewise import Method, named
from explorer.instructions.masks import deq_scale
from explorer.instructions.operand_rules import in_ub
from explorer.instructions.params import UnaryRepeatParams
from explorer.instructions.repeats import Lanes
from explorer.messages import Message, tr, tr_noop
from explorer.text import listed
from explorer.trace.findings import Severity

_PHRASE = tr_noop("{first}, as {type}, goes to {place}")
_NO_SOURCE = tr_noop("No source was found for Cast from {source} to {target} on {arch}.")
_ONLY_IN_CODE = tr_noop(
    "AscendC's code has Cast from {source} to {target} with {mode} on {arch}, but its manual does "
    "not."
)
_STEPS = ("float32", "int32", "float16", "int16")  # types to go by way of, the most exact first

Pair = tuple[str, str]  # the names of the source's type and the target's


def _cast(plan: CheckedPlan) -> None:
    lanes, mode = Lanes(plan, UnaryRepeatParams), plan.arguments["roundMode"]
    plan.params["roundMode"] = f"CAST_{mode}"
    dtype, scale = plan.operands["dst"].dtype, 1.0
    pair = (type_name(plan.operands["src"].dtype), type_name(dtype))
    if not (in_ub(plan, "dst", "src") and can_cast(plan, pair, mode)):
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


def can_cast(plan: CheckedPlan, pair: Pair, mode: str) -> bool:
    """Hold the pair and its mode against the manual's table. False if the call cannot run."""
    rules, types = plan.arch.vector.casts, {"source": pair[0], "target": pair[1]}
    is_listed = mode in rules.listed.get(pair, ())
    is_in_code = mode in rules.in_code_only.get(pair, ())
    if rules.listed and not (is_listed or is_in_code):
        can_run = _is_simulated(pair) and not rules.is_complete
        _report_lacking(plan, pair, mode, "warning" if can_run else "error")
        return can_run
    if not _is_simulated(pair):
        message = tr("Cast from {source} to {target} is not simulated.", **types)
        plan.not_simulated(
            message, tr("Casts to other types than float8 and float64 are."), "dtype"
        )
        return False
    if not is_listed:
        words = _ONLY_IN_CODE if is_in_code else _NO_SOURCE
        plan.unconfirmed(Message(words, {"arch": plan.arch.name, "mode": mode, **types}))
    return True


def _is_simulated(pair: Pair) -> bool:
    return not pair[1].startswith(("float8", "float64"))


def _report_lacking(plan: CheckedPlan, pair: Pair, mode: str, severity: Severity) -> None:
    rules = plan.arch.vector.casts
    casts = {**rules.listed, **rules.in_code_only}
    holes = {"arch": plan.arch.name, "source": pair[0], "target": pair[1]}
    if pair in casts:
        message = tr(
            "Cast from {source} to {target} on {arch} does not take the round mode {mode}.",
            mode=mode,
            **holes,
        )
        hint = tr("Use {modes}.", modes=listed(casts[pair], "or"))
        plan.report(severity, "unsupported", message, hint)
        return
    between = [each for each in _STEPS if (pair[0], each) in casts and (each, pair[1]) in casts]
    hint = tr("No two casts lead there either.")
    if between:
        hint = tr("Go by way of {type}, in two casts.", type=between[0])
    message = tr("{arch} has no Cast from {source} to {target}.", **holes)
    plan.report(severity, "dtype", message, hint)


CAST = Definition(
    "Cast",
    "V",
    ("dst", "src", Field("roundMode"), COUNT, MASK, REPEAT_TIME, fields_of(UnaryRepeatParams)),
    _cast,
    uses_state=True,
)


def cast_method(definition: Definition, help_text: str) -> Method:
    def method(
        self: Family,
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
        tensors = self._operands(dst=dst, src=src)
        form = read_form((args, count, mask, repeat, strides, others), tensors, UnaryRepeatParams)
        self._issue(definition, tensors, (round_mode_name(round_mode), *form))

    method.__doc__ = help_text
    return named(method, definition.opcode.replace(".", "_"))


class Cast(Family):
    cast = cast_method(
        CAST,
        "Convert by NONE, RINT, FLOOR, CEIL, ROUND, TRUNC or ODD; then as for `abs`.",  # not prose
    )


def round_mode_name(name: object) -> str:
    """'RINT', 'cast_rint' and 'RoundMode::CAST_RINT' all give 'RINT'."""
    if type(name) is str and name in ROUND_MODES:
        return name
    return choice("round_mode", re.sub(r"(?i)^.*cast[_ ]?", "", str(name)), ROUND_MODES)
