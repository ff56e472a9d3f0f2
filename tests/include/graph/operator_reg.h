// A stand-in for the macros of a graph prototype. Each prototype prints itself as one line of JSON.
#pragma once
#include <initializer_list>
#include "graph/types.h"
#include "json.h"

namespace ge {
struct TensorType {
    TensorType(std::initializer_list<DataType> dtypes)
    {
        for (DataType dtype : dtypes) {
            words.push_back(Word(dtype));
        }
    }
    static TensorType ALL() { return {}; }
    std::vector<std::string> words;
};

namespace attr {
using Bool = bool;
using Int = int64_t;
using Float = float;
using String = std::string;
using ListBool = std::vector<bool>;
using ListInt = std::vector<int64_t>;
using ListFloat = std::vector<float>;
using ListListInt = std::vector<ListInt>;
} // namespace attr

struct Prototype {
    Prototype& Begin() { return *this; }
    template <typename... T>
    Prototype& Add(const T&... fields)
    {
        items.push_back(json::Of(std::vector<json::Value>{json::Of(fields)...}));
        return *this;
    }
    int End(const char* op) { return std::puts(json::Of({{"op", json::Of(op)}, {"items", json::Of(items)}}).text.c_str()); }
    std::vector<json::Value> items;
};
} // namespace ge

#define REG_OP(op) static const int g_prototype_##op = Prototype().Begin()
#define INPUT(name, type) Add("INPUT", #name, (type).words)
#define OPTIONAL_INPUT(name, type) Add("OPTIONAL_INPUT", #name, (type).words)
#define DYNAMIC_INPUT(name, type) Add("DYNAMIC_INPUT", #name, (type).words)
#define OUTPUT(name, type) Add("OUTPUT", #name, (type).words)
#define DYNAMIC_OUTPUT(name, type) Add("DYNAMIC_OUTPUT", #name, (type).words)
#define REQUIRED_ATTR(name, type) Add("REQUIRED_ATTR", #name, #type)
#define ATTR(name, type, ...) Add("ATTR", #name, #type, attr::type(__VA_ARGS__))
#define OP_END_FACTORY_REG(op) End(#op);
