// The benchmark's rules as an op's author would write them: direct indices, no helpers and no logging.
#include "register/op_impl_registry.h"

namespace {
bool HasUnknownRank(const gert::Shape& shape)
{
    return shape.GetDimNum() == 1 && shape.GetDim(0) == -2;
}

ge::graphStatus SetUnknownRank(gert::Shape& shape)
{
    shape.SetDimNum(0);
    shape.AppendDim(-2);
    return ge::GRAPH_SUCCESS;
}

ge::graphStatus Copy(gert::InferShapeContext* context)
{
    const gert::Shape* x = context->GetInputShape(0);
    gert::Shape* y = context->GetOutputShape(0);
    if (x == nullptr || y == nullptr) {
        return ge::GRAPH_FAILED;
    }
    *y = *x;
    return ge::GRAPH_SUCCESS;
}

ge::graphStatus Broadcast(gert::InferShapeContext* context)
{
    const gert::Shape* x = context->GetInputShape(0);
    const gert::Shape* w = context->GetInputShape(1);
    gert::Shape* y = context->GetOutputShape(0);
    if (x == nullptr || w == nullptr || y == nullptr) {
        return ge::GRAPH_FAILED;
    }
    if (HasUnknownRank(*x) || HasUnknownRank(*w)) {
        return SetUnknownRank(*y);
    }
    const size_t rank = x->GetDimNum() > w->GetDimNum() ? x->GetDimNum() : w->GetDimNum();
    y->SetDimNum(rank);
    for (size_t i = 1; i <= rank; ++i) {
        const int64_t left = i <= x->GetDimNum() ? x->GetDim(x->GetDimNum() - i) : 1;
        const int64_t right = i <= w->GetDimNum() ? w->GetDim(w->GetDimNum() - i) : 1;
        if (right == 1 || left == right) {
            (*y)[rank - i] = left;
        } else if (left == 1 || left == -1) {
            (*y)[rank - i] = right;
        } else if (right == -1) {
            (*y)[rank - i] = left;
        } else {
            return ge::GRAPH_FAILED;
        }
    }
    return ge::GRAPH_SUCCESS;
}

ge::graphStatus Reduction(gert::InferShapeContext* context)
{
    const gert::Shape* x = context->GetInputShape(0);
    gert::Shape* y = context->GetOutputShape(0);
    const gert::RuntimeAttrs* attributes = context->GetAttrs();
    if (x == nullptr || y == nullptr || attributes == nullptr) {
        return ge::GRAPH_FAILED;
    }
    const auto* axes = attributes->GetAttrPointer<gert::ContinuousVector>(0);
    const bool* keep = attributes->GetAttrPointer<bool>(1);
    if (axes == nullptr || keep == nullptr) {
        return ge::GRAPH_FAILED;
    }
    if (HasUnknownRank(*x)) {
        return SetUnknownRank(*y);
    }
    const int64_t rank = static_cast<int64_t>(x->GetDimNum());
    bool isReduced[25] = {};
    for (size_t i = 0; i < axes->GetSize(); ++i) {
        const int64_t axis = static_cast<const int64_t*>(axes->GetData())[i];
        if (axis < -rank || axis >= rank) {
            return ge::GRAPH_FAILED;
        }
        isReduced[axis < 0 ? axis + rank : axis] = true;
    }
    y->SetDimNum(0);
    for (size_t axis = 0; axis < x->GetDimNum(); ++axis) {
        if (!isReduced[axis]) {
            y->AppendDim(x->GetDim(axis));
        } else if (*keep) {
            y->AppendDim(1);
        }
    }
    return ge::GRAPH_SUCCESS;
}

ge::graphStatus Matmul(gert::InferShapeContext* context)
{
    const gert::Shape* x = context->GetInputShape(0);
    const gert::Shape* w = context->GetInputShape(1);
    gert::Shape* y = context->GetOutputShape(0);
    if (x == nullptr || w == nullptr || y == nullptr) {
        return ge::GRAPH_FAILED;
    }
    if (HasUnknownRank(*x)) {
        return SetUnknownRank(*y);
    }
    const size_t rank = x->GetDimNum();
    const bool isWeightKnown = !HasUnknownRank(*w);
    if (rank < 2 || (isWeightKnown && w->GetDimNum() != 2)) {
        return ge::GRAPH_FAILED;
    }
    const int64_t inner = x->GetDim(rank - 1);
    if (isWeightKnown && inner != w->GetDim(0) && inner != -1 && w->GetDim(0) != -1) {
        return ge::GRAPH_FAILED;
    }
    *y = *x;
    (*y)[rank - 1] = isWeightKnown ? w->GetDim(1) : -1;
    return ge::GRAPH_SUCCESS;
}
} // namespace

IMPL_OP_INFERSHAPE(CopyByHand).InferShape(Copy);
IMPL_OP_INFERSHAPE(BroadcastByHand).InferShape(Broadcast);
IMPL_OP_INFERSHAPE(ReductionByHand).InferShape(Reduction);
IMPL_OP_INFERSHAPE(MatmulByHand).InferShape(Matmul);
