// EXTERN_IMPL_BUFPOOL, with which a kernel writes its own TBufPool and chooses each buffer's address.
#pragma once

#include "pipe.h"

namespace AscendC::Sim {

class OwnPool : public Pool {
public:
    constexpr OwnPool() : Pool(-1) {}
    ~OwnPool() { Call("end_pool", handle); }

    int64_t Handle() const { return handle; }

    uint8_t buffersInUse = 0;
};

}  // namespace AscendC::Sim

#define EXTERN_IMPL_BUFPOOL(Class, POSITION, BUFFER_IDS)                                                 \
public:                                                                                                  \
    static constexpr AscendC::TPosition poolPos = POSITION;                                              \
    AscendC::Sim::OwnPool simulatedPool;                                                                 \
    operator AscendC::Sim::Pool&() { return simulatedPool; }                                             \
    void Init() { SetCurBufSize(0); }                                                                    \
    void Reset() { simulatedPool.Reset(), Init(); }                                                      \
    AscendC::TBufHandle GetBufHandle(uint8_t) { return nullptr; }                                        \
    uint8_t GetCurBufSize() { return simulatedPool.buffersInUse; }                                       \
    void SetCurBufSize(uint8_t count) { simulatedPool.buffersInUse = count; }                            \
    uint32_t GetCurAddr()                                                                                \
    {                                                                                                    \
        using namespace AscendC::Sim;                                                                    \
        return Ask<uint32_t>("pool_address", simulatedPool.Handle(), BufferName(poolPos));               \
    }                                                                                                    \
    void SetCurAddr(uint32_t address)                                                                    \
    {                                                                                                    \
        using namespace AscendC::Sim;                                                                    \
        Call("set_pool_address", simulatedPool.Handle(), BufferName(poolPos), address);                  \
    }
