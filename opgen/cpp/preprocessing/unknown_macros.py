"""Calls of macros from headers that were not found, such as `CHECK(ok, return false)`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from opgen.cpp.lexer import STRING

_MACRO_CALL = re.compile(r"[A-Z](?<!\w[A-Z])[A-Z0-9_]+\s*\(")
_MARK = re.compile(
    rf"{STRING}|(?P<macro>{_MACRO_CALL.pattern})|(?P<open>[({{])|(?P<close>[)}}])"
    r"|(?P<statement>;|\b(?:return|break|continue|goto)\b)"
)
_WORD = re.compile(r"\w+")


@dataclass
class _Bracket:
    start: int  # of its contents
    is_macro: bool
    has_statement: bool = False


def quote_statement_arguments(code: str) -> str:
    """Turn the arguments of such calls into strings, because the parser may not recover from them.

    The macro stays unknown, so the call is still refused if an op runs it. Every line keeps its number and its names.
    """
    if not _MACRO_CALL.search(code):
        return code
    pieces = []
    position = 0
    for start, end in sorted(_statement_arguments(code)):
        if start >= position:
            quoted = ['"' + " ".join(_WORD.findall(line)) + '"' for line in code[start:end].split("\n")]
            pieces += [code[position:start], "\n".join(quoted)]
            position = end
    return "".join(pieces) + code[position:]


def _statement_arguments(code: str) -> Iterator[tuple[int, int]]:
    opened: list[_Bracket] = []
    for match in _MARK.finditer(code):
        if match["macro"] or match["open"]:
            opened.append(_Bracket(match.end(), is_macro=bool(match["macro"])))
        elif opened and match["statement"]:
            opened[-1].has_statement = True
        elif opened and match["close"]:
            bracket = opened.pop()
            if bracket.is_macro and bracket.has_statement and match["close"] == ")":
                yield bracket.start, match.start()
