"""The order between pipes that `sync` adds to a program's own flags.

`PipeOrder` decides it, as it does for the race check. That takes longer than a whole run with
sync="auto", so there the usual case, a tile that every access overlaps, is found in one step.
"""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from explorer.analysis.time.columns import Columns, Indices, Touches
from explorer.engine.order import PipeOrder
from explorer.hardware.vector import PIPES
from explorer.machine.compiler_flags import inserted_flags

Pair = tuple[int, int]  # an instruction, and a later one that waits for it


def implied_orders(columns: Columns) -> list[Pair]:
    has_scalar_access = any(plan.pipe == "S" and plan.moves for plan in columns.plans)
    if columns.trace.sync == "auto":
        return _data_orders(columns)
    if columns.trace.sync == "compiler" and has_scalar_access:
        return list(_compiler_orders(columns))
    return []


def _compiler_orders(columns: Columns) -> Iterator[Pair]:
    """A flag stands right before the later call, so that waits for all the other pipe's work."""
    instructions, in_order = columns.trace.instructions, columns.trace.pipes_in_order()
    orders: defaultdict[int, PipeOrder] = defaultdict(lambda: PipeOrder(in_order))
    last_work: dict[tuple[int, str], int] = {}
    for index, number in enumerate(columns.plan.tolist()):
        record, plan = columns.records[index], columns.plans[number]
        order = orders[record.core]
        if plan.sync:
            order.synchronise(index, plan.sync)
        elif plan.has_moves and record.is_simulated:
            bases = instructions[index].bases()
            for pipe in inserted_flags(order, plan, bases, columns.records):
                order.assume_flag(index, pipe, plan.pipe)
                yield last_work[record.core, pipe], index
            order.add_accesses(index, plan.accesses(), bases)
            last_work[record.core, plan.pipe] = index


def _data_orders(columns: Columns) -> list[Pair]:
    """Each call waits for the last on every other pipe that it would race with."""
    touches = columns.touches
    core, pipe = columns.core[touches.instruction], columns.pipe[touches.instruction]
    _, buffer = np.unique([each.buffer for each in columns.accesses], return_inverse=True)
    chain = touches.chains(spaces=buffer[touches.access] * columns.trace.cores + core)

    def greatest(values: Indices) -> Indices:
        """For each access, the greatest value in its chain."""
        of_chain = np.full(len(chain), np.iinfo(np.int64).min)
        np.maximum.at(of_chain, chain, values)
        return of_chain[chain]

    can_race = (greatest(touches.is_write * 1) == 1) & (greatest(pipe) != -greatest(-pipe))
    # A pattern with no mask touches all of its first burst.
    solid = np.array([0 if each.shape.mask else each.shape.width for each in columns.accesses], int)
    share_a_byte = greatest(touches.start) < -greatest(-touches.start - solid[touches.access])
    tiles = np.flatnonzero(can_race & share_a_byte)
    tiles = tiles[np.argsort(chain[tiles], kind="stable")]
    return [
        *_orders_in_tiles(touches.only(tiles), chain[tiles], pipe[tiles]),
        *_orders_by_bytes(columns, touches.only(can_race & ~share_a_byte)),
    ]


def _orders_in_tiles(touches: Touches, chain: Indices, pipe: Indices) -> Iterator[Pair]:
    """For accesses sorted by chain, where all of a chain overlap: no address matters."""
    for source in np.unique(pipe):
        on_source = np.where(pipe == source, np.arange(len(pipe)), -1)
        last_access = np.maximum.accumulate(on_source)
        last_write = np.maximum.accumulate(np.where(touches.is_write, on_source, -1))
        rival = np.where(touches.is_write, last_access, last_write)
        races = (rival >= 0) & (chain[rival] == chain) & (pipe != source)
        earlier, later = touches.instruction[rival[races]], touches.instruction[races]
        yield from zip(earlier.tolist(), later.tolist(), strict=True)


def _orders_by_bytes(columns: Columns, touches: Touches) -> Iterator[Pair]:
    """Most cores make the same accesses as some other, and so have the same races."""
    cores, known = columns.core[touches.instruction], dict[bytes, list[Pair]]()
    by_core = np.argsort(cores, kind="stable")
    for of_core in np.split(by_core, np.flatnonzero(np.diff(cores[by_core])) + 1):
        own = touches.only(of_core)
        if (key := own.access.tobytes() + own.start.tobytes()) not in known:
            known[key] = list(_races(columns, own))
        index = own.instruction.tolist()
        yield from ((index[earlier], index[later]) for earlier, later in known[key])


def _races(columns: Columns, touches: Touches) -> Iterator[Pair]:
    """By their positions among the accesses of one core."""
    order = PipeOrder(in_order=PIPES)
    rows = zip(touches.access.tolist(), touches.start.tolist(), strict=True)
    for position, (number, start) in enumerate(rows):
        access = columns.accesses[number]
        pipe, bases = access.use[1], [start - access.start] * (access.slot + 1)
        for race in order.latest_races(pipe, (access,), bases):
            order.assume_finished(race.earlier, race.earlier_pipe, pipe)
            yield race.earlier, position
        order.add_accesses(position, (access,), bases)
