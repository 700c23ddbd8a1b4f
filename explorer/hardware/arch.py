"""One architecture: its buffers, its paths and the rules of its instructions."""

from collections import deque
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

from explorer.hardware.banks import Banks
from explorer.hardware.buffers import ON_CHIP, PURPOSE, buffer_name
from explorer.hardware.cube import CubeRules
from explorer.hardware.paths import DataPath, Support
from explorer.hardware.rates import Rates
from explorer.hardware.vector import UNKNOWN_VECTOR, SyncRules, VectorRules
from explorer.messages import Message, tr, tr_noop
from explorer.text import Table, Tabular, listed, size_text

_SIZE_BY_STATUS = {
    "": "{size}",
    "unconfirmed": tr_noop("{size} (unconfirmed)"),
    "overridden": tr_noop("{size} (overridden)"),
}


class Buffer(NamedTuple):
    """The figures of one on-chip buffer. None means unknown; a capacity of 0 means absent."""

    name: str
    capacity_bytes: int | None
    alignment_bytes: int | None
    reserved_bytes: int = 0
    status: Literal["", "unconfirmed", "overridden"] = ""


class BrcbRules(NamedTuple):
    """How Brcb differs from one architecture to the next."""

    dtypes: tuple[str, ...]
    zero_stride_is_one: bool = True  # otherwise all eight blocks of a repeat coincide
    emulated: bool = False  # built from a transpose through scratch memory
    unconfirmed: tuple[str, ...] = ()  # the cases that no source confirms


@dataclass(frozen=True, repr=False)
class Arch(Tabular):
    """An architecture. `get_arch` finds one by name."""

    name: str
    npu_arch: int
    impl: str
    products: str = field(compare=False)
    buffers: tuple[Buffer, ...]
    paths: tuple[DataPath, ...] = field(hash=False)
    brcb: BrcbRules | None
    vector: VectorRules = field(default=UNKNOWN_VECTOR, hash=False)
    cube: CubeRules = field(default_factory=CubeRules)
    sync: SyncRules = field(default_factory=SyncRules)
    banks: Banks | None = None
    rates: Rates | None = field(default=None, hash=False)
    copy_pad: Support = "unknown"
    copy_pad_steps_back: bool = False  # whether DataCopyPad takes a negative gap in GM
    copy_pad_fills_with_value: bool = False  # whether isPad counts even with no padding asked for
    has_pad_register: bool = False  # which SetPadValue sets
    reserve_users: tuple[str, ...] = ()  # the calls that need the scratch in reserved UB
    asc_ub_bytes: int | None = None  # ASC_UB_SIZE, which tilers plan for; None if it is all of UB
    stack_reserve_bytes: int = 0  # how far the library's stack reaches into reserved UB
    cores: int | None = None  # vector cores
    cube_cores: int | None = None
    empty_copy_documented: bool = False
    spellings: str = ""  # a regular expression over folded names, less the word "ascend"
    notes: tuple[str, ...] = field(default=(), compare=False)
    reserve_note: str = field(default="", compare=False)  # about the part of UB that is reserved

    def buffer(self, name: str) -> Buffer:
        return self.buffers[ON_CHIP.index(buffer_name(name, ON_CHIP))]

    def capacity(self, buffer: str) -> int | None:
        """The buffer's size in bytes: 0 if it is absent, None if no source gives it."""
        return None if buffer_name(buffer) == "GM" else self.buffer(buffer).capacity_bytes

    def usable(self, buffer: str) -> int | None:
        """The bytes left to a kernel once the toolchain has taken its reserve."""
        capacity = self.capacity(buffer)
        return None if capacity is None else capacity - self.buffer(buffer).reserved_bytes

    def stack_bytes(self, start: int) -> int:
        """The size of the stack, which is the UB that library calls may use from `start` on."""
        end = (self.usable("UB") or 0) + self.stack_reserve_bytes
        return max(min(end, self.capacity("UB") or 0) - start, 0)

    def alignment(self, buffer: str) -> int | None:
        """The boundary in bytes on which a tensor starts, or None where none is given."""
        return self._alignments.get(buffer_name(buffer))

    @cached_property
    def _alignments(self) -> dict[str, int | None]:
        return {buffer.name: buffer.alignment_bytes for buffer in self.buffers}

    @cached_property
    def _path_between(self) -> dict[tuple[str, str], DataPath]:
        present = {"GM"} | {b.name for b in self.buffers if b.capacity_bytes != 0}
        return {(p.source, p.target): p for p in self.paths if {p.source, p.target} <= present}

    def path(self, source: str, target: str) -> DataPath | None:
        """The direct path between two buffers, if there is one."""
        return self._path_between.get((buffer_name(source), buffer_name(target)))

    def route(self, source: str, target: str) -> list[DataPath] | None:
        """The shortest chain of copies from one buffer to another, if there is one."""
        source, target = buffer_name(source), buffer_name(target)
        copies = [path for path in self._path_between.values() if path.carrier != "Mmad"]
        frontier: deque[tuple[str, list[DataPath]]] = deque([(source, [])])
        seen = {source}
        while frontier:
            here, route = frontier.popleft()
            for path in copies:
                if path.source == here and path.target == target:
                    return [*route, path]
                if path.source == here and path.target not in seen:
                    seen.add(path.target)
                    frontier.append((path.target, [*route, path]))
        return None

    def cores_text(self) -> str:
        if self.cores is None:
            return tr("core count unknown")
        return tr("{cube} cube and {vector} vector cores", cube=self.cube_cores, vector=self.cores)

    def table(self) -> Table:
        name = f"{self.name} (__NPU_ARCH__ {self.npu_arch}, {self.impl})"
        title = tr(
            "{name}: {products}; {cores}",
            name=name,
            products=self.products,
            cores=self.cores_text(),
        )
        sizes = (tr("Capacity"), tr("Bytes"), tr("Usable"))
        header = (tr("Buffer"), *sizes, tr("Alignment"), tr("Sends to"), tr("Holds"))
        from_gm = tr("GM sends to {buffers}.", buffers=self._targets_text("GM"))
        notes = filter(None, (from_gm, *self._path_note(), self.reserve_note, *self.notes))
        return Table(title, header, [self._row(buffer) for buffer in self.buffers], list(notes))

    def _row(self, buffer: Buffer) -> tuple[str, ...]:
        name, capacity = buffer.name, buffer.capacity_bytes
        if capacity == 0:
            return (name, tr("absent"), "0", "0", "-", "-", PURPOSE[name])
        alignment = f"{buffer.alignment_bytes} B" if buffer.alignment_bytes else tr("unknown")
        sizes: tuple[str, ...] = (tr("unknown"),) * 3
        if capacity is not None:
            rounded = Message(_SIZE_BY_STATUS[buffer.status], {"size": size_text(capacity)})
            sizes = (rounded, f"{capacity:,}", f"{self.usable(name):,}")
        return (name, *sizes, alignment, self._targets_text(name), PURPOSE[name])

    def _targets_text(self, source: str) -> str:
        paths = [path for path in self._path_between.values() if path.source == source]
        targets = [path.target + ("" if path.confirmed else "?") for path in paths]
        return listed(targets) if targets else "-"

    def _path_note(self) -> list[str]:
        confirmed = all(path.confirmed for path in self._path_between.values())
        return [] if confirmed else [tr("A path marked ? is unconfirmed.")]
