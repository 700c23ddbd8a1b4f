"""`broadcast_to` and `add_with_broadcast`: from arrays to a finished run."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from math import prod
from typing import Any, TypedDict, Unpack

import numpy as np
from numpy.typing import ArrayLike

from explorer.engine.dtypes import DTYPES, Array, DType, as_elements, element_type
from explorer.engine.limits import MAX_CORES, MAX_INSTRUCTIONS
from explorer.engine.tensor import Tensor
from explorer.errors import ExplorerError, fold, integer, unknown
from explorer.hardware.lookup import ArchName, get_arch
from explorer.kernels.broadcast.axes import Shape, as_shape, common_shape
from explorer.kernels.broadcast.kernel import Placement
from explorer.kernels.broadcast.launch import check_size, count_instructions, launch
from explorer.kernels.broadcast.log import read_tiling_log
from explorer.kernels.broadcast.tiler import broadcast_tiling
from explorer.kernels.broadcast.tiling import FACTORS, Tiling, from_atvc
from explorer.machine import Machine
from explorer.messages import tr, tr_in
from explorer.progress import Meter, Progress
from explorer.text import Table, Tabular, counted, size_text
from explorer.trace.trace import Trace

MAX_OUTPUT_BYTES = 2**29


class Options(TypedDict, total=False):
    """What both operations take. docs/broadcast.md explains each."""

    cores: int | None
    ub_bytes: int | None
    n_buffers: int | None
    tiling: Tiling | Mapping[str, Any] | str | os.PathLike[str] | None
    launch_cores: int | None
    strict: bool
    sync: str
    progress: Progress
    most_instructions: int | None


@dataclass(frozen=True, repr=False)
class BroadcastRun(Tabular):
    """`result` is the output's tensor in GM, for `trace.origin`."""

    op: str
    trace: Trace
    tiling: Tiling
    result: Tensor
    placements: tuple[Placement, ...]

    @property
    def output(self) -> Array:
        """The simulated bytes of GM themselves, read-only."""
        values = self.result.view_in(self.trace.memory)
        values.flags.writeable = False
        return values

    @property
    def beyond_atvc(self) -> tuple[str, ...]:
        """Why ATVC itself would not run this. It is empty if ATVC would."""
        return self.tiling.beyond_atvc

    def table(self) -> Table:
        trace, t, findings = self.trace, self.tiling, self.trace.findings
        row = (
            *(f"{t.A2:,} × {t.B2:,}", str(t.coreNum), f"{trace.peak('UB'):,}"),
            *(f"{trace.bytes_moved('GM', kind):,}" for kind in ("read", "write")),
        )
        title = tr(
            "{op} to {shape} on {arch}: {instructions}, {findings}",
            op=self.op,
            shape=self.result.shape,
            arch=trace.arch.name,
            instructions=counted(len(trace.instructions), "instruction"),
            findings=findings.summary(),
        )
        traffic = (tr("GM bytes read"), tr("GM bytes written"))
        header = (tr("Tile, A2 × B2"), tr_in("count", "Cores"), tr("UB bytes per core"), *traffic)
        notes = [*t.notes[1:], *t.beyond_atvc_notes(), *map(str, findings[:5])]
        return Table(title, header, [row], notes)


def broadcast_to(
    x: ArrayLike, shape: Any, arch: ArchName = "A2A3", **options: Unpack[Options]
) -> BroadcastRun:
    """Broadcast `x` to `shape` with ATVC's tiling and kernel.

    The options are cores, ub_bytes, n_buffers, tiling, launch_cores, strict, sync and progress.
    """
    return _run("broadcast_to", _operand("x", x), None, as_shape("shape", shape), arch, options)


def add_with_broadcast(
    x: ArrayLike, y: ArrayLike, arch: ArchName = "A2A3", **options: Unpack[Options]
) -> BroadcastRun:
    """x + y, with x broadcast tile by tile in UB. The options are those of `broadcast_to`."""
    first = _operand("x", x, getattr(y, "dtype", None))
    second = _operand("y", y, getattr(x, "dtype", None))
    if first.dtype != second.dtype:
        raise ExplorerError(
            tr(
                "x is {x_type} and y is {y_type}; Add needs one type.",
                x_type=first.dtype.name,
                y_type=second.dtype.name,
            )
        )
    shape = common_shape(
        as_shape(tr("x's shape"), first.shape), as_shape(tr("y's shape"), second.shape)
    )
    if second.size < first.size:
        first, second = second, first
    return _run("add_with_broadcast", first, second, shape, arch, options)


def _operand(argument: str, values: ArrayLike, dtype: DType | None = None) -> Array:
    """An array as it is. Python's own numbers take the other operand's type, or else 32 bits."""
    if isinstance(values, np.ndarray | np.generic):
        element_type(values.dtype.name)
        return np.asarray(values)
    given = as_elements(argument, values)
    return as_elements(
        argument, given, dtype or DTYPES["float32" if given.dtype.kind == "f" else "int32"]
    )


def _run(
    op: str, x: Array, y: Array | None, shape: Shape, arch: ArchName, options: Options
) -> BroadcastRun:
    for name in options.keys() - Options.__annotations__.keys():
        raise unknown(tr("option"), name, Options.__annotations__)
    dtype, ub_bytes = element_type(x.dtype.name), options.get("ub_bytes")
    tiling = _tiling(op, x.shape, shape, dtype, arch, options)
    if prod(shape) * dtype.itemsize > MAX_OUTPUT_BYTES:
        raise ExplorerError(
            tr(
                "The output would take {nbytes:,} bytes, and the limit is {limit}. "
                "broadcast_tiling alone answers for any size.",
                nbytes=prod(shape) * dtype.itemsize,
                limit=size_text(MAX_OUTPUT_BYTES),
            )
        )
    launch_cores = options.get("launch_cores")
    cores = tiling.coreNum if launch_cores is None else integer("launch_cores", launch_cores, 1)
    cores = integer(tr("the number of cores launched"), cores, 0, MAX_CORES)
    instructions = count_instructions(tiling, cores, dtype.itemsize, y is not None)

    first_pass = None
    if y is not None and y.size != prod(shape) != 0:
        first_pass = broadcast_tiling(
            y.shape, shape, dtype, arch, cores=options.get("cores"), ub_bytes=ub_bytes
        )
        instructions += count_instructions(first_pass, first_pass.coreNum, dtype.itemsize, False)
        reason = tr(
            "ATVC broadcasts one operand, so a launch of its own first broadcasts the other in GM."
        )
        tiling = replace(tiling, beyond_atvc=(*tiling.beyond_atvc, reason))
        first_pass = replace(first_pass, beyond_atvc=(reason,))
    most = options.get("most_instructions")
    most = MAX_INSTRUCTIONS if most is None else integer("most_instructions", most, least=0)
    check_size(instructions, min(most, MAX_INSTRUCTIONS))

    chip = get_arch(arch) if ub_bytes is None else get_arch(arch, UB=ub_bytes)
    machine_cores = max(cores, first_pass.coreNum if first_pass else 1)
    m = Machine(chip, options.get("strict", True), options.get("sync", "auto"), machine_cores)
    meter = Meter(op, instructions, options.get("progress"), tr_in("unit", "instructions"))
    with meter:
        source, addend = m.gm("x", x), None if y is None else m.gm("y", y)
        if first_pass and addend is not None:
            addend = _expanded(m, first_pass, addend, shape, meter.update)
        z = m.gm("z", shape=shape, dtype=dtype)
        placements, _ = launch(m, tiling, (source, addend, z), cores, meter.update)
    return BroadcastRun(op, m.trace, tiling, z, tuple(placements))


def _expanded(
    m: Machine, tiling: Tiling, y: Tensor, shape: Shape, on_progress: Callable[[int], None]
) -> Tensor:
    """`y` at full size in GM, from a launch that has ended and given its UB back."""
    whole = m.gm("y_full", shape=shape, dtype=y.dtype)
    _, slots = launch(m, tiling, (y, None, whole), tiling.coreNum, on_progress)
    for slot in slots:
        m.core(slot.core).free(slot)
    for core in range(tiling.coreNum):
        m.core(core).pipe_barrier("ALL")
    m.trace.core_order.launch_edges.append(len(m.trace.instructions))
    return whole


def _tiling(
    op: str, shape_in: Shape, shape: Shape, dtype: DType, arch: ArchName, options: Options
) -> Tiling:
    """The tiler's own, or the user's: some factors to work around, or every field as it stands."""
    given = options.get("tiling")
    budget = (options.get("cores"), options.get("ub_bytes"), options.get("n_buffers"))
    if given is None or (
        isinstance(given, Mapping) and set(map(fold, given)) <= set(map(fold, FACTORS))
    ):
        return broadcast_tiling(shape_in, shape, dtype, arch, op, *budget, **(given or {}))
    if not isinstance(given, Tiling):
        given = from_atvc(given) if isinstance(given, Mapping) else read_tiling_log(given)
    own = broadcast_tiling(shape_in, shape, dtype, arch, op, *budget)
    if replace(given.axes, outer=own.axes.outer) != own.axes:
        fields = given.to_atvc()
        raise ExplorerError(
            tr(
                "The tiling is for {tiled_in} → {tiled_out}, but this broadcast is {shape_in} → "
                "{shape_out}.",
                tiled_in=str(fields["shape"]),
                tiled_out=str(fields["dstShape"]),
                shape_in=str(list(shape_in)),
                shape_out=str(list(shape)),
            )
        )
    grids = max(min(given.coreNum // max(given.A0 * given.B0, 1), own.axes.batches), 1)
    return replace(given, axes=own.axes, batch_cores=grids, beyond_atvc=own.beyond_atvc)
