from playwright.sync_api import expect

from tests.lessons import LESSONS


def test_a_saved_answer_is_folded_until_a_click_or_a_run(lab, browser):
    tab = lab.open(browser, name=LESSONS[0].name)
    page, cell = tab.page, tab.page.locator(".jp-CodeCell").first
    prose = page.locator(".jp-RenderedMarkdown")
    expect(prose.get_by_text("Scroll down")).to_be_in_viewport()
    expect(prose.get_by_text("16 times")).to_be_hidden()
    expect(cell.locator("img")).to_be_hidden()

    cell.locator(".jp-Placeholder-content", has_text="Saved output").click()
    expect(cell.locator("img")).to_be_visible()
    prose.get_by_text("Answer and explanation").first.click()
    expect(prose.get_by_text("16 times")).to_be_visible()

    tab.command("notebook:hide-all-cell-outputs")
    cell.locator(".cm-content").click()
    page.keyboard.press("Shift+Enter")
    expect(cell.get_by_role("button", name="Play")).to_be_visible()
    tab.close()
