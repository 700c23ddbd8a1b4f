"""One executed instruction, as the trace keeps it."""

from dataclasses import dataclass
from typing import Any

from explorer.engine.findings import SourceLine
from explorer.engine.moves import Move
from explorer.text import MOST_TABLE_ROWS, Table, Tabular, counted, rest_note


@dataclass(frozen=True, slots=True, eq=False)
class Signature:
    """How a call is written in AscendC. `template` has a field for each parameter."""

    name: str
    template: str
    repeat_word: str = "repeat"  # what one round of its outer loop is called


@dataclass(slots=True, eq=False, repr=False)
class Instruction:
    index: int
    core: int
    pipe: str
    signature: Signature
    params: dict[str, Any]  # as the caller gave them, under their AscendC names
    moves: tuple[Move, ...]
    line: SourceLine

    @property
    def name(self) -> str:
        return self.signature.name

    def bytes_moved(self, buffer: str | None, kind: str | None) -> int:
        return sum(
            operand.pattern.nbytes
            for move in self.moves
            for operand_kind, operands in (("read", move.sources), ("write", (move.dst,)))
            for operand in operands
            if kind in (None, operand_kind) and buffer in (None, operand.tensor.buffer)
        )

    def __str__(self) -> str:
        """The call in AscendC: 'Brcb(dst, src, 2, {1, 8})'."""
        return self.name + self.signature.template.format_map(self.params)

    def __repr__(self) -> str:
        return f"<Instruction {self.index}: {self} on core {self.core}, pipe {self.pipe}>"


class Instructions(Tabular, list[Instruction]):
    """A list of instructions that prints well."""

    def _table(self) -> Table:
        rows = [
            (
                *map(str, (each.index, each.core, each.pipe, each)),
                *(f"{each.bytes_moved(None, kind):,}" for kind in ("read", "write")),
                str(each.line.number),
            )
            for each in self[:MOST_TABLE_ROWS]
        ]
        header = ("#", "Core", "Pipe", "Call", "Bytes read", "Bytes written", "Line")
        return Table(counted(len(self), "instruction"), header, rows, rest_note(len(self)))
