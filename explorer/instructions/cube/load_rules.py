"""Which loads into L0A and L0B each architecture has, and where A5's differ from the manual's."""

from explorer.engine.dtypes import type_name
from explorer.hardware.cube import FRACTAL_BYTES
from explorer.instructions.checked_plan import CheckedPlan, PlacedCall
from explorer.instructions.operand_rules import report_absent, takes_type
from explorer.instructions.params import LoadData2DParams
from explorer.messages import tr


def check_load_type(plan: CheckedPlan) -> None:
    """For LoadData2DParams."""
    rules, name = plan.arch.cube, type_name(plan.operands["dst"].dtype)
    if name in rules.load_types_in_code_only:
        plan.unconfirmed(
            tr(
                "AscendC's code has {name} of {type} on {arch}, but its manual does not.",
                name=plan.name,
                type=name,
                arch=plan.arch.name,
            )
        )
    elif rules.load_types:
        takes_type(plan, "dst", rules.load_types, severity="warning")


def check_a5_struct(plan: CheckedPlan, params: object) -> None:
    rules, holes = plan.arch.cube, {"struct": type(params).__name__, "arch": plan.arch.name}
    if rules.loads_in_two_axes:
        return
    if rules.load_types:
        message = tr("The manual has {struct} only for A5, not for {arch}.", **holes)
        plan.report("warning", "unsupported", message, tr("Use the struct without V2."))
    else:
        plan.unconfirmed(tr("No source was found for {struct} on {arch}.", **holes))


def has_transposing_load(plan: CheckedPlan) -> bool:
    """False where the vendor's code refuses LoadDataWithTranspose."""
    rules, buffer = plan.arch.cube, plan.operands["dst"].buffer
    hint = tr("Use LoadData with ifTranspose.")
    if buffer in rules.refuses_transposing_load:
        message = tr(
            "{arch} has no LoadDataWithTranspose into {buffer}.", arch=plan.arch.name, buffer=buffer
        )
        plan.report("error", "unsupported", message, hint)
        return False
    if rules.lacks_transposing_load:
        report_absent(plan, hint)
    return True


def first_fractal(plan: CheckedPlan, params: LoadData2DParams) -> int:
    """A5's library turns the call into a load along two axes, and that changes startIndex."""
    buffer, start = plan.operands["dst"].buffer, params.start_index
    if not plan.arch.cube.loads_in_two_axes or buffer == "L1":
        return start
    first = 0 if params.if_transpose and buffer == "L0B" else start * params.src_stride
    if first != start:
        message = tr(
            "With startIndex {start:,}, AscendC's code for {arch} starts at fractal {first:,}, as "
            "here. Its manual says {start:,}.",
            start=start,
            arch=plan.arch.name,
            first=first,
        )
        hint = tr("Offset src, and leave startIndex at 0.")
        plan.report("note", "unconfirmed", message, hint)
    return first


def check_l0a_order(plan: CheckedPlan, params: LoadData2DParams) -> None:
    """Look for A2A3's loop over the rows of fractals, on an architecture that reads columns."""
    lays_a_row = params.repeat_times > 1 and params.src_stride > 1 and not params.dst_gap
    reads_columns = plan.arch.cube.l0a_layout == "Nz" and plan.operands["dst"].buffer == "L0A"
    if lays_a_row and reads_columns and not params.if_transpose:
        plan.is_always_checked = True
        plan.checks.append(lambda call: _check_later_row(call, params))


def _check_later_row(call: PlacedCall, params: LoadData2DParams) -> None:
    """Both layouts are the same for one row, so only a row that follows another is at fault."""
    dst, src = call.tensors["dst"], call.tensors["src"]
    row = params.start_index + (src.address - src.allocation.address) // FRACTAL_BYTES
    offset = dst.address - dst.allocation.address
    if 0 < row < params.src_stride and offset == row * params.repeat_times * FRACTAL_BYTES:
        message = tr(
            "LoadData fills L0A with one row of fractals after another (Zz), but Mmad on {arch} "
            "reads it column by column (Nz).",
            arch=call.plan.arch.name,
        )
        hint = tr("Keep the order that L1 has: load the matrix at once, with LoadData2DParamsV2.")
        call.report("warning", "unsupported", message, hint, "dst")
