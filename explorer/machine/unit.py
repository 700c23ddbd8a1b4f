"""What every instruction of a core does first and last."""

from collections.abc import Callable
from typing import Any

from explorer.engine.recorder import Recorder
from explorer.engine.trace import Trace
from explorer.errors import ExplorerError
from explorer.hardware.arch import Arch
from explorer.instructions.call import Call

MOST_PLANS = 1024


class Unit:
    def __init__(self, recorder: Recorder, index: int) -> None:
        self._recorder = recorder
        self.index = index
        self.trace: Trace = recorder.trace
        self.arch: Arch = recorder.trace.arch

    def _own(self, **tensors: Any) -> None:
        for argument, tensor in tensors.items():
            self.trace.check_owns(argument, tensor)
            if tensor.core != self.index and tensor.buffer != "GM":
                raise ExplorerError(
                    f"{argument} ({tensor}) is in the {tensor.buffer} of core {tensor.core}, which "
                    f"core {self.index} cannot reach. Cores share only GM."
                )

    def _run_again(self, plan: Callable[..., Call], *arguments: Any) -> None:
        """Run a call that loops tend to repeat. A faultless one is planned once, and shared."""
        plans, key = self._recorder.plans, (plan, *arguments)
        try:
            call = plans.get(key)
        except TypeError:  # A list or an array among the arguments cannot be a key.
            self._run(plan(self.arch, *arguments))
            return
        if call is None:
            call = plan(self.arch, *arguments)
            if len(plans) == MOST_PLANS:
                plans.clear()
            if not call.findings:
                plans[key] = call
        self._run(call)

    def _run(self, call: Call) -> None:
        self._recorder.run(
            self.index, call.pipe, call.signature, call.params, call.moves, call.sync, call.findings
        )
