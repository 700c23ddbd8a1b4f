// Matrix products, each of which takes another way through the cube. `form` picks one.
#include "kernel_operator.h"
#include "lib/matmul_intf.h"

using namespace AscendC;

constexpr int M = 24, N = 48, K = 40;
constexpr int ROWS = 32;  // M, rounded up to whole fractals
constexpr bool IS_A5 = __NPU_ARCH__ == 3510;

template <HardEvent EVENT>
__aicore__ inline void Order()
{
    SetFlag<EVENT>(EVENT_ID0);
    WaitFlag<EVENT>(EVENT_ID0);
}

template <typename T>
__aicore__ inline GlobalTensor<T> Global(GM_ADDR address)
{
    GlobalTensor<T> tensor;
    tensor.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(address));
    return tensor;
}

// x is [M, K] and w is [K, N], in half. In fractals they are 2 x 3 and 3 x 3.
struct Product {
    LocalTensor<half> x1{TPosition::A1, 0, ROWS * 48};
    LocalTensor<half> w1{TPosition::B1, 4096, 48 * N};
    LocalTensor<half> a{TPosition::A2, 0, ROWS * 48};
    LocalTensor<half> b{TPosition::B2, 0, 48 * N};
    LocalTensor<float> c{TPosition::CO1, 0, ROWS * N};

    __aicore__ inline void CopyIn(GM_ADDR x, GM_ADDR w)
    {
        DataCopy(x1, Global<half>(x), Nd2NzParams{1, M, K, 0, K, ROWS, 1, 0});
        DataCopy(w1, Global<half>(w), Nd2NzParams{1, K, N, 0, N, 48, 1, 0});
        Order<HardEvent::MTE2_MTE1>();
    }

    __aicore__ inline void Load()
    {
        if (IS_A5) {
            LoadData(a, x1, LoadData2DParamsV2{0, 0, 2, 3, 2, 2, false, 0});
            LoadData(b, w1, LoadData2DParamsV2{0, 0, 3, 3, 3, 3, true, 0});
        } else {
            for (int i = 0; i < 2; i++) {
                LoadData(a[i * 3 * 256], x1, LoadData2dParams(i, 3, 2, 0, 0, false, 0));
            }
            for (int i = 0; i < 3; i++) {
                LoadDataWithTranspose(b[i * 3 * 256], w1, LoadData2dTransposeParams(i, 3, 3, 0, 0));
            }
        }
    }

    __aicore__ inline void Load3D()
    {
        LoadData3DParamsV2<half> whole;
        whole.l1H = 1;
        whole.l1W = whole.mExtension = ROWS;
        whole.channelSize = whole.kExtension = 48;
        LoadData(a, x1, whole);

        const uint8_t noPadding[4] = {};
        SetFmatrix(1, 48, noPadding, FmatrixMode::FMATRIX_LEFT);
        LoadData3DParamsV2Pro packed;
        packed.channelSize = N;
        packed.extConfig = uint64_t{48} << 16 | N;
        LoadData(b, w1, packed);
    }

    __aicore__ inline LocalTensor<float> LoadBias(GM_ADDR extra)
    {
        LocalTensor<float> bias1(TPosition::C1, 16384, N);
        LocalTensor<float> bias(TPosition::C2, 0, N);
        DataCopy(bias1, Global<float>(extra), N);
        Order<HardEvent::MTE2_MTE1>();
        DataCopy(bias, bias1, DataCopyParams(1, IS_A5 ? 6 : 3, 0, 0));
        return bias;
    }

    __aicore__ inline LocalTensor<uint64_t> LoadWords(GM_ADDR extra)
    {
        LocalTensor<uint64_t> table(TPosition::C1, 16384, N);
        DataCopy(table, Global<uint64_t>(extra), N);
        Order<HardEvent::MTE2_FIX>();
        return table;
    }
};

enum Form {
    PLAIN, LOAD_3D, BIAS, BIAS_BY_FLAG, BIAS_FORGOTTEN, TWICE, TWICE_THE_OLD_WAY, SCALED, SCALED_BY_COLUMN, FRACTALS,
    BARE_COPY, BARE_COPY_BY_COLUMN, BARE_COPY_WITHOUT_SETUP, BATCH, BY_COLUMNS, FILLED, WRAPPED,
    TABLE_UNUSED, WIDE, WIDE_IN_FRACTALS, MX, LACKING,
};

__aicore__ inline void Multiply(Product& p, GM_ADDR extra, int form)
{
    const bool hasBias = form == BIAS || form == BIAS_BY_FLAG || form == BIAS_FORGOTTEN;
    const LocalTensor<float> bias = hasBias ? p.LoadBias(extra) : LocalTensor<float>();
    Order<HardEvent::MTE1_M>();
    if (form == BIAS || form == BIAS_FORGOTTEN) {
        Mmad(p.c, p.a, p.b, bias, MmadParams(M, N, K, 0, false, form == BIAS_FORGOTTEN));  // takes a bias
    } else {
        Mmad(p.c, p.a, p.b, {M, N, K, 0, hasBias, !hasBias});
    }
    if (form == TWICE || form == TWICE_THE_OLD_WAY) {
        PipeBarrier<PIPE_M>();
        const MmadParams old(M, N, K, true, 0, false, false, false);
        Mmad(p.c, p.a, p.b, form == TWICE ? MmadParams(M, N, K, 0, false, false) : old);
    }
    Order<HardEvent::M_FIX>();
}

__aicore__ inline void CopyOutBare(Product& p, GM_ADDR extra, GM_ADDR y, int form)
{
    const bool byColumn = form == BARE_COPY_BY_COLUMN;
    if (byColumn) {
        LocalTensor<uint64_t> words(TPosition::C2PIPE2GM, 0, N);
        DataCopy(words, p.LoadWords(extra), DataCopyParams(1, N * sizeof(uint64_t) / 128, 0, 0));
        SetFixPipeConfig(words);
        PipeBarrier<PIPE_FIX>();
    } else if (form == BARE_COPY) {
        SetFixpipePreQuantFlag(Global<uint64_t>(extra).GetValue(0));
    }
    SetFixpipeNz2ndFlag(1, 0, 0);
    const DataCopyCO12DstParams params(N, M, N, ROWS, byColumn ? VQF322B8_PRE : QF322B8_PRE, 1, false, true);
    DataCopy(Global<int8_t>(y), p.c, params);  // bare copy
}

__aicore__ inline void CopyOut(Product& p, GM_ADDR extra, GM_ADDR y, int form)
{
    FixpipeParamsV220 params(N, M, ROWS, N, false);
    if (form == SCALED) {
        params.quantPre = QuantMode_t::QF322B8_PRE;
        params.deqScalar = Global<uint64_t>(extra).GetValue(0);
        Fixpipe(Global<int8_t>(y), p.c, params);
    } else if (form == SCALED_BY_COLUMN) {
        params.quantPre = QuantMode_t::VQF322B8_PRE;
        Fixpipe(Global<int8_t>(y), p.c, p.LoadWords(extra), params);
    } else if (form == TABLE_UNUSED) {
        Fixpipe(Global<float>(y), p.c, p.LoadWords(extra), params);  // unused table
    } else if (form == FRACTALS) {
        params.dstStride = IS_A5 ? M * 16 : M * 16 * sizeof(float) / ONE_BLK_SIZE;
        Fixpipe<float, float, CFG_NZ>(Global<float>(y), p.c, params);
    } else if (form == BATCH) {
        const int apart = IS_A5 ? ROWS : ROWS / 16;
        Fixpipe(Global<float>(y), p.c, FixpipeParamsV220(16, M, ROWS, 16, false, NoQuant, 0, 3, apart, M * 16, 0));
#if __NPU_ARCH__ == 3510
    } else if (form == BY_COLUMNS) {
        FixpipeParamsC310<CO2Layout::COLUMN_MAJOR> byColumns(N, M, ROWS, M);
        byColumns.params = {1, 0, 0, 1};
        Fixpipe<float, float, CFG_COLUMN_MAJOR>(Global<float>(y), p.c, byColumns);
#endif
    } else {
        Fixpipe(Global<float>(y), p.c, params);
    }
}

__aicore__ inline void Floats(GM_ADDR x, GM_ADDR w, GM_ADDR extra, GM_ADDR y, int form)
{
    Product p;
    p.CopyIn(x, w);
    if (form == FILLED) {
        PipeBarrier<PIPE_MTE2>();
        InitConstValue(p.x1, InitConstValueParams<half>(1, ROWS, 0, 2));
        Order<HardEvent::MTE2_MTE1>();
    } else if (form == WRAPPED) {
        LoadData(p.a, p.x1, LoadData2DParams(0, 256, 1, 0, 0, false, 0));  // wraps
    }
    form == LOAD_3D ? p.Load3D() : p.Load();
    Multiply(p, extra, form);
    const bool isBare = form == BARE_COPY || form == BARE_COPY_BY_COLUMN || form == BARE_COPY_WITHOUT_SETUP;
    isBare ? CopyOutBare(p, extra, y, form) : CopyOut(p, extra, y, form);
}

// An int8 product of [16, 32] and [32, 528] through queues, with more scales than FBuffer holds.
__aicore__ inline void Wide(GM_ADDR x, GM_ADDR wTransposed, GM_ADDR scales, GM_ADDR y, bool inFractals)
{
    constexpr int COLUMNS = 528;
    TPipe pipe;
    TQue<TPosition::A1, 1> x1Queue;
    TQue<TPosition::B1, 1> w1Queue;
    TQue<TPosition::A2, 1> aQueue;
    TQue<TPosition::B2, 1> bQueue;
    TQue<TPosition::CO1, 1> cQueue;
    TBuf<TPosition::C1> tableBuffer;
    pipe.InitBuffer(x1Queue, 1, 512);
    pipe.InitBuffer(w1Queue, 1, 32 * COLUMNS);
    pipe.InitBuffer(aQueue, 1, 512);
    pipe.InitBuffer(bQueue, 1, 32 * COLUMNS);
    pipe.InitBuffer(cQueue, 1, 16 * COLUMNS * sizeof(int32_t));
    pipe.InitBuffer(tableBuffer, COLUMNS * sizeof(uint64_t));

    auto x1 = x1Queue.AllocTensor<int8_t>();
    auto w1 = w1Queue.AllocTensor<int8_t>();
    auto table = tableBuffer.Get<uint64_t>();
    DataCopy(table, Global<uint64_t>(scales), COLUMNS);
    DataCopy(x1, Global<int8_t>(x), 512);
    LoadData(w1, Global<int8_t>(wTransposed), LoadData2DParams(0, COLUMNS / 16, 1, 0, 0, false, 0));
    x1Queue.EnQue(x1);
    w1Queue.EnQue(w1);

    auto a = aQueue.AllocTensor<int8_t>();
    auto b = bQueue.AllocTensor<int8_t>();
    LoadData(a, x1Queue.DeQue<int8_t>(), LoadData2DParams(0, 1, 1, 0, 0, false, 0));
    LoadData(b, w1Queue.DeQue<int8_t>(), LoadData2DParams(0, COLUMNS / 16, 1, 0, 0, false, 0));
    aQueue.EnQue(a);
    bQueue.EnQue(b);
    x1Queue.FreeTensor(x1);
    w1Queue.FreeTensor(w1);

    auto c = cQueue.AllocTensor<int32_t>();
    Mmad(c, aQueue.DeQue<int8_t>(), bQueue.DeQue<int8_t>(), {16, COLUMNS, 32, 0, false, true});
    cQueue.EnQue(c);
    aQueue.FreeTensor(a);
    bQueue.FreeTensor(b);

    c = cQueue.DeQue<int32_t>();
    FixpipeParamsV220 params(COLUMNS, 16, 16, inFractals ? (IS_A5 ? 256 : 16) : COLUMNS, false);
    params.quantPre = QuantMode_t::VDEQF16;
    if (inFractals) {
        Fixpipe<half, int32_t, CFG_NZ>(Global<half>(y), c, table, params);
    } else {
        Fixpipe(Global<half>(y), c, table, params);
    }
    cQueue.FreeTensor(c);
}

// An MX product of [16, 64] and [64, 16]. x lies column by column, and the operands are not at address 0.
__aicore__ inline void Mx(GM_ADDR xTransposed, GM_ADDR wTransposed, GM_ADDR scales, GM_ADDR y)
{
#if __NPU_ARCH__ == 3510
    LocalTensor<fp8_e4m3fn_t> x1(TPosition::A1, 0, 1024), a(TPosition::A2, 2048, 1024);
    LocalTensor<fp8_e5m2_t> w1(TPosition::B1, 1024, 1024), b(TPosition::B2, 1024, 1024);
    LocalTensor<fp8_e8m0_t> scales1(TPosition::A1, 2048, 64);
    LocalTensor<float> c(TPosition::CO1, 0, 256);
    DataCopy(x1, Global<fp8_e4m3fn_t>(xTransposed), Dn2NzParams(1, 16, 64, 0, 16, 16, 1, 0));
    DataCopy(w1, Global<fp8_e5m2_t>(wTransposed), Nd2NzParams(1, 16, 64, 0, 64, 16, 1, 0));
    DataCopy(scales1, Global<fp8_e8m0_t>(scales), 64);
    Order<HardEvent::MTE2_MTE1>();
    const LoadData2DParamsV2 data(0, 0, 1, 2, 1, 1, false, 0);
    LoadData(a, x1, scales1, data, LoadData2DMxParams(0, 0, 1, 1, 1, 1));
    LoadData(b, w1, scales1, data, LoadData2DMxParams(1, 0, 1, 1, 1, 1));
    Order<HardEvent::MTE1_M>();
    MmadMx(c, a, b, MmadParams(16, 16, 64, 0, false, true));
    Order<HardEvent::M_FIX>();
    Fixpipe(Global<float>(y), c, FixpipeParamsArch3510<>(16, 16, 16, 16));
#endif
}

// Each case is legal, and is not simulated. Its comment is a word of the finding.
__aicore__ inline void Lacking(GM_ADDR x, int which)
{
    using Matrix = matmul::MatmulType<TPosition::GM, CubeFormat::ND, half>;
    Product p;
    matmul::Matmul<Matrix, Matrix, Matrix> library;
    TCubeTiling tiling;
    const auto gm = Global<half>(x);
    const auto floats = p.a.ReinterpretCast<float>();
    const uint8_t pads[4] = {1, 1, 1, 1}, noPads[4] = {};
    const auto window = [](const uint8_t* padList, int side) {
        return LoadData3DParamsV2<half>(padList, 4, 4, 16, 16, 16, 0, 0, 1, 1, side, side, 1, 1, false, false, 0);
    };
    switch (which) {
    case 0: return Mmad(p.c, p.a, p.b, MmadParams(M, N, K, 3, false, true));  // unitFlag
    case 1: return SetHF32Mode(true), Mmad(p.c, floats, floats, {M, N, 8, 0, false, true});  // HF32
    case 2: return Fixpipe(gm, p.c, FixpipeParamsV220(N, M, ROWS, N, false, F322F16, 0, 1, 0, 0, 3));  // unitFlag
    case 3: return Fixpipe(gm, p.c, FixpipeParamsV220(N, M, ROWS, N, false, QF322F16_PRE, 0, 1, 0, 0, 0));  // F16_PRE
    case 4: return Fixpipe(gm, p.c, FixpipeParams<float>(1, 1, 0, 0));  // FixpipeParams
    case 5: return LoadData(p.a, p.x1, window(pads, 1));  // padList
    case 6: return LoadData(p.a, p.x1, window(noPads, 3));  // filter
    case 7: return SetLoadDataRepeat({1, 2, 0}), LoadData(p.a, p.x1, window(noPads, 1));  // SetLoadDataRepeat
    case 8: return LoadDataWithTranspose(p.b, p.w1, LoadData2dTransposeParams(2, 2, 1, 0, 0, 1));  // addrMode
    case 9: return DataCopy(LocalTensor<float>(TPosition::C2, 0, 32), p.x1, DataCopyParams(1, 1, 0, 0));  // bias
    case 10: return DataCopy(p.x1.ReinterpretCast<int4b_t>(), Global<int4b_t>(x), Nd2NzParams());  // int4b_t
    case 11: return MmadWithSparse(p.c, p.a, p.b, MmadParams());  // MmadWithSparse
    case 12: return library.IterateAll<false>(gm);  // Matmul
    case 13: REGIST_MATMUL_OBJ(GetTPipePtr(), GetSysWorkSpacePtr(), library, &tiling);  // Matmul
    }
}

__global__ __cube__ void product(GM_ADDR x, GM_ADDR w, GM_ADDR extra, GM_ADDR y, int form)
{
    if (form >= LACKING) {
        Lacking(x, form - LACKING);
    } else if (form == MX) {
        Mx(x, w, extra, y);
    } else if (form >= WIDE) {
        Wide(x, w, extra, y, form == WIDE_IN_FRACTALS);
    } else {
        Floats(x, w, extra, y, form);
    }
}
