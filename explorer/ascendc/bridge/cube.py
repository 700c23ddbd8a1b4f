"""The cube's calls from C++: what AscendC's structs and registers mean to the engine."""

from collections.abc import Callable
from typing import Any, NamedTuple

from explorer.ascendc.bridge.handlers import Handler, handles
from explorer.ascendc.bridge.kernel_core import KernelCore
from explorer.engine.allocator import round_up
from explorer.engine.dtypes import DTYPES
from explorer.engine.tensor import Tensor
from explorer.hardware.cube import FRACTAL_ROWS, MX_ADDRESS_RATIO, MX_SCALE_TYPE
from explorer.instructions import params
from explorer.instructions.cube.mmad import why_no_mx
from explorer.messages import tr

Fields = tuple[Any, ...]
_SCALE_BUFFERS = {"L0A": "ScaleLeft", "L0B": "ScaleRight"}


def cube_call(name: str) -> Callable[[Handler], Handler]:
    """As `handles`, for a call that the vector cores of a mixed kernel pass over."""

    def register(handler: Handler) -> Handler:
        @handles(name)
        def on_cube_cores(core: KernelCore, *arguments: Any) -> None:
            if core.kind == "cube" or not core.is_mixed:
                handler(core, *arguments)

        return handler

    return register


def required(core: KernelCore, setter: str, name: str, register: str = "") -> Any:
    """What an earlier call of `setter` left for the call `name`, which cannot do without it."""
    if (register or setter) in core.registers:
        return core.registers[register or setter]
    message = tr(
        "{name} takes a setting from {setter}, which this core has not called.",
        name=name,
        setter=setter,
    )
    raise core.skip("uninitialized", message, tr("Call {setter} first.", setter=setter))


@handles("copy_nd2nz")
def _copy_nd2nz(core: KernelCore, dst: Tensor, src: Tensor, fields: Fields) -> None:
    core.data_copy(dst, src, params.Nd2NzParams(*fields))


@handles("copy_dn2nz")
def _copy_dn2nz(core: KernelCore, dst: Tensor, src: Tensor, fields: Fields) -> None:
    core.data_copy(dst, src, params.Dn2NzParams(*fields))


@handles("fill_blocks")
def _fill(core: KernelCore, dst: Tensor, fields: Fields, value: object) -> None:
    core.fill(dst, (*fields, value))


@handles("load_2d")
def _load_2d(core: KernelCore, dst: Tensor, src: Tensor, fields: Fields) -> None:
    core.load_data(dst, src, params.LoadData2DParams(*fields))


@handles("load_2d_v2")
def _load_2d_v2(core: KernelCore, dst: Tensor, src: Tensor, fields: Fields) -> None:
    load = params.LoadData2DParamsV2(*fields)
    if load.src_stride < 0:
        core.not_simulated(tr("LoadData with a negative srcStride"))
    else:
        core.load_data(dst, src, load)


@cube_call("load_mx")
def _load_mx(
    core: KernelCore, dst: Tensor, src: Tensor, scales: Tensor, fields: Fields, mx_fields: Fields
) -> None:
    _require_mx(core)
    _load_2d_v2(core, dst, src, fields)
    if dst.buffer in _SCALE_BUFFERS:
        core.load_data(_scales_of(core, dst), scales, mx_fields)


@cube_call("load_transposed")
def _load_transposed(
    core: KernelCore, dst: Tensor, src: Tensor, fields: Fields, addr_mode: int
) -> None:
    if addr_mode:
        core.not_simulated(tr("LoadDataWithTranspose with addrMode 1"))
    else:
        core.load_data_with_transpose(dst, src, fields)


@handles("set_fmatrix")
def _set_fmatrix(core: KernelCore, side: int, height: int, width: int, pads: Fields) -> None:
    core.registers[f"fmatrix{side}"] = height, width, pads


@handles("set_load_3d_repeats")
def _set_load_3d_repeats(core: KernelCore, repeats: int) -> None:
    core.registers["load_3d_repeats"] = repeats


@handles("set_load_3d_boundary")
def _set_load_3d_boundary(core: KernelCore, boundary: int) -> None:
    core.registers["load_3d_boundary"] = boundary


@cube_call("load_3d")
def _load_3d(
    core: KernelCore, dst: Tensor, src: Tensor, fields: Fields, side: bool, is_unusual: bool
) -> None:
    registers = core.registers
    height, width, pads = required(core, "SetFmatrix", "LoadData", f"fmatrix{side:d}")
    if any(pads) or is_unusual:
        core.not_simulated(tr("LoadData with padList, enSmallK, filterSizeW or filterSizeH"))
    elif registers.get("load_3d_repeats", 1) != 1 or registers.get("load_3d_boundary"):
        core.not_simulated(tr("LoadData after SetLoadDataRepeat or SetLoadDataBoundary"))
    else:
        core.load_data(dst, src, params.LoadData3DParamsV2(height, width, *fields))


class MmadFields(NamedTuple):
    m: int
    n: int
    k: int
    unit_flag: int
    starts_from_bias: int
    starts_from_zero: int
    k_direction_align: int
    disable_gemv: int
    is_bias: int
    has_old_options: int


@handles("set_hf32_mode")
def _set_hf32_mode(core: KernelCore, is_on: bool) -> None:
    core.registers["hf32"] = is_on


@cube_call("multiply")
def _multiply(
    core: KernelCore,
    dst: Tensor,
    left: Tensor,
    right: Tensor,
    bias: Tensor | None,
    fields: Fields,
    is_mx: bool,
) -> None:
    mmad = MmadFields(*fields)
    if is_mx:
        _require_mx(core)
    if what := _unsimulated_mmad(core, mmad, left, bias):
        core.not_simulated(what)
        return
    from_zero = mmad.starts_from_zero and (bias is not None or not mmad.is_bias)
    if from_zero and bias is not None:
        _warn_of_unused_bias(core, bias)
        bias = None
    elif not from_zero and bias is None and mmad.starts_from_bias:
        nbytes = round_up(mmad.n, FRACTAL_ROWS) * dst.dtype.itemsize
        bias = core.tensor_at("Bias", "bias", 0, nbytes, dst.dtype)
    has_scales = is_mx and (left.buffer, right.buffer) == tuple(_SCALE_BUFFERS)
    core.mmad(
        *(dst, left, right, fields[:3]),
        bias=bias,
        init=bool(from_zero) or bias is not None,
        scales=(_scales_of(core, left), _scales_of(core, right)) if has_scales else None,
        k_direction_align=bool(mmad.k_direction_align),
        disable_gemv=bool(mmad.disable_gemv),
    )


def _unsimulated_mmad(
    core: KernelCore, mmad: MmadFields, left: Tensor, bias: Tensor | None
) -> str | None:
    if mmad.unit_flag:
        return tr("Mmad with a unitFlag")
    if core.registers.get("hf32") and left.dtype.name == "float32":
        return tr("Mmad in HF32 mode")
    if bias is not None and bias.buffer == "L0C":
        return tr("Mmad with a bias in L0C")
    if mmad.has_old_options and core.arch.name not in ("A2A3", "A5"):
        return tr("Mmad with fmOffset, enSsparse, enWinogradA or enWinogradB")
    return None


def _require_mx(core: KernelCore) -> None:
    if not core.arch.cube.has_mx:
        raise core.skip("unsupported", *why_no_mx(core.arch))


def _warn_of_unused_bias(core: KernelCore, bias: Tensor) -> None:
    message = tr(
        "Mmad is given the bias {bias}, but cmatrixInitVal is true, so the sum starts from 0.",
        bias=bias,
    )
    core.fault("warning", "unsupported", message, tr("Set cmatrixInitVal to false."))


def _scales_of(core: KernelCore, data: Tensor) -> Tensor:
    """A program does not place MX scales: they lie at their data's address ÷ 16."""
    whole = data.allocation
    address, nbytes = whole.address // MX_ADDRESS_RATIO, whole.nbytes // MX_ADDRESS_RATIO
    buffer, dtype = _SCALE_BUFFERS[data.buffer], DTYPES[MX_SCALE_TYPE]
    scales = core.tensor_at(buffer, f"{data.name}.scales", address, nbytes, dtype)
    return scales[data.address // MX_ADDRESS_RATIO - address]
