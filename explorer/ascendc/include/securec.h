// The bounded memcpy and memset that the vendor's host code uses.
#pragma once

#include <cerrno>
#include <cstring>

#define EOK 0
using errno_t = int;

inline errno_t memcpy_s(void* dst, size_t capacity, const void* src, size_t bytes)
{
    return bytes > capacity ? ERANGE : (memcpy(dst, src, bytes), EOK);
}

inline errno_t memset_s(void* dst, size_t capacity, int byte, size_t bytes)
{
    return bytes > capacity ? ERANGE : (memset(dst, byte, bytes), EOK);
}
