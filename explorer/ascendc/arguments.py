"""The arguments of `Kernel.run`: checking them, and putting them where the kernel finds them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import prod
from typing import Any

import numpy as np

from explorer.ascendc.bridge.global_memory import GlobalMemory, Region
from explorer.ascendc.bridge.tensor_lists import descriptor
from explorer.ascendc.building.layouts import Parameter
from explorer.ascendc.structs import struct_bytes
from explorer.engine.dtypes import DTYPES, Array, as_elements, as_scalar, element_type
from explorer.engine.limits import MAX_GM_BYTES, check_gm_size
from explorer.engine.tensor import Tensor
from explorer.errors import ExplorerError, integer
from explorer.machine.core import Core
from explorer.messages import sentences, tr, tr_plural
from explorer.text import size_text


@dataclass(frozen=True)
class Output:
    """An argument for a kernel to write: GM of this shape and type, with no value in it yet."""

    shape: Any
    dtype: Any

    def __post_init__(self) -> None:
        sizes = self.shape if isinstance(self.shape, tuple | list) else (self.shape,)
        object.__setattr__(self, "shape", tuple(integer("shape", size, 0) for size in sizes))
        object.__setattr__(self, "dtype", element_type(self.dtype))
        check_gm_size("Output", self.nbytes)

    @property
    def nbytes(self) -> int:
        return int(prod(self.shape) * self.dtype.itemsize)


class Arguments:
    def __init__(
        self,
        kernel: str,
        parameters: Sequence[Parameter],
        values: Sequence[object],
        memory: GlobalMemory,
    ) -> None:
        _check_count(kernel, parameters, values)
        self._memory = memory
        self.in_gm: dict[Region, Array | Output] = {}
        self.passed = [self._passed(*pair) for pair in zip(parameters, values, strict=True)]

    def copy_to_gm(self, core: Core) -> None:
        for region, value in self.in_gm.items():
            if isinstance(value, Output):
                region.tensor = core.gm(region.name, shape=value.shape, dtype=value.dtype)
            else:
                region.tensor = core.gm(region.name, value)

    def outputs(self) -> list[Tensor]:
        """The tensor of each `Output`, once the kernel has been launched."""
        given = (region for region, value in self.in_gm.items() if isinstance(value, Output))
        return [region.tensor for region in given if region.tensor and not region.is_written_raw]

    def _passed(self, parameter: Parameter, value: object) -> bytes:
        """The bytes of the parameter itself."""
        if parameter.kind == "pointer":
            pointer = 0 if value is None else self._region(parameter, value).start
            return pointer.to_bytes(8, "little")
        if parameter.kind == "struct":
            return _struct(parameter, value)
        if not isinstance(value, int | float | np.generic):
            raise _wrong_kind(parameter, value, tr("a number"))
        dtype = DTYPES["uint8"] if parameter.dtype == bool else element_type(parameter.dtype)
        number = int(value) if isinstance(value, bool | np.bool_) else value
        return bytes(as_scalar(parameter.name, number, dtype).tobytes())

    def _region(self, parameter: Parameter, value: object) -> Region:
        if isinstance(value, Mapping):
            region = self._allocate(parameter.name, 0)
            region.fields, region.is_tiling = value, True
            return region
        if isinstance(value, list | tuple) and value and all(map(_is_tensor, value)):
            value = self._tensor_list(parameter, value)
        contents = value if isinstance(value, Output) else _array(parameter, value)
        region = self._allocate(parameter.name, contents.nbytes)
        region.is_tiling = isinstance(value, bytes | bytearray)
        self.in_gm[region] = contents
        return region

    def _tensor_list(self, parameter: Parameter, tensors: Sequence[Array | Output]) -> bytes:
        """Those of `x` are called x0, x1 and so on."""
        pointers = [
            self._region(parameter._replace(name=f"{parameter.name}{index}"), each).start
            for index, each in enumerate(tensors)
        ]
        return descriptor([each.shape for each in tensors], pointers)

    def _allocate(self, name: str, nbytes: int) -> Region:
        if region := self._memory.allocate(name, nbytes):
            return region
        limit = size_text(MAX_GM_BYTES)
        raise ExplorerError(tr("With {name}, GM would hold over {limit}.", name=name, limit=limit))


def _is_tensor(value: object) -> bool:
    return isinstance(value, np.ndarray | Output)


def _array(parameter: Parameter, value: object) -> Array:
    if isinstance(value, bytes | bytearray | memoryview):
        return np.frombuffer(bytes(value), np.uint8)
    if not hasattr(value, "__array__") or isinstance(value, np.generic):
        # A list has no element type, and NumPy's guess of 64 bits is rarely the kernel's.
        raise _wrong_kind(
            parameter, value, tr("a NumPy array, an ex.Output, a dict, bytes or None")
        )
    array = np.asarray(value)
    if array.dtype == bool or array.dtype.names:
        return np.ascontiguousarray(array).reshape(array.shape or -1).view(np.uint8)
    check_gm_size(parameter.name, array.nbytes)
    array = as_elements(parameter.name, array.reshape(array.shape or -1), None)
    _check_element_type(parameter, array.dtype)
    return array


def _check_element_type(parameter: Parameter, dtype: Any) -> None:
    """GM_ADDR says nothing of its elements, but a pointer to float or to half does."""
    stated = {"float*": "float32", "half*": "float16"}.get(parameter.type)
    if stated and dtype.name not in (stated, "uint8"):
        raise ExplorerError(
            tr(
                "{name} is a {type}, but its array is of {given}. Use astype(np.{stated}).",
                name=parameter.name,
                type=parameter.type,
                given=dtype.name,
                stated=stated,
            )
        )


def _struct(parameter: Parameter, value: object) -> bytes:
    if isinstance(value, Mapping):
        return struct_bytes(parameter.name, value, parameter.dtype)
    if isinstance(value, np.ndarray | np.void):
        value = value.tobytes()
    if not isinstance(value, bytes | bytearray):
        names = list(parameter.dtype.names or ())
        raise _wrong_kind(parameter, value, tr("a dict of {names}, or bytes", names=names))
    if len(value) != parameter.dtype.itemsize:
        raise ExplorerError(
            tr(
                "{name} has {given:,} bytes, but {struct} takes {nbytes:,}.",
                name=parameter.name,
                given=len(value),
                struct=parameter.type,
                nbytes=parameter.dtype.itemsize,
            )
        )
    return bytes(value)


def _wrong_kind(parameter: Parameter, value: object, wanted: str) -> ExplorerError:
    return ExplorerError(
        tr(
            "{name} ({type}) takes {wanted}, not {given}.",
            name=parameter.name,
            type=parameter.type,
            wanted=wanted,
            given=type(value).__name__,
        )
    )


def _check_count(kernel: str, parameters: Sequence[Parameter], values: Sequence[object]) -> None:
    if len(values) != len(parameters):
        takes = tr_plural(
            "{kernel} takes {count} argument ({names}), but was given {given}.",
            "{kernel} takes {count} arguments ({names}), but was given {given}.",
            len(parameters),
            kernel=kernel,
            names=[each.name for each in parameters],
            given=len(values),
        )
        hint = tr("Pass None for a pointer that it does not use.")
        raise ExplorerError(sentences(takes, hint if len(values) < len(parameters) else ""))
