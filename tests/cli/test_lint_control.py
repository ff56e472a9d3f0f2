"""Choosing which findings are reported."""

import json

import pytest
from support.workspace import BODY, cpp_def

import opgen

TWO_WARNINGS = "op: scale_it\naicore: [{socs: [ascend999]}]"
MISSPELT_CHIP = BODY.replace("ascend910b", "ascend999")


def test_the_projects_ignore_applies_to_commands_and_the_api(ws):
    path = ws.spec(TWO_WARNINGS)
    assert ws.rules("lint") == ["op-name-style", "unknown-soc"]
    ws.write("opgen.yaml", "lint: {ignore: [unknown-soc]}")
    for command in ("lint", "render", "check"):
        assert ws.rules(command) == ["op-name-style"]
    assert [finding.rule for finding in opgen.lint(path)] == ["op-name-style"]
    assert [finding.rule for finding in opgen.load(path).warnings] == ["op-name-style"]


@pytest.mark.parametrize(
    ("options", "rules"),
    [
        ("--select unknown-soc", ["unknown-soc"]),
        ("--select unknown-soc,op-name-style --ignore unknown-soc", ["op-name-style"]),
        ("--ignore op-name-style", []),
        ("--select unknown-dtype", []),
    ],
)
def test_options_override_the_project_and_never_hide_errors(ws, options, rules):
    ws.write("opgen.yaml", "lint: {ignore: unknown-soc}")
    ws.spec(TWO_WARNINGS)
    ws.write("specs/z.yaml", "op: [")
    assert ws.rules("lint", *options.split()) == [*rules, "yaml-syntax"]


@pytest.mark.parametrize(("rule", "text"), [("unknwon-soc", "mean 'unknown-soc'?"), ("yaml-syntax", "is an error")])
def test_only_warnings_can_be_ignored(ws, rule, text):
    ws.spec()
    assert text in ws.run("lint", "--ignore", rule, status=2).stderr
    path = ws.write("scale_def.cpp", cpp_def(BODY, before=f"// opgen: allow {rule}"))
    printed = ws.run("lint", path, status=1).stderr
    assert "scale_def.cpp:2:17: error[invalid-allow]" in printed
    assert text in printed
    ws.write("opgen.yaml", f"lint: {{ignore: [{rule}]}}")
    printed = ws.run("lint", status=1).stderr
    assert "opgen.yaml:1:17" in printed
    assert text in printed


def test_statistics_count_by_rule(ws):
    ws.spec(TWO_WARNINGS)
    ws.spec("aicore: [{socs: [ascend999]}]", name="other")
    result = ws.run("lint", "--statistics", "--strict", status=1)
    assert result.stdout == "    2  warning  unknown-soc\n    1  warning  op-name-style\n"
    assert result.stderr == "3 warnings. 2 files checked.\n"
    assert ws.findings("lint", "--statistics")[0] == {"rule": "unknown-soc", "severity": "warning", "count": 2}


@pytest.mark.parametrize(
    ("comment", "rules"),
    [
        ("// opgen: allow unknown-soc", []),
        ("/* opgen:\xa0allow no-engine, unknown-soc */", []),
        ("// opgen: allow unknown-soc -- the chip is not public yet", []),
        ("// opgen: allow unknown-soc: the chip is not public yet", []),
        ("// opgen: allow no-engine", ["unknown-soc"]),
        ("// opgen: allow", ["invalid-allow", "unknown-soc"]),
        ('const char* text = "// opgen: allow unknown-soc";', ["unknown-soc"]),
    ],
)
def test_allow_comments(ws, comment, rules):
    code = "\ufeff" + cpp_def(MISSPELT_CHIP, before=comment).replace("\n", "\r\n")
    assert ws.rules("lint", ws.write("scale_def.cpp", code)) == rules


@pytest.mark.parametrize("anchor", ["namespace ops {\n", "OpDef(name)", "\n};", "OP_ADD(Scale);"])
@pytest.mark.parametrize("is_first", [True, False])
def test_an_allow_comment_is_about_one_op(ws, anchor, is_first):
    allowed = cpp_def(MISSPELT_CHIP).replace(anchor, f"{anchor} // opgen: allow unknown-soc\n")
    other = cpp_def(MISSPELT_CHIP).replace("Scale", "Shift").replace("ascend999", "ascend998")
    [finding] = ws.findings("lint", ws.write("ops.cpp", allowed + other if is_first else other + allowed))
    assert "ascend998" in finding["message"]


def test_builtin_name_is_off_until_it_is_enabled(ws):
    ws.spec("op: RmsNorm")
    ws.spec("op: MyOwnNorm", name="own")
    ws.spec("op: Abs\nallow: [builtin-name]", name="abs")
    ws.write("op_host/add_def.cpp", cpp_def(BODY).replace("Scale", "Add"))
    assert ws.rules("lint", ".") == []
    assert ws.rules("lint", "--select", "builtin-name") == ["builtin-name"]
    ws.write("opgen.yaml", "lint: {enable: [builtin-name]}")
    assert [finding["file"] for finding in ws.findings("lint", ".")] == ["op_host/add_def.cpp", "specs/scale.yaml"]


def test_new_always_mentions_a_builtin_name(ws):
    ws.write("opgen.yaml", "lint: {ignore: [builtin-name]}")
    assert "[builtin-name]" in ws.run("new", "rms_norm").stderr
    assert "[builtin-name]" not in ws.run("new", "MyOwnNorm").stderr


@pytest.mark.parametrize(("marks", "rules"), [([], ["builtin-name"]), (["OAT.xml", "classify_rule.yaml"], [])])
def test_init_enables_builtin_name_outside_huaweis_repos(ws, marks, rules):
    ws.write("math/scale/op_host/scale_def.cpp", cpp_def(BODY))
    for name in marks:
        ws.write(name, "")
    ws.run("init")
    assert ws.rules("lint", "math") == rules


def test_the_schema_offers_rule_ids(ws):
    schema = json.loads(ws.run("schema", "--project").stdout)
    assert schema["properties"]["lint"]["properties"]["enable"]["items"]["examples"] == ["builtin-name"]
