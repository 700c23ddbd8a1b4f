"""Programs for the tests of the source pane. Tests cite their lines by number."""

import runpy

import explorer as ex

HELPERS = '''\
def compute(core, tile, blocks):
    """两倍 </script><img src=x onerror=alert(1)> $x$"""
    core.muls(
        tile,  # not closed by this )
        tile, 2, 64,
    )

    core.brcb(blocks, tile, 2)
'''
MAIN = """\
import explorer as ex
m = ex.Machine(strict=False, cores=3)
x = m.gm("x", range(768), "float")
for core in map(m.core, range(3)):
    tile = core.alloc("UB", "tile", 64, "float")
    blocks = core.alloc("UB", "blocks", 64, "float")
    for row in range(3 - core.index):
        core.data_copy(tile, x[256 * core.index + 64 * row], 64)
        compute(core, tile, blocks)
    if core.index == 1:
        core.alloc("UB", "huge", 60_000, "float")
        core.pipe_barrier("V")
"""


def two_files(folder):
    """Each tile is a copy, a Muls and a Brcb that overruns. Cores have 3, 2 and 1 tiles."""
    (folder / "helpers.py").write_text(HELPERS, "utf-8")
    (folder / "main.py").write_text(MAIN, "utf-8")
    compute = runpy.run_path(str(folder / "helpers.py"))["compute"]
    return runpy.run_path(str(folder / "main.py"), {"compute": compute})["m"].trace


def stopped_at_once(text, line, code="crash"):
    """A trace with no instruction, and one error on a line of a C++ file."""
    m = ex.Machine(strict=False)
    m.trace.sources["kernel.cpp"] = text
    with m.at("kernel.cpp", line, "*p = 1;", "Compute"):
        m.report(ex.Finding(code, "error", "The kernel stopped.", "Look at the line."))
    return m.trace
