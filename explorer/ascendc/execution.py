"""Running a build to its end, and saying why if that is a crash or a timeout."""

import signal
import time
from collections.abc import Sequence
from typing import NamedTuple

from explorer.ascendc.bridge.device import Device, Settings
from explorer.ascendc.bridge.dispatch import Dispatcher
from explorer.ascendc.bridge.handlers import RunEndedError
from explorer.ascendc.child import MAX_MEMORY_BYTES, Child, started
from explorer.errors import ExplorerError, as_float, choice, integer, switch
from explorer.hardware.lookup import ArchName, get_arch
from explorer.messages import tr
from explorer.text import size_text
from explorer.trace.findings import Finding
from explorer.trace.trace import SYNC_MODES, SimulationError

_NULL_PAGE_BYTES = 2**16


class Outcome(NamedTuple):
    returncode: int  # negative for the signal that ended it, as in subprocess
    stdout: str
    stderr: str
    error: SimulationError | None  # what strict mode raised


def checked_settings(
    arch: ArchName, strict: bool, sync: str, timeout: float | None, tiling_key: int = 0
) -> Settings:
    seconds = float("inf") if timeout is None else as_float(timeout)
    if isinstance(timeout, bool) or not seconds > 0:
        raise ExplorerError(
            tr("timeout must be some seconds, or None, not {value}.", value=repr(timeout))
        )
    modes = switch("strict", strict), choice("sync", sync, SYNC_MODES)
    return Settings(
        get_arch(arch), *modes, seconds, integer("tiling_key", tiling_key, 0, 2**64 - 1)
    )


def execute(device: Device, arguments: Sequence[str] = (), folder: str | None = None) -> Outcome:
    """An interrupt is raised again once the child has gone, with the trace so far as `trace`."""
    error = None
    with started(device.build, arguments, folder) as child:
        try:
            _serve(device, child)
        except RunEndedError:
            pass
        except SimulationError as raised:
            error = raised
        except KeyboardInterrupt as interrupt:
            interrupt.trace = device.reporter.trace  # type: ignore[attr-defined]
            interrupt.add_note(
                tr("The trace so far is this exception's trace: sys.last_value.trace.")
            )
            raise
        finally:
            device.close()
        child.read_last_output()
    return Outcome(child.process.returncode, str(child.stdout), str(child.stderr), error)


def _serve(device: Device, child: Child) -> None:
    dispatcher = Dispatcher(device, child.channel)
    deadline = time.monotonic() + device.settings.timeout_seconds
    while child.await_calls(deadline):
        child.answer(dispatcher.run_calls())
    has_timed_out = child.process.poll() is None
    if has_timed_out:
        child.stop()
    child.read_last_output()
    dispatcher.run_calls()  # those that it made before it went, but had not sent
    death = child.channel.death()
    if (location := device.source_map.location(death.stack)) is not device.source_map.nowhere:
        device.locator.supplied = location
    if has_timed_out:
        device.report(_timeout(device.settings.timeout_seconds))
    elif child.process.returncode < 0:
        child.process.returncode = -death.signal or child.process.returncode
        device.report(_crash(-child.process.returncode, death.address, str(child.stderr)))
    elif device.core:
        message = tr(
            "The kernel ended the program with exit({code}).", code=child.process.returncode
        )
        device.report(Finding("crash", "error", message, tr("Use return to leave a kernel.")))
    else:
        device.check_launched()


def _timeout(seconds: float) -> Finding:
    message = tr("The run was stopped here after {seconds:g} s.", seconds=seconds)
    hint = tr("Check that this loop ends. If the run is just long, give it a greater timeout.")
    return Finding("timeout", "error", message, hint)


def _crash(number: int, address: int, stderr: str) -> Finding:
    hint: str = tr("The trace has all that ran before it.")
    if "bad_alloc" in stderr[-400:]:
        limit = size_text(MAX_MEMORY_BYTES)
        message = tr("The program ran out of memory. It may use {limit}.", limit=limit)
    elif number == signal.SIGFPE:
        message = tr("The program crashed: it divided a whole number by zero.")
        hint = tr("Check the divisor, which is often a tiling field or the number of cores.")
    elif number == signal.SIGSEGV and address < _NULL_PAGE_BYTES:
        message = tr("The program crashed: it read or wrote through a null pointer.")
    elif number in (signal.SIGSEGV, signal.SIGBUS):
        message = tr("The program crashed: it reached memory that is not its own.")
        hint = tr("Check pointers and array indices, and that a recursion ends.")
    elif number == signal.SIGABRT:
        said = " ".join(stderr[-300:].split())
        message = (
            tr("The program aborted: {said}", said=said) if said else tr("The program aborted.")
        )
    elif number == signal.SIGILL:
        message = tr("The program crashed on an illegal instruction.")
        hint = tr("A function may have reached its end without returning a value.")
    else:
        message = tr("The program was ended by a signal: {name}.", name=signal.strsignal(number))
    return Finding("crash", "error", message, hint)
