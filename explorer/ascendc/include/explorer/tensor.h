// LocalTensor and GlobalTensor. Each only says where its elements are: the simulator holds them.
#pragma once

#include "bridge.h"
#include "positions.h"
#include "scalars.h"
#include "shapes.h"

namespace AscendC {

using TTagType = int32_t;

namespace Sim {

// Two int4b_t share a byte in a tensor, although one takes a whole byte as a scalar.
template <typename T>
constexpr int64_t ELEMENT_BITS = std::is_same_v<std::remove_cv_t<T>, int4b_t> ? 4 : 8 * sizeof(T);

template <typename T>
constexpr int64_t BytesOf(int64_t count)
{
    return ELEMENT_BITS<T> == 4 ? count / 2 : static_cast<uint64_t>(count) * sizeof(T);
}

template <typename T>
struct NumberHolder {
    T number;
    operator T() const { return number; }

    // C++ makes only one conversion by itself, and to a half there would be two.
    template <SmallFloatType Small>
    operator Small() const { return Small(number); }
};

// What `tensor(index)` gives. On a device that is a reference, which `auto` copies the value of. So
// it is read at once, and the read is taken back if the element turns out to be assigned to.
template <typename Tensor, typename T>
class Element : public std::conditional_t<std::is_class_v<T>, T, NumberHolder<T>> {
    using Held = std::conditional_t<std::is_class_v<T>, T, NumberHolder<T>>;

public:
    Element(const Tensor& whole, uint64_t at) : Held{Ask<T>("peek", whole, at)}, tensor(whole), index(at)
    {
        Call("get_value", tensor, index);
        read = LastCall();
    }

    Element(const Element&) = default;

    T operator=(T value) && { return TakeBack(read), Store(value); }
    T operator=(const Element& other) && { return TakeBack(read), Store(other); }
    T operator=(T value) & { return static_cast<Held&>(*this) = Held{value}, value; }
    T operator=(const Element& other) & { return *this = static_cast<T>(other); }

#define EXPLORER_ELEMENT_UPDATE(update, operation)                                                \
    T operator update(T value) && { return Store(static_cast<T>(static_cast<T>(*this) operation value)); } \
    T operator update(T value) & { return *this = static_cast<T>(static_cast<T>(*this) operation value); }
    EXPLORER_ELEMENT_UPDATE(+=, +) EXPLORER_ELEMENT_UPDATE(-=, -) EXPLORER_ELEMENT_UPDATE(*=, *)
    EXPLORER_ELEMENT_UPDATE(/=, /) EXPLORER_ELEMENT_UPDATE(|=, |) EXPLORER_ELEMENT_UPDATE(&=, &)
#undef EXPLORER_ELEMENT_UPDATE

private:
    T Store(T value) { return tensor.SetValue(index, value), value; }

    Tensor tensor;
    uint64_t index;
    int64_t read;
};

// What a LocalTensor is, whatever its element type.
struct LocalPlace {
    int64_t handle = 0;  // 0 until it has been given memory
    uint32_t offsetBytes = 0;
    uint32_t lengthBytes = 0;
    TPosition position = TPosition::MAX;
};

}  // namespace Sim

// `dst = src0 + src1;` and its kin, which stand for an instruction on the whole of dst.
struct TensorExpression {};

template <typename T>
class LocalTensor {
public:
    using PrimType = PrimT<T>;

    LocalTensor() {}
    explicit LocalTensor(const Sim::LocalPlace& where) : place(where) {}

    LocalTensor(TPosition position, uint32_t address, uint32_t count)
        : place{Sim::NewHandle(), 0, static_cast<uint32_t>(Sim::BytesOf<PrimType>(count)), position}
    {
        Sim::Call("place_tensor", place.handle, Sim::BufferName(position), address, place.lengthBytes, TypeName());
    }

    PrimType GetValue(const uint32_t index) const { return Sim::Ask<PrimType>("get_value", *this, index); }

    template <typename Scalar>
    void SetValue(const uint32_t index, const Scalar value) const
    {
        Sim::Call("set_value", *this, index, Sim::Value(static_cast<PrimType>(value)));
    }

    Sim::Element<LocalTensor, PrimType> operator()(const uint32_t index) const { return {*this, index}; }

    LocalTensor operator[](const uint32_t offset) const
    {
        LocalTensor rest(place);
        const uint32_t bytes = Sim::BytesOf<PrimType>(offset);
        rest.place.offsetBytes += bytes;
        rest.place.lengthBytes -= bytes < place.lengthBytes ? bytes : place.lengthBytes;
        return rest;
    }

    template <typename Other>
    LocalTensor<Other> ReinterpretCast() const { return LocalTensor<Other>(place); }

    template <typename Other>
    void SetAddrWithOffset(const LocalTensor<Other>& source, uint32_t offset) { place = source[offset].place; }

    // Its low 32 bits are the address on the device. As a pointer, it reaches the simulated buffer.
    uint64_t GetPhyAddr(const uint32_t offset = 0) const
    {
        return Sim::Ask<uint64_t>("local_address", place.handle, (*this)[offset].place.offsetBytes);
    }

    uint32_t GetSize() const { return int64_t{place.lengthBytes} * 8 / Sim::ELEMENT_BITS<PrimType>; }
    void SetSize(const uint32_t count) { place.lengthBytes = Sim::BytesOf<PrimType>(count); }
    uint32_t GetLength() const { return place.lengthBytes; }
    void SetBufferLen(uint32_t lengthBytes) { place.lengthBytes = lengthBytes; }
    int32_t GetPosition() const { return static_cast<int32_t>(place.position); }
    void SetUserTag(const TTagType tag) { Sim::Call("set_user_tag", place.handle, tag); }
    TTagType GetUserTag() const { return Sim::Ask<TTagType>("user_tag", place.handle); }
    void SetShapeInfo(const ShapeInfo& info) { shapeInfo = info; }
    ShapeInfo GetShapeInfo() const { return shapeInfo; }

    void operator=(TensorExpression) const { Sim::Unsimulated("An operator between tensors"); }

    static constexpr const char* TypeName() { return Sim::TYPE_NAME<std::remove_cv_t<PrimType>>; }
    Sim::Argument AsArgument() const { return {'L', TypeName(), {place.handle, static_cast<int32_t>(place.offsetBytes)}}; }

    Sim::LocalPlace place;

private:
    ShapeInfo shapeInfo;
};

#define EXPLORER_TENSOR_OPERATOR(symbol) \
    template <typename T>                \
    TensorExpression operator symbol(const LocalTensor<T>&, const LocalTensor<T>&) { return {}; }
EXPLORER_TENSOR_OPERATOR(+) EXPLORER_TENSOR_OPERATOR(-) EXPLORER_TENSOR_OPERATOR(*) EXPLORER_TENSOR_OPERATOR(/)
EXPLORER_TENSOR_OPERATOR(&) EXPLORER_TENSOR_OPERATOR(|) EXPLORER_TENSOR_OPERATOR(<) EXPLORER_TENSOR_OPERATOR(>)
#undef EXPLORER_TENSOR_OPERATOR

template <typename T>
class GlobalTensor {
public:
    using PrimType = PrimT<T>;

    GlobalTensor() {}

    // Accesses are checked against the argument that the pointer came from, and not against `count`.
    void SetGlobalBuffer(PrimType* buffer, uint64_t count = 0)
    {
        address = reinterpret_cast<int64_t>(buffer);
        offsetBytes = 0;
        size = count;
    }

    PrimType GetValue(const uint64_t index) const { return Sim::Ask<std::remove_cv_t<PrimType>>("get_value", *this, index); }

    void SetValue(const uint64_t index, PrimType value) const { Sim::Call("set_value", *this, index, Sim::Value(value)); }

    Sim::Element<GlobalTensor, std::remove_cv_t<PrimType>> operator()(const uint64_t index) const { return {*this, index}; }

    GlobalTensor operator[](const uint64_t offset) const
    {
        GlobalTensor rest = *this;
        rest.offsetBytes += Sim::BytesOf<PrimType>(offset);
        return rest;
    }

    template <typename Other>
    GlobalTensor<Other> ReinterpretCast() const
    {
        GlobalTensor<Other> same;
        same.address = address;
        same.offsetBytes = offsetBytes;
        same.size = size * Sim::ELEMENT_BITS<PrimType> / Sim::ELEMENT_BITS<PrimT<Other>>;
        return same;
    }

    PrimType* GetPhyAddr(const uint64_t offset = 0) const
    {
        return reinterpret_cast<PrimType*>(address + (*this)[offset].offsetBytes);
    }

    uint64_t GetSize() const { return size; }
    void SetShapeInfo(const ShapeInfo& info) { shapeInfo = info; }
    ShapeInfo GetShapeInfo() const { return shapeInfo; }

    // L2 changes how long a copy takes, and not what it copies.
    template <CacheRwMode = CacheRwMode::RW>
    void SetL2CacheHint(CacheMode) {}

    Sim::Argument AsArgument() const { return {'G', Sim::TYPE_NAME<std::remove_cv_t<PrimType>>, {address, offsetBytes}}; }

private:
    template <typename>
    friend class GlobalTensor;

    // The two are kept apart, so that an offset far out of range is still blamed on its own tensor.
    int64_t address = 0;
    int64_t offsetBytes = 0;
    uint64_t size = 0;
    ShapeInfo shapeInfo;
};

// It hands out addresses from 0 with no rounding, and knows nothing of TPipe.
template <Hardware BUFFER = Hardware::UB>
class LocalMemAllocator {
public:
    uint32_t GetCurAddr() const { return next; }

    template <TPosition POSITION, typename T>
    LocalTensor<T> Alloc(uint32_t count)
    {
        LocalTensor<T> tensor(POSITION, next, count);
        next += tensor.GetLength();
        return tensor;
    }

    template <TPosition POSITION, typename T, uint32_t COUNT>
    LocalTensor<T> Alloc() { return Alloc<POSITION, T>(COUNT); }

    template <typename T>
    LocalTensor<T> Alloc(uint32_t count) { return Alloc<Sim::UsualPosition(BUFFER), T>(count); }

    template <typename T, uint32_t COUNT>
    LocalTensor<T> Alloc() { return Alloc<T>(COUNT); }

private:
    uint32_t next = 0;
};

}  // namespace AscendC
