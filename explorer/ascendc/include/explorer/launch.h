// Launching a kernel, and what a core can learn about its launch.
//
// The build rewrites a kernel so that calling it only keeps its arguments:
//
//     void add(GM_ADDR x) { struct Tag {}; Sim::Defer<Tag>(..., [x]() mutable { <the body> }, x); }
//
// and `add<<<8, nullptr, stream>>>(x)` as `add(x), Sim::Start(8, nullptr, stream)`, which runs the
// body on each core. rewrite.py does that, and runtime/cores.cpp runs the cores.
#pragma once

#include <typeinfo>

#include "bridge.h"
#include "constants.h"

// A variable and not a macro, so that a kernel can have its own of this name.
extern __thread int64_t block_idx;
extern __thread int64_t block_num;

enum KernelMetaType {
    KERNEL_TYPE_AIV_ONLY, KERNEL_TYPE_AIC_ONLY, KERNEL_TYPE_MIX_AIV_1_0, KERNEL_TYPE_MIX_AIC_1_0,
    KERNEL_TYPE_MIX_AIC_1_1, KERNEL_TYPE_MIX_AIC_1_2, KERNEL_TYPE_AICORE, KERNEL_TYPE_VECTORCORE,
    KERNEL_TYPE_MIX_AICORE, KERNEL_TYPE_MIX_VECTOR_CORE, KERNEL_TYPE_MAX,
};

// The build has read these by the time that they are compiled.
constexpr void KERNEL_TASK_TYPE_DEFAULT(KernelMetaType) {}
constexpr void KERNEL_TASK_TYPE(uint64_t, KernelMetaType) {}

namespace AscendC {

constexpr int32_t MIX = 0;
constexpr int32_t AIC = 1;
constexpr int32_t AIV = 2;

}  // namespace AscendC

#if defined(__DAV_CUBE__)
constexpr int32_t g_coreType = AscendC::AIC;
#elif defined(__DAV_VEC__)
constexpr int32_t g_coreType = AscendC::AIV;
#else
constexpr int32_t g_coreType = AscendC::MIX;
#endif

#define ASCEND_IS_AIV constexpr(g_coreType == AscendC::AIV)
#define ASCEND_IS_AIC constexpr(g_coreType == AscendC::AIC)
#define ASCEND_IS_NOT_AIV constexpr(g_coreType != AscendC::AIV)
#define ASCEND_IS_NOT_AIC constexpr(g_coreType != AscendC::AIC)

namespace AscendC {
namespace Sim {

// A block is a group of cores: one of either kind, or a cube core with its vector cores.
extern __thread int64_t indexInBlock;
extern __thread int64_t coresOfItsKindInBlock;

using BodyRunner = void (*)(const void* body);

// These are in runtime/cores.cpp.
bool RegisterBody(const char* tag, BodyRunner run);
void KeepBody(const char* tag, BodyRunner run, const void* body, size_t size);
void StartCores(int64_t blocks);
void KeepEntry(void (*launch)(void (*)()), void (*kernel)());
int RunEntry();

// Each core has its own copy of the arguments.
template <typename Body>
void RunBody(const void* body)
{
    Body own = *static_cast<const Body*>(body);
    own();
}

// Cube cores run a second build of the same source, where the body is found again by its tag.
template <typename Tag, typename Body>
inline const bool IS_REGISTERED = RegisterBody(typeid(Tag).name(), &RunBody<Body>);

template <typename T>
int64_t AddressIn(const T& argument)
{
    if constexpr (std::is_pointer_v<T>) {
        return reinterpret_cast<int64_t>(argument);
    } else {
        return 0;
    }
}

template <typename Tag, typename Body, typename... Arguments>
void Defer(const char* name, const char* parameters, int cubeCores, int vectorCores, const Body& body,
           const Arguments&... arguments)
{
    static_cast<void>(IS_REGISTERED<Tag, Body>);
    Call("kernel", name, parameters, cubeCores, vectorCores, Fields(AddressIn(arguments)..., 0));
    KeepBody(typeid(Tag).name(), &RunBody<Body>, &body, sizeof(body));
}

// A launch is over when this returns, so the stream has nothing to do.
template <typename... Rest>
void Start(int64_t blocks, const Rest&...)
{
    StartCores(blocks);
}

// The next argument of `Kernel.run`, which Python has laid out as this type.
template <typename T>
T NextArgument()
{
    alignas(T) unsigned char bytes[sizeof(T)];
    Call("next_argument");
    __builtin_memcpy(bytes, AwaitReply(), sizeof(T));
    return *reinterpret_cast<T*>(bytes);
}

// The kernel that `load_kernel` chose. Python reads its parameters from this type's debug information.
template <typename... Parameters>
struct Entry {
    explicit Entry(void (*chosen)(Parameters...)) : kernel(chosen)
    {
        KeepEntry(&Launch, reinterpret_cast<void (*)()>(chosen));
    }

    // Braces, unlike a call's parentheses, take their arguments from left to right.
    struct InOrder {
        InOrder(void (*chosen)(Parameters...), std::remove_cvref_t<Parameters>... arguments) { chosen(arguments...); }
    };

    static void Launch(void (*chosen)())
    {
        InOrder{reinterpret_cast<void (*)(Parameters...)>(chosen), NextArgument<std::remove_cvref_t<Parameters>>()...};
    }

    void (*kernel)(Parameters...);
};

}  // namespace Sim

inline int64_t GetBlockNum() { return block_num; }
inline int64_t GetSubBlockIdx() { return Sim::indexInBlock; }
inline int64_t GetSubBlockNum() { return Sim::coresOfItsKindInBlock; }
inline int64_t GetTaskRation() { return Sim::coresOfItsKindInBlock; }
inline int64_t GetTaskRatio() { return Sim::coresOfItsKindInBlock; }
inline int64_t GetBlockIdx() { return block_idx * GetTaskRation() + GetSubBlockIdx(); }

// The system keeps the start of a workspace for itself.
#if __NPU_ARCH__ == 1001 || __NPU_ARCH__ == 2002
constexpr uint64_t RESERVED_WORKSPACE = 2 << 20;
#elif __NPU_ARCH__ == 3003 || __NPU_ARCH__ == 3113
constexpr uint64_t RESERVED_WORKSPACE = 0;
#else
constexpr uint64_t RESERVED_WORKSPACE = 16 << 20;
#endif

inline uint8_t* GetUserWorkspace(uint8_t* workspace)
{
    return Sim::Ask<uint8_t*>("user_workspace", workspace, RESERVED_WORKSPACE);
}

inline void SetSysWorkspace(uint8_t* workspace) { Sim::Call("set_system_workspace", workspace); }
inline void SetSysWorkspaceForce(uint8_t* workspace) { SetSysWorkspace(workspace); }

}  // namespace AscendC

inline uint8_t* GetSysWorkSpacePtr() { return AscendC::Sim::Ask<uint8_t*>("system_workspace"); }
inline int64_t get_block_idx() { return block_idx; }
inline int64_t get_block_num() { return block_num; }
inline int64_t get_subblockid() { return AscendC::GetSubBlockIdx(); }
inline int64_t get_subblockdim() { return AscendC::GetSubBlockNum(); }

namespace AscendC {
using ::g_coreType;
using ::GetSysWorkSpacePtr;
}
