"""Every family of instructions. Importing this registers all their definitions."""

from explorer.instructions.arithmetic import Arithmetic
from explorer.instructions.brcb import Brcb
from explorer.instructions.cast import Cast
from explorer.instructions.copy import DataCopy
from explorer.instructions.copy_pad import DataCopyPad
from explorer.instructions.cube.fixpipe import Fixpipe
from explorer.instructions.cube.load import LoadData
from explorer.instructions.cube.mmad import Mmad
from explorer.instructions.masks import VectorSettings
from explorer.instructions.reduce import Reductions
from explorer.instructions.scalar import ScalarAccess
from explorer.instructions.sync import Synchronisation
from explorer.instructions.vector_copy import VectorCopies


class InstructionSet(
    DataCopy,
    DataCopyPad,
    Brcb,
    Arithmetic,
    Cast,
    VectorCopies,
    Reductions,
    VectorSettings,
    LoadData,
    Mmad,
    Fixpipe,
    ScalarAccess,
    Synchronisation,
):
    """A method for each instruction, with AscendC's name in snake case."""
