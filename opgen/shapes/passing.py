"""Check an expression of a binding's `pass`. It is in the rule language, over the arguments of a PyTorch schema."""

import ast

from opgen.shapes import tree
from opgen.shapes.comparisons import as_dtype
from opgen.shapes.expressions import ExpressionChecker
from opgen.shapes.functions import tensor_reference
from opgen.shapes.interface import Arity, Interface, Type
from opgen.shapes.parsing import InvalidRuleError, Mistake, RuleText, parse
from opgen.shapes.scope import Scope, given_names
from opgen.shapes.tree import Expression


def check_passed(text: str, interface: Interface, wanted: Type) -> Expression:
    """Raises `InvalidRuleError`. An int is accepted for a float, and a dtype's name for a dtype."""
    checker = _PassChecker(RuleText(text), interface)
    try:
        statements = parse(text)
    except InvalidRuleError as error:
        if error.mistakes[0].is_limit:
            raise
        raise InvalidRuleError([error.mistakes[0]._replace(hint="write one expression in Python syntax")]) from None
    match statements:
        case [ast.Expr(node)]:
            return checker.as_type(node, Scope(given_names(interface)), wanted)
    raise InvalidRuleError([Mistake(1, 1, "this is not an expression", "write one expression in Python syntax")])


class _PassChecker(ExpressionChecker):
    def as_type(self, node: ast.expr, scope: Scope, wanted: Type) -> Expression:
        match node:
            case ast.IfExp(test, if_true, if_false):
                condition = self.expect(test, scope, Type.BOOL)
                arms = self.as_type(if_true, scope, wanted), self.as_type(if_false, scope, wanted)
                return tree.Choice(wanted, condition, *arms)
            case ast.List(items) if wanted is Type.FLOATS and not any(isinstance(each, ast.Starred) for each in items):
                return tree.ListOf(wanted, tuple(self.as_type(item, scope, Type.FLOAT) for item in items))
        value = self.check(node, scope)
        if wanted is Type.DTYPE:
            if isinstance(value, tree.Constant) and value.type is Type.INT and value.value in self.interface.dtypes:
                return tree.Constant(Type.DTYPE, self.interface.dtypes[int(value.value)])
            return as_dtype(self, node, value)
        if wanted is Type.FLOAT and value.type is Type.INT:
            if isinstance(value, tree.Constant):
                return tree.Constant(Type.FLOAT, float(value.value))
            return tree.Arithmetic(Type.FLOAT, "*", value, tree.Constant(Type.FLOAT, 1.0))
        return self.convert(node, value, wanted)

    def check(self, node: ast.expr, scope: Scope) -> Expression:
        match node:
            case ast.Call(ast.Name("stride")):
                return self._stride(node, scope)
            case ast.Call(ast.Name("values" | "format" | "unknown" as function)):
                hint = "use the shapes, strides and dtypes of tensors, and the other arguments"
                self.text.fail(node, f"'{function}' cannot be used in a binding", hint)
            case ast.Compare(ast.Name(name), [ast.Is() | ast.IsNot() as operator], [ast.Constant(None)]):
                subject = scope.lookup(name)
                if isinstance(subject, tree.ReadAttribute) and subject.attribute.is_optional:
                    test = tree.IsOmitted(Type.BOOL, subject.attribute)
                    return test if isinstance(operator, ast.Is) else tree.Not(Type.BOOL, test)
                if subject and not (isinstance(subject, tree.ReadInput) and subject.input.arity is Arity.OPTIONAL):
                    hint = "remove the test; only a tensor or another argument whose type ends in '?' can be None"
                    self.text.fail(node, f"'{name}' is never None here", hint)
        return super().check(node, scope)

    def _stride(self, node: ast.Call, scope: Scope) -> Expression:
        if len(node.args) != 2 or node.keywords:
            self.text.fail(node, "'stride' takes a tensor and an axis", "write 'stride(x, 0)'")
        tensor = tensor_reference(self.check(node.args[0], scope), scope)
        if tensor is None:
            self.text.fail(
                node.args[0], "this is not a tensor", "write 'stride(x, 0)', or 'stride(x[0], 0)' for a list"
            )
        return tree.Index(Type.INT, tree.StridesOf(Type.INTS, tensor), self.expect(node.args[1], scope, Type.INT))
