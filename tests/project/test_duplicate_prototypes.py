"""A second REG_OP of an op."""

import pytest
from support.workspace import BODY, cpp_def, spec

PROTO = """\
REG_OP(Scale)
    .INPUT(x, TensorType({DT_FLOAT16, DT_FLOAT}))
    .OUTPUT(y, TensorType({DT_FLOAT16, DT_FLOAT}))
    .OP_END_FACTORY_REG(Scale)
"""
GUARDED = f"#ifndef OPS_PROTO_DEF_SCALE\n#define OPS_PROTO_DEF_SCALE\n{PROTO}#endif\n"
OWN = "math/scale/op_graph/scale_proto.h"
SHARED = "common/inc/op_graph/math_proto_extend.h"
PROJECT = """\
specs: ["*/*/op_host/*.yaml"]
files: {def: "{spec_dir}/{name}_def.cpp", proto: "{spec_dir}/../op_graph/{name}_proto.h"}
"""


def duplicates(ws):
    findings = ws.findings("lint", "math", "--select", "duplicate-prototype")
    return [(finding["message"], finding["related"]["file"]) for finding in findings]


@pytest.mark.parametrize("other", [SHARED, "math/scale/op_host/scale_proto.cpp", "aa/bb/op_graph/bb_proto.h", OWN])
def test_a_def_with_two_prototypes(ws, other):
    ws.write("math/scale/op_host/scale_def.cpp", cpp_def(BODY))
    ws.write(OWN, PROTO)
    ws.write("experimental/math/scale/op_graph/scale_proto.h", PROTO)
    assert duplicates(ws) == []
    ws.write(other, PROTO * 2 if other == OWN else PROTO)
    assert duplicates(ws) == [("Scale has a second REG_OP in the same build", other)]


def test_a_spec_has_the_same_finding_before_and_after_render(ws):
    ws.write("opgen.yaml", PROJECT)
    ws.write("math/scale/op_host/scale.yaml", spec())
    ws.write(SHARED, PROTO)
    expected = [("Scale has a second REG_OP in the same build", SHARED)]
    assert duplicates(ws) == expected
    ws.run("render")
    assert duplicates(ws) == expected


@pytest.mark.parametrize("key", ["skip: [proto]", "allow: [duplicate-prototype]"])
def test_a_spec_may_leave_its_prototype_to_a_shared_header(ws, key):
    ws.write("opgen.yaml", PROJECT)
    ws.write("math/scale/op_host/scale.yaml", spec(key))
    ws.write(SHARED, PROTO)
    assert duplicates(ws) == []


@pytest.mark.parametrize(("shared", "found"), [(GUARDED, 0), (GUARDED.replace("DT_FLOAT16, ", ""), 1), (PROTO, 1)])
def test_a_guard_excuses_only_an_equal_copy(ws, shared, found):
    ws.write("math/scale/op_host/scale_def.cpp", cpp_def(BODY))
    ws.write(OWN, GUARDED)
    ws.write(SHARED, shared)
    assert len(duplicates(ws)) == found


def test_a_header_that_cannot_be_searched_is_reported(ws):
    ws.write("math/scale/op_host/scale_def.cpp", cpp_def(BODY))
    ws.write(SHARED, "").write_text(PROTO, encoding="utf-16")
    assert [(each["rule"], each["file"]) for each in ws.findings("lint", "math")] == [("unreadable-sibling", SHARED)]
