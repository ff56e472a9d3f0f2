// ---- Intervals: the bounds of an unknown number ----

// Only a file with an InferShapeRange keeps bounds. They never make a number known, so they do not change InferShape.
#undef OPGEN_WITHIN
#ifdef OPGEN_RANGES
using Real = long double; // holds each int64_t and each double exactly
constexpr Real kInfinity = __builtin_infl();

// Both ends are included.
struct Interval {
    Real least;
    Real most;
};

constexpr Interval kAnyNumber{-kInfinity, kInfinity};

inline Interval Hull(Interval a, Interval b)
{
    return {a.least < b.least ? a.least : b.least, a.most > b.most ? a.most : b.most};
}

inline Interval Overlap(Interval a, Interval b)
{
    return {a.least > b.least ? a.least : b.least, a.most < b.most ? a.most : b.most};
}

inline bool Includes(Interval interval, Real number)
{
    return interval.least <= number && number <= interval.most;
}

// For an operation that has its extremes where its operands have theirs. T is the type in which it rounds.
template <typename T, template <typename> class Operation>
Interval Corners(Interval a, Interval b)
{
    Interval result{kInfinity, -kInfinity};
    for (const Real left : {a.least, a.most}) {
        for (const Real right : {b.least, b.most}) {
            const Real corner = static_cast<Real>(Operation<T>()(static_cast<T>(left), static_cast<T>(right)));
            result = __builtin_isnan(corner) ? result : Hull(result, {corner, corner});
        }
    }
    return result;
}

// For a function that never falls.
template <typename Function>
Interval Mapped(Function function, Interval a)
{
    return {function(a.least), function(a.most)};
}

inline Real RoundDown(Real number)
{
    return __builtin_floorl(number);
}

inline Real RoundUp(Real number)
{
    return __builtin_ceill(number);
}

inline Real RoundToZero(Real number)
{
    return __builtin_truncl(number);
}

template <typename T>
Real RoundTo(Real number)
{
    const volatile T rounded = static_cast<T>(number);
    return static_cast<Real>(rounded);
}

template <typename T>
Interval QuotientBounds(Interval a, Interval b)
{
    return Includes(b, 0) ? kAnyNumber : Corners<T, std::divides>(a, b);
}

// An int divisor is not 0 in a valid call.
inline Interval NotZero(Interval a)
{
    return {a.least >= 0 && a.least < 1 ? 1 : a.least, a.most <= 0 && a.most > -1 ? -1 : a.most};
}

inline Interval RemainderBounds(Interval a, Interval b)
{
    const Interval any = Hull({0, 0}, {b.least + 1, b.most - 1});
    return a.least >= 0 && b.least >= 0 ? Overlap(any, {0, a.most}) : any;
}

inline Interval MinBounds(Interval a, Interval b)
{
    return {Hull(a, b).least, Overlap(a, b).most};
}

inline Interval MaxBounds(Interval a, Interval b)
{
    return {Overlap(a, b).least, Hull(a, b).most};
}

inline Interval AbsBounds(Interval a)
{
    return MaxBounds(MaxBounds(a, {-a.most, -a.least}), {0, 0});
}

// The result equals each extent that is not 1.
inline Interval BroadcastBounds(Interval a, Interval b)
{
    return Overlap(Hull(a, b), Overlap(Includes(a, 1) ? kAnyNumber : a, Includes(b, 1) ? kAnyNumber : b));
}

// The bounds of an Int or a Float.
template <typename Number>
Interval Ends(const Number &number)
{
    const Real value = static_cast<Real>(number.value);
    return Known(number) ? Interval{value, value} : number.bounds;
}

template <typename Number>
Number Within(Number number, Interval bounds)
{
    number.bounds = bounds.least <= bounds.most ? bounds : kAnyNumber;
    return number;
}

// The number, with these bounds if it is unknown.
#define OPGEN_WITHIN(number, ...) Within(number, __VA_ARGS__)
#else
#define OPGEN_WITHIN(number, ...) (number)
#endif
