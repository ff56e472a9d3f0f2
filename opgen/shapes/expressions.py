"""Check the types of a rule's expressions, and build their trees."""

import ast
import math
from typing import NoReturn

from opgen.base import limits
from opgen.base.widths import fits_float32, integer_range
from opgen.base.words import suggest
from opgen.shapes import tree
from opgen.shapes.comparisons import check_comparison
from opgen.shapes.context import ExpressionContext
from opgen.shapes.functions import FUNCTION_NAMES, check_call, check_comprehension
from opgen.shapes.interface import Type
from opgen.shapes.scope import Scope, rule_name
from opgen.shapes.tree import Expression
from opgen.shapes.unsupported import advice_for

_OPERATORS: dict[type[ast.operator], tree.ArithmeticOperator] = {
    ast.Add: "+",
    ast.Sub: "-",
    ast.Mult: "*",
    ast.Div: "/",
    ast.FloorDiv: "//",
    ast.Mod: "%",
}


class ExpressionChecker(ExpressionContext):
    nodes = 0  # a part that is evaluated twice, as in `a < b < c`, counts twice

    def check(self, node: ast.expr, scope: Scope) -> Expression:
        self.nodes += 1
        if self.nodes > limits.RULE_NODES:
            message = f"the shape rule exceeds the limit of {limits.RULE_NODES:,} operators, names and numbers"
            self.text.fail(node, message, "assign a repeated expression to a name, and use the name", is_limit=True)
        match node:
            case ast.Constant(value):
                return self._constant(node, value)
            case ast.Name():
                return scope.lookup(node.id) or self._unknown_name(node, scope)
            case ast.UnaryOp():
                return self._unary(node, scope)
            case ast.BinOp():
                return self._binary(node, scope)
            case ast.BoolOp(operator, values):
                operands = tuple(self.expect(value, scope, Type.BOOL) for value in values)
                return tree.Logical(Type.BOOL, "and" if isinstance(operator, ast.And) else "or", operands)
            case ast.Compare():
                return check_comparison(self, node, scope)
            case ast.IfExp():
                return self._choice(node, scope)
            case ast.List(elements) | ast.Tuple(elements):
                return self._list(elements, scope)
            case ast.Subscript():
                return self._subscript(node, scope)
            case ast.ListComp() | ast.GeneratorExp():
                return check_comprehension(self, node, scope)
            case ast.Call():
                return check_call(self, node, scope)
        self.text.fail(node, *advice_for(node))

    def _constant(self, node: ast.expr, value: object) -> tree.Constant:
        match value:
            case bool():
                return tree.Constant(Type.BOOL, value)
            case int() if value in integer_range("int64"):
                return tree.Constant(Type.INT, value)
            case float() if math.isfinite(value) and fits_float32(value):
                return tree.Constant(Type.FLOAT, value)
            case int() | float():
                self.text.fail(
                    node, "the number is out of range", "ints have 64 bits, and a float must be in the range of float32"
                )
            case str():
                return tree.Constant(Type.STRING, self.string(node, value))
            case None:
                self.text.fail(
                    node, "None cannot be used as a value", "to test for an optional input, write 'bias is None'"
                )
        self.text.fail(node, *advice_for(node))

    def _unknown_name(self, node: ast.Name, scope: Scope) -> NoReturn:
        name = node.id
        if name in scope.partly_set:
            self.text.fail(
                node,
                f"'{name}' is not set in every branch before this line",
                "set it in the other branches too, including 'else'",
            )
        if any(name == rule_name(output.name) for output in self.interface.outputs):
            self.text.fail(node, f"the output '{name}' is not set yet", "set it first")
        if name in FUNCTION_NAMES:
            self.text.fail(node, f"'{name}' is a function", f"call it, as in '{name}(x)'")
        if name == "_":
            self.text.fail(node, "'_' has no value", "use it only in a pattern")
        self.text.fail(node, f"unknown name '{name}'", suggest(name, [*scope.names(), "True", "False"]))

    def _unary(self, node: ast.UnaryOp, scope: Scope) -> Expression:
        match node.op, node.operand:
            case ast.Not(), operand:
                return tree.Not(Type.BOOL, self.expect(operand, scope, Type.BOOL))
            case ast.USub(), ast.Constant(int() | float() as number) if not isinstance(number, bool):
                return self._constant(node, -number)
            case ast.USub(), operand:
                value = self._number(operand, scope)
                return tree.Negate(value.type, value)
            case ast.UAdd(), operand:
                return self._number(operand, scope)
        self.text.fail(node, *advice_for(node.op))

    def _number(self, node: ast.expr, scope: Scope) -> Expression:
        value = self.check(node, scope)
        return value if value.type is Type.FLOAT else self.convert(node, value, Type.INT)

    def _binary(self, node: ast.BinOp, scope: Scope) -> Expression:
        operator = _OPERATORS.get(type(node.op))
        if operator is None:
            self.text.fail(node, *advice_for(node.op))
        left, right = self.check(node.left, scope), self.check(node.right, scope)
        if left.type is right.type is Type.INT and operator != "/":
            return tree.Arithmetic(Type.INT, operator, left, right)
        are_numbers = left.type.is_number and right.type.is_number
        if are_numbers and operator not in ("//", "%"):
            return tree.Arithmetic(Type.FLOAT, operator, left, right)
        if operator == "+" and left.type.item and right.type.item:
            left, right = self.with_one_type(node, left, right, "the two lists")
            return tree.ListOf(left.type, (*_as_items(left), *_as_items(right)))
        if operator == "*" and left.type.item and right.type is Type.INT:
            return tree.Repeat(left.type, left, right)
        if operator == "*" and right.type.item and left.type is Type.INT:
            return tree.Repeat(right.type, right, left)

        if are_numbers:
            hint = "write 'floor(a / b)'" if operator == "//" else "write 'a - floor(a / b) * b'"
        elif left.type.item or right.type.item:
            hint = "index the list, or use a comprehension such as '[n + 1 for n in x]'"
        elif Type.BOOL in (left.type, right.type):
            hint = "write '1 if condition else 0'"
        else:
            hint = "strings, formats and dtypes can only be compared"
        self.text.fail(node, f"'{operator}' cannot take {left.type} and {right.type}", hint)

    def _choice(self, node: ast.IfExp, scope: Scope) -> tree.Choice:
        condition = self.expect(node.test, scope, Type.BOOL)
        arms = self.check(node.body, scope), self.check(node.orelse, scope)
        if_true, if_false = self.with_one_type(node, *arms, "the two branches")
        self.require_computable(node, if_true)
        return tree.Choice(if_true.type, condition, if_true, if_false)

    def _list(self, elements: list[ast.expr], scope: Scope) -> tree.ListOf:
        items: list[Expression | tree.Spread] = []
        list_type = None
        for element in elements:
            if isinstance(element, ast.Starred):
                spread = self.expect_list(element.value, scope)
                items.append(tree.Spread(spread))
                this_type = spread.type
            else:
                item = self.check(element, scope)
                items.append(item)
                this_type = self.list_of(element, item)
            list_type = list_type or this_type
            if this_type is not list_type:
                message = f"this item is {this_type.item}, but the first is {list_type.item}"
                hint = "to insert the items of a list, put '*' before it"
                if {this_type, list_type} == {Type.INTS, Type.FLOATS}:
                    hint = "for ints, use 'floor', 'ceil', 'int' or '//'; for floats, write '1.0' instead of '1'"
                self.text.fail(element, message, hint)
        return tree.ListOf(list_type or Type.INTS, tuple(items))

    def _subscript(self, node: ast.Subscript, scope: Scope) -> Expression:
        items = self.expect_list(node.value, scope)
        if not isinstance(node.slice, ast.Slice):
            assert items.type.item
            return tree.Index(items.type.item, items, self.expect(node.slice, scope, Type.INT))
        start, stop, step = (
            None if bound is None else self.expect(bound, scope, Type.INT)
            for bound in (node.slice.lower, node.slice.upper, node.slice.step)
        )
        return tree.Slice(items.type, items, start, stop, step)


def _as_items(value: Expression) -> tuple[Expression | tree.Spread, ...]:
    return value.items if isinstance(value, tree.ListOf) else (tree.Spread(value),)
