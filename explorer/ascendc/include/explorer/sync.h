// Flags and barriers between a core's pipes.
#pragma once

#include "bridge.h"

enum pipe_t { PIPE_S, PIPE_V, PIPE_M, PIPE_MTE1, PIPE_MTE2, PIPE_MTE3, PIPE_ALL, PIPE_FIX = 10 };
enum event_t : int32_t { EVENT_ID0, EVENT_ID1, EVENT_ID2, EVENT_ID3, EVENT_ID4, EVENT_ID5, EVENT_ID6, EVENT_ID7 };

namespace AscendC {

// In MTE2_V, MTE2 sets the flag and V waits for it.
#define EXPLORER_EVENTS(EACH)                                                                           \
    EACH(MTE2_MTE1) EACH(MTE1_MTE2) EACH(MTE1_M) EACH(M_MTE1) EACH(MTE2_V) EACH(V_MTE2) EACH(MTE3_V)    \
    EACH(V_MTE3) EACH(M_V) EACH(V_M) EACH(V_V) EACH(MTE3_MTE1) EACH(MTE1_MTE3) EACH(MTE1_V)             \
    EACH(MTE2_M) EACH(M_MTE2) EACH(V_MTE1) EACH(M_FIX) EACH(FIX_M) EACH(MTE3_MTE2) EACH(MTE2_MTE3)      \
    EACH(S_V) EACH(V_S) EACH(S_MTE2) EACH(MTE2_S) EACH(S_MTE3) EACH(MTE3_S) EACH(MTE2_FIX)              \
    EACH(FIX_MTE2) EACH(FIX_S) EACH(M_S) EACH(FIX_MTE3) EACH(MTE1_FIX) EACH(FIX_MTE1) EACH(FIX_FIX)     \
    EACH(FIX_V) EACH(V_FIX)
#define EXPLORER_ENUMERATOR(event) event,
#define EXPLORER_QUOTED(event) #event,

enum class HardEvent : uint8_t { EXPLORER_EVENTS(EXPLORER_ENUMERATOR) MAX };
using TEventID = int8_t;

namespace Sim {

constexpr const char* EVENT_NAMES[] = {EXPLORER_EVENTS(EXPLORER_QUOTED) "MAX"};

constexpr const char* EventName(HardEvent event)
{
    return EVENT_NAMES[static_cast<int>(event)];
}

constexpr const char* PipeName(pipe_t pipe)
{
    constexpr const char* NAMES[] = {"S", "V", "M", "MTE1", "MTE2", "MTE3", "ALL"};
    return pipe == PIPE_FIX ? "FIX" : NAMES[pipe];
}

}  // namespace Sim

#undef EXPLORER_EVENTS
#undef EXPLORER_ENUMERATOR
#undef EXPLORER_QUOTED

template <HardEvent EVENT>
void SetFlag(int32_t eventID)
{
    Sim::Call("set_flag", Sim::EventName(EVENT), eventID);
}

template <HardEvent EVENT>
void WaitFlag(int32_t eventID)
{
    Sim::Call("wait_flag", Sim::EventName(EVENT), eventID);
}

template <pipe_t PIPE>
void PipeBarrier()
{
    Sim::Call("pipe_barrier", Sim::PipeName(PIPE));
}

}  // namespace AscendC

// The compiler's own spellings of the same.
inline void set_flag(pipe_t source, pipe_t target, int32_t id)
{
    AscendC::Sim::Call("set_pipe_flag", AscendC::Sim::PipeName(source), AscendC::Sim::PipeName(target), id);
}

inline void wait_flag(pipe_t source, pipe_t target, int32_t id)
{
    AscendC::Sim::Call("wait_pipe_flag", AscendC::Sim::PipeName(source), AscendC::Sim::PipeName(target), id);
}

inline void pipe_barrier(pipe_t pipe)
{
    AscendC::Sim::Call("pipe_barrier", AscendC::Sim::PipeName(pipe));
}

namespace AscendC {

template <pipe_t SOURCE, pipe_t TARGET>
class TQueSync {
public:
    void SetFlag(TEventID id) { set_flag(SOURCE, TARGET, id); }
    void WaitFlag(TEventID id) { wait_flag(SOURCE, TARGET, id); }
};

}  // namespace AscendC
