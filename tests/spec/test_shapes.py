"""The key `shapes`: where its mistakes are reported, and what it leaves alone."""

import subprocess
import sys

import pytest

import opgen


@pytest.mark.parametrize(
    "written",
    [
        "y = x + oops",
        "\n  y = x + oops",
        "y = x +\n  [1] + oops + x  # a comment",
        "&rule y = x + oops",
        "|\n  # 形状\n  if rank(x) > 1:\n      y = oops\n  else:\n      y = x",
        "\n  |-\n  a = 1\n\n  y = oops",
        ">  # a comment\n  y = x +\n  oops + x\n\n# another\nbrief: b",
        "'y = x if ''a'' == ''a'' else oops if ''a'' == ''b'' else x'",
        '"a = \\"é\\" == \\"\\u00e9\\"\\ny = oops\\nassert\\ta, \\"\\x41\\""',
        '"y = x + \\\n   oops + \\\n  x"',
    ],
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_mistake_is_located_in_the_yaml(ws, written, line_end):
    path = ws.spec(f"shapes: {written}")
    ws.write(path, ws.read(path).replace("\n", line_end))
    [finding] = opgen.lint(path)
    assert finding.rule == "invalid-shape-rule"
    assert finding.location.source[finding.location.column - 1 :].startswith("oops")


@pytest.mark.parametrize("written", ['""', "y = (", "'# nothing'", "|\n\n", "y ="])
def test_an_unfinished_rule_is_reported_at_the_rule(ws, written):
    [finding] = opgen.lint(ws.spec(f"shapes: {written}"))
    assert finding.rule == "invalid-shape-rule"
    assert finding.location.line >= 10


def test_a_rule_past_a_limit(ws):
    assert ws.rules("lint", ws.spec("shapes: y = x" + " + x" * 100_000)) == ["limit-exceeded"]


@pytest.mark.parametrize(
    ("broken", "rule"),
    [
        ("attrs: {n: itn}", "invalid-value"),
        ("atrs: {n: int}", "unknown-key"),
        ("constants: {n: 1e99}", "invalid-value"),
    ],
)
def test_a_broken_spec_causes_no_findings_in_its_rule(ws, broken, rule):
    assert ws.rules("lint", ws.spec(f"{broken}\nshapes: y = [n]")) == [rule]


def test_the_def_leaves_out_constants_that_only_the_rule_uses(ws):
    path = ws.spec("""
        attrs: {n: int}
        constants: {IN_RULE: 1, IN_CHECK: 2, IN_CODE: 3, UNUSED: 4}
        check_support: {n: {max: IN_CHECK}}
        cpp: {epilogue: "int f() { return IN_CODE; }"}
        shapes: y = [IN_RULE, IN_CHECK, IN_CODE]
    """)
    [code] = (text for name, text in opgen.render(opgen.load(path)).items() if name.endswith("_def.cpp"))
    assert [line.split()[2] for line in code.splitlines() if "constexpr" in line] == ["IN_CHECK", "IN_CODE", "UNUSED"]


def test_a_spec_without_a_rule_does_not_import_the_checker(ws):
    program = [sys.executable, "-X", "importtime", "-m", "opgen", "lint", ws.spec()]
    imports = subprocess.run(program, capture_output=True, text=True, check=True).stderr
    assert "opgen.spec.build" in imports
    assert "opgen.shapes.checker" not in imports


def test_show_and_the_docs_page_have_the_rule(ws):
    ws.write("opgen.yaml", "files: {docs: page.md}")
    path = ws.spec("shapes: |\n  # ```\n  y = x")
    assert ws.run("show", path).stdout.endswith("\nshapes\n  # ```\n  y = x\n")
    assert "shapes" not in ws.show(path)
    assert "\n````python\n# ```\ny = x\n````\n" in opgen.render(opgen.load(path))["page.md"]


@pytest.mark.parametrize(
    ("new", "expected"),
    [
        ("constants: {N: 1}\nshapes: |\n  # one extent\n  y = [ N, ]", "No change in meaning"),
        ("constants: {N: 1}\nshapes: y = [N, N]", "shape rule changed"),
        ("constants: {N: 2}\nshapes: y = [N]", "N in the shape rule changed from 1 to 2"),
        ("constants: {N: 1}\nshapes: y = [N]\ninfer: [dtype, shape]", "No change in meaning"),
        ("constants: {N: 1}\nshapes: y = [N]\ninfer: [shape]", "generated InferDataType removed"),
        ("", "shape rule removed"),
    ],
)
def test_diff_reports_what_changes_the_meaning(ws, new, expected):
    old = ws.spec("constants: {N: 1}\nshapes: y = [N]", name="old")
    assert expected in ws.run("diff", old, ws.spec(new), status=None).output
