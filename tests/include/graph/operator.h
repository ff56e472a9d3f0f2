// A stand-in for what a support check sees of an op.
#pragma once
#include <map>
#include <string>
#include "graph/types.h"

namespace ge {
using graphStatus = uint32_t;
constexpr graphStatus GRAPH_SUCCESS = 0;
constexpr graphStatus GRAPH_FAILED = 0xFFFFFFFF;

struct AscendString {
    AscendString(const char* value = "") : text(value) {}
    std::string text;
};

struct Operator {
    template <typename T>
    graphStatus GetAttr(const char* name, T& value) const
    {
        if (!attrs.count(name)) {
            return GRAPH_FAILED;
        }
        value = static_cast<T>(attrs.at(name));
        return GRAPH_SUCCESS;
    }
    std::map<std::string, double> attrs;
};
} // namespace ge
