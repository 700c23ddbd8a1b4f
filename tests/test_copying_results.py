"""Runs, comparisons and errors can be pickled and deep-copied, as a process pool needs."""

import copy
import multiprocessing
import pickle

import numpy as np
import pytest

import explorer as ex
from explorer.kernels import rows
from tests import every_instruction
from tests.helpers import facts

X, Q = np.arange(64, dtype=np.float32).reshape(8, 8), np.ones((4, 4), np.int8)


def pickled(value):
    return pickle.loads(pickle.dumps(value))


@pytest.fixture(params=[pickled, copy.deepcopy])
def copied(request):
    return request.param


def tile(arch, size):
    m = ex.Machine(arch)
    m.alloc("UB", "tile", size, "float32")
    return m


RESULTS = {
    "arch": lambda: ex.get_arch("A5", UB=1024),
    "device": lambda: ex.vulkan_target("RTX 4070"),
    "tiling": lambda: ex.broadcast_tiling((3, 1), (2, 3, 4)),
    "demands": lambda: ex.Demands("int8", [64, 64], 128),
    "device verdicts": lambda: ex.compare(ex.Demands("int8", [64] * 5, 2**15)),
    "fit": lambda: ex.largest_fit(tile, "A5", step=4096),
    "fits": lambda: ex.largest_fit("tiles", ["A5", "vulkan"], step=8192),
}
WITH_TRACES = {
    "broadcast": lambda: ex.add_with_broadcast(X[:, :1], X),
    "reorder": lambda: ex.reorder(X, "int8", scales={"dst": 0}),
    "matmul": lambda: ex.quantized_matmul(Q, Q, "int8", epilogue="fixpipe"),
    "steps": lambda: ex.reorder(X, "int8").follow(3),
    "rows": lambda: rows.dynamic_quant(X),
    "banks": lambda: ex.bank_conflicts(rows.softmax(X)),
    "usage": lambda: ex.usage(rows.softmax(X)),
    "comparison": lambda: ex.compare("softmax", ["A2A3", "A5", "vulkan"], size=4),
    "overflow": lambda: ex.compare(tile, ["A2A3", "A5"], size=60_000),
}


@pytest.mark.parametrize("name", RESULTS)
def test_a_copy_prints_the_same(name, copied):
    result = RESULTS[name]()
    assert repr(copied(result)) == repr(result)


@pytest.mark.parametrize("name", WITH_TRACES)
def test_a_copy_with_its_trace_prints_the_same(name, copied):
    result = WITH_TRACES[name]()
    assert repr(copied(result)) == repr(result)


def test_a_refusal_keeps_its_status(copied):
    with pytest.raises(ex.ExplorerError) as raised:
        ex.reorder(X, "int64")
    again = copied(raised.value)
    assert (type(again), str(again)) == (type(raised.value), str(raised.value))
    assert again.status == "unimplemented"


class Unrebuildable(Exception):
    def __init__(self, first, second):
        super().__init__(f"{first} and {second}")


@pytest.mark.parametrize(
    ("error", "kind"),
    [
        (KeyError("a"), KeyError),
        (Unrebuildable(1, 2), RuntimeError),
        (ValueError(lambda: 0), RuntimeError),
    ],
)
def test_an_outcome_outlives_an_exception_that_cannot_be_pickled(error, kind, copied):
    def program(_arch):
        raise error

    result = ex.compare(program, "A5")
    again = copied(result)
    assert (type(again[0].error), repr(again)) == (kind, repr(result))
    assert result[0].error is error


def test_a_fit_outlives_its_lambda_and_says_when_it_is_missed():
    fit = ex.largest_fit(lambda arch, size: tile(arch, size), "A5", step=4096)
    assert ex.explore(copy.deepcopy(fit)).caption
    assert repr(pickled(fit)) == repr(fit)
    with pytest.raises(ex.ExplorerError, match="could not be pickled"):
        ex.explore(pickled(fit))


def test_a_copy_of_a_trace_has_memory_of_its_own(copied):
    m = every_instruction.vector()
    other = copied(m)
    assert facts(other.trace) == facts(copied(m.trace)) == facts(m.trace)
    other.set_value(other.trace.tensor("y"), 0, -7)
    assert [each.trace.tensor("y").numpy()[0] for each in (m, other)] == [0.5, -7]


def overrun(count):
    m = ex.Machine()
    m.duplicate(m.alloc("UB", "a", 8, "float"), 1, count)
    return m.trace


def test_an_error_comes_back_from_a_process_pool():
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        assert pool.apply_async(overrun, [8]).get(60).tensor("a").numpy().sum() == 8
        with pytest.raises(ex.SimulationError, match="past the end of a") as raised:
            pool.apply_async(overrun, [9]).get(60)
    assert raised.value.trace.findings == [raised.value.finding]
