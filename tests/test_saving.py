import gettext
import json
import pickle
import zipfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import explorer as ex
from explorer import messages
from explorer.instructions.definition import DEFINITIONS
from explorer.trace.saving import archive
from explorer.views.catalog import open_view, views_of
from tests import every_instruction, programs
from tests.helpers import facts, peak_bytes

FORMAT_1 = Path(__file__).parent / "data/traces-1"
PROGRAMS = {
    "vector": every_instruction.vector,
    "padding": every_instruction.padding,
    "logic and gathers": every_instruction.logic_and_gathers,
    "emulated": lambda: every_instruction.vector("Ascend310P"),
    "cube": every_instruction.cube,
    "cube forms": every_instruction.cube_forms,
    "3D load": every_instruction.load_3d,
    "between cores": every_instruction.between_cores,
    "broadcast": every_instruction.broadcast,
    "quantized": every_instruction.quantized,
    "library": every_instruction.library,
    "by policy": every_instruction.by_policy,
    "empty": ex.Machine,
}


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("saving") / "我的 bug.trace"


def pictures(source):
    """The last scene of every view."""
    views = views_of(open_view(source).subject)
    return {
        name: view.scene("instruction", len(view.timeline("instruction")) - 1).to_json()
        for name, view in views.items()
    }


@pytest.mark.parametrize("name", PROGRAMS)
def test_a_loaded_trace_answers_and_draws_as_the_run_did(name, path):
    run = PROGRAMS[name]()
    loaded = ex.load(ex.save(run, path))
    assert (facts(loaded), loaded.arch) == (facts(run.trace), run.trace.arch)
    assert pictures(loaded) == pictures(run)
    first = path.read_bytes()
    assert ex.save(loaded, path).read_bytes() == first


def test_the_programs_make_every_kind_of_call():
    made = {i.record.call.opcode for run in PROGRAMS.values() for i in run().trace.instructions}
    assert made == set(DEFINITIONS)


@settings(max_examples=60)
@given(programs.scripts)
def test_any_program_comes_back_whole(path, script):
    trace = programs.run(script).trace
    assert facts(ex.load(ex.save(trace, path))) == facts(trace)


def test_an_error_can_be_saved_and_its_values_followed(path):
    m = ex.Machine()
    x, a = m.gm("x", range(8), "float"), m.alloc("UB", "a", 8, "float")
    m.data_copy(a, x, 8)
    with pytest.raises(ex.SimulationError) as raised:
        m.abs(a, a, 9)
    trace = ex.load(f' "{ex.save(raised.value, path)}" ')
    assert [link.element() for link in trace.origin(trace.tensor("a"), 3).chain()] == [
        "a[3]",
        "x[3]",
    ]
    assert trace.findings[0].line.text == "m.abs(a, a, 9)"


def test_the_files_of_format_1_open():
    traces = {file.stem: ex.load(file) for file in FORMAT_1.glob("*.trace")}
    vector, cube = traces["vector"], traces["cube"]
    y = vector.tensor("y")
    assert y.numpy()[:132].tolist() == [*np.arange(128) + 0.5, -1, 0, 1, 2]
    assert [link.element() for link in vector.origin(y, 70).chain()] == [
        *("y[70]", "a[70]", "输入.1[6]", "x[70]")
    ]
    assert str(vector.instructions[3]) == "Adds(a, 输入.0, 0.5, 64)"
    assert (
        vector.instructions[0].line.text == "core.data_copy(tile := queue.alloc(), x[64 * row], 64)"
    )
    assert [(f.code, f.count) for f in vector.findings if f.severity != "note"] == [
        *[("hazard", 1), ("alignment", 3), ("bounds", 1), ("uninitialized", 1), ("hazard", 1)]
    ]
    assert (cube.tensor("y").numpy() == np.rint((128 + np.arange(16)) / 2)).all()
    assert (cube.arch.capacity("L1"), cube.arch.alignment("UB")) == (2**18, 64)
    assert (np.arange(20) == traces["broadcast"].tensor("z").numpy().T).all()
    assert (traces["quantized"].run.output == 64 * (np.arange(16) % 4)).all()
    assert "tiling" in pictures(traces["broadcast"])
    assert "element" in pictures(traces["quantized"])
    assert not any("differ" in f.message for trace in traces.values() for f in trace.findings)


def test_a_saved_finding_is_worded_when_it_is_shown():
    class Shouting(gettext.NullTranslations):
        def gettext(self, message):
            return message.replace("starts at", "STARTS AT")

    findings = ex.load(FORMAT_1 / "vector.trace").findings
    messages.use_catalog(Shouting())
    try:
        assert "dst STARTS AT element offset 1 of <b>" in repr(findings)
    finally:
        messages.use_catalog(gettext.NullTranslations())


def edited(path, edit, member="trace.json"):
    with zipfile.ZipFile(FORMAT_1 / "vector.trace") as old, zipfile.ZipFile(path, "w") as new:
        data = json.loads(old.read(member))
        edit(data)
        for name in old.namelist():
            new.writestr(name, json.dumps(data) if name == member else old.read(name))
    return path


def test_bytes_that_come_out_otherwise_here_get_a_note(path):
    trace = ex.load(edited(path, lambda tables: tables.update(checksum=1)))
    assert sum("differ from those of the run" in f.message for f in trace.findings) == 1


def test_a_newer_file_says_so(path):
    with pytest.raises(ex.ExplorerError, match=r"newer.*format 2.*Upgrade"):
        ex.load(edited(path, lambda header: header.update(version=2), "version.json"))


@pytest.mark.parametrize(
    "edit",
    [
        lambda t: t["findings"][0]["message"].update(id="{name.__class__}"),
        lambda t: t["findings"][0]["message"].update(id="{name:>9999999999}"),
        lambda t: t["findings"][0].update(position=10**6),
        lambda t: t["calls"][0].update(opcode="os.system"),
        lambda t: t["calls"][3]["arguments"].__setitem__(0, 10**12),
        lambda t: t["allocations"][1].update(shape=[2**40]),
        lambda t: t["allocations"][0].update(dtype="O"),
        lambda t: t["lifetimes"].reverse(),
        lambda t: t.update(cores=10**9),
        lambda t: t.pop("calls"),
    ],
)
def test_contents_that_no_run_could_leave_are_refused(path, edit):
    with pytest.raises(ex.ExplorerError, match="damaged"):
        ex.load(edited(path, edit))


@given(st.floats(0, 0.999), st.booleans())
def test_a_cut_or_changed_file_is_refused_or_whole(path, fraction, is_cut):
    whole = (FORMAT_1 / "cube.trace").read_bytes()
    at = int(fraction * len(whole))
    path.write_bytes(whole[:at] + (b"" if is_cut else bytes([whole[at] ^ 16]) + whole[at + 1 :]))
    try:
        trace = ex.load(path)
    except ex.ExplorerError as error:
        assert path.name in str(error)  # noqa: PT017
    else:
        assert not is_cut
        assert facts(trace) == facts(ex.load(FORMAT_1 / "cube.trace"))


class Marker:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


def test_a_foreign_file_is_named_and_never_run(tmp_path):
    (tmp_path / "pickle").write_bytes(pickle.dumps(Marker(tmp_path / "ran")))
    (tmp_path / "text").write_text("hello")
    np.savez(tmp_path / "arrays.npz", x=[1])
    for name in ("pickle", "text", "arrays.npz"):
        with pytest.raises(ex.ExplorerError, match=r"not a trace that ex\.save wrote"):
            ex.load(tmp_path / name)
    assert not (tmp_path / "ran").exists()
    for wrong, message in (
        (tmp_path / "none", "No such file"),
        (tmp_path, "directory"),
        (3, "name"),
    ):
        with pytest.raises(ex.ExplorerError, match=message):
            ex.load(wrong)


def test_an_oversize_file_is_refused_before_it_is_unpacked(path, monkeypatch):
    edited(path, lambda tables: tables.update(padding=" " * 2**23))
    monkeypatch.setitem(archive.MAX_BYTES, "trace.json", 2**20)

    def load():
        with pytest.raises(ex.ExplorerError, match="too large"):
            ex.load(path)

    assert peak_bytes(load) < 2**20


@pytest.mark.parametrize("error", [KeyboardInterrupt, OSError(28, "No space left on device")])
def test_a_save_that_fails_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch, error):
    def close(_archive):
        monkeypatch.undo()
        raise error

    target = ex.save(every_instruction.cube(), tmp_path / "a.trace")
    monkeypatch.setattr(zipfile.ZipFile, "_write_end_record", close)
    with pytest.raises((KeyboardInterrupt, ex.ExplorerError)):
        ex.save(every_instruction.vector(), target)
    assert (list(tmp_path.iterdir()), ex.load(target).arch.name) == ([target], "A5")


def test_a_file_holds_the_inputs_and_not_the_results(path):
    run = ex.broadcast_to(np.ones((512, 1), "float32"), (512, 512))
    assert ex.save(run, path).stat().st_size < run.output.nbytes / 20
