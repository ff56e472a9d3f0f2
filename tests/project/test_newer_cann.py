"""The newest dtypes, chips and product names, and those that a project adds."""

# ruff: noqa: RUF001

import json
import re

import pytest
from support.workspace import ALL_KINDS

import opgen
from opgen.model.products import LONG_NAMES, SHORT_NAMES

PROJECT = f"""{ALL_KINDS}  readme: README.md
extra_dtypes: {{int6: 44}}
extra_socs:
  ascend970: {{product: "Ascend 970 <A|B>", test_kit: Ascend970X}}
  ascend971: {{}}
sets: {{packed: [int8, DT_INT6]}}
"""
SPEC = """\
op: Pack
signatures: {T: packed}
inputs: {x: float16}
outputs: {y: T, scale: int6}
attrs: {to: {type: dtype, default: 44, binds: T}}
aicore: [{socs: [ascend970]}]
also_on: [ascend971]
prototype: {attrs: {to: {type: dtype}}}
shapes: |
  y = x
  scale = x
reference: return x, x
cases: {small: {inputs: {x: [2]}, outputs: {scale: {shape: [2], dtype: int6}}}}
"""
SHORT_TABLE = """\
| 产品 | 是否支持 |
|---|:---:|
| <term>Ascend 960PR&960DT系列产品</term> | × |
| <term>Ascend 950PR&950DT系列产品</term> | √ |
| <term>Atlas A3系列产品</term> | × |
| <term>Atlas A2系列产品</term> | × |
| <term>Atlas 200I/500 A2推理产品</term> | × |
| <term>Atlas推理系列产品</term> | × |
| <term>Atlas训练系列产品</term> | × |
"""
LONG_TABLE = "| 产品 | 是否支持 |\n|---|---|\n" + "".join(
    f"| <term>{name}</term> | {'√' if chip == 'ascend950' else '×'} |\n" for chip, name in list(LONG_NAMES.items())[2:8]
)
HUAWEI = 'specs: ["*/op_host/*.yaml"]\nfiles: {def: "{spec_dir}/{name}_def.cpp", readme: "{spec_dir}/../README.md"}\n'
DEF = "pack/op_host/pack_def.cpp"


def write_def(ws, dtype="ge::DT_INT8", format_="ge::FORMAT_ND", socs=("ascend950",), more=""):
    configs = "".join(f'this->AICore().AddConfig("{soc}");\n' for soc in socs)
    code = f"""#include "register/op_def_registry.h"
namespace ops {{
class Pack : public OpDef {{
public:
    explicit Pack(const char* name) : OpDef(name)
    {{
        this->Input("x").ParamType(REQUIRED).DataType({{ge::DT_FLOAT16}}).Format({{ge::FORMAT_ND}});
        this->Output("y").ParamType(REQUIRED).DataType({{{dtype}}}).Format({{{format_}}});
        {more}{configs}
    }}
}};
OP_ADD(Pack);
}}
"""
    ws.write(DEF, code)


def migrated(ws, *options):
    ws.run("import", DEF, *options)
    ws.run("render", "--force")
    ws.run("check")
    return ws.read(DEF)


def rows(page):
    return re.findall(r"\| <term>(.*)</term> \| (.) \|", page)


@pytest.mark.parametrize(
    ("written", "name"),
    [
        ("static_cast<ge::DataType>(43)", "DT_HIFLOAT4_SCALE"),
        ("ge::DT_HIFLOAT4_SCALE", "DT_HIFLOAT4_SCALE"),
        ("static_cast<ge::DataType>(44)", "DT_INT6"),
        ("ge::DT_INT6", "DT_INT6"),
        ("ge::DataType::DT_INT6", "DT_INT6"),
        ("ge::DT_MAX", "DT_MAX"),
    ],
)
def test_a_def_gives_a_dtype_by_name_or_by_number(ws, written, name):
    ws.write("opgen.yaml", HUAWEI + "extra_dtypes: {int6: 44}")
    write_def(ws, written, more=f'this->Attr("to").AttrType(OPTIONAL).Int({written});')
    code = migrated(ws)
    assert f"DataType({{ge::{name}}})" in code
    assert f"Int(ge::{name})" in code


@pytest.mark.parametrize(
    "written",
    [
        {"dtype": "static_cast<ge::DataType>(44)"},
        {"format_": "static_cast<ge::Format>(55)"},
        {"format_": "static_cast<ge::Format>(255)"},
    ],
)
def test_the_number_of_an_end_marker_is_refused(ws, written):
    ws.write("opgen.yaml", HUAWEI)
    write_def(ws, **written)
    before = ws.files()
    output = ws.run("import", DEF, status=1).output
    assert "is not a valid" in output
    assert ("extra_dtypes" in output) == ("dtype" in written)
    assert ws.files() == before


def test_an_attribute_keeps_the_number_of_an_end_marker(ws):
    ws.write("opgen.yaml", HUAWEI)
    write_def(ws, more='this->Attr("to").AttrType(OPTIONAL).Int(static_cast<ge::DataType>(44));')
    assert "Int(44)" in migrated(ws)
    assert "invalid-default" in ws.rules("lint", ws.spec("attrs: {to: {type: dtype, default: 44}}"))


def test_every_output_knows_the_words_of_the_project(ws):
    ws.write("opgen.yaml", PROJECT)
    ws.write("specs/pack.yaml", SPEC)
    ws.run("render")
    ws.run("check")
    assert "Int(ge::DT_INT6)" in ws.read("generated/op_host/pack_def.cpp")
    assert ".ATTR(to, Type, DT_INT6)" in ws.read("generated/op_graph/pack_proto.h")
    assert "ge::DT_INT6" in ws.read("generated/op_host/pack_infershape.cpp")
    assert '"int6": 44' in ws.read("generated/reference/pack_ref.py")
    assert all(
        text in ws.read("generated/cases/ttk_kernel_pack_st.csv")
        for text in ("'int6'", "{'to': 44}", "('Ascend970X',)")
    )
    assert rows(ws.read("README.md"))[0] == (r"Ascend 970 \<A\|B\>", "√")
    assert "INT8、INT6" in ws.read("README.md")
    examples = json.loads(ws.run("schema").output)["$defs"]["dtypes"]["examples"]
    assert "int6" in examples


def test_the_files_beside_a_def_are_checked_for_the_words_of_the_project(ws):
    ws.write("opgen.yaml", "extra_dtypes: {int6: 44}\nextra_socs: {ascend970: {product: Atlas A7系列产品}}")
    write_def(ws, "ge::DT_INT6", socs=["ascend970"])
    ws.write("pack/README.md", f"# Pack\n\n{SHORT_TABLE}| <term>Atlas A7 系列产品</term> | × |\n")
    chain = (
        "REG_OP(Pack)\n.INPUT(x, TensorType({DT_INT6}))\n.OUTPUT(y, TensorType({DT_INT6}))\n.OP_END_FACTORY_REG(Pack)"
    )
    ws.write("pack/op_graph/pack_proto.h", chain)
    assert {"readme-chip", "proto-dtypes"} <= set(ws.rules("lint", DEF))


def test_projects_in_one_process_do_not_share_words(ws):
    for folder, project in {"a": "{int6: 44}", "b": "{int6: 50}", "c": "{}"}.items():
        ws.write(f"{folder}/opgen.yaml", f"extra_dtypes: {project}")
        spec = ws.spec("attrs: {to: {type: dtype, default: int6}}")
        ws.write(f"{folder}/specs/scale.yaml", ws.read(spec))
    first, second = opgen.load("a/specs/scale.yaml"), opgen.load("b/specs/scale.yaml")
    assert [spec.registration()["attrs"][-1]["default"] for spec in (first, second)] == [44, 50]
    with pytest.raises(opgen.OpgenError, match="unknown dtype 'int6'"):
        opgen.load("c/specs/scale.yaml")


@pytest.mark.parametrize(
    ("entry", "rule"),
    [
        ("extra_dtypes: {int6: 43}", "invalid-value"),
        ("extra_dtypes: {int6: 44, int7: 44}", "invalid-value"),
        ("extra_dtypes: {int6: -1}", "invalid-value"),
        ("extra_dtypes: {int8: 44}", "reserved-name"),
        ("extra_dtypes: {half: 44}", "reserved-name"),
        ("extra_dtypes: {max: 44}", "reserved-name"),
        ("extra_dtypes: {nd: 44}", "reserved-name"),
        ("extra_dtypes: {dt_int6: 44}", "invalid-name"),
        ("extra_dtypes: {int6: 44}\nsets: {int6: [int8]}", "reserved-name"),
        ("extra_socs: {ascend970: {kit: Ascend970}}", "unknown-key"),
    ],
)
def test_a_wrong_entry_is_refused(ws, entry, rule):
    ws.write("opgen.yaml", entry)
    assert f"error[{rule}]" in ws.run("lint", ws.spec(), status=1).output


def test_entries_that_opgen_knows_and_a_list_of_chips_are_accepted(ws):
    ws.write("opgen.yaml", "extra_dtypes: {hifloat4_scale: 43}\nextra_socs: [ascend960dt, ascend970]")
    assert not ws.rules("lint", ws.spec("aicore: [{socs: [ascend960dt, ascend960pr, ascend970]}]"))


def test_lint_reads_the_short_names(ws):
    write_def(ws, socs=["ascend960pr", "ascend910b"])
    ws.write("pack/README.md", f"# Pack\n\n{SHORT_TABLE}")
    output = ws.run("lint", DEF).output
    assert "ascend960pr (Ascend 960PR&960DT系列产品)" in output
    assert "ascend910b (Atlas A2系列产品)" in output


@pytest.mark.parametrize(("table", "other"), [(SHORT_TABLE, LONG_NAMES), (LONG_TABLE, SHORT_NAMES)])
def test_a_table_keeps_its_names_whatever_the_prose_uses(ws, table, other):
    ws.write("opgen.yaml", HUAWEI)
    write_def(ws)
    ws.write("pack/README.md", f"# Pack\n\n{table}\n{'、'.join(other.values())}\n")
    migrated(ws, "--region")
    page = ws.read("pack/README.md")
    assert rows(page) == rows(table)
    assert re.search(r"(?s)opgen:begin products.*prettier-ignore-start.*\| 产品.*prettier-ignore-end", page)


@pytest.mark.parametrize(
    ("socs", "first_rows"),
    [
        ("ascend950", [("Ascend 950PR&950DT系列产品", "√")]),
        ("ascend960dt, ascend960pr", [("Ascend 960PR&960DT系列产品", "√"), ("Ascend 950PR&950DT系列产品", "×")]),
        ("ascend960dt", [("Ascend 960PR系列产品", "×"), ("Ascend 960DT系列产品", "√")]),
    ],
)
def test_a_new_readme_has_the_short_names(ws, socs, first_rows):
    ws.write("opgen.yaml", "files: {readme: README.md}")
    ws.spec(f"aicore: [{{socs: [{socs}]}}]")
    ws.run("render")
    ws.run("check")
    assert rows(ws.read("README.md"))[: len(first_rows)] == first_rows


def test_import_takes_over_a_prototype_with_a_dtype_of_the_project(ws):
    files = 'files: {def: "{spec_dir}/{name}_def.cpp", proto: "{spec_dir}/../op_graph/{name}_proto.h"}'
    ws.write("opgen.yaml", f'specs: ["*/op_host/*.yaml"]\n{files}\nextra_dtypes: {{int6: 44}}')
    write_def(ws, "ge::DT_INT6")
    tensors = ".INPUT(x, TensorType({DT_FLOAT16}))\n.OUTPUT(y, TensorType({DT_INT6}))\n"
    chain = f"REG_OP(Pack)\n{tensors}.ATTR(to, Type, DT_INT6)\n.OP_END_FACTORY_REG(Pack)"
    ws.write("pack/op_graph/pack_proto.h", f"namespace ge {{\n{chain}\n}}\n")
    migrated(ws)
    prototype = ws.read("pack/op_graph/pack_proto.h")
    assert "Generated by opgen" in prototype
    assert ".ATTR(to, Type, DT_INT6)" in prototype
