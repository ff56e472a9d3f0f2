"""What to say about Python that the language lacks."""

import ast
from typing import NamedTuple


class Advice(NamedTuple):
    message: str
    hint: str


_LOOP = Advice("a rule has no loops", "use a comprehension, such as '[n + 1 for n in x]'")
_BITS = Advice("a rule has no bit operators", "use 'and', 'or' and 'not' for bools, and '*', '//' and '%' for ints")
_ADVICE: dict[type[ast.AST], Advice] = {
    ast.For: _LOOP,
    ast.While: _LOOP,
    ast.Return: Advice("a rule has no 'return'", "set each output by its name, as in 'y = x'"),
    ast.Raise: Advice("a rule has no 'raise'", "write 'assert condition, \"message\"'"),
    ast.AugAssign: Advice("a name is set only once", "use a new name"),
    ast.Expr: Advice("this statement does nothing", "assign it to a name, or put 'assert' before it"),
    ast.Attribute: Advice("a rule has no attributes or methods", "an input's name is its shape: use 'x' or 'rank(x)'"),
    ast.Starred: Advice("'*' cannot be used here", "use it inside a list, as in '[*batch, n]'"),
    ast.Div: Advice("a rule has no '/'", "use '//' to round down, or 'ceil_div(a, b)' to round up"),
    ast.Pow: Advice("a rule has no '**'", "multiply, or write 'prod([a] * n)'"),
    ast.Set: Advice("a rule has no sets", "use a list"),
    ast.SetComp: Advice("a rule has no sets", "use a list"),
    ast.JoinedStr: Advice("a rule has no f-strings", "use plain text; a rejected call logs the shapes by itself"),
    **dict.fromkeys((ast.BitAnd, ast.BitOr, ast.BitXor, ast.Invert, ast.LShift, ast.RShift), _BITS),
}


def advice_for(node: ast.AST) -> Advice:
    if type(node) in _ADVICE:
        return _ADVICE[type(node)]
    if isinstance(node, ast.stmt):
        return Advice("a rule cannot have this statement", "use a pattern, an assignment, 'assert' or 'if'")
    return Advice("a rule cannot have this expression", "use ints, bools, lists and the language's functions")
