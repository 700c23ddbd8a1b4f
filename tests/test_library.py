"""The library's calls give NumPy's values, through the instructions and temporary bytes of A2."""

import ml_dtypes
import numpy as np
import pytest

import explorer as ex
from explorer.machine.library import antiquant, broadcast, dequant, quant, tmp_sizes
from tests.helpers import codes

BF16, F16, F32 = ml_dtypes.bfloat16, np.float16, np.float32
SETTINGS = ("SetMask", "SetVectorMask", "ResetMask", "PipeBarrier")


def machine(arch="A2A3", strict=True):
    """Nothing is ordered unless asked for, so a missing barrier is a hazard."""
    return ex.Machine(arch, strict, sync="manual")


def put(m, name, values):
    return m.alloc("UB", name, values.size, values.dtype, values=values.ravel())


def numbers(shape, dtype, low=-100, high=100):
    return np.random.default_rng(7).uniform(low, high, shape).astype(dtype)


def room(m, nbytes):
    return None if nbytes is None else m.alloc("UB", "tmp", nbytes, "uint8")


def work(m):
    return [each.name for each in m.trace.instructions if not each.name.startswith(SETTINGS)]


def assert_clean(m, y, expected):
    """Copying it out finds any byte that no instruction wrote."""
    assert np.array_equal(y.numpy(), expected.ravel())
    m.pipe_barrier("ALL")
    m.data_copy_pad(m.gm("out", shape=y.size, dtype=y.dtype), y, (1, y.nbytes, 0, 0))
    assert m.trace.findings == []
    assert (m.vector_state.counter, m.vector_state.mask) == (False, None)


SHAPES = [
    *[((5, 1), (5, 32)), ((37, 1), (37, 11)), ((300, 1), (300, 16)), ((2100, 1), (2100, 3))],
    *[((1, 32), (19, 32)), ((1, 4096), (2, 4096)), ((1,), (70,)), ((3, 50), (3, 50))],
]


@pytest.mark.parametrize("dtype", [F32, F16, np.int8])
@pytest.mark.parametrize(("src_shape", "dst_shape"), SHAPES)
@pytest.mark.parametrize("size", ["stack", "least"])
def test_broadcast(dtype, src_shape, dst_shape, size):
    m, values = machine(), numbers(src_shape, dtype)
    x, y = put(m, "x", values), m.alloc("UB", "y", int(np.prod(dst_shape)), dtype)
    least = broadcast.tmp_bytes(dst_shape, src_shape, values.itemsize)[1]
    m.broadcast(y, x, dst_shape, src_shape, room(m, least if size == "least" else None))
    assert_clean(m, y, np.broadcast_to(values, dst_shape))


@pytest.mark.parametrize(
    ("src_shape", "dst_shape", "tmp_bytes", "expected"),
    [
        ((16, 1), (16, 8), None, ["Brcb", "Copy"]),
        ((16, 1), (16, 8), 256, ["Brcb", "Copy"] * 2),
        ((16, 1), (16, 5), None, ["Brcb", "Copy", "GatherMask"]),
        ((1, 8), (20, 8), None, ["Duplicate", "Or", "Or", "Or"]),
    ],
)
def test_the_instructions_of_broadcast(src_shape, dst_shape, tmp_bytes, expected):
    m = machine()
    x, y = put(m, "x", numbers(src_shape, F32)), m.alloc("UB", "y", 160, F32)
    m.broadcast(y, x, dst_shape, src_shape, room(m, tmp_bytes))
    assert work(m) == expected
    assert {each.line.text[:11] for each in m.trace.instructions} == {"m.broadcast"}
    source = "x[1]" if src_shape[0] > 1 else "x[3]"
    assert source in str(m.trace.origin(y, dst_shape[1] + 3))


@pytest.mark.parametrize("dtype", [F32, F16])
@pytest.mark.parametrize("form", ["numbers", "scales", "both"])
@pytest.mark.parametrize("tmp_bytes", [None, 128])
def test_quant_works_in_float16(dtype, form, tmp_bytes):
    m, values = machine(), numbers((3, 160), dtype)
    scale = dtype(1.37) if form == "numbers" else numbers(160, dtype, 0.5, 2)
    offset = numbers(160, dtype, -9, 9) if form == "both" else dtype(0.3)
    given = [put(m, "f", each) if each.ndim else each for each in (scale, offset)]
    x, y = put(m, "x", values), m.alloc("UB", "y", 480, "int8")
    m.ascend_quant(y, x, *given, tmp=room(m, tmp_bytes))
    exact = values.astype(F16) * scale.astype(F16) + offset.astype(F16)
    assert_clean(m, y, np.rint(exact).clip(-128, 127))


def test_quant_loses_what_float16_cannot_hold_and_overwrites_float32_scales():
    m = machine()
    x, y = put(m, "x", np.full(32, 100.51, F32)), m.alloc("UB", "y", 32, "int8")
    m.ascend_quant(y, x, scale := put(m, "scale", np.ones(32, F32)))
    assert set(y.numpy()) == {100}
    assert set(scale.view("half").numpy()[:32]) == {1}


@pytest.mark.parametrize(
    ("out", "kind"), [(F32, F32), (BF16, F32), (F32, BF16), (BF16, BF16), (F16, np.uint64)]
)
@pytest.mark.parametrize(("rows", "width"), [(4, 8), (3, 136), (300, 16), (2, 2048)])
@pytest.mark.parametrize("size", ["stack", "least"])
def test_dequant(out, kind, rows, width, size):
    m, values = machine(), numbers((rows, width), np.int32, -9999, 9999)
    scale = numbers(width, F32 if kind is np.uint64 else kind, 0.1, 2)
    stored = scale.view(np.uint32).astype(kind) if kind is np.uint64 else scale
    pitch = width if out is F32 else -(-width // 16) * 16
    x, s = put(m, "x", values), put(m, "s", stored)
    y = m.alloc("UB", "y", rows * pitch, out, values=0)
    tmp = room(m, dequant.tmp_bytes(rows, width)[1] if size == "least" else None)
    m.ascend_dequant(y, x, s, tmp=tmp)
    expected = (values.astype(F32) * scale.astype(F32)).astype(out)
    assert_clean(m, y, np.pad(expected, ((0, 0), (0, pitch - width))))


@pytest.mark.parametrize(("mode", "scaled"), [("SINGLE_ROW", 32), ("MULTI_ROW", 8)])
def test_one_row_is_folded_only_in_single_row_mode(mode, scaled):
    m = machine()
    x, y = put(m, "x", np.ones(32, np.int32)), m.alloc("UB", "y", 32, F32)
    m.ascend_dequant(y, x, 3, (1, 32, 8), mode=mode)
    assert_clean(m, y, np.where(np.arange(32) < scaled, 3, 1))


@pytest.mark.parametrize("out", [F16, BF16])
@pytest.mark.parametrize("form", ["numbers", "tensors", "no offset"])
@pytest.mark.parametrize("transpose", [False, True])
@pytest.mark.parametrize("shape", [(8, 64), (16, 160), (264, 32)])
def test_anti_quant(out, form, transpose, shape):
    m, values = machine(), numbers(shape, np.int8)
    along = () if form == "numbers" else (shape[0], 1) if transpose else (shape[1],)
    offset, scale = numbers(along, out, -9, 9), numbers(along, out, 0.1, 2)
    given = [put(m, "f", each) if each.ndim else each[()] for each in (offset, scale)]
    if form == "no offset":
        given[0], offset = None, out(0)
    x, y = put(m, "x", values), m.alloc("UB", "y", values.size, out)
    least = antiquant.tmp_bytes(shape, scale.size, transpose, out is F16)[1]
    tmp = room(m, least or None)
    m.ascend_anti_quant(y, x, *given, shape[transpose], transpose=transpose, tmp=tmp)
    wide = F16 if out is F16 else F32
    assert_clean(m, y, ((values.astype(wide) + wide(offset)) * wide(scale)).astype(out))


@pytest.mark.parametrize("out", [F16, BF16])
@pytest.mark.parametrize("transpose", [False, True])
def test_anti_quant_of_int4(out, transpose):
    m, values = machine(), numbers((8, 192), np.int8, -8, 8)
    packed = (values[:, 0::2] & 15 | values[:, 1::2] << 4).view(np.uint8)
    scale = numbers((8, 1) if transpose else 192, out, 1, 4).round().astype(out)
    x, s, y = put(m, "x", packed), put(m, "s", scale), m.alloc("UB", "y", values.size, out)
    m.ascend_anti_quant(y, x, s, s, values.shape[transpose], transpose=transpose, int4=True)
    assert_clean(m, y, (values + F32(scale)) * F32(scale))


@pytest.mark.parametrize(
    ("name", "function"),
    [
        *[("sigmoid", lambda x: 1 / (1 + np.exp(-x))), ("tanh", np.tanh), ("log", np.log)],
        *[("log2", np.log2), ("log10", np.log10)],
    ],
)
@pytest.mark.parametrize("dtype", [F32, F16])
def test_a_function_is_one_labelled_step(name, function, dtype):
    m, values = machine(), numbers(200, dtype, 0.1, 5)
    x, y = put(m, "x", values), m.alloc("UB", "y", 200, dtype)
    getattr(m, name)(y, x)
    assert work(m) == [name.title()]
    assert "shown as one step" in ex.explore(m).caption
    assert [link.element() for link in m.trace.origin(y, 170).chain()] == ["y[170]", "x[170]"]
    assert_clean(m, y, function(values.astype(float)).astype(dtype))


@pytest.mark.parametrize(
    ("base", "exponent", "expected"),
    [
        (F32([2, 9, -2]), F32([3, 0.5, 3]), [8, 3, -8]),
        (F16([2, 3, 4]), 2, [4, 9, 16]),
        (2, F32([-1, 0, 5]), [0.5, 1, 32]),
        (np.int32([2, -1, 3]), np.int32([-1, -3, 4]), [0, -1, 81]),
    ],
)
def test_power(base, exponent, expected):
    m = machine()
    given = [put(m, "x", each) if np.ndim(each) else each for each in (base, exponent)]
    y = m.alloc("UB", "y", 3, (base if np.ndim(base) else exponent).dtype)
    m.power(y, *given)
    assert_clean(m, y, np.array(expected))


@pytest.mark.parametrize("kind", ["sum", "mean", "prod", "max", "min", "any", "all"])
@pytest.mark.parametrize("pattern", ["AR", "RA"])
def test_a_reduction_leaves_out_the_padding(kind, pattern):
    m = machine()
    values = numbers((5, 11), F32, 0.5, 2) if kind[0] != "a" else np.tri(5, 11, 3, F32)
    x = put(m, "x", np.pad(values, ((0, 0), (0, 5)), constant_values=np.nan))
    expected = getattr(np, kind)(values.astype(float), axis=int(pattern == "AR")).astype(F32)
    y = m.alloc("UB", "y", expected.size, F32)
    m.reduce_by_pattern(kind, pattern, y, x, (5, 11))
    assert_clean(m, y, expected)


def test_what_a_one_step_call_had_as_its_temporary_buffer_holds_no_value():
    m = ex.Machine()
    x, kept = put(m, "x", numbers(64, F32)), put(m, "kept", numbers(64, F32))
    m.sigmoid(x, x, tmp=kept)
    m.data_copy(m.gm("out", shape=64, dtype=F32), kept, 64)
    assert codes(m, "warning", "error", "note") == ["uninitialized"]


@pytest.mark.parametrize(
    ("call", "code", "words"),
    [
        (lambda m, x, y, q: m.broadcast(y, x, (8, 8), (4, 1)), "range", "[4, 1] into [8, 8]"),
        (lambda m, x, y, q: m.broadcast(y, x, (8, 8), (8, 1), axis=0), "range", "axis is 0"),
        (lambda m, x, y, q: m.broadcast(y, x, (4, 5), (1, 5)), "range", "multiple of 8"),
        (lambda m, x, y, q: m.broadcast(y, x, (16, 8), (16, 1)), "bounds", "128 elements"),
        (lambda m, x, y, q: m.broadcast(y, x, (8, 8), (8, 1), q), "capacity", "256 temporary"),
        (lambda m, x, y, q: m.broadcast(y, x, (8, 8), (8, 1), y), "overlap", "shares bytes"),
        (lambda m, x, y, q: m.ascend_quant(y, x, 1.0), "dtype", "cannot be float32"),
        (lambda m, x, y, q: m.ascend_quant(q, x, y[:24]), "range", "multiple of 24"),
        (lambda m, x, y, q: m.ascend_dequant(y, x.view("int32"), 1, (2, 12, 12)), "range", "of 8"),
        (lambda m, x, y, q: m.tanh(y, x, 65), "bounds", "65 elements"),
    ],
)
def test_a_call_that_breaks_a_rule_issues_nothing(call, code, words):
    m = machine(strict=False)
    call(m, *(put(m, "t", numbers(64, dtype)) for dtype in (F32, F32, np.int8)))
    (finding,) = m.trace.findings
    assert (finding.code, len(m.trace.instructions)) == (code, 0)
    assert words in finding.message


def test_a_fault_inside_a_call_names_it_and_leaves_no_mode_on():
    m = machine()
    x, y = put(m, "x", numbers(64, F16)), m.alloc("UB", "y", 96, "int8")
    with pytest.raises(ex.SimulationError, match="Inside AscendQuant: Cast"):
        m.ascend_quant(y[8], x, 2.0)
    m.pipe_barrier("V")
    assert not m.vector_state.counter
    assert m.trace.instructions[-1].location.library is None


def test_a_broadcast_in_place_gets_one_warning_and_still_runs():
    m = machine()
    x = put(m, "x", np.arange(160, dtype=F32))
    m.broadcast(x, x, (10, 16), (1, 16))
    assert [(each.severity, each.code) for each in m.trace.findings] == [("warning", "overlap")]
    assert np.array_equal(x.numpy(), np.tile(np.arange(16), 10))


def test_a_call_that_cannot_start_leaves_no_second_finding_about_its_result():
    m = machine(strict=False)
    x, y = put(m, "x", numbers(8, F32)), m.alloc("UB", "y", 64, F32)
    m.broadcast(y, x, (8, 8), (8, 1), room(m, 32))
    m.data_copy(m.gm("out", shape=64, dtype=F32), y, 64)
    assert codes(m) == ["capacity"]


def test_the_stack_is_the_free_end_of_ub():
    m = machine(strict=False)
    x, y = put(m, "x", numbers(8, F32)), m.alloc("UB", "y", 64, F32)
    m.broadcast(y, x, (8, 8), (8, 1))
    assert m.trace.instructions[0].params["dst"].address == y.end
    m.alloc("UB", "rest", 192 * 1024 - 128 - y.end - 64, "uint8")
    m.broadcast(y, x, (8, 8), (8, 1))
    assert "only 64 are free" in m.trace.findings[-1].message


def test_another_architecture_is_told_whose_sequence_it_is():
    m = machine("A5", strict=False)
    x, y = put(m, "x", numbers(8, F32)), m.alloc("UB", "y", 64, F32)
    m.broadcast(y, x, (8, 8), (8, 1))
    m.broadcast(y, x, (4, 5), (1, 5))
    note, error = m.trace.findings
    assert "A2's sequence" in note.message
    assert error.unsimulated


@pytest.mark.parametrize(
    ("sizes", "expected"),
    [
        (broadcast.tmp_bytes((20, 11), (20, 1), 4), (24 * 32 + 20 * 64, 256 + 8 * 64)),
        (broadcast.tmp_bytes((4, 32), (1, 32), 1), (32 + 2 * (32 + 128),) * 2),
        (quant.tmp_bytes(1000), (2016, 512)),
        (dequant.tmp_bytes(4, 16), (4 * (64 + 64 + 24), 4 * (64 + 16 + 24))),
        (tmp_sizes.of_function("Tanh", 1000, 2), (8000, 1024)),
        (tmp_sizes.of_power(16, 4, False, True), (1536, 1536)),
        (tmp_sizes.of_reduction("sum", "AR", 3, 128, 4, False), (768, 768)),
        (tmp_sizes.of_reduction("max", "RA", 5, 11, 4, False), (256, 256)),
    ],
)
def test_temporary_sizes(sizes, expected):
    assert sizes == expected


def test_rows_of_no_elements_are_named():
    m = machine()
    x, q = put(m, "x", numbers(64, F16)), put(m, "q", numbers(64, np.int8))
    with pytest.raises(ex.ExplorerError, match="scale_count must be at least 1"):
        m.ascend_quant(q, x, x, scale_count=0)
    with pytest.raises(ex.ExplorerError, match="k must be at least 1"):
        m.ascend_anti_quant(x, q, None, x, k=0)


@pytest.mark.filterwarnings("error")
def test_a_result_overflows_to_infinity_with_no_warning_from_numpy():
    m = machine("A5")
    y = m.alloc("UB", "y", 32, F16)
    m.power(y, 2, put(m, "x", np.full(32, 20, F16)))
    assert_clean(m, y, np.full(32, np.inf))
    m.pipe_barrier("ALL")
    m.anti_quantize(y, put(m, "q", np.full(32, -100, np.int8)), 1000, None, (1, 32))
    assert_clean(m, y, np.full(32, -np.inf))
