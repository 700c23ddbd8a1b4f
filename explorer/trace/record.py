"""One executed instruction: the record that a trace keeps, and what can be asked of it."""

from collections.abc import Iterable, Iterator, Sequence
from operator import getitem
from typing import Any, NamedTuple, overload

from explorer.engine.memory import Memory, Place, apply
from explorer.engine.moves import Move, Operand
from explorer.engine.order import Sync
from explorer.engine.tensor import Allocation, Tensor
from explorer.messages import tr
from explorer.text import MAX_TABLE_ROWS, Table, Tabular, counted, rest_note
from explorer.trace.location import Location, SourceLine
from explorer.trace.plan import Call, Loop, Plan, PlanCache

_TENSOR_METHODS = ("GetValue", "SetValue")  # AscendC calls these on their first operand


class Record(NamedTuple):
    """Plain data. The call and the location are shared by all records that have the same."""

    call: Call
    core: int
    location: Location
    allocations: tuple[Allocation, ...]  # one for each of the call's operands
    spans: bytes  # where each operand starts, then where each ends; see Plan.pack_spans
    scalar: Any
    element: int  # the index that GetValue or SetValue adds to its first operand
    is_simulated: bool  # false if a fault kept it from moving anything


class Instruction:
    """A record with its plan. It is made when asked for, so compare two with == and not `is`."""

    __slots__ = ("_moves", "_owner", "index", "plan", "record")

    def __init__(self, owner: "Instructions", index: int) -> None:
        self._owner, self.index, self.record = owner, index, owner.records[index]
        self.plan: Plan = owner.plans[self.record.call]
        self._moves: tuple[Move, ...] | None = None

    @property
    def name(self) -> str:
        return self.plan.name

    @property
    def pipe(self) -> str:
        return self.plan.pipe

    @property
    def loop(self) -> Loop | None:
        return self.plan.loop

    @property
    def sync(self) -> Sync | None:
        return self.plan.sync

    @property
    def core(self) -> int:
        return self.record.core

    @property
    def location(self) -> Location:
        return self.record.location

    @property
    def line(self) -> SourceLine:
        return self.record.location.line

    @property
    def callers(self) -> tuple[SourceLine, ...]:
        """The lines of the calls that led to `line`, innermost first."""
        return self.record.location.callers

    @property
    def params(self) -> dict[str, Any]:
        """As the caller gave them, under their AscendC names."""
        return params_of(self.plan, self._tensors(), self.record.scalar, self.record.element)

    @property
    def relative_moves(self) -> Sequence[Move]:
        """Its moves with no addresses or tensors, which cost nothing to ask for."""
        return self.plan.moves if self.record.is_simulated else ()

    @property
    def moves(self) -> tuple[Move, ...]:
        if self._moves is None:
            self._moves = ()
            if self.relative_moves:
                self._moves = self.plan.placed(self.bases(), self._tensors(), self.record.scalar)
        return self._moves

    def label(self) -> str:
        """'line 12'. A built-in kernel's lines cannot be seen, so there it is 'instruction 3'."""
        if self.line.is_built_in:
            return tr("instruction {index}", index=self.index)
        return self.line.label(self.callers)

    def bases(self) -> list[int]:
        """The address from which the patterns of each operand count."""
        return _bases(self.plan, self.record)

    def _tensors(self) -> dict[str, Tensor]:
        call, _, _, allocations, spans, *_ = self.record
        addresses, tensors = self.plan.unpack_spans(spans), {}
        ends = addresses[len(allocations) :]
        for (role, _, dtype), owner, start, end in zip(call.operands, allocations, addresses, ends):  # noqa: B905
            is_whole = (start, end, dtype.itemsize) == (
                owner.address,
                owner.end,
                owner.dtype.itemsize,
            )
            shape = owner.shape if is_whole else None
            tensors[role] = Tensor(self._owner.memory, owner, start, end, dtype, shape)
        return tensors

    def written_spans(self) -> list[tuple[Place, int, int]]:
        """Spans that hold all that it writes."""
        if not self.relative_moves:
            return []
        bases, allocations = self.bases(), self.record.allocations
        return [
            (allocations[slot].place, bases[slot] + start, bases[slot] + end)
            for slot, start, end in self.plan.written
        ]

    def accesses(
        self, buffer: str | None = None, kind: str | None = None
    ) -> Iterator[tuple[Move, Operand, str]]:
        """Each operand that lies in a buffer, with its move and "read" or "write"."""
        return accesses_of(self.moves, buffer, kind)

    def bytes_moved(self, buffer: str | None, kind: str | None) -> int:
        accesses = accesses_of(self.relative_moves, buffer, kind)
        return sum(operand.pattern.nbytes for _, operand, _ in accesses)

    def __str__(self) -> str:
        return call_text(self.plan, self.params)

    def __repr__(self) -> str:
        text = tr("{call} on core {core}, pipe {pipe}", call=self, core=self.core, pipe=self.pipe)
        return f"<Instruction {self.index}: {text}>"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Instruction) and self.record is other.record

    def __hash__(self) -> int:
        return self.index

    def __reduce__(self) -> tuple[Any, ...]:
        return getitem, (self._owner, self.index)


def _bases(plan: Plan, record: Record) -> list[int]:
    bases = list(plan.unpack_spans(record.spans)[: len(plan.roles)])
    if record.element:
        bases[0] += record.element * plan.call.operands[0][2].itemsize
    return bases


def accesses_of(
    moves: Iterable[Move], buffer: str | None, kind: str | None
) -> Iterator[tuple[Move, Operand, str]]:
    for move in moves:
        # By position, since an instruction that adds to dst has that operand as a source too.
        for index, operand in enumerate(move.operands):
            own_kind = "read" if index < len(move.sources) else "write"
            if (
                operand.is_access
                and buffer in (None, operand.tensor.buffer)
                and kind in (None, own_kind)
            ):
                yield move, operand, own_kind


def params_of(plan: Plan, tensors: dict[str, Tensor], scalar: Any, element: int) -> dict[str, Any]:
    """A plan's parameters, with those that each call gives afresh filled in."""
    given = {**tensors, "index": element}
    return {
        name: given.get(name, scalar) if value is None else value
        for name, value in plan.params.items()
    }


def call_text(plan: Plan, params: dict[str, Any]) -> str:
    """The call in AscendC: 'Brcb(dst, src, 2, {1, 8})'. What it did not give is left out."""

    def texts(names: Iterable[str]) -> list[str]:
        values = (params[name] for name in names if name in params)
        return [str(value).lower() if type(value) is bool else str(value) for value in values]

    parts = []
    for item in plan.syntax:
        if isinstance(item, str):
            parts += texts([item])
        elif fields := texts(item):
            parts.append("{" + ", ".join(fields) + "}")
    if plan.name in _TENSOR_METHODS:
        return f"{parts[0]}.{plan.name}({', '.join(parts[1:])})"
    return f"{plan.name}{plan.template_argument}({', '.join(parts)})"


class Instructions(Tabular, Sequence[Instruction]):
    """The instructions of a trace. It reads like a list, and prints well."""

    def __init__(self, plans: PlanCache[Any], memory: Memory) -> None:
        self.records: list[Record] = []
        self.plans, self.memory = plans, memory

    def __len__(self) -> int:
        return len(self.records)

    @overload
    def __getitem__(self, index: int) -> Instruction: ...

    @overload
    def __getitem__(self, index: slice) -> list[Instruction]: ...

    def __getitem__(self, index: int | slice) -> Instruction | list[Instruction]:
        chosen = range(len(self.records))[index]
        if isinstance(chosen, int):
            return Instruction(self, chosen)
        return [Instruction(self, each) for each in chosen]

    def __iter__(self) -> Iterator[Instruction]:
        return (Instruction(self, index) for index, _ in enumerate(self.records))

    def __eq__(self, other: object) -> bool:
        is_list = isinstance(other, list | Instructions)
        return is_list and len(self) == len(other) and list(self) == list(other)  # type: ignore[arg-type, call-overload]

    def __add__(self, other: Iterable[Instruction]) -> list[Instruction]:
        return [*self, *other]

    def __radd__(self, other: Iterable[Instruction]) -> list[Instruction]:
        return [*other, *self]

    def copy(self) -> list[Instruction]:
        return list(self)

    def so_far(self) -> "Instructions":
        """These, without any that the machine runs later."""
        own = Instructions(self.plans, self.memory)
        own.records = self.records.copy()
        return own

    def run(self, records: Iterable[Record], memory: Memory) -> None:
        """Do to some memory what some of its records did to the machine's."""
        plans = self.plans
        for record in records:
            if not (record.allocations and record.is_simulated):
                continue
            plan = plans.get(record.call) or plans[record.call]  # `get` is the quicker
            if plan.has_moves:
                stores = [memory[each.place] for each in record.allocations]
                bases = _bases(plan, record)
                case = plan.only_case or plan.case(bases)
                executor = case.executor or plan.executor(case, bases)
                apply(executor.prepare(stores, bases, record.scalar)[0])

    def table(self) -> Table:
        rows = [
            (
                *map(str, (each.index, each.core, each.pipe, each)),
                *(f"{each.bytes_moved(None, kind):,}" for kind in ("read", "write")),
                _lines_text(each.location),
            )
            for each in self[:MAX_TABLE_ROWS]
        ]
        header = ("#", tr("Core"), tr("Pipe"), tr("Call"), tr("Bytes read"), tr("Bytes written"))
        title = counted(len(self), "instruction")
        return Table(title, (*header, tr("Line")), rows, rest_note(len(self)))


def _lines_text(location: Location) -> str:
    """'3 < 12' is line 3, in a function that line 12 called."""
    callers = (line for line in location.callers if not line.is_built_in)
    return " < ".join(str(line.number) for line in (location.line, *callers))
