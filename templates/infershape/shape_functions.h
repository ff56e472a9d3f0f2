// ---- Functions of shapes: same, broadcast, reduce and replace ----

// The value that two things must share, with all that is known of either.
inline Int Same(Int a, Int b)
{
    if (a.state == State::kUnknown || b.state == State::kUnknown) {
        return OPGEN_WITHIN(a.state == State::kUnknown ? b : a, Overlap(Ends(a), Ends(b)));
    }
    return IfKnown(a, b, a.value == b.value ? a : Int(State::kMismatch));
}

inline Float Same(Float a, Float b)
{
    if (a.state == State::kUnknown || b.state == State::kUnknown) {
        return OPGEN_WITHIN(a.state == State::kUnknown ? b : a, Overlap(Ends(a), Ends(b)));
    }
    return Float(a.value, IsFalse(Equal(a, b)) ? State::kMismatch : Worst(a.state, b.state));
}

template <typename A, typename B>
typename A::Copy Same(const A &a, const B &b)
{
    typename A::Copy result(State::kKnown);
    if (a.state == State::kUnknown) {
        Extend(result, b);
    } else if (b.state == State::kUnknown) {
        Extend(result, a);
    } else {
        result.state = Known(a) && Known(b) && a.size != b.size ? State::kWrongLength : Worst(a.state, b.state);
        for (size_t i = 0; Known(result) && i < a.size; ++i) {
            result.Append(Same(a[i], b[i]));
        }
    }
    return result;
}

template <typename List>
Ints SameAll(const List &shapes)
{
    Ints result(Known(shapes) && shapes.size == 0 ? State::kEmpty : Worst(shapes.state, State::kUnknown));
    for (size_t i = 0; Known(shapes) && i < shapes.size; ++i) {
        result = Same(result, shapes[i]);
    }
    return result;
}

// An unknown extent broadcasts with 1 to an unknown, and with any other n to n.
template <typename Result, typename A, typename B>
inline void AppendBroadcast(Result &result, const A &a, const B &b)
{
    if (!Known(a) || !Known(b)) {
        result.state = Worst(result.state, Worst(a.state, b.state));
        return;
    }
    for (size_t fromEnd = a.size < b.size ? b.size : a.size; fromEnd > 0; --fromEnd) {
        Int left = fromEnd > a.size ? Int(1) : a[a.size - fromEnd];
        Int right = fromEnd > b.size ? Int(1) : b[b.size - fromEnd];
        if (right.value == 1 || (Known(left) && left.value == right.value)) {
            result.Append(left);
        } else if (left.value == 1) {
            result.Append(right);
        } else if (!Known(left)) {
            result.Append(OPGEN_WITHIN(right, BroadcastBounds(Ends(left), Ends(right))));
        } else if (!Known(right)) {
            result.Append(left);
        } else {
            result.state = State::kNoBroadcast;
            return;
        }
    }
}

template <typename A, typename B>
inline Ints Broadcast(const A &a, const B &b)
{
    Ints result(State::kKnown);
    AppendBroadcast(result, a, b);
    return result;
}

template <typename List>
Ints BroadcastAll(const List &shapes)
{
    Ints result(shapes.state);
    for (size_t i = 0; Known(result) && i < shapes.size; ++i) {
        result = Broadcast(result, shapes[i]);
    }
    return result;
}

// A set of the axes of one list. Only a list that is far longer than any shape needs an allocation.
class AxisSet {
public:
    explicit AxisSet(size_t rank) : high_(Usually(rank <= kBits) ? nullptr : new (std::nothrow) bool[rank]()) {}
    AxisSet(const AxisSet &) = delete;
    AxisSet &operator=(const AxisSet &) = delete;
    ~AxisSet() { delete[] high_; }

    bool Has(size_t axis) const
    {
        return Usually(axis < kBits) ? (low_ >> axis & 1U) != 0 : high_ != nullptr && high_[axis];
    }

    State Add(size_t axis)
    {
        if (Usually(axis < kBits)) {
            low_ |= uint64_t{1} << axis;
        } else if (high_ != nullptr) {
            high_[axis] = true;
        } else {
            return State::kNoMemory;
        }
        return State::kKnown;
    }

private:
    static constexpr size_t kBits = 64;
    uint64_t low_ = 0;
    bool *high_;
};

// Drops the axes, or sets them to 1. With unknown axes, only `keep` or a rank of 0 leaves the rank known.
template <typename Result, typename List, typename Axes>
inline void AppendReduced(Result &result, const List &shape, const Axes &axes, Bool keep)
{
    if (!Known(shape) || !Known(keep) || Failed(axes)) {
        result.state = Worst(shape.state, Worst(keep.state, axes.state));
        return;
    }
    const int64_t rank = shape.size == 0 ? 1 : static_cast<int64_t>(shape.size); // rank 0 accepts 0 and -1
    AxisSet reduced(shape.size);
    State axesState = axes.state;
    for (size_t i = 0; Known(axes) && i < axes.size; ++i) {
        Int axis = Position(axes[i], rank);
        axesState = Worst(axesState, Known(axis) ? reduced.Add(static_cast<size_t>(axis.value)) : axis.state);
    }
    if (Usually(axesState == State::kKnown)) {
        for (size_t i = 0; i < shape.size; ++i) {
            if (!reduced.Has(i)) {
                result.Append(shape[i]);
            } else if (IsTrue(keep)) {
                result.Append(1);
            }
        }
    } else if (axesState == State::kUnknown && (IsTrue(keep) || shape.size == 0)) {
        for (size_t i = 0; i < shape.size; ++i) {
            result.Append(Int());
        }
    } else {
        result.state = axesState;
    }
}

template <typename List, typename Axes>
inline Ints Reduce(const List &shape, const Axes &axes, Bool keep)
{
    Ints result(State::kKnown);
    AppendReduced(result, shape, axes, keep);
    return result;
}

// With an unknown axis, only the rank is known.
template <typename List>
inline Ints Replace(const List &shape, Int axis, Int extent)
{
    Int position = Position(axis, Len(shape));
    Ints result(Failed(position) || Failed(extent) ? Worst(position.state, extent.state) : shape.state);
    for (size_t i = 0; Known(result) && i < shape.size; ++i) {
        Int item = static_cast<int64_t>(i) == position.value ? extent : shape[i];
        result.Append(Known(position) ? item : Int());
    }
    return result;
}

// From left to right, so an axis that is repeated gets the last of its extents.
template <typename List, typename Axes, typename Extents>
Ints ReplaceSeveral(const List &shape, const Axes &axes, const Extents &extents)
{
    if (Failed(axes) || Failed(extents)) {
        return Worst(axes.state, extents.state);
    }
    if (!Known(axes)) {
        return Replace(shape, Int(), Int());
    }
    if (Known(extents) && extents.size != axes.size) {
        return State::kWrongLength;
    }
    Ints result(shape);
    for (size_t i = 0; i < axes.size && Known(result); ++i) {
        result = Replace(result, axes[i], Known(extents) ? extents[i] : Int());
    }
    return result;
}
