"""Finding room in a buffer, and saying so when there is none."""

from bisect import bisect_left, bisect_right

from explorer.engine.tensor import Allocation
from explorer.hardware.arch import Arch
from explorer.text import address_text, counted
from explorer.trace.findings import Finding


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


def placement_findings(arch: Arch, allocation: Allocation) -> list[Finding]:
    """What is wrong with putting an on-chip tensor where it is."""
    found = (_misaligned(arch, allocation), _no_room(arch, allocation))
    return [finding for finding in found if finding]


def _misaligned(arch: Arch, allocation: Allocation) -> Finding | None:
    buffer, address = allocation.place[0], allocation.address
    boundary = arch.alignment(buffer) or 1
    if address % boundary == 0:
        return None
    below = address - address % boundary
    message = (
        f"{allocation.name} is placed at {buffer} byte {address:,} ({address_text(address)}), "
        f"which is not a multiple of {boundary}."
    )
    hint = f"Place it at {below:,} or {below + boundary:,}, or leave the address to alloc."
    return Finding("alignment", "error", message, hint, buffer, address, allocation.nbytes)


def _no_room(arch: Arch, allocation: Allocation) -> Finding | None:
    name, buffer, end = allocation.name, allocation.place[0], allocation.end
    capacity, usable = arch.capacity(buffer), arch.usable(buffer)
    if capacity is None or usable is None:
        message = f"The size of {buffer} on {arch.name} is unknown, so {name} is not checked."
        hint = f"If you know it, pass it to get_arch as {buffer}=bytes."
        return Finding("unconfirmed", "note", message, hint, buffer)
    if capacity == 0:
        message = f"{arch.name} has no {buffer} buffer, so {name} cannot be placed there."
        hint = f"Choose an architecture that has one, or pass {buffer}=bytes to get_arch."
        return Finding("unsupported", "error", message, hint, buffer, allocation.address)
    if end <= usable:
        return None
    room = max(usable - allocation.address, 0) // allocation.dtype.itemsize
    hint = f"Free or shrink an earlier tensor: no usable {buffer} is left at this address."
    if room:
        hint = (
            f"At most {counted(room, allocation.dtype.name + ' element')} fit here in usable "
            f"{buffer}. Use a smaller tile, or free a tensor first."
        )
    start = max(allocation.address, capacity if end > capacity else usable)
    if end > capacity:
        message = (
            f"With {name} ({allocation.nbytes:,} bytes), {buffer} needs {end:,} bytes "
            f"({8 * end:,} bits), but {arch.name} has {capacity:,} ({8 * capacity:,} bits): "
            f"{counted(end - capacity, 'byte')} too many."
        )
        return Finding("capacity", "error", message, hint, buffer, start, end - start)
    message = (
        f"{name} ends at byte {end:,} of {buffer}, but a kernel on {arch.name} may use only "
        f"{usable:,} of its {capacity:,}: the toolchain reserves the rest."
    )
    return Finding("reserved", "warning", message, hint, buffer, start, end - start)
