"""The condition of an `#if`, computed as a compiler does: in 64 bits, with C's rules for signedness."""

import re
from typing import NamedTuple

from opgen.base import limits
from opgen.cpp.errors import LimitError
from opgen.cpp.evaluation.operators import COMPARISONS, INTEGER_OPERATORS
from opgen.cpp.lexer import IDENTIFIER, is_blank, tokens, unquoted
from opgen.cpp.preprocessing.macros import Flags, Macros, merged

_BITS = 64
_DEFINED = re.compile(r"\bdefined\b\s*(?:\(\s*(\w+)\s*\)|(\w+))")
_INTEGER = re.compile(
    r"(?:(?P<prefixed>0x[0-9a-f]+|0b[01]+)|(?P<octal>0[0-7]*)|(?P<decimal>[1-9]\d*))(?P<suffix>[ul]*)"
)
_KEYWORDS = {
    "true": "1", "false": "0", "and": "&&", "or": "||", "not": "!", "not_eq": "!=",
    "bitand": "&", "bitor": "|", "xor": "^", "compl": "~",
}  # fmt: skip
_PRECEDENCE = {
    "||": 1, "&&": 2, "|": 3, "^": 4, "&": 5, "==": 6, "!=": 6, "<": 7, ">": 7, "<=": 7, ">=": 7,
    "<<": 8, ">>": 8, "+": 9, "-": 9, "*": 10, "/": 10, "%": 10,
}  # fmt: skip


class Decision(NamedTuple):
    holds: bool | None  # None if opgen cannot tell
    flags: Flags  # the macros that the build could set to change it


class _Number(NamedTuple):
    value: int
    unsigned: bool = False


def evaluate(condition: str, macros: Macros) -> Decision:
    flags: set[str] = set()

    def is_defined(match: re.Match[str]) -> str:
        name = match[1] or match[2]
        if macros.is_unknown(name):
            return f" (!!{name}) "
        # A macro with a default value is defined whether or not the build sets it.
        flags.update(macros.flags_of(name) - {name})
        return " 1 " if name in macros.defined else " 0 "

    expanded = macros.expand(_DEFINED.sub(is_defined, condition))
    flags.update(*macros.flags_by_line.values())
    words = [_KEYWORDS.get(token, token) for token in tokens(expanded) if not is_blank(token)]
    for index, word in enumerate(words):
        if IDENTIFIER.fullmatch(word):
            if macros.is_unknown(word):
                flags.update(macros.flags_of(word) or {word})
            else:
                words[index] = "0"
    try:
        result = _Parser(words).whole()
    except ValueError:  # such as __has_include, or a call of a macro from a header that was not found
        result = None
    if result is None:
        return Decision(None, merged(flags))
    # The unknown names made no difference, as in `0 && UNKNOWN`.
    return Decision(result.value != 0, merged(flags.difference(words)))


class _Parser:
    """Computes while it parses. None stands for a number that is not known."""

    def __init__(self, words: list[str]) -> None:
        self.pending = words[::-1]

    def whole(self) -> _Number | None:
        result = self._conditional(0)
        if self.pending:
            raise ValueError(self.pending[-1])
        return result

    def _peek(self) -> str:
        return self.pending[-1] if self.pending else ""

    def _take(self, expected: str = "") -> str:
        if not self.pending or expected not in ("", self._peek()):
            raise ValueError(expected)
        return self.pending.pop()

    def _conditional(self, depth: int) -> _Number | None:
        condition = self._binary(1, depth)
        if self._peek() != "?":
            return condition
        self._take()
        if_true = self._conditional(depth + 1)
        self._take(":")
        if_false = self._conditional(depth + 1)
        if condition is None or if_true is None or if_false is None:
            return None
        chosen = if_true if condition.value else if_false
        return _wrap(chosen.value, unsigned=if_true.unsigned or if_false.unsigned)

    def _binary(self, precedence: int, depth: int) -> _Number | None:
        left = self._unary(depth)
        while _PRECEDENCE.get(self._peek(), 0) >= precedence:
            symbol = self._take()
            left = _apply(symbol, left, self._binary(_PRECEDENCE[symbol] + 1, depth + 1))
        return left

    def _unary(self, depth: int) -> _Number | None:
        if depth > limits.CPP_BRACKETS:
            raise LimitError(f"this condition is nested more than the limit of {limits.CPP_BRACKETS} deep")
        word = self._take()
        match word:
            case "(":
                inner = self._conditional(depth + 1)
                self._take(")")
                return inner
            case "+" | "-":
                return _apply(word, _Number(0), self._unary(depth + 1))
            case "!":
                return _apply("==", _Number(0), self._unary(depth + 1))
            case "~":
                return _apply("^", _Number(-1), self._unary(depth + 1))
        return None if IDENTIFIER.fullmatch(word) else _literal(word)


def _literal(word: str) -> _Number:
    if word.startswith("'"):
        [byte] = unquoted(word).encode()  # beyond ASCII, the value depends on the machine
        return _Number(byte)
    match = _INTEGER.fullmatch(word.lower().replace("'", ""))
    if match is None:
        raise ValueError(word)
    value = int(match["octal"], 8) if match["octal"] else int(match["prefixed"] or match["decimal"], 0)
    if value >= 2**_BITS:
        raise ValueError(word)
    return _Number(value, unsigned="u" in match["suffix"] or value >= 2 ** (_BITS - 1))


def _wrap(value: int, *, unsigned: bool) -> _Number:
    lowest = 0 if unsigned else -(1 << (_BITS - 1))
    return _Number((value - lowest) % (1 << _BITS) + lowest, unsigned)


def _apply(symbol: str, left: _Number | None, right: _Number | None) -> _Number | None:
    if symbol in ("&&", "||"):
        decisive = symbol == "||"
        if any(side is not None and bool(side.value) == decisive for side in (left, right)):
            return _Number(int(decisive))
        return None if left is None or right is None else _Number(int(not decisive))
    if left is None or right is None:
        return None
    if symbol in ("<<", ">>"):
        distance = min(abs(right.value), _BITS)
        goes_left = (symbol == "<<") == (right.value >= 0)  # as in g++, a negative distance shifts the other way
        return _wrap(left.value << distance if goes_left else left.value >> distance, unsigned=left.unsigned)
    unsigned = left.unsigned or right.unsigned
    first = _wrap(left.value, unsigned=unsigned).value
    second = _wrap(right.value, unsigned=unsigned).value
    if symbol in COMPARISONS:
        return _Number(int(COMPARISONS[symbol](first, second)))
    if symbol in ("/", "%") and second == 0:
        return None
    return _wrap(INTEGER_OPERATORS[symbol](first, second), unsigned=unsigned)
