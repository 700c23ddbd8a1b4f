"""A tensor's values with their validity, and where a learner's differ from the right ones."""

from dataclasses import dataclass

import numpy as np

from explorer.engine.dtypes import Array
from explorer.engine.memory import UNWRITTEN, WRITTEN, Data, Memory
from explorer.engine.operations import element_validity
from explorer.engine.tensor import Tensor
from explorer.messages import sentences, tr
from explorer.render.values import Element, elements


@dataclass(frozen=True)
class TensorValues:
    name: str
    values: Array
    validity: Array  # one for each element

    @classmethod
    def of_array(cls, name: str, values: Array) -> "TensorValues":
        validity = np.where(np.ma.getmaskarray(values), UNWRITTEN, WRITTEN).astype(np.uint8)
        return cls(name, np.ascontiguousarray(values), validity)

    @classmethod
    def of_tensor(cls, tensor: Tensor, memory: Memory, shape: tuple[int, ...]) -> "TensorValues":
        values, validity = memory[tensor.allocation.place].span(tensor.address, tensor.end)
        lowest = element_validity(validity[None], tensor.dtype.itemsize).reshape(shape)
        return cls(tensor.name, values.view(tensor.dtype).reshape(shape), lowest)

    def elements(self, span: range) -> tuple[Element, ...]:
        """Some neighbouring elements, as pictures show them."""
        part, dtype = slice(span.start, span.stop), self.values.dtype
        validity = self.validity.reshape(-1)[part].repeat(dtype.itemsize)
        return elements(Data(self.values.reshape(-1)[part].view(np.uint8), validity), dtype)

    def element_name(self, index: int) -> str:
        return f"{self.name}{[int(i) for i in np.unravel_index(index, self.values.shape)]}"


@dataclass(frozen=True)
class Difference:
    yours: TensorValues
    right: TensorValues
    is_wrong: Array  # for each element, in a flat row

    @property
    def first(self) -> int:
        return int(self.is_wrong.argmax())

    def sentence(self) -> str:
        span = range(self.first, self.first + 1)
        (got,), (wanted,) = self.yours.elements(span), self.right.elements(span)
        name, yours, right = self.right.element_name(self.first), got.text, wanted.text
        first = tr(
            "{name} is {yours}, but it should be {right}.", name=name, yours=yours, right=right
        )
        if wanted.validity != WRITTEN:
            first = tr("{name} is {yours}, but it should stay unwritten.", name=name, yours=yours)
        wrong, total = self.is_wrong.sum(), self.is_wrong.size
        return sentences(
            first, tr("Wrong elements: {wrong:,} of {total:,}.", wrong=wrong, total=total)
        )


def difference(yours: TensorValues, right: TensorValues, tolerance: float) -> Difference | None:
    """Unwritten bytes read as 0, so the validity must agree as well as the values."""
    is_real, wants_value = yours.validity == WRITTEN, right.validity == WRITTEN
    agrees = yours.values == right.values
    if tolerance and right.values.dtype.kind not in "iu":
        got, wanted = yours.values.astype(float), right.values.astype(float)
        agrees = np.isclose(got, wanted, rtol=float(tolerance), atol=0)
    is_wrong = np.where(wants_value, ~(is_real & agrees), is_real).reshape(-1)
    return Difference(yours, right, is_wrong) if is_wrong.any() else None
