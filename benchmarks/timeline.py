"""The timeline of 100,000 instructions: opening it, and zooming. docs/benchmarks.md explains."""

import sys
import tempfile
from pathlib import Path
from statistics import median

import explorer as ex
from benchmarks.timing import report, seconds
from explorer.render.figure import step_figure, to_png
from tests.browser.lab import LAPTOP, chromium
from tests.test_time_view import stream

TILES = 8400  # of 12 instructions each
# Turns the wheel once in each frame, from the whole run to one instruction, and times the frames.
ZOOM_IN = """async () => {
    const canvas = document.querySelector(".bx-canvas"), times = [];
    const { x, y, width, height } = canvas.getBoundingClientRect();
    const turn = { deltaY: -25, clientX: x + width / 2, clientY: y + height / 2 };
    for (let frame = 0; frame < 130; frame++) {
        const start = performance.now();
        canvas.dispatchEvent(new WheelEvent("wheel", turn));
        await new Promise(requestAnimationFrame);
        times.push(performance.now() - start);
    }
    return times;
}"""


def frames_ms(estimate: object) -> list[float]:
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        page = browser.new_page(viewport={"width": LAPTOP["width"], "height": LAPTOP["height"]})
        page.goto(ex.export(estimate, Path(folder) / "run.html", progress=False).as_uri())
        page.locator(".bx-player[data-step]").wait_for()
        times: list[float] = page.evaluate(ZOOM_IN)
        return times


def main() -> int:
    estimate = ex.estimate(stream(2, TILES, 64))
    scene = ex.explore(estimate).player.still()
    run, opening, redraw = seconds(
        lambda: stream(2, TILES, 64),
        lambda: ex.explore(estimate),
        lambda: to_png(step_figure(scene, scene.first)),
        rounds=3,
    )
    frames = frames_ms(estimate)
    print(f"{len(estimate.start_us):,} instructions: run {run:.2f} s, open {opening:.2f} s")
    print(
        f"frame {median(frames):.0f} ms, at worst {max(frames):.0f}; redraw {1e3 * redraw:.0f} ms"
    )
    return report(
        [
            ("opening / the run", opening / run, 1),
            ("median frame / a redraw in Python", median(frames) / 1e3 / redraw, 0.33),
        ]
    )


if __name__ == "__main__":
    sys.exit(main())
