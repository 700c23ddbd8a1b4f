// What lies under AscendC: the compiler's intrinsics, and the library's internal helpers. Those that set
// a mask or work on one number run. Those that take raw addresses are not simulated.
#pragma once

#include "cast.h"
#include "cores.h"
#include "scalar_math.h"
#include "unsimulated.h"

inline void set_vector_mask(uint64_t high, uint64_t low) { AscendC::SetVectorMask<void>(high, low); }
inline void set_mask_count() { AscendC::SetMaskCount(); }
inline void set_mask_norm() { AscendC::SetMaskNorm(); }
inline void set_deqscale(half scale) { AscendC::SetDeqScale(scale); }
inline void set_atomic_none() { AscendC::SetAtomicNone(); }

inline int64_t bcnt0(uint64_t value) { return AscendC::GetBitCount<0>(value); }
inline int64_t bcnt1(uint64_t value) { return AscendC::GetBitCount<1>(value); }
inline int64_t clz(uint64_t value) { return AscendC::CountLeadingZero(value); }
inline int64_t sff0(uint64_t value) { return AscendC::GetSFFValue<0>(value); }
inline int64_t sff1(uint64_t value) { return AscendC::GetSFFValue<1>(value); }
inline int64_t sflbits(int64_t value) { return AscendC::CountBitsCntSameAsSignBit(value); }
inline uint64_t sbitset0(uint64_t value, int bit) { return value & ~(uint64_t{1} << bit); }
inline uint64_t sbitset1(uint64_t value, int bit) { return value | uint64_t{1} << bit; }

#define EXPLORER_UNSIMULATED_INTRINSIC(name) \
    inline int64_t name(...) { ::AscendC::Sim::Unsimulated(#name); return 0; }

enum Order_t { VALUE_INDEX, INDEX_VALUE, ONLY_VALUE, ONLY_INDEX };
enum cache_line_t { SINGLE_CACHE_LINE, ENTIRE_DATA_CACHE };
enum dcci_dst_t { CACHELINE_ALL, CACHELINE_UB, CACHELINE_OUT, CACHELINE_ATOMIC };

inline void dcci(const volatile void* address, uint64_t extent, uint64_t = CACHELINE_OUT)
{
    using AscendC::CacheLine;
    AscendC::GlobalTensor<uint8_t> line;
    line.SetGlobalBuffer(static_cast<uint8_t*>(const_cast<void*>(address)));
    if (extent == ENTIRE_DATA_CACHE) {
        AscendC::DataCacheCleanAndInvalid<uint8_t, CacheLine::ENTIRE_DATA_CACHE>(line);
    } else {
        AscendC::DataCacheCleanAndInvalid<uint8_t, CacheLine::SINGLE_CACHE_LINE>(line);
    }
}

// Bits 4 and 5 of the message are the mode, and bits 8 to 11 the flag's id.
inline void ffts_cross_core_sync(pipe_t pipe, uint64_t message)
{
    AscendC::Sim::Call("cross_core_set_flag", message >> 4 & 3, AscendC::Sim::PipeName(pipe), message >> 8 & 15);
}

inline void wait_flag_dev(uint16_t flagId) { AscendC::CrossCoreWaitFlag(flagId); }

EXPLORER_UNSIMULATED_INTRINSIC(copy_gm_to_ubuf)
EXPLORER_UNSIMULATED_INTRINSIC(copy_gm_to_ubuf_align_b8)
EXPLORER_UNSIMULATED_INTRINSIC(copy_gm_to_ubuf_align_b16)
EXPLORER_UNSIMULATED_INTRINSIC(copy_gm_to_ubuf_align_b32)
EXPLORER_UNSIMULATED_INTRINSIC(copy_ubuf_to_gm)
EXPLORER_UNSIMULATED_INTRINSIC(copy_ubuf_to_gm_align_b8)
EXPLORER_UNSIMULATED_INTRINSIC(copy_ubuf_to_gm_align_b16)
EXPLORER_UNSIMULATED_INTRINSIC(copy_ubuf_to_gm_align_b32)
EXPLORER_UNSIMULATED_INTRINSIC(copy_ubuf_to_ubuf)
EXPLORER_UNSIMULATED_INTRINSIC(get_acc_val)
EXPLORER_UNSIMULATED_INTRINSIC(get_ctrl)
EXPLORER_UNSIMULATED_INTRINSIC(get_imm)
EXPLORER_UNSIMULATED_INTRINSIC(get_max_min_cnt)
EXPLORER_UNSIMULATED_INTRINSIC(get_rsvd_cnt)
EXPLORER_UNSIMULATED_INTRINSIC(set_atomic_add)
EXPLORER_UNSIMULATED_INTRINSIC(set_atomic_f16)
EXPLORER_UNSIMULATED_INTRINSIC(set_atomic_f32)
EXPLORER_UNSIMULATED_INTRINSIC(set_cmpmask)
EXPLORER_UNSIMULATED_INTRINSIC(set_ctrl)
EXPLORER_UNSIMULATED_INTRINSIC(set_ffts_base_addr)
EXPLORER_UNSIMULATED_INTRINSIC(set_mov_pad_val)
EXPLORER_UNSIMULATED_INTRINSIC(vabs)
EXPLORER_UNSIMULATED_INTRINSIC(vadd)
EXPLORER_UNSIMULATED_INTRINSIC(vadds)
EXPLORER_UNSIMULATED_INTRINSIC(vand)
EXPLORER_UNSIMULATED_INTRINSIC(vaxpy)
EXPLORER_UNSIMULATED_INTRINSIC(vbrcb)
EXPLORER_UNSIMULATED_INTRINSIC(vcadd)
EXPLORER_UNSIMULATED_INTRINSIC(vcgadd)
EXPLORER_UNSIMULATED_INTRINSIC(vcgmax)
EXPLORER_UNSIMULATED_INTRINSIC(vcgmin)
EXPLORER_UNSIMULATED_INTRINSIC(vcmax)
EXPLORER_UNSIMULATED_INTRINSIC(vcmin)
EXPLORER_UNSIMULATED_INTRINSIC(vconv_bf162f32)
EXPLORER_UNSIMULATED_INTRINSIC(vconv_f162f32)
EXPLORER_UNSIMULATED_INTRINSIC(vconv_f162s8)
EXPLORER_UNSIMULATED_INTRINSIC(vconv_f162s8r)
EXPLORER_UNSIMULATED_INTRINSIC(vconv_f322bf16r)
EXPLORER_UNSIMULATED_INTRINSIC(vconv_f322f16)
EXPLORER_UNSIMULATED_INTRINSIC(vconv_f322f16r)
EXPLORER_UNSIMULATED_INTRINSIC(vconv_f322s32r)
EXPLORER_UNSIMULATED_INTRINSIC(vconv_s322f32)
EXPLORER_UNSIMULATED_INTRINSIC(vconv_s82f16)
EXPLORER_UNSIMULATED_INTRINSIC(vcopy)
EXPLORER_UNSIMULATED_INTRINSIC(vcpadd)
EXPLORER_UNSIMULATED_INTRINSIC(vdiv)
EXPLORER_UNSIMULATED_INTRINSIC(vector_dup)
EXPLORER_UNSIMULATED_INTRINSIC(vexp)
EXPLORER_UNSIMULATED_INTRINSIC(vgather)
EXPLORER_UNSIMULATED_INTRINSIC(vln)
EXPLORER_UNSIMULATED_INTRINSIC(vmax)
EXPLORER_UNSIMULATED_INTRINSIC(vmaxs)
EXPLORER_UNSIMULATED_INTRINSIC(vmin)
EXPLORER_UNSIMULATED_INTRINSIC(vmins)
EXPLORER_UNSIMULATED_INTRINSIC(vmla)
EXPLORER_UNSIMULATED_INTRINSIC(vmul)
EXPLORER_UNSIMULATED_INTRINSIC(vmuls)
EXPLORER_UNSIMULATED_INTRINSIC(vnot)
EXPLORER_UNSIMULATED_INTRINSIC(vor)
EXPLORER_UNSIMULATED_INTRINSIC(vrec)
EXPLORER_UNSIMULATED_INTRINSIC(vreducev2)
EXPLORER_UNSIMULATED_INTRINSIC(vrelu)
EXPLORER_UNSIMULATED_INTRINSIC(vrsqrt)
EXPLORER_UNSIMULATED_INTRINSIC(vsel)
EXPLORER_UNSIMULATED_INTRINSIC(vsqrt)
EXPLORER_UNSIMULATED_INTRINSIC(vsub)
EXPLORER_UNSIMULATED_INTRINSIC(vtranspose)

namespace AscendC {

struct AscendCUtils {
    static constexpr int32_t GetBitSize(int32_t bytes) { return bytes * ONE_BYTE_BIT_SIZE; }
    static constexpr int32_t GetC0Size() { return DEFAULT_C0_SIZE; }
    static constexpr int32_t GetC0Count(int32_t elementBytes) { return DEFAULT_C0_SIZE / elementBytes; }

    // `mask` is a count of lanes, or the high bitmap and then the low one.
    template <typename T, bool isSetMask = true>
    static void SetMask(auto... mask)
    {
        if constexpr (isSetMask) {
            SetVectorMask<T>(mask...);
        }
    }

    template <bool isSetMask = true>
    static void ResetMask()
    {
        if constexpr (isSetMask) {
            AscendC::ResetMask();
        }
    }

    template <typename T> static void SetMaskCount() { AscendC::SetMaskCount(); }
    template <typename T> static void SetMaskNorm() { AscendC::SetMaskNorm(); }

    static void SetOverflow(uint64_t) { Sim::Unsimulated("AscendCUtils::SetOverflow"); }

    template <typename T>
    static T* GetTemporaryBufferAddr(int32_t, int32_t)
    {
        Sim::Unsimulated("AscendCUtils::GetTemporaryBufferAddr");
        return nullptr;
    }

    template <typename T> static void FreeTemporaryBuffer(T*) {}
};

EXPLORER_UNSIMULATED(AddImpl)
EXPLORER_UNSIMULATED(AddsImpl)
EXPLORER_UNSIMULATED(CastImpl)
EXPLORER_UNSIMULATED(DataCopyGM2UBImpl)
EXPLORER_UNSIMULATED(DataCopyPadGm2UBImpl)
EXPLORER_UNSIMULATED(DataCopyPadUB2GMImpl)
EXPLORER_UNSIMULATED(DataCopyUB2GMImpl)
EXPLORER_UNSIMULATED(DataCopyUB2UBImpl)
EXPLORER_UNSIMULATED(DuplicateImpl)
EXPLORER_UNSIMULATED(MulImpl)
EXPLORER_UNSIMULATED(MulsImpl)
EXPLORER_UNSIMULATED(TransDataTo5HDImpl)

}  // namespace AscendC
