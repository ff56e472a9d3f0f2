"""Outputs are easy to read: their width, their languages, the docs page's tables and the lists in a def."""

# ruff: noqa: RUF001

import json
import random
import re
from itertools import pairwise

import pytest
from markdown_it import MarkdownIt
from support.workspace import ALL_KINDS

from opgen.base import markdown
from opgen.base.wrapping import display_width
from opgen.emit.markdown_layout import bullet

DEF = "generated/op_host/scale_def.cpp"
PROTO = "generated/op_graph/scale_proto.h"
DOCS = "generated/docs/scale.md"
WITHOUT_PROSE = ("opgen_shapes.h", "opgen_torch.h", "_torch.cpp")
CHINESE = "对输入张量x的每个元素（包括float16和bfloat16）乘以缩放系数，并把结果写入输出张量。" * 6
MARKDOWN = MarkdownIt().enable(["table", "strikethrough"])


def render(ws, changes):
    ws.write("opgen.yaml", ALL_KINDS + "  readme: README.md\n")
    ws.spec(changes)
    ws.run("render")


def shown(inline):
    """What a reader sees, with angle quotes around code. There is no other markup."""
    assert {child.type for child in inline.children} <= {"text", "code_inline", "softbreak"}
    forms = {"text": "{}", "code_inline": "‹{}›", "softbreak": "\n"}
    return "".join(forms[child.type].format(child.content) for child in inline.children)


def rows(page, section):
    table = []
    tokens = MARKDOWN.parse(page.split(f"## {section}\n")[1].split("\n## ")[0])
    for previous, token in pairwise(tokens):
        if token.type == "tr_open":
            table.append([])
        elif previous.type in ("td_open", "th_open"):
            table[-1].append(shown(token))
    return table


@pytest.mark.parametrize("doxygen", ["", f"prototype: {{doc: {CHINESE}, notes: {CHINESE}}}"], ids=["plain", "doxygen"])
def test_chinese_keeps_to_the_width_in_every_output(ws, compiled, doxygen):
    render(
        ws,
        f"""
        header: {CHINESE}
        brief: {CHINESE}
        inputs: {{x: {{dtype: T, doc: {CHINESE}, comment: {CHINESE}}}}}
        attrs: {{mode: {{type: string, default: {CHINESE}, doc: {CHINESE}}}}}
        shapes: |
          assert rank(x) > 0, "{CHINESE[:60]}"
          y = x
        reference: return x
        {doxygen}
        """,
    )
    outputs = {name: data.decode() for name, data in ws.files().items() if not name.endswith(".yaml")}
    assert len(outputs) == 9
    for name, text in outputs.items():
        prose = re.sub(r"(?s)```python.*?```", "", text)
        assert max(map(display_width, prose.split("\n"))) <= 120, name
        assert CHINESE in re.sub(r"\n[ *#]*", "", text) or name.endswith(WITHOUT_PROSE), name
    definition, prototype = compiled(DEF, PROTO)
    assert definition["attrs"][0]["default"] == prototype["items"][-1][3] == CHINESE


def test_tables_and_code_in_a_prototype_are_not_wrapped(ws):
    words = "word " * 30 + "end"
    doc = f"| {words} |\n@code\n{words}\n@endcode\n  {words}"
    render(ws, f"prototype: {{doc: {json.dumps(doc)}}}")
    kept = f" * | {words} |\n * @code\n * {words}\n * @endcode\n"
    assert f"{kept} *   {'word ' * 22}word\n *   {'word ' * 7}end\n" in ws.read(PROTO)


def test_each_language_has_its_own_lines(ws):
    render(ws, "brief: Scales x.\ninputs: {x: {dtype: T, doc: 输入张量}}")
    assert re.search(r"@li x: A tensor of [\w, ]+\.\n \*     输入张量\n", ws.read(PROTO))
    assert "- 算子功能：\n\n  Scales x.\n" in ws.read("README.md")


def test_a_long_cell_of_the_readme_stays_in_its_table(ws):
    doc = f"{CHINESE}\n\n# 第二段"
    render(ws, f"inputs: {{x: {{dtype: T, doc: {json.dumps(doc)}}}}}")
    [table] = [token.content for token in MARKDOWN.parse(ws.read("README.md")) if "<table>" in token.content]
    assert f"<td>{CHINESE}<br><br># 第二段</td>" in re.sub(r"\n *", "", table)
    assert table.endswith("</table>\n")


def test_the_docs_page_has_tables_with_code_spans(ws):
    render(
        ws,
        """
        inputs: {x: {dtype: T, doc: "形状为[2 * N]|*a*"}, mask: {dtype: bool, param_type: optional}}
        attrs: {axes: {type: list_int, default: []}, n: int, mode: {type: string, default: "a|`b`\\\\|"}}
        aicore: [{socs: [ascend910b]}, {socs: [ascend950], signatures: {T: [float16]}}]
        signatures: {T: [float16, float32]}
        also_on: [ascend310p]
        """,
    )
    page = ws.read(DOCS)
    assert rows(page, "Runs on")[1:] == [
        ["‹ascend910b›", "AI Core", "2"],
        ["‹ascend950›", "AI Core", "1"],
        ["‹ascend310p›", "ships elsewhere", "-"],
    ]
    assert rows(page, "Inputs") == [
        ["Name", "Kind", "Dtypes", "Formats", "Description"],
        ["‹x›", "required", "‹float16›, ‹float32›", "‹ND›", "形状为[2 * N]|*a*"],
        ["‹mask›", "optional", "‹bool›", "‹ND›", "-"],
    ]
    assert rows(page, "Attributes")[1:] == [
        ["‹axes›", "optional", "‹list_int›", "‹[]›"],
        ["‹n›", "required", "‹int›", "-"],
        ["‹mode›", "optional", "‹string›", '‹"a|`b`\\\\|"›'],
    ]
    assert "\\[" not in page
    assert len({display_width(line) for line in page.split("## Inputs\n\n")[1].split("\n")[:4]}) == 1


def test_what_does_not_fit_in_a_row_goes_below_it(ws):
    many = [f"{kind}{bits}" for kind in ("int", "uint") for bits in (8, 16, 32, 64)] + ["float16", "float32", "double"]
    render(ws, f"signatures: {{T: {many}}}\ninputs: {{x: {{dtype: T, doc: The values.}}}}")
    _, first, second = rows(ws.read(DOCS), "Inputs")
    assert f"{first[2]} {second[2]}" == ", ".join(f"‹{dtype}›" for dtype in many)
    assert second[:2] == ["", ""]
    assert "|\n\n- `x`: The values.\n" in ws.read(DOCS)


@pytest.mark.parametrize("text", ["a", "`", "a``b`", " a ", " a", "  ", "a|b", "\\|", "a\\", "<b>*c*"])
def test_a_code_span_shows_its_text(text):
    assert rows(f"## T\n| a |\n| - |\n| {markdown.code_in_table(text)} |", "T")[1] == [f"‹{text}›"]


@pytest.mark.parametrize("seed", range(100))
def test_wrapped_prose_makes_no_markdown(seed):
    rng = random.Random(seed)
    words = ["张量", "的形状，", " ", " ", "a", "1", "\nb", *"_*[]()<>=-+#.:|`\\!~&", " * ", " <= ", " > "]
    words = rng.sample(words, 12)
    text = "x" + "".join(rng.choice(words) + rng.choice(["", "字", " "]) for _ in range(150))
    tokens = MARKDOWN.parse(bullet(markdown.escape_prose(text)))
    assert len(tokens) == 7  # a list, its item, a paragraph, and the text
    assert "".join(shown(tokens[3]).split()) == "".join(text.split())


PAIRS = """
    signatures:
      T: [float16, float32, bfloat16, int8]
      U: [bool, float8_e4m3fn, int64]
    outputs: {y: U}
"""


def grids(code):
    """For each list, the column of each entry of each of its lines."""
    lists = re.findall(r"\{\n( +(?:ge::)?(?:DT|FORMAT)_[^}]*)\}", code)
    lines = [[line.lstrip() for line in entries.split("\n")] for entries in lists]
    return [[[entry.start() for entry in re.finditer(r"\S+", line)] for line in each] for each in lines]


@pytest.mark.parametrize("tables", ["inline", "static", "anonymous"])
def test_parallel_lists_share_one_grid(ws, tables):
    render(ws, f"{PAIRS}    cpp: {{tables: {tables}}}")
    found = grids(ws.read(DEF))
    assert len(found) >= 3
    with_scope, without_scope = [[0, 22, 44, 66]] * 3, [[0, 18, 36, 54]] * 3
    assert [grid for grid in found if grid != with_scope] == ([without_scope] * 2 if tables == "anonymous" else [])


def test_a_chip_with_other_signatures_has_its_own_grid(ws):
    chips = "[{socs: [ascend910b]}, {socs: [ascend950], signatures: {U: [bool, int8]}}]"
    render(ws, f"{PAIRS}    aicore: {chips}")
    common, own = (grids(part) for part in ws.read(DEF).split("OpAICoreConfig"))
    assert {tuple(map(len, grid)) for grid in common} == {(4, 4, 4)}
    assert {tuple(map(len, grid)) for grid in own} == {(6, 2)}


def test_short_lists_stay_on_one_line(ws):
    render(ws, "signatures: {T: [float16, float32]}")
    assert ".DataType({ge::DT_FLOAT16, ge::DT_FLOAT})\n" in ws.read(DEF)
