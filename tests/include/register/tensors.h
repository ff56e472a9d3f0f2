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
    OpParamDef& InitValue(const std::vector<ScalarVar>& values);
    OpParamDef& ValueDepend(Option option, DependScope scope = DependScope::ALL);
    OpParamDef& Follow(const char* input, FollowType type = FollowType::ALL);

    template <typename T>
    OpParamDef& Set(const char* key, const T& value) { return Record(key, json::Of(value)); }
    OpParamDef& Record(const char* key, const json::Value& value);
    template <typename T>
    OpParamDef& List(const char* key, const std::vector<T>& words);
    bool Follows(const std::string& kind) const;
    bool Has(const char* key) const { return settings.count(key); }
    bool Ignores(const std::string& kind) const;

    std::string side, name, leader, toDtype, toInput;
    FollowType followType = FollowType::ALL;
    json::Object settings = {{"param_type", json::Of("required")}};
    std::map<std::string, std::vector<std::string>> lists;
    std::map<std::string, std::string> copies; // a kind, to the input whose crossed column this tensor takes
};

struct Tensors {
    Tensors();
    Tensors(const Tensors&);
    Tensors& operator=(const Tensors&);
    ~Tensors();

    OpParamDef& Input(const char* name) { return Get("inputs", name); }
    OpParamDef& Output(const char* name) { return Get("outputs", name); }

    OpParamDef& Get(const std::string& side, const std::string& name);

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

    void ResolveFollowers();

    void Override(const Tensors& chip);

    void Cross();

    json::Object Recorded() const;

    std::map<std::string, std::deque<OpParamDef>> sides = {{"inputs", {}}, {"outputs", {}}};
};
} // namespace ops
