"""Where an instruction came from: its line, and the calls that led there."""

from collections.abc import Sequence

from explorer.messages import tr
from explorer.render.shapes import Area, Label, Shape, Style, shortened, text_width
from explorer.trace.location import SourceLine, file_name
from explorer.trace.record import Instruction
from explorer.views.source.tokens import is_cpp

MAX_CALLERS_IN_TIP, MAX_LINE_CHARACTERS = 6, 200
MIN_CALLERS_WIDTH, _GAP = 70, 10


def distinct_callers(
    instruction: Instruction, first: Instruction, last: Instruction
) -> list[SourceLine]:
    """Its callers, without the outer ones through which the program's first and last instructions
    came too. Those would be the same in every row."""
    callers = list(instruction.callers)
    for of_first, of_last in zip(first.callers[::-1], last.callers[::-1], strict=False):
        if not (callers and callers[-1] == of_first == of_last):
            break
        callers.pop()
    return callers


def source_shapes(
    line: SourceLine, callers: Sequence[SourceLine], style: Style, area: Area
) -> list[Shape]:
    """'m.pipe_barrier("V")  ← 12: sync(m)'. The callers are cut first."""
    y = area.centre[1]
    if is_cpp(line.file):
        # Its statements are long, and nearly all have callers, so those are left to the tip.
        line, callers = line._replace(text=line.text.replace("AscendC::", "")), ()
    if not callers:
        return [Label(style, (area.x, y), shortened(line.text, style, area.width))]
    calls = " ".join(f"← {caller.number}: {caller.text}" for caller in callers)
    calls_style = style._replace(ink="soft", size=11)
    room = area.width - _GAP - min(text_width(calls, calls_style), MIN_CALLERS_WIDTH)
    own = shortened(line.text, style, room)
    x = area.x + text_width(own, style) + _GAP
    return [
        Label(style, (area.x, y), own),
        Label(calls_style, (x, y), shortened(calls, calls_style, area.right - x + 1)),
    ]


def column_titles(lines: Sequence[SourceLine]) -> tuple[str, str]:
    """For the column of these lines, and for that of the calls which they made."""
    if lines and all(is_cpp(line.file) for line in lines):
        names = list(dict.fromkeys(file_name(line.file) for line in lines))
        return tr("{files}", files=names), tr("with its values")
    is_built_in = lines and all(line.is_built_in for line in lines)
    return tr("built-in kernel") if is_built_in else tr("your source"), tr("in AscendC")


def call_tip(instruction: Instruction) -> str:
    """The line in full, the call in AscendC, and each caller, innermost first."""
    callers = instruction.callers
    lines = [instruction.line.text[:MAX_LINE_CHARACTERS], str(instruction)]
    lines += [_caller_text(caller, instruction.line) for caller in callers[:MAX_CALLERS_IN_TIP]]
    if (rest := len(callers) - MAX_CALLERS_IN_TIP) > 0:
        lines.append(tr("... and {count:,} more.", count=rest))
    return "\n".join(lines).strip()


def _caller_text(caller: SourceLine, line: SourceLine) -> str:
    number, text = caller.number, caller.text[:MAX_LINE_CHARACTERS]
    if caller.file == line.file or caller.is_in_notebook:
        return tr("called from line {number}: {text}", number=number, text=text)
    file = file_name(caller.file)
    return tr("called from {file}, line {number}: {text}", file=file, number=number, text=text)
