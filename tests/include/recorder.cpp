// The larger functions of the stand-ins. They are slow to compile, so the tests compile them once and link to them.
#include "register/op_def_registry.h"

namespace json {
Value Of(const std::string& value)
{
    std::string text = "\"";
    for (unsigned char byte : value) {
        char escape[8];
        std::snprintf(escape, sizeof escape, "\\u%04x", byte);
        text += byte < ' ' || byte == '"' || byte == '\\' ? std::string(escape) : std::string(1, byte);
    }
    return {text + "\""};
}

Value Of(float value)
{
    char text[32];
    std::snprintf(text, sizeof text, std::isfinite(value) ? "%.9e" : "\"%f\"", value);
    return {text};
}

Value Of(const Object& object)
{
    std::string text;
    for (const auto& [key, value] : object) {
        text += (text.empty() ? "" : ",") + Of(key).text + ":" + value.text;
    }
    return {"{" + text + "}"};
}
} // namespace json

namespace ge {
std::string Word(DataType dtype)
{
#define DTYPE(enumerator, number, word) if (dtype == enumerator) return word;
    EACH_DTYPE(DTYPE)
#undef DTYPE
    return "?";
}

std::string Word(Format format)
{
#define FORMAT(word) #word,
    const char* words[] = {EACH_FORMAT(FORMAT)};
#undef FORMAT
    return words[format];
}
} // namespace ge

namespace ops {
OpParamDef& OpParamDef::Record(const char* key, const json::Value& value)
{
    settings[key] = value;
    return *this;
}

template <typename T>
OpParamDef& OpParamDef::List(const char* key, const std::vector<T>& words)
{
    lists[key].clear();
    for (T word : words) {
        lists[key].push_back(ge::Word(word));
    }
    return *this;
}
template OpParamDef& OpParamDef::List(const char*, const Dtypes&);
template OpParamDef& OpParamDef::List(const char*, const Formats&);

OpParamDef& OpParamDef::InitValue(const std::vector<ScalarVar>& values)
{
    std::vector<json::Value> items;
    for (const auto& value : values) {
        items.push_back(value.recorded);
    }
    return Set("init_value", items);
}

OpParamDef& OpParamDef::ValueDepend(Option option, DependScope scope)
{
    return (scope == DependScope::ALL ? *this : Set("depend_scope", "tiling")).Set("value_depend", Word(option));
}

OpParamDef& OpParamDef::Follow(const char* input, FollowType type)
{
    followType = type;
    (void)(type == FollowType::ALL ? *this : Set("follow_type", Pick(type, {"all", "dtype", "format", "shape"})));
    return Set("follow", leader = input);
}

bool OpParamDef::Follows(const std::string& kind) const
{
    auto only = kind == "dtype" ? FollowType::DTYPE : FollowType::FORMAT;
    return !leader.empty() && (followType == FollowType::ALL || followType == only);
}

bool OpParamDef::Ignores(const std::string& kind) const
{
    return kind == "dtype" ? Has("to") : Has("scalar") || Has("scalar_list") || Has("value_depend");
}

Tensors::Tensors() = default;
Tensors::Tensors(const Tensors&) = default;
Tensors& Tensors::operator=(const Tensors&) = default;
Tensors::~Tensors() = default;

OpParamDef& Tensors::Get(const std::string& side, const std::string& name)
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

void Tensors::ResolveFollowers()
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

void Tensors::Override(const Tensors& chip)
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

void Tensors::Cross()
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

json::Object Tensors::Recorded() const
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

OpAttrDef& OpAttrDef::Record(const char* key, const json::Value& value)
{
    recorded[key] = value;
    return *this;
}

OpAICoreConfig::OpAICoreConfig(const char*)
{
    DynamicCompileStaticFlag(true).DynamicFormatFlag(true).DynamicRankSupportFlag(true);
    DynamicShapeSupportFlag(true).NeedCheckSupportFlag(false).PrecisionReduceFlag(true);
}

OpAICoreConfig& OpAICoreConfig::ExtendCfgInfo(const char* key, const char* value)
{
    config[key] = json::Of(value);
    return *this;
}

void OpAICoreDef::AddConfig(const char* soc, OpAICoreConfig& config) { chips[soc] = config; }

void OpAICoreDef::AddConfig(const char* soc) { chips[soc] = OpAICoreConfig(soc); }

void OpAICoreDef::SetCheckSupport(optiling::Check function)
{
    check = function;
    callbacks.insert("check_support");
}

OpCpuDef::OpCpuDef(const char* engine, const char* library)
{
    Engine(engine).FlagPartial(false).ComputeCost("100").FlagAsync(false).OpKernelLib(library);
    KernelSo("libcpu_kernels.so").FunctionName("RunCpuKernel").UserDefined(false);
    defaults = json::Of(config).text;
}

OpCpuDef& OpCpuDef::ExtendCfgInfo(const char* key, const char* value)
{
    config[key] = json::Of(value);
    return *this;
}

void OpMC2Def::HcclServerType(enum HcclServerType type, const char* soc)
{
    servers[soc] = Pick(type, {"aicpu", "aicore", "ccu"});
}

OpCpuDef& OpDef::HostCPU() { return cpus.at("hostcpu"); }

OpCpuDef& OpDef::AICPU() { return cpus.at("aicpu"); }

OpAttrDef& OpDef::Attr(const char* name) { return attrs.emplace_back().Set("name", name).AttrType(REQUIRED).Bool(); }

OpDef::OpDef(const char* op) { recorded["op"] = json::Of(op); }
OpDef::~OpDef() = default;

int OpDef::Print()
{
    recorded.merge(tensors.Recorded());
    std::vector<json::Object> attributes;
    for (const auto& attr : attrs) {
        attributes.push_back(attr.recorded);
    }
    recorded["attrs"] = json::Of(attributes);
    json::Object socs;
    for (const auto& [soc, chip] : aicore.chips) {
        Tensors table = tensors;
        table.ResolveFollowers();
        table.Override(chip);
        table.Cross();
        json::Object entry = table.Recorded();
        entry["config"] = json::Of(chip.config);
        socs[soc] = json::Of(entry);
    }
    recorded["socs"] = json::Of(socs);
    callbacks.merge(aicore.callbacks);
    SetIf(!callbacks.empty(), "callbacks", std::vector<std::string>(callbacks.begin(), callbacks.end()));
    SetIf(!mc2.groups.empty(), "hccl_groups", mc2.groups);
    SetIf(!mc2.servers.empty(), "hccl_server_types", mc2.servers);
    SetIf(aicore.launchesEmpty, "launch_with_zero_ele_output_tensors", true);
    for (const auto& [engine, cpu] : cpus) {
        SetIf(json::Of(cpu.config).text != cpu.defaults, engine, cpu.config);
    }
    return std::puts(json::Of(recorded).text.c_str());
}
} // namespace ops
