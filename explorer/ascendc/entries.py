"""Finding the kernels in a source: their names, their parameters and the cores that they run on."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from explorer.ascendc.code_text import closing, code_only, comma_separated

_NAME = re.compile(r"\b(?!__)(\w+)\s*(?:<[^()]*>)?\s*\(")
_BODY_OR_END = re.compile(r"[{;]")
_MAIN = re.compile(r"\b(?:int|int32_t|auto|void)\s+main\s*\(")
_MIX = re.compile(r"\b__mix__\s*\(\s*(\d)\s*,\s*(\d)\s*\)")
_TASK_TYPE = re.compile(
    r"\bKERNEL_TASK_TYPE(?:_DEFAULT\s*\(|\s*\(\s*(?P<key>\d+)\w*\s*,)[\s\w:]*?KERNEL_TYPE_(?P<type>\w+)"
)
_NO_PART_OF_NAME = re.compile(
    r"=.*|\[.*|__attribute__\s*\(\(.*?\)\)|\b(?:const|volatile|struct|__restrict\w*)\b", re.DOTALL
)
_BUILT_IN_TYPES = ("char", "short", "int", "long", "double")


class Block(NamedTuple):
    """The cores that each block of a launch has."""

    cube_cores: int
    vector_cores: int


# The kernel does not say. It runs on one core, which may use any unit.
UNSTATED = Block(0, 0)
_BLOCKS_BY_TASK_TYPE = {
    **dict.fromkeys(("AIV_ONLY", "MIX_AIV_1_0"), Block(0, 1)),
    **dict.fromkeys(("AIC_ONLY", "MIX_AIC_1_0"), Block(1, 0)),
    "MIX_AIC_1_1": Block(1, 1),
    "MIX_AIC_1_2": Block(1, 2),
}


class Entry(NamedTuple):
    """A `__global__` function with a body."""

    name: str
    parameters: list[str]  # "" for one with no name
    heading: str  # all that comes before its name
    body_start: int  # the positions of its braces
    body_end: int

    @property
    def is_template(self) -> bool:
        return bool(re.search(r"\btemplate\s*<\s*[^>\s]", self.heading))


def entries_in(code: str) -> Iterator[Entry]:
    """`code` has been through `code_only`."""
    for marker in re.finditer(r"\b__global__\b", code):
        if not (name := _NAME.search(code, marker.end())):
            return
        parameters_end = closing(code, name.end() - 1)
        after = _BODY_OR_END.search(code, parameters_end)
        if after and after[0] == "{":
            start = max(code.rfind(mark, 0, marker.start()) for mark in ";{}") + 1
            names = list(map(_parameter_name, comma_separated(code[name.end() : parameters_end])))
            heading, body_start = code[start : name.start()], after.start()
            yield Entry(name[1], names, heading, body_start, closing(code, body_start))


def _parameter_name(declaration: str) -> str:
    match = re.search(r"[\w*&>.]\s*(?<!\w)(\w+)\s*$", _NO_PART_OF_NAME.sub(" ", declaration))
    if not match or match[1] in _BUILT_IN_TYPES:
        return ""
    return match[1] + "..." * ("..." in declaration)


def block_of(entry: Entry, code: str, tiling_key: int) -> Block:
    if mix := _MIX.search(entry.heading):
        return Block(int(mix[1]), int(mix[2]))
    if kind := re.search(r"\b__(vector|cube)__\b", entry.heading):
        return Block(0, 1) if kind[1] == "vector" else Block(1, 0)
    stated = _TASK_TYPE.finditer(code, entry.body_start, entry.body_end)
    by_key = {each["key"]: each["type"] for each in stated}
    if task_type := by_key.get(str(tiling_key), by_key.get(None)):
        return _BLOCKS_BY_TASK_TYPE.get(task_type, UNSTATED)
    return _block_by_use(code)


def _block_by_use(code: str) -> Block:
    """The vendor's compiler goes by the instructions that a kernel uses, and so does this."""
    if not re.search(r"\b(?:Mmad|Fixpipe)\b", code):
        return UNSTATED
    if not re.search(r"\b(?:VECIN|VECOUT|VECCALC|TBuf\s*<\s*>|Hardware::UB)", code):
        return Block(1, 0)
    return Block(1, 2) if re.search(r"\bg_coreType\b", code) else UNSTATED


def kernel_names(text: str) -> list[str]:
    return list(dict.fromkeys(entry.name for entry in entries_in(code_only(text))))


def has_main(text: str) -> bool:
    return bool(_MAIN.search(code_only(text)))
