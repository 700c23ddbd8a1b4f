import os

import pytest

import explorer as ex
from tests.browser.lab import LAPTOP, Tab, chromium, find_chromium, jupyter_lab


@pytest.fixture(scope="package")
def browser():
    if not find_chromium():
        if os.environ.get("CI"):
            pytest.fail("CI must run the browser tests, but Chromium is not on PATH.")
        pytest.skip("Browser tests skipped: install Chromium and put it on PATH.")
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="package")
def lab(browser, tmp_path_factory):
    with jupyter_lab(tmp_path_factory.mktemp("jupyter")) as server:
        yield server


@pytest.fixture
def run(lab, browser):
    """Runs cells in a new tab. Afterwards: no script failed, and nothing came from elsewhere."""
    tabs = []

    def run(*cells, **options):
        tabs.append(lab.open(browser, *cells, **options))
        tabs[-1].run_all().scroll_to_panel()
        return tabs[-1]

    yield run
    for tab in tabs:
        tab.close()
        assert tab.errors == []
        assert [
            url for url in tab.requests if url.startswith("http") and "127.0.0.1" not in url
        ] == []


@pytest.fixture
def open_page(browser, tmp_path):
    """Exports a page, and opens it from disk with no network."""
    tab = Tab(browser.new_context(viewport=LAPTOP, offline=True).new_page())
    path = tmp_path / "my page.html"

    def open_page(source, **options):
        tab.page.goto(ex.export(source, path, **options).as_uri())
        tab.part("player[data-step]").wait_for()
        return tab

    yield open_page
    tab.page.context.close()
    assert tab.errors == []
    assert set(tab.requests) <= {path.as_uri()}  # Firefox reports no request for a file.
