"""The baseline of known findings."""

import json

import pytest
from support.workspace import BODY, cpp_def

import opgen

BASELINE = "opgen-baseline.json"
UNUSED = "unused-baseline-entry"


def write_def(ws, name, chips=("ascend999",), op=None, before=""):
    body = BODY + "".join(f'this->AICore().AddConfig("{chip}");\n' for chip in chips)
    code = cpp_def(body, before).replace("Scale", op or name.title())
    return ws.write(f"math/{name}/op_host/{name}_def.cpp", code)


def entries(ws, name=BASELINE):
    return [(entry["file"].rpartition("/")[2], entry["rule"]) for entry in json.loads(ws.read(name))["findings"]]


@pytest.mark.parametrize(("settings", "name"), [(None, BASELINE), ("lint: {baseline: ci/known.json}", "ci/known.json")])
def test_it_survives_moved_lines_and_another_folder(ws, monkeypatch, settings, name):
    if settings:
        ws.write("opgen.yaml", settings)
    ws.write("math/CMakeLists.txt", "")
    write_def(ws, "one")
    write_def(ws, "two", op="One")
    ws.run("lint", ".", "--strict", status=1)
    ws.run("lint", ".", "--strict", "--write-baseline")
    written = ws.read(name)
    write_def(ws, "one", before="\n\n// Moved down.\n")
    ws.write(name, "\ufeff" + written.replace("\n", "\r\n"))
    monkeypatch.chdir("math")
    assert "3 known findings" in ws.run("lint", "two", "one", "--strict").stderr
    assert opgen.lint(ws.root) == []
    ws.run("lint", ws.root, "--write-baseline")
    assert ws.read(name) == written


def test_a_new_finding_of_the_same_rule_is_reported(ws):
    write_def(ws, "one")
    ws.run("lint", ".", "--write-baseline")
    write_def(ws, "one", ["ascend998", "ascend999"])
    [finding] = ws.findings("lint", ".")
    assert "ascend998" in finding["message"]


def test_one_more_finding_with_the_same_message_is_reported(ws):
    write_def(ws, "one")
    ws.run("lint", ".", "--write-baseline")
    path = write_def(ws, "one")
    ws.write(path, ws.read(path) + ws.read(path).replace("One", "Other"))
    assert ws.rules("lint", ".") == ["unknown-soc"]
    ws.run("lint", ".", "--write-baseline")
    assert json.loads(ws.read(BASELINE))["findings"][0]["count"] == 2
    write_def(ws, "one")
    assert ws.rules("lint", ".") == [UNUSED]


def test_unused_entries_are_those_of_linted_files_and_rules(ws):
    write_def(ws, "one")
    write_def(ws, "two")
    ws.run("lint", ".", "--write-baseline")
    write_def(ws, "two", chips=())
    assert ws.rules("lint", "math/one") == []
    assert ws.rules("lint", ".", "--ignore", "unknown-soc") == []
    assert ws.rules("lint", ".", "--ignore", UNUSED) == []
    [finding] = ws.findings("lint", "math/two")
    assert (finding["rule"], finding["file"], finding["line"]) == (UNUSED, BASELINE, 10)
    ws.run("lint", ".", "--strict", status=1)


def test_the_entry_of_an_ignored_rule_is_unused(ws):
    write_def(ws, "one")
    ws.run("lint", ".", "--write-baseline")
    ws.write("opgen.yaml", "lint: {ignore: [unknown-soc]}")
    [finding] = ws.findings("lint", ".")
    assert finding["message"].startswith("unknown-soc is turned off")


def test_writing_keeps_the_entries_that_were_not_checked(ws):
    write_def(ws, "one")
    two = write_def(ws, "two", op="One")
    ws.run("lint", ".", "--write-baseline")
    before = ws.read(BASELINE)
    for arguments in (["math/one"], ["math/two"], [".", "--select", "no-engine"]):
        ws.run("lint", *arguments, "--write-baseline")
        assert ws.read(BASELINE) == before
        ws.run("lint", *arguments, "--strict")
    two.unlink()
    assert ws.rules("lint", "math") == [UNUSED, UNUSED]
    ws.run("lint", "math", "--write-baseline")
    assert entries(ws) == [("one_def.cpp", "unknown-soc")]


def test_it_holds_an_unreadable_def_but_no_error_in_a_spec(ws):
    ws.write("odd_def.cpp", cpp_def("Unknown();"))
    ws.spec("aicore: [{socs: [ascend999]}]")
    ws.run("lint", ".", "--write-baseline")
    known = [("odd_def.cpp", "unsupported-cpp"), ("scale.yaml", "unknown-soc")]
    assert entries(ws) == known
    ws.write("specs/scale.yaml", "op: [")
    ws.run("lint", ".", "--write-baseline", status=1)
    assert entries(ws) == known
    [error] = ws.findings("lint", ".")
    forged = {key: error[key] for key in ("file", "rule", "message")}
    ws.write(BASELINE, json.dumps({"version": 1, "findings": [forged]}))
    assert ws.rules("lint") == ["yaml-syntax"]


@pytest.mark.parametrize(
    "text", ["<<<<<<< HEAD", "[]", '{"version": 1, "findings": [{"file": 1}]}', "[" * 100_000], ids=len
)
def test_a_damaged_baseline_is_reported_and_kept(ws, text):
    ws.spec()
    ws.write(BASELINE, text)
    assert ws.rules("lint", "--write-baseline") == ["unreadable-file"]
    assert ws.read(BASELINE) == text


def test_a_nested_project_has_its_own_baseline(ws):
    ws.write("opgen.yaml", "")
    ws.write("math/two/opgen.yaml", "")
    write_def(ws, "one")
    write_def(ws, "two")
    ws.run("lint", ".", "--write-baseline")
    assert entries(ws) == [("one_def.cpp", "unknown-soc")]
    assert entries(ws, f"math/two/{BASELINE}") == [("two_def.cpp", "unknown-soc")]
    ws.run("lint", ".", "--strict")


def test_a_baseline_in_utf16_is_named_as_that(ws):
    ws.spec()
    (ws.root / BASELINE).write_text('{"version": 1, "findings": []}', encoding="utf-16")
    [finding] = ws.findings("lint")
    assert (finding["rule"], finding["message"]) == ("unreadable-file", "this is UTF-16, not UTF-8")
