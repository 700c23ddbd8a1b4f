"""Exercises on what fits in a buffer, and how it gets there."""

from explorer.engine.allocator import ceil_div
from explorer.exercises.rules import double_buffered
from explorer.exercises.task import Budget, Case, Exercise, Inputs, left_unwritten
from explorer.hardware.buffers import BLOCK_BYTES
from explorer.hardware.lookup import get_arch
from explorer.messages import tr

FOUR_BUFFERS = tr("All four buffers are in UB at once, and an element takes 4 bytes. Lower size.")


def round_trip(inputs: Inputs, count: int) -> Case:
    x = inputs.distinct(count)
    return Case({"x": x}, {"y": x}, {"count": count})


def first_bytes(inputs: Inputs, nbytes: int, dtype: str) -> Case:
    x, y = inputs.distinct(256, dtype=dtype), left_unwritten(256, dtype)
    count = nbytes // x.itemsize
    y[:count] = x[:count]
    return Case({"x": x}, {"y": y}, {"nbytes": nbytes}, Budget(ub_bytes=nbytes))


def left_matrix(inputs: Inputs, arch: str) -> Case:
    x = inputs.distinct(256, dtype="float16")
    return Case({"x": x}, {"left": x}, buffers={"left": "L0A"}, arch=arch)


def through_one_kib(inputs: Inputs, count: int) -> Case:
    x = inputs.distinct(count)
    budget = Budget(ub_bytes=1024, copies_in=ceil_div(x.nbytes, 1024))
    return Case({"x": x}, {"y": x + 1}, {"count": count}, budget)


def through_four_buffers(inputs: Inputs, arch: str, count: int, kept_bytes: int) -> Case:
    x, ub_bytes = inputs.distinct(count), (get_arch(arch).usable("UB") or 0) - kept_bytes
    tile_bytes = ub_bytes // (4 * BLOCK_BYTES) * BLOCK_BYTES
    budget = Budget(ub_bytes=ub_bytes, copies_in=ceil_div(x.nbytes, tile_bytes))
    return Case({"x": x}, {"y": 2 * x}, {"count": count, "ub_bytes": ub_bytes}, budget, arch=arch)


EXERCISES = [
    Exercise(
        name="first-copy",
        lesson=0,
        task=tr("Copy `x` to `y`. No copy leads from GM to GM, so go by way of a tile in UB."),
        make=round_trip,
        sizes=[(16,), (64,)],
        hints=[
            tr("`m.data_copy(dst, src, count)` takes the destination first."),
            tr("The first copy fills `tile` from `x`. The second must empty it into `y`."),
        ],
    ),
    Exercise(
        name="bytes-to-elements",
        lesson=1,
        task=tr(
            "You have `nbytes` bytes of UB. In one tile, copy as much of the start of `x` to `y` "
            "as fits there. The type of `x` varies."
        ),
        make=first_bytes,
        sizes=[(128, "float32"), (128, "float16"), (192, "int8")],
        advice={
            "bounds": tr("count is in elements. Divide nbytes by the size of one."),
            "truncated": tr(
                "count is nbytes divided by the size of an element, which gives whole blocks."
            ),
        },
        hints=[
            tr("`alloc` and `data_copy` count elements, but `nbytes` counts bytes."),
            tr("One element takes `x.dtype.itemsize` bytes."),
            tr("Divide with `//`, which gives a whole number."),
        ],
    ),
    Exercise(
        name="route-to-l0a",
        lesson=1,
        level="medium",
        task=tr("Bring `x` to `left`, in L0A, with one program that runs on both A2A3 and A5."),
        make=left_matrix,
        sizes=[("A2A3",), ("A5",)],
        advice={
            "truncated": tr("Copy all 256 elements, on each hop."),
            "unsupported": tr("Go from GM to L1, and from there to L0A. Both architectures can."),
        },
        hints=[
            tr('Print `ex.get_arch("A5")`. Which buffer sends to L0A?'),
            tr("Allocate 256 `float16` elements in L1, and copy twice."),
        ],
    ),
    Exercise(
        name="tile-by-tile",
        lesson=1,
        level="hard",
        task=tr(
            "Compute `y = x + 1` in 1 KiB of UB, with as few copies from GM as that allows. "
            "`count` is a multiple of 8. `m.adds(dst, src, 1, n)` adds 1 to `n` elements, and "
            "`x[start]` is `x` from `start` on."
        ),
        make=through_one_kib,
        sizes=[(1024,), (1000,), (40,)],
        advice={
            "bounds": tr(
                "No call may take more elements than the tile holds, or than are left after start."
            ),
            "truncated": tr("Give every tile a multiple of 8 elements, within the 1,024 bytes."),
        },
        hints=[
            tr(
                "How many `float32` elements fill 1,024 bytes? `adds` may write over its own "
                "source."
            ),
            tr("Loop with `for start in range(0, count, 256)`: copy in, add, copy out."),
            tr("The last tile may be short. It has `min(256, count - start)` elements."),
        ],
    ),
    Exercise(
        name="double-buffer",
        lesson=8,
        level="hard",
        task=tr(
            "Compute `y = 2 * x` through an input queue and an output queue of two buffers each. "
            "Choose the largest tile of whole blocks that keeps them within `ub_bytes`, which "
            "differs from one architecture to the next."
        ),
        make=through_four_buffers,
        sizes=[("A2A3", 47_040, 0), ("A5", 47_616, 0), ("Kirin9030", 21_864, 4_200)],
        sync="flags",
        rules=(double_buffered,),
        advice={
            "truncated": tr(
                "Round size down to a multiple of 8 elements. Rounding up would not fit."
            ),
            "alignment": tr("Round size down to a multiple of 8 elements."),
            "capacity": FOUR_BUFFERS,
            "reserved": FOUR_BUFFERS,
        },
        hints=[
            tr("Count the buffers: there are two queues, and each takes all of its own at once."),
            tr("A buffer may have a quarter of `ub_bytes`, and a `float32` takes 4 bytes."),
            tr("DataCopy drops what is not a whole block. Round the tile down to a multiple of 8."),
        ],
    ),
]
