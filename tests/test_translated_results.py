"""Results are the same in any language, and the tables that show them are wholly translated."""

import gettext
import re
from contextlib import contextmanager

import numpy as np
import pytest

import explorer as ex
from explorer import messages
from explorer.analysis.granularity import Experiment
from explorer.exercises.catalog import EXERCISES
from explorer.exercises.picture import task_picture
from explorer.render.shapes import Label
from tests.lessons import ROOT

X, Q = np.ones((8, 8), np.float32), np.ones((4, 4), np.int8)
# Identifiers and the vendors' own names, which no language changes.
NAMES = {
    *("down", "min", "false", "vulkan", "src", "dst", "bool", "ping", "pong", "bias", "words"),
    *("answer", "def", "count", "rows", "columns", "nbytes", "width", "blocks", "cores", "offset"),
    *("depth", "scale", "tile", "column", "left", "peak", "saved", "last", "total", "pad", "work"),
    *("done", "gamma", "scales"),
}


class Scrambled(gettext.NullTranslations):
    """Every letter outside a hole becomes a Cyrillic one, so that no English word is left."""

    def gettext(self, message):
        def scramble(match):
            return match[0] if match[0][0] == "{" else chr(0x430 + ord(match[0]) % 32)

        return re.sub(r"\{\{|\{\w+[^}]*\}|[A-Za-z]", scramble, message)

    def ngettext(self, msgid1, msgid2, n):
        return self.gettext(msgid2)


@contextmanager
def scrambled():
    messages.use_catalog(Scrambled())
    try:
        yield
    finally:
        messages.use_catalog(gettext.NullTranslations())


def english_in(text):
    return set(re.findall(r"(?<![\w-])[A-Za-z][a-z]{2,}(?![\w-])", text)) - NAMES


def opcodes(*traces):
    return {each.name for trace in traces for each in trace.instructions}


def copier(m, x, y, count):
    tile = m.alloc("UB", "tile", count, "float32")
    m.data_copy(tile, x, count)
    m.data_copy(y, tile, count)


ANSWERS = {
    "passed": copier,
    "unanswered": lambda m, x, y, count: m.data_copy(..., ..., count),
    "failed": lambda m, x, y, count: m.pipe_barrier("V"),
}
DEMANDS = {
    "fits": {"types": "float32"},
    "falls back": {"buffer_bytes": 64, "scalar_arguments": 20, "warp_barrier": True},
    "unconfirmed": {"types": "bfloat16"},
    "Vulkan forbids": {"buffer_bytes": [2**30] * 5},
    "TVM refuses": {"types": "bool float16", "shared_bytes": 2**20, "buffer_bytes": 64},
}


@pytest.mark.parametrize("status", ANSWERS)
def test_a_grade(status):
    earlier = ex.check("first-copy", ANSWERS[status])
    with scrambled():
        grade = ex.check("first-copy", ANSWERS[status])
        assert (grade.status, repr(grade)) == (status, repr(earlier))
        assert english_in(repr(grade) + grade.hint(1)) <= {"unwritten"}


@pytest.mark.parametrize("name", EXERCISES)
def test_a_task(name):
    exercise = EXERCISES[name]
    with scrambled():
        labels = [s.text for s in task_picture(exercise.case()).shapes if isinstance(s, Label)]
        text = " ".join(map(str, [repr(ex.exercise(name)), *exercise.hints, *labels]))
        assert english_in(text) <= {*exercise.needs, exercise.sync}


@pytest.mark.parametrize("verdict", DEMANDS)
def test_a_vulkan_verdict(verdict):
    demands = ex.Demands(**DEMANDS[verdict])
    earlier = ex.compare(demands, "vulkan")
    with scrambled():
        result = ex.compare(demands, "vulkan")
        assert result.verdicts == {"vulkan": verdict}
        assert result[0].limit == earlier[0].limit
        assert [c.name for c in result[0].checks] == [c.name for c in earlier[0].checks]
        text = f"{demands!r} {earlier!r} {earlier[0]!r} {earlier[0].brief()}"
        assert english_in(text) <= {"Uniform"}


def test_a_comparison_keeps_its_labels():
    def compared():
        return ex.compare(["tiles", "tiles"], ["A5", "RTX 4070"], size=64)

    earlier = compared()
    with scrambled():
        result = compared()
        assert result.verdicts == earlier.verdicts
        assert (result["run 2 on A5"].agreement.same, result.outputs_agree) == (True, True)
        assert english_in(repr(earlier)) <= opcodes(result[0].trace)


def test_the_largest_fit():
    earlier = ex.largest_fit("tiles", ["Kirin9030", "vulkan"], step=2048)
    with scrambled():
        fits = ex.largest_fit("tiles", ["Kirin9030", "vulkan"], step=2048)
        assert [(fit.size, fit.limit) for fit in fits] == [(16384, "UB"), (2048, "shared memory")]
        assert english_in(repr(earlier)) == set()


@pytest.mark.parametrize("shapes", [((100, 1), (100, 100)), ((3, 1, 5), (2, 3, 4, 5))])
def test_a_tiling(shapes):
    earlier = ex.broadcast_tiling(*shapes, "float16", "Kirin9030")
    with scrambled():
        assert ex.broadcast_tiling(*shapes, "float16", "Kirin9030") == earlier
        assert english_in(repr(earlier)) == set()


@pytest.mark.parametrize("epilogue", ["vector", "fixpipe"])
def test_the_steps_of_a_matmul(epilogue):
    options = {"bias": [1] * 4, "relu": True, "scales": {"dst": 2}, "zero_points": {"src": 1}}
    run = ex.quantized_matmul(Q, Q, "int8", epilogue=epilogue, **options)
    steps = run.follow(0)
    with scrambled():
        assert [step.value for step in run.follow(0)] == [step.value for step in steps]
        purposes = " ".join(str(purpose) for _, purpose in run.purposes)
        text = f"{run.title} {' '.join(map(str, run.host_work))} {steps!r} {purposes}"
        assert english_in(text) <= {epilogue, "weights"}


def test_trials_keep_their_keys():
    settings = ("matmul", (4, 16, 32), "int8", "int8", "common", "none", 1, "vector", {})
    with scrambled():
        trials = Experiment(ex.get_arch(), *settings).trials()
        assert [trial.key for trial in trials if trial.is_chosen] == [("vector", "common")]
        assert english_in(" ".join(str(p) for trial in trials for p in trial.title)) == {"fixpipe"}


def test_the_parts_of_a_machine():
    m = ex.Machine(cores=2)
    copier(m, m.gm("x", X), m.gm("y", X), 64)
    parts = [m, m.core(1), m.trace.tensor("tile"), m.trace.instructions[0]]
    assert repr(parts) == (
        "[<Machine A2A3, 2 cores, 2 instructions>, <Core 1 of A2A3>, "
        "<Tensor tile: 64 × float32 in UB at 0x000>, "
        "<Instruction 0: DataCopy(tile, x, 64) on core 0, pipe MTE2>]"
    )
    with scrambled():
        words = set(re.findall(r"\b[a-z]+\b", repr(parts)))
    assert words == {"tile", "x"}


def test_a_message_in_a_list_or_a_field_is_worded_afresh():
    hints = EXERCISES["first-copy"].hints
    with scrambled():
        assert repr(list(hints)) == repr([str(hint) for hint in hints])
        assert english_in(repr(hints)) == set()


def test_hardware_tables():
    device = ex.vulkan_target(ROOT / "tests/data/vulkaninfo-llvmpipe.txt")
    with scrambled():
        for each in (*ex.ARCHITECTURES, ex.get_arch(UB=1024)):
            assert english_in(repr(each)) <= {"Bias", "Kirin", "Ascend", "Atlas"}
        assert ex.vulkan_target(ROOT / "tests/data/vulkaninfo-llvmpipe.txt") == device
        for preset in ex.vulkan_devices():
            assert english_in(" ".join(map(str, preset.notes))) == set()


def test_overriding_ub_drops_only_the_note_on_its_reserve():
    with scrambled():
        notes = [len(ex.get_arch(**sizes).table().notes) for sizes in ({}, {"L1": 8}, {"UB": 8})]
    assert notes == [3, 3, 2]
