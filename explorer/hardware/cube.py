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


class CubeRules(NamedTuple):
    """What is documented. Anything else runs with a note, unless it is known to be absent."""

    l0a_layout: Literal["Zz", "Nz"] = "Zz"
    l0a_layout_confirmed: bool = False
    mmad_types: tuple[str, ...] = ()
    mmad_takes_bias: bool = False
    accumulates_half_in_half: bool = False
    fixpipe_outputs: tuple[str, ...] = ()
    fixpipe_shifts: bool = False
    fixpipe_makes_bfloat16_of_int32: bool = False
    loads_in_two_axes: bool = False  # whether LoadData takes LoadData2DParamsV2
    has_dn: bool = False  # whether matrices in GM can lie column by column
    has_wide_nd2nz_fields: bool = False
    fixpipe_has_fine_strides: bool = False  # as in FixpipeParamsArch3510, and not in V220
    fill_types: tuple[str, ...] = ()
    fills_l0: bool = True  # whether Fill reaches L0A and L0B as well as L1
    can_disable_gemv: bool = False
    has_mx: bool = False
    bias_unit_bytes: int = 64  # of a copy's blockLen, into Bias
    fbuffer_unit_bytes: int = 128


A2A3_CUBE = CubeRules(
    l0a_layout_confirmed=True,
    mmad_types=_MMAD_TYPES,
    mmad_takes_bias=True,
    fixpipe_outputs=("int8", "uint8", "float16", "bfloat16", "int32", "float32"),
    fixpipe_shifts=True,
    fill_types=("int16", "uint16", "float16", "bfloat16", "int32", "uint32", "float32"),
)
A5_CUBE = A2A3_CUBE._replace(
    l0a_layout="Nz",
    mmad_types=(*_MMAD_TYPES, *MX_TYPES),
    fixpipe_shifts=False,
    fixpipe_makes_bfloat16_of_int32=True,
    loads_in_two_axes=True,
    has_dn=True,
    has_wide_nd2nz_fields=True,
    fixpipe_has_fine_strides=True,
    fills_l0=False,
    can_disable_gemv=True,
    has_mx=True,
    bias_unit_bytes=32,
    fbuffer_unit_bytes=64,
)
KIRIN_X90_CUBE = CubeRules(
    l0a_layout_confirmed=True,
    mmad_types=("int8",),
    mmad_takes_bias=True,
    accumulates_half_in_half=True,
    fixpipe_outputs=("int8", "float16", "int32"),
    fill_types=("int8", "float16"),
)
KIRIN_9030_CUBE = CubeRules(
    accumulates_half_in_half=True, fixpipe_outputs=("float16",), fill_types=("float16",)
)
