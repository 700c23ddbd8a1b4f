"""An estimate in brief, for a cell of a table or a line of a report."""

from collections.abc import Sequence
from typing import NamedTuple

from explorer.analysis.time.caveats import Caveat
from explorer.analysis.time.estimate import Estimate
from explorer.analysis.time.wording import time_text
from explorer.messages import sentences, tr

_OUTSIDE = tr("outside the model")
# By a caveat's code, the weightiest first.
_REMARKS = {
    "errors": tr("has errors"),
    **dict.fromkeys(("l2", "no-rate", "cores"), _OUTSIDE),
    "short": tr("short run"),
}


class Timing(NamedTuple):
    duration_us: float | None  # None if the architecture's rates are unknown
    bottleneck: str | None
    summary: str
    caveats: Sequence[Caveat]

    @property
    def duration_text(self) -> str:
        return time_text(self.duration_us)

    @property
    def remark(self) -> str:
        """A word or two on why it is less sure than usual, if it is."""
        codes = {each.code for each in self.caveats}
        return next((remark for code, remark in _REMARKS.items() if code in codes), "")

    @property
    def text(self) -> str:
        """'12.3 µs', '12.3 µs (outside the model)' or 'unknown'."""
        if not self.remark:
            return self.duration_text
        return tr("{time} ({remark})", time=self.duration_text, remark=self.remark)

    @property
    def headline(self) -> str:
        return tr("Estimated time: {time}.", time=self.text)

    @property
    def explanation(self) -> str:
        """The time, the bottleneck and every caveat."""
        time = tr("Estimated time: {time}.", time=self.duration_text)
        return sentences(time, self.summary, *(each.message for each in self.caveats))


def timing(*estimates: Estimate) -> Timing:
    """Of one launch, or of several in a row: their times add up, and the longest has the say."""
    if unknown := next((each for each in estimates if not each.known), None):
        return Timing(None, None, unknown.summary, ())
    longest = max(estimates, key=lambda each: each.duration_us or 0)
    caveats = {caveat.code: caveat for each in (*estimates, longest) for caveat in each.caveats}
    duration_us = sum(each.duration_us or 0 for each in estimates)
    return Timing(duration_us, longest.bottleneck, longest.summary, tuple(caveats.values()))
