import re

from playwright.sync_api import expect

CHINESE = re.compile("[\u4e00-\u9fff]")
LAB = "import explorer as ex\npanel = ex.explore(panel='ascendc')\npanel"
DEBUGGER = "other = ex.explore(panel.trace, view='time')\nother"


def test_the_picker_switches_every_panel_and_keeps_the_step_and_the_edits(run):
    tab = run(LAB, DEBUGGER)
    page, code = tab.page, tab.page.locator(".bx-code-cpp textarea")
    expect(page.locator(".bx-player[data-step]")).to_have_count(2)
    panels = page.locator(".bx-panel")
    code.fill("Abs(dst, src, 8); // not yet run")
    tab.part("speed").select_option("10")
    for _ in range(3):
        tab.part("forward").click()
    page.locator(".bx-zoom-in").last.click()
    expect(panels.first).to_contain_text("(edited)")
    before = [each.inner_text() for each in panels.all()]
    chart = page.locator(".bx-canvas").last
    zoomed = chart.evaluate("(canvas) => canvas.toDataURL()")

    tab.part("language").select_option(label="中文")
    for part in ("play", "caption", "run", "run-status", "upload", "controls label"):
        expect(tab.part(part)).to_have_text(CHINESE)
    expect(panels.last.locator(".bx-caption")).to_have_text(CHINESE)
    expect(panels.first).to_have_attribute("lang", "zh")
    expect(panels.first.locator("select").nth(2).locator("option:checked")).to_have_text(CHINESE)
    expect(tab.part("counter")).to_contain_text("4 /")
    expect(tab.part("speed")).to_have_value("10")
    expect(code).to_have_value("Abs(dst, src, 8); // not yet run")
    assert tab.python("print(panel.step, panel.trace.instructions[-1].name)") == "3 Brcb"

    # From Python, and while the panel fills the window.
    tab.part("projector").click()
    tab.python("ex.set_language('en')")
    page.get_by_role("button", name="Leave projector mode").click()
    expect(panels).to_have_text(before, use_inner_text=True)
    assert chart.evaluate("(canvas) => canvas.toDataURL()") == zoomed
