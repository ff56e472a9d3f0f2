"""What the checks of all kinds of expression share."""

import ast
from abc import ABC, abstractmethod
from dataclasses import replace

from opgen.shapes import tree
from opgen.shapes.interface import Interface, Type
from opgen.shapes.parsing import RuleText
from opgen.shapes.precision import Precisions
from opgen.shapes.scope import Scope
from opgen.shapes.tree import Expression

_TO_INT = "round it with 'floor', 'ceil' or 'int'; to divide ints, use '//' or 'ceil_div(a, b)'"
_HINTS = {
    (Type.INT, Type.FLOAT): _TO_INT,
    (Type.INTS, Type.FLOATS): _TO_INT,
    (Type.FLOAT, Type.INT): "write a float, such as '1.0' or 'n * 1.0'",
    (Type.FLOAT, Type.FLOATS): "take one item, as in 'scales[0]' or 'values(t)[0]'",
    (Type.BOOL, Type.FLOAT): "write a comparison, such as 'scale != 0'",
    (Type.BOOL, Type.INT): "write a comparison, such as 'n != 0'",
    (Type.BOOL, Type.INTS): "write 'len(x) > 0', or 'x is not None' for an optional input",
    (Type.BOOL, Type.BOOLS): "use 'all' or 'any'",
    (Type.INT, Type.BOOL): "write '1 if condition else 0'",
    (Type.INT, Type.INTS): "take one item, as in 'x[0]' or 'values(t)[0]'",
    (Type.INTS, Type.INT): "put it in a list, as in '[n]'",
    (Type.INTS, Type.SHAPES): "take one shape, as in 'x[0]' or 'same(x)'",
    (Type.SHAPES, Type.INTS): "give one shape for each tensor, as in '[shape] * n'",
}


class ExpressionContext(ABC):
    def __init__(self, text: RuleText, interface: Interface) -> None:
        self.text = text
        self.interface = interface
        self.precisions = Precisions()

    @abstractmethod
    def check(self, node: ast.expr, scope: Scope) -> Expression: ...

    def expect(self, node: ast.expr, scope: Scope, wanted: Type) -> Expression:
        return self.convert(node, self.check(node, scope), wanted)

    def convert(self, node: ast.expr, value: Expression, wanted: Type) -> Expression:
        converted = with_type(value, wanted)
        if converted is None:
            hint = _HINTS.get((wanted, value.type), f"write {wanted} here")
            self.text.fail(node, f"this is {value.type}, but {wanted} is needed", hint)
        return converted

    def expect_list(self, node: ast.expr, scope: Scope) -> Expression:
        value = self.check(node, scope)
        if value.type.item is None:
            self.text.fail(node, f"this is {value.type}, but a list is needed", "use a list, or 'range(n)'")
        return value

    def list_of(self, node: ast.expr, item: Expression) -> Type:
        """The type of a list that has this item."""
        if item.type.list is None:
            self.text.fail(
                node, f"a list cannot contain {item.type}", "a list can contain ints, floats, bools or shapes"
            )
        return item.type.list

    def with_one_type(
        self, node: ast.expr, left: Expression, right: Expression, what: str
    ) -> tuple[Expression, Expression]:
        if converted := with_type(right, left.type):
            return left, converted
        if converted := with_type(left, right.type):
            return converted, right
        hint = _HINTS.get((left.type, right.type), "give both the same type")
        self.text.fail(node, f"{what} are {left.type} and {right.type}", hint)

    def require_computable(self, node: ast.expr, value: Expression) -> None:
        """Refuse a type that cannot be unknown, in a place where a value can become unknown."""
        if value.type.list is None and value.type.item is None:
            message = f"{value.type} cannot depend on a condition"
            self.text.fail(node, message, "compare it, and use the result of the comparison here")

    def string(self, node: ast.expr, value: str) -> str:
        if any(character == "\0" or "\ud800" <= character <= "\udfff" for character in value):
            self.text.fail(node, "a string cannot contain a NUL character or a surrogate", "remove it")
        return value


def with_type(value: Expression, wanted: Type) -> Expression | None:
    """The expression, if it can have that type. `[]` is a list of any type."""
    if value.type is wanted:
        return value
    if isinstance(value, tree.ListOf) and not value.items and wanted.item:
        return replace(value, type=wanted)
    return None
