"""Any text is a program, a kernel or bare statements, and the statements get tensors."""

import numpy as np
import pytest

import explorer as ex
from explorer.ascendc.snippet import kind_of, provided_tensors, run_statements
from explorer.ascendc.source import Source


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("__global__ __aicore__ void k() {}\nint main() {}", "program"),
        ("// int main() {}\n__global__ __aicore__ void k() {}", "kernel"),
        ('/* __global__ void k() {} */ printf("int main() {");', "statements"),
    ],
)
def test_the_kind_of_a_text(text, kind):
    assert kind_of(text) == kind


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Add(dstLocal, src0Local[8], src1Local, 8);", ["dstLocal", "src0Local", "src1Local"]),
        ("p.dstStride = 1; p.src = 2; // dst", []),
        ("LocalTensor<half> dst = buffer.Get<half>(); Abs(dst, src, 8);", ["src"]),
        ("for (int x = 0; x < 2; x++) if (x > 0) Abs(z, y, 8); else z.SetValue(0, 1);", ["z", "y"]),
    ],
)
def test_only_tensors_that_are_used_and_not_declared_are_provided(text, names):
    assert list(provided_tensors(text)) == names


def test_statements_that_speak_of_half_get_half():
    assert provided_tensors("Muls(dst, src, half(2), 8);")["src"].dtype == "float16"
    assert provided_tensors("Muls(dst, src, 2.f, 8); // half")["src"].dtype == "float32"


def test_one_call_is_the_whole_trace(compiler):
    run = run_statements("Brcb(dst, src, 2, {1, 8});")
    (brcb,) = [each for each in run.trace.instructions if each.moves]
    assert (brcb.line.number, brcb.line.text, brcb.callers) == (1, "Brcb(dst, src, 2, {1, 8});", ())
    assert run.trace.tensor("dst").numpy()[:128].tolist() == np.arange(1, 17).repeat(8).tolist()
    assert run.trace.findings == []


TEXT = """#include <algorithm>
using namespace AscendC;
// 搬入
DataCopy(tile, xGm, std::max(count, 8));
Muls(tile, tile, half(factor), count);
SetFlag<HardEvent::V_MTE3>(EVENT_ID0);
WaitFlag<HardEvent::V_MTE3>(EVENT_ID0);
DataCopy(outGm, tile, count);
printf("%d values", count);  // a last line with no end"""


def test_given_tensors_and_numbers_and_the_users_own_lines():
    x = np.arange(16, dtype="float16")
    variables = {"xGm": x, "tile": ex.Output(16, "half"), "outGm": ex.Output(16, "half")}
    variables |= {"count": 16, "factor": 0.5, "unused": object()}
    run = run_statements(Source("In[3]", TEXT), variables=variables, strict=False)
    assert run.outputs["outGm"].tolist() == (x / 2).tolist()
    assert run.stdout == "16 values"
    assert run.trace.sources == {"In[3]": TEXT}
    (race,) = run.trace.findings
    assert (race.code, *race.line) == ("hazard", "In[3]", 5, TEXT.splitlines()[4])


@pytest.mark.parametrize("last", ["Brcb(dts, src, 2, {1, 8});", "Brcb(dst, src, 2, {1, 8}"])
def test_a_compile_error_is_at_the_users_line(last):
    with pytest.raises(ex.CompileError) as raised:
        run_statements(f"// first\n{last}\n")
    assert (raised.value.file, raised.value.line) == ("kernel.cpp", 2)
    assert ("are provided" in raised.value.hint) == ("dts" in last)


def test_statements_can_allocate_from_the_pipe_without_meeting_the_provided_tensors():
    text = "TBuf<> buffer;\npipe.InitBuffer(buffer, 32);\nauto own = buffer.Get<float>();\n"
    trace = run_statements(text + "Adds(own, src, 10.f, 8);\nAdd(dst, own, src, 8);").trace
    assert trace.tensor("dst").numpy()[:2].tolist() == [12, 14]
    assert trace.findings == []
    assert [each.line[:2] for each in trace.instructions] == [("kernel.cpp", n) for n in (4, 5, 6)]


def test_functions_without_a_kernel_are_refused_with_the_reason():
    with pytest.raises(ex.ExplorerError, match="no __global__"):
        run_statements("class K {\n__aicore__ inline void Init() {}\n};")
