"""The preprocessor agrees with g++, and says when the build could change what it read."""

import random
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from support.workspace import BODY, cpp_def

from opgen.base.build_flags import BuildFlags
from opgen.base.findings import OpgenError
from opgen.cpp.preprocessing.preprocess import preprocess

needs_compiler = pytest.mark.skipif(not shutil.which("g++"), reason="needs g++")

OPERANDS = [
    "0", "1", "2", "7", "31", "63", "64", "010", "0b101", "1'000", "0u", "1U", "3ull", "5L", "'a'", r"'\n'", "true",
    "false", "2147483647", "0x80000000", "4294967296", "9223372036854775807", "0xFFFFFFFFFFFFFFFF",
    "ON", "SUM", "OFF", "defined ON", "defined(OFF)",
]  # fmt: skip
OPERATORS = ["+", "-", "*", "<<", ">>", "<", "<=", ">", ">=", "==", "!=", "&", "|", "^", "&&", "||", "and", "bitor"]
DEFAULT = "#ifndef K\n#define K 0\n#endif\n"


def unit_of(code, defines=(), undefines=(), headers=None):
    headers = headers or {}
    flags = BuildFlags.parse([], defines, undefines)
    return preprocess(code, Path("a.cpp"), lambda path: headers.get(path.name), flags)


def warnings(before, body, **options):
    """The warnings for a file in which only the function `Op` is evaluated."""
    unit = unit_of(f"{before}\nvoid Op() {{\n{body}\n}}", **options)
    return unit.warnings_for(range(unit.lines.index("void Op() {"), len(unit.lines)))


def warned(before, body, **options):
    return [finding.message.split()[-1] for finding in warnings(before, body, **options)]


def expression(rng, depth):
    if depth == 0:
        return rng.choice(OPERANDS)
    first, second, third = (expression(rng, rng.randrange(depth)) for _ in range(3))
    binary = f"{first} {rng.choice(OPERATORS)} {second}"
    unary = f"{rng.choice('-+~!')} {first}"
    division = f"{first} {rng.choice('/%')} (({second}) | 1)"
    return rng.choice([binary, f"({binary})", unary, division, f"({first} ? {second} : {third})"])


@needs_compiler
def test_random_conditions_agree_with_the_compiler():
    rng = random.Random(1)
    conditions = []
    for _ in range(500):
        value = expression(rng, 5)
        conditions += [value, f"({value}) < 0", f"({value}) >> {rng.randrange(64)} & 1", f"({value}) * 0 - 1 < 0"]
    code = "".join(f"#if {condition}\nyes\n#else\nno\n#endif\n" for condition in conditions)
    command = ["g++", "-std=c++17", "-E", "-P", "-w", "-xc++", "-DON", "-DSUM=2 + 3", "-UOFF", "-"]
    expected = subprocess.run(command, input=code, capture_output=True, text=True, check=True).stdout.split()
    found = " ".join(unit_of(code, ["ON", "SUM=2 + 3"], ["OFF"]).lines).split()
    assert list(zip(conditions, found, strict=True)) == list(zip(conditions, expected, strict=True))


@pytest.mark.parametrize("condition", ["F || 1", "!(defined(F) && 0)", "1 || 1 / 0", "(1 << 31) > 0"])
def test_a_condition_that_holds_in_every_build(condition):
    unit = unit_of(f"#if {condition}\nyes\n#endif")
    assert "yes" in unit.lines
    assert unit.warnings_for(range(len(unit.lines))) == []


@pytest.mark.parametrize("condition", ["F", "F && 1", "F(1)", "__has_include(<a.h>)", "1 / 0", "1 +", "", "1.5"])
def test_a_condition_that_is_not_known_takes_no_branch(condition):
    unit = unit_of(f"#if {condition}\nyes\n#else\nno\n#endif")
    assert unit.undecided
    assert not "".join(unit.lines)


def test_a_deep_condition_is_refused():
    with pytest.raises(OpgenError, match="limit of 128 "):
        unit_of(f"#if {'!' * 5000}1\n#endif")


DEPENDENT = {
    "default": (DEFAULT, "Use(K);"),
    "default with #if": ("#if !defined(K)\n#define K 0\n#endif", "Use(K);"),
    "empty default": ("#ifndef K\n#define K\n#endif", "Use(K 1);"),
    "through a macro": (f"{DEFAULT}#define TWICE(x) x * K", "Use(TWICE(\n2));"),
    "chosen code": (DEFAULT, "#if !K\nUse(1);\n#endif"),
    "left-out code": (DEFAULT, "#if K\nUse(1);\n#endif"),
    "chosen macro": (f"{DEFAULT}#if K\n#define N 1\n#else\n#define N 2\n#endif", "Use(N);"),
    "left-out macro": (f"{DEFAULT}#define N 1\n#if K\n#undef N\n#endif", "#ifdef N\nUse(1);\n#endif"),
    "second macro of a default": ("#ifndef K\n#define K 0\n#define N 1\n#endif", "Use(N);"),
    "macro that hides a constant": ("const int N = 1;\n#ifdef K\n#define N 2\n#endif", "Use(N);"),
    "initialiser": ("int n;\n#ifdef K\nint other = ++n;\n#endif", "Use(n);"),
    "indirect initialiser": ("int n;\nint Add() { return ++n; }\n#ifdef K\nint other = Add();\n#endif", "Use(n);"),
    "overload": ("void Use(long);\n#ifdef K\nvoid Use(int) {}\n#endif", "Use(1);"),
    "registered config": (f"{DEFAULT}#if K\nREGISTER_OP_AICORE_CONFIG(A, b, C);\n#endif", ""),
}


@pytest.mark.parametrize(("before", "body"), DEPENDENT.values(), ids=DEPENDENT)
def test_code_that_a_flag_could_change_gets_a_warning_until_the_flag_is_given(before, body):
    assert warned(before, body) == ["K"]
    assert warned(before, body, defines=["K=1"]) == []
    assert warned(before, body, undefines=["K"]) == []


INDEPENDENT = {
    "unused default": (DEFAULT, "Use(1);"),
    "presence of a default": (DEFAULT, "#ifdef K\nUse(1);\n#endif"),
    "redefined": (f"{DEFAULT}#undef K\n#define K 2", "Use(K);"),
    "name in a string": (DEFAULT, 'Use("K");'),
    "unrelated code": ("int n;\n#ifdef K\nint other = 1;\nint Get() { return n; }\n#endif", "Use(n);"),
    "another function": ("int n;\nvoid Tile() {\n#ifdef K\nint copy = n;\n#endif\n}", "Use(n);"),
}


@pytest.mark.parametrize(("before", "body"), INDEPENDENT.values(), ids=INDEPENDENT)
def test_code_that_no_flag_could_change_gets_no_warning(before, body):
    assert warned(before, body) == []


@pytest.mark.parametrize(
    "guarded",
    ["#pragma once\n{}", "#ifndef H\n#define H\n{}\n#endif", "// A.\n#if !defined(H)\n#define H 1\n{}\n#endif\n"],
)
def test_include_guards_get_no_warning(guarded):
    headers = {"a.h": guarded.format("#define N 1")}
    assert warned('#include "a.h"\n#include "a.h"', "Use(N);", headers=headers) == []


def test_a_header_that_holds_only_a_default_is_not_guarded():
    assert warned('#include "a.h"', "Use(K);", headers={"a.h": "#ifndef K\n#define K 1\n#endif"}) == ["K"]


def test_a_header_depends_on_the_flag_that_includes_it():
    assert warned(f'{DEFAULT}#if !K\n#include "a.h"\n#endif', "Use(N);", headers={"a.h": "#define N 1"}) == ["K"]


def test_every_flag_behind_a_value_is_named():
    before = f"#ifdef F\n#define K 1\n#endif\n{DEFAULT}"
    assert warned(before, "Use(K);") == ["F", "K"]
    assert warned(before, "Use(K);", undefines=["K"]) == ["F"]
    assert warned(before, "Use(K);", defines=["F"]) == []


def test_the_warning_points_at_the_use_and_names_the_missing_header():
    [finding] = warnings(f'#include "config.h"\n{DEFAULT}', "Use(K);\nUse(K + 1);")
    assert (finding.rule, finding.location.source) == ("build-flag", "Use(K);")
    assert re.search(r"-D K.*-U K.*config\.h.*-I", finding.hint)


def test_a_refusal_names_the_macro_and_the_flags():
    with pytest.raises(OpgenError, match="depends on NEW") as caught:
        unit_of("#ifdef NEW\nOP_ADD(A);\n#endif")
    assert "-U NEW" in caught.value.findings[0].hint
    unit = unit_of("#ifdef NEW\n#define N 1\n#endif\nUse(N);")
    last = len(unit.lines) - 1
    assert "-U NEW" in unit.hint_for(last, last)


def test_flags_choose_the_code(ws):
    path = ws.write("a.cpp", cpp_def(f'{BODY}#ifdef N\nAttr("a").Int(N);\n#else\nAttr("a").Int(0);\n#endif'))
    for flags, default in [(["-D", "N"], 1), (["-DN=2 + 3"], 5), (["-U", "N"], 0)]:
        assert ws.show(path, *flags)["attrs"][0]["default"] == default


TILING_DATA = """\
BEGIN_TILING_DATA_DEF(Data);
TILING_DATA_FIELD_DEF(uint32_t, rows);
TILING_DATA_FIELD_DEF_ARR(uint32_t, 4, sizes);
TILING_DATA_FIELD_DEF_STRUCT(Inner, inner);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(Scale, Data);
"""
CHECKS = "bool Fits(int n) { for (;;) { NEED(n < 4, return false); NEED(n, Log(); return false); } return true; }"
UNUSED = {
    "tiling data": TILING_DATA,
    "tiling data without semicolons": TILING_DATA.replace(";", ""),
    "statements as arguments": f"#define NEED(ok, act) do {{ if (!(ok)) {{ act; }} }} while (0)\n{CHECKS}",
    "statements as arguments of an unknown macro": CHECKS,
}


@pytest.mark.parametrize("code", UNUSED.values(), ids=UNUSED)
def test_tiling_code_does_not_hide_the_op(ws, code):
    path = ws.write("a.cpp", cpp_def(BODY, before=f"namespace optiling {{\n{code}\n}}"))
    assert ws.show(path)["op"] == "Scale"


def test_an_unknown_macro_that_the_op_runs_is_refused(ws):
    [finding] = ws.findings("lint", ws.write("a.cpp", cpp_def(f"NEED(false,\nreturn);\n{BODY}")))
    assert "NEED" in finding["message"]


@pytest.mark.parametrize(
    "code",
    ['Attr("a").AttrType(OPTIONAL).Int(K);', '#if K\nAttr("a").Int();\n#endif', '#if K\n#include "more.inc"\n#endif'],
)
def test_lint_warns_about_a_default_that_the_op_uses(ws, code):
    path = ws.write("a.cpp", cpp_def(BODY + code, before=DEFAULT))
    assert ws.rules("lint", path) == ["build-flag"]
    assert ws.rules("lint", path, "-U", "K") == []


def test_a_directive_continues_after_a_backslash_and_blanks():
    assert "".join(unit_of("#define N \\ \n 7\nN").lines).split() == ["7"]
