"""The other code of a def's file, which plain `import` carries in the spec."""

import subprocess

import pytest
from support.compiler import INCLUDE
from support.workspace import BODY, cpp_def

PROJECT = "specs: ['*.yaml']\nfiles: {def: 'out/{name}_def.cpp'}"
TILING = "AICore().SetTiling(Tile);"


def rendered(ws, code):
    ws.write("opgen.yaml", PROJECT)
    assert ws.rules("import", ws.write("scale.cpp", code)) == []
    ws.run("render")
    return ws.read("out/scale_def.cpp")


def two_ops(before, between=""):
    first = cpp_def(BODY + TILING, before=before)
    return first + cpp_def(BODY + "AICore().SetTiling(TileV2);", before=between).replace("Scale", "ScaleV2")


def test_the_program_does_the_same_before_and_after(ws, compiled):
    ws.write("say.h", "#pragma once\ninline const char* Tag() { return TAG; }\n")
    ws.write("out/say.h", ws.read("say.h"))
    before = """\
        #define TAG "tag"
        #include "say.h"
        #include <cstdio>
        #define NEED(ok, act) do { if (!(ok)) { act; } } while (0)
        int g_count = 3;
        struct Counter { Counter() { ++g_count; } };
        static Counter counter;
        #pragma pack(push, 1)
        struct Packed { char a; int b; };
        #pragma pack(pop)
        static bool operator==(Packed a, Packed b) { return a.b == b.b; }
        static const std::string RAW = R"(a \x20
        b)";
        namespace tables { const std::vector<ge::DataType> TYPES = {ge::DT_INT8, ge::DT_BOOL}; }
        using namespace tables;
        template <bool Back, int Step, typename T> int Tile(void*)
        {
            NEED(Back, return 1);
            return Step + sizeof(T) + (Packed{1, 2} == Packed{2, 2});
        }
    """
    body = BODY + 'Input("w").DataType(TYPES); AICore().SetTiling(Tile<true, 2, float>);'
    text = rendered(ws, cpp_def(body, before=before, after="static Counter late;"))
    assert "TYPES" not in text
    assert "SetTiling(Tile<true, 2, float>)" in text
    main = (
        "if (g_count != 5 || sizeof(Packed) != 5 || RAW.size() != 5 || Tag()[0] != 't') return 1;"
        "return Tile<true, 2, float>(nullptr) - 7;"
    )
    assert compiled("out/scale_def.cpp", main=main) == compiled("scale.cpp", main=main)


@pytest.mark.parametrize(
    ("header", "is_kept"),
    [
        ("inline int Twice(int n) { return 2 * n; }\nconstexpr int ONE = 1;", False),
        ("IMPL_OP_INFERSHAPE(Scale).InferShape(Infer);", True),
        ("int Exported() { return 1; }", True),
        ("struct Registrar { Registrar(); };\nstatic Registrar registrar;", True),
        ('#include "not_found.h"', True),
    ],
)
def test_an_include_is_kept_if_it_may_do_something(ws, header, is_kept):
    ws.write("more.h", header + "\n")
    ws.run("import", ws.write("scale.cpp", cpp_def(BODY, before='#include <cstdint>\n#include "more.h"')))
    assert ("more.h" in ws.read("scale.yaml")) == is_kept
    assert "cstdint" not in ws.read("scale.yaml")


def test_a_macro_still_comes_before_canns_header(ws):
    text = rendered(ws, "#define LOG_LEVEL 3\n" + cpp_def(BODY))
    assert text.index("#define LOG_LEVEL 3") < text.index("register/op_def_registry.h")


def test_two_defs_link_together(ws, compiled):
    before = (
        "static int Round(int n) { return n + 1; }\nint Exported() { return 1; }\n"
        "static int Tile(void*) { return Round(1); }"
    )
    assert "TileV2" not in rendered(ws, two_ops(before, "static int TileV2(void*) { return Round(2); }"))
    ws.write("main.cpp", "int Exported();\nint main() { return Exported() - 1; }")
    units = ["out/scale_def.cpp", "out/scale_v2_def.cpp", "main.cpp"]
    subprocess.run(
        ["g++", "-std=c++17", "-DRECORDER_IS_LINKED", f"-I{INCLUDE}", "-shared", "-fPIC", *units, "-o", "ops.so"],
        check=True,
    )


@pytest.mark.parametrize(
    "shared",
    [
        "int Next() { return 1; }",
        "static int count = 0;\nstatic int Next() { return ++count; }",
        "static int Next() { static int count = 0; return ++count; }",
    ],
)
def test_code_that_cannot_exist_twice_is_refused(ws, shared):
    code = two_ops(shared + "\nint Tile(void*) { return Next(); }", "int TileV2(void*) { return Next(); }")
    [finding] = ws.findings("import", ws.write("scale.cpp", code))
    assert "--region" in finding["hint"]
    assert list(ws.files()) == ["scale.cpp"]


def test_nothing_is_written_if_one_op_of_a_file_is_refused(ws):
    ws.write("scale_v2.yaml", "mine")
    code = two_ops("int Tile(void*);", "int TileV2(void*);")
    assert ws.rules("import", ws.write("scale.cpp", code)) == ["spec-exists"]
    assert sorted(ws.files()) == ["scale.cpp", "scale_v2.yaml"]


def test_line_ends_and_trailing_blanks_make_no_difference(ws):
    code = cpp_def(BODY + TILING, before="// Splits the work.\nstatic int Tile(void*)\n{\n    return 0;\n}")
    clean = rendered(ws, code)
    (ws.root / "scale.yaml").unlink()
    assert rendered(ws, "\ufeff" + code.replace("\n", " \r\n").replace("    ", "\xa0   ")) == clean


def test_a_template_callback_keeps_its_enumerator(ws):
    before = "namespace tiling { enum class Version { V1, V2 }; template <Version> int Tile(void*) { return 0; } }"
    body = BODY + "AICore().SetTiling(tiling::Tile<tiling::Version::V2>);"
    assert "SetTiling(tiling::Tile<tiling::Version::V2>)" in rendered(ws, cpp_def(body, before=before))


def test_a_local_constant_in_a_template_callback_becomes_its_value(ws):
    before = "template <int Step> ge::graphStatus Tile(gert::TilingContext*) { return Step; }"
    body = BODY + "constexpr int step = 2; AICore().SetTiling(Tile<step>);"
    assert "SetTiling(Tile<2>)" in rendered(ws, cpp_def(body, before=before))


def test_code_that_needs_another_ops_class_is_refused(ws):
    code = two_ops("int Tile(void*);", "int TileV2(void*);") + "int Size() { return sizeof(ops::ScaleV2); }"
    [finding] = ws.findings("import", ws.write("scale.cpp", code))
    assert "uses the class ScaleV2" in finding["message"]


@pytest.mark.parametrize(("closing", "rules"), [("DEF_END", []), ("DEF_STOP", ["unsupported-cpp"])])
def test_the_statements_of_a_class_that_macros_make_are_not_carried(ws, closing, rules):
    code = (
        "#define DEF_BEGIN(X) class X : public OpDef { public: explicit X(const char* name) : OpDef(name) {\n"
        f"#define {closing}(X) }} }};\n"
        f"namespace ops {{\nDEF_BEGIN(Scale)\n{BODY}{closing}(Scale)\nOP_ADD(Scale);\n}}\n"
    )
    assert ws.rules("import", ws.write("scale.cpp", code), "-o", ".") == rules
    assert b"cpp:" not in ws.files().get("scale.yaml", b"")
