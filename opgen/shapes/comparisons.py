"""Check comparisons, `in` and `is None`."""

import ast
from dataclasses import replace
from itertools import pairwise

from opgen.base.words import suggest
from opgen.shapes import tree
from opgen.shapes.context import ExpressionContext
from opgen.shapes.interface import Arity, Type
from opgen.shapes.scope import Scope
from opgen.shapes.tree import Expression

_OPERATORS: dict[type[ast.cmpop], tree.ComparisonOperator] = {
    ast.Eq: "==",
    ast.NotEq: "!=",
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
}


def check_comparison(context: ExpressionContext, node: ast.Compare, scope: Scope) -> Expression:
    """`a < b < c` becomes `a < b and b < c`."""
    tests = []
    for operator, (left, right) in zip(node.ops, pairwise([node.left, *node.comparators]), strict=True):
        if isinstance(operator, ast.Is | ast.IsNot):
            test = _is_absent(context, left, right, scope)
        elif isinstance(operator, ast.In | ast.NotIn):
            test = _membership(context, left, right, scope)
        else:
            test = _compare(context, _OPERATORS[type(operator)], left, right, scope)
        tests.append(tree.Not(Type.BOOL, test) if isinstance(operator, ast.IsNot | ast.NotIn) else test)
    return tests[0] if len(tests) == 1 else tree.Logical(Type.BOOL, "and", tuple(tests))


def _is_absent(context: ExpressionContext, left: ast.expr, right: ast.expr, scope: Scope) -> Expression:
    if not (isinstance(right, ast.Constant) and right.value is None):
        context.text.fail(right, "'is' can only test for None", "use '==' or '!='")
    match context.check(left, scope):
        case tree.ReadInput(input=declared) if declared.arity is Arity.OPTIONAL:
            return tree.IsAbsent(Type.BOOL, declared)
        case tree.ReadInput(input=declared) if declared.arity is Arity.DYNAMIC:
            hint = f"write 'len({declared.name}) == 0'"
        case tree.ReadInput():
            hint = "give the input 'param_type: optional', or remove the test"
        case _:
            hint = "compare it with a value; an attribute that is left out has its default"
    context.text.fail(left, "only an optional input can be None", hint)


def _membership(context: ExpressionContext, item: ast.expr, items: ast.expr, scope: Scope) -> Expression:
    # Written-out options become comparisons, so they can be strings, floats, formats and dtypes too.
    if (
        isinstance(items, ast.List | ast.Tuple)
        and items.elts
        and not any(isinstance(e, ast.Starred) for e in items.elts)
    ):
        tests = tuple(_compare(context, "==", item, option, scope) for option in items.elts)
        return tests[0] if len(tests) == 1 else tree.Logical(Type.BOOL, "or", tests)
    value = context.check(item, scope)
    if value.type.list in (None, Type.FLOATS):
        context.text.fail(
            items, f"{value.type} can be used with 'in' only if the list is a literal", "write 'in (a, b)'"
        )
    return tree.FunctionCall(Type.BOOL, tree.Function.CONTAINS, (value, context.expect(items, scope, value.type.list)))


def _compare(
    context: ExpressionContext,
    operator: tree.ComparisonOperator,
    left_node: ast.expr,
    right_node: ast.expr,
    scope: Scope,
) -> Expression:
    left, right = context.check(left_node, scope), context.check(right_node, scope)
    if left.type.is_number and right.type.is_number:
        as_compared = context.precisions.as_compared
        return tree.Comparison(Type.BOOL, operator, as_compared(left, right), as_compared(right, left))
    if _compares_dtypes(left, right) or _compares_dtypes(right, left):
        left, right = as_dtype(context, left_node, left), as_dtype(context, right_node, right)
    elif left.type is Type.FORMAT:
        right = _as_format(context, right_node, right)
    elif right.type is Type.FORMAT:
        left = _as_format(context, left_node, left)
    left, right = context.with_one_type(left_node, left, right, "the two sides")
    if left.type is Type.FLOATS:
        hint = "compare their items, as in 'all(scale == 1.0 for scale in scales)'"
        context.text.fail(left_node, "a shape rule cannot compare lists of floats", hint)
    if operator not in ("==", "!="):
        hint = "use '==' or '!='"
        if left.type.item:
            hint += "; for each item of a list, write 'all(n > 0 for n in x)'"
        context.text.fail(left_node, f"'{operator}' cannot compare {left.type}", hint)
    return tree.Comparison(Type.BOOL, operator, left, right)


def _is_dtype_attribute(value: Expression) -> bool:
    return isinstance(value, tree.ReadAttribute) and value.attribute.is_dtype


def _compares_dtypes(value: Expression, other: Expression) -> bool:
    return value.type is Type.DTYPE or (_is_dtype_attribute(value) and other.type is Type.STRING)


def as_dtype(context: ExpressionContext, node: ast.expr, value: Expression) -> Expression:
    if value.type is Type.DTYPE or _is_dtype_attribute(value):
        return replace(value, type=Type.DTYPE)
    if not (isinstance(value, tree.Constant) and isinstance(value.value, str)):
        hint = """write a name such as "int32", 'dtype(t)', or an attribute of type 'dtype'"""
        context.text.fail(node, f"this is {value.type}, but a dtype can only be compared with a dtype", hint)
    names = list(context.interface.dtypes.values())
    if value.value not in names:
        hint = suggest(value.value.lower().removeprefix("ge::").removeprefix("dt_"), names)
        context.text.fail(node, f"unknown dtype '{value.value}'", hint)
    return tree.Constant(Type.DTYPE, value.value)


def _as_format(context: ExpressionContext, node: ast.expr, value: Expression) -> Expression:
    if value.type is Type.FORMAT:
        return value
    if not (isinstance(value, tree.Constant) and isinstance(value.value, str)):
        context.text.fail(node, "a format can only be compared with a format's name", 'write a name such as "NCHW"')
    if value.value not in context.interface.formats:
        hint = suggest(value.value.removeprefix("FORMAT_"), context.interface.formats)
        context.text.fail(node, f"unknown format '{value.value}'", hint)
    return tree.Constant(Type.FORMAT, value.value)
