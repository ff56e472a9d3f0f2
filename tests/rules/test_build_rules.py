"""Findings about what CANN's build refuses, and what an op's CMakeLists.txt changes about them."""

import pytest
from support.workspace import BODY, cpp_def, spec

TWIN = "inputs: {x: T, n: {dtype: int32, value_depend: optional}}\n"
CPU = "\naicore: []\naicpu: {}"


@pytest.mark.parametrize(
    ("changes", "rules"),
    [
        ("attrs: {src: int, lambda: float, source: int}", ["reserved-attribute"] * 2),
        ("attrs: {class: int}", ["invalid-name"]),
        ("attrs: {src: int}" + CPU, []),
        ("inputs: {x: {dtype: T, init_value: 0}}", ["input-init-value"]),
        ("inputs: {x: {dtype: T, init_value: 0}}" + CPU, ["ignored-setting"]),
        ("attrs:\n  mode:\n    type: string\n    default: |\n      fast", ["multiline-default"]),
        (TWIN + "aicore: [{socs: mc62}, {socs: kirinx90, signatures: {T: int8}}]", ["aclnn-int64-twin"]),
    ],
)
def test_findings(ws, changes, rules):
    assert ws.rules("lint", ws.spec(changes)) == rules


@pytest.mark.parametrize(
    ("changes", "hint"),
    [
        ("inputs: {x: {dtype: T, optional: true}}", "write 'param_type: optional'"),
        ("inputs: {x: {dtype: T, format: NZ}}", "did you mean 'FRACTAL_NZ'?"),
        ("signatures: {T: int8, F: [NZ]}\ndefaults: {format: F}", "did you mean 'FRACTAL_NZ'?"),
    ],
)
def test_suggestions(ws, changes, hint):
    assert [finding["hint"] for finding in ws.findings("lint", ws.spec(changes))] == [hint]


@pytest.mark.parametrize(
    ("cmake", "project", "own", "is_reported"),
    [
        ("", "", "", True),
        ("add_modules_sources(OPTYPE other scale ACLNNTYPE aclnn aclnn_exclude COMPUTE_UNIT a)", "", "", False),
        ('\ufeffadd(OPTYPE "scale"\r\n  # ACLNNTYPE aclnn_exclude\r\n  ACLNNTYPE aclnn_inner)', "", "", True),
        ("add(OPTYPE other ACLNNTYPE aclnn_exclude)", "", "", True),
        ("add(OPTYPE scale ACLNNTYPE aclnn_exclude)", "aclnn: true", "", True),
        ("", "aclnn: false", "", False),
        ("", "aclnn: true", "aclnn: false", False),
    ],
)
def test_aclnn_rules_are_quiet_where_that_api_is_not_generated(ws, cmake, project, own, is_reported):
    ws.write("opgen.yaml", project)
    ws.write("scale/CMakeLists.txt", cmake)
    assert (
        ws.rules("lint", ws.write("scale/op_host/scale.yaml", spec(TWIN + own))) == ["aclnn-int64-twin"] * is_reported
    )


@pytest.mark.parametrize(
    ("units", "tiling", "rules"),
    [
        ('"ascend950"', "arch35/scale_tiling.cpp", ["cmake-chip"]),
        ('"ascend950"', "scale_tiling.cpp", []),
        ('"ascend950" "ascend910b"', "arch35/scale_tiling.cpp", []),
        ("${CHIPS}", "arch35/scale_tiling.cpp", ["unreadable-sibling"]),
    ],
)
def test_a_chip_that_cmake_builds_no_tiling_for(ws, units, tiling, rules):
    ws.write("scale/CMakeLists.txt", f"set(SUPPORT_COMPUTE_UNIT {units})\nadd(COMPUTE_UNIT ${{SUPPORT_COMPUTE_UNIT}})")
    ws.write(f"scale/op_host/{tiling}", "")
    assert ws.rules("lint", ws.write("scale/op_host/scale_def.cpp", cpp_def(BODY))) == rules


def test_overrides_that_lose_the_same_setting_are_one_finding(ws):
    calls = [f'Input("{name}").DataType({{ge::DT_INT8}})' for name in "ab"]
    body = "".join(f"{call}.AutoContiguous(); c.{call};" for call in calls)
    code = cpp_def(f'OpAICoreConfig c("mc62"); {body} AICore().AddConfig("mc62", c);')
    [finding] = ws.findings("lint", ws.write("a.cpp", code))
    assert finding["message"] == "the overrides of 'a', 'b' on mc62 lose AutoContiguous"
