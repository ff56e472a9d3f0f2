"""Users' text stays text in C++, Python and Markdown, however the file was saved."""

import ast
import inspect
import json
import os
import re
import subprocess
import sys

import pytest
from markdown_it import MarkdownIt
from support import kit
from support.workspace import ALL_KINDS, ROOT, spec

from opgen.base.wrapping import display_width

HOSTILE = [
    'say "hi" \\ and \\n',
    "*/ int broken; /*",
    '""" or \'\'\' then "',
    "ends in a backslash \\",
    'OP_ADD(Evil) .AddConfig("evil")',
    "??/ {{ op }} {% raw %} %s {0}",
    "--> <script> | a | `b` *c* [d](e) &amp; #1",
    "求均值，返回 y",  # noqa: RUF001
    "fmt: on",
    "clang-format on",
    "- 1. item",
    "word " * 40 + "x" * 20,
]


def with_text(text):
    quoted = json.dumps(text, ensure_ascii=False)
    return f"""
        header: {quoted}
        brief: {quoted}
        inputs: {{x: {{dtype: T, doc: {quoted}, comment: {quoted}}}}}
        attrs: {{mode: {{type: string, default: {quoted}, doc: {quoted}}}}}
        aicore: [{{socs: [ascend910b], config: {{opFile.value: {quoted}}}}}]
        reference: return x
    """


@pytest.fixture
def outputs(ws):
    ws.write("opgen.yaml", ALL_KINDS)
    for number, text in enumerate(HOSTILE):
        ws.spec(with_text(text) + f"    op: Op{number}", name=f"op{number}")
    ws.run("render")
    return {name: data.decode() for name, data in ws.files().items() if name.startswith("generated")}


def test_cpp_compiles_and_holds_what_was_typed(ws, outputs, compiled):
    paths = [
        f"generated/{kind}".format(n)
        for n in range(len(HOSTILE))
        for kind in ("op_host/op{}_def.cpp", "op_graph/op{}_proto.h")
    ]
    printed = compiled(*paths)
    for text, path, definition, prototype in zip(HOSTILE, paths[::2], printed[::2], printed[1::2], strict=True):
        assert definition["attrs"][0]["default"] == definition["inputs"][0]["comment"] == text
        assert prototype["items"][-1][3] == text
        assert ws.show(path)["attrs"][0]["default"] == text


def test_cmake_finds_one_op_and_one_chip(outputs):
    for number in range(len(HOSTILE)):
        code = outputs[f"generated/op_host/op{number}_def.cpp"]
        assert re.findall(r".*OP_ADD.*", code) == [f"OP_ADD(Op{number});"]
        assert re.findall(r'AddConfig\(\s*\\?"(\w+)', code) == ["ascend910b"]


def test_python_imports_and_holds_what_was_typed(ws, outputs):
    for number, text in enumerate(HOSTILE):
        reference = kit.load(ws.root / f"generated/reference/op{number}_ref.py").reference
        assert inspect.signature(reference).parameters["mode"].default == text
        assert " ".join(reference.__doc__.split()).count(text) == 3


def test_markdown_shows_what_was_typed(outputs):
    for number, text in enumerate(HOSTILE):
        blocks = MarkdownIt().enable("table").parse(outputs[f"generated/docs/op{number}.md"])
        brief = [block for block in blocks if block.type == "inline"][1]
        assert "".join(child.content or " " for child in brief.children) == text
        assert {child.type for child in brief.children} <= {"text", "softbreak"}


def test_outputs_are_tidy_and_formatters_stay_off(outputs):
    committed = {str(path): path.read_text("utf-8") for path in ROOT.glob("generated/*/*.*") if path.suffix != ".csv"}
    for name, text in (outputs | committed).items():
        assert text == text.rstrip() + "\n", name
        assert not [line for line in text.split("\n") if display_width(line) > 120 or line != line.rstrip()], name
        assert not re.search(r"^\s*(# fmt: on|// clang-format on)\b", text, re.MULTILINE), name


def test_a_string_in_the_body_keeps_its_lines(ws):
    ws.spec('reference: |\n  note = """a\n  b"""\n  return x')
    ws.run("render")
    tree = ast.parse(ws.read("generated/reference/scale_ref.py"))
    assert "a\nb" in [node.value for node in ast.walk(tree) if isinstance(node, ast.Constant)]


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: "\ufeff" + text,
        lambda text: text.replace("均值 of", "均值\xa0of"),
        lambda text: text.replace("\n  ", "\n\xa0\xa0").replace(": ", ":\xa0").replace("- ", "-\xa0"),
        lambda text: text.replace("\n", "  \n").rstrip(),
    ],
    ids=["crlf", "bom", "no-break-space", "from-a-web-page", "blanks"],
)
def test_a_file_as_people_save_it_gives_the_same_outputs(ws, saved):
    text, project = (
        spec("brief: The 均值 of x.\nheader: |\n  One.\n  Two.\nreference: |\n  y = x\n  return y"),
        ALL_KINDS,
    )
    ws.write("opgen.yaml", project)
    ws.write("specs/scale.yaml", text)
    ws.run("render")
    ws.write("opgen.yaml", saved(project))
    ws.write("specs/scale.yaml", saved(text))
    assert ws.run("check").stderr == "4 files up to date.\n"


@pytest.mark.parametrize("seed", ["1", "2"])
def test_outputs_vary_with_neither_the_hash_seed_nor_the_locale(seed):
    environment = os.environ | {"PYTHONHASHSEED": seed, "LC_ALL": "C", "PYTHONUTF8": "0"}
    assert subprocess.run([sys.executable, "-m", "opgen", "check"], cwd=ROOT, env=environment).returncode == 0


def test_a_table_of_256_signatures_stays_short(ws):
    ws.write("opgen.yaml", ALL_KINDS)
    ws.spec("""
        signatures:
          T, S: [[[float16, bfloat16], [int8, int4]], [[float32, double], [int32, int64]]]
          I: [int8, int16, int32, int64, uint8, uint16, uint32, uint64]
          F: [ND, NCHW, NHWC, FRACTAL_NZ]
        inputs: {x: {dtype: T, format: F}, scale: S, index: I}
    """)
    ws.run("render")
    page = ws.read("generated/docs/scale.md")
    assert "256 signatures" in page
    assert re.findall(r"^\|.*", page.partition("## Signatures")[2], re.MULTILINE) == [
        "| dtype of `x`, `y`     | dtype of `scale` |",
        "| --------------------- | ---------------- |",
        "| `float16`, `bfloat16` | `int8`, `int4`   |",
        "| `float32`, `double`   | `int32`, `int64` |",
    ]


def test_a_wide_table_numbers_its_columns_and_shares_out_long_cells(ws):
    many = ["int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64", "float16", "float32", "bfloat16"]
    many += ["double", "complex64", "complex128", "float8_e4m3fn", "float8_e5m2"]
    ws.write("opgen.yaml", ALL_KINDS)
    ws.spec(f"""
        signatures: {{"T, U": [[{many}, bool], [int4, int8]]}}
        inputs: {{{"x" * 50}: T, {"w" * 50}: U}}
    """)
    ws.run("render")
    page = ws.read("generated/docs/scale.md")
    lines = page.partition("## Signatures")[2].replace("`", "").split("\n")
    head, _, *rows = (re.split(r" +\| ", line.strip("| ")) for line in lines if line.startswith("|"))
    assert head == ["1", "2"]
    assert f"- dtype of `{'w' * 50}`: column 2 below" in page
    assert [(t, u) for ts, u in rows for t in ts.split(", ")] == [*((t, "bool") for t in many), ("int4", "int8")]
    assert max(map(len, page.split("\n"))) <= 120
