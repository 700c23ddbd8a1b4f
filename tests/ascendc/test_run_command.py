"""`buffer-explorer run` on C++: programs, and kernels with their arguments in files."""

import json
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest

import explorer as ex
from explorer.cli.run.values import memory_value, number
from tests.ascendc.scale_kernel import (
    COPY_OUT_LINE,
    DUPLICATE_LINE,
    PROGRAM,
    SCALE,
    TILING,
    expected_y,
)
from tests.command import run_command, run_json

ARGUMENTS = "x.npy out:float:32 2 null tiling.json"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """One for all the tests, so that they share their builds."""
    folder = tmp_path_factory.mktemp("我的 kernels")
    (folder / "scale.cpp").write_text(SCALE)
    (folder / "fill.asc").write_text(PROGRAM)
    (folder / "tiling.json").write_text(json.dumps(TILING))
    (folder / "tiling.txt").write_bytes(
        "\ufeff# 两个核\r\ntile.count = 16;  // each\r\n\r\noffsets: {0.5f, -1}\r\n".encode()
    )
    (folder / "other.json").write_text(json.dumps(TILING | {"tile": {"count": 8}}), "utf-16")
    np.save(folder / "x.npy", np.arange(32, dtype="float32"))
    np.save(folder / "swapped.npy", np.asfortranarray(np.arange(32, dtype=">f4").reshape(4, 8)))
    np.arange(32, dtype="float32").tofile(folder / "x.bin")
    return folder


@pytest.fixture(autouse=True)
def in_folder(folder, monkeypatch):
    monkeypatch.chdir(folder)


@pytest.mark.parametrize(
    "arguments",
    [
        ARGUMENTS,
        "tiling=tiling.txt factor=2.0f workspace=nullptr y=out:fp32:4x8 x=x.bin",
        "x.bin:float:4,8 out:float:32 0x2 null tile.count=16 offsets=0.5,-1",
        "swapped.npy out:float:32 2 null other.json tiling.tile.count=16",
        'x.bin:float out:float:32 2 null {"tile":{"count":16},"offsets":["0.5",-1]}',
    ],
)
def test_every_way_to_give_arguments_gives_the_same_output(arguments, tmp_path):
    array, raw = tmp_path / "y.npy", tmp_path / "y.bin"
    outputs = (f"--output=y={array}", f"--output=y\uff1d{raw}")
    assert run_command("scale.cpp", "--cores", 2, *arguments.split(), *outputs)[0] == 0
    assert np.load(array).ravel().tolist() == np.fromfile(raw, "float32").tolist() == expected_y(2)


def test_a_macro_reaches_the_build_and_a_finding_has_its_line(tmp_path):
    arguments = ("scale.cpp", *ARGUMENTS.split(), "--cores=2", "-DNO_BARRIER")
    code, out, _ = run_command(*arguments, "--save", tmp_path / "k.trace")
    assert code == 1
    assert out.startswith(f"scale.cpp:{COPY_OUT_LINE}: error: ")
    assert f"{COPY_OUT_LINE} | DataCopy(yGm, tile, count);" in out
    assert ex.load(tmp_path / "k.trace").tensor("y").numpy().tolist() == expected_y(2)
    assert run_command(*arguments, "--ignore=hazard")[0] == 0
    assert run_command(*arguments, "--sync=auto")[0] == 0


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("", "scale takes: x=FILE.npy y=FILE.npy factor=NUMBER workspace=null tiling=FILE.json"),
        (f"{ARGUMENTS} 7", "No parameter is left for '7'"),
        ("x=x.npy x=x.bin", "x is given twice"),
        ("gone.npy", "x: Cannot read 'gone.npy': No such file"),
        ("x.bin:half:32", "has 128 bytes, but 32 elements of float16 would take 64"),
        ("x.npy:half", "holds float32, not float16"),
        ("y=out:half", "out:TYPE:SHAPE"),
        ("y=out:haf:8", "Unknown dtype 'haf'"),
        ("factor=x.npy", "factor: 'x.npy' is not a number"),
        ("tiling={rows:1}", "line 1, column 2"),
        (f"{ARGUMENTS} ofsets=1,2", "offsets"),
        ("x.npy out:float:32 2 null x.bin facter=3", "Did you mean 'factor'"),
        (f"{ARGUMENTS} --output z=z.npy", "Choose from: y"),
        ("--kernel scal", "scale"),
        ("-D 1=2", "-D takes NAME"),
    ],
)
def test_a_wrong_argument_is_named(arguments, cause):
    code, _, error = run_command("scale.cpp", *arguments.split())
    assert code == 2
    assert cause in error


def test_a_program_on_two_architectures():
    code, out, _ = run_command("fill.asc", "--arch", "A2A3,A5")
    assert code == 0
    assert out.startswith("built for 2201\nbuilt for 3510\n")
    assert [line.split()[:2] for line in out.splitlines()[-2:]] == [
        *(["A2A3", "passed"], ["A5", "passed"])
    ]


def test_a_fault_in_an_earlier_launch_is_reported_and_kept(tmp_path):
    report = run_json("fill.asc", 72, "--html", tmp_path / "run.html")
    assert [(f["code"], f["file"], f["line"]) for f in report["findings"]] == [
        ("bounds", "fill.asc", DUPLICATE_LINE)
    ]
    assert report["runs"][0]["launches"] == 2
    assert report["findings"][0]["message"][:20] in (tmp_path / "run.html").read_text("utf-8")


def test_how_a_program_ends():
    assert run_json("fill.asc", 64, 3)["runs"][0]["returncode"] == 3
    assert run_command("fill.asc", 64, 3)[0] == 1
    assert "nothing was checked" in run_command("fill.asc", 0)[1]
    crashed = run_json("fill.asc", -1)
    assert (crashed["exit_code"], crashed["findings"][0]["code"]) == (1, "crash")
    assert "--kernel" in run_command("fill.asc", "--cores", 2)[2]
    assert run_command("fill.asc", "--kernel", "fill", "count=72")[0] == 1


def test_a_compile_error_is_at_its_line():
    Path("broken.cpp").write_text(PROGRAM.replace("1.0f, count", "1.0f, cuont"))
    code, out, _ = run_command("broken.cpp", "--ignore", "bounds")
    assert code == 2
    assert out.startswith(f"broken.cpp:{DUPLICATE_LINE}: error: ")
    assert "1.0f, cuont);" in out.splitlines()[1]


def test_numbers_as_cpp_and_python_write_them():
    texts = ("010", "-0x1F", "64UL", "1e-5f", ".5", "-inf", "True", "\uff16\uff14")
    assert list(map(number, texts)) == [10, -31, 64, 1e-5, 0.5, -np.inf, True, 64]


def test_files_that_are_not_what_they_seem(tmp_path):
    path = tmp_path / "x.npy"
    np.save(path, np.array([1.5], ml_dtypes.bfloat16))
    assert memory_value(f"{path}:bf16").tolist() == [1.5]
    with pytest.raises(ex.ExplorerError, match=":bfloat16"):
        memory_value(str(path))
    path.write_bytes(path.read_bytes()[:-1])
    with pytest.raises(ex.ExplorerError, match="not a whole array"):
        memory_value(str(path))
    np.save(path, np.array([{}]))
    with pytest.raises(ex.ExplorerError, match="not a whole array"):
        memory_value(str(path))
    for text, cause in (
        ("a=1\na=2", "a is given twice"),
        ("a=1\nb 2", "Line 2"),
        ("[1]", "object"),
    ):
        (tmp_path / "t.txt").write_text(text)
        with pytest.raises(ex.ExplorerError, match=cause):
            memory_value(str(tmp_path / "t.txt"))


def test_the_kernels_that_a_script_runs_are_checked_with_the_options():
    Path("use.py").write_text(
        "import numpy as np, explorer as ex\n"
        "kernel = ex.load_kernel('scale.cpp', defines={'NO_BARRIER': 1})\n"
        f"kernel.run(np.load('x.npy'), ex.Output(32, 'float'), 2, None, {TILING}, cores=2)"
    )
    (finding,) = run_json("use.py")["findings"]
    assert (finding["file"], finding["line"]) == ("scale.cpp", COPY_OUT_LINE)
    assert run_command("use.py", "--sync", "auto")[0] == 0


def test_an_output_is_held_against_a_golden_file(tmp_path):
    right, golden, page = np.float32(expected_y(2)), tmp_path / "y.bin", tmp_path / "y.html"
    command = ("scale.cpp", "--cores", 2, *ARGUMENTS.split(), f"--expect=y={golden}")
    right.tofile(golden)
    code, out, _ = run_command(*command)
    assert (code, out.splitlines()[0]) == (0, "y is right, in its 32 elements")

    (right + np.float32(0.25) * (np.arange(32) >= 30)).tofile(golden)
    report = run_json(*command, "--html", page)
    (finding,) = report["findings"]
    assert (finding["code"], finding["line"], finding["core"]) == ("wrong-result", COPY_OUT_LINE, 1)
    assert report["runs"][0]["expected"] == [{"name": "y", "size": 32, "wrong": 2, "first": 30}]
    assert report["exit_code"] == 1
    assert "y[30] is 59.0, not 59.25." in page.read_text()
    assert run_command(*command, "--atol", 0.25)[0] == 0

    right.astype("half").tofile(golden)
    for more, cause in [
        ((), "as many elements of float16"),
        ((f"--output=y={golden}",), "the file that --expect reads"),
        (("--expect=y.bin",), "NAME=FILE"),
        (("--expect=y=missing.bin",), "Cannot read"),
    ]:
        code, _, error = run_command(*command, *more)
        assert code == 2
        assert cause in error
