"""Matrix products in C++, against NumPy and against the same calls from Python."""

import re
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest

import explorer as ex

SOURCE = Path(__file__).with_name("cube_kernels.cpp")
LINES = SOURCE.read_text().splitlines()
FORMS = re.findall(r"\w+", re.search(r"enum Form \{(.*?)\}", "".join(LINES))[1])
RNG = np.random.default_rng(0)
X, W = (RNG.integers(-4, 5, shape).astype(np.float16) for shape in ((24, 40), (40, 48)))
PRODUCT = X.astype(np.float32) @ W.astype(np.float32)
BIAS = np.arange(48, dtype=np.float32)
SCALES = 2.0 ** (np.arange(48) % 4 - 1)
WORDS = ex.fixpipe_word(SCALES)
IN_STRIPS = PRODUCT.reshape(24, 3, 16).transpose(1, 0, 2)
FILLED = np.where(np.arange(40) < 16, 2, X).astype(np.float32)

pytestmark = pytest.mark.usefixtures("compiler")
on_both = pytest.mark.parametrize("arch", ["A2A3", "A5"])


def quantized(values):
    return np.rint(values).clip(-128, 127).astype(np.int8)


def line_of(comment):
    (number,) = (n for n, line in enumerate(LINES, 1) if line.endswith(f"// {comment}"))
    return number


def faults(run):
    return [(f.code, f.line.number) for f in run.trace.findings if f.severity != "note"]


def multiply(form, arch="A2A3", extra=WORDS, like=PRODUCT, x=X, w=W, case=0):
    y, number = ex.Output(like.shape, like.dtype), FORMS.index(form) + case
    return ex.load_kernel(SOURCE).run(x, w, extra, y, number, arch=arch, strict=False)


EXPECTED = {
    "PLAIN": (BIAS, PRODUCT),
    "BIAS": (BIAS, PRODUCT + BIAS),
    "BIAS_BY_FLAG": (BIAS, PRODUCT + BIAS),
    "TWICE": (BIAS, 2 * PRODUCT),
    "TWICE_THE_OLD_WAY": (BIAS, 2 * PRODUCT),
    "SCALED": (WORDS, quantized(PRODUCT / 2)),
    "SCALED_BY_COLUMN": (WORDS, quantized(PRODUCT * SCALES)),
    "FRACTALS": (BIAS, IN_STRIPS),
    "BATCH": (BIAS, IN_STRIPS),
    "BARE_COPY": (WORDS, quantized(PRODUCT.clip(0) / 2)),
    "BARE_COPY_BY_COLUMN": (WORDS, quantized(PRODUCT.clip(0) * SCALES)),
    "FILLED": (BIAS, FILLED @ W.astype(np.float32)),
}
ONLY_ON = {"A2A3": {"LOAD_3D": (BIAS, PRODUCT)}, "A5": {"BY_COLUMNS": (BIAS, PRODUCT.T)}}


@on_both
def test_every_way_through_the_cube_matches_numpy(arch):
    for form, (extra, expected) in (EXPECTED | ONLY_ON[arch]).items():
        run = multiply(form, arch, extra, expected)
        assert faults(run) == [], form
        assert np.array_equal(run.outputs["y"], expected), form


def test_it_makes_the_calls_that_python_would():
    m = ex.Machine()
    x, w, y = m.gm("x", X), m.gm("w", W), m.gm("y", shape=(24, 48), dtype="float")
    x1, w1 = m.alloc("L1", "x1", 1536, "half"), m.alloc("L1", "w1", 2304, "half", 4096)
    a, b = m.alloc("L0A", "a", 1536, "half"), m.alloc("L0B", "b", 2304, "half")
    c = m.alloc("L0C", "c", 1536, "float")
    m.data_copy(x1, x, (1, 24, 40, 0, 40, 32, 1, 0))
    m.data_copy(w1, w, (1, 40, 48, 0, 48, 48, 1, 0))
    for i in range(2):
        m.load_data(a[i * 768], x1, (i, 3, 2, 0, 0, False, 0))
    for i in range(3):
        m.load_data_with_transpose(b[i * 768], w1, (i, 3, 3, 0, 0))
    m.mmad(c, a, b, (24, 48, 40))
    m.fixpipe(y, c, (48, 24, 32, 48))

    def calls(trace):
        return [each.record.call for each in trace.instructions if each.moves]

    assert calls(multiply("PLAIN").trace) == calls(m.trace)


@pytest.mark.parametrize(
    ("form", "code", "comment", "words"),
    [
        ("BIAS_FORGOTTEN", "unsupported", "takes a bias", "cmatrixInitVal"),
        ("BARE_COPY_WITHOUT_SETUP", "uninitialized", "bare copy", "SetFixpipePreQuantFlag"),
        ("TABLE_UNUSED", "unsupported", "unused table", "NoQuant"),
        ("WRAPPED", "range", "wraps", "repeatTimes is 256"),
    ],
)
def test_a_mistake_is_found_at_its_line(form, code, comment, words):
    run = multiply(form)
    assert faults(run) == [(code, line_of(comment))]
    assert any(words in finding.message for finding in run.trace.findings)
    if form == "BIAS_FORGOTTEN":
        assert np.array_equal(run.outputs["y"], PRODUCT)


@on_both
@pytest.mark.parametrize("in_fractals", [False, True])
def test_a_table_of_scales_that_fbuffer_cannot_hold_goes_in_parts(arch, in_fractals):
    x, w = (RNG.integers(-8, 8, (rows, 32)).astype(np.int8) for rows in (16, 528))
    scales = 2.0 ** -(np.arange(528) % 5)
    expected = (x.astype(int) @ w.T * scales).astype(np.float16)
    if in_fractals:
        expected = expected.reshape(16, 33, 16).transpose(1, 0, 2)
    form = "WIDE_IN_FRACTALS" if in_fractals else "WIDE"
    run = multiply(form, arch, ex.fixpipe_word(scales), expected, x, w)
    assert np.array_equal(run.outputs["y"], expected)
    assert faults(run) == []


def test_mx_scales_follow_their_data():
    x, w = (RNG.integers(-4, 5, (16, 64)).astype(np.float32) for _ in "xw")
    scales = 2.0 ** RNG.integers(-2, 3, (2, 16, 2))
    left, right = np.stack([x, w]) * scales.repeat(32, axis=2)
    expected = (left @ right.T).astype(np.float32)
    data = x.T.astype(ml_dtypes.float8_e4m3fn, order="C"), w.astype(ml_dtypes.float8_e5m2)
    run = multiply("MX", "A5", scales.astype(ml_dtypes.float8_e8m0fnu), expected, *data)
    assert np.array_equal(run.outputs["y"], expected)
    assert faults(run) == []


def test_what_is_not_simulated_builds_and_says_so_at_its_line():
    matches = (re.match(r" *case (\d+):.*// (\w+)$", line) for line in LINES)
    cases = [(number, *match.groups()) for number, match in enumerate(matches, 1) if match]
    assert len(cases) == 14
    for number, which, word in cases:
        run = multiply("LACKING", case=int(which))
        assert faults(run) == [("unsimulated", number)], word
        assert word in run.trace.findings[-1].message
