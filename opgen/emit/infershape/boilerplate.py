"""Copy helpers from `templates/infershape_helpers.cpp`."""

import re
from functools import cache
from typing import NamedTuple

from opgen.emit.helpers import Helper, read_source, select

_START = "// The helpers start here.\n\n"
_END = "\n\n// The helpers end here."
_BETWEEN_HELPERS = re.compile(r"\n\n(?=\S)(?!public:|private:)")
_NOT_CODE = re.compile(r'//.*|"[^"\n]*"|^template <.*|__attribute__\(\(.*?\)\)', re.MULTILINE)
_DEFINED_NAME = re.compile(r"(?:struct|class|using|constexpr \w+) (\w+)|(operator\W+?|\w+)\(")
_NAME = re.compile(r"(?<![.>:\w])\w+")
_OPERATOR_IN_COMMENT = re.compile(r"//.*\b(operator[-+*])")
# The standard headers beyond those that every output has, with a word that shows that each is needed.
_HEADERS = {
    "<cstring>": "std::str",
    "<initializer_list>": " : {",
    "<new>": "std::nothrow",
    "<type_traits>": "std::conditional",
}


class Boilerplate(NamedTuple):
    includes: list[str]
    code: str


@cache
def for_names(needed: frozenset[str]) -> Boilerplate:
    """The code that defines the needed names. It is cached, because many rules need the same names."""
    code = "\n\n".join(helper.code for helper in select(_helpers(), needed))
    includes = [header for header, word in _HEADERS.items() if word in code or header[1:-1] in code]
    return Boilerplate(["<cstddef>", "<cstdint>", "<cstdio>", *includes], code)


@cache
def helper_names() -> frozenset[str]:
    return frozenset(name for helper in _helpers() for name in helper.defines)


@cache
def _helpers() -> list[Helper]:
    source = read_source("infershape_helpers.cpp").partition(_START)[2].partition(_END)[0]
    return [_helper(code) for code in _BETWEEN_HELPERS.split(source)]


def _helper(code: str) -> Helper:
    bare = _NOT_CODE.sub("", code)
    definition = _DEFINED_NAME.search(bare)
    assert definition, f"this helper defines no name: {code}"
    mentions = {*_NAME.findall(bare), *_OPERATOR_IN_COMMENT.findall(code)}
    return Helper(code, frozenset({definition[1] or definition[2]}), frozenset(mentions))
