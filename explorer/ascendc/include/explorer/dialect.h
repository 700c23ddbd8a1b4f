// What the vendor's compiler has built in: its keywords, and functions that need no #include.
// `__global__`, `__vector__`, `__cube__` and `__mix__` are not here, since the build reads them.
#pragma once

#include "scalars.h"

// Where a function runs. The host has one kind of processor.
#define __aicore__
#define __host__
#define __host_aicore__
#define __simd_vf__
#define __simd_callee__
#define __simt_vf__
#define __simt_callee__
#define __no_simd_vf_fusion__
#define __launch_bounds__(...)
#define LAUNCH_BOUND(...)
#define __schedmode__(...)
#define __forceinline__ inline
#define __in_pipe__(...)
#define __out_pipe__(...)
#define __inout_pipe__(...)
#define __sync_alias__
#define __sync_noalias__

// Where a pointer points. The host has one address space.
#define __gm__
#define __ubuf__
#define __local_mem__
#define __cbuf__
#define __ca__
#define __cb__
#define __cc__
#define __fbuf__
#define __ssbuf__
#define GM_ADDR __gm__ uint8_t*
#define UB_ADDR __ubuf__ uint8_t*

// Each core runs in a thread of its own.
#define __BLOCK_LOCAL__ thread_local

#define __bf16 bfloat16_t
#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)

// These take parameter packs so that any other function of the same name, whether the program's
// own or the standard library's, is the better match.
template <AscendC::Sim::NumberType... Pair>
    requires(sizeof...(Pair) == 2)
constexpr auto min(Pair... pair)
{
    return [](auto a, auto b) -> decltype(a + b) {
        return b < a ? decltype(a + b)(b) : decltype(a + b)(a);
    }(pair...);
}

template <AscendC::Sim::NumberType... Pair>
    requires(sizeof...(Pair) == 2)
constexpr auto max(Pair... pair)
{
    return [](auto a, auto b) -> decltype(a + b) {
        return a < b ? decltype(a + b)(b) : decltype(a + b)(a);
    }(pair...);
}

template <AscendC::Sim::NumberType... One>
    requires(sizeof...(One) == 1)
constexpr auto abs(One... number)
{
    return ((number <= 0 ? One(0) - number : One(0) + number), ...);
}

template <AscendC::Sim::NumberType... One>
    requires(sizeof...(One) == 1)
auto sqrt(One... number)
{
    return (static_cast<decltype(number + 0.0f)>(__builtin_sqrt(number)), ...);
}
