"""What some exercises ask of a program, beyond its results."""

from itertools import pairwise

import numpy as np

from explorer.engine.memory import WRITTEN
from explorer.engine.moves import touch
from explorer.exercises.task import copies_in
from explorer.messages import tr
from explorer.trace.trace import Trace


def double_buffered(trace: Trace) -> str | None:
    """A tile can load while the last is in use only if the two lie in different bytes."""
    loads = copies_in(trace)
    if len(loads) == 1:
        return tr("There is only one tile, so nothing loads while another tile is in use.")
    for earlier, later in pairwise(loads):
        if touch(earlier.moves[0].dst, later.moves[0].dst):
            return tr(
                "The copy on line {line} loads a tile over the one just before it, so the "
                "input is not double buffered.",
                line=later.line.number,
            )
    stores = [each for each in trace.instructions if each.bytes_moved("GM", "write")]
    for earlier, later in pairwise(store for store in stores if store.moves[0].sources):
        if touch(earlier.moves[0].sources[0], later.moves[0].sources[0]):
            return tr(
                "The copy on line {line} stores two tiles in a row from the same bytes, so the "
                "output is not double buffered.",
                line=later.line.number,
            )
    return None


def casts_no_nan(trace: Trace) -> str | None:
    """The simulator turns NaN into the integer 0. That is an assumption, and no answer may rely
    on it."""
    replay = trace.replay()
    for cast in (each for each in trace.instructions if each.name == "Cast" and each.moves):
        replay.seek(cast.index)
        move = cast.moves[0]
        source, (values, validity) = move.sources[0], move.read(replay.memory)[0]
        real_bytes = np.where((validity == WRITTEN) & source.pattern.selected(), values, 0)
        if np.isnan(np.ascontiguousarray(real_bytes).view(source.tensor.dtype)).any():
            return tr(
                "The Cast on line {line} is given NaN, perhaps from 0 / 0. What a device makes "
                "of that is unconfirmed.",
                line=cast.line.number,
            )
    return None
