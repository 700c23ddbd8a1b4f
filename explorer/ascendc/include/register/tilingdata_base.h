// The macros with which host code defines its tiling data, and fills it in.
#pragma once

#include <cstddef>

// A nested struct starts on 8 bytes and the whole is padded to 8, as the kernel's side expects.
#define BEGIN_TILING_DATA_DEF(Name)                                                      \
    struct alignas(8) Name {                                                             \
        size_t GetDataSize() const { return sizeof(*this); }                             \
        void SaveToBuffer(void* buffer, size_t capacity) const                           \
        {                                                                                \
            __builtin_memcpy(buffer, this, capacity < sizeof(*this) ? capacity : sizeof(*this)); \
        }

#define TILING_DATA_FIELD_DEF(Type, name)            \
    Type name##_{};                                  \
    void set_##name(Type value) { name##_ = value; } \
    Type get_##name() const { return name##_; }

#define TILING_DATA_FIELD_DEF_ARR(Type, count, name)                                            \
    Type name##_[count]{};                                                                      \
    void set_##name(const Type* values) { __builtin_memcpy(name##_, values, sizeof(name##_)); } \
    Type* get_##name() { return name##_; }

#define TILING_DATA_FIELD_DEF_STRUCT(Struct, name) alignas(8) Struct name{};
#define END_TILING_DATA_DEF };
#define REGISTER_TILING_DATA_CLASS(Operator, Name)
