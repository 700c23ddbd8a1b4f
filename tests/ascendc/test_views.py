"""Views and exports of traces that C++ has left."""

import csv
import json
from xml.etree import ElementTree

import numpy as np
import pytest

import explorer as ex
from explorer.views.catalog import views_of
from tests.pictures import assert_legible, picture
from tests.test_source_pane import places, texts

HEADER = """\
template <typename T, int ELEMENTS_IN_ONE_TILE_OF_THE_INPUT>
__aicore__ inline void Double(const AscendC::LocalTensor<T> &tile) {
    AscendC::Muls<T>(tile, tile,  // 两倍 </script><b>$x$</b>
                     static_cast<T>(2), ELEMENTS_IN_ONE_TILE_OF_THE_INPUT);
}
"""
KERNEL = """\
#include "double.h"
using namespace AscendC;
extern "C" __global__ __aicore__ void twice(GM_ADDR x, int crashes) {
    if (crashes == 1) *(volatile int *)nullptr = 1;
    GlobalTensor<float> xGm;
    xGm.SetGlobalBuffer((__gm__ float *)x + 64 * GetBlockIdx());
    LocalMemAllocator<Hardware::UB> ub;
    auto aTileWhoseNameIsFarLongerThanMost = ub.Alloc<float>(64);
    DataCopy(aTileWhoseNameIsFarLongerThanMost, xGm, 64); /* <b>$x$</b> */
    PipeBarrier<PIPE_ALL>();
    Double<float, 64>(aTileWhoseNameIsFarLongerThanMost);
    volatile float first =
        aTileWhoseNameIsFarLongerThanMost.GetValue(0);
    if (crashes == 2) *(volatile int *)nullptr = 1;
    Sim::Unsimulated("Sort");
}
"""


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("views")
    (folder / "double.h").write_bytes(HEADER.replace("\n", "\r\n").encode("gbk"))
    (folder / "twice.cpp").write_text(KERNEL)
    kernel, x = ex.load_kernel(folder / "twice.cpp"), np.arange(128, dtype="float32")
    return lambda crashes: kernel.run(x, crashes, cores=2, strict=False)


def test_the_pane_has_both_files_and_whole_statements(run, tmp_path):
    panel = ex.explore(ex.load(ex.save(run(0), tmp_path / "a.trace")), by="instruction")
    assert texts(panel) == {
        "twice.cpp": dict(enumerate(KERNEL.splitlines(), 1)),
        "double.h": dict(enumerate(HEADER.splitlines(), 1)),
    }
    assert places(panel)[2:6] == [
        (0, [("double.h", 3, 4, "Double"), ("twice.cpp", 11, 11, "twice")]),
        (0, [("twice.cpp", 12, 13, "twice")]),
        (0, [("twice.cpp", 15, 15, "")]),
        (1, [("twice.cpp", 9, 9, "twice")]),
    ]
    panel.step = 4
    assert panel.caption == "Line 15 is not simulated, and so changes nothing here."


@pytest.mark.parametrize(("crashes", "line"), [(1, 4), (2, 14)])
def test_the_debugger_opens_at_a_crash(run, crashes, line):
    panel = ex.explore(run(crashes))
    assert panel.caption == f"The run ends at line {line}, as described below."
    assert places(panel)[panel.step][1][0][:2] == ("twice.cpp", line)


@pytest.mark.parametrize("crashes", [0, 1, 2])
def test_every_step_of_every_view_is_legible(run, crashes):
    for view in views_of(ex.explore(run(crashes)).player.shown.subject).values():
        for step in range(len(view.timeline("instruction"))):
            assert_legible(picture(view, "instruction", step), view.height)


def test_exports_keep_source_as_text_and_name_its_files(run, tmp_path):
    twice = run(0)
    svg = ElementTree.parse(ex.export(twice, tmp_path / "a.svg", view="program"))
    assert {"twice.cpp, double.h", "PipeBarrier<PIPE_ALL>();"} <= set(svg.getroot().itertext())
    assert str(twice.trace.instructions[3]) == "aTileWhoseNameIsFarLongerThanMost.GetValue(0)"
    page = ex.export(twice, tmp_path / "a.html").read_text("utf-8")
    assert "<b>$x" not in page
    assert json.dumps(json.dumps("两倍")[1:-1])[1:-1] in page
    with ex.export(twice, tmp_path / "a.csv").open() as file:
        rows = {(row["name"], row["file"], row["line"]) for row in csv.DictReader(file)}
    assert {("DataCopy", "twice.cpp", "9"), ("Muls", "double.h", "3")} <= rows
