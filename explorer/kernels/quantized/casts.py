"""Into float32 and out of it again, by the casts that the vector unit has."""

from explorer.engine.dtypes import DType
from explorer.engine.tensor import Tensor
from explorer.kernels.quantized.tiles import Tile
from explorer.kernels.quantized.workspace import Workspace
from explorer.messages import tr

TYPES = ("int8", "uint8", "int32", "float32", "float16", "bfloat16")
LARGEST_INT32 = 2_147_483_520  # the largest float32 that an int32 holds, where oneDNN clamps


def bytes_per_element(src: DType, dst: DType) -> int:
    """What a tile needs in UB, for all the types that it passes through."""
    ends = sum(dtype.itemsize for dtype in (src, dst) if dtype.name != "float32")
    return ends + 4 + 2 * (1 in (src.itemsize, dst.itemsize)) + 2 * (dst.itemsize == 1)


def to_float32(ub: Workspace, src: Tensor, tile: Tile) -> Tensor:
    if src.dtype.name == "float32":
        return src
    if src.dtype.itemsize == 1:
        ub.m.annotate(tr("Convert to float16, on the way"))
        src = ub.cast("half", "float16", src, "NONE", tile)
    ub.m.annotate(tr("Convert to float32"))
    return ub.cast("v", "float32", src, "RINT" if src.dtype.kind == "i" else "NONE", tile)


def from_float32(ub: Workspace, work: Tensor, dtype: DType, tile: Tile) -> Tensor:
    """Clamp, and round half to even. Either order gives the same integer."""
    m = ub.m
    if dtype.name == "float32":
        return work
    if dtype.name == "int32":
        m.annotate(tr("Clamp to the largest that int32 holds"))
        ub.with_constant(m.min, work, "largest", LARGEST_INT32, tile)
    m.annotate(tr("Round"))
    if dtype.itemsize > 1:
        return ub.cast("out", dtype, work, "RINT", tile)
    # No cast leads straight from float32 to 8 bits. Rounding first keeps float16 from rounding.
    whole = ub.cast("whole", "int16", work, "RINT", tile)
    m.annotate(tr("Convert to float16, on the way"))
    half = ub.cast("half", "float16", whole, "RINT", tile)
    m.annotate(tr("Saturate"))
    return ub.cast("out", dtype, half, "RINT", tile)
