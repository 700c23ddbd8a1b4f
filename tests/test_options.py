"""Whatever an option of a kernel, an analysis or an exercise is given, no raw traceback follows."""

import inspect
from contextlib import suppress
from functools import partial

import numpy as np
import pytest

import explorer as ex
from explorer.exercises import Budget, Case, Exercise, Inputs
from explorer.kernels import rows
from explorer.kernels.broadcast.ops import Options
from explorer.kernels.quantized import macros

X, Q = np.ones((8, 8), np.float32), np.ones((4, 4), np.int8)
ODD_VALUES = [None, True, 2.5, "abc", np.array(2), np.array([1, 2]), [1, 2], [None], {}, -1, 10**30]
ODD_VALUES += [10**400, -(10**400)]  # beyond any float


def program(arch, size=8):
    m = ex.Machine(arch)
    m.alloc("UB", "tile", size, "float32")
    return m


def swept(value=1):
    return ex.explore(ex.sweep(lambda _: program("A5"), [0, value]))


def shown_and_checked(exercise):
    return repr(ex.exercise(exercise)), ex.check(exercise, lambda m, x, y: m.data_copy(y, x, 8))


def exercise_with(**fields):
    case = Case({"x": X[0]}, {"y": X[0]})
    return shown_and_checked(
        Exercise(**{"name": "a", "task": "b", "make": lambda _: case} | fields)
    )


def case_with(**fields):
    return exercise_with(make=lambda _: Case(**{"inputs": {"x": X}, "outputs": {"y": X}} | fields))


def macro(name):
    def call(**given):
        return function(**{"m": ex.Machine()} | dict.fromkeys(names[1:], 2) | arg | given)

    function = getattr(macros, name)
    names = list(inspect.signature(function).parameters)
    arg = {"arg": "dst"} if "arg" in names else {}
    return name, call, {}, names


def entry(function, *options, **required):
    """Its name, itself, arguments that work, and the options that its signature does not name."""
    return function.__name__, function, required, options


MX = {"src": ex.mx_quantize(np.ones((2, 64)), 1), "weights": ex.mx_quantize(np.ones((64, 2)), 0)}
ENTRIES = [
    entry(ex.broadcast_to, *Options.__annotations__, x=X[:, :1], shape=(8, 8)),
    entry(ex.add_with_broadcast, *Options.__annotations__, x=X[:, :1], y=X),
    entry(ex.broadcast_tiling, "A2", "B0", shape_in=(8, 1), shape_out=(8, 8)),
    entry(ex.read_tiling_log),
    entry(ex.reorder, src=X, dtype="int8"),
    entry(ex.quantized_matmul, src=Q, weights=Q, dtype="int8"),
    entry(ex.mx_matmul, **MX),
    entry(ex.mx_quantize, x=np.ones((2, 64)), axis=1),
    entry(ex.reorder(X, "int8").follow),
    entry(ex.reorder(X, "int8").purpose),
    entry(rows.rms_norm, x=X),
    *map(macro, ("arg_scales_buffer", "arg_scale_value", "output_scales_buffer")),
    *map(macro, ("zero_point_value", "zero_points_buffer")),
    entry(ex.get_arch, "UB", "UB_align"),
    entry(ex.vulkan_target, "supports_int8", "vulkan_api_version"),
    entry(ex.vulkan_devices),
    entry(ex.compare, program=program),
    entry(ex.largest_fit, program=program, targets="A5", most=4),
    entry(ex.Demands),
    entry(ex.bank_conflicts),
    entry(ex.estimate, source=program("A5")),
    entry(ex.diff, source=ex.reorder(X, "int8"), name="src", expected=X + 1),
    entry(swept),
    entry(ex.exercise),
    entry(ex.check, name="first-copy", answer=print),
    entry(Inputs(1).distinct),
    entry(Inputs(1).small),
    entry(exercise_with, *inspect.signature(Exercise).parameters),
    entry(case_with, *inspect.signature(Case).parameters),
    ("Budget", lambda **limits: case_with(budget=Budget(**limits)), {}, Budget._fields),
]


@pytest.mark.parametrize(
    ("function", "required", "options"), [pytest.param(*e[1:], id=e[0]) for e in ENTRIES]
)
def test_an_odd_value_works_or_is_explained(function, required, options):
    parameters = inspect.signature(function).parameters.values()
    named = [p.name for p in parameters if p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL)]
    for name in (*named, *options):
        for value in ODD_VALUES:
            with suppress(ex.ExplorerError):
                repr(function(**required | {name: value}))


@pytest.mark.parametrize("name", ["tiles", "matmul", "scaled_matmul", "broadcast", "softmax"])
def test_a_built_in_program_refuses_a_huge_size_before_it_takes_memory(name):
    assert "The input would take" in ex.compare(name, "A5", size=10**12)[0].finding.message


@pytest.mark.parametrize("huge", [10**400, -(10**400)], ids=["positive", "negative"])
def test_a_number_beyond_any_float_is_refused_by_name(huge, tmp_path):
    run = ex.reorder(X, "int8")
    calls = {
        "clock_mhz": partial(ex.estimate, run),
        "atol": partial(ex.diff, run, "src", X),
        "rtol": partial(ex.diff, run, "src", X),
        "speed": partial(ex.export, run, tmp_path / "a.gif"),
        "max_shared_memory_per_block": ex.vulkan_target,
        "shared_bytes": ex.Demands,
    }
    for name, call in calls.items():
        with pytest.raises(ex.ExplorerError, match=f"^{name} "):
            call(**{name: huge})
    with pytest.raises(ex.ExplorerError, match=r"^between_us "):
        ex.export(ex.estimate(run), tmp_path / "a.png", between_us=(huge, huge))


def test_none_is_the_default_limit_on_instructions():
    assert ex.broadcast_to(1, 8, most_instructions=None).output.tolist() == [1] * 8
    with pytest.raises(ex.ExplorerError, match="the limit is 2"):
        ex.broadcast_to(1, 8, most_instructions=np.array(2))
    with pytest.raises(ex.ExplorerError, match="most_instructions must be a whole number"):
        ex.broadcast_to(1, 8, most_instructions=1e6)


def test_a_shape_may_be_a_0d_array():
    assert ex.broadcast_to(1, np.array(8)).output.shape == (8,)


def test_an_exercise_takes_none_for_a_default_and_names_a_bad_field():
    assert exercise_with(hints=None, needs=None, sync=None, tolerance=None)
    with pytest.raises(
        ex.ExplorerError, match=r"sizes must be like \[\(16,\), \(64,\)\], not \[16"
    ):
        exercise_with(sizes=[16, 64])
    with pytest.raises(ex.ExplorerError, match="make must return a Case, not NoneType"):
        exercise_with(make=lambda _: None)


def test_a_whole_number_past_64_bits_is_a_float_or_is_refused_for_its_size():
    m = ex.Machine()
    floats = m.alloc("UB", "floats", 8, "float", values=[2**70, 0.5] * 4)
    m.duplicate(floats, -(10**30), 1)
    assert floats.numpy()[:3].tolist() == [np.float32(-1e30), 0.5, 2.0**70]
    for dtype, value, cause in [
        ("int64", 2**70, "which int64 cannot hold"),
        ("int64", -(2**63) - 1, "which int64 cannot hold"),
        ("float", 10**40, "which float32 cannot hold"),
        ("float", 10**400, "more than 60 digits"),
        ("float", [2**70, None], "must be real numbers"),
    ]:
        with pytest.raises(ex.ExplorerError, match=cause):
            m.gm("x", [value], dtype)
