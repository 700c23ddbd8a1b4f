"""The one place where a machine's state changes: it checks, then applies, then records."""

import linecache
import sys
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from math import lcm, prod
from types import CodeType
from typing import Any, Protocol

from explorer.engine.allocator import Allocator, placement_findings
from explorer.engine.dtypes import Array, DType
from explorer.engine.limits import (
    MAX_GM_BYTES,
    MAX_INSTRUCTIONS,
    MAX_OVERRUN_BYTES,
    check_simulated,
)
from explorer.engine.memory import Place
from explorer.engine.moves import Move, Operand, execute
from explorer.engine.order import PipeOrder
from explorer.engine.tensor import Allocation, Tensor
from explorer.errors import ExplorerError
from explorer.hardware.buffers import BLOCK_BYTES, CUBE_ALIGNMENT_BYTES, REGISTER
from explorer.text import size_text
from explorer.trace.findings import Finding, SimulationError, SourceLine
from explorer.trace.provenance import Moment, follow
from explorer.trace.record import Instruction, Signature, Sync
from explorer.trace.replay import Lifetime
from explorer.trace.trace import Trace
from explorer.trace.unwritten import unreal_bytes, unwritten_finding

_SIMULATOR_MODULES = ("explorer.engine.", "explorer.instructions.", "explorer.machine")


class Plan(Protocol):
    """An instruction that has been checked, and has yet to run."""

    pipe: str
    signature: Signature
    params: dict[str, Any]
    moves: list[Move]
    sync: Sync | None
    findings: list[Finding]


class Recorder:
    """The state that all the cores of a machine share."""

    def __init__(self, trace: Trace, strict: bool, sync: str) -> None:
        self.trace, self.strict, self.sync = trace, strict, sync
        self._allocators: defaultdict[Place, Allocator] = defaultdict(Allocator)
        self._lines: dict[tuple[int, int], tuple[SourceLine, CodeType]] = {}
        self.plans: dict[object, Any] = {}  # checked calls, valid until a tensor is freed
        self._said: set[object] = set()
        self._faulty_index = -1  # of the latest instruction that had an error
        self._spoiled: set[Allocation] = set()  # outputs of calls that had an error

    def run(self, core: int, plan: Plan) -> None:
        instructions, moves = self.trace.instructions, tuple(plan.moves)
        index, line = len(instructions), self.caller(skip=4)
        if index == MAX_INSTRUCTIONS:
            raise ExplorerError(f"A trace holds at most {MAX_INSTRUCTIONS:,} instructions.")
        instruction = Instruction(
            index, core, plan.pipe, plan.signature, plan.params, moves, line, plan.sync
        )
        if plan.findings or self.sync != "auto":
            self._admit_instruction(instruction, plan.findings)
        if moves:
            execute(moves, self.trace.memory)
        instructions.append(instruction)
        if moves and moves[0].dst.tensor.allocation.place[0] in ("GM", REGISTER):
            self._check_result(instruction, moves[0].dst)

    def _admit_instruction(self, instruction: Instruction, findings: list[Finding]) -> None:
        order = self._pipe_order(instruction.core)
        hazards = order.check(instruction) if order else []
        if findings or hazards:
            self.report(findings + hazards, instruction.core, instruction.index)
        if order:
            order.commit(instruction, hazards)
        if any(finding.severity == "error" for finding in findings):
            self._faulty_index = instruction.index
            if "dst" in instruction.params:
                self._spoiled.add(instruction.params["dst"].allocation)

    def _pipe_order(self, core: int) -> PipeOrder | None:
        orders = self.trace.pipe_orders
        if self.sync != "auto" and core not in orders:
            orders[core] = PipeOrder(self.trace.arch, self.sync)
        return orders.get(core)

    def _check_result(self, instruction: Instruction, dst: Operand) -> None:
        """Warn if a result holds no real value: once for each line, and not after its cause."""
        trace = self.trace
        unreal = unreal_bytes(dst, trace.memory)
        if not unreal or instruction.index == self._faulty_index:
            return
        if (subject := (instruction.line, instruction.name, dst.tensor.name)) in self._said:
            return
        self._said.add(subject)
        moment = Moment(instruction.index, None)
        origin = follow(trace.instructions, trace.lifetimes, dst.tensor, unreal.span[0], moment)
        if self._spoiled.isdisjoint(link.allocation for link in origin.chain()):
            finding = unwritten_finding(dst, unreal, origin)
            self.report([finding], instruction.core, instruction.index)

    def report(self, findings: Sequence[Finding], core: int, instruction: int | None) -> None:
        """Record findings. In strict mode an error stops the call before it changes anything."""
        trace, line = self.trace, self.caller()
        position = len(trace.instructions) if instruction is None else instruction
        placed = [replace(each, core=core, position=position, line=line) for each in findings]
        error = next((finding for finding in placed if finding.severity == "error"), None)
        if self.strict and error:
            trace.recorded_findings.append(error)
            raise SimulationError(error, trace)
        trace.recorded_findings += (
            replace(finding, instruction=instruction) for finding in placed if self._is_new(finding)
        )

    def _is_new(self, finding: Finding) -> bool:
        """A loop, or the next core, comes back to the same fault. That is still one cause."""
        subject: object = finding.message
        if finding.other_pipe and finding.other is not None:
            subject = (finding.line, self.trace.instructions[finding.other].line, finding.hint)
        elif finding.severity != "note":
            subject = (finding.line, finding.message)
        is_new = subject not in self._said
        self._said.add(subject)
        return is_new

    def allocate(
        self,
        place: Place,
        name: str,
        shape: tuple[int, ...],
        dtype: DType,
        address: int | None,
        preload: Array | None,
    ) -> Tensor:
        trace, allocator = self.trace, self._allocators[place]
        nbytes, by_hand = prod(shape) * dtype.itemsize, address is not None
        if address is None:
            address = allocator.find(nbytes, self._placement_boundary(place[0]))
        allocation = Allocation(
            *(name, place, address, nbytes, dtype),
            limit=(trace.arch.capacity(place[0]) or 0) + MAX_OVERRUN_BYTES,
            memory=trace.memory,
            born=len(trace.instructions),
            preload=preload,
            fresh=not by_hand,
        )
        self._admit(allocation)
        allocator.take(allocation)
        allocation.initialize(trace.memory)
        trace.lifetimes.append(Lifetime(allocation.born, allocation, begins=True))
        trace.peak_bytes[place] = max(trace.peak_bytes[place], allocator.used_bytes)
        return Tensor(allocation, address, shape, dtype)

    def _placement_boundary(self, buffer: str) -> int:
        """A boundary that suits PTO, the cube's instructions and the block grid alike."""
        arch_boundary = self.trace.arch.alignment(buffer) or 1
        return lcm(arch_boundary, CUBE_ALIGNMENT_BYTES.get(buffer, BLOCK_BYTES))

    def _admit(self, allocation: Allocation) -> None:
        buffer, core = allocation.place
        if buffer == "GM":
            check_gm_size(allocation.name, allocation.end)
            allocation.limit = allocation.end + MAX_OVERRUN_BYTES
            return
        findings = placement_findings(self.trace.arch, allocation)
        if allocation.preload is not None and not (self.strict and findings):
            check_simulated(allocation.name, allocation.end, allocation.limit)
        if findings:
            self.report(findings, core, None)

    def free(self, tensor: Tensor) -> None:
        allocation, position = tensor.allocation, len(self.trace.instructions)
        if allocation.lent:
            message = f"{tensor.name} belongs to a queue, so the machine cannot free it."
            self.report(
                [Finding("bounds", "error", message, "Call the queue's free.")], tensor.core, None
            )
            return
        if allocation.freed_by is not None:
            message = f"{tensor.name} was already freed, on line {allocation.freed_by.number}."
            twice = Finding("bounds", "error", message, "Free each tensor once.")
            self.report([twice], tensor.core, None)
            return
        self.invalidate(allocation)
        self._allocators[allocation.place].release(allocation)
        self.trace.lifetimes.append(Lifetime(position, allocation, begins=False))

    def invalidate(self, allocation: Allocation) -> None:
        """From this line on, using the allocation is an error."""
        allocation.freed_by = self.caller()
        self.plans.clear()

    def caller(self, skip: int = 1) -> SourceLine:
        """The innermost line outside the simulator, at least `skip` calls up."""
        frame = sys._getframe(skip)
        # Code objects are slow to hash. Each is kept, so that its id is not given to another.
        while (known := self._lines.get((id(frame.f_code), frame.f_lasti))) is None:
            if frame.f_back and frame.f_globals.get("__name__", "").startswith(_SIMULATOR_MODULES):
                frame = frame.f_back
                continue
            code, number = frame.f_code, frame.f_lineno
            text = linecache.getline(code.co_filename, number).strip()
            self._lines[id(code), frame.f_lasti] = SourceLine(code.co_filename, number, text), code
        return known[0]


def check_gm_size(name: str, end: int) -> None:
    if end > MAX_GM_BYTES:
        raise ExplorerError(
            f"With {name}, GM would hold {end:,} bytes. The limit is {size_text(MAX_GM_BYTES)}."
        )
