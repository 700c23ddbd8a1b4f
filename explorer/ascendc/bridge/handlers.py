"""The Python functions behind the names that C++ calls."""

from collections.abc import Callable
from typing import Any, TypeVar

Handler = Callable[..., Any]
AnyHandler = TypeVar("AnyHandler", bound=Handler)

CORE_HANDLERS: dict[str, Handler] = {}  # Each takes the KernelCore that made the call.
DEVICE_HANDLERS: dict[str, Handler] = {}  # Each takes the Device, and host code may call it too.


class CallSkippedError(Exception):
    """A call cannot be made, and a finding has said why. The kernel goes on."""


class RunEndedError(Exception):
    """The program cannot go on, and a finding has said why."""


def handles(name: str, on_device: bool = False) -> Callable[[AnyHandler], AnyHandler]:
    def register(handler: AnyHandler) -> AnyHandler:
        assert name not in CORE_HANDLERS | DEVICE_HANDLERS, name
        (DEVICE_HANDLERS if on_device else CORE_HANDLERS)[name] = handler
        return handler

    return register
