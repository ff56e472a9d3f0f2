"""Expressions of the rule language, simplified as they are built.

A rule describes known shapes, and opgen adds the handling of unknown ones. So a dimension is never negative here, and
the code's tests for -1 and -2 are false.
"""

import ast
import operator
from collections.abc import Callable
from dataclasses import dataclass, field

from opgen.cpp.errors import UnsupportedError
from opgen.shapes.interface import Type

_COMPARISONS: dict[str, Callable[[int, int], bool]] = {
    "==": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge,
}  # fmt: skip
_MIRRORED = {"==": "==", "!=": "!=", "<": ">", "<=": ">=", ">": "<", ">=": "<="}
_OPPOSITES: dict[type[ast.cmpop], ast.cmpop] = {
    ast.Eq: ast.NotEq(), ast.NotEq: ast.Eq(), ast.Lt: ast.GtE(), ast.GtE: ast.Lt(), ast.Gt: ast.LtE(),
    ast.LtE: ast.Gt(), ast.Is: ast.IsNot(), ast.IsNot: ast.Is(), ast.In: ast.NotIn(), ast.NotIn: ast.In(),
}  # fmt: skip
_ARITHMETIC: dict[str, Callable[[int, int], int]] = {
    "+": operator.add, "-": operator.sub, "*": operator.mul, "//": operator.floordiv, "%": operator.mod,
}  # fmt: skip
_MOST_CHARACTERS = 600


@dataclass(frozen=True)
class Term:
    text: str
    type: Type = field(compare=False)
    is_size: bool = field(default=False, compare=False)  # it, or each of its items, is never negative

    def __str__(self) -> str:
        """For use inside another term, which drops the brackets that it does not need."""
        return f"({self.text})"

    @property
    def syntax(self) -> ast.expr:
        return ast.parse(self.text, mode="eval").body

    @property
    def number(self) -> int | None:
        """The value of an integer constant."""
        return int(self.text) if self.text.removeprefix("-").isdecimal() else None


TRUE, FALSE = Term("True", Type.BOOL), Term("False", Type.BOOL)


def term(text: str, type_: Type, *, is_size: bool = False) -> Term:
    if len(text) > _MOST_CHARACTERS:
        raise UnsupportedError("an expression that is too long for a rule")
    return Term(ast.unparse(ast.parse(text, mode="eval")), type_, is_size)


def integer(value: int) -> Term:
    return Term(str(value), Type.INT, is_size=value >= 0)


def boolean(value: bool) -> Term:
    return TRUE if value else FALSE


def string(value: str) -> Term:
    return Term(repr(value), Type.STRING)


def rank(shape: Term) -> Term:
    return term(f"{'rank' if shape.is_size else 'len'}({shape})", Type.INT, is_size=True)


def split_offset(value: Term) -> tuple[Term, int]:
    """`n - 1` as `n` and -1."""
    match value.syntax:
        case ast.BinOp(left, ast.Add() | ast.Sub() as sign, ast.Constant(int(offset))):
            base = ast.unparse(left)
            return Term(base, Type.INT, base.startswith("rank(")), offset if isinstance(sign, ast.Add) else -offset
    return value, 0


def plus(value: Term, amount: int) -> Term:
    if value.number is not None:
        return integer(value.number + amount)
    base, offset = split_offset(value)
    offset += amount
    text = f"{base} {'+' if offset > 0 else '-'} {abs(offset)}" if offset else base.text
    return term(text, Type.INT, is_size=(value.is_size and amount >= 0) or (base.is_size and offset >= 0))


def arithmetic(left: Term, sign: str, right: Term) -> Term:
    if left.type is not Type.INT or right.type is not Type.INT:
        raise UnsupportedError(f"'{sign}' on {left.type} and {right.type}")
    are_sizes = left.is_size and right.is_size
    if sign in "/%" and (not are_sizes or right.number == 0):
        raise UnsupportedError("a division of numbers that may be negative, which C++ rounds in another way")
    sign = sign.replace("/", "//")
    if left.number is not None and right.number is not None:
        return integer(_ARITHMETIC[sign](left.number, right.number))
    if sign in "+-" and right.number is not None:
        return plus(left, right.number if sign == "+" else -right.number)
    if sign == "+" and left.number is not None:
        return plus(right, left.number)
    if sign == "-" and left.number == 0:
        return term(f"-{right}", Type.INT)
    if sign == "*" and 1 in (left.number, right.number):
        return left if right.number == 1 else right
    if sign == "//" and split_offset(left)[1] == (right.number or 0) - 1 > 0:
        return term(f"ceil_div({split_offset(left)[0]}, {right})", Type.INT, is_size=True)
    return term(f"{left} {sign} {right}", Type.INT, is_size=are_sizes and sign != "-")


def compare(left: Term, sign: str, right: Term) -> Term:
    if left.number is not None and right.number is not None:
        return boolean(_COMPARISONS[sign](left.number, right.number))
    if left == right and left.type is not Type.FLOAT:
        return boolean(_COMPARISONS[sign](0, 0))
    if isinstance(left.syntax, ast.Constant) or left.number is not None:
        if isinstance(right.syntax, ast.Constant) and left.type is right.type is Type.STRING and sign in ("==", "!="):
            return boolean(sign == "!=")
        left, sign, right = right, _MIRRORED[sign], left
    if right in (TRUE, FALSE) and left.type is Type.BOOL and sign in ("==", "!="):
        return left if (right == TRUE) == (sign == "==") else negation(left)
    bound = right.number
    if left.is_size and bound is not None and (bound < 0 or (bound == 0 and sign in ("<", ">="))):
        return boolean(_COMPARISONS[sign](0, bound))
    return term(f"{left} {sign} {right}", Type.BOOL)


def negation(condition: Term) -> Term:
    match condition.syntax:
        case ast.Constant(value):
            return boolean(not value)
        case ast.UnaryOp(ast.Not(), operand):
            return Term(ast.unparse(operand), Type.BOOL)
        case ast.Compare(left, [sign], [right]):
            return Term(ast.unparse(ast.Compare(left, [_OPPOSITES[type(sign)]], [right])), Type.BOOL)
        case ast.BoolOp(sign):
            word = "or" if isinstance(sign, ast.And) else "and"
            return joined(word, *map(negation, operands(condition, type(sign))))
    return term(f"not {condition}", Type.BOOL)


def operands(condition: Term, sign: type[ast.boolop]) -> list[Term]:
    node = condition.syntax
    if isinstance(node, ast.BoolOp) and isinstance(node.op, sign):
        return [Term(ast.unparse(value), Type.BOOL) for value in node.values]
    return [condition]


def joined(word: str, *conditions: Term) -> Term:
    """The conditions with `and` or `or` between them."""
    neutral, sign = (TRUE, ast.And) if word == "and" else (FALSE, ast.Or)
    parts = list(dict.fromkeys(part for each in conditions for part in operands(each, sign) if part != neutral))
    if negation(neutral) in parts:
        return negation(neutral)
    return term(f" {word} ".join(map(str, parts)), Type.BOOL) if parts else neutral
