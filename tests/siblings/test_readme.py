"""Reading the tables of a hand-written README."""

from pathlib import Path

import pytest

from opgen.model.products import LONG_NAMES, SHORT_NAMES, chips_of
from opgen.model.vocabulary import BUILT_IN
from opgen.siblings.readme import Role, parse_readme
from opgen.siblings.readme_tables import Quirk

PRODUCT_TABLE = """\
| 产品 | 是否支持 |
|:--|:-:|
| <term>Ascend 950PR/Ascend 950DT</term> | √ |
| Atlas 推理系列产品 | x |
| 新产品 | 待定 |"""
HTML = """\
<table style="width: 9px"><colgroup><col></colgroup>
<thead><tr><th>参数名</th><th>输入/输出/属性</th><th>描述</th><th>数据类型</th><th>数据格式</th></tr></thead>
<tr><td>x</td><td>可选输入</td><td> a &lt; <b>b</b><br>c </td><td>FLOAT、BF16</td><td>ND</td></tr>
<tr><td>y</td><td>输出</td><td>结果</td><td>同x</td><td>-</td></tr>
</table>"""
PAGE = f"# Scale\n\n{PRODUCT_TABLE}\n\n## 参数说明\n\n{HTML}\n\n无\n"


def parse(text):
    return parse_readme(text, Path("README.md"))


@pytest.mark.parametrize(
    ("old", "new"), [("", ""), ("\n", "\r\n"), ("\n", "\r"), (" |", "\xa0|"), ("# S", "\ufeff# S")]
)
def test_both_tables_with_their_exact_places(old, new):
    text = PAGE.replace(old, new)
    readme = parse(text)
    [products], [parameters] = readme.product_tables, readme.parameter_tables
    assert text[slice(*products.table.span)] == PRODUCT_TABLE.replace(old, new)
    assert text[slice(*parameters.table.span)] == HTML.replace(old, new)
    assert products.table.quirks == parameters.table.quirks == set()
    marks = [(product.chip, product.supported) for product in products.products]
    assert marks == [("ascend950", True), ("ascend310p", False), (None, None)]
    x, y = parameters.parameters
    assert x[2:] == ("x", Role(("inputs",), optional=True), "a < b\nc", ("float32", "bfloat16"), ("ND",))
    assert x.cells["description"].written == "a &lt; <b>b</b><br>c"
    assert (y.dtypes, y.formats) == (None, None)
    place = readme.locate(y.cells["dtypes"].span)
    assert (place.line, place.source[place.column - 1 :][:2]) == (14, "同x")


def test_a_markdown_parameter_table():
    text = "参数名 | 输入 / 输出 | 描述 | 数据类型\n-|-|-|-\n`a_b` | 输入/输出 | \\|[a](b)\\<b\\> | fp16 / DT_INT8。"
    [parameter] = parse(text).parameter_tables[0].parameters
    assert parameter[2:] == ("a_b", Role(("inputs", "outputs"), False), "|a<b>", ("float16", "int8"), None)


@pytest.mark.parametrize(
    ("old", "new", "quirk"),
    [
        ("<td>x", '<td rowspan="2">x', Quirk.MERGED_CELLS),
        ("<td>-</td>", "", Quirk.UNEVEN_ROWS),
        ("<thead>", "<!-- </table> --><thead>", Quirk.COMMENT),
        ("<thead>", "注<thead>", Quirk.OUTSIDE_CELLS),
        ("结果", "<table><tr><td>1</td></tr></table>", Quirk.NESTED_TABLE),
        ("</table>", "", Quirk.BROKEN_HTML),
        ("</table>", "</table>注", Quirk.SHARED_LINE),
        ("<table", "  <table", Quirk.INDENTED),
    ],
)
def test_what_the_rows_do_not_show(old, new, quirk):
    [parameters] = parse(HTML.replace(old, new)).parameter_tables
    assert parameters.table.quirks == {quirk}
    assert len(parameters.parameters) == 2


def test_comments_around_a_row_do_not_end_the_table():
    row = "| Atlas 推理系列产品 | x |"
    [products] = parse(PRODUCT_TABLE.replace(row, f'<!-- npu="310p" id1 -->\n{row}\n<!-- end id1 -->')).product_tables
    assert (len(products.products), products.table.quirks) == (3, {Quirk.COMMENT})


@pytest.mark.parametrize("around", ["```\n{}```\n", "<!--\n{}-->\n"])
def test_tables_in_code_and_comments_are_skipped(around):
    readme = parse(around.format(PAGE) + "`<table>`\n\n" + PAGE)
    assert (len(readme.product_tables), len(readme.parameter_tables)) == (1, 1)


def test_every_part_of_a_page_can_be_read():
    for end in range(len(PAGE)):
        for found in parse(PAGE[:end]).parameter_tables:
            assert found.table.span.end <= end


def test_products_name_their_chips():
    for chip, product in [*LONG_NAMES.items(), *SHORT_NAMES.items()]:
        assert chips_of(product, BUILT_IN) == (chip,)
    assert chips_of("Atlas A2 训练系列产品 / Atlas 800I A2推理产品", BUILT_IN) == ("ascend910b",)
    assert chips_of("Atlas A2 训练系列产品/Atlas A3 训练系列产品", BUILT_IN) == ()
