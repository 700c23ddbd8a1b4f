"""Calls about the GM that cores share: atomic modes, filling it, and the scalar unit's cache."""

from functools import partial
from typing import Any

from explorer.engine.dtypes import as_scalar, cpp_type_name, element_type, type_name
from explorer.engine.limits import MAX_ADDRESS
from explorer.engine.moves import Move, Operand
from explorer.engine.operations import FILL_WITH_SCALAR
from explorer.engine.pattern import Pattern
from explorer.engine.tensor import Tensor
from explorer.errors import integer, switch
from explorer.hardware.cores import core_rules
from explorer.instructions.address_rules import require_operands
from explorer.instructions.between_cores import check_support
from explorer.instructions.checked_plan import CheckedPlan
from explorer.instructions.definition import Definition, Family
from explorer.instructions.fields import Field
from explorer.instructions.operand_rules import lies_in
from explorer.messages import tr
from explorer.text import listed

_MODE_CAPTIONS = {
    "add": tr("From here on, this core's copies to GM add to what is there."),
    "max": tr("From here on, this core's copies to GM keep the greater of the old and new value."),
    "min": tr("From here on, this core's copies to GM keep the lesser of the old and new value."),
    "": tr("From here on, this core's copies to GM replace what is there."),
}


def _set_atomic(plan: CheckedPlan, mode: str | None) -> None:
    """A `mode` of None changes only the type."""
    check_support(plan)
    name, types = plan.arguments["type"], core_rules(plan.arch.name).atomic_types
    plan.template_argument, plan.syntax = f"<{cpp_type_name(name)}>", ()
    if types and name not in types:
        message = tr("{arch} has no atomic stores of {type}.", arch=plan.arch.name, type=name)
        plan.report("error", "dtype", message, tr("Use {types}.", types=listed(types, "or")))
    mode = plan.call.state.atomic if mode is None else mode
    plan.state_after = plan.call.state._replace(atomic=mode, atomic_type=name)
    plan.caption = _MODE_CAPTIONS[mode]


def _set_atomic_none(plan: CheckedPlan) -> None:
    plan.state_after = plan.call.state._replace(atomic="", atomic_type="")
    plan.caption = _MODE_CAPTIONS[""]


def _fill(plan: CheckedPlan, ends_with_barrier: bool) -> None:
    dst, count = plan.operands["dst"], plan.arguments["size"]
    if lies_in(plan, dst="GM") and count:
        target = Operand("dst", dst, Pattern(0, count * dst.dtype.itemsize))
        require_operands(plan, [target])
        plan.moves, plan.needs_no_barrier = [Move(FILL_WITH_SCALAR, target, ())], ends_with_barrier


def _clean_cache(plan: CheckedPlan) -> None:
    check_support(plan)
    is_entire = plan.arguments["entire"]
    plan.template_argument = "<ENTIRE_DATA_CACHE>" if is_entire else "<SINGLE_CACHE_LINE>"
    plan.syntax = ("dst",)
    plan.caption = (
        tr("The scalar unit writes its whole cache back to GM, and empties it.")
        if is_entire
        else tr("The scalar unit writes this 64-byte line of its cache back to GM, and drops it.")
    )


def _mode_setter(name: str, mode: str | None) -> Definition:
    semantics = partial(_set_atomic, mode=mode)
    return Definition(name, "S", (Field("type"),), semantics, uses_state=True)


def _filler(name: str, ends_with_barrier: bool) -> Definition:
    semantics = partial(_fill, ends_with_barrier=ends_with_barrier)
    parameters = ("dst", Field("size"), "value")
    return Definition(name, "MTE3", parameters, semantics, loop=None, scalar="value")


SET_ATOMIC_ADD = _mode_setter("SetAtomicAdd", "add")
SET_ATOMIC_MAX = _mode_setter("SetAtomicMax", "max")
SET_ATOMIC_MIN = _mode_setter("SetAtomicMin", "min")
SET_ATOMIC_TYPE = _mode_setter("SetAtomicType", None)
SET_ATOMIC_NONE = Definition("SetAtomicNone", "S", (), _set_atomic_none, uses_state=True)
INIT_OUTPUT = _filler("InitOutput", ends_with_barrier=False)
INIT_GLOBAL_MEMORY = _filler("InitGlobalMemory", ends_with_barrier=True)
CLEAN_CACHE = Definition("DataCacheCleanAndInvalid", "S", ("dst", Field("entire")), _clean_cache)


class GlobalMemoryCalls(Family):
    def set_atomic_add(self, dtype: object) -> None:
        """SetAtomicAdd: later copies to GM, and Fixpipe, add to the values that are there."""
        self._issue(SET_ATOMIC_ADD, {}, (type_name(element_type(dtype)),))

    def set_atomic_max(self, dtype: object) -> None:
        """SetAtomicMax: later copies to GM, and Fixpipe, keep the greater value."""
        self._issue(SET_ATOMIC_MAX, {}, (type_name(element_type(dtype)),))

    def set_atomic_min(self, dtype: object) -> None:
        """SetAtomicMin: later copies to GM, and Fixpipe, keep the lesser value."""
        self._issue(SET_ATOMIC_MIN, {}, (type_name(element_type(dtype)),))

    def set_atomic_type(self, dtype: object) -> None:
        """SetAtomicType: change the type of the atomic mode that is on."""
        self._issue(SET_ATOMIC_TYPE, {}, (type_name(element_type(dtype)),))

    def set_atomic_none(self) -> None:
        """SetAtomicNone, or DisableDmaAtomic: later copies to GM replace what is there."""
        self._issue(SET_ATOMIC_NONE, {})

    disable_dma_atomic = set_atomic_none

    def init_output(self, dst: Tensor, size: int, value: Any = 0) -> None:
        """InitOutput: fill `size` elements of GM, on pipe MTE3."""
        self._fill_gm(INIT_OUTPUT, dst, size, value)

    def init_global_memory(self, dst: Tensor, size: int, value: Any) -> None:
        """InitGlobalMemory: as `init_output`, but MTE3 finishes it before its next copy."""
        self._fill_gm(INIT_GLOBAL_MEMORY, dst, size, value)

    def data_cache_clean_and_invalid(self, dst: Tensor | None = None, entire: bool = False) -> None:
        """Write back and drop the cache line where `dst` starts, or the `entire` data cache."""
        entire = switch("entire", entire)
        self._issue(CLEAN_CACHE, {} if entire else self._operands(dst=dst), (entire,))

    def _fill_gm(self, call: Definition, dst: Tensor, size: int, value: Any) -> None:
        tensors, count = self._operands(dst=dst), integer("size", size, 0, MAX_ADDRESS)
        self._issue(call, tensors, (count,), as_scalar("value", value, dst.dtype))
