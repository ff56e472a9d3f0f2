// Write the JSON of the driver's replies.
#pragma once
#include <cstdio>
#include <string>

namespace driver {
inline std::string Json(const std::string& text)
{
    std::string json = "\"";
    for (const unsigned char byte : text) {
        if (byte < ' ' || byte == '"' || byte == '\\') {
            char escape[8];
            snprintf(escape, sizeof escape, "\\u%04x", byte);
            json += escape;
        } else {
            json += static_cast<char>(byte);
        }
    }
    return json + '"';
}

// Each item is JSON already, or a number.
class JsonList {
public:
    void Add(const std::string& json) { items_ += (items_.empty() ? "" : ",") + json; }
    void Add(long long number) { Add(std::to_string(number)); }
    std::string Text() const { return '[' + items_ + ']'; }

private:
    std::string items_;
};

class JsonObject {
public:
    JsonObject& Add(const std::string& key, const std::string& json)
    {
        fields_ += (fields_.empty() ? "" : ",") + Json(key) + ':' + json;
        return *this;
    }
    std::string Text() const { return '{' + fields_ + '}'; }

private:
    std::string fields_;
};
} // namespace driver
