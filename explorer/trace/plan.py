"""A call as plain data, and its plan: what it does, wherever its operands lie.

Loops and cores make the same calls again and again, so a plan is worked out once and cached.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from struct import Struct
from typing import Any, NamedTuple, TypeVar

from explorer.engine.dtypes import DType
from explorer.engine.executors.choice import executor_for
from explorer.engine.executors.general import Executor, extents
from explorer.engine.moves import SCRATCH, Move, Operand
from explorer.engine.order import Access, Sync
from explorer.engine.tensor import Tensor
from explorer.hardware.arch import Arch
from explorer.trace.findings import Finding

MAX_PLANS = 4096
MAX_OVERLAPS = 64  # kept with one plan

# By the number of operands. An address takes eight bytes, where a Python integer would take forty.
_SPANS = [Struct(f"<{2 * count}q") for count in range(9)]

OperandType = tuple[str, str, DType]  # its role, its buffer and its element type
Overlap = tuple[int | None, ...]  # how far operands are from one that they may share bytes with
Syntax = tuple[str | tuple[str, ...], ...]  # the names of parameters, and structs of them


class Loop(Enum):
    """What one round of an instruction's outer loop is."""

    REPEAT = auto()
    BURST = auto()
    ROW = auto()


class CoreState(NamedTuple):
    """The registers of a core that change what an instruction does."""

    counter: bool = False  # whether the mask is a number of elements
    mask: int | tuple[int, ...] | None = None  # lanes, or 64-bit words; None is every lane
    deq_scale_bits: int | None = None  # of a float16; as bits, -0 and NaN compare like the rest
    atomic: str = ""  # "add", "max" or "min" while copies to GM are atomic
    atomic_type: str = ""


class Call(NamedTuple):
    """All that a plan depends on, and so the key of the cache. It has no address and no scalar."""

    opcode: str
    operands: tuple[OperandType, ...]
    arguments: tuple[Any, ...]  # checked already, so that 64.0 or True cannot pass for 64 or 1
    state: CoreState


@dataclass(slots=True)
class Case:
    """What is known of a plan for one way in which its operands overlap."""

    executor: Executor | None = None
    notes: list[Finding] | None = None  # all that its checks found, if they found nothing worse


@dataclass(eq=False, slots=True)
class Plan:
    """The patterns of its moves count from the start of each operand."""

    call: Call
    name: str
    pipe: str
    loop: Loop | None
    params: dict[str, Any]  # by their AscendC names; None for a tensor, the scalar or the index
    syntax: Syntax
    template_argument: str = ""  # as in SetFlag<MTE2_V>
    moves: list[Move] = field(default_factory=list)
    sync: Sync | None = None
    needs_no_barrier: bool = False  # before the next instruction on its own pipe
    closing_flags: Sequence[tuple[str, str]] = ()  # source and target of each that it ends with
    state_after: CoreState | None = None  # None if it changes nothing
    between_cores: str = ""  # "set", "wait" or "barrier", if it puts cores in order
    atomic: str = ""  # "add", "max" or "min", if that is how it stores to GM
    caption: str = ""  # what it does, if its moves and its `sync` do not say

    # These follow from the above.
    roles: tuple[str, ...] = field(init=False)
    pack_spans: Callable[..., bytes] = field(init=False)
    unpack_spans: Callable[[bytes], tuple[int, ...]] = field(init=False)
    has_moves: bool = field(init=False)
    written: list[tuple[int, int, int]] = field(init=False)  # an operand's slot, and a span
    only_case: Case | None = field(init=False)  # if its operands can never overlap
    # A written operand, another in its buffer, and the distances between which they may meet.
    _neighbours: list[tuple[int, int, int, int]] = field(init=False)
    _accesses: list[Access] | None = None
    _cases: dict[Overlap, Case] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.roles = tuple(role for role, _, _ in self.call.operands)
        spans = _SPANS[len(self.roles)]
        self.pack_spans, self.unpack_spans = spans.pack, spans.unpack

    def finish(self) -> None:
        """Work out what follows from its moves, once it has them all."""
        operands, spans = self.call.operands, extents(self.moves, self.roles)
        targets = extents([move._replace(sources=()) for move in self.moves], self.roles)
        self.has_moves = bool(self.moves)
        self.written = [(slot, *span) for slot, span in targets.items()]
        self._neighbours = [
            (slot, other, -spans[other][1], spans[slot][1])
            for slot in targets
            for other in spans
            if other != slot and operands[other][1] == operands[slot][1]
        ]
        self.only_case = None if self._neighbours else Case()

    def accesses(self) -> list[Access]:
        """Those that other pipes can race with."""
        if self._accesses is None:
            self._accesses = [
                self._access(operand, "write" if operand is move.dst else "read")
                for move in self.moves
                for operand in move.operands
                if operand.is_access and operand.role != SCRATCH
            ]
        return self._accesses

    def _access(self, operand: Operand, kind: str) -> Access:
        slot, pattern = self.roles.index(operand.role), operand.pattern.simplified()
        return Access(slot, (operand.tensor.buffer, self.pipe, kind), pattern)

    def case(self, bases: Sequence[int]) -> Case:
        """What is known for operands at these addresses."""
        if self.only_case:
            return self.only_case
        overlap: Overlap = ()
        for slot, other, least, most in self._neighbours:
            distance = bases[other] - bases[slot]
            overlap += (distance if least < distance < most else None,)
        if (case := self._cases.get(overlap)) is None:
            if len(self._cases) == MAX_OVERLAPS:
                self._cases.clear()
            case = self._cases[overlap] = Case()
        return case

    def executor(self, case: Case, bases: Sequence[int]) -> Executor:
        if case.executor is None:
            case.executor = executor_for(self.moves, self.placed(bases), self.roles)
        return case.executor

    def placed(
        self, bases: Sequence[int], tensors: Mapping[str, Tensor] | None = None, scalar: Any = None
    ) -> tuple[Move, ...]:
        """Its moves at real addresses and, if these are given, on real tensors."""
        base_of = dict(zip(self.roles, bases, strict=True))

        def place(operand: Operand) -> Operand:
            tensor = tensors[operand.role] if tensors else operand.tensor
            return operand.at(base_of[operand.role], tensor)

        return tuple(
            Move(operation, place(dst), tuple(map(place, sources)), first_repeat, scalar)
            for operation, dst, sources, first_repeat, _ in self.moves
        )


P = TypeVar("P", bound=Plan)


class PlanCache(dict[tuple[Any, ...], P]):
    """The plans of one trace. A key is a call, or a plain tuple of its fields.

    A plan that is missing is made from the key alone, so the cache never changes a result.
    """

    def __init__(self, arch: Arch, make_plan: Callable[[Arch, Call], P]) -> None:
        self._arch, self._make_plan = arch, make_plan

    def __missing__(self, call: tuple[Any, ...]) -> P:
        plan = self._make_plan(self._arch, Call(*call))
        if len(self) >= MAX_PLANS:
            self.clear()
        self[tuple(plan.call)] = plan
        return plan

    def __reduce__(self) -> tuple[Any, ...]:
        return PlanCache, (self._arch, self._make_plan)
