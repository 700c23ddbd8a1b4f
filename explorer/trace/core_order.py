"""The order between cores: what each knew of the others' progress, at each point of a trace."""

from bisect import bisect_right
from collections import defaultdict
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from explorer.hardware.vector import PIPES

# A vector clock. By core and pipe, the last instruction that is known to have finished.
Progress = NDArray[np.int32]


class CoreSync(NamedTuple):
    """Each instruction in `waits` held its core until all those in `sets` were done."""

    sets: list[int]
    waits: list[int]


class CoreOrder:
    def __init__(self, cores: int) -> None:
        self.launch_edges: list[int] = []  # All that comes before one is over before the rest.
        self._nothing: Progress = np.full((cores, len(PIPES)), -1, np.int32)
        self._positions: defaultdict[int, list[int]] = defaultdict(list)  # by core
        self._progress: defaultdict[int, list[Progress]] = defaultdict(list)

    def known_to(self, core: int, position: int) -> Progress:
        """What had finished before a core could start an instruction at this position."""
        count = bisect_right(self._positions[core], position)
        return self._progress[core][count - 1] if count else self._nothing

    def learn(self, core: int, position: int, progress: Progress) -> None:
        known = self.known_to(core, position)
        # After a barrier every core knows the same, and one array serves for all of them.
        is_all_it_knows = (progress >= known).all()
        self._progress[core].append(progress if is_all_it_knows else np.maximum(progress, known))
        self._positions[core].append(position)
