// The shape that host code passes to the library's sizing functions.
#pragma once

#include <cstdint>
#include <functional>
#include <numeric>
#include <vector>

namespace ge {

class Shape {
public:
    Shape() {}
    explicit Shape(const std::vector<int64_t>& lengths) : dims(lengths) {}

    std::size_t GetDimNum() const { return dims.size(); }
    int64_t GetDim(std::size_t axis) const { return dims.at(axis); }
    std::vector<int64_t> GetDims() const { return dims; }
    int64_t GetShapeSize() const { return std::accumulate(dims.begin(), dims.end(), int64_t{1}, std::multiplies<>()); }

private:
    std::vector<int64_t> dims;
};

}  // namespace ge
