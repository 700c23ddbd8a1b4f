import math
import operator
from fractions import Fraction

import ml_dtypes
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import explorer as ex
from tests.helpers import codes, touched

SIZE = 4096
BINARY = {"add": operator.add, "sub": operator.sub, "mul": operator.mul, "div": operator.truediv}
BINARY |= {"max": max, "min": min}
UNARY = {"abs": abs, "exp": np.exp, "sqrt": np.sqrt, "copy": lambda x: x}
masks = st.integers(0, 130) | st.tuples(*[st.integers(0, 2**64 - 1)] * 2)


def tensors(m, dtype, count, seed=0):
    rng = np.random.default_rng(seed)
    return [
        m.alloc("UB", f"t{k}", SIZE, dtype, values=rng.uniform(1, 9, SIZE).astype(dtype))
        for k in range(count)
    ]


def lanes_of(mask, lanes):
    bits = (1 << mask) - 1 if isinstance(mask, int) else mask[0] | mask[1] << 64
    return [lane for lane in range(lanes) if bits >> lane & 1]


def index_of(repeat, lane, blk, rep, per_block):
    return (repeat * rep + lane // per_block * blk) * per_block + lane % per_block


@pytest.mark.parametrize("name", [*BINARY, *UNARY, "adds", "muls", "duplicate"])
@settings(max_examples=25)
@given(data=st.data())
def test_against_a_plain_loop(name, data):
    whole_numbers = name not in ("div", "abs", "exp", "sqrt")
    dtype = data.draw(st.sampled_from(["float16", "float32", *["int16", "int32"] * whole_numbers]))
    m = ex.Machine(strict=False)
    dst, *sources = tensors(m, dtype, 3 if name in BINARY else 1 if name == "duplicate" else 2)
    count, per_block = len(sources) + 1, 32 // dst.dtype.itemsize
    strides = data.draw(st.tuples(*[st.integers(0, 3)] * count, *[st.integers(0, 20)] * count))
    scalar = [3] * (name in ("adds", "muls", "duplicate"))
    expected, inputs, lanes = dst.numpy(), [source.numpy() for source in sources], 8 * per_block

    if name != "copy" and data.draw(st.booleans()):
        elements = data.draw(st.integers(0, 3 * lanes))
        work = [divmod(element, lanes) for element in range(elements)]
        getattr(m, name)(dst, *sources, *scalar, elements, strides=strides)
    else:
        mask, repeats = data.draw(masks), data.draw(st.integers(0, 4))
        work = [(repeat, lane) for repeat in range(repeats) for lane in lanes_of(mask, lanes)]
        getattr(m, name)(dst, *sources, *scalar, mask, repeats, strides)

    function = (BINARY | UNARY).get(name) or BINARY.get(name[:3], lambda value: value)
    written = set()
    for repeat, lane in work:
        to, *froms = (index_of(repeat, lane, *strides[k::count], per_block) for k in range(count))
        expected[to] = function(*(x[at] for x, at in zip(inputs, froms, strict=True)), *scalar)
        written.update(range(to * dst.dtype.itemsize, (to + 1) * dst.dtype.itemsize))
    np.testing.assert_allclose(dst.numpy(), expected, rtol=1e-3 if name == "exp" else 0)
    assert touched(m.trace.accesses(kind="write")) == written
    assert codes(m, "error") == []


@settings(max_examples=150)
@given(
    *[st.tuples(st.integers(0, 20), st.integers(1, 2), st.integers(0, 17))] * 2, st.integers(1, 3)
)
def test_the_overlap_rule_against_sets(written, read, repeats):
    m = ex.Machine(strict=False)
    (x,) = tensors(m, "float32", 1)
    strides = (written[1], read[1], written[2], read[2])
    expected = x.numpy().reshape(-1, 8)
    m.adds(x[8 * written[0]], x[8 * read[0]], 1, 64, repeats, strides)
    earlier, illegal = set(), False
    for r in range(repeats):
        to, source = (
            [at + r * rep + j * blk for j in range(8)] for at, blk, rep in (written, read)
        )
        illegal |= bool(earlier & set(source)) or (to != source and bool(set(to) & set(source)))
        earlier |= set(to)
        expected[to] = expected[source] + 1
    assert codes(m, "error") == ["overlap"] * illegal
    assert (x.numpy() == expected.ravel()).all()


def test_only_src1_may_accumulate():
    m = ex.Machine(strict=False)
    total, rows = tensors(m, "int32", 2)
    expected = total.numpy()[:64] + rows.numpy()[:256].reshape(4, 64).sum(axis=0)
    m.add(total, rows, total, 64, 4, (1, 1, 1, 0, 8, 0))
    assert (total.numpy()[:64].tolist(), codes(m)) == (expected.tolist(), [])
    m.add(total, total, rows, 64, 4, (1, 1, 1, 0, 0, 8))
    assert codes(m) == ["overlap"]


def test_the_stored_mask():
    m = ex.Machine()
    x = m.alloc("UB", "x", 256, "float16", values=0)

    def painted(*form, **named):
        before = x.numpy()
        m.adds(x, x, 1, *form, **named)
        return np.flatnonzero(x.numpy() != before).tolist()

    assert painted(mask=[8, 2], repeat=1) == [3, 65]
    assert painted(repeat=2) == [3, 65, 131, 193]
    m.set_vector_mask(1, 4)
    assert painted(repeat=1) == [2, 64]
    assert painted(3) == [0, 1, 2]
    assert len(painted(repeat=1)) == 128
    assert len(painted(200, 1, (1, 1, 8, 8))) == 128
    assert len(painted(200, repeat=1, strides=(1, 1, 8, 8))) == 200
    m.set_mask_count()
    assert len(painted(200, 1, (1, 1, 8, 8))) == 200
    m.set_vector_mask(130)
    assert len(painted(repeat=1)) == 130
    m.set_mask_norm()
    m.set_vector_mask(5)
    m.brcb(m.alloc("UB", "blocks", 128, "float16"), x, 1)
    assert len(painted(repeat=1)) == 128
    assert codes(m) == []


def test_copys_counter_is_per_repeat():
    m = ex.Machine()
    src = m.alloc("UB", "src", 24, "int32", values=np.repeat([1, 2, 3], 8))
    dst = m.alloc("UB", "dst", 3 * 104, "int32", values=0)
    m.copy(dst, src, 100, repeat=3, strides=(1, 0, 13, 1))
    assert dst.numpy().reshape(3, 104).tolist() == [[k] * 100 + [0] * 4 for k in (1, 2, 3)]


@pytest.mark.parametrize("dtype", ["float16", "float32"])
@given(mask=masks, repeats=st.integers(1, 3), strides=st.tuples(*[st.integers(1, 3)] * 3))
@settings(max_examples=20)
def test_reductions_against_a_plain_loop(dtype, mask, repeats, strides):
    def tree(values):
        half = len(values) // 2
        return tree(values[:half]) + tree(values[half:]) if half else values[0]

    for name in ("whole_reduce_sum", "whole_reduce_max", "block_reduce_sum", "block_reduce_max"):
        m = ex.Machine()
        dst, src = tensors(m, dtype, 2)
        expected, x, per_block = dst.numpy(), src.numpy(), 32 // src.dtype.itemsize
        whole, active = name.startswith("whole"), lanes_of(mask, 8 * per_block)
        getattr(m, name)(dst, src, *((mask, repeats) if whole else (repeats, mask)), *strides)
        groups = np.arange(8 * per_block).reshape(1 if whole else 8, -1).tolist()
        for r, (g, group) in ((r, each) for r in range(repeats) for each in enumerate(groups)):
            values = {i: x[index_of(r, i, *strides[1:], per_block)] for i in group if i in active}
            at = r * strides[0] * len(groups) + g
            if values and name.endswith("sum"):
                expected[at] = tree([values.get(i, x.dtype.type(0)) for i in group])
            elif values and whole:
                expected[2 * at] = max(values.values())
                expected.view(f"u{x.itemsize}")[2 * at + 1] = max(values, key=values.get)
            elif values:
                expected[at] = max(values.values())
        assert dst.numpy().tobytes() == expected.tobytes()


def test_a_reductions_dst_aligns_to_its_output():
    m = ex.Machine(strict=False)
    dst, src = tensors(m, "float32", 2)
    m.whole_reduce_min(dst[1], src, 64, 1, order="ORDER_ONLY_VALUE")
    assert (dst.numpy()[1], codes(m)) == (src.numpy()[:64].min(), [])
    m.whole_reduce_max(dst[1], src, 64, 1)
    assert codes(m) == ["alignment"]


def cast(values, source, target, mode, arch="A2A3"):
    m = ex.Machine(arch)
    src = m.alloc("UB", "src", len(values), source, values=values)
    dst = m.alloc("UB", "dst", len(values), target)
    m.cast(dst, src, mode, len(values))
    return dst.numpy().tolist()


def nearest(x, below, above, below_is_even, mode):
    """Choose between the two neighbours of an exact number."""
    toward_zero, away = (below, above) if x > 0 else (above, below)
    even, odd = (below, above) if below_is_even else (above, below)
    if x in (below, above):
        return x
    if mode in ("RINT", "ROUND") and x - below != above - x:
        return below if x - below < above - x else above
    tie = {"RINT": even, "ROUND": away, "FLOOR": below, "CEIL": above}
    return (tie | {"TRUNC": toward_zero, "ODD": odd})[mode]


@pytest.mark.parametrize("mode", ["RINT", "FLOOR", "CEIL", "ROUND", "TRUNC", "ODD"])
@pytest.mark.parametrize("target", [np.float16, ml_dtypes.bfloat16, np.int16])
def test_round_modes_against_exact_fractions(target, mode):
    if mode == "ODD" and target != np.float16:
        with pytest.raises(ex.SimulationError, match="does not take the round mode ODD"):
            cast([1.0], "float32", target, mode)
        return
    rng = np.random.default_rng(0)
    ties = [0.5, 1.5, 2.5, 2049, 2051, 257, 259, 2**-25, 3 * 2**-25, 65519, 1e9, 0.49999997]
    values = np.float32([*ties, *rng.uniform(0, 1, 200) * 2.0 ** rng.integers(-28, 18, 200)])
    values = np.append(values, -values)
    with np.errstate(invalid="ignore"):
        every = np.arange(2**16, dtype=np.uint16).view(target)
        every = every[np.isfinite(every.astype(float))]
    ladder, first = np.unique(every.astype(float), return_index=True)
    if target != np.int16:  # Past its largest number, a real type rounds as if it had one more.
        beyond = 2 * ladder[-1] - ladder[-2]
        ladder, first = np.r_[-beyond, ladder, beyond], np.r_[0, first, 0]
    expected = []
    for x in values.tolist():
        if target != np.int16 and mode in ("TRUNC", "ODD", "FLOOR" if x > 0 else "CEIL"):
            x = min(max(x, ladder[1]), ladder[-2])
        x = min(max(x, ladder[0]), ladder[-1])
        up = max(int(ladder.searchsorted(x)), 1)
        even = int(every[first[up - 1]].view(np.uint16)) % 2 == 0
        expected.append(nearest(*map(Fraction, (x, ladder[up - 1], ladder[up])), even, mode))
    with np.errstate(over="ignore"):
        stored = np.array(expected, float).astype(target).tolist()
    assert cast(values, "float32", target, mode) == stored


def test_casts_of_unequal_widths_and_special_values():
    assert cast(range(-100, 100), "int8", "half", "CAST_NONE") == list(range(-100, 100))
    assert cast([300, -300, 2.5], "half", "int8", "RoundMode::CAST_NONE") == [127, -128, 2]
    assert cast([2**31, -math.inf], "float", "int32", "rint") == [2**31 - 1, -(2**31)]
    assert cast([2**24 + 1], "int32", "float", "CEIL") == [2**24 + 2]
    assert cast([0.5, -1.5], "float", "float", "FLOOR") == [0, -2]
    m = ex.Machine()
    src, dst = m.alloc("UB", "src", 128, "half", values=1), m.alloc("UB", "dst", 128, "float")
    m.cast(dst, src, "NONE", 64, 2, (1, 1, 8, 4))
    assert np.bincount(m.trace.accesses(kind="read")["repeat"]).tolist() == [4, 4]
    m.set_deq_scale(0.5)
    m.cast(src, m.alloc("UB", "whole", 8, "int32", values=7), "NONE", 8)
    assert src.numpy()[0] == 3.5


@pytest.mark.parametrize(
    ("arch", "dtype", "call", "expected"),
    [
        ("A2A3", "int32", lambda m, a, b: m.div(a, b, b, 8), ["dtype"]),
        ("A2A3", "bfloat16", lambda m, a, b: m.add(a, b, b, 8), ["dtype"]),
        ("A5", "bfloat16", lambda m, a, b: m.add(a, b, b, 8), []),
        ("A5", "int32", lambda m, a, b: m.exp(a, b, 8), ["dtype"]),
        ("KirinX90", "bfloat16", lambda m, a, b: m.copy(a, b, 8, 1), ["dtype"]),
        ("KirinX90", "float32", lambda m, a, b: m.duplicate(a, 1, 8), ["unconfirmed"]),
        ("A2A3", "float32", lambda m, a, b: m.copy(a, b, 8), ["unsupported"]),
        ("A5", "float32", lambda m, a, b: m.copy(a, b, 8), []),
        ("A2A3", "float32", lambda m, a, b: m.cast(a.view("int8"), b, "RINT", 8), ["dtype"]),
        ("A5", "int32", lambda m, a, b: m.cast(a.view("float"), b, "NONE", 8), []),
        (
            "A2A3",
            "float32",
            lambda m, a, b: m.cast(a.view("half"), a, "NONE", 256),
            ["unconfirmed"],
        ),
        ("A2A3", "float16", lambda m, a, b: m.cast(a.view("float"), a, "NONE", 256), ["overlap"]),
        ("A2A3", "float32", lambda m, a, b: m.add(a, b, b, 8, 1, (256, 1, 1, 8, 8, 8)), ["range"]),
        ("A2A3", "float32", lambda m, a, b: m.abs(a, b, 8, 1, (256, 1, 8, 8)), []),
        ("A2A3", "float32", lambda m, a, b: m.copy(a, b, 8, 1, (1, 1, 4096, 8)), ["range"]),
        ("A2A3", "float32", lambda m, a, b: m.abs(a, b, 64, 1, (0, 1, 8, 8)), ["stride-zero"]),
        ("A2A3", "float32", lambda m, a, b: m.abs(a, b, 64, 2, (1, 1, 4, 8)), ["overlap"]),
        ("A2A3", "float32", lambda m, a, b: m.abs(a, b, 0, 1), ["state"]),
        (2002, "float32", lambda m, a, b: m.abs(a, b, 0, 1), ["range"]),
        ("A2A3", "float32", lambda m, a, b: m.abs(a[:9], b, 9), []),
        ("A2A3", "float32", lambda m, a, b: m.abs(a[:9], b, 10), ["bounds"]),
        ("A2A3", "float32", lambda m, a, b: m.duplicate(a, 1, 10**15), ["bounds", "bounds"]),
        ("A2A3", "float32", lambda m, a, b: m.get_value(a, SIZE), ["bounds"]),
    ],
)
def test_each_architectures_rules(arch, dtype, call, expected):
    m = ex.Machine(arch, strict=False)
    call(m, *tensors(m, dtype, 2))
    assert [finding.code for finding in m.trace.findings] == expected


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda m, t: m.abs(t, t, 10**10, strides=(1, 1, 0, 0)), "the limit is"),
        (lambda m, t: m.copy(t, t, count=10**9, repeat=255), "at most"),
        (lambda m, t: m.abs(t, t), "Give a count"),
        (lambda m, t: m.abs(t, t, count=8, mask=8), "not both"),
        (lambda m, t: m.abs(t, t, 8, 1, repeat=1), "given twice"),
        (lambda m, t: m.abs(t, t, 8, stride=1), "not an argument"),
        (lambda m, t: m.add(t, t, t, 8, 1, (1, 1, 8, 8)), "6 whole numbers"),
        (lambda m, t: m.abs(t, t, mask="all"), "bitmaps"),
        (lambda m, t: m.muls(t, t, t, 8), "one number"),
        (lambda m, t: m.cast(t, t, "nearest", 8), "RINT"),
    ],
)
def test_arguments_that_mean_nothing(call, message):
    m = ex.Machine()
    with pytest.raises(ex.ExplorerError, match=message):
        call(m, *tensors(m, "float32", 1))
    assert m.trace.instructions == []
