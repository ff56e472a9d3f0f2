// A recording stand-in for CANN's OpDef API. OP_ADD prints the op's registration as one line of JSON.
#pragma once
#include <algorithm>
#include <set>
#include "register/tensors.h"

namespace ge {
struct AscendString;
struct Operator;
} // namespace ge

#define FUNC_CHECK_SUPPORTED "check_supported"

namespace optiling {
using Check = uint32_t (*)(const ge::Operator&, ge::AscendString&);
inline std::map<std::string, Check> supportChecks;

struct OpCheckFuncHelper {
    OpCheckFuncHelper(const char*, const char* op, Check check) { supportChecks[op] = check; }
};
} // namespace optiling

namespace ops {
enum class FormatCheckOption { DEFAULT, STRICT };
enum class HcclServerType { AICPU, AICORE, CCU };
enum class CommentSection { CATEGORY, BRIEF, CONSTRAINTS, RESTRICTIONS, SEE, THIRDPARTYFWKCOMPAT };

struct OpAttrDef {
    OpAttrDef& AttrType(Option option) { return Set("optional", option == OPTIONAL); }
    OpAttrDef& Bool(bool value = false) { return Typed("bool", value); }
    OpAttrDef& Int(int64_t value = 0) { return Typed("int", value); }
    OpAttrDef& Float(float value = 0) { return Typed("float", value); }
    OpAttrDef& String(const char* value = "") { return Typed("string", value); }
    OpAttrDef& ListBool(std::vector<bool> value = {}) { return Typed("list_bool", value); }
    OpAttrDef& ListInt(std::vector<int64_t> value = {}) { return Typed("list_int", value); }
    OpAttrDef& ListFloat(std::vector<float> value = {}) { return Typed("list_float", value); }
    OpAttrDef& ListListInt(std::vector<std::vector<int64_t>> value = {}) { return Typed("list_list_int", value); }
    OpAttrDef& Version(uint32_t version) { return Set("version", uint64_t{version}); }
    OpAttrDef& Comment(const char* text) { return Set("comment", text); }

    template <typename T>
    OpAttrDef& Typed(const char* type, const T& value) { return Set("type", type).Set("default", value); }
    template <typename T>
    OpAttrDef& Set(const char* key, const T& value) { return Record(key, json::Of(value)); }
    OpAttrDef& Record(const char* key, const json::Value& value);
    json::Object recorded;
};

struct OpAICoreConfig : Tensors {
    OpAICoreConfig() = default;
    OpAICoreConfig(const char*);
    OpAICoreConfig& DynamicCompileStaticFlag(bool on) { return Flag("dynamicCompileStatic.flag", on); }
    OpAICoreConfig& DynamicFormatFlag(bool on) { return Flag("dynamicFormat.flag", on); }
    OpAICoreConfig& DynamicRankSupportFlag(bool on) { return Flag("dynamicRankSupport.flag", on); }
    OpAICoreConfig& DynamicShapeSupportFlag(bool on) { return Flag("dynamicShapeSupport.flag", on); }
    OpAICoreConfig& NeedCheckSupportFlag(bool on) { return Flag("needCheckSupport.flag", on); }
    OpAICoreConfig& PrecisionReduceFlag(bool on) { return Flag("precision_reduce.flag", on); }
    OpAICoreConfig& Flag(const char* key, bool on) { return ExtendCfgInfo(key, on ? "true" : "false"); }
    OpAICoreConfig& ExtendCfgInfo(const char* key, const char* value);
    json::Object config;
};

#define CALLBACK(Owner, Setter, kind) \
    template <typename Function> \
    Owner& Setter(Function*) \
    { \
        callbacks.insert(kind); \
        return *this; \
    }

struct OpAICoreDef {
    CALLBACK(OpAICoreDef, SetTiling, "tiling")
    CALLBACK(OpAICoreDef, SetOpSelectFormat, "op_select_format")
    CALLBACK(OpAICoreDef, SetOpSupportInfo, "op_support_info")
    CALLBACK(OpAICoreDef, SetOpSpecInfo, "op_spec_info")
    CALLBACK(OpAICoreDef, SetParamGeneralize, "param_generalize")
    void SetCheckSupport(optiling::Check function);
    optiling::Check GetCheckSupport() { return check; }
    void LaunchWithZeroEleOutputTensors(bool on) { launchesEmpty = on; }
    void AddConfig(const char* soc);
    void AddConfig(const char* soc, OpAICoreConfig& config);

    std::map<std::string, OpAICoreConfig> chips;
    std::set<std::string> callbacks;
    optiling::Check check = nullptr;
    bool launchesEmpty = false;
};

struct OpCpuDef {
    OpCpuDef(const char* engine, const char* library);
    OpCpuDef& Engine(const char* value) { return ExtendCfgInfo("opInfo.engine", value); }
    OpCpuDef& FlagPartial(bool on) { return ExtendCfgInfo("opInfo.flagPartial", on ? "True" : "False"); }
    OpCpuDef& ComputeCost(const char* value) { return ExtendCfgInfo("opInfo.computeCost", value); }
    OpCpuDef& FlagAsync(bool on) { return ExtendCfgInfo("opInfo.flagAsync", on ? "True" : "False"); }
    OpCpuDef& OpKernelLib(const char* value) { return ExtendCfgInfo("opInfo.opKernelLib", value); }
    OpCpuDef& KernelSo(const char* value) { return ExtendCfgInfo("opInfo.kernelSo", value); }
    OpCpuDef& FunctionName(const char* value) { return ExtendCfgInfo("opInfo.functionName", value); }
    OpCpuDef& UserDefined(bool on) { return ExtendCfgInfo("opInfo.userDefined", on ? "True" : "False"); }
    OpCpuDef& ExtendCfgInfo(const char* key, const char* value);
    json::Object config;
    std::string defaults;
};

struct OpMC2Def {
    void HcclGroup(const char* name) { groups.push_back(name); }
    void HcclGroup(std::vector<const char*> names) { groups.insert(groups.end(), names.begin(), names.end()); }
    void HcclServerType(enum HcclServerType type, const char* soc = "");
    std::vector<std::string> groups;
    json::Object servers;
};

class OpDef {
public:
    explicit OpDef(const char* op);
    ~OpDef();
    OpParamDef& Input(const char* name) { return tensors.Input(name); }
    OpParamDef& Output(const char* name) { return tensors.Output(name); }
    OpAttrDef& Attr(const char* name);
    OpAICoreDef& AICore() { return aicore; }
    OpCpuDef& AICPU();
    OpCpuDef& HostCPU();
    OpMC2Def& MC2() { return mc2; }
    void Comment(CommentSection, const char*) {}
    void EnableFallBack() { recorded["enable_fall_back"] = json::Of(true); }
    void FormatMatchMode(FormatCheckOption mode) { recorded["format_match_mode"] = Pick(mode, {"default", "strict"}); }
    CALLBACK(OpDef, SetInferShape, "infer_shape")
    CALLBACK(OpDef, SetInferShapeRange, "infer_shape_range")
    CALLBACK(OpDef, SetInferDataType, "infer_data_type")

    int Print();

private:
    template <typename T>
    void SetIf(bool isSet, const std::string& key, const T& value)
    {
        if (isSet) {
            recorded[key] = json::Of(value);
        }
    }

    json::Object recorded;
    Tensors tensors;
    std::deque<OpAttrDef> attrs;
    OpAICoreDef aicore;
    OpMC2Def mc2;
    std::set<std::string> callbacks;
    std::map<std::string, OpCpuDef> cpus = {
        {"aicpu", {"DNN_VM_AICPU", "AICPUKernel"}}, {"hostcpu", {"DNN_VM_HOST_CPU", "HOSTCPUKernel"}}};
};
#undef CALLBACK
} // namespace ops

#define OP_ADD(op, ...) static const int g_##op##_added = op(#op).Print()

// The tests compile the larger functions once and link them. Any other program gets them with this header.
#ifndef RECORDER_IS_LINKED
#include "recorder.cpp"
#endif
