import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import explorer as ex
from explorer.widgets.walkthroughs import WALKTHROUGHS
from tests.helpers import brcb_machine, codes

KIB = 1024


def numbers_in(line):
    """Those that stand alone: not the digits of float16 or L0A."""
    found = re.findall(r"(?<![A-Za-z\d])\d+(?:,\d{3})*(?![A-Za-z\d])", line)
    return [int(number.replace(",", "")) for number in found]


# Each of these yields, stop by stop, the numbers that the line must hold and the faults on show.
# It works them out from the panel, which has just moved to that stop.


def hierarchy_facts(panel):
    def count():
        return panel.trace.instructions[0].params["count"]

    def used():
        return panel.trace.peak("UB") / KIB

    def room(buffer="UB"):
        return panel.arch.capacity(buffer) / KIB

    assert panel.trace.instructions[0].pipe == "MTE2"
    first_count = count()
    yield [], []
    yield [first_count, used() * KIB / count(), used(), room()], []
    yield [count(), used()], []
    yield [len(panel.trace.instructions), used(), used() - room()], ["capacity"]
    assert used() == room()
    yield [count(), room() * KIB - panel.arch.usable("UB")], ["reserved"]
    yield [count(), used()], []
    yield [room()], ["capacity"]
    assert room("L0A") == room("L0B")
    yield [room("L1"), room("L0A")], []


def brcb_facts(panel):
    def writes():
        return panel.trace.accesses(kind="write", instruction=1)

    def blocks():
        return ((writes()["address"] - writes()["address"][0]) // 32).tolist()

    def dst():
        return panel.trace.instructions[1].moves[0].dst.tensor

    yield [writes()["nbytes"][0], (dst().numpy() == 1).sum()], []
    assert panel.caption.startswith("Repeat 0, block 7")
    reads = panel.trace.accesses(kind="read", instruction=1)
    yield [reads["nbytes"][reads["repeat"] == 0].sum() / 2, (writes()["repeat"] == 0).sum()], []
    assert panel.caption.startswith("Repeat 1, block 0")
    yield [blocks()[8], panel.trace.instructions[1].params["dstRepStride"]], []
    yield [blocks()[1], blocks()[1], blocks()[8], dst().numpy()[16 * blocks()[10]]], []
    now = writes()[panel.step - 1]
    place, repeat, block = blocks()[panel.step - 1], now["repeat"], now["block"]
    value = dst().numpy()[16 * place]
    yield [value, repeat, block, repeat, blocks()[8], block, blocks()[1], place], []
    assert sorted(blocks()) == list(range(16))
    yield [blocks()[8]], []
    yield [blocks()[1], blocks()[8], len(blocks()) - len(set(blocks()))], ["overlap"]
    size = dst().nbytes // 32
    yield [len(blocks()), size, sum(block >= size for block in blocks())], ["bounds"]
    bits = int(re.search(r"(\d+)-bit", panel.trace.findings[0].message)[1])
    asked = panel.trace.instructions[1].params["repeatTime"]
    yield [bits, asked, len(set(writes()["repeat"])), len(blocks())], ["range"]


def broadcast_facts(panel):
    run = panel.player.shown.subject.run
    trace, tiling, (rows, columns) = run.trace, run.tiling, run.output.shape

    def written(step):
        """The columns that an instruction writes in each row of a tile."""
        return trace.accesses(kind="write", instruction=step)["nbytes"].sum() / 4 / tiling.A2

    def copies_so_far(source, target):
        done = (each for each in trace.instructions[: panel.step + 1] if each.name != "Brcb")
        paths = [[o.tensor.buffer for _, o, _ in each.accesses()] for each in done]
        return paths.count([source, target])

    core_rows = trace.accesses("GM", "write", core=0)["nbytes"].sum() / 4 / columns
    sizes = [run.output.nbytes / KIB, trace.arch.capacity("UB") / KIB]
    yield [rows, rows, columns, *sizes, trace.cores, core_rows], []
    assert trace.instructions[panel.step].name == "Brcb"
    yield [tiling.A2, tiling.B2, written(panel.step)], []
    yield [copies_so_far("UB", "UB"), 2 * written(panel.step), tiling.B2], []
    assert 2 * written(panel.step) == tiling.B2
    yield [copies_so_far("UB", "UB")], []
    start = trace.accesses("GM", "write", panel.step)["address"][0]
    yield [(start - run.result.address) / 4], []
    yield [copies_so_far("UB", "GM"), written(panel.step)], []
    slots = [each.moves[0].dst.tensor.name for each in trace.instructions if each.name == "Brcb"]
    assert trace.instructions[panel.step].moves[0].dst.tensor.name == slots[1] != slots[0]
    yield [tiling.A2, len(set(slots))], []
    traffic = [trace.bytes_moved("GM", kind) for kind in ("read", "write")]
    yield [len(slots) / trace.cores, *traffic], []


def quantize_facts(panel):
    def now(name):
        instruction = panel.trace.instructions[panel.step]
        assert instruction.name == name
        return instruction.params

    def output():
        return panel.trace.instructions[-1].params["dst"].numpy()

    copy = now("DataCopy")
    yield [512, copy["nValue"], copy["dValue"], copy["dst"].nbytes / 512], []
    assert now("LoadData")["dst"].buffer == "L0A"
    yield [sum(bool(each.bytes_moved("L0A", "write")) for each in panel.trace.instructions)], []
    yield [now("Mmad")["k"]], []
    yield [now("Fixpipe")["mSize"], now("Fixpipe")["words"].dtype.itemsize], []
    assert all(each.pipe != "V" for each in panel.trace.instructions)
    by_fixpipe = output().astype(int)
    yield [output().itemsize], []
    yield [output().size], []
    gap = abs(output() - by_fixpipe)
    trials = panel._lab._experiment(panel.arch).trials()
    errors = {trial.title: (trial.error**2).mean() for trial in trials}
    assert all(errors[e, "common"] > errors[e, "per column"] for e in ("vector", "fixpipe"))
    yield [(gap > 0).sum(), gap.max()], []


def compare_facts(panel):
    def rows():
        return panel.player.shown.comparison

    def failing():
        return [label for label, verdict in rows().verdicts.items() if verdict != "fits"]

    def tiles():
        return [
            e.allocation.nbytes / 4 for e in panel.trace.lifetimes if "UB" in e.allocation.place
        ]

    assert failing() == []
    yield [len(tiles()), tiles()[0], panel.trace.peak("UB") / KIB], []
    assert failing() == ["RTX 4070"]
    yield [tiles()[0], rows()["RTX 4070"].checks[0][2] / KIB], []
    assert failing() == ["Kirin9030", "RTX 4070"]
    yield [tiles()[0], rows()["Kirin9030"].buffers["UB"].capacity_bytes / KIB], []
    assert failing() == ["A2A3", "Kirin9030", "RTX 4070"]
    yield [tiles()[0]], ["capacity"]
    assert "A2A3" not in failing()
    yield [len(tiles())], []


def tiles_facts(panel):
    def on(pipe):
        work = (each for each in panel.trace.instructions if each.moves)
        return [each for each in work if each.pipe == pipe]

    def tile():
        return on("MTE2")[0].params["count"]

    def buffers():
        return sum("UB" in each.allocation.place for each in panel.trace.lifetimes)

    def used():
        return panel.trace.peak("UB") / KIB

    def gain():
        baseline, own = panel.player.shown.runs.estimates
        return baseline.duration_us / own.duration_us

    single = ex.estimate(panel.trace)
    assert 0.9 < (single.busy_us("MTE2") + single.busy_us("V")) / single.duration_us < 1.001
    yield [len(on("MTE2")), buffers() / 2], []
    usual_tile, usual_gain = tile(), gain()
    assert 1.7 < usual_gain < 2
    yield [used(), single.trace.peak("UB") / KIB], []
    assert gain() < 1.1
    yield [tile(), used(), len(on("MTE2"))], []
    assert tile() == 2 * usual_tile
    assert gain() < 1.08 * usual_gain
    yield [tile(), used(), panel.arch.capacity("UB") / KIB], ["reserved", "capacity"]
    heavy = ex.estimate(panel.trace)
    assert heavy.bottleneck == "V"
    assert heavy.busy_us("V") > 0.9 * heavy.duration_us
    yield [len(on("V")) / len(on("MTE2"))], []
    assert ex.estimate(panel.trace).bottleneck == "MTE2"
    assert gain() < 0.9 * usual_gain
    yield [len(on("V")) / len(on("MTE2"))], []
    assert ex.usage(panel.trace).untouched_bytes == 0
    yield [buffers()], []


FACTS = {
    "hierarchy": hierarchy_facts,
    "brcb": brcb_facts,
    "broadcast": broadcast_facts,
    "quantize": quantize_facts,
    "compare": compare_facts,
    "tiles": tiles_facts,
}


@pytest.mark.parametrize("name", WALKTHROUGHS)
def test_every_number_in_the_narration_is_true(name):
    panel = ex.explore(walkthrough=name.upper())
    facts = FACTS[name](panel)
    for panel.stop in range(len(WALKTHROUGHS[name])):
        assert (numbers_in(panel.narration), codes(panel)) == next(facts), panel.narration


OWN = [
    {"say": "Gaps.", "preset": "gaps", "step": 3},
    {"Say": "The same,\n by repeat.", "by": "repeat"},
    {"say": "Another lab.", "panel": "hierarchy", "arch": "A5", "tiles": 3},
    {"say": "And back.", "panel": "brcb", "dst_rep_stride": 20, "view": "banks"},
]


@settings(max_examples=5)
@given(st.lists(st.integers(0, 3), min_size=1, max_size=3))
def test_a_stop_looks_the_same_however_it_is_reached(route):
    panel = ex.explore(walkthrough=OWN, dtype="float32")
    expected = [
        ("A2A3", "memory", "block", "Brcb(dst, src, 2, {2, 16})", 3),
        ("A2A3", "memory", "repeat", "Brcb(dst, src, 2, {2, 16})", 1),
        ("A5", "hierarchy", "instruction", "DataCopy(tile2, x[24576], 12288)", 2),
        ("A5", "banks", "repeat", "Brcb(dst, src, 2, {2, 20})", 2),
    ]
    for stop in route:
        panel.set(arch="Kirin9030", panel="brcb", preset="wrap", dtype="int16")
        panel.stop = stop
        call = panel.trace.instructions[-1]
        assert (panel.arch.name, panel.view, panel.by, str(call), panel.step) == expected[stop]
        assert call.moves[0].dst.tensor.dtype == "float32"


def test_a_walkthrough_of_your_own_trace():
    m, dst, src = brcb_machine()
    m.brcb(dst, src, 2)
    stops = [{"say": "Here.", "step": 9}, {"say": "There.", "view": "program"}]
    panel = ex.explore(m, walkthrough=stops, stop=-1)
    assert (panel.narration, panel.view) == ("There.", "program")
    panel.stop = 0
    assert panel.caption.startswith("Repeat 1, block 1")


def test_the_still_picture_has_every_line_until_the_settings_change():
    def drawn():
        figure = panel.step_range().figure(every_stop=True)
        return "".join(text.get_text() for text in figure.axes[0].texts).replace(" ", "")

    lines = ["Costs $1 or $2.", "步长是两个起点之间的距离" * 12]
    panel = ex.explore(walkthrough=[{"say": line} for line in lines], stop=1)
    assert all(part.replace(" ", "") in drawn() for part in ("stop 2 of 2", *lines))
    panel.set(repeat_time=3)
    assert "Costs" not in drawn()


def test_exporting_every_stop_leaves_the_panel_as_it_was(tmp_path):
    panel = ex.explore(walkthrough=OWN, stop=1)
    panel.set(repeat_time=5, step=2)
    before = panel.state()
    page = ex.export(panel, tmp_path / "a.html").read_text()
    assert (panel.state(), panel.stop, panel.step_range().narration) == (before, 1, None)
    assert page.count('"narration":') == len(OWN)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"walkthrough": "brbc"}, "Did you mean 'brcb'"),
        ({"walkthrough": "brcb", "arch": "A5"}, "takes no arch"),
        ({"walkthrough": []}, "a list of stops"),
        ({"walkthrough": ["Hello"]}, "Stop 1 .* A stop is a dict"),
        ({"walkthrough": [{"step": 1}]}, 'text to "say"'),
        ({"walkthrough": [OWN[0], {"say": "x", "step": 99}]}, "Stop 2 .* at most 16"),
        ({"walkthrough": [{"say": "x", "presets": "gaps"}]}, "Stop 1 .* 'presets'"),
        ({"walkthrough": OWN * 26}, "at most 100"),
        ({"walkthrough": OWN[:1], "stop": 1}, "at most 0"),
        ({"stop": 1}, "no stops"),
        ({"projector": "yes"}, "True or False"),
    ],
)
def test_mistakes_show_before_the_class_begins(options, message):
    with pytest.raises(ex.ExplorerError, match=message):
        ex.explore(**options)
