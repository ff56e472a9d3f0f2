"""The description of the functions that `op_build` declares."""

import json
from pathlib import Path

import pytest
from support.workspace import spec

from opgen.conventions import aclnn
from opgen.project.layout import Project
from opgen.project.sources import parse_spec
from opgen.rules import review

X, OUT = "const aclTensor *x", "const aclTensor *out"


def definition(text):
    return parse_spec(text, Path("op.yaml"), Project(Path.cwd()))


def functions(text):
    op = definition(text).op
    return [each for function in aclnn.functions(op) for each in (function, function.with_tensors) if each]


def declared(text):
    return {
        function.name: ", ".join(f"{each.type} {each.name}".replace("* ", "*") for each in function.arguments)
        for function in functions(spec(text))
    }


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("", f"{X}, {OUT}"),
        ("outputs: {x: T}", "aclTensor *xRef"),
        ("outputs: {x: T, Row_max: T}", "aclTensor *xRef, const aclTensor *rowMaxOut"),
        ("inputs: {x: {dtype: T, param_type: dynamic}}", f"const aclTensorList *x, {OUT}"),
        (
            "inputs: {x: T, alpha: {dtype: T, scalar: true, param_type: optional}}",
            f"{X}, const aclScalar *alphaOptional, {OUT}",
        ),
        ("outputs: {y: {dtype: T, output_shape_depend_on_compute: true}}", "aclTensor *x, aclTensor *out"),
        (
            "attrs: {eps: {type: float, default: 1.0}, to: dtype, mode: {type: string, default: a}, flips: list_bool}",
            f"{X}, double eps, int64_t to, char *modeOptional, const aclBoolArray *flips, {OUT}",
        ),
        ("attrs: {pads: list_list_int}", f"{X}, None pads, {OUT}"),
    ],
)
def test_arguments(text, expected):
    assert declared(text) == {"aclnnScaleGetWorkspaceSize": expected}


@pytest.mark.parametrize(
    ("dtypes", "array"), [("dtype: float32", "Float"), ("dtype: bool", "Bool"), ("dtype_list: [int32, int64]", "Int")]
)
def test_a_value_depend_input_is_an_array_or_a_tensor(dtypes, array):
    assert declared(f"inputs: {{x: T, v: {{{dtypes}, value_depend: required}}}}") == {
        "aclnnScaleGetWorkspaceSize": f"{X}, const acl{array}Array *v, {OUT}",
        "aclnnScaleTensorGetWorkspaceSize": f"{X}, const aclTensor *v, {OUT}",
    }


def test_each_version_has_a_function():
    assert declared("attrs: {a: {type: int, default: 0, version: 4}, b: {type: bool, default: true, version: 2}}") == {
        "aclnnScaleGetWorkspaceSize": f"{X}, {OUT}",
        "aclnnScaleV2GetWorkspaceSize": f"{X}, bool b, {OUT}",
        "aclnnScaleV4GetWorkspaceSize": f"{X}, int64_t a, bool b, {OUT}",
    }


def test_the_functions_are_those_of_op_build(reference_data):
    lines = (reference_data / "recorded/aclnn_signatures.jsonl").read_text().splitlines()
    assert lines
    for record in map(json.loads, lines):
        ours = {each.name: [[type_, name] for name, type_, *_ in each.arguments] for each in functions(record["spec"])}
        if "error" in record:
            assert any(finding.rule.startswith("aclnn-") for finding in review(definition(record["spec"]))), record[
                "op"
            ]
            continue
        assert ours == {each["name"]: each["parameters"][:-2] for each in record["functions"]}, record["op"]
        for function in record["functions"]:
            assert tuple(name for _, name in function["parameters"][-2:]) == aclnn.LAST_NAMES
