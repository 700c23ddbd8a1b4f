"""GetValue and SetValue reach GM through their core's data cache, a whole line at a time.

So such an access may take effect at any time while its line is in the cache: from the first use of
the line, until DataCacheCleanAndInvalid or the end of the launch.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from explorer.engine.limits import MAX_INSTRUCTIONS
from explorer.hardware.cores import CACHE_LINE_BYTES
from explorer.trace.record import Instruction, Instructions

NEVER = MAX_INSTRUCTIONS
_OPCODES = ("GetValue", "SetValue", "DataCacheCleanAndInvalid")

Line = tuple[object, int]  # a tensor, and the address at which one of its lines starts


@dataclass(slots=True)
class CachedLine:
    """One stay of a line in the cache of a core."""

    loaded: int
    written_back: int = NEVER
    first_store: int | None = None
    stored: dict[int, int] = field(default_factory=dict)  # a byte for each address


class ScalarCaches:
    def __init__(self, instructions: Instructions, launch_edges: Sequence[int]) -> None:
        self.line_of: dict[int, CachedLine] = {}  # by instruction
        # By launch and line, the stays in which a core stored to it.
        self.dirty: defaultdict[tuple[int, Line], list[CachedLine]] = defaultdict(list)
        caches: defaultdict[tuple[int, int], dict[Line, CachedLine]] = defaultdict(dict)
        for index, record in enumerate(instructions.records):
            if record.call.opcode in _OPCODES and record.is_simulated:
                launch = bisect_right(launch_edges, index)
                self._follow(instructions[index], launch, caches[launch, record.core])

    def _follow(self, each: Instruction, launch: int, cache: dict[Line, CachedLine]) -> None:
        index, record = each.index, each.record
        if each.name == "DataCacheCleanAndInvalid":
            for line in cache.keys() & {_line_of(each)} if record.allocations else list(cache):
                cache.pop(line).written_back = index
        elif record.allocations[0].place[0] == "GM":
            line = _line_of(each)
            stay = self.line_of[index] = cache.setdefault(line, CachedLine(index))
            if each.name == "SetValue":
                stay.stored.update(enumerate(record.scalar.tobytes(), each.bases()[0]))
                if stay.first_store is None:
                    stay.first_store = index
                    self.dirty[launch, line].append(stay)


def _line_of(each: Instruction) -> Line:
    """A device starts each tensor on a line, although the simulator packs them more closely."""
    tensor, address = each.record.allocations[0], each.bases()[0]
    return tensor, address - (address - tensor.address) % CACHE_LINE_BYTES
