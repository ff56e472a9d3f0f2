// The lists of a shape rule. Their lengths are never symbolic.

using Ints = std::vector<Int>;
using Bools = std::vector<Bool>;
using Floats = std::vector<Float>;
using Shapes = std::vector<Ints>;

constexpr size_t kMostItems = 1024 * 1024; // also the sum of the ranks in a list of shapes
constexpr size_t kMostShapes = 4096;

inline std::ostream &operator<<(std::ostream &stream, const Bool &a)
{
    return a.Known() ? stream << (*a.Known() ? "True" : "False") : stream << a.Symbol();
}

template <typename Item> std::ostream &operator<<(std::ostream &stream, const std::vector<Item> &items)
{
    constexpr size_t kMostShown = 25;
    stream << '[';
    for (size_t i = 0; i < std::min(items.size(), kMostShown); ++i) {
        stream << (i > 0 ? ", " : "") << items[i];
    }
    return stream << (items.size() > kMostShown ? ", ...]" : "]");
}

inline void CheckLength(size_t length, size_t most)
{
    if (length > most) {
        Reject("a list exceeds the limit of ", most, " items");
    }
}

template <typename Item> void Append(std::vector<Item> &items, const Item &item)
{
    items.push_back(item);
    if constexpr (std::is_same_v<Item, Ints>) {
        const auto add_rank = [](size_t sum, const Ints &shape) { return sum + shape.size(); };
        CheckLength(items.size(), kMostShapes);
        CheckLength(std::accumulate(items.begin(), items.end(), size_t{0}, add_rank), kMostItems);
    } else {
        CheckLength(items.size(), kMostItems);
    }
}

template <typename Item> void Append(std::vector<Item> &items, const std::vector<Item> &more)
{
    for (const Item &item : more) {
        Append(items, item);
    }
}

template <typename List, typename... Lists> List Concat(List first, const Lists &...others)
{
    (Append(first, others), ...);
    return first;
}

template <typename List> List Repeat(const List &items, const Int &times)
{
    List result;
    for (int64_t left = items.empty() ? 0 : times.Fixed(); left > 0; --left) {
        Append(result, items);
    }
    return result;
}

template <typename List> Int Len(const List &items) { return static_cast<int64_t>(items.size()); }

// An index or an axis may count from the end.
inline size_t Position(const Int &index, size_t size)
{
    const int64_t value = index.Fixed(), length = static_cast<int64_t>(size);
    if (value < -length || value >= length) {
        Reject("the index ", value, " is out of range for a length of ", length);
    }
    return static_cast<size_t>(value < 0 ? value + length : value);
}

template <typename List> auto At(const List &items, const Int &index) { return items[Position(index, items.size())]; }

inline Ints Range(const Int &start, const Int &stop, const Int &step = 1)
{
    const int64_t end = stop.Fixed(), stride = step.Fixed();
    if (stride == 0) {
        Reject("the step is zero");
    }
    Ints result;
    for (int64_t value = start.Fixed(); stride > 0 ? value < end : value > end;) {
        Append(result, Int(value));
        if (__builtin_add_overflow(value, stride, &value)) {
            break;
        }
    }
    return result;
}

inline Ints Range(const Int &stop) { return Range(0, stop); }

template <typename List>
List Slice(const List &items, const std::optional<Int> &start, const std::optional<Int> &stop, const Int &step = 1)
{
    const bool forwards = step.Fixed() > 0;
    const int64_t length = static_cast<int64_t>(items.size());
    const int64_t lowest = forwards ? 0 : -1, highest = lowest + length;
    const auto clamped = [&](const Int &bound) {
        const int64_t value = bound.Fixed();
        return std::clamp(value < 0 ? value + length : value, lowest, highest);
    };
    const int64_t first = start ? clamped(*start) : forwards ? lowest : highest;
    const int64_t end = stop ? clamped(*stop) : forwards ? highest : lowest;
    List result;
    for (const Int &index : Range(first, end, step)) {
        result.push_back(At(items, index));
    }
    return result;
}

// A comprehension, over one list or the zip of several. The function gives one item, or a list of them.
template <typename Result, typename Function, typename List, typename... Lists>
Result Collect(Function function, const List &first, const Lists &...others)
{
    if (((others.size() != first.size()) || ...)) {
        Reject("the lists of zip differ in length: ", first, c10::str(", ", others)...);
    }
    Result result;
    for (size_t i = 0; i < first.size(); ++i) {
        Append(result, function(first[i], others[i]...));
    }
    return result;
}

inline Bool All(const Bools &items)
{
    return std::accumulate(items.begin(), items.end(), Bool(true), std::logical_and<>());
}

inline Bool Any(const Bools &items)
{
    return std::accumulate(items.begin(), items.end(), Bool(false), std::logical_or<>());
}

inline Int Sum(const Ints &items) { return std::accumulate(items.begin(), items.end(), Int(0), std::plus<>()); }
inline Int Prod(const Ints &items) { return std::accumulate(items.begin(), items.end(), Int(1), std::multiplies<>()); }

inline Int Extreme(const Ints &items, Int (*pick)(const Int &, const Int &), const char *name)
{
    if (items.empty()) {
        Reject(name, "() got an empty list");
    }
    return std::accumulate(items.begin() + 1, items.end(), items.front(), pick);
}

inline Int MinOf(const Ints &items) { return Extreme(items, Min, "min"); }
inline Int MaxOf(const Ints &items) { return Extreme(items, Max, "max"); }

template <typename Item> Bool Equal(const Item &a, const Item &b) { return a == b; }

template <typename Item> Bool Equal(const std::vector<Item> &a, const std::vector<Item> &b)
{
    Bool result = a.size() == b.size();
    for (size_t i = 0; i < std::min(a.size(), b.size()); ++i) {
        result = result && Equal(a[i], b[i]);
    }
    return result;
}

template <typename List> Bool Contains(const List &items, const typename List::value_type &wanted)
{
    return Any(Collect<Bools>([&](const auto &item) { return Equal(item, wanted); }, items));
}
