"""The shape of the package: its layers, its imports and its messages."""

import ast
import graphlib
import subprocess
import sys

import pytest
from babel.messages.extract import extract_from_dir

from tests.lessons import ROOT
from tools.check_messages import problems

LAYERS = [
    *("messages", "errors", "language", "argparse_words", "text", "paths", "files", "progress"),
    *("hardware", "engine", "trace", "instructions", "machine", "ascendc", "kernels", "saving"),
    "analysis",
    *("render", "views", "exports", "widgets", "exercises", "__init__", "cli", "__main__"),
]
PACKAGE = ROOT / "explorer"
MODULES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
    for path in PACKAGE.rglob("*.py")
}


def nodes(module):
    return ast.walk(ast.parse(MODULES[module].read_text("utf-8")))


def imports(module):
    """Those within functions, or for type checking alone, count too."""
    for node in nodes(module):
        if isinstance(node, ast.Import):
            yield from (each.name for each in node.names if each.name in MODULES)
        elif isinstance(node, ast.ImportFrom) and node.module in MODULES:
            full_names = (f"{node.module}.{each.name}" for each in node.names)
            yield from (name if name in MODULES else node.module for name in full_names)


def rank(module):
    return LAYERS.index([*module.split("."), "__init__"][1])


def test_a_layer_imports_only_from_those_before_it():
    assert [(m, each) for m in MODULES for each in imports(m) if rank(each) > rank(m)] == []


def test_no_modules_import_each_other_in_a_circle():
    graph = {module: set(imports(module)) for module in MODULES}
    assert len(list(graphlib.TopologicalSorter(graph).static_order())) == len(MODULES)


def test_no_module_uses_the_private_names_of_another():
    public = {"_replace", "_asdict", "_fields", "_getframe", "_repr_html_", "_repr_mimebundle_"}
    found = []
    for module in MODULES:
        own = {n.attr for n in nodes(module) if isinstance(n, ast.Attribute) and is_own(n.value)}
        for node in nodes(module):
            names = [each.name for each in node.names] if isinstance(node, ast.ImportFrom) else []
            if isinstance(node, ast.Attribute) and node.attr not in own | public:
                names = [node.attr]
            found += [(module, n) for n in names if n.startswith("_") and not n.endswith("__")]
    assert found == []


def is_own(node):
    return ast.unparse(node) in ("self", "cls", "super()")


def test_importing_loads_no_drawing_library_and_no_exercise():
    code = "import sys, explorer; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True, cwd=ROOT).split()
    assert "explorer.machine" in loaded
    heavy = {"babel", "matplotlib", "ipywidgets", "anywidget", "jupyterlab", "explorer.exercises"}
    assert not heavy & set(loaded)


def test_all_text_is_marked_for_translation():
    assert [problem for path in MODULES.values() for problem in problems(path)] == []


@pytest.mark.parametrize(
    ("line", "problem"),
    [
        ('raise ValueError(f"{name} is too small.")', "unmarked text"),
        ('tr(f"{name} is too small.")', "needs a literal"),
        ('tr("{name} is too small.", tensor=1)', "do not match"),
        ('tr("{tensor.name} is too small.", tensor=1)', "plain name"),
    ],
)
def test_the_check_on_messages_finds_each_mistake(tmp_path, line, problem):
    (tmp_path / "a.py").write_text(line)
    assert problem in next(problems(tmp_path / "a.py"))


def test_gettext_finds_whole_sentences():
    keywords = {"tr": (1,), "tr_plural": (1, 2), "tr_noop": (1,)}
    ids = {found[2] for found in extract_from_dir(PACKAGE, keywords=keywords)}
    assert ("{count:,} byte", "{count:,} bytes") in ids
    assert "{arch} has no Brcb instruction." in ids
    assert "the natural logarithm of {first} goes to {place}" in ids
