// ---- The call of a rule, in a file with an InferShapeRange ----

#ifdef OPGEN_RANGES
// The two ends of an input's range. Either can be null, even if the input is present.
template <typename T>
struct Extremes {
    bool isPresent;
    const T *least;
    const T *most;

    Extremes(bool present, const T *min, const T *max) : isPresent(present), least(min), most(max) {}
    Extremes(const T *only) : Extremes(only != nullptr, only, only) {}
    Extremes(const gert::Range<T> *range)
        : Extremes(range != nullptr, range ? range->GetMin() : nullptr, range ? range->GetMax() : nullptr) {}
};

// Where the shape of an output is stored. In InferShape, `least` is null and `most` is the shape.
struct Target {
    gert::Shape *least;
    gert::Shape *most;
};

// Lets one function serve as InferShape and as InferShapeRange: a shape is a range whose ends are equal.
class Context {
public:
    explicit Context(gert::InferShapeContext *call) : node(call), shapes_(call) {}
    explicit Context(gert::InferShapeRangeContext *call) : node(call), ranges_(call) {}

    Extremes<gert::Shape> GetDynamicInputShape(size_t input, size_t position) const
    {
        return shapes_ != nullptr ? Extremes<gert::Shape>(shapes_->GetDynamicInputShape(input, position))
                                  : Extremes<gert::Shape>(ranges_->GetDynamicInputShapeRange(input, position));
    }
    Extremes<gert::Shape> GetRequiredInputShape(size_t input) const { return GetDynamicInputShape(input, 0); }
    Extremes<gert::Shape> GetOptionalInputShape(size_t input) const { return GetDynamicInputShape(input, 0); }

    Extremes<gert::Tensor> GetDynamicInputTensor(size_t input, size_t position) const
    {
        return shapes_ != nullptr ? Extremes<gert::Tensor>(shapes_->GetDynamicInputTensor(input, position))
                                  : Extremes<gert::Tensor>(ranges_->GetDynamicInputTensorRange(input, position));
    }
    Extremes<gert::Tensor> GetRequiredInputTensor(size_t input) const { return GetDynamicInputTensor(input, 0); }
    Extremes<gert::Tensor> GetOptionalInputTensor(size_t input) const { return GetDynamicInputTensor(input, 0); }

    const gert::CompileTimeTensorDesc *GetDynamicInputDesc(size_t input, size_t position) const
    {
        return node->GetDynamicInputDesc(input, position);
    }
    const gert::CompileTimeTensorDesc *GetRequiredInputDesc(size_t input) const
    {
        return GetDynamicInputDesc(input, 0);
    }
    const gert::CompileTimeTensorDesc *GetOptionalInputDesc(size_t input) const
    {
        return GetDynamicInputDesc(input, 0);
    }

    // It is valid until the next output is asked for.
    Target *GetOutputShape(size_t index)
    {
        if (shapes_ != nullptr) {
            target_ = {nullptr, shapes_->GetOutputShape(index)};
        } else {
            gert::Range<gert::Shape> *range = ranges_->GetOutputShapeRange(index);
            if (range == nullptr || range->GetMin() == nullptr) {
                return nullptr;
            }
            target_ = {range->GetMin(), range->GetMax()};
        }
        return target_.most == nullptr ? nullptr : &target_;
    }

    const gert::ExtendedKernelContext *const node;

private:
    gert::InferShapeContext *shapes_ = nullptr;
    gert::InferShapeRangeContext *ranges_ = nullptr;
    Target target_{nullptr, nullptr};
};

inline const gert::ExtendedKernelContext *NodeOf(const Context *context)
{
    return context->node;
}

template <typename Call>
ge::graphStatus Apply(ge::graphStatus (*rule)(Context *), Call *call)
{
    Context context(call);
    return rule(&context);
}

// The shape of an input, read in place. An extent is known if its bounds are equal. A negative bound is no bound.
struct Input {
    using Copy = Ints;
    using Item = Int;
    State state;
    size_t size = 0;
    Extremes<gert::Shape> shape{false, nullptr, nullptr};

    Input(State notKnown) : state(notKnown) {}
    explicit Input(Extremes<gert::Shape> given) : state(State::kMissing), shape(given)
    {
        const gert::Shape *first = given.least == nullptr ? given.most : given.least;
        const gert::Shape *last = given.most == nullptr ? given.least : given.most;
        if (first == nullptr || first->GetDimNum() != last->GetDimNum()) {
            state = given.isPresent ? State::kUnknown : State::kMissing;
        } else if (first->GetDimNum() <= kMaxRank) {
            size = first->GetDimNum();
            state = size == 1 && ((*first)[0] == -2 || (*last)[0] == -2) ? State::kUnknown : State::kKnown;
        }
    }

    Int operator[](size_t i) const
    {
        const int64_t least = shape.least == nullptr || (*shape.least)[i] < 0 ? 0 : (*shape.least)[i];
        const int64_t most = shape.most == nullptr ? -1 : (*shape.most)[i];
        if (least == most) {
            return most;
        }
        return Within(Int(), {static_cast<Real>(least), most < 0 ? kInfinity : static_cast<Real>(most)});
    }
};

inline bool IsPresent(const Input &input)
{
    return input.shape.isPresent;
}

// A maximum of -1 means that there is none.
inline void SetExtent(Target &target, size_t axis, Int extent)
{
    (*target.most)[axis] = extent.value;
    if (target.least != nullptr && Known(extent)) {
        (*target.least)[axis] = extent.value;
    } else if (target.least != nullptr) {
        constexpr Real kLargest = static_cast<Real>(INT64_MAX);
        const Interval bounds = MaxBounds(extent.bounds, {0, 0});
        (*target.least)[axis] = bounds.least < kLargest ? static_cast<int64_t>(bounds.least) : INT64_MAX;
        (*target.most)[axis] = bounds.most < kLargest ? static_cast<int64_t>(bounds.most) : -1;
    }
}

inline void SetRank(Target &target, size_t rank)
{
    target.most->SetDimNum(rank);
    if (target.least != nullptr) {
        target.least->SetDimNum(rank);
    }
}
#endif
