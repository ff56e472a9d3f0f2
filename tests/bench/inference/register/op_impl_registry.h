// A stand-in for CANN's inference API, for timing. The one in tests/include is for finding faults, and its calls are
// not inlined. In this one a call costs what it does in CANN: it is inline, and follows as many pointers.
#pragma once
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <initializer_list>

#include "../../../include/graph/types.h"

namespace ge {
using graphStatus = uint32_t;
const graphStatus GRAPH_SUCCESS = 0;
const graphStatus GRAPH_FAILED = 0xFFFFFFFF;
} // namespace ge

namespace gert {
class Shape {
public:
    Shape(std::initializer_list<int64_t> extents = {})
    {
        for (const int64_t extent : extents) {
            AppendDim(extent);
        }
    }
    Shape(const Shape& other) { *this = other; }
    Shape& operator=(const Shape& other)
    {
        if (this != &other) {
            rank_ = other.rank_;
            for (size_t axis = 0; axis < rank_; ++axis) {
                extents_[axis] = other.extents_[axis];
            }
        }
        std::memset(padding_, 0, sizeof(padding_));
        return *this;
    }

    size_t GetDimNum() const { return rank_; }
    void SetDimNum(size_t rank) { rank_ = rank; }
    int64_t GetDim(size_t axis) const { return axis < 25 ? extents_[axis] : INT64_MIN; }
    const int64_t& operator[](size_t axis) const { return extents_[axis]; }
    int64_t& operator[](size_t axis) { return extents_[axis]; }
    void AppendDim(int64_t extent)
    {
        if (rank_ < 25) {
            extents_[rank_++] = extent;
        }
    }

private:
    size_t rank_ = 0;
    int64_t extents_[25];
    uint8_t padding_[40];
};

struct AnchorInstanceInfo {
    uint32_t start;
    uint32_t count;
    size_t GetInstanceStart() const { return start; }
    size_t GetInstanceNum() const { return count; }
};

struct ContinuousVector {
    size_t size;
    int64_t items[4];
    size_t GetSize() const { return size; }
    const void* GetData() const { return items; }
};

// The timed rules use none of these. The header of the generated files needs their declarations.
struct ContinuousVectorVector {
    size_t GetSize() const;
    const ContinuousVector* Get(size_t index) const;
};

struct CompileTimeTensorDesc {
    ge::DataType GetDataType() const;
    ge::Format GetOriginFormat() const;
};

struct Tensor {
    const Shape& GetOriginShape() const;
    ge::DataType GetDataType() const;
    const void* GetAddr() const;
};

struct RuntimeAttrs {
    size_t count;
    const void* values[2];
    template <typename T>
    const T* GetAttrPointer(size_t index) const { return static_cast<const T*>(Find(index)); }
    const int64_t* GetInt(size_t index) const { return GetAttrPointer<int64_t>(index); }
    const void* Find(size_t index) const; // CANN has this in a library too
};

struct Node {
    size_t inputCount;
    size_t outputCount;
    AnchorInstanceInfo inputs[2];
    AnchorInstanceInfo outputs[1];
    RuntimeAttrs attributes;
};

struct Slot {
    void* value;
};

struct ExtendedKernelContext {
    size_t inputCount;
    size_t outputCount;
    const Node* node;
    Slot* slots[3]; // the inputs, and then the outputs

    const char* GetNodeName() const { return "benchmark"; }
    const RuntimeAttrs* GetAttrs() const { return node == nullptr ? nullptr : &node->attributes; }
    const AnchorInstanceInfo* GetIrInputInstanceInfo(size_t index) const
    {
        return node == nullptr || index >= node->inputCount ? nullptr : node->inputs + index;
    }
    const AnchorInstanceInfo* GetIrOutputInstanceInfo(size_t index) const
    {
        return node == nullptr || index >= node->outputCount ? nullptr : node->outputs + index;
    }
};

struct InferShapeContext : ExtendedKernelContext {
    const Shape* GetInputShape(size_t index) const { return index < inputCount ? In(slots[index]) : nullptr; }
    Shape* GetOutputShape(size_t index) { return index < outputCount ? In(slots[inputCount + index]) : nullptr; }
    const Shape* GetRequiredInputShape(size_t index) const { return GetDynamicInputShape(index, 0); }
    const Shape* GetDynamicInputShape(size_t index, size_t position) const
    {
        const AnchorInstanceInfo* tensors = GetIrInputInstanceInfo(index);
        return tensors == nullptr || position >= tensors->count ? nullptr : GetInputShape(tensors->start + position);
    }
    static Shape* In(const Slot* slot) { return slot == nullptr ? nullptr : static_cast<Shape*>(slot->value); }
};

// InferDataType runs once for a graph, so it is not timed.
struct InferDataTypeContext : ExtendedKernelContext {
    ge::graphStatus SetOutputDataType(size_t, ge::DataType) { return ge::GRAPH_FAILED; }
};

using InferShapeFunction = ge::graphStatus (*)(InferShapeContext*);

struct Registration {
    const char* op;
    Registration& InferShape(InferShapeFunction function);
    Registration& InferDataType(ge::graphStatus (*)(InferDataTypeContext*)) { return *this; }
};
} // namespace gert

#define IMPL_OP_INFERSHAPE(op) gert::Registration registration##op = gert::Registration{#op}
