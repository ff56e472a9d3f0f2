"""`import --shapes` on one project with an op for each outcome. Setting up the compiler takes seconds."""

import json
import re
import textwrap
from types import SimpleNamespace

import pytest
import yaml
from support.workspace import BODY, SPEC, Workspace, cpp_def

from opgen.adopt.shapes import takeover

PROJECT = """\
specs: ['*/op_*/*.yaml']
files: {def: '{spec_dir}/{name}_def.cpp', infershape: '{spec_dir}/{name}_infershape.cpp', shape_helpers: shapes.h}
"""
COPY = "*context->GetOutputShape(0) = *context->GetInputShape(0);"
NO_MALFORMED = """const gert::Shape* x = context->GetInputShape(0);
            for (size_t i = 0; i < x->GetDimNum(); ++i) {
                if (x->GetDim(i) < -2) { return ge::GRAPH_FAILED; }
            }"""
SAME_DTYPE = "context->GetInputDataType(0)"
EDITED = (
    "\ufeff" + SPEC.replace("Scale", "Edited").replace("\n", "\r\n") + "files:\r\n  def: e.cpp\r\nskip: [docs]  # 注释"
)
PROTOTYPE = """\
REG_OP(Wider).INPUT(x, TensorType({DT_FLOAT16, DT_FLOAT, DT_INT8}))
    .OUTPUT(y, TensorType({DT_FLOAT16, DT_FLOAT, DT_INT8}))
    .OP_END_FACTORY_REG(Wider)
"""


def inference(op, body=COPY, dtype=None, more="", linkage="static"):
    infer_dtype = f"""\
        static ge::graphStatus Dtypes(gert::InferDataTypeContext* context)
        {{
            context->SetOutputDataType(0, {dtype});
            return ge::GRAPH_SUCCESS;
        }}"""
    return textwrap.dedent(f"""\
        #include "register/op_impl_registry.h"
        {linkage} ge::graphStatus ShapesOf{op}(gert::InferShapeContext* context)
        {{
            {body}
            return ge::GRAPH_SUCCESS;
        }}
        {infer_dtype if dtype else ""}
        IMPL_OP_INFERSHAPE({op}).InferShape(ShapesOf{op}){".InferDataType(Dtypes)" if dtype else ""}{more};
        """)


FILES = {
    "Plain": inference("Plain", linkage=""),
    "Typed": inference("Typed", dtype=SAME_DTYPE),
    "Retyped": inference("Retyped", dtype="ge::DT_FLOAT"),
    "Wider": inference("Wider", dtype=f"{SAME_DTYPE} == ge::DT_INT8 ? ge::DT_FLOAT : {SAME_DTYPE}"),
    "Private": inference("Private", more='.PrivateAttr("padding", "")'),
    "Shared": inference("Shared", linkage=""),
    "Included": inference("Included"),
    "Strict": inference("Strict", body=f"{NO_MALFORMED} {COPY}"),
    "Any": inference("Any", dtype=SAME_DTYPE),
    "Opaque": inference("Opaque", body=f"{COPY} context->GetOutputShape(0)->AppendDim(rand());"),
    "Broken": inference("Broken") + "static_assert(false);\n",
    "Mistaken": inference("Mistaken"),
}


def mistaken(translate):
    """A translator that is wrong about one op."""

    def translated(source, op, interface):
        translation = translate(source, op, interface)
        return translation._replace(rule="y = x + [1]") if op == "Mistaken" else translation

    return translated


@pytest.fixture(scope="module")
def imported(build_cache, tmp_path_factory):
    ws = Workspace(tmp_path_factory.mktemp("shapes").resolve())
    ws.write("opgen.yaml", PROJECT)
    for op in (*FILES, "Bare"):
        name = op.lower()
        ws.write(f"{name}/op_host/{name}_def.cpp", cpp_def(BODY).replace("Scale", op))
        if op in FILES:
            ws.write(f"{name}/op_host/{name}_infershape.cpp", FILES[op])
    ws.write("plain/op_kernel_aicpu/plain_aicpu_def.cpp", cpp_def(BODY).replace("Scale", "Plain"))
    ws.write("wider/op_graph/wider_proto.h", PROTOTYPE)
    ws.write(
        "any/op_graph/any_proto.h", re.sub(r"TensorType\(.*?\)", "TensorType::ALL()", PROTOTYPE.replace("Wider", "Any"))
    )
    ws.write("common/shared.h", "#pragma once\rge::graphStatus ShapesOfShared(gert::InferShapeContext* context);\r")
    ws.write("included/tests/test_included.cpp", '\ufeff#include "../op_host/included_infershape.cpp"\n')
    ws.write("edited/op_host/edited.yaml", EDITED)
    ws.write("edited/op_host/infer.cpp", inference("Edited"))
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(ws.root)
        patch.setattr(takeover, "translate", mistaken(takeover.translate))
        patch.setattr("opgen.base.workers.usable_cores", lambda: 1)
        result = ws.run("import", "--shapes", ".", "--format", "json")
        ws.run("render", "--force")
        ws.run("check")
    return SimpleNamespace(ws=ws, findings=json.loads(result.stdout), summary=result.stderr.splitlines()[-1])


def outcome(imported, op):
    """The op's spec, its inference after `render --force`, and what import said."""
    name = op.lower()
    spec = yaml.safe_load(imported.ws.read(f"{name}/op_host/{name}.yaml"))
    said = [each["message"] for each in imported.findings if each["message"].startswith(f"{op} gets")]
    return spec, imported.ws.read(f"{name}/op_host/{name}_infershape.cpp"), said


@pytest.mark.parametrize(("op", "infer"), [("Plain", ["shape"]), ("Typed", None), ("Any", None)])
def test_a_file_that_loses_nothing_is_replaced(imported, op, infer):
    spec, code, said = outcome(imported, op)
    assert (spec["shapes"].strip(), spec.get("infer"), said) == ("y = x", infer, [])
    assert "Generated by" in code
    assert (".InferDataType(" in code) == (infer is None)


@pytest.mark.parametrize(
    ("op", "reason"),
    [
        ("Retyped", "float32"),
        ("Wider", "gives float32 when x is int8"),
        ("Strict", "below -1"),
        ("Private", "PrivateAttr"),
        ("Shared", "shared.h declares it"),
        ("Included", "test_included.cpp includes"),
    ],
)
def test_a_file_that_would_lose_something_stays(imported, op, reason):
    spec, code, [said] = outcome(imported, op)
    assert (spec["shapes"].strip(), spec["skip"], code) == ("y = x", ["infershape"], FILES[op])
    assert reason in said


@pytest.mark.parametrize(
    ("op", "reason"), [("Opaque", "rand"), ("Broken", "static"), ("Mistaken", "disagrees with the C++")]
)
def test_a_rule_is_kept_only_if_it_was_run_and_agrees(imported, op, reason):
    spec, code, [said] = outcome(imported, op)
    assert ("shapes" in spec, code) == (False, FILES[op])
    assert reason in said


def test_an_existing_spec_only_gains_lines(imported):
    kept = EDITED.replace("files:\r\n", "files:\r\n  infershape: infer.cpp\r\n")
    assert imported.ws.read("edited/op_host/edited.yaml") == kept + "\r\n\r\nshapes: |\r\n  y = x\r\ninfer: [shape]\r\n"
    assert "Generated by" in imported.ws.read("edited/op_host/infer.cpp")


def test_only_the_main_def_of_an_op_gets_the_rule(imported):
    assert "shapes" not in imported.ws.read("plain/op_kernel_aicpu/plain_aicpu.yaml")
    assert "1 spec left to another spec of the same op" in imported.summary


def test_the_summary_counts_each_outcome(imported):
    counts = "10 shape rules added (4 files to replace, 6 to keep), 3 specs not translated, 1 spec without"
    assert f"14 specs written, 0 refused. {counts}" in imported.summary


def test_without_a_compiler_nothing_is_written(ws, monkeypatch):
    ws.write("scale_def.cpp", cpp_def(BODY))
    monkeypatch.setenv("CXX", "no-such-compiler")
    assert "no-such-compiler" in ws.run("import", "--shapes", ".", status=None).stderr
    assert list(ws.files()) == ["scale_def.cpp"]
