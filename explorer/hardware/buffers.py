"""The buffers of an AI core, and what each is for."""

from explorer.errors import choice, fold
from explorer.messages import tr

KIB = 1024
BLOCK_BYTES = 32
BLOCKS_PER_REPEAT = 8
REPEAT_BYTES = BLOCK_BYTES * BLOCKS_PER_REPEAT
MAX_REPEATS = 255  # all that an 8-bit repeatTime holds

PURPOSE = {
    "GM": tr("global memory, off the chip"),
    "UB": tr("the vector unit's operands"),
    "L1": tr("staging for the cube unit"),
    "L0A": tr("left matrix"),
    "L0B": tr("right matrix"),
    "L0C": tr("accumulator"),
    "Bias": tr("bias row"),
    "FBuffer": tr("output scales"),
    "ScaleLeft": tr("MX scales of L0A"),
    "ScaleRight": tr("MX scales of L0B"),
}
BUFFERS = tuple(PURPOSE)
ON_CHIP = BUFFERS[1:]
REGISTER = "register"  # where a scalar read puts its value; it is no buffer
RESULTS = ("GM", REGISTER)  # where a program sees a value, which must therefore be a real one

# AscendC starts the cube's operands on coarser boundaries than PTO's 32 bytes.
CUBE_ALIGNMENT_BYTES = {"L0A": 512, "L0B": 512, "L0C": 1024, "Bias": 64, "FBuffer": 128}

# PTO's macros and tile types call some buffers by other names.
_SYNONYMS = {
    "ubuf": "UB",
    "vec": "UB",
    "cbuf": "L1",
    "mat": "L1",
    "left": "L0A",
    "right": "L0B",
    "acc": "L0C",
    "fbuf": "FBuffer",
    "scaling": "FBuffer",
}


def buffer_name(name: object, among: tuple[str, ...] = BUFFERS) -> str:
    """The buffer that `name` means: 'ub', 'UBUF' and 'Vec' all give 'UB'."""
    if isinstance(name, str) and name in among:
        return name
    return choice(tr("buffer"), _SYNONYMS.get(fold(name), name), among)


def path_end_label(name: str) -> str:
    """How one end of a path is shown: a buffer's name, or the word for a register."""
    return tr("register") if name == REGISTER else name
