"""Which files a command reads, and with which project."""

import pytest
from support.workspace import BODY, cpp_def, spec

import opgen


def test_a_nested_spec_is_read_with_its_own_project(ws):
    ws.write("opgen.yaml", "specs: '**/*.yaml'\nsets: {types: [float16]}")
    ws.write("sub/opgen.yaml", "specs: '*.yaml'\nsets: {types: [int8]}")
    ws.spec()
    inner = ws.write("sub/inner.yaml", spec("signatures: {T: types}"))
    assert ws.run("render").stdout == "wrote generated/op_host/scale_def.cpp\n"
    assert ws.run("render", ".").stdout == ""
    assert ws.show(inner) == opgen.load(inner).registration()
    assert ws.show(inner)["inputs"][0]["dtype"] == ["int8"]
    assert ws.run("render", inner).stdout == "wrote sub/generated/op_host/inner_def.cpp\n"
    ws.run("check", "--strict")


@pytest.mark.parametrize("pattern", ["specs/old/**", "specs/old", "**/bad*"])
def test_excluded_files_are_not_searched_but_can_be_named(ws, pattern):
    ws.write("opgen.yaml", f"exclude: ['{pattern}']")
    ws.spec()
    bad = ws.spec("inputs: {x: flaot}", name="old/bad")
    assert ws.rules("render") == ws.rules("lint", ".") == []
    assert ws.rules("lint", bad) == ["unknown-dtype"]


def test_files_that_are_passed_over_for_their_extension(ws):
    ws.spec()
    ws.write("specs/other.yml", spec("op: Other"))
    ws.write("specs/ci.yml", "jobs: {}")
    ws.write("opgen.yml", "version: 1")
    found = [(finding["rule"], finding["file"]) for finding in ws.findings("render")]
    assert found == [("ignored-file", "opgen.yml"), ("ignored-file", "specs/other.yml")]


@pytest.mark.parametrize(
    ("name", "changes", "rules"),
    [
        ("copy", "", ["duplicate-op"]),
        ("copy", "allow: [duplicate-op]", []),
        ("experimental/copy", "", []),
        ("scale_aicpu", "aicore: []\naicpu: {}", []),
    ],
)
def test_one_op_in_two_specs(ws, name, changes, rules):
    ws.spec()
    ws.spec(changes, name=name)
    assert ws.rules("render") == ws.rules("lint") == rules


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-be"])
def test_a_def_in_utf_16_is_unreadable(ws, encoding):
    path = ws.write("ops/scale_def.cpp", cpp_def(BODY).encode(encoding))
    assert ws.rules("lint", "ops") == ws.rules("lint", path) == ["unreadable-file"]


def test_a_loop_of_links_is_a_finding(ws):
    ws.spec()
    (ws.root / "generated").symlink_to("generated")
    assert ws.rules("render") == ["unreadable-file"]
