"""The bug hunt: mistakes from public reports, reduced. docs/findings.md credits the reports."""

from functools import partial

import numpy as np

from explorer.exercises.catalog.buffers import round_trip
from explorer.exercises.rules import double_buffered
from explorer.exercises.task import Budget, Case, Exercise, Inputs, in_ub, left_unwritten
from explorer.messages import tr

Repair = partial(Exercise, lesson=9, is_repair=True)
COUNT_THE_REPEATS = tr("A repeat of Brcb takes 8 rows, so it needs rows / 8 repeats, rounded up.")
TWO_TILES = tr("Both tiles must fit in usable UB together, so each may take half of it.")


def shifted(inputs: Inputs, offset: int) -> Case:
    x = inputs.distinct(32)
    return Case({"x": x}, {"y": 2 * x[offset : offset + 8]}, {"offset": offset})


def column(inputs: Inputs) -> Case:
    x = inputs.distinct(8)
    return Case({"x": x}, {"y": np.repeat(x[:, None], 8, axis=1)})


def scaled(inputs: Inputs, rows: int) -> Case:
    x, scale = inputs.small(rows, 64), inputs.distinct(rows)
    return Case({"x": x, "scale": scale}, {"y": x * scale[:, None]}, {"rows": rows})


def lowered(inputs: Inputs, rows: int) -> Case:
    x, peak = inputs.small(rows, 64), inputs.distinct(rows)
    return Case({"x": x, "peak": peak}, {"y": x - peak[:, None]}, {"rows": rows})


def doubled(inputs: Inputs, count: int) -> Case:
    x = inputs.distinct(count)
    return Case({"x": x}, {"y": 2 * x}, {"count": count})


def largest(inputs: Inputs) -> Case:
    x = inputs.distinct(64)
    return Case({"x": x}, {"y": x.max(keepdims=True)}, buffers=in_ub("x", "y"))


def row_starts(inputs: Inputs) -> Case:
    src, dst = inputs.distinct(16, 16, dtype="float16"), left_unwritten((16, 512), "float16")
    dst[:, :16] = src
    return Case({"src": src}, {"dst": dst}, buffers=in_ub("src", "dst"))


def scaled_and_saved(inputs: Inputs) -> Case:
    x, scale = inputs.small(2, 96), 1 + inputs.distinct(2)
    return Case({"x": x, "scale": scale}, {"y": x * scale[:, None], "saved": scale})


def total_and_last(inputs: Inputs, rows: int) -> Case:
    x = inputs.distinct(rows, 8)
    return Case({"x": x}, {"total": x.sum(axis=0), "last": x[-1]}, {"rows": rows})


def narrowed(inputs: Inputs) -> Case:
    x = inputs.distinct(128)
    outputs = {"pad": np.zeros(24, "float32"), "y": x.astype("float16")}
    return Case({"x": x}, outputs, buffers=in_ub("x", "pad", "y"))


def rotated(inputs: Inputs, rows: int) -> Case:
    x = inputs.distinct(rows, 16)
    outputs = {"work": 2 * x, "y": np.roll(2 * x, -1, axis=0)}
    return Case({"x": x}, outputs, {"rows": rows}, Budget(core_write_bytes=2 * 64), cores=4)


def copied_and_counted(inputs: Inputs, rows: int) -> Case:
    x, done = inputs.distinct(rows, 8), np.bincount(np.arange(rows) % 4).astype("int32")
    budget = Budget(core_write_bytes=32 * int(done.max()) + 4)
    return Case({"x": x}, {"y": x, "done": done}, {"rows": rows}, budget, cores=4)


EXERCISES = [
    Repair(
        name="bug-short-result",
        task=tr("This should copy `x` to `y`. It passed every test with 8, 16 and 64 elements."),
        make=round_trip,
        sizes=[(12,), (4,), (64,)],
        advice={
            "truncated": tr(
                "y has no room for a rounded count. Copy exactly its bytes with DataCopyPad."
            ),
            "bounds": tr(
                "y holds count elements and no more. Copy exactly its bytes with DataCopyPad."
            ),
        },
        hints=[
            tr("How many bytes are 12 `float32` elements, and how many blocks?"),
            tr("DataCopy rounds down to whole blocks. DataCopyPad takes a length in bytes."),
        ],
    ),
    Repair(
        name="bug-device-stops",
        task=tr(
            "This should double the 8 elements of `x` from `offset` on. It works when `offset` is "
            "8, but at 1 a device stops with an error."
        ),
        make=shifted,
        sizes=[(1,), (8,), (21,)],
        advice={
            "alignment": tr(
                "offset is given, and may be any number. Apply it in GM, where any element may "
                "start a copy."
            )
        },
        hints=[
            tr("At which byte of UB does `tile[1]` start?"),
            tr(
                "An operand in UB starts on a block, but one in GM need not. Apply the offset "
                "there."
            ),
        ],
    ),
    Repair(
        name="bug-last-rows",
        task=tr("This should multiply each row of `x` by its scale. It is right for 8 or 16 rows."),
        make=scaled,
        sizes=[(12,), (16,), (3,)],
        needs=("Brcb",),
        advice={"uninitialized": COUNT_THE_REPEATS, "bounds": COUNT_THE_REPEATS},
        hints=[
            tr("Which rows are wrong? Open the origin of the first wrong element."),
            tr("How many values does Brcb spread when there are 12 rows?"),
        ],
    ),
    Repair(
        name="bug-trampled-tile",
        level="medium",
        task=tr(
            "This should multiply each row of `x` by its scale. The tile is right when it is "
            "loaded, and ruined before Mul has touched it."
        ),
        make=scaled,
        sizes=[(12,), (16,), (3,)],
        needs=("Brcb",),
        advice={"uninitialized": COUNT_THE_REPEATS, "bounds": COUNT_THE_REPEATS},
        hints=[
            tr("Only Brcb runs in between. How much does it write, and what lies after `blocks`?"),
            tr("A repeat of Mul is one row, but a repeat of Brcb is not."),
        ],
    ),
    Repair(
        name="bug-one-good-row",
        level="medium",
        task=tr(
            "This should give each value of `x` a row of `y`. Only row 0 is right, and the report "
            "blames Brcb."
        ),
        make=column,
        needs=("Brcb",),
        advice={
            "uninitialized": tr(
                "Each burst is padded to a whole block. Copy all 8 values as one burst, whose "
                "length is in bytes."
            )
        },
        hints=[
            tr("Follow the first wrong element back. Which instruction is at the far end?"),
            tr("Every burst starts a new block of UB, but Brcb wants its 8 values side by side."),
        ],
    ),
    Repair(
        name="bug-does-not-fit",
        level="medium",
        task=tr(
            "This should compute `y = 2 * x`. It has failed ever since a second buffer was added "
            "for speed. Keep the double buffering."
        ),
        make=doubled,
        sizes=[(96_000,)],
        rules=(double_buffered,),
        advice={
            "capacity": TWO_TILES,
            "reserved": TWO_TILES,
            "truncated": tr("Round size down to a multiple of 8 elements."),
        },
        hints=[
            tr("How many bytes are two tiles, and how many of UB's may a kernel use?"),
            tr('Divide `m.arch.usable("UB")` by the buffers, and by the bytes of an element.'),
        ],
    ),
    Repair(
        name="bug-sometimes-zero",
        level="medium",
        task=tr(
            "This should put the largest element of `x` in `y`. On a device it may give 0, "
            "although there is a barrier before the read. `get_value` runs on the scalar pipe, S."
        ),
        make=largest,
        sync="manual",
        needs=("GetValue",),
        hints=[
            tr("Which pipe writes `cell`, and which pipe reads it?"),
            tr(
                "A barrier on V orders V with itself. Two pipes need a flag, set and then waited "
                "for."
            ),
        ],
    ),
    Repair(
        name="bug-tall-tile",
        level="hard",
        task=tr(
            "This should subtract each row's `peak` from that row. With 248 rows it is right, and "
            "with 256 it does nothing at all."
        ),
        make=lowered,
        sizes=[(256,), (248,), (304,)],
        needs=("Brcb",),
        hints=[
            tr("What is 256 in a field of 8 bits?"),
            tr("Split the Sub into calls of at most 255 rows."),
            tr(
                "Move both operands on for each call: 64 elements a row in `tile`, and 8 in "
                "`blocks`."
            ),
        ],
    ),
    Repair(
        name="bug-rows-collide",
        level="hard",
        task=tr(
            "This should put each row of `src` at the start of a row of `dst`, which is 512 wide. "
            "It was right while `dst` was 256 wide."
        ),
        make=row_starts,
        advice={
            "range": tr(
                "The width of dst is given. Give each row a call of its own, with a count of 16 "
                "elements."
            )
        },
        hints=[
            tr("Rows 8 to 15 are the second repeat. Where did they land?"),
            tr("The repeat stride of Muls has 8 bits."),
            tr("`m.copy` takes the same mask, repeat and strides, and has 12 bits for that one."),
        ],
    ),
    Repair(
        name="bug-two-at-once",
        level="hard",
        task=tr(
            "This should multiply two rows of 96 by their scales, and then store the scales in "
            "`saved`. It has two bugs, and the simulator can see only one of them."
        ),
        make=scaled_and_saved,
        needs=("Brcb",),
        advice={
            "overlap": tr(
                "Give the scales a tensor of their own, and make sure that the rows of tile are "
                "pitch blocks apart."
            )
        },
        hints=[
            tr("Brcb writes 256 bytes, whatever the number of rows. Where are the scales?"),
            tr("Give the scales a tensor of their own."),
            tr("How many blocks are 96 `float32` elements? A wrong stride can be quite legal."),
        ],
    ),
    Repair(
        name="bug-growing-copy",
        level="medium",
        task=tr(
            "This should add every row of `x` to `total`, and leave the latest row in `last`. "
            "After `set_atomic_add`, a copy to GM adds to what is there. With one row, the values "
            "are right."
        ),
        make=total_and_last,
        sizes=[(3,), (1,)],
        needs=("SetAtomicAdd",),
        hints=[
            tr("What is in `last`, and which other tensor holds the same?"),
            tr("The mode belongs to the core, and lasts until `m.set_atomic_none()`."),
        ],
    ),
    Repair(
        name="bug-half-done",
        level="medium",
        task=tr(
            "This should fill `pad` with zeros, and cast `x` to `y`. In counter mode, a mask is "
            "the number of elements for the whole call. The Cast was right until `clear` was added."
        ),
        make=narrowed,
        needs=("Cast",),
        hints=[
            tr("The Cast asks for 2 repeats of 64 lanes. How many elements does it write?"),
            tr("The mode outlasts the function that set it. `m.set_mask_norm()` ends it."),
        ],
    ),
    Repair(
        name="bug-never-ends",
        level="medium",
        task=tr(
            "Core `k` should double row `k` of `x` into `work`, and then copy the next core's row "
            "to row `k` of `y`. It is right with 4 rows, but with 3 a device hangs."
        ),
        make=rotated,
        sizes=[(3,), (4,), (1,)],
        needs=("SyncAll",),
        hints=[
            tr("How many cores does `sync_all` wait for, and how many reach it?"),
            tr("A core with no row must skip the work, but not the barrier."),
        ],
    ),
    Repair(
        name="bug-lost-counts",
        level="hard",
        task=tr(
            "Each core should copy its rows of `x` to `y`, and put their number in its own element "
            "of `done`. On a device, some of the counts are lost, and not always the same ones."
        ),
        make=copied_and_counted,
        sizes=[(10,), (16,)],
        advice={
            "race": tr("The layout of done is given. Store each count from UB, with DataCopyPad."),
            "truncated": tr("A count is 4 bytes. DataCopyPad can move exactly that many."),
        },
        hints=[
            tr("`set_value` reaches GM through a cache, in lines of 64 bytes. Who shares a line?"),
            tr("Each core writes the whole line back, with its old copy of the other counts."),
            tr("A copy from UB does not use that cache, and DataCopyPad can store just 4 bytes."),
        ],
    ),
]
