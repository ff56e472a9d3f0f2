// The helpers of generated *_infershape.cpp files. They do what opgen/shapes does in Python.
//
// An output gets only the helpers that it uses. Each helper is one top-level declaration with the comment above it,
// and uses only the helpers before it. A helper that applies an operator to an Int names that operator in its comment.
// A local Int is not const, because GCC would then keep it in memory.

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <initializer_list>
#include <new>
#include <type_traits>

#include "register/op_impl_registry.h"
#if defined(__has_include)
#if __has_include("log/log.h")
#include "log/log.h"
#endif
#endif

namespace ops {
namespace {
// An output defines these for its own op.
const char *const kInputNames[] = {"x", nullptr};
constexpr size_t kInlineExtents = 625;

// The helpers start here.

__attribute__((cold)) inline ge::graphStatus Fail(
    const gert::ExtendedKernelContext *context, const char *what, const char *reason, const char *inputs = "")
{
    const char *node = context->GetNodeName() == nullptr ? "unnamed node" : context->GetNodeName();
#ifdef OP_LOGE
    OP_LOGE(node, "'%s' failed: %s%s", what, reason, inputs);
#else
    static_cast<void>(std::fprintf(stderr, "[ERROR] %s: '%s' failed: %s%s\n", node, what, reason, inputs));
#endif
    return ge::GRAPH_FAILED;
}

// Null if the output has no such tensor.
inline gert::Shape *OutputShape(gert::InferShapeContext *context, size_t output, size_t position = 0)
{
    const auto *tensors = context->GetIrOutputInstanceInfo(output);
    if (tensors == nullptr || position >= tensors->GetInstanceNum()) {
        return nullptr;
    }
    return context->GetOutputShape(tensors->GetInstanceStart() + position);
}

// Sets the dtype of each tensor that the output has.
inline bool SetDataType(gert::InferDataTypeContext *context, size_t output, ge::DataType dtype)
{
    const auto *tensors = context->GetIrOutputInstanceInfo(output);
    bool isSet = tensors != nullptr && dtype != ge::DT_UNDEFINED;
    for (size_t i = 0; isSet && i < tensors->GetInstanceNum(); ++i) {
        isSet = context->SetOutputDataType(tensors->GetInstanceStart() + i, dtype) == ge::GRAPH_SUCCESS;
    }
    return isSet;
}

// DT_UNDEFINED if the attribute is missing or is not the number of a dtype.
inline ge::DataType DataTypeAttribute(
    const gert::InferDataTypeContext *context, size_t index, ge::DataType ifUndefined = ge::DT_UNDEFINED)
{
    const int64_t *number = context->GetAttrs() == nullptr ? nullptr : context->GetAttrs()->GetInt(index);
    if (number == nullptr || *number < 0 || *number >= ge::DT_MAX) {
        return ge::DT_UNDEFINED;
    }
    return *number == ge::DT_UNDEFINED ? ifUndefined : static_cast<ge::DataType>(*number);
}

// Each row has the dtypes of some inputs, and then the result. DT_UNDEFINED stands for an absent input.
template <size_t kRows, size_t kColumns>
ge::DataType LookUp(const ge::DataType (&table)[kRows][kColumns], std::initializer_list<ge::DataType> inputs)
{
    for (const auto &row : table) {
        bool matches = true;
        size_t column = 0;
        for (const ge::DataType input : inputs) {
            matches = matches && input == row[column];
            ++column;
        }
        if (matches) {
            return row[kColumns - 1];
        }
    }
    return ge::DT_UNDEFINED;
}

constexpr size_t kMaxRank = 25;

constexpr size_t kMaxItems = 1048576; // in a list, and in all the shapes of a list together

constexpr size_t kMaxShapes = 4096; // in a list

// Every value is known, unknown or failed. A result takes the worst state of its operands, so a statement is checked
// once, at its end. The items of a list can be unknown, but a failed item makes the whole list fail.
enum class State {
    kKnown, kUnknown, kMissing, kMismatch, kWrongLength, kNoBroadcast, kOutOfRange, kZero, kOverflow, kEmpty,
    kNotInteger, kTooLong, kNoMemory, kNegative, kRankTooHigh, kWrongCount
};

inline const char *Reason(State state)
{
    switch (state) {
        case State::kMissing: return "a tensor or an attribute is absent";
        case State::kMismatch: return "two values that must agree differ";
        case State::kWrongLength: return "a shape or a list has the wrong length";
        case State::kNoBroadcast: return "the shapes do not broadcast";
        case State::kOutOfRange: return "an index or an axis is out of range";
        case State::kZero: return "a divisor or a step is zero";
        case State::kOverflow: return "a number does not fit in 64 bits";
        case State::kEmpty: return "the list is empty";
        case State::kNotInteger: return "the tensor does not have an integer dtype";
        case State::kTooLong: return "a list exceeds the limit on its length";
        case State::kNoMemory: return "there is not enough memory";
        case State::kNegative: return "the output has a negative dimension";
        case State::kRankTooHigh: return "the output has a rank above 25";
        case State::kWrongCount: return "the output has another number of tensors";
        default: return "it is false";
    }
}

inline bool Usually(bool condition)
{
    return __builtin_expect(condition, true);
}

inline State Worst(State a, State b)
{
    return a < b ? b : a;
}

template <typename Value>
inline bool Known(const Value &value)
{
    return Usually(value.state == State::kKnown);
}

template <typename Value>
inline bool Failed(const Value &value)
{
    return !Usually(value.state <= State::kUnknown);
}

// Text of a fixed size. What does not fit is left out.
struct Message {
    char text[768] = "";

    void Add(const char *piece)
    {
        const size_t used = std::strlen(text);
        for (size_t i = 0; piece[i] != '\0' && used + i + 1 < sizeof(text); ++i) {
            text[used + i] = piece[i];
        }
    }

    void Add(const gert::Shape &shape)
    {
        Add("[");
        for (size_t i = 0; i < shape.GetDimNum() && i < kMaxRank; ++i) {
            char extent[24];
            static_cast<void>(std::snprintf(extent, sizeof(extent), "%lld", static_cast<long long>(shape.GetDim(i))));
            Add(i == 0 ? "" : ", ");
            Add(extent);
        }
        Add("]");
    }
};

// Logs what failed and why, with the shapes of all inputs.
__attribute__((cold, noinline)) ge::graphStatus Reject(
    const gert::InferShapeContext *context, const char *what, State state, const char *ifFalse = nullptr)
{
    Message inputs;
    for (size_t input = 0; kInputNames[input] != nullptr; ++input) {
        inputs.Add(input == 0 ? " (" : ", ");
        inputs.Add(kInputNames[input]);
        inputs.Add(context->GetDynamicInputShape(input, 0) == nullptr ? " is absent" : " is");
        for (size_t i = 0; context->GetDynamicInputShape(input, i) != nullptr; ++i) {
            inputs.Add(" ");
            inputs.Add(*context->GetDynamicInputShape(input, i));
        }
        inputs.Add(kInputNames[input + 1] == nullptr ? ")" : "");
    }
    return Fail(context, what, state == State::kKnown && ifFalse != nullptr ? ifFalse : Reason(state), inputs.text);
}

struct Int {
    int64_t value; // -1 unless it is known
    State state;

    Int(int64_t known) : value(known), state(State::kKnown) {}
    Int(State notKnown = State::kUnknown) : value(-1), state(notKnown) {}
};

using Bool = Int; // 0 or 1

inline bool Is(Int number, int64_t value)
{
    return number.value == value && Known(number);
}

inline bool IsTrue(Bool condition)
{
    return condition.value == 1;
}

inline bool IsFalse(Bool condition)
{
    return condition.value == 0;
}

// An assert rejects the call only if it fails or is known to be false.
inline bool Violated(Bool condition)
{
    return IsFalse(condition) || Failed(condition);
}

// The result of an operation on two values, which counts only if both are known.
template <typename A, typename B>
inline Int IfKnown(const A &a, const B &b, Int result)
{
    return Known(a) && Known(b) ? result : Int(Worst(a.state, b.state));
}

inline Int operator+(Int a, Int b)
{
    int64_t sum = 0;
    const bool overflows = __builtin_add_overflow(a.value, b.value, &sum);
    return IfKnown(a, b, overflows ? Int(State::kOverflow) : Int(sum));
}

inline Int operator-(Int a, Int b)
{
    int64_t difference = 0;
    const bool overflows = __builtin_sub_overflow(a.value, b.value, &difference);
    return IfKnown(a, b, overflows ? Int(State::kOverflow) : Int(difference));
}

// Zero times an unknown is zero.
inline Int operator*(Int a, Int b)
{
    if ((a.value == 0 && !Failed(b)) || (b.value == 0 && !Failed(a))) {
        return 0;
    }
    int64_t product = 0;
    const bool overflows = __builtin_mul_overflow(a.value, b.value, &product);
    return IfKnown(a, b, overflows ? Int(State::kOverflow) : Int(product));
}

// Rounds down.
inline Int FloorDiv(Int a, Int b)
{
    if (b.value == 0 || (a.value == INT64_MIN && Is(b, -1))) {
        return b.value == 0 ? State::kZero : State::kOverflow;
    }
    if (!Known(a) || !Known(b)) {
        return Worst(a.state, b.state);
    }
    const bool roundedUp = a.value % b.value != 0 && (a.value < 0) != (b.value < 0);
    return a.value / b.value - (roundedUp ? 1 : 0);
}

// The result has the sign of the divisor.
inline Int Modulo(Int a, Int b)
{
    if (b.value == 0) {
        return State::kZero;
    }
    const int64_t rest = b.value == -1 ? 0 : a.value % b.value;
    return IfKnown(a, b, rest != 0 && (rest < 0) != (b.value < 0) ? rest + b.value : rest);
}

inline Int CeilDiv(Int a, Int b)
{
    Int quotient = FloorDiv(a, b);
    return Known(quotient) && a.value % b.value != 0 ? Int(quotient.value + 1) : quotient;
}

inline Int Abs(Int a)
{
    if (a.value == INT64_MIN) {
        return State::kOverflow;
    }
    return Known(a) && a.value < 0 ? Int(-a.value) : a;
}

inline Int Min(Int a, Int b)
{
    return IfKnown(a, b, a.value < b.value ? a : b);
}

inline Int Max(Int a, Int b)
{
    return IfKnown(a, b, a.value < b.value ? b : a);
}

// An extent that only the device finds out.
inline Int Unknown(Int most)
{
    return Worst(most.state, State::kUnknown);
}

inline Bool operator==(Int a, Int b)
{
    return IfKnown(a, b, a.value == b.value);
}

inline Bool operator!=(Int a, Int b)
{
    return IfKnown(a, b, a.value != b.value);
}

inline Bool operator<(Int a, Int b)
{
    return IfKnown(a, b, a.value < b.value);
}

inline Bool operator<=(Int a, Int b)
{
    return IfKnown(a, b, a.value <= b.value);
}

inline Bool operator>(Int a, Int b)
{
    return IfKnown(a, b, a.value > b.value);
}

inline Bool operator>=(Int a, Int b)
{
    return IfKnown(a, b, a.value >= b.value);
}

inline Bool operator!(Bool a)
{
    return Known(a) ? Bool(a.value == 0) : a;
}

// Values have no side effects, so ignoring the right side is the same as not computing it.
inline Bool operator&&(Bool a, Bool b)
{
    return IsTrue(a) ? b : a;
}

// Values have no side effects, so ignoring the right side is the same as not computing it.
inline Bool operator||(Bool a, Bool b)
{
    return IsFalse(a) ? b : a;
}

// `a and b`, where b takes long to compute.
template <typename Function>
Bool AndThen(Bool a, Function b)
{
    return IsTrue(a) ? b() : a;
}

// `a or b`, where b takes long to compute.
template <typename Function>
Bool OrElse(Bool a, Function b)
{
    return IsFalse(a) ? b() : a;
}

// `a if condition else b`. A failure in the other branch is ignored.
template <typename Result, typename A, typename B>
inline Result Choose(Bool condition, const A &a, const B &b)
{
    if (!Known(condition)) {
        return Result(condition.state);
    }
    return IsTrue(condition) ? Result(a) : Result(b);
}

// `a if condition else b`, where a branch takes long to compute.
template <typename Result, typename A, typename B>
Result ChooseLazily(Bool condition, A a, B b)
{
    if (!Known(condition)) {
        return Result(condition.state);
    }
    return IsTrue(condition) ? Result(a()) : Result(b());
}

struct Float {
    double value;
    State state;

    explicit Float(double known, State initial = State::kKnown) : value(known), state(initial) {}
};

inline Float ToFloat(Int number)
{
    return Float(static_cast<double>(number.value), number.state);
}

inline Bool FloatLess(Float a, Float b)
{
    return IfKnown(a, b, a.value < b.value);
}

inline Bool FloatAtMost(Float a, Float b)
{
    return IfKnown(a, b, a.value <= b.value);
}

inline Bool FloatEqual(Float a, Float b)
{
    return IfKnown(a, b, a.value <= b.value && a.value >= b.value);
}

struct String {
    const char *value;
    State state;

    String(const char *text) : value(text == nullptr ? "" : text), state(text ? State::kKnown : State::kMissing) {}
};

inline Bool StringEqual(String a, String b)
{
    return IfKnown(a, b, std::strcmp(a.value, b.value) == 0);
}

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
        if (capacity_ > kInline) {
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

// A list of ints or bools. Every kind of list has a state, a size, operator[], and two types that can outlive it:
// Copy for the whole list and Item for one item.
class Ints {
public:
    using Copy = Ints;
    using Item = Int;
    State state;
    size_t size = 0;

    Ints(State initial = State::kUnknown) : state(initial) {}
    Ints(const Ints &list) : state(State::kKnown) { Extend(*this, list); }
    template <typename List, typename = typename List::Copy>
    Ints(const List &list) : state(State::kKnown) { Extend(*this, list); }

    Ints &operator=(const Ints &list)
    {
        state = State::kKnown;
        size = 0;
        Extend(*this, list);
        return *this;
    }

    Int operator[](size_t i) const { return items_.Items()[i]; }
    void Append(Int item) { state = Worst(state, Failed(item) ? item.state : items_.Push(size, item)); }

private:
    Buffer<Int, kMaxRank, kMaxItems> items_;
};

using Bools = Ints;

// A list of ints or bools that is stored elsewhere.
template <typename T>
struct Span {
    using Copy = Ints;
    using Item = Int;
    State state;
    size_t size;
    const T *items;

    Span(State initial, size_t count = 0, const T *first = nullptr) : state(initial), size(count), items(first) {}
    Int operator[](size_t i) const { return items[i]; }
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

// The shape of an input, read in place. An extent of -1 is unknown, and so is the shape [-2].
struct Input {
    using Copy = Ints;
    using Item = Int;
    State state;
    size_t size = 0;
    const gert::Shape *shape = nullptr;

    Input(State notKnown) : state(notKnown) {}
    explicit Input(const gert::Shape *given) : state(State::kMissing), shape(given)
    {
        if (Usually(given != nullptr && given->GetDimNum() <= kMaxRank)) {
            size = given->GetDimNum();
            state = Usually(size != 1 || (*given)[0] != -2) ? State::kKnown : State::kUnknown;
        }
    }

    Int operator[](size_t i) const { return Usually((*shape)[i] >= 0) ? Int((*shape)[i]) : Int(); }
};

inline Bool IsAbsent(const Input &input)
{
    return input.shape == nullptr;
}

// The shapes of a dynamic input, read in place.
struct DynamicInput {
    using Copy = Shapes;
    using Item = Input;
    State state = State::kMissing;
    size_t size = 0;
    const gert::InferShapeContext *context;
    size_t input;

    DynamicInput(const gert::InferShapeContext *call, size_t index) : context(call), input(index)
    {
        if (const auto *tensors = context->GetIrInputInstanceInfo(input)) {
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
inline const T *Attribute(const gert::InferShapeContext *context, size_t index)
{
    const gert::RuntimeAttrs *attributes = context->GetAttrs();
    return attributes == nullptr ? nullptr : attributes->GetAttrPointer<T>(index);
}

template <typename T>
inline Int ScalarAttribute(const gert::InferShapeContext *context, size_t index)
{
    const T *value = Attribute<T>(context, index);
    return value == nullptr ? Int(State::kMissing) : Int(*value);
}

inline Float FloatAttribute(const gert::InferShapeContext *context, size_t index)
{
    const float *value = Attribute<float>(context, index);
    return value == nullptr ? Float(0.0, State::kMissing) : Float(static_cast<double>(*value));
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
inline Span<T> ListAttribute(const gert::InferShapeContext *context, size_t index)
{
    return SpanOf<T>(Attribute<gert::ContinuousVector>(context, index));
}

inline Shapes ShapesAttribute(const gert::InferShapeContext *context, size_t index)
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

// How one list refers to another. A view is copied, which lets the compiler keep it in registers.
template <typename List>
using Held = typename std::conditional<std::is_trivially_destructible<List>::value, List, const List &>::type;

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

// Applies operator+ from left to right.
template <typename List>
inline Int Sum(const List &list)
{
    Int result = Known(list) ? Int(0) : Int(list.state);
    for (size_t i = 0; Known(list) && i < list.size; ++i) {
        result = result + list[i];
    }
    return result;
}

// Applies operator* from left to right.
template <typename List>
inline Int Prod(const List &list)
{
    Int result = Known(list) ? Int(1) : Int(list.state);
    for (size_t i = 0; Known(list) && i < list.size; ++i) {
        result = result * list[i];
    }
    return result;
}

// The min or the max of a list.
template <typename List>
Int Extreme(Int (*pick)(Int, Int), const List &list)
{
    if (!Known(list) || list.size == 0) {
        return Known(list) ? State::kEmpty : list.state;
    }
    Int result = list[0];
    for (size_t i = 1; i < list.size; ++i) {
        result = pick(result, list[i]);
    }
    return result;
}

// Stops at the first item that is false or unknown.
template <typename List>
Bool All(const List &list)
{
    Bool result = Known(list) ? Bool(true) : Bool(list.state);
    for (size_t i = 0; IsTrue(result) && i < list.size; ++i) {
        result = list[i];
    }
    return result;
}

// Stops at the first item that is true or unknown.
template <typename List>
Bool Any(const List &list)
{
    Bool result = Known(list) ? Bool(false) : Bool(list.state);
    for (size_t i = 0; IsFalse(result) && i < list.size; ++i) {
        result = list[i];
    }
    return result;
}

inline Bool Equal(Int a, Int b)
{
    return IfKnown(a, b, a.value == b.value);
}

// One known difference makes two lists unequal, wherever it is.
template <typename A, typename B, typename = typename A::Copy>
Bool Equal(const A &a, const B &b)
{
    if (!Known(a) || !Known(b) || a.size != b.size) {
        return IfKnown(a, b, false);
    }
    Bool result = true;
    for (size_t i = 0; i < a.size && !IsFalse(result); ++i) {
        Bool same = Equal(a[i], b[i]);
        result = IsTrue(same) ? result : same;
    }
    return result;
}

// `item in list`
template <typename Item, typename List>
Bool Contains(const Item &item, const List &list)
{
    Bool result = Known(list) && !Failed(item) ? Bool(false) : Bool(Worst(item.state, list.state));
    for (size_t i = 0; IsFalse(result) && i < list.size; ++i) {
        result = Equal(item, list[i]);
    }
    return result;
}

// The value that two things must share, with all that is known of either.
inline Int Same(Int a, Int b)
{
    if (a.state == State::kUnknown || b.state == State::kUnknown) {
        return a.state == State::kUnknown ? b : a;
    }
    return IfKnown(a, b, a.value == b.value ? a : Int(State::kMismatch));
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
        if (right.value == 1) {
            result.Append(left);
        } else if (left.value == 1 || !Known(left)) {
            result.Append(right);
        } else if (left.value == right.value || !Known(right)) {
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

template <typename T>
void AppendValues(Ints &result, const void *data, int64_t count)
{
    for (int64_t i = 0; i < count && Known(result); ++i) {
        T item;
        std::memcpy(&item, static_cast<const T *>(data) + i, sizeof(T));
        const bool fits = item <= 0 || static_cast<uint64_t>(item) <= static_cast<uint64_t>(INT64_MAX);
        result.Append(fits ? Int(static_cast<int64_t>(item)) : Int(State::kOverflow));
    }
}

// The elements of an integer tensor. They are unknown unless it is constant.
inline Ints Values(const gert::Tensor *tensor)
{
    Int count = tensor == nullptr ? Int(State::kMissing) : Prod(Input(&tensor->GetOriginShape()));
    Ints result(count.state);
    const void *data = tensor == nullptr ? nullptr : tensor->GetAddr();
    if (data == nullptr || !Known(count)) {
        result.state = count.value > static_cast<int64_t>(kMaxItems) ? State::kUnknown : result.state;
        for (int64_t i = 0; i < count.value && Known(result); ++i) {
            result.Append(Int());
        }
        return result;
    }
    switch (static_cast<int>(tensor->GetDataType())) {
        case ge::DT_INT8: AppendValues<int8_t>(result, data, count.value); break;
        case ge::DT_INT16: AppendValues<int16_t>(result, data, count.value); break;
        case ge::DT_INT32: AppendValues<int32_t>(result, data, count.value); break;
        case ge::DT_INT64: AppendValues<int64_t>(result, data, count.value); break;
        case ge::DT_UINT8: AppendValues<uint8_t>(result, data, count.value); break;
        case ge::DT_UINT16: AppendValues<uint16_t>(result, data, count.value); break;
        case ge::DT_UINT32: AppendValues<uint32_t>(result, data, count.value); break;
        case ge::DT_UINT64: AppendValues<uint64_t>(result, data, count.value); break;
        default: result.state = State::kNotInteger;
    }
    return result;
}

// Some consecutive items of a list.
template <typename List>
struct Run {
    using Copy = typename List::Copy;
    using Item = typename List::Item;
    State state;
    size_t size;
    Held<List> list;
    size_t start;

    auto operator[](size_t i) const -> decltype(list[i]) { return list[start + i]; }
};

// A starred part of a pattern that takes any number of items.
struct AnyRun {
    State state = State::kUnknown;
    size_t size = 0;
};

// Matches a list against the parts of a pattern, from left to right. While its state is unknown, it does nothing.
template <typename List>
struct Pattern {
    Held<List> list;
    State state;
    size_t spare; // the number of items for the starred part whose length is not known
    size_t position;

    void Skip() { ++position; }

    template <typename Value>
    void Expect(const Value &value)
    {
        if (Known(*this)) {
            Require(Equal(list[position++], value));
        }
    }

    template <typename Variable>
    void Bind(Variable &variable)
    {
        if (Known(*this)) {
            Note(variable = Same(list[position++], variable));
        }
    }

    Run<List> TakeRun() { return Take(spare); }

    template <typename Value>
    void ExpectRun(const Value &value)
    {
        if (Known(*this)) {
            Require(Equal(Take(Known(value) ? value.size : spare), value));
        }
    }

    template <typename Variable>
    void BindRun(Variable &variable)
    {
        if (Known(*this)) {
            Note(variable = Same(Take(Known(variable) ? variable.size : spare), variable));
        }
    }

    Run<List> Take(size_t count)
    {
        position += count;
        return Run<List>{state, count, list, position - count};
    }

    void Require(Bool isEqual) { Note(IsFalse(isEqual) ? Bool(State::kMismatch) : isEqual); }

    template <typename Value>
    void Note(const Value &value)
    {
        state = Failed(value) ? value.state : state;
    }
};

// Starts a pattern that has `singles` plain parts and these starred ones, and checks the length of the list.
template <typename List, typename... Runs>
inline Pattern<List> Match(const List &list, size_t singles, const Runs &...runs)
{
    State worst = State::kKnown;
    size_t needed = singles;
    size_t open = 0;
    const bool inOrder[] = {
        true, (worst = Worst(worst, runs.state), Known(runs) ? needed += runs.size : ++open, true)...};
    static_cast<void>(inOrder);
    if (!Known(list) || worst > State::kUnknown || open > 1) {
        return Pattern<List>{list, Known(list) ? worst : list.state, 0, 0};
    }
    if (open == 0 ? list.size != needed : list.size < needed) {
        return Pattern<List>{list, State::kWrongLength, 0, 0};
    }
    return Pattern<List>{list, State::kKnown, list.size - needed, 0};
}

// A list that is written straight to an output's shape, with -1 for an unknown extent and [-2] for an unknown list.
class Output {
public:
    State state = State::kKnown;

    explicit Output(gert::Shape *shape) : shape_(shape), room_(shape == nullptr ? 0 : kMaxRank) {}

    void Append(Int extent)
    {
        if (!Usually(extent.value >= 0)) {
            state = Failed(extent) ? extent.state : state;
            hasNegative_ = hasNegative_ || Known(extent);
        }
        if (Usually(rank_ < room_)) {
            (*shape_)[rank_] = extent.value;
        }
        ++rank_;
    }

    void Finish()
    {
        if (Failed(*this) || shape_ == nullptr) {
            state = Failed(*this) ? state : State::kMissing;
        } else if (!Known(*this)) {
            shape_->SetDimNum(1);
            (*shape_)[0] = -2;
            state = rank_ > kMaxItems ? State::kTooLong : state;
        } else if (hasNegative_ || rank_ > kMaxRank) {
            state = hasNegative_ ? State::kNegative : State::kRankTooHigh;
        } else {
            shape_->SetDimNum(rank_);
        }
    }

private:
    gert::Shape *shape_;
    size_t room_;
    size_t rank_ = 0;
    bool hasNegative_ = false;
};

template <typename List>
inline bool WriteOutput(
    gert::InferShapeContext *context, size_t output, const char *what, const List &shape, size_t position = 0)
{
    Output result(OutputShape(context, output, position));
    Extend(result, shape);
    result.Finish();
    if (Failed(result)) {
        Reject(context, what, result.state);
    }
    return !Failed(result);
}

template <typename List>
bool WriteOptionalOutput(gert::InferShapeContext *context, size_t output, const char *what, const List &shape)
{
    const auto *tensors = context->GetIrOutputInstanceInfo(output);
    return (tensors != nullptr && tensors->GetInstanceNum() == 0) || WriteOutput(context, output, what, shape);
}

// The caller has fixed the number of tensors.
template <typename List>
bool WriteDynamicOutput(gert::InferShapeContext *context, size_t output, const char *what, const List &shapes)
{
    const auto *tensors = context->GetIrOutputInstanceInfo(output);
    if (tensors == nullptr || (Known(shapes) && shapes.size != tensors->GetInstanceNum())) {
        Reject(context, what, tensors == nullptr ? State::kMissing : State::kWrongCount);
        return false;
    }
    bool isWritten = true;
    for (size_t i = 0; isWritten && i < tensors->GetInstanceNum(); ++i) {
        isWritten = Known(shapes) ? WriteOutput(context, output, what, shapes[i], i)
                                  : WriteOutput(context, output, what, Ints(), i);
    }
    return isWritten;
}

// The helpers end here.
} // namespace
} // namespace ops
