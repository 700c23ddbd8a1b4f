// Calls that can change no byte here, so that doing nothing is their whole simulation.
#pragma once

#include <cstdint>

namespace AscendC {

// These change only how long a kernel takes, or what a profiler records.
template <typename... Arguments> void DataCachePreload(const Arguments&...) {}
inline void ICachePreLoad(int64_t) {}
inline void MetricsProfStart() {}
inline void MetricsProfStop() {}
template <int = 1> void Nop() {}

}  // namespace AscendC

#define PRELOAD(length) AscendC::ICachePreLoad(length)

// These switch on features of the vendor's build. Printing is always on here, and runs are repeatable.
#define ENABLE_PRINTF()
#define ENABLE_ASSERT()
#define ENABLE_DETERMINISTIC()
