"""The ways in which a trace can be outside the model."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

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
    if any(each.severity == "error" for each in trace.finding_log.findings()):
        message = tr(
            "The program has errors, so this is the time of what ran, as it was written. Mending "
            "it may change the time."
        )
        yield Caveat("errors", message)
    if (share := _share_read_again(workload)) >= MIN_SHARE_READ_AGAIN:
        message = tr(
            "Outside the model: {share:.0%} of the bytes from GM are read again. A device may find "
            "them in its L2 cache, and be up to 3 times faster.",
            share=share,
        )
        yield Caveat("l2", message)
    if names := dict.fromkeys(each.plan.name for each in workload.calls if not each.meter.has_rate):
        message = tr(
            "Outside the model: there is no known rate for {names}, as used here on {arch}. The "
            "least possible time is counted.",
            names=listed(names),
            arch=trace.arch.name,
        )
        yield Caveat("no-rate", message)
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
    """At least this share. The distinct bytes are no more than the copies' spans hold."""
    total = sum(meter.nbytes for meter, _ in workload.gm_reads)
    distinct = {each.shifted(at) for meter, at in set(workload.gm_reads) for each in meter.patterns}
    if not total:
        return 0.0
    spans = merged(*np.array([(each.base, each.reach) for each in distinct]).T)
    spanned = int((spans.ends - spans.starts).sum())
    return 1 - min(spanned, sum(each.nbytes for each in distinct)) / total
