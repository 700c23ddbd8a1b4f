"""Where a value came from: an element, and the elements that it was made of."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from math import isinf
from typing import Any, Literal, NamedTuple

from explorer.engine.dtypes import DType
from explorer.engine.memory import WRITTEN
from explorer.engine.tensor import Allocation
from explorer.messages import Message, tr, tr_noop, tr_plural
from explorer.text import Table, Tabular, listed
from explorer.trace.record import Instruction

MAX_ROWS, MAX_SOURCES_LISTED = 60, 2

# parts: an element whose bytes had several writers. unexplored: past the limit on links.
# scalar: what GetValue read, on its way to an instruction's scalar.
Kind = Literal[
    "computed", "constant", "padding", "input", "unwritten", "parts", "unexplored", "scalar"
]
_SENTENCES = {
    "computed": tr_noop("{element}: written by {name}, {where}"),
    "constant": tr_noop("{element}: a constant from {name}, {where}"),
    "padding": tr_noop("{element}: padding from {name}, {where}"),
    "input": tr_noop("{element}: an input in {buffer}"),
    "unwritten": tr_noop("{element}: never written"),
    "scalar": tr_noop("its scalar comes from {value}, which {name} read on {where}"),
    "unexplored": tr_noop("{element}: not followed further"),
}
_EQUAL_SCALAR = tr_noop("its scalar is equal to {value}, which {name} read on {where}")


class Saturation(NamedTuple):
    """A Cast was given a value beyond its type, and wrote a limit or an infinity."""

    value: Any
    type_name: str


@dataclass(eq=False, repr=False, slots=True)
class Origin(Tabular):
    """One link of a chain: an element as some instruction, or nothing, left it."""

    kind: Kind
    allocation: Allocation
    address: int
    dtype: DType
    instruction: Instruction | None = None
    iteration: int = 0  # which of the instruction's iterations wrote it; see moves.schedule
    sources: list["Origin"] = field(default_factory=list)
    validity: int = WRITTEN
    value: Any = None
    overrun: Allocation | None = None  # the tensor past whose end an instruction reached it
    saturation: Saturation | None = None
    refill: Instruction | None = None  # a later tile's run of its line, which did not write it
    is_matched_by_value: bool = False  # a scalar, linked only because the numbers are equal

    @property
    def name(self) -> str:
        """The name of its tensor."""
        return self.allocation.name

    @property
    def buffer(self) -> str:
        return self.allocation.place[0]

    @property
    def index(self) -> int:
        """Its index in the whole tensor."""
        dtype = self.allocation.dtype if self.overrun else self.dtype
        return (self.address - self.allocation.address) // dtype.itemsize

    @property
    def is_real(self) -> bool:
        """False if padding or unwritten bytes went into it."""
        return self.validity == WRITTEN

    @property
    def is_saturated(self) -> bool:
        return self.saturation is not None

    @property
    def is_notable(self) -> bool:
        """Whether it is a place at which a value often goes wrong."""
        is_suspect = self.is_saturated or self.refill or self.overrun
        return bool(is_suspect) or self.kind in ("scalar", "padding", "unwritten")

    def __iter__(self) -> Iterator["Origin"]:
        """This link and every one behind it, each once, nearest first."""
        links, seen = [self], {self}
        for link in links:
            yield link
            new = [source for source in link.sources if source not in seen]
            seen.update(new)
            links += new

    def leaves(self) -> list["Origin"]:
        """The inputs, constants, padding and unwritten elements at the far end."""
        return [link for link in self if not link.sources]

    def chain(self) -> list["Origin"]:
        """One path to the far end. It follows padding or unwritten bytes if there are any."""
        links = [self]
        while links[-1].sources:
            links.append(min(links[-1].sources, key=lambda source: source.validity))
        return links

    def element(self) -> str:
        return f"{self.name}[{self.index}]"

    def sentence(self) -> str:
        text = self._plain_sentence()
        if self.saturation:
            value, type_name = self.saturation
            holes = {"link": text, "value": str(value), "type": type_name}
            if isinf(self.value):
                return tr("{link}, which overflowed: {value} does not fit in {type}", **holes)
            return tr("{link}, which saturated: {value} does not fit in {type}", **holes)
        if self.refill:
            return tr(
                "{link}, for an earlier tile: the line ran again as #{index}, but did not write it",
                link=text,
                index=self.refill.index,
            )
        return text

    def _plain_sentence(self) -> str:
        holes: dict[str, object] = {"element": self.element(), "buffer": self.buffer}
        if self.is_real:
            holes["element"] = f"{self.element()} = {self.value!s}"
        if self.overrun:
            holes["element"] = tr(
                "{element}, past the end of {tensor}",
                element=holes["element"],
                tensor=self.overrun.name,
            )
        if self.instruction:
            holes |= {"name": self.instruction.name, "where": self.instruction.label()}
        if self.kind == "scalar":
            holes["value"] = str(self.value) if self.is_real else tr("no real value")
            if self.is_matched_by_value:
                return Message(_EQUAL_SCALAR, holes)
        if self.kind == "parts":
            return tr_plural(
                "{element}: written in {count:,} part",
                "{element}: written in {count:,} parts",
                len(self.sources),
                element=holes["element"],
            )
        return Message(_SENTENCES[self.kind], holes)

    def outline(self) -> list["Row"]:
        """The links as an indented list of bounded length, with the suspect ones first."""
        rows: list[Row] = []
        pending, seen = [Row(0, self, "")], set()
        while pending and len(rows) < MAX_ROWS:
            depth, link, text = pending.pop()
            if link is None:
                rows.append(Row(depth, None, text))
                continue
            text, again = link.sentence(), link in seen and bool(link.sources)
            rows.append(Row(depth, link, tr("{link} (as above)", link=text) if again else text))
            seen.add(link)
            if not again:
                pending += reversed(_branches(link, depth))
        return rows + [Row(0, None, tr("... and more"))] * bool(pending)

    def table(self) -> Table:
        rows = [
            (
                str(link.instruction.index) if link and link.instruction else "",
                "· " * depth + str(text),
            )
            for depth, link, text in self.outline()
        ]
        return Table(
            tr("Where {element} came from", element=self.element()), ("#", tr("Element")), rows
        )


class Row(NamedTuple):
    depth: int
    link: Origin | None
    text: str


def _branches(link: Origin, depth: int) -> list[Row]:
    depth += 1
    scalars = [Row(depth, source, "") for source in link.sources if source.kind == "scalar"]
    elements = (source for source in link.sources if source.kind != "scalar")
    sources = sorted(elements, key=lambda source: source.validity)
    if len(sources) <= MAX_SOURCES_LISTED:
        return [Row(depth, source, "") for source in sources] + scalars
    # Of the many inputs of a maximum, the one that matters has its value.
    shown = min(
        sources, key=lambda each: (each.validity, not each.refill, each.value != link.value)
    )
    names = listed(dict.fromkeys(source.name for source in sources if source is not shown))
    rest = tr("... and {count:,} more elements of {name}", count=len(sources) - 1, name=names)
    return [Row(depth, shown, ""), Row(depth, None, rest), *scalars]
