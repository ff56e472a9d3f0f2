"""Lines of C++, before they are indented and wrapped."""

import re
from collections.abc import Iterable
from typing import TypeAlias

from opgen.emit.cpp_text import string_literals
from opgen.emit.layout import WIDTH, fill

# An entry holds several lines if it contains a lambda with a body.
Lines: TypeAlias = list[str]

_INDENT = "    "
_STRING_PIECE = re.compile(r".{1,88}(?: |\Z)|.{88}", re.DOTALL)
_ATOM = re.compile(r'(?:"(?:\\.|[^"\\])*"|\S)+')


def indented(lines: Iterable[str], levels: int = 1) -> Lines:
    return [_INDENT * levels + line if line else "" for entry in lines for line in entry.split("\n")]


def braced(heading: str, body: Iterable[str]) -> Lines:
    return [f"{heading} {{", *indented(body), "}"]


def string(text: str) -> str:
    """A literal, or several if the text is long. Those end at a space where they can."""
    pieces = _STRING_PIECE.findall(text) or [""]
    return " ".join(literal for piece in pieces for literal in string_literals(piece, WIDTH))


def wrapped(lines: Iterable[str]) -> str:
    """The lines as text, with long code broken at spaces."""
    result = []
    for line in lines:
        code = line.lstrip(" ")
        if len(line) > WIDTH and not code.startswith("//"):
            indent = len(line) - len(code)
            line = " " * indent + fill(_ATOM.findall(code), indent, len(_INDENT))
        result.append(line)
    return "\n".join(result)
