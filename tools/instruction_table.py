"""Write the manual's table of vector instructions from their definitions."""

import re
from collections import defaultdict
from pathlib import Path

import explorer  # noqa: F401 (importing it registers the definitions)
from explorer.instructions.definition import DEFINITIONS, Definition
from explorer.instructions.fields import Bits
from explorer.instructions.forms import COUNT, MASK, REPEAT_TIME

PAGE = Path(__file__).parents[1] / "docs/instructions.md"
HEADER = "| Instructions | `strides`, with their bits |\n| --- | --- |\n"


def strides(definition: Definition) -> str:
    fields = (f for f in definition.fields.values() if f not in (COUNT, MASK, REPEAT_TIME))
    return ", ".join(
        f"{name} {holds.width}" if isinstance(holds, Bits) else name
        for name, holds in fields
        if name.endswith(("Stride", "Size"))
    )


def with_table(page: str) -> str:
    groups = defaultdict(list)
    for each in (each for each in DEFINITIONS.values() if MASK in each.fields.values()):
        if "repeatTime" in each.fields and not each.overload:
            groups[strides(each)].append(f"`{each.name}`")
    rows = sorted(f"| {', '.join(names)} | {fields} |\n" for fields, names in groups.items())
    return re.sub(
        r"^\| Instructions \| `strides`.*\n(\|.*\n)+", HEADER + "".join(rows), page, flags=re.M
    )


if __name__ == "__main__":
    PAGE.write_text(with_table(PAGE.read_text("utf-8")), "utf-8")
