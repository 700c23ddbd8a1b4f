"""Copies from L1 into Bias and FBuffer, which have units and types of their own."""

from typing import NamedTuple

from explorer.engine.allocator import round_up
from explorer.engine.dtypes import type_name
from explorer.hardware.buffers import BLOCK_BYTES
from explorer.instructions.checked_plan import CheckedPlan
from explorer.instructions.operand_rules import same_type, takes_type
from explorer.messages import tr

TABLES = ("Bias", "FBuffer")


class Units(NamedTuple):
    """What a copy's blockLen and dstGap count, and the multiple that both are rounded up to."""

    counted_bytes: int = BLOCK_BYTES
    moved_bytes: int = BLOCK_BYTES

    def nbytes(self, count: int) -> int:
        return round_up(count * self.counted_bytes, self.moved_bytes)


def copy_units(plan: CheckedPlan) -> Units:
    rules, buffer = plan.arch.cube, plan.operands["dst"].buffer
    if buffer == "Bias":
        return Units(rules.bias_unit_bytes)
    if buffer == "FBuffer":
        return Units(rules.fbuffer_unit_bytes, rules.fbuffer_burst_bytes)
    return Units()


def table_types_suit(plan: CheckedPlan) -> bool:
    """False if the copy cannot run. One of a type that the table does not hold still does."""
    rules, buffer = plan.arch.cube, plan.operands["dst"].buffer
    source, target = (type_name(plan.operands[role].dtype) for role in ("src", "dst"))
    if buffer == "Bias" and target == "float32" and source in rules.bias_widens:
        message = tr("DataCopy from {type} to a float32 bias is not simulated.", type=source)
        plan.not_simulated(message, tr("Bring the bias to L1 as float32."))
        return False
    if not same_type(plan, "dst", "src"):
        return False
    types = rules.bias_types if buffer == "Bias" else ("uint64",)
    if types:
        advice = tr("Nothing else is read from {buffer}.", buffer=buffer)
        takes_type(plan, "dst", types, advice, "warning")
    return True


def check_table_bursts(plan: CheckedPlan, bursts: int, length: int) -> None:
    dst, rules = plan.operands["dst"], plan.arch.cube
    if bursts > 1 and (dst.buffer == "FBuffer" or not rules.bias_types):
        message = tr("Manuals differ on the gaps of a copy into {buffer}.", buffer=dst.buffer)
        plan.unconfirmed(message)
    if (
        dst.buffer == "Bias"
        and rules.bias_length_is_even
        and dst.dtype.itemsize == 4
        and length % 2
    ):
        message = tr(
            "DataCopy into Bias on {arch} needs an even number of blocks, not {length:,}.",
            arch=plan.arch.name,
            length=length,
        )
        plan.report("warning", "range", message, tr("Copy a multiple of 16 elements."))
