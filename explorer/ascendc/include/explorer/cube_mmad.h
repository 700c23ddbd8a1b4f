// Mmad: L0C gets the product of L0A and L0B, added to zero, to a bias or to what it held.
#pragma once

#include "bridge.h"
#include "tensor.h"

namespace AscendC {

struct MmadParams {
    MmadParams() {}
    MmadParams(int64_t m, int64_t n, int64_t k, int64_t unitFlag, bool cmatrixSource, bool cmatrixInitVal)
        : m(m), n(n), k(k), unitFlag(unitFlag), cmatrixSource(cmatrixSource), cmatrixInitVal(cmatrixInitVal) {}
    MmadParams(int64_t m, int64_t n, int64_t k, bool isBias, int64_t fmOffset, bool enSsparse, bool enWinogradA,
               bool enWinogradB)
        : m(m), n(n), k(k), isBias(isBias), fmOffset(fmOffset), enSsparse(enSsparse), enWinogradA(enWinogradA),
          enWinogradB(enWinogradB) {}

    int32_t m = 0, n = 0, k = 0;
    int32_t unitFlag = 0;
    bool cmatrixSource = false;  // whether the sum starts from the Bias buffer, if not from zero
    bool cmatrixInitVal = true;  // whether it starts from zero
    bool kDirectionAlign = false;
    bool disableGemv = false;
    bool isBias = false;  // the older way to say that it starts from what dst held

    // The chips from A2 on ignore these.
    int32_t fmOffset = 0;
    bool enSsparse = false, enWinogradA = false, enWinogradB = false;

    Sim::FieldList<10> AsFields() const
    {
        return {{m, n, k, unitFlag, cmatrixSource, cmatrixInitVal, kDirectionAlign, disableGemv, isBias,
                 fmOffset || enSsparse || enWinogradA || enWinogradB}};
    }
};

template <typename T, typename U, typename S>
void Mmad(const LocalTensor<T>& dst, const LocalTensor<U>& fm, const LocalTensor<S>& filter, const MmadParams& params)
{
    Sim::Call("multiply", dst, fm, filter, nullptr, params.AsFields(), false);
}

template <typename T, typename U, typename S, typename V>
void Mmad(const LocalTensor<T>& dst, const LocalTensor<U>& fm, const LocalTensor<S>& filter,
          const LocalTensor<V>& bias, const MmadParams& params)
{
    Sim::Call("multiply", dst, fm, filter, bias, params.AsFields(), false);
}

template <typename T, typename U, typename S>
void MmadMx(const LocalTensor<T>& dst, const LocalTensor<U>& fm, const LocalTensor<S>& filter, const MmadParams& params)
{
    Sim::Call("multiply", dst, fm, filter, nullptr, params.AsFields(), true);
}

template <typename T, typename U, typename S, typename V>
void MmadMx(const LocalTensor<T>& dst, const LocalTensor<U>& fm, const LocalTensor<S>& filter,
            const LocalTensor<V>& bias, const MmadParams& params)
{
    Sim::Call("multiply", dst, fm, filter, bias, params.AsFields(), true);
}

enum class HF32Mode { ENABLE, DISABLE };
enum class HF32TransMode { NEAREST_ZERO, NEAREST_EVEN };

inline void SetHF32Mode(bool isOn)
{
    Sim::Call("set_hf32_mode", isOn);
}

inline void SetHF32Mode(HF32Mode mode)
{
    SetHF32Mode(mode == HF32Mode::ENABLE);
}

// This matters only with HF32 on, and such an Mmad is reported as not simulated.
inline void SetHF32TransMode(HF32TransMode) {}
inline void SetHF32TransMode(bool) {}

// These choose the order in which Mmad works out its fractals, which changes no result.
inline void SetMMRowMajor() {}
inline void SetMMColumnMajor() {}
inline void SetMMLayoutTransform(bool) {}

}  // namespace AscendC
