"""The kind `unit_test`."""

import re

import pytest
from support.workspace import BODY, cpp_def

PROJECT = "files: {unit_test: 'test_{name}.cpp'}\n"
PLAIN = "shapes: y = x\ncases: {rows: {inputs: {x: [2, 3]}}}"
WITH_INFERENCE = "files: {unit_test: 'test_{name}.cpp', infershape: '{name}_infershape.cpp'}\n"
OPTIONAL = "inputs: {x: T, bias: {dtype: T, param_type: optional}}\n"
EXECUTOR = "tests/ut/framework_normal/common/infer_shape_case_executor.cpp"


@pytest.fixture(autouse=True)
def _project(ws):
    ws.write("opgen.yaml", PROJECT)


def rendered(ws, changes, suite="InferShape"):
    """The body of each test, on one line."""
    ws.spec(changes)
    ws.run("render")
    pattern = rf"^TEST\(Scale{suite}Cases, (\w+)\)\n\{{\n(.*?)^\}}"
    found = re.findall(pattern, ws.read("test_scale.cpp"), re.MULTILINE | re.DOTALL)
    return {name: " ".join(body.split()) for name, body in found}


def messages(ws):
    return [finding["message"] for finding in ws.findings("lint") if finding["rule"] == "cases-incomplete"]


def test_each_case_is_a_test(ws):
    tests = rendered(
        ws,
        """
        shapes: |
          [m, n] = x
          y = [n, m]
        cases:
          unknown rows: {inputs: {x: {shape: [-1, 3], dtype: float32}}}
          unknown-rows: {inputs: {x: [-2]}}
          向量: {inputs: {x: [3]}, fails: true}
        """,
    )
    first, second, third = tests.values()
    assert first == (
        'gert::InfershapeContextPara para("Scale", {{{{-1, 3}, {-1, 3}}, ge::DT_FLOAT, ge::FORMAT_ND}}, '
        "{{{{}, {}}, ge::DT_FLOAT, ge::FORMAT_ND}}); ExecuteTestCase(para, ge::GRAPH_SUCCESS, {{3, -1}});"
    )
    assert second.endswith("ge::GRAPH_SUCCESS, {{-1, -1}});")
    assert third.endswith("ExecuteTestCase(para, ge::GRAPH_FAILED);")
    assert all(name.isascii() for name in tests)
    assert messages(ws) == []


def test_only_the_values_that_the_rule_reads_are_constant(ws):
    [body] = rendered(
        ws,
        """
        inputs: {x: T, size: {dtype: int32, value_depend: required}}
        shapes: y = values(size)
        cases: {a: {inputs: {x: {value: [1, 2]}, size: {value: [4, 5]}}}}
        """,
    ).values()
    assert body.startswith("int32_t size_value[] = {4, 5}; gert::")
    assert "ge::DT_INT32, ge::FORMAT_ND, true, size_value}" in body


def test_a_rejected_call_has_the_right_number_of_tensors(ws):
    [body] = rendered(
        ws,
        """
        inputs: {x: T, bias: {dtype: T, param_type: optional}, rest: {dtype: T, param_type: dynamic}}
        outputs: {y: {dtype: T, param_type: dynamic}}
        shapes: |
          assert x[0] > 2
          y = [x] * 3
        cases: {a: {inputs: {x: [2], rest: [[1], [1]]}, fails: true}}
        """,
    ).values()
    assert "inputInstanceNum = {1, 0, 2};" in body
    assert "outputInstanceNum = {3};" in body


def test_attributes_follow_a_hand_written_prototype(ws):
    ws.write("opgen.yaml", PROJECT + "specs: [op_host/*.yaml]\n")
    ws.write(
        "op_graph/scale_proto.h",
        "REG_OP(Scale).INPUT(x, TensorType::ALL()).OUTPUT(y, TensorType::ALL())\n"
        '.ATTR(mode, String, "a").ATTR(extra, Int, 7).ATTR(axes, ListInt, {}).OP_END_FACTORY_REG(Scale)\n',
    )
    attrs = "attrs: {axes: {type: list_int, default: []}, mode: {type: string, default: a}}\n"
    spec = ws.spec(attrs + "cases: {a: {inputs: {x: [2]}, attrs: {axes: [1], mode: 'b\"'}, outputs: {y: [2]}}}")
    ws.write("op_host/scale.yaml", ws.read(spec))
    ws.run("render")
    assert re.findall(r'\{"(\w+)", AnyValue::CreateFrom<(.*)>\((.*?)\)\}', ws.read("test_scale.cpp")) == [
        ("mode", "std::string", r'"b\""'),
        ("extra", "int64_t", "7"),
        ("axes", "std::vector<int64_t>", "{1}"),
    ]


def test_each_combination_of_dtypes_is_a_test_of_the_dtype_inference(ws):
    ws.write("opgen.yaml", WITH_INFERENCE)
    changes = """
        signatures: {T: [float16, float32], U: [int8, int32]}
        inputs: {x: T, bias: {dtype: T, param_type: optional}}
        outputs: {y: {dtype: U, param_type: dynamic}, z: T}
        attrs:
          mode: {type: string, default: a}
          axes: {type: list_int, default: [1]}
          to: {type: dtype, default: int8, binds: U}
          scale: {type: float, default: 1.0}
        shapes: |
          assert rank(x) > 0
          y = [x] * 2
          z = x
        cases:
          a: {inputs: {x: {shape: [2], dtype: float32}}, attrs: {to: int32}}
          same_dtypes: {inputs: {x: {shape: [3], dtype: float32}}, attrs: {to: int32}}
          b: {inputs: {x: [2]}}
          rejected: {inputs: {x: [], bias: []}, fails: true}
        """
    tests = rendered(ws, changes, "InferDataType")
    assert list(tests) == ["scale_a", "scale_b"]
    assert tests["scale_a"] == (
        "gert::OpInferDataTypeContextBuilder builder; builder.IOInstanceNum({1, 0}, {2, 1}); "
        'builder.AppendAttr(ge::AscendString{"a"}); builder.AppendAttr(std::vector<int64_t>{1}); '
        "builder.AppendAttr(int64_t{ge::DT_INT32}); "
        "ExpectScaleDataTypes(builder, {ge::DT_FLOAT}, {ge::DT_INT32, ge::DT_INT32, ge::DT_FLOAT});"
    )


@pytest.mark.parametrize(
    ("changes", "is_tested"), [("", True), ("skip: [infershape]\n", False), ("infer: [shape]\n", False)]
)
def test_only_generated_dtype_inference_is_tested(ws, changes, is_tested):
    ws.write("opgen.yaml", WITH_INFERENCE)
    assert list(rendered(ws, changes + PLAIN)) == ["scale_rows"]
    assert ("infer_datatype" in ws.read("test_scale.cpp")) is is_tested


def test_an_output_that_only_a_chip_declares_has_a_dtype_too(ws):
    ws.write("opgen.yaml", WITH_INFERENCE)
    changes = """
        inputs: {}
        outputs: {}
        aicore: [{socs: [ascend910b], inputs: {x: T}, outputs: {y: T, z: int32}}]
        shapes: y = z = x
        cases: {a: {inputs: {x: [2]}}}
        """
    [body] = rendered(ws, changes, "InferDataType").values()
    assert body.endswith("{ge::DT_FLOAT16}, {ge::DT_FLOAT16, ge::DT_INT32});")


def test_a_case_without_an_output_dtype_is_reported(ws):
    ws.write("opgen.yaml", WITH_INFERENCE)
    changes = "inputs: {x: {dtype: T, param_type: dynamic}}\nshapes: y = [1]\ncases: {a: {inputs: {x: []}}}"
    assert rendered(ws, changes) == {}
    assert "InferDataType rejects it" in messages(ws)[-1]


def test_without_a_rule_the_case_gives_the_shapes(ws):
    tests = rendered(ws, "cases: {a: {inputs: {x: [2]}, outputs: {y: [2, 1]}}, b: {inputs: {x: []}, fails: true}}")
    assert tests["scale_a"].endswith("ge::GRAPH_SUCCESS, {{2, 1}});")
    assert tests["scale_b"].endswith("ge::GRAPH_FAILED);")


def test_a_call_that_only_the_kernel_rejects_passes_inference(ws):
    [body] = rendered(ws, "shapes: y = x\ncases: {a: {inputs: {x: {value: [-1]}}, fails: true}}").values()
    assert body.startswith("// The call is invalid")
    assert body.endswith("ge::GRAPH_SUCCESS, {{1}});")


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ("cases: {a: {inputs: {x: [2]}}}", "the shape of 'y' is not known"),
        ("outputs: {y: T, z: T}\ncases: {a: {inputs: {x: [2]}, outputs: {z: [2]}}}", "the shape of 'y' is not known"),
        ("cases: {a: {inputs: {x: {shape: [2], dtype: int8}}, fails: true}}", "no signature matches it"),
        (
            "outputs: {y: {dtype: T, param_type: dynamic}}\ncases: {a: {inputs: {x: [2]}, fails: true}}",
            "the number of tensors in 'y' is not known",
        ),
        ("shapes: y = [x[1]]\ncases: {a: {inputs: {x: [2]}}}", "the shape rule rejects it"),
        ("shapes: y = x\ncases: {a: {inputs: {x: [2]}, outputs: {y: [3]}}}", "gives 'y' another shape"),
        (
            "inputs: {x: {dtype: T, value_depend: required}}\ncases: {a: {inputs: {x: {value: [1], dtype: float16}}}}",
            "no type for the values of 'x' in float16",
        ),
    ],
)
def test_a_case_that_cannot_be_a_test_is_reported(ws, changes, reason):
    assert rendered(ws, changes) == {}
    [message] = messages(ws)
    assert message.startswith("the case 'a' has no unit test: ")
    assert reason in message


def test_the_limits_of_the_repos_harness_are_reported(ws):
    cases = "shapes: y = x\ncases: {a: {inputs: {x: [2]}}, b: {inputs: {x: [2], bias: [2]}}}"
    ws.write(EXECUTOR, "// compare(GetOutputShape(i));\n")
    assert list(rendered(ws, OPTIONAL + cases)) == ["scale_b"]
    assert sorted(messages(ws)) == [
        "the case 'a' has no unit test: the repo's harness cannot pass an absent tensor or a list of tensors",
        "the unit tests check no output shape, because the repo's harness does not compare them",
    ]
    ws.write(EXECUTOR, "count(para.inputInstanceNum_); compare(GetOutputShape(i));\n")
    assert list(rendered(ws, OPTIONAL + cases)) == ["scale_a", "scale_b"]
    assert messages(ws) == []


def test_the_file_is_written_only_if_it_is_listed(ws):
    ws.write("opgen.yaml", "version: 1\n")
    ws.spec(PLAIN)
    assert "test_scale" not in ws.run("render").stdout


def test_a_hand_written_test_in_huaweis_layout_is_kept(ws):
    (ws.root / "opgen.yaml").unlink()
    ws.write("math/scale/op_host/scale_def.cpp", cpp_def(BODY))
    test = ws.write("math/scale/tests/ut/op_host/test_scale_infershape.cpp", "// by hand\n")
    ws.run("init")
    ws.run("import", "math/scale/op_host/scale_def.cpp")
    ws.run("render", "--force")
    assert ws.read(test) == "// by hand\n"

    spec = "math/scale/op_host/scale.yaml"
    ws.write(spec, f"{ws.read(spec)}{PLAIN}\n")
    assert test.name in ws.run("render", status=None).stderr
    assert ws.read(test) == "// by hand\n"
