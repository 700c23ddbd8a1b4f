from playwright.sync_api import expect

from tests.browser.test_debugger import click
from tests.test_broadcast import DATA


def test_shapes_a_log_and_a_tile(run):
    tab = run("import explorer as ex\nex.explore()")
    page, caption = tab.page, tab.part("caption")
    page.get_by_role("button", name="Broadcast", exact=True).click()
    expect(caption).to_contain_text("Copy-in: 80 elements")
    shape = page.get_by_role("textbox", name="from")
    shape.fill("7 x 1")
    shape.press("Enter")
    expect(tab.part("findings")).to_contain_text("axis 0")

    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Open log").click()
    chooser.value.set_files(DATA / "atvc-debug.log")
    expect(shape).to_have_value("100, 1")
    expect(caption).to_contain_text("Copy-in: 80 elements")

    click(tab, 480, 170)
    expect(caption).to_contain_text("Burst 0, block 0: x[0:8]")
    page.get_by_label("view", exact=True).last.select_option("Tiling")
    expect(caption).to_contain_text("Copy-in: 80 elements")
