// What CANN passes to InferShape, InferDataType and InferShapeRange.
#pragma once
#include "node.h"

// GetInput* counts the tensors that are present, and the other three count the declared inputs.
// CANN does not know how an input is declared, so those three differ only in name.
#define STAND_IN_INPUT_GETTERS(Result, What) \
    Result GetInput##What(size_t index) const; \
    Result GetRequiredInput##What(size_t ir_index) const { return GetInput##What(IndexOf(ir_index, 0)); } \
    Result GetOptionalInput##What(size_t ir_index) const { return GetInput##What(IndexOf(ir_index, 0)); } \
    Result GetDynamicInput##What(size_t ir_index, size_t item) const { return GetInput##What(IndexOf(ir_index, item)); }

namespace gert {
class ComputeNodeInfo {
public:
    explicit ComputeNodeInfo(stand_in::Node& node) : node_(node) {}
    const char* GetNodeType() const { return node_.op.c_str(); }
    const char* GetNodeName() const { return node_.op.c_str(); }
    const RuntimeAttrs* GetAttrs() const { return node_.attrs; }
    size_t GetIrInputsNum() const;
    size_t GetIrOutputsNum() const;
    size_t GetInputsNum() const;
    size_t GetOutputsNum() const;
    const AnchorInstanceInfo* GetInputInstanceInfo(size_t ir_index) const;
    const AnchorInstanceInfo* GetOutputInstanceInfo(size_t ir_index) const;
    const CompileTimeTensorDesc* GetInputTdInfo(size_t index) const;
    const CompileTimeTensorDesc* GetOutputTdInfo(size_t index) const { return MutableOutputTdInfo(index); }
    CompileTimeTensorDesc* MutableOutputTdInfo(size_t index) const;

private:
    stand_in::Node& node_;
};

class ExtendedKernelContext {
public:
    explicit ExtendedKernelContext(stand_in::Node& node) : node_(node), info_(node) {}
    const ComputeNodeInfo* GetComputeNodeInfo() const { return &info_; }
    const char* GetNodeType() const { return info_.GetNodeType(); }
    const char* GetNodeName() const { return info_.GetNodeName(); }
    const RuntimeAttrs* GetAttrs() const { return info_.GetAttrs(); }
    size_t GetComputeNodeInputNum() const { return info_.GetInputsNum(); }
    size_t GetComputeNodeOutputNum() const { return info_.GetOutputsNum(); }
    const AnchorInstanceInfo* GetIrInputInstanceInfo(size_t ir_index) const;
    const AnchorInstanceInfo* GetIrOutputInstanceInfo(size_t ir_index) const;
    const CompileTimeTensorDesc* GetOutputDesc(size_t index) const { return info_.GetOutputTdInfo(index); }
    STAND_IN_INPUT_GETTERS(const CompileTimeTensorDesc*, Desc)

protected:
    size_t IndexOf(size_t ir_index, size_t item) const; // past the end if there is no such tensor
    stand_in::Node& node_;

private:
    ComputeNodeInfo info_;
};

class InferShapeContext : public ExtendedKernelContext {
public:
    using ExtendedKernelContext::ExtendedKernelContext;
    STAND_IN_INPUT_GETTERS(const Shape*, Shape)
    STAND_IN_INPUT_GETTERS(const Tensor*, Tensor)
    Shape* GetOutputShape(size_t index);
};

class InferDataTypeContext : public ExtendedKernelContext {
public:
    using ExtendedKernelContext::ExtendedKernelContext;
    STAND_IN_INPUT_GETTERS(ge::DataType, DataType)
    ge::DataType GetOutputDataType(size_t index) const;
    ge::graphStatus SetOutputDataType(size_t index, ge::DataType dtype);
};

class InferShapeRangeContext : public ExtendedKernelContext {
public:
    using ExtendedKernelContext::ExtendedKernelContext;
    STAND_IN_INPUT_GETTERS(const Range<Shape>*, ShapeRange)
    STAND_IN_INPUT_GETTERS(const TensorRange*, TensorRange)
    Range<Shape>* GetOutputShapeRange(size_t index);
};
} // namespace gert

#undef STAND_IN_INPUT_GETTERS
