"""`ex.usage` on TQue, TBuf and TBufPool. The figures are worked out by hand."""

import numpy as np

import explorer as ex
from tests.test_usage import figures

KERNEL = """
using namespace AscendC;
extern "C" __global__ __aicore__ void kernel(GM_ADDR gamma) {
    GlobalTensor<float> gammaGm;
    gammaGm.SetGlobalBuffer((__gm__ float*)gamma);
    TPipe pipe;
    TQue<TPosition::VECIN, 1> inQueueGamma;
    TBuf<> workBuf, early, late;
    TBufPool<TPosition::VECCALC> pool;
    pipe.InitBuffer(inQueueGamma, 2, 1024);
    pipe.InitBuffer(workBuf, 512);
    pipe.InitBufPool(pool, 256);
    LocalTensor<float> loaded = inQueueGamma.AllocTensor<float>();
    DataCopy(loaded, gammaGm, 16);
    inQueueGamma.EnQue(loaded);
    LocalTensor<float> weights = inQueueGamma.DeQue<float>();
    LocalTensor<float> upper = workBuf.GetWithOffset<float>(64, 256);
    Muls(upper, weights, 2.0f, 8);
    inQueueGamma.FreeTensor(weights);
    pool.InitBuffer(early, 256);
    Duplicate(early.Get<float>(), 0.0f, 64);
    pool.Reset();
    pool.InitBuffer(late, 128);
    Duplicate(late.Get<float>(), 0.0f, 8);
}
"""


def test_rows_are_queues_and_buffers_and_answer_to_their_variables(tmp_path):
    run = ex.load_kernel(KERNEL).run(np.ones(16, "float32"))
    for source in (run, ex.load(ex.save(run, tmp_path / "a.trace"))):
        usage = ex.usage(source)
        assert {name: figures(use) for name, use in usage.items()} == {
            "inQueueGamma": (2048, 32, 64, 1984),
            "workBuf": (512, 0, 32, 480),
            "early": (256, 0, 256, 0),
            "late": (128, 0, 32, 96),
        }
        assert usage["gamma"] is usage["weights"] is usage["inQueueGamma"]
        assert usage["workBuf"].variables == ("upper",)
        assert "0 to 255 and 288 to 511" in repr(usage["upper"])
        assert usage.untouched_bytes == 1984 + 480
