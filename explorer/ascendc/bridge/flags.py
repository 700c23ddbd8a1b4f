"""The flags that a kernel sets itself, and the ids that it asks TPipe for."""

from explorer.ascendc.bridge.handlers import handles
from explorer.ascendc.bridge.kernel_core import KernelCore
from explorer.messages import tr


@handles("fetch_event_id")
def fetch_event_id(core: KernelCore, event: str) -> int:
    """The id is not taken, so two calls give the same one."""
    event_id = core.event_ids.lowest_free(event)
    if event_id is None:
        count = core.event_ids.count
        message = tr("All {count} ids of {event} are in use.", count=count, event=event)
        hint = tr(
            "A queue holds one from EnQue to DeQue, and one from FreeTensor until that buffer is "
            "allocated again. Use fewer buffers, or call FreeAllEvent or ReleaseEventID."
        )
        core.fault("error", "range", message, hint)
        return count - 1
    return event_id


@handles("alloc_event_id")
def alloc_event_id(core: KernelCore, event: str) -> int:
    event_id = fetch_event_id(core, event)
    core.event_ids.take(event, event_id)
    return event_id


@handles("release_event_id")
def release_event_id(core: KernelCore, event: str, event_id: int) -> None:
    core.event_ids.release(event, event_id)


@handles("set_pipe_flag")
def set_pipe_flag(core: KernelCore, source: str, target: str, event_id: int) -> None:
    core.set_flag(f"{source}_{target}", event_id)


@handles("wait_pipe_flag")
def wait_pipe_flag(core: KernelCore, source: str, target: str, event_id: int) -> None:
    core.wait_flag(f"{source}_{target}", event_id)
