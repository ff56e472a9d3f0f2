#include "register/op_def_registry.h"

namespace ops {
class Scale : public OpDef {
public:
    explicit Scale(const char* name) : OpDef(name)
    {
        this->Input("x").DataType({ge::DT_FLOAT16, ge::DT_FLOAT}).Format({ge::FORMAT_ND, ge::FORMAT_ND});
        this->Output("y").DataType({ge::DT_FLOAT16}).Format({ge::FORMAT_ND});
        this->Attr("factor").AttrType(REQUIRED).Float(2.0);
        this->AICore().AddConfig("ascend910b");
    }
};
OP_ADD(Scale);
} // namespace ops
