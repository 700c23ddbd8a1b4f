"""A list of arrays as one argument, which the kernel opens with ListTensorDesc."""

import numpy as np

import explorer as ex

KERNEL = """
using namespace AscendC;
__global__ __vector__ void doubled(GM_ADDR xs, GM_ADDR ys, uint32_t extra)
{
    ListTensorDesc inputs(xs), outputs(ys);
    LocalTensor<float> tile(TPosition::VECCALC, 0, 64);
    for (uint32_t i = 0; i < inputs.GetSize(); ++i) {
        uint64_t shape[2];
        TensorDesc<float> desc;
        desc.SetShapeAddr(shape);
        inputs.GetDesc(desc, i);
        const uint32_t count = desc.GetShape(0) * desc.GetShape(desc.GetDim() - 1);
        GlobalTensor<float> y;
        y.SetGlobalBuffer(outputs.GetDataPtr<__gm__ float>(desc.GetIndex()));
        DataCopy(tile, desc.GetDataObj(), count);
        Muls(tile, tile, 2.f, count);
        DataCopy(y, tile, count);
    }
    inputs.GetDataPtr<float>(extra);
}
"""
XS = [np.arange(24, dtype="float32").reshape(3, 8), np.ones(16, "float32")]


def run(extra):
    ys = [ex.Output(x.shape, "float") for x in XS]
    return ex.load_kernel(KERNEL).run(XS, ys, extra, sync="auto", strict=False)


def test_each_tensor_has_its_shape_and_its_own_name():
    result = run(1)
    assert {name: y.tolist() for name, y in result.outputs.items()} == {
        f"ys{index}": (2 * x).tolist() for index, x in enumerate(XS)
    }
    assert result.trace.findings == []


def test_an_index_past_the_list_is_named():
    (finding,) = run(2).trace.findings
    assert (finding.code, finding.line.text) == ("bounds", "inputs.GetDataPtr<float>(extra);")
