"""An exported page, opened from disk with no network and no Python."""

from PIL import ImageColor
from playwright.sync_api import expect

import explorer as ex
from explorer.render.palette import PAINTS
from tests.browser.test_player import WATCH_STEPS, colour_in, rgb
from tests.pictures import cells, picture
from tests.test_exports import named


def test_a_range_of_steps_plays_across_scenes(open_page):
    panel = ex.explore(repeat_time=40)
    edge = panel.player.shown.timeline("block").window(0).stop
    steps = range(edge - 5, edge + 5)
    tab = open_page(panel, steps=steps)
    expect(tab.part("counter")).to_have_text(f"{steps[0] + 1} / 340")
    tab.part("player").evaluate(WATCH_STEPS)
    tab.part("speed").select_option("30")
    tab.part("play").click()
    value = steps[-1] - 19  # The copy takes 20 steps, and then each writes the next value.
    expect(tab.part("caption")).to_contain_text(f"src[{value - 1}] = {value} fills")
    assert [step for step in tab.page.evaluate("seen") if step != steps[0]] == list(steps[1:])
    address = panel.trace.accesses(kind="write", instruction=1)["address"][value - 1]
    area, _ = cells(picture(panel.player.shown, "block", steps[-1]))[address]
    assert colour_in(tab, area) == rgb(f"value{value % 11}")
    tab.page.locator("h1").click()
    tab.page.keyboard.press("Home")
    expect(tab.part("counter")).to_have_text(f"{steps[0] + 1} / 340")


def test_a_walkthrough_plays_and_names_stay_text(open_page):
    name = "</script><b>$x</b>"
    stops = [{"say": name}, {"say": "Banks.", "view": "banks"}]
    tab = open_page(ex.explore(named(name), walkthrough=stops), title=name)
    for part in (tab.part("narration"), tab.part("caption"), tab.page.locator("h1")):
        expect(part).to_contain_text(name)
    tab.page.keyboard.press("Shift+ArrowDown")
    expect(tab.part("tip")).to_contain_text(f"{name}[0]")
    tab.page.keyboard.press("Enter")
    expect(tab.part("origin")).to_contain_text("needs Python")
    assert tab.page.locator("b", has_text="$x").count() == 0
    tab.part("narration").click()
    tab.page.keyboard.press("PageDown")
    expect(tab.part("caption")).to_contain_text("Repeat 0 has")


def test_it_follows_the_system_into_the_dark_and_back(open_page):
    tab = open_page(ex.explore(preset="overrun").trace)
    for theme in ("dark", "light"):
        tab.page.emulate_media(color_scheme=theme)
        error, paper = (
            ImageColor.getrgb(getattr(PAINTS[name], theme)) for name in ("error", "paper")
        )
        expect(tab.part("error .bx-heading")).to_have_css("color", f"rgb{error}")
        assert tuple(tab.pixels()[0, 0]) == paper
