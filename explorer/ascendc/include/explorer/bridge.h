// How a call in C++ reaches the simulator. The other headers hold types, and forward through this.
//
//     Sim::Call("brcb", dst, src, repeatTime, Sim::Fields(p.dstBlkStride, p.dstRepStride));
//
// becomes `core.brcb(dst, src, repeat_time, (blk, rep))` in Python, unless a handler has that name.
// No call passes its line: that is found from the return addresses on the stack.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace AscendC::Sim {

// The name of an element type, as NumPy has it. scalars.h gives one to each type that has any.
template <typename T>
inline constexpr const char* TYPE_NAME = "unknown";

// What Python gets as a tuple of whole numbers.
template <size_t COUNT>
struct FieldList {
    int64_t values[COUNT];
};

template <typename... Numbers>
FieldList<sizeof...(Numbers)> Fields(Numbers... numbers)
{
    return {{static_cast<int64_t>(numbers)...}};
}

// What Python gets as `bytes`.
struct Bytes {
    const void* data;
    size_t size;
};

// One argument on its way. explorer/ascendc/bridge/wire.py reads each kind.
struct Argument {
    char kind;
    const char* text;  // a type's name, or the text itself; always a literal
    int64_t words[2];
    const void* data;
    size_t size;
};

// What Python gets as a NumPy scalar with the same type and bits.
template <typename T>
Argument Value(const T& value)
{
    Argument argument{'v', TYPE_NAME<T>};
    __builtin_memcpy(argument.words, &value, sizeof(T) < 8 ? sizeof(T) : 8);
    return argument;
}

template <typename T>
Argument ToArgument(const T& value)
{
    if constexpr (std::is_same_v<T, Argument>) {
        return value;
    } else if constexpr (std::is_same_v<T, bool>) {
        return {'b', "", {value}};
    } else if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
        return {std::is_unsigned_v<T> ? 'u' : 'i', "", {static_cast<int64_t>(value)}};
    } else if constexpr (std::is_null_pointer_v<T>) {
        return {'n', ""};
    } else if constexpr (std::is_convertible_v<T, const char*>) {
        return {'t', value};
    } else if constexpr (std::is_pointer_v<T>) {
        return {'i', "", {reinterpret_cast<int64_t>(value)}};
    } else {
        return value.AsArgument();  // a tensor
    }
}

template <size_t COUNT>
Argument ToArgument(const FieldList<COUNT>& fields)
{
    return {'f', "", {}, fields.values, sizeof(fields.values)};
}

inline Argument ToArgument(const Bytes& bytes)
{
    return {'y', "", {}, bytes.data, bytes.size};
}

// These are in runtime/channel.cpp.
void Send(const char* name, const Argument* arguments, size_t count);
const void* AwaitReply();  // runs every call so far, and gives the result of the last
int64_t LastCall();
void TakeBack(int64_t call);  // unless another has been made since, or it has run
int64_t NewHandle();       // a number by which both sides know a tensor, a queue or a pool

constexpr size_t MAX_TRANSFER_BYTES = 1 << 20;  // in one `Bytes`, or one reply

// Calls are sent in batches, so this returns before the simulator has run the call.
template <typename... Arguments>
void Call(const char* name, const Arguments&... arguments)
{
    const Argument all[] = {ToArgument(arguments)..., Argument{}};
    Send(name, all, sizeof...(arguments));
}

// A call that waits for its result: a whole number, or the bits of a NumPy scalar.
template <typename Result, typename... Arguments>
Result Ask(const char* name, const Arguments&... arguments)
{
    Call(name, arguments...);
    Result result;
    __builtin_memcpy(static_cast<void*>(&result), AwaitReply(), sizeof(Result));
    return result;
}

// `what` is a call, or one form of it, that is legal but that the simulator cannot run.
inline void Unsimulated(const char* what)
{
    Call("unsimulated", what);
}

}  // namespace AscendC::Sim
