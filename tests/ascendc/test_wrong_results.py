"""Legal kernels with wrong results get the diagnosis of their Python forms."""

from pathlib import Path

import numpy as np
import pytest

import explorer as ex
from tests import test_wrong_results as python

SOURCE = Path(__file__).with_name("wrong_results.cpp")
INPUTS = [
    np.arange(128, dtype="half"),
    np.arange(64, dtype="float32"),
    python.ROWS,
    python.TILES,
    python.INFINITIES,
]
NO_STORE, TAIL_ROW, THEN_TRAP, THEN_UNSIMULATED, SHORT_COPIES = range(5, 10)


def run(number, out, repaired=False, x=None, cores=1):
    arguments = (x, out, ex.Output(64, "uint8"), number, int(repaired))
    return ex.load_kernel(SOURCE).run(*arguments, cores=cores, strict=False)


def run_case(case, repaired):
    m, expected = python.ran(case, repaired=True)
    like, number = m.trace.tensor("out"), list(python.DIAGNOSES).index(case)
    return run(number, ex.Output(like.shape, like.dtype), repaired, INPUTS[number]), expected


@python.each_case
def test_the_diagnosis(case):
    python.assert_diagnosis(run_case(case, repaired=False)[0].trace, case)


@python.each_case
def test_the_repair_is_clean_and_right(case):
    result, expected = run_case(case, repaired=True)
    assert result.findings == []
    np.testing.assert_array_equal(result.outputs["out"], expected)


def test_counter_mode_is_blamed_on_its_line_in_cpp_words():
    trace = run_case(python.counter_mode_left_on, repaired=False)[0].trace
    (finding,) = trace.findings
    line = trace.instructions[finding.other].line
    assert line.text.endswith("<- turns it on")
    assert f"at line {line.number}," in finding.message
    assert "SetMaskNorm()" in finding.hint


def test_an_origin_has_the_saturation_and_the_scalar():
    result, _ = run_case(python.first_rows_scales, repaired=False)
    python.assert_blames_the_first_rows_scale(result.trace)


def test_a_diff_finds_the_infinities_that_muls_lost():
    python.assert_blames_the_muls(run_case(python.bfloat16_moved_by_muls, repaired=False)[0].trace)


def test_a_tail_row_that_no_core_takes(tmp_path):
    result = run(TAIL_ROW, ex.Output((9, 8), "float"), cores=4)
    (finding,) = result.findings
    assert (finding.code, finding.severity, finding.core) == ("unwritten", "warning", 3)
    assert "8 of the 72 elements of out" in finding.message
    assert "out[8, 0] to out[8, 7]" in finding.message
    assert finding.line.text.endswith("<- stores a row")
    assert (finding.address - result.trace.tensor("out").address, finding.nbytes) == (256, 32)
    assert ex.load(ex.save(result, tmp_path / "a.trace")).findings == [finding]
    assert ex.export(result, tmp_path / "a.html").stat().st_size


def test_an_output_that_is_never_written_is_blamed_on_the_kernel():
    (finding,) = run(NO_STORE, ex.Output(8, "float")).findings
    assert finding.message == "The kernel ends without having written out."
    assert "void cases(" in finding.line.text


@pytest.mark.parametrize(
    ("number", "out", "repaired", "expected"),
    [
        (TAIL_ROW, ex.Output((9, 8), "float"), True, []),
        (TAIL_ROW, np.zeros((9, 8), "float32"), False, []),
        (THEN_TRAP, ex.Output((9, 8), "float"), False, ["crash"]),
        (THEN_UNSIMULATED, ex.Output((9, 8), "float"), False, ["unsimulated"]),
        (SHORT_COPIES, ex.Output((9, 8), "float"), True, ["truncated"]),
    ],
)
def test_no_output_is_unwritten_for_another_cause(number, out, repaired, expected):
    assert [each.code for each in run(number, out, repaired, cores=4).findings] == expected
