#include "registry.h"

namespace {
ge::graphStatus CopyFirstDtype(gert::InferDataTypeContext* context)
{
    const ge::DataType dtype = context->GetInputDataType(0);
    if (dtype == ge::DT_UNDEFINED) {
        return ge::GRAPH_FAILED;
    }
    for (size_t index = 0; index < context->GetComputeNodeOutputNum(); ++index) {
        context->SetOutputDataType(index, dtype);
    }
    return ge::GRAPH_SUCCESS;
}
} // namespace

std::map<std::string, stand_in::Registration>& stand_in::Registrations()
{
    static std::map<std::string, Registration> registrations;
    return registrations;
}

namespace gert {
using Builder = OpImplRegisterV2;

Builder::OpImplRegisterV2(const char* op) : registration_(&stand_in::Registrations()[op]) {}

Builder& Builder::InferShape(InferShapeKernelFunc function)
{
    registration_->infer_shape = function;
    return *this;
}

Builder& Builder::InferDataType(InferDataTypeKernelFunc function)
{
    registration_->infer_dtype = function;
    return *this;
}

Builder& Builder::InferShapeRange(InferShapeRangeKernelFunc function)
{
    registration_->infer_range = function;
    return *this;
}

Builder& Builder::InferOutDataTypeSameWithFirstInput() { return InferDataType(CopyFirstDtype); }

Builder& Builder::InputsDataDependency(std::initializer_list<int32_t> ir_indices)
{
    registration_->data_dependencies.insert(ir_indices);
    return *this;
}

Builder& Builder::OutputShapeDependOnCompute(std::initializer_list<int32_t> ir_indices)
{
    registration_->computed_outputs.insert(ir_indices);
    return *this;
}

Builder& Builder::Add(const stand_in::PrivateAttribute& attribute)
{
    registration_->private_attributes.push_back(attribute);
    return *this;
}

Builder& Builder::PrivateAttr(const char* name) { return Add({name, "", {}, {}, ""}); }
Builder& Builder::PrivateAttr(const char* name, int64_t value) { return Add({name, "int", {value}, {}, ""}); }
Builder& Builder::PrivateAttr(const char* name, float value) { return Add({name, "float", {}, {value}, ""}); }
Builder& Builder::PrivateAttr(const char* name, bool value) { return Add({name, "bool", {value}, {}, ""}); }
Builder& Builder::PrivateAttr(const char* name, const char* value) { return Add({name, "string", {}, {}, value}); }

Builder& Builder::PrivateAttr(const char* name, const std::vector<int64_t>& value)
{
    return Add({name, "ints", value, {}, ""});
}

Builder& Builder::PrivateAttr(const char* name, const std::vector<float>& value)
{
    return Add({name, "floats", {}, value, ""});
}
} // namespace gert
