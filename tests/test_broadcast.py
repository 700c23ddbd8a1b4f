import json
import re
from collections import Counter
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import explorer as ex
from explorer import progress
from explorer.kernels.broadcast.launch import count_instructions
from tests.helpers import codes

DATA = Path(__file__).parent / "data"
CASES = [json.loads(line) for line in (DATA / "atvc-broadcast.jsonl").read_text().splitlines()]
LOG = (DATA / "atvc-debug.log").read_text()
PLATFORMS = ["A2A3", "A5", "Kirin9030", "KirinX90"]


def golden(outcome):
    cases = [case for case in CASES if case["outcome"] == outcome]
    return pytest.mark.parametrize("case", cases, ids=lambda c: f"{c['op']}{c['shape_out']}")


def numbers(shape, dtype="float32", modulus=100_003):
    return (
        (np.arange(np.prod(shape, dtype=int), dtype=np.int32) % modulus)
        .astype(dtype)
        .reshape(shape)
    )


def run_case(case, **options):
    options |= {name: case[name] for name in ("cores", "ub_bytes", "n_buffers")}
    x, shape = numbers(case["shape_in"], case["dtype"]), case["shape_out"]
    if case["op"] == "broadcast_to":
        return ex.broadcast_to(x, shape, **options), np.broadcast_to(x, shape)
    y = numbers(shape, case["dtype"], 997)
    return ex.add_with_broadcast(x, y, **options), x + y


def as_atvc_call(each):
    p = each.params
    if each.sync:
        return [each.core, each.name, p.get("event") or p["barrier"]]
    dst, src = p["dst"], p.get("src")
    if each.name == "Add":
        return [each.core, "Add", dst.address, p["src0"].address, p["src1"].address, p["count"]]
    rest = list(p.values())[2:]
    if src.buffer == "GM":
        return [each.core, "CopyIn", src.name, dst.address, 4 * src.offset, *rest]
    if dst.buffer == "GM":
        return [each.core, "CopyOut", dst.name, 4 * dst.offset, src.address, *rest]
    return [each.core, each.name, dst.address, src.address, *rest]


def assert_like_atvc(run, case):
    trace, calls = run.trace, [as_atvc_call(each) for each in run.trace.instructions]
    counts = Counter(call[1] for call in calls)
    assert run.tiling.to_atvc() == case["tiling"]
    assert trace.peak("UB") == case["pool_bytes"]
    assert {name: counts[name] for name in case["counts"]} == case["counts"]
    assert trace.bytes_moved("GM", "read") == case["gm_read_bytes"]
    assert trace.bytes_moved("GM", "write") == case["gm_write_bytes"]
    assert calls == case.get("calls", calls)
    assert len(calls) == count_instructions(
        run.tiling, trace.cores, 4, case["op"] != "broadcast_to"
    )


@golden("ok")
def test_call_for_call_with_atvc(case):
    run, expected = run_case(case)
    assert_like_atvc(run, case)
    assert np.array_equal(run.output, expected)
    assert run.trace.findings == []
    ragged_add = case["op"] != "broadcast_to" and case["tiling"]["dstShape"][1] % 8
    assert bool(run.beyond_atvc) == bool(ragged_add)


@golden("faulty")
def test_where_atvc_goes_wrong(case):
    run, expected = run_case(case, strict=False)
    assert_like_atvc(run, case)
    code = {"brcb-repeat-over-255": ["range"], "ub-overflow": ["capacity"], "add-count-short": []}
    assert codes(run) == code[case["faults"][0]]
    assert np.array_equal(run.output, expected) == (codes(run) != ["range"])
    if codes(run):
        with pytest.raises(ex.SimulationError):
            run_case(case)


@golden("refused")
def test_what_atvc_refuses_runs_and_says_why(case):
    if case["reason"] == "not-broadcastable":
        with pytest.raises(ex.ExplorerError, match="axis 0"):
            run_case(case)
        return
    run, expected = run_case(case)
    word = {"a": "shorter than a block", "o": "not 1", "m": "not 3", "r": "ranks", "n": "empty"}
    assert word[case["reason"][0]] in run.beyond_atvc[0]
    assert np.array_equal(run.output, expected)


def test_defaults():
    shapes = ((4096, 1), (4096, 4096), "float32")
    assert ex.broadcast_tiling(*shapes) == ex.broadcast_tiling(
        *shapes, cores=48, ub_bytes=196352, n_buffers=2
    )
    assert ex.broadcast_tiling(*shapes, op="add_with_broadcast").basicBlock == 32768
    assert ex.broadcast_tiling(*shapes, arch="A5").coreNum == 64
    assert "1 is assumed" in repr(ex.broadcast_tiling(*shapes, arch="Kirin9030"))
    assert "196,352 ÷ (2 tensors × 2 buffers) = 49,088" in repr(ex.broadcast_tiling(*shapes))


@st.composite
def broadcasts(draw):
    rank = draw(st.integers(0, 8))
    shape = draw(
        st.lists(
            st.integers(1, [9, 9000, 150, 20, 6, 3, 3, 2, 2][rank]), min_size=rank, max_size=rank
        )
    )

    def operand():
        return [size if draw(st.booleans()) else 1 for size in shape][
            draw(st.integers(0, rank)) // 2 :
        ]

    return operand(), operand(), shape


@settings(max_examples=200)
@given(
    broadcasts(),
    st.sampled_from(PLATFORMS),
    st.sampled_from(["float32", "int32", "float16", "int16"]),
    st.sampled_from([None, 1, 5]),
    st.sampled_from([None, 5000, 20000]),
)
def test_any_numpy_broadcast(shapes, arch, dtype, cores, ub_bytes):
    x, y = (numbers(shape, dtype, 1000) for shape in shapes[:2])
    options = {"cores": cores, "ub_bytes": ub_bytes}
    run = ex.broadcast_to(x, shapes[2], arch, **options)
    np.testing.assert_array_equal(run.output, np.broadcast_to(x, shapes[2]), strict=True)
    added = ex.add_with_broadcast(x, y, arch, sync="flags", **options)
    np.testing.assert_array_equal(added.output, x + y, strict=True)
    assert codes(run) == codes(added) == []
    assert run.tiling.coreNum <= (cores or 64)


@pytest.mark.parametrize(
    ("arch", "dtype"), [("KirinX90", ml_dtypes.bfloat16), ("A5", "int8"), ("A5", "float64")]
)
def test_other_types(arch, dtype):
    x = numbers((3001, 1), dtype, 100)
    assert (ex.broadcast_to(x, (3001, 37), arch).output == x).all()


def test_plain_python_numbers_take_32_bits():
    assert ex.broadcast_to(2.5, 3).output.dtype == np.float32
    assert ex.add_with_broadcast([[1], [2]], np.float16([1, 2])).output.tolist() == [[2, 3], [3, 4]]


def test_atvcs_missing_flag_shows_from_the_third_copy_in():
    def hazards(copy_ins):
        rows = 8 * copy_ins
        run = ex.broadcast_to(
            numbers((rows, 1)),
            (rows, 8),
            cores=1,
            tiling={"A2": 8, "A12": 1},
            sync="flags",
            strict=False,
        )
        return [finding.hint for finding in run.trace.findings]

    assert hazards(2) == []
    assert ["V_MTE2" in hint for hint in hazards(3)] == [True]


@settings(max_examples=100)
@given(
    st.booleans(),
    st.fixed_dictionaries(
        {}, optional={name: st.integers(1, 3) for name in ("A0", "A11", "A12", "B0", "B1")}
    ),
    st.fixed_dictionaries(
        {},
        optional={name: st.integers(0, 40) for name in ("factorACntPerCore", "factorBCntPerCore")},
    ),
    st.integers(1, 12),
)
def test_a_tiling_is_faulted_exactly_when_output_is_left_unwritten(widens, factors, fields, cores):
    x = numbers((37, 1) if widens else (1, 29)) + 1
    tiling = (
        ex.broadcast_tiling(x.shape, (37, 29), cores=9, A2=8, B2=8, **factors).to_atvc() | fields
    )
    run = ex.broadcast_to(x, (37, 29), tiling=tiling, launch_cores=cores, strict=False)
    bare = run.output == 0
    assert (run.output == x)[~bare].all()
    assert codes(run) == ["tiling"] * (int(bare.any()) + (cores > tiling["coreNum"]))
    if bare.any():
        message = run.trace.findings[-1].message
        assert f"leaves {bare.sum():,} of" in message
        assert f"z{np.argwhere(bare)[0].tolist()}" in message


@pytest.mark.parametrize(
    ("factors", "code"),
    [({"A2": 96, "B2": 512}, "capacity"), ({"A2": 10**6}, "capacity"), ({"B2": 12}, "tiling")],
)
def test_factors_that_cannot_work(factors, code):
    with pytest.raises(ex.SimulationError) as caught:
        ex.broadcast_to(numbers((100, 1)), (100, 100), tiling=factors)
    assert caught.value.finding.code == code


def lines():
    return LOG.splitlines(keepends=True)


@pytest.mark.parametrize(
    "saved",
    [
        LOG.encode(),
        LOG.replace("\n", "\r\n").encode("utf-8-sig"),
        LOG.replace("\n", "\r").upper().encode("utf-16"),
        "".join(f"12:00:01.{n} {line}温度 = 3\n\n" for n, line in enumerate(lines())).encode("gbk"),
        "".join(sorted(lines())).replace(" = ", "=").encode(),
        ("[INFO]: [ATVC][Reduce] Tiling data: coreNum = 9\n" + LOG).encode(),
        LOG.replace("\n", "\x1b[0m ").encode(),
    ],
    ids=["plain", "windows", "powershell", "stamped", "interleaved", "other template", "one line"],
)
def test_a_log_however_it_was_saved(saved, tmp_path):
    path = tmp_path / "mode=1 run.log"
    path.write_bytes(saved)
    expected = ex.broadcast_tiling((100, 1), (100, 100))
    assert [ex.read_tiling_log(source) for source in (path, str(path), saved)] == [expected] * 3


def test_a_log_runs():
    x = numbers((100, 1))
    assert (ex.broadcast_to(x, (100, 100), tiling=ex.read_tiling_log(LOG)).output == x).all()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ex.read_tiling_log(LOG.replace("B1 =", "")), "lacks B1"),
        (lambda: ex.read_tiling_log(LOG.replace("A2 = 80", "A2 = 88", 1)), "88 on line 5 and 80"),
        (lambda: ex.read_tiling_log(LOG.replace("A2 = 80", "A2 = 8.5")), "A2 as '8.5'"),
        (lambda: ex.read_tiling_log(LOG.replace("A2 = 80", "A2 = 0")), "A2 must be at least 1"),
        (lambda: ex.read_tiling_log("hello\nworld"), "ATVC_DEBUG_MODE"),
        (lambda: ex.read_tiling_log("no such.log"), "No such file"),
        (lambda: ex.broadcast_to([[1]] * 8, (8, 8), tiling=LOG), r"is for \[100, 1\]"),
        (lambda: ex.broadcast_to(1, 8, tiling={"A2": 8, "coreNum": 1}), "lacks A0"),
        (lambda: ex.broadcast_to(1, 8, tiling={"A3": 8}), "Unknown tiling field 'A3'"),
        (lambda: ex.broadcast_to(1, 8, core=2), "Did you mean 'cores'"),
        (lambda: ex.broadcast_to(1, 8, ub_bytes=64), "smallest is 8 × 8"),
        (lambda: ex.broadcast_to([1, 2], (2, 3)), "axis 1"),
        (lambda: ex.add_with_broadcast([1, 2], [[1, 2, 3]]), "axis 1"),
        (lambda: ex.add_with_broadcast(np.int32(1), np.float32(1)), "one type"),
        (lambda: ex.broadcast_to(1, (1,) * 9), "limit is 8"),
        (lambda: ex.broadcast_to(1, (10**6, 10**6)), "limit is 512 MiB"),
        (lambda: ex.broadcast_to(np.ones((2000, 1, 2), "f"), (900, 2000, 2, 2)), "instructions"),
    ],
)
def test_bad_input_names_its_cause(call, message):
    with pytest.raises(ex.ExplorerError, match=message):
        call()


def test_the_tiler_alone_takes_any_size():
    tiling = ex.broadcast_tiling((10**15, 1), (10**15, 10**15))
    assert tiling.A0 * tiling.factorACntPerCore >= 10**15


def test_progress_and_interruption(monkeypatch, capsys):
    monkeypatch.setattr(progress, "UPDATE_SECONDS", 0)
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    x, seen = numbers((100, 1)), []
    ex.broadcast_to(x, (100, 100), progress=seen.append)
    assert seen == [0, 0.25, 0.5, 0.75, 1]
    ex.broadcast_to(x, (100, 100))
    assert re.search(r"100%.* 68/68 instructions .*\n$", capsys.readouterr().err)

    def interrupt(_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        ex.broadcast_to(x, (100, 100), progress=interrupt)


@given(
    st.sampled_from([5, 20, 300]),
    st.integers(1, 104),
    st.sampled_from([8, 10, 16]),
    st.sampled_from(["float16", "float32"]),
)
@example(300, 12, 16, "float32")
def test_any_tile_gives_the_right_output_or_a_tiling_error(rows, a2, b2, dtype):
    x = np.arange(1, rows + 1, dtype=dtype).reshape(rows, 1)
    run = ex.broadcast_to(x, (rows, 40), tiling={"A2": a2, "B2": b2}, cores=2, strict=False)
    found = {finding.code for finding in run.trace.findings}
    assert (run.output == x).all() != ("tiling" in found)
    assert "uninitialized" not in found
