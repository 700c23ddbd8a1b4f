"""AscendC's parameter structs, as `ex.params`. Fields keep its order and units, in snake case.

A struct's type says which overload of a call is meant. A plain tuple of its fields works too.
"""

from typing import Annotated, Any, NamedTuple

from explorer.hardware.cube import MAX_MMAD_SIZE
from explorer.instructions.fields import Bits, Limits
from explorer.messages import tr

__all__ = [
    "BinaryRepeatParams",
    "BrcbRepeatParams",
    "CopyRepeatParams",
    "DataCopyExtParams",
    "DataCopyPadExtParams",
    "DataCopyParams",
    "Dn2NzParams",
    "FixpipeParamsV220",
    "GatherMaskParams",
    "InitConstValueParams",
    "LoadData2DMxParams",
    "LoadData2DParams",
    "LoadData2DParamsV2",
    "LoadData2dTransposeParams",
    "LoadData2dTransposeParamsV2",
    "LoadData3DParamsV2",
    "MmadParams",
    "Nd2NzParams",
    "TransDataTo5HDParams",
    "TransposeParamsExt",
    "UnaryRepeatParams",
]

_SPLIT = tr("Split it into several copies.")
_NARROW = tr("Give each row a call of its own, in counter mode, or use a narrower tile.")

U8 = Annotated[int, Bits(8)]
U16 = Annotated[int, Bits(16)]
U32 = Annotated[int, Bits(32)]
Flag = Annotated[bool, Bits(1)]
Stride8 = Annotated[int, Bits(8, _NARROW)]
Stride12 = Annotated[int, Bits(12, _NARROW)]
Stride16 = Annotated[int, Bits(16, _NARROW)]
BlockCount = Annotated[int, Bits(12, _SPLIT)]
UpTo32767 = Annotated[int, Limits(0, 32767)]
UpTo65535 = Annotated[int, Limits(0, 65535)]
MatrixSide = Annotated[int, Limits(0, MAX_MMAD_SIZE)]


class BrcbRepeatParams(NamedTuple):
    """Start to start, in blocks."""

    dst_blk_stride: U16 = 1
    dst_rep_stride: U16 = 8


class UnaryRepeatParams(NamedTuple):
    """Start to start, in blocks."""

    dst_blk_stride: Stride16 = 1
    src_blk_stride: Stride16 = 1
    dst_rep_stride: Stride8 = 8
    src_rep_stride: Stride8 = 8


class BinaryRepeatParams(NamedTuple):
    """Start to start, in blocks."""

    dst_blk_stride: Stride8 = 1
    src0_blk_stride: Stride8 = 1
    src1_blk_stride: Stride8 = 1
    dst_rep_stride: Stride8 = 8
    src0_rep_stride: Stride8 = 8
    src1_rep_stride: Stride8 = 8


class CopyRepeatParams(NamedTuple):
    """Start to start, in blocks: from block to block, then from repeat to repeat."""

    dst_stride: Stride16 = 1
    src_stride: Stride16 = 1
    dst_repeat_size: Stride12 = 8
    src_repeat_size: Stride12 = 8


class GatherMaskParams(NamedTuple):
    """The strides run start to start, in blocks."""

    src0_block_stride: U8 = 1
    repeat_times: U16 = 1
    src0_repeat_stride: U16 = 8
    src1_repeat_stride: U8 = 8


class TransDataTo5HDParams(NamedTuple):
    """The halves of a block matter only to 8-bit types. The strides are in blocks."""

    dst_high_half: Flag = False
    src_high_half: Flag = False
    repeat_times: U8 = 1
    dst_rep_stride: U16 = 0
    src_rep_stride: U16 = 0


class TransposeParamsExt(NamedTuple):
    """The type is "NCHW2NHWC", "NHWC2NCHW" or, for one square of 16 × 16, "ND2ND_B16"."""

    n_size: UpTo65535 = 0
    c_size: Annotated[int, Limits(0, 4095)] = 0
    h_size: Annotated[int, Limits(0, 4095)] = 0
    w_size: Annotated[int, Limits(0, 4095)] = 0
    transpose_type: str = "ND2ND_B16"


class DuplicateStrides(NamedTuple):
    """AscendC passes these one by one, so they are no struct of its own."""

    dst_block_stride: Stride16
    dst_repeat_stride: Stride8


class ReduceStrides(NamedTuple):
    """AscendC passes these one by one, so they are no struct of its own."""

    dst_rep_stride: int
    src_blk_stride: int
    src_rep_stride: int


class DataCopyParams(NamedTuple):
    """`block_count` bursts. The rest count blocks, and a gap lies between two bursts."""

    block_count: BlockCount
    block_len: Annotated[int, Bits(16, _SPLIT)]
    src_gap: U16 = 0
    dst_gap: U16 = 0


class DataCopyExtParams(NamedTuple):
    """`block_len` counts bytes. A gap is bytes in GM, but blocks in UB."""

    block_count: BlockCount
    block_len: Annotated[int, Bits(21, tr("Split it into several bursts."))]
    src_gap: U32 = 0
    dst_gap: U32 = 0
    rsv: int = 0


class DataCopyPadExtParams(NamedTuple):
    """Padding counts elements, and holds `padding_value` only if `is_pad`."""

    is_pad: bool = False
    left_padding: int = 0
    right_padding: int = 0
    padding_value: Any = 0


class Nd2NzParams(NamedTuple):
    """`dst_nz_c0_stride` and `dst_nz_n_stride` count blocks, and the other strides elements."""

    nd_num: Annotated[int, Limits(0, 4095)]
    n_value: Annotated[int, Limits(0, 16384)]
    d_value: UpTo65535
    src_nd_matrix_stride: UpTo65535
    src_d_value: Annotated[int, Limits(1, 65535)]
    dst_nz_c0_stride: Annotated[int, Limits(1, 16384)]
    dst_nz_n_stride: Annotated[int, Limits(1, 16384)]
    dst_nz_matrix_stride: UpTo65535 = 0


class Dn2NzParams(NamedTuple):
    """As Nd2NzParams, for a matrix that lies column by column, `src_d_value` elements apart."""

    dn_num: Annotated[int, Limits(0, 4095)]
    n_value: Annotated[int, Limits(0, 16384)]
    d_value: Annotated[int, Limits(0, 2**21 - 1)]
    src_dn_matrix_stride: Annotated[int, Limits(0, 2**40 - 1)]
    src_d_value: Annotated[int, Limits(1, 2**40 - 1)]
    dst_nz_c0_stride: Annotated[int, Limits(1, 16384)]
    dst_nz_n_stride: Annotated[int, Limits(1, 16384)]
    dst_nz_matrix_stride: Annotated[int, Limits(0, 2**32 - 1)] = 0


class InitConstValueParams(NamedTuple):
    """`block_num` and `dst_gap` count blocks in L1, but fractals in L0A and L0B."""

    repeat_times: UpTo32767
    block_num: UpTo32767
    dst_gap: UpTo32767 = 0
    init_value: Any = 0


class LoadData2DParams(NamedTuple):
    """In fractals."""

    start_index: U16 = 0
    repeat_times: U8 = 0
    src_stride: U16 = 0
    sid: U8 = 0
    dst_gap: U16 = 0
    if_transpose: Flag = False
    addr_mode: U8 = 0


class LoadData2DParamsV2(NamedTuple):
    """In fractals, along two axes."""

    m_start_position: U32 = 0
    k_start_position: U32 = 0
    m_step: U8 = 0
    k_step: U8 = 0
    src_stride: Annotated[int, Bits(31)] = 0
    dst_stride: U16 = 0
    if_transpose: Flag = False
    sid: U8 = 0


class LoadData2DMxParams(NamedTuple):
    """In blocks of 16 × 2 scales."""

    x_start_position: U16 = 0
    y_start_position: U16 = 0
    x_step: U8 = 0
    y_step: U8 = 0
    src_stride: U16 = 0
    dst_stride: U16 = 0


class LoadData2dTransposeParams(NamedTuple):
    """`start_index` and `src_stride` count squares, and the gaps count fractals."""

    start_index: U16 = 0
    repeat_times: U8 = 0
    src_stride: U16 = 0
    dst_gap: U16 = 0
    dst_frac_gap: U16 = 0


class LoadData2dTransposeParamsV2(NamedTuple):
    """In fractals."""

    start_index: U16 = 0
    repeat_times: U8 = 0
    src_stride: U16 = 0
    dst_gap: U16 = 0
    dst_frac_gap: U16 = 0
    src_frac_gap: U16 = 0


class LoadData3DParamsV2(NamedTuple):
    """In elements. The matrix in L1 has `l1_h * l1_w` rows and `channel_size` columns."""

    l1_h: UpTo32767 = 0
    l1_w: UpTo32767 = 0
    channel_size: UpTo65535 = 0
    k_extension: UpTo65535 = 0
    m_extension: UpTo65535 = 0
    k_start_pt: UpTo65535 = 0
    m_start_pt: UpTo32767 = 0
    stride_w: U8 = 1
    stride_h: U8 = 1
    filter_w: U8 = 1
    filter_h: U8 = 1
    dilation_filter_w: U8 = 1
    dilation_filter_h: U8 = 1
    en_transpose: Flag = False


class MmadParams(NamedTuple):
    m: MatrixSide
    n: MatrixSide
    k: MatrixSide


class FixpipeParamsV220(NamedTuple):
    """`src_stride` is the rows of src rounded up to 16, and `dst_stride` counts elements."""

    n_size: MatrixSide
    m_size: UpTo65535
    src_stride: UpTo65535
    dst_stride: Annotated[int, Limits(1, 2**32 - 1)]
