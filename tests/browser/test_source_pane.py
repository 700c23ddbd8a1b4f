"""The source pane: mostly in an exported page, where there is no kernel to wait for."""

import pytest
from playwright.sync_api import expect

import explorer as ex
from tests.source_programs import HELPERS, MAIN, stopped_at_once, two_files

CURRENT_LINES = "[...document.querySelectorAll('.bx-current')].map((line) => +line.dataset.number)"


@pytest.fixture
def tab(open_page, tmp_path):
    return open_page(two_files(tmp_path), by="instruction")


def line(tab, number):
    return tab.page.locator(f'.bx-line[data-number="{number}"]')


def place(tab):
    """The step, the file on show and its current lines."""
    file = tab.part("file").evaluate("(menu) => menu.selectedOptions[0].text").split()[0]
    return int(tab.part("slider").input_value()), file, tab.page.evaluate(CURRENT_LINES)


def is_within(inner, outer):
    a, b = inner.bounding_box(), outer.bounding_box()
    return b["y"] <= a["y"] and a["y"] + a["height"] <= b["y"] + b["height"] + 1


def test_the_line_follows_the_step_and_callers_lead_outward(tab):
    assert place(tab) == (0, "main.py", [8])
    tab.page.keyboard.press("ArrowRight")
    assert place(tab) == (1, "helpers.py", [3, 4, 5, 6])
    callers = tab.page.locator(".bx-caller")
    expect(callers).to_have_text(["compute:3", "main.py:9"])
    callers.last.click()
    assert place(tab) == (1, "main.py", [])
    expect(tab.part("calling")).to_have_text("compute(core, tile, blocks)")
    tab.page.keyboard.press("ArrowRight")
    assert place(tab) == (2, "helpers.py", [8])


def test_a_click_goes_to_a_line_s_next_run(tab):
    steps = []
    for _ in range(4):
        line(tab, 9).click()
        steps.append(place(tab)[:2])
    assert steps == [(1, "main.py"), (4, "main.py"), (7, "main.py"), (1, "main.py")]
    line(tab, 9).dblclick()
    expect(tab.part("runs")).to_contain_text("run 3 of 3")
    tab.part("earlier").click()
    line(tab, 5).click()  # It ran no instruction.
    assert place(tab)[0] == 4
    line(tab, 12).click()  # Only core 1 gets there.
    assert (place(tab), tab.part("core").input_value()) == ((16, "main.py", [12]), "1")
    tab.page.keyboard.press("ArrowUp")
    assert place(tab) == (15, "main.py", [11])


def test_another_core_opens_at_the_same_run_of_the_same_line(tab):
    line(tab, 8).click()
    for core, step in (("1", 12), ("2", 17), ("0", 0)):
        tab.part("core").select_option(core)
        assert place(tab) == (step, "main.py", [8])
    line(tab, 12).click()
    tab.part("core").select_option("2")
    assert place(tab)[0] == 17


def test_a_mark_in_the_margin_leads_to_its_finding(tab):
    line(tab, 11).locator(".bx-mark.bx-error").click()
    expect(tab.part("caption")).to_contain_text("has an error")
    tab.part("file").select_option(label="helpers.py (!)")
    mark = line(tab, 8).locator(".bx-mark.bx-error")
    assert "Brcb writes 256 bytes past the end of blocks" in mark.get_attribute("title")
    mark.click()
    assert place(tab) == (2, "helpers.py", [8])


def test_source_is_text_that_can_be_selected(tab):
    tab.page.keyboard.press("ArrowRight")
    first, last = line(tab, 1).bounding_box(), line(tab, 8).bounding_box()
    tab.page.mouse.move(last["x"] + last["width"] - 30, last["y"] + 9)
    tab.page.mouse.down()
    tab.page.mouse.move(first["x"] + 45, first["y"] + 9)
    tab.page.mouse.up()
    assert tab.page.evaluate("getSelection().toString()").strip() == HELPERS.strip()
    assert (place(tab)[0], tab.page.locator("img").count()) == (1, 0)


def test_the_pane_is_beside_or_under_the_picture_and_folds(tab):
    pane, canvas, page = tab.part("source"), tab.part("canvas"), tab.page
    line(tab, 12).click()
    assert pane.bounding_box()["x"] + pane.bounding_box()["width"] < canvas.bounding_box()["x"]
    for width in (1000, 600):
        page.set_viewport_size({"width": width, "height": 768})
        expect(tab.part("beside")).to_have_count(0)
        expect(line(tab, 12)).to_be_in_viewport(ratio=0.9)
        assert pane.bounding_box()["y"] > canvas.bounding_box()["y"]
        assert page.evaluate("document.documentElement.scrollWidth") == width
    tab.part("fold").click()
    expect(tab.part("source-code")).to_be_hidden()
    page.keyboard.press("Home")
    tab.part("caller").click()
    expect(line(tab, 8)).to_be_in_viewport(ratio=0.9)
    tab.part("projector").click()
    for part in (line(tab, 8), tab.part("play"), tab.part("finding")):
        expect(part).to_be_in_viewport(ratio=0.9)


def test_a_long_file_opens_at_a_finding_that_has_no_instruction(open_page):
    tab = open_page(stopped_at_once("// a comment\n" * 2499 + "*p = 1;\n" + "\n" * 500 + "}", 2500))
    expect(line(tab, 2500)).to_be_in_viewport(ratio=0.9)
    expect(line(tab, 2500).locator(".bx-mark.bx-error")).to_be_visible()
    assert place(tab) == (0, "kernel.cpp", [2500])


def test_a_page_of_some_steps_leads_only_to_those(open_page, tmp_path):
    tab = open_page(ex.explore(two_files(tmp_path), by="instruction"), steps=range(3, 9))
    line(tab, 12).click()
    line(tab, 8).click()
    assert place(tab) == (6, "main.py", [8])
    line(tab, 8).click()
    assert place(tab) == (3, "main.py", [8])


def test_in_a_notebook_it_fits_a_laptop_and_needs_no_kernel(run):
    tab = run(HELPERS, MAIN, "panel = ex.explore(m)\npanel")
    window = tab.page.locator(".jp-WindowedPanel-outer")
    for part in ("canvas", "source", "play", "caption", "heading"):
        assert is_within(tab.part(part), window), part
    assert tab.page.locator(".bx-player img, .bx-player mjx-container").count() == 0
    tab.part("fold").click()
    tab.page.wait_for_timeout(300)
    assert tab.python("print(panel.show_source); panel.show_source = True") == "False"
    tab.page.get_by_role("button", name="Hierarchy", exact=True).click()
    expect(tab.part("counter")).to_have_text("1 / 20")
    tab.page.evaluate("() => jupyterapp.shell.currentWidget.sessionContext.shutdown()")
    line(tab, 9).click()
    assert place(tab) == (1, "In[2]", [])
    tab.page.keyboard.press("ArrowRight")
    assert place(tab) == (2, "In[1]", [8])
