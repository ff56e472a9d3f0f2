// ---- Lists: how they are stored ----

// Memory for up to kMost items. The first kInline need no allocation, and are not initialised.
template <typename T, size_t kInline, size_t kMost>
class Buffer {
public:
    Buffer() : items_(inline_), capacity_(kInline) {}
    Buffer(const Buffer &) = delete;
    Buffer &operator=(const Buffer &) = delete;
    ~Buffer() { Release(); }

    T *Items() const { return items_; }

    // Stores an item after the first `size`, and counts it.
    State Push(size_t &size, T item)
    {
        const State room = size < capacity_ ? State::kKnown : Grow();
        if (room == State::kKnown) {
            new (items_ + size++) T(item);
        }
        return room;
    }

private:
    __attribute__((cold, noinline)) State Grow()
    {
        if (capacity_ == kMost) {
            return State::kTooLong;
        }
        const size_t capacity = capacity_ < kMost / 4 ? capacity_ * 4 : kMost;
        void *memory = ::operator new(capacity * sizeof(T), std::nothrow);
        if (memory == nullptr) {
            return State::kNoMemory;
        }
        std::memcpy(memory, items_, capacity_ * sizeof(T));
        Release();
        items_ = static_cast<T *>(memory);
        capacity_ = capacity;
        return State::kKnown;
    }

    void Release()
    {
        // The first test is quicker. Without the second, GCC may warn that this frees memory on the stack.
        if (!Usually(capacity_ == kInline) && items_ != inline_) {
            ::operator delete(items_);
        }
    }

    T *items_;
    size_t capacity_;
    union {
        T inline_[kInline];
    };
};

template <typename Result, typename List>
inline void Extend(Result &result, const List &list)
{
    if (!Known(list)) {
        result.state = Worst(result.state, list.state);
        return;
    }
    for (size_t i = 0; i < list.size; ++i) {
        result.Append(list[i]);
    }
}

// A list of ints, bools or floats. Every kind of list has a state, a size, operator[], and two types that can outlive
// it: Copy for the whole list and Item for one item.
template <typename Number>
class Numbers {
public:
    using Copy = Numbers;
    using Item = Number;
    State state;
    size_t size = 0;

    Numbers(State initial = State::kUnknown) : state(initial) {}
    Numbers(const Numbers &list) : state(State::kKnown) { Extend(*this, list); }
    template <typename List, typename = typename List::Copy>
    Numbers(const List &list) : state(State::kKnown) { Extend(*this, list); }

    Numbers &operator=(const Numbers &list)
    {
        state = State::kKnown;
        size = 0;
        Extend(*this, list);
        return *this;
    }

    Number operator[](size_t i) const { return items_.Items()[i]; }
    void Append(Number item) { state = Worst(state, Failed(item) ? item.state : items_.Push(size, item)); }

private:
    Buffer<Number, kMaxRank, kMaxItems> items_;
};

using Ints = Numbers<Int>;
using Bools = Ints;
using Floats = Numbers<Float>;

// A number as CANN stores it, as one of a rule.
template <typename T>
inline Int ToNumber(T integer)
{
    return integer;
}

inline Float ToNumber(float number)
{
    return Float(static_cast<double>(number));
}

inline Float ToNumber(double number)
{
    return Float(number);
}

inline Int ToNumber(uint64_t integer)
{
    return integer <= static_cast<uint64_t>(INT64_MAX) ? Int(static_cast<int64_t>(integer)) : Int(State::kOverflow);
}

// A list of ints, bools or floats that is stored elsewhere.
template <typename T>
struct Span {
    using Item = decltype(ToNumber(T()));
    using Copy = Numbers<Item>;
    State state;
    size_t size;
    const T *items;

    Span(State initial, size_t count = 0, const T *first = nullptr) : state(initial), size(count), items(first) {}
    Item operator[](size_t i) const { return ToNumber(items[i]); }
};

// A list of shapes.
class Shapes {
public:
    using Copy = Shapes;
    using Item = Ints;
    State state;
    size_t size = 0;

    Shapes(State initial = State::kUnknown) : state(initial) {}
    Shapes(const Shapes &list) : state(State::kKnown) { Extend(*this, list); }
    template <typename List, typename = typename List::Copy>
    Shapes(const List &list) : state(State::kKnown) { Extend(*this, list); }

    Shapes &operator=(const Shapes &list)
    {
        state = State::kKnown;
        size = used_ = 0;
        Extend(*this, list);
        return *this;
    }

    Span<Int> operator[](size_t i) const
    {
        const Entry &entry = entries_.Items()[i];
        return Span<Int>(entry.state, entry.rank, extents_.Items() + entry.start);
    }

    template <typename List>
    void Append(const List &shape)
    {
        const size_t start = used_;
        for (size_t i = 0; Known(shape) && i < shape.size && !Failed(*this); ++i) {
            state = Worst(state, extents_.Push(used_, shape[i]));
        }
        state = Worst(state, Failed(shape) ? shape.state : entries_.Push(size, {shape.state, start, used_ - start}));
    }

private:
    struct Entry {
        State state;
        size_t start;
        size_t rank;
    };
    size_t used_ = 0;
    Buffer<Entry, kMaxRank, kMaxShapes> entries_;
    Buffer<Int, kInlineExtents, kMaxItems> extents_;
};

// How one list refers to another. A view is copied, which lets the compiler keep it in registers.
template <typename List>
using Held = typename std::conditional<std::is_trivially_destructible<List>::value, List, const List &>::type;
