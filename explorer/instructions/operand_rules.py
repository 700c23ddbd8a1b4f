"""Rules on the buffers and types of operands. Each reports what breaks it, and is then False."""

from collections.abc import Callable, Iterable, Mapping

from explorer.engine.dtypes import type_name
from explorer.engine.tensor import Tensor
from explorer.hardware.paths import WHY_UNCONFIRMED
from explorer.instructions.checked_plan import CheckedPlan
from explorer.messages import identity, sentences, tr
from explorer.text import listed
from explorer.trace.findings import Severity


def refuse(
    plan: CheckedPlan, code: str, message: Callable[[Mapping[str, Tensor]], str], hint: str
) -> None:
    """Report an error whose message names the call's own tensors."""
    plan.report_with_tensors(
        "error",
        code,
        lambda call: call.report("error", code, message(call.tensors), hint, about=identity(hint)),
    )


def lies_in(plan: CheckedPlan, **homes: str) -> bool:
    """Whether each of these operands is in the one buffer that the instruction reaches."""

    def astray(role: str, home: str) -> None:
        refuse(
            plan,
            "unsupported",
            lambda tensors: tr(
                "{name} needs {role} in {home}, but {tensor} is in {buffer}.",
                name=plan.name,
                role=role,
                home=home,
                tensor=tensors[role],
                buffer=tensors[role].buffer,
            ),
            tr("Allocate it in {home}.", home=home),
        )

    wrong = {role: home for role, home in homes.items() if plan.operands[role].buffer != home}
    for role, home in wrong.items():
        astray(role, home)
    return not wrong


def in_ub(plan: CheckedPlan, *roles: str) -> bool:
    """Whether these operands are in UB, as the vector unit needs."""
    outside = [role for role in roles if plan.operands[role].buffer != "UB"]

    def message(tensors: Mapping[str, Tensor]) -> str:
        places = (
            tr(
                "{role} ({tensor}) is in {buffer}",
                role=r,
                tensor=tensors[r],
                buffer=tensors[r].buffer,
            )
            for r in outside
        )
        return tr(
            "{name} runs on the vector unit, which reaches only UB, but {places}.",
            name=plan.name,
            places=listed(places),
        )

    if outside:
        hint = tr("Allocate its operands in UB, and move data in and out with data_copy.")
        refuse(plan, "unsupported", message, hint)
    return not outside


def same_type(plan: CheckedPlan, *roles: str) -> bool:
    def message(tensors: Mapping[str, Tensor]) -> str:
        types = (
            tr("{role} ({tensor}) is {type}", role=r, tensor=tensors[r], type=tensors[r].dtype.name)
            for r in roles
        )
        return tr(
            "{name} needs operands of one type, but {types}.", name=plan.name, types=listed(types)
        )

    same = len({plan.operands[role].dtype for role in roles}) == 1
    if not same:
        hint = tr("Allocate them with one type, or reinterpret the bytes with tensor.view().")
        refuse(plan, "dtype", message, hint)
    return same


def takes_type(
    plan: CheckedPlan,
    role: str,
    supported: Iterable[str],
    advice: str = "",
    severity: Severity = "error",
) -> bool:
    name = type_name(plan.operands[role].dtype)
    if name not in supported:
        message = tr(
            "{name} on {arch} does not take {type}.", name=plan.name, arch=plan.arch.name, type=name
        )
        hint = sentences(tr("It takes {types}.", types=listed(supported)), advice)
        plan.report(severity, "dtype", message, hint)
    return name in supported


def takes_listed_type(plan: CheckedPlan, role: str, simulated: Iterable[str]) -> bool:
    """Hold an operand's type against the manual's table. False if the call cannot run."""
    types, name = plan.types, type_name(plan.operands[role].dtype)
    holes = {"name": plan.name, "type": name, "arch": plan.arch.name}
    is_lacking = bool(types.listed) and name not in (*types.listed, *types.in_code_only)
    if is_lacking:
        can_run = name in simulated and not types.is_complete
        advice = tr("Cast to one of them first.")
        takes_type(plan, role, types.listed, advice, "warning" if can_run else "error")
        return can_run
    if name not in simulated:
        message = tr("{name} of {type} is not simulated.", name=plan.name, type=name)
        plan.not_simulated(message, tr("Cast to float16 or float32 first."), "dtype")
        return False
    if types.is_absent:
        report_absent(plan, tr("Build it from other instructions, or choose another architecture."))
    elif name in types.counted_only and "repeatTime" in plan.params:
        message = tr("{name} on {arch} takes {type} only with a count.", **holes)
        plan.report("warning", "dtype", message, tr("Pass a count, and no mask or strides."))
    elif not types.listed:
        plan.unconfirmed(tr("No source was found for {name} of {type} on {arch}.", **holes))
    elif name not in types.listed:
        plan.unconfirmed(
            tr("AscendC's code has {name} of {type} on {arch}, but its manual does not.", **holes)
        )
    return True


def report_absent(plan: CheckedPlan, hint: str) -> None:
    """Warn of an instruction that the architecture lacks. It runs as it would on the others."""
    message = tr("The manual says that {arch} has no {name}.", arch=plan.arch.name, name=plan.name)
    plan.report("warning", "unsupported", message, hint)


def has_path(plan: CheckedPlan, role: str = "src", carrier: str = "DataCopy") -> bool:
    """Whether this kind of instruction can go straight from an operand's buffer to dst's."""
    arch, source, target = plan.arch, plan.operands[role].buffer, plan.operands["dst"].buffer
    path = arch.path(source, target)
    if path is None or (path.carrier == "Mmad" and carrier != "Mmad"):
        _no_path(plan, source, target)
        return False
    if carrier not in (path.carrier, "DataCopy"):
        message = tr("{name} does not take the path {path}.", name=plan.name, path=str(path))
        plan.report("error", "unsupported", message, tr("{name} does.", name=path.carrier))
        return False
    if not path.confirmed:
        plan.unconfirmed(
            tr(
                "The path {path} on {arch} is unconfirmed: {reason}.",
                path=str(path),
                arch=arch.name,
                reason=WHY_UNCONFIRMED[path.support],
            )
        )
    elif path.carrier != carrier:
        plan.unconfirmed(
            tr(
                "AscendC takes the path {path} with {name}, which also arranges the data. Here the "
                "bytes are copied as they are.",
                path=str(path),
                name=path.carrier,
            )
        )
    return True


def _no_path(plan: CheckedPlan, source: str, target: str) -> None:
    hint = tr(
        "No chain of copies leads from {source} to {target} either.", source=source, target=target
    )
    if route := plan.arch.route(source, target):
        hint = tr(
            "Go by way of {route}.", route=" → ".join([source, *(hop.target for hop in route)])
        )
    message = tr(
        "{arch} has no path that copies from {source} to {target}.",
        arch=plan.arch.name,
        source=source,
        target=target,
    )
    plan.report("error", "unsupported", message, hint)


def pipe_of_path(plan: CheckedPlan, otherwise: str) -> str:
    path = plan.arch.path(plan.operands["src"].buffer, plan.operands["dst"].buffer)
    return path.pipe if path else otherwise
