// One call of an op: it runs the statements of the rule, and raises the error if one of them rejects the call.

class Call {
public:
    // It refers to a variable, which is only read if the call is rejected.
    struct Argument {
        template <typename Value>
        Argument(const char *its_name, const Value &value) : name(its_name), shown([&value] { return Shown(value); })
        {
        }

        const char *name;
        std::function<std::string()> shown;
    };

    Call(const char *op, std::initializer_list<Argument> arguments) : op_(op), arguments_(arguments) {}

    [[noreturn]] void Reject(const std::string &reason) const
    {
        std::string facts;
        for (const Argument &argument : arguments_) {
            facts += c10::str(facts.empty() ? "" : ", ", argument.name, " is ", argument.shown());
        }
        C10_THROW_ERROR(Error, c10::str(op_, ": ", reason, " (", facts, ")"));
    }

    template <typename Statement> auto Evaluate(const char *text, Statement statement) const
    {
        try {
            return statement();
        } catch (const Rejection &rejection) {
            Reject(c10::str('\'', text, "' failed: ", rejection.what()));
        }
    }

    c10::SymDimVector Sizes(const char *output, const Ints &shape) const
    {
        constexpr size_t kHighestRank = 25;
        if (shape.size() > kHighestRank) {
            Reject(c10::str("the output ", output, " has a rank above ", kHighestRank));
        }
        c10::SymDimVector sizes;
        for (const Int &size : shape) {
            if (!Expect(size >= 0)) {
                Reject(c10::str("the output ", output, " has a negative dimension: ", shape));
            }
            sizes.push_back(size.Symbol());
        }
        return sizes;
    }

    std::vector<c10::SymDimVector> Sizes(const char *output, const Shapes &shapes) const
    {
        std::vector<c10::SymDimVector> sizes;
        for (const Ints &shape : shapes) {
            sizes.push_back(Sizes(output, shape));
        }
        return sizes;
    }

    template <typename Value> auto Sizes(const char *output, const std::optional<Value> &shape) const
    {
        if (!shape) {
            Reject(c10::str("the shape of the output ", output, " depends on an input that is absent"));
        }
        return Sizes(output, *shape);
    }

private:
    const char *op_;
    std::vector<Argument> arguments_;
};

inline void Require(const Bool &condition, const char *message = "it is false")
{
    if (!Expect(condition)) {
        Reject(message);
    }
}

// The result of a `pass` expression, in PyTorch's types.
inline c10::SymInt Passed(const Int &value) { return value.Symbol(); }
inline bool Passed(const Bool &value) { return Holds(value); }
inline double Passed(const Float &value) { return value.Fixed(); }
inline std::string Passed(String value) { return std::string(value); }

template <typename Item> auto Passed(const std::vector<Item> &items)
{
    std::vector<decltype(Passed(std::declval<Item>()))> result;
    for (const Item &item : items) {
        result.push_back(Passed(item));
    }
    return result;
}

// Each takes the text of the rule's statement, and then its code.
#define OPGEN_TORCH_VALUE(text, ...) opCall.Evaluate(text, [&] { return __VA_ARGS__; })
#define OPGEN_TORCH_ASSERT(text, ...) OPGEN_TORCH_VALUE(text, Require(__VA_ARGS__))
#define OPGEN_TORCH_MATCH(text, ...) OPGEN_TORCH_VALUE(text, Match(__VA_ARGS__))
