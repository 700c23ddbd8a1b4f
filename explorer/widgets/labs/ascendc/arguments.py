"""The arguments box: Python that gives each parameter a value, in a variable of its name."""

import builtins
import re
import traceback
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

import numpy as np
from IPython.core.getipython import get_ipython

from explorer.ascendc.arguments import Output
from explorer.ascendc.building.layouts import Parameter
from explorer.engine.dtypes import element_type
from explorer.errors import ExplorerError
from explorer.kernels.lessons import counting
from explorer.messages import tr

GUESSED_ELEMENTS = 16_384
_FILE = "<arguments>"


class ArgumentsError(ExplorerError):
    def __init__(self, message: str, line: int) -> None:
        super().__init__(message)
        self.line = line


def evaluate(script: str) -> dict[str, Any]:
    """The variables that the script sets. It can read those of the notebook too."""
    notebook = getattr(get_ipython(), "user_ns", {})
    given = {"np": np, "Output": Output, "counting": counting}
    variables: dict[str, Any] = {"__builtins__": vars(builtins) | notebook | given}
    try:
        exec(compile(script, _FILE, "exec"), variables)
    except (Exception, SystemExit) as error:
        reason = error.msg if isinstance(error, SyntaxError) else error
        raise ArgumentsError(f"{type(error).__name__}: {reason}", _line_of(error)) from None
    del variables["__builtins__"]
    return variables


def _line_of(error: BaseException) -> int:
    frames = traceback.extract_tb(error.__traceback__)
    lines = [frame.lineno for frame in frames if frame.filename == _FILE]
    return (lines[-1] if lines else getattr(error, "lineno", None)) or 1


def refuse_dots(values: Mapping[str, Any], script: str) -> None:
    """A guess has `...` for each number, since a wrong one would give false alarms."""
    for name, value in values.items():
        if isinstance(value, dict):
            refuse_dots(value, script)
        elif value is ...:
            found = re.search(rf"\b{re.escape(str(name))}\W*\.\.\.", script)
            message = tr("Give {name} a number in place of the dots, and run again.", name=name)
            raise ArgumentsError(message, script.count("\n", 0, found.start() if found else 0) + 1)


def tensor_lines(tensors: Mapping[str, Any]) -> list[str]:
    """The tensors that bare statements are given, as the user would write them."""
    return [
        f"{name} = {'Output' if isinstance(value, Output) else 'counting'}"
        f'({value.shape[0]}, "{element_type(value.dtype).name}")'
        for name, value in tensors.items()
    ]


def guessed_lines(parameters: Iterable[Parameter], code: str) -> list[str]:
    return [f"{each.name} = {_guess(each, code)}" for each in parameters]


def _guess(parameter: Parameter, code: str) -> str:
    """Every tensor is filled, since an input that is taken for an output would get false alarms."""
    if parameter.kind == "number":
        return "..."
    if parameter.kind == "struct":
        fields = "".join(f"    {name}=...,\n" for name in parameter.dtype.names or ())
        return f"dict(\n{fields})"
    if "tiling" in parameter.name.lower():
        return "{}"
    return f'counting({GUESSED_ELEMENTS}, "{_pointed_type(parameter, code)}")'


def _pointed_type(parameter: Parameter, code: str) -> str:
    """Its own type, or that of a cast such as `(__gm__ half*)x`, or else the first in the code."""
    casts = re.findall(rf"__gm__\s+(\w+)\s*\*\s*(?:\)|>\s*\()[\s(]*{parameter.name}\b", code)
    own = [parameter.type] if parameter.type in ("half*", "float*") else []
    for name in (*own, *casts, *re.findall(r"<(half|float|bfloat16_t)>", code)):
        with suppress(ExplorerError):  # a template's parameter, or a macro
            return str(element_type(name).name)
    return "float32"
