"""Running a Python function on every core. Each has a thread, so that it can be suspended."""

from collections.abc import Callable
from contextvars import copy_context
from threading import Semaphore, Thread

from explorer.machine.scheduler import Scheduler
from explorer.machine.shared import Shared


class _Stopped(BaseException):
    """Unwinds a core whose launch is over. No `except Exception` in a kernel catches it."""


class CoreThreads:
    def __init__(self, shared: Shared, scheduler: Scheduler, body: Callable[[int], object]) -> None:
        self._shared, self._scheduler, self._body = shared, scheduler, body
        self._threads: dict[int, tuple[Thread, Semaphore]] = {}
        self._turn_is_over = Semaphore(0)
        self._error: BaseException | None = None
        self._is_stopping = False
        scheduler.suspend = self._suspend

    def run(self) -> None:
        """Until no core can run. What a core raises is raised here."""
        locator = self._shared.reporter.locator
        supplied = locator.supplied
        try:
            while not self._error and (turn := self._scheduler.next_turn()):
                locator.supplied = supplied
                self._give_turn(turn[0])
        finally:
            self._stop_all()
            locator.supplied = supplied
        if self._error:
            raise self._error

    def _give_turn(self, core: int) -> None:
        if core not in self._threads:
            thread = Thread(target=copy_context().run, args=(self._run_core, core), daemon=True)
            self._threads[core] = thread, Semaphore(0)
            thread.start()
        self._threads[core][1].release()
        self._turn_is_over.acquire()

    def _run_core(self, core: int) -> None:
        try:
            self._await_turn(core)
            self._body(core)
        except _Stopped:
            pass
        except BaseException as error:
            self._error = self._error or error
        finally:
            self._turn_is_over.release()

    def _suspend(self, core: int) -> None:
        locator, wait = self._shared.reporter.locator, self._scheduler.waits[core]
        supplied = locator.supplied  # Each core is within its own `with core.at(...)`.
        self._turn_is_over.release()
        self._await_turn(core)
        locator.supplied = supplied
        wait.finish()

    def _await_turn(self, core: int) -> None:
        self._threads[core][1].acquire()
        if self._is_stopping:
            raise _Stopped

    def _stop_all(self) -> None:
        """A core that is running, as after Ctrl-C, stops at its next call."""
        before_call, self._shared.before_call = self._shared.before_call, _stop
        self._is_stopping = True
        try:
            for thread, may_run in self._threads.values():
                may_run.release()
                if thread.is_alive():
                    thread.join()
        finally:
            self._shared.before_call = before_call


def _stop() -> None:
    raise _Stopped
