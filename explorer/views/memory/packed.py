"""Bytes that their tensor's type does not explain: bits, pairs of int4 numbers, and indices."""

import numpy as np

from explorer.engine.dtypes import DTYPES
from explorer.engine.memory import WRITTEN, Data
from explorer.engine.picking import BYTE_BITS
from explorer.messages import tr
from explorer.render.cells import State, cell_shapes
from explorer.render.shapes import Area, Bands, Box, Label, Shape, Style
from explorer.render.values import Element, elements


def unpacked_elements(data: Data, lane_bits: int) -> tuple[Element, ...]:
    """Each lane of some bytes, lowest bits first. A lane of several bits has a sign."""
    lanes = (data.values[:, None] >> np.arange(0, BYTE_BITS, lane_bits)).ravel() % 2**lane_bits
    if lane_bits > 1:
        lanes = np.where(lanes >> lane_bits - 1, lanes - 2**lane_bits, lanes)
    validity = data.validity.repeat(BYTE_BITS // lane_bits)
    return elements(Data(lanes.astype(np.uint8), validity), DTYPES["int8"])


def byte_shapes(
    area: Area, bits: tuple[Element, ...], state: State, tip: str, link: tuple[object, ...]
) -> list[Shape]:
    """A written byte as its eight digits. Only one that the instruction uses has colours."""
    digits = Element(WRITTEN, "", "".join(each.brief for each in bits), "idle")
    if state != "live":
        return cell_shapes(area, (digits,), state, tip, link)
    above, strip = (
        area._replace(height=area.height - 5),
        Area(area.x, area.bottom - 6, area.width, 6),
    )
    return [
        Box(Style(ink="rule", layer=1), area, tip, link),
        Bands(Style(), strip, tuple(each.paint for each in bits)),
        Label(Style(ink="ink", size=10, align="center", layer=3), above.centre, digits.brief),
    ]


def index_element(data: Data) -> tuple[Element, ...]:
    """The index that follows a maximum or minimum, whose bits would look like a tiny number."""
    (index,) = elements(data, DTYPES[f"uint{BYTE_BITS * len(data.values)}"])
    if index.validity != WRITTEN:
        return (index,)
    return (index._replace(text=tr("index {index}", index=index.text), brief=f"[{index.text}]"),)
