"""Exercises with a budget of estimated time. Each leaves a tenth or more over a good answer."""

import numpy as np

from explorer.exercises.task import Budget, Case, Exercise, Inputs
from explorer.hardware.buffers import KIB
from explorer.messages import tr

WHOLE_BLOCKS = tr("Give a tile a multiple of 8 elements.")


def root_over_next(inputs: Inputs, count: int, time_us: float) -> Case:
    x = inputs.distinct(count)
    budget = Budget(ub_bytes=96 * KIB, time_us=time_us)
    return Case({"x": x}, {"y": np.sqrt(x) / (x + 1)}, {"count": count}, budget)


def weighted_rows(inputs: Inputs, rows: int, time_us: float) -> Case:
    x, gamma = inputs.distinct(rows, 256), inputs.small(256)
    budget = Budget(ub_bytes=13 * KIB, time_us=time_us)
    return Case({"x": x, "gamma": gamma}, {"y": x * gamma}, {"rows": rows}, budget)


def scaled_rows(inputs: Inputs, rows: int, time_us: float) -> Case:
    x, scales = inputs.distinct(rows, 64), inputs.small(rows)
    budget = Budget(ub_bytes=96 * KIB, time_us=time_us)
    return Case({"x": x, "scales": scales}, {"y": x * scales[:, None]}, {"rows": rows}, budget)


EXERCISES = [
    Exercise(
        name="overlap-the-pipes",
        lesson=12,
        task=tr(
            "Compute `y = sqrt(x) / (x + 1)`. Choose the tile and the number of buffers, so that "
            "it keeps to both budgets."
        ),
        make=root_over_next,
        sizes=[(160_000, 17)],
        sync="compiler",
        tolerance=1e-5,
        advice={"truncated": WHOLE_BLOCKS, "alignment": WHOLE_BLOCKS},
        hints=[
            tr("With one buffer, V waits while a tile loads, however large the tile is."),
            tr("Two queues of two buffers hold four tiles. An element takes 4 bytes."),
            tr("Every load has a latency, so take tiles that nearly use up the budget of UB."),
        ],
    ),
    Exercise(
        name="trim-the-waste",
        lesson=12,
        level="medium",
        task=tr(
            "This kernel multiplies each row of `x` by `gamma`. It is right, but takes too much "
            "UB. Bring it within that budget, and keep it within the budget of time."
        ),
        make=weighted_rows,
        sizes=[(256, 14.5)],
        sync="compiler",
        is_repair=True,
        hints=[
            tr("Smaller tiles save room, but cost time. Is any room taken and never used?"),
            tr("Keep the result of `ex.check` as `grade`, and look at `ex.usage(grade)`."),
            tr("`gamma` is one row, and is loaded once. What is left then holds 4 tiles."),
        ],
    ),
    Exercise(
        name="scale-in-time",
        lesson=12,
        level="hard",
        task=tr(
            "Multiply each row of `x` by its own one of `scales`, as in lesson 4. A row has 64 "
            "elements, and `rows` is a multiple of 8. This time `x` does not fit in UB, and there "
            "is a budget of time."
        ),
        make=scaled_rows,
        sizes=[(3000, 15)],
        sync="compiler",
        hints=[
            tr("Take many rows in each tile, and two buffers in each queue."),
            tr("Each copy has a latency. `scales` is small enough to load once, before the loop."),
            tr(
                "For each tile, Brcb gives a block for each row. One `mul` then has a repeat for "
                "each row, with strides `(1, 1, 0, 8, 8, 1)`."
            ),
        ],
    ),
]
