"""`usage`: a table of the on-chip tensors, and of the bytes in each that nothing touches."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from explorer.analysis.space.buffers import BufferSpace, Space
from explorer.analysis.space.tensors import TensorUse
from explorer.errors import ExplorerError, fold, integer, unknown
from explorer.instructions.address_rules import TMP
from explorer.messages import tr
from explorer.text import MAX_TABLE_ROWS, Table, Tabular, address_text, listed
from explorer.trace.record import Record
from explorer.trace.trace import Trace, trace_of

_FIELDS = (
    *("name", "buffer", "core", "address", "nbytes"),
    *("read_bytes", "written_bytes", "touched_bytes", "untouched_bytes"),
)
_WORD = re.compile(r"[A-Z]?[a-z]+\d*|[A-Z]+\d*(?![a-z])")  # inQueueX1 has in, Queue and X1


class UnknownTensorError(ExplorerError, KeyError):
    __str__ = ExplorerError.__str__


def usage(source: object, core: int | None = None) -> "Usage":
    """The on-chip tensors of a trace or a run, on `core` or else on the busiest core.

    `usage(run)["gamma"].untouched_bytes` is how many of its bytes nothing reads or writes.
    `explore` draws the result as a map, and `export` writes it as CSV.
    """
    trace = trace_of(source)
    if core is not None:
        core = integer("core", core, 0, trace.cores - 1)
    space = Space(trace, trace.instructions, trace.lifetimes)
    cores = (space.busiest_cores() or [0]) if core is None else [core]
    return Usage(trace, cores, [each for core in cores for each in space.buffers(core)])


class Usage(Tabular, Mapping[str, TensorUse]):
    """By name. If several buffers have a tensor of one name, the keys are as in "a (L1)"."""

    def __init__(self, trace: Trace, cores: Sequence[int], buffers: Sequence[BufferSpace]) -> None:
        self.trace, self.cores, self._buffers = trace, tuple(cores), buffers
        uses = [use for buffer in buffers for use in buffer.tensors]
        names = Counter(use.name for use in uses)
        self._uses = {
            use.name if names[use.name] == 1 else f"{use.name} ({self._place(use)})": use
            for use in uses
        }
        self._caveats = _caveats(trace)

    def _place(self, use: TensorUse) -> str:
        is_on_both = sum(each.name == use.buffer for each in self._buffers) > 1
        return f"{use.buffer} {use.core}" if is_on_both else use.buffer

    @property
    def core(self) -> int:
        """In a mixed launch this is the vector core, and `cores` has the cube core too."""
        return self.cores[0]

    @property
    def untouched_bytes(self) -> int:
        """In all buffers. A byte that several tensors have counts once."""
        return sum(each.untouched_bytes for each in self._buffers)

    @property
    def summary(self) -> str:
        return waste_summary(list(self.values()))

    def __len__(self) -> int:
        return len(self._uses)

    def __iter__(self) -> Iterator[str]:
        return iter(self._uses)

    def __contains__(self, name: object) -> bool:
        return name in self._uses

    def __getitem__(self, name: str) -> TensorUse:
        """A queue's buffer is "loads.1". A C++ variable finds its queue, as does one word of the
        queue's name: "gamma" finds inQueueGamma."""
        if isinstance(name, str) and name in self._uses:
            return self._uses[name]
        for use in self._uses.values():
            if parts := [part for part in use.parts if part.name == name != use.name]:
                return replace(use, name=name, parts=parts)
        if not self._uses:
            raise UnknownTensorError(self.summary)
        keys = self._keys_like(name)
        if len(keys) == 1:
            return self._uses[keys[0]]
        if keys:
            names = listed(map(repr, keys), "or")
            raise UnknownTensorError(tr("{name} could be {names}.", name=repr(name), names=names))
        raise UnknownTensorError(unknown(tr("on-chip tensor"), name, self._uses).message)

    def _keys_like(self, name: object) -> list[str]:
        """A tensor's own name counts for more than its other names, and those than one word."""
        by_rank: list[list[str]] = [[], [], []]
        for key, use in self._uses.items():
            ranks = ([key, use.name], use.variables, _WORD.findall(use.name))
            for keys, names in zip(by_rank, ranks, strict=True):
                keys += [key] * (fold(name) in map(fold, names))
        return next(filter(None, by_rank), [])

    def table(self) -> Table:
        uses = list(self.values())
        shown = set(sorted(uses, key=lambda use: -use.untouched_bytes)[:MAX_TABLE_ROWS])
        notes = [*map(self._buffer_note, self._buffers), *_stray_notes(self._buffers)]
        if len(shown) < len(uses):
            left_out = len(uses) - len(shown)
            notes.insert(0, tr("Tensors that waste less, not shown: {count:,}.", count=left_out))
        title = self.summary
        if self.trace.cores > 1:
            cores = listed(map(str, self.cores))
            title = tr("Core {core}: {summary}", core=cores, summary=title)
        header = (tr("Tensor"), tr("Address"), tr("Bytes"), tr("Read"), tr("Written"))
        rows = [_row(use) for use in uses if use in shown]
        return Table(title, (*header, tr("Never touched")), rows, notes + self._caveats)

    def _buffer_note(self, buffer: BufferSpace) -> str:
        usable = self.trace.arch.usable(buffer.name)
        return tr(
            "{buffer}: at most {peak:,} bytes allocated, of {usable} usable; {untouched:,} never "
            "touched.",
            buffer=buffer.name,
            peak=buffer.peak_bytes,
            usable=tr("an unknown number") if usable is None else f"{usable:,}",
            untouched=buffer.untouched_bytes,
        )

    def csv_rows(self) -> list[Sequence[object]]:
        rows = [
            (*(getattr(use, each) for each in _FIELDS), len(use.parts), " ".join(use.variables))
            for use in self.values()
        ]
        return [(*_FIELDS, "parts", "variables"), *rows]


def waste_summary(uses: Sequence[TensorUse]) -> str:
    """A sentence on the tensor that wastes most."""
    worst = max(uses, key=lambda use: use.untouched_bytes, default=None)
    if worst is None:
        return tr("No tensor is allocated on chip.")
    return worst.summary if worst.untouched_bytes else tr("Every allocated byte is touched.")


def share_text(part: int, whole: int) -> str:
    """'86%'. Only none is 0%, and only all is 100%."""
    percent = round(100 * part / max(whole, 1))
    if 0 < part < whole and percent in (0, 100):
        return "<1%" if percent == 0 else ">99%"
    return f"{percent}%"


def _row(use: TensorUse) -> Sequence[str]:
    nbytes, untouched, sizes = use.nbytes, use.untouched_bytes, {part.nbytes for part in use.parts}
    is_even = len(use.parts) > 1 and len(sizes) == 1
    return (
        use.name,
        f"{use.buffer} {address_text(use.address)}",
        f"{nbytes:,} ({len(use.parts)} × {sizes.pop():,})" if is_even else f"{nbytes:,}",
        f"{use.read_bytes:,}",
        f"{use.written_bytes:,}",
        f"{untouched:,} ({share_text(untouched, nbytes)})" if untouched else "0",
    )


def _stray_notes(buffers: Sequence[BufferSpace]) -> list[str]:
    return [
        tr(
            "Bytes of {buffer} that are touched outside every tensor, as by a library call's "
            "temporary buffer or an overrun: {nbytes:,}.",
            buffer=each.name,
            nbytes=nbytes,
        )
        for each in buffers
        if (nbytes := each.stray.nbytes)
    ]


def _caveats(trace: Trace) -> list[str]:
    """Why a device may touch bytes that the trace does not."""
    findings, notes = trace.findings, list[str]()
    if any(each.severity == "error" for each in findings):
        notes.append(tr("The run has errors. A call that did not run touched nothing."))
    if any(each.code == "unchecked" for each in findings):
        notes.append(tr("Reads through a raw pointer are not recorded, and so are not counted."))
    if any(map(_has_temporary_buffer, trace.instructions.records)):
        notes.append(
            tr("On a device, a call may use more of its temporary buffer than it does here.")
        )
    return notes


def _has_temporary_buffer(record: Record) -> bool:
    return bool(record.location.library) or any(role == TMP for role, _, _ in record.call.operands)
