// ---- States: what is known about a value ----

// Every value is known, unknown or failed. A result takes the worst state of its operands, so a statement is checked
// once, at its end. The items of a list can be unknown, but a failed item makes the whole list fail.
enum class State {
    kKnown, kUnknown, kMissing, kMismatch, kWrongLength, kNoBroadcast, kOutOfRange, kZero, kOverflow, kEmpty,
    kNotFinite, kNotInteger, kNotFloat, kTooLong, kNoMemory, kNegative, kRankTooHigh, kWrongCount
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
        case State::kNotFinite: return "NaN or infinity cannot become an int";
        case State::kNotInteger: return "the tensor does not have an integer dtype";
        case State::kNotFloat: return "the tensor is not float32 or double";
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
