// Each op has one fault, or none. Most have the inputs x and w, and the output y.
#include "register/op_impl_registry.h"

namespace ops {
using Context = gert::InferShapeContext;

static bool HasUnknownRank(const gert::Shape& shape) { return shape.GetDimNum() == 1 && shape.GetDim(0) == -2; }

static ge::graphStatus Copy(Context* context)
{
    *context->GetOutputShape(0) = *context->GetInputShape(0);
    return ge::GRAPH_SUCCESS;
}

static ge::graphStatus Halve(Context* context)
{
    Copy(context);
    gert::Shape& y = *context->GetOutputShape(0);
    if (!HasUnknownRank(y) && y.GetDimNum() > 0) {
        y.SetDim(0, (y.GetDim(0) + 1) / 2);
    }
    return ge::GRAPH_SUCCESS;
}

static ge::graphStatus Matrix(Context* context)
{
    if (context->GetInputShape(0)->GetDimNum() != 2) {
        OP_LOGE(context, "x must be a matrix");
        return ge::GRAPH_FAILED;
    }
    return Copy(context);
}

static ge::graphStatus Fill(Context* context)
{
    const gert::Tensor* sizes = context->GetInputTensor(1);
    gert::Shape& y = *context->GetOutputShape(0);
    y.SetDimNum(0);
    if (sizes->GetShapeSize() > 0) {
        y.AppendDim(sizes->GetData<int64_t>()[0]);
    }
    return ge::GRAPH_SUCCESS;
}

static ge::graphStatus Larger(Context* context)
{
    const gert::Shape& x = *context->GetInputShape(0);
    const gert::Shape& w = *context->GetInputShape(1);
    if (HasUnknownRank(x) || HasUnknownRank(w)) {
        *context->GetOutputShape(0) = gert::Shape({-2});
        return ge::GRAPH_SUCCESS;
    }
    if (x.GetDimNum() != w.GetDimNum()) {
        return ge::GRAPH_FAILED;
    }
    Copy(context);
    for (size_t axis = 0; axis < x.GetDimNum(); ++axis) {
        context->GetOutputShape(0)->SetDim(axis, std::max(x.GetDim(axis), w.GetDim(axis)));
    }
    return ge::GRAPH_SUCCESS;
}

// The inputs must have one shape. It does not check that, and takes what is unknown in x from w.
static ge::graphStatus Merge(Context* context)
{
    const gert::Shape& w = *context->GetInputShape(1);
    Copy(context);
    gert::Shape& y = *context->GetOutputShape(0);
    for (size_t axis = 0; axis < y.GetDimNum() && y.GetDimNum() == w.GetDimNum() && !HasUnknownRank(w); ++axis) {
        if (y.GetDim(axis) == -1) {
            y.SetDim(axis, w.GetDim(axis));
        }
    }
    return ge::GRAPH_SUCCESS;
}

static ge::graphStatus Picky(Context* context)
{
    const gert::Shape& x = *context->GetInputShape(0);
    if (std::string(context->GetAttrs()->GetStr(0)) != "wide") {
        OP_LOGE(context, "bad mode");
        return ge::GRAPH_FAILED;
    }
    if (x.GetDimNum() != 2 || (x.GetDim(1) != 777 && x.GetDim(1) != -1)) {
        OP_LOGE(context, "bad width");
        return ge::GRAPH_FAILED;
    }
    return Copy(context);
}

static ge::graphStatus Columns(Context* context)
{
    const gert::Shape& x = *context->GetInputShape(0);
    const int64_t columns = x.GetDim(1);
    *context->GetOutputShape(0) = gert::Shape({columns, x.GetDim(2)});
    return ge::GRAPH_SUCCESS;
}

static ge::graphStatus ReadsEarly(Context* context)
{
    const gert::Shape& x = *context->GetInputShape(0);
    const int64_t columns = x.GetDim(1);
    *context->GetOutputShape(0) = gert::Shape({HasUnknownRank(x) ? -1 : columns});
    return ge::GRAPH_SUCCESS;
}

static ge::graphStatus NeedsBoth(Context* context)
{
    *context->GetOutputShape(0) = *context->GetOptionalInputShape(1);
    return ge::GRAPH_SUCCESS;
}

static ge::graphStatus Never(Context* context)
{
    OP_LOGE(context, "not ready");
    return ge::GRAPH_FAILED;
}

static ge::graphStatus Nothing(Context*) { return ge::GRAPH_SUCCESS; }
static ge::graphStatus NoDtype(gert::InferDataTypeContext*) { return ge::GRAPH_SUCCESS; }

IMPL_OP_INFERSHAPE(Copy).InferShape(Copy);
IMPL_OP_INFERSHAPE(Halve).InferShape(Halve);
IMPL_OP_INFERSHAPE(Matrix).InferShape(Matrix);
IMPL_OP_INFERSHAPE(Fill).InferShape(Fill).InputsDataDependency({1});
IMPL_OP_INFERSHAPE(Larger).InferShape(Larger);
IMPL_OP_INFERSHAPE(Merge).InferShape(Merge);
IMPL_OP_INFERSHAPE(Picky).InferShape(Picky);
IMPL_OP_INFERSHAPE(Columns).InferShape(Columns);
IMPL_OP_INFERSHAPE(NeedsBoth).InferShape(NeedsBoth);
IMPL_OP_INFERSHAPE(ReadsEarly).InferShape(ReadsEarly);
IMPL_OP_INFERSHAPE(Never).InferShape(Never);
IMPL_OP_INFERSHAPE(Nothing).InferShape(Nothing);
IMPL_OP_INFERSHAPE(NoDtype).InferShape(Copy).InferDataType(NoDtype);
IMPL_OP_INFERSHAPE(OnlyDtype).InferDataType(NoDtype);
} // namespace ops
