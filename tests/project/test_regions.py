"""Regions of files that people keep."""

import shutil

import pytest
from support.workspace import ROOT, spec

import opgen
from opgen.base.comments import CommentStyle
from opgen.base.mark import Mark, read_mark
from opgen.base.regions import marker_lines

FILE = "src/ops.cpp"
IN_REGION = "files: {def: ../src/ops.cpp}\n"
TOP = '#include "register/op_def_registry.h"\nnamespace ops {\n'
CHECKED = """
attrs: {axis: {type: int, default: 0}}
constants: {MOST: 4}
check_support: {axis: {max: MOST}}
cpp: {tables: static}
"""


def kept_file(*ops):
    regions = ["\n".join([*marker_lines(op, CommentStyle.CPP), f"OP_ADD({op});\n"]) for op in ops]
    return TOP + "".join(regions) + "}\n"


@pytest.mark.parametrize("line_end", [b"\n", b"\r\n"])
def test_every_byte_outside_the_region_is_kept(ws, line_end):
    before = b"\xef\xbb\xbf// \xbe\xf9\r\n" + TOP.encode() + b"  // opgen:begin" + line_end
    after = b"/* opgen:end */\nOP_ADD(Scale);\r\n} // \xff"
    ws.write(FILE, before + b"class Old;\n" + after)
    ws.spec(IN_REGION)
    assert ws.rules("check") == ["stale-output"]
    ws.run("render")
    data = ws.files()[FILE]
    assert data.startswith(before)
    assert data.endswith(after)
    body = data[len(before) : -len(after)]
    assert body.count(b"\n") == body.count(line_end) > 5
    assert b"Old" not in body
    assert b"OP_ADD" not in body
    ws.run("check")


def test_a_region_registers_what_the_spec_states(ws):
    ws.write(FILE, kept_file("Scale"))
    path = ws.spec(IN_REGION + CHECKED)
    ws.run("render")
    assert ws.show(FILE) | {"file": str(path)} == ws.show(path) == ws.show(".")
    assert opgen.render(opgen.load(path)) == {FILE: ws.read(FILE)}


def test_two_specs_share_a_file_and_it_compiles(ws, compiled):
    ws.write(FILE, kept_file("Scale", "Shift"))
    ws.spec(IN_REGION + CHECKED)
    ws.spec(IN_REGION + CHECKED + "op: Shift", name="shift")
    assert ws.run("render").stdout == f"wrote {FILE}\n"
    assert [op["op"] for op in compiled(FILE)] == ["Scale", "Shift"]
    ws.spec(IN_REGION + "op: Renamed", name="shift")
    assert ws.rules("render", "specs/shift.yaml") == ["invalid-region"]
    ws.write(FILE, ws.read(FILE).replace("OP_ADD(Shift)", "OP_ADD(Renamed)"))
    ws.run("render", "specs/shift.yaml")
    assert "class Renamed" in ws.read(FILE)
    ws.run("check")


def test_two_specs_cannot_share_a_region(ws):
    ws.write(FILE, "// opgen:begin\n// opgen:end\nOP_ADD(Scale);\nOP_ADD(Shift);\n")
    ws.spec(IN_REGION)
    ws.run("render")
    ws.spec(IN_REGION + "op: Shift", name="shift")
    assert ws.rules("render", "--force") == ws.rules("render", "specs/shift.yaml") == ["output-clash"]


@pytest.mark.parametrize("words", ["begin", "end", "begin,begin,end", "begin A,end,begin A,end", "begin Other,end"])
def test_broken_markers_are_an_error_even_with_force(ws, words):
    ws.write(FILE, "".join(f"// opgen:{word}\n" for word in words.split(",")))
    ws.spec(IN_REGION)
    before = ws.files()
    assert ws.rules("render", "--force") == ["invalid-region"]
    assert ws.files() == before


@pytest.mark.parametrize("shift_file", ["ops", "shift"])
def test_a_region_whose_spec_is_gone_is_an_error_and_is_never_deleted(ws, shift_file):
    ws.write(FILE, kept_file("Scale", "Shift") if shift_file == "ops" else kept_file("Scale"))
    ws.spec(IN_REGION)
    ws.spec(f"op: Shift\nfiles: {{def: ../src/{shift_file}.cpp}}", name="shift")
    ws.run("render")
    (ws.root / "specs/scale.yaml").unlink()
    before = ws.files()
    assert ws.rules("render", "--prune", "--force") == ws.rules("check") == ["orphaned-region"]
    assert ws.files() == before


def test_moving_copying_and_rendering_elsewhere(ws):
    ws.write("opgen.yaml", "specs: ['*/*.yaml']")
    ws.write("a/ops.cpp", kept_file("Scale"))
    ws.write("a/scale.yaml", spec("files: {def: ops.cpp}"))
    ws.run("render")
    (ws.root / "a").rename("b")
    ws.run("render")
    ws.run("render", "-o", "build")
    assert ws.read("build/b/ops.cpp").startswith(ws.read("b/ops.cpp"))
    ws.run("check")
    shutil.copytree("b", "c")
    assert ws.rules("render") == ["foreign-file"]


def test_a_readme_is_started_once_and_then_only_its_regions_change(ws):
    ws.spec("inputs: {x: {dtype: T, doc: One.}}\nfiles: {readme: README.md}")
    ws.run("render")
    edited = ws.read("specs/README.md") + "My text.\n```\n<!-- opgen:begin -->\n```\n"
    ws.write("specs/README.md", edited)
    ws.spec("inputs: {x: {dtype: T, doc: Two.}}\nfiles: {readme: README.md}")
    ws.run("render")
    assert ws.read("specs/README.md") == edited.replace("One.", "Two.") != edited


def test_the_mark_of_a_csv_is_in_the_first_rows_remark():
    mark = Mark("specs/a, b.yaml")
    assert read_mark(f'name,remark\r\none,"{mark}"\r\n', CommentStyle.CSV) == mark
    assert read_mark(f'name,remark\none,\ntwo,"{mark}"\n', CommentStyle.CSV) is None


@pytest.mark.parametrize("path", sorted(ROOT.glob("specs/*.yaml")), ids=lambda path: path.stem)
def test_a_region_registers_the_same_as_a_whole_file(ws, path):
    original = opgen.load(path)
    ws.write(FILE, kept_file(original.op))
    ws.write("specs/op.yaml", path.read_text("utf-8") + IN_REGION)
    ws.run("render")
    assert ws.show(FILE) | {"file": str(path)} == original.registration()
