// Runs rules for the op of `support.random_rules` from Python. A call is flattened into lists of numbers.

namespace opgen_torch {

// Unlike a host array it has any shape, and unlike a tensor it has values.
template <typename Item> struct Input : std::vector<Item> {
    Ints shape;
    int64_t dtype;
};

template <typename Item> Ints Shape(const Input<Item> &input) { return input.shape; }
template <typename Item> Ints Shape(const std::optional<Input<Item>> &input) { return Present(input).shape; }
template <typename Item> Int Dtype(const Input<Item> &input) { return input.dtype; }
template <typename Item> Int Dtype(const std::optional<Input<Item>> &input) { return Present(input).dtype; }

struct Reader {
    c10::SymIntArrayRef ints;
    c10::ArrayRef<double> floats;

    template <typename Item> Item Next()
    {
        if constexpr (std::is_same_v<Item, double>) {
            const double value = floats.front();
            floats = floats.slice(1);
            return value;
        } else if constexpr (std::is_same_v<Item, c10::SymInt>) {
            const c10::SymInt value = ints.front();
            ints = ints.slice(1);
            return value;
        } else if constexpr (std::is_integral_v<Item>) {
            return Next<c10::SymInt>().expect_int();
        } else if constexpr (std::is_same_v<Item, std::vector<int64_t>>) {
            return List<int64_t>();
        } else {
            using Value = typename Item::value_type;
            return Item{List<Value>(), ListFrom<Ints>(List<c10::SymInt>()), Next<int64_t>()};
        }
    }

    template <typename Item> std::vector<Item> List()
    {
        std::vector<Item> items;
        for (int64_t left = Next<int64_t>(); left > 0; --left) {
            items.push_back(Next<Item>());
        }
        return items;
    }

    template <typename Item> std::optional<Item> Optional()
    {
        const std::vector<Item> items = List<Item>();
        return items.empty() ? std::nullopt : std::optional<Item>(items.front());
    }
};

using Results = std::vector<c10::SymInt>;

// The members are in the spec's order.
struct Arguments {
    Reader reader;
    String mode;
    Input<int64_t> x = reader.List<Input<int64_t>>().front();
    std::optional<Input<int64_t>> bias = reader.Optional<Input<int64_t>>();
    std::vector<Input<int64_t>> parts = reader.List<Input<int64_t>>();
    Input<int64_t> w = reader.List<Input<int64_t>>().front();
    Input<int64_t> index = reader.List<Input<int64_t>>().front();
    std::optional<Input<double>> scales = reader.Optional<Input<double>>();
    c10::SymInt n = reader.Next<c10::SymInt>();
    bool flag = reader.Next<bool>();
    std::vector<int64_t> axes = reader.List<int64_t>();
    double rate = reader.Next<double>();
    std::vector<bool> masks = reader.List<bool>();
    std::vector<std::vector<int64_t>> table = reader.List<std::vector<int64_t>>();
    std::vector<double> factors = reader.List<double>();
    int64_t kind = reader.Next<int64_t>();
};

// Each shape, with -1 after it.
inline Results Flat(std::vector<c10::SymDimVector> shapes, const c10::SymDimVector &last)
{
    shapes.push_back(last);
    Results results;
    for (const c10::SymDimVector &shape : shapes) {
        results.insert(results.end(), shape.begin(), shape.end());
        results.push_back(-1);
    }
    return results;
}

extern const std::vector<Results (*)(const Arguments &)> kRules;

inline Results RunRule(int64_t rule, c10::SymIntArrayRef ints, c10::ArrayRef<double> floats, String mode)
{
    return kRules.at(rule)(Arguments{{ints, floats}, mode});
}

} // namespace opgen_torch

TORCH_LIBRARY(symint_test, library)
{
    library.def("run", opgen_torch::RunRule);
}
