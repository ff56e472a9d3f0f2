"""`opgen test --cpp` from its arguments to its exit status."""

import subprocess
import sys

import pytest
from support.hand_written import infershape
from support.workspace import ALL_KINDS, BODY, cpp_def

DEF = "math/scale/op_host/scale_def.cpp"
CODE = "math/scale/op_host/scale_infershape.cpp"
TEST = ("test", "--cpp", "--calls", "20")

pytestmark = pytest.mark.usefixtures("shared_toolchain")


def test_generated_inference_equals_its_rule(ws):
    ws.write("opgen.yaml", ALL_KINDS)
    ws.spec("shapes: y = x + [2]")
    [missing, nothing] = ws.findings(*TEST)
    assert (missing["rule"], missing["hint"], nothing["rule"]) == ("not-tested", "run 'opgen render'", "nothing-tested")
    ws.run("render")
    assert "Scale passed" in ws.run(*TEST, "--strict").stdout


def test_every_op_that_is_not_tested_is_reported_and_counted(ws):
    ws.write(DEF, cpp_def(BODY))
    ws.write(CODE, infershape() + infershape(op="Orphan"))
    ws.write("math/bare/op_host/bare_def.cpp", cpp_def(BODY).replace("Scale", "Bare"))
    ws.write("math/broken/op_host/broken_def.cpp", cpp_def(BODY).replace("Scale", "Broken"))
    ws.write("math/broken/op_host/broken_infershape.cpp", infershape("*y = z;", op="Broken"))
    printed = ws.run(*TEST, "math", "--strict", status=1).stderr
    assert "Orphan was not tested: it has no spec, def or prototype" in printed
    assert "Bare was not tested: no file of its build registers an InferShape" in printed
    assert "broken_infershape.cpp:6:5: warning[not-tested]: Broken was not tested" in printed
    assert "3 warnings. 1 of 4 ops passed, 3 not tested" in printed


def test_an_op_with_only_a_prototype_is_tested(ws):
    prototype = "REG_OP(Scale).INPUT(x, TensorType::ALL()).OUTPUT(y, TensorType::ALL()).OP_END_FACTORY_REG(Scale)"
    ws.write("math/scale/op_graph/scale_proto.h", prototype)
    assert ws.rules(*TEST, ws.write(CODE, infershape(""))) == ["infershape-unset"]


def test_build_flags_reach_the_compiler(ws):
    ws.write(DEF, cpp_def(BODY))
    ws.write("elsewhere/mine.h", "#define COPY *y = *x\n")
    ws.write(CODE, '#include "mine.h"\n#ifdef WANTED\n' + infershape("COPY;") + "#endif\n")
    assert ws.rules(*TEST, DEF, "-I", "elsewhere") == ["not-tested", "nothing-tested"]
    assert ws.rules(*TEST, DEF, "-I", "elsewhere", "-D", "WANTED") == []
    assert "only for --cpp" in ws.run("test", "-D", "WANTED", status=2).stderr


def test_a_spec_can_allow_a_warning(ws):
    code = ws.write("old.cpp", infershape("if (x->GetDimNum() > 8) return ge::GRAPH_FAILED; *y = *x;"))
    [finding] = ws.findings(*TEST, ws.spec("shapes: y = x"), code)
    assert (finding["rule"], finding["file"], finding["related"]["file"]) == (
        "infershape-checks-differ",
        "old.cpp",
        "specs/scale.yaml",
    )
    assert ws.rules(*TEST, ws.spec("shapes: y = x\nallow: [infershape-checks-differ]"), code) == []


def test_a_crash_is_reported_once(ws):
    code = ws.write("old.cpp", infershape("*y = x->GetDimNum() == 2 ? *context->GetInputShape(1) : *x;"))
    assert ws.rules(*TEST, ws.spec("shapes: y = x"), code) == ["infershape-crash"]


def test_a_missing_compiler_is_named_and_numpy_is_not_needed(ws, monkeypatch):
    monkeypatch.setenv("CXX", "no-such-compiler")
    command = [sys.executable, "-X", "importtime", "-m", "opgen", *TEST, ws.spec()]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 2
    assert "CXX names the compiler 'no-such-compiler', which was not found" in done.stderr
    assert "numpy" not in done.stderr


def test_a_case_without_the_values_that_infershape_needs_is_reported(ws):
    path = ws.spec("inputs: {x: {dtype: int64, value_depend: required}}\ncases: {one: {inputs: {x: [2]}}}")
    code = infershape().replace("(ShapeScale);", "(ShapeScale).InputsDataDependency({0});")
    [finding] = ws.findings(*TEST, path, ws.write("old.cpp", code))
    assert finding["message"] == "case 'one' was not compared: InferShape needs the values of 'x'"


def test_a_file_from_windows_gives_the_same_finding(ws):
    ws.write(DEF, cpp_def(BODY))
    code = "// 推导形状\n" + infershape("*y = *context->GetInputShape(1);")
    clean = ws.findings(*TEST, ws.write(CODE, code))
    assert [(finding["rule"], finding["line"]) for finding in clean[:1]] == [("infershape-crash", 7)]
    assert ws.findings(*TEST, ws.write(CODE, code.replace("\n", "\r\n").encode("utf-8-sig"))) == clean
