"""What the player is told of library calls, also for a trace that was saved."""

import json

import numpy as np

import explorer as ex


def twice():
    m = ex.Machine()
    x, y = m.alloc("UB", "x", 8, "float", values=np.arange(8)), m.alloc("UB", "y", 128, "float")
    m.adds(x, x, 1, 8)
    for _ in range(2):
        m.broadcast(y, x, (8, 16), (8, 1))
    m.sigmoid(y, y, 8)
    return m


def test_each_call_is_a_range_of_steps_that_survives_saving(tmp_path):
    trace = ex.load(ex.save(twice().trace, tmp_path / "a.trace"))
    panel = ex.explore(trace, by="instruction")
    found = json.loads(panel.player.contents)["libraryCalls"]
    assert [(each["first"], each["last"]) for each in found] == [(1, 8), (9, 16), (17, 17)]
    assert [trace.instructions[each["result"]].name for each in found[:2]] == ["Copy", "Copy"]
    panel.player.step = 1
    assert panel.caption.startswith(
        "Broadcast: Each value of the column fills one temporary block."
    )
