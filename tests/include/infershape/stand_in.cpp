// The stand-in's contexts and registry, and the code that runs a driver's request on them.
#include <cstdarg>
#include <cstdio>
#include <list>
#include <map>
#include <set>

#include "driver.h"
#include "log/log.h"
#include "register/op_impl_registry.h"

namespace stand_in {
struct Node {
    std::string op;
    std::vector<gert::AnchorInstanceInfo> ir_inputs;
    std::vector<gert::AnchorInstanceInfo> ir_outputs;
    std::vector<gert::CompileTimeTensorDesc> input_descs;
    std::vector<gert::Tensor> inputs;
    std::vector<gert::Shape> output_shapes;
    std::vector<ge::DataType> output_dtypes;
    const gert::RuntimeAttrs* attrs = nullptr;
};

void LogError(const char* node, const char* format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "[%s] ", node);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
}
} // namespace stand_in

namespace {
struct Registration {
    gert::OpImplRegisterV2::InferShapeKernelFunc infer_shape = nullptr;
    gert::OpImplRegisterV2::InferDataTypeKernelFunc infer_dtype = nullptr;
    std::set<size_t> data_dependencies;
};

Registration& RegistrationOf(const std::string& op)
{
    static std::map<std::string, Registration> registry;
    return registry[op];
}

template <typename T>
T* At(std::vector<T>& items, size_t index)
{
    return index < items.size() ? &items[index] : nullptr;
}

ge::Format FormatNamed(const std::string& name)
{
#define ENTRY(word) {#word, ge::FORMAT_##word},
    static const std::map<std::string, ge::Format> formats = {EACH_FORMAT(ENTRY)};
    return formats.at(name);
}

// Lays out attributes so that each is found through one pointer.
class Attributes {
public:
    explicit Attributes(const std::vector<driver::Attribute>& attributes)
    {
        for (const driver::Attribute& attribute : attributes) {
            pointers.push_back(Store(attribute));
        }
    }
    std::vector<const void*> pointers;

private:
    const void* Store(const driver::Attribute& attribute)
    {
        if (attribute.kind == "one") {
            return attribute.rows[0].data();
        }
        auto& rows = rows_.emplace_back();
        for (const auto& row : attribute.rows) {
            rows.emplace_back(row.data(), row.size() / attribute.item_size);
        }
        if (attribute.kind == "list") {
            return rows.data();
        }
        return &tables_.emplace_back(rows.data(), rows.size());
    }
    std::list<std::vector<gert::ContinuousVector>> rows_;
    std::list<gert::ContinuousVectorVector> tables_;
};

gert::Tensor TensorOf(const driver::Tensor& tensor, const gert::CompileTimeTensorDesc& desc, bool wants_data)
{
    gert::Shape shape;
    for (int64_t extent : tensor.shape) {
        shape.AppendDim(extent);
    }
    const bool has_data = wants_data && tensor.is_constant;
    return gert::Tensor(desc, shape, has_data ? tensor.data.data() : nullptr, has_data ? tensor.data.size() : 0);
}

stand_in::Node NodeOf(const driver::Request& request, const Registration& registration)
{
    stand_in::Node node;
    node.op = request.op;
    for (const auto& tensors : request.inputs) {
        const bool wants_data = registration.data_dependencies.count(node.ir_inputs.size()) != 0;
        node.ir_inputs.emplace_back(node.inputs.size(), tensors.size());
        for (const driver::Tensor& tensor : tensors) {
            node.input_descs.emplace_back(static_cast<ge::DataType>(tensor.dtype), FormatNamed(tensor.format));
            node.inputs.push_back(TensorOf(tensor, node.input_descs.back(), wants_data));
        }
    }
    for (int64_t count : request.output_counts) {
        node.ir_outputs.emplace_back(node.output_shapes.size(), count);
        // At run time an output still has its shape from the execution before.
        node.output_shapes.insert(node.output_shapes.end(), count, gert::Shape({71, 72, 73}));
        node.output_dtypes.insert(node.output_dtypes.end(), count, ge::DT_MAX);
    }
    return node;
}

void Remove(const std::string& part, stand_in::Node& node)
{
    if (part == "attrs") {
        node.attrs = nullptr;
    } else if (part == "inputs") {
        node.inputs.clear();
    } else if (part == "descs") {
        node.input_descs.clear();
    } else if (part == "outputs") {
        node.output_shapes.clear();
        node.output_dtypes.clear();
    } else if (part == "instances") {
        node.ir_inputs.clear();
        node.ir_outputs.clear();
    }
}
} // namespace

driver::Answer driver::Run(const Request& request)
{
    const Registration& registration = RegistrationOf(request.op);
    const bool is_shape = request.function == "shape";
    Answer answer;
    answer.data_dependencies.assign(registration.data_dependencies.begin(), registration.data_dependencies.end());
    answer.is_registered = is_shape ? registration.infer_shape != nullptr : registration.infer_dtype != nullptr;
    if (!answer.is_registered) {
        return answer;
    }

    const Attributes attributes(request.attributes);
    const gert::RuntimeAttrs attrs(attributes.pointers.data(), request.missing == "attr_values" ? 0 : attributes.pointers.size());
    stand_in::Node node = NodeOf(request, registration);
    node.attrs = &attrs;
    Remove(request.missing, node);
    gert::InferShapeContext shape_context(node);
    gert::InferDataTypeContext dtype_context(node);

    const size_t allocations_before = Allocations();
    answer.status = is_shape ? registration.infer_shape(&shape_context) : registration.infer_dtype(&dtype_context);
    answer.allocations = Allocations() - allocations_before;

    for (const gert::Shape& shape : node.output_shapes) {
        answer.shapes.emplace_back(&shape[0], &shape[0] + shape.GetDimNum());
    }
    answer.dtypes.assign(node.output_dtypes.begin(), node.output_dtypes.end());
    return answer;
}

namespace gert {
const ge::char_t* ExtendedKernelContext::GetNodeType() const { return node_.op.c_str(); }
const ge::char_t* ExtendedKernelContext::GetNodeName() const { return "node"; }
const RuntimeAttrs* ExtendedKernelContext::GetAttrs() const { return node_.attrs; }
size_t ExtendedKernelContext::GetComputeNodeInputNum() const { return node_.inputs.size(); }
size_t ExtendedKernelContext::GetComputeNodeOutputNum() const { return node_.output_shapes.size(); }

const AnchorInstanceInfo* ExtendedKernelContext::GetIrInputInstanceInfo(size_t ir_index) const
{
    return At(node_.ir_inputs, ir_index);
}

const AnchorInstanceInfo* ExtendedKernelContext::GetIrOutputInstanceInfo(size_t ir_index) const
{
    return At(node_.ir_outputs, ir_index);
}

size_t ExtendedKernelContext::IndexOf(size_t ir_index, size_t relative_index) const
{
    const AnchorInstanceInfo* instances = GetIrInputInstanceInfo(ir_index);
    if (instances == nullptr || relative_index >= instances->GetInstanceNum()) {
        return SIZE_MAX;
    }
    return instances->GetInstanceStart() + relative_index;
}

const CompileTimeTensorDesc* ExtendedKernelContext::GetInputDesc(size_t index) const
{
    return At(node_.input_descs, index);
}

const Tensor* InferShapeContext::GetInputTensor(size_t index) const { return At(node_.inputs, index); }

const Shape* InferShapeContext::GetInputShape(size_t index) const
{
    const Tensor* tensor = GetInputTensor(index);
    return tensor == nullptr ? nullptr : &tensor->GetOriginShape();
}

ge::DataType InferDataTypeContext::GetInputDataType(size_t index) const
{
    const Tensor* tensor = At(node_.inputs, index);
    return tensor == nullptr ? ge::DT_UNDEFINED : tensor->GetDataType();
}

// CANN does not know how the def declares an input, so the three getters differ only in name.
#define GETTERS_BY_IR_INDEX(Result, Context, What) \
    Result Context::GetRequiredInput##What(size_t ir_index) const { return GetInput##What(IndexOf(ir_index, 0)); } \
    Result Context::GetOptionalInput##What(size_t ir_index) const { return GetInput##What(IndexOf(ir_index, 0)); } \
    Result Context::GetDynamicInput##What(size_t ir_index, size_t relative_index) const \
    { \
        return GetInput##What(IndexOf(ir_index, relative_index)); \
    }

GETTERS_BY_IR_INDEX(const CompileTimeTensorDesc*, ExtendedKernelContext, Desc)
GETTERS_BY_IR_INDEX(const Shape*, InferShapeContext, Shape)
GETTERS_BY_IR_INDEX(const Tensor*, InferShapeContext, Tensor)
GETTERS_BY_IR_INDEX(ge::DataType, InferDataTypeContext, DataType)

Shape* InferShapeContext::GetOutputShape(size_t index) { return At(node_.output_shapes, index); }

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

OpImplRegisterV2& OpImplRegisterV2::InferShape(InferShapeKernelFunc function)
{
    RegistrationOf(op_type_).infer_shape = function;
    return *this;
}

OpImplRegisterV2& OpImplRegisterV2::InferDataType(InferDataTypeKernelFunc function)
{
    RegistrationOf(op_type_).infer_dtype = function;
    return *this;
}

OpImplRegisterV2& OpImplRegisterV2::InputsDataDependency(std::initializer_list<int32_t> ir_indices)
{
    RegistrationOf(op_type_).data_dependencies.insert(ir_indices.begin(), ir_indices.end());
    return *this;
}

// Only the graph engine reads this.
OpImplRegisterV2& OpImplRegisterV2::OutputShapeDependOnCompute(std::initializer_list<int32_t>) { return *this; }
} // namespace gert
