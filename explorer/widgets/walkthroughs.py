"""The built-in walkthroughs. A stop has a line to "say", and what differs from the stop before.

Each line makes sense without its picture, since a saved notebook keeps only one. Every number in
them is compared with the trace by tests/test_walkthroughs.py.
"""

from typing import Any

from explorer.messages import tr

Stops = list[dict[str, Any]]

_HIERARCHY: Stops = [
    {
        "say": tr(
            "Data starts in GM, off the chip. The vector unit works only in UB, so a tile is "
            "copied there first, by pipe MTE2."
        ),
        "panel": "hierarchy",
        "arch": "A2A3",
        "tiles": 1,
        "count": 8192,
        "dtype": "float16",
    },
    {
        "say": tr(
            "Buffers are measured in bytes, not elements. As float32, the same 8,192 elements "
            "take 4 bytes each: 32 KiB of UB's 192 KiB."
        ),
        "dtype": "float32",
    },
    {
        "say": tr(
            "A tile of 32,768 elements takes 128 KiB, and fits. Double buffering keeps a "
            "second tile beside it. Will that fit too?"
        ),
        "count": 32768,
    },
    {
        "say": tr(
            "No. The 2 tiles need 256 KiB, which is 64 KiB more than UB has. Double buffering "
            "halves the room for a tile."
        ),
        "tiles": 2,
    },
    {
        "say": tr(
            "Tiles of 24,576 elements fill UB exactly, and that is still too much: the "
            "toolchain reserves the last 8,448 bytes."
        ),
        "count": 24576,
    },
    {
        "say": tr(
            "Tiles of 20,480 elements take 160 KiB together, and fit. Will the same kernel run "
            "on another chip?"
        ),
        "count": 20480,
    },
    {
        "say": tr(
            "Not on Kirin9030, whose UB has 128 KiB. A tile size belongs to an architecture."
        ),
        "arch": "Kirin9030",
    },
    {
        "say": tr(
            "The cube unit has buffers of its own. On A2A3, L1 holds 512 KiB, and feeds L0A "
            "and L0B, which hold 64 KiB each."
        ),
        "arch": "A2A3",
        "buffer": "L1",
    },
]

_BRCB: Stops = [
    {
        "say": tr(
            "UB is read and written in blocks of 32 bytes. Brcb takes one value of src, and "
            "fills one block of dst with it: 16 copies, in float16."
        ),
        "panel": "brcb",
        "arch": "A2A3",
        "preset": "contiguous",
        "step": 1,
    },
    {
        "say": tr(
            "One repeat takes 8 values and fills 8 blocks. It does not fill a row with one "
            "value. Where will the next repeat start?"
        ),
        "step": 8,
    },
    {
        "say": tr(
            "At block 8. A stride is the distance from one start to the next, in blocks, and "
            "dstRepStride is 8."
        ),
        "step": 9,
    },
    {
        "say": tr(
            "With dstBlkStride 2, each value lands 2 blocks after the one before, and leaves a "
            "gap. dstRepStride is now 16. Which block will get the value 11?"
        ),
        "preset": "gaps",
        "step": 8,
    },
    {
        "say": tr(
            "The value 11 belongs to repeat 1, block 2, so it goes to block 1×16 + 2×2 = 20."
        ),
        "step": 11,
    },
    {
        "say": tr(
            "With dstRepStride 1, the second repeat starts in the first gap, and the repeats "
            "interleave."
        ),
        "preset": "interleaved",
    },
    {
        "say": tr(
            "With strides 1 and 4, the second repeat starts before the first has ended. So "
            "4 blocks are written twice, and each keeps only one of its values."
        ),
        "preset": "overlap",
    },
    {
        "say": tr(
            "Brcb does not know how large dst is. Here it writes 16 blocks where dst has 12, "
            "and the other 4 land in its neighbour."
        ),
        "preset": "overrun",
    },
    {
        "say": tr(
            "Counts have limits too. repeatTime has 8 bits, so 257 wraps to 1, and only 8 "
            "blocks are written."
        ),
        "preset": "wrap",
    },
]

_BROADCAST: Stops = [
    {
        "say": tr(
            "A column of 96 values is to become 96 rows of 4,000. That is 1,500 KiB, and UB "
            "has 192 KiB, so the work is cut up. First, each of 4 cores takes 24 rows."
        ),
        "panel": "broadcast",
        "arch": "A2A3",
        "shape_in": (96, 1),
        "shape_out": (96, 4000),
        "cores": 4,
    },
    {
        "say": tr(
            "A core builds a tile of 8 rows and 1,024 columns at a time. Brcb starts it: each "
            "value fills one block, which is just the first 8 columns of its row."
        ),
        "step": 3,
    },
    {
        "say": tr(
            "Each copy inside UB then doubles what is filled. After 4 copies, that is 128 "
            "columns. How many copies in all will reach 1,024?"
        ),
        "step": 10,
    },
    {"say": tr("Just 7, since each copy is twice as wide as the one before."), "step": 16},
    {"say": tr("The full tile is copied out to GM, from column 0."), "step": 20},
    {
        "say": tr(
            "Further along, these rows hold the same values, so one tile serves 4 places. The "
            "last copy is cut to the 928 columns that are left."
        ),
        "step": 29,
    },
    {
        "say": tr(
            "The next 8 rows are built in the same way, in the other of 2 slots in UB. The "
            "slots alternate."
        ),
        "step": 43,
    },
    {
        "say": tr(
            "Every core does the same with 3 tiles. In all, 384 bytes are read from GM, and "
            "1,536,000 are written."
        ),
        "step": -3,
    },
]

_QUANTIZE: Stops = [
    {
        "say": tr(
            "The cube unit works on fractals of 512 bytes. A matrix of 20 rows and 40 columns "
            "needs 4 of them, so much of their room is padding."
        ),
        "panel": "quantize",
        "arch": "A2A3",
        "epilogue": "fixpipe",
        "step": 2,
    },
    {
        "say": tr(
            "L1 has the fractals down the columns. L0A wants them along the rows, so it takes "
            "2 loads, one for each row of fractals."
        ),
        "step": 4,
    },
    {
        "say": tr(
            "Mmad sums 40 products for each element. The rows that come from padding hold no "
            "real value. Will they reach the result?"
        ),
        "step": 7,
    },
    {
        "say": tr(
            "No: Fixpipe takes only 20 rows. On the way it scales each column, by a word of 8 "
            "bytes in FBuffer."
        ),
        "step": 8,
    },
    {
        "say": tr(
            "Here is one element. Its sum is scaled, rounded and stored in 1 byte, and no "
            "vector instruction is needed."
        ),
        "view": "element",
    },
    {
        "say": tr(
            "The vector unit does the same in more steps, just as oneDNN does. How many of the "
            "640 results will differ?"
        ),
        "epilogue": "vector",
        "step": -1,
    },
    {
        "say": tr(
            "Just 2, each by 1. The choice of scales matters more: a common one gives a larger "
            "error with either epilogue."
        ),
        "view": "error",
    },
]

_COMPARE: Stops = [
    {
        "say": tr(
            "One kernel, on three NPUs and a GPU. It keeps 2 tiles of 4,096 elements, which "
            "take 32 KiB, and all can hold that. By the foot of each card, which gives out first?"
        ),
        "panel": "compare",
        "arch": "A2A3",
        "size": 4096,
        "targets": ["A5", "Kirin9030", "RTX 4070"],
    },
    {
        "say": tr(
            "The GPU. At 8,192 elements its 48 KiB of shared memory is too little, and TVM "
            "refuses to build the kernel."
        ),
        "size": 8192,
    },
    {"say": tr("At 20,480 elements, the 128 KiB of Kirin9030's UB overflows too."), "size": 20480},
    {"say": tr("At 28,672 only A5 is left. Is there a way out for A2A3?"), "size": 28672},
    {"say": tr("With 1 buffer it fits again, but no tile can load meanwhile."), "buffers": 1},
]

# These quote no time, which is only an estimate: the picture has it.
_TILES: Stops = [
    {
        "say": tr(
            "Each of 22 tiles is loaded by MTE2, computed by V and stored by MTE3. With 1 buffer "
            "in each queue, MTE2 and V take turns. What would a second buffer buy?"
        ),
        "panel": "tiles",
        "arch": "A2A3",
        "op": "silu",
        "tile": 8192,
        "double_buffering": False,
    },
    {
        "say": tr(
            "The next tile loads while V works on this one, and the estimated time nearly halves. "
            "The price is room: 128 KiB of UB instead of 64 KiB."
        ),
        "double_buffering": True,
    },
    {
        "say": tr(
            "Tiles of 1,024 elements take just 16 KiB. But each of the 176 loads has the same "
            "latency as a large one, and the gain is gone. Is larger always better, then?"
        ),
        "tile": 1024,
    },
    {
        "say": tr(
            "No. Tiles of 16,384 elements gain almost nothing over those of half that size, and "
            "need 256 KiB, where UB has 192 KiB."
        ),
        "tile": 16384,
    },
    {
        "say": tr(
            "Back to a tile that fits, with GELU's 8 vector instructions. V is the bottleneck "
            "now: it hardly rests, and MTE2 waits for it. Faster copies would not help."
        ),
        "op": "gelu",
        "tile": 8192,
    },
    {
        "say": tr(
            "ReLU is 1 instruction, and MTE2 is the bottleneck. Double buffering buys less here, "
            "since there is little vector work to hide behind the loads."
        ),
        "op": "relu",
    },
    {
        "say": tr(
            "The map shows the same run by address. The 4 buffers are filled and emptied by "
            "turns, and none of their bytes goes unused."
        ),
        "view": "map",
    },
]

WALKTHROUGHS: dict[str, Stops] = {
    "hierarchy": _HIERARCHY,
    "brcb": _BRCB,
    "broadcast": _BROADCAST,
    "quantize": _QUANTIZE,
    "compare": _COMPARE,
    "tiles": _TILES,
}
