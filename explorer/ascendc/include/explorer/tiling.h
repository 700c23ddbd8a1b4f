// Tiling data and tiling keys.
#pragma once

#include "bridge.h"

namespace AscendC::Sim {

// The function's own name says which struct it is, so that Python can fill that from a dict.
template <typename Struct>
Struct ReadTiling(const void* address)
{
    static_assert(sizeof(Struct) <= MAX_TRANSFER_BYTES, "tiling data is limited to 1 MiB");
    return Ask<Struct>("read_tiling", reinterpret_cast<int64_t>(address), sizeof(Struct), __PRETTY_FUNCTION__);
}

}  // namespace AscendC::Sim

// The build replaces EXPLORER_TILING_STRUCT with the struct that REGISTER_TILING_DEFAULT names,
// wherever that stands, or else with the one generated from `tiling_header`.
#define REGISTER_TILING_DEFAULT(...) EXPLORER_DEFAULT_TILING(__VA_ARGS__)
#define REGISTER_TILING_FOR_TILINGKEY(expression, ...)
#define REGISTER_NONE_TILING

#define GET_TILING_DATA_WITH_STRUCT(Struct, name, address) auto name = AscendC::Sim::ReadTiling<Struct>(address)
#define GET_TILING_DATA(name, address) GET_TILING_DATA_WITH_STRUCT(EXPLORER_TILING_STRUCT, name, address)
#define GET_TILING_DATA_MEMBER(Struct, member, name, address)  \
    auto name##Whole = AscendC::Sim::ReadTiling<Struct>(address); \
    auto& name = name##Whole.member
#define GET_TILING_DATA_PTR_WITH_STRUCT(Struct, name, address) \
    auto name##Whole = AscendC::Sim::ReadTiling<Struct>(address); \
    Struct* name = &name##Whole
#define __tiling_data_ptr__

// Asked as the kernel runs, so that one build serves every key, and a key with no branch is noticed.
#define TILING_KEY_IS(key) (AscendC::Sim::Ask<bool>("tiling_key_is", static_cast<uint64_t>(key)))
