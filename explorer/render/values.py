"""How the bytes of an element are written and coloured."""

import zlib
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from explorer.engine.dtypes import DType
from explorer.engine.memory import UNWRITTEN, WRITTEN, Data
from explorer.messages import tr
from explorer.render.palette import VALUE_PAINTS


class Element(NamedTuple):
    validity: int
    text: str  # the shortest that identifies the value; a message if it has none
    brief: str  # rounded to fit a cell
    paint: str


def elements(data: Data, dtype: DType) -> tuple[Element, ...]:
    return _elements(data.values.tobytes(), data.validity.tobytes(), dtype)


@lru_cache(maxsize=2048)
def _elements(values: bytes, validity: bytes, dtype: DType) -> tuple[Element, ...]:
    size = dtype.itemsize
    return tuple(
        _element(values[start : start + size], min(validity[start : start + size]), dtype)
        for start in range(0, len(values) - size + 1, size)
    )


@lru_cache(maxsize=8192)
def _element(value_bytes: bytes, validity: int, dtype: DType) -> Element:
    if validity != WRITTEN:
        word = tr("unwritten") if validity == UNWRITTEN else tr("padding")
        return Element(validity, word, "?", "padding")
    value = np.frombuffer(value_bytes, dtype)[0]
    number = int(value) if dtype.kind in "iu" else float(value)
    if isinstance(number, int) or (number.is_integer() and abs(number) < 1e7):
        # Going by the number, a value keeps its colour even when its type changes.
        text = str(int(number))
        return Element(validity, text, text, VALUE_PAINTS[int(number) % len(VALUE_PAINTS)])
    shade = zlib.crc32(repr(number).encode()) % len(VALUE_PAINTS)
    return Element(validity, str(value), f"{number:.3g}", VALUE_PAINTS[shade])


def summary(run: tuple[Element, ...]) -> str:
    """'11' for one value or many equal ones; '1, 2, …, 16' for others."""
    texts = [str(element.text) for element in run]
    if len(set(texts)) == 1:
        return texts[0]
    return ", ".join(texts if len(texts) <= 4 else [*texts[:2], "…", texts[-1]])
