// ---- Floats and strings ----

struct Float {
    double value; // of no meaning unless it is known
    State state;
#ifdef OPGEN_RANGES
    Interval bounds = kAnyNumber;
#endif

    explicit Float(double known, State initial = State::kKnown) : value(known), state(initial) {}
    Float(State notKnown = State::kUnknown) : value(0.0), state(notKnown) {}
};

inline Float ToFloat(Int number)
{
    return OPGEN_WITHIN(Float(static_cast<double>(number.value), number.state), Mapped(RoundTo<double>, Ends(number)));
}

inline Float operator+(Float a, Float b)
{
    Float result = Float(a.value + b.value, Worst(a.state, b.state));
    return OPGEN_WITHIN(result, Corners<double, std::plus>(Ends(a), Ends(b)));
}

inline Float operator-(Float a, Float b)
{
    Float result = Float(a.value - b.value, Worst(a.state, b.state));
    return OPGEN_WITHIN(result, Corners<double, std::minus>(Ends(a), Ends(b)));
}

inline Float operator-(Float a)
{
    return OPGEN_WITHIN(Float(-a.value, a.state), {-Ends(a).most, -Ends(a).least});
}

// Without `volatile`, a compiler may fuse the product with a sum, and round only once.
inline Float operator*(Float a, Float b)
{
    const volatile double product = a.value * b.value;
    return OPGEN_WITHIN(Float(product, Worst(a.state, b.state)), Corners<double, std::multiplies>(Ends(a), Ends(b)));
}

inline Float operator/(Float a, Float b)
{
    if (Known(b) && b.value <= 0.0 && b.value >= 0.0) {
        return State::kZero;
    }
    Float result(Known(b) ? a.value / b.value : 0.0, Worst(a.state, b.state));
    return OPGEN_WITHIN(result, QuotientBounds<double>(Ends(a), Ends(b)));
}

// Without `volatile`, some versions of GCC leave out the rounding.
inline Float Float32(Float number)
{
    const volatile float rounded = static_cast<float>(number.value);
    return OPGEN_WITHIN(Float(static_cast<double>(rounded), number.state), Mapped(RoundTo<float>, Ends(number)));
}

inline Int WholeToInt(double whole, State state)
{
    constexpr double kLimit = 9223372036854775808.0; // 2 to the power of 63
    if (state != State::kKnown) {
        return state;
    }
    if (!Usually(whole >= -kLimit && whole < kLimit)) {
        return __builtin_isfinite(whole) ? State::kOverflow : State::kNotFinite;
    }
    return static_cast<int64_t>(whole);
}

inline Int Floor(Float number)
{
    return OPGEN_WITHIN(WholeToInt(__builtin_floor(number.value), number.state), Mapped(RoundDown, Ends(number)));
}

inline Int Ceil(Float number)
{
    return OPGEN_WITHIN(WholeToInt(__builtin_ceil(number.value), number.state), Mapped(RoundUp, Ends(number)));
}

inline Int Truncate(Float number)
{
    return OPGEN_WITHIN(WholeToInt(__builtin_trunc(number.value), number.state), Mapped(RoundToZero, Ends(number)));
}

inline Bool FloatLess(Float a, Float b)
{
    return IfKnown(a, b, a.value < b.value);
}

inline Bool FloatAtMost(Float a, Float b)
{
    return IfKnown(a, b, a.value <= b.value);
}

inline Bool Equal(Float a, Float b)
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
