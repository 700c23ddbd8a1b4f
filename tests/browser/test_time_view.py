"""Zooming, panning and clicking on the timeline."""

import io
import json

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

import explorer as ex
from explorer.render.figure import shapes_figure, to_png
from explorer.render.scene import WIDTH
from tests.lessons import ROOT
from tests.test_time_view import Picture, refused_on_core_1, stream


def window(tab):
    tab.page.evaluate("() => new Promise(requestAnimationFrame)")
    return json.loads(tab.part("player").get_attribute("data-framing"))[1:]


def point_of(tab, chart, event):
    """The middle of an instruction, on the screen."""
    (start, end), canvas = window(tab), tab.part("canvas").bounding_box()
    starts, ends, lanes, pages = chart.events
    area = chart.pages[pages[event]].areas[lanes[event]]
    x = area.x + area.width * ((starts[event] + ends[event]) / 2 - start) / (end - start)
    scale = canvas["width"] / WIDTH
    return canvas["x"] + x * scale, canvas["y"] + area.centre[1] * scale


def differing(tab, picture):
    drawn = Image.open(io.BytesIO(to_png(shapes_figure(picture.shapes), 2)))
    images = (drawn.convert("RGB"), Image.fromarray(tab.pixels()))
    ours, theirs = (np.asarray(i.resize((120, 51), Image.Resampling.BOX), int) for i in images)
    return (abs(ours - theirs).max(axis=2) > 32).mean()


def div_number(estimate, number):
    return [each for each in estimate.trace.instructions if each.name == "Div"][number]


def test_it_zooms_to_one_instruction_while_the_kernel_is_busy(run):
    tab = run(
        f"import sys, time\nsys.path.append({str(ROOT)!r})\nimport explorer as ex\n"
        "from tests.test_time_view import stream\n"
        "panel = ex.explore(ex.estimate(stream(2, tiles=600, tile=64)))\npanel"
    )
    e = ex.estimate(stream(2, tiles=600, tile=64))
    whole, target, mouse = Picture(e), div_number(e, 400), tab.page.mouse
    assert tab.part("caption").bounding_box()["y"] < 700
    assert differing(tab, whole) < 0.01
    tab.page.evaluate(
        "() => { jupyterapp.shell.currentWidget.sessionContext.session.kernel"
        ".requestExecute({ code: 'time.sleep(600)' }) }"
    )
    chart = whole.view.chart.chart
    for _ in range(4):
        mouse.move(*point_of(tab, chart, target.index))
        mouse.wheel(0, -400)
        tab.page.wait_for_timeout(100)
    start, end = window(tab)
    assert end - start == pytest.approx(e.duration_us / 256)
    x, y = point_of(tab, chart, target.index)
    mouse.move(x, y)
    mouse.down()
    mouse.move(x - 100, y, steps=2)
    mouse.up()
    assert point_of(tab, chart, target.index)[0] == pytest.approx(x - 100, abs=1)
    expect(tab.part("counter")).to_contain_text("1 /")
    mouse.click(x - 100, y)
    expect(tab.part("counter")).to_contain_text(f"{target.index + 1} /")
    expect(tab.part("current")).to_contain_text("core.div(")
    expect(tab.part("tip")).to_contain_text(f"from {e.start_us[target.index]:.3f} µs")
    assert differing(tab, Picture(e, target.index, between_us=window(tab))) < 0.01
    assert differing(tab, whole) > 0.05

    tab.command("notebook:interrupt-kernel")
    expect(tab.part("caption")).to_contain_text("Div starts on V")
    tab.page.keyboard.press("1")
    start, end = window(tab)
    assert end - start == pytest.approx(3 * (e.end_us - e.start_us)[target.index], rel=0.01)
    tab.part("export").click()
    with tab.page.expect_download() as download:
        tab.page.get_by_role("button", name="SVG").click()
    assert "Div zs.0" in download.value.path().read_text()
    tab.part("whole").click()
    assert window(tab) == [0, e.duration_us]


def test_a_page_goes_to_another_run_and_another_core(open_page):
    runs = {"one": ex.estimate(stream(1, cores=2)), "<b>two": ex.estimate(stream(2, cores=2))}
    tab, chart = open_page(runs, core=0), Picture(runs).view.chart.chart
    target = div_number(runs["<b>two"], 2)
    tab.part("zoom-in").click()
    zoomed = window(tab)
    tab.page.mouse.click(*point_of(tab, chart, chart.first_events[1] + target.index))
    expect(tab.part("caption")).to_contain_text("<b>two: Core 0. Div starts")
    expect(tab.part("counter")).to_contain_text(f"{target.index + 1} /")
    assert window(tab) == zoomed == [0, chart.duration_us / 2]
    tab.part("page").select_option(label="core 1")
    expect(tab.part("caption")).to_contain_text("<b>two: Core 1.")
    tab.part("page").select_option(label="all cores")
    step = int(tab.part("player").get_attribute("data-step"))
    picture = Picture(runs, core="all", between_us=zoomed)
    view = picture.view.of_run(1)
    picture.shapes = view.scene(view.by, step).shapes(step)
    assert differing(tab, picture) < 0.01


def test_the_page_follows_the_source_pane_to_the_core_of_a_fault(open_page):
    tab = open_page(refused_on_core_1(after_work=True), view="time")
    page = tab.part("page").locator("option:checked")
    expect(page).to_have_text("core 1")
    tab.part("player").press("ArrowLeft")
    expect(page).to_have_text("core 3")
    tab.part("finding").click()
    expect(page).to_have_text("core 1")


def test_chinese_punctuation_takes_no_space_after_it(open_page, english_afterwards):
    ex.set_language("zh")
    m = stream(2, tiles=200, tile=64)
    m.alloc("UB", "reserved", 190_000 - 1024, "int8")
    spy = "() => { const drawn = (window.drawn = []), { prototype } = CanvasRenderingContext2D;"
    tab = open_page(m, view="time", step=0)
    tab.page.evaluate(spy + "prototype.fillText = (text) => drawn.push(text); }")
    tab.part("whole").click()
    window(tab)
    assert any("。放大" in text for text in tab.page.evaluate("drawn"))
    expect(tab.part("explanation")).to_contain_text("：reserved")
