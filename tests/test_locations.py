import pytest

import explorer as ex


def barrier(m):
    m.pipe_barrier("V")


def twice(m):
    barrier(m)  # first
    barrier(m)  # second


def test_a_call_through_helpers_has_the_lines_that_led_to_it():
    m = ex.Machine()
    for _ in range(2):
        twice(m)
    assert {each.line.text for each in m.trace.instructions} == {'m.pipe_barrier("V")'}
    assert [[line.text for line in each.callers] for each in m.trace.instructions] == 2 * [
        ["barrier(m)  # first", "twice(m)"],
        ["barrier(m)  # second", "twice(m)"],
    ]
    first = m.trace.instructions[0]
    assert first.location.functions[:2] == ("barrier", "twice")
    numbers = " < ".join(str(line.number) for line in (first.line, *first.callers))
    assert numbers in repr(m.trace)


def test_a_finding_has_its_callers():
    m = ex.Machine(strict=False)
    (lambda: m.pipe_barrier("S"))()
    barriers = lambda: m.core(0).queue("VECIN", "q", 8, "float").dequeue()  # noqa: E731
    barriers()
    alone, nested = m.trace.findings
    assert (alone.callers, [line.text for line in nested.callers]) == ((), ["barriers()"])
    assert f"called from line {nested.callers[0].number}" in nested.where()


def test_a_call_over_several_lines_is_shown_whole():
    m = ex.Machine()
    größe = m.alloc("UB", "a", 64, "float", values=1)
    value = m.muls(
        größe,  # dst
        größe,
        2,
        count=64,
    )
    assert value is None
    assert m.trace.instructions[0].line.text == "value = m.muls(größe, größe, 2, count=64)"


def test_deep_recursion_keeps_only_the_nearest_callers():
    def descend(depth):
        return climb(depth) if depth else m.pipe_barrier("V")

    def climb(depth):
        return descend(depth - 1)

    m = ex.Machine()
    descend(100)
    assert len(m.trace.instructions[0].callers) == 8


def test_a_program_can_supply_its_locations():
    m = ex.Machine(cores=2)
    a = m.core(1).alloc("UB", "a", 8, "float")
    with m.at("k.cpp", 30, "Compute();", "Process"):
        with m.at("k.cpp", 7, "Abs(a, a, 9);", "Compute"), pytest.raises(ex.SimulationError):
            m.core(1).abs(a, a, 9)
        barrier(m)
    barrier(m)
    (finding,), (supplied, own) = m.trace.findings, m.trace.instructions
    assert (finding.line, finding.callers) == (("k.cpp", 7, "Abs(a, a, 9);"), (supplied.line,))
    assert (supplied.line.number, supplied.callers, own.line.file) == (30, (), __file__)
