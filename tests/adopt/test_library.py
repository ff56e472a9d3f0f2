"""`opgen new --like`, and the library that it copies from."""

import pytest
import yaml
from support.workspace import ROOT

NAMES = sorted(path.stem for path in ROOT.glob("specs/*.yaml"))


@pytest.mark.parametrize("name", NAMES)
def test_a_copy_is_valid_and_differs_only_in_its_name(ws, name):
    ws.run("new", "MyOp", "--like", name)
    ws.run("lint", "--strict", "specs")
    original = yaml.safe_load((ROOT / f"specs/{name}.yaml").read_text("utf-8").replace(f"{name}_apt", "my_op_apt"))
    assert yaml.safe_load(ws.read("specs/my_op.yaml")) == original | {"op": "MyOp"}


def test_a_copy_keeps_the_credit_and_names_its_own_kernel_file(ws):
    ws.run("new", "MyDiag", "--like", "MatrixDiag")
    ws.run("render", "--strict")
    text = ws.read("generated/op_host/my_diag_def.cpp")
    assert "Follows the definition of MatrixDiag by Huawei" in text
    assert '"my_diag_apt"' in text
    assert "OP_ADD(MyDiag)" in text


@pytest.mark.parametrize("like", [(), ("--like", "rms_norm")])
def test_a_new_spec_passes_its_tests(ws, like):
    ws.run("new", "MyOp", *like)
    assert "specs/my_op.yaml: passed" in ws.run("test", "--strict", "--no-torch").output


def test_a_copy_points_editors_at_the_schema(ws):
    ws.run("new", "MyNorm", "--like", "rms_norm")
    assert ws.read("specs/my_norm.yaml").startswith("# yaml-language-server: $schema=../.opgen/schema.json\n")


def test_a_name_that_yaml_reads_as_a_bool_stays_text(ws):
    ws.run("new", "True", "--like", "gelu")
    assert yaml.safe_load(ws.read("specs/true.yaml"))["op"] == "True"


def test_a_misspelt_name_gets_a_suggestion(ws):
    assert "Did you mean 'rms_norm'?" in ws.run("new", "MyNorm", "--like", "rmsnorm", status=2).stderr


@pytest.mark.parametrize("like", ["fft", "", "../specs/gelu", "__init__"])
def test_an_unknown_name_gets_the_list_and_writes_nothing(ws, like):
    assert ", ".join(NAMES) in ws.run("new", "MyOp", "--like", like, status=2).stderr
    assert not ws.files()


@pytest.mark.parametrize("name", NAMES)
def test_a_library_spec_is_complete_and_in_the_manual(name):
    spec = yaml.safe_load((ROOT / f"specs/{name}.yaml").read_text("utf-8"))
    assert {"brief", "shapes", "reference", "cases"} <= spec.keys()
    assert f"| `{name}`" in (ROOT / "docs/spec.md").read_text("utf-8")
