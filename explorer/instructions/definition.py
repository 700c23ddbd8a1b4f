"""An instruction is one definition, and every call of it is issued by one path."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Any, Protocol

from explorer.engine.dtypes import DType
from explorer.engine.memory import Memory
from explorer.engine.tensor import Allocation, Tensor
from explorer.hardware.arch import Arch
from explorer.hardware.vector_types import VECTOR_TYPES, Types
from explorer.instructions.atomic_stores import make_stores_atomic
from explorer.instructions.checked_plan import CheckedPlan
from explorer.instructions.fields import Field
from explorer.trace.plan import Call, CoreState, Loop, Syntax

# A bare name is given afresh with each call: a tensor, the scalar or the index. A field is part of
# the cache's key. A tuple of them is written as a struct.
Parameter = str | Field | tuple[str | Field, ...]
Tensors = dict[str, Tensor]  # by role

DEFINITIONS: dict[str, "Definition"] = {}  # by opcode


@dataclass(eq=False, slots=True)
class Definition:
    """Making one registers it. Saved traces hold its opcode, and its fields in their order."""

    name: str
    pipe: str  # "" if `semantics` chooses it
    parameters: tuple[Parameter, ...]  # in AscendC's order
    semantics: Callable[[CheckedPlan], None]  # adds the moves and the checks
    overload: str = ""  # tells it from others of its name
    loop: Loop | None = Loop.REPEAT
    types: Mapping[str, Types] = field(default_factory=dict)  # where VECTOR_TYPES has none
    scalar: str = ""  # the parameter that is a number in the type of dst
    is_indexed: bool = False  # whether a parameter "index" picks an element of the first operand
    uses_state: bool = False  # whether it reads or sets the core's mask and other registers
    implicit: tuple[str, ...] = ()  # operands that the caller does not pass
    opcode: str = field(init=False)
    fields: dict[str, Field] = field(init=False)  # in the order of a call's arguments
    syntax: Syntax = field(init=False)

    def __post_init__(self) -> None:
        self.opcode = f"{self.name}.{self.overload}" if self.overload else self.name
        self.types = VECTOR_TYPES.get(self.name, self.types)
        flat = (each for parameter in self.parameters for each in _members(parameter))
        self.fields = {each.name: each for each in flat if isinstance(each, Field)}
        self.syntax = tuple(map(_names, self.parameters))
        assert self.opcode not in DEFINITIONS, self.opcode
        DEFINITIONS[self.opcode] = self

    def plan(self, arch: Arch, call: Call) -> CheckedPlan:
        arguments = dict(zip(self.fields, call.arguments, strict=True))
        per_call = [role for role, _, _ in call.operands if role not in self.implicit]
        per_call += [self.scalar] * bool(self.scalar) + ["index"] * self.is_indexed
        plan = CheckedPlan(
            *(call, self.name, self.pipe, self.loop),
            params=dict.fromkeys(per_call) | {n: v for n, v in arguments.items() if v is not None},
            syntax=self.syntax,
            arch=arch,
            operands={each[0]: _stand_in(*each) for each in call.operands},
            arguments=arguments,
            fields=self.fields,
            types=self.types.get(arch.name, Types()),
        )
        self.semantics(plan)
        if call.state.atomic:
            make_stores_atomic(plan)
        plan.finish()
        return plan


@cache
def _stand_in(role: str, buffer: str, dtype: DType) -> Tensor:
    return Allocation(role, (buffer, 0), 0, (0,), dtype, limit=0).tensor(Memory())


def _members(parameter: Parameter) -> tuple[str | Field, ...]:
    return (parameter,) if isinstance(parameter, str | Field) else parameter


def _names(parameter: Parameter) -> str | tuple[str, ...]:
    names = tuple(each.name if isinstance(each, Field) else each for each in _members(parameter))
    return names[0] if isinstance(parameter, str | Field) else names


class Issue(Protocol):
    def __call__(
        self,
        definition: Definition,
        tensors: Tensors,
        arguments: tuple[Any, ...] = (),
        scalar: Any = None,
        element: int = 0,
    ) -> bool:
        """Check, run and record a call. False if a fault kept it from moving anything."""


class Family:
    """The base of each family's methods. They read arguments, and a `Core` does the rest."""

    arch: Arch
    _issue: Issue

    @property
    def vector_state(self) -> CoreState:
        raise NotImplementedError

    def _operands(self, **tensors: Any) -> Tensors:
        """The same tensors, once it is known that they are tensors which this core can reach."""
        raise NotImplementedError

    def _implicit(self, name: str, buffer: str, address: int, nbytes: int, dtype: DType) -> Tensor:
        """Memory of this core that an instruction uses although no program allocates it."""
        raise NotImplementedError
