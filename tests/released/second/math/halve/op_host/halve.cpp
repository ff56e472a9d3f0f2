#include "register/op_def_registry.h"

namespace optiling {
static ge::graphStatus Tiling(gert::TilingContext* context)
{
    context->SetBlockDim(8);
    return ge::GRAPH_SUCCESS;
}
} // namespace optiling

namespace ops {
// opgen:begin Halve
class Halve : public OpDef {
public:
    explicit Halve(const char* name) : OpDef(name)
    {
        this->Input("x").DataType({ge::DT_FLOAT});
        this->Output("y").DataType({ge::DT_FLOAT});
        this->AICore().SetTiling(optiling::Tiling);
        this->AICore().AddConfig("ascend910b");
    }
};
// opgen:end
OP_ADD(Halve);
} // namespace ops
