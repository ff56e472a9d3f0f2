// A stand-in for the macros of a graph prototype. Each prototype prints itself as one line of JSON.
#pragma once
#include <cctype>
#include <initializer_list>
#include <limits>
#include "graph/types.h"
#include "json.h"

#define EACH_GROUP(X) \
    X(ALL) X(BasicType) X(ComplexDataType) X(FLOAT) X(FloatingDataType) X(IndexNumberType) X(IntegerDataType) \
    X(NumberType) X(OrdinaryType) X(QuantifiedType) X(RealNumberType) X(SignedDataType) X(UnaryDataType) \
    X(UnsignedDataType)

namespace ge {
struct TensorType {
    TensorType(std::initializer_list<DataType> dtypes)
    {
        for (DataType dtype : dtypes) {
            words.push_back(Word(dtype));
        }
    }
    explicit TensorType(const char* group) : words{group} {}
#define GROUP(name) static TensorType name() { return TensorType(#name); }
    EACH_GROUP(GROUP)
#undef GROUP
    std::vector<std::string> words;
};

// Like CANN, this takes a tensor's type as text. It gives the dtypes, groups and symbols in it.
inline std::vector<std::string> TypeWords(const std::string& text)
{
#define DTYPE(enumerator, number, word) {#enumerator, word},
    static const std::map<std::string, std::string> dtypes = {EACH_DTYPE(DTYPE)};
#undef DTYPE
    std::vector<std::string> words;
    std::string word;
    for (char letter : text + " ") {
        if (std::isalnum(letter) || letter == '_') {
            word += letter;
            continue;
        }
        if (!word.empty() && word != "ge" && word != "TensorType") {
            words.push_back(dtypes.count(word) ? dtypes.at(word) : word);
        }
        word.clear();
    }
    return words;
}

namespace attr {
using Bool = bool;
using Int = int64_t;
using Type = int64_t;
using Float = float;
using String = std::string;
using ListBool = std::vector<bool>;
using ListInt = std::vector<int64_t>;
using ListFloat = std::vector<float>;
using ListListInt = std::vector<ListInt>;
} // namespace attr

struct Prototype {
    Prototype& Begin() { return *this; }
    Prototype& Tensor(const char* macro, const char* name, const char* type) { return Add(macro, name, TypeWords(type)); }
    template <typename T>
    Prototype& Attr(const char* name, const char* type, T value)
    {
        return Add("ATTR", name, type, value);
    }
    template <typename... T>
    Prototype& Add(T... fields)
    {
        items.push_back(json::Of(std::vector<json::Value>{json::Of(fields)...}));
        return *this;
    }
    int End(const char* op) { return std::puts(json::Of({{"op", json::Of(op)}, {"items", json::Of(items)}}).text.c_str()); }
    std::vector<json::Value> items;
};
} // namespace ge

#define REG_OP(op) static const int g_prototype_##op = Prototype().Begin()
#define INPUT(name, type) Tensor("INPUT", #name, #type)
#define OPTIONAL_INPUT(name, type) Tensor("OPTIONAL_INPUT", #name, #type)
#define DYNAMIC_INPUT(name, type) Tensor("DYNAMIC_INPUT", #name, #type)
#define OUTPUT(name, type) Tensor("OUTPUT", #name, #type)
#define DYNAMIC_OUTPUT(name, type) Tensor("DYNAMIC_OUTPUT", #name, #type)
#define DATATYPE(name, type) Add("DATATYPE", #name, (type).words)
#define REQUIRED_ATTR(name, type) Add("REQUIRED_ATTR", #name, #type)
#define ATTR(name, type, ...) Attr<attr::type>(#name, #type, __VA_ARGS__)
#define OP_END_FACTORY_REG(op) End(#op);

#ifndef RECORDER_IS_LINKED
#include "register/op_def_registry.h"
#endif
