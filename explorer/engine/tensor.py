"""Tensors: named, typed windows on a buffer."""

from collections.abc import Hashable
from contextlib import suppress
from dataclasses import dataclass, field
from math import prod

import numpy as np

from explorer.engine.dtypes import Array, DType, element_type
from explorer.engine.limits import MAX_ADDRESS, check_simulated
from explorer.engine.memory import Memory, Place
from explorer.errors import ExplorerError, integer
from explorer.messages import sentences, tr
from explorer.text import address_text

_OFFSET = tr("a tensor offset")


@dataclass(eq=False, slots=True)
class Allocation:
    """The bytes behind a tensor and all its slices, and when they were taken and given back."""

    name: str
    place: Place
    address: int
    shape: tuple[int, ...]
    dtype: DType
    limit: int  # the address up to which its buffer is simulated
    allocated_at: int = 0  # the number of instructions that ran before it
    queue: str | None = None  # the name of the queue that lent it, and still owns its bytes
    fresh: bool = True  # whether whatever the bytes held before is to count as unwritten
    preload: Array | None = field(default=None, repr=False)
    freed_on_line: int | None = None

    @property
    def nbytes(self) -> int:
        return prod(self.shape) * self.dtype.itemsize

    @property
    def end(self) -> int:
        return self.address + self.nbytes

    @property
    def identity(self) -> Hashable:
        """Equal for what a program means as one tensor, in every loop and on every core."""
        buffer = self.place[0]
        return (
            (self.address, self.allocated_at)
            if buffer == "GM"
            else (self.queue or self.name, buffer)
        )

    def initialize(self, memory: Memory) -> None:
        """Give the bytes the state that they start in, in the machine or in a replay."""
        store = memory[self.place]
        if self.place[0] == "GM":
            store.grow(self.end)  # in one step, and not again and again as it is written
        if self.preload is not None:
            store.preload(self.address, self.preload)
        elif self.fresh:
            store.invalidate(self.address, self.end)

    def lent_by(self, queue: str) -> "Allocation":
        """The same bytes, as a loan that can end while they stay allocated."""
        layout = (self.name, self.place, self.address, self.shape, self.dtype)
        return Allocation(*layout, self.limit, self.allocated_at, queue)

    def tensor(self, memory: Memory) -> "Tensor":
        """All of it, as a tensor in some memory."""
        return Tensor(memory, self, self.address, self.end, self.dtype, self.shape)


class Tensor:
    """A run of elements in one buffer. `Machine.alloc` and `Machine.gm` make them."""

    __slots__ = ("_shape", "address", "allocation", "dtype", "end", "memory", "store")

    def __init__(
        self,
        memory: Memory,
        allocation: Allocation,
        address: int,
        end: int,
        dtype: DType,
        shape: tuple[int, ...] | None = None,
    ) -> None:
        """`end` is the address after the last byte. With no `shape`, the tensor is flat."""
        self.memory = memory
        self.store = memory[allocation.place]
        self.allocation = allocation
        self.address = address
        self.end = end
        self.dtype = dtype
        self._shape = shape

    @property
    def nbytes(self) -> int:
        return self.end - self.address

    @property
    def size(self) -> int:
        return (self.end - self.address) // self.dtype.itemsize

    @property
    def shape(self) -> tuple[int, ...]:
        return (self.size,) if self._shape is None else self._shape

    @property
    def name(self) -> str:
        return self.allocation.name

    @property
    def buffer(self) -> str:
        return self.allocation.place[0]

    @property
    def core(self) -> int:
        return self.allocation.place[1]

    @property
    def offset(self) -> int:
        """How many elements this slice lies from the start of its allocation."""
        return (self.address - self.allocation.address) // self.dtype.itemsize

    def __len__(self) -> int:
        return self.size

    def __getitem__(self, index: int | slice) -> "Tensor":
        """`x[a:b]` is a slice in elements. As in AscendC, `x[a]` is the tensor from `a` on."""
        size = self.dtype.itemsize
        if (
            type(index) is int
            and self.address <= (start := self.address + index * size) <= self.end
        ):
            return Tensor(self.memory, self.allocation, start, self.end, self.dtype)
        if isinstance(index, tuple):
            raise self._not_flat(index)
        part = index if isinstance(index, slice) else slice(integer(_OFFSET, index), None)
        if part.step not in (None, 1):
            raise ExplorerError(tr("A tensor's slice has no step: strides belong to instructions."))
        start, end = self.address, self.end
        if part.start is not None:
            start += self._position(part.start) * size
        if part.stop is not None:
            end = min(self.address + self._position(part.stop) * size, end)
        # A start past the end is kept, so that the access is blamed at the address asked for.
        return Tensor(self.memory, self.allocation, start, max(start, end), self.dtype)

    def _not_flat(self, index: tuple[object, ...]) -> ExplorerError:
        message = tr(
            "As in AscendC, a tensor takes one flat offset in elements, not an index for each axis."
        )
        example = tr(
            "For a row and a column, write {name}[row * columns + column].", name=self.name
        )
        with suppress(ExplorerError):
            flat = self.flat_index(index)  # type: ignore[arg-type]
            example = tr("Write {name}[{flat}] for this one.", name=self.name, flat=flat)
        return ExplorerError(sentences(message, example))

    def _position(self, index: int) -> int:
        position = integer(_OFFSET, index, -self.size, MAX_ADDRESS)
        return position + self.size if position < 0 else position

    def flat_index(self, index: int | tuple[int, ...]) -> int:
        """The position of an element, given as one number or as one for each axis."""
        parts, shape = (index, self.shape) if isinstance(index, tuple) else ((index,), (self.size,))
        if len(parts) != len(shape):
            raise ExplorerError(
                tr(
                    "index {index} does not match {tensor}'s shape, {shape}.",
                    index=repr(index),
                    tensor=self,
                    shape=self.shape,
                )
            )
        flat = 0
        for part, size in zip(parts, shape, strict=True):
            flat = flat * size + integer("index", part, -size, size - 1) % size
        return flat

    def __iter__(self) -> None:
        # Python would otherwise iterate through __getitem__, which never runs out.
        raise TypeError(tr("A tensor is not iterable. Its values are in tensor.numpy()."))

    def view(self, dtype: object) -> "Tensor":
        """The same bytes as another type, like ReinterpretCast."""
        new = element_type(dtype)
        if self.nbytes % new.itemsize:
            raise ExplorerError(
                tr(
                    "{tensor} has {nbytes} bytes: no whole number of {type}.",
                    tensor=self,
                    nbytes=self.nbytes,
                    type=new.name,
                )
            )
        shape = self._shape if new.itemsize == self.dtype.itemsize else None
        return Tensor(self.memory, self.allocation, self.address, self.end, new, shape)

    def numpy(self) -> Array:
        """A copy of what the simulated buffer holds now. Bytes never written read as 0."""
        return self.view_in(self.memory).copy()

    def __array__(self, dtype: DType | None = None, copy: bool | None = None) -> Array:
        return np.asarray(self.numpy(), dtype)

    def view_in(self, memory: Memory) -> Array:
        """Its elements in some memory, and not a copy of them."""
        check_simulated(str(self), self.end, self.allocation.limit)
        values, _ = memory[self.allocation.place].span(self.address, self.end)
        return values.view(self.dtype).reshape(self.shape)

    def __str__(self) -> str:
        """The tensor as AscendC would spell it: 'dst' or 'dst[128]'."""
        return f"{self.name}[{self.offset}]" if self.offset else self.name

    def __repr__(self) -> str:
        text = tr(
            "{size:,} × {type} in {buffer} at {address}",
            size=self.size,
            type=self.dtype.name,
            buffer=self.buffer,
            address=address_text(self.address),
        )
        return f"<Tensor {self}: {text}>"
