"""What must survive a restart, a lost message, a large file or a stray click."""

import re

from playwright.sync_api import expect

from tests.test_broadcast import LOG

# Like a network that is down: what the page sends is lost, and the page does not know it.
CUT_NETWORK = (
    "() => { window.send = WebSocket.prototype.send; WebSocket.prototype.send = () => {} }"
)
MEND_NETWORK = """async () => {
    WebSocket.prototype.send = window.send;
    await jupyterapp.shell.currentWidget.sessionContext.session.kernel.reconnect();
}"""
# Like a busy laptop: each widget's script takes longer to load than anywidget waits.
SLOW_SCRIPTS = """() => {
    const delay = "await new Promise((done) => setTimeout(done, 2100));";
    window.Blob = class extends Blob {
        constructor(parts, options) {
            const isSlow = parts?.[0]?.includes?.("lazyWidget(");
            super(isSlow ? [delay, ...parts] : parts, options);
            window.wasDelayed ||= isSlow;
        }
    };
}"""
# Like Jupyter Notebook, which acts on a key while it is on its way down to the panel.
CAPTURE_KEYS = """() => document.addEventListener(
    "keydown", (event) => jupyterapp.commands.processKeydownEvent(event), { capture: true }
)"""
# Like Firefox, when a box gets the text that was typed in it last.
REPORT_NO_CHANGE = """() => window.addEventListener(
    "change", (event) => event.isTrusted && event.stopPropagation(), { capture: true }
)"""
PASTE = """(box, text) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text", text);
    // Firefox would empty the data of a ClipboardEvent that a script makes.
    box.dispatchEvent(Object.assign(new Event("paste", { bubbles: true }), { clipboardData }));
}"""


def test_a_panel_outlasts_a_network_cut_and_leaves_its_picture_after_a_restart(run):
    tab = run("import explorer as ex\npanel = ex.explore(repeat_time=255, step=0)\npanel")
    page = tab.page
    expect(tab.part("saved")).to_be_attached()
    expect(tab.part("saved")).to_be_hidden()
    page.evaluate(CUT_NETWORK)
    page.get_by_label("preset").select_option("gaps")
    tab.part("last").click()
    tab.part("export").click()
    page.get_by_role("button", name="SVG").click()
    expect(tab.part("silence")).to_be_visible()
    with page.expect_download():
        page.evaluate(MEND_NETWORK)
    expect(tab.part("caption")).to_contain_text("src[2039] = 2040")
    expect(tab.part("silence")).to_be_hidden()
    expect(tab.part("lost")).to_be_visible()
    assert tab.python("print(panel.steps - panel.step)") == "1"

    page.evaluate("() => jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
    expect(tab.part("stopped")).to_be_visible()
    tab.command("docmanager:save")
    tab.visit(page.url)
    expect(page.locator(".jp-OutputArea img:visible")).to_have_count(1)
    expect(tab.part("saved").get_by_text("Run the cell")).to_be_visible()
    expect(page.get_by_text("model not found")).to_be_hidden()


def test_a_panel_that_is_slow_to_load_still_hears_python(lab, browser):
    cell = "import time\nimport explorer as ex\npanel = ex.explore()\npanel"
    tab = lab.open(browser, cell, "panel.step = 4\ntime.sleep(5)")
    tab.page.evaluate(SLOW_SCRIPTS)
    tab.run_all()
    expect(tab.part("counter")).to_have_text("5 / 17")  # sent while the script was loading
    tab.python("panel.step = 9")
    expect(tab.part("counter")).to_have_text("10 / 17")
    tab.part("export").click()
    with tab.page.expect_download():
        tab.page.get_by_role("button", name="CSV").click()
    assert tab.page.evaluate("wasDelayed")
    tab.close()


def test_a_box_never_keeps_a_number_that_the_picture_is_not_for(run):
    tab = run("import explorer as ex\nex.explore()")
    box = tab.page.get_by_role("spinbutton", name="repeatTime")
    most = box.get_attribute("max")
    tab.page.evaluate(REPORT_NO_CHANGE)
    for key in ("Enter", "Tab"):
        box.fill(f"{most}0")
        box.press(key)
        expect(box).to_have_value(most)
    expect(tab.part("findings")).to_contain_text(most)


def test_typing_clicking_and_opening_logs(run, tmp_path):
    tab = run("import explorer as ex\nex.explore(preset='overrun')")
    page, press, counter = tab.page, tab.page.keyboard.press, tab.part("counter")
    page.evaluate(CAPTURE_KEYS)
    tab.part("forward").press("x")
    tab.part("caption").click()
    press("x")  # JupyterLab's key for cutting the cell
    press("Home")
    expect(counter).to_have_text("1 / 17")
    page.get_by_role("spinbutton", name="repeatTime").fill("255")
    tab.part("play").click()
    expect(counter).to_have_text(re.compile(r"^([3-9]|\d\d) / 2168"))
    tab.part("finding").click()
    page.evaluate("() => document.activeElement.remove()")  # as new contents do
    press("Home")
    expect(counter).to_have_text("1 / 2168")

    page.get_by_role("button", name="Broadcast", exact=True).click()
    box, shape = (page.get_by_role("textbox", name=name) for name in ("tiling", "from"))
    box.fill("A2=16")
    box.press("Enter")
    expect(tab.part("caption")).to_contain_text("Copy-in: 16 elements")
    log = tmp_path / "large.log"
    log.write_text(("x" * 1023 + "\n") * 11 * 1024 + LOG)
    for is_first in (True, False):
        shape.fill("7, 1")
        shape.press("Enter")
        expect(tab.part("findings")).to_contain_text("axis 0")
        # In Firefox, Playwright cannot open an input's chooser a second time.
        if is_first or page.context.browser.browser_type.name != "firefox":
            with page.expect_file_chooser() as chooser:
                page.get_by_role("button", name="Open log", exact=True).click()
        chooser.value.set_files(log)
        expect(shape).to_have_value("100, 1")
    assert len(box.input_value()) < 1000
    box.evaluate(PASTE, "two\nlines")
    expect(tab.part("message")).to_contain_text("The pasted text was not used. The log has no")
