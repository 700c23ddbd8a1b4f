"""Random programs for Hypothesis. They reuse a few calls at many addresses, and are often wrong."""

from contextlib import suppress

import numpy as np
from hypothesis import strategies as st

import explorer as ex

one_of = st.sampled_from
places = st.tuples(st.integers(0, 2), one_of([0, 0, 0, 16, 128, 256, 1, 1000]))
block, repeat = one_of([1, 1, 1, 2, 0]), one_of([8, 8, 0, 0, 1, 4, 16])
masks = one_of([64, 64, 32, 5, [0x0F0F, 3]])


def forms(operands):
    strides = st.tuples(*[block] * operands, *[repeat] * operands)
    return (
        st.tuples(one_of([7, 64, 128, 133, 2000]))
        | st.tuples(masks, one_of([1, 2, 5]), strides)
        | st.tuples(st.none(), st.just(2), strides)
    )


def call(names, operands, arguments):
    """`operands` has a letter for each: U is in UB, G in GM, and s is a scalar."""
    return st.tuples(one_of(names.split()), st.just(operands), arguments)


bursts = st.tuples(one_of([1, 3]), one_of([1, 2, 4]), one_of([0, 1]), one_of([0, 4]))
padded = st.tuples(one_of([1, 3]), one_of([4, 20, 64]), one_of([0, 4]), one_of([0, 4]))
calls = st.one_of(
    call("add sub mul max div", "UUU", forms(3)),
    call("abs ln copy", "UU", forms(2)),
    call("adds mins", "UUs", forms(2)),
    call("duplicate", "Us", forms(1)),
    call("whole_reduce_sum whole_reduce_max", "UU", st.tuples(masks, one_of([1, 3]))),
    call("block_reduce_sum", "UU", st.tuples(one_of([1, 3]), masks)),
    call("brcb", "UU", st.tuples(one_of([1, 2, 256]), st.tuples(block, repeat))),
    *(call("data_copy", way, st.tuples(one_of([64, 17]) | bursts)) for way in ("UG", "GU", "UU")),
    *(call("data_copy_pad", way, st.tuples(padded)) for way in ("UG", "GU")),
    call("data_copy_pad", "UG", st.tuples(padded, st.tuples(st.booleans(), *[one_of([0, 2])] * 3))),
    call("get_value", "U", st.tuples(st.integers(0, 40))),
    call("set_vector_mask", "", st.tuples(masks)),
    call("set_mask_count set_mask_norm reset_mask", "", st.just(())),
    call("set_flag wait_flag", "", st.tuples(one_of(["MTE2_V", "V_MTE3"]))),
    call("free", "U", st.just(())),
)
scripts = st.tuples(
    one_of(["A2A3", "A2A3", "A5", "Ascend310P"]),
    one_of(["auto", "flags", "manual"]),
    one_of(["float32", "float16"]),
    st.lists(calls, min_size=1, max_size=5),
    st.lists(
        st.tuples(st.integers(0, 4), places, places, places, one_of([1, -2.5])),
        min_size=3,
        max_size=14,
    ),
)


def run(script, before_each=lambda m: None):
    arch, sync, dtype, kinds, steps = script
    m, values = ex.Machine(arch, False, sync), np.random.default_rng(0).normal(9, 9, (3, 1024))
    x, y = m.gm("x", values[0], dtype), m.gm("y", shape=1024, dtype=dtype)
    tiles = [
        m.alloc("UB", "abc"[k], 1024, dtype, values=values[k] if k else None) for k in range(3)
    ]
    tensors = {"U": tiles, "G": (x, y, x)}
    for kind, *where, scalar in steps:
        name, letters, arguments = kinds[kind % len(kinds)]
        operands = [
            scalar if letter == "s" else tensors[letter][which][offset]
            for letter, (which, offset) in zip(letters, where, strict=False)
        ]
        before_each(m)
        with suppress(ex.ExplorerError):
            getattr(m, name)(*operands, *arguments)
    return m
