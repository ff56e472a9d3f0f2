// The tensors of the OpDef stand-in, and what CANN's runtime does with them: follow, override and cross.
// It shares no code with opgen's own resolver, so that each checks the other.
#pragma once
#include <deque>
#include "graph/types.h"
#include "json.h"

namespace ops {
enum Option { IGNORE, OPTIONAL, REQUIRED, DYNAMIC, VIRTUAL };
enum class DependScope { ALL, TILING };
enum class FollowType { ALL, DTYPE, FORMAT, SHAPE };
enum class ScalarType { UINT64, INT64, UINT32, INT32, UINT16, INT16, UINT8, INT8, FLOAT32, FLOAT16 };

template <typename Enum>
json::Value Pick(Enum value, std::vector<const char*> words)
{
    return json::Of(words.at(static_cast<size_t>(value)));
}

inline json::Value Word(Option option) { return Pick(option, {"ignore", "optional", "required", "dynamic", "virtual"}); }

struct ScalarVar {
    template <typename T>
    ScalarVar(ScalarType type, T number)
    {
        auto word = Pick(type, {"uint64", "int64", "uint32", "int32", "uint16", "int16", "uint8", "int8", "float32", "float16"});
        auto value = type >= ScalarType::FLOAT32 ? json::Of(static_cast<float>(number)) : json::Value{std::to_string(number)};
        recorded = json::Of({{"type", word}, {"value", value}});
    }
    json::Value recorded;
};

struct OpParamDef {
    using Dtypes = std::vector<ge::DataType>;
    using Formats = std::vector<ge::Format>;

    OpParamDef& ParamType(Option option) { return Set("param_type", Word(option)); }
    OpParamDef& DataType(Dtypes words) { return List("dtype", words); }
    OpParamDef& DataTypeList(Dtypes words) { return List("dtype_list", words); }
    OpParamDef& DataTypeForBinQuery(Dtypes words) { return List("dtype_for_bin_query", words); }
    OpParamDef& Format(Formats words) { return List("format", words); }
    OpParamDef& FormatList(Formats words) { return List("format_list", words); }
    OpParamDef& FormatForBinQuery(Formats words) { return List("format_for_bin_query", words); }
    OpParamDef& UnknownShapeFormat(Formats words) { return List("unknown_shape_format", words); }
    OpParamDef& AutoContiguous() { return Set("auto_contiguous", true); }
    OpParamDef& IgnoreContiguous() { return Set("ignore_contiguous", true); }
    OpParamDef& Scalar() { return Set("scalar", true); }
    OpParamDef& ScalarList() { return Set("scalar_list", true); }
    OpParamDef& OutputShapeDependOnCompute() { return Set("output_shape_depend_on_compute", true); }
    OpParamDef& To(ge::DataType dtype) { return Set("to", toDtype = ge::Word(dtype)); }
    OpParamDef& To(const char* input) { return Set("to", toInput = input); }
    OpParamDef& Version(uint32_t version) { return Set("version", uint64_t{version}); }
    OpParamDef& Comment(const char* text) { return Set("comment", text); }
    OpParamDef& InitValue(uint64_t value) { return Set("init_value", value); }
    OpParamDef& InitValue(const ScalarVar& value) { return InitValue(std::vector<ScalarVar>{value}); }
    OpParamDef& InitValue(const std::vector<ScalarVar>& values)
    {
        std::vector<json::Value> items;
        for (const auto& value : values) {
            items.push_back(value.recorded);
        }
        return Set("init_value", items);
    }
    OpParamDef& ValueDepend(Option option, DependScope scope = DependScope::ALL)
    {
        return (scope == DependScope::ALL ? *this : Set("depend_scope", "tiling")).Set("value_depend", Word(option));
    }
    OpParamDef& Follow(const char* input, FollowType type = FollowType::ALL)
    {
        followType = type;
        (void)(type == FollowType::ALL ? *this : Set("follow_type", Pick(type, {"all", "dtype", "format", "shape"})));
        return Set("follow", leader = input);
    }

    template <typename T>
    OpParamDef& Set(const char* key, const T& value)
    {
        settings[key] = json::Of(value);
        return *this;
    }
    template <typename T>
    OpParamDef& List(const char* key, const std::vector<T>& words)
    {
        lists[key].clear();
        for (T word : words) {
            lists[key].push_back(ge::Word(word));
        }
        return *this;
    }
    bool Follows(const std::string& kind) const
    {
        auto only = kind == "dtype" ? FollowType::DTYPE : FollowType::FORMAT;
        return !leader.empty() && (followType == FollowType::ALL || followType == only);
    }
    bool Has(const char* key) const { return settings.count(key); }
    bool Ignores(const std::string& kind) const
    {
        return kind == "dtype" ? Has("to") : Has("scalar") || Has("scalar_list") || Has("value_depend");
    }

    std::string side, name, leader, toDtype, toInput;
    FollowType followType = FollowType::ALL;
    json::Object settings = {{"param_type", json::Of("required")}};
    std::map<std::string, std::vector<std::string>> lists;
    std::map<std::string, std::string> copies; // a kind, to the input whose crossed column this tensor takes
};

struct Tensors {
    OpParamDef& Input(const char* name) { return Get("inputs", name); }
    OpParamDef& Output(const char* name) { return Get("outputs", name); }

    OpParamDef& Get(const std::string& side, const std::string& name)
    {
        for (auto& tensor : sides[side]) {
            if (tensor.name == name) {
                return tensor;
            }
        }
        auto& tensor = sides[side].emplace_back();
        tensor.side = side;
        return tensor.Set("name", tensor.name = name);
    }

    template <typename Visit>
    void EachList(Visit visit)
    {
        for (auto& [side, tensors] : sides) {
            for (auto& tensor : tensors) {
                visit(tensor, std::string("dtype"));
                visit(tensor, std::string("format"));
            }
        }
    }

    void ResolveFollowers()
    {
        EachList([&](OpParamDef& tensor, const std::string& kind) {
            if (tensor.Follows(kind)) {
                auto& leader = Get("inputs", tensor.leader);
                tensor.lists[kind] = leader.lists[kind];
                if (!leader.lists[kind + "_list"].empty()) {
                    tensor.copies[kind] = leader.name;
                }
            }
        });
    }

    void Override(const Tensors& chip)
    {
        for (const auto& [side, tensors] : chip.sides) {
            for (OpParamDef tensor : tensors) {
                auto& own = Get(side, tensor.name);
                for (auto key : {"unknown_shape_format", "dtype_for_bin_query", "format_for_bin_query"}) {
                    tensor.lists.emplace(key, own.lists[key]);
                }
                if (own.Has("value_depend")) {
                    tensor.settings.emplace("value_depend", own.settings["value_depend"]);
                }
                tensor.copies = own.copies;
                own = tensor;
            }
        }
    }

    void Cross()
    {
        size_t zipped = 1, crossed = 1;
        EachList([&](OpParamDef& tensor, const std::string& kind) {
            if (!tensor.Ignores(kind)) {
                zipped = std::max(zipped, tensor.lists[kind].size());
                crossed *= std::max<size_t>(1, tensor.lists[kind + "_list"].size());
            }
        });
        size_t stride = crossed;
        EachList([&](OpParamDef& tensor, const std::string& kind) {
            auto words = tensor.lists[kind], list = tensor.lists[kind + "_list"], bin = tensor.lists[kind + "_for_bin_query"];
            if (tensor.Ignores(kind)) {
                words = list = bin = {};
            }
            stride /= std::max<size_t>(1, list.size());
            tensor.lists[kind] = tensor.lists[kind + "_list"] = tensor.lists[kind + "_for_bin_query"] = {};
            for (size_t row = 0; row < zipped * crossed; ++row) {
                size_t at = list.empty() ? row / crossed : row / stride % list.size();
                std::string otherwise = kind == "dtype" ? tensor.toDtype : "ND";
                tensor.lists[kind].push_back(!list.empty() ? list.at(at) : !words.empty() ? words.at(at) : otherwise);
                if (!bin.empty()) {
                    tensor.lists[kind + "_for_bin_query"].push_back(bin.at(at));
                }
            }
        });
        EachList([&](OpParamDef& tensor, const std::string& kind) {
            std::string source = kind == "dtype" && !tensor.toInput.empty() ? tensor.toInput : tensor.copies[kind];
            if (!source.empty()) {
                tensor.lists[kind] = Get("inputs", source).lists[kind];
            }
        });
    }

    json::Object Recorded() const
    {
        json::Object recorded;
        for (const auto& [side, tensors] : sides) {
            std::vector<json::Object> items;
            for (const auto& tensor : tensors) {
                items.push_back(tensor.settings);
                for (const auto& [key, words] : tensor.lists) {
                    if (!words.empty()) {
                        items.back()[key] = json::Of(words);
                    }
                }
            }
            recorded[side] = json::Of(items);
        }
        return recorded;
    }

    std::map<std::string, std::deque<OpParamDef>> sides = {{"inputs", {}}, {"outputs", {}}};
};
} // namespace ops
