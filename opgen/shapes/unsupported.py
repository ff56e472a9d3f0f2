"""What to say about Python that the language lacks."""

import ast
from typing import NamedTuple


class Advice(NamedTuple):
    message: str
    hint: str


_LOOP = Advice("a shape rule cannot use loops", "use a comprehension, such as '[n + 1 for n in x]'")
_BITS = Advice(
    "a shape rule cannot use bit operators", "use 'and', 'or' and 'not' for bools, and '*', '//' and '%' for ints"
)
_ADVICE: dict[type[ast.AST], Advice] = {
    ast.For: _LOOP,
    ast.While: _LOOP,
    ast.Return: Advice("a shape rule cannot use 'return'", "set each output by its name, as in 'y = x'"),
    ast.Raise: Advice("a shape rule cannot use 'raise'", "write 'assert condition, \"message\"'"),
    ast.AugAssign: Advice("a name can be set only once", "use a new name"),
    ast.Expr: Advice("this statement does nothing", "assign it to a name, or put 'assert' before it"),
    ast.Attribute: Advice(
        "a shape rule cannot use attributes or methods", "an input's name is its shape: use 'x' or 'rank(x)'"
    ),
    ast.Starred: Advice("'*' cannot be used here", "use it inside a list, as in '[*batch, n]'"),
    ast.Pow: Advice("a shape rule cannot use '**'", "multiply, or write 'prod([a] * n)'"),
    ast.Set: Advice("a shape rule cannot use sets", "use a list"),
    ast.SetComp: Advice("a shape rule cannot use sets", "use a list"),
    ast.JoinedStr: Advice(
        "a shape rule cannot use f-strings",
        "use plain text; the shapes are logged automatically when a call is rejected",
    ),
    **dict.fromkeys((ast.BitAnd, ast.BitOr, ast.BitXor, ast.Invert, ast.LShift, ast.RShift), _BITS),
}


def advice_for(node: ast.AST) -> Advice:
    if type(node) in _ADVICE:
        return _ADVICE[type(node)]
    if isinstance(node, ast.stmt):
        return Advice("a shape rule cannot use this statement", "use a pattern, an assignment, 'assert' or 'if'")
    return Advice(
        "a shape rule cannot use this expression", "use numbers, bools, lists and the built-in functions of shape rules"
    )
