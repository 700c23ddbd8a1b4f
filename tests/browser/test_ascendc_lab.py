from pathlib import Path

from playwright.sync_api import expect

from tests.ascendc.test_lab import KERNEL

OPEN = "import explorer as ex\npanel = ex.explore(panel='ascendc')\npanel"


def test_typing_running_and_a_compile_error(run):
    tab = run(OPEN)
    page, code, status = tab.page, tab.page.get_by_label("AscendC code"), tab.part("run-status")
    expect(page.get_by_role("button", name="Play")).to_be_in_viewport()
    code.click()
    page.keyboard.press("Control+End")
    page.keyboard.type("for (int i = 0; i < 2; i++) {\nAbs(dts, src, 8); }")
    page.keyboard.press("Shift+Tab")
    page.keyboard.press("Home")
    page.keyboard.press("Tab")
    expect(code).to_have_value(
        "Brcb(dst, src, 2, {1, 8});\nfor (int i = 0; i < 2; i++) {\n    Abs(dts, src, 8); }"
    )
    expect(status).to_have_text("Edited since the last run.")
    expect(page.locator(".bx-code-cpp .bx-token-keyword")).to_have_text("for")

    page.keyboard.press("Control+Enter")
    expect(tab.part("run-problem")).to_contain_text("Line 3: ")
    expect(page.locator(".bx-marked .bx-code-number")).to_have_text("3")
    expect(tab.part("canvas")).to_be_hidden()
    tab.part("run-problem").click()
    page.keyboard.press("Shift+End")
    page.keyboard.type('printf("<b>$%d$</b>", i); }')
    page.keyboard.press("Shift+Enter")
    expect(page.locator(".bx-run-messages pre")).to_have_text("<b>$0$</b><b>$1$</b>")
    expect(page.locator(".bx-line.bx-current")).to_have_text("Brcb(dst, src, 2, {1, 8});")

    # Neither key ran the cell again, and undo is the editor's own.
    expect(page.locator(".jp-CodeCell .jp-InputPrompt")).to_have_text(["[1]:"])
    page.keyboard.press("Control+z")
    expect(status).to_have_text("Edited since the last run.")
    page.keyboard.press("Escape")
    page.keyboard.press("Tab")
    expect(page.get_by_label("Arguments, in Python")).to_be_focused()


def test_edits_outlast_an_example_and_a_file_gets_its_arguments(run):
    tab = run(OPEN)
    page, code = tab.page, tab.page.get_by_label("AscendC code")
    menu, arguments = page.get_by_label("example"), page.get_by_label("Arguments, in Python")
    code.fill("Abs(dst, src, 12); // 我的")
    menu.focus()
    menu.select_option(label="Brcb, broken")
    expect(tab.part("run-finding")).to_contain_text("Brcb")
    expect(page.locator(".bx-code-row.bx-marked").first).to_be_in_viewport()
    page.get_by_role("button", name="Hide code").click()
    expect(page.get_by_role("button", name="Play")).to_be_in_viewport()
    page.get_by_role("button", name="Show code").click()
    menu.select_option(label="One call (edited)")
    expect(code).to_have_value("Abs(dst, src, 12); // 我的")

    content = KERNEL.replace("\n", "\r\n").encode("gbk")
    file = {"name": "核 函数.cpp", "mimeType": "text/plain", "buffer": content}
    page.locator(".bx-upload-box input").set_input_files(file)
    expect(code).to_have_value(KERNEL)
    expect(tab.part("run-problem")).to_contain_text("Give index a number")
    arguments.fill(arguments.input_value().replace("...", "6"))
    page.get_by_role("button", name="Run (Ctrl+Enter)").click()
    expect(page.locator(".bx-run-messages pre")).to_have_text("value 7")
    with page.expect_download() as download:
        page.get_by_role("button", name="Save", exact=True).click()
    assert Path(download.value.path()).read_text("utf-8") == KERNEL

    # The editor's view is made anew after a visit to another lab.
    code.fill(KERNEL.replace("value %d", "now %d"))
    page.get_by_role("button", name="Hierarchy").click()
    expect(code).to_be_hidden()
    page.get_by_role("button", name="AscendC").click()
    expect(page.locator(".bx-run-messages pre")).to_have_text("now 7")
    expect(code).to_have_value(KERNEL.replace("value %d", "now %d"))
