// What host code can ask about the chip. The answers are those of the simulated architecture.
#pragma once

#include "../../explorer/launch.h"

namespace platform_ascendc {

enum class SocVersion { ASCEND910, ASCEND910B, ASCEND310P, ASCEND310B, ASCEND950, ASCEND910_55, ASCEND910_95 = ASCEND950,
                        ASCEND910_93 = 11, MC62 = 17, KIRINX90 = 19, KIRIN9030, RESERVED_VERSION = 99999 };
enum class CoreMemType { L0_A, L0_B, L0_C, L1, L2, UB, HBM, FB, BT, RESERVED };

class PlatformAscendC {
public:
    SocVersion GetSocVersion() const { return AscendC::Sim::Ask<SocVersion>("soc_version"); }
    uint32_t GetCoreNumAic() const { return AscendC::Sim::Ask<uint32_t>("core_count", "cube"); }
    uint32_t GetCoreNumAiv() const { return AscendC::Sim::Ask<uint32_t>("core_count", "vector"); }
    uint32_t GetCoreNum() const { return GetCoreNumAiv(); }
    uint32_t GetLibApiWorkSpaceSize() const { return AscendC::RESERVED_WORKSPACE; }

    void GetCoreMemSize(const CoreMemType& type, uint64_t& bytes) const
    {
        constexpr const char* NAMES[] = {"L0A", "L0B", "L0C", "L1", "L2", "UB", "GM", "FBuffer", "Bias", "RESERVED"};
        bytes = AscendC::Sim::Ask<uint64_t>("buffer_bytes", NAMES[static_cast<int>(type)]);
    }
};

class PlatformAscendCManager {
public:
    static PlatformAscendC* GetInstance(const char* = nullptr)
    {
        static PlatformAscendC platform;
        return &platform;
    }
};

}  // namespace platform_ascendc
