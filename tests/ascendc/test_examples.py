"""The lab's examples agree with NumPy, and each broken one gets the diagnosis that it is for."""

import numpy as np
import pytest

import explorer as ex
from explorer.ascendc.examples import EXAMPLES
from explorer.render.shapes import CHINESE
from explorer.widgets.labs.ascendc.arguments import evaluate


def run(name, arch="A2A3", **changes):
    example = EXAMPLES[name]
    kernel, given = ex.load_kernel(example.code), evaluate(example.arguments) | changes
    arguments = [given[each.name] for each in kernel.parameters]
    return given["x"], kernel.run(*arguments, cores=given.get("cores", 1), arch=arch, strict=False)


def softmax(x):
    return {"y": np.exp(x) / np.exp(x).sum(axis=1, keepdims=True)}


def quantized(x):
    scales = np.maximum(abs(x).max(axis=1) * np.float32(1 / 127), np.float32(1e-6))
    return {"q": np.rint(x / scales[:, None]), "scales": scales}


EXPECTED = {
    "brcb": lambda x: {"y": np.tile(x[:, None], 8)},
    "softmax": softmax,
    "broadcast": lambda x: {"y": np.tile(x[:, None], 64)},
    "quantize": quantized,
}
# The codes, and the line of the first.
DIAGNOSES = {
    "brcb": ({"bounds"}, "Brcb(dst"),
    "softmax": ({"uninitialized"}, "DataCopy(yGm"),
    "broadcast": ({"hazard"}, "Copy(tile, blocks"),
    "quantize": ({"truncated"}, "DataCopy(scalesGm"),
}


@pytest.mark.parametrize("arch", ["A2A3", "A5"])
@pytest.mark.parametrize("name", EXPECTED)
def test_an_example_is_clean_and_agrees_with_numpy(name, arch):
    x, result = run(name, arch)
    assert [each for each in result.trace.findings if each.severity != "note"] == []
    estimate = ex.estimate(result)
    assert 0 < estimate.busy_us("V") < estimate.duration_us
    assert result.outputs.keys() == EXPECTED[name](x).keys()
    for output, expected in EXPECTED[name](x).items():
        np.testing.assert_allclose(result.outputs[output], expected, rtol=1e-5)


def test_the_most_rows_that_the_comments_promise():
    x = np.random.default_rng(1).normal(size=(255, 64)).astype("float32")
    _, result = run("softmax", x=x, y=ex.Output(x.shape, "float"), rows=255)
    assert result.trace.findings == []
    np.testing.assert_allclose(result.outputs["y"], softmax(x)["y"], rtol=1e-5)

    x = x[:248] * (np.arange(248) % 3)[:, None].astype("float32")
    outputs = {"q": ex.Output(x.shape, "int8"), "scales": ex.Output(248, "float")}
    _, result = run("quantize", x=x, tiling={"rows": 248, "minScale": 1e-6}, **outputs)
    assert result.trace.findings == []
    np.testing.assert_array_equal(result.outputs["q"], quantized(x)["q"])


@pytest.mark.parametrize("name", EXPECTED)
def test_a_broken_example_gets_its_diagnosis(name):
    codes, line = DIAGNOSES[name]
    findings = run(f"{name}-broken")[1].trace.findings
    assert {each.code for each in findings} - {"unwritten"} == codes
    assert findings[0].line.text.strip().startswith(line)


@pytest.mark.parametrize("name", EXAMPLES)
def test_in_chinese_only_the_comments_change(name, english_afterwards):
    english = [line.partition("//") for line in EXAMPLES[name].code.splitlines()]
    ex.set_language("zh")
    chinese = [line.partition("//") for line in EXAMPLES[name].code.splitlines()]
    assert [line[:2] for line in chinese] == [line[:2] for line in english]
    assert all(CHINESE.search(comment) for _, slashes, comment in chinese if slashes)
    assert "/*" not in EXAMPLES[name].code
