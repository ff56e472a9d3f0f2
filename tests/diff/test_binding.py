"""Changes to how an op is called from PyTorch."""

import json

import pytest
from support.git import commit
from support.workspace import spec

PROJECT = "files: {def: 'out/{name}_def.cpp', binding: 'out/{name}_torch.cpp'}\nbinding: {namespace: my_ops}\n"
BASE = spec("shapes: y = x")
CALL = "torch.ops.my_ops.scale"
ALPHA = "attrs: {alpha: {type: float, default: 1}}\n"
GATE = "inputs: {x: T, gate: {dtype: T, param_type: optional}}\n"
TWO_OUTPUTS = "outputs: {y: T, z: T}\nshapes: |\n  y = x\n  z = x\n"
AXES = "attrs: {axes: {type: list_int}}\n"


def own(arguments, results="Tensor", more=""):
    return f'binding: {{schema: "scale({arguments}) -> {results}", {more}}}\n'


def binding_changes(ws, *arguments):
    result = ws.run("diff", *arguments, "--format", "json", status=None)
    report = json.loads(result.stdout)
    assert report["left_out"] == []
    assert result.exit_code == report["breaking"]
    return ["!" * each["breaking"] + each["message"] for each in report["changes"] if each["kind"] == "binding"]


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("", "brief: Scales.", []),
        ("", ALPHA, ["optional argument alpha added"]),
        ("", GATE, ["optional argument gate added"]),
        ("", "attrs: {alpha: {type: float}}", ["!required argument alpha added"]),
        (ALPHA, "", ["!argument alpha removed"]),
        (ALPHA, ALPHA.replace("1", "2"), ["!the default of alpha changed from 1.0 to 2.0"]),
        (ALPHA, "attrs: {alpha: {type: float}}", ["!alpha is now required"]),
        (
            "inputs: {x: T, gate: T}",
            GATE,
            ["the type of gate changed from Tensor to Tensor?", "gate now has the default None"],
        ),
        (
            GATE,
            "inputs: {x: T, gate: T}",
            ["!the type of gate changed from Tensor? to Tensor", "!gate is now required"],
        ),
        (
            "inputs: {x: T, gate: T}",
            "inputs: {gate: T, x: T}",
            ["!x moved from position 1 to 2", "!gate moved from position 2 to 1"],
        ),
        ("", "outputs: {y: T, x: T}", ["!the type of x changed from Tensor to Tensor(a!)"]),
        ("", TWO_OUTPUTS, ["!the results changed from (Tensor y) to (Tensor y, Tensor z)"]),
        (
            "attrs: {n: {type: int}}",
            "attrs: {n: {type: int}}\nshapes: y = [n]",
            ["the type of n changed from int to SymInt"],
        ),
        (ALPHA, ALPHA + own("Tensor x, *, float alpha=1", "(Tensor result)"), []),
        (ALPHA, ALPHA + own("Tensor x, float alpha=1.0"), ["alpha can now be passed by position"]),
        (ALPHA + own("Tensor x, float alpha=1.0"), ALPHA, ["!alpha must now be passed by name"]),
        (AXES, AXES + own("Tensor x, *, int[2] axes"), ["the type of axes changed from int[] to int[2]"]),
        (AXES + own("Tensor x, *, int[2] axes"), AXES, ["!the type of axes changed from int[2] to int[]"]),
        (
            TWO_OUTPUTS,
            TWO_OUTPUTS + own("Tensor x", "(Tensor, Tensor)", "returns: [z, y]"),
            ["!the results changed from (Tensor y, Tensor z) to (Tensor z, Tensor y)"],
        ),
        ("", own("Tensor x", more="zeros: [y]"), ["y is now zeroed"]),
        ("", own("Tensor x", more="pass: {y: '[x[0]]'}"), ["the shape of y changed from that of the rule to [x[0]]"]),
        (
            ALPHA + own("Tensor x", more="pass: {alpha: '2.0'}"),
            ALPHA + own("Tensor x", more="pass: {alpha: '3.0'}"),
            ["what is passed for alpha changed from 2.0 to 3.0"],
        ),
    ],
)
def test_a_change_to_the_schema(ws, old, new, expected):
    ws.write("opgen.yaml", PROJECT)
    found = binding_changes(ws, ws.write("old.yaml", spec(old, BASE)), ws.write("new.yaml", spec(new, BASE)))
    assert [change.replace(f"{CALL}: ", "") for change in found] == expected


@pytest.mark.parametrize(
    ("project", "expected"),
    [
        (PROJECT.replace("my_ops", "ours"), [f"!{CALL} renamed to torch.ops.ours.scale"]),
        (PROJECT.replace("my_ops", "my_ops, prefix: npu_"), [f"!{CALL} renamed to torch.ops.my_ops.npu_scale"]),
        (PROJECT.replace("my_ops", "my_ops, macro: EXEC_NPU_CMD"), []),
        ("files: {def: 'out/{name}_def.cpp'}", [f"!{CALL} is no longer generated"]),
    ],
)
def test_a_change_to_the_project_file_alone(ws, project, expected):
    ws.write("opgen.yaml", PROJECT)
    ws.write("specs/scale.yaml", BASE)
    commit(ws.root)
    ws.write("opgen.yaml", project)
    assert binding_changes(ws, "--against", "HEAD") == expected


def test_a_binding_that_is_lost_or_gained(ws):
    for folder, changes in (("bound", ""), ("unbound", "shapes: y = [unknown(4)]")):
        ws.write(f"{folder}/opgen.yaml", PROJECT)
        ws.write(f"{folder}/specs/scale.yaml", spec(changes, BASE))
    [lost] = binding_changes(ws, "bound", "unbound")
    assert lost.startswith(f"!{CALL} is no longer generated: the shape rule calls unknown()")
    assert binding_changes(ws, "unbound", "bound") == [f"{CALL} added"]


def test_each_version_has_its_own_cmake_file(ws):
    cmake = "add_modules_sources(OPTYPE scale ACLNNTYPE aclnn)\n"
    ws.write("opgen.yaml", PROJECT + "specs: ['*/op_host/*.yaml']")
    ws.write("scale/op_host/scale.yaml", BASE)
    ws.write("scale/op_host/CMakeLists.txt", cmake)
    commit(ws.root)
    ws.write("scale/op_host/CMakeLists.txt", cmake.replace("aclnn", "aclnn_inner"))
    [lost] = binding_changes(ws, "--against", "HEAD")
    assert lost.startswith(f"!{CALL} is no longer generated: its CMakeLists.txt builds it as aclnn_inner")


def test_a_spec_and_its_def_do_not_differ(ws):
    ws.write("opgen.yaml", PROJECT)
    path = ws.write("specs/scale.yaml", BASE)
    ws.run("render")
    assert binding_changes(ws, path, "out/scale_def.cpp") == []
