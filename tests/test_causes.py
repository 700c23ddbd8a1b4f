"""One cause gives one finding, with a count, and no finding hides another."""

import numpy as np
import pytest
from hypothesis import given, settings

import explorer as ex
from explorer.messages import Message
from explorer.views.catalog import open_view
from tests import programs
from tests.helpers import codes, peak_bytes, python_calls
from tests.pictures import picture


def machine(**options):
    m = ex.Machine(strict=False, **options)
    return m, m.alloc("UB", "a", 128, "float", values=1), m.gm("y", shape=128, dtype="float")


def counts(m):
    return [(finding.code, finding.count) for finding in m.trace.findings]


@pytest.mark.parametrize(
    ("call", "code"),
    [
        (lambda m, a, y, i: m.abs(a[i:], a[i:], 1), "alignment"),
        (lambda m, a, y, i: m.abs(a[8 * i], a[8 * i], 128), "bounds"),
        (lambda m, a, y, i: m.abs(a[8 * i + 8], a[8 * i], 16), "overlap"),
        (lambda m, a, y, i: m.abs(a, a, 8, 256 * i), "range"),
        (lambda m, a, y, i: m.data_copy(y[8 * i], a, 8 + i), "truncated"),
        (lambda m, a, y, i: m.data_copy(m.alloc("UB", "t", 8, "float"), y, 8 + 8 * i), "bounds"),
        (lambda m, a, y, i: m.get_value(y, i), "uninitialized"),
        (lambda m, a, y, i: m.alloc("UB", "big", 50_000, "float"), "capacity"),
        (lambda m, a, y, i: m.set_flag("MTE2_V", 8 + i), "range"),
        (lambda m, a, y, i: m.report(ex.Finding("mine", "note", "Look.", "")), "mine"),
    ],
)
def test_a_faulty_line_in_a_loop_is_one_finding(call, code):
    m, a, y = machine()
    for i in range(1, 8):
        call(m, a, y, i)
    assert counts(m) == [(code, 7)]
    assert "7 times" in str(m.trace.findings[0])
    assert "7 times" in repr(m.trace.findings)


def test_so_is_one_on_every_core_and_in_both_buffers_of_a_queue():
    m = ex.Machine(strict=False, cores=3)
    for core in map(m.core, range(3)):
        queue = core.queue("VECIN", "q", 8, "float", buffers=2)
        for _ in range(4):
            core.duplicate(tile := queue.alloc(), 0, 9)
            queue.free(tile)
    assert counts(m) == [("bounds", 12)]


def test_flags_that_nothing_waits_for_on_every_core_are_one_finding():
    m = ex.Machine(sync="flags", cores=5)
    for core in range(5):
        m.core(core).set_flag("MTE2_V")
    assert counts(m) == [("hazard", 5)]


def test_a_strict_machine_has_the_error_that_it_last_raised():
    m = ex.Machine()
    a = m.alloc("UB", "a", 128, "float")
    for i in (1, 2):
        with pytest.raises(ex.SimulationError, match=f"offset {i} of") as caught:
            m.abs(a[i:], a[i:], 1)
    assert (m.trace.findings, caught.value.finding.count) == ([caught.value.finding], 2)


def test_other_lines_fields_and_operands_are_other_causes():
    m, a, _ = machine()
    for _ in range(2):
        m.abs(a[1:], a[66:], 1)
        m.abs(a[1:], a[66:], 1)
        m.abs(a, a, 8, 1, (1, 1, 256, 256))
    assert counts(m) == [("alignment", 2)] * 4 + [("range", 2)] * 2


def test_two_outputs_of_one_name_are_two_causes():
    m, _, y = machine()
    unwritten = m.alloc("UB", "unwritten", 8, "float")
    for output in (y, m.gm("y", shape=8, dtype="float"), y[8]):
        m.data_copy(output, unwritten, 8)
    assert counts(m) == [("uninitialized", 2), ("uninitialized", 1)]


def test_what_an_error_left_unwritten_is_not_reported_again():
    m, a, y = machine()
    tile = m.alloc("UB", "tile", 128, "float")
    m.abs(tile, a, 64, 256)
    m.muls(a, tile, 2, 128)
    m.data_copy(y, a, 128)
    assert codes(m) == ["range"]


@pytest.mark.parametrize("rewritten", [128, 8])
def test_an_error_does_not_hide_a_later_warning_through_the_same_tile(rewritten):
    m, a, y = machine()
    tile, never = (m.alloc("UB", name, 128, "float") for name in ("tile", "never"))
    m.abs(tile, a, 64, 256)
    for _ in range(2):  # The first time round, only the error has left anything unwritten.
        m.data_copy(y, tile, 128)
        m.abs(tile, never, rewritten)
    error, warning = m.trace.findings
    assert (error.code, warning.code, warning.nbytes) == ("range", "uninitialized", 4 * rewritten)
    assert "never[0]" in warning.message


def test_an_error_excuses_only_the_bytes_that_it_was_to_write():
    m, a, y = machine()
    tile = m.alloc("UB", "tile", 128, "float")
    m.abs(tile, a[1:], 64)
    m.data_copy(y, tile, 128)
    assert codes(m) == ["alignment", "uninitialized"]
    assert "tile[64]" in m.trace.findings[1].message


@settings(max_examples=300)
@given(programs.scripts)
def test_a_warning_names_one_of_the_bad_leaves_that_provenance_finds(script):
    def store_everything(m):
        tiles = [each.allocation for each in m.trace.lifetimes[2:5]]
        for tile in (each.tensor(m.trace.memory) for each in tiles if not each.freed_on_line):
            m.data_copy(m.gm("out", shape=64, dtype=tile.dtype), tile, 64)

    m = programs.run(script)
    store_everything(m)
    for finding in m.trace.findings:
        if finding.code == "uninitialized" and finding.buffer == "GM" and not codes(m, "error"):
            dst = m.trace.instructions[finding.instruction].params["dst"]
            index = (finding.address - dst.address) // dst.dtype.itemsize
            leaves = m.trace.origin(dst, index, after=finding.instruction).leaves()
            bad = {leaf.element() for leaf in leaves if not leaf.is_real}
            assert finding.message.split("It comes from ")[1].split()[0].strip(",") in bad


def sum_with_one_unwritten_element(count):
    m, _, y = machine()
    x = m.alloc("UB", "x", count, "float")
    m.duplicate(x, 1, count - 1)
    m.add(x, x[64], x, 64, count // 64 - 1, (1, 1, 1, 0, 8, 0))
    m.whole_reduce_sum(x, x, 64, 1)
    calls = python_calls(lambda: m.data_copy_pad(y, x, (1, 4, 0, 0)))
    assert f"comes from x[{count - 1}]" in m.trace.findings[-1].message
    return calls


def test_explaining_a_warning_does_not_follow_the_inputs_that_are_real():
    assert sum_with_one_unwritten_element(16384) < 16384


@pytest.mark.parametrize("count", [4_000_000, 4_000_001])
@pytest.mark.parametrize("strict", [True, False])
def test_a_count_far_past_a_tile_is_not_checked_byte_by_byte(strict, count):
    m = ex.Machine(strict=strict)
    a = m.alloc("UB", "a", 128, "float", values=1)

    def call():
        try:
            m.abs(a[8:], a, count)
        except ex.SimulationError:
            assert strict

    assert peak_bytes(call) < (2**20 if strict else 6 * 4 * count)
    assert codes(m)[0] == "bounds"


@pytest.mark.parametrize("severity", ["Error", " ERROR "])
def test_a_severity_counts_however_it_is_typed(severity):
    with pytest.raises(ex.SimulationError):
        ex.Machine().report(ex.Finding("mine", severity, "Wrong.", "Mend it."))


def test_report_takes_a_list_and_names_anything_else():
    m, finding = ex.Machine(), ex.Finding("mine", "warning", "Look at {x}.", "")
    m.report([finding])
    assert [each.message for each in m.trace.findings] == ["Look at {x}."]
    with pytest.raises(ex.ExplorerError, match="not str"):
        m.report("Look.")
    with pytest.raises(ex.ExplorerError, match="error, warning, note"):
        ex.Finding("mine", "fatal", "Wrong.", "")


@settings(max_examples=100)
@given(programs.scripts)
def test_every_finding_is_an_id_with_arguments(script):
    for finding in programs.run(script).trace.findings:
        for text in (finding.message, finding.hint):
            assert Message(text.id, text.arguments, text.plural_id) == text
            assert not np.any([name in text.id for name in ("a[", "b[", "c[", "0x")])


def test_every_time_that_a_cause_came_up_is_marked_at_its_own_bytes():
    m, a, y = machine()
    gappy = m.alloc("UB", "gappy", 64, "float")
    m.duplicate(gappy, 1, [0x00FF_00FF, 0], 1)
    for i in range(3):
        m.abs(a[32 * i], a[32 * i], 136)
        m.data_copy(y[32 * i], gappy, 32 if i < 2 else 16)
    overruns, warnings = (list(finding.occurrences()) for finding in m.trace.findings)
    assert [(f.instruction, f.address, f.nbytes) for f in overruns] == [
        (1 + 2 * i, 512, 32 + 128 * i) for i in range(3)
    ]
    bad = [at for at in range(0, 512, 32) if any(f.covers(at, at + 32) for f in warnings)]
    assert bad == [32, 96, 160, 224, 288]
    shapes = picture(open_view(m, "program"), "instruction", 0)
    assert sum(getattr(shape, "text", "") == "!" for shape in shapes) == 6
