"""An interrupt at any line of a call leaves memory and the trace in step."""

import itertools
import sys

import numpy as np
import pytest

import explorer as ex

CALLS = {
    "in place": lambda m, a, y: m.adds(a, a, 1, 100),
    "accumulation": lambda m, a, y: m.add(a, a[64], a, 64, 2, (1, 1, 1, 0, 8, 0)),
    "overlapping copy": lambda m, a, y: m.data_copy(a[8], a, 64),
    "racing store": lambda m, a, y: m.data_copy(y, a, (2, 1, 1, 0)),
    "flag": lambda m, a, y: m.set_flag("V_MTE3"),
    "preload": lambda m, a, y: m.alloc("UB", "b", 8, "float", address=0, values=-1),
    "free": lambda m, a, y: m.free(a),
}


def interrupted(call, line):
    """Whether `call` got as far as this many lines of the package, and so was interrupted."""
    lines = itertools.count()

    def tracer(frame, event, _argument):
        if event == "line" and next(lines) == line:
            raise KeyboardInterrupt
        return tracer if frame.f_globals["__name__"].startswith("explorer") else None

    before = sys.gettrace()
    sys.settrace(tracer)
    try:
        call()
    except KeyboardInterrupt:
        return True
    finally:
        sys.settrace(before)
    return False


def state(m, tensors):
    trace = m.trace
    replay = trace.replay()
    replay.seek(len(trace.instructions))
    values = [each.numpy().tolist() for each in tensors]
    assert values == [each.view_in(replay.memory).tolist() for each in tensors]
    recorded = (len(trace.instructions), len(trace.lifetimes), values)
    m.data_copy(tensors[1], tensors[0], 8)
    return (
        *recorded,
        [(f.code, f.count) for f in trace.findings],
        m.alloc("UB", "c", 8, "f32").address,
    )


@pytest.mark.parametrize("name", CALLS)
def test_a_call_happens_wholly_or_not_at_all(name):
    def attempt(line):
        m = ex.Machine(strict=False, sync="flags")
        a = m.alloc("UB", "a", 256, "float", values=np.arange(256))
        y = m.gm("y", shape=64, dtype="float")
        for _ in range(2):  # The first makes the plan, so that the second has fewer lines.
            m.abs(a, a, 256)
            stopped = interrupted(lambda: CALLS[name](m, a, y), line if _ or name == "free" else -1)
            if name == "free":
                break
        return stopped, state(m, (a, y))

    (_, before), (_, after) = attempt(0), attempt(-1)
    assert before != after
    for line in itertools.count():
        stopped, found = attempt(line)
        assert found in (before, after), line
        if not stopped:
            break
    assert line > 10
