// ---- Reading inputs and attributes ----

inline Bool IsAbsent(const Input &input)
{
    return !IsPresent(input);
}

// The shapes of a dynamic input, read in place.
struct DynamicInput {
    using Copy = Shapes;
    using Item = Input;
    State state = State::kMissing;
    size_t size = 0;
    const Context *context;
    size_t input;

    DynamicInput(const Context *call, size_t index) : context(call), input(index)
    {
        if (const auto *tensors = NodeOf(context)->GetIrInputInstanceInfo(input)) {
            size = tensors->GetInstanceNum();
            state = size > kMaxShapes ? State::kTooLong : State::kKnown;
        }
        for (size_t i = 0; i < size && Known(*this); ++i) {
            state = Failed((*this)[i]) ? State::kMissing : state;
        }
    }

    Input operator[](size_t i) const { return Input(context->GetDynamicInputShape(input, i)); }
};

template <typename T>
inline const T *Attribute(const Context *context, size_t index)
{
    const gert::RuntimeAttrs *attributes = NodeOf(context)->GetAttrs();
    return attributes == nullptr ? nullptr : attributes->GetAttrPointer<T>(index);
}

template <typename T>
inline Int ScalarAttribute(const Context *context, size_t index)
{
    const T *value = Attribute<T>(context, index);
    return value == nullptr ? Int(State::kMissing) : Int(*value);
}

inline Float FloatAttribute(const Context *context, size_t index)
{
    const float *value = Attribute<float>(context, index);
    return value == nullptr ? Float(State::kMissing) : ToNumber(*value);
}

template <typename T>
inline Span<T> SpanOf(const gert::ContinuousVector *list)
{
    if (list == nullptr || list->GetSize() > kMaxItems) {
        return list == nullptr ? State::kMissing : State::kTooLong;
    }
    return Span<T>(State::kKnown, list->GetSize(), static_cast<const T *>(list->GetData()));
}

template <typename T>
inline Span<T> ListAttribute(const Context *context, size_t index)
{
    return SpanOf<T>(Attribute<gert::ContinuousVector>(context, index));
}

inline Shapes ShapesAttribute(const Context *context, size_t index)
{
    const auto *lists = Attribute<gert::ContinuousVectorVector>(context, index);
    Shapes result(lists == nullptr ? State::kMissing : State::kKnown);
    for (size_t i = 0; lists != nullptr && i < lists->GetSize() && Known(result); ++i) {
        result.Append(SpanOf<int64_t>(lists->Get(i)));
    }
    return result;
}

inline Int Format(const gert::CompileTimeTensorDesc *tensor)
{
    return tensor == nullptr ? Int(State::kMissing) : Int(tensor->GetOriginFormat());
}

inline Int Dtype(const gert::CompileTimeTensorDesc *tensor)
{
    return tensor == nullptr ? Int(State::kMissing) : Int(tensor->GetDataType());
}

template <typename T, typename List>
void AppendValues(List &result, const void *data, int64_t count)
{
    for (int64_t i = 0; i < count && Known(result); ++i) {
        T item;
        std::memcpy(&item, static_cast<const T *>(data) + i, sizeof(T));
        result.Append(ToNumber(item));
    }
}

inline void AppendValues(Ints &result, ge::DataType dtype, const void *data, int64_t count)
{
    switch (static_cast<int>(dtype)) {
        case ge::DT_INT8: AppendValues<int8_t>(result, data, count); break;
        case ge::DT_INT16: AppendValues<int16_t>(result, data, count); break;
        case ge::DT_INT32: AppendValues<int32_t>(result, data, count); break;
        case ge::DT_INT64: AppendValues<int64_t>(result, data, count); break;
        case ge::DT_UINT8: AppendValues<uint8_t>(result, data, count); break;
        case ge::DT_UINT16: AppendValues<uint16_t>(result, data, count); break;
        case ge::DT_UINT32: AppendValues<uint32_t>(result, data, count); break;
        case ge::DT_UINT64: AppendValues<uint64_t>(result, data, count); break;
        default: result.state = State::kNotInteger;
    }
}

inline void AppendValues(Floats &result, ge::DataType dtype, const void *data, int64_t count)
{
    switch (static_cast<int>(dtype)) {
        case ge::DT_FLOAT: AppendValues<float>(result, data, count); break;
        case ge::DT_DOUBLE: AppendValues<double>(result, data, count); break;
        default: result.state = State::kNotFloat;
    }
}

// The elements of a tensor. They are unknown unless it is constant.
template <typename Result = Ints>
inline Result Values(const gert::Tensor *tensor)
{
    Int count = tensor == nullptr ? Int(State::kMissing) : Prod(Input(&tensor->GetOriginShape()));
    Result result(count.state);
    const void *data = tensor == nullptr ? nullptr : tensor->GetAddr();
    if (data != nullptr && Known(count)) {
        AppendValues(result, tensor->GetDataType(), data, count.value);
        return result;
    }
    result.state = count.value > static_cast<int64_t>(kMaxItems) ? State::kUnknown : result.state;
    for (int64_t i = 0; i < count.value && Known(result); ++i) {
        result.Append(State::kUnknown);
    }
    return result;
}

#ifdef OPGEN_RANGES
// An element is known if both ends have the same one, and is otherwise between the two.
template <typename Result = Ints>
Result Values(Extremes<gert::Tensor> tensor)
{
    if (!tensor.isPresent || tensor.least == tensor.most) {
        return tensor.isPresent && tensor.most == nullptr ? Result() : Values<Result>(tensor.most);
    }
    if (tensor.least == nullptr || tensor.most == nullptr ||
        !Known(Prod(Input({true, &tensor.least->GetOriginShape(), &tensor.most->GetOriginShape()})))) {
        return Result();
    }
    const Result least = Values<Result>(tensor.least);
    const Result most = Values<Result>(tensor.most);
    Result result(Worst(least.state, most.state));
    for (size_t i = 0; Known(result) && i < least.size && i < most.size; ++i) {
        const bool isFixed = IsTrue(Equal(least[i], most[i])) || tensor.least->GetAddr() == tensor.most->GetAddr();
        const Interval between{Ends(least[i]).least, Ends(most[i]).most};
        result.Append(isFixed ? least[i] : Within(typename Result::Item(), between));
    }
    return result;
}
#endif
