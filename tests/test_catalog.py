"""The catalogues are complete, and the tool that keeps them loses no translation."""

from io import BytesIO

import pytest
from babel.messages import Catalog, pofile

from explorer.language import catalog_path, set_language
from explorer.text import listed
from tools.update_catalog import TRANSLATED, extracted, merged, problems, read_catalog

SOURCE = """
tr("{name} has {size:,} bytes.", name=tr("the tile"), size=1)
tr_plural("one block", "{count} blocks", 2)
tr_in("of a roof", "the tile")
tr_noop("invalid %(type)s")
"""
GOOD = {
    "{name} has {size:,} bytes.": "{size:,} 字节属于 {name}。",
    "the tile": "分块",
    ("one block", "{count} blocks"): ("{count} 块",),
    "invalid %(type)s": "%(type)s 无效",
}


@pytest.fixture
def template(tmp_path):
    (tmp_path / "a.py").write_text(SOURCE)
    return extracted(tmp_path)


def catalog_of(translations, flags=()):
    catalog = Catalog("zh")
    for message_id, words in translations.items():
        catalog.add(message_id, words, flags=flags)
    catalog.add("the tile", "瓦", flags=flags, context="of a roof")
    return catalog


@pytest.mark.parametrize("code", TRANSLATED)
def test_every_message_is_translated(code):
    """To mend a failure, run `python -m tools.update_catalog` and edit what it lists."""
    assert list(problems(read_catalog(catalog_path(code)), extracted())) == []


@pytest.mark.parametrize(
    ("changes", "problem"),
    [
        ({"the tile": ""}, "missing"),
        ({("one block", "{count} blocks"): ("",)}, "missing"),
        ({"gone": "没了"}, "obsolete"),
        ({"the tile": "{name} 分块"}, "placeholders differ"),
        ({"the tile": "{分块"}, "placeholders differ"),
        ({"{name} has {size:,} bytes.": "{name} {size}"}, "placeholders differ"),
        ({"{name} has {size:,} bytes.": "{name!r} {size:,}"}, "placeholders differ"),
        ({("one block", "{count} blocks"): ("一块",)}, "placeholders differ"),
        ({"invalid %(type)s": "%(name)s 无效"}, "placeholders differ"),
    ],
)
def test_each_mistake_is_found(template, changes, problem):
    found = problems(catalog_of(GOOD | changes), template)
    assert [each.partition(":")[0] for each in found] == [problem]


def test_a_fuzzy_translation_is_found(template):
    assert list(problems(catalog_of(GOOD), template)) == []
    assert all(each.startswith("fuzzy") for each in problems(catalog_of(GOOD, ["fuzzy"]), template))
    assert len(list(problems(catalog_of(GOOD, ["fuzzy"]), template))) == len(GOOD) + 1


def test_merging_keeps_every_translation_and_is_stable(template):
    text = merged(catalog_of({"gone": "没了"} | GOOD), template)
    catalog = pofile.read_po(BytesIO(text))
    assert {each.id: each.string for each in catalog if each.id and not each.context} == GOOD
    assert catalog.get("the tile", "of a roof").string == "瓦"
    assert list(problems(catalog, template)) == ["obsolete: 'gone'"]
    assert merged(catalog, template) == text
    assert b"#: a.py\n" in text
    assert b"Date" not in text


@pytest.mark.parametrize(
    ("first", "second", "chinese"),
    [
        ("x", "y", "x 和 y"),
        ("输入", "y", "输入和 y"),
        ("我的 输入", "我的 输出", "我的 输入和我的 输出"),
        ("x（UB）", "{y}", "x（UB）和 {y}"),
    ],
)
def test_chinese_has_a_space_only_beside_a_latin_word(first, second, chinese):
    message = listed([first, second])
    set_language("zh")
    assert str(message) == chinese
    set_language("en")
    assert str(message) == f"{first} and {second}"
