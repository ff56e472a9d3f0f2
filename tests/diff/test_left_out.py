"""`diff` shows what it did not compare, in every format."""

import json
import shutil

import pytest
from support.git import commit
from support.workspace import spec

HALF = "signatures: {T: [float16]}"


def left_out(ws):
    """The paths, after checking that only --strict fails and that each format names them."""
    report = json.loads(ws.run("diff", "--against", "HEAD", "--format", "json").stdout)
    paths = [entry["file"] for entry in report["left_out"]]
    for style in ("text", "markdown"):
        output = ws.run("diff", "--against", "HEAD", "--strict", "--format", style, status=int(bool(paths))).stdout
        assert ("No change in meaning" in output) == (not paths)
        assert all(f"{path}: " in output for path in paths)
    return paths


def test_a_spec_that_had_errors(ws):
    ws.spec("inputs: {x: flaot}")
    commit(ws.root)
    assert left_out(ws) == []
    ws.spec()
    assert left_out(ws) == ["specs/scale.yaml"]


def test_a_spec_that_the_project_does_not_list(ws):
    ws.spec()
    ws.write("specs/other.yml", spec("op: Other"))
    commit(ws.root)
    ws.write("specs/settings.yml", "colour: red")
    assert left_out(ws) == []
    ws.write("specs/other.yml", spec(f"op: Other\n{HALF}"))
    assert left_out(ws) == ["specs/other.yml"]


@pytest.mark.parametrize("deleted", [False, True])
def test_a_nested_project_with_changes(ws, deleted):
    ws.spec()
    ws.write("inner/opgen.yaml", "")
    ws.write("inner/specs/scale.yaml", spec())
    commit(ws.root)
    ws.write("inner/notes.md", "Not about an op.")
    assert left_out(ws) == []
    if deleted:
        shutil.rmtree("inner")
    else:
        ws.write("inner/specs/scale.yaml", spec(HALF))
    assert left_out(ws) == ["inner"]
    ws.write("opgen.yaml", "exclude: [inner]")
    assert left_out(ws) == []
