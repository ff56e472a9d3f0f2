"""A mistake in a spec is reported once, at its place, with a way to mend it. docs/rules.md has a case for each rule."""

import random
import re

import pytest
from support.workspace import ROOT, SPEC, spec


@pytest.mark.parametrize(
    ("changes", "rule", "at", "hint"),
    [
        ("signatures: {T: [float16, bflaot16]}", "unknown-dtype", "bflaot16", "'bfloat16'"),
        ("inputs: {x: {dtype: T, paramtyp: optional}}", "unknown-key", "paramtyp", "'param_type'"),
        ("inputs: {x: {dtype: T, param_type: optinal}}", "invalid-value", "optinal", "'optional'"),
        ("inputs: {x: {dtype: T, format: NCWH}}", "unknown-format", "NCWH", "'NCHW'"),
        ("aicore: [{socs: [kirinx9030]}]", "unknown-soc", "kirinx9030", "'kirin9030'"),
        ("aicore: [{socs: [Ascend910B]}]", "unknown-soc", "Ascend910B", "'ascend910b'; hardware tools"),
        ("aicore: [{socs: [mc62], config: {opfile.value: a}}]", "unknown-config-key", "opfile", "'opFile.value'"),
        ("aicore: [{socs: [mc62], config: {dynamic_fromat: true}}]", "unknown-key", "dynamic_fr", "'dynamic_format'"),
        ("aicore: [{socs: [mc62], outputs: {yy: int8}}]", "unknown-tensor", "yy", "y"),
        ("inputs:\n  x: T\n  x: int8", "duplicate-key", "x: int8", "keep one"),
        ("inputs:\n  x: T\n  w:", "blank-value", "w:", "give it a value"),
        ("inputs: [x]", "wrong-type", "[x]", "without dashes"),
        ("outputs: {x: [float16]}", "unequal-lengths", "[float16]", "each of the 2 signatures"),
        ("attrs: {a: {type: int, default: 9223372036854775808}}", "invalid-default", "922", "2**63"),
        ("attrs: {a: {type: int, default: 1.5}}", "invalid-default", "1.5", "integer"),
        ("attrs: {a: {type: bool, default: off}}", "invalid-default", "off", "true or false"),
        ("attrs: {a: {type: float, default: 1e39}}", "invalid-default", "1e39", "32 bits"),
        ("attrs: {a: {type: float, default: 1e999}}", "invalid-default", "1e999", "32 bits"),
        ("attrs: {a: {type: float, default: 1e-999}}", "invalid-default", "1e-999", "32 bits"),
        ("attrs: {a: {type: float, default: 1e-50}}", "invalid-default", "1e-50", "32 bits"),
        ("attrs: {a: {type: list_int, default: [1, x]}}", "invalid-default", "x]", "integer"),
        ("attrs: {a: {type: list_int, default: 1}}", "invalid-default", "1}", "[1]"),
        ("attrs: {a: {type: int, default: true}}", "invalid-default", "true", "integer"),
        ("attrs: {a: {type: dtype, default: in8}}", "invalid-default", "in8", "'int8'"),
        ("attrs: {a: {type: int, implied_default: 1}}", "invalid-default", "1}", "optional: true"),
        ("attrs: {a: {type: int, binds: T}}", "invalid-binding", "T}", "'type' to dtype"),
        ("attrs: {a: {type: dtype, binds: T, default: int8}}", "invalid-binding", "T,", "float16"),
        ("attrs: {a: {type: int, optional: true, version: -1}}", "invalid-value", "-1", "from 0"),
        ("attrs: {n: int}\ncheck_support: {n: {min: 2, max: 1}}", "invalid-support-check", "n: {min", "swap"),
        ("attrs: {n: int}\ncheck_support: {n: {max: 1.5}}", "invalid-support-check", "1.5", "fraction"),
        ("attrs: {n: int}\ncheck_support: {n: {max: MOST}}", "invalid-support-check", "MOST", "'constants'"),
        ("constants: {MOST: 9223372036854775808}", "invalid-value", "922", "64-bit"),
        ("signatures: {T: int8, 'U, T': [[int8, int8]]}", "invalid-axis", "'U, T'", "rename"),
        (
            "signatures: {'T, U': [[int8, bool]]}\noutputs: {y: U}\naicore: [{socs: [mc62], signatures: {U: int4}}]",
            "invalid-axis",
            "U: int4",
            "values for T",
        ),
        ("reference: |\n  y = x\n  return (y", "invalid-reference", "(y", "Python 3.8"),
        ("attrs: {alpha: float}\nreference: |\n  return x * alpah", "undefined-name", "alpah", "'alpha'"),
        ("reference: |\n  return x.T + [size for _ in x].size", "undefined-name", "size for", "can use np, x"),
        ("allow: [unknown-sock]", "invalid-allow", "unknown-sock", "'unknown-soc'"),
        ("inputs:\n  w\uff1aT\n  x: T", "yaml-syntax", ": T", "U+FF1A"),
        ("inputs:\n\tx: T", "yaml-syntax", "\tx", "U+0009"),
    ],
)
def test_a_mistake_is_located_and_explained(ws, changes, rule, at, hint):
    ws.spec(changes)
    [finding] = ws.findings("lint")
    line = spec(changes).split("\n")[finding["line"] - 1]
    assert (finding["rule"], finding["file"], finding["source"]) == (rule, "specs/scale.yaml", line)
    assert line[finding["column"] - 1 :].startswith(at)
    assert hint in finding["hint"]


@pytest.mark.parametrize("text", ["", "# nothing\n", "---\n", "brief: No op.\n"])
def test_a_file_without_an_op(ws, text):
    ws.write("specs/scale.yaml", text)
    assert ws.rules("lint") == ["missing-key"]


def test_one_run_reports_every_mistake_in_every_file(ws):
    ws.spec("signatures: {T: [flaot16]}\nattrs: {a: itn, class: int}\nbreif: Hello", name="a")
    ws.write("specs/b.yaml", "op: [")
    ws.spec("aicore: [{socs: [ascend91b]}]", name="c")
    found = [(finding["file"][6], finding["rule"]) for finding in ws.findings("lint")]
    assert found == [
        *(("a", rule) for rule in ("unknown-dtype", "invalid-value", "invalid-name", "unknown-key")),
        ("b", "yaml-syntax"),
        ("c", "unknown-soc"),
    ]


def test_allow_silences_a_warning_and_strict_fails_on_one(ws):
    changes = "attrs: {a: {type: int, default: 1, optional: false}}\n"
    ws.spec(changes)
    ws.run("lint")
    ws.run("lint", "--strict", status=1)
    ws.spec(changes + "allow: [required-default]")
    ws.run("lint", "--strict")


@pytest.mark.parametrize(
    ("text", "rule"),
    [
        ("version: 2", "invalid-value"),
        ("version: '1'", "wrong-type"),
        ("spces: [a]", "unknown-key"),
        ("files: {def: '{nmae}.cpp'}", "invalid-value"),
        ("sets: {a: [b], b: [a]}", "invalid-value"),
        ("sets: {floats: [float16, flaot32]}", "unknown-dtype"),
        ("sets: {half: [float16]}", "reserved-name"),
        ("[a]", "wrong-type"),
    ],
)
def test_mistakes_in_the_project_file(ws, text, rule):
    ws.spec()
    ws.write("opgen.yaml", text)
    assert [(finding["file"], finding["rule"]) for finding in ws.findings("render")] == [("opgen.yaml", rule)]


ODD = [
    "",
    "null",
    "[]",
    "{}",
    "[[]]",
    "[null]",
    "{a: b}",
    "-1",
    "1e99",
    "true",
    "''",
    "T",
    "x",
    "ND",
    "int8",
    "[T]",
    "*a",
]


def damaged(rng, text):
    pieces = re.split(r"([\s,:\[\]{}]+)", text)
    for _ in range(rng.randint(1, 2)):
        pieces[rng.randrange(0, len(pieces), 2)] = rng.choice([*ODD, rng.choice(pieces[::2])])
    return "".join(pieces)


@pytest.mark.parametrize("sample", ["tests/cases/everything.yaml", "specs/dynamic_stitch.yaml", "specs/cast.yaml"])
def test_a_damaged_spec_renders_or_is_reported(ws, sample):
    rng = random.Random(sample)
    ws.write("opgen.yaml", (ROOT / "opgen.yaml").read_text())
    for _ in range(100):
        ws.write("specs/scale.yaml", damaged(rng, (ROOT / sample).read_text()))
        result = ws.run("render", status=None)
        assert (result.exit_code == 1) == ("error[" in result.stderr)


def test_a_file_that_is_not_utf_8_is_refused_at_the_byte(ws):
    ws.write("specs/scale.yaml", (SPEC + "brief: 均值").encode("gbk"))
    assert [(f["rule"], f["line"]) for f in ws.findings("lint")] == [("unreadable-file", 10)]
