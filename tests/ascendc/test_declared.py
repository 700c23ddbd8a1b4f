"""Calls that are only declared, the headers that kernels include, and the page that lists them."""

import re

import pytest

import explorer as ex
from tools import ascendc_table

EVERY_HEADER = "".join(
    f'#include "{path.relative_to(ascendc_table.HEADERS)}"\n'
    for path in sorted(ascendc_table.HEADERS.rglob("*.h"))
)
KERNEL = """
using namespace AscendC;
__global__ __vector__ void declared(GM_ADDR x, bool runs)
{{
    GlobalTensor<float> g;
    g.SetGlobalBuffer((__gm__ float*)x);
    LocalTensor<float> a(TPosition::VECCALC, 0, 64);
    uint32_t shape[] = {{8, 8}};
    if (!runs) return;
#line 1
{calls}
}}
"""
# What a finding names, and a call as kernels write it.
CALLS = {
    "Compare into the mask register": "Compare(a, a, CMPMODE::LT, 64, {1, 1, 1, 8, 8, 8})",
    "Broadcast in A5's forms": "BroadcastTiling t; Broadcast<float>(a, a, shape, shape, &t)",
    "AscendQuant in A5's forms": "static constexpr AscendQuantConfig C{true, -1};"
    "AscendQuant<int8_t, float, float, false, C, AscendQuantPolicy::PER_TOKEN>"
    "(a.ReinterpretCast<int8_t>(), a, a, a, AscendQuantParam{1, 32, 32})",
    "A reduction by a pattern other than AR and RA": "ReduceSum<float, Pattern::Reduce::ARA>"
    "(a, a, shape, true)",
    "Cos": "void (*op)(const LocalTensor<float>&, const LocalTensor<float>&, uint32_t) = Cos;"
    "op(a, a, 8)",
    "Ceil of a tensor": "Ceil(a, a, Ceil(60, 8))",
    "SetStoreAtomicConfig": "SetStoreAtomicConfig<AtomicDtype::ATOMIC_F32, AtomicOp::ATOMIC_SUM>()",
    "WaitPreTaskEnd": "WaitPreTaskEnd()",
    "DataCopy with SliceInfo": "SliceInfo slices[] = {{0, 7, 0, 1, 8}};"
    "DataCopy(a, g, slices, slices)",
    "DataCopyPad<PaddingMode::Compact>": "DataCopyPad<float, PaddingMode::Compact>"
    "(g, a, {1, 4, 0, 0, 0})",
    "Cast with the round mode HYBRID": "Cast(a, a, RoundMode::CAST_HYBRID, 8)",
    "vector_dup": "vector_dup((__ubuf__ float*)nullptr, half(1), 1, 1, 1, 8, 8)",
    "__VEC_SCOPE__": "using namespace MicroAPI; __VEC_SCOPE__ { RegTensor<float> r; uint32_t n = 8;"
    "while (n) { MaskReg m = UpdateMask<float>(n); Add(r, r, r, m); Select(r, r, r, m); } }",
    "Muls with its scalar first, or in a tensor": "Muls(a, 2.f, a, 8)",
}


def kernel_of(calls, headers=""):
    lines = "\n".join(f"{{ {call}; }}" for call in calls)
    return ex.load_kernel(headers + KERNEL.format(calls=lines))


def named_by_line(kernel):
    run = kernel.run(ex.Output(64, "float"), True, arch="A5", strict=False)
    found = [each for each in run.findings if each.code == "unsimulated"]
    return [(each.line.number, each.message.partition(" is not simulated")[0]) for each in found]


def test_a_declared_call_is_a_finding_at_its_line_only_if_it_runs(compiler):
    kernel = kernel_of(CALLS.values())
    assert named_by_line(kernel) == list(enumerate(CALLS, 1))
    idle = kernel.run(ex.Output(64, "float"), False, arch="A5")
    assert "unsimulated" not in [each.code for each in idle.findings]


def test_every_header_can_be_included_and_each_listed_library_call_says_its_name(compiler):
    library = ascendc_table.names_by_group(is_simulated=False)["[High-level library](library.md)"]
    names = sorted(library - {"AdjustSoftMaxRes"})  # which needs template arguments
    kernel = kernel_of([f"{name}(a, a, a, a)" for name in names], EVERY_HEADER)
    assert named_by_line(kernel) == list(enumerate(names, 1))


def test_operands_of_two_types_are_the_kernels_fault_and_not_the_simulators():
    with pytest.raises(ex.CompileError, match="Add") as caught:
        kernel_of(["Add(a, a, a.ReinterpretCast<half>(), 8)"])
    assert caught.value.line == 1


def test_the_page_of_supported_calls_is_current():
    page = ascendc_table.PAGE.read_text("utf-8")
    assert page == ascendc_table.page(), "Run python -m tools.ascendc_table."
    simulated, declared = (set(re.findall(r"`(\w+)`", part)) for part in page.split("## Declared"))
    assert {each.name for each in ascendc_table.DEFINITIONS.values() if each.types} <= simulated
    assert {"DataCopy", "DataCopyPad", "Fixpipe", "clz"} <= simulated
    assert {"Sort", "SoftMax", "vector_dup"} <= declared - simulated


HOST_TILING = """
#include <cstdio>
#include "tiling/tiling_api.h"
BEGIN_TILING_DATA_DEF(Inner) TILING_DATA_FIELD_DEF(uint8_t, last); END_TILING_DATA_DEF;
BEGIN_TILING_DATA_DEF(Tiling)
    TILING_DATA_FIELD_DEF(uint8_t, first);
    TILING_DATA_FIELD_DEF_ARR(uint16_t, 2, pair);
    TILING_DATA_FIELD_DEF_STRUCT(Inner, inner);
END_TILING_DATA_DEF;
int main()
{
    Tiling tiling;
    uint16_t pair[] = {2, 3};
    uint8_t bytes[16];
    tiling.set_first(1), tiling.set_pair(pair), tiling.inner.set_last(4);
    tiling.SaveToBuffer(bytes, sizeof(bytes));
    printf("%zu %d %d %d %d", tiling.GetDataSize(), bytes[0], bytes[2], bytes[4], bytes[8]);
}
"""


def test_host_code_lays_out_tiling_data_with_nested_structs_on_8_bytes():
    assert ex.run_program(HOST_TILING).stdout == "16 1 2 3 4"
