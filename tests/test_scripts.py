"""The player's scripts, as far as they can be checked without a browser."""

import re
from graphlib import TopologicalSorter

import pytest

from explorer.exports.labels import GRANULARITY_LABELS, player_labels
from tests.lessons import ROOT

SCRIPTS = {
    path.name: re.sub(r"(?m)(^| )// .*", "", path.read_text())
    for path in ROOT.glob("explorer/render/static/*.js")
}
TOP_LEVEL = r"^(?:async )?(?:function|class|const) (\w+)"


def imports(name):
    """In the one form that loader.js understands."""
    found = re.findall(r'(?m)^import \{ (.*) \} from "\./([\w-]+\.js)";$', SCRIPTS[name])
    assert len(found) == len(re.findall(r"(?m)^import\b", SCRIPTS[name]))
    return {module: set(names.split(", ")) for names, module in found}


def defined(name):
    return set(re.findall(TOP_LEVEL, SCRIPTS[name].replace("export ", ""), re.MULTILINE))


@pytest.mark.parametrize("name", SCRIPTS)
def test_a_script_imports_just_what_it_uses_of_the_others(name):
    code = re.sub(r'(?m)^import .*|"[^"]*"', "", SCRIPTS[name])
    # A local name may be the same as another module's function, so those count only as calls.
    used = set(re.findall(r"(?<![\w.])(?<!^  )([A-Z]\w*|\w+(?=\())", code, re.MULTILINE))
    expected = {other: (used - defined(name)) & defined(other) for other in SCRIPTS}
    assert imports(name) == {other: names for other, names in expected.items() if names}
    for other, names in imports(name).items():
        assert names <= set(re.findall(r"(?m)^export \w+ (\w+)", SCRIPTS[other]))


def test_the_scripts_import_in_no_circle():
    TopologicalSorter({name: imports(name) for name in SCRIPTS}).prepare()


def test_the_scripts_have_no_words_of_their_own_and_use_every_label():
    code = "\n".join(SCRIPTS.values())
    assert re.findall(r"""["`][A-Z][a-z]+ [a-z]+""", code) == []
    used = set(re.findall(r"\blabels\.(\w+)", code))
    assert used == player_labels().keys() - GRANULARITY_LABELS.keys()
