"""Generated inference is compared with what the spec and the op's folder register by hand."""

import re

import pytest
from support.workspace import spec

import opgen

PROJECT = """\
specs: ["*/op_host/*.yaml"]
files: {def: "{spec_dir}/{name}_def.cpp", infershape: "{spec_dir}/{name}_infershape.cpp"}
"""
COPY = "shapes: y = x\n"
FREE_DTYPE = COPY + "signatures: {T: [float16, float32], Y: [int8, int32]}\noutputs: {y: Y}\n"
DATA_DEPENDENT = "shapes: y = [unknown(prod(x))]\n"
DUPLICATE = ["duplicate-inference"]


def write_op(ws, changes):
    ws.write("opgen.yaml", PROJECT)
    return ws.write("scale/op_host/scale.yaml", spec(changes))


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        (COPY, []),
        (COPY + "cpp: {callbacks: {infer_shape: f}}", DUPLICATE),
        (COPY + "cpp: {callbacks: {infer_data_type: f}}", DUPLICATE),
        (COPY + "cpp: {epilogue: IMPL_OP(Scale).InferShape(f);}", DUPLICATE),
        (COPY + "outputs: {y: {follow: x}}", DUPLICATE),
        (COPY + "outputs: {y: {follow: x, follow_type: dtype}}", []),
        (COPY + "outputs: {y: {follow: x}}\nskip: [infershape]", []),
        (COPY + "outputs: {y: {follow: x}}\nallow: [duplicate-inference]", []),
        (COPY + "cpp: {callbacks: {infer_data_type: f}}\ninfer: [shape]", []),
        (COPY + "cpp: {callbacks: {infer_shape: f}}\ninfer: [shape]", DUPLICATE),
        (COPY + "cpp: {callbacks: {infer_shape: f}}\ninfer: [DType]", []),
        (COPY + "outputs: {y: {follow: x}}\ninfer: [dtype]", []),
        (FREE_DTYPE + "infer: [shape]", []),
        (FREE_DTYPE, ["dtype-not-inferred"]),
        (FREE_DTYPE + "cpp: {callbacks: {infer_data_type: f}}", []),
        (DATA_DEPENDENT, ["missing-shape-range"]),
        (DATA_DEPENDENT + "infer: [shape, dtype, range]", []),
        (DATA_DEPENDENT + "infer: [shape, range]\ncpp: {callbacks: {infer_shape_range: f}}", DUPLICATE),
        (DATA_DEPENDENT + "cpp: {callbacks: {infer_shape_range: f}}", []),
    ],
)
def test_every_command_reports_what_is_in_the_spec(ws, changes, expected):
    path = write_op(ws, changes)
    assert [ws.rules(command) for command in ("render", "check", "lint")] == [expected] * 3
    assert [finding.rule for finding in opgen.load(path).warnings] == expected


@pytest.mark.parametrize(
    ("changes", "name", "code", "expected"),
    [
        (COPY, "op_graph/scale_graph_infer.cpp", "IMPL_OP(Scale).InferDataType(f);", DUPLICATE),
        (COPY, "op_graph/a.cpp", "IMPL_OP(Scale).InferOutDataTypeSameWithFirstInput();", DUPLICATE),
        (COPY, "op_host/arch35/a.cc", "IMPL_OP_INFERSHAPE( Scale ) // why;\n  .InferShape(f);", DUPLICATE),
        (COPY, "op_graph/a.cpp", "COMMON_INFER_FUNC_REG(Scale, f);", DUPLICATE),
        (COPY, "op_graph/a.cpp", "IMPL_OP(Scale).Tiling(f); IMPL_OP(ScaleV2).InferShape(f);", []),
        (COPY, "op_graph/a.cpp", '/* IMPL_OP(Scale).InferShape(f); */ f("IMPL_OP(Scale).InferShape(f)");', []),
        (COPY, "op_graph/a.cpp", "#if 0\nIMPL_OP(Scale).InferShape(f);\n#endif", []),
        (COPY, "op_host/tests/a.cpp", "IMPL_OP(Scale).InferShape(f);", []),
        (COPY, "op_host/test_scale.cpp", "IMPL_OP(Scale).InferShape(f);", []),
        (COPY, "op_host/scale_infershape.cpp", "IMPL_OP(Scale).InferShape(f);", []),
        (FREE_DTYPE, "op_graph/a.cpp", "IMPL_OP(Scale).InferDataType(f);", []),
        (DATA_DEPENDENT, "op_graph/a.cpp", "IMPL_OP(Scale).InferShapeRange(f);", []),
        (DATA_DEPENDENT, "op_host/scale_infershape.cpp", "IMPL_OP(Scale).InferShapeRange(f);", ["missing-shape-range"]),
    ],
)
def test_hand_written_files(ws, changes, name, code, expected):
    write_op(ws, changes)
    ws.write(f"scale/{name}", code)
    assert ws.rules("lint") == expected


def test_a_duplicate_is_located_in_both_files(ws):
    path = ws.spec(COPY)
    other = ws.write(
        "generated/op_graph/scale_graph_infer.cpp", "\ufeff// 推导\r\nIMPL_OP(Scale)\r\n\xa0.InferShape(f);"
    )
    [finding] = opgen.lint(path)
    assert (str(finding.location), str(finding.related)) == (f"{other}:3:3", f"{path}:10:9")


@pytest.mark.parametrize("changes", ["infer: [shape]", COPY + "infer: []", COPY + "infer: [shapes]"])
def test_infer_needs_a_rule_and_a_function(ws, changes):
    assert [finding.rule for finding in opgen.lint(ws.spec(changes))] == ["invalid-value"]


def test_the_file_registers_what_infer_lists_also_after_a_change(ws):
    for words, functions in [
        ("shape, dtype, range", ["InferShape", "InferShapeRange", "InferDataType"]),
        ("range", ["InferShapeRange"]),
        ("dtype", ["InferDataType"]),
        ("shape", ["InferShape"]),
    ]:
        path = write_op(ws, f"{COPY}infer: [{words}]")
        ws.run("render")
        assert re.findall(r"\.(Infer\w+)\(", path.with_name("scale_infershape.cpp").read_text("utf-8")) == functions
