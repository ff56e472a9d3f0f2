"""The specs that `import` writes."""

import json

import pytest
from support.meaning import meaning
from support.workspace import BODY, ROOT, SPEC, columns, cpp_def, spec

from opgen.adopt import importer


def imported(ws, code):
    ws.run("import", ws.write("scale_def.cpp", code), "-o", ".", status=None)
    return ws.read("scale.yaml")


def via_def(ws, changes, base=SPEC):
    """A spec that has been rendered and imported again."""
    ws.write("specs/scale.yaml", spec(changes, base))
    ws.run("render")
    (ws.root / "specs/scale.yaml").unlink()
    return imported(ws, ws.read("generated/op_host/scale_def.cpp"))


def test_arrays_become_variables_and_chips_share_entries(ws):
    tidy = """\
op: Scale
brief: Scales x.

signatures:
  Index: [int32, int64]
  X, XFormat, Y:
    - [int8, ND,         [float16, bfloat16]]
    - [int4, FRACTAL_NZ, float32]
defaults: {auto_contiguous: true}
inputs:
  index: Index
  x: {dtype: X, format: XFormat}
  bias: {dtype: float32, param_type: optional}
outputs:
  y: Y
attrs:
  axis: int
  mode: {type: string, default: "NO"}

aicore:
  - socs: [ascend910b, ascend950]
  - socs: [ascend310p]
    config: {dynamic_format: false, precision_reduce: null, opFile.value: "1.10"}
    signatures: {Index: int32}
    inputs: {bias: float16}
"""
    assert via_def(ws, tidy) == tidy


def test_an_op_for_ai_cpu_alone_names_only_the_lists_that_repeat(ws):
    tidy = """\
op: Scale
brief: Scales x.

signatures:
  T: [float16, float32, int8]
inputs:
  x: T
  axis: [int32, int64]
outputs:
  y: T

aicpu: {user_defined: true}
"""
    assert via_def(ws, tidy, base="") == tidy


def test_tensors_that_are_declared_on_chips_alone(ws):
    body = "".join(
        f'{{ OpAICoreConfig c("{soc}"); c.Input("x").DataType({{ge::{dtype}}});'
        f'c.Output("y").DataType({{ge::DT_BOOL}}); AICore().AddConfig("{soc}", c); }}'
        for soc, dtype in (("mc62", "DT_INT8"), ("kirinx90", "DT_INT4"))
    )
    imported(ws, cpp_def(body))
    registration = ws.show("scale.yaml")
    assert registration["inputs"] == []
    assert columns(registration, "mc62") == {"x": ["int8"], "y": ["bool"]}
    assert columns(registration, "kirinx90") == {"x": ["int4"], "y": ["bool"]}


def test_the_projects_sets_and_header_are_used(ws):
    ws.write("opgen.yaml", "header: Copyright Us.\nsets: {floats: [half, float], a2: [ascend910_93, ascend910b]}")
    text = via_def(ws, "signatures: {T: [int8, float16, float32]}\naicore: [{socs: [ascend910b, mc62, ascend910_93]}]")
    assert "T: [int8, floats]" in text
    assert "socs: [a2, mc62]" in text
    assert "header" not in text


def test_every_setter_survives(ws):
    path = ws.write("specs/scale.yaml", (ROOT / "tests/cases/everything.yaml").read_text())
    expected = meaning(ws.show(path))
    text = via_def(ws, path.read_text())
    assert meaning(ws.show("scale.yaml")) == expected
    assert "comment: {category: math, brief: [One., Two.], see: Add}" in text


def test_the_licence_is_kept_and_lost_comments_are_named(ws):
    code = (
        "/**\n * Copyright (c) Us.\n *\n * Licence: none.\n */\n/*!\n * \\file a.cpp\n * \\brief Scales\n *   x.\n */\n"
    )
    path = ws.write("scale_def.cpp", code + cpp_def(BODY, after="// why\n// indeed\n;/* so */") + "// namespace ops\n")
    [finding] = ws.findings("import", path)
    assert finding["message"] == "2 comments not copied to the spec, on lines 27, 29"
    assert "header: |\n  Copyright (c) Us.\n\n  Licence: none.\nbrief: Scales x.\n" in ws.read("scale.yaml")


def test_tiling_code_is_carried_over_and_compiles(ws, compiled):
    ws.write("scale_tiling.h", "constexpr int BLOCKS = 8;\n")
    before = """\
        #include "scale_tiling.h"
        #define TWICE(n) (2 * (n))
        namespace optiling {
        const int LIMIT = TWICE(BLOCKS);
        // Splits the work.
        static int Tiling(void*) { return LIMIT; }
        }
        static const std::vector<ge::DataType> ONLY_FOR_THE_OP = {ge::DT_INT8, ge::DT_BOOL};
        const std::vector<ge::Format> NEVER_USED(2, ge::FORMAT_ND);
        namespace ge { static int Shape(void*) { return 0; } }
    """
    body = (
        BODY + 'Input("w").DataType(ONLY_FOR_THE_OP); SetInferShape(ge::Shape); AICore().SetTiling(optiling::Tiling);'
    )
    path = ws.write("scale.cpp", cpp_def(body, before=before, after="int Exported() { return 1; }"))
    assert ws.rules("import", path) == []
    text = ws.read("scale.yaml")
    assert "// Splits the work." in text
    assert "ONLY_FOR_THE_OP" not in text and "NEVER_USED" not in text
    ws.write("opgen.yaml", "specs: [scale.yaml]\nfiles: {def: '{name}_def.cpp'}")
    original = meaning(ws.show(path))
    ws.run("render", "--force")
    assert compiled("scale.cpp", main="return Exported() - 1;") == [original]


@pytest.mark.parametrize(
    ("statement", "members", "rule"),
    [
        ("SetInferShape([](void*) { return 0; });", "", "unsupported-cpp"),
        ("SetInferShape(Shape);", "static int Shape(void*) { return 0; }", "unsupported-cpp"),
        (
            'OpAICoreConfig c(""); c.ExtendCfgInfo("undotted", "a"); AICore().AddConfig("mc62", c);',
            "",
            "import-mismatch",
        ),
    ],
)
def test_what_no_spec_can_say_is_refused(ws, statement, members, rule):
    assert ws.rules("import", ws.write("scale_def.cpp", cpp_def(BODY + statement, members=members)))[-1] == rule
    assert list(ws.files()) == ["scale_def.cpp"]


def test_the_proof_catches_a_wrong_spec(ws, monkeypatch):
    monkeypatch.setattr(
        importer, "spec_text", lambda *_, **__: SPEC.replace("float32", "int8") + "defaults: {format: null}"
    )
    [finding] = ws.findings("import", ws.write("scale_def.cpp", cpp_def(BODY)))
    assert (finding["rule"], list(ws.files())) == ("import-mismatch", ["scale_def.cpp"])
    assert "inputs.x.dtype would be ['float16', 'int8']" in finding["message"]


def test_defects_are_kept_and_reported(ws):
    code = cpp_def(BODY + 'Input("w").DataType({ge::DT_INT8}); Attr("a").Int(3);')
    assert ws.rules("import", ws.write("scale_def.cpp", code)) == ["unequal-lengths", "required-default"]
    assert ws.rules("lint", "scale.yaml") == ["unequal-lengths", "required-default"]


def test_a_spec_is_replaced_only_by_force(ws):
    ws.write("scale.yaml", "mine")
    assert imported(ws, cpp_def(BODY)) == "mine"
    ws.run("import", "scale_def.cpp", "--force")
    assert ws.read("scale.yaml").startswith("op: Scale")


def test_a_folder_keeps_its_shape_and_one_bad_file_stops_nothing(ws):
    ws.write("repo/a/op_host/a_def.cpp", cpp_def("Unknown();"))
    ws.write("repo/b/op_host/b_def.cpp", cpp_def(BODY))
    ws.write("repo/c/two.cpp", cpp_def(BODY) + cpp_def(BODY).replace("Scale", "ScaleV2"))
    result = ws.run("import", "repo", "-o", "out", status=1)
    assert result.stdout.split()[1:6:2] == ["out/b/op_host/b.yaml", "out/c/scale.yaml", "out/c/scale_v2.yaml"]
    assert result.stderr.endswith("1 error. 3 specs written, 1 refused.\n")


def test_a_def_that_a_spec_generates_is_skipped(ws):
    ws.spec()
    ws.run("render")
    assert ws.run("import", ".").stderr == "0 specs written, 0 refused, 1 skipped as generated.\n"


MSOPGEN = {
    "op": "AddCustom",
    "language": "cpp",
    "input_desc": [
        {"name": "x", "param_type": "required", "format": ["ND"], "type": ["fp16", "float"]},
        {"name": "index", "param_type": "optional", "format": "NCHW", "type": "IndexNumberType"},
    ],
    "output_desc": [{"name": "z", "format": ["ND", "NHWC"], "type": ["int8"]}],
    "attr": [
        {"name": "eps", "param_type": "optional", "type": "float", "default_value": "1e-5"},
        {"name": "axes", "param_type": "optional", "type": "listInt", "default_value": [1, 2]},
        {"name": "mode", "type": "string", "default_value": ""},
    ],
}


def test_msopgens_json(ws):
    path = ws.write("ops.json", json.dumps([MSOPGEN], indent="\t"))
    ws.run("import", path, status=2)
    ws.run("import", path, "--soc", "ascend910b", "--soc", "ascend310p")
    registration = ws.show("add_custom.yaml")
    assert columns(registration) == {"x": ["float16", "float32"], "index": ["int32", "int64"], "z": ["int8"] * 2}
    assert columns(registration, "ascend310p", "format") == {
        "x": ["ND"] * 2,
        "index": ["NCHW"] * 2,
        "z": ["ND", "NHWC"],
    }
    assert [(a["optional"], a["default"]) for a in registration["attrs"]] == [(True, 1e-5), (True, [1, 2]), (False, "")]


@pytest.mark.parametrize(
    ("right", "wrong", "rule"),
    [
        ('"format"', '"fromat"', "unknown-key"),
        ('"fp16"', '"fp61"', "unknown-dtype"),
        ('"index"', '"x"', "duplicate-key"),
    ],
)
def test_a_slip_in_msopgens_json_drops_nothing(ws, right, wrong, rule):
    path = ws.write("op.json", json.dumps(MSOPGEN, indent=2).replace(right, wrong, 1))
    [finding] = ws.findings("import", path, "--soc", "ascend910b")
    assert (finding["rule"], wrong in finding["source"]) == (rule, True)
