"""Into float32 and out of it again, by the casts that the vector unit has."""

from explorer.engine.dtypes import DType
from explorer.engine.tensor import Tensor
from explorer.kernels.quantized.bands import Band, Bench

TYPES = ("int8", "uint8", "int32", "float32", "float16", "bfloat16")
LARGEST_INT32 = 2_147_483_520  # the largest float32 that an int32 holds, where oneDNN clamps


def bytes_per_element(src: DType, dst: DType) -> int:
    """What a band needs in UB, for all the types that it passes through."""
    ends = sum(dtype.itemsize for dtype in (src, dst) if dtype.name != "float32")
    return ends + 4 + 2 * (1 in (src.itemsize, dst.itemsize)) + 2 * (dst.itemsize == 1)


def to_float32(bench: Bench, src: Tensor, band: Band) -> Tensor:
    if src.dtype.name == "float32":
        return src
    if src.dtype.itemsize == 1:
        bench.m.say("Convert to float16, on the way")
        src = bench.cast("half", "float16", src, "NONE", band)
    bench.m.say("Convert to float32")
    return bench.cast("v", "float32", src, "RINT" if src.dtype.kind == "i" else "NONE", band)


def from_float32(bench: Bench, work: Tensor, dtype: DType, band: Band) -> Tensor:
    """Clamp, and round half to even. Either order gives the same integer."""
    m = bench.m
    if dtype.name == "float32":
        return work
    if dtype.name == "int32":
        m.say("Clamp to the largest that int32 holds")
        bench.with_constant(m.min, work, "largest", LARGEST_INT32, band)
    m.say("Round")
    if dtype.itemsize > 1:
        return bench.cast("out", dtype, work, "RINT", band)
    # No cast leads straight from float32 to 8 bits. Rounding first keeps float16 from rounding.
    whole = bench.cast("whole", "int16", work, "RINT", band)
    m.say("Convert to float16, on the way")
    half = bench.cast("half", "float16", whole, "RINT", band)
    m.say("Saturate")
    return bench.cast("out", dtype, half, "RINT", band)
