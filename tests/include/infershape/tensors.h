// A stand-in for the shapes, tensors and attributes that CANN gives to inference.
#pragma once
#include <cstddef>
#include <cstdint>
#include <initializer_list>

#include "../graph/types.h"

namespace ge {
using char_t = char;
using graphStatus = uint32_t;
const graphStatus GRAPH_SUCCESS = 0;
const graphStatus GRAPH_FAILED = 0xFFFFFFFF;
const int64_t UNKNOWN_DIM = -1;
const int64_t UNKNOWN_DIM_NUM = -2;
} // namespace ge

namespace gert {
// As in CANN, nothing here compares an axis with the rank, and extents past the 25th are dropped silently.
struct Shape {
public:
    static constexpr size_t kMaxDimNum = 25;
    static constexpr int64_t kInvalidDimValue = INT64_MIN;

    Shape();
    Shape(const std::initializer_list<int64_t>& extents);
    Shape(const Shape& other);
    Shape& operator=(const Shape& other);
    bool operator==(const Shape& other) const;
    bool operator!=(const Shape& other) const;

    bool IsScalar() const;
    void SetScalar();
    size_t GetDimNum() const;
    void SetDimNum(size_t rank);
    int64_t GetDim(size_t axis) const;
    void SetDim(size_t axis, int64_t extent);
    Shape& AppendDim(int64_t extent);
    const int64_t& operator[](size_t axis) const;
    int64_t& operator[](size_t axis);
    int64_t GetShapeSize() const; // multiplies -1 like any other extent

private:
    size_t rank_;
    int64_t extents_[kMaxDimNum];
};

class CompileTimeTensorDesc {
public:
    CompileTimeTensorDesc(ge::DataType dtype, ge::Format format) : dtype_(dtype), format_(format) {}
    ge::DataType GetDataType() const { return dtype_; }
    ge::Format GetOriginFormat() const { return format_; }
    // Never the origin format, so that code which reads the wrong one fails its test.
    ge::Format GetStorageFormat() const { return ge::FORMAT_RESERVED; }

private:
    ge::DataType dtype_;
    ge::Format format_;
};

class Tensor : private CompileTimeTensorDesc {
public:
    Tensor(const CompileTimeTensorDesc& desc, const Shape& shape, const void* data, size_t bytes)
        : CompileTimeTensorDesc(desc), shape_(shape), data_(data), bytes_(bytes)
    {}
    using CompileTimeTensorDesc::GetDataType;
    using CompileTimeTensorDesc::GetOriginFormat;
    using CompileTimeTensorDesc::GetStorageFormat;
    const Shape& GetOriginShape() const { return shape_; }
    const Shape& GetStorageShape() const { return shape_; }
    int64_t GetShapeSize() const { return shape_.GetShapeSize(); }
    size_t GetSize() const { return bytes_; }
    const void* GetAddr() const { return data_; } // null unless the tensor is constant
    template <class T>
    const T* GetData() const { return static_cast<const T*>(data_); }

private:
    Shape shape_;
    const void* data_;
    size_t bytes_;
};

class ContinuousVector {
public:
    ContinuousVector(const void* items, size_t size) : items_(items), size_(size) {}
    size_t GetSize() const { return size_; }
    const void* GetData() const { return items_; }

private:
    const void* items_;
    size_t size_;
};

template <typename T>
class TypedContinuousVector : private ContinuousVector {
public:
    using ContinuousVector::GetSize;
    const T* GetData() const { return static_cast<const T*>(ContinuousVector::GetData()); }
};

class ContinuousVectorVector {
public:
    ContinuousVectorVector(const ContinuousVector* rows, size_t size) : rows_(rows), size_(size) {}
    size_t GetSize() const { return size_; }
    const ContinuousVector* Get(size_t index) const { return rows_ + index; }

private:
    const ContinuousVector* rows_;
    size_t size_;
};

// Attributes go by position, and the type that is asked for is not checked.
class RuntimeAttrs {
public:
    RuntimeAttrs(const void* const* values, size_t count) : values_(values), count_(count) {}
    RuntimeAttrs(const RuntimeAttrs&) = delete;
    size_t GetAttrNum() const { return count_; }
    template <typename T>
    const T* GetAttrPointer(size_t index) const
    {
        return index < count_ ? static_cast<const T*>(values_[index]) : nullptr;
    }
    const int64_t* GetInt(size_t index) const;
    const bool* GetBool(size_t index) const;
    const float* GetFloat(size_t index) const;
    const char* GetStr(size_t index) const;
    const TypedContinuousVector<int64_t>* GetListInt(size_t index) const;
    const TypedContinuousVector<float>* GetListFloat(size_t index) const;
    const ContinuousVectorVector* GetListListInt(size_t index) const;

private:
    const void* const* values_;
    size_t count_;
};
} // namespace gert
