"""The child process: starting it, collecting its output, and taking turns with it."""

import mmap
import os
import select
import signal
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress

from explorer.ascendc.bridge.wire import CHANNEL_BYTES, Channel
from explorer.ascendc.building.build import CUBE_LIBRARY, PROGRAM, Build
from explorer.ascendc.processes import process_group
from explorer.errors import ExplorerError
from explorer.messages import tr
from explorer.paths import cause_of
from explorer.text import size_text

MAX_OUTPUT_BYTES = 4 * 2**20  # kept of stdout, and of stderr
MAX_MEMORY_BYTES = 4 * 2**30  # runtime/process.cpp sets it
_STOP_SECONDS = 2  # for the child to say where it was
_POLL_MS = 100


class Printed:
    """What comes through one of the child's streams, up to the limit."""

    def __init__(self) -> None:
        self._kept, self._is_cut = bytearray(), False

    def add(self, data: bytes) -> None:
        self._is_cut |= len(self._kept) + len(data) > MAX_OUTPUT_BYTES
        self._kept += data[: MAX_OUTPUT_BYTES - len(self._kept)]

    def __str__(self) -> str:
        note = tr("[Output is kept only up to {limit}.]", limit=size_text(MAX_OUTPUT_BYTES))
        return self._kept.decode(errors="replace") + f"\n{note}\n" * self._is_cut


class Child:
    def __init__(
        self, process: "subprocess.Popen[bytes]", channel: Channel, asks: int, answers: int
    ) -> None:
        """A byte on `asks` says that there are calls to run; one on `answers`, that they ran."""
        assert process.stdout
        assert process.stderr
        self.process, self.channel, self._asks, self._answers = process, channel, asks, answers
        self.stdout, self.stderr = Printed(), Printed()
        self._streams = {process.stdout.fileno(): self.stdout, process.stderr.fileno(): self.stderr}
        self._poll = select.poll()
        for descriptor in (asks, *self._streams):
            self._poll.register(descriptor, select.POLLIN)

    def await_calls(self, deadline: float) -> bool:
        """False if it has ended, or if the deadline of `time.monotonic` has passed."""
        while time.monotonic() < deadline:
            ready = self._poll.poll(_POLL_MS)
            for descriptor, _ in ready:
                if descriptor != self._asks:
                    self._read_output(descriptor)
                elif os.read(descriptor, 1):
                    return True
                else:
                    self._poll.unregister(descriptor)
                    with suppress(subprocess.TimeoutExpired):
                        self.process.wait(_POLL_MS / 1000)
            if self.process.poll() is not None:
                break
        return False

    def answer(self, reply: bytes) -> None:
        self.channel.answer(reply)
        with suppress(BrokenPipeError):  # It has just died, as `await_calls` will find.
            os.write(self._answers, b"\0")

    def stop(self) -> None:
        """It leaves its stack in the channel as it goes."""
        self.process.send_signal(signal.SIGUSR1)
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(_STOP_SECONDS)

    def read_last_output(self) -> None:
        self.process.kill()
        self.process.wait()
        for descriptor, _ in self._poll.poll(0):
            if descriptor != self._asks:
                self._read_output(descriptor)

    def _read_output(self, descriptor: int) -> None:
        if data := os.read(descriptor, 2**20):
            self._streams[descriptor].add(data)
        else:
            self._poll.unregister(descriptor)


def _open_shared_memory() -> int:
    """The descriptor of a file with no name. Conda's Python is built without `memfd_create`."""
    if hasattr(os, "memfd_create"):
        return os.memfd_create("explorer")
    with tempfile.TemporaryFile() as file:
        return os.dup(file.fileno())


@contextmanager
def started(build: Build, arguments: Sequence[str], folder: str | None) -> Iterator[Child]:
    """Once the `with` block is left, the child has ended and nothing of it remains."""
    with ExitStack() as stack, ExitStack() as childs_ends:
        memory = _open_shared_memory()
        (asks, childs_asks), (childs_answers, answers) = os.pipe(), os.pipe()
        passed = (memory, childs_asks, childs_answers)
        for descriptor in (*passed, asks, answers):
            (childs_ends if descriptor in passed else stack).callback(os.close, descriptor)
        os.ftruncate(memory, CHANNEL_BYTES)
        channel = Channel(stack.enter_context(mmap.mmap(memory, CHANNEL_BYTES)))
        environment = os.environ | {
            "EXPLORER_CHANNEL": " ".join(map(str, passed)),
            "EXPLORER_CUBE_BUILD": str(build.folder / CUBE_LIBRARY),
            "MALLOC_ARENA_MAX": "1",  # Each thread's would take 64 MiB of the limit.
        }
        command = [str(build.folder / PROGRAM), *arguments]
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        try:
            process = stack.enter_context(
                process_group(command, cwd=folder, env=environment, pass_fds=passed, **streams)
            )
        except OSError as error:
            message = tr("Cannot start {path}: {reason}.", path=command[0], reason=cause_of(error))
            raise ExplorerError(message) from None
        childs_ends.close()
        yield Child(process, channel, asks, answers)
