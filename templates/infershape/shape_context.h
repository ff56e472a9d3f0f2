// ---- The call of a rule, in a file without an InferShapeRange ----

#ifndef OPGEN_RANGES
using Context = gert::InferShapeContext;

inline const gert::ExtendedKernelContext *NodeOf(const Context *context)
{
    return context;
}

// The shape of an input, read in place. An extent of -1 is unknown, and so is the shape [-2].
struct Input {
    using Copy = Ints;
    using Item = Int;
    State state;
    size_t size = 0;
    const gert::Shape *shape = nullptr;

    Input(State notKnown) : state(notKnown) {}
    explicit Input(const gert::Shape *given) : state(State::kMissing), shape(given)
    {
        if (Usually(given != nullptr && given->GetDimNum() <= kMaxRank)) {
            size = given->GetDimNum();
            state = Usually(size != 1 || (*given)[0] != -2) ? State::kKnown : State::kUnknown;
        }
    }

    Int operator[](size_t i) const { return Usually((*shape)[i] >= 0) ? Int((*shape)[i]) : Int(); }
};

inline bool IsPresent(const Input &input)
{
    return input.shape != nullptr;
}

// Where the shape of an output is stored.
using Target = gert::Shape;

inline void SetExtent(Target &target, size_t axis, Int extent)
{
    target[axis] = extent.value;
}

inline void SetRank(Target &target, size_t rank)
{
    target.SetDimNum(rank);
}
#endif
