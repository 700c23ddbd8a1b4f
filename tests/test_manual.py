"""The shape of the manual's pages. tests/test_project.py runs their examples."""

import re

import pytest

from tests.lessons import ROOT

PAGES = sorted([*ROOT.glob("README*.md"), *ROOT.glob("docs/*.md")])
CODE_BLOCK = re.compile(r"^```.*?^```$", re.M | re.S)
MAX_LINES_BEFORE_EXAMPLE = 10


def prose(page):
    return CODE_BLOCK.sub("", page.read_text("utf-8"))


def anchors(page):
    """Those that GitHub makes of its headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}


@pytest.mark.parametrize(
    "page", [page for page in PAGES if page.name != "glossary.md"], ids=lambda path: path.name
)
def test_a_page_opens_with_a_few_words_and_then_an_example(page):
    opening, fence, _ = page.read_text("utf-8").partition("```")
    assert fence
    assert opening.count("\n") <= MAX_LINES_BEFORE_EXAMPLE
    assert [line for line in opening.splitlines() if line and not line.startswith("#")]


@pytest.mark.parametrize("page", PAGES, ids=lambda path: path.name)
def test_links_to_sections_lead_to_a_heading(page):
    links = re.findall(r"\]\(([\w./-]*)#([^)]+)\)", prose(page))
    targets = [(page.parent / file if file else page, anchor) for file, anchor in links]
    assert [(path.name, anchor) for path, anchor in targets if anchor not in anchors(path)] == []
