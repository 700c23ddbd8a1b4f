"""Reading the notebooks of the course."""

import ast
import json
import re
from itertools import takewhile
from pathlib import Path

ROOT = Path(__file__).parents[1]
LESSONS = sorted(ROOT.glob("notebooks/*.ipynb"))
SOLUTIONS = ROOT / "notebooks/solutions/solutions.ipynb"


def cells(notebook):
    """The kind and the source of each cell."""
    found = json.loads(notebook.read_text("utf-8"))["cells"]
    return [(cell["cell_type"], "".join(cell["source"])) for cell in found]


def answers(notebook):
    """The source of each answer that a notebook checks, by the name of its exercise."""
    pattern = re.compile(r'((?:def )?answer.*)\nex\.check\("(.+)", answer\)', re.DOTALL)
    matches = (pattern.fullmatch(source) for _, source in cells(notebook))
    return {match[2]: match[1] for match in matches if match}


def function(source):
    """An answer: a function, or the text of a kernel."""
    names = {}
    exec(source, names)
    return names["answer"]


class Reader:
    """Runs a lesson's code cells in order, as far as its exercises, without drawing them.

    The lesson's variables are its attributes, and `shown` is the value of the latest cell.
    """

    def __init__(self, number):
        before_exercises = takewhile(
            lambda cell: "ex.exercise(" not in cell[1], cells(LESSONS[number])
        )
        self._cells = (source for kind, source in before_exercises if kind == "code")

    def run_to(self, text, changed_to=None):
        """Run up to and including the next cell that has this text, and return what it shows."""
        for source in self._cells:
            if text in source:
                return self._run(source if changed_to is None else source.replace(text, changed_to))
            self._run(source)
        raise LookupError(text)

    def run_the_rest(self):
        for source in self._cells:
            self._run(source)

    def _run(self, source):
        code = ast.parse(source)
        last = code.body.pop().value if isinstance(code.body[-1], ast.Expr) else ast.Constant(None)
        exec(compile(code, "<cell>", "exec"), vars(self))
        value = ast.fix_missing_locations(ast.Expression(last))
        self.shown = eval(compile(value, "<cell>", "eval"), vars(self))
        return self.shown
