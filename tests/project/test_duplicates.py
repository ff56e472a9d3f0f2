"""One op that is registered twice."""

import pytest
from support.workspace import BODY, SPEC, TENSORS, cpp_def

FIRST = "math/scale/op_host/scale_def.cpp"
BESIDE_SPECS = 'specs: ["op_host/*.yaml"]\nfiles: {def: "{spec_dir}/{name}_def.cpp"}\n'


@pytest.mark.parametrize(
    ("second", "body", "is_duplicate"),
    [
        ("math/scale/op_host/old_def.cpp", BODY, True),
        ("index/scale_v2/op_host/scale_v2_def.cpp", BODY, True),
        ("math/scale_v2/op_host/scale_v2_def.cpp", BODY + "// opgen: allow duplicate-op", False),
        ("math/scale_v2/op_host/scale_v2_def.cpp", BODY.replace("ascend910b", "ascend950"), False),
        ("experimental/math/scale/op_host/scale_def.cpp", BODY, False),
        ("experimental/scale/op_host/scale_def.cpp", BODY, False),
        ("math/scale/op_host/arch35/scale_def.cpp", BODY, False),
        ("scripts/template/scale/op_host/scale_def.cpp", BODY, False),
        ("math/scale/op_kernel_aicpu/scale_aicpu_def.cpp", TENSORS + "this->AICPU();", False),
    ],
)
def test_two_defs(ws, second, body, is_duplicate):
    ws.write(FIRST, cpp_def(BODY))
    ws.write(second, cpp_def(body))
    assert ws.rules("lint", ".").count("duplicate-op") == int(is_duplicate)


def test_cmake_projects_are_built_apart(ws):
    for name in ("one", "two"):
        ws.write(f"samples/{name}/op_host/scale.cpp", cpp_def(BODY))
        ws.write(f"samples/{name}/CMakeLists.txt", "project(opp)\n")
    assert ws.rules("lint", ".") == []


@pytest.mark.parametrize("command", ["lint", "lint op_host", "check", "render"])
def test_a_def_that_is_left_beside_its_spec(ws, command):
    ws.write("opgen.yaml", BESIDE_SPECS)
    ws.write("op_host/scale.yaml", SPEC)
    ws.write("op_host/scale.cpp", cpp_def(BODY))
    ws.run("render")
    [finding] = ws.findings(*command.split())
    assert (finding["rule"], finding["file"]) == ("duplicate-op", "op_host/scale.cpp")
    assert finding["related"]["file"] == "op_host/scale.yaml"
    ws.write("opgen.yaml", BESIDE_SPECS + "lint: {ignore: [duplicate-op]}")
    assert ws.rules(*command.split()) == []


@pytest.mark.parametrize(("name", "more"), [("scale_def.cpp", ""), ("scale.cpp", "skip: [def]")])
def test_a_spec_and_the_one_def_that_is_compiled(ws, name, more):
    ws.write("opgen.yaml", BESIDE_SPECS)
    ws.write("op_host/scale.yaml", SPEC + more)
    ws.write(f"op_host/{name}", cpp_def(BODY))
    assert ws.rules("lint", "op_host") == []
