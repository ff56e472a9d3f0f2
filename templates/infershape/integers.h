// ---- Integers ----

// A local Int is never const, because GCC would then keep it in memory.
struct Int {
    int64_t value; // -1 unless it is known
    State state;
#ifdef OPGEN_RANGES
    Interval bounds = kAnyNumber;
#endif

    Int(int64_t known) : value(known), state(State::kKnown) {}
    Int(State notKnown = State::kUnknown) : value(-1), state(notKnown) {}
};

using Bool = Int; // 0 or 1

inline bool Is(Int number, int64_t value)
{
    return number.value == value && Known(number);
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
    Int result = IfKnown(a, b, overflows ? Int(State::kOverflow) : Int(sum));
    return OPGEN_WITHIN(result, Corners<Real, std::plus>(Ends(a), Ends(b)));
}

inline Int operator-(Int a, Int b)
{
    int64_t difference = 0;
    const bool overflows = __builtin_sub_overflow(a.value, b.value, &difference);
    Int result = IfKnown(a, b, overflows ? Int(State::kOverflow) : Int(difference));
    return OPGEN_WITHIN(result, Corners<Real, std::minus>(Ends(a), Ends(b)));
}

inline Int operator-(Int a)
{
    return 0 - a;
}

// Zero times an unknown is zero.
inline Int operator*(Int a, Int b)
{
    if ((a.value == 0 && !Failed(b)) || (b.value == 0 && !Failed(a))) {
        return 0;
    }
    int64_t product = 0;
    const bool overflows = __builtin_mul_overflow(a.value, b.value, &product);
    Int result = IfKnown(a, b, overflows ? Int(State::kOverflow) : Int(product));
    return OPGEN_WITHIN(result, Corners<Real, std::multiplies>(Ends(a), Ends(b)));
}

// Rounds down.
inline Int FloorDiv(Int a, Int b)
{
    if (b.value == 0 || (a.value == INT64_MIN && Is(b, -1))) {
        return b.value == 0 ? State::kZero : State::kOverflow;
    }
    if (!Known(a) || !Known(b)) {
        Int result = Worst(a.state, b.state);
        return OPGEN_WITHIN(result, Mapped(RoundDown, QuotientBounds<Real>(Ends(a), NotZero(Ends(b)))));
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
    Int result = IfKnown(a, b, rest != 0 && (rest < 0) != (b.value < 0) ? rest + b.value : rest);
    return OPGEN_WITHIN(result, RemainderBounds(Ends(a), Ends(b)));
}

inline Int CeilDiv(Int a, Int b)
{
    Int quotient = FloorDiv(a, b);
    Int result = Known(quotient) && a.value % b.value != 0 ? Int(quotient.value + 1) : quotient;
    return OPGEN_WITHIN(result, Mapped(RoundUp, QuotientBounds<Real>(Ends(a), NotZero(Ends(b)))));
}

inline Int Abs(Int a)
{
    if (a.value == INT64_MIN) {
        return State::kOverflow;
    }
    return OPGEN_WITHIN(Known(a) && a.value < 0 ? Int(-a.value) : a, AbsBounds(Ends(a)));
}

inline Int Min(Int a, Int b)
{
    return OPGEN_WITHIN(IfKnown(a, b, a.value < b.value ? a : b), MinBounds(Ends(a), Ends(b)));
}

inline Int Max(Int a, Int b)
{
    return OPGEN_WITHIN(IfKnown(a, b, a.value < b.value ? b : a), MaxBounds(Ends(a), Ends(b)));
}

// An extent that only the device finds out.
inline Int Unknown(Int most)
{
    return OPGEN_WITHIN(Int(Worst(most.state, State::kUnknown)), Hull({0, 0}, {0, Ends(most).most}));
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
