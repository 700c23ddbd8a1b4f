"""The field cases in C++ get the diagnosis of their Python forms, and their repairs are clean."""

from pathlib import Path

import numpy as np
import pytest

import explorer as ex
from tests.test_field_cases import DIAGNOSES

SOURCE = Path(__file__).with_name("field_cases.cpp")
X = (np.arange(256 * 64) % 1000 + 1).astype("float32")
ROWS = X.reshape(256, 64)
# What each leaves in `out` once it is repaired, in the order of their numbers.
RESULTS = {
    "brcb_covers_its_source": X[48:56],
    "rows_passed_as_repeats": X[:16].repeat(8),
    "rows_rounded_down": ROWS[:12] * X[:12, None],
    "stride_wraps": np.pad(X[:256].reshape(16, 16), ((0, 0), (0, 496))).astype("float16"),
    "repeat_wraps": ROWS - X[:256, None],
    "ub_overflows": None,
    "copy_tail_is_lost": X[:12],
    "column_loaded_row_by_row": X[:8].repeat(8),
    "misaligned_operand": X[8:16],
    "wrong_kind_of_sync": np.float32([64]),
}
each_case = pytest.mark.parametrize("case", DIAGNOSES, ids=lambda case: case.__name__)


def run(name, repaired):
    like = X if RESULTS[name] is None else RESULTS[name]
    return ex.load_kernel(SOURCE).run(
        *(X.astype(like.dtype), np.zeros_like(like), list(RESULTS).index(name) + 1, int(repaired)),
        strict=False,
        sync="manual" if name == "wrong_kind_of_sync" else "compiler",
    )


@each_case
def test_the_diagnosis_is_that_of_the_python_form_at_the_marked_line(case, compiler):
    codes, facts = DIAGNOSES[case]
    findings = run(case.__name__, repaired=False).trace.findings
    assert [each.code for each in findings] == codes
    assert [fact for fact in facts if fact not in repr(findings)] == []
    lines = SOURCE.read_text().splitlines()
    marked = next(n for n, text in enumerate(lines, 1) if text.endswith(f"<- {case.__name__}"))
    for each in findings:
        # A value that was never written is reported where it reaches GM, inside Store.
        line = each.callers[0] if each.code == "uninitialized" else each.line
        assert (Path(line.file).name, line.number) == (SOURCE.name, marked)


@each_case
def test_the_repair_is_clean_and_right(case):
    result, expected = run(case.__name__, repaired=True), RESULTS[case.__name__]
    assert result.trace.findings == []
    if expected is None:
        assert result.trace.peak("UB") == 2 * 23_520 * 4
    else:
        np.testing.assert_array_equal(result.outputs["out"], expected)
