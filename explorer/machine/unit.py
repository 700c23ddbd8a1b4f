"""What every instruction of a core does first and last."""

from collections.abc import Callable
from typing import Any, cast

from explorer.engine.tensor import Tensor
from explorer.errors import ExplorerError
from explorer.hardware.arch import Arch
from explorer.instructions.call import Call
from explorer.machine.recorder import Recorder
from explorer.trace.trace import Trace

MAX_PLANS = 1024


class Unit:
    def __init__(self, recorder: Recorder, index: int) -> None:
        self._recorder = recorder
        self.index = index
        self.trace: Trace = recorder.trace
        self.arch: Arch = recorder.trace.arch

    def _own(self, **tensors: Any) -> None:
        for argument, tensor in tensors.items():
            if type(tensor) is not Tensor or tensor.allocation.memory is not self.trace.memory:
                self.trace.check_owns(argument, tensor)
            buffer, core = tensor.allocation.place
            if core != self.index and buffer != "GM":
                raise ExplorerError(
                    f"{argument} ({tensor}) is in the {buffer} of core {core}, which "
                    f"core {self.index} cannot reach. Cores share only GM."
                )

    def _run(self, call: Call) -> None:
        self._recorder.run(self.index, call)

    def _run_again(self, plan: Callable[..., Call], *arguments: Any) -> None:
        """Run a call that loops tend to repeat. A faultless one is planned once, and shared."""
        plans, key = self._recorder.plans, (plan, arguments)
        try:
            call, reusable = plans.get(key), True
        except TypeError:  # A list or an array among the arguments cannot be a key.
            call, reusable = None, False
        if call is None:
            call = plan(self.arch, *arguments)
            if reusable and not call.findings:
                self._remember(key, call)
        self._recorder.run(self.index, call)

    def _plan_once(self, plan: Callable[..., Call], dst: Tensor, src: Tensor, *rest: Any) -> Call:
        """Every core makes the same calls at the same addresses, so one's checks serve for all."""
        self._own(dst=dst, src=src)
        key = (plan, _layout(dst), _layout(src), repr(rest))
        if earlier := self._recorder.plans.get(key):
            return cast(Call, earlier).on(dst, src)
        call = plan(self.arch, dst, src, *rest)
        if len(call.moves) == 1 and not call.findings:
            self._remember(key, call)
        return call

    def _remember(self, key: object, call: Call) -> None:
        plans = self._recorder.plans
        if len(plans) == MAX_PLANS:
            plans.clear()
        plans[key] = call


def _layout(tensor: Tensor) -> tuple[object, ...]:
    """All that an instruction's checks ask of a tensor."""
    allocation = tensor.allocation
    return allocation.place[0], allocation.freed_by, tensor.address, tensor.nbytes, tensor.dtype
