"""A core's vector instructions.

After its operands, each takes one of AscendC's forms:

    m.div(y, x, v, 512)                                   # a count of contiguous elements
    m.div(y, x, v, 64, rows, (1, 1, 0, P, P, 1))          # mask, repeat, strides
    m.div(y, x, v, mask=64, repeat=rows, strides=...)     # the same; with no mask, the stored one
    m.div(y, x, v, 512, strides=...)                      # counter mode
"""

from typing import Any

from explorer.engine.dtypes import DTYPES, as_scalar
from explorer.engine.tensor import Tensor
from explorer.instructions import brcb, masks, reduce, vector
from explorer.instructions.call import Call
from explorer.instructions.masks import Form, MaskRegister
from explorer.instructions.repeats import lanes_per_repeat
from explorer.machine.unit import Unit


class VectorUnit(Unit):
    _mask = MaskRegister()
    _deq_scale: float | None = None

    def brcb(
        self, dst: Tensor, src: Tensor, repeat: int, strides: tuple[int, int] = (1, 8)
    ) -> None:
        """Brcb: each repeat reads 8 elements of `src` and fills one block of `dst` with each.

        `strides` is (dstBlkStride, dstRepStride), start to start, in blocks.
        """
        self._run(self._plan_once(brcb.brcb, dst, src, repeat, strides))
        if self._mask.mask is not None and self.arch.vector.brcb_resets_mask:
            self._mask = self._mask._replace(mask=None)

    def add(self, dst: Tensor, src0: Tensor, src1: Tensor, *form: Any, **named: Any) -> None:
        """dst = src0 + src1, for a `count` or by `mask`, `repeat` and `strides`.

        The strides are dst, src0 and src1 by block, then by repeat: (1, 1, 1, 8, 8, 8).
        """
        self._arithmetic("Add", form, named, dst=dst, src0=src0, src1=src1)

    def sub(self, dst: Tensor, src0: Tensor, src1: Tensor, *form: Any, **named: Any) -> None:
        """dst = src0 - src1, with the arguments of `add`."""
        self._arithmetic("Sub", form, named, dst=dst, src0=src0, src1=src1)

    def mul(self, dst: Tensor, src0: Tensor, src1: Tensor, *form: Any, **named: Any) -> None:
        """dst = src0 × src1, with the arguments of `add`."""
        self._arithmetic("Mul", form, named, dst=dst, src0=src0, src1=src1)

    def div(self, dst: Tensor, src0: Tensor, src1: Tensor, *form: Any, **named: Any) -> None:
        """dst = src0 / src1, with the arguments of `add`."""
        self._arithmetic("Div", form, named, dst=dst, src0=src0, src1=src1)

    def max(self, dst: Tensor, src0: Tensor, src1: Tensor, *form: Any, **named: Any) -> None:
        """The larger of src0 and src1 in each lane, with the arguments of `add`."""
        self._arithmetic("Max", form, named, dst=dst, src0=src0, src1=src1)

    def min(self, dst: Tensor, src0: Tensor, src1: Tensor, *form: Any, **named: Any) -> None:
        """The smaller of src0 and src1 in each lane, with the arguments of `add`."""
        self._arithmetic("Min", form, named, dst=dst, src0=src0, src1=src1)

    def abs(self, dst: Tensor, src: Tensor, *form: Any, **named: Any) -> None:
        """dst = |src|, for a `count` or by `mask`, `repeat` and `strides`.

        The strides are dst and src by block, then by repeat: (1, 1, 8, 8).
        """
        self._arithmetic("Abs", form, named, dst=dst, src=src)

    def exp(self, dst: Tensor, src: Tensor, *form: Any, **named: Any) -> None:
        """dst = e to the power of src, with the arguments of `abs`."""
        self._arithmetic("Exp", form, named, dst=dst, src=src)

    def sqrt(self, dst: Tensor, src: Tensor, *form: Any, **named: Any) -> None:
        """dst = the square root of src, with the arguments of `abs`."""
        self._arithmetic("Sqrt", form, named, dst=dst, src=src)

    def adds(self, dst: Tensor, src: Tensor, scalar: Any, *form: Any, **named: Any) -> None:
        """dst = src + scalar, then the arguments of `abs`."""
        self._with_scalar("Adds", scalar, form, named, dst=dst, src=src)

    def muls(self, dst: Tensor, src: Tensor, scalar: Any, *form: Any, **named: Any) -> None:
        """dst = src × scalar, then the arguments of `abs`."""
        self._with_scalar("Muls", scalar, form, named, dst=dst, src=src)

    def duplicate(self, dst: Tensor, scalar: Any, *form: Any, **named: Any) -> None:
        """Fill dst, for a `count` or by `mask`, `repeat` and `strides` (block, repeat)."""
        how = self._form(form, named, {"dst": dst})
        self._run_masked(vector.duplicate(self.arch, dst, scalar, how, self._mask), how)

    def copy(self, dst: Tensor, src: Tensor, *form: Any, **named: Any) -> None:
        """Copy within UB, with the arguments of `abs`. In counter mode the count is per repeat."""
        tensors = {"dst": dst, "src": src}
        how = self._form(form, named, tensors)
        self._run_masked(vector.copy(self.arch, tensors, how, self._mask), how)

    def cast(
        self, dst: Tensor, src: Tensor, round_mode: str = "NONE", *form: Any, **named: Any
    ) -> None:
        """Convert by NONE, RINT, FLOOR, CEIL, ROUND, TRUNC or ODD; then as for `abs`."""
        tensors = {"dst": dst, "src": src}
        how = self._form(form, named, tensors)
        call = vector.cast(self.arch, tensors, round_mode, self._deq_scale, how, self._mask)
        self._run_masked(call, how)

    def whole_reduce_sum(self, dst: Tensor, src: Tensor, *form: Any, **named: Any) -> None:
        """One sum per repeat: `mask`, `repeat`, `strides` (dst repeat, src block, src repeat)."""
        self._reduce("WholeReduceSum", form, named, dst=dst, src=src)

    def whole_reduce_max(self, dst: Tensor, src: Tensor, *form: Any, **named: Any) -> None:
        """As `whole_reduce_sum`. It writes (value, index) pairs unless `order="ONLY_VALUE"`."""
        self._reduce_with_order("WholeReduceMax", form, named, dst=dst, src=src)

    def whole_reduce_min(self, dst: Tensor, src: Tensor, *form: Any, **named: Any) -> None:
        """As `whole_reduce_max`."""
        self._reduce_with_order("WholeReduceMin", form, named, dst=dst, src=src)

    def block_reduce_sum(self, dst: Tensor, src: Tensor, *form: Any, **named: Any) -> None:
        """One sum per block. As in AscendC, `repeat` comes before `mask`, and then `strides`."""
        self._reduce("BlockReduceSum", form, named, dst=dst, src=src)

    def block_reduce_max(self, dst: Tensor, src: Tensor, *form: Any, **named: Any) -> None:
        """As `block_reduce_sum`."""
        self._reduce("BlockReduceMax", form, named, dst=dst, src=src)

    def block_reduce_min(self, dst: Tensor, src: Tensor, *form: Any, **named: Any) -> None:
        """As `block_reduce_sum`."""
        self._reduce("BlockReduceMin", form, named, dst=dst, src=src)

    def set_vector_mask(self, mask: Any, low: int | None = None) -> None:
        """Store a count or [low, high] for calls with no mask. Two numbers are high, low."""
        stored = masks.as_mask(mask if low is None else (low, mask))
        self._run(masks.setting(self.arch, masks.SET_VECTOR_MASK, mask=stored))
        self._mask = self._mask._replace(mask=stored)

    def set_mask_count(self) -> None:
        """Enter counter mode, in which a mask is a number of elements."""
        self._run(masks.setting(self.arch, masks.SET_MASK_COUNT))
        self._mask = self._mask._replace(counter=True)

    def set_mask_norm(self) -> None:
        """Leave counter mode."""
        self._run(masks.setting(self.arch, masks.SET_MASK_NORM))
        self._mask = self._mask._replace(counter=False)

    def reset_mask(self) -> None:
        """Select every lane."""
        self._run(masks.setting(self.arch, masks.RESET_MASK))
        self._mask = self._mask._replace(mask=None)

    def set_deq_scale(self, scale: float) -> None:
        """The float16 factor that Cast applies from int32 to float16."""
        value = as_scalar("scale", scale, DTYPES["float16"])
        self._run(masks.setting(self.arch, masks.SET_DEQ_SCALE, scale=value))
        self._deq_scale = float(value)

    def _form(
        self,
        form: tuple[Any, ...],
        named: dict[str, Any],
        tensors: dict[str, Tensor],
        order: str = "mask repeat",
    ) -> Form:
        self._own(**tensors)
        return masks.read_form(form, named, lanes_per_repeat(*tensors.values()), order)

    def _run_masked(self, call: Call, form: Form) -> None:
        self._run(call)
        self._mask = masks.left_behind(form, self._mask)

    def _arithmetic(
        self, name: str, form: tuple[Any, ...], named: dict[str, Any], **tensors: Tensor
    ) -> None:
        how = self._form(form, named, tensors)
        self._run_masked(vector.arithmetic(self.arch, name, tensors, how, self._mask), how)

    def _with_scalar(
        self,
        name: str,
        scalar: Any,
        form: tuple[Any, ...],
        named: dict[str, Any],
        **tensors: Tensor,
    ) -> None:
        how = self._form(form, named, tensors)
        self._run_masked(vector.with_scalar(self.arch, name, tensors, scalar, how, self._mask), how)

    def _reduce_with_order(
        self, name: str, form: tuple[Any, ...], named: dict[str, Any], *, dst: Tensor, src: Tensor
    ) -> None:
        order = named.pop("order", None) or "VALUE_INDEX"
        if form and isinstance(form[-1], str):
            form, order = form[:-1], form[-1]
        self._reduce(name, form, named, order, dst=dst, src=src)

    def _reduce(
        self,
        name: str,
        form: tuple[Any, ...],
        named: dict[str, Any],
        order: str | None = None,
        **tensors: Tensor,
    ) -> None:
        repeat_first = name.startswith("Block") and (len(form) > 1 or "mask" in named)
        how = self._form(form, named, tensors, "repeat mask" if repeat_first else "mask repeat")
        self._run_masked(reduce.reduce(self.arch, name, tensors, order, how, self._mask), how)
