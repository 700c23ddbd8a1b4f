"""An instruction while it is being checked, before it touches memory."""

from collections.abc import Iterable
from typing import Any

from explorer.engine.dtypes import type_name
from explorer.engine.moves import Move, Operand
from explorer.engine.overlap import Runs, Span
from explorer.engine.pattern import Pattern
from explorer.engine.tensor import Tensor
from explorer.hardware.arch import Arch
from explorer.text import listed
from explorer.trace.findings import Finding, Severity
from explorer.trace.record import Signature, Sync


class Call:
    """Collects what one call would do (`moves`) and what is wrong with it (`findings`)."""

    __slots__ = ("arch", "findings", "moves", "name", "params", "pipe", "signature", "sync")

    def __init__(self, arch: Arch, signature: Signature, pipe: str, **params: Any) -> None:
        self.arch, self.signature, self.pipe, self.params = arch, signature, pipe, params
        self.name = signature.name
        self.sync: Sync | None = None
        self.moves: list[Move] = []
        self.findings: list[Finding] = []

    def report(
        self,
        severity: Severity,
        code: str,
        message: str,
        hint: str,
        tensor: Tensor | None = None,
        at: Span | Runs | None = None,
    ) -> None:
        """Add a finding, about some bytes of `tensor`'s buffer or else about the whole tensor."""
        if tensor is None:
            self.findings.append(Finding(code, severity, message, hint))
            return
        runs = at if isinstance(at, Runs) else None
        start, end = at.span if isinstance(at, Runs) else at or (tensor.address, tensor.end)
        # An operand that is both source and destination is at fault only once.
        fault = (code, tensor.buffer, start, end - start)
        if all(fault != (f.code, f.buffer, f.address, f.nbytes) for f in self.findings):
            self.findings.append(Finding(code, severity, message, hint, *fault[1:], runs=runs))

    def unconfirmed(self, message: str) -> None:
        self.report("note", "unconfirmed", message, "Check it on a device before relying on it.")

    def field(self, name: str, bits: int, hint: str = "") -> int:
        """The value that a parameter has once it is stored in an unsigned field of `bits`."""
        value: int = self.params[name]
        stored = value % (1 << bits)
        if stored != value:
            message = (
                f"{self.name}'s {name} is {value:,}, but its {bits}-bit field holds only 0 to "
                f"{(1 << bits) - 1:,}, so it wraps to {stored:,}."
            )
            advice = hint if value > 0 else ""
            self.report("error", "range", message, advice or f"Keep {name} in that range.")
        return stored

    def in_range(self, ranges: dict[str, tuple[int, int]]) -> bool:
        """Whether parameters keep to the manual's limits, past which no behaviour is known."""
        for name, (least, most) in ranges.items():
            if not least <= (value := self.params[name]) <= most:
                message = f"{self.name}'s {name} is {value:,}, but it must be {least} to {most:,}."
                self.report("error", "range", message, f"Keep {name} in that range.")
                return False
        return True

    def not_simulated(self, what: str, hint: str) -> None:
        self.report("error", "unsupported", f"{self.name} is not simulated for {what}.", hint)

    def lies_in(self, **homes: str) -> bool:
        """Whether each of these operands is in the one buffer that the instruction reaches."""
        astray = {role: home for role, home in homes.items() if self.params[role].buffer != home}
        for role, home in astray.items():
            tensor = self.params[role]
            message = f"{self.name} needs {role} in {home}, but {tensor} is in {tensor.buffer}."
            self.report("error", "unsupported", message, f"Allocate it in {home}.")
        return not astray

    def in_ub(self, **tensors: Tensor) -> bool:
        """Whether all these operands are in UB, as the vector unit needs."""
        outside = {role: tensor for role, tensor in tensors.items() if tensor.buffer != "UB"}
        if outside:
            where = listed(f"{role} ({t}) is in {t.buffer}" for role, t in outside.items())
            message = f"{self.name} runs on the vector unit, which reaches only UB, but {where}."
            hint = "Allocate its operands in UB, and move data in and out with data_copy."
            self.report("error", "unsupported", message, hint)
        return not outside

    def same_type(self, **tensors: Tensor) -> bool:
        """Whether all these operands have one element type."""
        same = len({tensor.dtype for tensor in tensors.values()}) == 1
        if not same:
            types = listed(f"{role} ({t}) is {t.dtype.name}" for role, t in tensors.items())
            message = f"{self.name} needs operands of one type, but {types}."
            hint = "Allocate them with one type, or reinterpret the bytes with tensor.view()."
            self.report("error", "dtype", message, hint)
        return same

    def takes_type(self, tensor: Tensor, supported: Iterable[str], advice: str = "") -> bool:
        """Whether the architecture has this instruction for the tensor's type."""
        takes = type_name(tensor.dtype) in supported
        if not takes:
            message = f"{self.name} on {self.arch.name} does not take {tensor.dtype.name}."
            self.report("error", "dtype", message, f"It takes {listed(supported)}.{advice}")
        return takes

    def on(self, dst: Tensor, src: Tensor, written: Pattern | None = None) -> "Call":
        """This call of one move and no findings, for other tensors that it is known to suit."""
        ((operation, target, (source,), _),) = self.moves
        twin = Call(self.arch, self.signature, self.pipe)
        twin.params = self.params | {"dst": dst, "src": src}
        target = Operand("dst", dst, written or target.pattern, *target[3:])
        if source.tensor is not src:
            source = Operand("src", src, *source[2:])
        twin.moves = [Move(operation, target, (source,))]
        return twin
