"""One library call while it runs: its temporary buffer, its checks, and what each part is for."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from types import TracebackType
from typing import Any, Self

from explorer.engine.allocator import round_up
from explorer.engine.dtypes import element_type, type_name
from explorer.engine.tensor import Tensor
from explorer.hardware.buffers import BLOCK_BYTES
from explorer.instructions.address_rules import alias
from explorer.instructions.families import InstructionSet
from explorer.machine.shared import Shared
from explorer.messages import identity, sentences, tr, tr_noop
from explorer.text import listed
from explorer.trace.findings import Finding
from explorer.trace.location import LibraryStep

STACK = "stack"  # the name of the temporary buffer of a call that was given none
SEQUENCE_ARCH = "A2A3"  # whose instructions these calls issue

_ONE_STEP = tr_noop("A library call, shown as one step without its own instructions")
_RESET = tr_noop("The mask is reset, whatever it was before the call")


class _RefusedError(Exception):
    """The call cannot start, and a finding has said why."""


class LibraryCall:
    """Within a `with` block, the core's instructions are recorded as parts of this call.

    They keep the caller's line, so that findings and waivers are where the user can act.
    """

    def __init__(
        self, core: InstructionSet, shared: Shared, index: int, name: str, dst: Tensor, tmp: Tensor
    ) -> None:
        self.core, self.name, self.tmp = core, name, tmp
        self._reporter, self._index, self._dst = shared.reporter, index, dst
        self._operands: list[tuple[str, Tensor]] = []
        self.has_a2_rules = True  # false for a call that A2 lacks
        self._has_started = self._allows_overlap = False

    def __enter__(self) -> Self:
        locator = self._reporter.locator
        self._outer = (locator.supplied, self._reporter.reword)
        self._location, self._first = locator.location(), len(self._reporter.trace.instructions)
        return self

    def __exit__(
        self, kind: type | None, error: BaseException | None, traceback: TracebackType | None
    ) -> bool:
        try:
            if self._has_started:  # also after an error, so that no mode is left on
                self.stage(_RESET)
                self.core.set_mask_norm()
                self.stage(_RESET, is_last=True)
                self.core.reset_mask()
        finally:
            self._reporter.locator.supplied, self._reporter.reword = self._outer
        return kind is _RefusedError

    # Checks, which come before the first instruction

    def require(
        self, holds: object, code: str, message: str, hint: str, unsimulated: bool = False
    ) -> None:
        """If the rules are A2's, then on another architecture a breach may be no fault."""
        if holds:
            return
        is_other = self.has_a2_rules and self.core.arch.name != SEQUENCE_ARCH and code != "bounds"
        if is_other:
            elsewhere = tr(
                "That is A2's rule, and {arch}'s own {name} is not simulated.",
                arch=self.core.arch.name,
                name=self.name,
            )
            message = sentences(message, elsewhere)
        subject = (self.name, identity(hint))
        unsimulated |= is_other
        finding = Finding(code, "error", message, hint, subject=subject, unsimulated=unsimulated)
        self._reporter.report([finding], self._index)
        # This error is why dst stays unwritten, so that is no second fault.
        if self._dst.end <= self._dst.allocation.limit:
            self._dst.store.excuse(self._dst.address, self._dst.end)
        raise _RefusedError

    def warn(self, code: str, message: str, hint: str) -> None:
        warning = Finding(code, "warning", message, hint, subject=self.name)
        self._reporter.report([warning], self._index)

    def require_type(self, role: str, tensor: Tensor, types: Iterable[str]) -> None:
        name, types = type_name(tensor.dtype), list(types)
        message = tr(
            "{name}'s {role} ({tensor}) cannot be {type} here.",
            name=self.name,
            role=role,
            tensor=tensor,
            type=name,
        )
        hint = tr("Give {role} the type {types}.", role=role, types=listed(types, "or"))
        self.require(name in types, "dtype", message, hint)

    def require_multiple(self, what: str, value: int, unit: int) -> None:
        message = tr(
            "{name} needs {what} to be a multiple of {unit:,}, but it is {value:,}.",
            name=self.name,
            what=what,
            unit=unit,
            value=value,
        )
        hint = tr("Round {what} up to a multiple of {unit:,}.", what=what, unit=unit)
        self.require(value and not value % unit, "range", message, hint)

    def operand(self, role: str, tensor: Tensor, count: int) -> Tensor:
        """A tensor of which the call uses `count` elements.

        The result reaches to the end of their last block, since Brcb fetches 8 values at a time.
        """
        if count > tensor.size:
            message = tr(
                "{name} needs {count:,} elements in its {role}, but {tensor} has {size:,}.",
                name=self.name,
                count=count,
                role=role,
                tensor=tensor,
                size=tensor.size,
            )
            hint = tr("Make {tensor} larger, or check the shapes and counts.", tensor=tensor.name)
            self.require(False, "bounds", message, hint)
        self._operands.append((role, tensor[:count]))
        end = tensor.address + round_up(tensor.nbytes, BLOCK_BYTES)
        return Tensor(tensor.memory, tensor.allocation, tensor.address, end, tensor.dtype)

    def require_tmp(self, nbytes: int) -> None:
        """The temporary buffer has at least these bytes, and no operand lies in them."""
        tmp = self.tmp
        if nbytes > tmp.nbytes:
            self.require(False, "capacity", *_too_little_tmp(self.name, tmp, nbytes))
        for role, tensor in self._operands if nbytes else ():
            if alias(tensor, self.tmp_as("uint8")[:nbytes]):
                self.require(False, "overlap", *_shares_tmp(self.name, tmp, role, tensor))

    def tmp_as(self, dtype: object) -> Tensor:
        """The temporary buffer, as whole elements of a type."""
        kind, tmp = element_type(dtype), self.tmp
        end = tmp.end - tmp.nbytes % kind.itemsize
        return Tensor(tmp.memory, tmp.allocation, tmp.address, end, kind)

    # Instructions

    def stage(self, purpose: str, is_last: bool = False) -> None:
        """Say what the next instructions are for. `purpose` is the id of a message."""
        if not self._has_started:
            self._note_other_architecture()
            self._has_started, self._reporter.reword = True, self._reword
        step = LibraryStep(self.name, purpose, is_last)
        self._reporter.locator.supplied = self._location._replace(library=step)

    def as_one_step(self, most_bytes: int, least_bytes: int) -> int:
        """Label the next instruction as the whole call, and give the temporary bytes it may use."""
        tmp, used_bytes = self.tmp, 0
        if self.core.arch.name == SEQUENCE_ARCH and most_bytes:
            self.require_tmp(BLOCK_BYTES)
            used_bytes = min(round_up(most_bytes, BLOCK_BYTES), tmp.nbytes)
            if tmp.nbytes < least_bytes:
                self.warn("capacity", *_too_little_tmp(self.name, tmp, least_bytes))
        step = LibraryStep(self.name, _ONE_STEP, True)
        self._reporter.locator.supplied = self._location._replace(library=step)
        return 0 if tmp.name == STACK else used_bytes  # No program keeps values on the stack.

    def count(self, elements: int) -> None:
        """Enter counter mode, with this many elements for each instruction that follows."""
        if not self.core.vector_state.counter:
            self.core.set_mask_count()
        self.core.set_vector_mask(elements)

    def lanes(self, lanes: int) -> None:
        """Leave counter mode, with this many lanes of each repeat."""
        if self.core.vector_state.counter:
            self.core.set_mask_norm()
        self.core.set_vector_mask(lanes)

    def vector(self, method: Any, *operands: Any, repeat: int = 1, strides: Any = None) -> None:
        """An instruction under the stored mask, and a barrier after it."""
        method(*operands, repeat=repeat, strides=strides)
        self.barrier()

    def barrier(self) -> None:
        self.core.pipe_barrier("V")

    @contextmanager
    def overlapping(self, is_expected: bool = True) -> Iterator[None]:
        """For where the library writes over its own source, in a way that a program may not."""
        self._allows_overlap = is_expected
        try:
            yield
        finally:
            self._allows_overlap = False

    def _note_other_architecture(self) -> None:
        if self.core.arch.name != SEQUENCE_ARCH:
            message = tr(
                "{name} runs here as A2's sequence of instructions. On {arch} the library may "
                "issue others, need another temporary buffer and round differently.",
                name=self.name,
                arch=self.core.arch.name,
            )
            hint = tr("Check it on a device before relying on it.")
            self._reporter.report([Finding("unconfirmed", "note", message, hint)], self._index)

    def _reword(self, finding: Finding) -> Finding | None:
        """The user's line does not show the instruction that a finding names."""
        is_own_hazard = finding.code == "hazard" and (finding.other or -1) >= self._first
        if self._allows_overlap and (is_own_hazard or finding.code in ("overlap", "unconfirmed")):
            return None
        _, outer = self._outer
        if not (reworded := outer(finding) if outer else finding):
            return None
        message = tr("Inside {name}: {message}", name=self.name, message=reworded.message)
        return replace(reworded, message=message)


def _too_little_tmp(name: str, tmp: Tensor, nbytes: int) -> tuple[str, str]:
    """A message and its hint."""
    sizes = {"name": name, "needed": nbytes, "size": tmp.nbytes}
    if tmp.name == STACK:
        return tr(
            "{name} needs {needed:,} temporary bytes, but only {size:,} are free at the end of UB.",
            **sizes,
        ), tr("Use smaller tiles, or pass it a temporary buffer.")
    return tr(
        "{name} needs {needed:,} temporary bytes, but {tensor} has {size:,}.", tensor=tmp, **sizes
    ), tr("Make {tensor} larger.", tensor=tmp.name)


def _shares_tmp(name: str, tmp: Tensor, role: str, tensor: Tensor) -> tuple[str, str]:
    """A message and its hint."""
    return tr(
        "{name} overwrites its temporary buffer ({tmp}), which shares bytes with its {role} "
        "({tensor}).",
        name=name,
        tmp=tmp,
        role=role,
        tensor=tensor,
    ), tr("Pass it a temporary buffer that has bytes of its own.")


def pieces(total: int, most: int) -> Iterator[tuple[int, int]]:
    """The start and the length of each piece: pieces(10, 4) gives (0, 4), (4, 4) and (8, 2)."""
    return ((start, min(most, total - start)) for start in range(0, total, most))


def per_block(tensor: Tensor) -> int:
    return BLOCK_BYTES // tensor.dtype.itemsize
