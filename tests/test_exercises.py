"""Each solution passes. Near misses fail for the right reason, and so do results from Python."""

import re
from dataclasses import replace

import numpy as np
import pytest

import explorer as ex
from explorer.exercises import Budget, Case, Exercise
from explorer.exercises.catalog import EXERCISES
from explorer.exercises.grader import CARRIED_BY_PYTHON, SEEDS
from explorer.views.catalog import open_view
from tests.lessons import LESSONS, SOLUTIONS, answers, cells, function

SOLVED = answers(SOLUTIONS)

# An exercise, a piece of its solution, what a learner might write instead, and the feedback.
NEAR_MISSES = [
    ("load-the-fractals", "(row, across, down,", "(row * across, across, 1,", "but it should be"),
    ("first-copy", "(y, tile,", "(tile, y,", "y[0] is unwritten, but it should be 1."),
    ("first-copy", "tile, count)", "tile, 16)", "passes 1 of 6 inputs"),
    ("bytes-to-elements", " // x.dtype.itemsize", "", "Over budget: 512 bytes of UB"),
    ("bytes-to-elements", "x.dtype.itemsize", "4", "fails on A2A3 (float16"),
    ("bytes-to-elements", "//", "/", "In Python, // divides whole numbers."),
    ("route-to-l0a", "(left, staged", "(left, x", "A5 has no path"),
    ("route-to-l0a", '"L1"', '"UB"', "(unsupported)"),
    ("tile-by-tile", "min(256, count - start)", "256", "(bounds)"),
    ("tile-by-tile", "256", "128", "Over budget: 8 copies from GM"),
    ("tile-by-tile", "256", "1024", "Over budget: 4,096 bytes of UB"),
    ("paint-two-bands", "12", "4", "dst[64] is 9, but it should be 5."),
    ("paint-two-bands", "12", "8", "dst[128] is 9, but it should stay unwritten."),
    ("paint-a-weave", "(4, 1)", "(3, 1)", "dst[48] is 2"),
    ("paint-a-weave", "src, 3", "src, 2", "dst[32] is unwritten, but it should be 17."),
    ("size-the-operands", "(count + 7) // 8", "count // 8 + 1", "Over budget"),
    ("size-the-operands", "64 * repeats", "8 * count", "(bounds)"),
    ("paint-in-pairs", "dst[16]", "dst[1]", "(alignment)"),
    ("mind-the-gap", "2, 3, 0", "2, 5, 0", "tile[1, 0] is 65, but it should be 49."),
    ("cut-a-rectangle", "4 * (columns - width)", "4 * columns", "y[1, 0] is 29"),
    ("leave-a-frame", "0, 4))", "0, 2))", "y[2, 0] is 7, but it should stay unwritten."),
    ("scale-the-rows", "8, 8, 1", "8, 8, 0", "y[1, 0] is 1, but it should be 2."),
    ("order-the-pipes", "MTE3_MTE2", "MTE3_V", "(hazard)"),
    ("order-the-pipes", "MTE2_V", "V_MTE2", "(hazard)"),
    ("wide-rows", "pitch, pitch, 1", "8, 8, 1", "y[0, 64] is 2, but it should be 1."),
    ("build-once", "range(rows):", "range(rows):\n        m.data_copy(tile, x, 64)", "read from"),
    ("keep-doubling", "blocks - filled", "blocks", "(bounds)"),
    ("share-the-rows", "m.core(k)", "m", "1,024 bytes written to GM by one core"),
    ("dequantize-rows", "(half, packed", "(tile, packed", "y[0, 0] is unwritten"),
    ("dequantize-rows", "(1, 4 * rows,", "(rows, 4,", "is padding"),
    ("quantize-rows", "m.maxs(steps, steps, 1e-6, rows)", "", "is given NaN"),
    ("quantize-rows", 'half, "RINT"', 'half, "TRUNC"', "q[0, "),
    ("quantize-rows", "m.abs(work, tile, count)", "m.muls(work, tile, 1, count)", "q["),
    ("double-buffer", "(4 * 4)", "(2 * 4)", "(capacity)"),
    ("double-buffer", " // 8 * 8", "", "fails on Kirin9030"),
    ("double-buffer", "(4 * 4)", "(8 * 4)", "copies from GM"),
    ("double-buffer", "buffers=2", "buffers=1", "the input is not double buffered"),
    ("double-buffer", "2)\n    for", "1)\n    for", "the output is not double buffered"),
    ("bug-short-result", "_pad(y, tile, (1, 4 * count, 0, 0))", "(y, tile, 16)", "(bounds)"),
    ("bug-device-stops", "x[offset]", "x[offset // 8 * 8]", "y[0] is 2, but it should be 4."),
    ("bug-last-rows", "(rows + 7) // 8", "rows // 8 + 1", "(bounds)"),
    ("bug-trampled-tile", "(rows + 7) // 8", "rows // 8", "(uninitialized)"),
    ("bug-one-good-row", "(1, 32,", "(1, 8,", "y[2, 0] is padding"),
    ("bug-does-not-fit", "usable", "capacity", "(reserved)"),
    ("bug-does-not-fit", "turn % 2", "0", "not double buffered"),
    ("bug-sometimes-zero", "V_S", "S_V", "(hazard)"),
    ("bug-sometimes-zero", "m.get_value(cell, 0)", "cell.numpy()[0]", "asks for GetValue"),
    ("bug-tall-tile", "blocks[8 * first]", "blocks", "y[240, 0] is 0, but it should be -240."),
    ("bug-rows-collide", "8 * pitch", "255", "Wrong elements: 256 of"),
    ("bug-two-at-once", "96 // 8", "8", "y[0, 64] is 6, but it should be 2."),
    ("bug-growing-copy", "m.set_atomic_none()", "", "last[0] is 27, but it should be 17."),
    ("bug-half-done", "m.set_mask_norm()", "m.reset_mask()", "(state)"),
    ("bug-never-ends", "  core.sync_all()", "      core.sync_all()", "(deadlock)"),
    ("bug-never-ends", "core.sync_all()", "core.pipe_barrier('ALL')", "(race)"),
    ("bug-lost-counts", "(1, 4, 0, 0)", "(1, 8, 0, 0)", "(bounds)"),
    ("cpp-double", "count * sizeof(float)", "count", "InitBuffer counts bytes"),
    ("cpp-double", "Muls(dst", "Muls(dest", "does not compile at line 22 (Muls(dest, src,"),
    ("cpp-double", "t count)", "t count, int more)", "must be as in answer(GM_ADDR x,"),
    ("cpp-row-bias", "values, repeats,", "values, rows / 8,", "y[8, 0] is"),
    ("cpp-row-bias", "V_MTE3", "MTE3_V", "(hazard)"),
    ("cpp-share-the-work", "GetBlockIdx() * share", "0", "y[32] is unwritten"),
    ("mind-the-tail", "(rows + m.cores - 1)", "rows", "y[8, 0] is unwritten"),
    ("mind-the-tail", "min(first + share, rows)", "rows", "Over budget"),
    ("mind-the-tail", "min(first + share, rows)", "first + share", "line 7"),
    ("sum-the-columns", "core.sync_all()", "", "(race)"),
    ("sum-the-columns", "core.index == 0", "False", "Fill y with zeros"),
    ("sum-the-columns", "core.set_atomic_none()", "", "(state)"),
    ("sum-the-columns", "core.index, rows, m.cores", "rows * (core.index == 0)", "by one core"),
    ("subtract-the-peaks", "core.sync_all()", "", "(race)"),
    ("subtract-the-peaks", "range(m.cores)", "[core.index]", "y[0, 0] is -1024"),
    ("overlap-the-pipes", "6144, 2", "12288, 1", "the pipes wait for each other"),
    ("overlap-the-pipes", "6144, 2", "1024, 2", "µs of estimated time, where the limit is 17."),
    ("overlap-the-pipes", "6144, 2", "8192, 2", "Over budget: 131,072 bytes of UB"),
    ("trim-the-waste", "3 * 256", "2 * 256", "µs of estimated time, where"),
    ("trim-the-waste", '"weights", 256', '"weights", size', "Over budget: 15,360 bytes of UB"),
    ("scale-in-time", ", buffers=2", "", "µs of estimated time, where"),
    ("scale-in-time", "values[first]", "values", "y[80, 0] is"),
]


def test_every_exercise_has_a_solution_a_near_miss_and_hints():
    assert list(SOLVED) == list(EXERCISES)
    assert {name for name, *_ in NEAR_MISSES} == set(EXERCISES)
    assert all(len(each.hints) >= 2 for each in EXERCISES.values())


@pytest.mark.parametrize("name", EXERCISES)
def test_the_solution_passes(name):
    grade = ex.check(name, function(SOLVED[name]))
    assert grade.status == "passed", grade


@pytest.mark.parametrize("name", [n for n, each in EXERCISES.items() if each.lesson == 12])
def test_a_budget_of_time_leaves_room_and_is_within_the_model(name):
    timed = ex.estimate(ex.check(name, function(SOLVED[name])))
    assert 1.1 * timed.duration_us < EXERCISES[name].case().budget.time_us
    assert timed.caveats == []


@pytest.mark.parametrize(("name", "right", "wrong", "feedback"), NEAR_MISSES)
def test_a_near_miss_fails_and_says_why(name, right, wrong, feedback):
    assert right in SOLVED[name]
    grade = ex.check(name, function(SOLVED[name].replace(right, wrong)))
    assert grade.status == "failed"
    assert feedback in repr(grade)


# A likely mistake, the advice that it must get, and the simulator's own, which leads to no pass.
MISLEADING = [
    ("double-buffer", " // 8 * 8", "", "Round size down", "Round the count up"),
    ("double-buffer", "(4 * 4)", "(2 * 4)", "All four buffers", "Free or shrink"),
    ("mind-the-gap", "2, 3, 0", "2, 5, 0", "add up to one row", "Give x"),
    ("cut-a-rectangle", "4 * (columns - width)", "4 * columns", "add up to one row", "Give x"),
    ("paint-two-bands", "12", "4", "from the picture", "keeps repeats apart"),
    ("paint-a-weave", "(4, 1)", "(4, 4)", "from the picture", "keeps repeats apart"),
    ("paint-a-weave", "(4, 1)", "(4, 8)", "from the picture", "Give dst"),
    ("tile-by-tile", "min(256, count - start)", "256", "left after start", "Give x"),
    ("keep-doubling", "blocks - filled", "blocks", "add up to one row", "Give tile"),
    ("route-to-l0a", '"L1"', '"UB"', "from GM to L1", "UB → GM → L0A"),
    ("quantize-rows", ', order="ONLY_VALUE"', "", "ONLY_VALUE", "Give steps"),
    ("build-once", "64 * row", "128 * row", "have the right size", "Give y"),
    (
        "bug-short-result",
        "_pad(y, tile, (1, 4 * count, 0, 0))",
        "(y, tile, count)",
        "no room",
        "up to",
    ),
    ("bug-device-stops", "(out, tile,", "(out, tile[offset],", "Apply it in GM", "such as 0"),
    ("bug-does-not-fit", 'm.arch.usable("UB") // (2 * 4)', "48_000", "half of it", "At most"),
    ("bug-trampled-tile", "(rows + 7) // 8", "rows", "rounded up", "Give values"),
    ("bug-rows-collide", "m.copy(dst, src,", "m.muls(dst, src, 1,", "its own", "narrower tile"),
]


@pytest.mark.parametrize(("name", "right", "wrong", "advice", "general"), MISLEADING)
def test_advice_suits_the_exercise_in_the_grade_and_its_panel(name, right, wrong, advice, general):
    grade = ex.check(name, function(SOLVED[name].replace(right, wrong)))
    assert any(general in finding.hint for finding in grade.trace.findings)
    in_panel = " ".join(finding.hint for finding in open_view(grade, "memory").findings)
    for text in (repr(grade), in_panel):
        assert advice in text
        assert general not in text


def test_a_kernel_may_rename_its_parameters_but_not_compute_through_raw_pointers():
    kernel = ex.load_kernel(
        "__global__ __aicore__ void twice(__gm__ float* a, __gm__ float* b, int n)"
        "{ while (n--) b[n] = 2 * a[n]; }"
    )
    grade = ex.check("cpp-double", kernel)
    assert (grade.status, grade.difference) == ("failed", None)
    assert "raw pointer" in repr(grade)


def test_small_tiles_are_not_taken_for_an_endless_loop():
    right = SOLVED["bug-does-not-fit"].replace('m.arch.usable("UB") // (2 * 4)', "128")
    assert ex.check("bug-does-not-fit", function(right))
    smallest = SOLVED["double-buffer"].replace("ub_bytes // (4 * 4) // 8 * 8", "8")
    assert "Over budget: 5,880 copies" in repr(ex.check("double-buffer", function(smallest)))


def test_an_answer_needs_only_calls_that_the_course_has_shown():
    for name, source in SOLVED.items():
        lessons = LESSONS[: EXERCISES[name].lesson + 1]
        shown = " ".join(text for lesson in lessons for _, text in cells(lesson))
        shown += " ".join(
            [EXERCISES[name].task, *EXERCISES[name].hints * EXERCISES[name].is_repair]
        )
        assert [call for call in re.findall(r"\bm(\.\w+)\(", source) if call not in shown] == []


def preload(m, tensor, wanted):
    """Put values in an output, from Python, in a way that has no finding."""
    flat = np.ma.masked_array(wanted).ravel()
    for run in np.ma.clump_unmasked(flat):
        for start in range(run.start, run.stop, 8192):
            part = flat.data[start : min(start + 8192, run.stop)]
            if tensor.buffer != "GM":
                m.alloc(tensor.buffer, "over", part.size, part.dtype, tensor[start].address, part)
                continue
            staged = m.alloc("UB", "staged", part.size, part.dtype, values=part)
            m.data_copy_pad(tensor[start], staged, (1, part.nbytes, 0, 0))
            m.free(staged)


def values_alone(exercise):
    """The exercise at one size, with nothing but its values left to fail on."""

    def make(*arguments):
        return replace(exercise.make(*arguments), budget=Budget())

    return replace(exercise, make=make, sizes=exercise.sizes[:1], needs=(), rules=(), sync="auto")


@pytest.mark.parametrize("name", EXERCISES)
def test_a_hard_coded_output_fails_and_so_does_one_from_numpy(name):
    exercise = values_alone(EXERCISES[name])
    cases = [exercise.case(seed=seed) for seed in SEEDS]

    def hard_coded(m, *arguments, case=cases[0]):
        for tensor, wanted in zip(
            arguments[len(case.inputs) :], case.outputs.values(), strict=False
        ):
            preload(m, tensor, wanted)

    def from_numpy(m, first, *rest):
        seen = first.numpy().tobytes()
        case = next(c for c in cases if c.inputs[first.name].tobytes() == seen)
        hard_coded(m, first, *rest, case=case)

    assert "passes 1 of 3 inputs" in repr(ex.check(exercise, hard_coded))
    grade = ex.check(exercise, from_numpy)
    assert not grade
    assert CARRIED_BY_PYTHON in repr(grade)


def test_a_scalar_may_come_from_get_value_but_not_from_numpy():
    peeking = SOLVED["bug-sometimes-zero"].replace(
        "m.get_value(cell, 0)", "0 * m.get_value(cell, 0) + x.numpy().max()"
    )
    assert CARRIED_BY_PYTHON in repr(ex.check("bug-sometimes-zero", function(peeking)))


def test_get_value_is_true_on_every_core():
    def make(inputs):
        x = inputs.distinct(8)
        return Case({"x": x}, {"y": x[:1]}, cores=2)

    def answer(m, x, y):
        m.core(1).set_value(y, 0, m.core(1).get_value(x, 0))

    assert ex.check(Exercise(name="first", task="", make=make, needs=("GetValue",)), answer)


@pytest.mark.parametrize(
    ("name", "code"),
    [
        ("bug-growing-copy", "state"),
        ("bug-half-done", "state"),
        ("bug-never-ends", "deadlock"),
        ("bug-lost-counts", "race"),
    ],
)
def test_a_bug_with_modes_or_cores_has_one_finding(name, code):
    grade = ex.check(name, function(answers(LESSONS[9])[name]))
    assert [each.code for each in grade.trace.findings] == [code]


def test_an_endless_loop_or_an_exception_on_a_core_is_feedback():
    right = SOLVED["mind-the-tail"]
    endless = right.replace("range(first, min(first + share, rows))", "iter(int, 1)")
    assert "Does every loop end?" in repr(ex.check("mind-the-tail", function(endless)))
    broken = right.replace("// m.cores", "// core.index")
    assert "line 4. ZeroDivisionError" in repr(ex.check("mind-the-tail", function(broken)))


def test_a_floor_that_comes_after_the_division_is_refused_though_the_values_are_right():
    floor = "    m.maxs(steps, steps, 1e-6, rows)\n"
    store = "    m.data_copy(q, packed"
    late = SOLVED["quantize-rows"].replace(floor, "").replace(store, floor + store)
    feedback = repr(ex.check("quantize-rows", function(late)))
    assert "The simulated values are right" in feedback
    assert "is given NaN" in feedback


def test_other_right_answers_pass_too():
    def with_a_copy(m, src, dst):
        m.brcb(dst, src, 2, (2, 16))
        m.data_copy(dst[16], dst, (16, 1, 1, 1))

    def row_by_row(m, src, dst):
        for row in range(16):
            m.muls(dst[512 * row], src[16 * row], 1, 16)

    constant = SOLVED["quantize-rows"].replace(
        "m.maxs(steps, steps, 1e-6,",
        'm.max(steps, steps, m.alloc("UB", "f", rows, "float", values=1e-6),',
    )
    assert ex.check("paint-in-pairs", with_a_copy)
    assert ex.check("bug-rows-collide", row_by_row)
    assert ex.check("quantize-rows", function(constant))
