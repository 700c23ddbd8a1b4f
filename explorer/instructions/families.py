"""Every family of instructions, and so every definition."""

from explorer.hardware.arch import Arch
from explorer.instructions.arithmetic import Arithmetic
from explorer.instructions.brcb import Brcb
from explorer.instructions.cast import Cast
from explorer.instructions.cast_int4 import Int4Casts
from explorer.instructions.checked_plan import CheckedPlan
from explorer.instructions.compare import Comparisons
from explorer.instructions.copy import DataCopy
from explorer.instructions.copy_pad import DataCopyPad
from explorer.instructions.cube.fill import Fill
from explorer.instructions.cube.fixpipe import Fixpipe
from explorer.instructions.cube.load import LoadData
from explorer.instructions.cube.mmad import Mmad
from explorer.instructions.definition import DEFINITIONS
from explorer.instructions.gather import Gather
from explorer.instructions.gather_mask import GatherMask
from explorer.instructions.global_memory import GlobalMemoryCalls
from explorer.instructions.logic import Logic
from explorer.instructions.masks import VectorSettings
from explorer.instructions.multiply_add import MultiplyAdd
from explorer.instructions.reduce import Reductions
from explorer.instructions.reduce_all import TensorReductions
from explorer.instructions.reduce_pairs import PairReductions
from explorer.instructions.scalar import ScalarAccess
from explorer.instructions.sequences import Sequences
from explorer.instructions.sync import Synchronisation
from explorer.instructions.transpose import Transposes
from explorer.instructions.vector_copy import VectorCopies
from explorer.trace.plan import Call


class InstructionSet(
    DataCopy,
    DataCopyPad,
    Brcb,
    Arithmetic,
    MultiplyAdd,
    Logic,
    Comparisons,
    Cast,
    Int4Casts,
    VectorCopies,
    Gather,
    GatherMask,
    Sequences,
    Transposes,
    Reductions,
    PairReductions,
    TensorReductions,
    VectorSettings,
    Fill,
    LoadData,
    Mmad,
    Fixpipe,
    ScalarAccess,
    Synchronisation,
    GlobalMemoryCalls,
):
    """A method for each instruction, with AscendC's name in snake case."""


def make_plan(arch: Arch, call: Call) -> CheckedPlan:
    return DEFINITIONS[call.opcode].plan(arch, call)
