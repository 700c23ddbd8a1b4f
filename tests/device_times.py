"""Published device times, and how far an estimate is from them."""

import json
from itertools import combinations
from pathlib import Path

DATA = Path(__file__).parent / "data"
COPY_PIPES = ("MTE2", "MTE3")
CLEAR_DIFFERENCE = 1.1


def read_cases(name):
    """Those within the model."""
    cases = map(json.loads, (DATA / name).read_text().splitlines())
    return [case for case in cases if "beyond_model" not in case]


FITTED, HELD_OUT = read_cases("device-times.jsonl"), read_cases("device-times-held-out.jsonl")


def ratios(case, estimate, scale):
    """Each figure of a case: the estimate's, to the device's."""
    whole = {
        "duration_us": estimate.duration_us,
        "cycles": estimate.duration_us * case["clock_mhz"],
    }
    return {
        figure: scale * (whole[figure] if figure in whole else estimate.busy_us(figure)) / measured
        for figure, measured in case["measured"].items()
    }


def orders(cases, ratios_by_id):
    """For each two variants of a kernel that clearly differ, whether the estimates agree."""
    timed = [case for case in cases if case["kernel"] and "duration_us" in case["measured"]]
    agreed = []
    for pair in combinations(sorted(timed, key=lambda case: case["measured"]["duration_us"]), 2):
        fast, slow = (case["measured"]["duration_us"] for case in pair)
        if pair[0]["kernel"] == pair[1]["kernel"] and slow > CLEAR_DIFFERENCE * fast:
            of_fast, of_slow = (ratios_by_id[case["id"]]["duration_us"] for case in pair)
            agreed.append(fast * of_fast < slow * of_slow)
    return agreed
