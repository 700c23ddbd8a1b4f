"""The cube's instructions, called as a user would, against plain loops and the manual's layouts."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import explorer as ex
from tests.helpers import codes, noise


def up(size, unit):
    return -(-size // unit)


def fractals(matrix, order, width):
    """A matrix padded with 9s, as the array [down, across, 16, width] with its axes in `order`."""
    down, across = up(len(matrix), 16), up(matrix.shape[1], width)
    whole = np.full((down * 16, across * width), 9, matrix.dtype)
    whole[: len(matrix), : matrix.shape[1]] = matrix
    return whole.reshape(down, 16, across, width).transpose(*order, 1, 3).ravel()


ZZ, NZ = (0, 2), (2, 0)


def loaded(m, buffer, name, values):
    return m.alloc(buffer, name, values.size, values.dtype, values=values)


def cube(arch="A2A3", size=16, **options):
    m = ex.Machine(arch, strict=False, **options)
    a, b = (
        m.alloc(buffer, buffer[2].lower(), size * 32, "int8", values=1) for buffer in ("L0A", "L0B")
    )
    return m, m.alloc("L0C", "c", size * size, "int32"), a, b


@settings(max_examples=30)
@given(
    st.integers(1, 2), st.integers(1, 20), st.integers(1, 70), st.sampled_from(["int8", "uint16"])
)
def test_nd2nz_cuts_rows_into_blocks_and_fills_the_last_with_zeros(matrices, rows, columns, dtype):
    m, per_block = ex.Machine(), 32 // np.dtype(dtype).itemsize
    x = m.gm("x", (noise(4000) | 1).astype(dtype))
    l1 = m.alloc("L1", "l1", 16384, dtype, values=2)
    m.data_copy(l1, x, (matrices, rows, columns, 1600, 75, 45, 2, 8192))
    expected = np.full(16384, 2, dtype)
    for index, row, column in np.ndindex(matrices, rows, up(columns, per_block) * per_block):
        at = index * 8192 + (2 * row + 45 * (column // per_block)) * per_block + column % per_block
        expected[at] = x.numpy()[index * 1600 + row * 75 + column] if column < columns else 0
    assert np.array_equal(l1.numpy(), expected)
    assert codes(m) == []


def test_load_data_moves_whole_fractals_by_its_strides():
    m = ex.Machine("A5")
    l1 = loaded(m, "L1", "l1", np.arange(12, dtype=np.int8).repeat(512))
    dst = m.alloc("L0A", "a", 8 * 512, "int8", values=-1)
    m.load_data(dst, l1[512], (0, 3, 4, 0, 1, False, 0))
    assert dst.numpy()[::512].tolist() == [1, -1, 5, -1, 9, -1, -1, -1]
    m.load_data(dst, l1, (1, 1, 2, 2, 4, 3, False, 0))
    assert dst.numpy()[::512].tolist() == [5, 6, 5, 9, 10, -1, -1, -1]


def test_a_transposing_load_pads_int8_to_squares_of_32():
    """Weights as [K, N] come out as L0B wants them, and so the product is right."""
    m, k, n = ex.Machine(), 40, 50
    weights = noise(k * n).view(np.int8).reshape(k, n)
    l1, b = (m.alloc(buffer, buffer, 64 * 64, "int8") for buffer in ("L1", "L0B"))
    m.data_copy(l1, m.gm("w", weights), (1, k, n, 0, n, 64, 1, 0))
    for down in range(2):
        m.load_data_with_transpose(b[down * 4 * 512], l1, (down, 2, 2, 1, 0))
    stored = b.numpy().reshape(2, 4, 16, 32).transpose(0, 3, 1, 2).reshape(64, 64)
    assert np.array_equal(stored[:k, :n], weights)


def test_if_transpose_turns_each_16_bit_fractal():
    m, values = ex.Machine(), np.arange(512, dtype=np.float16)
    b = m.alloc("L0B", "b", 512, "float16")
    m.load_data(b, loaded(m, "L1", "l1", values), (0, 2, 1, 0, 0, True, 0))
    assert np.array_equal(b.numpy(), values.reshape(2, 16, 16).transpose(0, 2, 1).ravel())


@settings(max_examples=40)
@given(
    st.tuples(st.integers(1, 40), st.integers(1, 40), st.integers(1, 80)),
    st.sampled_from(["A2A3", "A5"]),
    st.sampled_from(["int8", "float16"]),
)
def test_mmad_reads_the_manuals_layouts_and_ignores_padding(sizes, arch, dtype):
    (rows, n, k), m, rng = sizes, ex.Machine(arch), np.random.default_rng(sizes)
    x, w = (rng.integers(-128, 128, shape).astype(dtype) for shape in ((rows, k), (k, n)))
    width, sums = 32 // x.itemsize, "int32" if dtype == "int8" else "float32"
    in_l0a = fractals(x, NZ if arch == "A5" else ZZ, width)
    a = loaded(m, "L0A", "a", np.resize(x, up(k, width) * width) if rows == 1 else in_l0a)
    b = loaded(m, "L0B", "b", fractals(w.T, NZ, width))
    bias = loaded(m, "Bias", "bias", np.arange(up(n, 16) * 16, dtype=sums))
    c = m.alloc("L0C", "c", up(rows, 16) * up(n, 16) * 256, sums)
    m.mmad(c, a, b, (rows, n, k), bias=bias)
    m.mmad(c, a, b, (rows, n, k), init=False)
    expected = 2 * (x.astype(np.int64) @ w.astype(np.int64)) + np.arange(n)
    in_l0c = c.numpy().reshape(up(n, 16), -1, 16).transpose(1, 0, 2).reshape(-1, up(n, 16) * 16)
    assert np.array_equal(in_l0c[:rows, :n], expected)
    y = m.gm("y", shape=(rows, n), dtype=sums)
    m.fixpipe(y, c, (n, rows, up(rows, 16) * 16, n))
    assert np.array_equal(y.numpy(), expected)
    assert codes(m) == []


def test_mmad_saturates():
    m, c, a, b = cube()
    m.mmad(c, a, b, (16, 16, 32), bias=m.alloc("Bias", "bias", 16, "int32", values=2**31 - 5))
    assert (c.numpy() == 2**31 - 1).all()


def test_padding_rows_are_harmless_until_they_are_stored():
    m = ex.Machine()
    l1, a = (m.alloc(buffer, buffer, 512, "int8") for buffer in ("L1", "L0A"))
    b, c = m.alloc("L0B", "b", 512, "int8", values=1), m.alloc("L0C", "c", 256, "int32")
    y = m.gm("y", shape=(4, 20), dtype="int32")
    m.data_copy(l1, m.gm("x", np.ones((3, 5), np.int8)), (1, 3, 5, 0, 5, 16, 1, 0))
    m.load_data(a, l1, (0, 1, 1, 0, 0, False, 0))
    m.mmad(c, a, b, (3, 16, 5))
    m.fixpipe(y, c, (16, 3, 16, 20))
    assert codes(m) == []
    m.fixpipe(y, c, (16, 4, 16, 20))
    (finding,) = m.trace.findings
    assert (finding.code, finding.address - y.address, finding.nbytes) == ("uninitialized", 240, 64)


@pytest.mark.parametrize(("size", "hazards"), [(48, ["hazard"]), (64, [])])
def test_only_a_small_accumulation_needs_a_barrier(size, hazards):
    m, c, a, b = cube(size=size, sync="flags")
    m.mmad(c, a, b, (size, size, 32))
    m.mmad(c, a, b, (size, size, 32), init=False)
    assert codes(m) == hazards


def drained(sums, dtype, mode, word=None, arch="A2A3", **options):
    m, sums = ex.Machine(arch, strict=False), np.asarray(sums)
    sums = sums.astype("float32" if sums.dtype.kind == "f" else "int32")
    y = m.gm("y", shape=16, dtype=dtype)
    if mode.startswith("V"):
        options["words"] = loaded(m, "FBuffer", "words", np.resize(word, 16))
    else:
        options["deq_scalar"] = word
    m.fixpipe(y, loaded(m, "L0C", "c", np.resize(sums, 256)), (16, 1, 16, 16), mode, **options)
    return y.numpy()[: len(sums)].tolist(), codes(m, "error", "warning", "note")


def test_the_word_has_the_manuals_fields():
    assert ex.fixpipe_word(0.1, offset=5) == 0x3DCCC000 | 5 << 37 | 1 << 46
    assert ex.fixpipe_word(1, signed=False, shift=3) == 0x3F800000 | 2 << 32 | 1 << 36
    with pytest.raises(ex.ExplorerError, match="9 bits"):
        ex.fixpipe_word(1, offset=256)


def test_fixpipe_quantizes_as_the_manual_says():
    word = ex.fixpipe_word
    assert drained([10**4, 10**7], "float16", "DEQF16", word(0.1)) == ([1000, 65504], [])
    assert drained([1], "float16", "DEQF16", 0x3DCCCCCD) == ([0.0999755859375], [])
    assert drained([1, 3, 5, -999], "int8", "REQ8", word(0.5, 1)) == ([1, 3, 3, -128], [])
    assert drained([-4, 4], "int8", "REQ8", word(1, 7), relu=True) == ([7, 11], [])
    assert drained([-9, 300], "uint8", "REQ8", word(1, 4, signed=False)) == ([0, 255], [])
    assert drained([8, 8], "int8", "VREQ8", word([1, 0.25], [0, 9])) == ([8, 11], [])
    assert drained([2.5], "int8", "QF322B8_PRE", word(3)) == ([8], [])
    assert drained([1e6, 0.1], "float16", "F322F16") == ([np.inf, 0.0999755859375], [])
    assert drained([-3, 3], "int32", "NoQuant", relu=True) == ([0, 3], [])
    assert drained([6], "bfloat16", "QS322BF16_PRE", word(0.5), "A5") == ([3], [])


def test_fixpipe_says_what_is_doubtful():
    word = ex.fixpipe_word
    assert drained([400], "int8", "REQ8", word(1, -200)) == ([55], ["unconfirmed"])
    assert drained([64], "int8", "REQ8", word(1, shift=3)) == ([8], ["unconfirmed"])
    assert drained([64], "int8", "REQ8", word(1, shift=3), "A5") == ([64], ["scale"])
    assert drained([64], "int8", "REQ8", word(1, shift=3), "KirinX90")[1] == ["unsupported"]
    assert drained([6], "bfloat16", "QS322BF16_PRE", word(1))[1] == ["unsupported"]
    assert drained([6], "int8", "DEQF16", word(1))[1] == ["dtype"]
    assert drained([6], "int8", "VREQ8", word(0)) == ([0], ["scale"])
    assert drained([-6], "int8", "REQ8", word(1, signed=False)) == ([0], ["scale"])
    assert drained([6], "int32", "NoQuant", arch="Kirin9030") == ([6], ["unconfirmed"])
    with pytest.raises(ex.ExplorerError, match="needs deq_scalar"):
        drained([6], "int8", "REQ8")


@pytest.mark.parametrize(
    ("arch", "buffer", "unit"),
    [("A2A3", "Bias", 64), ("A2A3", "FBuffer", 128), ("A5", "Bias", 32), ("A5", "FBuffer", 128)],
)
def test_bias_and_fbuffer_are_filled_in_their_own_units(arch, buffer, unit):
    m, (dtype, size) = ex.Machine(arch), ("int32", 4) if buffer == "Bias" else ("uint64", 8)
    dst, src = m.alloc(buffer, "dst", 128, dtype), m.alloc("L1", "src", 128, dtype, values=1)
    m.data_copy(dst, src, (1, 2, 0, 0))
    assert dst.numpy().sum() * size == 2 * unit
    m.data_copy(dst, src, (2 * unit + 16) // size)
    assert codes(m) == ["truncated"]


FAULTS = {
    "m out of range": ("range", lambda m, c, a, b: m.mmad(c, a, b, (4096, 16, 32))),
    "operands swapped": ("unsupported", lambda m, c, a, b: m.mmad(c, b, b, (16, 16, 32))),
    "uint8": ("dtype", lambda m, c, a, b: m.mmad(c, a.view("uint8"), b, (16, 16, 32))),
    "float sums": ("dtype", lambda m, c, a, b: m.mmad(c.view("float32"), a, b, (16, 16, 32))),
    "no room for padding": ("bounds", lambda m, c, a, b: m.mmad(c, a[: 3 * 32], b, (3, 16, 32))),
    "off a fractal": ("alignment", lambda m, c, a, b: m.mmad(c, a[32], b, (16, 16, 32))),
    "L0C to UB": (
        "unsupported",
        lambda m, c, a, b: m.fixpipe(m.alloc("UB", "u", 256, "int32"), c, (16, 16, 16, 16)),
    ),
    "load out of L0A": ("unsupported", lambda m, c, a, b: m.load_data(b, a, (0, 1, 1, 0, 0, 0, 0))),
    "repeats wrap": (
        "range",
        lambda m, c, a, b: m.load_data(a, m.gm("x", a.numpy()), (0, 256, 1, 0, 0, 0, 0)),
    ),
    "rows on rows": (
        "overlap",
        lambda m, c, a, b: m.data_copy(
            m.alloc("L1", "l", 1024, "int8"), m.gm("x", a.numpy()), (1, 8, 64, 0, 64, 4, 1, 0)
        ),
    ),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_is_one_finding(fault):
    (code, program), (m, *tensors) = FAULTS[fault], cube(size=32)
    program(m, *tensors)
    assert codes(m) == [code]
    assert not m.trace.findings[0].unsimulated


def test_a_limit_of_the_simulator_keeps_its_code_and_is_marked():
    m, c, _, _ = cube(size=32)
    m.fixpipe(m.alloc("L1", "l", 256, "int32"), c, (16, 16, 16, 16))
    assert [(f.code, f.unsimulated) for f in m.trace.findings] == [("unsupported", True)]


def test_mx_scales_lie_at_a_sixteenth_of_their_operands_address():
    m = ex.Machine("A5")
    a = m.alloc("L0A", "a", 1024, "float8_e4m3fn", address=1024, values=1)
    b, c = m.alloc("L0B", "b", 1024, "float8_e5m2", values=1), m.alloc("L0C", "c", 256, "float32")
    wrong, right = (m.alloc("ScaleLeft", "sa", 32, "float8_e8m0fnu", at, 2) for at in (0, 64))
    of_b = m.alloc("ScaleRight", "sb", 32, "float8_e8m0fnu", values=4)
    with pytest.raises(ex.SimulationError, match="address=64"):
        m.mmad(c, a, b, (16, 16, 64), scales=(wrong, of_b))
    with pytest.raises(ex.SimulationError, match="multiple of 64"):
        m.mmad(c, a, b, (16, 16, 32), scales=(right, of_b))
    m.mmad(c, a, b, (16, 16, 64), scales=(right, of_b))
    assert (c.numpy() == 64 * 2 * 4).all()
