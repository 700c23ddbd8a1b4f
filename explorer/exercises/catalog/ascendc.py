"""Exercises that are answered with a kernel in C++."""

from explorer.engine.allocator import ceil_div
from explorer.exercises.task import Budget, Case, Exercise, Inputs
from explorer.messages import tr


def doubled(inputs: Inputs, count: int) -> Case:
    x = inputs.distinct(count)
    return Case({"x": x}, {"y": 2 * x}, {"count": count}, Budget(ub_bytes=2 * x.nbytes))


def shifted_rows(inputs: Inputs, rows: int) -> Case:
    x, bias = inputs.small(rows, 64), inputs.distinct(rows)
    budget = Budget(gm_read_bytes=x.nbytes + bias.nbytes)
    return Case({"x": x, "bias": bias}, {"y": x + bias[:, None]}, {"rows": rows}, budget)


def negated_on_cores(inputs: Inputs, count: int, cores: int) -> Case:
    x = inputs.distinct(count)
    budget = Budget(1024, x.nbytes, core_write_bytes=x.itemsize * ceil_div(count, cores))
    return Case({"x": x}, {"y": -x}, {"count": count}, budget, cores=cores)


EXERCISES = [
    Exercise(
        name="cpp-double",
        lesson=10,
        language="ascendc",
        sync="compiler",
        task=tr("Compute `y = 2 * x` in one tile, which passes through two queues."),
        make=doubled,
        sizes=[(16,), (64,)],
        advice={"bounds": tr("InitBuffer counts bytes, but DataCopy and Muls count elements.")},
        hints=[
            tr("`InitBuffer` takes the size of each buffer in bytes."),
            tr("`Muls(dst, src, scalar, count)` needs a scalar of the tensor's type: `2.0f`."),
        ],
    ),
    Exercise(
        name="cpp-row-bias",
        lesson=10,
        level="medium",
        language="ascendc",
        sync="compiler",
        task=tr(
            "Add its own element of `bias` to each row of `x`. There are no queues here, so set "
            "the flags yourself."
        ),
        make=shifted_rows,
        sizes=[(8,), (12,), (3,)],
        needs=("Brcb",),
        hints=[
            tr("In C++, `rows / 8` rounds down, and Brcb then misses the last rows."),
            tr("`blocks` has a block stride of 0, and a repeat stride of 1."),
            tr("V must wait for MTE2 before Brcb, and MTE3 for V after Add."),
        ],
    ),
    Exercise(
        name="cpp-share-the-work",
        lesson=10,
        level="hard",
        language="ascendc",
        sync="compiler",
        task=tr(
            "Compute `y = -x`. The cores share the elements evenly, and a share may be neither "
            "whole blocks nor small enough for one tile."
        ),
        make=negated_on_cores,
        sizes=[(64, 2), (1001, 3), (5, 4)],
        hints=[
            tr(
                "A share is `count / GetBlockNum()`, rounded up. The last cores may get less, or "
                "nothing."
            ),
            tr("Two queues with one buffer of 128 floats each fill the budget."),
            tr("DataCopyPad moves any number of bytes, so use it in both directions."),
        ],
    ),
]
