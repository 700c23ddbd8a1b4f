"""Telling the user how far a long run or export has got."""

import threading
import time
from collections.abc import Callable
from typing import Self

import numpy as np
from tqdm import tqdm

from explorer.errors import ExplorerError
from explorer.messages import tr

QUIET_SECONDS, UPDATE_SECONDS = 2.0, 0.25
_BAR_FORMAT = "{desc}: {percentage:3.0f}%|{bar}| {n:,}/{total:,} {unit} [{elapsed}<{remaining}]"

# A function of the fraction done; True for a bar; False for none; None for a bar if it takes long.
Progress = Callable[[float], None] | bool | None


def checked_progress(progress: object) -> Progress:
    if isinstance(progress, bool | np.bool_):
        return bool(progress)
    if progress is None or callable(progress):
        return progress
    raise ExplorerError(
        tr(
            "progress must be a function of the fraction done, True or False, not {value}.",
            value=repr(progress),
        )
    )


class _Bar(tqdm):  # type: ignore[type-arg]
    """Without tqdm's monitor thread and process lock, which are not safe in a forked pool."""

    monitor_interval = 0


_Bar.set_lock(threading.RLock())


class Meter:
    """Passes the amount done on to the user's function, or to a bar on stderr."""

    def __init__(self, title: str, total: int, progress: Progress, unit: str) -> None:
        progress = checked_progress(progress)
        self._total = max(total, 1)
        self._callback = progress if callable(progress) else None
        self._next_call = time.monotonic() + UPDATE_SECONDS
        self._bar = _Bar(
            desc=str(title),
            total=self._total,
            unit=str(unit),
            bar_format=_BAR_FORMAT,
            disable=progress not in (None, True),
            delay=0 if progress else QUIET_SECONDS,
            mininterval=UPDATE_SECONDS,
            miniters=1,
        )

    def __enter__(self) -> Self:
        return self

    def update(self, done: int) -> None:
        """It is called often, so until a report is due it only looks at the clock."""
        if time.monotonic() < self._next_call:
            return
        self._next_call, done = time.monotonic() + UPDATE_SECONDS, min(done, self._total)
        self._bar.update(done - self._bar.n)
        if self._callback:
            self._callback(done / self._total)

    def __exit__(self, error: object, *_: object) -> None:
        if error is None:
            self._bar.update(self._total - self._bar.n)
        self._bar.close()
        if error is None and self._callback:
            self._callback(1)
