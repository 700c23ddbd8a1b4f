from playwright.sync_api import expect


def test_a_drag_past_the_end_of_ub_and_a_switch_back(run):
    tab = run("import explorer as ex\npanel = ex.explore(panel='tiles')\npanel")
    page, before = tab.page, tab.pixels()
    handle = page.locator(".bx-controls .noUi-handle")
    start = handle.bounding_box()
    handle.hover()
    page.mouse.down()
    page.mouse.move(start["x"] + 100, start["y"], steps=10)
    expect(tab.part("findings")).to_contain_text("at most 11,760")  # before the drag ends
    page.mouse.up()
    expect(page.get_by_role("button", name="Play")).to_be_in_viewport(ratio=1)
    assert (tab.pixels() != before).any()

    page.get_by_role("checkbox", name="double buffering").uncheck()
    expect(tab.part("caption")).to_contain_text("yours: DataCopy")
    tile = int(float(handle.get_attribute("aria-valuenow")))
    assert tab.python("print(panel.trace.peak('UB'), panel.trace.findings == [])") == (
        f"{2 * 4 * tile} True"
    )
