"""One run of a learner's function, on one case. Whatever goes wrong in it becomes a sentence."""

import inspect
import io
import traceback
from collections.abc import Callable
from contextlib import redirect_stdout
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from explorer.engine.dtypes import Array, as_elements
from explorer.engine.tensor import Tensor
from explorer.errors import ExplorerError
from explorer.exercises.blanks import stopped_at_blank
from explorer.exercises.task import Case
from explorer.hardware.buffers import BLOCK_BYTES
from explorer.machine.core import Core, Machine
from explorer.messages import sentences, tr
from explorer.trace.location import PACKAGE
from explorer.trace.replay import Replay
from explorer.trace.trace import Trace

Answer = Callable[..., object]

# A loop counts as endless only past what the slowest right answer needs: a tile for each block,
# with its copies, arithmetic and flags.
BASE_CALLS, CALLS_PER_BLOCK = 2_000, 12
MAX_PRINTED = 2_000


@dataclass(frozen=True)
class Attempt:
    case: Case
    trace: Trace
    outputs: dict[str, Tensor]
    stopped: str  # why the function did not run to its end, if it did not
    is_blank: bool  # it runs no instruction yet, or a `...` is still to be filled in
    returned_something: bool
    printed: str


class _Runaway(BaseException):
    """Not an Exception, so that a `try` inside the loop cannot keep it going."""

    def __init__(self, limit: int) -> None:
        self.limit = limit


class _BoundedMachine(Machine):
    def __init__(self, case: Case, sync: str) -> None:
        super().__init__(case.arch, False, sync, case.cores)
        largest = max(
            (v.nbytes for v in (*case.inputs.values(), *case.outputs.values())), default=0
        )
        self._max_calls = BASE_CALLS + CALLS_PER_BLOCK * (largest // BLOCK_BYTES)
        self._shared.before_call = self._stop_if_endless
        self.trace.waivers.are_honoured = False  # A comment repairs nothing.

    def _stop_if_endless(self) -> None:
        if max(len(self.trace.instructions), len(self.trace.lifetimes)) >= self._max_calls:
            raise _Runaway(self._max_calls)


class _SubstituteMachine(_BoundedMachine):
    """Its memory holds substitute inputs. Its trace has the true ones, which only a replay sees."""

    def __init__(self, case: Case, sync: str) -> None:
        super().__init__(case, sync)
        self._truth: Replay | None = None
        for core in map(self.core, range(case.cores)):
            core.get_value = partial(self._true_value, core)  # type: ignore[method-assign]

    def _true_value(self, core: Core, tensor: Tensor, index: int) -> Any:
        """The scalar unit is part of the NPU, so it alone gets the true value."""
        substitute = Core.get_value(core, tensor, index)
        moves = self.trace.instructions[-1].moves
        self._truth = self._truth or self.trace.replay()
        self._truth.seek(len(self.trace.instructions))
        return moves[0].dst.tensor.view_in(self._truth.memory)[0] if moves else substitute


def attempt(answer: Answer, case: Case, sync: str, substitute: Case | None = None) -> Attempt:
    """With a `substitute`, Python sees that case's inputs, while the trace is of the true ones."""
    m = (_SubstituteMachine if substitute else _BoundedMachine)(case, sync)
    trace = m.trace
    shown = (substitute or case).inputs
    inputs = {name: _place(m, case.buffer(name), name, shown[name], True) for name in shown}
    outputs = {n: _place(m, case.buffer(n), n, like, False) for n, like in case.outputs.items()}
    for name, tensor in inputs.items():
        tensor.allocation.preload = as_elements(name, case.inputs[name])

    arguments = [m, *inputs.values(), *outputs.values(), *case.numbers.values()]
    printed, returned, stopped, met_blank = io.StringIO(), None, _misfit(answer, case), False
    if not stopped:
        try:
            with redirect_stdout(printed):
                returned = answer(*arguments)
        except (Exception, SystemExit, _Runaway) as error:
            stopped, met_blank = _explain(error), stopped_at_blank(error)
    preloads = sum(event.allocation.preload is not None for event in trace.lifetimes)
    did_something = trace.instructions or trace.findings or preloads > len(inputs)
    has_result = returned is not None and returned is not ...
    is_blank = met_blank or not (stopped or did_something or has_result)
    return Attempt(
        case, trace, outputs, stopped, is_blank, has_result, start_of(printed.getvalue())
    )


def start_of(printed: str) -> str:
    return printed[:MAX_PRINTED] + "..." * (len(printed) > MAX_PRINTED)


def _place(m: Machine, buffer: str, name: str, values: Array, is_input: bool) -> Tensor:
    if buffer != "GM":
        return m.alloc(buffer, name, values.size, values.dtype, values=values if is_input else None)
    return m.gm(name, values) if is_input else m.gm(name, shape=values.shape, dtype=values.dtype)


def _misfit(answer: Answer, case: Case) -> str:
    try:
        inspect.signature(answer).bind(*case.arguments)
    except ValueError:  # Some built-in functions have no signature, so only a call can tell.
        pass
    except TypeError:
        return tr(
            "Your function must take these arguments, in order: {arguments}.",
            arguments=case.arguments,
        )
    return ""


def _explain(error: BaseException) -> str:
    """What stopped the function, and on which of the learner's lines."""
    cause = f"{type(error).__name__}: {error}"
    if isinstance(error, _Runaway):
        cause = tr(
            "It made over {limit:,} instructions or tensors. Does every loop end?",
            limit=error.limit,
        )
    elif isinstance(error, ExplorerError):
        cause = error.message
    frames = traceback.extract_tb(error.__traceback__)[1:]
    # The first file is the answer's own. Frames in NumPy or the simulator would not help.
    own = [frame for frame in frames if frame.filename == frames[0].filename]
    if not own or PACKAGE in Path(own[-1].filename).parents:
        return sentences(tr("Your function stopped."), cause)
    if code := own[-1].line:
        where = tr("Your function stopped on line {line} ({code}).", line=own[-1].lineno, code=code)
    else:
        where = tr("Your function stopped on line {line}.", line=own[-1].lineno)
    return sentences(where, cause)
