"""Barriers and flags between cores, as instructions. machine/waits.py makes the cores wait."""

from functools import partial

import numpy as np

from explorer.engine.dtypes import DTYPES, type_name
from explorer.engine.memory import PADDING
from explorer.engine.moves import Move, Operand
from explorer.engine.operations import Fill, Lanewise
from explorer.engine.order import Sync
from explorer.engine.pattern import Pattern
from explorer.hardware.buffers import BLOCK_BYTES
from explorer.hardware.cores import CROSS_CORE_FLAG_IDS, core_rules
from explorer.instructions.address_rules import require_operands
from explorer.instructions.checked_plan import CheckedPlan
from explorer.instructions.definition import Definition
from explorer.instructions.fields import Field
from explorer.instructions.operand_rules import lies_in
from explorer.messages import tr, tr_noop
from explorer.text import listed

WORD = DTYPES["int32"]  # A workspace has one in each block.
ONE_VECTOR_CORE_MODE = 4
_EVERY_PIPE = Sync("barrier", "ALL", "ALL")
_ADD_ONE, _TAKE_ONE = partial(np.add, 1), partial(np.add, -1)
_ARRIVE = Lanewise(tr_noop("this core counts its arrival in {place}"), function=_ADD_ONE)
_RAISE = Lanewise(tr_noop("a flag for another core goes up in {place}"), function=_ADD_ONE)
_LOWER = Lanewise(tr_noop("the flag has come, and is lowered in {place}"), function=_TAKE_ONE)
_POLL = Fill(tr_noop("copies of the workspace in GM are polled in {place}"), PADDING)


def check_support(plan: CheckedPlan) -> None:
    rules, arch = core_rules(plan.arch.name), plan.arch.name
    if plan.call.opcode in rules.lacks:
        message = tr("{arch} has no {name} of this form.", arch=arch, name=plan.name)
        hint = tr("docs/cores.md lists what each architecture has.")
        plan.report("error", "unsupported", message, hint)
    elif plan.call.opcode not in rules.calls:
        plan.unconfirmed(
            tr("The manual does not say whether {arch} has {name}.", arch=arch, name=plan.name)
        )


def _sync_all(plan: CheckedPlan) -> None:
    check_support(plan)
    plan.sync, plan.between_cores = _EVERY_PIPE, "barrier"
    plan.caption = tr("This core finishes all its work, and waits until the others have too.")


def _hardware_sync_all(plan: CheckedPlan) -> None:
    _sync_all(plan)
    plan.template_argument, plan.syntax = "" if plan.arguments["isAIVOnly"] else "<false>", ()


def _software_sync_all(plan: CheckedPlan) -> None:
    _sync_all(plan)
    plan.syntax = ("dst", "ubWorkspace", "usedCores")
    _use_workspaces(plan, _ARRIVE, plan.arguments["usedCores"])


def _ib_set(plan: CheckedPlan) -> None:
    _ib_call(plan, _RAISE)
    plan.between_cores = "set"
    plan.caption = tr("This core finishes all its work, and raises a flag in GM for another.")


def _ib_wait(plan: CheckedPlan) -> None:
    _ib_call(plan, _LOWER)
    plan.between_cores = "wait"
    plan.caption = tr("This core has waited until a flag in GM was up, and lowers it.")


def _ib_call(plan: CheckedPlan, operation: Lanewise) -> None:
    check_support(plan)
    plan.sync, plan.syntax = _EVERY_PIPE, ("dst", "ubWorkspace", "blockIdx", "eventID")
    _use_workspaces(plan, operation, polled_blocks=1)


def _use_workspaces(plan: CheckedPlan, operation: Lanewise, polled_blocks: int) -> None:
    """One word in GM changes, and what the workspace in UB held is lost."""
    if not lies_in(plan, dst="GM", ubWorkspace="UB"):
        return
    if others := [each.dtype for each in plan.operands.values() if each.dtype != WORD]:
        message = tr(
            "{name}'s workspaces hold int32, not {type}.", name=plan.name, type=type_name(others[0])
        )
        plan.report("error", "dtype", message, tr("Give both of them that type."))
        return
    at = Pattern(plan.arguments["slot"] * BLOCK_BYTES, WORD.itemsize)
    word = Operand("dst", plan.operands["dst"], at)
    polled = Pattern(0, polled_blocks * BLOCK_BYTES)
    copy = Operand("ubWorkspace", plan.operands["ubWorkspace"], polled)
    require_operands(plan, [word, copy])
    plan.moves = [Move(operation, word, (word._replace(),)), Move(_POLL, copy, ())]


def _set_flag(plan: CheckedPlan) -> None:
    mode, pipe = plan.arguments["modeId"], plan.arguments["pipe"]
    _flag_call(plan, "set")
    plan.pipe, plan.template_argument = pipe, f"<{mode}, PIPE_{pipe}>"
    plan.caption = tr(
        "A flag goes to other cores once {pipe} has finished all that came before.", pipe=pipe
    )
    modes = core_rules(plan.arch.name).flag_modes
    if modes and mode not in modes:
        message = tr("{arch} has no mode {mode} of flags.", arch=plan.arch.name, mode=mode)
        hint = tr("Use {modes}.", modes=listed(map(str, modes), "or"))
        plan.report("error", "unsupported", message, hint, "mode")
    if pipe == "ALL" or (pipe == "S" and mode != ONE_VECTOR_CORE_MODE):
        message = tr("CrossCoreSetFlag does not take PIPE_{pipe}.", pipe=pipe)
        hint = tr("Name the pipe whose work the other cores need, such as MTE3 or FIX.")
        plan.report("error", "unsupported", message, hint, "pipe")
    if mode != ONE_VECTOR_CORE_MODE and plan.arguments["flagId"] >= CROSS_CORE_FLAG_IDS:
        message = tr(
            "CrossCoreSetFlag's id is {id:,}, but only its lowest 4 bits count.",
            id=plan.arguments["flagId"],
        )
        plan.report("warning", "range", message, tr("Use 0 to 10: SyncAll takes 11 to 14."))


def _wait_flag(plan: CheckedPlan) -> None:
    _flag_call(plan, "wait")
    plan.caption = tr("This core waits here until the flag has come from other cores.")


def _flag_call(plan: CheckedPlan, kind: str) -> None:
    check_support(plan)
    plan.between_cores, plan.syntax = kind, ("flagId",)


_WORKSPACES = ("dst", "ubWorkspace", Field("slot"))  # The slot is the block of dst that changes.
_IB = (*_WORKSPACES, Field("blockIdx"), Field("eventID"))
SYNC_ALL = Definition("SyncAll", "ALL", (Field("isAIVOnly"),), _hardware_sync_all)
SOFTWARE_SYNC_ALL = Definition(
    "SyncAll", "ALL", (*_WORKSPACES, Field("usedCores")), _software_sync_all, "software", None
)
IB_SET = Definition("IBSet", "ALL", _IB, _ib_set, loop=None)
IB_WAIT = Definition("IBWait", "ALL", _IB, _ib_wait, loop=None)
CROSS_CORE_SET_FLAG = Definition(
    "CrossCoreSetFlag", "", (Field("modeId"), Field("pipe"), Field("flagId")), _set_flag
)
CROSS_CORE_WAIT_FLAG = Definition("CrossCoreWaitFlag", "S", (Field("flagId"),), _wait_flag)
