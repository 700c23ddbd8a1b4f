"""The cube unit's fractals, and what differs about it from one architecture to the next."""

from typing import Literal, NamedTuple

FRACTAL_ROWS = 16  # of 32 bytes each in L1, L0A and L0B, and of 16 accumulators in L0C
FRACTAL_BYTES = 512
MAX_MMAD_SIZE = 4095  # of m, n and k
MX_GROUP = 32  # elements along K that share one scale
MX_K_MULTIPLE = 64
MX_ADDRESS_RATIO = 16  # an operand's L0 address, over that of its scales
MX_TYPES = ("float8_e4m3fn", "float8_e5m2")
MX_SCALE_TYPE = "float8_e8m0fnu"

_MMAD_TYPES = ("int8", "float16", "bfloat16", "float32")
_NARROW_LOADS = ("int8", "uint8", "int16", "uint16", "float16")
_LOADS = (*_NARROW_LOADS, "bfloat16", "int32", "uint32", "float32")


class CubeRules(NamedTuple):
    """What is documented. Anything else runs with a note, unless it is known to be absent."""

    l0a_layout: Literal["Zz", "Nz"] = "Zz"
    l0a_layout_confirmed: bool = False
    mmad_types: tuple[str, ...] = ()
    mmad_takes_bias: bool = False
    accumulates_half_in_half: bool = False
    uint8_sums: str = ""  # the type of Mmad's sums for uint8 × uint8, if it takes uint8
    lacks_fixpipe: bool = False
    fixpipe_outputs: tuple[str, ...] = ()
    fixpipe_shift: Literal["works", "ignored", "absent"] = "absent"  # bits 32 to 36 of a word
    fixpipe_makes_bfloat16_of_int32: bool = False
    load_types: tuple[str, ...] = ()  # with LoadData2DParams
    load_types_in_code_only: tuple[str, ...] = ()
    lacks_transposing_load: bool = False  # by the manual
    refuses_transposing_load: tuple[str, ...] = ()  # the buffers for which the code refuses it
    loads_in_two_axes: bool = False  # whether LoadData takes LoadData2DParamsV2
    has_dn: bool = False  # whether matrices in GM can lie column by column
    has_wide_nd2nz_fields: bool = False
    nd2nz_steps_by_blocks: bool = False  # whether dstNzMatrixStride is rounded down to blocks
    pads_into_l1: bool = False  # whether DataCopyPad goes from GM to L1
    fixpipe_has_fine_strides: bool = False  # as in FixpipeParamsArch3510, and not in V220
    fill_types: tuple[str, ...] = ()
    fills_l0: bool = True  # whether Fill reaches L0A and L0B as well as L1
    can_disable_gemv: bool = False
    has_mx: bool = False
    bias_types: tuple[str, ...] = ()
    bias_widens: tuple[str, ...] = ()  # the types that a copy into Bias turns into float32
    bias_unit_bytes: int = 64  # of a copy's blockLen and dstGap
    bias_length_is_even: bool = False
    fbuffer_unit_bytes: int = 128
    fbuffer_burst_bytes: int = 128  # a burst into FBuffer is rounded up to a multiple of this


A2A3_CUBE = CubeRules(
    l0a_layout_confirmed=True,
    mmad_types=_MMAD_TYPES,
    mmad_takes_bias=True,
    fixpipe_outputs=("int8", "uint8", "float16", "bfloat16", "int32", "float32"),
    fixpipe_shift="works",
    load_types=_LOADS,
    bias_types=("int32", "float32"),
    bias_widens=("float16",),
    fill_types=("int16", "uint16", "float16", "bfloat16", "int32", "uint32", "float32"),
)
A5_CUBE = A2A3_CUBE._replace(
    l0a_layout="Nz",
    mmad_types=(*_MMAD_TYPES, *MX_TYPES),
    fixpipe_shift="ignored",
    refuses_transposing_load=("L0A",),
    nd2nz_steps_by_blocks=True,
    pads_into_l1=True,
    fixpipe_makes_bfloat16_of_int32=True,
    loads_in_two_axes=True,
    has_dn=True,
    has_wide_nd2nz_fields=True,
    fixpipe_has_fine_strides=True,
    fills_l0=False,
    can_disable_gemv=True,
    has_mx=True,
    bias_unit_bytes=32,
    bias_length_is_even=True,
    bias_widens=("float16", "bfloat16"),
)
KIRIN_X90_CUBE = CubeRules(
    l0a_layout_confirmed=True,
    mmad_types=("int8",),
    mmad_takes_bias=True,
    accumulates_half_in_half=True,
    fixpipe_outputs=("int8", "float16", "int32"),
    fill_types=("int8", "float16"),
    load_types=("int8", "float16"),
    fbuffer_unit_bytes=32,
)
KIRIN_9030_CUBE = CubeRules(
    accumulates_half_in_half=True,
    fixpipe_outputs=("float16",),
    fill_types=("float16",),
    load_types=("float16",),
    load_types_in_code_only=("int8", "uint8", "int16", "uint16", "bfloat16"),
    refuses_transposing_load=("L0A", "L0B"),
    fbuffer_unit_bytes=32,
    fbuffer_burst_bytes=64,
)
ASCEND_310P_CUBE = CubeRules(
    mmad_types=("int8", "uint8", "float16"),
    uint8_sums="int32",
    lacks_fixpipe=True,
    load_types=_NARROW_LOADS,
    lacks_transposing_load=True,
)
ASCEND_910_CUBE = ASCEND_310P_CUBE._replace(uint8_sums="uint32")
ASCEND_310B_CUBE = CubeRules(mmad_types=_MMAD_TYPES, mmad_takes_bias=True, load_types=_LOADS)
