// ---- Writing the shapes of outputs ----

// Null if the output has no such tensor.
inline Target *OutputShape(Context *context, size_t output, size_t position = 0)
{
    const auto *tensors = NodeOf(context)->GetIrOutputInstanceInfo(output);
    if (tensors == nullptr || position >= tensors->GetInstanceNum()) {
        return nullptr;
    }
    return context->GetOutputShape(tensors->GetInstanceStart() + position);
}

// A list that is written straight to an output's shape, with -1 for an unknown extent and [-2] for an unknown list.
class Output {
public:
    State state = State::kKnown;

    explicit Output(Target &shape) : shape_(shape) {}

    void Append(Int extent)
    {
        if (!Usually(extent.value >= 0)) {
            state = Failed(extent) ? extent.state : state;
            hasNegative_ = hasNegative_ || Known(extent);
        }
        if (Usually(rank_ < kMaxRank)) {
            SetExtent(shape_, rank_, extent);
        }
        ++rank_;
    }

    State Finish()
    {
        if (Known(*this)) {
            if (!Usually(!hasNegative_ && rank_ <= kMaxRank)) {
                return hasNegative_ ? State::kNegative : State::kRankTooHigh;
            }
            SetRank(shape_, rank_);
        } else if (!Failed(*this)) {
            SetRank(shape_, 1);
            SetExtent(shape_, 0, -2);
            state = rank_ > kMaxItems ? State::kTooLong : state;
        }
        return state;
    }

private:
    Target &shape_;
    size_t rank_ = 0;
    bool hasNegative_ = false;
};

template <typename List>
inline State WriteOutput(Context *context, size_t output, const List &shape, size_t position = 0)
{
    Target *target = OutputShape(context, output, position);
    if (target == nullptr) {
        return State::kMissing;
    }
    Output result(*target);
    Extend(result, shape);
    return result.Finish();
}

template <typename List>
State WriteOptionalOutput(Context *context, size_t output, const List &shape)
{
    const auto *tensors = NodeOf(context)->GetIrOutputInstanceInfo(output);
    return tensors != nullptr && tensors->GetInstanceNum() == 0 ? State::kKnown : WriteOutput(context, output, shape);
}

// The caller has fixed the number of tensors.
template <typename List>
State WriteDynamicOutput(Context *context, size_t output, const List &shapes)
{
    const auto *tensors = NodeOf(context)->GetIrOutputInstanceInfo(output);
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
#ifdef OPGEN_RANGES
inline State WriteCopy(Context *context, size_t output, Extremes<gert::Shape> input)
{
    return WriteOutput(context, output, Input(input));
}
#else
inline State WriteCopy(Context *context, size_t output, const gert::Shape *input)
{
    Target *target = OutputShape(context, output);
    if (input == nullptr || target == nullptr) {
        return State::kMissing;
    }
    *target = *input;
    return State::kKnown;
}
#endif

// `output = [a, *b, c]`
template <typename... Parts>
inline State WriteList(Context *context, size_t output, const Parts &...parts)
{
    Target *target = OutputShape(context, output);
    if (target == nullptr) {
        return State::kMissing;
    }
    Output result(*target);
    AppendAll(result, parts...);
    return result.Finish();
}

// `output = broadcast(a, b)`
template <typename A, typename B>
inline State WriteBroadcast(Context *context, size_t output, const A &a, const B &b)
{
    Target *target = OutputShape(context, output);
    if (target == nullptr) {
        return State::kMissing;
    }
    Output result(*target);
    AppendBroadcast(result, a, b);
    return result.Finish();
}

// `output = reduce(shape, axes, keep)`
template <typename List, typename Axes>
inline State WriteReduced(Context *context, size_t output, const List &shape, const Axes &axes, Bool keep)
{
    Target *target = OutputShape(context, output);
    if (target == nullptr) {
        return State::kMissing;
    }
    Output result(*target);
    AppendReduced(result, shape, axes, keep);
    return result.Finish();
}
