// ---- Lists: sums, searches and comparisons ----

template <typename List>
inline Int Sum(const List &list)
{
    Int result = Known(list) ? Int(0) : Int(list.state);
    for (size_t i = 0; Known(list) && i < list.size; ++i) {
        result = result + list[i];
    }
    return result;
}

template <typename List>
inline Int Prod(const List &list)
{
    Int result = Known(list) ? Int(1) : Int(list.state);
    for (size_t i = 0; Known(list) && i < list.size; ++i) {
        result = result * list[i];
    }
    return result;
}

// The min or the max of a list.
template <typename List>
Int Extreme(Int (*pick)(Int, Int), const List &list)
{
    if (!Known(list) || list.size == 0) {
        return Known(list) ? State::kEmpty : list.state;
    }
    Int result = list[0];
    for (size_t i = 1; i < list.size; ++i) {
        result = pick(result, list[i]);
    }
    return result;
}

// Stops at the first item that is false or unknown.
template <typename List>
Bool All(const List &list)
{
    Bool result = Known(list) ? Bool(true) : Bool(list.state);
    for (size_t i = 0; IsTrue(result) && i < list.size; ++i) {
        result = list[i];
    }
    return result;
}

// Stops at the first item that is true or unknown.
template <typename List>
Bool Any(const List &list)
{
    Bool result = Known(list) ? Bool(false) : Bool(list.state);
    for (size_t i = 0; IsFalse(result) && i < list.size; ++i) {
        result = list[i];
    }
    return result;
}

inline Bool Equal(Int a, Int b)
{
    return IfKnown(a, b, a.value == b.value);
}

// One known difference makes two lists unequal, wherever it is.
template <typename A, typename B, typename = typename A::Copy>
Bool Equal(const A &a, const B &b)
{
    if (!Known(a) || !Known(b) || a.size != b.size) {
        return IfKnown(a, b, false);
    }
    Bool result = true;
    for (size_t i = 0; i < a.size && !IsFalse(result); ++i) {
        Bool same = Equal(a[i], b[i]);
        result = IsTrue(same) ? result : same;
    }
    return result;
}

// `item in list`
template <typename Item, typename List>
Bool Contains(const Item &item, const List &list)
{
    Bool result = Known(list) && !Failed(item) ? Bool(false) : Bool(Worst(item.state, list.state));
    for (size_t i = 0; IsFalse(result) && i < list.size; ++i) {
        result = Equal(item, list[i]);
    }
    return result;
}
