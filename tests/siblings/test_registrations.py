"""What a C++ file registers."""

import pytest

from opgen.siblings.registrations import registered_in


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("OP_ADD(A, Info);\nOP_ADD\xa0( B );", ["OP_ADD of A", "OP_ADD of B"]),
        ("REG_OP(A).INPUT(x, T).OP_END_FACTORY_REG(A)", ["REG_OP of A"]),
        ("REGISTER_TILING_DATA_CLASS(A, Data)", ["REGISTER_TILING_DATA_CLASS of A"]),
        ("COMMON_INFER_FUNC_REG(A, F);", ["InferShape of A"]),
        ("IMPL_OP(A).Tiling([](C* c) { c->a.Get(); })\n.TilingParse<I>(P);", ["Tiling of A", "TilingParse of A"]),
        ("DEVICE_IMPL_OP_OPTILING(A).Tiling(F);", ["device Tiling of A"]),
        ('IMPL_OP_INFERSHAPE(A).PrivateAttr("pad", ";");', ['PrivateAttr("pad") of A']),
        (
            "const int N = 2;\nIMPL_OP(A).InputsDataDependency({1, N});",
            ["InputsDataDependency of A", "InputsDataDependency(1) of A", "InputsDataDependency(2) of A"],
        ),
        ("class A : public OpDef { A() { AICore().SetTiling(F); } };", ["Tiling of A"]),
        ("void Set(OpDef& op) { op.SetInferShape(F); }\nOP_ADD(A);", ["InferShape of A", "OP_ADD of A"]),
        ("#define ADD(op) \\\n  OP_ADD(op##V2)\nADD(A);", ["OP_ADD of AV2"]),
        ('// OP_ADD(A);\n/* OP_ADD(B); */ auto s = "OP_ADD(C)";', []),
        ("#if 0\n#if X\n#endif\nOP_ADD(A);\n#else\nOP_ADD(B);\n#endif", ["OP_ADD of B"]),
    ],
)
def test_registrations_are_found_in_each_form(code, expected, line_end):
    assert sorted(map(str, registered_in(code.replace("\n", line_end)))) == expected
