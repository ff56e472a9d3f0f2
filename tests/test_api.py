"""The Python API."""

import pytest
from support.workspace import BODY, cpp_def, spec

import opgen


def test_the_public_names():
    assert [name for name in dir(opgen) if name[0] != "_"] == opgen.__all__
    assert all(getattr(opgen, name).__doc__ for name in opgen.__all__)


def test_render_gives_the_texts_that_the_command_writes_and_writes_nothing(ws):
    texts = opgen.render(opgen.load(ws.spec("reference: return x")))
    assert list(ws.files()) == ["specs/scale.yaml"]
    ws.run("render")
    assert texts == {name: data.decode() for name, data in ws.files().items() if name.startswith("generated")}


def test_load_uses_the_project_nearest_to_the_spec(ws):
    ws.write("repo/opgen.yaml", "sets: {floats: [half]}\nfiles: {def: '{name}.cpp'}")
    loaded = opgen.load(str(ws.write("repo/specs/scale.yaml", spec("signatures: {T: floats}\nop: scale"))))
    assert (loaded.op, [warning.rule for warning in loaded.warnings]) == ("scale", ["op-name-style"])
    assert list(opgen.render(loaded)) == ["scale.cpp"]


def test_load_raises_with_every_finding(ws):
    with pytest.raises(opgen.OpgenError, match=r"specs/scale.yaml:\d+:\d+: error\[unknown-dtype\]") as raised:
        opgen.load(ws.spec("inputs: {x: flaot, w: itn8}"))
    assert len(raised.value.findings) == 2


def test_lint_returns_findings_and_never_raises(ws):
    ws.write("ops/scale_def.cpp", cpp_def(BODY + "OpAICoreConfig unused;"))
    [finding] = opgen.lint("ops")
    assert (finding.rule, finding.severity, finding.location.line) == ("unused-config", "warning", 11)
    assert [finding.rule for finding in opgen.lint("nowhere.yaml")] == ["unreadable-file"]


def test_render_raises_for_a_clash_but_not_for_a_hand_written_file(ws):
    ws.write("opgen.yaml", "files: {def: out.h, proto: out.h}")
    with pytest.raises(opgen.OpgenError, match="output-clash"):
        opgen.render(opgen.load(ws.spec()))
    ws.write("out.h", "// by hand\n")
    assert "OP_ADD" in opgen.render(opgen.load(ws.spec("skip: [proto]")))["out.h"]
