// The host's side of a program: device memory and streams. A launch is over by the time that it
// returns, so streams and events have nothing to do.
#pragma once

#include <cstdlib>
#include <cstring>

#include "../explorer/scalars.h"

using aclError = int;
using aclrtStream = void*;
using aclrtContext = void*;
using aclrtEvent = void*;
using aclFloat16 = uint16_t;

constexpr aclError ACL_SUCCESS = 0;
constexpr aclError ACL_ERROR_NONE = 0;
constexpr aclError ACL_ERROR_INVALID_PARAM = 100000;
constexpr aclError ACL_ERROR_BAD_ALLOC = 200000;
constexpr aclError ACL_ERROR_FAILURE = 500000;

enum aclrtMemMallocPolicy { ACL_MEM_MALLOC_HUGE_FIRST, ACL_MEM_MALLOC_HUGE_ONLY, ACL_MEM_MALLOC_NORMAL_ONLY };
enum aclrtRunMode { ACL_DEVICE, ACL_HOST };
enum aclrtMemcpyKind {
    ACL_MEMCPY_HOST_TO_HOST, ACL_MEMCPY_HOST_TO_DEVICE, ACL_MEMCPY_DEVICE_TO_HOST, ACL_MEMCPY_DEVICE_TO_DEVICE,
    ACL_MEMCPY_DEFAULT,
};

namespace AscendC::Sim {

// In runtime/device_memory.cpp. Either end may be the host's or the device's.
bool CopyMemory(void* target, size_t targetBytes, const void* source, size_t bytes, int kind);

inline aclError GiveHandle(void** handle)
{
    *handle = handle;
    return ACL_SUCCESS;
}

}  // namespace AscendC::Sim

inline aclError aclInit(const char*) { return ACL_SUCCESS; }
inline aclError aclFinalize() { return ACL_SUCCESS; }
inline aclError aclrtSetDevice(int32_t) { return ACL_SUCCESS; }
inline aclError aclrtResetDevice(int32_t) { return ACL_SUCCESS; }
inline aclError aclrtGetDevice(int32_t* device) { return *device = 0, ACL_SUCCESS; }
inline aclError aclrtGetDeviceCount(uint32_t* count) { return *count = 1, ACL_SUCCESS; }
inline aclError aclrtGetRunMode(aclrtRunMode* mode) { return *mode = ACL_HOST, ACL_SUCCESS; }
inline aclError aclrtCreateContext(aclrtContext* context, int32_t) { return AscendC::Sim::GiveHandle(context); }
inline aclError aclrtSetCurrentContext(aclrtContext) { return ACL_SUCCESS; }
inline aclError aclrtDestroyContext(aclrtContext) { return ACL_SUCCESS; }
inline aclError aclrtCreateStream(aclrtStream* stream) { return AscendC::Sim::GiveHandle(stream); }
inline aclError aclrtDestroyStream(aclrtStream) { return ACL_SUCCESS; }
inline aclError aclrtSynchronizeStream(aclrtStream) { return ACL_SUCCESS; }
inline aclError aclrtSynchronizeStreamWithTimeout(aclrtStream, int32_t) { return ACL_SUCCESS; }
inline aclError aclrtSynchronizeDevice() { return ACL_SUCCESS; }
inline aclError aclrtCreateEvent(aclrtEvent* event) { return AscendC::Sim::GiveHandle(event); }
inline aclError aclrtRecordEvent(aclrtEvent, aclrtStream) { return ACL_SUCCESS; }
inline aclError aclrtSynchronizeEvent(aclrtEvent) { return ACL_SUCCESS; }
inline aclError aclrtStreamWaitEvent(aclrtStream, aclrtEvent) { return ACL_SUCCESS; }
inline aclError aclrtDestroyEvent(aclrtEvent) { return ACL_SUCCESS; }
inline const char* aclGetRecentErrMsg() { return nullptr; }

inline aclError aclrtEventElapsedTime(float* milliseconds, aclrtEvent, aclrtEvent)
{
    *milliseconds = 0;
    AscendC::Sim::Call("no_time");
    return ACL_SUCCESS;
}

inline aclError aclrtMallocHost(void** pointer, size_t bytes)
{
    *pointer = std::calloc(bytes, 1);
    return *pointer ? ACL_SUCCESS : ACL_ERROR_BAD_ALLOC;
}

inline aclError aclrtFreeHost(void* pointer)
{
    std::free(pointer);
    return ACL_SUCCESS;
}

inline aclError aclrtMalloc(void** pointer, size_t bytes, aclrtMemMallocPolicy)
{
    *pointer = AscendC::Sim::Ask<void*>("device_malloc", bytes);
    return *pointer ? ACL_SUCCESS : ACL_ERROR_BAD_ALLOC;
}

inline aclError aclrtFree(void* pointer)
{
    return AscendC::Sim::Ask<bool>("device_free", pointer) ? ACL_SUCCESS : ACL_ERROR_INVALID_PARAM;
}

inline aclError aclrtMemcpy(void* target, size_t targetBytes, const void* source, size_t bytes, aclrtMemcpyKind kind)
{
    return AscendC::Sim::CopyMemory(target, targetBytes, source, bytes, kind) ? ACL_SUCCESS : ACL_ERROR_INVALID_PARAM;
}

inline aclError aclrtMemcpyAsync(void* target, size_t targetBytes, const void* source, size_t bytes,
                                 aclrtMemcpyKind kind, aclrtStream)
{
    return aclrtMemcpy(target, targetBytes, source, bytes, kind);
}

inline aclError aclrtMemset(void* target, size_t targetBytes, int32_t value, size_t bytes)
{
    void* source = std::malloc(bytes + 1);
    if (!source) {
        return ACL_ERROR_BAD_ALLOC;
    }
    const aclError result = aclrtMemcpy(target, targetBytes, std::memset(source, value, bytes), bytes, ACL_MEMCPY_DEFAULT);
    std::free(source);
    return result;
}

inline aclError aclrtMemsetAsync(void* target, size_t targetBytes, int32_t value, size_t bytes, aclrtStream)
{
    return aclrtMemset(target, targetBytes, value, bytes);
}

inline float aclFloat16ToFloat(aclFloat16 bits) { return __builtin_bit_cast(half, bits); }
inline aclFloat16 aclFloatToFloat16(float value) { return half(value).bits; }
