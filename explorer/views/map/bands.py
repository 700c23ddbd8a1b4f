"""The named ranges of addresses that a map shows, each with a line of text at its side."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Literal, NamedTuple

from explorer.analysis.space.buffers import BufferSpace
from explorer.analysis.space.byte_sets import clipped, gaps, of_spans, spans_of
from explorer.analysis.space.tensors import Part
from explorer.engine.allocator import ceil_div
from explorer.engine.limits import MAX_ADDRESS
from explorer.hardware.arch import Arch
from explorer.messages import tr
from explorer.trace.findings import Finding

MAX_BANDS_AT_ONE_ADDRESS = 16
MIN_FREE_SHARE = 0.01  # of a buffer; a smaller gap between tensors gets no line of text


class Band(NamedTuple):
    start: int
    end: int
    kind: Literal["tensor", "stray", "refused", "free", "reserved"]
    name: str
    parts: tuple[Part, ...] = ()  # several only if there are too many to give each a line

    @property
    def nbytes(self) -> int:
        return sum(part.nbytes for part in self.parts) if self.parts else self.end - self.start

    @property
    def untouched_bytes(self) -> int:
        return sum(part.untouched.nbytes for part in self.parts)


def tensor_bands(buffer: BufferSpace) -> list[Band]:
    """By address. A tensor that is freed and made again elsewhere has a band in each place."""
    bands = [
        Band(start, end, "tensor", part.name, (part,))
        for use in buffer.tensors
        for part in use.parts
        for start, end in spans_of(of_spans(extent[:2] for extent in part.lifetimes))
    ]
    bands.sort(key=lambda band: band.start)
    piles = (list(pile) for _, pile in groupby(bands, key=lambda band: band.start))
    return [band for pile in piles for band in joined(pile, MAX_BANDS_AT_ONE_ADDRESS)]


def joined(bands: Sequence[Band], most: int) -> list[Band]:
    """At most this many bands. If need be, neighbours share one."""
    size = max(ceil_div(len(bands), most), 1)
    return [_one_band(bands[first : first + size]) for first in range(0, len(bands), size)]


def _one_band(bands: Sequence[Band]) -> Band:
    parts = tuple(dict.fromkeys(part for band in bands for part in band.parts))
    names = [part.name for part in parts]
    name = tr("{names}", names=names) if len(names) <= 3 else f"{names[0]} +{len(names) - 1}"
    return Band(bands[0].start, max(band.end for band in bands), "tensor", name, parts)


def other_bands(buffer: BufferSpace, arch: Arch, findings: Sequence[Finding]) -> list[Band]:
    """What no tensor has: touched all the same, refused to one, free, or reserved."""
    usable, capacity = arch.usable(buffer.name) or 0, arch.capacity(buffer.name) or 0
    bands = [*_stray(buffer), *_refused(buffer, findings)]
    taken = of_spans([*spans_of(buffer.allocated), *(band[:2] for band in bands)])
    for start, end in spans_of(gaps(taken, 0, usable)):
        if end == usable or end - start >= MIN_FREE_SHARE * usable:
            bands.append(Band(start, end, "free", tr("free")))
    if usable < capacity:
        bands.append(Band(usable, capacity, "reserved", tr("reserved")))
    return bands


def _stray(buffer: BufferSpace) -> Iterator[Band]:
    """A library call's stack and an emulation's scratch have names, but are not allocated."""
    allocated = {event.allocation for event in buffer.events}
    unallocated = [t for t in buffer.accesses.tensors if t not in allocated and not t.queue]
    stray = buffer.stray
    for gap in spans_of(gaps(buffer.allocated, 0, MAX_ADDRESS)) if stray.nbytes else ():
        if (touched := clipped(stray, *gap)).nbytes:
            names = (each.name for each in unallocated if touched.covers(each.address, each.end))
            yield Band(*touched.span, "stray", next(names, tr("no tensor")))


def _refused(buffer: BufferSpace, findings: Sequence[Finding]) -> Iterator[Band]:
    """A strict machine stops at a tensor that does not fit. These are the bytes that it lacks."""
    for each in findings:
        is_here = (each.buffer, each.core) == (buffer.name, buffer.core)
        if is_here and each.code == "capacity" and each.refused and each.nbytes:
            yield Band(each.address, each.address + each.nbytes, "refused", tr("past the end"))
