"""Reading the notebooks of the course."""

import json
import re
from pathlib import Path

ROOT = Path(__file__).parents[1]
LESSONS = sorted(ROOT.glob("notebooks/*.ipynb"))
SOLUTIONS = ROOT / "notebooks/solutions/solutions.ipynb"


def cells(notebook):
    """The kind and the source of each cell."""
    found = json.loads(notebook.read_text("utf-8"))["cells"]
    return [(cell["cell_type"], "".join(cell["source"])) for cell in found]


def answers(notebook):
    """The source of each function that a notebook checks, by the name of its exercise."""
    pattern = re.compile(r'(def answer.*)\nex\.check\("(.+)", answer\)', re.DOTALL)
    matches = (pattern.fullmatch(source) for _, source in cells(notebook))
    return {match[2]: match[1] for match in matches if match}


def function(source):
    names = {}
    exec(source, names)
    return names["answer"]
