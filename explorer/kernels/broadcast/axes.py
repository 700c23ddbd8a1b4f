"""A broadcast, as ATVC's two axes: A, which the input has, and B, along which it repeats."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, product
from math import prod
from typing import Any

import numpy as np

from explorer.errors import ExplorerError, integer
from explorer.messages import tr

MAX_AXES = 8
AB, BA = 11, 20  # ATVC's patternID for a column that is widened, and for a row that is stacked

Shape = tuple[int, ...]
Group = tuple[str, int]  # "A" or "B", and the product of some neighbouring axes of that kind


def as_shape(argument: str, shape: Any) -> Shape:
    """A shape from a number, a sequence, or text such as '4096 x 1' or '[4096, 1]'."""
    if isinstance(shape, str):
        parts = [part for part in re.split(r"(?i)[\s,;x×*()\[\]{}\uff0c]+", shape) if part]
        if not all(part.isdecimal() and len(part) < 20 for part in parts):
            raise ExplorerError(
                tr(
                    "{argument} must be sizes such as '100, 1', not {shape}.",
                    argument=argument,
                    shape=repr(shape[:80]),
                )
            )
        shape = [int(part) for part in parts]
    if isinstance(shape, np.ndarray):
        shape = shape.tolist()
    sizes = shape if isinstance(shape, tuple | list) else (shape,)
    if len(sizes) > MAX_AXES:
        raise ExplorerError(
            tr(
                "{argument} has {count} axes, and the limit is {limit}.",
                argument=argument,
                count=len(sizes),
                limit=MAX_AXES,
            )
        )
    return tuple(
        integer(tr("each size in {argument}", argument=argument), size, least=0) for size in sizes
    )


@dataclass(frozen=True)
class Axes:
    """The last two groups are `a` and `b`. Any before them make a batch of such broadcasts."""

    a: int
    b: int
    pattern: int
    outer: tuple[Group, ...] = ()

    @property
    def batches(self) -> int:
        return prod(size for _, size in self.outer)

    @property
    def rows_and_columns(self) -> tuple[int, int]:
        return self.oriented(self.a, self.b)

    def oriented(self, along_a: Any, along_b: Any) -> tuple[Any, Any]:
        """Two things, in the order of the output's axes."""
        return (along_a, along_b) if self.pattern == AB else (along_b, along_a)

    def input_offsets(self) -> Iterator[int]:
        """Where each batch's input starts, in elements."""
        strides, stride = [], self.a
        for kind, size in reversed(self.outer):
            strides.append([index * stride * (kind == "A") for index in range(size)])
            stride *= size if kind == "A" else 1
        return map(sum, product(*reversed(strides)))


def find_axes(shape_in: Shape, shape_out: Shape) -> tuple[Axes, list[str]]:
    """The axes of a broadcast, and the ways in which it goes beyond ATVC."""
    kinds = _kinds(shape_in, shape_out)
    beyond: list[str] = []
    if len(shape_in) != len(shape_out):
        beyond.append(
            tr(
                "ATVC needs equal ranks, not {rank_in} and {rank_out}.",
                rank_in=len(shape_in),
                rank_out=len(shape_out),
            )
        )
    if 0 in shape_out:
        return Axes(0, 0, AB), [*beyond, tr("ATVC refuses an empty tensor.")]
    count = len(_merged(kinds))
    if count != 2:
        beyond.append(
            tr(
                "ATVC needs exactly two groups of axes, one kept and one broadcast, not {count}.",
                count=count,
            )
        )
    # ATVC counts an axis of 1 as a group. Leaving it out gives the same elements with less work.
    groups = _merged([group for group in kinds if group[1] != 1] if count != 2 else kinds)
    if len(groups) < 2:
        kind, size = groups[0] if groups else ("A", 1)
        groups = [("A" if kind == "B" else "B", 1), (kind, size)]
    sizes = dict(groups[-2:])
    return Axes(
        sizes["A"], sizes["B"], AB if groups[-1][0] == "B" else BA, tuple(groups[:-2])
    ), beyond


def _kinds(shape_in: Shape, shape_out: Shape) -> list[Group]:
    missing = len(shape_out) - len(shape_in)
    if missing < 0:
        raise ExplorerError(
            tr(
                "{shape_in} does not broadcast to {shape_out}: the output has nothing for its axis "
                "0.",
                shape_in=shape_in,
                shape_out=shape_out,
            )
        )
    kinds = []
    for axis, (size, target) in enumerate(zip((1,) * missing + shape_in, shape_out, strict=True)):
        if size not in (1, target):
            raise ExplorerError(
                tr(
                    "{shape_in} does not broadcast to {shape_out}: axis {axis} of the output is "
                    "{target:,}, so the input's must be {target:,} or 1, not {size:,}.",
                    shape_in=shape_in,
                    shape_out=shape_out,
                    axis=axis,
                    target=target,
                    size=size,
                )
            )
        kinds.append(("A" if size == target else "B", target))
    return kinds


def _merged(kinds: list[Group]) -> list[Group]:
    return [(kind, prod(size for _, size in run)) for kind, run in groupby(kinds, lambda g: g[0])]


def common_shape(first: Shape, second: Shape) -> Shape:
    """The shape to which both broadcast."""
    rank = max(len(first), len(second))
    pairs = list(
        zip(*((1,) * (rank - len(shape)) + shape for shape in (first, second)), strict=True)
    )
    for axis, (one, other) in enumerate(pairs):
        if one != other and 1 not in (one, other):
            raise ExplorerError(
                tr(
                    "{first} and {second} do not broadcast: on axis {axis} of the result they are "
                    "{one:,} and {other:,}, and neither is 1.",
                    first=first,
                    second=second,
                    axis=axis,
                    one=one,
                    other=other,
                )
            )
    return tuple(other if one == 1 else one for one, other in pairs)
