// A kernel's own output, and its assertions.
#pragma once

#include <cstdio>

#include "tensor.h"

namespace AscendC::Sim {

// AscendC's printf takes a half for %f, and a whole number of any width for %d or %ld.
template <typename T>
auto Printable(const T& value)
{
    if constexpr (SmallFloatType<T>) {
        return static_cast<double>(value);
    } else if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
        return static_cast<long long>(value);
    } else {
        return value;
    }
}

template <typename Tensor, typename T>
auto Printable(const Element<Tensor, T>& element)
{
    return Printable(static_cast<T>(element));
}

template <typename... Values>
int Print(const char* format, const Values&... values)
{
    AwaitReply();  // so that a run which an earlier call stops prints nothing after that call
    return std::printf(format, Printable(values)...);
}

template <typename... Values>
[[noreturn]] void FailAssertion(const char* condition, const char* format = "", const Values&... values)
{
    Print(format, values...);
    Call("assertion_failed", condition);
    AwaitReply();
    __builtin_trap();
}

}  // namespace AscendC::Sim

template <typename First, typename... Rest>
int printf(const char* format, const First& first, const Rest&... rest)
{
    return AscendC::Sim::Print(format, first, rest...);
}

template <typename... Values>
void PRINTF(const char* format, const Values&... values)
{
    AscendC::Sim::Print(format, values...);
}

namespace AscendC {

using ::printf;
using ::PRINTF;

template <typename Tensor>
void DumpTensor(const Tensor& tensor, uint32_t desc, uint32_t count, const ShapeInfo& shape = {})
{
    Sim::Call("dump_tensor", tensor, desc, count, Sim::Bytes{shape.shape, shape.shapeDim * sizeof(uint32_t)});
    std::fputs(static_cast<const char*>(Sim::AwaitReply()), stdout);
}

template <typename Tensor>
void DumpAccChkPoint(const Tensor& tensor, uint32_t desc, uint32_t offset, uint32_t count)
{
    DumpTensor(tensor[offset], desc, count);
}

[[noreturn]] inline void Trap()
{
    Sim::FailAssertion("");
}

}  // namespace AscendC

#define ascendc_assert(condition, ...) \
    ((condition) ? void() : AscendC::Sim::FailAssertion(#condition __VA_OPT__(, ) __VA_ARGS__))
#undef assert
#define assert(...) ascendc_assert(__VA_ARGS__)

// The vendor checks these only in its CPU build.
#define ASSERT(...)
#define ASCENDC_ASSERT(...)
#define ASCENDC_DEBUG_ASSERT(...)
#define KERNEL_LOG(...)
