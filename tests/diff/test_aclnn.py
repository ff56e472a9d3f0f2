"""Changes to the generated aclnn functions."""

import pytest
from support.changes import changes
from support.git import commit
from support.workspace import BODY, cpp_def, spec

GATE = "inputs: {x: T, gate: {dtype: T, param_type: optional, version: %d}}"
ATTRS = "attrs: {a: {type: int, default: 0, version: %d}, b: {type: int, default: 0, version: %d}}"
FIRST_ATTR = "attrs: {a: {type: int, default: 0, version: 1}}"
AXES = "inputs: {x: T, axes: {dtype: int64%s}}"
OPTIONAL_IN_PLACE = "outputs: {y: T, x: {dtype: T, param_type: optional}}"
GAINS_GATE = "aclnnScaleGetWorkspaceSize gets a new parameter for gate"
UNLESS = ", unless you give it version 1"


def aclnn_changes(ws, old, new):
    found = changes(ws, ws.spec(old, name="old"), ws.spec(new, name="new"))
    return [change for change in found if "aclnn" in change]


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("", GATE % 0, [GAINS_GATE + UNLESS]),
        ("", GATE % 1, []),
        (GATE % 1, GATE % 0, ["aclnnScaleV1GetWorkspaceSize removed", GAINS_GATE]),
        (GATE % 0, GATE % 1, ["aclnnScaleGetWorkspaceSize loses the parameter for gate"]),
        (FIRST_ATTR, ATTRS % (1, 2), []),
        (
            FIRST_ATTR,
            ATTRS % (1, 1),
            ["aclnnScaleV1GetWorkspaceSize gets a new parameter for b, unless you give it version 2"],
        ),
        (ATTRS % (3, 3), ATTRS % (2, 3), []),
        (
            "",
            "outputs: {y: T, z: {dtype: T, param_type: optional}}",
            ["aclnnScaleGetWorkspaceSize gets a new parameter for z"],
        ),
        ("", "outputs: {y: T, x: T}", []),
        ("", OPTIONAL_IN_PLACE, ["aclnnScaleGetWorkspaceSize gets a new parameter for x"]),
        ("outputs: {y: T, x: T}", OPTIONAL_IN_PLACE, ["aclnnScaleGetWorkspaceSize gets a new parameter for x"]),
        (
            AXES % "",
            AXES % ", value_depend: required",
            ["aclnnScaleGetWorkspaceSize now takes axes as an array, not a tensor"],
        ),
        ("", "aclnn: false", ["the aclnn API is no longer generated"]),
        ("aclnn: false", GATE % 0, []),
        ("aicore: []\naicpu: {}", "aicore: []\naicpu: {}\n" + GATE % 0, []),
    ],
)
def test_where_the_api_is_on(ws, old, new, expected):
    ws.write("opgen.yaml", "aclnn: true")
    assert aclnn_changes(ws, old, new) == [f"!{change}" for change in expected]


def test_where_nothing_says_whether_the_api_is_on(ws):
    assert aclnn_changes(ws, "", GATE % 0) == [f"{GAINS_GATE}{UNLESS} (breaking if the aclnn API is generated)"]


@pytest.mark.parametrize(("aclnn_type", "expected"), [("aclnn", [f"!{GAINS_GATE}{UNLESS}"]), ("aclnn_exclude", [])])
def test_the_ops_cmake_file_decides(ws, aclnn_type, expected):
    for folder, text in (("old", spec()), ("new", spec(GATE % 0))):
        ws.write(f"{folder}/scale.yaml", text)
        ws.write(f"{folder}/CMakeLists.txt", f"add_modules_sources(OPTYPE scale ACLNNTYPE {aclnn_type})")
    assert changes(ws, "old", "new") == [*expected, "optional input gate added"]


SOURCES = {
    "scale.yaml": (spec(), spec("attrs: {gate: {type: int, default: 0}}")),
    "scale_def.cpp": (cpp_def(BODY), cpp_def(BODY + 'this->Attr("gate").AttrType(OPTIONAL).Int(0);')),
}
CMAKE = "add_modules_sources(OPTYPE scale ACLNNTYPE %s)"


@pytest.mark.parametrize("name", SOURCES)
@pytest.mark.parametrize(
    ("path", "on", "off"),
    [
        ("opgen.yaml", "aclnn: true", "aclnn: false"),
        ("specs/CMakeLists.txt", CMAKE % "aclnn", CMAKE % "aclnn_exclude"),
        ("specs/op_host/CMakeLists.txt", CMAKE % "aclnn", CMAKE % "aclnn_exclude"),
    ],
)
def test_a_revision_has_its_own_setting(ws, name, path, on, off):
    old, new = SOURCES[name]
    ws.write(f"specs/op_host/{name}", old)
    ws.write(path, on)
    was_on = commit(ws.root)
    ws.write(path, off)
    assert changes(ws, "--against", was_on) == ["!the aclnn API is no longer generated"]

    was_off = commit(ws.root)
    ws.write(path, on)
    ws.write(f"specs/op_host/{name}", new)
    assert changes(ws, "--against", was_off) == ["optional attribute gate added"]
    assert changes(ws, "--against", was_on) == [f"!{GAINS_GATE}{UNLESS}", "optional attribute gate added"]
