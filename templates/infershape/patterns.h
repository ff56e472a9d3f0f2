// ---- Patterns ----

// `x: [*batch, 3, _, K, 2 * K]` is Match(x, Star(&batch), 3, Skip(), &K, Later([&] { return 2 * K; })).
//
// A pointer is a variable: it must agree with what it matches, and takes what is known there. Any other value must be
// equal to what it matches.

// Some consecutive items of a list, read in place.
template <typename List>
struct Run {
    using Copy = typename List::Copy;
    using Item = typename List::Item;
    State state;
    size_t size;
    Held<List> list;
    size_t start;

    auto operator[](size_t i) const -> decltype(list[i]) { return list[start + i]; }
};

// A variable for a starred part of a pattern of this list. It is unknown until the list is matched.
template <typename List>
inline Run<List> PartOf(const List &list)
{
    return Run<List>{State::kUnknown, 0, list, 0};
}

// `_`
struct Skip {};

template <typename Function>
struct Deferred {
    Function compute;
};

// A value that depends on the variables before it in the same pattern.
template <typename Function>
inline Deferred<Function> Later(Function compute)
{
    return Deferred<Function>{compute};
}

// A part that matches a run of items. The run has `size` items if `state` is known, and otherwise all that are spare.
template <typename Part>
struct Starred {
    Part part;
    State state;
    size_t size;
};

inline Starred<Skip> Star(Skip skip)
{
    return Starred<Skip>{skip, State::kUnknown, 0};
}

template <typename List>
inline Starred<List *> Star(List *variable)
{
    return Starred<List *>{variable, variable->state, variable->size};
}

template <typename List, typename = typename List::Copy>
inline Starred<Held<List>> Star(const List &value)
{
    return Starred<Held<List>>{value, value.state, value.size};
}

// The length of list that the parts of a pattern ask for.
struct Demand {
    State state = State::kKnown;
    size_t items = 0;
    size_t openRuns = 0; // starred parts of unknown length

    template <typename Part>
    void Add(const Part &)
    {
        ++items;
    }

    template <typename Part>
    void Add(const Starred<Part> &run)
    {
        state = Worst(state, run.state);
        items += Known(run) ? run.size : 0;
        openRuns += Known(run) ? 0U : 1U;
    }
};

// Matches a list of the right length against the parts of a pattern, from left to right, until one fails.
template <typename List>
struct Matcher {
    Held<List> list;
    State state;
    size_t spare; // the number of items for the starred part of unknown length
    size_t position;

    template <typename Part>
    void Next(const Part &part)
    {
        if (Known(*this)) {
            Compare(list[position++], part);
        }
    }

    template <typename Part>
    void Next(const Starred<Part> &run)
    {
        if (Known(*this)) {
            const size_t count = Known(run) ? run.size : spare;
            Compare(Run<List>{State::kKnown, count, list, position}, run.part);
            position += count;
        }
    }

    template <typename Found>
    void Compare(const Found &, Skip) {}

    template <typename Found, typename Value>
    void Compare(const Found &found, const Value &expected)
    {
        Bool isEqual = Equal(found, expected);
        Note(IsFalse(isEqual) ? Bool(State::kMismatch) : isEqual);
    }

    template <typename Found, typename Function>
    void Compare(const Found &found, const Deferred<Function> &expected)
    {
        Compare(found, expected.compute());
    }

    template <typename Found, typename Variable>
    void Compare(const Found &found, Variable *variable)
    {
        Note(*variable = Same(found, *variable));
    }

    void Compare(const Run<List> &found, Run<List> *variable)
    {
        variable->state = found.state;
        variable->size = found.size;
        variable->start = found.start;
    }

    template <typename Value>
    void Note(const Value &value)
    {
        state = Failed(value) ? value.state : state;
    }
};

// Matches nothing if the list is unknown, or if more than one starred part has an unknown length.
// It is always inlined, so that the variables can stay in registers.
template <typename List, typename... Parts>
__attribute__((always_inline)) inline State Match(const List &list, const Parts &...parts)
{
    Demand demand;
    const bool counted[] = {true, (demand.Add(parts), true)...};
    static_cast<void>(counted);
    if (!Known(list) || Failed(demand) || demand.openRuns > 1) {
        return Known(list) ? demand.state : list.state;
    }
    if (!Usually(demand.openRuns == 0 ? list.size == demand.items : list.size >= demand.items)) {
        return State::kWrongLength;
    }
    Matcher<List> matcher{list, State::kKnown, list.size - demand.items, 0};
    const bool inOrder[] = {true, (matcher.Next(parts), true)...};
    static_cast<void>(inOrder);
    return matcher.state;
}
