"""Naming the tensors that an overrun lands in."""

from collections.abc import Sequence
from dataclasses import replace

from explorer.engine.moves import Move
from explorer.engine.overlap import shared
from explorer.engine.pattern import Pattern
from explorer.engine.tensor import Tensor
from explorer.messages import sentences, tr
from explorer.text import listed
from explorer.trace.findings import Finding
from explorer.trace.lifetimes import live_at
from explorer.trace.trace import Trace

MAX_NEIGHBOURS_NAMED = 3


def with_neighbours(
    finding: Finding, tensor: Tensor, moves: Sequence[Move], trace: Trace
) -> Finding:
    """A finding on bytes past the end of `tensor`, with the tensors that the moves touch there."""
    own = tensor.allocation
    patterns = [o.pattern for move in moves for o in move.operands if o.tensor is tensor]
    names = [
        each.name
        for each in sorted(
            live_at(trace.lifetimes, len(trace.instructions)), key=lambda a: a.address
        )
        if each.place == own.place and each.end > (start := max(each.address, own.end))
        if any(shared(pattern, Pattern(start, each.end - start)) for pattern in patterns)
    ]
    if len(names) > MAX_NEIGHBOURS_NAMED:
        rest = len(names) - MAX_NEIGHBOURS_NAMED + 1
        names[-rest:] = [tr("{count:,} more", count=rest)]
    if not names:
        return finding
    lands = tr("It runs into {tensors}.", tensors=listed(names))
    return replace(finding, message=sentences(finding.message, lands))
