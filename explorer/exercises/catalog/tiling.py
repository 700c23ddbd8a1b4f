"""Exercises on building a broadcast tile, reusing it, and sharing the work among cores."""

import numpy as np

from explorer.engine.allocator import ceil_div
from explorer.exercises.task import Budget, Case, Exercise, Inputs, in_ub
from explorer.messages import tr


def stacked(inputs: Inputs, rows: int) -> Case:
    x = inputs.distinct(64)
    budget = Budget(ub_bytes=x.nbytes, gm_read_bytes=x.nbytes)
    return Case({"x": x}, {"y": np.tile(x, (rows, 1))}, {"rows": rows}, budget)


def widened(inputs: Inputs, blocks: int) -> Case:
    column = inputs.distinct(8)
    tile = np.repeat(column[:, None], 8 * blocks, axis=1)
    budget, buffers = Budget(instructions=1 + (blocks - 1).bit_length()), in_ub("column", "tile")
    return Case({"column": column}, {"tile": tile}, {"blocks": blocks}, budget, buffers)


def shared_out(inputs: Inputs, rows: int, cores: int) -> Case:
    x = inputs.distinct(rows)
    budget = Budget(gm_read_bytes=x.nbytes, core_write_bytes=32 * ceil_div(rows, cores))
    y = np.repeat(x[:, None], 8, axis=1)
    return Case({"x": x}, {"y": y}, {"rows": rows, "cores": cores}, budget, cores=cores)


EXERCISES = [
    Exercise(
        name="build-once",
        lesson=5,
        task=tr("Make every row of `y` a copy of `x`. You may read `x` from GM only once."),
        make=stacked,
        sizes=[(4,), (11,)],
        hints=[
            tr("A tile stays in UB after it has been copied out."),
            tr("Copy in before the loop, and out inside it. Row `r` starts at `y[64 * r]`."),
        ],
    ),
    Exercise(
        name="keep-doubling",
        lesson=5,
        level="medium",
        task=tr(
            "Fill each row of `tile` with its value from `column`. A row is `blocks` blocks wide, "
            "a power of two. Start every row with one Brcb, then double the filled width with "
            "copies."
        ),
        make=widened,
        sizes=[(8,), (2,), (32,)],
        needs=("Brcb", "DataCopy"),
        advice={
            "bounds": tr(
                "An offset counts elements, 8 to a block. A burst and its gap count blocks, and "
                "add up to one row."
            ),
            "overlap": tr(
                "Brcb's blocks lie a whole row apart. Each copy writes just after the filled "
                "part of every row, and its burst and gap add up to one row."
            ),
            "alignment": tr("An offset counts elements, so multiply the blocks by 8."),
        },
        hints=[
            tr("Brcb's eight blocks must land a whole row apart, which is `blocks` blocks."),
            tr(
                "One DataCopy has a burst for each row, `filled` blocks long, to `tile[8 * "
                "filled]`."
            ),
            tr(
                "From the end of a burst to the start of the next is `blocks - filled`, on both "
                "sides."
            ),
        ],
    ),
    Exercise(
        name="share-the-rows",
        lesson=5,
        level="hard",
        task=tr(
            "Give each value of `x` a row of `y`, and share the rows so that no core has more than "
            "it must. `m.core(k)` has the methods of `m`, and a UB of its own."
        ),
        make=shared_out,
        sizes=[(32, 4), (50, 4), (9, 4)],
        needs=("Brcb",),
        hints=[
            tr(
                "Each core takes a band of `ceil(rows / cores)` rows. The last may get fewer, or "
                "none."
            ),
            tr("Allocate on the core that will use the tensor: `m.core(k).alloc(...)`."),
            tr("A band need not be whole blocks of `x`, so load it with DataCopyPad."),
        ],
    ),
]
