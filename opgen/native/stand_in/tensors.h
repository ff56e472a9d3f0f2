// Tensors and attributes. They borrow their data.
#pragma once
#include "shape.h"
#include "types.h"

namespace gert {
enum TensorPlacement { kOnDeviceHbm, kOnHost, kFollowing, kOnDeviceP2p, kTensorPlacementEnd };

class ExpandDimsType {};

struct StorageFormat {
public:
    StorageFormat(ge::Format origin, ge::Format storage, ExpandDimsType = {}) : origin_(origin), storage_(storage) {}
    ge::Format GetOriginFormat() const { return origin_; }
    ge::Format GetStorageFormat() const { return storage_; }

private:
    ge::Format origin_;
    ge::Format storage_;
};

class CompileTimeTensorDesc {
public:
    CompileTimeTensorDesc(ge::DataType dtype, ge::Format format) : dtype_(dtype), format_(format, format) {}
    CompileTimeTensorDesc(ge::DataType dtype, StorageFormat format) : dtype_(dtype), format_(format) {}
    ge::DataType GetDataType() const { return dtype_; }
    void SetDataType(ge::DataType dtype) { dtype_ = dtype; }
    const StorageFormat& GetFormat() const { return format_; }
    ge::Format GetOriginFormat() const { return format_.GetOriginFormat(); }
    ge::Format GetStorageFormat() const { return format_.GetStorageFormat(); }

private:
    ge::DataType dtype_;
    StorageFormat format_;
};

class TensorData {
public:
    explicit TensorData(const void* data) : data_(data) {}
    void* GetAddr() const { return const_cast<void*>(data_); }

private:
    const void* data_;
};

class Tensor {
public:
    Tensor(const CompileTimeTensorDesc& desc, const Shape& shape, const void* data, size_t bytes)
        : shape_(shape, shape), desc_(desc), data_(data), bytes_(bytes)
    {}
    Tensor(const StorageShape& shape, const StorageFormat& format, TensorPlacement, ge::DataType dtype, void* data)
        : shape_(shape), desc_(dtype, format), data_(data), bytes_(ge::GetSizeInBytes(GetShapeSize(), dtype))
    {}
    ge::DataType GetDataType() const { return desc_.GetDataType(); }
    const StorageFormat& GetFormat() const { return desc_.GetFormat(); }
    ge::Format GetOriginFormat() const { return desc_.GetOriginFormat(); }
    ge::Format GetStorageFormat() const { return desc_.GetStorageFormat(); }
    const StorageShape& GetShape() const { return shape_; }
    const Shape& GetOriginShape() const { return shape_.GetOriginShape(); }
    const Shape& GetStorageShape() const { return shape_.GetStorageShape(); }
    int64_t GetShapeSize() const { return GetStorageShape().GetShapeSize(); }
    TensorPlacement GetPlacement() const { return data_ == nullptr ? kOnDeviceHbm : kOnHost; }
    size_t GetSize() const { return bytes_; }
    TensorData GetTensorData() const { return TensorData(data_); }
    const void* GetAddr() const { return data_; } // null unless the tensor is constant
    template <typename T>
    const T* GetData() const { return static_cast<const T*>(data_); }

private:
    StorageShape shape_; // first, as in CANN, where a pointer to a tensor is also one to its shape
    CompileTimeTensorDesc desc_;
    const void* data_;
    size_t bytes_;
};

using TensorRange = Range<Tensor>;

class ContinuousVector {
public:
    ContinuousVector(const void* items, size_t size) : items_(items), size_(size) {}
    size_t GetSize() const { return size_; }
    size_t GetCapacity() const { return size_; }
    const void* GetData() const { return items_; }

private:
    const void* items_;
    size_t size_;
};

template <typename T>
class TypedContinuousVector : private ContinuousVector {
public:
    using ContinuousVector::GetCapacity;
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
    RuntimeAttrs(const void* const* values, size_t size) : values_(values), size_(size) {}
    size_t GetAttrNum() const { return size_; }
    template <typename T>
    const T* GetAttrPointer(size_t index) const
    {
        return index < size_ ? static_cast<const T*>(values_[index]) : nullptr;
    }
    const int64_t* GetInt(size_t index) const;
    const float* GetFloat(size_t index) const;
    const bool* GetBool(size_t index) const;
    const char* GetStr(size_t index) const;
    const Tensor* GetTensor(size_t index) const;
    const TypedContinuousVector<int64_t>* GetListInt(size_t index) const;
    const TypedContinuousVector<float>* GetListFloat(size_t index) const;
    const ContinuousVectorVector* GetListListInt(size_t index) const;
    const ContinuousVectorVector* GetListListFloat(size_t index) const;

private:
    const void* const* values_;
    size_t size_;
};
} // namespace gert
