"""A plan with its checks. Those on arguments are made once, and those on addresses at each call."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from math import lcm
from typing import Any

from explorer.engine.atomic import plain_store
from explorer.engine.moves import Move, Operand
from explorer.engine.overlap import Runs, Span
from explorer.engine.tensor import Allocation, Tensor
from explorer.hardware.arch import Arch
from explorer.hardware.vector_types import Types
from explorer.instructions.fields import Bits, Field, Limits
from explorer.messages import tr
from explorer.trace.findings import Finding, Severity
from explorer.trace.plan import Plan

Check = Callable[["PlacedCall"], None]


@dataclass(eq=False, kw_only=True, slots=True)
class CheckedPlan(Plan):
    """What a definition's semantics fill in. They see types and buffers, but never an address."""

    arch: Arch
    arguments: dict[str, Any]  # None where the caller left one out
    fields: Mapping[str, Field]
    types: Types
    checks: list[Check] = field(default_factory=list)
    codes: set[str] = field(default_factory=set)  # of the errors and warnings in its arguments
    has_error: bool = False
    is_always_checked: bool = False  # if passing once says nothing of the next call
    operands: dict[str, Tensor]  # for each role, an empty one at address 0 in the right buffer
    # An operand's slot, a boundary and a size. No check on one operand fails where it has these.
    needs: list[tuple[int, int, int]] = field(default_factory=list)
    latest_allocations: tuple[Allocation, ...] = ()  # of the operands of its latest call

    def need(self, role: str, boundary: int = 1, nbytes: int = 0) -> None:
        slot = self.roles.index(role)
        for earlier in [each for each in self.needs if each[0] == slot]:
            self.needs.remove(earlier)
            boundary, nbytes = lcm(boundary, earlier[1]), max(nbytes, earlier[2])
        self.needs.append((slot, boundary, nbytes))

    def report(
        self,
        severity: Severity,
        code: str,
        message: str,
        hint: str,
        about: Hashable = "",
        unsimulated: bool = False,
    ) -> None:
        """Add a finding that every such call has. `about` tells it from others with its message."""

        def check(call: PlacedCall) -> None:
            call.report(severity, code, message, hint, about=about, unsimulated=unsimulated)

        self.report_with_tensors(severity, code, check)

    def report_with_tensors(self, severity: Severity, code: str, check: Check) -> None:
        """As `report`, where `check` words the finding with the names of a call's own tensors."""
        self.checks.append(check)
        self.has_error |= severity == "error"
        if severity != "note":
            self.codes.add(code)

    def not_simulated(self, message: str, hint: str, code: str = "unsupported") -> None:
        """Add an error that is a limit of the simulator, and not of the chip."""
        self.report("error", code, message, hint, unsimulated=True)

    def unconfirmed(self, message: str) -> None:
        self.checks.append(lambda call: call.unconfirmed(message))

    def stored(self, name: str, bits: int | None = None) -> int:
        """The value that an argument has once it is in its field, or in one of these `bits`."""
        holds, value = self.fields[name].holds, int(self.arguments[name])
        assert isinstance(holds, Bits)
        bits = bits or holds.width
        stored = value % (1 << bits)
        if stored != value:
            message = tr(
                "{name}'s {field} is {value:,}, but its {bits}-bit field holds only 0 to "
                "{most:,}, so it wraps to {stored:,}.",
                name=self.name,
                field=name,
                value=value,
                bits=bits,
                most=(1 << bits) - 1,
                stored=stored,
            )
            hint = holds.hint if value > 0 and holds.hint else _keep_in_range(name)
            self.report("error", "range", message, hint, name)
        return stored

    def is_within_limits(self) -> bool:
        """Whether the arguments keep to the manual's limits, past which no behaviour is known."""
        for name, holds in self.fields.values():
            if isinstance(holds, Limits) and not holds.least <= self.arguments[name] <= holds.most:
                self.report_outside("error", name, holds)
                return False
        return True

    def report_outside(self, severity: Severity, name: str, limits: Limits) -> None:
        message = tr(
            "{name}'s {field} is {value:,}, but it must be {least} to {most:,}.",
            name=self.name,
            field=name,
            value=self.arguments[name],
            least=limits.least,
            most=limits.most,
        )
        self.report(severity, "range", message, _keep_in_range(name), name)


def _keep_in_range(name: str) -> str:
    return tr("Keep {field} in that range.", field=name)


class PlacedCall:
    """One call's own tensors, while its plan's checks look at where they lie."""

    def __init__(
        self, plan: CheckedPlan, tensors: Mapping[str, Tensor], bases: Sequence[int], scalar: Any
    ) -> None:
        self.plan, self.tensors, self.scalar, self.name = plan, tensors, scalar, plan.name
        self.bases = dict(zip(plan.roles, bases, strict=True))
        self.findings: list[Finding] = []
        self.overruns: dict[int, str] = {}  # the role at fault, by the index of each such finding
        self.is_simulated = True

    def check(self, stops_at: Callable[[list[Finding]], bool]) -> None:
        """Make every check, or those up to one whose findings the call `stops_at`."""
        for check in self.plan.checks:
            count = len(self.findings)
            check(self)
            if len(self.findings) > count and stops_at(self.findings[count:]):
                return

    @cached_property
    def moves(self) -> tuple[Move, ...]:
        moves = self.plan.placed(list(self.bases.values()), self.tensors, self.scalar)
        return tuple(map(plain_store, moves))  # No check is about what an atomic mode adds.

    def place(self, operand: Operand) -> Operand:
        return operand.at(self.bases[operand.role], self.tensors[operand.role])

    def report(
        self,
        severity: Severity,
        code: str,
        message: str,
        hint: str,
        role: str = "",
        at: Span | Runs | None = None,
        about: Hashable = "",
        unsimulated: bool = False,
    ) -> None:
        """Add a finding, about some bytes of an operand's buffer or else about all of it."""
        # Numbers change as a loop goes round, so the subject has the message's id and no more.
        subject: Hashable = (self.name, getattr(message, "id", message), about)
        finding = partial(Finding, code, severity, message, hint, unsimulated=unsimulated)
        if not role:
            subject = None if severity == "note" and not about else subject
            self.findings.append(finding(subject=subject))
            return
        tensor, runs = self.tensors[role], at if isinstance(at, Runs) else None
        start, end = at.span if isinstance(at, Runs) else at or (tensor.address, tensor.end)
        # An operand that is both source and destination is at fault only once.
        fault = (tensor.buffer, start, end - start)
        if all((code, *fault) != (f.code, f.buffer, f.address, f.nbytes) for f in self.findings):
            subject = (subject, role, tensor.allocation.identity)
            self.findings.append(finding(*fault, runs=runs, subject=subject))

    def unconfirmed(self, message: str) -> None:
        self.report(
            "note", "unconfirmed", message, tr("Check it on a device before relying on it.")
        )
