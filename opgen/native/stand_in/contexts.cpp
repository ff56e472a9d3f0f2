#include "contexts.h"

namespace {
template <typename Items>
auto At(Items& items, size_t index) -> decltype(items.data())
{
    return index < items.size() ? items.data() + index : nullptr;
}
} // namespace

namespace gert {
const int64_t* RuntimeAttrs::GetInt(size_t index) const { return GetAttrPointer<int64_t>(index); }
const float* RuntimeAttrs::GetFloat(size_t index) const { return GetAttrPointer<float>(index); }
const bool* RuntimeAttrs::GetBool(size_t index) const { return GetAttrPointer<bool>(index); }
const char* RuntimeAttrs::GetStr(size_t index) const { return GetAttrPointer<char>(index); }
const Tensor* RuntimeAttrs::GetTensor(size_t index) const { return GetAttrPointer<Tensor>(index); }

const TypedContinuousVector<int64_t>* RuntimeAttrs::GetListInt(size_t index) const
{
    return GetAttrPointer<TypedContinuousVector<int64_t>>(index);
}

const TypedContinuousVector<float>* RuntimeAttrs::GetListFloat(size_t index) const
{
    return GetAttrPointer<TypedContinuousVector<float>>(index);
}

const ContinuousVectorVector* RuntimeAttrs::GetListListInt(size_t index) const
{
    return GetAttrPointer<ContinuousVectorVector>(index);
}

const ContinuousVectorVector* RuntimeAttrs::GetListListFloat(size_t index) const { return GetListListInt(index); }

size_t ComputeNodeInfo::GetIrInputsNum() const { return node_.ir_inputs.size(); }
size_t ComputeNodeInfo::GetIrOutputsNum() const { return node_.ir_outputs.size(); }
size_t ComputeNodeInfo::GetInputsNum() const { return node_.input_descs.size(); }
size_t ComputeNodeInfo::GetOutputsNum() const { return node_.output_descs.size(); }

const AnchorInstanceInfo* ComputeNodeInfo::GetInputInstanceInfo(size_t ir_index) const
{
    return At(node_.ir_inputs, ir_index);
}

const AnchorInstanceInfo* ComputeNodeInfo::GetOutputInstanceInfo(size_t ir_index) const
{
    return At(node_.ir_outputs, ir_index);
}

const CompileTimeTensorDesc* ComputeNodeInfo::GetInputTdInfo(size_t index) const
{
    return At(node_.input_descs, index);
}

CompileTimeTensorDesc* ComputeNodeInfo::MutableOutputTdInfo(size_t index) const
{
    return At(node_.output_descs, index);
}

const AnchorInstanceInfo* ExtendedKernelContext::GetIrInputInstanceInfo(size_t ir_index) const
{
    return info_.GetInputInstanceInfo(ir_index);
}

const AnchorInstanceInfo* ExtendedKernelContext::GetIrOutputInstanceInfo(size_t ir_index) const
{
    return info_.GetOutputInstanceInfo(ir_index);
}

const CompileTimeTensorDesc* ExtendedKernelContext::GetInputDesc(size_t index) const
{
    return info_.GetInputTdInfo(index);
}

size_t ExtendedKernelContext::IndexOf(size_t ir_index, size_t item) const
{
    const AnchorInstanceInfo* instances = GetIrInputInstanceInfo(ir_index);
    if (instances == nullptr || item >= instances->GetInstanceNum()) {
        return SIZE_MAX;
    }
    return instances->GetInstanceStart() + item;
}

const Tensor* InferShapeContext::GetInputTensor(size_t index) const { return At(node_.inputs, index); }

const Shape* InferShapeContext::GetInputShape(size_t index) const
{
    const Tensor* tensor = GetInputTensor(index);
    return tensor == nullptr ? nullptr : &tensor->GetOriginShape();
}

Shape* InferShapeContext::GetOutputShape(size_t index) { return At(node_.output_shapes, index); }

ge::DataType InferDataTypeContext::GetInputDataType(size_t index) const
{
    const Tensor* tensor = At(node_.inputs, index);
    return tensor == nullptr ? ge::DT_UNDEFINED : tensor->GetDataType();
}

ge::DataType InferDataTypeContext::GetOutputDataType(size_t index) const
{
    return index < node_.output_dtypes.size() ? node_.output_dtypes[index] : ge::DT_UNDEFINED;
}

ge::graphStatus InferDataTypeContext::SetOutputDataType(size_t index, ge::DataType dtype)
{
    if (index >= node_.output_dtypes.size()) {
        return ge::GRAPH_FAILED;
    }
    node_.output_dtypes[index] = dtype;
    return ge::GRAPH_SUCCESS;
}

const Range<Shape>* InferShapeRangeContext::GetInputShapeRange(size_t index) const
{
    return At(node_.input_ranges, index);
}

const TensorRange* InferShapeRangeContext::GetInputTensorRange(size_t index) const
{
    return At(node_.input_tensor_ranges, index);
}

Range<Shape>* InferShapeRangeContext::GetOutputShapeRange(size_t index) { return At(node_.output_ranges, index); }
} // namespace gert
