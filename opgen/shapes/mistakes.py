"""Mistakes in a rule, and the rule's text, in which they are located."""

import ast
from typing import NamedTuple, NoReturn

from opgen.shapes.tree import Source

Syntax = ast.expr | ast.stmt


class Mistake(NamedTuple):
    line: int  # in the rule's text; lines and columns count characters from 1
    column: int
    message: str
    hint: str
    is_limit: bool = False


class InvalidRuleError(Exception):
    def __init__(self, mistakes: list[Mistake]) -> None:
        super().__init__(mistakes)
        self.mistakes = mistakes


class RuleText:
    def __init__(self, text: str) -> None:
        self.lines = [line.encode() for line in text.split("\n")]  # `ast` counts columns in bytes

    def source(self, node: Syntax) -> Source:
        lines = self.lines[node.lineno - 1 : node.end_lineno]
        column = len(lines[0][: node.col_offset].decode()) + 1
        lines[-1] = lines[-1][: node.end_col_offset]
        lines[0] = lines[0][node.col_offset :]
        return Source(b"\n".join(lines).decode(), node.lineno, column)

    def fail(self, node: Syntax, message: str, hint: str, *, is_limit: bool = False) -> NoReturn:
        source = self.source(node)
        raise InvalidRuleError([Mistake(source.line, source.column, message, hint, is_limit)])
