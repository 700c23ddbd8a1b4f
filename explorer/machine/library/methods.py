"""The library's calls, as methods of a core. They read arguments, and the other modules run them.

Each takes its temporary buffer as `tmp`. With none, it uses the stack: the free end of UB.
"""

from typing import Any

from explorer.engine.allocator import ceil_div, round_up
from explorer.engine.dtypes import DTYPES, as_scalar, type_name
from explorer.engine.limits import MAX_ADDRESS
from explorer.engine.tensor import Allocation, Tensor
from explorer.errors import ExplorerError, choice, integer, switch
from explorer.hardware.buffers import BLOCK_BYTES
from explorer.instructions import whole_calls
from explorer.instructions.address_rules import TMP
from explorer.instructions.by_policy import ANTI_QUANTIZE, DEQUANTIZE, QUANTIZE, Grouping
from explorer.instructions.cast import round_mode_name
from explorer.instructions.definition import Definition, Tensors
from explorer.instructions.families import InstructionSet
from explorer.instructions.fields import is_sequence, whole_numbers
from explorer.machine.library import antiquant, broadcast, by_policy, dequant, quant, tmp_sizes
from explorer.machine.library.call import SEQUENCE_ARCH, STACK, LibraryCall
from explorer.machine.shared import Shared
from explorer.messages import tr

_FLOATS = ("float16", "float32")
_REDUCED_TYPES = {"sum": _FLOATS[1:], "prod": _FLOATS[1:]} | dict.fromkeys(
    ("any", "all"), ("uint8", "float32")
)


class Library(InstructionSet):
    """The basic instructions, and the calls that are made of them."""

    _shared: Shared
    index: int
    _stack: Tensor | None = None

    def broadcast(
        self,
        dst: Tensor,
        src: Tensor,
        dst_shape: Any,
        src_shape: Any,
        tmp: Tensor | None = None,
        *,
        axis: int | None = None,
    ) -> None:
        """Broadcast: repeat src along its axis of size 1. A shape has one or two sizes.

        `tmp` needs 32 bytes for a row. For a column it needs a block for each element of a block,
        and as many padded rows too unless rows are whole blocks. 8-bit types also keep both tensors
        there as float16.
        """
        self._operands(dst=dst, src=src)
        shapes = _shape("dst_shape", dst_shape), _shape("src_shape", src_shape)
        axis = int(shapes[1][0] != 1) if axis is None else integer("axis", axis)
        with self._library_call("Broadcast", dst, tmp) as call:
            broadcast.broadcast(call, dst, src, *shapes, axis)

    def ascend_quant(
        self,
        dst: Tensor,
        src: Tensor,
        scale: Any,
        offset: Any = 0,
        count: int | None = None,
        *,
        scale_count: int | None = None,
        tmp: Tensor | None = None,
    ) -> None:
        """AscendQuant: dst = int8(src × scale + offset), in float16.

        `scale` is a number, or a tensor with one for each of `scale_count` columns. So may `offset`
        be, if `scale` is. Tensors of float32 factors are overwritten.
        """
        self._operands(dst=dst, src=src, **_tensors_among(scale=scale, offset=offset))
        count = channels = _count("count", count, src)
        if isinstance(scale, Tensor):
            channels = integer("scale_count", _count("scale_count", scale_count, scale), 1)
        elif isinstance(offset, Tensor):
            raise ExplorerError(tr("offset can be a tensor only if scale is one too."))
        with self._library_call("AscendQuant", dst, tmp) as call:
            quant.quant(call, dst, src, scale, offset, count, channels)

    def ascend_dequant(
        self,
        dst: Tensor,
        src: Tensor,
        scale: Any,
        params: Any = None,
        *,
        count: int | None = None,
        mode: str = "SINGLE_ROW",
        tmp: Tensor | None = None,
    ) -> None:
        """AscendDequant: dst = src × scale, in float32, from int32.

        `scale` is a number, or a tensor with one for each column. `params` is (m, n, calCount):
        m rows of n, with the first calCount of each scaled. By default a row is as long as `scale`.

        n is a multiple of 8, and each row of dst starts on a block. In the mode "SINGLE_ROW", a row
        that is several times calCount long counts as several rows, if calCount fills whole blocks
        of dst. A float32 or bfloat16 scale gives either of those types. A uint64 scale has a
        float32 in its low half, and gives float16.
        """
        self._operands(dst=dst, src=src, **_tensors_among(scale=scale))
        if params is None:
            width = max((scale if isinstance(scale, Tensor) else src).size, 1)
            count = _count("count", count, src)
            params = (ceil_div(count, width), width, width)
        sizes = dequant.DequantParams(*whole_numbers("params", params, dequant.DequantParams))
        count = sizes.m * sizes.n if count is None else integer("count", count, 1)
        mode = choice("mode", mode, dequant.MODES)
        with self._library_call("AscendDequant", dst, tmp) as call:
            dequant.dequant(call, dst, src, scale, sizes, count, mode)

    def ascend_anti_quant(
        self,
        dst: Tensor,
        src: Tensor,
        offset: Any,
        scale: Any,
        k: int = 1,
        *,
        transpose: bool = False,
        groups: int = 1,
        int4: bool = False,
        tmp: Tensor | None = None,
    ) -> None:
        """AscendAntiQuant: dst = scale × (src + offset), for all of src. `offset` may be None.

        src is [k, n], or with `transpose` [n, k]. The factors are numbers, or tensors of n each.
        With `int4`, each byte of src holds two elements.

        `groups` gives each part of k its own factors. Only the forms that go row by row take it:
        those with no offset, with little room in `tmp`, or with a k that Brcb cannot serve.
        """
        tensors = _tensors_among(offset=offset, scale=scale)
        self._operands(dst=dst, src=src, **tensors)
        if offset is not None and len(tensors) == 1:
            raise ExplorerError(tr("offset and scale must both be numbers, or both be tensors."))
        k = integer("k", k, least=1 if tensors else 0)  # With numbers it plays no part.
        sizes = k, switch("transpose", transpose), integer("groups", groups, 1)
        integers = antiquant.Integers(src, 2 if switch("int4", int4) else 1)
        with self._library_call("AscendAntiQuant", dst, tmp) as call:
            antiquant.anti_quant(call, dst, integers, antiquant.Factors(offset, scale), *sizes)

    def sigmoid(
        self, dst: Tensor, src: Tensor, count: int | None = None, *, tmp: Tensor | None = None
    ) -> None:
        """Sigmoid: dst = 1 / (1 + exp(-src)), as one step."""
        self._function(whole_calls.SIGMOID, dst, src, count, tmp)

    def tanh(
        self, dst: Tensor, src: Tensor, count: int | None = None, *, tmp: Tensor | None = None
    ) -> None:
        """Tanh, as one step."""
        self._function(whole_calls.TANH, dst, src, count, tmp)

    def log(
        self, dst: Tensor, src: Tensor, count: int | None = None, *, tmp: Tensor | None = None
    ) -> None:
        """Log: the natural logarithm, as one step."""
        self._function(whole_calls.LOG, dst, src, count, tmp)

    def log2(
        self, dst: Tensor, src: Tensor, count: int | None = None, *, tmp: Tensor | None = None
    ) -> None:
        """Log2, as one step."""
        self._function(whole_calls.LOG2, dst, src, count, tmp)

    def log10(
        self, dst: Tensor, src: Tensor, count: int | None = None, *, tmp: Tensor | None = None
    ) -> None:
        """Log10, as one step."""
        self._function(whole_calls.LOG10, dst, src, count, tmp)

    def power(
        self,
        dst: Tensor,
        base: Any,
        exponent: Any,
        count: int | None = None,
        *,
        tmp: Tensor | None = None,
    ) -> None:
        """Power: dst = base ** exponent, as one step. One of the two may be a number."""
        sources = _tensors_among(src0=base, src1=exponent)
        tensors = self._operands(dst=dst, **(sources or {"src0": base}))
        definition, scalar = whole_calls.POWER, None
        if "src1" not in sources:
            definition = whole_calls.POWER_SCALAR_EXPONENT
            scalar = as_scalar("exponent", exponent, dst.dtype)
        elif "src0" not in sources:
            definition, scalar = whole_calls.POWER_SCALAR_BASE, as_scalar("base", base, dst.dtype)
        count = _count("count", count, next(iter(sources.values())))
        is_whole, has_scalar = dst.dtype.kind == "i", scalar is not None
        sizes = tmp_sizes.of_power(count, dst.dtype.itemsize, is_whole, has_scalar)
        with self._library_call("Power", dst, tmp) as call:
            _check_lanes(call, tensors, count, (*_FLOATS, "int32"))
            self._one_step(call, definition, tensors, (count,), sizes, scalar)

    def reduce_by_pattern(
        self,
        kind: str,
        pattern: str,
        dst: Tensor,
        src: Tensor,
        shape: Any,
        *,
        is_padded: bool = True,
        reuse_source: bool = False,
        tmp: Tensor | None = None,
    ) -> None:
        """The "sum", "mean", "prod", "max", "min", "any" or "all" of a matrix, as one step.

        The pattern "AR" gives a result for each row, and "RA" one for each column. If the matrix
        `is_padded`, each of its rows starts on a block.
        """
        tensors = self._operands(dst=dst, src=src)
        kind = choice("kind", kind, tuple(whole_calls.REDUCTIONS))
        definition = whole_calls.REDUCTIONS[kind]
        pattern = choice("pattern", pattern, whole_calls.PATTERNS)
        is_padded = switch("is_padded", is_padded)
        if len(sizes := _shape("shape", shape)) != 2 or 0 in sizes:
            raise ExplorerError(
                tr("shape must be two sizes above 0, not {shape}.", shape=str(sizes))
            )
        (rows, columns), size = sizes, src.dtype.itemsize
        pitch = round_up(columns * size, BLOCK_BYTES) // size if is_padded else columns
        room = tmp_sizes.of_reduction(kind, pattern, rows, columns, size, reuse_source)
        with self._library_call(definition.name, dst, tmp) as call:
            if self.arch.name == SEQUENCE_ARCH:
                call.require_type("src", src, _REDUCED_TYPES.get(kind, _FLOATS))
                call.require_multiple(tr("the bytes of a row"), pitch * size, BLOCK_BYTES)
            call.require_type("src", src, (*_FLOATS, "bfloat16", "uint8"))
            call.require_type("dst", dst, [type_name(src.dtype)])
            call.operand("src", src, (rows - 1) * pitch + columns)
            call.operand("dst", dst, rows if pattern == "AR" else columns)
            self._one_step(call, definition, tensors, (rows, columns, is_padded, pattern), room)

    def quantize(
        self,
        dst: Tensor,
        src: Tensor,
        scale: Any,
        offset: Any,
        params: Any,
        *,
        policy: str = "PER_TENSOR",
        k_dim: int = 1,
        round_mode: str = "RINT",
    ) -> None:
        """A5's Quantize, as one step: dst = int8(src × scale + offset). `offset` may be None.

        `params` is (m, n) or (m, n, groupSize). The factors are numbers for "PER_TENSOR", and
        tensors for "PER_CHANNEL", "PER_TOKEN" and "PER_GROUP", whose groups run along `k_dim`.
        """
        grouping, mode = by_policy.read_grouping(policy, params, k_dim), round_mode_name(round_mode)
        self._by_policy(QUANTIZE, dst, src, scale, offset, grouping, mode)

    def dequantize(
        self,
        dst: Tensor,
        src: Tensor,
        scale: Any,
        params: Any,
        *,
        policy: str = "PER_TENSOR",
        k_dim: int = 1,
    ) -> None:
        """A5's Dequantize, as one step: dst = src × scale. The rest is as for `quantize`."""
        grouping = by_policy.read_grouping(policy, params, k_dim)
        self._by_policy(DEQUANTIZE, dst, src, scale, None, grouping)

    def anti_quantize(
        self,
        dst: Tensor,
        src: Tensor,
        scale: Any,
        offset: Any,
        params: Any,
        *,
        policy: str = "PER_TENSOR",
        k_dim: int = 1,
    ) -> None:
        """A5's AntiQuantize, as one step: dst = (src + offset) × scale. See `quantize`."""
        grouping = by_policy.read_grouping(policy, params, k_dim)
        self._by_policy(ANTI_QUANTIZE, dst, src, scale, offset, grouping)

    def _by_policy(
        self,
        definition: Definition,
        dst: Tensor,
        src: Tensor,
        scale: Any,
        offset: Any,
        grouping: Grouping,
        round_mode: str = "RINT",
    ) -> None:
        tensors = self._operands(dst=dst, src=src, **_tensors_among(scale=scale, offset=offset))
        numbers = by_policy.read_numbers(grouping, scale, offset)
        policy, *params, k_dim = grouping
        with self._library_call(definition.name, dst, None) as call:
            by_policy.check(call, tensors, grouping)
            arguments = (*numbers, *params, policy, round_mode, k_dim)
            self._one_step(call, definition, tensors, arguments, (0, 0))

    def _function(
        self, definition: Definition, dst: Tensor, src: Tensor, count: Any, tmp: Tensor | None
    ) -> None:
        tensors, count = self._operands(dst=dst, src=src), _count("count", count, src)
        sizes = tmp_sizes.of_function(definition.name, count, src.dtype.itemsize)
        with self._library_call(definition.name, dst, tmp) as call:
            _check_lanes(call, tensors, count, _FLOATS)
            self._one_step(call, definition, tensors, (count,), sizes)

    def _one_step(
        self,
        call: LibraryCall,
        definition: Definition,
        tensors: Tensors,
        arguments: tuple[Any, ...],
        sizes: tmp_sizes.Sizes,
        scalar: Any = None,
    ) -> None:
        used_bytes = call.as_one_step(*sizes)
        if used_bytes:
            tensors[TMP] = call.tmp
        self._issue(definition, tensors, (*arguments, used_bytes), scalar)

    def _library_call(self, name: str, dst: Tensor, tmp: Tensor | None) -> LibraryCall:
        room = self._stack_tensor() if tmp is None else self._operands(tmp=tmp)["tmp"]
        return LibraryCall(self, self._shared, self.index, name, dst, room)

    def _stack_start(self) -> int:
        """The address after the last tensor in UB."""
        return self._shared.allocations.find(("UB", self.index), MAX_ADDRESS)

    def _stack_tensor(self) -> Tensor:
        """It is not allocated, so it counts toward no buffer's use."""
        start, allocations = self._stack_start(), self._shared.allocations
        if self._stack is None or self._stack.address != start:
            shape = (self.arch.stack_bytes(start),)
            layout = (STACK, ("UB", self.index), start, shape, DTYPES["uint8"])
            self._stack = Allocation(*layout, allocations.limit("UB")).tensor(
                self._shared.trace.memory
            )
        return self._stack


def _check_lanes(call: LibraryCall, tensors: Tensors, count: int, types: tuple[str, ...]) -> None:
    call.require_type("dst", tensors["dst"], types)
    for role, tensor in tensors.items():
        call.require_type(role, tensor, [type_name(tensors["dst"].dtype)])
        call.operand(role, tensor, count)


def _tensors_among(**arguments: Any) -> Tensors:
    return {name: each for name, each in arguments.items() if isinstance(each, Tensor)}


def _count(name: str, count: int | None, tensor: Tensor) -> int:
    return tensor.size if count is None else integer(name, count, 0)


def _shape(name: str, sizes: Any) -> tuple[int, ...]:
    shape = tuple(integer(name, each, 0) for each in (sizes if is_sequence(sizes) else [sizes]))
    if not shape:
        raise ExplorerError(tr("{name} must have at least one size.", name=name))
    return shape
