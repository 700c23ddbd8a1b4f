import sys
import tracemalloc

import numpy as np

import explorer as ex


def codes(machine, *severities):
    """The codes of a machine's errors and warnings, or of the severities given."""
    wanted = severities or ("error", "warning")
    return [finding.code for finding in machine.trace.findings if finding.severity in wanted]


def noise(nbytes, seed=0):
    return np.random.default_rng(seed).integers(0, 256, nbytes, dtype=np.uint8)


def touched(accesses):
    """The set of byte addresses in some rows of `trace.accesses()`."""
    rows = zip(accesses["address"].tolist(), accesses["nbytes"].tolist(), strict=True)
    return {byte for address, nbytes in rows for byte in range(address, address + nbytes)}


def brcb_machine(arch="A2A3", dtype="float16", src_count=16, dst_count=256, strict=False):
    m = ex.Machine(arch, strict=strict)
    src = m.alloc("UB", "src", src_count, dtype, values=np.arange(src_count) % 100 + 1)
    return m, m.alloc("UB", "dst", dst_count, dtype), src


def python_calls(work):
    """How many functions `work` calls: a measure of its cost that no load on the host changes."""
    count = 0

    def profile(_frame, event, _argument):
        nonlocal count
        count += event in ("call", "c_call")

    sys.setprofile(profile)
    try:
        work()
    finally:
        sys.setprofile(None)
    return count


def peak_bytes(work):
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def facts(trace):
    """All that a trace tells, in a form that can be compared."""
    made = [event.allocation for event in trace.lifetimes if event.begins]
    return {
        "calls": [(str(i), i.core, i.pipe, i.location) for i in trace.instructions],
        "accesses": trace.accesses().tobytes(),
        "findings": [each for finding in trace.findings for each in finding.occurrences()],
        "bytes": [each.tensor(trace.memory).numpy().tobytes() for each in made],
        "table": repr(trace),
    }
