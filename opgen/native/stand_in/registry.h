// IMPL_OP and IMPL_OP_INFERSHAPE. As in CANN, the registrations of one op merge, and the last one wins.
#pragma once
#include <map>
#include <set>

#include "contexts.h"

// A method of a builder that means nothing to inference.
#define STAND_IN_IGNORED(Builder, Method) \
    Builder& Method(std::initializer_list<int32_t>, std::initializer_list<int32_t> = {}) { return *this; } \
    template <typename = void, typename... Arguments> \
    Builder& Method(const Arguments&...) { return *this; }

namespace stand_in {
using InferShape = ge::graphStatus (*)(gert::InferShapeContext*);
using InferDataType = ge::graphStatus (*)(gert::InferDataTypeContext*);
using InferShapeRange = ge::graphStatus (*)(gert::InferShapeRangeContext*);

struct PrivateAttribute {
    std::string name;
    std::string kind; // int, float, bool, string, ints or floats; empty if it has no default
    std::vector<int64_t> ints;
    std::vector<float> floats;
    std::string text;
};

struct Registration {
    InferShape infer_shape = nullptr;
    InferDataType infer_dtype = nullptr;
    InferShapeRange infer_range = nullptr;
    std::set<int32_t> data_dependencies;
    std::set<int32_t> computed_outputs;
    std::vector<PrivateAttribute> private_attributes;
};

std::map<std::string, Registration>& Registrations();
} // namespace stand_in

namespace gert {
enum TilingPlacement { TILING_ON_HOST, TILING_ON_AICPU };

class OpImplRegisterV2 {
public:
    using InferShapeKernelFunc = stand_in::InferShape;
    using InferDataTypeKernelFunc = stand_in::InferDataType;
    using InferShapeRangeKernelFunc = stand_in::InferShapeRange;

    explicit OpImplRegisterV2(const char* op);
    OpImplRegisterV2& InferShape(InferShapeKernelFunc function);
    OpImplRegisterV2& InferDataType(InferDataTypeKernelFunc function);
    OpImplRegisterV2& InferShapeRange(InferShapeRangeKernelFunc function);
    OpImplRegisterV2& InferOutDataTypeSameWithFirstInput();
    OpImplRegisterV2& InputsDataDependency(std::initializer_list<int32_t> ir_indices);
    OpImplRegisterV2& OutputShapeDependOnCompute(std::initializer_list<int32_t> ir_indices);

    OpImplRegisterV2& PrivateAttr(const char* name);
    OpImplRegisterV2& PrivateAttr(const char* name, int64_t value);
    OpImplRegisterV2& PrivateAttr(const char* name, float value);
    OpImplRegisterV2& PrivateAttr(const char* name, bool value);
    OpImplRegisterV2& PrivateAttr(const char* name, const char* value);
    OpImplRegisterV2& PrivateAttr(const char* name, const std::vector<int64_t>& value);
    OpImplRegisterV2& PrivateAttr(const char* name, const std::vector<float>& value);

    STAND_IN_IGNORED(OpImplRegisterV2, HostInputs)
    STAND_IN_IGNORED(OpImplRegisterV2, InferFormat)
    STAND_IN_IGNORED(OpImplRegisterV2, NullableOutputs)
    STAND_IN_IGNORED(OpImplRegisterV2, OpExecuteFunc)
    STAND_IN_IGNORED(OpImplRegisterV2, Tiling)
    STAND_IN_IGNORED(OpImplRegisterV2, TilingInputsDataDependency)
    STAND_IN_IGNORED(OpImplRegisterV2, TilingParse)

private:
    OpImplRegisterV2& Add(const stand_in::PrivateAttribute& attribute);
    stand_in::Registration* registration_;
};
} // namespace gert

#define STAND_IN_PASTE(first, second) first##second
#define STAND_IN_NUMBERED(name, number) STAND_IN_PASTE(name, number)
#define IMPL_OP(op) \
    static gert::OpImplRegisterV2 STAND_IN_NUMBERED(stand_in_registration_, __COUNTER__) __attribute__((unused)) = \
        gert::OpImplRegisterV2(#op)
#define IMPL_OP_INFERSHAPE(op) gert::OpImplRegisterV2 op_impl_register_infershape_##op = gert::OpImplRegisterV2(#op)
#define IMPL_OP_OPTILING(op) IMPL_OP(op)
