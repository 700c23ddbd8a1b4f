// Waits between cores, and the calls about the GM that they share.
#pragma once

#include "bridge.h"
#include "sync.h"
#include "tensor.h"

namespace AscendC {
namespace Sim {

// Lets the other cores run, until the simulator says that this one may go on. In runtime/cores.cpp.
void Suspend();

inline void SuspendIfWaiting()
{
    if (Ask<int64_t>("is_waiting")) {
        Suspend();
    }
}

}  // namespace Sim

struct SyncAllConfig {
    pipe_t triggerPipe, waitPipe;
};

constexpr SyncAllConfig DEFAULT_SYNC_ALL_CONFIG = {PIPE_ALL, PIPE_ALL};

template <bool IS_AIV_ONLY = true, SyncAllConfig = DEFAULT_SYNC_ALL_CONFIG>
void SyncAll()
{
    Sim::Call("hardware_sync_all", IS_AIV_ONLY);
    Sim::SuspendIfWaiting();
}

template <bool IS_AIV_ONLY = true>
void SyncAll(const GlobalTensor<int32_t>& gmWorkspace, const LocalTensor<int32_t>& ubWorkspace, int32_t usedCores = 0)
{
    Sim::Call("sync_all", gmWorkspace, ubWorkspace, usedCores);
    Sim::SuspendIfWaiting();
}

template <uint8_t MODE, pipe_t PIPE>
void CrossCoreSetFlag(uint16_t flagId)
{
    Sim::Call("cross_core_set_flag", MODE, Sim::PipeName(PIPE), flagId);
}

template <uint8_t MODE = 0, pipe_t = PIPE_S>
void CrossCoreWaitFlag(uint16_t flagId)
{
    Sim::Call("cross_core_wait_flag", flagId, MODE);
    Sim::SuspendIfWaiting();
}

template <bool IS_AIV_ONLY = true>
void IBSet(const GlobalTensor<int32_t>& gmWorkspace, const LocalTensor<int32_t>& ubWorkspace, int32_t blockIdx,
           int32_t eventID)
{
    Sim::Call("ib_set", gmWorkspace, ubWorkspace, blockIdx, eventID, IS_AIV_ONLY);
    Sim::SuspendIfWaiting();
}

template <bool IS_AIV_ONLY = true>
void IBWait(const GlobalTensor<int32_t>& gmWorkspace, const LocalTensor<int32_t>& ubWorkspace, int32_t blockIdx,
            int32_t eventID)
{
    Sim::Call("ib_wait", gmWorkspace, ubWorkspace, blockIdx, eventID, IS_AIV_ONLY);
    Sim::SuspendIfWaiting();
}

template <typename T> void SetAtomicAdd() { Sim::Call("set_atomic_add", Sim::TYPE_NAME<T>); }
template <typename T> void SetAtomicMax() { Sim::Call("set_atomic_max", Sim::TYPE_NAME<T>); }
template <typename T> void SetAtomicMin() { Sim::Call("set_atomic_min", Sim::TYPE_NAME<T>); }
template <typename T> void SetAtomicType() { Sim::Call("set_atomic_type", Sim::TYPE_NAME<T>); }
inline void SetAtomicNone() { Sim::Call("set_atomic_none"); }
inline void DisableDmaAtomic() { Sim::Call("set_atomic_none"); }

template <typename T>
void InitOutput(GlobalTensor<T> dst, uint32_t size, std::type_identity_t<T> value = 0)
{
    Sim::Call("fill_output", dst, size, Sim::Value(value));
}

template <typename T>
void InitGlobalMemory(const GlobalTensor<T>& dst, uint64_t size, std::type_identity_t<T> value)
{
    Sim::Call("fill_global_memory", dst, size, Sim::Value(value));
}

template <typename T>
void Fill(const GlobalTensor<T>& dst, uint64_t size, std::type_identity_t<T> value)
{
    InitGlobalMemory(dst, size, value);
}

enum class CacheLine : uint64_t { SINGLE_CACHE_LINE, ENTIRE_DATA_CACHE };
enum class DcciDst : uint64_t { CACHELINE_ALL, CACHELINE_UB, CACHELINE_OUT, CACHELINE_ATOMIC };

template <typename T, CacheLine EXTENT, DcciDst = DcciDst::CACHELINE_OUT>
void DataCacheCleanAndInvalid(const GlobalTensor<T>& dst)
{
    if constexpr (EXTENT == CacheLine::ENTIRE_DATA_CACHE) {
        Sim::Call("clean_entire_cache");  // The tensor plays no part, and often has no memory.
    } else {
        Sim::Call("data_cache_clean_and_invalid", dst);
    }
}

template <typename T, CacheLine, DcciDst>
void DataCacheCleanAndInvalid(const LocalTensor<T>& dst)
{
    Sim::Call("data_cache_clean_and_invalid", dst);
}

}  // namespace AscendC
