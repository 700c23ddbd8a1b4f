"""What the lessons say is true of their own cells, and each change that they suggest works.

The asserts are here and not in the cells, where they would give the answers away and would stop a
learner who changes a number. test_course.py looks here for every number in a lesson's text.
"""

import numpy as np
import pytest

import explorer as ex
from explorer.engine.allocator import round_up
from explorer.exercises.task import copies_in
from explorer.kernels import rows
from tests.lessons import Reader

A2A3 = ex.get_arch("A2A3")


def codes(trace):
    return [finding.code for finding in trace.findings if finding.severity != "note"]


def test_lesson_0():
    lesson = Reader(0)
    panel = lesson.run_to("ex.explore()")
    assert "16 times" in panel.caption
    lesson.run_to("m.data_copy(src, x, 16)")
    assert (lesson.dst.numpy() == 1).sum() == 16
    assert set(lesson.m.trace.accesses(kind="write")["nbytes"]) == {32}
    assert lesson.dst.size == 256
    lesson.run_to("neighbour")
    assert lesson.neighbour.numpy().min() > 0
    assert lesson.run_to("ex.diff").count == lesson.neighbour.size
    assert 32 // np.float32().itemsize == 8
    assert lesson.m.trace.bytes_moved("UB", "write") == 512


def test_lesson_1():
    lesson = Reader(1)
    panel = lesson.run_to("count=12288")
    assert A2A3.capacity("UB") == 196_608 == 2 * panel.trace.peak("UB") == 2 * (2 * 12_288 * 4)
    panel.set(dtype="float16")
    assert panel.trace.peak("UB") == A2A3.capacity("UB") / 4
    lesson.run_to("m.data_copy(tile, x, 128)")
    assert (lesson.tile.nbytes, lesson.tile.size, 128 * 4) == (128, 32, 512)
    assert codes(lesson.run_to("count=48_000").trace) == ["reserved", "capacity"]
    assert A2A3.capacity("UB") > 48_000 * 4 == 192_000 > A2A3.usable("UB")
    panel = lesson.run_to('buffer="L0A"')
    assert [each.pipe for each in panel.trace.instructions] == ["MTE2", "MTE1"]
    assert lesson.m.alloc("UB", "tile", 512, "float16").nbytes == 1024
    assert A2A3.usable("UB") == 188_160 == 23_520 * 2 * 4
    for arch, copies in (("A2A3", 1), ("A5", 2)):
        panel.set(arch=arch, buffer="L0B")
        assert (len(panel.trace.instructions), codes(panel.trace)) == (copies, [])


def test_lesson_2():
    def blocks_written(repeats):
        changed = Reader(2).run_to("src, 257,", f"src, {repeats},")
        return len(changed.trace.accesses(kind="write"))

    lesson = Reader(2)
    lesson.run_to("print(dst.numpy()")
    assert lesson.m.trace.bytes_moved("UB", "write") == 16 * 32 == 256 * 2
    lesson.run_to("values, 12,")
    assert lesson.m.trace.bytes_moved("UB", "read") == 12 * 8 * 4 == 96 * 4
    lesson.run_to("def painted")
    painted, block_of = lesson.painted, lesson.block_of
    assert all(painted((2, 16))[block_of(index, 2, 16)] == index + 1 for index in range(16))
    assert painted((2, 16))[20] == 11
    assert painted((9, 40))[block_of(15, 9, 40)] == 16  # The text invites other strides.
    assert set(range(1, 17)) - set(painted((1, 4))) == {5, 6, 7, 8}
    assert lesson.run_to("src, 257,").steps == 8
    assert [blocks_written(n) for n in (255, 256, 2_056 // 8, 257)] == [255 * 8, 0, 8, 8]
    assert ((20 + 7) // 8, (20 + 7) // 8 * 8) == (3, 24)
    assert painted((2, 1))[:6] == [1, 9, 2, 10, 3, 11]
    assert [value for value in painted((0, 8), "Ascend310B") if value] == [8, 16]


def test_lesson_3():
    lesson = Reader(3)
    lesson.run_to("m.data_copy(out, tile, 12)")
    assert lesson.m.trace.bytes_moved("GM", "write") == 8 * 4 == 32
    lesson.run_to("data_copy_pad")
    assert lesson.out.numpy().tolist() == list(range(1, 12 + 1))
    assert [finding.instruction for finding in lesson.run_to("tile[1]")] == [1]
    lesson.run_to("src_gap = 3")
    assert lesson.tile.numpy()[8] == 32
    lesson.run_to("column")
    assert lesson.column.numpy()[::8].tolist() == [1, 2, 3, 4, 5, 6, 7, 8]
    repaired = Reader(3)
    repaired.run_to("src_gap = 3", "src_gap = 2")
    assert repaired.tile.numpy()[::8].tolist() == [0, 24, 48, 72]

    m = ex.Machine("A2A3")
    halves = m.alloc("UB", "halves", 64, "float16")
    m.data_copy(halves[16], m.gm("h", range(40), "float16"), 40)
    assert m.trace.bytes_moved("UB", "write") == 32 * 2
    assert halves[16].address % m.arch.alignment("UB") == 0 != halves[8].address % 32
    x = m.gm("x", np.arange(100, dtype=np.float32).reshape(5, 20))
    tile = m.alloc("UB", "tile", 80, "float32")
    m.data_copy_pad(tile, x, (5, 44, 36, 0))
    assert (11 * 4, (20 - 11) * 4) == (44, 36)
    assert (tile.numpy().reshape(5, 16)[:, :11] == x.numpy()[:, :11]).all()


def test_lesson_4():
    lesson = Reader(4)
    lesson.run_to("def subtract_row_max")
    assert lesson.is_right.shape == (12, 64)
    assert lesson.is_right[0].tolist() == [True] * 8 + [False] * 56
    lesson.run_to("(1, 1, 0, 8, 8, 1)")
    assert lesson.is_right.all()
    lesson.run_to("def softmax")
    assert np.allclose(lesson.y.numpy(), lesson.expected)
    lesson.run_to("wrong_rows")
    assert lesson.wrong_rows.tolist() == [8, 9, 10, 11]
    assert codes(lesson.run_to("ex.explore").trace) == ["hazard"]
    assert np.allclose(lesson.y.numpy(), lesson.expected)

    run = rows.softmax(np.ones((3, 100)))
    subs = [each.params for each in run.trace.instructions if each.name == "Sub"]
    assert run.output.shape == (3, 100)
    assert [(call["dstRepStride"], call["mask"]) for call in subs] == [(13, 64), (13, 36)]
    m = ex.Machine("A2A3", strict=False, sync="flags")
    tile = m.alloc("UB", "tile", 8, "float32", values=1)
    m.data_copy(m.gm("y", shape=8, dtype="float32"), tile, 8)
    m.data_copy(tile, m.gm("x", range(8), "float32"), 8)
    assert "MTE3_MTE2" in m.trace.findings[0].hint


def bytes_written_by_core(trace):
    written = [0] * trace.cores
    for each in trace.instructions:
        written[each.core] += each.bytes_moved("GM", "write")
    return [nbytes for nbytes in written if nbytes]


def test_lesson_5():
    lesson = Reader(5)
    trace = lesson.run_to("cores=4").trace
    assert (trace.bytes_moved("GM", "read"), trace.bytes_moved("GM", "write")) == (384, 384 * 4000)
    tiling = lesson.run_to("broadcast_tiling")
    assert (tiling.axes.a, tiling.axes.b, tiling.coreNum) == (96, 4000, 4)
    assert (tiling.A2, tiling.B2, tiling.B1) == (8, 1024, 4)
    assert tiling.B2 == 8 * 2**7

    panel, tiling = (
        lesson.run_to("(100, 100)"),
        ex.broadcast_tiling((100, 1), (100, 100), "float32"),
    )
    assert (A2A3.cores, tiling.basicBlock // 4, 8_192 // 96) == (48, 8_192, 85)
    assert (tiling.axes.a, tiling.A2, tiling.B2, tiling.coreNum) == (100, 80, 96, 4)
    shares = [nbytes // 4 for nbytes in bytes_written_by_core(panel.trace)]
    assert sorted(shares) == sorted([80 * 96, 80 * 4, 20 * 96, 20 * 4])
    panel.set(tiling="A2=16, B2=64")
    assert codes(panel.trace) == []
    panel.set(tiling="A2=8, B2=104")
    assert (len(bytes_written_by_core(panel.trace)), codes(panel.trace)) == (13, [])

    lesson.run_to("(2301, 12)")
    tiling = lesson.run.tiling
    assert (tiling.axes.b, tiling.A2 * tiling.B2, tiling.A2) == (12, 16_384, 2048)
    assert tiling.A2 == 256 * 8
    assert not (lesson.run.output == 1).any()
    lesson.run_to("(32768, 32)")
    trace = lesson.run.trace
    assert (lesson.run.tiling.A2, codes(trace)) == (512, ["capacity"])
    assert {trace.tensor(name).nbytes for name in ("in0", "in1", "tile0", "tile1")} == {65_536}
    assert trace.peak("UB") == 262_144 > 196_608 == A2A3.capacity("UB")
    assert bytes_written_by_core(lesson.run_to("launch_cores").trace) == [24 * 4000 * 4] * 3
    assert 3 * 24 - 1 == 71

    trace = ex.broadcast_to(np.ones((8, 1), np.float32), (8, 32 * 8), cores=1).trace
    doublings = [each for each in trace.instructions if each.name == "DataCopy"]
    assert [2 * each.params["blockLen"] for each in doublings] == [2, 4, 8, 16, 32]


def test_lesson_6(capsys):
    lesson = Reader(6)
    lesson.run_to("[1.3, -2, 100]")
    assert lesson.run.output.tolist() == [round(1.3 / 0.5), -4, 127]
    assert (np.iinfo(np.int8).min, 100 / 0.5) == (-128, 200)
    assert lesson.run_to('"uint8"').tolist() == [0, 0, 3]
    lesson.run_to("shifted")
    assert (np.iinfo(np.uint8).max, *lesson.shifted.output[:2]) == (255, 6, 10)
    capsys.readouterr()
    lesson.run_to('"one per column"')
    assert ["[0 0 0 0]" in line for line in capsys.readouterr().out.splitlines()] == [1, 0, 1]
    panel = lesson.run_to('panel="quantize"')
    assert "per row" in panel.caption
    assert panel.trace.bytes_moved("GM", "read") == 20 * 32 * 4 + 80
    panel.set(scales="per column")
    assert panel.trace.bytes_moved("GM", "read") == 20 * 32 * 4 + 128

    lesson.run_to('"Copy"')
    staging = lesson.copy.params["dst"]
    assert (staging.nbytes, staging.numpy().tolist()) == (64, [0.25] * 16)
    lesson.run_to("ex.Scale([4, 8])")
    assert (lesson.run.output == 40).all()
    lesson.run_to("[0, 0, 0, 0]")
    assert any(np.isnan(step.value) for step in lesson.run.follow((1, 0)))
    lesson.run_to("quantized_matmul")
    sums, src = [step.value for step in lesson.run.follow(0)], lesson.src.astype(int)
    assert sums[0] == 382 == (src - 128) @ lesson.weights
    assert sums[2] == 310 == (src - 130) @ (lesson.weights - 1)
    assert lesson.run_to("m.cast").tolist() == [3, -4, 127, 0, 0, 1, -2, 10]
    assert not lesson.m.trace.findings

    assert ex.reorder([20], "float32", scales={"src": 0.25}, zero_points={"src": 8}).output == 3
    ones, scale = np.ones((4, 3, 1, 1), np.float32), ex.Scale([1, 2, 3, 4], mask=1)
    assert not ex.reorder(ones, "int8", scales={"dst": scale}).trace.findings
    assert (91 / 14, ex.reorder([91], "int8", scales={"dst": 14}).output) == (6.5, 7)


def test_lesson_7():
    lesson = Reader(7)
    lesson.run_to("x_l1")
    x, x_l1 = lesson.x, lesson.x_l1
    assert (x.shape, x.nbytes, x_l1.nbytes, 16 * 32) == ((20, 40), 800, 2048, 512)
    lesson.run_to("def product")
    assert not lesson.is_right
    assert lesson.product((0, 0, 1, 1), (1, 2, 1, 1), (2, 1, 1, 1), (3, 3, 1, 1))[1]
    trace = lesson.run_to("(2, 1, 2, 2)").trace
    assert lesson.is_right
    assert trace.peak("L0C") - trace.bytes_moved("L0C", "read") == 12 * 16 * 4

    panel = lesson.run_to('panel="quantize"')
    assert "by at most 1." in panel.caption
    assert ex.fixpipe_word(1 + 2.0**-10) != ex.fixpipe_word(1 + 2.0**-11) == ex.fixpipe_word(1)
    assert (ex.fixpipe_word(1).nbytes * 8, np.finfo(np.float32).nmant) == (64, 23)
    assert all(panel.trace.bytes_moved(buffer, "read") for buffer in ("Bias", "FBuffer"))
    panel.view = "matrices"
    panel.step += 1
    assert all(words in panel.caption for words in ("Fixpipe", "words in FBuffer"))
    trace = lesson.run_to("def wide").trace
    assert (trace.peak("FBuffer"), trace.arch.capacity("FBuffer")) == (4096, 2048)
    assert lesson.wide("A2A3").tile[1] == 256

    lesson.run_to("q = ")
    x, w = lesson.x, lesson.w
    assert x[:, :32].min() >= 1000
    assert not ex.quantized_matmul(lesson.q, np.int8(w), "int32").output.any()
    trace = lesson.run_to("mx_matmul").trace
    assert np.allclose(lesson.run.output, x @ w, rtol=0.05)
    assert trace.bytes_moved("ScaleLeft", "read") == x.size // 32
    assert trace.bytes_moved("ScaleRight", "read") == w.size // 32

    assert ex.quantized_matmul([[1] * 33] * 17, [[1]] * 33, "int32").trace.peak("L0A") == 2048
    run = ex.quantized_matmul([[1]], [[1]], "float16", scales={"src": 0.1}, epilogue="fixpipe")
    assert (round(float(run.follow(0)[-1].value), 5), 0.1) == (0.09998, 0.1)


def test_lesson_8():
    lesson = Reader(8)
    lesson.run_to("def add_one")
    single, double = lesson.result
    assert (single.verdict, single.buffers["UB"].peak_bytes) == ("fits", 160_000)
    assert single.traffic["GM", "UB"] == 4 * 96_000
    assert double.buffers["UB"].end_bytes == 320_000 == 2 * 4 * 40_000
    assert (2 * 4 * 48_000 * 8, A2A3.capacity("UB") * 8) == (3_072_000, 1_572_864)
    fit = lesson.run_to("largest_fit")
    assert (fit.size, fit.usable_size) == (24_576, 23_520)
    assert ex.largest_fit(lesson.add_one, "A2A3", step=8, buffers=1, total=8).size == 2 * 24_576

    lesson.run_to("32_000")
    single, double = lesson.result
    assert lesson.result.outputs_agree
    assert {row.buffers["UB"].peak_bytes for row in (single, double)} == {4 * 32_000, 8 * 16_000}
    assert single.traffic == double.traffic
    assert (single.instructions.total(), double.instructions.total()) == (9, 18)
    assert double.timing.duration_us < 0.9 * single.timing.duration_us

    panel = lesson.run_to('op="matmul", size=176')
    panel.set(what_if="L0C", kib=64)
    assert "L0C" in panel.player.shown.findings[0].message
    buffers = ex.compare("matmul", "A2A3", size=176)[0].buffers
    assert [A2A3.capacity(name) for name in ("L1", "L0A", "L0C")] == [524_288, 65_536, 131_072]
    assert buffers["L0A"].end_bytes == buffers["L0B"].end_bytes == 2 * 176 * 192 == 67_584
    assert round_up(176, 32) == 192
    assert (buffers["L1"].end_bytes, buffers["L0C"].end_bytes) == (2 * 67_584, 123_904)
    fits = ex.largest_fit("matmul", ["A2A3", "A5", "Kirin9030"])
    assert [(fit.size, fit.limit) for fit in fits] == [(160, "L0A"), (160, "L0A"), (128, "L0A")]
    assert ex.get_arch("A5").capacity("L0C") == 2 * A2A3.capacity("L0C")

    lesson.run_to("half_math")
    assert lesson.result["Android 2022"].checks[0][:3] == ("shared memory", 8192, 16_384)
    assert lesson.result["A2A3"].buffers["UB"].peak_bytes == 2 * 2048 * 2
    assert [row.verdict for row in lesson.result] == ["fits", "TVM refuses", "TVM refuses", "fits"]
    row = lesson.run_to("ex.Demands")
    assert row.checks[1][:4] == ("storage buffers", 5, 4, "Vulkan forbids")
    assert row.checks[3].verdict == "falls back"
    assert ex.compare(ex.Demands(scalar_arguments=16), "vulkan")[0].verdict == "fits"

    assert ex.largest_fit("add", "A2A3").usable_size == 7840 == 188_160 / 6 / 4
    ub = ex.compare("tiles", "A2A3", size=24_000)[0].buffers["UB"]
    assert ub.end_bytes == 192_000 == 8 * 24_000
    assert (ub.usable_bytes, A2A3.capacity("UB")) == (188_160, 196_608)
    assert ex.vulkan_target("RTX 4070").max_shared_memory_per_block == 49_152
    gpu, kirin = ex.largest_fit("tiles", ["RTX 4070", "Kirin9030"])
    assert (gpu.size, kirin.usable_size, 120_832 / 8) == (6144, 15_104, 15_104)


def test_lesson_9():
    lesson = Reader(9)
    assert lesson.run_to("def scale_rows") == []
    assert (lesson.y.numpy() == 2).all()
    lesson.run_to("scales = ")
    assert lesson.trace.findings == []
    assert (lesson.y.numpy() == 1).all()
    assert "scale[0]" in [leaf.element() for leaf in lesson.run_to("origin").leaves()]
    lesson.run_to("(1, 1, 0, 8, 8, 1)")
    assert (lesson.y.numpy() == lesson.scales[:, None]).all()
    assert [(count // 8, (count + 7) // 8) for count in (8, 12)] == [(1, 1), (1, 2)]


def test_lesson_10():
    lesson = Reader(10)
    lesson.run_to("run.stdout")
    assert (lesson.run.outputs["y"] == lesson.x**2).all()
    assert codes(lesson.run.trace) == []
    assert lesson.x.size == 64 * np.dtype("float16").itemsize == 128

    panel = lesson.run_to("mistake")
    first = panel.trace.findings[0]
    assert (first.code, first.line.number) == ("bounds", 18)
    assert "sizeof" in lesson.source.splitlines()[13 - 1]
    assert panel.trace.tensor("inQueue").nbytes // 4 == 32
    assert panel.trace.bytes_moved("GM", "read") == 512

    lesson.run_to("cores=4")
    assert np.flatnonzero(lesson.run.outputs["y"] == lesson.x**2).tolist() == list(range(32))

    trace = lesson.run_to("calls").trace
    assert trace.tensor("dst").numpy()[8:16].tolist() == [18, 20, 22, 24, 26, 28, 30, 32]
    assert trace.tensor("src").numpy()[[8, 15]].tolist() == [9, 16]


def test_lesson_11():
    def rows_by_core(trace):
        written = trace.accesses("GM", "write")
        return (np.bincount(written["core"], written["nbytes"], 48) / (4 * 256)).tolist()

    lesson = Reader(11)
    assert rows_by_core(lesson.run_to("def double").trace) == [20] * 48
    assert np.flatnonzero(lesson.y.numpy()[:, 0] == 2)[-1] == 959 == 1000 - 40 - 1
    panel = Reader(11).run_to("= rows // m.cores", "= (rows + m.cores - 1) // m.cores")
    assert rows_by_core(panel.trace) == [21] * 47 + [13]
    panel = Reader(11).run_to("share = rows // m.cores", "rows = 100; share = -(-rows // m.cores)")
    assert (rows_by_core(panel.trace).count(0), sum(rows_by_core(panel.trace))) == (14, 100)

    (race,) = lesson.run_to("def store").trace.findings
    assert (race.code, race.count, race.nbytes // 4) == ("race", 3, 4)
    assert (lesson.y.numpy()[:48] == np.repeat(range(4), 12)).all()

    assert codes(lesson.run_to("def add_rows").trace) == ["race"]
    for wait, total in ((False, 1), (True, 4)):
        assert (lesson.add_rows(4, wait).trace.tensor("y").numpy() == total).all()
    assert codes(lesson.run_to("idle_cores_return=True").trace) == ["deadlock"]

    assert lesson.run_to("def accumulate") == []
    assert (lesson.y.numpy() == 110).all()
    repaired = Reader(11)
    repaired.run_to("clear_first = False", "clear_first = True")
    assert (repaired.y.numpy() == 10).all()


def test_lesson_12():
    """The times are estimates, so its claims are held with some room."""
    lesson = Reader(12)
    light = lesson.run_to("def kernel")
    assert (light.bottleneck, light.trace.tensor("y").size) == ("MTE2", 180_000)
    assert light.busy_us("V") < light.duration_us / 5
    assert sum(share.ratio for share in light.shares) > 1.05

    one, two = lesson.run_to("def silu").player.shown.runs.estimates
    assert 0.45 < two.duration_us / one.duration_us < 0.6
    assert all(0.4 < one.busy_us(pipe) / one.duration_us < 0.6 for pipe in ("MTE2", "V"))
    light_two = ex.estimate(lesson.kernel(lesson.twice, 8192, 2))
    assert light_two.duration_us / light.duration_us > 1.1 * two.duration_us / one.duration_us
    assert light.busy_us("MTE2") - light_two.busy_us("MTE2") > light.busy_us("V")
    assert two.trace.peak("UB") == 2 * one.trace.peak("UB")

    panel = lesson.run_to('panel="tiles"')
    baseline, small = panel.player.shown.runs.estimates
    assert baseline.duration_us == pytest.approx(one.duration_us)
    assert small.duration_us > baseline.duration_us
    assert two.trace.peak("UB") / small.trace.peak("UB") == 8192 / 1024 == 8
    assert [len(copies_in(each.trace)) for each in (small, baseline)] == [176, 22]
    for tile, double, fits in ((11_264, True, True), (11_776, True, False), (11_776, False, True)):
        panel.set(tile=tile, double_buffering=double)
        assert fits == (codes(panel.trace) == []) == (tile == 11_264 or not double)
    for op, pipe in (("gelu", "V"), ("relu", "MTE2")):
        panel.set(op=op, tile=8192, double_buffering=True)
        assert ex.estimate(panel.trace).bottleneck == pipe

    assert codes(lesson.run_to("whole_reduce_sum").trace) == []
    assert lesson.y.numpy().tolist() == [64] * 128
    sums = lesson.run_to("ex.usage(m)")["sums"]
    assert (sums.nbytes, sums.touched_bytes) == (32_768, 512)

    lesson.run_to("ex.sweep")
    best, largest = (
        lesson.sweep.best,
        max((p for p in lesson.sweep if p.fits), key=lambda p: p.value),
    )
    assert (best.value, largest.value) == ((11_264, 2), (22_528, 1))
    assert lesson.sweep.at((4096, 2)).duration_us < 0.9 * largest.duration_us
    assert 1 / 3 < lesson.sweep.at((4096, 2)).peak() / largest.peak() < 0.4
    assert lesson.sweep.at((8192, 2)).duration_us < 1.06 * best.duration_us
    assert [each.name for each in ex.ARCHITECTURES if each.rates] == ["A2A3", "A5"]
    assert ex.usage(lesson.kernel(lesson.twice, 64, 2, count=64))["in.1"].touched_bytes == 0


def faults(lesson):
    """Of the latest cell: in its comparison, in what it shows, or else on its machine."""
    if "result" in vars(lesson):
        return [row.verdict for row in lesson.result if row.verdict != "fits"]
    if isinstance(lesson.shown, list):
        return lesson.shown
    if hasattr(lesson.shown, "trace"):
        return codes(lesson.shown.trace)
    if "source" in vars(lesson):
        return codes(lesson.run.trace) + ["wrong"] * bool(
            any(lesson.run.outputs["y"] != lesson.x**2)
        )
    return codes(lesson.trace if "trace" in vars(lesson) else lesson.m.trace)


# A lesson, a piece of one of its cells, and what its text says to write instead.
SUGGESTED_CHANGES = [
    (0, '"dst", 128', '"dst", 256'),
    (1, '128, "uint8"', '512, "uint8"'),
    (1, 'ex.Machine("A5")', 'ex.Machine("A2A3")'),
    (2, "values, 12,", "values, 2,"),
    (2, "src, 257,", "src, 255,"),
    (3, "tile[1]", "tile[8]"),
    (3, "src_gap = 3", "src_gap = 2"),
    (3, "(8, 4, 0, 0)", "(1, 32, 0, 0)"),
    (4, "brcb_repeats=12 // 8", "brcb_repeats=2"),
    (4, '["MTE2_V"]', '["MTE2_V", "V_MTE3"]'),
    (5, "n_buffers=1, strict", "n_buffers=2, strict"),
    (5, "n_buffers=1, cores", "n_buffers=2, cores"),
    (5, "launch_cores=3", "launch_cores=4"),
    (6, "ex.Scale([4, 8])", "ex.Scale([4, 8], mask=1)"),
    (6, "ex.Scale(scale, mask=1)", "ex.Scale(np.maximum(scale, 1e-12), mask=1)"),
    (7, 'wide("A2A3"', 'wide("A5"'),
    (7, ', tile={"n": 512}', ""),
    (8, "size=40_000", "size=20_000"),
    (8, 'dtype="float16"', 'dtype="float32"'),
    (10, "load_kernel(mistake)", "load_kernel(source)"),
    (10, "0 * count", "GetBlockIdx() * count"),
    (11, "= rows // m.cores", "= (rows + m.cores - 1) // m.cores"),
    (11, "nbytes = 64", "nbytes = 48"),
    (11, "wait=False", "wait=True"),
    (11, "idle_cores_return=True", "idle_cores_return=False"),
    (11, "clear_first = False", "clear_first = True"),
    (12, "work = silu", "work = twice"),
    (12, '"sums", rows * width', '"sums", rows'),
]


@pytest.mark.parametrize(("number", "text", "changed_to"), SUGGESTED_CHANGES)
def test_a_suggested_change_leaves_no_fault_and_the_lesson_runs_on(number, text, changed_to):
    lesson = Reader(number)
    lesson.run_to(text, changed_to)
    assert faults(lesson) == []
    lesson.run_the_rest()
