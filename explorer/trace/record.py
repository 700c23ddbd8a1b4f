"""One executed instruction, as the trace keeps it."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto
from functools import cache
from typing import Any, Literal, NamedTuple

from explorer.engine.moves import Move, Operand
from explorer.text import MAX_TABLE_ROWS, Table, Tabular, counted, rest_note
from explorer.trace.findings import SourceLine


class Loop(Enum):
    """What one round of an instruction's outer loop is."""

    REPEAT = auto()
    BURST = auto()
    ROW = auto()


@dataclass(frozen=True, slots=True, eq=False)
class Signature:
    """How a call is written in AscendC. `template` has a field for each parameter."""

    name: str
    template: str
    repeat_word: str = "repeat"  # what one round of its outer loop is called
    needs_no_barrier: bool = False  # before the next instruction on its own pipe


@cache
def struct_signature(
    name: str,
    tensors: tuple[str, ...],
    fields: tuple[str, ...],
    repeat_word: str = "repeat",
    needs_no_barrier: bool = False,
) -> Signature:
    """For a call of the form Name(dst, src, {field, field})."""
    operands, struct = (", ".join(f"{{{each}}}" for each in part) for part in (tensors, fields))
    return Signature(name, f"({operands}, {{{{{struct}}}}})", repeat_word, needs_no_barrier)


class Sync(NamedTuple):
    """What a flag or a barrier does to the order of pipes."""

    kind: Literal["set", "wait", "barrier"]
    source: str
    target: str
    flag: object = None  # equal for a set and the wait that belongs to it
    must_be_waited_for: bool = True


@dataclass(slots=True, eq=False, repr=False)
class Instruction:
    index: int
    core: int
    pipe: str
    signature: Signature
    params: dict[str, Any]  # as the caller gave them, under their AscendC names
    moves: tuple[Move, ...]
    line: SourceLine
    sync: Sync | None = None

    @property
    def name(self) -> str:
        return self.signature.name

    @property
    def loop(self) -> Loop | None:
        return Loop.__members__.get(self.signature.repeat_word.upper())

    @property
    def callers(self) -> tuple[SourceLine, ...]:
        """The lines of the calls that led to `line`, innermost first."""
        return ()

    def accesses(
        self, buffer: str | None = None, kind: str | None = None
    ) -> Iterator[tuple[Move, Operand, str]]:
        """Each operand that lies in a buffer, with its move and "read" or "write"."""
        for move in self.moves:
            for operand in move.operands:
                own_buffer = operand.tensor.buffer
                own_kind = "write" if operand is move.dst else "read"
                if operand.is_access and buffer in (None, own_buffer) and kind in (None, own_kind):
                    yield move, operand, own_kind

    def bytes_moved(self, buffer: str | None, kind: str | None) -> int:
        return sum(operand.pattern.nbytes for _, operand, _ in self.accesses(buffer, kind))

    def __str__(self) -> str:
        """The call in AscendC: 'Brcb(dst, src, 2, {1, 8})'."""
        texts = {n: str(v).lower() if type(v) is bool else str(v) for n, v in self.params.items()}
        return self.name + self.signature.template.format_map(texts)

    def __repr__(self) -> str:
        return f"<Instruction {self.index}: {self} on core {self.core}, pipe {self.pipe}>"


class Instructions(Tabular, list[Instruction]):
    """A list of instructions that prints well."""

    def table(self) -> Table:
        rows = [
            (
                *map(str, (each.index, each.core, each.pipe, each)),
                *(f"{each.bytes_moved(None, kind):,}" for kind in ("read", "write")),
                str(each.line.number),
            )
            for each in self[:MAX_TABLE_ROWS]
        ]
        header = ("#", "Core", "Pipe", "Call", "Bytes read", "Bytes written", "Line")
        return Table(counted(len(self), "instruction"), header, rows, rest_note(len(self)))
