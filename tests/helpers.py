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
