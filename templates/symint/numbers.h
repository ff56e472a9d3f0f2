// The bools and ints of a shape rule. They follow Python, and no operator on them adds a guard.

// Why a helper cannot compute its result. Call adds the statement and the arguments.
struct Rejection : std::runtime_error {
    using std::runtime_error::runtime_error;
};

template <typename... Parts> [[noreturn]] void Reject(const Parts &...parts)
{
    throw Rejection(c10::str(parts...));
}

class Bool {
public:
    Bool(bool value = false) : value_(value), usual_(value) {}
    // `usual` is the value for large sizes that differ from each other.
    Bool(c10::SymBool value, bool usual) : value_(std::move(value)), usual_(usual) {}

    const c10::SymBool &Symbol() const { return value_; }
    std::optional<bool> Known() const { return value_.maybe_as_bool(); }
    bool Usual() const { return Known().value_or(usual_); }

private:
    c10::SymBool value_;
    bool usual_;
};

inline Bool operator!(const Bool &a) { return {a.Symbol().sym_not(), !a.Usual()}; }

inline Bool operator&&(const Bool &a, const Bool &b)
{
    if (a.Known()) {
        return *a.Known() ? b : a;
    }
    if (b.Known()) {
        return *b.Known() ? a : b;
    }
    return {a.Symbol().sym_and(b.Symbol()), a.Usual() && b.Usual()};
}

inline Bool operator||(const Bool &a, const Bool &b)
{
    if (a.Known()) {
        return *a.Known() ? a : b;
    }
    if (b.Known()) {
        return *b.Known() ? b : a;
    }
    return {a.Symbol().sym_or(b.Symbol()), a.Usual() || b.Usual()};
}

inline Bool operator==(const Bool &a, const Bool &b) { return (a && b) || (!a && !b); }
inline Bool operator!=(const Bool &a, const Bool &b) { return !(a == b); }

// Checks a condition. On an unbacked size, the compiled graph checks it when it runs.
inline bool Expect(const Bool &condition) { return condition.Symbol().expect_true(__FILE__, __LINE__); }

// False if an unbacked size leaves the condition open.
inline bool Surely(const Bool &condition) { return condition.Symbol().guard_or_false(__FILE__, __LINE__); }

// Chooses a branch. If an unbacked size leaves that open, it takes the usual one, and the compiled graph checks it.
inline bool Holds(const Bool &condition)
{
    if (condition.Usual()) {
        return !Surely(!condition) && Expect(condition);
    }
    return Surely(condition) || !Expect(!condition);
}

// Python's `or`, for a second operand that can reject the call.
template <typename Second> Bool Or(const Bool &first, Second second)
{
    if (first.Known().value_or(false)) {
        return true;
    }
    try {
        return first || second();
    } catch (const Rejection &) {
        if (!Expect(first)) {
            throw;
        }
        return true;
    }
}

template <typename Second> Bool And(const Bool &first, Second second)
{
    return !Or(!first, [&] { return !Bool(second()); });
}

class Int {
public:
    Int(int64_t value = 0) : value_(value) {}
    Int(c10::SymInt value) : value_(std::move(value)) {}

    const c10::SymInt &Symbol() const { return value_; }
    std::optional<int64_t> Known() const { return value_.maybe_as_int(); }
    // For an axis or a length, which cannot stay symbolic. It adds a guard.
    int64_t Fixed() const { return value_.guard_int(__FILE__, __LINE__); }

private:
    c10::SymInt value_;
};

inline std::ostream &operator<<(std::ostream &stream, const Int &a) { return stream << a.Symbol(); }

inline Bool operator==(const Int &a, const Int &b) { return {a.Symbol().sym_eq(b.Symbol()), false}; }
inline Bool operator!=(const Int &a, const Int &b) { return {a.Symbol().sym_ne(b.Symbol()), true}; }
inline Bool operator<(const Int &a, const Int &b) { return {a.Symbol().sym_lt(b.Symbol()), a.Known().has_value()}; }
inline Bool operator<=(const Int &a, const Int &b) { return {a.Symbol().sym_le(b.Symbol()), a.Known().has_value()}; }
inline Bool operator>(const Int &a, const Int &b) { return b < a; }
inline Bool operator>=(const Int &a, const Int &b) { return b <= a; }

inline void RejectOverflow(bool overflows)
{
    if (overflows) {
        Reject("a number does not fit in 64 bits");
    }
}

inline Int operator+(const Int &a, const Int &b)
{
    int64_t sum;
    RejectOverflow(a.Known() && b.Known() && __builtin_add_overflow(*a.Known(), *b.Known(), &sum));
    return a.Symbol() + b.Symbol();
}

inline Int operator-(const Int &a, const Int &b)
{
    int64_t difference;
    RejectOverflow(a.Known() && b.Known() && __builtin_sub_overflow(*a.Known(), *b.Known(), &difference));
    return a.Symbol() - b.Symbol();
}

inline Int operator*(const Int &a, const Int &b)
{
    int64_t product;
    RejectOverflow(a.Known() && b.Known() && __builtin_mul_overflow(*a.Known(), *b.Known(), &product));
    return a.Symbol() * b.Symbol();
}

inline Int operator-(const Int &a) { return 0 - a; }

// SymInt divides like Python if it is symbolic, and like C++ if it is not.
inline Int Modulo(const Int &a, const Int &b)
{
    if (!Expect(b != 0)) {
        Reject("division by zero");
    }
    if (!a.Known() || !b.Known()) {
        return a.Symbol() % b.Symbol();
    }
    const int64_t divisor = *b.Known();
    const int64_t rest = divisor == -1 ? 0 : *a.Known() % divisor;
    return rest != 0 && (rest < 0) != (divisor < 0) ? rest + divisor : rest;
}

inline Int FloorDiv(const Int &a, const Int &b)
{
    if (!Expect(b != 0)) {
        Reject("division by zero");
    }
    if (!a.Known() || !b.Known()) {
        return a.Symbol() / b.Symbol();
    }
    const int64_t dividend = *a.Known(), divisor = *b.Known();
    if (divisor == -1) {
        return -a;
    }
    return dividend / divisor - (dividend % divisor != 0 && (dividend < 0) != (divisor < 0));
}

inline Int CeilDiv(const Int &a, const Int &b)
{
    if (a.Known() && b.Known()) {
        return FloorDiv(a, b) + (Holds(Modulo(a, b) == 0) ? 0 : 1);
    }
    // With this form, PyTorch can tell that the result is not negative.
    return (b > 0).Symbol().statically_known_true(__FILE__, __LINE__) ? FloorDiv(a + (b - 1), b) : -FloorDiv(-a, b);
}

inline Int Min(const Int &a, const Int &b) { return a.Symbol().min(b.Symbol()); }
inline Int Max(const Int &a, const Int &b) { return a.Symbol().max(b.Symbol()); }
inline Int Abs(const Int &a) { return Max(a, 0) - Min(a, 0); } // PyTorch can tell that this is not negative

// `a if condition else b`. If an unbacked size leaves the condition open, the result keeps both cases.
inline Int Choose(const Bool &condition, const Int &a, const Int &b)
{
    if (Surely(condition)) {
        return a;
    }
    if (Surely(!condition)) {
        return b;
    }
    // PyTorch cannot trace a sym_ite between a symbol and a constant.
    const c10::SymNode test = condition.Symbol().toSymNodeImpl();
    const Int one_if_true = c10::SymInt(test->sym_ite(test->wrap_int(1), test->wrap_int(0)));
    return a * one_if_true + b * (1 - one_if_true);
}
