// TPipe, and the queues, buffers and pools that it gives memory to. Their addresses, their states
// and their event ids are all kept in Python: see bridge/pools.py and bridge/queues.py.
#pragma once

#include "constants.h"
#include "sync.h"
#include "tensor.h"

namespace AscendC {

using TBufHandle = uint8_t*;

struct TQueConfig {
    bool nd2nz = false;
    bool nz2nd = false;
    bool scmBlockGroup = false;
    uint32_t bufferLen = 0;
    uint32_t bufferNumber = 0;
    uint32_t consumerSize = 0;
    TPosition consumer[8] = {};
    bool enableStaticEvtId = false;
    bool enableLoopQueue = false;
};

namespace Sim {

// What a queue or a TBuf knows once InitBuffer has been called for it.
class Buffers {
public:
    void Take(int64_t pool, const char* source, const char* target, int32_t depth, int64_t count, uint32_t bytes)
    {
        handle = NewHandle();
        lengthBytes = (bytes + ONE_BLK_SIZE - 1) / ONE_BLK_SIZE * ONE_BLK_SIZE;
        Call("init_buffer", pool, handle, BufferName(position), source, target, depth, count, bytes);
    }

    // A kernel's own pool says how many buffers there are, and then where each is.
    void InitStartBufHandle(TBufHandle, uint8_t count, uint32_t) { bufferCount = count; }

protected:
    // Whether that was the last buffer.
    bool Place(int64_t pool, uint32_t index, uint32_t address) const
    {
        Call("choose_address", pool, address);
        return index + 1 == bufferCount;
    }

    constexpr explicit Buffers(TPosition where) : position(where) {}

    template <typename T, typename... Arguments>
    LocalTensor<T> Lend(const char* call, Arguments... arguments) const
    {
        LocalTensor<T> tensor(LocalPlace{NewHandle(), 0, lengthBytes, position});
        Call(call, handle, tensor.place.handle, tensor.TypeName(), arguments...);
        return tensor;
    }

    TPosition position;
    int64_t handle = 0;
    uint32_t lengthBytes = 0;
    uint32_t bufferCount = 0;
};

}  // namespace Sim

template <TPosition SOURCE, TPosition TARGET, int32_t DEPTH, auto CONFIG = 0>
class TQueBind : public Sim::Buffers {
public:
    constexpr TQueBind() : Buffers(Sim::QueuePosition(SOURCE, TARGET)) {}

    template <typename T>
    LocalTensor<T> AllocTensor() { return Lend<T>("alloc_tensor"); }

    template <typename T>
    void AllocTensor(LocalTensor<T>& tensor) { tensor = AllocTensor<T>(); }

    template <typename T>
    bool EnQue(const LocalTensor<T>& tensor) { return EnQue<SOURCE, TARGET>(tensor); }

    template <TPosition FROM, TPosition TO, typename T>
    bool EnQue(const LocalTensor<T>& tensor)
    {
        Sim::Call("enque", handle, tensor.place.handle, Sim::BufferName(FROM), Sim::BufferName(TO));
        return true;
    }

    template <typename T>
    LocalTensor<T> DeQue() { return DeQue<SOURCE, TARGET, T>(); }

    template <TPosition FROM, TPosition TO, typename T>
    LocalTensor<T> DeQue() { return Lend<T>("deque"); }

    // For a kernel that wants only the wait, since it still has the tensor.
    TBufHandle DeQue() { return DeQue<uint8_t>(), nullptr; }

    template <typename T>
    void DeQue(LocalTensor<T>& tensor) { tensor = DeQue<T>(); }

    template <typename T>
    void FreeTensor(const LocalTensor<T>& tensor) { Sim::Call("free_tensor", handle, tensor.place.handle); }

    template <typename OwnPool>
    void InitBufHandle(OwnPool* pool, uint32_t index, TBufHandle, uint32_t address, uint32_t bytes)
    {
        if (Place(pool->simulatedPool.Handle(), index, address)) {
            pool->simulatedPool.InitBuffer(*this, bufferCount, bytes);
        }
    }

    void FreeAllEvent() { Sim::Call("free_all_event", handle); }
    int32_t GetTensorCountInQue() { return Sim::Ask<int32_t>("tensors_in_queue", handle); }
    bool HasTensorInQue() { return GetTensorCountInQue() > 0; }
    bool VacantInQue() { return GetTensorCountInQue() < DEPTH; }
    bool HasIdleBuffer() { return Sim::Ask<bool>("has_idle_buffer", handle); }
};

template <TPosition POSITION, int32_t DEPTH, auto CONFIG = 0>
class TQue : public TQueBind<Sim::QueueSource(POSITION), Sim::QueueTarget(POSITION), DEPTH, CONFIG> {};

template <TPosition SOURCE, int32_t DEPTH = 1, auto CONFIG = 0>
using TSCM = TQueBind<SOURCE, TPosition::TSCM, DEPTH, CONFIG>;

template <TPosition POSITION = TPosition::LCM>
class TBuf : public Sim::Buffers {
public:
    constexpr TBuf() : Buffers(POSITION) {}

    template <typename T>
    LocalTensor<T> Get() const { return Lend<T>("get_tensor", 0); }

    template <typename T>
    LocalTensor<T> Get(uint32_t count) const { return GetWithOffset<T>(count, 0); }

    template <typename T>
    LocalTensor<T> GetWithOffset(uint32_t count, uint32_t offsetBytes) const
    {
        LocalTensor<T> tensor = Lend<T>("get_tensor", offsetBytes);
        tensor.SetSize(count);
        return tensor;
    }

    template <typename OwnPool>
    void InitBufHandle(OwnPool* pool, uint32_t index, TBufHandle, uint32_t address, uint32_t bytes)
    {
        Place(pool->simulatedPool.Handle(), index, address);
        pool->simulatedPool.InitBuffer(*this, bytes);
    }

    // A TBuf can stand in for a queue, but it orders nothing.
    template <typename T>
    LocalTensor<T> AllocTensor() const { return Get<T>(); }

    template <typename T>
    LocalTensor<T> DeQue() const { return Get<T>(); }

    template <typename T>
    void EnQue(const LocalTensor<T>&) const {}

    template <typename T>
    void FreeTensor(const LocalTensor<T>&) const {}
};

namespace Sim {

// What TPipe and TBufPool have in common: each shares out a range of addresses.
class Pool {
public:
    template <TPosition SOURCE, TPosition TARGET, int32_t DEPTH, auto CONFIG>
    bool InitBuffer(TQueBind<SOURCE, TARGET, DEPTH, CONFIG>& queue, int32_t count, uint32_t bytes)
    {
        queue.Take(handle, BufferName(SOURCE), BufferName(TARGET), DEPTH, count, bytes);
        return true;
    }

    template <TPosition POSITION>
    bool InitBuffer(TBuf<POSITION>& buffer, uint32_t bytes)
    {
        buffer.Take(handle, "", "", 0, 1, bytes);
        return true;
    }

    template <typename Part>
    bool InitBufPool(Part& part, uint32_t bytes) { return Divide(part, BufferName(Part::poolPos), bytes, nullptr); }

    template <typename Part>
    bool InitBufPool(Part& part, uint32_t bytes, Pool& shared)
    {
        return Divide(part, BufferName(Part::poolPos), bytes, shared.handle);
    }

    void Reset() { Call("reset_pool", handle); }

protected:
    constexpr explicit Pool(int64_t first) : handle(first) {}
    int64_t handle;

private:
    template <typename Shared>
    bool Divide(Pool& part, const char* buffer, uint32_t bytes, Shared shared)
    {
        part.handle = NewHandle();
        Call("init_pool", handle, part.handle, buffer, bytes, shared);
        return true;
    }
};

}  // namespace Sim

template <TPosition POSITION, uint32_t BUFFER_IDS = 4>
class TBufPool : public Sim::Pool {
public:
    static constexpr TPosition poolPos = POSITION;

    constexpr TBufPool() : Pool(-1) {}
    ~TBufPool() { Sim::Call("end_pool", handle); }
};

// A core has one, so its handle is always 0.
class TPipe : public Sim::Pool {
public:
    TPipe() : Pool(0) { Init(); }
    ~TPipe() {
        if (!isDestroyed_) Destroy();
    }

    void Init() {
        isDestroyed_ = false;
        Sim::Call("begin_pipe");
    }
    void Destroy() { End(true); }
    void DestroyWithoutPipeAll() { End(false); }

    template <HardEvent EVENT>
    TEventID AllocEventID() { return Sim::Ask<TEventID>("alloc_event_id", Sim::EventName(EVENT)); }

    template <HardEvent EVENT>
    void ReleaseEventID(TEventID id) { Sim::Call("release_event_id", Sim::EventName(EVENT), id); }

    template <HardEvent EVENT>
    TEventID FetchEventID() { return FetchEventID(EVENT); }

    TEventID FetchEventID(HardEvent event) { return Sim::Ask<TEventID>("fetch_event_id", Sim::EventName(event)); }

    template <typename... Arguments>
    void InitSpmBuffer(const Arguments&...) { Sim::Unsimulated("InitSpmBuffer"); }

    template <typename... Arguments>
    void WriteSpmBuffer(const Arguments&...) { Sim::Unsimulated("WriteSpmBuffer"); }

    template <typename... Arguments>
    void ReadSpmBuffer(const Arguments&...) { Sim::Unsimulated("ReadSpmBuffer"); }

private:
    constexpr explicit TPipe(std::nullptr_t) : Pool(0) {}
    friend TPipe* StandInPipe();

    void End(bool withBarrier) {
        isDestroyed_ = true;
        Sim::Call("end_pipe", withBarrier);
    }

    bool isDestroyed_ = false;
};

// No TPipe holds any state here, so one that is never begun or ended can stand for the core's own.
inline TPipe* StandInPipe()
{
    static TPipe* const pipe = new TPipe(nullptr);
    return pipe;
}

// The rest of the buffer, after all that TPipe has handed out. The next InitBuffer reuses it.
template <typename T, TPosition POSITION>
bool PopStackBuffer(LocalTensor<T>& tensor)
{
    tensor.place = {Sim::NewHandle(), 0, 0, POSITION};
    tensor.SetBufferLen(Sim::Ask<uint32_t>("pop_stack_buffer", tensor.place.handle, Sim::BufferName(POSITION), tensor.TypeName()));
    return true;
}

inline void InitSocState()
{
    Sim::Call("init_soc_state");
}

}  // namespace AscendC

inline AscendC::TPipe* GetTPipePtr()
{
    return AscendC::StandInPipe();
}

namespace AscendC {
using ::GetTPipePtr;
}
