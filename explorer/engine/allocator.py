"""Finding room in a buffer."""

from bisect import bisect_left, bisect_right

from explorer.engine.tensor import Allocation


def ceil_div(size: int, unit: int) -> int:
    """How many units it takes to cover a size."""
    return -(-size // unit)


def round_up(value: int, multiple: int) -> int:
    return ceil_div(value, multiple) * multiple


class Allocator:
    """First-fit placement in one buffer of one core. Tensors placed by hand may overlap."""

    def __init__(self) -> None:
        self.used_bytes = 0
        # A step function: _owners[i] tensors cover the bytes from _edges[i] to the next edge.
        self._edges, self._owners = [0], [0]
        self._no_hole_below: dict[tuple[int, int], int] = {}

    def find(self, nbytes: int, alignment: int) -> int:
        """The lowest aligned address with `nbytes` free. It may lie past the buffer's end."""
        edges, key = self._edges, (nbytes, alignment)
        index = bisect_right(edges, self._no_hole_below.get(key, 0)) - 1
        while index < len(edges) - 1 and (
            self._owners[index] or round_up(edges[index], alignment) + nbytes > edges[index + 1]
        ):
            index += 1
        self._no_hole_below[key] = edges[index]
        return round_up(edges[index], alignment)

    def take(self, allocation: Allocation) -> None:
        self._cover(allocation.address, allocation.end, +1)

    def release(self, allocation: Allocation) -> None:
        self._cover(allocation.address, allocation.end, -1)
        self._no_hole_below.clear()

    def _cover(self, start: int, end: int, change: int) -> None:
        edges, owners = self._edges, self._owners
        first, last = self._split(start), self._split(end)
        for index in range(first, last):
            was_used = owners[index] > 0
            owners[index] += change
            self.used_bytes += ((owners[index] > 0) - was_used) * (edges[index + 1] - edges[index])
        for index in sorted({first, last}, reverse=True):
            if index and owners[index] == owners[index - 1]:
                del edges[index], owners[index]

    def _split(self, address: int) -> int:
        index = bisect_left(self._edges, address)
        if self._edges[index : index + 1] != [address]:
            self._edges.insert(index, address)
            self._owners.insert(index, self._owners[index - 1])
        return index
