// What a shape rule reads of PyTorch's arguments. An input is a tensor, a list of tensors, or values on the host.

template <typename List, typename Items> List ListFrom(const Items &items)
{
    List result;
    for (size_t i = 0; i < items.size(); ++i) {
        if constexpr (std::is_same_v<List, Floats>) {
            Append(result, Float32(items[i]));
        } else if constexpr (std::is_same_v<List, Shapes>) {
            Append(result, ListFrom<Ints>(items[i]));
        } else {
            Append(result, typename List::value_type(items[i]));
        }
    }
    return result;
}

template <typename Input> bool IsAbsent(const Input &) { return false; }
inline bool IsAbsent(const at::Tensor &tensor) { return !tensor.defined(); }
template <typename Input> bool IsAbsent(const std::optional<Input> &input) { return !input || IsAbsent(*input); }
template <typename Item> bool IsAbsent(const c10::OptionalArrayRef<Item> &input) { return !input.has_value(); }

template <typename Input> const Input &Unwrapped(const Input &input) { return input; }
template <typename Input> const Input &Unwrapped(const std::optional<Input> &input) { return *input; }
template <typename Item> c10::ArrayRef<Item> Unwrapped(const c10::OptionalArrayRef<Item> &input) { return *input; }

template <typename Input> decltype(auto) Present(const Input &input)
{
    if (IsAbsent(input)) {
        Reject("it reads an argument that is None");
    }
    return Unwrapped(input);
}

template <typename Input> Ints Shape(const Input &input)
{
    const auto &given = Present(input);
    using Type = std::decay_t<decltype(given)>;
    if constexpr (std::is_same_v<Type, at::Tensor>) {
        return ListFrom<Ints>(given.sym_sizes());
    } else if constexpr (std::is_same_v<Type, at::Scalar>) {
        return {};
    } else {
        return {Len(given)};
    }
}

template <typename Input> Int Rank(const Input &input) { return Len(Shape(input)); }

template <typename Inputs> Shapes ShapesOf(const Inputs &inputs)
{
    return Collect<Shapes>([](const auto &input) { return Shape(input); }, inputs);
}

template <typename List, typename Input> List Values(const Input &input)
{
    const auto &given = Present(input);
    if constexpr (!std::is_same_v<std::decay_t<decltype(given)>, at::Scalar>) {
        return ListFrom<List>(given);
    } else if constexpr (std::is_same_v<List, Floats>) {
        return {Float32(given.toDouble())};
    } else {
        return {given.toSymInt()};
    }
}

template <typename Input> Ints Strides(const Input &input) { return ListFrom<Ints>(Present(input).sym_strides()); }

template <typename Input> String Format(const Input &input)
{
    Present(input);
    return "ND";
}

// A dtype is CANN's number for it.
template <typename Input> Int Dtype(const Input &input) { return CannDtype(Present(input).scalar_type()); }
inline Int Dtype(at::ScalarType dtype) { return CannDtype(dtype); }
inline Int Dtype(int64_t number) { return number; }
inline Int Dtype(const c10::SymInt &number) { return number; }

// An argument in an error message.
template <typename Value, typename = void> constexpr bool kIsList = false;
template <typename Value> constexpr bool kIsList<Value, std::void_t<typename Value::value_type>> = true;

template <typename Argument> std::string Shown(const Argument &argument)
{
    if (IsAbsent(argument)) {
        return "None";
    }
    const auto &given = Unwrapped(argument);
    using Type = std::decay_t<decltype(given)>;
    if constexpr (std::is_same_v<Type, at::Tensor>) {
        return c10::str(given.scalar_type(), Shape(given));
    } else if constexpr (std::is_same_v<Type, at::Scalar>) {
        return given.isSymbolic() ? "a symbolic number" : c10::str(given);
    } else if constexpr (std::is_same_v<Type, bool>) {
        return c10::str(Bool(given));
    } else if constexpr (std::is_convertible_v<Type, String>) {
        return c10::str('\'', given, '\'');
    } else if constexpr (kIsList<Type>) {
        std::vector<std::string> items;
        for (size_t i = 0; i < given.size(); ++i) {
            items.push_back(Shown<typename Type::value_type>(given[i]));
        }
        std::ostringstream text;
        text << items;
        return text.str();
    } else {
        return c10::str(given);
    }
}
