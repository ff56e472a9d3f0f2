// The functions of a shape rule that take shapes.

// Each pair of sizes is checked alone, so that PyTorch learns that two unbacked ones are equal.
template <typename Item> bool ExpectEqual(const Item &a, const Item &b) { return Expect(a == b); }

template <typename Item> bool ExpectEqual(const std::vector<Item> &a, const std::vector<Item> &b)
{
    const auto expect = [](const Item &left, const Item &right) { return ExpectEqual(left, right); };
    return std::equal(a.begin(), a.end(), b.begin(), b.end(), expect);
}

template <typename Value> void Agree(const Value &a, const Value &b)
{
    if (!ExpectEqual(a, b)) {
        Reject(a, " differs from ", b);
    }
}

inline Ints Same(const Shapes &shapes)
{
    if (shapes.empty()) {
        Reject("same() got an empty list");
    }
    for (size_t i = 1; i < shapes.size(); ++i) {
        Agree(shapes.front(), shapes[i]);
    }
    return shapes.front();
}

// As in PyTorch's own ops, an unbacked size is never the 1 that is repeated. The compiled graph checks that.
inline Ints Broadcast(const Shapes &shapes)
{
    Ints result;
    for (const Ints &shape : shapes) {
        Ints wider = Concat(Repeat(Ints{1}, Len(shape) - Len(result)), result);
        auto size = wider.end() - static_cast<std::ptrdiff_t>(shape.size());
        for (const Int &other : shape) {
            if (Surely(*size == 1)) {
                *size = other;
            } else if (!Surely(other == 1) && !Expect(*size == other)) {
                Reject(result, " and ", shape, " cannot be broadcast together");
            }
            ++size;
        }
        result = std::move(wider);
    }
    return result;
}

inline Ints Reduce(const Ints &shape, const Ints &axes, const Bool &keep)
{
    std::vector<bool> is_reduced(std::max<size_t>(shape.size(), 1)); // rank 0 accepts the axes 0 and -1
    for (const Int &axis : axes) {
        is_reduced[Position(axis, is_reduced.size())] = true;
    }
    Ints result;
    for (size_t i = 0; i < shape.size(); ++i) {
        if (!is_reduced[i]) {
            result.push_back(shape[i]);
        } else if (Holds(keep)) {
            result.push_back(1);
        }
    }
    return result;
}

inline Ints Replace(Ints shape, const Int &axis, const Int &size)
{
    shape[Position(axis, shape.size())] = size;
    return shape;
}

inline Ints Replace(Ints shape, const Ints &axes, const Ints &sizes)
{
    if (axes.size() != sizes.size()) {
        Reject("the axes ", axes, " and the sizes ", sizes, " differ in length");
    }
    for (size_t i = 0; i < axes.size(); ++i) {
        shape[Position(axes[i], shape.size())] = sizes[i];
    }
    return shape;
}
