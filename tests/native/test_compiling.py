"""Finding the compiler, and compiling files as repositories lay them out."""

import dataclasses
import shutil

import pytest

from opgen.base.build_flags import BuildFlags
from opgen.model.terms import Inference
from opgen.native.answers import Accepted, Rejected
from opgen.native.compiling import compile_file
from opgen.native.headers import find_headers
from opgen.native.session import Session
from opgen.native.toolchain import CompileError, NoCompiler, find_compiler, toolchain
from opgen.shapes.call import Call, TensorCase
from opgen.shapes.interface import Arity, Attribute, DeclaredTensor, Interface, Type

INTERFACE = Interface(
    (DeclaredTensor("x", 0, Arity.REQUIRED), DeclaredTensor("w", 1, Arity.REQUIRED)),
    (DeclaredTensor("y", 0, Arity.REQUIRED),),
    (Attribute("keep_dims", 0, Type.BOOL),),
)

APPENDS = """\
#include "register/op_impl_registry.h"
{include}
static ge::graphStatus Infer(gert::InferShapeContext* context)
{{
    context->GetOutputShape(0)->SetDimNum(0);
    context->GetOutputShape(0)->AppendDim({extent});
    return ge::GRAPH_SUCCESS;
}}
IMPL_OP_INFERSHAPE(Op).InferShape(Infer);
"""

MSOPGEN = """\
#include "op_tiling.h"
#include "register/op_def_registry.h"
namespace optiling {
static ge::graphStatus TilingFunc(gert::TilingContext* context)
{
#if 1
    matmul_tiling::MultiCoreMatmulTiling tiling(*context->GetPlatformInfo());
#endif
    return ge::GRAPH_SUCCESS;
}
}
namespace ge {
static int64_t Twice(int64_t extent) { return 2 * extent; } // 两倍
static graphStatus InferShape(gert::InferShapeContext* context)
{
    const int64_t rows = context->GetInputShape(0)->GetDim(0);
    OP_CHECK_IF(rows == 0, OP_LOGE(context, "x is empty"), return GRAPH_FAILED);
    *context->GetOutputShape(0) = {Twice(rows)};
    return GRAPH_SUCCESS;
}
}
namespace ops {
class Op : public OpDef {
public:
    explicit Op(const char* name) : OpDef(name)
    {
        this->Input("x").ParamType(REQUIRED).DataType({ge::DT_FLOAT}).ValueDepend(OPTIONAL, DependScope::TILING);
        this->Input("w").ParamType(REQUIRED).Format({ge::FORMAT_ND}).ValueDepend(REQUIRED);
        this->Attr("axes").AttrType(OPTIONAL).ListInt({1, 2});
        this->SetInferShape(ge::InferShape);
        this->AICore().SetTiling(optiling::TilingFunc).AddConfig("ascend910b");
    }
};
OP_ADD(Op);
}
"""

TILING_DATA = """\
#include "register/tilingdata_base.h"
namespace optiling {
BEGIN_TILING_DATA_DEF(Data)
TILING_DATA_FIELD_DEF(uint32_t, size);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(Op, Data)
}
"""

HELPERS = """\
#include "op_host/infershape_broadcast_util.h"
#include "op_common/op_host/infershape_reduce_util.h"
IMPL_OP_INFERSHAPE(Broadcast).InferShape(Ops::Base::InferShape4Broadcast);
IMPL_OP_INFERSHAPE(Reduce).InferShape(Ops::Base::InferShape4Reduce).InputsDataDependency({1});

static ge::graphStatus Quirks(gert::InferShapeContext* context)
{
    gert::Shape raised;
    raised.SetDim(3, 7);
    gert::Shape stale = {4, 5, 6};
    stale = {1};
    stale.SetDimNum(3);
    const int64_t rank = raised.GetDimNum();
    *context->GetOutputShape(0) = {rank, stale.GetDim(2), gert::Shape({-1, -1}).GetShapeSize(),
                                   Ops::Base::CeilDiv(-7, 2), Ops::Base::CeilDiv(7, 0), Ops::Base::CeilAlign(7, 4)};
    return ge::GRAPH_SUCCESS;
}
IMPL_OP_INFERSHAPE(Quirks).InferShape(Quirks);
"""


@pytest.fixture(scope="module")
def tools(build_cache):
    with toolchain() as built:
        yield built


@pytest.fixture(scope="module")
def helpers(tools, tmp_path_factory):
    source = write(tmp_path_factory.mktemp("helpers"), {"op.cpp": HELPERS})
    with Session(compile_file(tools, source).executable, source) as session:
        yield session


def write(root, texts):
    """Returns the first file."""
    (root / ".git").mkdir()
    for name, text in texts.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(text.encode())
    return root / next(iter(texts))


def infer(session, op="Op", x=(3,), w=(1,), values=None, keep_dims=False):
    call = Call({"x": TensorCase(x), "w": TensorCase(w, values, dtype="int64")}, {"keep_dims": keep_dims})
    [answer] = session.infer_shapes(op, INTERFACE, [call])
    return answer.outputs["y"][0] if isinstance(answer, Accepted) else answer


def output_of(tools, source):
    with Session(compile_file(tools, source).executable, source) as session:
        return infer(session)


def test_a_missing_compiler_is_explained(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("CXX", raising=False)
    with pytest.raises(NoCompiler, match=r"install g\+\+ or clang\+\+, or set CXX"):
        find_compiler()
    monkeypatch.setenv("CXX", "g++-99 -m64")
    with pytest.raises(NoCompiler, match=r"'g\+\+-99', which was not found"):
        find_compiler()


def test_a_program_that_is_no_compiler_is_explained(monkeypatch):
    monkeypatch.setenv("CXX", shutil.which("false"))
    with pytest.raises(NoCompiler, match=r"does not work as g\+\+ or clang\+\+.*status 1"), toolchain():
        pass


@pytest.mark.parametrize(
    ("include", "extent", "line", "words"),
    [
        ("", "rows", 6, "rows"),
        ('#include "absent.h"', "1", 2, "absent.h"),
        ("int Rows();", "Rows()", 2, "'Rows' is not defined"),
        ("", "Ops::Base::FloorAlign(1.5, 2.0)", 6, "FloorDiv"),
    ],
)
def test_an_error_is_located(tools, tmp_path, include, extent, line, words):
    source = write(tmp_path, {"op.cpp": APPENDS.format(include=include, extent=extent)})
    with pytest.raises(CompileError) as raised:
        compile_file(tools, source)
    assert (raised.value.path, raised.value.line) == (source, line)
    assert words in raised.value.message


def test_a_header_of_the_repository_brings_the_file_beside_it(tools, tmp_path):
    texts = {
        "math/op/op_host/op.cpp": APPENDS.format(include='#include "util/rows.h"', extent="Rows()"),
        "shared/inc/util/rows.h": "int Rows();\n",
        "shared/inc/util/rows.cpp": '#include "rows.h"\nint Rows() { return 12; }\n',
        "math/tests/util/rows.h": "#error a mock\n",
    }
    assert output_of(tools, write(tmp_path, texts)) == (12,)


def test_the_nearest_header_is_taken_unless_a_folder_is_given(tmp_path):
    source = write(tmp_path, {"a/op/op.cpp": '#include "rows.h"\n', "a/inc/rows.h": "", "b/rows.h": ""})
    assert find_headers(source, ()).own == [tmp_path / "a/inc/rows.h"]
    assert find_headers(source, (tmp_path / "b",)).own == [tmp_path / "b/rows.h"]


def test_macros_come_from_the_flags(tools, tmp_path):
    source = write(tmp_path, {"op.cpp": APPENDS.format(include="", extent="ROWS")})
    assert output_of(dataclasses.replace(tools, flags=BuildFlags(defined={"ROWS": "4 + 5"})), source) == (9,)


@pytest.mark.parametrize("saved", [MSOPGEN, "\ufeff" + MSOPGEN.replace("\n", "\r\n")], ids=["clean", "windows"])
def test_a_single_file_compiles_without_its_tiling(tools, tmp_path, saved):
    source = write(tmp_path, {"我的 op/op.cpp": saved, "我的 op/op_tiling.h": TILING_DATA})
    with Session(compile_file(tools, source).executable, source) as session:
        assert session.registrations["Op"].functions == {Inference.SHAPE}
        assert session.registrations["Op"].value_inputs == {1}
        assert infer(session) == (6,)
        assert infer(session, x=(0,)).message == "x is empty"


def test_an_error_in_a_single_file_keeps_its_line(tools, tmp_path):
    source = write(tmp_path, {"op.cpp": MSOPGEN.replace("2 * extent", "two"), "op_tiling.h": TILING_DATA})
    with pytest.raises(CompileError) as raised:
        compile_file(tools, source)
    assert (raised.value.path, raised.value.line) == (source, 13)


def test_shapes_and_arithmetic_have_the_quirks_of_cann(helpers):
    assert infer(helpers, "Quirks") == (3, 6, 1, -3, 7, 8)


@pytest.mark.parametrize(
    ("x", "w", "expected"),
    [((2, 1), (5, 1, 3), (5, 2, 3)), ((-1, -1, 4), (1, 3, -1), (-1, 3, 4)), ((2,), (-2,), (-2,)), ((), (0,), (0,))],
)
def test_broadcast(helpers, x, w, expected):
    assert infer(helpers, "Broadcast", x, w) == expected


def test_broadcast_rejects_other_extents(helpers):
    assert infer(helpers, "Broadcast", (2,), (3,)).message == "[2] and [3] cannot be broadcast"


@pytest.mark.parametrize(
    ("x", "axes", "keep_dims", "expected"),
    [
        ((2, 3, 4), (-1, 0), False, (3,)),
        ((2, 3, 4), (1,), True, (2, 1, 4)),
        ((2, 3), (), False, (2, 3)),
        ((), (9,), False, ()),
        ((2,), (0, 9), False, ()),
    ],
)
def test_reduce(helpers, x, axes, keep_dims, expected):
    assert infer(helpers, "Reduce", x, (len(axes),), axes, keep_dims) == expected


def test_reduce_needs_constant_axes_within_the_rank(helpers):
    assert isinstance(infer(helpers, "Reduce", (2, 3), (1,), (2,)), Rejected)
    assert infer(helpers, "Reduce", (2, 3), (1,)).reason == "uses a null pointer"
