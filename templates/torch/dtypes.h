// The dtypes of a call, and the signatures that allow them.

// The dtype of an absent tensor, or one that is not known yet.
constexpr at::ScalarType kNoDtype = at::ScalarType::Undefined;

// CANN's number for a dtype, which differs from PyTorch's.
inline int64_t CannDtype(at::ScalarType dtype)
{
    const auto *entry = std::find_if(std::begin(kDtypeTable), std::end(kDtypeTable),
        [dtype](const DtypeEntry &each) { return each.dtype == static_cast<int>(dtype); });
    TORCH_CHECK(entry != std::end(kDtypeTable), "CANN has no dtype for ", dtype);
    return entry->cannNumber;
}

inline at::ScalarType DtypeFromCann(int64_t number)
{
    const auto *entry = std::find_if(std::begin(kDtypeTable), std::end(kDtypeTable),
        [number](const DtypeEntry &each) { return each.cannNumber == number; });
    TORCH_CHECK(entry != std::end(kDtypeTable), "PyTorch has no dtype for CANN's number ", number);
    return static_cast<at::ScalarType>(entry->dtype);
}

// The name that Python code uses.
inline std::string DtypeText(at::ScalarType dtype)
{
    const auto *entry = std::find_if(std::begin(kDtypeTable), std::end(kDtypeTable),
        [dtype](const DtypeEntry &each) { return each.dtype == static_cast<int>(dtype); });
    return entry != std::end(kDtypeTable) ? entry->name : c10::toString(dtype);
}

// All tensors of a list must have one dtype.
inline at::ScalarType DtypeOfList(const char *op, const char *name, at::TensorList tensors)
{
    for (const at::Tensor &tensor : tensors) {
        TORCH_CHECK(tensor.scalar_type() == tensors[0].scalar_type(), op, ": the tensors of ", name,
            " must have one dtype, but have ", DtypeText(tensors[0].scalar_type()), " and ",
            DtypeText(tensor.scalar_type()));
    }
    return tensors.empty() ? kNoDtype : tensors[0].scalar_type();
}

// One column of the signatures, with what a call has in it.
struct DtypeColumn {
    DtypeColumn(const char *label, const at::Tensor &tensor) : name(label), given(tensor.scalar_type()) {}
    DtypeColumn(const char *label, const std::optional<at::Tensor> &tensor)
        : name(label), given(tensor.has_value() && tensor->defined() ? tensor->scalar_type() : kNoDtype) {}
    DtypeColumn(const char *label, at::TensorList tensors) : name(label), list(tensors) {}
    DtypeColumn(const char *label, at::ScalarType dtype) : name(label), given(dtype) {}
    // The dtype of an output. If it is kNoDtype, the signatures must determine it, and it is then set.
    DtypeColumn(const char *label, at::ScalarType *dtype) : name(label), given(*dtype), result(dtype) {}

    const char *name;
    at::ScalarType given = kNoDtype;
    at::TensorList list;
    at::ScalarType *result = nullptr;
};

using DtypeColumns = std::initializer_list<DtypeColumn>;
using DtypeRows = std::initializer_list<std::initializer_list<at::ScalarType>>;

inline std::string DtypeRowText(at::ArrayRef<at::ScalarType> row)
{
    std::vector<std::string> names;
    std::transform(row.begin(), row.end(), std::back_inserter(names), DtypeText);
    return row.size() == 1 ? names[0] : "(" + c10::Join(", ", names) + ")";
}

// Such as "x: float16, bias: None".
inline std::string GivenDtypesText(DtypeColumns columns, at::ArrayRef<at::ScalarType> given)
{
    std::vector<std::string> parts;
    for (size_t i = 0; i < given.size(); ++i) {
        const DtypeColumn &column = columns.begin()[i];
        if (column.result == nullptr || given[i] != kNoDtype) {
            parts.push_back(c10::str(column.name, ": ", DtypeText(given[i])));
        }
    }
    return c10::Join(", ", parts);
}

inline std::string AcceptedDtypesText(DtypeColumns columns, DtypeRows rows)
{
    std::vector<std::string> names;
    for (const DtypeColumn &column : columns) {
        names.push_back(column.name);
    }
    std::vector<std::string> accepted;
    std::transform(rows.begin(), rows.end(), std::back_inserter(accepted), DtypeRowText);
    const std::string heading = names.size() == 1 ? names[0] : "(" + c10::Join(", ", names) + ")";
    return "The accepted dtypes of " + heading + " are " + c10::Join(", ", accepted);
}

// Rejects a call that no row allows. An absent tensor agrees with every row.
inline void CheckDtypes(const char *op, DtypeColumns columns, DtypeRows rows)
{
    c10::SmallVector<at::ScalarType, 16> given;
    for (const DtypeColumn &column : columns) {
        given.push_back(column.list.empty() ? column.given : DtypeOfList(op, column.name, column.list));
    }
    const auto agrees = [](at::ScalarType own, at::ScalarType wanted) { return own == kNoDtype || own == wanted; };
    c10::SmallVector<at::ArrayRef<at::ScalarType>, 8> matches;
    for (const auto &row : rows) {
        if (std::equal(given.begin(), given.end(), row.begin(), agrees)) {
            matches.emplace_back(row);
        }
    }
    TORCH_CHECK(!matches.empty(), op, ": no signature has the dtypes ", GivenDtypesText(columns, given), ". ",
        AcceptedDtypesText(columns, rows));

    for (size_t i = 0; i < given.size(); ++i) {
        const DtypeColumn &column = columns.begin()[i];
        if (column.result == nullptr) {
            continue;
        }
        bool isUnique = true;
        for (const auto &row : matches) {
            if (row[i] != kNoDtype) {
                isUnique = isUnique && agrees(*column.result, row[i]);
                *column.result = row[i];
            }
        }
        TORCH_CHECK(isUnique && *column.result != kNoDtype, op, ": the signatures do not determine the dtype of ",
            column.name, " from ", GivenDtypesText(columns, given));
    }
}
