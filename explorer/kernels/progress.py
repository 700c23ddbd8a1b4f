"""Telling the user how far a long run has got."""

import sys
import time
from collections.abc import Callable

QUIET_SECONDS, UPDATE_SECONDS = 2.0, 0.25

Report = Callable[[float], None] | None


class Meter:
    """Calls `report` with the fraction done. Without one, a slow run prints its own line."""

    def __init__(self, name: str, total: int, report: Report, unit: str = "instructions") -> None:
        self._name, self._total, self._report, self._unit = name, max(total, 1), report, unit
        self._due = time.monotonic() + (UPDATE_SECONDS if report else QUIET_SECONDS)
        self._printed = False

    def __enter__(self) -> "Meter":
        return self

    def update(self, done: float) -> None:
        if time.monotonic() >= self._due:
            self._due = time.monotonic() + UPDATE_SECONDS
            self._show(min(done / self._total, 1))

    def _show(self, fraction: float) -> None:
        if self._report:
            self._report(fraction)
            return
        self._printed = True
        line = f"\r{self._name}: {fraction:.0%} of {self._total:,} {self._unit}"
        print(line, end="", file=sys.stderr, flush=True)

    def __exit__(self, error: object, *_: object) -> None:
        if error is None and (self._report or self._printed):
            self._show(1)
        if self._printed:
            print(file=sys.stderr)
