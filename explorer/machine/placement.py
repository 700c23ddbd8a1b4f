"""Which cores a launch has: vector cores, cube cores, or blocks with both."""

from typing import NamedTuple


class Placement(NamedTuple):
    """What a core is told of itself. It is struct Turn in ascendc/runtime/cores.cpp."""

    core: int
    is_cube: bool
    block: int
    blocks: int
    index_in_block: int
    cores_of_its_kind_in_block: int


def placements(cube_cores: int, vector_cores: int, blocks: int) -> list[Placement]:
    """For blocks of this many cores. Vector cores come first, so each one's index is its own."""
    places = [
        (is_cube, number, blocks, index, count)
        for is_cube, count in ((False, vector_cores), (True, cube_cores))
        for number in range(blocks)
        for index in range(count)
    ]
    return [Placement(core, *place) for core, place in enumerate(places)]
