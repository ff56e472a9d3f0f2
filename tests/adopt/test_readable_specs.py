"""Imported specs are laid out for the people who will keep them."""

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from support.meaning import meaning
from support.workspace import BODY, cpp_def

from opgen.adopt.writer import dump


def imported(ws, code):
    path = ws.write("scale_def.cpp", code)
    ws.run("import", path)
    assert meaning(ws.show("scale.yaml")) == meaning(ws.show(path))
    return ws.read("scale.yaml")


def with_columns(columns):
    calls = (
        f'Input("{name}").DataType({{{", ".join(f"ge::DT_{dtype.upper()}" for dtype in dtypes)}}});'
        for name, dtypes in columns.items()
    )
    return cpp_def("\n".join(calls) + 'AICore().AddConfig("mc62");')


def test_columns_follow_the_order_of_the_tensors(ws):
    columns = {"slow": ["int8", "int8", "int8", "bool"], "fast": ["int16", "int32", "int64", "int16"]}
    assert "  Slow, Fast:\n    - [int8, [int16, int32, int64]]\n    - [bool, int16]\n" in imported(
        ws, with_columns(columns)
    )


def test_a_wide_table_keeps_each_row_on_one_line_under_its_variables(ws):
    dtypes = ["float8_e4m3fn", "complex128", "int8", "float8_e5m2", "hifloat8", "uint64", "int32", "bool", "int4"]
    columns = {f"t{shift}": (dtypes * 2)[shift : shift + 5] for shift in range(9)}
    lines = imported(ws, with_columns(columns)).split("\n")
    header, *rows = lines[lines.index("signatures:") + 1 :][:6]
    assert max(map(len, rows)) > 120
    for shift, (name, column) in list(enumerate(columns.items()))[1:]:
        start = header.index(name.upper())
        assert [row[start:].split(",")[0].rstrip("]") for row in rows] == column, shift


def test_the_limits_of_int64_keep_their_names(ws):
    text = imported(ws, cpp_def(BODY + 'Attr("a").AttrType(OPTIONAL).ListInt({INT64_MAX, INT64_MIN, 2147483647});'))
    assert "a: {type: list_int, default: [INT64_MAX, INT64_MIN, 2147483647]}" in text


COMMENTED = """\
#include "register/op_def_registry.h"
namespace ops {
// Scales; "fast" {.
class Scale : public OpDef {
public:
    explicit Scale(const char* name) : OpDef(name)
    {
        // 输入
        // in two lines
        this->Input("x").DataType({ge::DT_FLOAT16, /* half */
                                   ge::DT_FLOAT});
        this->Output("y")  // the result
            .DataType({ge::DT_FLOAT16, ge::DT_FLOAT});
        this->Attr("mode").AttrType(OPTIONAL).String("a;b"); // a or b
        // no default
        this->Attr("axis").Int();
        this->AICore().AddConfig("mc62");
        // The small chip.
        OpAICoreConfig small("kirinx90");
        small.DynamicFormatFlag(false); // fixed
        small.Input("x").DataType({ge::DT_INT8, ge::DT_BOOL}); // quantised
        this->AICore().AddConfig("kirinx90", small);
    }
};
OP_ADD(Scale);
}
"""


def test_comments_stay_beside_their_tensor_attribute_or_chip(ws):
    text = imported(ws, COMMENTED)
    assert text.startswith('op: Scale  # Scales; "fast" {.\n')
    assert "inputs:\n  # 输入\n  # in two lines\n  # half\n  x: T\n" in text
    assert "  y: T  # the result\n" in text
    assert '  mode: {type: string, default: "a;b"}  # a or b\n  axis: int  # no default\n' in text
    assert "  - socs: [mc62]\n  # The small chip.\n  # fixed\n  # x: quantised\n  - socs: [kirinx90]\n" in text
    assert ws.rules("import", "scale_def.cpp", "--force") == []


@pytest.mark.parametrize("comment", ["/* a\nop: Other */", "// a\u2028op: Other", "// a \x1b b"])
def test_a_comment_stays_a_comment(ws, comment):
    assert "# a" in imported(ws, cpp_def(BODY + comment))


@pytest.mark.parametrize(("other_chip", "has_default"), [("", False), ('AICore().AddConfig("mc62");', True)])
def test_a_setting_that_every_chip_undoes_is_not_a_default(ws, other_chip, has_default):
    calls = [f'Input("{name}").DataType({{ge::DT_INT8}})' for name in "abcd"]
    own = "".join(f"{call}.AutoContiguous();" for call in calls)
    overrides = "".join(f"c.{call};" for call in calls)
    body = f'{own} OpAICoreConfig c("kirinx90"); {overrides} AICore().AddConfig("kirinx90", c); {other_chip}'
    assert ("auto_contiguous: true}\ninputs" in imported(ws, cpp_def(body))) == has_default


def test_the_projects_header_is_not_repeated_however_it_is_wrapped_or_wherever_it_is_used(ws):
    files = "files: {def: '{spec_dir}/{name}_def.cpp', proto: '{spec_dir}/{name}_proto.h'}"
    ws.write("opgen.yaml", f"specs: '*.yaml'\n{files}\nheader: Copyright 2026 Us.")
    assert "header" not in imported(ws, "/*\n\xa0* Copyright\n\xa0*   2026 Us. */\n" + cpp_def(BODY))

    tensors = ".INPUT(x, TensorType::ALL()).OUTPUT(y, TensorType::ALL())"
    ws.write(
        "scale_proto.h", f"// Copyright 2026 Us.\nnamespace ge {{ REG_OP(Scale){tensors}.OP_END_FACTORY_REG(Scale) }}"
    )
    ws.run("import", "--force", ws.write("scale_def.cpp", "// Copyright 2025 Us.\n" + cpp_def(BODY)))
    assert "2026" not in ws.read("scale.yaml")
    ws.run("render", "--force")
    assert "Copyright 2026 Us." in ws.read("scale_proto.h") and "Copyright 2025 Us." in ws.read("scale_def.cpp")


def test_an_allow_comment_becomes_the_specs_allow(ws):
    imported(ws, cpp_def(BODY + 'Attr("a").Int(1); // opgen: allow required-default'))
    assert ws.rules("lint", "scale.yaml") == []


def test_one_long_cell_does_not_widen_the_other_rows():
    formats = ["FRACTAL_NZ", "FRACTAL_NZ_C0_2", "FRACTAL_NZ_C0_4", "FRACTAL_NZ_C0_16"]
    text = dump({"signatures": {"F, T": [["ND", "int8"], ["NCHW", "bool"], [formats, "int4"]]}})
    assert "    - [ND,   int8]\n    - [NCHW, bool]\n" in text


def test_quotes_are_chosen_to_avoid_escapes():
    assert dump({"brief": 'Scales "x".'}) == "brief: 'Scales \"x\".'\n"


@given(st.lists(st.text(" ab#:'\"\\\t中-", max_size=30), max_size=30).map(" ".join))
def test_a_doc_is_read_back_as_it_was(doc):
    spec = {"inputs": {"x": {"dtype": "T", "doc": doc}}}
    assert yaml.safe_load(dump(spec)) == spec


def test_a_long_doc_is_folded():
    text = dump({"inputs": {"x": {"doc": "A tensor, of any rank. " * 10 + "Required."}}})
    assert "    doc: >-\n" in text
    assert max(map(len, text.split("\n"))) <= 120
