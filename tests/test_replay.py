"""A replay leaves out the cores that make no difference. The truth is the machine's own memory."""

from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import explorer as ex
from explorer.trace.record import Instructions
from explorer.trace.replay import Replay
from explorer.views.catalog import open_view

CORES, SHARE, MARGIN_BYTES = 3, 32, 64  # A core's share of a tensor in GM is in int32 elements.
KINDS = ["load", "store", "store", "add", "atomic", "set", "new tile", "new x", "barrier"]
# Most accesses keep to the core's own share. The others are in a neighbour's, or past the tensor.
steps = st.tuples(
    st.integers(0, CORES - 1),
    st.sampled_from(KINDS),
    st.sampled_from([0, 0, 0, 8, 8, 16, 16, 24, 40]),
)
programs = st.lists(steps, min_size=4, max_size=25)


def contents(memory, place, start=0, end=1024):
    values, validity = memory[place].span(max(start, 0), end)
    return values.tolist(), (validity > 0).tolist()


def run(program):
    """The trace, and before each instruction a copy of what every buffer holds."""
    m = ex.Machine(cores=CORES, strict=False)
    x, truth = m.gm("x", np.arange(CORES * SHARE), "int32"), []
    m.gm("after", np.arange(SHARE), "int32")
    tiles = [m.core(c).alloc("UB", "tile", 16, "int32", values=100 + c) for c in range(CORES)]
    places = [("GM", 0), *(("UB", c) for c in range(CORES))]

    def call(method, *arguments):
        truth.append({place: contents(m.trace.memory, place) for place in places})
        method(*arguments)

    for number, (index, kind, offset) in enumerate(program):
        core, tile, at = m.core(index), tiles[index], x[index * SHARE + offset]
        if kind == "load":
            call(core.data_copy, tile, at, 16)
        elif kind == "store":
            call(core.data_copy, at, tile, 16)
        elif kind == "add":
            call(core.adds, tile, tile, number + 1, 16)
        elif kind == "atomic":
            call(core.set_atomic_add, "int32")
            call(core.data_copy, at, tile, 8)
            call(core.set_atomic_none)
        elif kind == "set":
            call(core.set_value, x, index * SHARE + offset, -number)
        elif kind == "new tile":
            core.free(tile)
            tiles[index] = core.alloc("UB", "tile", 16, "int32", values=-number)
        elif kind == "new x":
            m.free(x)
            x = m.gm("x", np.arange(CORES * SHARE) + 1000 * number, "int32")
        else:
            call(core.pipe_barrier, "ALL")
    call(m.pipe_barrier, "ALL")
    return m.trace, truth


def assert_near_is_true(memory, instruction, truth):
    own = ("UB", instruction.core)
    assert contents(memory, own) == truth[own]
    for _, operand, _ in instruction.accesses("GM"):
        start, end = operand.pattern.base - MARGIN_BYTES, operand.pattern.reach + MARGIN_BYTES
        expected = tuple(plane[max(start, 0) : end] for plane in truth["GM", 0])
        assert contents(memory, ("GM", 0), start, end) == expected


@settings(max_examples=100)
@given(programs, st.data())
def test_any_walk_through_a_trace_shows_what_the_machine_held(program, data):
    trace, truth = run(program)
    replay, positions = trace.replay(), st.integers(0, len(truth) - 1)
    ways = st.sampled_from(["near", "near", "run", "whole"])
    walk = data.draw(st.lists(st.tuples(positions, ways), min_size=2, max_size=8))
    for position, way in [*sorted(walk), *walk]:
        replay.seek(position)
        instruction = trace.instructions[position]
        if way == "near":
            memory = replay.memory_near(instruction, MARGIN_BYTES)
            assert_near_is_true(memory, instruction, truth[position])
        elif way == "run":
            list(replay.iterations(position))
        else:
            whole = {place: contents(replay.memory, place) for place in truth[position]}
            assert whole == truth[position]


@pytest.mark.parametrize("first", ["load", "store", "atomic", "set"])
@pytest.mark.parametrize("second", ["load", "store", "atomic", "set"])
def test_two_cores_on_the_same_bytes_keep_their_order(first, second):
    trace, truth = run([(0, first, SHARE), (1, second, 0), (1, "add", 0), (0, "add", 0)])
    for position, instruction in enumerate(trace.instructions[:-1]):
        replay = trace.replay()
        replay.seek(position)
        memory = replay.memory_near(instruction, MARGIN_BYTES)
        assert_near_is_true(memory, instruction, truth[position])
        list(replay.iterations(position))
        assert {place: contents(replay.memory, place) for place in truth[0]} == truth[position + 1]


@settings(max_examples=15)
@given(programs, st.data())
def test_a_picture_is_the_same_as_with_every_core_replayed(program, data):
    trace, _ = run(program)
    steps = range(len(open_view(trace, "memory").timeline("instruction")))
    step = data.draw(st.sampled_from(steps))

    def picture():
        return open_view(trace, "memory").scene_of("instruction", steps[step:]).to_json()

    with patch.object(Replay, "memory_near", lambda replay, *_: replay.memory):
        expected = picture()
    assert picture() == expected


@pytest.fixture
def cores_replayed(monkeypatch):
    cores, run_records = set(), Instructions.run

    def counted(self, records, memory):
        cores.update(record.core for record in records)
        run_records(self, records, memory)

    monkeypatch.setattr(Instructions, "run", counted)
    return cores


def test_a_core_is_explained_or_shown_without_the_others(cores_replayed):
    x = np.arange(128, dtype="float32").reshape(128, 1)
    run = ex.broadcast_to(x, (128, 1024), cores=8)
    assert run.trace.origin(run.result, (110, 1023)).value == 110
    assert cores_replayed == {6}
    view = open_view(run.trace, "memory")
    copy_out = view.timeline("instruction").first_step(len(run.trace.instructions) - 3)
    view.scene_of("instruction", range(copy_out, copy_out + 1))
    assert cores_replayed == {6, 7}


def test_an_interrupted_replay_is_right_the_next_time():
    trace, truth = run([(0, "add", 0), (0, "add", 0), (0, "store", 0)])
    replay, run_records = trace.replay(), Instructions.run
    replay.seek(1)
    assert contents(replay.memory, ("UB", 0)) == truth[1]["UB", 0]

    def interrupted(self, records, memory):
        run_records(self, records[:1], memory)
        raise KeyboardInterrupt

    replay.seek(3)
    with patch.object(Instructions, "run", interrupted), pytest.raises(KeyboardInterrupt):
        _ = replay.memory
    assert contents(replay.memory, ("UB", 0)) == truth[3]["UB", 0]
