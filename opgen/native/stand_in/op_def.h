// register/op_def_registry.h. A def from msopgen registers inference, and says which inputs it reads the values of.
#pragma once
#include <list>

#include "registry.h"

namespace ops {
enum Option { IGNORE, OPTIONAL, REQUIRED, DYNAMIC, VIRTUAL };
enum class DependScope { ALL, TILING };
enum class FollowType { ALL, DTYPE, FORMAT, SHAPE };
enum class FormatCheckOption { DEFAULT, STRICT };
enum class InitValueType { INIT_VALUE_UINT64_T, INIT_VALUE_DEFAULT };
enum class HcclServerType { AICPU, AICORE, CCU };

class OpParamDef {
public:
    explicit OpParamDef(const char* tensor) : name(tensor) {}
    OpParamDef& ValueDepend(Option, DependScope scope = DependScope::ALL)
    {
        gives_values = scope == DependScope::ALL;
        return *this;
    }
    OpParamDef& DataType(const std::vector<ge::DataType>&) { return *this; }
    OpParamDef& DataTypeList(const std::vector<ge::DataType>&) { return *this; }
    OpParamDef& DataTypeForBinQuery(const std::vector<ge::DataType>&) { return *this; }
    OpParamDef& Format(const std::vector<ge::Format>&) { return *this; }
    OpParamDef& FormatList(const std::vector<ge::Format>&) { return *this; }
    OpParamDef& FormatForBinQuery(const std::vector<ge::Format>&) { return *this; }
    OpParamDef& UnknownShapeFormat(const std::vector<ge::Format>&) { return *this; }
    STAND_IN_IGNORED(OpParamDef, AutoContiguous)
    STAND_IN_IGNORED(OpParamDef, Comment)
    STAND_IN_IGNORED(OpParamDef, Follow)
    STAND_IN_IGNORED(OpParamDef, IgnoreContiguous)
    STAND_IN_IGNORED(OpParamDef, InitValue)
    STAND_IN_IGNORED(OpParamDef, OutputShapeDependOnCompute)
    STAND_IN_IGNORED(OpParamDef, ParamType)
    STAND_IN_IGNORED(OpParamDef, Scalar)
    STAND_IN_IGNORED(OpParamDef, ScalarList)
    STAND_IN_IGNORED(OpParamDef, To)
    STAND_IN_IGNORED(OpParamDef, Version)

    std::string name;
    bool gives_values = false;
};

class OpAttrDef {
public:
    OpAttrDef& ListBool(const std::vector<bool>& = {}) { return *this; }
    OpAttrDef& ListFloat(const std::vector<float>& = {}) { return *this; }
    OpAttrDef& ListInt(const std::vector<int64_t>& = {}) { return *this; }
    OpAttrDef& ListListInt(const std::vector<std::vector<int64_t>>& = {}) { return *this; }
    STAND_IN_IGNORED(OpAttrDef, AttrType)
    STAND_IN_IGNORED(OpAttrDef, Bool)
    STAND_IN_IGNORED(OpAttrDef, Comment)
    STAND_IN_IGNORED(OpAttrDef, Float)
    STAND_IN_IGNORED(OpAttrDef, Int)
    STAND_IN_IGNORED(OpAttrDef, String)
    STAND_IN_IGNORED(OpAttrDef, Version)
};

class OpAICoreConfig {
public:
    explicit OpAICoreConfig(const char* = "") {}
    OpParamDef& Input(const char*) { return tensor_; }
    OpParamDef& Output(const char*) { return tensor_; }
    STAND_IN_IGNORED(OpAICoreConfig, DynamicCompileStaticFlag)
    STAND_IN_IGNORED(OpAICoreConfig, DynamicFormatFlag)
    STAND_IN_IGNORED(OpAICoreConfig, DynamicRankSupportFlag)
    STAND_IN_IGNORED(OpAICoreConfig, DynamicShapeSupportFlag)
    STAND_IN_IGNORED(OpAICoreConfig, ExtendCfgInfo)
    STAND_IN_IGNORED(OpAICoreConfig, NeedCheckSupportFlag)
    STAND_IN_IGNORED(OpAICoreConfig, PrecisionReduceFlag)

private:
    OpParamDef tensor_{""};
};

class OpAICoreDef {
public:
    STAND_IN_IGNORED(OpAICoreDef, AddConfig)
    STAND_IN_IGNORED(OpAICoreDef, LaunchWithZeroEleOutputTensors)
    STAND_IN_IGNORED(OpAICoreDef, SetCheckSupport)
    STAND_IN_IGNORED(OpAICoreDef, SetOpSelectFormat)
    STAND_IN_IGNORED(OpAICoreDef, SetOpSpecInfo)
    STAND_IN_IGNORED(OpAICoreDef, SetOpSupportInfo)
    STAND_IN_IGNORED(OpAICoreDef, SetParamGeneralize)
    STAND_IN_IGNORED(OpAICoreDef, SetTiling)
};

class OpMC2Def {
public:
    OpMC2Def& HcclGroup(const char*) { return *this; }
    OpMC2Def& HcclGroup(std::initializer_list<const char*>) { return *this; }
    STAND_IN_IGNORED(OpMC2Def, HcclServerType)
};

class OpDef {
public:
    explicit OpDef(const char* op) : registration_(op) {}

    OpParamDef& Input(const char* name)
    {
        for (OpParamDef& input : inputs_) {
            if (input.name == name) {
                return input;
            }
        }
        inputs_.emplace_back(name);
        return inputs_.back();
    }

    OpDef& SetInferShape(stand_in::InferShape function)
    {
        registration_.InferShape(function);
        return *this;
    }

    OpDef& SetInferDataType(stand_in::InferDataType function)
    {
        registration_.InferDataType(function);
        return *this;
    }

    OpDef& SetInferShapeRange(stand_in::InferShapeRange function)
    {
        registration_.InferShapeRange(function);
        return *this;
    }

    OpParamDef& Output(const char*) { return output_; }
    OpAttrDef& Attr(const char*) { return attribute_; }
    OpAICoreDef& AICore() { return core_; }
    OpMC2Def& MC2() { return mc2_; }
    STAND_IN_IGNORED(OpDef, Comment)
    STAND_IN_IGNORED(OpDef, EnableFallBack)
    STAND_IN_IGNORED(OpDef, FormatMatchMode)

    // In CANN, the build generates this registration from the def.
    bool RegisterDataDependencies()
    {
        int32_t index = 0;
        for (const OpParamDef& input : inputs_) {
            if (input.gives_values) {
                registration_.InputsDataDependency({index});
            }
            ++index;
        }
        return true;
    }

private:
    gert::OpImplRegisterV2 registration_;
    std::list<OpParamDef> inputs_;
    OpParamDef output_{""};
    OpAttrDef attribute_;
    OpAICoreDef core_;
    OpMC2Def mc2_;
};
} // namespace ops

#define OP_ADD(op, ...) static const bool stand_in_added_##op = op(#op).RegisterDataDependencies()
