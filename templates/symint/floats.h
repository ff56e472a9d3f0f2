// The floats of a shape rule, which are doubles, and its strings.

class Float {
public:
    explicit Float(c10::SymFloat value = 0.0) : value_(std::move(value)) {}

    const c10::SymFloat &Symbol() const { return value_; }
    double Fixed() const { return value_.guard_float(__FILE__, __LINE__); }

private:
    c10::SymFloat value_;
};

inline std::ostream &operator<<(std::ostream &stream, const Float &a) { return stream << a.Symbol(); }

inline Float ToFloat(const Int &a) { return Float(a.Symbol().operator c10::SymFloat()); }

// A float attribute reaches the op with 32 bits.
inline Float Float32(double a) { return Float(static_cast<double>(static_cast<float>(a))); }
inline Float Float32(const Float &a) { return Float32(a.Fixed()); }

// A symbolic expression cannot hold an infinity or a NaN, so beside one of those the other operand is fixed.
inline c10::SymFloat Operand(const Float &a, const Float &other)
{
    const bool is_finite = other.Symbol().is_symbolic() || std::isfinite(other.Fixed());
    return is_finite ? a.Symbol() : a.Fixed();
}

inline Bool operator==(const Float &a, const Float &b) { return {Operand(a, b).sym_eq(Operand(b, a)), false}; }
inline Bool operator!=(const Float &a, const Float &b) { return !(a == b); }

inline Bool operator<(const Float &a, const Float &b)
{
    return {Operand(a, b).sym_lt(Operand(b, a)), !a.Symbol().is_symbolic()};
}

inline Bool operator<=(const Float &a, const Float &b)
{
    return {Operand(a, b).sym_le(Operand(b, a)), !a.Symbol().is_symbolic()};
}

inline Bool operator>(const Float &a, const Float &b) { return b < a; }
inline Bool operator>=(const Float &a, const Float &b) { return b <= a; }

// SymPy turns `n * 0.1 * 10` into `n * 1.0`, which rounds differently. It does not look inside PyTorch's division.
inline Float Rounded(const c10::SymFloat &a) { return Float(a.is_symbolic() ? a / 1.0 : a); }

inline Float operator+(const Float &a, const Float &b) { return Rounded(Operand(a, b) + Operand(b, a)); }
inline Float operator-(const Float &a, const Float &b) { return Rounded(Operand(a, b) - Operand(b, a)); }
inline Float operator*(const Float &a, const Float &b) { return Rounded(Operand(a, b) * Operand(b, a)); }
inline Float operator-(const Float &a) { return a * Float(-1.0); }

inline Float operator/(const Float &a, const Float &b)
{
    if (!Expect(b != Float(0.0))) {
        Reject("division by zero");
    }
    return Float(Operand(a, b) / Operand(b, a));
}

inline Int WholeNumber(double a)
{
    if (!std::isfinite(a)) {
        Reject(a, " cannot become an int");
    }
    RejectOverflow(a < -0x1p63 || a >= 0x1p63);
    return static_cast<int64_t>(a);
}

inline Int Floor(const Float &a)
{
    const c10::SymFloat &value = a.Symbol();
    return value.is_symbolic() ? c10::SymInt(value.toSymNodeImpl()->floor()) : WholeNumber(std::floor(a.Fixed()));
}

inline Int Ceil(const Float &a)
{
    const c10::SymFloat &value = a.Symbol();
    return value.is_symbolic() ? c10::SymInt(value.toSymNodeImpl()->ceil()) : WholeNumber(std::ceil(a.Fixed()));
}

inline Int Truncate(const Float &a) { return Max(Floor(a), 0) + Min(Ceil(a), 0); }

using String = std::string_view;
