"""The five defs that opgen must reproduce. Their fingerprints stand in for Huawei's files, which stay outside."""

import json

import pytest
from support.meaning import fingerprint, json_lines, meaning, tokens
from support.workspace import ROOT

import opgen

FINGERPRINTS = json.loads((ROOT / "tests/fingerprints.json").read_text())

pytestmark = pytest.mark.parametrize("name", FINGERPRINTS)


def rendered(name):
    return opgen.render(opgen.load(ROOT / f"specs/{name}.yaml"))[f"generated/op_host/{name}_def.cpp"]


def recorded(reference_data, name):
    lines = json_lines((reference_data / "recorded/supplied.jsonl").read_text())
    return meaning(next(line for line in lines if line["file"].endswith(f"{name}_def.cpp")))


def test_tokens_match_the_fingerprint(name):
    assert fingerprint(tokens(rendered(name))) == FINGERPRINTS[name]["tokens"]


def test_registration_matches_the_fingerprint(ws, name):
    assert fingerprint(meaning(ws.show(ROOT / f"specs/{name}.yaml"))) == FINGERPRINTS[name]["registration"]


def test_no_template_names_the_op_and_its_spec_holds_no_cpp(name):
    op = opgen.load(ROOT / f"specs/{name}.yaml").op
    assert not any(op in path.read_text() for path in ROOT.glob("templates/*.j2"))
    assert not any(key in (ROOT / f"specs/{name}.yaml").read_text() for key in ("preamble", "epilogue", "callbacks"))


def test_tokens_match_the_source(reference_data, name):
    ours, theirs = tokens(rendered(name)), tokens((reference_data / f"supplied/{name}_def.cpp").read_text("utf-8-sig"))
    first = next((i for i, (a, b) in enumerate(zip(ours, theirs, strict=False)) if a != b), min(len(ours), len(theirs)))
    around = slice(max(first - 8, 0), first + 8)
    assert " ".join(ours[around]) == " ".join(theirs[around])
    assert fingerprint(theirs) == FINGERPRINTS[name]["tokens"]


def test_spec_and_source_register_what_cann_recorded(ws, reference_data, name):
    expected = recorded(reference_data, name)
    assert meaning(ws.show(ROOT / f"specs/{name}.yaml")) == expected
    assert meaning(ws.show(reference_data / f"supplied/{name}_def.cpp")) == expected
    assert fingerprint(expected) == FINGERPRINTS[name]["registration"]


def test_source_imports_and_differs_in_nothing(ws, reference_data, name):
    source = reference_data / f"supplied/{name}_def.cpp"
    ws.run("import", source, "-o", "specs")
    assert meaning(ws.show(f"specs/{name}.yaml")) == recorded(reference_data, name)
    assert ws.run("diff", source, ROOT / f"specs/{name}.yaml").stdout == "No change in meaning.\n"
