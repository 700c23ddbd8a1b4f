"""`diff`: what counts as wrong, the files that it reads, its groups and its picture."""

import ml_dtypes
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import explorer as ex
from explorer.render.shapes import Box, Label
from explorer.trace.writers import last_writers
from explorer.views.catalog import open_view
from tests import test_wrong_results as cases
from tests.helpers import python_calls

VALUES = (np.arange(1, 33) / 7).astype("half").reshape(4, 8)
HEADING = "DumpTensor: desc={desc}, addr=0x40, data_type={type}, position=UB, dump_size={size}\n"


def holding(values):
    m = ex.Machine()
    m.gm("y", values)
    return m


def dump(values, desc=5, type_name="float16"):
    rows = ["[" + ",".join(f"{float(v):f}" for v in row) + "]" for row in np.atleast_2d(values)]
    heading = HEADING.format(desc=desc, type=type_name, size=values.size)
    return heading + "[" + ",\n".join(rows) + "]\n"


def tiled(cores=3, tiles=4, width=64):
    """Core c's tile t is row c * tiles + t, and holds that number. No core takes the last row."""
    m = ex.Machine(cores=cores)
    y = m.gm("y", shape=(cores * tiles + 1, width), dtype="float")
    for core in map(m.core, range(cores)):
        tile = core.alloc("UB", "tile", width, "float")
        for row in range(core.index * tiles, (core.index + 1) * tiles):
            core.duplicate(tile, row, width)
            core.data_copy(y[row * width], tile, width)
    return m, np.arange(cores * tiles + 1.0)[:, None].repeat(width, axis=1)


@pytest.mark.parametrize(
    ("actual", "expected", "tolerances", "wrong"),
    [
        (np.half([0.1, np.nan, np.inf, -0.0]), [0.1, np.nan, np.inf, 0], {}, []),
        (np.half([1, np.nan, np.inf, 5]), [np.nan, 1, -np.inf, np.inf], {"rtol": 9}, [0, 1, 2, 3]),
        (np.float32([100, 1]), [101, 2], {"rtol": 0.01}, [1]),
        (np.float32([100, 1]), [102, 2], {"atol": 1}, [0]),
        (np.int8([127, 3, -1]), [383, 3.4, -1], {}, [0, 1]),
        (np.int64([2**60 + 1, 2**60]), np.int64([2**60, 2**60]), {}, [0]),
        (np.uint8([0, 255]), np.uint8([1, 0]), {"atol": 1}, [1]),
        (np.int8([1, 2]), np.ma.array([0, 0], mask=[True, False]), {}, [1]),
        (np.float32([]), [], {}, []),
    ],
)
def test_which_elements_are_wrong(actual, expected, tolerances, wrong):
    d = ex.diff(holding(actual), "y", expected, **tolerances)
    assert np.flatnonzero(d.is_wrong).tolist() == wrong
    assert (d.count, d.first) == (len(wrong), wrong[0] if wrong else None)
    assert str(d.title()) in repr(d)
    assert open_view(d).scene("instruction", 0).rows


def test_groups_go_by_line_core_and_tile_also_in_a_loaded_trace(tmp_path):
    m, right = tiled()
    right[[3, 7], 60:] = -1
    right[12] = 0  # An unwritten element reads as 0, and is wrong all the same.
    for source in (m, ex.load(ex.save(m, tmp_path / "a.trace"))):
        d = ex.diff(source, "y", right)
        found = [(g.core, g.tile, g.wrong, g.first) for g in d.groups]
        assert found == [(0, 3, 4, 252), (1, 3, 4, 508), (None, None, 64, 768)]
        assert "core.data_copy" in d.groups[0].line.text
        assert d.origin.leaves()[0].instruction.name == "Duplicate"


def test_it_says_what_the_wrong_elements_have_in_common():
    m, right = tiled()
    right[[3, 7], 60:] = -1
    d = ex.diff(m, m.trace.tensor("y")[: 12 * 64], right[:12])
    assert d.patterns == [
        *("Only in rows 3, 7.", "Only in columns 60 to 63.", "Written by cores 0 to 1."),
        *("Only a core's last tile is wrong.", "The largest difference is 8, at y[7, 60]."),
    ]


def test_it_names_a_cast_that_saturated_but_no_other_value_at_a_limit():
    m, right = cases.ran(cases.first_rows_scales, repaired=False)
    assert "got 131.1, which int8 cannot hold" in repr(ex.diff(m, "out", right))
    assert "Cast" not in repr(ex.diff(holding(np.int8([127])), "y", [0]))


@given(st.lists(st.tuples(st.integers(0, 40), st.integers(1, 3), st.integers(1, 9)), max_size=5))
def test_the_last_writer_of_each_element_is_that_of_a_plain_loop(copies):
    m, owners = ex.Machine(), np.full(160, -1)
    y, tile = m.gm("y", shape=160, dtype="uint8"), m.alloc("UB", "tile", 96, "uint8", values=1)
    for index, (start, bursts, nbytes) in enumerate(copies):
        m.data_copy_pad(y[start], tile, (bursts, nbytes, 0, 5))
        for burst in range(bursts):
            owners[start + burst * (nbytes + 5) :][:nbytes] = index
    found = last_writers(m.trace.instructions, y[8:48].view("float"))
    assert found.tolist() == owners[8:48].reshape(-1, 4).max(axis=1).tolist()


def saved(tmp_path, name, contents):
    with (tmp_path / name).open("wb") as file:
        if isinstance(contents, np.ndarray):
            np.save(file, contents)
        else:
            file.write(contents.encode() if isinstance(contents, str) else contents)
    return tmp_path / name


CHANGED = np.where(VALUES[2, 3] == VALUES, np.half(9), VALUES)
LINES = dump(CHANGED).splitlines()


@pytest.mark.parametrize(
    ("name", "contents"),
    [
        ("golden.npy", CHANGED),
        ("GOLDEN.NPY", np.asfortranarray(CHANGED.astype(">f2"))),
        ("saved_by_numpy.bin", CHANGED.ravel()),
        ("标杆 1.bin", CHANGED.tobytes()),
        ("run.log", f"[INFO] start\n{dump(CHANGED)}[INFO] done [1]\n"),
        ("run.txt", dump(CHANGED).replace("\n", "\r\n").encode("utf-16")),
        ("tiles", dump(CHANGED[:2]) + "block 1\n" + dump(CHANGED[2:])),
        ("from_powershell", dump(CHANGED).encode("utf-16")),
        ("y.out", CHANGED.tobytes()),
        ("colour.log", "".join(f"\x1b[1;32m{line}\x1b[0m\n" for line in LINES)),
        ("timed.log", "".join(f"[12:00:{8 + i}] {line}\n" for i, line in enumerate(LINES))),
        ("old.log", dump(CHANGED, type_name="DT_FLOAT16").replace(", dump_size=32", "")),
    ],
)
def test_each_kind_of_file_gives_the_same_answer(tmp_path, name, contents):
    d = ex.diff(holding(VALUES), "y", str(saved(tmp_path, name, contents)))
    assert (d.count, d.first) == (1, 19)
    assert ex.diff(holding(VALUES), "y", (tmp_path / name).read_bytes()).first == 19


@pytest.mark.parametrize("saved_as", [ml_dtypes.bfloat16, "uint16", "int16"])
def test_bfloat16_is_read_from_a_file_that_does_not_name_it(tmp_path, saved_as):
    path = saved(tmp_path, "y.npy", CHANGED.astype(ml_dtypes.bfloat16).view(saved_as))
    d = ex.diff(holding(VALUES.astype(ml_dtypes.bfloat16)), "y", path)
    assert (d.count, d.first) == (1, 19)
    assert ("read as the bits of bfloat16" in repr(d)) == isinstance(saved_as, str)


def test_a_file_of_bool_stands_for_bytes(tmp_path):
    path = saved(tmp_path, "y.npy", np.array([True, True]))
    assert ex.diff(holding(np.uint8([1, 0])), "y", path).first == 1


def test_a_dump_is_chosen_by_desc_and_compared_to_its_six_decimals():
    values = np.float32([1e-8, 1 / 3, 1234.5678, np.nan])
    log = dump(VALUES, 1) + dump(values, 2, "float32")
    assert ex.diff(holding(values), "y", log, desc=2).count == 0
    assert ex.diff(holding(values + np.float32(2e-6)), "y", log, desc=2).count == 2


@pytest.mark.parametrize(
    ("name", "contents", "cause"),
    [
        ("y.bin", VALUES.astype("float32").tobytes(), "128 bytes.*64 bytes.*of float32 or int32"),
        ("y.bin", VALUES[:3].tobytes(), "3 rows, not 4"),
        ("y.bin", VALUES.tobytes()[:-1], "63 bytes.*cut short"),
        ("y.bin", VALUES.astype(ml_dtypes.bfloat16).tobytes(), "holds bfloat16, but y is float16"),
        ("y.bin", b"", "is empty"),
        ("y.npy", VALUES.astype("int16"), "holds int16, but y is float16"),
        ("y.npy", VALUES[:3], r"24 elements, in the shape \(3, 8\), but y has 32"),
        ("y.npy", VALUES.T, "transposed"),
        ("y.npy", VALUES.tobytes(), "not a whole array"),
        ("y.npy", np.array([{}]), "not a whole array"),
        ("y.npz", b"PK\3\4", "archive"),
        ("y.txt", "1 2 3", "no line that starts"),
        ("y.log", dump(VALUES, type_name="float32"), "holds float32"),
        ("y.log", dump(VALUES[:1]), r"8 values.*\[:8\]"),
        ("y.log", dump(VALUES) * 2, "dumped 2 times"),
        ("y.log", dump(VALUES, 1) + dump(VALUES, 2), "desc is 1 or 2"),
        ("y.log", "\n" + dump(VALUES)[:-30], "line 2 has no whole list"),
        ("y.log", dump(VALUES).replace("1.000000,", ""), "31 values, but its dump_size is 32"),
        ("y.log", dump(VALUES).replace("1.000000", "1.0x"), "no float16.*1.0x"),
    ],
)
def test_a_file_of_the_wrong_size_or_type_is_told_why(tmp_path, name, contents, cause):
    with pytest.raises(ex.ExplorerError, match=cause):
        ex.diff(holding(VALUES), "y", saved(tmp_path, name, contents))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("z", VALUES), "z"),
        (("y", "missing.bin"), "Cannot read 'missing.bin'"),
        (("y", None), "real numbers"),
        (("y", VALUES, -1), "rtol"),
        (("y", VALUES, 0, "1e-3"), "atol"),
    ],
)
def test_bad_arguments(arguments, cause):
    with pytest.raises(ex.ExplorerError, match=cause):
        ex.diff(holding(VALUES), *arguments)


def test_the_debugger_opens_on_the_first_wrong_element_and_its_origin(tmp_path):
    m, right = cases.ran(cases.first_rows_scales, repaired=False)
    d = ex.diff(m, "out", right)
    assert [(each.tile, each.first // 32) for each in d.groups] == [(2, 2), (3, 3)]
    panel = ex.explore(d)
    view, step = panel.player.shown, panel.step
    assert (view.name, step) == ("diff", d.groups[0].instruction.index)
    shapes = view.scene("instruction", step).shapes(step)
    cells = [s for s in shapes if isinstance(s, Box) and s.style.fill == "error" and s.tip]
    assert len(cells) == d.count
    assert {cell.link for cell in cells} == {(each.instruction.index,) for each in d.groups}
    assert any("which GetValue read" in s.text for s in shapes if isinstance(s, Label))
    for suffix in ("svg", "html"):
        assert "tile 2 of core 0" in ex.export(d, tmp_path / f"d.{suffix}").read_text()


def test_the_work_in_python_does_not_grow_with_the_elements():
    def cost(width):
        m, right = tiled(width=width)
        return python_calls(lambda: open_view(ex.diff(m, "y", right + 1)).scene("instruction", 0))

    cost(64)
    assert cost(16_384) < 2 * cost(64)


def test_values_in_place_of_the_name_are_refused():
    with pytest.raises(ex.ExplorerError, match="name must be like 'y', not ndarray"):
        ex.diff(holding(VALUES), VALUES, "y")


@pytest.mark.parametrize("dtype", ["float16", "bfloat16", "float32", "int16", "int32", "int64"])
@pytest.mark.parametrize("wrong", [0, 5])
def test_a_big_endian_file_is_named_and_the_advice_works(dtype, wrong, tmp_path):
    values, path = np.arange(1, 33).astype(dtype), tmp_path / "y.bin"
    path.write_bytes(b"".join(values[i : i + 1].tobytes()[::-1] for i in range(32)))
    values[:wrong] = 99
    with pytest.raises(ex.ExplorerError, match=r"y\.bin' is big-endian") as raised:
        ex.diff(holding(values), "y", path)
    advice = str(raised.value).partition("or pass ")[2].rstrip(".")
    assert ex.diff(holding(values), "y", eval(advice, {"np": np, "path": path})).count == wrong


def test_the_byte_order_is_blamed_only_on_evidence():
    with pytest.raises(ex.ExplorerError, match="big-endian"):
        ex.diff(holding(np.ones(8, "float32")), "y", np.ones(8, ">f4").tobytes())
    for output in (np.full(8, 256, "int16"), np.zeros(8, "int16"), np.arange(2, 10, dtype="int16")):
        assert ex.diff(holding(output), "y", np.ones(8, "int16").tobytes()).count == 8
