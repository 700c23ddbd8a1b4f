"""How a reorder is cut into tiles, so that it takes few instructions whatever its shape.

Narrow matrices would take an instruction for every few elements. So if no tile is given, and it at
least halves the instructions of a long run, the tensor is taken as long single rows. The machine
first repeats the scales in GM, so an element's origin still leads to the scale supplied.
"""

from math import prod
from typing import NamedTuple

from explorer.engine.allocator import ceil_div
from explorer.errors import integer, integers
from explorer.hardware.arch import Arch
from explorer.kernels.quantized import masks
from explorer.kernels.quantized.channels import Along
from explorer.kernels.quantized.limits import MAX_TILES
from explorer.kernels.quantized.repeat import count_instructions
from explorer.kernels.quantized.tiles import Tile, fit_tile, longest_row

INSTRUCTIONS_PER_TILE = 12  # roughly: the load, the casts, the arithmetic and the store
# A tile that keeps the tensor's rows is easier to read, so it is given up only for a real gain.
MIN_SAVED_INSTRUCTIONS = 200
SCALE_BYTES = 2 * 4  # of UB for each element of a flat tile: a src scale and a dst scale


class Repetition(NamedTuple):
    """A flat tile has a scale for each element: the first `channels` scales, `each` times in a row,
    and all that over again until there are `length`."""

    channels: int
    each: int
    length: int


class Plan(NamedTuple):
    """The tensor as a batch of matrices, such that the scales run along one side of each."""

    batch: int
    rows: int
    columns: int
    along: Along
    tile: tuple[int, int] = (1, 1)
    repetition: Repetition | None = None  # None if the scales serve as they are supplied

    @property
    def tile_count(self) -> int:
        return self.batch * Tile(0, 0, self.rows, self.columns).pieces(*self.tile)


def plan_reorder(
    arch: Arch, shape: tuple[int, ...], mask: int, element_bytes: int, by_hand: object
) -> Plan:
    plan = _matrices(shape, mask, flatten=by_hand is None)
    if by_hand is not None:
        sides = integers("tile", by_hand, ("rows", "columns"))
        rows, columns = (integer(name, side, least=1) for name, side in sides.items())
        return plan._replace(tile=(min(rows, plan.rows), min(columns, plan.columns)))
    is_common = plan.along == "all"
    plan = plan._replace(tile=fit_tile(arch, plan.rows, plan.columns, element_bytes, is_common))
    if is_common:
        return plan
    flat = _flattened(arch, plan, element_bytes)
    cost, flat_cost = _cost(arch, plan), _cost(arch, flat)
    is_real_gain = cost - flat_cost >= max(flat_cost, MIN_SAVED_INSTRUCTIONS)
    return flat if is_real_gain or plan.tile_count > MAX_TILES else plan


def _matrices(shape: tuple[int, ...], mask: int, flatten: bool) -> Plan:
    count = masks.channels(mask, shape)
    if count == 1:
        rows = 1 if flatten else prod(shape[:-1])
        return Plan(1, rows, prod(shape) // rows, "all")
    axes = masks.axes_of(mask)
    before, after = prod(shape[: axes[0]]), prod(shape[axes[-1] + 1 :])
    if axes[-1] == len(shape) - 1 or (after == 1 and before > 1):
        return Plan(1, before, count, "columns")
    return Plan(before, count, after, "rows")


def _flattened(arch: Arch, plan: Plan, element_bytes: int) -> Plan:
    """The same elements as long single rows, of which the last may be cut short.

    The scales recur with a period. Each row holds whole periods, so all rows need the same scales.
    """
    size = plan.batch * plan.rows * plan.columns
    count, each = (plan.rows, plan.columns) if plan.along == "rows" else (plan.columns, 1)
    period = count * each
    widest = longest_row(arch, element_bytes + SCALE_BYTES)
    length = period * max(min(widest, size) // period, 1)
    repetition = Repetition(count, each, length) if length > count else None
    return Plan(ceil_div(size, length), 1, length, "columns", (1, min(widest, length)), repetition)


def _cost(arch: Arch, plan: Plan) -> int:
    """About how many instructions a plan takes."""
    repeating = count_instructions(arch, *plan.repetition) if plan.repetition else 0
    return plan.tile_count * INSTRUCTIONS_PER_TILE + repeating
