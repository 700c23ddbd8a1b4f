from playwright.sync_api import expect

import explorer as ex
from explorer.render.scene import WIDTH
from tests.pictures import cells

PROGRAM = """\
import explorer as ex
m = ex.Machine(strict=False, sync="flags")
x, y = m.gm("x", range(1, 9), "float"), m.gm("y", shape=64, dtype="float")
column, blocks = m.alloc("UB", "column", 64, "float"), m.alloc("UB", "blocks", 64, "float")
m.data_copy_pad(column, x, (8, 4, 0, 0))
m.set_flag("MTE2_V")
m.wait_flag("MTE2_V")
m.brcb(blocks, column, 1)
m.data_copy(y, blocks, 64)
"""


def click(tab, x, y):
    scale = tab.part("canvas").bounding_box()["width"] / WIDTH
    tab.part("canvas").click(position={"x": x * scale, "y": y * scale})


def test_from_a_finding_to_its_cause(run):
    tab, names = run(PROGRAM + "ex.explore(m.trace)"), {}
    exec(PROGRAM, names)
    caption = tab.part("caption")
    tab.part("warning").click()
    expect(caption).to_contain_text("is copied to y block 1")

    twin = ex.explore(names["m"], step=-7)
    area, _ = cells(twin.player.still().shapes(twin.step), "GM")[names["y"].address + 32]
    click(tab, area.x + 2, area.centre[1])
    links = tab.page.locator(".bx-link")
    expect(links).to_have_text(
        [
            "y[8]: written by DataCopy, line 9",
            "blocks[8]: written by Brcb, line 8",
            "column[1]: padding from DataCopyPad, line 5",
        ]
    )
    links.last.click()
    expect(caption).to_contain_text("dummy copies of x[0] = 1")
    tab.page.keyboard.press("Escape")
    expect(tab.part("origin")).to_be_hidden()

    tab.page.get_by_role("button", name="Program", exact=True).click()
    expect(caption).to_contain_text("DataCopyPad, on pipe MTE2")
    click(tab, 500, 17 * 3.5)
    expect(caption).to_contain_text("V waits here")
    tab.part("forward").click()
    tab.page.wait_for_timeout(400)
    tab.page.get_by_role("button", name="Banks", exact=True).click()
    expect(caption).to_contain_text("Repeat 0 has")
