// Patterns, such as `x: [*batch, M, K]`. A part is `&name` to set a name, a value to compare with, Skip(), or a
// function that gives the value. Star() makes a part match a run of items.

// A name that only an absent input would set has no value. What reads it is skipped.
struct NoValue {};

template <typename Value> const Value &Given(const std::optional<Value> &name)
{
    if (!name) {
        throw NoValue();
    }
    return *name;
}

struct Skip {};

template <typename Part> struct Run {
    Part part;
};

template <typename Part> Run<Part> Star(Part part) { return {std::move(part)}; }

template <typename Value, typename Part> void MatchPart(const Value &value, const Part &part)
{
    if constexpr (std::is_same_v<Part, Value *>) {
        *part = value;
    } else if constexpr (std::is_same_v<Part, std::optional<Value> *>) {
        if (*part) {
            Agree(value, **part);
        }
        *part = value;
    } else if constexpr (std::is_invocable_v<Part>) {
        try {
            Agree(value, Value(part()));
        } catch (const NoValue &) {
        }
    } else if constexpr (!std::is_same_v<Part, Skip>) {
        Agree(value, Value(part));
    }
}

// How many items a part matches. A run that has no value yet takes those that remain.
using Length = std::optional<size_t>;

template <typename Part> Length LengthOf(const Part &) { return 1; }
template <typename Part> Length LengthOf(const Run<Part> &) { return std::nullopt; }
template <typename Item> Length LengthOf(const Run<std::vector<Item>> &run) { return run.part.size(); }

template <typename List> Length LengthOf(const Run<std::optional<List> *> &run)
{
    return *run.part ? Length((*run.part)->size()) : std::nullopt;
}

template <typename List, typename Part> void MatchNext(const List &items, size_t &next, size_t, const Part &part)
{
    MatchPart(items[next++], part);
}

template <typename List, typename Part>
void MatchNext(const List &items, size_t &next, size_t remaining, const Run<Part> &run)
{
    const auto first = items.begin() + static_cast<std::ptrdiff_t>(next);
    const size_t length = LengthOf(run).value_or(remaining);
    next += length;
    MatchPart(List(first, first + static_cast<std::ptrdiff_t>(length)), run.part);
}

template <typename List, typename... Parts> void Match(const List &items, const Parts &...parts)
{
    size_t needed = 0, open_runs = 0;
    for (const Length &length : std::initializer_list<Length>{LengthOf(parts)...}) {
        needed += length.value_or(0);
        open_runs += length ? 0 : 1;
    }
    if (open_runs > 1) {
        return;
    }
    if (items.size() < needed || (items.size() > needed && open_runs == 0)) {
        const char *noun = items.size() == 1 ? " item" : " items";
        Reject(items, " has ", items.size(), noun, ", not ", open_runs > 0 ? "at least " : "", needed);
    }
    [[maybe_unused]] size_t next = 0;
    (MatchNext(items, next, items.size() - needed, parts), ...);
}
