"""Prose in two languages, formulas, and the `readme` output."""

# ruff: noqa: RUF001

import re

import pytest
from support.workspace import ALL_KINDS

from opgen.base.markdown import formula_block

README = "README.md"
DOCS = "generated/docs/scale.md"


@pytest.fixture(autouse=True)
def project(ws):
    ws.write("opgen.yaml", ALL_KINDS + f"  readme: {README}\n")


def rendered(ws, changes=""):
    ws.spec(changes)
    ws.run("render")
    ws.run("check")
    return ws.read(README)


def marks(page):
    return "".join(re.findall(r"\| ([√×]) \|", page))


def cells(page, name):
    return re.findall("<td>(.*)</td>", re.search(rf"(?s)<td>{name}</td>.*?</tr>", page)[0])[1:]


@pytest.mark.parametrize(
    ("prose", "english", "chinese"),
    [
        ("Words", "Words", "Words"),
        ("{en: Words, zh: 文字}", "Words", "文字"),
        ("{en: Words}", "Words", "Words"),
        ("{zh: 文字}", "文字", "文字"),
        ("{en: '', zh: 文字}", None, "文字"),
    ],
)
def test_each_output_uses_its_language_or_else_the_other(ws, prose, english, chinese):
    changes = f"brief: {prose}\ninputs: {{x: {{dtype: T, doc: {prose}}}}}\nattrs: {{n: {{type: int, doc: {prose}}}}}"
    assert re.findall("Words|文字", rendered(ws, changes)) == [chinese] * 3
    for output in (DOCS, "generated/op_graph/scale_proto.h"):
        assert set(re.findall("Words|文字", ws.read(output))) == {english} - {None}


@pytest.mark.parametrize(
    ("changes", "rule"),
    [("brief: {cn: 文字}", "unknown-key"), ("also_on: [ascend91b]", "unknown-soc")],
)
def test_mistakes_are_reported(ws, changes, rule):
    assert rule in ws.rules("lint", ws.spec(changes))


def test_other_chips_reach_only_the_readme_and_the_docs(ws):
    assert marks(rendered(ws)) == "××√×××"
    before = ws.files()
    assert marks(rendered(ws, "also_on: [ascend910_95, kirin9030]")) == "√×√×××√"
    assert {name for name, data in ws.files().items() if data != before[name]} == {README, DOCS, "specs/scale.yaml"}


def test_the_parameter_table_covers_all_chips_and_lists_their_exceptions(ws):
    changes = """
inputs: {x: T, mask: {dtype: bool, param_type: optional}}
attrs: {axes: {type: list_int, default: [0]}}
aicore: [{socs: [ascend910b]}, {socs: [ascend950], signatures: {T: [float16, bfloat16]}}]
"""
    page = rendered(ws, changes)
    assert cells(page, "x") == ["输入", "-", "FLOAT16、FLOAT、BFLOAT16", "ND"]
    assert cells(page, "mask") == ["可选输入", "-", "BOOL", "ND"]
    assert cells(page, "axes") == ["可选属性", "-", "LISTINT", "-"]
    assert "A2系列产品</term>：x、y不支持BFLOAT16。" in page
    assert "950DT系列产品</term>：x、y不支持FLOAT。" in page


def test_text_stays_text(ws):
    text = r'"</td><b>&\n\n<!-- opgen:end -->\n# [a](b)"'
    page = rendered(ws, f"brief: {text}\ninputs: {{x: {{dtype: T, doc: {text}}}}}")
    assert cells(page, "x")[1] == "&lt;/td&gt;&lt;b&gt;&amp;<br><br>&lt;!-- opgen:end --&gt;<br># [a](b)"
    lines = [r"\</td\>\<b\>\&<br><br>", r"\<!-- opgen:end --\><br>", r"\# \[a\](b)"]
    assert "\n  ".join(["：\n", *lines]) + "\n" in page


@pytest.mark.parametrize("written", [r"y = \alpha x_1", r"$$ y = \alpha x_1 $$", r"$y = \alpha x_1$"])
def test_the_formula_is_on_both_pages(ws, written):
    assert "\n  $$\n  y = \\alpha x_1\n  $$\n" in rendered(ws, f"formula: {written}")
    assert "\n$$\ny = \\alpha x_1\n$$\n" in ws.read(DOCS)


@pytest.mark.parametrize(
    ("latex", "safe"),
    [
        ("a $$ b \\$ \\\\$", "a \\$\\$ b \\$ \\\\\\$"),
        ("a\n\n# b\n```\n- c\n1. d", "a\n{}# b\n{}```\n{}- c\n{}1. d"),
        ("<!-- opgen:end --><script> [a](b)", "< !-- opgen:end -->< script> [a] (b)"),
        ("x & x < 0 \\\\\n0.5 & x > 0", "x & x < 0 \\\\\n0.5 & x > 0"),
    ],
)
def test_a_formula_cannot_leave_its_block(latex, safe):
    assert formula_block(latex) == f"$$\n{safe}\n$$"


def test_the_rest_of_the_page_and_a_table_without_markers_stay_with_their_authors(ws):
    page = re.sub(r"(?s)<!-- opgen:begin parameters.*opgen:end -->", "我们的表格", rendered(ws))
    page = f'<!-- npu="950" id1 -->\n{page}<!-- end id1 -->\n'
    ws.write(README, page)
    changed = rendered(ws, "brief: Other\nalso_on: [ascend950]")
    assert changed == page.replace("950DT系列产品</term> | ×", "950DT系列产品</term> | √") != page


def test_a_page_without_regions_is_never_replaced(ws):
    ws.write(README, "# Ours\n")
    ws.spec()
    assert "'skip'" in ws.run("render", "--force", status=1).output
    assert ws.read(README) == "# Ours\n"
