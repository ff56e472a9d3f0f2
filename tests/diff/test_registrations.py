"""`diff` reports the prototypes and functions that an op gains or loses, in any file of its build."""

import shutil

import pytest
from support.changes import changes
from support.git import commit
from support.workspace import BODY, cpp_def

DEF = "math/scale/op_host/scale_def.cpp"
OWN = "math/scale/op_graph/scale_proto.h"
SHARED = "common/inc/op_graph/math_proto_extend.h"
INFERENCE = "math/scale/op_host/scale_infershape.cpp"
PROTOTYPE = "REG_OP(Scale).INPUT(x, TensorType({DT_FLOAT16, DT_FLOAT})).OP_END_FACTORY_REG(Scale)\n"
SHAPE = "IMPL_OP_INFERSHAPE(Scale).InferShape(Shape);\n"
RANGE = SHAPE.replace(";", ".InferShapeRange(Range);")
ALL_OUTPUTS = (
    "files: {def: 'generated/{name}.cpp', proto: 'generated/{name}.h', infershape: 'generated/{name}_shape.cpp'}"
)
OTHER = SHAPE.replace("Scale", "Other")


def since_head(ws):
    return changes(ws, "--against", "HEAD")


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ({}, {OWN: PROTOTYPE}, ["prototype added"]),
        ({SHARED: PROTOTYPE}, {SHARED: f"// {PROTOTYPE}"}, ["!prototype removed"]),
        ({SHARED: PROTOTYPE}, {OWN: PROTOTYPE}, []),
        ({SHARED: PROTOTYPE}, {SHARED: PROTOTYPE, OWN: PROTOTYPE}, [f"prototype added, but {SHARED} already has one"]),
        ({SHARED: PROTOTYPE, OWN: PROTOTYPE}, {OWN: PROTOTYPE}, [f"prototype removed, but {OWN} still has one"]),
        (
            {SHARED: PROTOTYPE},
            {SHARED: PROTOTYPE.replace("DT_FLOAT16, ", "")},
            ["!float16 removed for x in the prototype"],
        ),
        ({OWN: PROTOTYPE}, {f"experimental/{OWN}": PROTOTYPE}, ["prototype added", "!prototype removed"]),
        ({"math/scale/tests/ut/copy.cpp": PROTOTYPE + SHAPE}, {}, []),
        ({INFERENCE: RANGE}, {INFERENCE: SHAPE}, ["!InferShapeRange is no longer registered"]),
        ({INFERENCE: SHAPE + OTHER}, {INFERENCE: SHAPE}, ["!InferShape is no longer registered"]),
        ({INFERENCE: SHAPE}, {INFERENCE: RANGE}, ["InferShapeRange is now registered"]),
        ({INFERENCE: RANGE}, {"common/moved.cpp": "\ufeff// 形状\r\n" + RANGE}, []),
        ({INFERENCE: SHAPE, "common/again.cpp": SHAPE}, {"common/again.cpp": SHAPE}, []),
        ({INFERENCE: SHAPE + "REGISTER_TILING_DEFAULT(Data);"}, {INFERENCE: SHAPE}, []),
    ],
)
def test_two_folders_and_two_revisions_give_the_same_changes(ws, old, new, expected):
    for name, text in {DEF: cpp_def(BODY), **old}.items():
        ws.write(name, text)
        ws.write(f".old/{name}", text)
    commit(ws.root)
    for name in old:
        (ws.root / name).unlink()
    for name, text in new.items():
        ws.write(name, text)
    assert since_head(ws) == expected
    assert sorted(changes(ws, ".old", ".")) == sorted(expected)


def test_a_removed_op_is_one_change(ws):
    for name, text in {DEF: cpp_def(BODY), OWN: PROTOTYPE, INFERENCE: RANGE}.items():
        ws.write(name, text)
    commit(ws.root)
    shutil.rmtree("math")
    assert since_head(ws) == ["!op removed"]


def test_deleting_a_def_that_could_not_be_read_is_breaking(ws):
    ws.write(DEF, cpp_def("Mystery();"))
    commit(ws.root)
    shutil.rmtree("math")
    assert since_head(ws) == ["!op removed, because its OP_ADD is gone"]


def test_the_file_of_a_region_loses_its_op_add(ws):
    ws.write(DEF, cpp_def(BODY))
    ws.run("import", "--region", DEF)
    ws.run("render")
    commit(ws.root)
    ws.write(DEF, ws.read(DEF).replace("OP_ADD(Scale);", ""))
    assert since_head(ws) == ["!op removed, because its OP_ADD is gone"]


def test_outputs_count_whether_or_not_they_are_rendered(ws):
    ws.write("opgen.yaml", ALL_OUTPUTS)
    ws.spec("shapes: y = x")
    commit(ws.root)
    ws.run("render")
    assert since_head(ws) == []
    commit(ws.root)
    shutil.rmtree("generated")
    assert since_head(ws) == []
    commit(ws.root)
    ws.spec("shapes: y = x\nskip: [proto]")
    assert since_head(ws) == ["!prototype removed"]


def test_two_specs_of_which_one_skips_its_prototype(ws):
    ws.write("opgen.yaml", ALL_OUTPUTS)
    written, skipped = ws.spec(), ws.spec("skip: [proto]", name="skipped")
    assert changes(ws, written, skipped) == ["!prototype removed"]
    assert changes(ws, skipped, written) == ["prototype added"]


def test_a_change_in_an_unreadable_part_of_a_prototype_is_left_out(ws):
    ws.write(DEF, cpp_def(BODY))
    ws.write(OWN, PROTOTYPE.replace(".OP_END", ".GRAPH(body).OP_END"))
    commit(ws.root)
    ws.write(OWN, PROTOTYPE.replace(".OP_END", "\n  .GRAPH(body) // a comment\n.OP_END"))
    assert ws.run("diff", "--against", "HEAD", "--strict").stdout == "No change in meaning.\n"
    ws.write(OWN, PROTOTYPE.replace(".OP_END", ".GRAPH(branch).OP_END"))
    assert "1 path left out" in ws.run("diff", "--against", "HEAD", "--strict", status=1).stdout


@pytest.mark.parametrize("path", [OWN, SHARED])
def test_a_prototype_may_use_a_dtype_that_the_project_adds(ws, path):
    ws.write("opgen.yaml", "extra_dtypes: {int6: 60}")
    ws.write(DEF, cpp_def(BODY))
    ws.write(path, PROTOTYPE.replace("DT_FLOAT16", "DT_INT6, DT_FLOAT16"))
    commit(ws.root)
    ws.write(path, PROTOTYPE)
    assert since_head(ws) == ["!int6 removed for x in the prototype"]
