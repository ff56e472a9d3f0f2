"""An op against the README that is kept by hand beside it."""

import pytest
from support.workspace import spec

from opgen.project.settings import project_of
from opgen.project.sources import load_spec
from opgen.rules.drift.readme import readme_drift

PRODUCTS = """\
| 产品 | 是否支持 |
|---|---|
| <term>Ascend 950PR/Ascend 950DT</term> | √ |
| <term>Atlas A2 训练系列产品/Atlas A2 推理系列产品</term> | √ |
| <term>Atlas 推理系列产品</term> | √ |
"""
PARAMETERS = """\
| 参数名 | 输入/输出/属性 | 描述 | 数据类型 |
|---|---|---|---|
| x | 输入 | 张量 | FLOAT16、FLOAT、DOUBLE |
| y | 输出 | 结果 | fp16/fp32 |
"""
PAGE = f"# Scale\n\n{PRODUCTS}\n{PARAMETERS}\n"
WITH_INT8 = "signatures: {T: [float16, float32, int8]}"
INT8_ON_950 = "aicore: [{socs: [ascend910b]}, {socs: [ascend910_95], signatures: {T: [float16, int8]}}]"


def deny(product, page=PAGE):
    return page.replace(f"{product}</term> | √", f"{product}</term> | \N{MULTIPLICATION SIGN}")


@pytest.fixture
def compare(ws):
    def run(page, changes="", folder="scale"):
        readme = ws.write(f"{folder}/README.md", page)
        path = ws.write(f"{folder}/op_host/scale.yaml", spec(changes))
        return list(readme_drift(load_spec(path, project_of(path)), readme.parent))

    return run


def test_a_readme_may_claim_more(compare):
    assert compare(PAGE) == []


def test_a_denied_chip_is_one_finding_even_if_it_has_more_dtypes(compare):
    [finding] = compare(deny("950DT"), INT8_ON_950)
    assert (finding.rule, finding.related.line) == ("readme-chip", 5)
    assert "ascend910_95 (Ascend 950PR/Ascend 950DT)" in finding.message
    assert [finding.rule for finding in compare(PAGE, INT8_ON_950)] == ["readme-dtypes"]


def test_a_chip_with_one_supported_product_is_supported(compare):
    page = deny("950DT").replace("Ascend 950PR/", "Ascend 950PR | √ |\n| ")
    assert compare(page, "aicore: [{socs: [ascend950]}]") == []


@pytest.mark.parametrize("page", [PAGE, "\ufeff" + PAGE.replace("\n", "\r\n").replace(" ", "\xa0")])
def test_missing_dtypes_are_one_finding(compare, page):
    [finding] = compare(page, WITH_INT8, folder="other")
    assert (finding.rule, finding.message) == ("readme-dtypes", "the README is missing int8 for input 'x', output 'y'")
    assert (finding.location.source.strip(), finding.related.line) == ("x: T", 11)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("| y |", "| out |"),
        ("| 输出 |", "| 属性 |"),
        ("fp16/fp32", "与x一致"),
        ("结果", "也支持INT8"),
    ],
)
def test_a_row_that_is_not_certainly_wrong_is_no_finding(compare, old, new):
    [finding] = compare(PAGE.replace(old, new), WITH_INT8)
    assert finding.message == "the README is missing int8 for input 'x'"


@pytest.mark.parametrize(
    ("note", "lacking"),
    [
        ("- Atlas A2: 数据类型支持INT8。", []),
        ("- Atlas A2: 不支持INT8。", ["input 'x', output 'y'"]),
        ("- `x`还支持INT8。", ["output 'y'"]),
        ("| x | y |\n|-|-|\n| FLOAT | INT8 |", ["input 'x'"]),
    ],
)
def test_dtypes_can_be_stated_below_the_table(compare, note, lacking):
    assert [finding.message.partition(" for ")[2] for finding in compare(PAGE + note, WITH_INT8)] == lacking


@pytest.mark.parametrize(("table", "rule"), [(PRODUCTS, "readme-dtypes"), (PARAMETERS, "readme-chip")])
def test_a_generated_table_is_left_to_check(compare, table, rule):
    page = PAGE.replace(table, f"<!-- opgen:begin table -->\n{table}<!-- opgen:end -->\n")
    assert [finding.rule for finding in compare(deny("A2 推理系列产品", page), WITH_INT8)] == [rule]


def test_the_page_of_another_op_is_not_compared(compare):
    assert compare(PAGE.replace("Scale", "Shift"), WITH_INT8, folder="shift") == []


def test_an_unreadable_readme_is_reported(compare):
    assert [finding.rule for finding in compare(PAGE.encode("gbk"))] == ["unreadable-sibling"]


@pytest.mark.parametrize(
    ("rows", "lacking"),
    [
        (["x 输入", "y 输出"], ["attribute 'max_bins'"]),
        (["x 输入", "maxBins 输入"], ["output 'y'"]),
        (["x 输入", "out 输出", "workspaceSize 输出"], ["attribute 'max_bins'"]),
        (["x 输入", "maxBinsOptional 输入", "yOut 输出"], []),
        (["self 输入", "bins 输入", "out 输出"], []),
        (["x、max_bins 输入", "y 输出"], []),
    ],
)
def test_a_parameter_without_a_row(compare, rows, lacking):
    table = "| 参数名 | 输入/输出 |\n|-|-|\n" + "".join(f"| {row.replace(' ', ' | ')} |\n" for row in rows)
    findings = compare(table, "attrs: {max_bins: int}")
    assert [finding.message.partition("no row for ")[2] for finding in findings] == lacking


@pytest.mark.parametrize(
    ("old", "new", "says"),
    [
        ("fp32", "FLAOT", "does not know the dtype FLAOT, for 'y'"),
        ("| 结果 ", "", "does not have one cell for each column, for 'y'"),
        ("A2 推理系列产品</term> | √", "A2 推理系列产品</term> | ?", "says neither yes nor no"),
    ],
)
def test_a_row_that_cannot_be_read_is_reported(compare, old, new, says):
    [finding] = compare(PAGE.replace(old, new))
    assert finding.rule == "unreadable-sibling"
    assert says in finding.message
