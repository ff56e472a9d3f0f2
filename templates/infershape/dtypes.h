// ---- Dtypes. A function gives DT_UNDEFINED if it finds no dtype ----

// The value of an attribute, or -1 if it is missing.
inline int64_t DataTypeNumber(const gert::InferDataTypeContext *context, size_t index)
{
    const int64_t *number = context->GetAttrs() == nullptr ? nullptr : context->GetAttrs()->GetInt(index);
    return number == nullptr ? -1 : *number;
}

inline bool IsUndefinedAttribute(const gert::InferDataTypeContext *context, size_t index)
{
    return DataTypeNumber(context, index) == ge::DT_UNDEFINED;
}

inline ge::DataType DataTypeAttribute(const gert::InferDataTypeContext *context, size_t index)
{
    const int64_t number = DataTypeNumber(context, index);
    return number < 0 || number >= ge::DT_MAX ? ge::DT_UNDEFINED : static_cast<ge::DataType>(number);
}

// The last dtype of the first row that starts with the given ones. DT_UNDEFINED stands for an absent input.
template <size_t kRows, size_t kColumns>
ge::DataType LookUp(const ge::DataType (&table)[kRows][kColumns], std::initializer_list<ge::DataType> given)
{
    for (const auto &row : table) {
        bool matches = true;
        size_t column = 0;
        for (const ge::DataType dtype : given) {
            matches = matches && dtype == row[column];
            ++column;
        }
        if (matches) {
            return row[kColumns - 1];
        }
    }
    return ge::DT_UNDEFINED;
}

// Sets the dtype of each tensor that the output has.
inline bool SetDataType(gert::InferDataTypeContext *context, size_t output, ge::DataType dtype)
{
    const auto *tensors = context->GetIrOutputInstanceInfo(output);
    bool isSet = tensors != nullptr && dtype != ge::DT_UNDEFINED;
    for (size_t i = 0; isSet && i < tensors->GetInstanceNum(); ++i) {
        isSet = context->SetOutputDataType(tensors->GetInstanceStart() + i, dtype) == ge::GRAPH_SUCCESS;
    }
    return isSet;
}

// Sets the dtype of the output with this index and name. If there is no dtype, it rejects the call with the reason.
#define OPGEN_SET_DTYPE(output, name, dtype, reason) \
    do { \
        if (!SetDataType(context, output, dtype)) { \
            return Fail(context, "setting the dtype of " name, reason); \
        } \
    } while (false)
