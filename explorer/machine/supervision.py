"""Watching every Machine that a script makes, and imposing a command line's settings on them."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from explorer.hardware.arch import Arch
from explorer.hardware.lookup import imposed_arch
from explorer.machine.shared import Shared
from explorer.trace.location import PACKAGE


@dataclass
class Supervisor:
    """An `arch` or a `sync` of None leaves the script's own."""

    arch: Arch | None = None
    sync: str | None = None
    waived_codes: Sequence[str] = ()
    machines: list[Shared] = field(default_factory=list)


_supervisors: list[Supervisor | None] = [None]


@contextmanager
def supervised_by(supervisor: Supervisor | None) -> Iterator[None]:
    """None lifts the supervision, for work that chooses its own targets and fails on purpose."""
    _supervisors.append(supervisor)
    try:
        with imposed_arch(supervisor.arch if supervisor else None):
            yield
    finally:
        _supervisors.pop()


def enrol(machine: Shared) -> None:
    """Put a new machine under the supervisor, if there is one."""
    if supervisor := _supervisors[-1]:
        supervisor.machines.append(machine)
        machine.trace.waivers.everywhere = supervisor.waived_codes
        # Some built-in kernels are written without flags, which the script could not repair.
        made_in = Path(machine.reporter.locator.location().line.file)
        if supervisor.sync and PACKAGE / "kernels" not in made_in.parents:
            machine.sync = supervisor.sync
