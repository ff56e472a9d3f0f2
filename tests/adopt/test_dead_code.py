"""Commented-out C++ stays out of an imported spec, and `import` says where it was."""

import pytest
import yaml
from support.workspace import BODY, cpp_def

from opgen.cpp.notes import code_start

OLD_CONFIG = """\
OpAICoreConfig old;
old.Input("x")
    .DataType({ge::DT_INT8, ge::DT_INT8,
               ge::DT_BF16});  // 旧版本
this->AICore().AddConfig("ascend910", old);"""


@pytest.mark.parametrize(
    "comment",
    [
        OLD_CONFIG,
        'this->AICore().AddConfig("ascend910");',
        "ge::DT_FLOAT4_E2M1,",
        ".AutoContiguous()",
        "Not until the kernel is ready.\nconst int rank = 4;",
        '#include "old.h"',
        "static bool Check(int rank) {\n  return rank > 0;\n}",
        "Some words.\n" * 30 + "Call(1);\n" * 10,
    ],
)
def test_code(comment):
    assert code_start(comment) is not None


@pytest.mark.parametrize(
    "comment",
    [
        "The scale (see the README);",
        "grad = sum(dy * x, axis=0)",
        "default value 1.702;",
        "ge::DT_FLOAT4_E2M1",
        "DT_FLOAT is the usual dtype",
        "未确定大小shape对应format格式;",
        "if it is absent, the scale is 1",
        "The kernel is chosen by\nthis->AICore()\nand by the tiling key.",
    ],
)
def test_prose(comment):
    assert code_start(comment) is None


def commented(code):
    return "".join(f"// {line}\n" for line in code.split("\n"))


@pytest.mark.parametrize("block", [commented(OLD_CONFIG), f"/* {OLD_CONFIG} */\n"])
def test_import_leaves_it_out_and_names_its_lines(ws, block):
    ws.write("scale_def.cpp", cpp_def("// The data.\n" + BODY + block))
    printed = ws.run("import", "scale_def.cpp").output
    assert "5 lines of commented-out code not copied to the spec, on lines 12-16" in printed
    assert [line.partition("# ")[2] for line in ws.read("scale.yaml").split("\n") if "#" in line] == ["The data."]


def test_a_brief_directly_above_it_is_kept(ws):
    ws.write("scale_def.cpp", commented("\\brief Scales x.\n\n" + OLD_CONFIG) + cpp_def(BODY))
    ws.run("import", "scale_def.cpp")
    assert "brief: Scales x.\n" in ws.read("scale.yaml")


def test_a_licence_directly_above_it_is_kept(ws):
    ws.write("scale_def.cpp", commented("Copyright 2024 Example Ltd.\n" + OLD_CONFIG) + cpp_def(BODY))
    ws.run("import", "scale_def.cpp")
    assert "Copyright 2024 Example Ltd." in ws.read("scale.yaml")
    assert "old" not in ws.read("scale.yaml")


def test_it_is_not_carried_with_the_function_below_it(ws):
    function = "// Counts.\nint Count() { return 1; }"
    ws.write("scale_def.cpp", cpp_def(BODY, before=f"int first;\n\n{commented(OLD_CONFIG)}\n{function}"))
    assert "5 lines of commented-out code" in ws.run("import", "scale_def.cpp").output
    assert yaml.safe_load(ws.read("scale.yaml"))["cpp"]["preamble"] == f"int first;\n\n{function}\n"
