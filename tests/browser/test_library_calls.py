from playwright.sync_api import expect

import explorer as ex
from tests.test_library_steps import twice


def test_stepping_over_a_call_and_into_it(open_page):
    tab = open_page(ex.explore(twice(), by="instruction"))
    tab.part("library").select_option("over")
    for part, number in (("forward", 6), ("forward", 14), ("forward", 18), ("back", 14)):
        tab.part(part).click()
        expect(tab.part("counter")).to_have_text(f"{number} / 18")
    expect(tab.part("caption")).to_contain_text("Stepped over 8 instructions. Broadcast: ")
    expect(tab.part("runs")).to_contain_text("run 2 of 2")
    tab.page.keyboard.press("o")
    tab.page.keyboard.press("ArrowRight")
    expect(tab.part("counter")).to_have_text("11 / 18")
