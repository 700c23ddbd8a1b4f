from playwright.sync_api import expect

from explorer.widgets.labs.catalog import LAB_LABELS, LABS
from tests.browser.lab import LAPTOP
from tests.test_exports import csv_rows

LESSON = "import explorer as ex\npanel = ex.explore(walkthrough='brcb', projector=True)\npanel"
NOTEBOOK_HEIGHT = 650  # what JupyterLab leaves of a laptop's screen


def test_a_lesson_by_keyboard_from_the_projector_to_a_download(run):
    tab = run(LESSON)
    page, press, narration = tab.page, tab.page.keyboard.press, tab.part("narration")
    expect(tab.part("canvas")).to_be_focused()
    page.wait_for_function("document.querySelector('.bx-canvas').clientWidth > 1250")
    caption = tab.part("caption").bounding_box()
    assert caption["y"] + caption["height"] <= LAPTOP["height"]
    assert caption["height"] / 2 > LAPTOP["height"] / 27  # it has room for two lines

    for _ in range(3):
        press("PageDown")
    expect(narration).to_contain_text("Which block will get the value 11?")
    press("s")
    page.get_by_label("Architecture").focus()
    press("ArrowDown")
    expect(narration).to_be_hidden()
    tab.part("return").press("Enter")
    expect(page.get_by_label("Architecture")).to_have_value("A2A3 (2201)")
    press("Enter")
    expect(tab.part("caption")).to_contain_text("1×16 + 2×2 = 20")

    press("Escape")
    expect(page.locator(".jp-OutputArea .bx-panel")).to_be_visible()
    assert tab.python("print(panel.projector, panel.stop)") == "False 4"
    press("Shift+Tab")
    press("Enter")
    page.get_by_label("From step").fill("99")
    page.get_by_role("button", name="CSV").press("Enter")
    expect(tab.part("outcome")).to_contain_text("Choose steps from 1 to 17")
    page.get_by_label("From step").fill("2")
    with page.expect_download() as download:
        page.get_by_role("button", name="CSV").press("Enter")
    written = [row for row in csv_rows(download.value.path()) if row["kind"] == "write"]
    assert [int(row["address"]) for row in written] == list(range(32, 32 + 16 * 64, 64))

    page.get_by_label("preset").press("x")  # JupyterLab's key for cutting the cell
    tab.part("projector").click()
    page.wait_for_function("document.fullscreenElement?.matches('.bx-panel')")
    tab.python("panel.projector = False; panel.player.narrate(None, None)")
    for name in LABS:
        tab.python(f"panel.set(panel={name!r})")
        expect(page.locator(".bx-controls .mod-active")).to_have_text(LAB_LABELS[name])
        expect(narration).to_be_hidden()
        page.wait_for_function(
            "document.querySelector('.jp-OutputArea .bx-controls').offsetHeight < 40"
        )
        assert tab.part("panel").bounding_box()["height"] <= NOTEBOOK_HEIGHT
