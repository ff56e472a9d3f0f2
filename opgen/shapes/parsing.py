"""From the text of a rule to Python's syntax tree, and from a node back to its place. The text is never run."""

import ast
import warnings
from typing import NamedTuple, NoReturn

from opgen.base import limits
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


def parse(text: str) -> list[ast.stmt]:
    if len(text) > limits.RULE_CHARACTERS:
        _refuse_as_too_large(f"the shape rule exceeds the limit of {limits.RULE_CHARACTERS:,} characters")
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            module = ast.parse(text)
    except SyntaxError as error:
        hint = "a shape rule uses Python syntax; put several lines in a block after 'shapes: |'"
        raise InvalidRuleError([Mistake(error.lineno or 1, error.offset or 1, error.msg, hint)]) from None
    except ValueError as error:
        raise InvalidRuleError([Mistake(1, 1, str(error), "remove the character")]) from None
    except (RecursionError, MemoryError):
        _refuse_as_too_large("the shape rule is nested too deeply")
    for statement in module.body:
        _check_depth(statement, text)
    return module.body


def _check_depth(statement: ast.stmt, text: str) -> None:
    """Everything else walks the tree by recursion, and so does a C++ compiler."""
    length = (statement.end_col_offset or 0) - statement.col_offset
    if statement.lineno == statement.end_lineno and length < limits.RULE_DEPTH:  # each level takes a character
        return
    pending: list[tuple[ast.AST, int]] = [(statement, 1)]
    while pending:
        node, depth = pending.pop()
        if isinstance(node, ast.ListComp | ast.GeneratorExp):  # each `for` and `if` is inside the one before it
            depth += sum(1 + len(generator.ifs) for generator in node.generators)
        if depth > limits.RULE_DEPTH and isinstance(node, ast.expr | ast.stmt):
            message = f"the nesting exceeds the limit of {limits.RULE_DEPTH} levels"
            RuleText(text).fail(node, message, "assign part of the expression to a name", is_limit=True)
        pending += [(child, depth + 1) for child in ast.iter_child_nodes(node)]


def _refuse_as_too_large(message: str) -> NoReturn:
    raise InvalidRuleError([Mistake(1, 1, message, "simplify it, or write the inference by hand", is_limit=True)])
