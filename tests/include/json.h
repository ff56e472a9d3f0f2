// Just enough JSON for the stand-ins to print what they recorded.
#pragma once
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <map>
#include <string>
#include <vector>

namespace json {
struct Value {
    std::string text;
};
using Object = std::map<std::string, Value>;

inline Value Of(const Value& value) { return value; }
inline Value Of(bool value) { return {value ? "true" : "false"}; }
inline Value Of(int64_t value) { return {std::to_string(value)}; }
inline Value Of(uint64_t value) { return {std::to_string(value)}; }

Value Of(const std::string& value);
inline Value Of(const char* value) { return Of(std::string(value)); }

Value Of(float value);

Value Of(const Object& object);

template <typename T>
Value Of(const std::vector<T>& items)
{
    std::string text;
    for (T item : items) {
        text += (text.empty() ? "" : ",") + Of(item).text;
    }
    return {"[" + text + "]"};
}
} // namespace json
