"""Exercises on Brcb: its strides, and the sizes of its operands."""

from collections.abc import Sequence

import numpy as np

from explorer.engine.allocator import round_up
from explorer.exercises.task import Budget, Case, Exercise, Inputs, in_ub, left_unwritten
from explorer.messages import sentences, tr

PAINT = tr("Find the strides that paint this picture with one Brcb. A dot must stay unwritten.")
READ_THE_PICTURE = tr(
    "Take the strides from the picture: in blocks, from the value 1 to the value 2, and from 1 to "
    "9. Each repeat takes 8 values of src."
)


EVERY_OTHER_BLOCK = tr(
    "Each call paints every other block, so its 8 values take up 16 blocks. The second call "
    "starts one block into dst."
)


def painting(inputs: Inputs, picture: str, calls: int = 1) -> Case:
    """`picture` has a word for each block of dst: the number of its value in src, or a dot."""
    words = picture.split()
    src = inputs.distinct(max(int(word) for word in words if word != "."), dtype="float16")
    dst = left_unwritten((len(words), 16), src.dtype)
    for block, word in enumerate(words):
        if word != ".":
            dst[block] = src[int(word) - 1]
    budget, buffers = Budget(instructions=calls), in_ub("src", "dst")
    return Case({"src": src}, {"dst": dst.reshape(-1)}, budget=budget, buffers=buffers)


def block_for_each(inputs: Inputs, count: int) -> Case:
    x, padded = inputs.distinct(count), round_up(count, 8)
    budget = Budget(ub_bytes=4 * padded + 32 * padded)
    return Case({"x": x}, {"y": np.repeat(x[:, None], 8, axis=1)}, {"count": count}, budget)


def _rows(*rows: str, calls: int = 1) -> Sequence[tuple[str, int]]:
    return [(" ".join(rows), calls)]


EXERCISES = [
    Exercise(
        name="paint-two-bands",
        lesson=2,
        task=PAINT,
        make=painting,
        sizes=_rows("1 2 3 4 5 6 7 8", ". . . . 9 10 11 12", "13 14 15 16 . . . ."),
        needs=("Brcb",),
        advice={"bounds": READ_THE_PICTURE, "overlap": READ_THE_PICTURE},
        hints=[
            tr("The block stride is the distance from the block of 1 to the block of 2."),
            tr("Repeat 1 starts with the value 9. Count from the block of 1, not from that of 8."),
        ],
    ),
    Exercise(
        name="paint-a-weave",
        lesson=2,
        level="medium",
        task=sentences(PAINT, tr("Find the number of repeats too.")),
        make=painting,
        sizes=_rows(
            "1 9 17 . 2 10 18 .",
            "3 11 19 . 4 12 20 .",
            "5 13 21 . 6 14 22 .",
            "7 15 23 . 8 16 24 .",
        ),
        needs=("Brcb",),
        advice={"bounds": READ_THE_PICTURE, "overlap": READ_THE_PICTURE},
        hints=[
            tr("Each repeat takes 8 values. How many values are there?"),
            tr("Follow only 1, 2 and 3 for the block stride, and only 1, 9 and 17 for the other."),
            tr("A repeat stride may be smaller than a block stride."),
        ],
    ),
    Exercise(
        name="size-the-operands",
        lesson=2,
        level="medium",
        task=tr(
            "Give each of the `count` values of `x` a row of `y`, one block wide. Choose the "
            "repeats, and the smallest `src` and `dst` that Brcb stays inside."
        ),
        make=block_for_each,
        sizes=[(12,), (8,), (17,), (1,)],
        needs=("Brcb",),
        advice={
            "bounds": tr(
                "Use the fewest repeats that cover count values. Then size src and dst for "
                "whole repeats: each reads 8 elements and writes 8 blocks."
            )
        },
        hints=[
            tr(
                "A repeat takes 8 values, and a repeat that is only partly needed still runs whole."
            ),
            tr("`(count + 7) // 8` rounds up."),
            tr("Each repeat reads 8 elements, and writes 8 blocks of 8 `float32`."),
        ],
    ),
    Exercise(
        name="paint-in-pairs",
        lesson=2,
        level="hard",
        task=tr(
            "Paint this picture, in which every value fills two blocks, with two instructions. "
            "`dst[n]` is `dst` from element `n` on."
        ),
        make=painting,
        sizes=_rows(
            "1 1 2 2 3 3 4 4",
            "5 5 6 6 7 7 8 8",
            "9 9 10 10 11 11 12 12",
            "13 13 14 14 15 15 16 16",
            calls=2,
        ),
        needs=("Brcb",),
        advice={"bounds": EVERY_OTHER_BLOCK, "overlap": EVERY_OTHER_BLOCK},
        hints=[
            tr("One Brcb gives a value only one block. Paint the even blocks first."),
            tr("The odd blocks are the same picture, one block further on."),
            tr("An offset counts elements, and a block holds 16 `float16`."),
        ],
    ),
]
