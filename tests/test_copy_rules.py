"""Copies and queues where the architectures differ, or where the manual and the code do."""

import numpy as np
import pytest

import explorer as ex
from tests.ascendc.scenarios import Scenarios, calls
from tests.helpers import codes

EVERY = ("error", "warning", "note")


def padded(m, bursts, pad, dtype="float16", count=64):
    """What a DataCopyPad of 1, 2, 3 and so on leaves in UB, by way of GM."""
    x, y = m.gm("x", range(1, 65), dtype), m.gm("y", shape=count, dtype=dtype)
    tile = m.alloc("UB", "tile", count, dtype)
    m.data_copy_pad(tile, x, bursts, pad)
    m.data_copy(y, tile, count)
    return y.numpy().tolist()


def test_a5_fills_the_last_block_with_the_value_and_a2a3_with_the_first_element():
    rows = [*range(1, 21)], [*range(21, 41)]
    m = ex.Machine("A5")
    assert padded(m, (2, 40, 0, 0), (True, 0, 0, -1)) == rows[0] + [-1] * 12 + rows[1] + [-1] * 12
    assert codes(m, *EVERY) == []
    m = ex.Machine("A2A3")
    assert padded(m, (2, 40, 0, 0), (True, 0, 0, -1)) == rows[0] + [1] * 12 + rows[1] + [21] * 12
    assert codes(m) == ["uninitialized"]


@pytest.mark.parametrize("arch", ["A2A3", "A5"])
@pytest.mark.parametrize("value", [(7,), (7, "half"), (np.float16(7),)])
def test_set_pad_value_serves_a_copy_without_is_pad(arch, value, tmp_path):
    m = ex.Machine(arch)
    m.set_pad_value(*value)
    expected = [7, 7, 1, 2, 3, 4] + [7] * 10
    assert padded(m, (1, 8, 0, 0), (False, 2, 1, 0), count=16) == expected
    assert codes(m, *EVERY) == []
    loaded = ex.load(ex.save(m.trace, tmp_path / "pad.trace"))
    assert loaded.tensor("y").numpy().tolist() == expected
    assert str(loaded.instructions[0]) in ("SetPadValue(7)", "SetPadValue(7.0)")


def test_the_padding_value_is_a_register_of_bits():
    m = ex.Machine()
    m.set_pad_value(1, "int32")
    assert padded(m, (1, 2, 0, 0), (False, 0, 1, 0), count=16)[1] == 2**-24
    assert codes(m) == ["dtype"]
    x, tile = m.trace.tensor("x"), m.trace.tensor("tile")
    m.data_copy_pad(tile, x, (1, 2, 0, 0), (True, 0, 1, 5))
    m.data_copy_pad(tile, x, (1, 2, 0, 0), (False, 0, 1, 0))
    assert tile.numpy()[1] == 5


def test_padding_without_a_value_is_no_real_value():
    m = ex.Machine(cores=2)
    m.core(1).set_pad_value(7)
    padded(m, (1, 8, 0, 0), (False, 2, 1, 0), count=16)
    assert codes(m) == ["uninitialized"]
    with pytest.raises(ex.SimulationError, match="only on A2A3 and A5"):
        ex.Machine("KirinX90").set_pad_value(0)
    with pytest.raises(ex.ExplorerError, match="one number"):
        m.set_pad_value([1, 2])


def test_set_pad_value_in_cpp():
    run = Scenarios(
        pad="""LocalMemAllocator<Hardware::UB> ub;
        LocalTensor<float> tile = ub.Alloc<float>(256);
        Duplicate(tile, 0.0f, 256);
        PipeBarrier<PIPE_ALL>();
        SetPadValue(2.5f);
        DataCopyPad(tile, xGm, DataCopyExtParams{1, 12, 0, 0, 0}, {false, 0, 5, 0});
        PipeBarrier<PIPE_ALL>();
        DataCopy(yGm, tile, 256);"""
    ).run("pad")
    assert run.outputs["y"][:9].tolist() == [0, 1, 2, 2.5, 2.5, 2.5, 2.5, 2.5, 0]
    assert (calls(run, "SetPad"), list(run.findings)) == (["SetPadValue(2.5)"], [])


def test_bursts_of_one_element_may_serve_as_a_broadcast():
    m = ex.Machine()
    assert padded(m, (2, 4, 0, 0), (False, 0, 0, 0), "float32", 16) == [1] * 8 + [2] * 8
    assert codes(m) == []


@pytest.mark.parametrize(
    ("read", "expected"),
    [
        (lambda m, rows, scales: m.mul(rows, rows, scales, 64, 2, (1, 1, 0, 8, 8, 1)), []),
        (lambda m, rows, scales: m.mul(rows, rows, scales[8], 64, 1, (1, 1, 0, 8, 8, 0)), []),
        (lambda m, rows, scales: m.brcb(rows, scales, 1), ["uninitialized"]),
        (lambda m, rows, scales: m.mul(rows, rows, scales, 8), ["uninitialized"]),
        (lambda m, rows, scales: m.data_copy(rows, scales, 16), ["uninitialized"]),
        (lambda m, rows, scales: m.whole_reduce_sum(rows, scales, 64, 1), ["uninitialized"]),
    ],
)
def test_a_use_of_the_fill_is_told_from_a_column_loaded_by_mistake(read, expected):
    m = ex.Machine()
    rows, scales = m.alloc("UB", "rows", 128, "float", values=1), m.alloc("UB", "s", 64, "float")
    m.data_copy_pad(scales, m.gm("x", range(1, 9), "float"), (8, 4, 0, 0), (False, 0, 0, 0))
    read(m, rows, scales)
    m.data_copy(m.gm("y", shape=128, dtype="float"), rows, 128)
    assert codes(m) == expected


def from_l1(arch, buffer, params, dtype, source_type=None):
    m = ex.Machine(arch, strict=False)
    src = m.alloc("L1", "src", 512, source_type or dtype, values=np.arange(512) % 100 + 1)
    dst = m.alloc(buffer, "dst", 256, dtype, values=0)
    m.data_copy(dst, src, params)
    return m, np.flatnonzero(dst.numpy()).tolist()


@pytest.mark.parametrize(
    ("arch", "blocks", "words"),
    [("A2A3", 16, 256), ("A5", 16, 256), ("KirinX90", 16, 64), ("KirinX90", 1, 16), (9030, 1, 8)],
)
def test_the_unit_of_a_copy_into_fbuffer(arch, blocks, words):
    m, written = from_l1(str(arch), "FBuffer", (1, blocks, 0, 0), "uint64")
    assert (written, codes(m)) == ([*range(words)], [])


@pytest.mark.parametrize(("arch", "blocks", "second"), [("A2A3", 1, 128), ("A5", 2, 96)])
def test_the_gap_in_bias_counts_the_unit_of_its_length(arch, blocks, second):
    m, written = from_l1(arch, "Bias", (2, blocks, 1, 1), "float32")
    assert written == [*range(16), *range(second // 4, second // 4 + 16)]
    assert codes(m, *EVERY) == []


def test_bias_and_fbuffer_hold_only_their_own_types():
    assert codes(from_l1("A2A3", "Bias", (1, 1, 0, 0), "int8")[0]) == ["dtype"]
    assert codes(from_l1("A2A3", "FBuffer", (1, 1, 0, 0), "float16")[0]) == ["dtype"]
    assert codes(from_l1("A5", "Bias", (1, 3, 0, 0), "float32")[0]) == ["range"]


def test_legal_copies_that_are_not_simulated_are_not_blamed_on_the_program():
    (finding,) = from_l1("A2A3", "Bias", (1, 1, 0, 0), "float32", "float16")[0].trace.findings
    assert finding.unsimulated
    for arch, is_legal in (("A5", True), ("A2A3", False)):
        m = ex.Machine(arch, strict=False)
        m.data_copy_pad(m.alloc("L1", "l1", 16, "half"), m.gm("x", range(8), "half"), (1, 6, 0, 0))
        assert [each.unsimulated for each in m.trace.findings] == [is_legal]


def test_a_queues_buffers_are_whole_blocks():
    m = ex.Machine()
    tile = m.queue("VECIN", "q", 20, "half").alloc()
    m.data_copy(tile, m.gm("x", range(32), "half"), 32)
    assert (tile.nbytes, codes(m)) == (64, [])


def test_alloc_goes_round_the_buffers_in_turn():
    queue = ex.Machine().queue("VECIN", "q", 8, "float", buffers=3)
    first, _, third = (queue.alloc() for _ in range(3))
    for tile in (third, first):
        queue.free(tile)
    assert [queue.alloc().address for _ in range(2)] == [first.address, third.address]


@pytest.mark.parametrize(("arch", "most"), [("A2A3", 8), ("Ascend910", 4)])
def test_a_position_has_flags_for_only_so_many_buffers(arch, most):
    m = ex.Machine(arch)
    for position in ("VECIN", "VECOUT"):
        queue = m.queue(position, position, 8, "float", buffers=most)
        for _ in range(3 * most):
            queue.free(queue.alloc())
    assert codes(m) == []
    m.queue("VECIN", "another", 8, "float").alloc()
    assert codes(m, "warning") == ["range"]


def test_a_kernel_has_64_buffers_in_all():
    m = ex.Machine()
    m.queue("VECIN", "first", 8, "float", buffers=64)
    assert codes(m) == []
    m.queue("VECOUT", "second", 8, "float")
    assert codes(m, "warning") == ["range"]


def test_the_warning_on_reserved_ub_says_what_would_release_it():
    m = ex.Machine()
    m.alloc("UB", "tile", 195_360, "uint8")
    m.alloc("UB", "past_the_scratch", 1_024, "uint8")
    assert ["--cce-disable-asc-reserved-ubuf" in f.hint for f in m.trace.findings] == [True, False]


def test_after_a_cpp_kernel_it_also_says_whether_the_reserve_was_needed():
    tile = """TPipe pipe;
    TBuf<TPosition::VECCALC> buffer;
    pipe.InitBuffer(buffer, 195360);
    LocalTensor<float> a = buffer.Get<float>();
    Duplicate(a, 0.0f, 256);
    """
    select = "Select(a, a[64].ReinterpretCast<uint8_t>(), a, 1.0f, SELMODE(1), 64);"
    kernels = Scenarios(plain=tile, selecting=tile + select)
    plain, selecting = (
        next(f.message for f in kernels.run(name).findings if f.code == "reserved")
        for name in kernels.names
    )
    assert plain.endswith("the rest. This run made none of the calls that need it.")
    assert "the rest. This run needs it, for Select on line" in selecting
