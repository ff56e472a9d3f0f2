"""Starting out: `init`, and where `import` and `new` put their specs."""

import pytest
import yaml
from support.workspace import BODY, cpp_def, spec

LICENCE = "/**\n * Copyright (c) Us.\n *\n * Licence: none.\n */\n"
TILED = cpp_def(BODY + "this->AICore().SetTiling(Tile);", before='#include "scale_tiling.h"')


@pytest.fixture
def huawei(ws):
    for folder in ("conversion/pad", "math/scale", "math/shift", "experimental/math/roll", "examples/sample"):
        name = folder.rpartition("/")[2]
        ws.write(f"{folder}/op_host/{name}_def.cpp", LICENCE + cpp_def(BODY).replace("Scale", name.title()))
    return ws


def tiled_op(ws):
    ws.write("op_host/scale_tiling.h", "ge::graphStatus Tile(gert::TilingContext* context);\n")
    return ws.write("op_host/scale.cpp", TILED)


def test_an_empty_folder(ws):
    ws.run("init")
    ws.run("new", "Scale")
    assert "wrote generated/op_host/scale_def.cpp" in ws.run("render", "--strict").stdout


def test_a_project_file_is_never_replaced(ws):
    ws.write("opgen.yaml", "# mine")
    ws.run("init", status=1)
    assert ws.read("opgen.yaml") == "# mine"


def test_specs_are_not_taken_from_an_outer_project(ws, monkeypatch):
    ws.run("init")
    ws.spec()
    monkeypatch.chdir("specs")
    ws.run("init", status=1)
    assert "specs/opgen.yaml" not in ws.files()


@pytest.mark.parametrize("with_init", [True, False])
def test_one_of_huaweis_repos(huawei, with_init):
    if with_init:
        huawei.run("init")
    assert "'opgen render --force'" in huawei.run("import", ".").stderr
    assert yaml.safe_load(huawei.read("opgen.yaml"))["header"] == "Copyright (c) Us.\n\nLicence: none.\n"
    assert "Copyright" not in huawei.read("math/scale/op_host/scale.yaml")
    written = huawei.run("render", "--force").stdout
    assert "wrote experimental/math/roll/op_host/roll_def.cpp" in written
    assert "examples" not in written


@pytest.mark.parametrize(
    ("arguments", "folder"),
    [
        ([], "math/bit_pack"),
        (["-o", "conversion"], "conversion/bit_pack"),
        (["-o", "experimental"], "experimental/math/bit_pack"),
        (["-o", "experimental/math"], "experimental/math/bit_pack"),
        (["-o", "math/bits"], "math/bits"),
        (["-o", "math/bits/op_host"], "math/bits"),
    ],
)
def test_a_new_op_gets_a_folder_in_a_category(huawei, arguments, folder):
    huawei.run("init")
    huawei.run("new", "BitPack", *arguments)
    assert f"wrote {folder}/op_host/bit_pack_def.cpp" in huawei.run("render", "--strict").stdout


def test_inference_goes_where_huaweis_builds_compile_it(huawei):
    huawei.run("init")
    spec = "op: Flip\ninputs: {x: float32}\noutputs: {y: float32}\naicore: [{socs: [ascend950]}]\nshapes: y = x\n"
    huawei.write("math/flip/op_host/flip.yaml", spec)
    assert "wrote math/flip/op_host/flip_infershape.cpp" in huawei.run("render").stdout


def test_cases_go_where_the_test_kit_looks_for_them(huawei):
    huawei.run("init")
    spec = "op: Flip\ninputs: {x: float32}\noutputs: {y: float32}\naicore: [{socs: [ascend950]}]\n"
    huawei.write("math/flip/op_host/flip.yaml", spec + "cases: {row: {inputs: {x: [4]}, outputs: {y: [4]}}}\n")
    assert "wrote math/flip/tests/st/ttk_kernel_flip_st.csv" in huawei.run("render").stdout


def test_new_points_to_an_op_that_exists(huawei):
    huawei.run("init")
    assert "opgen import --force conversion/pad/op_host/pad_def.cpp" in huawei.run("new", "Pad").stderr


def test_an_msopgen_project_keeps_one_file_for_each_op(ws):
    ws.write("op_host/CMakeLists.txt", "")
    source = tiled_op(ws)
    ws.run("init")
    assert "Next, run 'opgen render --force'" in ws.run("import", source).stderr
    ws.run("new", "Shift")
    ws.run("render", "--force")
    sources = sorted(path.name for path in ws.root.glob("op_host/*.cpp"))
    assert sources == ["scale.cpp", "shift.cpp", "shift_infershape.cpp"]


def test_a_region_is_named_and_needs_no_force(ws):
    ws.write("op_host/CMakeLists.txt", "")
    result = ws.run("import", "--region", tiled_op(ws))
    assert "added region markers to op_host/scale.cpp\n" in result.stdout
    assert "--force" not in result.stderr
    ws.run("render")
    ws.run("check", "--strict")


def test_json_does_not_invite_the_loss_of_tiling_code(ws):
    ws.write("op_host/CMakeLists.txt", "")
    tiled_op(ws)
    ws.write("op.json", '{"op": "Scale", "output_desc": [{"name": "y", "type": "fp16"}]}')
    printed = ws.run("import", "op.json", "--soc", "ascend910b").stderr
    assert "would replace code that was not imported: op_host/scale.cpp" in printed


@pytest.mark.parametrize("project", [None, "version: 1"])
def test_a_rendered_def_finds_its_headers(ws, project):
    if project:
        ws.write("opgen.yaml", project)
    assert "run 'opgen render --force'" in ws.run("import", tiled_op(ws)).stderr
    assert ws.run("render", "--force").stdout == "wrote op_host/scale.cpp\n"


def test_the_default_layout_needs_no_project_file(ws):
    assert ws.rules("import", tiled_op(ws), "-o", "specs") == ["not-carried-over"]
    assert ws.run("render").stdout == "wrote generated/op_host/scale_def.cpp\n"
    assert "opgen.yaml" not in ws.files()


def test_a_new_project_file_keeps_other_files_as_they_are(ws):
    ws.spec("op: Shift", name="shift")
    ws.run("render")
    ws.write("ci.yaml", "jobs: {}")
    ws.run("import", ws.write("scale_def.cpp", cpp_def(BODY)))
    assert ws.run("render", "--strict").stdout == "wrote generated/op_host/scale_def.cpp\n"


def test_a_place_that_is_forced(ws):
    ws.run("new", "Shift", "-o", "mine")
    assert "wrote generated/op_host/shift_def.cpp" in ws.run("render").stdout
    assert "warning[unlisted-spec]" in ws.run("new", "Roll", "-o", "other").stderr
    assert ws.rules("import", ws.write("scale_def.cpp", cpp_def(BODY)), "-o", "other") == ["unlisted-spec"]


def shape_headers(ws, *specs):
    for path in specs:
        name = path.rpartition("/")[2].removesuffix(".yaml")
        ws.write(path, spec(f"op: {name.title()}\nshapes: y = broadcast(x, [1])"))
    ws.run("render", "--force")
    return [name for name in ws.files() if name.endswith("opgen_shapes.h")]


@pytest.mark.parametrize(
    ("existing", "folder"), [([], "inc"), (["inc"], "inc"), (["include"], "include"), (["inc", "include"], "inc")]
)
def test_huaweis_layout_has_one_header_for_inference(huawei, existing, folder):
    for name in existing:
        huawei.write(f"common/{name}/util.h", "")
    huawei.run("init")
    headers = shape_headers(huawei, "math/scale/op_host/scale.yaml", "experimental/math/roll/op_host/roll.yaml")
    assert headers == [f"common/{folder}/opgen_shapes.h"]
    assert f'#include "../../../{headers[0]}"' in huawei.read("math/scale/op_host/scale_infershape.cpp")


def test_ops_in_a_subfolder_use_its_common_headers(ws):
    ws.write("csrc/common/include/util.h", "")
    ws.write("csrc/math/scale/op_host/scale_def.cpp", cpp_def(BODY))
    ws.write("csrc/moe/shift/op_host/shift_def.cpp", cpp_def(BODY).replace("Scale", "Shift"))
    ws.run("init")
    headers = shape_headers(ws, "csrc/math/scale/op_host/scale.yaml", "csrc/moe/shift/op_host/shift.yaml")
    assert headers == ["csrc/common/include/opgen_shapes.h"]


@pytest.mark.parametrize(
    ("other_def", "reference"),
    [
        ("csrc/moe/shift/op_host/shift_def.cpp", "csrc/math/scale/tests/scale_ref.py"),
        ("shift_def.cpp", "generated/reference/scale_ref.py"),
    ],
)
def test_ops_with_folders_of_their_own_keep_their_tests_there(ws, other_def, reference):
    ws.write("csrc/math/scale/op_host/scale_def.cpp", cpp_def(BODY))
    ws.write(other_def, cpp_def(BODY).replace("Scale", "Shift"))
    ws.run("init")
    ws.write("csrc/math/scale/op_host/scale.yaml", spec("reference: return x"))
    assert f"wrote {reference}" in ws.run("render", "--force").stdout


def test_a_project_inside_op_host_keeps_its_specs_there(ws, monkeypatch):
    ws.write("op_host/scale_def.cpp", cpp_def(BODY))
    monkeypatch.chdir(ws.root / "op_host")
    ws.run("init")
    assert "wrote scale.yaml" in ws.run("import", ".").stdout
    assert ws.run("render", "--force").stdout == "wrote scale_def.cpp\n"


def test_an_msopgen_project_has_the_header_in_op_host(ws):
    ws.write("op_host/CMakeLists.txt", "")
    ws.run("init")
    assert shape_headers(ws, "op_host/scale.yaml") == ["op_host/opgen_shapes.h"]
