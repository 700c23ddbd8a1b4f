"""The player beside a plain `interact` that redraws the same scene. docs/benchmarks.md explains."""

import random
import sys
import tempfile
from itertools import pairwise
from pathlib import Path
from statistics import median

from playwright.sync_api import Locator

from benchmarks.latency import delaying_proxy
from tests.browser.lab import Tab, chromium, jupyter_lab

SAMPLES, PLAY_SECONDS, CHANGES = 21, 12, 200
ROUND_TRIP_SECONDS = 0.150

PLAYER = "import explorer as ex\npanel = ex.explore(repeat_time=255, step=1000)\npanel"
# The baseline is handed its scenes ready made, and pays only for drawing and sending them.
BASELINE = """
from IPython.display import Image, display
from ipywidgets import interact
from explorer.render.figure import step_figure, to_png

view = panel.player.shown
scenes = {step: view.scene_of("block", range(step, step + 1)) for step in range(1000, 1101)}

@interact(step=(1000, 1100))
def redraw(step=1000):
    display(Image(to_png(step_figure(scenes[step], step))))
"""

# Times a key press until the end of the first frame in which `picture()` is different.
STOPWATCH = """(picture) => {
    const read = eval(picture), before = read();
    window.elapsed = new Promise((done) => addEventListener("keydown", ({ timeStamp }) => {
        const afterPaint = () => {
            const { port1, port2 } = new MessageChannel();
            port1.onmessage = () => done(performance.now() - timeStamp);
            port2.postMessage(0);
        };
        const changed = () => read() && read() !== before;
        const poll = () => (changed() ? afterPaint() : requestAnimationFrame(poll));
        requestAnimationFrame(poll);
    }, { capture: true, once: true }));
}"""
CAPTION = "() => document.querySelector('.bx-canvas').ariaLabel"
IMAGE = "() => (i => i?.complete && i.src)(document.querySelector('.widget-interact img'))"
FRAMES = """(seconds) => new Promise((done) => {
    const player = document.querySelector('.bx-player'), seen = [], start = performance.now();
    const watch = (now) => {
        const step = Number(player.dataset.step);
        if (step !== seen.at(-1)?.[1]) seen.push([now, step]);
        now - start < 1000 * seconds ? requestAnimationFrame(watch) : done(seen);
    };
    requestAnimationFrame(watch);
})"""


def key_to_screen_ms(tab: Tab, target: Locator, key: str, picture: str, rest_ms: int) -> float:
    target.scroll_into_view_if_needed()
    target.focus()
    times = []
    for _ in range(SAMPLES):
        # The random part keeps key presses from falling in step with the screen's frames.
        tab.page.wait_for_timeout(rest_ms + random.uniform(0, 17))
        tab.page.evaluate(STOPWATCH, picture)
        tab.page.keyboard.press(key)
        times.append(tab.page.evaluate("() => window.elapsed"))
    return median(times)


def play(tab: Tab) -> tuple[float, int]:
    """Frames a second and steps skipped, on a view none of whose later scenes has arrived yet."""
    tab.python("panel.set(dst_rep_stride=8); panel.step = 200")
    tab.page.wait_for_selector('.bx-player[data-step="200"]')
    tab.part("speed").select_option("30")
    tab.part("play").click()
    seen = tab.page.evaluate(FRAMES, PLAY_SECONDS)[1:]
    tab.part("play").click()
    skipped = sum(later - earlier - 1 for (_, earlier), (_, later) in pairwise(seen))
    return 1000 * (len(seen) - 1) / (seen[-1][0] - seen[0][0]), skipped


def kernel_megabytes(tab: Tab) -> float:
    stride = tab.page.get_by_label("dstRepStride")
    for change in range(CHANGES):
        stride.fill(str(100 + change))
        stride.press("Enter")
        tab.page.wait_for_function(f"({CAPTION})().includes('254×{100 + change} ')")
    return float(tab.python("import psutil; print(psutil.Process().memory_info().rss / 1e6)"))


def measure(tab: Tab, link: str) -> list[tuple[str, str, bool]]:
    page = tab.run_all().page
    page.wait_for_selector(".widget-interact img", state="attached")
    handle = page.locator(".widget-interact .noUi-handle")
    redraw = key_to_screen_ms(tab, handle, "ArrowRight", IMAGE, 200)
    step = key_to_screen_ms(tab, tab.part("canvas"), "ArrowRight", CAPTION, 200)
    change = key_to_screen_ms(tab, page.get_by_label("dstRepStride"), "ArrowUp", CAPTION, 1000)
    rate, skipped = play(tab)
    return [
        (f"{link}: baseline redraw", f"{redraw:.0f} ms", True),
        (f"{link}: step", f"{step:.1f} ms, {redraw / step:.0f} times sooner", redraw >= 20 * step),
        (
            f"{link}: change",
            f"{change:.0f} ms, {change / redraw:.2f} redraws",
            change <= 1.5 * redraw,
        ),
        (f"{link}: play", f"{rate:.1f} a second, {skipped} skipped", rate > 29.9 and not skipped),
    ]


def main() -> int:
    with (
        tempfile.TemporaryDirectory() as home,
        jupyter_lab(Path(home)) as lab,
        chromium() as browser,
    ):
        tab = lab.open(browser, PLAYER, BASELINE)
        rows = measure(tab, "loopback")
        megabytes = kernel_megabytes(tab)
        rows.append((f"kernel after {CHANGES} changes", f"{megabytes:.0f} MB", megabytes < 300))
        tab.close()
        distant = delaying_proxy(lab.port, ROUND_TRIP_SECONDS)
        rows += measure(lab.open(browser, PLAYER, BASELINE, port=distant), "150 ms away")
    for name, result, met in rows:
        print(f"{name:32}{result:32}{'' if met else 'MISSES ITS TARGET'}")
    return 0 if all(met for _, _, met in rows) else 1


if __name__ == "__main__":
    sys.exit(main())
