from playwright.sync_api import expect

from tests.browser.test_debugger import click


def test_an_epilogue_a_refusal_and_an_element(run):
    tab = run("import explorer as ex\nex.explore(panel='quantize')")
    page, caption = tab.page, tab.part("caption")
    expect(caption).to_contain_text("Multiply and accumulate. Mmad")
    page.get_by_role("combobox", name="epilogue").select_option("fixpipe")
    page.get_by_role("combobox", name="zero points").select_option("all")
    expect(tab.part("findings")).to_contain_text("a term for each row")
    page.get_by_role("combobox", name="zero points").select_option("none")
    expect(caption).to_contain_text("Multiply and accumulate. Mmad")

    picture = "document.querySelector('.bx-canvas').toDataURL()"
    matrices = page.evaluate(picture)
    page.get_by_role("combobox", name="view", exact=True).select_option("Element")
    page.wait_for_function(f"(before) => {picture} !== before", arg=matrices)
    click(tab, 200, 248)
    expect(caption).to_contain_text("Scale and store. Fixpipe")

    page.get_by_role("combobox").filter(has_text="MX matmul").select_option(label="MX matmul")
    depth = page.get_by_role("spinbutton", name="K", exact=True)
    expect(depth).to_have_value("64")
    for key, value in (("ArrowUp", "128"), ("ArrowUp", "192"), ("ArrowDown", "128")):
        depth.press(key)
        expect(depth).to_have_value(value)
