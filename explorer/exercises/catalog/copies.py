"""Exercises on copies: bursts, gaps and their units."""

from explorer.exercises.task import Budget, Case, Exercise, Inputs, in_ub, left_unwritten
from explorer.messages import tr


def middle_blocks(inputs: Inputs) -> Case:
    x = inputs.distinct(4, 40)
    return Case({"x": x}, {"tile": x[:, 8:24]}, {}, Budget(instructions=1), in_ub("tile"))


def last_columns(inputs: Inputs, rows: int, columns: int, width: int) -> Case:
    x, numbers = inputs.distinct(rows, columns), {"rows": rows, "columns": columns, "width": width}
    y = x[:, -width:]
    return Case({"x": x}, {"y": y}, numbers, Budget(gm_read_bytes=y.nbytes, instructions=2))


def framed(inputs: Inputs, rows: int, width: int) -> Case:
    x = inputs.distinct(rows, width, dtype="float16")
    y = left_unwritten((rows + 2, width + 2), x.dtype)
    y[1:-1, 1:-1] = x
    return Case({"x": x}, {"y": y}, {"rows": rows, "width": width}, Budget(instructions=2))


EXERCISES = [
    Exercise(
        name="mind-the-gap",
        lesson=3,
        task=tr("With one DataCopy, bring columns 8 to 23 of every row of `x` into `tile`."),
        make=middle_blocks,
        needs=("DataCopy",),
        advice={
            "bounds": tr(
                "The length and the gaps count blocks of 8 elements. A gap is only what lies "
                "between two bursts, so the length and the gap add up to one row."
            )
        },
        hints=[
            tr("A row of `x` is 5 blocks, and you want 2 of them. The copy starts at `x[8]`."),
            tr("A gap runs from the end of one burst to the start of the next, in blocks."),
            tr("In `tile` the rows touch, so there is no gap between them."),
        ],
    ),
    Exercise(
        name="cut-a-rectangle",
        lesson=3,
        level="medium",
        task=tr("Copy the last `width` columns of `x` to `y`, and read nothing else from GM."),
        make=last_columns,
        sizes=[(4, 14, 5), (5, 20, 11), (3, 33, 16)],
        advice={
            "bounds": tr(
                "Start at the first column that you want. The length and the gap in GM count "
                "bytes, and add up to one row. The gap in UB is 0."
            )
        },
        hints=[
            tr(
                "Make each row a burst of DataCopyPad. An address in GM may be that of any element."
            ),
            tr("The length and the gap in GM are bytes: 4 for each element."),
            tr("UB pads each burst to whole blocks by itself, so the gap there is 0 both ways."),
        ],
    ),
    Exercise(
        name="leave-a-frame",
        lesson=3,
        level="hard",
        task=tr("Put `x` in the middle of `y`, and leave a frame one element thick unwritten."),
        make=framed,
        sizes=[(2, 6), (5, 21), (4, 32)],
        advice={
            "bounds": tr(
                "In GM, the length and the gap count bytes, and add up to one row. In UB, every "
                "row takes whole blocks."
            ),
            "uninitialized": tr(
                "Each row is padded in UB. Use the same bursts on the way in and on the way "
                "out, and the padding stays behind."
            ),
        },
        hints=[
            tr("Load `x` a row to a burst, so that each row starts on a block of UB."),
            tr("A row of `y` has `width + 2` elements. Start one row and one element into it."),
            tr("Between two rows lie 2 elements of the frame, and a `float16` takes 2 bytes."),
        ],
    ),
]
