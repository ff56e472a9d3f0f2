"""What the commands print, and how they end."""

import json
import os
import pty
import subprocess
import sys

import jsonschema
import pytest
import yaml
from support.workspace import BODY, ROOT, cpp_def

import opgen
from opgen.cli import main

MISTAKE = "inputs:\n  x: {doc: 均值, dtype: flaot16}"


def test_a_finding_as_text(ws):
    ws.spec(MISTAKE)
    result = ws.run("lint", status=1)
    assert result.stdout == ""
    assert result.stderr.split("\n") == [
        "specs/scale.yaml:9:23: error[unknown-dtype]: unknown dtype 'flaot16'",
        "      x: {doc: 均值, dtype: flaot16}",
        "                            ^",
        "  help: did you mean 'float16'?",
        "1 error. 1 file checked.",
        "",
    ]


def test_a_finding_as_json_and_for_github(ws):
    ws.spec(MISTAKE, name="a,b")
    assert ws.findings("lint") == [
        {
            "rule": "unknown-dtype",
            "severity": "error",
            "file": "specs/a,b.yaml",
            "line": 9,
            "column": 23,
            "source": "  x: {doc: 均值, dtype: flaot16}",
            "message": "unknown dtype 'flaot16'",
            "hint": "did you mean 'float16'?",
            "related": None,
        }
    ]
    assert ws.run("lint", "--format", "github", status=1).stdout == (
        "::error file=specs/a%2Cb.yaml,line=9,col=23,title=unknown-dtype::"
        "unknown dtype 'flaot16'%0Adid you mean 'float16'?\n"
    )


@pytest.mark.parametrize(("no_color", "coloured"), [("", True), ("1", False)])
def test_colour_on_a_terminal(ws, no_color, coloured):
    ws.spec(MISTAKE)
    screen, terminal = pty.openpty()
    subprocess.run([sys.executable, "-m", "opgen", "lint"], stderr=terminal, env=os.environ | {"NO_COLOR": no_color})
    assert (b"\x1b[" in os.read(screen, 4096)) == coloured
    os.close(screen)
    os.close(terminal)


def test_show_prints_a_table_for_each_group_of_chips(ws):
    path = ws.spec("""
        inputs: {x: T, n: {dtype: [int32, int64], param_type: optional}}
        attrs: {axis: {type: int, default: -1}}
        aicore:
          - socs: [ascend910b, ascend950]
          - {socs: [ascend310p], inputs: {n: int32}}
    """)
    text = ws.run("show", path).stdout
    assert "ascend910b, ascend950: 2 signatures\n" in text
    assert "  #  x, y     n\n  1  float16  int32\n  2  float32  int64\n" in text
    assert "  #  x, y\n  1  float16\n  2  float32\n" in text
    assert "dynamicFormat.flag" in text
    assert "axis  int  optional  default -1" in text


def test_a_command_that_reads_goes_on_past_a_bad_file(ws):
    ws.write("ops/a.yaml", "op: [A")
    ws.write("ops/b_def.cpp", cpp_def(BODY))
    ws.write("ops/tiling.cpp", "int main() {}")
    ws.write("ops/ci.yaml", "jobs: {}")
    result = ws.run("show", "--json", "ops", status=1)
    assert json.loads(result.stdout)["file"] == "ops/b_def.cpp"
    assert result.stderr.startswith("ops/a.yaml:1:5: error[yaml-syntax]")


def test_a_shell_pattern_may_catch_the_project_file(ws):
    assert ws.rules("render", ws.write("opgen.yaml", "version: 1"), ws.spec()) == []


def test_a_folder_gives_each_op_once(ws):
    ws.spec()
    ws.run("render")
    assert ws.show(".")["file"] == "specs/scale.yaml"


@pytest.mark.parametrize(
    "arguments",
    ["frobnicate", "render nowhere.yaml", "lint --format xml", "show", "diff .", "diff . . --against HEAD", "new 2x"],
)
def test_wrong_usage(ws, arguments):
    assert "Usage: opgen" in ws.run(*arguments.split(), status=2).stderr


@pytest.mark.parametrize("command", ["render", "check", "lint", "lint .", "import ."])
def test_finding_nothing_is_an_error(ws, command):
    assert ws.rules(*command.split()) == ["no-specs"]


@pytest.mark.parametrize("command", main.commands)
def test_help_has_an_example(ws, command):
    assert f"Example:\n    opgen {command}" in ws.run(command, "--help").stdout


def test_version(ws):
    assert ws.run("--version").stdout == f"opgen {opgen.__version__}\n"


def test_shell_completion():
    environment = os.environ | {"_OPGEN_COMPLETE": "bash_complete", "COMP_WORDS": "opgen re", "COMP_CWORD": "1"}
    assert subprocess.check_output([sys.executable, "-m", "opgen"], env=environment, text=True) == "plain,render\n"


def test_a_new_spec_renders_at_once_and_points_at_the_schema(ws):
    ws.run("new", "ScaledAdd")
    ws.run("render", "--strict")
    link = ws.read("specs/scaled_add.yaml").split("\n")[0].removeprefix("# yaml-language-server: $schema=")
    assert ws.read(f"specs/{link}") == ws.run("schema").stdout
    assert ws.show("generated/op_host/scaled_add_def.cpp")["op"] == "ScaledAdd"
    assert "error[spec-exists]" in ws.run("new", "scaled_add", status=1).stderr


def test_a_new_spec_goes_where_the_project_looks(ws):
    ws.write("opgen.yaml", "specs: ['ops/*/op_host/*.yaml']")
    ws.run("new", "Add")
    assert "wrote generated/op_host/add_def.cpp" in ws.run("render").stdout
    assert "ops/add/op_host/add.yaml" in ws.files()


def test_a_stock_validator_takes_the_schemas_and_every_spec(ws):
    schema = json.loads(ws.run("schema").stdout)
    jsonschema.Draft202012Validator.check_schema(schema)
    for path in [*ROOT.glob("specs/*.yaml"), ROOT / "tests/cases/everything.yaml"]:
        jsonschema.validate(yaml.safe_load(path.read_text()), schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"op": "A", "inputs": {"x": {"paramtyp": "optional"}}}, schema)
    jsonschema.validate(
        yaml.safe_load((ROOT / "opgen.yaml").read_text()), json.loads(ws.run("schema", "--project").stdout)
    )


def test_the_schema_describes_every_key(ws):
    schema = json.loads(ws.run("schema").stdout)

    def undescribed(node):
        if isinstance(node, dict):
            for key, value in node.get("properties", {}).items():
                if not (value.get("description") or schema["$defs"][value["$ref"].split("/")[-1]].get("description")):
                    yield key
            yield from (key for value in node.values() for key in undescribed(value))

    assert list(undescribed(schema)) == []
