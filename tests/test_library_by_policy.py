"""A5's Quantize, Dequantize and AntiQuantize, against factors that NumPy spreads out."""

import numpy as np
import pytest

import explorer as ex
from tests.helpers import codes
from tests.test_library import BF16, F16, F32, assert_clean, machine, numbers, put

M, N = 70, 96
# A policy, its group size and axis, and how many rows and columns share a factor.
POLICIES = [
    ("PER_CHANNEL", 0, 1, (M, 1)),
    ("PER_TOKEN", 0, 1, (1, N)),
    ("PER_GROUP", 32, 0, (32, 1)),
    ("PER_GROUP", 32, 1, (1, 32)),
    ("PER_GROUP", 64, 1, (1, 64)),
    ("PER_GROUP", 128, 1, (1, 128)),
]


def factor(m, name, shared, dtype, low, high):
    """A tensor of factors, and the one that each element gets."""
    values = numbers((-(-M // shared[0]), -(-N // shared[1])), dtype, low, high)
    spread = values.repeat(shared[0], 0).repeat(shared[1], 1)[:M, :N]
    return put(m, name, values), spread.astype(F32)


@pytest.mark.parametrize(("policy", "group_size", "k_dim", "shared"), POLICIES)
def test_each_policy(policy, group_size, k_dim, shared):
    m, params, config = machine("A5"), (M, N, group_size), {"policy": policy, "k_dim": k_dim}
    s, scale = factor(m, "s", shared, BF16, 0.5, 2)
    o, offset = factor(m, "o", shared, BF16, -9, 5)
    values, whole = numbers((M, N), BF16), numbers((M, N), np.int32, -9999, 9999)
    q, y = m.alloc("UB", "q", M * N, "int8"), m.alloc("UB", "y", M * N, BF16)

    m.quantize(q, put(m, "x", values), s, o, params, **config)
    quantized = np.rint(values.astype(F32) * scale + offset).clip(-128, 127)
    assert_clean(m, q, quantized)
    m.anti_quantize(y, q, s, o, params, **config)
    assert_clean(m, y, ((quantized + offset) * scale).astype(BF16))
    (s, scale), z = factor(m, "t", shared, F32, 0.5, 2), m.alloc("UB", "z", M * N, F32)
    m.dequantize(z, put(m, "w", whole), s, params, **config)
    assert_clean(m, z, whole.astype(F32) * scale)


def test_quantize_keeps_the_bits_that_ascend_quant_loses():
    m = machine("A5")
    x, q = put(m, "x", np.full(32, 100.51, F32)), m.alloc("UB", "q", 32, "int8")
    m.quantize(q, x, 1, None, (1, 32))
    assert_clean(m, q, np.full(32, 101))


def test_a_scale_of_uint64_and_an_origin():
    m, scale = machine("A5"), numbers(16, F32, 0.5, 2)
    x = put(m, "x", np.arange(32, dtype=np.int32))
    s = put(m, "s", scale.view(np.uint32).astype(np.uint64) + 2**46)
    y = m.alloc("UB", "y", 32, F16)
    m.dequantize(y, x, s, (2, 16), policy="PER_CHANNEL")
    assert_clean(m, y, (np.arange(32, dtype=F32).reshape(2, 16) * scale).astype(F16))
    origin = str(m.trace.origin(y, 19))
    assert "x[19]" in origin
    assert "s[3]" in origin


@pytest.mark.parametrize(
    ("params", "policy", "expected"),
    [
        ((0, 32), "PER_CHANNEL", []),
        ((2, 16), "PER_TOKEN", ["range"]),
        ((2, 32, 16), "PER_GROUP", ["range"]),
        ((1, 64), "PER_CHANNEL", ["bounds"]),
        ((2**31, 32), "PER_TOKEN", ["bounds"]),
    ],
)
def test_shapes_that_move_nothing(params, policy, expected):
    m = machine("A5", strict=False)
    x, s = put(m, "x", numbers(64, F32)), put(m, "s", numbers(32, F32))
    q = put(m, "q", np.zeros(64, np.int8))
    m.quantize(q, x, s, 1, params, policy=policy)
    assert codes(m) == expected
    assert not any(each.unsimulated for each in m.trace.findings)
    assert not q.numpy().any()


def test_what_is_illegal_is_told_from_what_is_not_simulated():
    m = machine("A5", strict=False)
    x = put(m, "x", numbers(32, F32))
    m.quantize(m.alloc("UB", "wide", 32, "int16"), x, 1, 0, (1, 32))
    m.quantize(m.alloc("UB", "real", 32, "float8_e5m2"), x, 1, 0, (1, 32))
    assert [(f.code, f.unsimulated) for f in m.trace.findings] == [
        ("dtype", False),
        ("dtype", True),
    ]
    with pytest.raises(ex.ExplorerError, match="are numbers"):
        m.dequantize(x, x, x, (1, 32))
