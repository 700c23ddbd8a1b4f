// Copies, atomics, caches and waits between cores that are declared but not simulated.
#pragma once

#include "params.h"
#include "tensor.h"
#include "unsimulated.h"

namespace AscendC {

// Copies by slices, or with several loops.
struct SliceInfo {
    uint32_t startIndex = 0, endIndex = ONE_BLK_SIZE - 1, stride = 0, burstLen = ONE_BLK_SIZE, shapeValue = 0;
};

template <typename Dst, typename Src>
void DataCopy(const Dst&, const Src&, const SliceInfo*, const SliceInfo*, uint32_t = 1)
{
    Sim::Unsimulated("DataCopy with SliceInfo");
}

struct NdDmaConfig {
    static constexpr uint16_t unsetPad = 0xFFFF;
    bool isNearestValueMode = false;
    uint16_t loopLpSize = unsetPad, loopRpSize = unsetPad;
    bool ascOptimize = false;
};

template <uint8_t dimensions>
struct MultiCopyLoopInfo {
    uint64_t loopSrcStride[dimensions] = {};
    uint32_t loopDstStride[dimensions] = {}, loopSize[dimensions] = {};
    uint8_t loopLpSize[dimensions] = {}, loopRpSize[dimensions] = {};
};

template <typename T, uint8_t dimensions>
struct MultiCopyParams {
    MultiCopyLoopInfo<dimensions> loopInfo;
    T constantValue;
};

using MultiCopyConfig = NdDmaConfig;
template <uint8_t dimensions> using NdDmaLoopInfo = MultiCopyLoopInfo<dimensions>;
template <typename T, uint8_t dimensions> using NdDmaParams = MultiCopyParams<T, dimensions>;
constexpr NdDmaConfig kDefaultNdDmaConfig, kDefaultMultiCopyConfig;

template <typename T, uint8_t dimensions, NdDmaConfig = kDefaultNdDmaConfig>
void DataCopy(const LocalTensor<T>&, const GlobalTensor<T>&, const MultiCopyParams<T, dimensions>&)
{
    Sim::Unsimulated("DataCopy with NdDmaParams");
}

enum class DataCopyMVType : uint8_t { UB_TO_OUT, OUT_TO_UB };

struct LoopModeParams {
    uint32_t loop1Size = 0, loop2Size = 0;
    uint64_t loop1SrcStride = 0, loop1DstStride = 0, loop2SrcStride = 0, loop2DstStride = 0;
};

EXPLORER_UNSIMULATED_WITH_MODE(NdDmaDci)
EXPLORER_UNSIMULATED_WITH_MODE(ResetLoopModePara)
EXPLORER_UNSIMULATED_WITH_MODE(SetLoopModePara)

// Atomics.
enum class AtomicDtype { ATOMIC_NONE, ATOMIC_F32, ATOMIC_F16, ATOMIC_S16, ATOMIC_S32, ATOMIC_S8, ATOMIC_BF16 };
enum class AtomicOp { ATOMIC_SUM };

EXPLORER_UNSIMULATED_WITH_MODE(GetStoreAtomicConfig)
EXPLORER_UNSIMULATED_WITH_MODE(SetStoreAtomicConfig)
EXPLORER_UNSIMULATED_ELEMENT(AtomicAdd)
EXPLORER_UNSIMULATED_ELEMENT(AtomicCas)
EXPLORER_UNSIMULATED_ELEMENT(AtomicExch)
EXPLORER_UNSIMULATED_ELEMENT(AtomicMax)
EXPLORER_UNSIMULATED_ELEMENT(AtomicMin)

// Waits between cores.
EXPLORER_UNSIMULATED_WITH_MODE(InitDetermineComputeWorkspace)
EXPLORER_UNSIMULATED_WITH_MODE(NotifyEvent)
EXPLORER_UNSIMULATED_WITH_MODE(NotifyNextBlock)
EXPLORER_UNSIMULATED_WITH_MODE(SetNextTaskStart)
EXPLORER_UNSIMULATED_WITH_MODE(WaitEvent)
EXPLORER_UNSIMULATED_WITH_MODE(WaitPreBlock)
EXPLORER_UNSIMULATED_WITH_MODE(WaitPreTaskEnd)

enum class PipeMode : uint8_t { SCALAR_MODE, MTE3_MODE };

template <PipeMode>
struct GroupBarrier {
    GroupBarrier(void*, uint32_t, uint32_t) { Sim::Unsimulated("GroupBarrier"); }

    void Arrive(uint32_t) {}
    void Wait(uint32_t) {}
};

// Other waits within a core.
using MutexID = uint8_t;
enum class MemDsbT { ALL, DDR, UB, SEQ };

struct Mutex {
    template <auto pipe> static void Lock(MutexID) { Sim::Unsimulated("Mutex::Lock"); }
    template <auto pipe> static void Unlock(MutexID) { Sim::Unsimulated("Mutex::Unlock"); }
};

EXPLORER_UNSIMULATED_RESULT(MutexID, AllocMutexID)
EXPLORER_UNSIMULATED_WITH_MODE(DataSyncBarrier)
EXPLORER_UNSIMULATED_WITH_MODE(ReleaseMutexID)

// The scalar unit's cache.
EXPLORER_UNSIMULATED(WriteGmByPassDCache)
EXPLORER_UNSIMULATED_ELEMENT(ReadGmByPassDCache)

// Control registers and counters.
enum class SaturationMode : uint8_t { FLOAT, FLOAT8, INT, CAST };
enum class OverrideStrategy : uint8_t { USE_API, USE_GLOBAL };
enum class SpecialPurposeReg { AR };

EXPLORER_UNSIMULATED_WITH_MODE(ClearSpr)
EXPLORER_UNSIMULATED_WITH_MODE(GetArchVersion)
EXPLORER_UNSIMULATED_WITH_MODE(ResetCtrlSpr)
EXPLORER_UNSIMULATED_WITH_MODE(SetCtrlSpr)
EXPLORER_UNSIMULATED_WITH_MODE(SetSaturationFlag)
EXPLORER_UNSIMULATED_WITH_MODE(SetSaturationStrategy)
EXPLORER_UNSIMULATED_RESULT(bool, GetSaturationFlag)
EXPLORER_UNSIMULATED_RESULT(uint32_t, GetRuntimeUBSize)
EXPLORER_UNSIMULATED_RESULT(int64_t, GetCtrlSpr)
EXPLORER_UNSIMULATED_RESULT(int64_t, GetICachePreloadStatus)
EXPLORER_UNSIMULATED_RESULT(int64_t, GetProgramCounter)
EXPLORER_UNSIMULATED_RESULT(int64_t, GetSpr)
EXPLORER_UNSIMULATED_RESULT(int64_t, GetSystemCycle)
EXPLORER_UNSIMULATED(GetUintDivMagicAndShift)

}  // namespace AscendC
