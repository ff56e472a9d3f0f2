"""The generated inference uses the positions in the prototype."""

import re

import pytest
from support.workspace import spec

import opgen

FILES = "files:\n  def: '{spec_dir}/{name}_def.cpp'\n  infershape: '{spec_dir}/{name}_infershape.cpp'\n"
GRID = """\
signatures: {T: [float16, float32], U: [int32, int64]}
inputs: {x: T, size: int64, bias: {dtype: T, param_type: optional}}
outputs: {y: T, z: U}
attrs:
  rows: {type: int, default: 2}
  numCols: {type: int, default: 7}
  kind: {type: dtype, default: int32, binds: U}
  unread: {type: int, default: 0}
shapes: |
  y = [rows, numCols, *x]
  z = values(size) if bias is None else bias
"""
PATH = "scale/op_host/scale.yaml"
INPUTS, OUTPUTS, ATTRS = "x size bias", "y z", "rows numCols kind unread"
IN_DEF_ORDER = {"x": 0, "size": 1, "bias": 2, "y": 0, "z": 1, "rows": 0, "numCols": 1, "kind": 2}


@pytest.fixture
def op(ws):
    ws.write("opgen.yaml", f"specs: '*/op_host/*.yaml'\n{FILES}")
    ws.write(PATH, spec(GRID))
    return ws


def prototype(inputs=INPUTS, outputs=OUTPUTS, attrs=ATTRS):
    calls = [f".INPUT({name}, TensorType::ALL())" for name in inputs.split()]
    calls += [f".OUTPUT({name}, TensorType::ALL())" for name in outputs.split()]
    calls += [f".ATTR({name}, Int, 0)" for name in attrs.split()]
    return "\n".join(["REG_OP(Scale)", *calls, ".OP_END_FACTORY_REG(Scale)\n"])


def positions(ws):
    ws.run("render")
    code = " ".join(ws.read("scale/op_host/scale_infershape.cpp").split())
    patterns = {
        "x": r"x = Input\(context->GetRequiredInputShape\((\d)",
        "size": r"InputsDataDependency\(\{(\d)",
        "bias": r"GetOptionalInputShape\((\d)",
        "y": r'OPGEN_SET_DTYPE\((\d), "y", context',
        "z": r'OPGEN_SET_DTYPE\((\d), "z", LookUp',
        "rows": r"rows = ScalarAttribute<int64_t>\(context, (\d)",
        "numCols": r"numCols = ScalarAttribute<int64_t>\(context, (\d)",
        "kind": r"DataTypeAttribute\(context, (\d)",
    }
    found = {name: int(re.search(pattern, code)[1]) for name, pattern in patterns.items()}
    assert f"GetRequiredInputDataType({found['x']})" in code
    assert re.search(r"kInputNames\[\] = \{(.*?)\}", code)[1].split(", ")[found["x"]] == '"x"'
    assert re.search(rf"Write(Output|List)\(context, {found['y']}, (y\)|rows)", code)
    return found


@pytest.mark.parametrize("output", ["", "  proto: '{spec_dir}/../op_graph/{name}_proto.h'\n"])
def test_the_order_in_the_spec(op, output):
    op.write("opgen.yaml", op.read("opgen.yaml") + output)
    attrs = "{extra: {type: int, default: 1}, unread: null, kind: {}, numCols: {}, rows: {}}"
    op.write(PATH, spec(GRID + f"prototype: {{attrs: {attrs}}}"))
    assert positions(op) == IN_DEF_ORDER | {"kind": 1, "numCols": 2, "rows": 3}
    assert opgen.infer_shapes(opgen.load(PATH), {"x": [], "size": [1]})["y"] == [2, 7]


@pytest.mark.parametrize(
    ("parts", "moved"),
    [
        ({}, {}),
        ({"attrs": "extra num_cols rows kind"}, {"rows": 2, "kind": 3}),
        ({"inputs": "extra size x bias"}, {"x": 2, "bias": 3}),
        ({"inputs": "size x"}, {"size": 0, "x": 1}),
        ({"outputs": "z y"}, {"z": 0, "y": 1}),
        ({"inputs": "self size other", "outputs": "out z", "attrs": "height width kind"}, {}),
    ],
)
def test_the_order_in_a_hand_written_prototype(op, parts, moved):
    op.write("scale/op_graph/all_proto.h", prototype(**parts))
    assert positions(op) == IN_DEF_ORDER | moved


def test_the_prototype_at_the_path_of_a_skipped_output(op):
    op.write("opgen.yaml", op.read("opgen.yaml") + "  proto: 'inc/{name}.h'\n")
    op.write(PATH, spec(GRID + "skip: [proto]"))
    op.write("inc/scale.h", prototype(outputs="z y"))
    assert positions(op) == IN_DEF_ORDER | {"z": 0, "y": 1}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (prototype(attrs="numCols kind"), "the attribute 'rows', which the prototype does not have"),
        (prototype(attrs="rows numCols"), "the attribute 'kind', which"),
        (prototype(attrs="kind numCols height"), "the attribute 'rows', which"),
        (prototype().replace("rows, Int", "rows, Float"), "'rows' as int, but the prototype has float"),
        (prototype(inputs="x bias"), "the input 'size', which"),
        (prototype(inputs="size x other"), "the input 'bias', which"),
        (prototype().replace(".ATTR(rows", ".COMMON_ATTRS().ATTR(rows"), "code that opgen cannot read"),
        (prototype(outputs="z"), "the output 'y', which"),
        (prototype(outputs="y z mask"), "does not set the prototype's output 'mask'"),
    ],
)
def test_a_prototype_that_cannot_work_is_refused(op, text, message):
    op.write("scale/op_graph/scale_proto.h", text)
    [finding] = op.findings("render")
    assert (finding["rule"], finding["file"]) == ("invalid-shape-rule", PATH)
    assert message in finding["message"]
    with pytest.raises(opgen.OpgenError, match="invalid-shape-rule"):
        opgen.render(opgen.load(PATH))


def test_an_input_that_limits_a_bound_dtype_must_be_in_the_prototype(op):
    grid = """\
signatures: {"T, U": [[float16, int32], [float32, [int32, int64]]]}
inputs: {x: T, size: int64}
outputs: {z: U}
attrs: {kind: {type: dtype, default: int32, binds: U}}
shapes: z = size
"""
    op.write(PATH, spec(grid))
    op.write("scale/op_graph/scale_proto.h", prototype(inputs="size", outputs="z", attrs="kind"))
    [finding] = op.findings("render")
    assert "the input 'x', which the prototype does not have" in finding["message"]


def test_an_attribute_that_the_spec_leaves_out_of_the_prototype_is_refused(op):
    op.write(PATH, spec(GRID + "prototype: {attrs: {rows: null, extra: {type: int}}}"))
    assert op.rules("render") == ["invalid-shape-rule"]
    assert op.rules("lint") == ["invalid-shape-rule"]
