// ---- Checks: how a generated function rejects a call ----

__attribute__((cold)) inline ge::graphStatus Fail(
    const gert::ExtendedKernelContext *context, const char *what, const char *reason, const char *inputs = "")
{
    const char *node = context->GetNodeName() == nullptr ? "unnamed node" : context->GetNodeName();
#ifdef OP_LOGE
    OP_LOGE(node, "'%s' failed: %s%s", what, reason, inputs);
#else
    static_cast<void>(std::fprintf(stderr, "[ERROR] %s: '%s' failed: %s%s\n", node, what, reason, inputs));
#endif
    return ge::GRAPH_FAILED;
}

// Text of a fixed size. What does not fit is left out.
struct Message {
    char text[768] = "";

    void Add(const char *piece)
    {
        const size_t used = std::strlen(text);
        for (size_t i = 0; piece[i] != '\0' && used + i + 1 < sizeof(text); ++i) {
            text[used + i] = piece[i];
        }
    }

#ifdef OPGEN_RANGES
    void Add(Extremes<gert::Shape> range)
    {
        if (range.least != range.most) {
            Add(range.least);
            Add(" to ");
        }
        Add(range.most);
    }
#endif

    void Add(const gert::Shape *shape)
    {
        Add(shape == nullptr ? "[?" : "[");
        for (size_t i = 0; shape != nullptr && i < shape->GetDimNum() && i < kMaxRank; ++i) {
            char extent[24];
            static_cast<void>(std::snprintf(extent, sizeof(extent), "%lld", static_cast<long long>(shape->GetDim(i))));
            Add(i == 0 ? "" : ", ");
            Add(extent);
        }
        Add("]");
    }
};

// Logs what failed and why, with the shapes of all inputs. A null pointer ends `inputNames`.
__attribute__((cold, noinline, unused)) ge::graphStatus Reject(const Context *context,
    const char *const *inputNames, State state, const char *what, const char *ifFalse = nullptr)
{
    Message inputs;
    for (size_t input = 0; inputNames[input] != nullptr; ++input) {
        inputs.Add(input == 0 ? " (" : ", ");
        inputs.Add(inputNames[input]);
        inputs.Add(IsPresent(Input(context->GetDynamicInputShape(input, 0))) ? " is" : " is absent");
        for (size_t i = 0; IsPresent(Input(context->GetDynamicInputShape(input, i))); ++i) {
            inputs.Add(" ");
            inputs.Add(context->GetDynamicInputShape(input, i));
        }
        inputs.Add(inputNames[input + 1] == nullptr ? ")" : "");
    }
    const char *reason = state == State::kKnown && ifFalse != nullptr ? ifFalse : Reason(state);
    return Fail(NodeOf(context), what, reason, inputs.text);
}

inline State StateOf(State state)
{
    return state;
}

template <typename Value>
inline State StateOf(const Value &value)
{
    return value.state;
}

#define OPGEN_CHECK_CONTEXT(context) \
    do { \
        if ((context) == nullptr) { \
            return ge::GRAPH_FAILED; \
        } \
    } while (false)

// The next macros use the function's `context` and `kInputNames`. `what` is the part of the rule that the log quotes.

// Rejects the call if a value has failed. It may be unknown.
#define OPGEN_CHECK(value, what) \
    do { \
        State opgenChecked = StateOf(value); \
        if (!Usually(opgenChecked <= State::kUnknown)) { \
            return Reject(context, kInputNames, opgenChecked, what); \
        } \
    } while (false)

// Rejects the call if a condition has failed or is known to be false. After it come `what` and an optional message.
#define OPGEN_ASSERT(condition, ...) \
    do { \
        Bool opgenChecked = (condition); \
        if (IsFalse(opgenChecked) || Failed(opgenChecked)) { \
            return Reject(context, kInputNames, opgenChecked.state, __VA_ARGS__); \
        } \
    } while (false)
