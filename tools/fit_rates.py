"""Fit the constants of explorer/hardware/rates.py to tests/data/device-times.jsonl.

It prints them, and then the errors in docs/time-model.md. With --leave-out it also predicts each
case, and each family of cases, from a fit to the others, which takes about ten minutes.
"""

import argparse
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from tqdm import tqdm

from explorer.analysis.time.estimate import Estimate
from explorer.analysis.time.workload import Workload
from explorer.hardware.rates import Fitted
from tests.device_programs import build
from tests.device_times import COPY_PIPES, FITTED, HELD_OUT, orders, ratios

# Where the search begins: the vendor's figure if there is one, and otherwise a round guess.
_A2A3_START = Fitted(24, 1, 10, 100, 1800, 1, 84, 119, 131, 84, 40, 8, 128)
STARTS = {
    "A2A3": _A2A3_START,
    "A5": _A2A3_START._replace(
        load_latency_cycles=129,  # No case on A5 has a LoadData, so A2A3's result stands.
        gm_gb_per_s=1600,
        ub_read_gb_per_s=101,
        ub_write_gb_per_s=78,
        write_latency_ns=168,
    ),
}
START_WEIGHT = 0.02  # It holds a constant in place if no case depends on it.
COPY_PIPE_WEIGHT = 0.25  # The model is poor at telling a copy's work from its waiting.
OUTLIER = 0.05  # A larger error counts by its size, and not by its square.
STEPS, NUDGE = 12, 0.01
FIGURES = {
    "duration": ("duration_us",),
    "V, M, MTE1 and S": ("V", "M", "MTE1", "S"),
    "cycles a call": ("cycles",),
    "MTE2": ("MTE2",),
    "MTE3": ("MTE3",),
}

Ratios = dict[str, float]  # by figure


class Case:
    def __init__(self, row: dict[str, Any]) -> None:
        self.row, self.arch = row, row["arch"]
        self._trace, self._scale = build(row)
        self._workload = Workload(self._trace)
        # The bytes of all the cases would take 5 GB, and an estimate needs none of them.
        for event in self._trace.lifetimes:
            event.allocation.preload = None
        self._trace.memory.clear()
        self._known: dict[tuple[Any, ...], Ratios] = {}  # by the costs of its work

    def ratios(self, fitted: Fitted | None = None) -> Ratios:
        """By default, with the constants that the package has."""
        rates = self._trace.arch.rates
        rates = rates._replace(clock_mhz=self.row["clock_mhz"], fitted=fitted or rates.fitted)
        costs = tuple(work.cost(rates) for work in self._workload.works)
        if costs not in self._known:
            estimate = Estimate(self._trace, self._workload, rates)
            self._known[costs] = ratios(self.row, estimate, self._scale)
        return self._known[costs]


def fit(cases: Sequence[Case], start: Fitted) -> Fitted:
    """Gauss-Newton, on the logarithms of the constants and of the ratios."""

    def constants(logs: np.ndarray) -> Fitted:
        return Fitted(*(start * np.exp(logs)).tolist())

    def residuals(logs: np.ndarray) -> np.ndarray:
        errors = np.array(
            [
                np.log(ratio) * (COPY_PIPE_WEIGHT if figure in COPY_PIPES else 1)
                for case in cases
                for figure, ratio in case.ratios(constants(logs)).items()
            ]
        )
        softened = errors * np.sqrt(2 / (1 + np.hypot(1, errors / OUTLIER)))
        return np.append(softened, START_WEIGHT * logs)

    logs = np.zeros(len(start))
    for _ in range(STEPS):
        now = residuals(logs)
        slopes = [(residuals(logs + nudge) - now) / NUDGE for nudge in NUDGE * np.eye(len(logs))]
        step = np.linalg.lstsq(np.transpose(slopes), -now, rcond=None)[0].clip(-0.5, 0.5)
        tries = (logs + step / 2**halvings for halvings in range(4))
        better = next((each for each in tries if np.sum(residuals(each) ** 2) < now @ now), None)
        if better is None:
            break
        logs = better
    return Fitted(*(float(f"{each:.3g}") for each in constants(logs)))


def left_out(cases: Sequence[Case], group: Callable[[Case], str]) -> dict[str, Ratios]:
    """The ratios of each case, from a fit that has seen none of its group."""
    found = {}
    for arch, name in tqdm(dict.fromkeys((case.arch, group(case)) for case in cases), leave=False):
        on_arch = [case for case in cases if case.arch == arch]
        fitted = fit([case for case in on_arch if group(case) != name], STARTS[arch])
        found |= {case.row["id"]: case.ratios(fitted) for case in on_arch if group(case) == name}
    return found


def print_errors(title: str, ratios_by_id: dict[str, Ratios]) -> None:
    print(f"\n{title}")
    for label, figures in FIGURES.items():
        errors = sorted(
            (abs(ratio - 1), name)
            for name, of_case in ratios_by_id.items()
            for figure, ratio in of_case.items()
            if figure in figures
        )
        if errors:
            median = np.median([error for error, _ in errors])
            worst = ", ".join(f"{error:.0%} ({name})" for error, name in errors[:-3:-1])
            print(f"  {label:18}{len(errors):3} figures, median {median:5.1%}, worst {worst}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--leave-out", action="store_true")
    leaves_out = parser.parse_args().leave_out
    cases = list(map(Case, FITTED))
    for arch, start in STARTS.items():
        print(arch, fit([case for case in cases if case.arch == arch], start))
    fitted = {case.row["id"]: case.ratios() for case in cases}
    held_out = {row["id"]: Case(row).ratios() for row in HELD_OUT}
    print_errors("The package's constants, on the cases that they were fitted to", fitted)
    print_errors("The same, on the cases that were held out", held_out)
    agreed = orders(FITTED + HELD_OUT, fitted | held_out)
    print(f"\nPairs of variants in the right order: {sum(agreed)} of {len(agreed)}")
    if leaves_out:
        print_errors("Each case left out", left_out(cases, lambda case: case.row["id"]))
        print_errors("Each family left out", left_out(cases, lambda case: case.row["family"]))


if __name__ == "__main__":
    main()
