from playwright.sync_api import expect

from tests.test_vulkan import DATA


def test_a_device_file_and_a_changed_capacity(run):
    tab = run("import explorer as ex\nex.explore(panel='compare')")
    page, caption = tab.page, tab.part("caption")
    expect(caption).to_contain_text("At 28,672 elements, it fits on A5.")

    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Open device").click()
    chooser.value.set_files(DATA / "vulkaninfo-llvmpipe.txt")
    tab.part("findings").get_by_text("llvmpipe").click()
    expect(caption).to_contain_text("At 4,104 elements")

    page.get_by_label("what if", exact=True).last.select_option("UB")
    kib = page.get_by_role("spinbutton", name="had KiB")
    expect(kib).to_have_value("192")
    kib.fill("128")
    kib.press("Enter")
    expect(tab.part("findings")).to_contain_text("A2A3 (UB 128 KiB), at 16,392")
    assert page.locator(".jp-OutputArea-child").first.bounding_box()["height"] <= 655
