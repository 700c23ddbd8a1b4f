"""The ways in which a trace can be outside the model."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from explorer.analysis.time.shares import cube_cores, working_cores
from explorer.analysis.time.workload import Workload
from explorer.engine.overlap import merged
from explorer.messages import tr
from explorer.text import listed

SHORT_US = 10
MIN_SHARE_READ_AGAIN = 0.05


class Caveat(NamedTuple):
    code: str
    message: str

    def __str__(self) -> str:
        return str(self.message)


def caveats(workload: Workload, duration_us: float, launches: int) -> Iterator[Caveat]:
    trace = workload.trace
    # The check for races between cores takes long and finds only warnings, so it is not asked.
    if trace.unpaired_flags or any(f.severity == "error" for f in trace.finding_log.findings()):
        message = tr(
            "The run has errors, so this is the time of what did run. With them mended, it may "
            "differ."
        )
        yield Caveat("errors", message)
    if (share := _share_read_again(workload)) >= MIN_SHARE_READ_AGAIN:
        message = tr(
            "Outside the model: {share:.0%} of the bytes read from GM were read or written there "
            "before. A device may find them in its L2 cache, and copy them 2 to 3 times faster.",
            share=share,
        )
        yield Caveat("l2", message)
    meters = zip(workload.plans, workload.meters, strict=True)
    if names := dict.fromkeys(plan.name for plan, meter in meters if not meter.has_rate):
        message = tr(
            "Outside the model: there is no known rate for {names}, as used here on {arch}. The "
            "least possible time is counted.",
            names=listed(names),
            arch=trace.arch.name,
        )
        yield Caveat("no-rate", message)
    cores, on_cube = working_cores(workload), cube_cores(workload)
    arch = trace.arch
    if len(cores - on_cube) > (arch.cores or 0) or len(cores & on_cube) > (arch.cube_cores or 0):
        message = tr(
            "Outside the model: {count:,} cores work at once here, but {arch} has {cores}.",
            count=len(cores),
            arch=arch.name,
            cores=arch.cores_text(),
        )
        yield Caveat("cores", message)
    if launches > 1:
        message = tr(
            "This is the last of {count:,} launches. run.traces has each of them.", count=launches
        )
        yield Caveat("launches", message)
    if 0 < duration_us < SHORT_US:
        message = tr(
            "A run this short takes longer on a device, perhaps twice as long: its launch and its "
            "scalar set-up are not counted."
        )
        yield Caveat("short", message)


def _share_read_again(workload: Workload) -> float:
    """At least this share of the bytes from GM were read or written there before."""
    touches, accesses = workload.touches, workload.accesses
    touches = touches.only(
        np.array([each.buffer == "GM" for each in accesses], bool)[touches.access]
    )
    nbytes = np.array([each.shape.nbytes for each in accesses], np.int64)
    if not (total := nbytes[touches.access[~touches.is_write]].sum()):
        return 0.0
    _, firsts, chain = np.unique(touches.chains(), return_index=True, return_inverse=True)
    reads = touches.only(~touches.is_write & ~touches.is_write[firsts][chain])
    # The bytes that are new are no more than the spans hold, nor than the distinct copies move.
    spans = merged(reads.start, reads.end)
    _, once = np.unique(reads.start * len(accesses) + reads.access, return_index=True)
    new = min((spans.ends - spans.starts).sum(), nbytes[reads.access[once]].sum())
    return float(1 - new / total)
