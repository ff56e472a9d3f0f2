#include "register/op_def_registry.h"

namespace optiling {
static ge::graphStatus Tiling(gert::TilingContext* context)
{
    context->SetBlockDim(8);
    return ge::GRAPH_SUCCESS;
}
} // namespace optiling

namespace ops {
class Shift : public OpDef {
public:
    explicit Shift(const char* name) : OpDef(name)
    {
        this->Input("x").DataType({ge::DT_FLOAT16, ge::DT_FLOAT});
        this->Output("y").DataType({ge::DT_FLOAT16, ge::DT_FLOAT});
        this->Attr("by").AttrType(REQUIRED).Int(1);
        this->AICore().SetTiling(optiling::Tiling);
        this->AICore().AddConfig("ascend910b");
    }
};
OP_ADD(Shift);
} // namespace ops
