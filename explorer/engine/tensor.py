"""Tensors: named, typed windows on a buffer."""

from dataclasses import dataclass, field
from math import prod

import numpy as np

from explorer.engine.dtypes import Array, DType, element_type
from explorer.engine.limits import MAX_ADDRESS, check_simulated
from explorer.engine.memory import UNWRITTEN, WRITTEN, Memory, Place
from explorer.errors import ExplorerError, integer
from explorer.text import address_text
from explorer.trace.findings import SourceLine


@dataclass(eq=False, slots=True)
class Allocation:
    """The bytes behind a tensor and all its slices, and when they were taken and given back."""

    name: str
    place: Place
    address: int
    nbytes: int
    dtype: DType
    limit: int  # the address up to which its buffer is simulated
    memory: Memory = field(repr=False)
    born: int = 0  # the number of instructions that ran before it
    freed_by: SourceLine | None = None
    preload: Array | None = field(default=None, repr=False)
    lent: bool = False  # whether a queue handed it out, and still owns its bytes
    fresh: bool = True  # whether whatever the bytes held before is to count as unwritten

    @property
    def end(self) -> int:
        return self.address + self.nbytes

    def initialize(self, memory: Memory) -> None:
        """Give the bytes their state at birth, in the machine or in a replay."""
        store = memory[self.place]
        if self.preload is not None:
            span = store.span(self.address, self.end)
            span.values.view(self.dtype)[:] = self.preload.reshape(-1)
            span.validity[:] = WRITTEN
        elif self.fresh:
            store.validity[self.address : self.end] = UNWRITTEN
        if self.place[0] == "GM":
            # In one step, and after the validity: untouched pages of a large tensor cost nothing.
            store.grow(self.end)


class Tensor:
    """A run of elements in one buffer. `Machine.alloc` and `Machine.gm` make them."""

    __slots__ = ("address", "allocation", "dtype", "nbytes", "shape", "size")

    def __init__(
        self, allocation: Allocation, address: int, shape: tuple[int, ...], dtype: DType
    ) -> None:
        self.allocation = allocation
        self.address = address
        self.shape = shape
        self.dtype = dtype
        self.size = prod(shape)
        self.nbytes = self.size * dtype.itemsize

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
    def end(self) -> int:
        """The address after the last byte."""
        return self.address + self.nbytes

    @property
    def offset(self) -> int:
        """How many elements this slice lies from the start of its allocation."""
        return (self.address - self.allocation.address) // self.dtype.itemsize

    def __len__(self) -> int:
        return self.size

    def __getitem__(self, index: int | slice) -> "Tensor":
        """`x[a:b]` is a slice in elements. As in AscendC, `x[a]` is the tensor from `a` on."""
        if type(index) is int and 0 <= index <= self.size:
            address = self.address + index * self.dtype.itemsize
            return Tensor(self.allocation, address, (self.size - index,), self.dtype)
        part = index if isinstance(index, slice) else slice(integer("a tensor offset", index), None)
        if part.step not in (None, 1):
            raise ExplorerError("A tensor's slice has no step: strides belong to instructions.")
        start = 0 if part.start is None else self._position(part.start)
        stop = self.size if part.stop is None else min(self._position(part.stop), self.size)
        # A start past the end is kept, so that the access is blamed at the address asked for.
        address = self.address + start * self.dtype.itemsize
        return Tensor(self.allocation, address, (max(stop - start, 0),), self.dtype)

    def _position(self, index: int) -> int:
        position = integer("a tensor offset", index, -self.size, MAX_ADDRESS)
        return position + self.size if position < 0 else position

    def flat_index(self, index: int | tuple[int, ...]) -> int:
        """The position of an element, given as one number or as one for each axis."""
        parts, shape = (index, self.shape) if isinstance(index, tuple) else ((index,), (self.size,))
        if len(parts) != len(shape):
            raise ExplorerError(f"index {index!r} does not match {self}'s shape, {self.shape}.")
        flat = 0
        for part, size in zip(parts, shape, strict=True):
            flat = flat * size + integer("index", part, -size, size - 1) % size
        return flat

    def __iter__(self) -> None:
        # Python would otherwise iterate through __getitem__, which never runs out.
        raise TypeError("A tensor is not iterable. Its values are in tensor.numpy().")

    def view(self, dtype: object) -> "Tensor":
        """The same bytes as another type, like ReinterpretCast."""
        new = element_type(dtype)
        if self.nbytes % new.itemsize:
            raise ExplorerError(f"{self} has {self.nbytes} bytes: no whole number of {new.name}.")
        same_width = new.itemsize == self.dtype.itemsize
        shape = self.shape if same_width else (self.nbytes // new.itemsize,)
        return Tensor(self.allocation, self.address, shape, new)

    def numpy(self) -> Array:
        """A copy of what the simulated buffer holds now. Bytes never written read as 0."""
        return self.view_in(self.allocation.memory).copy()

    def __array__(self, dtype: DType | None = None, copy: bool | None = None) -> Array:
        return np.asarray(self.numpy(), dtype)

    def view_in(self, memory: Memory) -> Array:
        """Its elements in some memory, and not a copy of them."""
        check_simulated(str(self), self.end, self.allocation.limit)
        store = memory[self.allocation.place]
        store.grow(self.end)
        return store.values[self.address : self.end].view(self.dtype).reshape(self.shape)

    def __str__(self) -> str:
        """The tensor as AscendC would spell it: 'dst' or 'dst[128]'."""
        return f"{self.name}[{self.offset}]" if self.offset else self.name

    def __repr__(self) -> str:
        return (
            f"<Tensor {self}: {self.size:,} × {self.dtype.name} "
            f"in {self.buffer} at {address_text(self.address)}>"
        )
