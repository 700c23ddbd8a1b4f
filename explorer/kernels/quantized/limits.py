"""How large a quantized program may be."""

from math import prod

from explorer.errors import ExplorerError
from explorer.messages import tr

MAX_ELEMENTS = 2**26  # of any one tensor
MAX_TILES = 50_000


def check_size(name: str, shape: tuple[int, ...]) -> None:
    if not 0 < prod(shape) <= MAX_ELEMENTS:
        raise ExplorerError(
            tr(
                "{name} has the shape {shape}, but it must have 1 to {limit:,} elements.",
                name=name,
                shape=shape,
                limit=MAX_ELEMENTS,
            )
        )


def check_tile_count(count: int) -> None:
    if count > MAX_TILES:
        raise ExplorerError(
            tr(
                "That takes {count:,} tiles, and the limit is {limit:,}. Use larger tiles or a "
                "smaller tensor.",
                count=count,
                limit=MAX_TILES,
            )
        )
