"""Exercises on one value for each row, and on the order of pipes."""

from explorer.engine.allocator import ceil_div
from explorer.exercises.task import Budget, Case, Exercise, Inputs, in_ub
from explorer.messages import tr


def scaled_in_ub(inputs: Inputs, rows: int) -> Case:
    x, scale = inputs.small(rows, 64), inputs.distinct(rows)
    budget, buffers = Budget(instructions=2), in_ub("x", "scale", "y")
    return Case(
        {"x": x, "scale": scale}, {"y": x * scale[:, None]}, {"rows": rows}, budget, buffers
    )


def squared(inputs: Inputs) -> Case:
    x = inputs.small(2, 64)
    return Case({"x": x}, {"y": x * x}, budget=Budget(ub_bytes=256))


def scaled(inputs: Inputs, rows: int, columns: int) -> Case:
    x, scale = inputs.small(rows, columns), inputs.distinct(rows)
    budget = Budget(gm_read_bytes=x.nbytes + scale.nbytes, instructions=4 + ceil_div(columns, 64))
    numbers = {"rows": rows, "columns": columns}
    return Case({"x": x, "scale": scale}, {"y": x * scale[:, None]}, numbers, budget)


EXERCISES = [
    Exercise(
        name="scale-the-rows",
        lesson=4,
        task=tr(
            "Multiply each row of `x` by its own element of `scale`, with one Brcb and one Mul."
        ),
        make=scaled_in_ub,
        sizes=[(8,), (24,)],
        needs=("Brcb",),
        advice={
            "bounds": tr(
                "A repeat of Brcb takes 8 rows. In Mul, blocks must move on by one block for "
                "each row, and not at all within a row."
            )
        },
        hints=[
            tr("The strides are those of `dst`, `src0` and `src1` by block, and then by repeat."),
            tr("A row is one repeat. All 8 of its blocks need the same block of `blocks`."),
            tr("The next row is 8 blocks on in `x` and `y`, but only 1 block on in `blocks`."),
        ],
    ),
    Exercise(
        name="order-the-pipes",
        lesson=4,
        level="medium",
        task=tr("Square both rows of `x` in one tile. Name the flags that put the pipes in order."),
        make=squared,
        sync="flags",
        hints=[
            tr("Copies in run on MTE2, arithmetic on V and copies out on MTE3."),
            tr(
                "A flag is named after the pipe that must finish and the pipe that waits: "
                '`"MTE2_V"`.'
            ),
            tr("The second row may not be loaded until the first has left the tile."),
        ],
    ),
    Exercise(
        name="wide-rows",
        lesson=4,
        level="hard",
        task=tr(
            "Multiply each row of `x` by its own element of `scale`. Now everything starts and "
            "ends in GM, and a row is neither 64 elements nor whole blocks."
        ),
        make=scaled,
        sizes=[(5, 100), (12, 20), (9, 131)],
        needs=("Brcb",),
        hints=[
            tr(
                "Load `x` with DataCopyPad, a row to a burst. Rows are then `P = ceil(columns / "
                "8)` blocks apart."
            ),
            tr(
                "Make one Mul for each 64 columns, with a repeat for each row and strides `(1, 1, "
                "0, P, P, 1)`."
            ),
            tr(
                "The Mul at column `c` starts at `tile[c]`, and its mask is `min(64, columns - c)`."
            ),
        ],
    ),
]
