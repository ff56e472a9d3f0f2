#include "opbase.h"

namespace {
// An unknown extent takes the other one, unless that is 1.
bool BroadcastExtent(int64_t other, int64_t& extent)
{
    if (other == 1 || other == extent) {
        return true;
    }
    if (extent == 1 || extent == ge::UNKNOWN_DIM) {
        extent = other;
        return true;
    }
    return other == ge::UNKNOWN_DIM;
}

int64_t ExtentFromEnd(const gert::Shape& shape, size_t distance)
{
    return distance <= shape.GetDimNum() ? shape[shape.GetDimNum() - distance] : 1;
}

bool BroadcastInto(const gert::Shape& other, gert::Shape& output)
{
    if (Ops::Base::IsUnknownRank(other) || Ops::Base::IsUnknownRank(output)) {
        Ops::Base::SetUnknownRank(output);
        return true;
    }
    gert::Shape result;
    const size_t rank = other.GetDimNum() > output.GetDimNum() ? other.GetDimNum() : output.GetDimNum();
    for (size_t distance = rank; distance > 0; --distance) {
        int64_t extent = ExtentFromEnd(output, distance);
        if (!BroadcastExtent(ExtentFromEnd(other, distance), extent)) {
            const std::string shapes = Ops::Base::ToString(output) + " and " + Ops::Base::ToString(other);
            stand_in::LogError("%s cannot be broadcast", shapes.c_str());
            return false;
        }
        result.AppendDim(extent);
    }
    output = result;
    return true;
}

ge::graphStatus RejectAxis(int64_t axis, int64_t rank)
{
    stand_in::LogError("a shape of rank %ld has no axis %ld", static_cast<long>(rank), static_cast<long>(axis));
    return ge::GRAPH_FAILED;
}

bool HasIntegers(const gert::Tensor* tensor)
{
    OP_CHECK_IF(tensor == nullptr, stand_in::LogError("the input is missing"), return false);
    const ge::DataType dtype = tensor->GetDataType();
    return dtype == ge::DT_INT32 || dtype == ge::DT_UINT32 || dtype == ge::DT_INT64 || dtype == ge::DT_UINT64;
}
} // namespace

namespace Ops {
namespace Base {
std::string ToString(ge::DataType dtype) { return ge::TypeUtils::DataTypeToSerialString(dtype); }
std::string ToString(ge::Format format) { return ge::TypeUtils::FormatToSerialString(format); }

std::string ToString(const gert::Shape& shape)
{
    std::string text;
    for (size_t axis = 0; axis < shape.GetDimNum(); ++axis) {
        text += (axis == 0 ? "" : ", ") + std::to_string(shape[axis]);
    }
    return "[" + text + "]";
}

std::string ToString(const std::vector<const gert::Shape*>& shapes)
{
    std::string text;
    for (const gert::Shape* shape : shapes) {
        text += (text.empty() ? "" : ", ") + ToString(*shape);
    }
    return "[" + text + "]";
}

bool IsUnknownRank(const gert::Shape& shape) { return shape.GetDimNum() == 1 && shape[0] == ge::UNKNOWN_DIM_NUM; }

bool IsUnknownShape(const gert::Shape& shape)
{
    for (size_t axis = 0; axis < shape.GetDimNum(); ++axis) {
        if (shape[axis] == ge::UNKNOWN_DIM) {
            return true;
        }
    }
    return false;
}

void SetUnknownRank(gert::Shape& shape) { shape = {ge::UNKNOWN_DIM_NUM}; }

void SetUnknownShape(int64_t rank, gert::Shape& shape)
{
    OP_CHECK_IF(rank < 0, stand_in::LogError("the rank is negative"), return);
    shape.SetDimNum(rank);
    for (int64_t axis = 0; axis < rank; ++axis) {
        shape.SetDim(axis, ge::UNKNOWN_DIM);
    }
}

bool BroadcastShape(const gert::Shape* first, const gert::Shape* second, gert::Shape* output)
{
    *output = *first;
    return BroadcastInto(*second, *output);
}

bool BroadcastShape(const std::vector<const gert::Shape*>& shapes, gert::Shape* output)
{
    OP_CHECK_IF(shapes.empty(), stand_in::LogError("there is no shape to broadcast"), return false);
    *output = *shapes.front();
    for (size_t index = 1; index < shapes.size(); ++index) {
        if (!BroadcastInto(*shapes[index], *output)) {
            return false;
        }
    }
    return true;
}

ge::graphStatus InferShape4Elewise(gert::InferShapeContext* context) { return InferShape4Broadcast(context, 1); }
ge::graphStatus InferShape4Broadcast(gert::InferShapeContext* context) { return InferShape4Broadcast(context, 2); }

ge::graphStatus InferShape4Broadcast(gert::InferShapeContext* context, size_t input_count)
{
    std::vector<const gert::Shape*> inputs;
    for (size_t index = 0; index < input_count; ++index) {
        const gert::Shape* input = context->GetInputShape(index);
        OP_CHECK_NULL_WITH_CONTEXT(context, input);
        inputs.push_back(input);
    }
    gert::Shape* output = context->GetOutputShape(0);
    OP_CHECK_NULL_WITH_CONTEXT(context, output);
    return BroadcastShape(inputs, output) ? ge::GRAPH_SUCCESS : ge::GRAPH_FAILED;
}

template <typename T>
ge::graphStatus ReduceDimsWithKeepDims(const gert::Shape* input, const T* axes, int32_t count, gert::Shape* output)
{
    *output = *input;
    if (IsUnknownRank(*input)) {
        return ge::GRAPH_SUCCESS;
    }
    const int64_t rank = input->IsScalar() ? 1 : input->GetDimNum();
    for (int32_t index = 0; index < count; ++index) {
        if (!CheckAxisBounds(rank, axes[index])) {
            return RejectAxis(axes[index], input->GetDimNum());
        }
        if (!input->IsScalar()) {
            output->SetDim((axes[index] + rank) % rank, 1);
        }
    }
    return ge::GRAPH_SUCCESS;
}

// An axis is checked only when the search for a dimension comes to it. So a scalar accepts any axes.
template <typename T>
ge::graphStatus ReduceDimsWithoutKeepDims(const gert::Shape* input, const T* axes, int32_t count, gert::Shape* output)
{
    if (IsUnknownRank(*input)) {
        SetUnknownRank(*output);
        return ge::GRAPH_SUCCESS;
    }
    const int64_t rank = input->GetDimNum();
    output->SetScalar();
    for (int64_t axis = 0; axis < rank; ++axis) {
        bool is_kept = true;
        for (int32_t index = 0; is_kept && index < count; ++index) {
            if (!CheckAxisBounds(rank, axes[index])) {
                return RejectAxis(axes[index], rank);
            }
            is_kept = (axes[index] + rank) % rank != axis;
        }
        if (is_kept) {
            output->AppendDim(input->GetDim(axis));
        }
    }
    return ge::GRAPH_SUCCESS;
}

template ge::graphStatus ReduceDimsWithKeepDims(const gert::Shape*, const int32_t*, int32_t, gert::Shape*);
template ge::graphStatus ReduceDimsWithKeepDims(const gert::Shape*, const int64_t*, int32_t, gert::Shape*);
template ge::graphStatus ReduceDimsWithoutKeepDims(const gert::Shape*, const int32_t*, int32_t, gert::Shape*);
template ge::graphStatus ReduceDimsWithoutKeepDims(const gert::Shape*, const int64_t*, int32_t, gert::Shape*);

ge::graphStatus InferShape4Reduce(gert::InferShapeContext* context)
{
    const gert::Shape* input = context->GetInputShape(0);
    const gert::Tensor* axes = context->GetInputTensor(1);
    const bool* keep_dims = context->GetAttrs() == nullptr ? nullptr : context->GetAttrs()->GetBool(0);
    gert::Shape* output = context->GetOutputShape(0);
    OP_CHECK_NULL_WITH_CONTEXT(context, input);
    OP_CHECK_NULL_WITH_CONTEXT(context, axes);
    OP_CHECK_NULL_WITH_CONTEXT(context, keep_dims);
    OP_CHECK_NULL_WITH_CONTEXT(context, output);

    const int32_t count = static_cast<int32_t>(axes->GetShapeSize());
    OP_CHECK_IF(count < 0, stand_in::LogError("the number of axes is not known"), return ge::GRAPH_FAILED);
    if (count == 0) {
        *output = *input;
        return ge::GRAPH_SUCCESS;
    }
    switch (axes->GetDataType()) {
    case ge::DT_INT32:
        return ReduceDims<int32_t>(input, axes, count, *keep_dims, output);
    case ge::DT_INT64:
        return ReduceDims<int64_t>(input, axes, count, *keep_dims, output);
    default:
        stand_in::LogError("the axes must be int32 or int64");
        return ge::GRAPH_FAILED;
    }
}
} // namespace Base
} // namespace Ops

bool stand_in::ReadIntegers(const gert::Tensor* tensor, gert::Shape& shape)
{
    if (!HasIntegers(tensor)) {
        return false;
    }
    switch (tensor->GetDataType()) {
    case ge::DT_INT32:
        return Ops::Base::GetValueToShape<int32_t>(tensor, shape);
    case ge::DT_UINT32:
        return Ops::Base::GetValueToShape<uint32_t>(tensor, shape);
    default:
        return Ops::Base::GetValueToShape<int64_t>(tensor, shape);
    }
}

bool stand_in::ReadFirstInteger(const gert::Tensor* tensor, int64_t& value)
{
    if (!HasIntegers(tensor)) {
        return false;
    }
    OP_CHECK_IF(tensor->GetAddr() == nullptr, stand_in::LogError("the input is not constant"), return false);
    OP_CHECK_IF(tensor->GetSize() == 0, stand_in::LogError("the input is empty"), return false);
    switch (tensor->GetDataType()) {
    case ge::DT_INT32:
        value = *tensor->GetData<int32_t>();
        break;
    case ge::DT_UINT32:
        value = *tensor->GetData<uint32_t>();
        break;
    default:
        value = *tensor->GetData<int64_t>();
    }
    return true;
}
