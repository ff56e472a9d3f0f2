"""An op against the prototype and the kernel lists that are kept by hand beside it."""

import json

import pytest
from support.workspace import ALL_KINDS, BODY, cpp_def, spec

SPEC = spec("""
    inputs: {x: T, bias: {dtype: T, param_type: optional}}
    outputs: {y: {dtype: T, param_type: optional}}
    attrs: {eps: {type: float, default: 1e-8}, to: {type: dtype, default: int32}, axes: list_int}
""")
PROTO = """\
namespace ge {
/** .INPUT(in_a_comment, TensorType({DT_BOOL})) */
REG_OP(Other).INPUT(z, TensorType({DT_BOOL})).OP_END_FACTORY_REG(Other)
REG_OP(Scale)
    .INPUT(x, TensorType({DT_FLOAT16, DT_FLOAT, DT_DOUBLE}))
    .OPTIONAL_INPUT(bias, "T")
    .OUTPUT(y, TensorType::RealNumberType())
    .DATATYPE(T, TensorType({DT_FLOAT, ge::DT_FLOAT16}))
    .ATTR(eps, Float, 0.00000001f)
    .ATTR(to, Type, DT_INT32)
    .REQUIRED_ATTR(axes, ListInt)
    .OP_END_FACTORY_REG(Scale)
}
"""
KERNELS = "scale/op_host/config/ascend910b/scale_binary.json"


def kernels(*dtypes, **keys):
    def tensor(name, dtype, kind):
        return {"name": name, "dtype": dtype, "format": "ND", "paramType": kind, **keys}

    entries = [
        {
            "bin_filename": f"Scale_{dtype}",
            "inputs": [
                tensor("x", dtype, "required"),
                None if dtype == "float16" else tensor("bias", dtype, "optional"),
            ],
            "outputs": [[tensor("y", dtype, "optional")]],
        }
        for dtype in dtypes
    ]
    return json.dumps({"op_type": "Scale", "op_list": entries}, indent=1)


@pytest.fixture
def op(ws):
    ws.write("scale/op_graph/scale_proto.h", PROTO)
    ws.write(KERNELS, kernels("float16", "float32"))
    return ws.write("scale/op_host/scale.yaml", SPEC)


def test_siblings_that_agree_or_are_merely_wider(ws, op):
    assert ws.rules("lint", op) == []


@pytest.mark.parametrize(
    ("right", "wrong", "rule", "says", "here"),
    [
        (".INPUT(x,", ".INPUT(data,", "proto-names", "have x here, but data", "x: T"),
        (".OPTIONAL_INPUT(bias", ".INPUT(bias", "proto-optionality", "optional here, but required", "optional"),
        ("DT_FLOAT16, DT_FLOAT,", "DT_FLOAT,", "proto-dtypes", "is missing float16 for input 'x'", "T"),
        ("RealNumberType", "IntegerDataType", "proto-dtypes", "is missing float16, float32 for output 'y'", "T"),
        ("0.00000001f", "0.1", "proto-default", "1e-08 here, but 0.1", "1e-8"),
        ("Type, DT_INT32", "Int, DT_INT64", "proto-default", "3 here, but 9", "int32"),
        ("axes, ListInt", "axes, Int", "proto-attr-type", "list_int here, but int", "axes"),
    ],
)
def test_a_prototype_that_disagrees(ws, op, right, wrong, rule, says, here):
    ws.write("scale/op_graph/scale_proto.h", PROTO.replace(right, wrong))
    [finding] = ws.findings("lint", op)
    assert (finding["rule"], finding["severity"]) == (rule, "warning")
    assert says in finding["message"]
    assert finding["source"][finding["column"] - 1 :].startswith(here)
    assert wrong in finding["related"]["source"]


def test_attributes_in_another_order(ws, op):
    lines = PROTO.split("\n")
    lines[8], lines[9] = lines[9], lines[8]
    ws.write("scale/op_graph/scale_proto.h", "\n".join(lines))
    assert "are eps, to, axes here, but to, eps, axes in" in ws.findings("lint", op)[0]["message"]


@pytest.mark.parametrize(
    ("text", "rules"),
    [
        (kernels("float16"), ["kernel-list-missing"]),
        (kernels("float16", "float32", "int8"), ["kernel-list-extra"]),
        (kernels("int16", "int32", dtype_match_mode="DtypeByte"), []),
        (kernels("float16", "float32", format="NHWC"), ["kernel-list-missing"]),
        (kernels("float16", "float32", format="NHWC", format_match_mode="FormatAgnostic"), []),
        (kernels("float16", "float32").replace('"x"', '"data"'), ["kernel-list-names"]),
        (kernels("float16", "float32").replace("required", "dynamic"), ["kernel-list-optionality"]),
        (kernels("int8").replace('"Scale"', '"Other"'), ["kernel-list-op-type"]),
        ("{", ["unreadable-sibling"]),
        ('{"op_type": "Scale", "op_list": [1]}', ["unreadable-sibling"]),
    ],
    ids=range(10),
)
def test_kernel_lists(ws, op, text, rules):
    ws.write(KERNELS, text)
    assert ws.rules("lint", op) == rules


@pytest.mark.parametrize(("soc", "folder"), [("ascend950", "ascend910_95"), ("ascend910_95", "ascend950")])
def test_a_kernel_list_under_the_chips_other_name_is_compared(ws, soc, folder):
    path = ws.write("scale/op_host/scale.yaml", SPEC.replace("ascend910b", soc))
    ws.write(KERNELS.replace("ascend910b", folder), kernels("float16"))
    assert ws.rules("lint", path) == ["kernel-list-missing"]


def test_an_extra_kernel_is_pointed_at(ws, op):
    ws.write(KERNELS, kernels("float16", "int8", "float32"))
    assert "Scale_int8" in ws.findings("lint", op)[0]["related"]["source"]


def test_a_bin_query_list_sends_signatures_to_another_kernel(ws, op):
    ws.write(op, SPEC + "defaults: {dtype_for_bin_query: float32}")
    ws.write(KERNELS, kernels("float32"))
    assert ws.rules("lint", op) == []


def test_a_def_is_compared_too_and_from_its_own_folder(ws, op, monkeypatch):
    ws.write("scale/op_host/scale_def.cpp", cpp_def(BODY))
    monkeypatch.chdir("scale/op_host")
    related = {finding["related"]["file"] for finding in ws.findings("lint", "scale_def.cpp")}
    assert related == {"../op_graph/scale_proto.h", "../op_host/config/ascend910b/scale_binary.json"}


def test_allow_silences_drift_and_render_never_looks(ws, op):
    ws.write(KERNELS, kernels("float16"))
    assert ws.rules("render", op) == []
    ws.write(op, SPEC + "allow: [kernel-list-missing]")
    assert ws.rules("lint", op) == []


def test_a_generated_prototype_is_left_to_check(ws):
    ws.write("opgen.yaml", ALL_KINDS)
    ws.spec("attrs: {n: {type: int, optional: true, implied_default: 1}}")
    ws.run("render")
    assert ws.rules("lint", "generated") == []


def messages(ws, path):
    return [(finding["rule"], finding["message"]) for finding in ws.findings("lint", path)]


def edited(text, change):
    data = json.loads(text)
    for kernel in data["op_list"]:
        change(kernel)
    return json.dumps(data)


def test_tensors_that_lack_the_same_dtypes_share_a_finding(ws, op):
    narrow = PROTO.replace("DT_FLOAT16, DT_FLOAT,", "DT_FLOAT,").replace(", ge::DT_FLOAT16", "")
    ws.write("scale/op_graph/scale_proto.h", narrow)
    assert messages(ws, op) == [("proto-dtypes", "the prototype is missing float16 for input 'x', input 'bias'")]


def test_an_input_that_became_an_output_is_one_finding(ws, op):
    ws.write("scale/op_graph/scale_proto.h", PROTO.replace(".OPTIONAL_INPUT(bias", ".OUTPUT(bias"))
    message = "the prototype is missing the input bias; only the prototype has the output bias"
    assert messages(ws, op) == [("proto-names", message)]


def test_chips_with_the_same_mismatch_share_a_finding(ws, op):
    ws.write(op, SPEC.replace("ascend910b", "ascend910b, ascend950, ascend310p"))
    ws.write(KERNELS, kernels("float16"))
    ws.write(KERNELS.replace("ascend910b", "ascend950"), kernels("float16"))
    ws.write(KERNELS.replace("ascend910b", "ascend310p"), kernels("float16", "float32"))
    assert messages(ws, op) == [("kernel-list-missing", "no kernel has float32 for input 'x' (ascend910b, ascend950)")]


def test_an_unsupported_format_is_named_even_if_it_is_nd(ws):
    path = ws.write("scale/op_host/scale.yaml", spec("inputs: {x: {dtype: T, format: NCHW}}"))
    entries = [
        {"inputs": [{"dtype": dtype, "format": format_}], "outputs": [{"dtype": dtype}]}
        for dtype in ("float16", "float32")
        for format_ in ("NCHW", "ND")
    ]
    ws.write(KERNELS, json.dumps({"op_type": "Scale", "op_list": entries}))
    assert messages(ws, path) == [
        ("kernel-list-extra", "only the kernel list has format ND for input 'x' (ascend910b)")
    ]


def test_missing_and_extra_kernels_with_separate_causes(ws, op):
    data = json.loads(kernels("float16", "float16"))
    data["op_list"][1]["outputs"][0][0]["format"] = "FRACTAL_NZ"
    ws.write(KERNELS, json.dumps(data))
    assert dict(messages(ws, op)) == {
        "kernel-list-missing": "no kernel has float32 for input 'x' (ascend910b)",
        "kernel-list-extra": "only the kernel list has format FRACTAL_NZ for output 'y' (ascend910b)",
    }


def test_swapped_tensors_are_not_also_wrong_signatures(ws):
    path = ws.write("scale/op_host/scale.yaml", spec("inputs: {x: T, n: int32}"))
    inputs = [{"name": "n", "dtype": "int32"}, {"name": "x", "dtype": "float16"}]
    kernel = {"inputs": inputs, "outputs": [{"dtype": "float16"}]}
    ws.write(KERNELS, json.dumps({"op_type": "Scale", "op_list": [kernel]}))
    assert ws.rules("lint", path) == ["kernel-list-names"]


@pytest.mark.parametrize(
    ("attrs", "says"),
    [
        ({"eps": "float32", "to": "int64", "axes": "listInt"}, None),
        ({"eps": "float", "to": "a new type", "axes": "list_int"}, "the unknown type 'a new type'"),
        ({}, "is missing the attributes eps, to, axes"),
        ({"to": "int", "eps": "float", "axes": "list_int"}, "are eps, to, axes here, but to, eps, axes"),
        ({"eps": "int", "to": "int", "axes": "list_int"}, "'eps' has the type float here, but int"),
    ],
)
def test_attributes_of_kernels(ws, op, attrs, says):
    listed = [{"name": name, "dtype": dtype} for name, dtype in attrs.items()]
    ws.write(KERNELS, edited(kernels("float16", "float32"), lambda kernel: kernel.update(attrs=listed)))
    found = [(rule, says in message) for rule, message in messages(ws, op)]
    assert found == ([("kernel-list-attrs", True)] if says else [])


@pytest.mark.parametrize(
    ("path", "op_type", "rules"),
    [
        ("scale/op_host/config/ascend910b/scale.json", "Scale", ["kernel-list-file-name"]),
        ("scale/op_host/config/ascend910b/scal_binary.json", "Scale", ["kernel-list-file-name"]),
        ("scale/op_host/config/ascend910b/other_binary.json", "Other", []),
        ("scale_op/op_host/config/ascend910b/scale_op_binary.json", "Scale", []),
        ("scale_op/op_host/config/ascend910b/scale_binary.json", "Scale", []),
    ],
)
def test_the_name_of_a_kernel_list(ws, path, op_type, rules):
    ws.write(path, kernels("float16", "float32").replace('"Scale"', f'"{op_type}"'))
    ws.write(path.rpartition("/")[0] + "/tuning.json", "{}\n{}")
    assert ws.rules("lint", ws.write(path.partition("config")[0] + "scale.yaml", SPEC)) == rules


@pytest.mark.parametrize(
    ("old", "new", "says"),
    [
        ("DT_DOUBLE", "DT_FLOAT32", "does not know the dtype DT_FLOAT32"),
        ("ge::DT_FLOAT16", "MY_TYPES", "does not know the dtype MY_TYPES"),
        ("0.00000001f", "MY_EPS", "cannot read the default of attribute 'eps'"),
        ("(Scale)", "(Scael)", "has no REG_OP(Scale)"),
        (".OP_END_FACTORY_REG(Scale)", "", "has no REG_OP(Scale)"),
    ],
)
def test_a_part_of_a_prototype_that_cannot_be_read_is_reported(ws, op, old, new, says):
    ws.write("scale/op_graph/scale_proto.h", PROTO.replace(old, new))
    [finding] = ws.findings("lint", op)
    assert finding["rule"] == "unreadable-sibling"
    assert says in finding["message"]
