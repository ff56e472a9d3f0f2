"""Lines of C++, before they are indented and wrapped."""

import re
from collections.abc import Iterable
from enum import IntEnum
from typing import TypeAlias

from opgen.base.wrapping import cut, display_width, wrap
from opgen.emit.cpp_text import string_literals
from opgen.emit.layout import WIDTH

# An entry holds several lines if it contains a lambda with a body.
Lines: TypeAlias = list[str]

_INDENT = "    "
_STRING_WIDTH = 88
_STRING_PIECE = re.compile(rf".{{1,{_STRING_WIDTH}}}(?: |\Z)|.{{{_STRING_WIDTH}}}", re.DOTALL)
_LITERAL = re.compile(r'"(?:\\.|[^"\\])*"')
_LITERALS = re.compile(f"{_LITERAL.pattern}(?: {_LITERAL.pattern})*")
_ATOM = re.compile(rf"(?:{_LITERAL.pattern}|\S)+")


class Precedence(IntEnum):
    CHOICE = 0
    LOGICAL = 1
    COMPARISON = 2
    SUM = 3
    PRODUCT = 4
    NEGATION = 5
    NOT = 6
    ATOM = 7


def indented(lines: Iterable[str], levels: int = 1) -> Lines:
    margin = _INDENT * levels
    return [margin + line if line else "" for entry in lines for line in entry.split("\n")]


def braced(heading: str, body: Iterable[str]) -> Lines:
    return [f"{heading} {{", *indented(body), "}"]


def call(function: str, *arguments: str) -> str:
    return f"{function}({', '.join(arguments)})"


def deferred(value: str) -> str:
    return f"[&] {{ return {value}; }}"


def string(text: str) -> str:
    """A literal, or several if the text is long. Those end at a space where they can."""
    if len(text) <= _STRING_WIDTH and text.isascii():
        return " ".join(string_literals(text, WIDTH))
    parts = _STRING_PIECE.findall(text) or [""]
    pieces = [piece for part in parts for piece in cut(part, _STRING_WIDTH + len(" "))]
    return " ".join(literal for piece in pieces for literal in string_literals(piece, WIDTH))


def wrapped(lines: Iterable[str]) -> str:
    """The lines as text, with long code and comments broken."""
    result = []
    for line in lines:
        code = line.lstrip(" ")
        indent = len(line) - len(code)
        fits = display_width(line) <= WIDTH
        if code.startswith("//"):
            result += [line] if fits else _wrapped_comment(code.removeprefix("//"), " " * indent + "//")
        else:
            result += map(_with_whole_strings, [line] if fits else _wrapped_code(_ATOM.findall(code), " " * indent))
    return "\n".join(result)


def _with_whole_strings(line: str) -> str:
    """Join the pieces of a long text that share a line. After a space, this cannot form an escape or a trigraph."""

    def joined(run: re.Match[str]) -> str:
        text, *others = _LITERAL.findall(run[0])
        for literal in others:
            text = text[:-1] + literal[1:] if text.endswith(' "') else f"{text} {literal}"
        return str(text)

    return _LITERALS.sub(joined, line) if '" "' in line else line


def _wrapped_code(atoms: list[str], margin: str) -> Lines:
    lines: Lines = []
    while atoms:
        start = margin + _INDENT if lines else margin
        taken = _best_break(atoms, WIDTH - len(start))
        lines.append(start + " ".join(atoms[:taken]))
        atoms = atoms[taken:]
    return lines


def _best_break(atoms: list[str], room: int) -> int:
    """How many atoms go on one line. It ends inside as few brackets as possible, and after a comma if it can."""
    ranks: dict[int, tuple[bool, int, bool, int]] = {}
    width = depth = 0
    for taken, atom in enumerate(atoms, start=1):
        width += display_width(atom) + (taken > 1)
        if width > room:
            return max(ranks, key=lambda each: ranks[each], default=1)
        code = _LITERAL.sub("", atom)
        depth += sum(map(code.count, "({")) - sum(map(code.count, ")}"))
        ranks[taken] = (width > room // 3, -depth, atom.endswith(","), taken)
    return len(atoms)


def _wrapped_comment(text: str, start: str) -> Lines:
    """The comment quotes a line of a rule, so its other lines are indented further than its first."""
    hang = text[: len(text) - len(text.lstrip(" "))] + _INDENT
    return [start + line for line in wrap(text, WIDTH - len(start), hang)]
