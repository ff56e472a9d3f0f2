// Inference for test_session.py. A comment names each line that a test expects.
#include <cassert>
#include <cstdlib>
#include <iostream>
#include <stdexcept>
#include <vector>

#include <unistd.h>

#include "log/log.h"
#include "register/op_impl_registry.h"

namespace {
int64_t Deeper(int64_t depth) { return Deeper(depth + 1) + 1; } // recursion

ge::graphStatus Misbehave(gert::InferShapeContext* context)
{
    const std::string mode = context->GetAttrs()->GetStr(0);
    const gert::Shape& x = *context->GetInputShape(0);
    gert::Shape& y = *context->GetOutputShape(0);
    std::vector<int64_t> items(2);
    if (mode == "unset") return ge::GRAPH_SUCCESS;
    y = x;
    if (mode == "null") y = *context->GetInputShape(7); // null
    if (mode == "divide") y[0] = x.GetDim(0) / items[0]; // divide
    if (mode == "index") y[0] = items[2]; // index
    if (mode == "assert") assert(mode.empty()); // assert
    if (mode == "throw") throw std::runtime_error("no \"luck\""); // throw
    if (mode == "memory") items.resize(1ULL << 32); // memory
    if (mode == "exit") exit(0); // exit
    if (mode == "_exit") _exit(0);
    if (mode == "recursion") y[0] = Deeper(0);
    if (mode == "values") y[0] = context->GetInputTensor(0)->GetData<int64_t>()[1]; // values
    if (mode == "attribute") y[0] = context->GetAttrs()->GetListInt(1)->GetData()[1]; // attribute
    if (mode == "dimension" || mode == "dimension, then reject") y[0] = x.GetDim(3); // dimension
    if (mode == "loop") for (volatile int spin = 0;; spin = 0) {} // loop
    if (mode == "sleep") sleep(1000);
    if (mode == "wait" && fopen(getenv("PIPE"), "w") != nullptr) sleep(60);
    if (mode == "print") std::cout << "{\"outputs\": []}" << std::endl;
    if (mode == "damage") setenv("DAMAGED", "1", 1);
    if (mode == "victim" && getenv("DAMAGED") != nullptr) abort();
    if (mode == "chip") y[0] = std::string(stand_in::Chip()) == "Ascend910_93" ? 93 : 0;
    if (mode.find("reject") != std::string::npos) {
        OP_LOGE(context->GetNodeName(), "维度 \"%ld\" is\twrong\n", x.GetDim(0)); // reject
        OP_LOGE(context->GetNodeName(), "failed");
        return ge::GRAPH_FAILED;
    }
    return ge::GRAPH_SUCCESS;
}

// The bytes of each input's values, or [-1] if it has none.
ge::graphStatus Bytes(gert::InferShapeContext* context)
{
    for (size_t index = 0; index < context->GetComputeNodeInputNum(); ++index) {
        const gert::Tensor* tensor = context->GetInputTensor(index);
        gert::Shape& y = *context->GetOutputShape(index);
        y = tensor->GetAddr() == nullptr ? gert::Shape({-1}) : gert::Shape();
        for (size_t byte = 0; tensor->GetAddr() != nullptr && byte < tensor->GetSize(); ++byte) {
            y.AppendDim(tensor->GetData<uint8_t>()[byte]);
        }
    }
    return ge::GRAPH_SUCCESS;
}

ge::graphStatus Layout(gert::InferShapeContext* context)
{
    const gert::RuntimeAttrs& attrs = *context->GetAttrs();
    const gert::ContinuousVector& row = *attrs.GetListListInt(3)->Get(1);
    *context->GetOutputShape(0) = *context->GetInputShape(0);
    *context->GetOutputShape(1) = *context->GetDynamicInputShape(1, 1);
    *context->GetOutputShape(2) = gert::Shape({
        context->GetOptionalInputShape(0) == nullptr,
        context->GetRequiredInputDesc(2)->GetOriginFormat(),
        *attrs.GetInt(0),
        attrs.GetInt(1) == nullptr,
        static_cast<int64_t>(*attrs.GetFloat(2) * 4),
        static_cast<const int64_t*>(row.GetData())[row.GetSize() - 1],
        *attrs.GetInt(4),
        *attrs.GetBool(5),
    });
    return ge::GRAPH_SUCCESS;
}

ge::graphStatus FirstDtype(gert::InferDataTypeContext* context)
{
    return context->SetOutputDataType(0, context->GetInputDataType(0));
}

ge::graphStatus FirstRange(gert::InferShapeRangeContext* context)
{
    *context->GetOutputShapeRange(0)->GetMin() = *context->GetInputShapeRange(0)->GetMin();
    *context->GetOutputShapeRange(0)->GetMax() = context->GetInputTensorRange(0)->GetMax()->GetOriginShape();
    return ge::GRAPH_SUCCESS;
}

const bool fails_to_start = getenv("FAIL_TO_START") != nullptr && (abort(), true);
} // namespace

IMPL_OP_INFERSHAPE(Misbehave).InferShape(Misbehave).InputsDataDependency({0});
IMPL_OP_INFERSHAPE(Bytes).InferShape(Bytes).InputsDataDependency({0});
IMPL_OP_INFERSHAPE(First).InferDataType(FirstDtype).InferShapeRange(FirstRange).OutputShapeDependOnCompute({1});
IMPL_OP_INFERSHAPE(Layout).InferShape(Layout).PrivateAttr("hidden", int64_t{42}).PrivateAttr("flag", true);
