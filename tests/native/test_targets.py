"""Which ops the paths of `opgen test --cpp` name, and where their inference is."""

from pathlib import Path

import pytest
from support.hand_written import infer_dtype, infershape
from support.workspace import ALL_KINDS, BODY, TENSORS, cpp_def

from opgen.base.build_flags import NO_FLAGS
from opgen.native.targets import select_targets
from opgen.project.settings import find_project

DEF = "math/scale/op_host/scale_def.cpp"
CODE = "math/scale/op_host/scale_infershape.cpp"


def selected(*paths):
    targets = select_targets([Path(path) for path in paths], find_project(), NO_FLAGS).targets
    return [(each.op, str(each.path), sorted(map(str, each.sources.files))) for each in targets]


@pytest.mark.parametrize("paths", [["."], ["math/scale"], [DEF], [CODE], [CODE, DEF, "math"]])
def test_any_path_of_an_op_finds_it_once(ws, paths):
    ws.write(DEF, cpp_def(BODY))
    ws.write("math/scale/op_kernel_aicpu/scale_aicpu_def.cpp", cpp_def(TENSORS))
    ws.write(CODE, infershape())
    ws.write("math/scale/op_graph/scale_graph_infer.cpp", infer_dtype(""))
    ws.write("math/scale/tests/ut/fake.cpp", infershape())
    assert selected(*paths) == [("Scale", DEF, ["math/scale/op_graph/scale_graph_infer.cpp", CODE])]


def test_inference_is_found_elsewhere_in_the_build(ws):
    ws.write(DEF, cpp_def(BODY))
    ws.write("math/common/op_host/all.cpp", infershape(op="Shift") + infershape())
    ws.write("experimental/math/scale/op_host/scale_infershape.cpp", infershape())
    assert selected(DEF) == [("Scale", DEF, ["math/common/op_host/all.cpp"])]


def test_inference_is_found_in_the_def(ws):
    ws.write("op_host/scale.cpp", cpp_def(BODY + "this->SetInferShape(ge::Infer);"))
    assert selected(".") == [("Scale", "op_host/scale.cpp", ["op_host/scale.cpp"])]


@pytest.mark.parametrize("paths", [[], ["."], ["generated/op_host/scale_infershape.cpp"], ["generated"]])
def test_a_generated_file_stands_for_its_spec(ws, paths):
    ws.write("opgen.yaml", ALL_KINDS)
    ws.spec("shapes: y = x")
    ws.run("render")
    assert selected(*paths) == [("Scale", "specs/scale.yaml", ["generated/op_host/scale_infershape.cpp"])]


def test_a_file_that_is_named_with_the_spec_can_be_anywhere(ws):
    assert selected(ws.spec(), ws.write("old/a.cpp", infershape())) == [("Scale", "specs/scale.yaml", ["old/a.cpp"])]
