import io
import urllib.error
import urllib.request

import numpy as np
import pytest
from PIL import Image, ImageColor
from playwright.sync_api import expect

import explorer as ex
from explorer.render.figure import shapes_figure, to_png
from explorer.render.palette import PAINTS
from explorer.render.scene import WIDTH
from tests.browser.lab import LAPTOP, Tab
from tests.pictures import cells, picture

EXPLORER = "import explorer as ex\npanel = ex.explore()\npanel"
WATCH_STEPS = """(player) => {
    window.seen = [];
    const note = () => seen.at(-1) === +player.dataset.step || seen.push(+player.dataset.step);
    new MutationObserver(note).observe(player, { attributeFilter: ["data-step"] });
}"""


def colour_in(tab, area):
    """The colour near a cell's lower left corner, clear of its text and frame."""
    pixels = tab.pixels()
    scale = pixels.shape[1] / WIDTH
    return tuple(pixels[round((area.bottom - 6) * scale), round((area.x + 6) * scale)].tolist())


def rgb(paint):
    return ImageColor.getrgb(PAINTS[paint].light)


def test_the_command_opens_the_tour_behind_a_token(lab, browser):
    with pytest.raises(urllib.error.HTTPError, match="403"):
        urllib.request.urlopen(f"http://127.0.0.1:{lab.port}/api/contents")
    tab = Tab(browser.new_context(viewport=LAPTOP).new_page())
    tab.visit(lab.url())
    expect(tab.page.locator(".jp-OutputArea img").first).to_be_visible()
    tab.run_all()
    expect(tab.part("caption")).to_contain_text("src[0] = 1 fills dst block")
    tab.close()


def test_stepping_hovering_and_changing_architecture(run):
    tab = run(EXPLORER)
    page, caption = tab.page, tab.part("caption")
    third_block, _ = cells(picture(ex.explore().player.shown, "block", 1))[0x60]
    assert colour_in(tab, third_block) == rgb("paper")

    tab.part("forward").click()
    page.keyboard.press("ArrowRight")
    expect(caption).to_contain_text("Repeat 0, block 2: src[2] = 3 fills dst block 0×8 + 2×1 = 2")
    assert colour_in(tab, third_block) == rgb("value3")
    scale = tab.part("canvas").bounding_box()["width"] / WIDTH
    x, y = third_block.centre
    tab.part("canvas").hover(position={"x": x * scale, "y": y * scale})
    expect(tab.part("tip")).to_have_text("UB 0x060 to 0x07F\ndst[32:48]\n3, in all 16 elements")
    tab.part("slider").press("ArrowLeft")
    assert colour_in(tab, third_block) == rgb("paper")

    tab.part("by").select_option("repeat")
    expect(caption).to_contain_text("Repeat 0 reads src[0:8]")
    assert tab.python("print(panel.by, panel.step); panel.step = 2") == "repeat 1"
    expect(caption).to_contain_text("Repeat 1 reads src[8:16]")

    side = tab.pixels()[:, -250:]
    page.get_by_label("Architecture").select_option("Ascend910 (1001)")
    expect(tab.part("findings")).to_contain_text("Ascend910 has no Brcb")
    assert (tab.pixels()[:, -250:] != side).any()

    page.get_by_label("Architecture").select_option("A5 (3510)")
    page.get_by_label("preset").select_option("overrun")
    tab.part("by").select_option("block")
    expect(caption).to_contain_text("Repeat 1, block 7")
    tab.part("finding").click()
    expect(caption).to_contain_text("1×8 + 4×1 = 12")
    whole = page.locator(".jp-OutputArea-output:has(.bx-panel)").bounding_box()
    assert whole["height"] < page.locator(".jp-WindowedPanel-outer").bounding_box()["height"]


def test_play_shows_every_step_across_scenes(run):
    panel = ex.explore(repeat_time=255)
    start = panel.player.shown.timeline("block").window(300).stop - 20
    tab = run(f"import explorer as ex\npanel = ex.explore(repeat_time=255, step={start})\npanel")
    tab.part("player").evaluate(WATCH_STEPS)
    tab.part("speed").select_option("30")
    tab.part("play").click()
    tab.page.wait_for_function("seen.length > 45")
    tab.part("play").click()
    seen = tab.page.evaluate("seen")
    assert seen == list(range(seen[0], seen[0] + len(seen)))
    tab.page.wait_for_timeout(500)
    assert tab.python("print(panel.step)") == str(seen[-1])
    tab.part("canvas").press("End")
    expect(tab.part("caption")).to_contain_text("src[2039] = 2040")


def test_the_page_paints_what_matplotlib_paints_sharply_and_in_the_dark(run):
    tab = run("import explorer as ex\nex.explore(preset='overflow')", device_scale_factor=2)
    tab.page.wait_for_function(
        "(c => c.width === 2 * c.clientWidth)(document.querySelector('.bx-canvas'))"
    )
    view = ex.explore(preset="overflow").player.shown

    def differing(step):
        drawn = Image.open(io.BytesIO(to_png(shapes_figure(picture(view, "block", step)), 2)))
        images = (drawn.convert("RGB"), Image.fromarray(tab.pixels()))
        ours, theirs = (np.asarray(i.resize((320, 137), Image.Resampling.BOX), int) for i in images)
        return (abs(ours - theirs).max(axis=2) > 48).mean()

    assert differing(-1) < 0.01 < differing(5)
    tab.command("apputils:change-theme", theme="JupyterLab Dark")
    try:
        tab.page.wait_for_function(
            "document.querySelector('.bx-canvas').getContext('2d')"
            ".getImageData(0, 0, 1, 1).data[0] < 32"
        )
    finally:
        tab.command("apputils:change-theme", theme="JupyterLab Light")


def test_names_stay_text(run):
    name = "<img src=x onerror=alert(1)>$x$"
    tab = run(
        "import explorer as ex\nm = ex.Machine(strict=False)\n"
        f"t = m.alloc('UB', {name!r}, 128, 'half', values=1)\nm.brcb(t, t, 1)\nex.explore(m)"
    )
    expect(tab.part("caption")).to_contain_text(name)
    expect(tab.part("findings")).to_contain_text(name)
    assert tab.page.locator(".bx-player img, .bx-player mjx-container").count() == 0
