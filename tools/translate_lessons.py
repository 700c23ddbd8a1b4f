"""Bring the lessons' catalogue up to date, and list what to mend: python -m tools.translate_lessons

A Chinese lesson is made from the English one, so their code has one source. The ids in
notebooks/zh.po are the paragraphs of text, and the words in the code that a learner reads.
"""

import re
import sys
from collections.abc import Callable
from pathlib import Path

import nbformat
from babel.messages import Catalog

from tools.update_catalog import merged, problems, read_catalog

NOTEBOOKS = Path(__file__).parents[1] / "notebooks"
CATALOG = NOTEBOOKS / "zh.po"
ENGLISH = [*sorted(NOTEBOOKS.glob("*.ipynb")), *NOTEBOOKS.glob("solutions/*.ipynb")]
# JupyterLab shows the first line of a folded output, which must not give the answer away.
FOLDED_NOTE = "Saved output. If it is folded, click here to see it, or run the cell."
IMPORT = "import explorer as ex"
# In the notebook itself, so that it holds however the lesson is opened.
SET_LANGUAGE = '\n\nex.set_language("zh")'

_PARAGRAPH = re.compile(r"^(?!</details>$)(.+(?:\n.+)*)", re.MULTILINE)
_WORDS_IN_CODE = re.compile(
    r"""
    (?:^|\ )\#\ (.+)                 # a comment in Python
    | (?:^|\ \ )//\ (.+)             # a comment in C++; a division in Python has one space
    | ^\ +"{3}(.+)"{3}$              # a docstring
    | \bprintf?\(f?"([^"\n]+)"       # the text that a print starts with
    | "([a-z]+(?:\ [a-z]+)+)":       # a label of several words, as the key of a dict
    """,
    re.MULTILINE | re.VERBOSE,
)


def chinese_path(lesson: Path) -> Path:
    return NOTEBOOKS / "zh" / lesson.relative_to(NOTEBOOKS)


def _reworded(cell: nbformat.NotebookNode, reword: Callable[[str], str]) -> str:
    def replace(match: re.Match[str]) -> str:
        start, end = match.span(match.lastindex)
        before, after = cell.source[match.start() : start], cell.source[end : match.end()]
        return before + reword(cell.source[start:end]) + after

    return (_WORDS_IN_CODE if cell.cell_type == "code" else _PARAGRAPH).sub(replace, cell.source)


def extracted(lessons: list[Path] = ENGLISH) -> Catalog:
    template = Catalog()
    template.add(FOLDED_NOTE)
    for lesson in lessons:
        for cell in nbformat.read(lesson, as_version=4).cells:
            _reworded(cell, lambda text, at=lesson.name: template.add(text, None, [(at, None)]).id)
    return template


def translated(lesson: Path, catalog: Catalog) -> nbformat.NotebookNode:
    """The lesson in Chinese. Its outputs are the English ones until it is run."""
    notebook = nbformat.read(lesson, as_version=4)
    for cell in notebook.cells:
        cell.source = _reworded(cell, lambda text: catalog[text].string)
    first = next(cell for cell in notebook.cells if cell.cell_type == "code")
    first.source = first.source.replace(IMPORT, IMPORT + SET_LANGUAGE, 1)
    return notebook


def main() -> int:
    template = extracted()
    CATALOG.write_bytes(merged(read_catalog(CATALOG), template))
    found = list(problems(read_catalog(CATALOG), template))
    print(*found, f"{len(template):,} texts, {len(found):,} to mend", sep="\n")
    return bool(found)


if __name__ == "__main__":
    sys.exit(main())
