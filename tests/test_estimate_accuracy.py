"""The estimate against published device times."""

import numpy as np
import pytest

import explorer as ex
from tests.device_programs import build
from tests.device_times import COPY_PIPES, FITTED, HELD_OUT, orders, ratios
from tools.fit_rates import Case, fit

EXCUSED = ("a5-gelu", "V")  # docs/time-model.md says why


def ratios_by_id():
    found = {}
    for case in FITTED + HELD_OUT:
        trace, scale = build(case)
        found[case["id"]] = ratios(case, ex.estimate(trace, case["clock_mhz"]), scale)
    return found


def test_errors_are_small_and_variants_are_in_the_right_order():
    found = ratios_by_id()
    for cases, count in ((FITTED, 40), (HELD_OUT, 16)):
        errors = {
            (case["id"], figure): abs(ratio - 1)
            for case in cases
            for figure, ratio in found[case["id"]].items()
            if figure not in COPY_PIPES
        }
        assert len(cases) == count
        assert np.median(list(errors.values())) < 0.05
        assert {key for key, error in errors.items() if error > 0.15} <= {EXCUSED}
    agreed = orders(FITTED + HELD_OUT, found)
    assert len(agreed) > 50
    assert all(agreed)


def test_the_fit_finds_the_vector_constants_from_far_off():
    fitted = ex.get_arch("A2A3").rates.fitted
    rows = [row for row in FITTED if row["family"] == "vector"]
    found = fit(
        list(map(Case, rows)), fitted._replace(vector_startup_cycles=30, conflict_cycles=0.4)
    )
    assert found == pytest.approx(fitted, rel=0.1)
