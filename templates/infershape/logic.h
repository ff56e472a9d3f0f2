// ---- Conditions ----

inline bool IsTrue(Bool condition)
{
    return condition.value == 1;
}

inline bool IsFalse(Bool condition)
{
    return condition.value == 0;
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
