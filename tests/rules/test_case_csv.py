"""An op against the hand-written CSV of its test cases."""

import csv
import io

import pytest
from support.workspace import spec

SPEC = spec("""
    inputs: {x: T, axis: int32, bias: {dtype: T, param_type: optional}}
    attrs: {eps: {type: float, default: 1e-8}}
""")
CSV = "scale/tests/st/arch35/ttk_kernel_scale_st.csv"
ROW = {
    "testcase_name": "first",
    "op_name": "scale",
    "input_shapes": "((2, 3), (), None)",
    "input_dtypes": "('fp16', 'int32', 'int8')",
    "output_shapes": "[[2, 3]]",
    "output_dtypes": "'float16'",
    "attributes": "{'eps': inf, 'axis': 1, 'impl_mode': 'high_precision', '#pad': 1}",
    "soc_series": "",
    "is_enabled": "TRUE",
    "remark": "第一行\n第二行",
}


def table(*changes, **dialect):
    text = io.StringIO()
    rows = [ROW.keys(), ROW.values(), *((ROW | change).values() for change in changes)]
    csv.writer(text, **{"lineterminator": "\n", **dialect}).writerows(rows)
    return text.getvalue()


@pytest.fixture
def op(ws):
    return ws.write("scale/op_host/scale.yaml", SPEC)


@pytest.mark.parametrize(
    ("change", "rule", "says"),
    [
        ({"attributes": "{'epss': 1}"}, "csv-attribute", "sets 'epss'"),
        ({"input_shapes": "((2,), ())"}, "csv-tensor-count", "3 inputs, but the test CSV has 2 shapes"),
        ({"output_shapes": "((2,), None)"}, "csv-tensor-count", "1 output, but the test CSV has 2 shapes"),
        ({"input_dtypes": "('float16',)"}, "csv-signature", "uses float16 for input 'axis', but"),
        ({"input_shapes": "((2,), (), (2,))"}, "csv-signature", "uses int8 for input 'bias', but"),
        ({"output_dtypes": "['fp32']"}, "csv-signature", "fp16 for input 'x' together with fp32 for output 'y'"),
    ],
)
def test_a_mistake_in_many_rows_and_files_is_one_finding(ws, op, change, rule, says):
    ws.write(CSV, table(change, change))
    ws.write(CSV.replace("arch35/", ""), table(change))
    [finding] = ws.findings("lint", op)
    assert (finding["rule"], finding["severity"]) == (rule, "warning")
    assert says in finding["message"]
    assert (finding["related"]["file"], finding["related"]["line"]) == (CSV, 4)


@pytest.mark.parametrize(
    "change",
    [
        {"input_shapes": "(((2,), (3,)), (), None)", "input_dtypes": "(('fp16', 'fp16'), 'int32', None)"},
        {"output_shapes": "ELEWISE", "attributes": "{'eps_in__': 1}"},
        {"output_shapes": "((2, 3))", "soc_series": "Ascend910B", "attributes": "None"},
        {"input_shapes": "()", "input_dtypes": "(", "is_enabled": "FALSE"},
        {"input_shapes": "()", "op_name": "other"},
    ],
    ids=range(5),
)
def test_rows_that_are_right_or_not_for_this_op(ws, op, change):
    ws.write("scale/op_host/other_def.cpp", "")
    ws.write(CSV, table(change))
    assert ws.rules("lint", op) == []


@pytest.mark.parametrize(
    ("change", "says"),
    [
        ({"input_dtypes": "\N{FULLWIDTH LEFT PARENTHESIS}'int8',)"}, "'input_dtypes' is not valid Python"),
        ({"output_dtypes": "('int8'"}, "'output_dtypes' is not valid Python"),
        ({"input_dtypes": "('int8',) * 3"}, "not a plain tuple of quoted names"),
        ({"input_dtypes": "('int8', 'int8')"}, "does not have one entry for each input"),
        ({"input_shapes": "(*[(2,)] * 2, None)"}, "not a plain tuple of shapes"),
        ({"attributes": "{eps: 1}"}, "not a plain dict"),
        ({"attributes": "{'a': " + "(" * 5000}, "not valid Python"),
        ({"attributes": "-" * 50_000 + "1"}, "'attributes' is not"),
        ({"soc_series": "('Ascend950'"}, "'soc_series' is not valid Python"),
        ({"is_enabled": "否"}, "not true or false"),
        ({"op_name": ""}, "no op_name"),
        ({"op_name": "scael"}, "'scael', which is not an op in this folder"),
    ],
    ids=range(12),
)
def test_what_cannot_be_read_is_reported_at_its_first_row(ws, op, change, says):
    ws.write(CSV, table(change, change))
    [finding] = ws.findings("lint", op)
    assert (finding["rule"], finding["file"], finding["line"]) == ("unreadable-sibling", CSV, 4)
    assert says in finding["message"]


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("op_name,input_shapes\nscale,((2,3),)\n", ["the row has more cells than the header"]),
        ('op_name,remark\nscale,"open\nscale,lost\n', ["a quote is not closed"]),
        ("op_name,remark\nscale,one, two", []),
    ],
)
def test_rows_that_lack_quotes(ws, op, text, says):
    ws.write(CSV, text)
    assert [finding["message"].partition(": ")[2] for finding in ws.findings("lint", op)] == says


def test_a_cell_is_never_run(ws, op):
    code = "open('ran', 'w')"
    ws.write(CSV, table({"input_shapes": code, "input_dtypes": code, "attributes": f"{{'eps': {code}}}"}))
    assert ws.rules("lint", op) == ["unreadable-sibling"] * 2
    assert not (ws.root / "ran").exists()


@pytest.mark.parametrize(
    ("series", "rules"), [("", []), ("('Ascend950',)", []), ("('Ascend910B',)", ["csv-signature"])]
)
def test_a_row_must_fit_one_of_its_chips(ws, op, series, rules):
    ws.write(
        op, spec("aicore: [{socs: [ascend910b]}, {socs: [ascend950], signatures: {T: [float16, int8]}}]", base=SPEC)
    )
    ws.write(CSV, table({"input_dtypes": "('int8', 'int32', None)", "output_dtypes": "'int8'", "soc_series": series}))
    assert ws.rules("lint", op) == rules


@pytest.mark.parametrize(
    ("encoding", "dialect"),
    [("utf-8-sig", {"lineterminator": "\r\n"}), ("gbk", {"quoting": csv.QUOTE_ALL}), ("utf-8", {"delimiter": ";"})],
)
def test_files_as_spreadsheets_save_them(ws, op, encoding, dialect):
    ws.write(CSV, "")
    (ws.root / CSV).write_bytes(table({"attributes": "{'epss': 1}"}, **dialect).encode(encoding))
    assert ws.rules("lint", op) == ["csv-attribute"]


@pytest.mark.parametrize("text", ["a,b\n1,2\n", "op_name\n" + "x" * 200_000], ids=["no header", "long cell"])
def test_a_file_that_cannot_be_read_is_reported(ws, op, text):
    ws.write(CSV, text)
    assert ws.rules("lint", op) == ["unreadable-sibling"]


def test_a_generated_file_is_left_to_check(ws, op):
    text = table({"attributes": "{'epss': 1}"})
    ws.write(CSV, text.replace(ROW["remark"], "Generated by opgen from scale/op_host/scale.yaml. Do not edit.", 1))
    assert ws.rules("lint", op) == []
