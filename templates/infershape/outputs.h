// ---- Writing the shapes of outputs ----

// Null if the output has no such tensor.
inline gert::Shape *OutputShape(gert::InferShapeContext *context, size_t output, size_t position = 0)
{
    const auto *tensors = context->GetIrOutputInstanceInfo(output);
    if (tensors == nullptr || position >= tensors->GetInstanceNum()) {
        return nullptr;
    }
    return context->GetOutputShape(tensors->GetInstanceStart() + position);
}

// A list that is written straight to an output's shape, with -1 for an unknown extent and [-2] for an unknown list.
class Output {
public:
    State state = State::kKnown;

    explicit Output(gert::Shape &shape) : shape_(shape) {}

    void Append(Int extent)
    {
        if (!Usually(extent.value >= 0)) {
            state = Failed(extent) ? extent.state : state;
            hasNegative_ = hasNegative_ || Known(extent);
        }
        if (Usually(rank_ < kMaxRank)) {
            shape_[rank_] = extent.value;
        }
        ++rank_;
    }

    State Finish()
    {
        if (Known(*this)) {
            if (!Usually(!hasNegative_ && rank_ <= kMaxRank)) {
                return hasNegative_ ? State::kNegative : State::kRankTooHigh;
            }
            shape_.SetDimNum(rank_);
        } else if (!Failed(*this)) {
            shape_.SetDimNum(1);
            shape_[0] = -2;
            state = rank_ > kMaxItems ? State::kTooLong : state;
        }
        return state;
    }

private:
    gert::Shape &shape_;
    size_t rank_ = 0;
    bool hasNegative_ = false;
};

template <typename List>
inline State WriteOutput(gert::InferShapeContext *context, size_t output, const List &shape, size_t position = 0)
{
    gert::Shape *target = OutputShape(context, output, position);
    if (target == nullptr) {
        return State::kMissing;
    }
    Output result(*target);
    Extend(result, shape);
    return result.Finish();
}

template <typename List>
State WriteOptionalOutput(gert::InferShapeContext *context, size_t output, const List &shape)
{
    const auto *tensors = context->GetIrOutputInstanceInfo(output);
    return tensors != nullptr && tensors->GetInstanceNum() == 0 ? State::kKnown : WriteOutput(context, output, shape);
}

// The caller has fixed the number of tensors.
template <typename List>
State WriteDynamicOutput(gert::InferShapeContext *context, size_t output, const List &shapes)
{
    const auto *tensors = context->GetIrOutputInstanceInfo(output);
    if (tensors == nullptr || (Known(shapes) && shapes.size != tensors->GetInstanceNum())) {
        return tensors == nullptr ? State::kMissing : State::kWrongCount;
    }
    const Input unknown(State::kUnknown);
    State state = State::kKnown;
    for (size_t i = 0; state <= State::kUnknown && i < tensors->GetInstanceNum(); ++i) {
        state = Known(shapes) ? WriteOutput(context, output, shapes[i], i) : WriteOutput(context, output, unknown, i);
    }
    return state;
}

// The next functions compute a shape in the output itself, which saves a copy.

// `output = input`
inline State WriteCopy(gert::InferShapeContext *context, size_t output, const gert::Shape *input)
{
    gert::Shape *target = OutputShape(context, output);
    if (input == nullptr || target == nullptr) {
        return State::kMissing;
    }
    *target = *input;
    return State::kKnown;
}

// `output = [a, *b, c]`
template <typename... Parts>
inline State WriteList(gert::InferShapeContext *context, size_t output, const Parts &...parts)
{
    gert::Shape *target = OutputShape(context, output);
    if (target == nullptr) {
        return State::kMissing;
    }
    Output result(*target);
    AppendAll(result, parts...);
    return result.Finish();
}

// `output = broadcast(a, b)`
template <typename A, typename B>
inline State WriteBroadcast(gert::InferShapeContext *context, size_t output, const A &a, const B &b)
{
    gert::Shape *target = OutputShape(context, output);
    if (target == nullptr) {
        return State::kMissing;
    }
    Output result(*target);
    AppendBroadcast(result, a, b);
    return result.Finish();
}

// `output = reduce(shape, axes, keep)`
template <typename List, typename Axes>
inline State WriteReduced(
    gert::InferShapeContext *context, size_t output, const List &shape, const Axes &axes, Bool keep)
{
    gert::Shape *target = OutputShape(context, output);
    if (target == nullptr) {
        return State::kMissing;
    }
    Output result(*target);
    AppendReduced(result, shape, axes, keep);
    return result.Finish();
}
