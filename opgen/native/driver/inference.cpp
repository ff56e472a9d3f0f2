#include "cann.h"

#include "inference.h"

#include <cstdarg>
#include <list>

#include "stack.h"

namespace driver {
GuardedMemory tensor_values;
GuardedMemory attribute_values;

namespace {
constexpr size_t kMostMessages = 8;
constexpr auto kUnsetDtype = static_cast<ge::DataType>(ge::DT_MAX);

// What the stand-in's hooks need and note during a call.
struct Observations {
    const char* chip = "";
    bool* asked_for_chip = nullptr;
    size_t message_count = 0;
    char messages[kMostMessages][1024] = {}; // each as long as a line of CANN's log
    Stack first_message;
    bool misses_dimension = false;
    size_t missing_axis = 0;
    size_t rank = 0;
    Stack first_miss;
};

// A function, because the constructors of the user's global variables can log.
Observations& Observed()
{
    static Observations observed;
    return observed;
}

template <typename Item>
Bytes BytesOf(const std::vector<Item>& items)
{
    return Bytes(reinterpret_cast<const char*>(items.data()), items.size() * sizeof(Item));
}

Attribute AttributeOf(const stand_in::PrivateAttribute& attribute)
{
    const std::string& kind = attribute.kind;
    if (kind == "string") {
        return {"one", 1, {attribute.text + '\0'}};
    }
    if (kind == "float" || kind == "floats") {
        return {kind == "float" ? "one" : "list", sizeof(float), {BytesOf(attribute.floats)}};
    }
    if (kind == "int" || kind == "bool" || kind == "ints") {
        return {kind == "ints" ? "list" : "one", sizeof(int64_t), {BytesOf(attribute.ints)}};
    }
    return {"absent", 1, {}};
}

// Lays out attributes so that each is found through one pointer.
class Attributes {
public:
    void Add(const Attribute& attribute) { pointers.push_back(Store(attribute)); }
    std::vector<const void*> pointers;

private:
    const void* Store(const Attribute& attribute)
    {
        if (attribute.kind == "absent") {
            return nullptr;
        }
        if (attribute.kind == "one") {
            // CANN pads each attribute to 8 bytes, so code that reads a bool as an int works there.
            const Bytes& value = attribute.rows[0];
            return attribute_values.Store(value + Bytes(-value.size() % 8, '\0'));
        }
        auto& rows = rows_.emplace_back();
        for (const Bytes& row : attribute.rows) {
            rows.emplace_back(attribute_values.Store(row), row.size() / attribute.item_size);
        }
        if (attribute.kind == "list") {
            return rows.data();
        }
        return &tables_.emplace_back(rows.data(), rows.size());
    }

    std::list<std::vector<gert::ContinuousVector>> rows_;
    std::list<gert::ContinuousVectorVector> tables_;
};

gert::Shape ShapeOf(const Ints& dimensions)
{
    gert::Shape shape;
    for (const int64_t dimension : dimensions) {
        shape.AppendDim(dimension);
    }
    return shape;
}

std::string ShapeJson(const gert::Shape& shape)
{
    if (shape.GetDimNum() > gert::Shape::kMaxDimNum) {
        throw std::length_error("an output has " + std::to_string(shape.GetDimNum()) + " dimensions");
    }
    gert::Shape copy = shape; // reading a const shape would count as the user's read
    JsonList dimensions;
    for (size_t axis = 0; axis < copy.GetDimNum(); ++axis) {
        dimensions.Add(copy[axis]);
    }
    return dimensions.Text();
}

// One call, with the memory that its context points to.
class Invocation {
public:
    Invocation(const std::string& op, const Call& call) : registration_(stand_in::Registrations().at(op))
    {
        tensor_values.Clear();
        attribute_values.Clear();
        node_.op = op;
        AddInputs(call);
        AddOutputs(call);
        for (const Attribute& attribute : call.attributes) {
            attributes_.Add(attribute);
        }
        for (const stand_in::PrivateAttribute& attribute : registration_.private_attributes) {
            attributes_.Add(AttributeOf(attribute));
        }
    }

    // Whether the function accepts the call. If so, it adds the result for each output tensor.
    bool Run(const std::string& function, JsonList& outputs)
    {
        const gert::RuntimeAttrs attrs(attributes_.pointers.data(), attributes_.pointers.size());
        node_.attrs = &attrs;
        if (function == "InferShape") {
            return InferShapes(outputs);
        }
        return function == "InferDataType" ? InferDtypes(outputs) : InferRanges(outputs);
    }

private:
    void AddInputs(const Call& call)
    {
        for (const std::vector<Tensor>& tensors : call.inputs) {
            const bool wants_data = registration_.data_dependencies.count(node_.ir_inputs.size()) != 0;
            node_.ir_inputs.emplace_back(node_.inputs.size(), tensors.size());
            for (const Tensor& tensor : tensors) {
                const gert::CompileTimeTensorDesc desc(
                    static_cast<ge::DataType>(tensor.dtype), static_cast<ge::Format>(tensor.format));
                const void* data = wants_data && tensor.is_constant ? tensor_values.Store(tensor.data) : nullptr;
                const size_t size = data == nullptr ? 0 : tensor.data.size();
                node_.input_descs.push_back(desc);
                node_.inputs.emplace_back(desc, ShapeOf(tensor.shape), data, size);
                largest_inputs_.emplace_back(desc, ShapeOf(tensor.largest_shape), data, size);
            }
        }
    }

    void AddOutputs(const Call& call)
    {
        for (const int64_t count : call.output_counts) {
            node_.ir_outputs.emplace_back(node_.output_shapes.size(), count);
            for (int64_t member = 0; member < count; ++member) {
                node_.output_descs.emplace_back(ge::DT_FLOAT, ge::FORMAT_ND);
                node_.output_shapes.emplace_back();
                node_.output_dtypes.push_back(kUnsetDtype);
            }
        }
    }

    bool InferShapes(JsonList& outputs)
    {
        gert::InferShapeContext context(node_);
        if (registration_.infer_shape(&context) != ge::GRAPH_SUCCESS) {
            return false;
        }
        for (const gert::Shape& shape : node_.output_shapes) {
            outputs.Add(shape.stand_in_touched ? ShapeJson(shape) : "null");
        }
        return true;
    }

    bool InferDtypes(JsonList& outputs)
    {
        gert::InferDataTypeContext context(node_);
        if (registration_.infer_dtype(&context) != ge::GRAPH_SUCCESS) {
            return false;
        }
        for (const ge::DataType dtype : node_.output_dtypes) {
            outputs.Add(dtype == kUnsetDtype ? "null" : std::to_string(dtype));
        }
        return true;
    }

    bool InferRanges(JsonList& outputs)
    {
        for (size_t index = 0; index < node_.inputs.size(); ++index) {
            gert::Tensor& smallest = node_.inputs[index];
            gert::Tensor& largest = largest_inputs_[index];
            node_.input_tensor_ranges.emplace_back(&smallest, &largest);
            node_.input_ranges.emplace_back(
                const_cast<gert::Shape*>(&smallest.GetOriginShape()), const_cast<gert::Shape*>(&largest.GetOriginShape()));
        }
        std::vector<gert::Shape> largest_outputs(node_.output_shapes.size());
        for (size_t index = 0; index < largest_outputs.size(); ++index) {
            node_.output_ranges.emplace_back(&node_.output_shapes[index], &largest_outputs[index]);
        }

        gert::InferShapeRangeContext context(node_);
        if (registration_.infer_range(&context) != ge::GRAPH_SUCCESS) {
            return false;
        }
        for (const gert::Range<gert::Shape>& range : node_.output_ranges) {
            const gert::Shape* min = range.GetMin();
            const gert::Shape* max = range.GetMax();
            const bool is_set = min != nullptr && min->stand_in_touched && max != nullptr && max->stand_in_touched;
            outputs.Add(is_set ? '[' + ShapeJson(*min) + ',' + ShapeJson(*max) + ']' : "null");
        }
        return true;
    }

    const stand_in::Registration& registration_;
    stand_in::Node node_;
    std::vector<gert::Tensor> largest_inputs_;
    Attributes attributes_;
};

std::string IndicesJson(const std::set<int32_t>& indices)
{
    JsonList list;
    for (const int32_t index : indices) {
        list.Add(index);
    }
    return list.Text();
}

JsonObject Describe(const stand_in::Registration& registration)
{
    JsonList functions;
    if (registration.infer_shape != nullptr) {
        functions.Add(Json("InferShape"));
    }
    if (registration.infer_dtype != nullptr) {
        functions.Add(Json("InferDataType"));
    }
    if (registration.infer_range != nullptr) {
        functions.Add(Json("InferShapeRange"));
    }
    JsonList private_attributes;
    for (const stand_in::PrivateAttribute& attribute : registration.private_attributes) {
        private_attributes.Add(Json(attribute.name));
    }
    return JsonObject()
        .Add("functions", functions.Text())
        .Add("value_inputs", IndicesJson(registration.data_dependencies))
        .Add("computed_outputs", IndicesJson(registration.computed_outputs))
        .Add("private_attributes", private_attributes.Text());
}
} // namespace

JsonObject DescribeRegistrations()
{
    JsonObject ops;
    for (const auto& [op, registration] : stand_in::Registrations()) {
        ops.Add(op, Describe(registration).Text());
    }
    return ops;
}

JsonObject Infer(const Batch& batch, const Call& call, bool& asked_for_chip)
{
    Observations& observed = Observed() = Observations();
    observed.chip = batch.chip.c_str();
    observed.asked_for_chip = &asked_for_chip;

    JsonList outputs;
    const bool is_accepted = Invocation(batch.op, call).Run(batch.function, outputs);
    JsonList messages;
    for (size_t index = 0; index < observed.message_count; ++index) {
        messages.Add(Json(observed.messages[index]));
    }
    if (!is_accepted) {
        return JsonObject().Add("messages", messages.Text()).Add("stack", observed.first_message.Text());
    }
    // Much code reads a dimension first, and checks the rank afterwards. That does no harm if it rejects the call.
    if (observed.misses_dimension) {
        const std::string reason = "reads dimension " + std::to_string(static_cast<int64_t>(observed.missing_axis)) +
                                   " of a shape of rank " + std::to_string(observed.rank);
        return JsonObject()
            .Add("cause", Json("missing dimension"))
            .Add("reason", Json(reason))
            .Add("stack", observed.first_miss.Text())
            .Add("outputs", outputs.Text());
    }
    return JsonObject().Add("outputs", outputs.Text()).Add("messages", messages.Text());
}
} // namespace driver

void stand_in::LogError(const char* format, ...)
{
    driver::Observations& observed = driver::Observed();
    if (observed.message_count == driver::kMostMessages) {
        return;
    }
    if (observed.message_count == 0) {
        observed.first_message.Record();
    }
    auto& message = observed.messages[observed.message_count++];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
}

void stand_in::ReadPastRank(size_t axis, size_t rank, const char*, int)
{
    driver::Observations& observed = driver::Observed();
    if (!observed.misses_dimension) {
        observed.misses_dimension = true;
        observed.missing_axis = axis;
        observed.rank = rank;
        observed.first_miss.Record();
    }
}

const char* stand_in::Chip()
{
    driver::Observations& observed = driver::Observed();
    if (observed.asked_for_chip != nullptr) {
        *observed.asked_for_chip = true;
    }
    return observed.chip;
}
