// An argument that is a list of tensors. In GM it is 64-bit words: the byte offset of the pointers,
// then each tensor's rank and shape, and then a pointer to each.
#pragma once

#include "tensor.h"

namespace AscendC {

template <typename T>
class TensorDesc {
public:
    void SetShapeAddr(uint64_t* room) { shape = room; }
    uint64_t GetDim() const { return rank; }
    uint64_t GetIndex() const { return index; }
    uint64_t GetShape(uint32_t axis) const { return shape[axis]; }
    T* GetDataPtr() const { return data; }

    GlobalTensor<T> GetDataObj() const
    {
        uint64_t size = sizeof(T);  // AscendC gives it a size in bytes
        for (uint32_t axis = 0; axis < rank; ++axis) {
            size *= shape[axis];
        }
        GlobalTensor<T> tensor;
        tensor.SetGlobalBuffer(data, size);
        return tensor;
    }

private:
    friend class ListTensorDesc;

    uint32_t rank = 0, index = 0;
    uint64_t* shape = nullptr;
    T* data = nullptr;
};

class ListTensorDesc {
public:
    ListTensorDesc() {}
    ListTensorDesc(void* list, uint32_t = 0, uint32_t = 0) { Init(list); }

    // The high half of the first rank is the count. If that is 0, the last holds the last index.
    void Init(void* list, uint32_t = 0, uint32_t = 0)
    {
        const uint64_t* words = static_cast<const uint64_t*>(list);
        shapes = words + 1;
        pointers = words + words[0] / sizeof(uint64_t);
        rank = static_cast<uint32_t>(shapes[0]);
        count = shapes[0] >> 32 ? shapes[0] >> 32 : (pointers[-WordsPerShape()] >> 32) + 1;
    }

    uint32_t GetSize() const { return count; }

    template <typename T>
    T* GetDataPtr(uint32_t index) const
    {
        if (index >= count) {
            Sim::Call("past_list", index, count);
            return nullptr;
        }
        return reinterpret_cast<T*>(pointers[index]);
    }

    // The shape goes to the room that SetShapeAddr gave.
    template <typename T>
    void GetDesc(TensorDesc<T>& desc, uint32_t index) const
    {
        desc.data = GetDataPtr<T>(index);
        desc.index = index;
        desc.rank = index < count ? rank : 0;
        for (uint32_t axis = 0; axis < desc.rank; ++axis) {
            desc.shape[axis] = shapes[index * WordsPerShape() + 1 + axis];
        }
    }

private:
    int64_t WordsPerShape() const { return rank ? 1 + rank : 2; }

    const uint64_t* shapes = nullptr;
    const uint64_t* pointers = nullptr;
    uint32_t rank = 0, count = 0;
};

}  // namespace AscendC
