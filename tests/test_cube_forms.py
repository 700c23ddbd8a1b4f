"""The cube's rarer forms: transposing and whole-matrix loads, Dn2Nz, Fill and Fixpipe's layouts."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import explorer as ex
from tests.helpers import codes, noise
from tests.test_cube import NZ, ZZ, cube, fractals, loaded, up

P = ex.params


def numbered(rows, columns, dtype):
    """Never 9, which pads."""
    return (noise(rows * columns) % 100 + 10).astype(dtype).reshape(rows, columns)


def sources(m, tensor, index):
    return [(each.name, each.index) for each in m.trace.origin(tensor, index).sources]


@settings(max_examples=20)
@given(
    st.integers(1, 2), st.integers(1, 20), st.integers(1, 40), st.sampled_from(["int8", "float32"])
)
def test_dn2nz_gives_what_nd2nz_gives_for_the_transposed_matrix(count, rows, columns, dtype):
    m, x = ex.Machine("A5"), numbered(count * 40, 24, dtype).reshape(count, 40, 24)
    by_columns, by_rows = (m.alloc("L1", name, 8192, dtype, values=2) for name in "cr")
    m.data_copy(by_columns, m.gm("x", x), P.Dn2NzParams(count, rows, columns, 960, 24, 45, 2, 4096))
    transposed = m.gm("t", x.transpose(0, 2, 1))
    m.data_copy(by_rows, transposed, (count, rows, columns, 960, 40, 45, 2, 4096))
    assert np.array_equal(by_columns.numpy(), by_rows.numpy())
    assert codes(m) == []


@pytest.mark.parametrize(("arch", "expected"), [("A2A3", ["range"]), ("A5", [])])
def test_only_a5_copies_from_rows_of_more_than_65535_elements(arch, expected):
    m = ex.Machine(arch, strict=False)
    x = m.gm("x", np.ones((2, 70000), np.int8))
    m.data_copy(m.alloc("L1", "l1", 512, "int8"), x, (1, 2, 32, 0, 70000, 16, 1, 0))
    assert codes(m) == expected


@pytest.mark.parametrize("dtype", ["int8", "float16", "float32"])
def test_a_load_along_two_axes_transposes_a_part_of_a_matrix(dtype):
    m, x = ex.Machine("A5"), numbered(96, 128, dtype)
    width = 32 // x.itemsize
    part = x[16:80, 32:96].T
    dst = m.alloc("L0A", "a", 64 * 80, dtype, values=9)
    params = P.LoadData2DParamsV2(1, 32 // width, 4, 64 // width, 6, 5, True)
    m.load_data(dst, loaded(m, "L1", "l1", fractals(x, NZ, width)), params)
    assert np.array_equal(
        dst.numpy(), fractals(np.pad(part, ((0, 16), (0, 0)), constant_values=9), NZ, width)
    )
    assert codes(m) == []


def test_squares_of_float32_are_two_fractals_side_by_side():
    m, x = ex.Machine(), numbered(32, 16, "float32")
    dst = m.alloc("L0B", "b", 512, "float32")
    m.load_data_with_transpose(dst, loaded(m, "L1", "l1", fractals(x, ZZ, 8)), (0, 2, 1, 1, 0))
    assert np.array_equal(dst.numpy(), fractals(x.T, ZZ, 8))


def test_a5_takes_the_two_fractals_of_a_square_from_anywhere():
    m, x = ex.Machine("A5"), numbered(32, 64, "int8")
    dst, l1 = m.alloc("L0B", "b", 2048, "int8"), loaded(m, "L1", "l1", fractals(x, ZZ, 32))
    m.load_data_with_transpose(dst, l1, P.LoadData2dTransposeParamsV2(0, 2, 1, 1, 0, 1))
    assert np.array_equal(dst.numpy(), fractals(x.T, NZ, 32))


def test_load_data_fills_l1_from_gm_and_never_transposes_there():
    m, x = ex.Machine(), numbered(3, 256, "float16")
    l1 = m.alloc("L1", "l1", 512, "float16")
    m.load_data(l1, m.gm("x", x), (0, 2, 2, 0, 0, True, 0))
    assert np.array_equal(l1.numpy(), x[::2].ravel())
    assert (m.trace.instructions[0].pipe, codes(m, "error", "note")) == ("MTE2", [])


@settings(max_examples=30)
@given(
    st.integers(1, 40),
    st.integers(1, 5),
    st.sampled_from(["float16", "float32"]),
    st.sampled_from([("L0A", False), ("L0A", True), ("L0B", False)]),
)
def test_a_3d_load_moves_a_whole_matrix(rows, blocks, dtype, target):
    (buffer, transposes), m, width = target, ex.Machine(), 32 // np.dtype(dtype).itemsize
    x = numbered(48, 6 * width, dtype)
    part = x[8 : 8 + rows, width : width + blocks * width]
    turned = np.pad(part.T, ((0, 0), (0, -rows % 16)), constant_values=9)
    expected = fractals(turned if transposes else part, ZZ, width)
    expected = fractals(turned, NZ, width) if buffer == "L0B" else expected
    dst = m.alloc(buffer, "dst", expected.size, dtype, values=9)
    params = P.LoadData3DParamsV2(4, 12, 6 * width, blocks * width, rows, width, 8)
    l1 = loaded(m, "L1", "l1", fractals(x, NZ, width))
    m.load_data(dst, l1, params._replace(en_transpose=transposes))
    assert np.array_equal(dst.numpy(), expected)
    assert codes(m) == []


@pytest.mark.parametrize(("buffer", "unit", "pipe"), [("L1", 16, "MTE2"), ("L0B", 256, "MTE1")])
def test_fill_counts_blocks_in_l1_and_fractals_in_l0(buffer, unit, pipe):
    m = ex.Machine()
    dst = m.alloc(buffer, "dst", 6 * unit, "float16", values=1)
    m.fill(dst, P.InitConstValueParams(2, 2, 1, 0.5))
    assert np.array_equal(dst.numpy(), np.repeat([0.5, 0.5, 1] * 2, unit))
    assert m.trace.instructions[0].pipe == pipe


def product_of(m, rows, columns):
    c = m.trace.tensor("c").numpy()
    return (
        c.reshape(up(columns, 16), -1, 16)
        .transpose(1, 0, 2)
        .reshape(-1, up(columns, 16) * 16)[:rows, :columns]
    )


def test_k_direction_align_skips_the_fractal_that_pads_each_row_of_float32():
    m, x, w = ex.Machine(), numbered(20, 20, "float32"), numbered(20, 16, "float32")
    a = loaded(m, "L0A", "a", fractals(np.pad(x, ((0, 0), (0, 12))), ZZ, 8))
    b, c = loaded(m, "L0B", "b", fractals(w.T, NZ, 8)), m.alloc("L0C", "c", 512, "float32")
    m.mmad(c, a, b, (20, 16, 20), k_direction_align=True)
    assert np.array_equal(product_of(m, 20, 16), x @ w)


def test_without_gemv_one_row_lies_in_fractals_and_a5_mixes_fp8_types():
    m, x, w = ex.Machine("A5"), numbered(1, 64, "int8") % 8, numbered(64, 32, "int8") % 4
    a = m.alloc("L0A", "a", 1024, "float8_e4m3fn", values=fractals(x, NZ, 32))
    b = m.alloc("L0B", "b", 2048, "float8_e5m2", values=fractals(w.T, NZ, 32))
    m.mmad(m.alloc("L0C", "c", 512, "float32"), a, b, (1, 32, 64), disable_gemv=True)
    assert np.array_equal(product_of(m, 1, 32), x.astype(int) @ w)


@pytest.mark.parametrize("arch", ["A2A3", "A5"])
@pytest.mark.parametrize(
    ("dtype", "mode", "width", "options"),
    [
        ("float32", "NoQuant", 16, {}),
        ("float32", "NoQuant", 8, {"channel_split": True}),
        ("float16", "F322F16", 16, {}),
        ("int8", "QF322B8_PRE", 32, {"deq_scalar": ex.fixpipe_word(1)}),
    ],
)
def test_fixpipe_keeps_fractals_and_merges_or_splits_them(arch, dtype, mode, width, options):
    m, sums = ex.Machine(arch), numbered(20, 48, "float32")
    y, c = m.gm("y", np.ones(2048), dtype), loaded(m, "L0C", "c", fractals(sums, NZ, 16))
    apart = 24 * width
    stride = apart if arch == "A5" else apart * y.dtype.itemsize // 32
    m.fixpipe(y, c, (48, 20, 32, stride), mode, layout="Nz", **options)
    expected = np.ones(2048)
    for row, column in np.ndindex(sums.shape):
        strip, within = divmod(column, width)
        at = strip * apart + row * min(width, 48 - strip * width) + within
        expected[at] = sums[row, column]
    assert np.array_equal(y.numpy(), expected)
    assert sources(m, y, at) == [("c", 2 * 512 + 19 * 16 + 15)]
    assert codes(m) == []


@pytest.mark.parametrize(("arch", "layout"), [("A2A3", "ND"), ("A5", "ND"), ("A5", "DN")])
def test_fixpipe_sends_several_matrices_by_rows_or_by_columns(arch, layout):
    m, sums = ex.Machine(arch), numbered(40, 20, "int32").reshape(2, 20, 20)
    c = loaded(m, "L0C", "c", np.concatenate([fractals(each, NZ, 16) for each in sums]))
    y, scales = m.gm("y", np.ones((2, 21, 24)), "float16"), np.arange(1, 21)
    words = loaded(m, "FBuffer", "words", ex.fixpipe_word(scales))
    batch = (2, 64 if arch == "A5" else 4, 21 * 24)
    m.fixpipe(y, c, (20, 18, 32, 24), "VDEQF16", words=words, layout=layout, batch=batch)
    expected = np.ones((2, 21, 24), np.float16)
    view = expected if layout == "ND" else expected.transpose(0, 2, 1)
    view[:, :18, :20] = sums[:, :18] * scales
    assert np.array_equal(y.numpy(), expected)
    row, column = (3, 17) if layout == "ND" else (17, 3)
    assert sources(m, y, (1, row, column)) == [("c", 1024 + 512 + 3 * 16 + 1), ("words", 17)]


def l1(m, dtype="int8"):
    return m.alloc("L1", "l1", 2048, dtype, values=1)


def out(m, dtype="int32"):
    return m.gm("y", shape=2048, dtype=dtype)


REFUSED = {
    "Dn2Nz on A2A3": (
        "unsupported",
        lambda m, c, a, b: m.data_copy(l1(m), out(m, "int8"), P.Dn2NzParams(*[1] * 8)),
    ),
    "DN on A2A3": ("unsupported", lambda m, c, a, b: m.fixpipe(out(m), c, (16,) * 4, layout="DN")),
    "part of a fractal": (
        "range",
        lambda m, c, a, b: m.fixpipe(out(m), c, (8, 16, 16, 32), layout="Nz"),
    ),
    "fractals off a block": (
        "alignment",
        lambda m, c, a, b: m.fixpipe(out(m)[1], c, (16, 16, 16, 32), layout="Nz"),
    ),
    "split int32": (
        "unsupported",
        lambda m, c, a, b: m.fixpipe(out(m), c, (16,) * 4, layout="Nz", channel_split=True),
    ),
    "matrix on matrix": (
        "overlap",
        lambda m, c, a, b: m.fixpipe(out(m), c, (16,) * 4, batch=(2, 1, 16)),
    ),
    "3D int8 into L0B": (
        "dtype",
        lambda m, c, a, b: m.load_data(b, l1(m), P.LoadData3DParamsV2(1, 16, 32, 32, 16)),
    ),
    "disableGemv": (
        "unsupported",
        lambda m, c, a, b: m.mmad(c, a, b, (1, 16, 32), disable_gemv=True),
    ),
    "fill int8": ("dtype", lambda m, c, a, b: m.fill(l1(m), (1, 1, 0, 0))),
    "fill too much": ("bounds", lambda m, c, a, b: m.fill(l1(m, "half"), (129, 1, 0, 0))),
}
LACKING = {
    "a convolution": lambda m, c, a, b: m.load_data(
        a, l1(m), P.LoadData3DParamsV2(4, 4, 32, 32, 16, filter_w=3)
    ),
    "Nd2Nz into UB": lambda m, c, a, b: m.data_copy(
        m.alloc("UB", "u", 512, "int8"), out(m, "int8"), (1,) * 8
    ),
}


@pytest.mark.parametrize("case", [*REFUSED, *LACKING])
def test_a_fault_is_told_from_a_limit_of_the_simulator(case):
    (m, c, a, b), (code, program) = (
        cube(size=32),
        REFUSED.get(case) or ("unsupported", LACKING[case]),
    )
    m.mmad(c, a, b, (32, 32, 32))
    program(m, c, a, b)
    found = [(f.code, f.unsimulated) for f in m.trace.findings if f.severity != "note"]
    assert found == [(code, case in LACKING)]
