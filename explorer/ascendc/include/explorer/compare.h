// Compare and Compares make a bit for each lane, and Select chooses by such bits.
#pragma once

#include "mask.h"
#include "tensor.h"

namespace AscendC {

enum class CMPMODE : uint8_t { LT, GT, EQ, LE, GE, NE };
enum class SELMODE : uint8_t { VSEL_CMPMASK_SPR, VSEL_TENSOR_SCALAR_MODE, VSEL_TENSOR_TENSOR_MODE };

namespace Sim {

constexpr const char* ModeName(CMPMODE mode)
{
    constexpr const char* NAMES[] = {"LT", "GT", "EQ", "LE", "GE", "NE"};
    return NAMES[static_cast<int>(mode)];
}

}  // namespace Sim

template <typename T, typename U>
void Compare(const LocalTensor<U>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1, CMPMODE cmpMode,
             uint32_t count)
{
    Sim::Call("vector", "compare", dst, src0, src1, Sim::ModeName(cmpMode), count);
}

template <typename T, typename U, bool isSetMask = true, Sim::MaskType Mask, typename Repeat>
void Compare(const LocalTensor<U>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1, CMPMODE cmpMode,
             Mask mask, Repeat repeatTime, const BinaryRepeatParams& repeatParams)
{
    Sim::CallWithRepeats<isSetMask>(
        "compare", mask, repeatTime, repeatParams.AsFields(), dst, src0, src1, Sim::ModeName(cmpMode));
}

#define EXPLORER_COMPARE_SCALAR(Name)                                                                        \
    template <typename T, typename U>                                                                        \
    void Name(const LocalTensor<U>& dst, const LocalTensor<T>& src0, const PrimT<T> scalar, CMPMODE cmpMode, \
              uint32_t count)                                                                                \
    {                                                                                                        \
        Sim::Call("vector", "compares", dst, src0, Sim::Value(scalar), Sim::ModeName(cmpMode), count);       \
    }                                                                                                        \
    template <typename T, typename U, bool isSetMask = true, Sim::MaskType Mask, typename Repeat>            \
    void Name(const LocalTensor<U>& dst, const LocalTensor<T>& src0, const PrimT<T> scalar, CMPMODE cmpMode, \
              Mask mask, Repeat repeatTime, const UnaryRepeatParams& repeatParams)                           \
    {                                                                                                        \
        Sim::CallWithRepeats<isSetMask>("compares", mask, repeatTime, repeatParams.AsFields(), dst, src0,    \
                                        Sim::Value(scalar), Sim::ModeName(cmpMode));                         \
    }

EXPLORER_COMPARE_SCALAR(Compares)
EXPLORER_COMPARE_SCALAR(CompareScalar)

template <typename T, typename U>
void Select(const LocalTensor<T>& dst, const LocalTensor<U>& selMask, const LocalTensor<T>& src0,
            const LocalTensor<T>& src1, SELMODE selMode, uint32_t count)
{
    Sim::Call("vector", "select", dst, selMask, src0, src1, selMode, count);
}

template <typename T, typename U>
void Select(const LocalTensor<T>& dst, const LocalTensor<U>& selMask, const LocalTensor<T>& src0, PrimT<T> src1,
            SELMODE selMode, uint32_t count)
{
    Sim::Call("vector", "select", dst, selMask, src0, Sim::Value(src1), selMode, count);
}

template <typename T, typename U, bool isSetMask = true, Sim::MaskType Mask, typename Repeat>
void Select(const LocalTensor<T>& dst, const LocalTensor<U>& selMask, const LocalTensor<T>& src0,
            const LocalTensor<T>& src1, SELMODE selMode, Mask mask, Repeat repeatTime,
            const BinaryRepeatParams& repeatParams)
{
    Sim::CallWithRepeats<isSetMask>(
        "select", mask, repeatTime, repeatParams.AsFields(), dst, selMask, src0, src1, selMode);
}

template <typename T, typename U, bool isSetMask = true, Sim::MaskType Mask, typename Repeat>
void Select(const LocalTensor<T>& dst, const LocalTensor<U>& selMask, const LocalTensor<T>& src0, PrimT<T> src1,
            SELMODE selMode, Mask mask, Repeat repeatTime, const BinaryRepeatParams& repeatParams)
{
    Sim::CallWithRepeats<isSetMask>(
        "select", mask, repeatTime, repeatParams.AsFields(), dst, selMask, src0, Sim::Value(src1), selMode);
}

}  // namespace AscendC
