// opbase's helpers for shapes, constant inputs and integer arithmetic.
#pragma once
#include <limits>
#include <type_traits>

#include "contexts.h"
#include "logging.h"

#define OPBASE_API

namespace stand_in {
bool ReadIntegers(const gert::Tensor* tensor, gert::Shape& shape);
bool ReadFirstInteger(const gert::Tensor* tensor, int64_t& value);
} // namespace stand_in

namespace Ops {
namespace Base {
using namespace ge;

std::string ToString(ge::DataType dtype);
std::string ToString(ge::Format format);
std::string ToString(const gert::Shape& shape);
std::string ToString(const std::vector<const gert::Shape*>& shapes);

bool IsUnknownRank(const gert::Shape& shape);
bool IsUnknownShape(const gert::Shape& shape); // false for an unknown rank
void SetUnknownRank(gert::Shape& shape);
void SetUnknownShape(int64_t rank, gert::Shape& shape);

bool BroadcastShape(const gert::Shape* first, const gert::Shape* second, gert::Shape* output);
bool BroadcastShape(const std::vector<const gert::Shape*>& shapes, gert::Shape* output);

ge::graphStatus InferShape4Elewise(gert::InferShapeContext* context);
ge::graphStatus InferShape4Broadcast(gert::InferShapeContext* context);
ge::graphStatus InferShape4Broadcast(gert::InferShapeContext* context, size_t input_count);
ge::graphStatus InferShape4Reduce(gert::InferShapeContext* context);

template <typename Rank, typename Axis>
bool CheckAxisBounds(Rank rank, Axis axis)
{
    const int64_t count = static_cast<int64_t>(rank);
    const int64_t index = static_cast<int64_t>(axis);
    return count == 0 ? index == 0 : -count <= index && index < count;
}

// These two exist for int32_t and int64_t. Like opbase's, they read `axes` even if it is null.
template <typename T>
ge::graphStatus ReduceDimsWithKeepDims(const gert::Shape* input, const T* axes, int32_t count, gert::Shape* output);
template <typename T>
ge::graphStatus ReduceDimsWithoutKeepDims(const gert::Shape* input, const T* axes, int32_t count, gert::Shape* output);

template <typename T>
ge::graphStatus ReduceDims(
    const gert::Shape* input, const gert::Tensor* axes, int32_t count, bool keep_dims, gert::Shape* output)
{
    return keep_dims ? ReduceDimsWithKeepDims(input, axes->GetData<T>(), count, output)
                     : ReduceDimsWithoutKeepDims(input, axes->GetData<T>(), count, output);
}

template <typename T>
bool GetValueToShape(const gert::Tensor* tensor, gert::Shape& shape)
{
    const T* values = tensor->GetData<T>();
    OP_CHECK_IF(values == nullptr, stand_in::LogError("the input is not constant"), return false);
    shape.SetScalar();
    for (size_t index = 0; index < static_cast<size_t>(tensor->GetShapeSize()); ++index) {
        shape.AppendDim(values[index]);
    }
    return true;
}

template <typename Context>
bool GetConstIntToShape(const Context* context, int64_t index, gert::Shape& shape)
{
    return stand_in::ReadIntegers(context->GetInputTensor(index), shape);
}

template <typename Context, typename T>
bool GetConstInt(const Context* context, int64_t index, T& value)
{
    int64_t first = 0;
    if (!stand_in::ReadFirstInteger(context->GetInputTensor(index), first)) {
        return false;
    }
    value = static_cast<T>(first);
    return true;
}

// Despite its name, this rounds towards zero.
template <typename T>
typename std::enable_if<std::is_integral<T>::value, T>::type FloorDiv(T value, T divisor)
{
    return divisor == 0 ? value : value / divisor;
}

template <typename T>
typename std::enable_if<std::is_integral<T>::value, T>::type CeilDiv(T value, T divisor)
{
    const bool rounds_up = divisor != 0 && value % divisor != 0 && (value > 0) == (divisor > 0);
    return FloorDiv(value, divisor) + (rounds_up ? 1 : 0);
}

template <typename T>
T FloorAlign(T value, T step)
{
    return FloorDiv(value, step) * step;
}

template <typename T>
T CeilAlign(T value, T step)
{
    const T most = std::numeric_limits<T>::max();
    const T steps = CeilDiv(value, step);
    return step != 0 && steps > most / step ? most : steps * step;
}
} // namespace Base
} // namespace Ops
