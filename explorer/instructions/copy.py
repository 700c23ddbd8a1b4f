"""DataCopy: bursts of whole blocks. Its strides are gaps, from the end of a burst to the next."""

from explorer.engine.moves import Move, Operand, Operation
from explorer.engine.pattern import Pattern
from explorer.engine.tensor import Tensor
from explorer.errors import integer, integers
from explorer.hardware.arch import Arch
from explorer.hardware.buffers import BLOCK_BYTES
from explorer.hardware.paths import WHY_UNCONFIRMED
from explorer.instructions.call import Call
from explorer.instructions.checks import check_apart, check_operands
from explorer.text import counted
from explorer.trace.record import Signature

COUNTED = Signature("DataCopy", "({dst}, {src}, {count})", "burst")
STRIDED = Signature(
    "DataCopy", "({dst}, {src}, {{{blockCount}, {blockLen}, {srcGap}, {dstGap}}})", "burst"
)
BURST_FIELDS = ("blockCount", "blockLen", "srcGap", "dstGap")
MAX_BURST_BLOCKS = 2**16 - 1
COPY = Operation()

Bursts = tuple[int, int, int, int]


def data_copy(arch: Arch, dst: Tensor, src: Tensor, params: int | Bursts) -> Call:
    path = arch.path(src.buffer, dst.buffer)
    pipe = path.pipe if path else "-"
    if hasattr(params, "__len__"):
        fields = integers("params", params, BURST_FIELDS)
        call = Call(arch, STRIDED, pipe, dst=dst, src=src, **fields)
    else:
        call = Call(arch, COUNTED, pipe, dst=dst, src=src, count=integer("count", params))
    if not (check_path(call, dst, src) and call.same_type(dst=dst, src=src)):
        return call
    unit = _unit_bytes(arch, dst.buffer)
    bursts, length, src_gap, dst_gap = (
        _counted_burst(call, dst, unit) if call.signature is COUNTED else _bursts(call)
    )
    if bursts > 1 and dst.buffer in ("Bias", "FBuffer"):
        call.unconfirmed(f"Manuals differ on the gaps of a copy into {dst.buffer}.")
    if bursts == 0 or length == 0:
        check_empty_copy(call)
        return call

    def operand(role: str, tensor: Tensor, gap: int) -> Operand:
        pattern = Pattern(tensor.address, length * unit, bursts, length * unit + gap * BLOCK_BYTES)
        return Operand(role, tensor, pattern, f"blockLen + {role}Gap")

    source, target = operand("src", src, src_gap), operand("dst", dst, dst_gap)
    advice = "" if call.signature is COUNTED else f"; blockLen counts {unit}-byte blocks"
    if check_operands(call, target, [source], advice):
        check_apart(call, target, source)
        call.moves = [Move(COPY, target, (source,))]
    return call


def _unit_bytes(arch: Arch, target: str) -> int:
    """What blockLen counts."""
    units = {
        "Bias": arch.cube.bias_unit_bytes,
        "FBuffer": arch.cube.fbuffer_unit_bytes,
    }
    return units.get(target, BLOCK_BYTES)


def check_path(call: Call, dst: Tensor, src: Tensor, carrier: str = "DataCopy") -> bool:
    """Whether this kind of instruction can go straight from the one buffer to the other."""
    arch = call.arch
    path = arch.path(src.buffer, dst.buffer)
    if path is None or (path.carrier == "Mmad" and carrier != "Mmad"):
        route = arch.route(src.buffer, dst.buffer)
        hint = f"No chain of copies leads from {src.buffer} to {dst.buffer} either."
        if route:
            hint = f"Go by way of {' → '.join([src.buffer, *(hop.target for hop in route)])}."
        message = f"{arch.name} has no path that copies from {src.buffer} to {dst.buffer}."
        call.report("error", "unsupported", message, hint)
        return False
    if carrier not in (path.carrier, "DataCopy"):
        message = f"{call.name} does not take the path {path}."
        call.report("error", "unsupported", message, f"{path.carrier} does.")
        return False
    if not path.confirmed:
        why = WHY_UNCONFIRMED[path.support]
        call.unconfirmed(f"The path {path} on {arch.name} is unconfirmed: {why}.")
    elif path.carrier != carrier:
        call.unconfirmed(
            f"AscendC takes the path {path} with {path.carrier}, which also arranges the data. "
            "Here the bytes are copied as they are."
        )
    return True


def check_empty_copy(call: Call) -> None:
    if not call.arch.empty_copy_documented:
        call.unconfirmed(f"No source says that an empty copy does nothing on {call.arch.name}.")


def _bursts(call: Call) -> Bursts:
    split = "Split it into several copies."
    return (
        call.field("blockCount", 12, split),
        call.field("blockLen", 16, split),
        call.field("srcGap", 16),
        call.field("dstGap", 16),
    )


def _counted_burst(call: Call, dst: Tensor, unit_bytes: int) -> Bursts:
    """A count becomes one burst of whole blocks, and what is left over is silently dropped."""
    count, per_block = call.params["count"], unit_bytes // dst.dtype.itemsize
    blocks, dropped = divmod(count, per_block)
    if not 0 <= blocks <= MAX_BURST_BLOCKS:
        message = (
            f"DataCopy's count of {count:,} is {blocks:,} blocks, but the 16-bit blockLen holds "
            f"only 0 to {MAX_BURST_BLOCKS:,}, so it wraps to {blocks & MAX_BURST_BLOCKS:,}."
        )
        hint = f"Copy 0 to {MAX_BURST_BLOCKS * per_block:,} elements at a time."
        call.report("error", "range", message, hint)
    elif dropped:
        size, moved = dst.dtype.itemsize, count - dropped
        message = (
            f"DataCopy moves whole {unit_bytes}-byte blocks, so of {counted(count, 'element')} "
            f"({count * size:,} bytes) it moves {moved:,} and drops {dropped}."
        )
        hint = f"Round the count up to {moved + per_block:,}"
        can_pad = {dst.buffer, call.params["src"].buffer} == {"GM", "UB"}
        hint += f", or copy exactly {count * size:,} bytes with DataCopyPad." if can_pad else "."
        span = (dst.address + moved * size, dst.address + count * size)
        call.report("warning", "truncated", message, hint, dst, span)
    return 1, blocks & MAX_BURST_BLOCKS, 0, 0
