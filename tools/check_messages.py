"""Find text that is not marked for translation: python -m tools.check_messages [PATH ...]"""

import ast
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from string import Formatter

MARKERS = {"tr": 1, "tr_plural": 2, "tr_in": 2, "tr_noop": 1}  # how many literals each takes
WAIVER = "# not prose"  # on a line whose text is code, a file format or a vendor's own words
# Two words in a row, of which the second starts in lower case.
_PROSE = re.compile(r"(?<![\w<=.-])[A-Za-z][a-z]*[,:.]? [a-z]{2,}(?![\w=-])")
_DOCUMENTED = (ast.Module, ast.ClassDef, ast.FunctionDef)


def problems(path: Path) -> Iterator[str]:
    source = path.read_text("utf-8")
    lines, tree = source.splitlines(), ast.parse(source)
    excused: set[ast.AST] = set()
    for node in ast.walk(tree):
        if isinstance(node, _DOCUMENTED) and ast.get_docstring(node):
            excused.update(ast.walk(node.body[0]))
        elif isinstance(node, ast.Call) and (name := getattr(node.func, "id", "")) in MARKERS:
            excused.update(node.args[: MARKERS[name]])
            if problem := _problem_with_marker(name, node):
                yield f"{path}:{node.lineno}: {problem}"
        elif isinstance(node, ast.Constant | ast.JoinedStr) and node not in excused:
            excused.update(getattr(node, "values", ()))
            waived = any(WAIVER in line for line in lines[node.lineno - 1 : node.end_lineno])
            if _PROSE.search(text := _text_of(node)) and not waived:
                yield f"{path}:{node.lineno}: unmarked text {text[:50]!r}"


def _text_of(node: ast.AST) -> str:
    """A string's characters, with a word in place of each hole."""
    if isinstance(node, ast.JoinedStr):
        return "".join(map(_text_of, node.values))
    if isinstance(node, ast.Constant):
        return node.value if isinstance(node.value, str) else ""
    return "X"


def _problem_with_marker(name: str, call: ast.Call) -> str | None:
    ids = call.args[: MARKERS[name]]
    if not all(isinstance(each, ast.Constant) for each in ids):
        return f"{name} needs a literal"
    holes = {hole for e in ids for _, hole, _, _ in Formatter().parse(_text_of(e))} - {None}
    if not all(hole and hole.isidentifier() for hole in holes):
        return "every hole needs a plain name"
    given = {keyword.arg for keyword in call.keywords}
    implied = {"count"} if name == "tr_plural" else set()
    if name != "tr_noop" and None not in given and holes | implied != given | implied:
        return f"the holes {sorted(map(str, holes))} do not match the arguments"
    return None


def main(names: list[str]) -> int:
    roots = [Path(name) for name in names or ["explorer"]]
    paths = [path for root in roots for path in (root.rglob("*.py") if root.is_dir() else [root])]
    found = [problem for path in sorted(paths) for problem in problems(path)]
    print(*found, sep="\n")
    return bool(found)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
