from playwright.sync_api import expect

import explorer as ex
from tests.browser.test_debugger import click
from tests.test_map_view import lifetimes, shapes_at, wasteful


def test_a_click_on_the_map_goes_to_the_instruction(open_page):
    m = wasteful("Kirin9030")
    tab, (x,) = open_page(ex.usage(m)), lifetimes(shapes_at(m), "x")
    click(tab, x.x + 5 / 8 * x.width, x.y + 4)
    expect(tab.part("caption")).to_contain_text("Mul, on pipe V")
    expect(tab.part("tip")).to_contain_text("#2 Mul(x[5376], x, gamma, 1536)")
