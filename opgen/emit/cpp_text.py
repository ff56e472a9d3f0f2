"""Values and prose as C++."""

import math
import re
from collections.abc import Iterable
from functools import lru_cache

from opgen.base.widths import integer_range
from opgen.base.words import visible
from opgen.base.wrapping import display_width, wrap
from opgen.emit.layout import WIDTH, Atoms, enclose
from opgen.model.op import Value

_INT64 = integer_range("int64")
_ESCAPES = {'"': '\\"', "\\": "\\\\", "\n": "\\n", "\t": "\\t", "\r": "\\r"}
_CMAKE_WORDS = re.compile("(?<=OP_)(?=ADD)|(?<=Add)(?=Config)")
# A backslash is put after each match, and so inside these: the ends of comments, trigraphs, and the words that CMake
# searches a def for.
_COMMENT_TRAPS = re.compile(r"\*(?=/)|/(?=\*)|\?(?=\?)|OP(?=_ADD)|REG(?=_OP)|AddConfig(?=\s*\()")
_NEEDS_CARE = re.compile(r'["\\]|\?\?|OP_ADD|AddConfig')
_PIECE = 64


def literal(value: Value) -> Atoms:
    if isinstance(value, tuple):
        return enclose("{", map(literal, value), "}")
    return string_literals(value) if isinstance(value, str) else [number(value)]


def number(value: float) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int):
        if value == _INT64.start:  # its digits alone do not fit the type
            return "std::numeric_limits<int64_t>::min()"
        if value == _INT64[-1]:
            return "INT64_MAX"
        return str(value) if value in _INT64 else f"{value}U"
    if math.isnan(value):
        return "std::numeric_limits<float>::quiet_NaN()"
    if math.isinf(value):
        sign = "-" if value < 0 else ""
        return f"{sign}std::numeric_limits<float>::infinity()"
    return f"{value!r}f"


def needs_limits(values: Iterable[Value | None]) -> bool:
    """Whether any of these is written with the help of <limits>."""
    for value in values:
        if isinstance(value, tuple) and needs_limits(value):
            return True
        if value == _INT64.start or (isinstance(value, float) and not math.isfinite(value)):
            return True
    return False


def string_literals(text: str, piece_width: int = _PIECE) -> Atoms:
    """One literal, or several in a row if the text is long or has a word that CMake searches a def for."""
    if len(text) <= piece_width and text.isascii() and text.isprintable() and not _NEEDS_CARE.search(text):
        return [f'"{text}"']
    pieces: list[str] = []
    for part in _CMAKE_WORDS.split(text):
        pieces.append("")
        for character in part:
            if display_width(pieces[-1]) >= piece_width:
                pieces.append("")
            if character == "?" and pieces[-1].endswith("?"):
                pieces[-1] += "\\?"
            elif character in _ESCAPES or character.isprintable():
                pieces[-1] += _ESCAPES.get(character, character)
            else:
                pieces[-1] += "".join(f"\\{byte:03o}" for byte in character.encode())
    return [f'"{piece}"' for piece in pieces]


def comment(prose: str, hang: str = "") -> list[str]:
    """The lines between `/*` and `*/`."""
    return list(_comment_lines(prose, hang))


@lru_cache(maxsize=256)  # every file has the licence notice
def _comment_lines(prose: str, hang: str) -> tuple[str, ...]:
    lines = wrap(_COMMENT_TRAPS.sub(lambda trap: trap[0] + "\\", visible(prose)), WIDTH - 3, hang) if prose else []
    return tuple(f" * {line}".rstrip() for line in lines)


def line_comment(code: str, margin: str = "") -> list[str]:
    """Code of another language as `//` comments, with its own line breaks."""
    lines = [f"// {margin}{line}".rstrip() for line in visible(code).split("\n")]
    # A backslash at the end, or its trigraph, would make the next line part of the comment.
    return [f"{line} //" if line.endswith(("\\", "??/")) else line for line in lines]


def helper_names(code: str) -> frozenset[str]:
    """The words in a header that are spelt like its types, functions and constants: `Int`, `FloorDiv`, `kMaxRank`."""
    without_prose = re.sub(r'//.*|".*?"', "", code)
    return frozenset(re.findall(r"\bk?[A-Z][a-z]\w*", without_prose))
