#include "register/op_def_registry.h"

namespace ops {
static const std::vector<ge::DataType> valueTypes = {ge::DT_FLOAT16, ge::DT_FLOAT};

class Scale : public OpDef {
public:
    explicit Scale(const char* name) : OpDef(name)
    {
        this->Input("x").ParamType(REQUIRED).DataType(valueTypes).Format({ge::FORMAT_ND, ge::FORMAT_ND});
        this->Output("y").ParamType(REQUIRED).DataType(valueTypes).Format({ge::FORMAT_ND, ge::FORMAT_ND});
        this->Attr("factor").AttrType(OPTIONAL).Float(2.0);
        for (const char* soc : {"ascend910b", "ascend950"}) {
            this->AICore().AddConfig(soc);
        }
    }
};
OP_ADD(Scale);
} // namespace ops
