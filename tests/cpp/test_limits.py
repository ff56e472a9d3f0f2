"""Each limit of the C++ reader accepts input at its documented value, and refuses input just past it."""

from pathlib import Path

import pytest
from support.workspace import BODY, cpp_def

from opgen.base.findings import OpgenError
from opgen.cpp.errors import LimitError
from opgen.cpp.evaluation.expressions import constant
from opgen.cpp.read import read_defs


def read(before="", body="", headers=None):
    """The op of a def, whose headers are given by name."""
    headers = headers or {}
    [definition] = read_defs(cpp_def(body, before), Path("a_def.cpp"), lambda path: headers.get(path.name))
    return definition.op


def tokens(count):
    return ("1," * count)[:count]


def macro_tokens(count):
    return read(f"#define M {tokens(count)}\nconst int unused[] = {{M}};")


def macro_tokens_in_an_argument(count):
    return read(f"#define M(...) __VA_ARGS__\nconst int unused[] = {{M({' '.join(tokens(count))})}};")


def macro_characters(count):
    return read(f"#define M {'x' * 1024}\n#define ONE x\n" + "int M;\n" * (count // 1024) + "int ONE;" * (count % 1024))


def macros_in_arguments(depth):
    return read(f"#define F(x) x\nconst int unused = {'F(' * depth}1{')' * depth};")


def macros_in_macros(depth):
    chain = "".join(f"#define M{level + 1} M{level}\n" for level in range(1, depth))
    return read(f"#define M1 1\n{chain}const int unused = M{depth};")


def include_depth(depth):
    headers = {f"{level}.h": f'#include "{level + 1}.h"' for level in range(1, depth)}
    return read('#include "1.h"', headers={**headers, f"{depth}.h": ""})


def included_files(count):
    headers = {f"{number}.h": "" for number in range(count)}
    return read("".join(f'#include "{name}"\n' for name in headers), headers=headers)


def included_bytes(size):
    header = "//" + "均" * 174_762  # 512 KiB in UTF-8
    count, rest = divmod(size, len(header.encode()))
    return read('#include "big.h"\n' * count + '#include "rest.h"', headers={"big.h": header, "rest.h": " " * rest})


def brackets(depth):
    return read(f"const int N = {'(' * depth}1{')' * depth};", 'Attr("a").Int(N);')


def call_depth(depth):
    """The constructor is the first call."""
    return read("int Down(int n) { if (n > 1) { return Down(n - 1); } return 0; }", f"Down({depth - 1});")


def vector_items(count):
    return read(body=f"std::vector<int> v({count}, 1);")


def appended_items(count):
    return read(body=f"std::vector<int> v({count - 1}, 1); v.push_back(1);")


def array_items(count):
    return read(body=f"int items[{count}];")


def string_literal(length):
    return read(body=f'std::string s = "{"x" * length}"; bool same = s == s;')


def joined_string(length):
    return read(body=f'std::string s = "{"x" * (length - 1)}"; s += "x";')


@pytest.mark.parametrize(
    ("read_with", "limit"),
    [
        (macro_tokens, 40_000),
        (macro_tokens_in_an_argument, 40_000),
        (macro_characters, 1_048_576),
        (macros_in_arguments, 32),
        (macros_in_macros, 32),
        (include_depth, 32),
        (included_files, 200),
        (included_bytes, 4_194_304),
        (brackets, 128),
        (call_depth, 40),
        (vector_items, 65_536),
        (appended_items, 65_536),
        (array_items, 65_536),
        (string_literal, 65_536),
        (joined_string, 65_536),
    ],
)
def test_the_limit_is_exact(read_with, limit):
    assert read_with(limit).type == "Scale"
    with pytest.raises(OpgenError, match=f"limit of {limit:,} ") as caught:
        read_with(limit + 1)
    assert [finding.rule for finding in caught.value.findings] == ["limit-exceeded"]


def test_the_step_limit_is_exact():
    """A braced list is one step, and so is each of its items."""
    assert len(constant("{" + "true," * 79_999 + "}")) == 79_999
    with pytest.raises(LimitError, match="80,000 steps"):
        constant("{" + "true," * 80_000 + "}")


def test_the_file_size_limit_is_exact(ws):
    code = cpp_def(BODY)
    assert ws.show(ws.write("a.cpp", code.ljust(1_048_576)))["op"] == "Scale"
    assert ws.rules("lint", ws.write("a.cpp", code.ljust(1_048_577))) == ["limit-exceeded"]


def test_brackets_in_a_string_are_not_counted():
    assert read(body=f'Attr("a").String("{"(" * 200}");').attrs[0].default == "(" * 200


@pytest.mark.parametrize(
    "code",
    [
        f"#define TWICE_(x) x##x\n#define TWICE(x) TWICE_(x)\nint {'TWICE(' * 30}a{')' * 30};",
        f"#define NOTHING(x) {'x ' * 1000}\n{'NOTHING()' * 1000}",
    ],
    ids=["one long token", "empty arguments"],
)
def test_macros_that_produce_few_tokens_are_limited_too(code):
    with pytest.raises(OpgenError, match="macros expand to more than the limit"):
        read(code)
