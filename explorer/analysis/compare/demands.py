"""What a kernel would ask of a Vulkan device: derived from a trace, or stated by hand."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from explorer.analysis.compare.usage import Segment, fullest
from explorer.engine.allocator import round_up
from explorer.engine.dtypes import element_type, type_name
from explorer.engine.tensor import Allocation
from explorer.errors import ExplorerError, choice, fold, integer, switch
from explorer.hardware.vulkan.target import subgroup_bits, subgroup_text
from explorer.messages import Message, tr, tr_noop, tr_plural
from explorer.text import Table, Tabular
from explorer.trace.trace import Trace, trace_of

NO_SHADER = tr("No shader is built or run: demands are only held against limits.")
_SCALAR_PARAMETERS = frozenset({"scalar", "value", "scale"})
_ARGUMENTS = (
    *("types", "buffer_bytes", "shared_bytes", "scalar_arguments"),
    *("subgroup_operations", "warp_barrier"),
)

Sizes = int | Sequence[int] | Mapping[str, int]


@dataclass(init=False, repr=False)
class Demands(Tabular):
    """`buffer_bytes` has the size of each storage buffer, and `shared_bytes` that of each array in
    shared memory. Either is one number, a list, or a dict by name."""

    types: tuple[str, ...]
    buffers: tuple[tuple[str, int], ...]
    shared: tuple[tuple[str, int], ...]
    scalar_arguments: int
    subgroup_operations: int
    warp_barrier: bool

    def __init__(
        self,
        types: object = (),
        buffer_bytes: Sizes = (),
        shared_bytes: Sizes = (),
        scalar_arguments: int = 0,
        subgroup_operations: str | Sequence[str] = (),
        warp_barrier: bool = False,
    ) -> None:
        self.types = tuple(dict.fromkeys(map(_type_name, _several(types))))
        self.buffers = _sizes("buffer_bytes", buffer_bytes, tr_noop("buffer {index}"))
        self.shared = _sizes("shared_bytes", shared_bytes, tr_noop("array {index}"))
        self.scalar_arguments = integer("scalar_arguments", scalar_arguments, 0)
        self.subgroup_operations = subgroup_bits(_several(subgroup_operations))
        is_plain = isinstance(warp_barrier, int | None)
        self.warp_barrier = bool(warp_barrier) if is_plain else switch("warp_barrier", warp_barrier)

    @classmethod
    def of(cls, run: object, **stated: Any) -> "Demands":
        """The demands of a finished run. A keyword replaces what the trace would give."""
        trace = trace_of(run)
        given = {choice(tr("demand"), name, _ARGUMENTS): value for name, value in stated.items()}
        derived: dict[str, Any] = {"types": _types(trace), "scalar_arguments": _scalars(trace)}
        demands = cls(**derived | given)
        # Tensors may share a name, so these two do not pass through a dict.
        if "buffer_bytes" not in given:
            made = (event.allocation for event in trace.lifetimes if event.begins)
            demands.buffers = tuple((a.name, a.nbytes) for a in made if a.place[0] == "GM")
        if "shared_bytes" not in given:
            on_chip = [event for event in trace.lifetimes if event.allocation.place[0] != "GM"]
            demands.shared = shared_arrays(fullest(on_chip, _shared_bytes))
        return demands

    @property
    def shared_bytes(self) -> int:
        return sum(nbytes for _, nbytes in self.shared)

    def shared_segments(self) -> tuple[Segment, ...]:
        """The arrays of shared memory, end to end."""
        segments, end = [], 0
        for name, nbytes in self.shared:
            segments.append(Segment(name, end, end := end + nbytes))
        return tuple(segments)

    def table(self) -> Table:
        largest = max((nbytes for _, nbytes in self.buffers), default=0)
        buffers = tr(
            "{count:,}; the largest has {nbytes:,} bytes", count=len(self.buffers), nbytes=largest
        )
        shared = tr_plural(
            "{nbytes:,} bytes in {count:,} array",
            "{nbytes:,} bytes in {count:,} arrays",
            len(self.shared),
            nbytes=self.shared_bytes,
        )
        rows = [
            (tr("types"), ", ".join(self.types) or tr("none")),
            (tr("storage buffers"), buffers),
            (tr("shared memory"), shared),
            (tr("scalar arguments"), f"{self.scalar_arguments:,}"),
            (tr("subgroup operations"), subgroup_text(self.subgroup_operations)),
        ]
        header = (tr("Demand"), tr("Amount"))
        return Table(tr("Demands on a Vulkan device"), header, rows, [NO_SHADER])


def shared_arrays(tensors: Iterable[Allocation]) -> tuple[tuple[str, int], ...]:
    return tuple((each.name, _shared_bytes(each)) for each in tensors if each.place[0] != "GM")


def _shared_bytes(tensor: Allocation) -> int:
    """TVM rounds each array in shared memory up to a multiple of 4 elements."""
    return round_up(tensor.nbytes, 4 * tensor.dtype.itemsize)


def _types(trace: Trace) -> list[str]:
    """Those of its tensors, in order of declaration, and then those of any views of them."""
    declared = [event.allocation.dtype for event in trace.lifetimes]
    viewed = (
        operand.tensor.dtype
        for instruction in trace.instructions
        for move in instruction.moves
        for operand in move.operands
    )
    return [type_name(dtype) for dtype in dict.fromkeys([*declared, *viewed])]


def _scalars(trace: Trace) -> int:
    """One for each line that hands an instruction a scalar, however often it runs."""
    return len(
        {
            (instruction.line, instruction.name)
            for instruction in trace.instructions
            if not _SCALAR_PARAMETERS.isdisjoint(instruction.params)
        }
    )


def _several(given: object) -> list[Any]:
    if isinstance(given, str):
        return given.replace(",", " ").split()
    return list(given) if isinstance(given, list | tuple | set | frozenset) else [given]


def _type_name(dtype: object) -> str:
    is_bool = fold(getattr(dtype, "__name__", dtype)) == "bool"
    return "bool" if is_bool else type_name(element_type(dtype))


def _sizes(argument: str, sizes: object, name_id: str) -> tuple[tuple[str, int], ...]:
    if isinstance(sizes, str):
        raise ExplorerError(
            tr(
                "{argument} must be numbers of bytes, not {value!r}.",
                argument=argument,
                value=sizes[:60],
            )
        )
    if isinstance(sizes, Mapping):
        return tuple((str(name), integer(argument, nbytes, 0)) for name, nbytes in sizes.items())
    return tuple(
        (Message(name_id, {"index": index}), integer(argument, nbytes, 0))
        for index, nbytes in enumerate(_several(sizes))
    )
