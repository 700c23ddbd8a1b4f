"""A kernel that crashes, never ends or is interrupted leaves its trace, and nothing else."""

import itertools
import os

import numpy as np
import psutil
import pytest

import explorer as ex
from explorer.ascendc.child import Child
from tests.ascendc.scenarios import Scenarios, calls, verdicts

FIRST = "LocalTensor<float> t(TPosition::VECCALC, 0, 8); Duplicate(t, 1.0f, 8);\n"
KERNELS = Scenarios(
    "#include <stdlib.h>\n#include <unistd.h>\n"
    "int Deeper(int n) { return Deeper(n + 1) + 1; }  // here\nvolatile int zero;",
    **{
        name: f"{FIRST}{body}  // here\n"
        for name, body in {
            "null": "*(volatile int*)nullptr = 1;",
            "wild": "*(volatile int*)0x123456789 = 1;",
            "division": "zero = 10 / zero;",
            "recursion": "Deeper(0);",
            "abort": "abort();",
            "assertion": 'assert(zero == 1, "zero is %d", zero);',
            "trap": "Trap();",
            "exit": "exit(3);",
            "memory": "while (new char[1 << 30]) {}",
            "spin": "while (true) {}",
            "busy": "while (true) Adds(t, t, 1.0f, 8);",
            "tensors": "while (true) t = LocalTensor<float>(TPosition::VECCALC, 0, 8);",
            "chatter": 'while (true) printf("%s", "Many words, for ever and ever. " + zero);',
            "offspring": "if (fork() == 0) sleep(100);",
        }.items()
    },
)


@pytest.fixture(autouse=True)
def nothing_remains(compiler, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ex.load_kernel(KERNELS.text)
    own = psutil.Process()
    children, descriptors = own.children(recursive=True), own.num_fds()
    yield
    assert (own.children(recursive=True), own.num_fds()) == (children, descriptors)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("null", "null pointer"),
        ("wild", "not its own"),
        ("division", "by zero"),
        ("recursion", "not its own"),
        ("abort", "aborted"),
        ("assertion", "zero == 1 failed"),
        ("trap", "Trap"),
        ("memory", "out of memory. It may use 4096 MiB"),
    ],
)
def test_a_crash_is_a_finding_at_its_line(name, words):
    run = KERNELS.run(name)
    assert verdicts(run) == [("error", "crash", "here")]
    assert words in run.findings[0].message
    assert calls(run) == ["Duplicate(t, 1.0, 8)"]
    assert run.stdout == "zero is 0" * (name == "assertion")


def test_leaving_a_kernel_by_exit_is_a_crash():
    assert "exit(3)" in KERNELS.run("exit").findings[0].message


def test_strict_mode_raises_for_a_crash():
    with pytest.raises(ex.SimulationError, match="crash") as raised:
        KERNELS.run("null", strict=True)
    assert len(raised.value.trace.instructions) == 1


@pytest.mark.parametrize("name", ["spin", "busy"])
def test_an_endless_loop_is_stopped_at_its_line(name):
    run = KERNELS.run(name, timeout=1)
    assert verdicts(run) == [("error", "timeout", "here")]
    assert np.all(run.trace.tensor("t").numpy() == len(run.trace.instructions))


@pytest.mark.parametrize(
    ("name", "limits"),
    [
        ("tensors", ["ascendc.bridge.dispatch.MAX_TENSORS"]),
        ("busy", ["ascendc.bridge.dispatch.MAX_INSTRUCTIONS", "machine.recorder.MAX_INSTRUCTIONS"]),
    ],
)
def test_a_loop_with_no_timeout_stops_before_it_fills_the_memory(monkeypatch, name, limits):
    for limit in limits:
        monkeypatch.setattr(f"explorer.{limit}", 100)
    run = KERNELS.run(name, timeout=None)
    assert verdicts(run) == [("error", "timeout", "here")]
    assert "after 100 " in run.findings[0].message


def test_output_is_capped(monkeypatch):
    monkeypatch.setattr("explorer.ascendc.child.MAX_OUTPUT_BYTES", 1024)
    kept, _, note = KERNELS.run("chatter", timeout=1).stdout.partition("\n")
    assert (len(kept), note) == (1024, "[Output is kept only up to 1 KiB.]\n")


def test_a_process_that_the_kernel_starts_is_ended_too():
    KERNELS.run("offspring")
    folder = os.environ["BUFFER_EXPLORER_CACHE"]
    left = [
        each
        for each in psutil.process_iter(["exe", "status", "ppid"])
        if (each.info["exe"] or "").startswith(folder) and each.info["ppid"] == 1
    ]
    assert not psutil.wait_procs(left, timeout=5)[1]


def test_an_interrupt_keeps_the_trace_so_far(monkeypatch):
    answers, answer = itertools.count(), Child.answer

    def answer_until_interrupted(child, reply):
        if next(answers) == 10:
            raise KeyboardInterrupt
        answer(child, reply)

    monkeypatch.setattr(Child, "answer", answer_until_interrupted)
    with pytest.raises(KeyboardInterrupt) as raised:
        KERNELS.run("busy")
    trace = raised.value.trace
    assert len(trace.instructions) > 1
    assert np.all(trace.tensor("t").numpy() == len(trace.instructions))
