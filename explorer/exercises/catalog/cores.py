"""Exercises on many cores: sharing rows, atomic stores and waiting for each other."""

from explorer.engine.allocator import ceil_div
from explorer.exercises.task import Budget, Case, Exercise, Inputs
from explorer.messages import tr

WIDTH = 64
ROW_BYTES = 4 * WIDTH
STOP_AT_THE_LAST_ROW = tr("The last cores get fewer rows, or none. No share may go past rows.")


def doubled_rows(inputs: Inputs, rows: int, cores: int) -> Case:
    x = inputs.distinct(rows, WIDTH)
    budget = Budget(gm_read_bytes=x.nbytes, core_write_bytes=ROW_BYTES * ceil_div(rows, cores))
    return Case({"x": x}, {"y": 2 * x}, {"rows": rows}, budget, cores=cores)


def column_sums(inputs: Inputs, rows: int, cores: int) -> Case:
    """An atomic store reads what it adds to, so a core may read twice its share."""
    x = inputs.distinct(rows, WIDTH)
    budget = Budget(core_read_bytes=2 * ROW_BYTES * ceil_div(rows, cores))
    return Case({"x": x}, {"y": x.sum(axis=0)}, {"rows": rows}, budget, cores=cores)


def below_the_peaks(inputs: Inputs, rows: int, cores: int) -> Case:
    """A core may read its share twice, and a row from every core."""
    x = inputs.distinct(rows, WIDTH)
    budget = Budget(core_read_bytes=ROW_BYTES * (2 * ceil_div(rows, cores) + cores))
    return Case({"x": x}, {"y": x - x.max(axis=0)}, {"rows": rows}, budget, cores=cores)


EXERCISES = [
    Exercise(
        name="mind-the-tail",
        lesson=11,
        task=tr(
            "Compute `y = 2 * x`. Each row has 64 elements. Every row belongs to one core, and no "
            "core has more rows than it must."
        ),
        make=doubled_rows,
        sizes=[(10, 4), (5, 4), (16, 4), (50, 8)],
        advice={"bounds": STOP_AT_THE_LAST_ROW},
        hints=[
            tr("With 10 rows on 4 cores, the shares are 3, 3, 3 and 1. What are they with 5 rows?"),
            tr("Round the share up, and end it at `min(first + share, rows)`."),
        ],
    ),
    Exercise(
        name="sum-the-columns",
        lesson=11,
        level="medium",
        task=tr(
            "Make `y` the sum of the rows of `x`. Each core adds its own rows to `y`, which holds "
            "no values at first."
        ),
        make=column_sums,
        sizes=[(10, 4), (5, 4), (50, 8)],
        needs=("SetAtomicAdd",),
        advice={
            "bounds": STOP_AT_THE_LAST_ROW,
            "uninitialized": tr("An atomic store adds to what is there. Fill y with zeros first."),
        },
        hints=[
            tr("What does the first atomic store add to?"),
            tr("Let one core call `init_global_memory(y, 64, 0)`. No core may add before that."),
            tr(
                "Every core calls `sync_all()` after the zeros, and `set_atomic_none()` at its end."
            ),
        ],
    ),
    Exercise(
        name="subtract-the-peaks",
        lesson=11,
        level="hard",
        task=tr(
            "From each element of `x`, which is positive, subtract the largest of its column. No "
            "core may read all of `x`, so the cores must tell each other what they found. `m.gm` "
            "gives you a workspace."
        ),
        make=below_the_peaks,
        sizes=[(18, 4), (5, 4), (50, 8)],
        advice={"bounds": STOP_AT_THE_LAST_ROW},
        hints=[
            tr("Each core can find the peaks of its own rows, with `max`. Who needs to see them?"),
            tr("Give each core a row of the workspace. After `sync_all()`, it reads all of them."),
            tr("A core with no rows stores zeros, and must still reach `sync_all()`."),
        ],
    ),
]
