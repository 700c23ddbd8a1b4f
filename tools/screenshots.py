"""Photograph the panels in real JupyterLab, for the README and the docs: `make screenshots`.

Name some pictures, as in `python -m tools.screenshots brcb.png`, to retake only those.
"""

import re
import sys
import tempfile
from pathlib import Path

from tests.browser.lab import LAPTOP, chromium, jupyter_lab

IMAGES = Path(__file__).parents[1] / "docs" / "images"
SOFTMAX = """
import numpy as np
from explorer.kernels.rows import softmax
run = softmax(np.random.default_rng(0).integers(-4, 5, (4, 64)))
ex.explore(run, step=52)
"""
BROKEN_KERNEL = """
import numpy as np
from explorer.ascendc.examples import EXAMPLES
kernel = ex.load_kernel(EXAMPLES["brcb"].code.replace("{1, 8}", "{1, 12}"))
run = kernel.run(np.arange(1, 17, dtype="float32"), ex.Output(128, "float"), strict=False)
ex.explore(run, step=18)
"""
WRONG_SCALES = """
import numpy as np
rows = np.half([[1], [2], [4], [8]]) * np.linspace(0, 1, 32, dtype="half")
m = ex.Machine()
x, q = m.alloc("UB", "x", 128, "half", values=rows), m.alloc("UB", "q", 32, "int8")
maxima, y = m.alloc("UB", "maxima", 16, "half"), m.gm("y", shape=(4, 32), dtype="int8")
m.whole_reduce_max(maxima, x, mask=32, repeat=4, strides=(1, 1, 2), order="ONLY_VALUE")
for row in range(4):
    scale = 127 / m.get_value(maxima, row % 2)
    m.muls(x[32 * row], x[32 * row], scale, 32)
    m.cast(q, x[32 * row], "RINT", 32)
    m.data_copy(y[32 * row], q, 32)
ex.explore(ex.diff(m, "y", np.rint(rows * (127 / rows[:, -1:]))))
"""
MANY_CORES = """
m = ex.Machine(cores=48)
y = m.gm("y", shape=(1000, 256), dtype="float")
def body(core):
    count = 256 * (21 if core.index == 29 else 20)
    tile = core.alloc("UB", "tile", count, "float")
    core.duplicate(tile, core.index, count)
    core.data_copy(y[256 * 20 * core.index], tile, count)
    core.sync_all()
m.launch(body)
ex.explore(m, step=-1)
"""


def example_in(page: str) -> str:
    """The first example on a page of the manual."""
    return re.findall(r"```python\n(.*?)```", (IMAGES.parent / page).read_text(), re.DOTALL)[0]


SHOTS = {
    "map.png": example_in("space.md"),
    "timeline.png": example_in("timeline.md"),
    "sweep.png": example_in("sweep.md"),
    "cores.png": MANY_CORES,
    "ascendc.png": BROKEN_KERNEL,
    "ascendc_lab.png": "ex.explore(panel='ascendc', example='broadcast-broken')",
    "broadcast.png": "ex.explore(panel='broadcast', shape_in=(96, 1), shape_out=(96, 4000),"
    " cores=4, step=41)",
    "quantize.png": "ex.explore(panel='quantize', epilogue='fixpipe')",
    "tiles.png": "ex.explore(panel='tiles')",
    "debugger.png": SOFTMAX,
    "diff.png": WRONG_SCALES,
    "brcb.png": "ex.explore(preset='gaps', step=11)",
    "hierarchy.png": "ex.explore(panel='hierarchy', arch='Kirin9030', count=20480)",
    "projector.png": "ex.explore(walkthrough='brcb', stop=4, projector=True)",
}
for stem in ("ascendc", "tiles"):  # for the Chinese README
    SHOTS[f"{stem}.zh.png"] = f"ex.set_language('zh')\n{SHOTS[f'{stem}.png']}"
# For panels that need more than a laptop's window: to be side by side, or to be seen whole.
WINDOWS = {
    "ascendc.png": {"width": 1800, "height": 1000},
    "ascendc.zh.png": {"width": 1800, "height": 1000},
    "ascendc_lab.png": {"width": 1366, "height": 1250},
}

if __name__ == "__main__":
    IMAGES.mkdir(exist_ok=True)
    with (
        tempfile.TemporaryDirectory() as home,
        jupyter_lab(Path(home)) as lab,
        chromium() as browser,
    ):
        for name in sys.argv[1:] or SHOTS:
            code, window = f"import explorer as ex\n{SHOTS[name]}", WINDOWS.get(name, LAPTOP)
            tab = lab.open(browser, code, viewport=window, device_scale_factor=1.5)
            tab.run_all().scroll_to_panel()
            tab.page.wait_for_timeout(500)
            tab.part("panel").screenshot(path=IMAGES / name)
            tab.close()
