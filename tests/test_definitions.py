"""An instruction is one definition, and its method, text and checks follow from that."""

import inspect
from pathlib import Path

import numpy as np
import pytest
from IPython.core.completer import IPCompleter, provisionalcompleter

import explorer as ex
from explorer.instructions.definition import DEFINITIONS
from tests.helpers import codes
from tests.lessons import ROOT
from tools.instruction_table import with_table

P = ex.params


@pytest.mark.parametrize("dtype", ["float16", "float32"])
@pytest.mark.parametrize(
    ("name", "scalars", "expected"),
    [
        ("ln", (), np.log),
        ("maxs", (2.5,), lambda x: np.where(x > 2.5, x, 2.5)),
        ("mins", (2.5,), lambda x: np.where(x < 2.5, x, 2.5)),
    ],
)
def test_ln_maxs_and_mins(dtype, name, scalars, expected):
    m, values = ex.Machine(), np.linspace(0.125, 9, 300).astype(dtype)
    x, y = m.alloc("UB", "x", 300, dtype, values=values), m.alloc("UB", "y", 300, dtype, values=0)
    getattr(m, name)(y, x, *scalars, count=290)
    assert np.array_equal(y.numpy(), [*expected(values[:290]), *[0] * 10])
    assert str(m.trace.instructions[0]) == f"{name.title()}(y, x, {'2.5, ' * len(scalars)}290)"
    assert [link.element() for link in m.trace.origin(y, 77).chain()] == ["y[77]", "x[77]"]
    assert ("logarithm" if name == "ln" else "and 2.5") in ex.explore(m).caption
    assert m.trace.findings == []


@pytest.mark.parametrize(
    ("arch", "name", "dtype", "expected"),
    [
        ("A2A3", "ln", "int32", ["dtype"]),
        ("A2A3", "maxs", "int16", []),
        ("A2A3", "mins", "bfloat16", ["dtype"]),
        ("A5", "mins", "bfloat16", []),
        ("MC62", "ln", "float16", ["unconfirmed"]),
    ],
)
def test_their_types_follow_the_manual(arch, name, dtype, expected):
    m = ex.Machine(arch, strict=False)
    x = m.alloc("UB", "x", 16, dtype, values=3)
    getattr(m, name)(x, x, *[1] * (name != "ln"), 16)
    assert codes(m, "error", "note") == expected


@pytest.mark.parametrize("name", ["Ln", "Maxs", "Mins"])
def test_each_is_defined_in_one_place(name):
    """The manual's tables, in hardware/, name it too."""
    sources = (p for p in Path(ROOT, "explorer").rglob("*.py") if p.parent.name != "hardware")
    assert sum(path.read_text("utf-8").count(f'"{name}"') for path in sources) == 1


VECTOR = "add div abs ln adds maxs duplicate copy cast whole_reduce_max block_reduce_sum".split()  # noqa: SIM905


@pytest.mark.parametrize("name", VECTOR)
def test_a_vector_method_has_a_real_signature(name):
    method = getattr(ex.Machine(), name)
    assert {"dst", "count", "mask", "repeat", "strides"} <= set(
        inspect.signature(method).parameters
    )
    assert (method.__name__, bool(method.__doc__)) == (name, True)


@pytest.mark.parametrize("name", ["ln", "add", "cast"])
def test_completion_offers_the_arguments(name):
    typed = f"m.{name}(a, b, "
    with provisionalcompleter():
        found = IPCompleter(namespace={"m": ex.Machine()}).completions(typed, len(typed))
        assert {"count=", "mask=", "repeat=", "strides="} <= {each.text for each in found}


STRUCTS = [
    ("brcb", "UB UB", (2,), P.BrcbRepeatParams(dst_rep_stride=16)),
    ("abs", "UB UB", (64, 2), P.UnaryRepeatParams(src_rep_stride=0)),
    ("add", "UB UB UB", (64, 2), P.BinaryRepeatParams(src1_blk_stride=0)),
    ("copy", "UB UB", (64, 2), P.CopyRepeatParams(dst_stride=2, dst_repeat_size=16)),
    ("data_copy", "UB GM", (), P.DataCopyParams(2, 3, dst_gap=1)),
    ("data_copy", "L1 GM", (), P.Nd2NzParams(1, 3, 20, 0, 20, 16, 1)),
    ("data_copy_pad", "UB GM", (), P.DataCopyExtParams(2, 6, src_gap=2)),
    ("data_copy_pad", "UB GM", ((1, 6, 0, 0),), P.DataCopyPadExtParams(True, 1, 2, -1)),
    (
        "load_data",
        "L0A L1",
        (),
        P.LoadData2DParams(repeat_times=2, src_stride=1, if_transpose=True),
    ),
    (
        "load_data",
        "L0A L1",
        (),
        P.LoadData2DParamsV2(m_step=1, k_step=2, src_stride=1, dst_stride=2),
    ),
    ("load_data_with_transpose", "L0B L1", (), P.LoadData2dTransposeParams(repeat_times=1)),
]


def after(name, buffers, *arguments):
    m = ex.Machine("A5")
    tensors = [
        m.gm("x", range(2048), "half")
        if buffer == "GM"
        else m.alloc(buffer, "t", 2048, "half", values=np.arange(2048) * k)
        for k, buffer in enumerate(buffers.split())
    ]
    getattr(m, name)(*tensors, *arguments)
    return str(m.trace.instructions[0]), tensors[0].numpy().tolist()


@pytest.mark.parametrize(("name", "buffers", "before", "struct"), STRUCTS)
def test_a_struct_does_what_the_tuple_of_its_fields_does(name, buffers, before, struct):
    call, values = after(name, buffers, *before, struct)
    assert (call, values) == after(name, buffers, *before, tuple(struct))
    assert any(values)


@pytest.mark.parametrize(
    ("name", "buffers", "arguments", "wanted"),
    [
        ("data_copy", "L1 GM", [P.LoadData2DParamsV2()], "Nd2NzParams or Dn2NzParams"),
        ("data_copy", "UB GM", [P.UnaryRepeatParams()], "Nd2NzParams or Dn2NzParams"),
        ("data_copy_pad", "UB GM", [P.DataCopyParams(1, 2)], "DataCopyExtParams"),
        ("load_data", "L0A L1", [P.Nd2NzParams(*[1] * 8)], "LoadData2DParams, "),
        ("abs", "UB UB", [64, 1, P.CopyRepeatParams()], "UnaryRepeatParams"),
    ],
)
def test_a_struct_of_the_right_length_but_the_wrong_kind_is_named(name, buffers, arguments, wanted):
    with pytest.raises(ex.ExplorerError, match=f"{wanted}.* not {type(arguments[-1]).__name__}"):
        after(name, buffers, *arguments)


def test_the_manuals_table_is_that_of_the_definitions():
    page = (ROOT / "docs/instructions.md").read_text("utf-8")
    assert page == with_table(page), "Run python -m tools.instruction_table."
    assert all(f"`{each.name}`" in page for each in DEFINITIONS.values() if each.types)


@pytest.mark.parametrize(
    ("name", "buffers", "arguments", "options", "read_bytes", "written_bytes"),
    [
        ("axpy", "UB UB", [2, 64], {}, 2 * 256, 256),
        ("mul_add_dst", "UB UB UB", [64], {}, 3 * 256, 256),
        ("mmad", "L0C L0A L0B", [(16, 16, 16)], {"init": False}, 3 * 1024, 1024),
    ],
)
def test_adding_to_dst_reads_it_once_and_writes_it_once(
    name, buffers, arguments, options, read_bytes, written_bytes
):
    m = ex.Machine()
    tensors = [m.alloc(each, "t", 256, "float32", values=1) for each in buffers.split()]
    getattr(m, name)(*tensors, *arguments, **options)
    for kind, nbytes in (("read", read_bytes), ("write", written_bytes)):
        assert m.trace.bytes_moved(kind=kind) == nbytes
        assert m.trace.accesses(kind=kind)["nbytes"].sum() == nbytes
