"""What a program's text says of the scalar in a call: the statements that it is worked out from.

The scalar unit's own arithmetic is not in a trace. This reads plain assignments, in C++ and in
Python, and gives up on anything else.
"""

import re
from typing import NamedTuple

from explorer.trace.record import Instruction

MAX_LINES_BACK, MAX_LINE_LENGTH = 60, 1000
READ = re.compile(r"[\w.>-]*\b(?:GetValue|get_value)\s*\([^()]*\)?")
_NAME = re.compile(r"(?<![\w.])[A-Za-z_]\w*")
_NOT_A_VARIABLE = re.compile(r"(static_cast|half|b?float|u?int|double|np|AscendC|T)(\d+)?(_t)?")
_ASSIGNMENT = r"(?<![\w.])(?P<name>[A-Za-z_]\w*) *(?P<operator>[-+*/]?)=(?!=)(?P<value>[^{end}]*)"


class Expression(NamedTuple):
    text: str
    lines: range


class ScalarText(NamedTuple):
    expressions: list[Expression]  # the argument, and what was assigned to its variables
    has_unknowns: bool  # whether it depends on a variable that they do not set


def scalar_text(call: Instruction, source: str) -> ScalarText:
    """`source` is the text of the file that has the call."""
    line, snake_name = call.line, re.sub("(?<=[a-z])(?=[A-Z])", "_", call.name).lower()
    text = line.text[:MAX_LINE_LENGTH]
    openings = list(re.finditer(rf"\b({call.name}|{snake_name})\s*(<[^()]*>)?\s*\(", text))
    if len(openings) != 1:
        return ScalarText([], has_unknowns=True)
    argument = _scalar_argument(call, text[openings[0].end() :])
    end, comment = (";", "//.*") if openings[0][1] == call.name else (";\n", "#.*")
    above = source.splitlines()[max(line.number - 1 - MAX_LINES_BACK, 0) : line.number - 1]
    above = [each[:MAX_LINE_LENGTH] for each in above]
    before = re.sub(comment, "", "\n".join([*above, text[: openings[0].start()]]))

    expressions = [Expression(argument, range(line.number, line.number + 1))]
    wanted = _variables(argument)
    for match in reversed(list(re.finditer(_ASSIGNMENT.format(end=end), before))):
        if match["name"] in wanted:
            first, last = (line.number - before.count("\n", at) for at in match.span())
            expressions.append(Expression(match["value"], range(first, last + 1)))
            wanted -= set() if match["operator"] else {match["name"]}
            wanted |= _variables(match["value"])
    return ScalarText(expressions, bool(wanted) or not argument)


def _variables(expression: str) -> set[str]:
    names = _NAME.findall(READ.sub("", expression))
    return {name for name in names if not _NOT_A_VARIABLE.fullmatch(name)}


def _scalar_argument(call: Instruction, rest: str) -> str:
    """`rest` follows the call's opening bracket."""
    arguments, depth = [""], 0
    for character in rest:
        depth += (character in "([{") - (character in ")]}")
        if depth < 0:
            break
        if character == "," and not depth:
            arguments.append("")
        else:
            arguments[-1] += character
    if call.name == "SetValue":
        return arguments[-1]
    by_name = [each.partition("=")[2] for each in arguments if re.match(r"\s*scalar\s*=", each)]
    by_position = [a for a, p in zip(arguments, call.plan.syntax, strict=False) if p == "scalar"]
    return [*by_name, *by_position, ""][0]
