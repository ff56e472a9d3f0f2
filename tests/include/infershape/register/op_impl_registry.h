// A stand-in for CANN's inference contexts and their registry. stand_in.cpp implements it.
//
// `index` counts the tensors that are present, so it shifts after an absent input or a list. `ir_index` counts the
// def's inputs or outputs. What is absent is null, or DT_UNDEFINED.
#pragma once
#include "../tensors.h"

namespace stand_in {
struct Node;
}

namespace gert {
class AnchorInstanceInfo {
public:
    AnchorInstanceInfo(size_t start, size_t count) : start_(start), count_(count) {}
    size_t GetInstanceStart() const { return start_; }
    size_t GetInstanceNum() const { return count_; }

private:
    size_t start_;
    size_t count_;
};

class ExtendedKernelContext {
public:
    explicit ExtendedKernelContext(stand_in::Node& node) : node_(node) {}
    const ge::char_t* GetNodeType() const;
    const ge::char_t* GetNodeName() const;
    const RuntimeAttrs* GetAttrs() const;
    size_t GetComputeNodeInputNum() const;
    size_t GetComputeNodeOutputNum() const;
    const AnchorInstanceInfo* GetIrInputInstanceInfo(size_t ir_index) const;
    const AnchorInstanceInfo* GetIrOutputInstanceInfo(size_t ir_index) const;
    const CompileTimeTensorDesc* GetInputDesc(size_t index) const;
    const CompileTimeTensorDesc* GetRequiredInputDesc(size_t ir_index) const;
    const CompileTimeTensorDesc* GetOptionalInputDesc(size_t ir_index) const;
    const CompileTimeTensorDesc* GetDynamicInputDesc(size_t ir_index, size_t relative_index) const;

protected:
    size_t IndexOf(size_t ir_index, size_t relative_index) const;
    stand_in::Node& node_;
};

class InferShapeContext : public ExtendedKernelContext {
public:
    using ExtendedKernelContext::ExtendedKernelContext;
    const Shape* GetInputShape(size_t index) const;
    const Shape* GetRequiredInputShape(size_t ir_index) const;
    const Shape* GetOptionalInputShape(size_t ir_index) const;
    const Shape* GetDynamicInputShape(size_t ir_index, size_t relative_index) const;
    // A tensor has data only if its input is registered with InputsDataDependency.
    const Tensor* GetInputTensor(size_t index) const;
    const Tensor* GetRequiredInputTensor(size_t ir_index) const;
    const Tensor* GetOptionalInputTensor(size_t ir_index) const;
    const Tensor* GetDynamicInputTensor(size_t ir_index, size_t relative_index) const;
    Shape* GetOutputShape(size_t index);
};

class InferDataTypeContext : public ExtendedKernelContext {
public:
    using ExtendedKernelContext::ExtendedKernelContext;
    ge::DataType GetInputDataType(size_t index) const;
    ge::DataType GetRequiredInputDataType(size_t ir_index) const;
    ge::DataType GetOptionalInputDataType(size_t ir_index) const;
    ge::DataType GetDynamicInputDataType(size_t ir_index, size_t relative_index) const;
    ge::DataType GetOutputDataType(size_t index) const;
    ge::graphStatus SetOutputDataType(size_t index, ge::DataType dtype);
};

// Registrations of one op merge, and the last one wins.
class OpImplRegisterV2 {
public:
    using InferShapeKernelFunc = uint32_t (*)(InferShapeContext*);
    using InferDataTypeKernelFunc = uint32_t (*)(InferDataTypeContext*);

    explicit OpImplRegisterV2(const ge::char_t* op_type) : op_type_(op_type) {}
    OpImplRegisterV2& InferShape(InferShapeKernelFunc function);
    OpImplRegisterV2& InferDataType(InferDataTypeKernelFunc function);
    OpImplRegisterV2& InputsDataDependency(std::initializer_list<int32_t> ir_indices);
    OpImplRegisterV2& OutputShapeDependOnCompute(std::initializer_list<int32_t> ir_indices);

private:
    const ge::char_t* op_type_;
};
} // namespace gert

#define IMPL_OP_INFERSHAPE(op_type) \
    gert::OpImplRegisterV2 __attribute__((unused)) op_impl_register_infershape_##op_type = gert::OpImplRegisterV2(#op_type)
