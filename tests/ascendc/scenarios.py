"""Many small kernels in one build: each is a case of one switch, since a build takes a second."""

import numpy as np

import explorer as ex

X = np.arange(256, dtype="float32")


class Scenarios:
    """Each body has `x` and `y` (GM_ADDR), and `xGm` and `yGm` over them, of 256 floats each."""

    def __init__(self, preamble="", **bodies):
        self.names = list(bodies)
        cases = "".join(f"case {n}: {{{body}}} break;\n" for n, body in enumerate(bodies.values()))
        self.text = f"""using namespace AscendC;
{preamble}
extern "C" __global__ __aicore__ void scenarios(GM_ADDR x, GM_ADDR y, int scenario) {{
GlobalTensor<float> xGm, yGm;
xGm.SetGlobalBuffer((__gm__ float*)x);
yGm.SetGlobalBuffer((__gm__ float*)y);
switch (scenario) {{
{cases}}}
}}"""

    def run(self, name, strict=False, **options):
        arguments = (X, np.zeros_like(X), self.names.index(name))
        return ex.load_kernel(self.text).run(*arguments, strict=strict, **options)


def calls(run, start=""):
    return [text for each in run.trace.instructions if (text := str(each)).startswith(start)]


def verdicts(run):
    """For each finding: its severity, its code, and the comment that ends its line."""
    return [(f.severity, f.code, f.line.text.partition("// ")[2]) for f in run.findings]
