// Where a tensor lives: the logical positions that a kernel names, and the buffers behind them.
#pragma once

#include <cstdint>

namespace AscendC {

enum class TPosition : uint8_t {
    GM, A1, A2, B1, B2, C1, C2, CO1, CO2, VECIN, VECOUT, VECCALC, LCM = VECCALC,
    SPM, SHM = SPM, TSCM, C2PIPE2GM, C2PIPE2LOCAL, MAX,
};
using QuePosition = TPosition;

enum class Hardware : uint8_t { GM, UB, L1, L0A, L0B, L0C, BIAS, FIXBUF, MAX };

namespace Sim {

// The first chips have no path from L0C to GM, and no buffers for a bias or for scales.
constexpr bool RESULTS_PASS_THROUGH_UB = __NPU_ARCH__ == 1001 || __NPU_ARCH__ == 2002;

}  // namespace Sim

constexpr Hardware GetPhyType(TPosition position)
{
    using enum TPosition;
    switch (position) {
        case GM: return Hardware::GM;
        case A1: case B1: case SHM: case TSCM: return Hardware::L1;
        case A2: return Hardware::L0A;
        case B2: return Hardware::L0B;
        case CO1: return Hardware::L0C;
        case C1: return Sim::RESULTS_PASS_THROUGH_UB ? Hardware::UB : Hardware::L1;
        case C2: return Sim::RESULTS_PASS_THROUGH_UB ? Hardware::L0C : Hardware::BIAS;
        case CO2: return Sim::RESULTS_PASS_THROUGH_UB ? Hardware::UB : Hardware::GM;
        case C2PIPE2GM: return Hardware::FIXBUF;
        default: return Hardware::UB;
    }
}

namespace Sim {

// As the simulator calls it.
constexpr const char* BufferName(Hardware buffer)
{
    constexpr const char* NAMES[] = {"GM", "UB", "L1", "L0A", "L0B", "L0C", "Bias", "FBuffer", "UB"};
    return NAMES[static_cast<int>(buffer)];
}

constexpr const char* BufferName(TPosition position)
{
    return BufferName(GetPhyType(position));
}

constexpr TPosition UsualPosition(Hardware buffer)
{
    using enum TPosition;
    constexpr TPosition POSITIONS[] = {GM, VECCALC, A1, A2, B2, CO1, C2, C2PIPE2GM};
    return POSITIONS[static_cast<int>(buffer)];
}

// A TQue names one position. These two give the ends of the path that it stands for.
constexpr TPosition QueueSource(TPosition position)
{
    using enum TPosition;
    switch (position) {
        case A1: case B1: case C1: case VECIN: case TSCM: return GM;
        case A2: return A1;
        case B2: case C2PIPE2GM: return B1;
        case C2: return C1;
        case SPM: return VECOUT;
        default: return position;
    }
}

constexpr TPosition QueueTarget(TPosition position)
{
    using enum TPosition;
    switch (position) {
        case CO1: return CO2;
        case CO2: case VECOUT: case SPM: return GM;
        default: return position;
    }
}

// The end of that path which holds a queue's buffers.
constexpr TPosition QueuePosition(TPosition source, TPosition target)
{
    return GetPhyType(target) == Hardware::GM || source == TPosition::CO1 ? source : target;
}

}  // namespace Sim
}  // namespace AscendC
