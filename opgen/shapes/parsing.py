"""From the text of a rule to Python's syntax tree. The text is never run."""

import ast
import warnings
from typing import NoReturn

from opgen.base import limits
from opgen.shapes.mistakes import InvalidRuleError, Mistake, RuleText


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
    _check_depth(module, RuleText(text))
    return module.body


def _check_depth(module: ast.Module, text: RuleText) -> None:
    """Everything else walks the tree by recursion, and so does a C++ compiler."""
    pending: list[tuple[ast.AST, int]] = [(module, 0)]
    while pending:
        node, depth = pending.pop()
        if isinstance(node, ast.ListComp | ast.GeneratorExp):  # each `for` and `if` is inside the one before it
            depth += sum(1 + len(generator.ifs) for generator in node.generators)
        if depth > limits.RULE_DEPTH and isinstance(node, ast.expr | ast.stmt):
            message = f"the nesting exceeds the limit of {limits.RULE_DEPTH} levels"
            text.fail(node, message, "assign part of the expression to a name", is_limit=True)
        pending += [(child, depth + 1) for child in ast.iter_child_nodes(node)]


def _refuse_as_too_large(message: str) -> NoReturn:
    raise InvalidRuleError([Mistake(1, 1, message, "simplify it, or write the inference by hand", is_limit=True)])
