"""How much of a matmul is in the cube's buffers at a time."""

from collections.abc import Mapping
from typing import NamedTuple

from explorer.engine.allocator import ceil_div, round_up
from explorer.errors import ExplorerError, choice, integer
from explorer.hardware.arch import Arch
from explorer.hardware.cube import FRACTAL_ROWS, MAX_MMAD_SIZE, MX_GROUP, MX_K_MULTIPLE
from explorer.kernels.quantized.limits import check_tile_count
from explorer.messages import tr

MAX_K = 65_535  # a row's pitch must fit srcDValue
MAX_PRODUCTS = 2**34


class Sizes(NamedTuple):
    m: int
    n: int
    k: int


class Extras(NamedTuple):
    """What a tile needs beside its three matrices."""

    bias: bool = False
    words: bool = False
    mx: bool = False

    @property
    def units(self) -> Sizes:
        return Sizes(FRACTAL_ROWS, FRACTAL_ROWS, MX_K_MULTIPLE if self.mx else 32)


def footprint(tile: Sizes, extras: Extras) -> dict[str, int]:
    """The bytes that a tile of 8-bit data takes in each buffer, padding and all."""
    m, n, k = map(round_up, tile, extras.units)
    scales = {"ScaleLeft": m * k // MX_GROUP, "ScaleRight": n * k // MX_GROUP}
    beside = {"FBuffer": 8 * n * extras.words, "Bias": 4 * n * extras.bias}
    beside |= scales if extras.mx else {}
    own = {"L0A": m * k, "L0B": k * n, "L0C": 4 * m * n}
    return beside | own | {"L1": own["L0A"] + own["L0B"] + sum(beside.values())}


_SIZED_BY = {"L0A": "mk", "L0B": "nk", "L0C": "mn", "L1": "mnk", "Bias": "n", "FBuffer": "n"}
_SIZED_BY |= {"ScaleLeft": "mk", "ScaleRight": "nk"}


def choose_tile(arch: Arch, whole: Sizes, extras: Extras, by_hand: object) -> Sizes:
    """Halve the longest side that is to blame until all fits. Sides set by hand stay as they are,
    and the machine will say if they do not fit."""
    if whole.k > MAX_K or whole.m * whole.n * whole.k > MAX_PRODUCTS:
        raise ExplorerError(
            tr(
                "The matmul is {m:,} × {n:,} × {k:,} (M × N × K). The limits are {max_k:,} for K "
                "and {max_products:,} for their product.",
                m=whole.m,
                n=whole.n,
                k=whole.k,
                max_k=MAX_K,
                max_products=MAX_PRODUCTS,
            )
        )
    units, fixed = extras.units._asdict(), _set_by_hand(by_hand, whole, extras.units)
    sides = {
        s: min(size, MAX_MMAD_SIZE // units[s] * units[s]) for s, size in whole._asdict().items()
    }
    sides |= fixed
    for buffer, sized_by in sorted(_SIZED_BY.items(), key=lambda pair: len(pair[1])):
        capacity = arch.capacity(buffer)
        while capacity and footprint(Sizes(**sides), extras).get(buffer, 0) > capacity:
            free = [side for side in sized_by if side not in fixed and sides[side] > units[side]]
            if not free:
                break
            # Real sums are rounded at the end of every tile along K, so MX cuts K last.
            side = max(free, key=lambda side: 0 if extras.mx and side == "k" else sides[side])
            sides[side] = round_up(sides[side] // 2, units[side])
    tile = Sizes(**sides)
    counts = Sizes(*map(ceil_div, whole, tile))
    check_tile_count(counts.m * counts.n * counts.k)
    return tile


def _set_by_hand(given: object, whole: Sizes, units: Sizes) -> dict[str, int]:
    if isinstance(given, tuple | list) and len(given) == 3:
        given = dict(zip(Sizes._fields, given, strict=True))
    if not isinstance(given, Mapping | None):
        raise ExplorerError(
            tr(
                "tile must be (m, n, k), or some of them: {{'n': 512}}. Not {given}.",
                given=repr(given),
            )
        )
    fixed = {}
    for key, value in (given or {}).items():
        side = choice(tr("side of a tile"), key, Sizes._fields)
        if value is not None:
            size = integer(tr("the tile's {side}", side=side), value, least=1)
            unit = getattr(units, side)
            if size % unit and size < getattr(whole, side):
                raise ExplorerError(
                    tr(
                        "The tile's {side} is {size:,}, but tiles are whole fractals: use a "
                        "multiple of {unit}, such as {rounded:,}.",
                        side=side,
                        size=size,
                        unit=unit,
                        rounded=round_up(size, unit),
                    )
                )
            fixed[side] = min(size, getattr(whole, side))
    return fixed
