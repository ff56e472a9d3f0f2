from pathlib import Path

import pytest

from opgen.project.builds import build_of
from opgen.project.layout import Project
from opgen.project.reg_ops import read_reg_ops, reg_ops_in

BLUR = "REG_OP(Blur)\n    .INPUT(x, TensorType({DT_FLOAT}))\n    .OP_END_FACTORY_REG(Blur)\n"
PLACES = {
    "image/blur/op_graph/blur_proto.h": True,
    "image/blur/op_host/blur_proto.cpp": True,
    "image/other/op_host/other_proto.h": True,
    "common/inc/op_graph/cv_proto_extend.h": True,
    "common/stub/op_graph/math_proto_stub.cpp": False,
    "image/blur/examples/blur_proto.h": False,
    "image/blur/op_graph/blur_proto.h.orig": False,
}


@pytest.mark.parametrize(("place", "is_built"), [*PLACES.items(), ("experimental/a/blur/op_graph/a_proto.h", False)])
def test_the_files_of_a_build(tmp_path, place, is_built):
    (tmp_path / place).parent.mkdir(parents=True)
    (tmp_path / place).write_text(BLUR)
    project = Project(tmp_path)
    found = reg_ops_in(build_of(tmp_path / "image/blur/op_host/blur_def.cpp", project), project, {"Blur"})
    assert list(found.by_op) == (["Blur"] if is_built else [])


@pytest.mark.parametrize(
    ("text", "guards"),
    [
        (BLUR, [None]),
        (f"#ifndef H\n#ifndef G // why\n#define G\n{BLUR}#endif\n{BLUR}#endif\n", ["G", "H"]),
        (f"#if !defined(G)\n{BLUR}#endif\n", ["G"]),
        (f"#if 0\n{BLUR}#else\n{BLUR}#endif\n", [None]),
        (f'/* {BLUR} */ auto text = "REG_OP(Blur)";\n#define M \\\n REG_OP(Blur)\nMY_REG_OP(Blur)', []),
    ],
)
def test_only_compiled_text_counts(text, guards):
    assert [reg_op.guard for reg_op in read_reg_ops(text, Path("a_proto.h"))] == guards
