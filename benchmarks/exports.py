"""Exports, each timed against a plain way to do the same: `python -m benchmarks.exports`."""

import csv
import tempfile
from pathlib import Path

import numpy as np

import explorer as ex
from benchmarks.timing import seconds
from explorer.kernels.rows import softmax
from explorer.render.figure import step_figure, to_png


def scenes_of(panel):
    part = panel.step_range()
    return [part.view.scene_of(part.by, window) for window in part.windows()]


def draw_every_step(panel):
    for scene in scenes_of(panel):
        for step in range(scene.first, scene.stop):
            to_png(step_figure(scene, step))


def write_accesses(panel, path):
    with path.open("w", newline="") as file:
        csv.writer(file).writerows(panel.trace.accesses().tolist())


def report(panel, path, baseline_name, baseline):
    ours, plain = seconds(
        lambda: ex.export(panel, path, progress=lambda _: None), baseline, rounds=3
    )
    size = f"{path.stat().st_size / 1000:,.0f} kB"
    ratio = f"{ours / plain:.2f} × {baseline_name}"
    print(f"{path.name}: {panel.steps:,} steps, {size}, {ours:.2f} s, {ratio}")


def main(folder):
    brcb = ex.explore(preset="gaps")
    rows = ex.explore(softmax(np.random.default_rng(0).integers(-4, 5, (80, 64))))
    tiles = ex.explore(ex.broadcast_to(np.ones((512, 1), "f"), (512, 2048)))
    report(brcb, folder / "brcb.gif", "a PNG of each step", lambda: draw_every_step(brcb))
    report(rows, folder / "softmax.html", "building its scenes", lambda: scenes_of(rows))
    plain = folder / "plain.csv"
    report(tiles, folder / "broadcast.csv", "csv.writer", lambda: write_accesses(tiles, plain))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name))
