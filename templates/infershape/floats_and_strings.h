// ---- Floats and strings ----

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
