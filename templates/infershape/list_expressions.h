// ---- Lists: displays, comprehensions, indexing and slices ----

template <typename List>
struct SpreadOf {
    Held<List> list;
};

// `*list` among the items of another list.
template <typename List>
inline SpreadOf<List> Spread(const List &list)
{
    return SpreadOf<List>{list};
}

template <typename Result, typename List>
inline void AppendPart(Result &result, const SpreadOf<List> &part)
{
    Extend(result, part.list);
}

template <typename Result, typename Item>
inline void AppendPart(Result &result, const Item &item)
{
    result.Append(item);
}

template <typename Result, typename... Parts>
inline void AppendAll(Result &result, const Parts &...parts)
{
    const bool inOrder[] = {Known(result), (AppendPart(result, parts), true)...};
    static_cast<void>(inOrder);
}

// `[a, *b, c]`
template <typename Result, typename... Parts>
inline Result ListOf(const Parts &...parts)
{
    Result result(State::kKnown);
    AppendAll(result, parts...);
    return result;
}

// `list * times`
template <typename List>
typename List::Copy Repeat(const List &list, Int times)
{
    typename List::Copy result(Worst(list.state, times.state));
    for (int64_t i = 0; i < times.value && list.size > 0 && Known(result); ++i) {
        Extend(result, list);
    }
    return result;
}

// A comprehension: `loops` appends the items.
template <typename Result, typename Loops>
Result Collect(Loops loops)
{
    Result result(State::kKnown);
    loops(result);
    return result;
}

// Whether a comprehension goes on to this index of its lists. Several lists, as in zip, must have one length.
template <typename Result, typename List, typename... Lists>
inline bool HasNext(Result &result, size_t index, const List &first, const Lists &...others)
{
    for (const State state : {first.state, others.state...}) {
        result.state = Worst(result.state, state);
    }
    for (const size_t size : {first.size, others.size...}) {
        result.state = Known(result) && size != first.size ? State::kWrongLength : result.state;
    }
    return Known(result) && index < first.size;
}

// The `if` of a comprehension. An unknown condition makes the whole result unknown.
template <typename Result>
inline bool Keeps(Result &result, Bool condition)
{
    result.state = Worst(result.state, condition.state);
    return IsTrue(condition);
}

template <typename List>
inline Int Len(const List &list)
{
    return Known(list) ? Int(static_cast<int64_t>(list.size)) : Int(list.state);
}

// An index or an axis that may count from the end, as one that counts from the start.
inline Int Position(Int index, Int length)
{
    if (!Usually(index.value >= -length.value && index.value < length.value)) {
        return IfKnown(index, length, State::kOutOfRange);
    }
    return IfKnown(index, length, index.value < 0 ? index.value + length.value : index.value);
}

// `list[index]`
template <typename List>
inline typename List::Item At(const List &list, Int index)
{
    Int position = Position(index, Len(list));
    if (!Known(position)) {
        return position.state;
    }
    return list[static_cast<size_t>(position.value)];
}

// The number of items in range(start, stop, step), for a step other than zero.
inline uint64_t CountSteps(int64_t start, int64_t stop, int64_t step)
{
    if (step > 0 ? start >= stop : start <= stop) {
        return 0;
    }
    const uint64_t distance = static_cast<uint64_t>(stop) - static_cast<uint64_t>(start);
    const uint64_t stride = static_cast<uint64_t>(step);
    return (step > 0 ? (distance - 1) / stride : (0 - distance - 1) / (0 - stride)) + 1;
}

inline Ints Range(Int start, Int stop, Int step = 1)
{
    Ints result(Worst(Worst(start.state, stop.state), step.state));
    if (Known(result) && step.value == 0) {
        result.state = State::kZero;
    }
    const uint64_t count = Known(result) ? CountSteps(start.value, stop.value, step.value) : 0;
    int64_t item = start.value;
    for (uint64_t i = 0; i < count && Known(result); ++i) {
        item += i == 0 ? 0 : step.value;
        result.Append(item);
    }
    return result;
}

// One end of a slice. Bound() is an end that is left out.
struct Bound {
    Int index = 0;
    bool isGiven = false;

    Bound() {}
    Bound(Int given) : index(given), isGiven(true) {}
    Bound(int64_t given) : index(given), isGiven(true) {}

    int64_t Within(int64_t length, bool isBackwards, int64_t ifLeftOut) const
    {
        const int64_t least = isBackwards ? -1 : 0;
        const int64_t position = index.value < 0 ? index.value + length : index.value;
        if (!isGiven || position < least) {
            return isGiven ? least : ifLeftOut;
        }
        return position > length + least ? length + least : position;
    }
};

// `list[start:stop:step]`
template <typename List>
inline typename List::Copy Slice(const List &list, Bound start, Bound stop, Int step = 1)
{
    typename List::Copy result(Worst(Worst(list.state, step.state), Worst(start.index.state, stop.index.state)));
    if (Known(result) && step.value == 0) {
        result.state = State::kZero;
    }
    if (Known(result)) {
        const int64_t length = static_cast<int64_t>(list.size);
        const bool isBackwards = step.value < 0;
        const int64_t first = start.Within(length, isBackwards, isBackwards ? length - 1 : 0);
        const int64_t end = stop.Within(length, isBackwards, isBackwards ? -1 : length);
        const uint64_t count = CountSteps(first, end, step.value);
        for (uint64_t i = 0; i < count; ++i) {
            result.Append(list[static_cast<size_t>(first + static_cast<int64_t>(i) * step.value)]);
        }
    }
    return result;
}
