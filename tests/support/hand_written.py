"""Small hand-written inference files."""


def infershape(body="*y = *x;", op="Scale", dtype=None):
    """`body` sees the first input and output as `x` and `y`. `dtype` is the body of an InferDataType."""
    code = f"""\
#include "register/op_impl_registry.h"
static ge::graphStatus Shape{op}(gert::InferShapeContext* context)
{{
    const gert::Shape* x = context->GetInputShape(0);
    gert::Shape* y = context->GetOutputShape(0);
    {body}
    return ge::GRAPH_SUCCESS;
}}
IMPL_OP_INFERSHAPE({op}).InferShape(Shape{op});
"""
    return code + (infer_dtype(dtype, op) if dtype else "")


def infer_dtype(body, op="Scale"):
    return f"""\
#include "register/op_impl_registry.h"
static ge::graphStatus Dtype{op}(gert::InferDataTypeContext* context)
{{
    {body}
    return ge::GRAPH_SUCCESS;
}}
IMPL_OP({op}).InferDataType(Dtype{op});
"""
