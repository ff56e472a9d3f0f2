"""The evaluator's second layer: the type of an expression that must not run, such as the other branch of `?:`."""

from typing import NamedTuple

from tree_sitter import Node

from opgen.cpp import syntax
from opgen.cpp.errors import UnsupportedError
from opgen.cpp.evaluation import operators
from opgen.cpp.evaluation.conversion import DICTS, TUPLES
from opgen.cpp.evaluation.library import PRIMITIVES
from opgen.cpp.evaluation.names import Names
from opgen.cpp.evaluation.scope import Builtin, Class, Function, Overload, Scope
from opgen.cpp.evaluation.standard_names import STANDARD_FUNCTIONS, standard_or_own
from opgen.cpp.evaluation.values import (
    AUTO,
    BIT_VECTOR,
    BOOL,
    C_STRING,
    POINTER,
    STRING,
    UNSET,
    Cursor,
    DictCursor,
    Object,
    Ref,
    Type,
    Unknown,
    operand_type,
    peek,
)
from opgen.cpp.syntax import part, parts, text

_SIZE = PRIMITIVES["size_t"]
_METHOD_RESULTS = {"size": _SIZE, "length": _SIZE, "count": _SIZE, "empty": BOOL, "c_str": C_STRING}
_FUNCTION_RESULTS = {"size": _SIZE, "strlen": _SIZE, "strcmp": PRIMITIVES["int"], "to_string": STRING}
_LOGICAL = ("==", "!=", "<", "<=", ">", ">=", "&&", "||", "!", "and", "or", "not")
_EFFECTS = ("call_expression", "assignment_expression", "update_expression", "subscript_expression")  # [] adds to a map


class _Result(NamedTuple):
    """What a call gives."""

    type: Type
    is_lvalue: bool = False


class Inference(Names):
    def is_lvalue(self, node: Node, scope: Scope) -> bool:
        """Whether an expression refers to a variable or a part of one, as opposed to making a temporary."""
        self.budget.spend()
        match node.type:
            case "parenthesized_expression" | "comma_expression":
                return self.is_lvalue(parts(node)[-1], scope)
            case "identifier" | "qualified_identifier":
                self.infer(node, scope)  # refuses an unknown name
                return isinstance(self.resolve(node, scope), Ref | Object)
            case "assignment_expression":
                return self.is_lvalue(part(node, "left"), scope)
            case "subscript_expression":
                return self.infer(part(node, "argument"), scope) != BIT_VECTOR
            case "pointer_expression" if self._iterator_target(part(node, "argument"), scope) == BOOL:
                raise syntax.unsupported(node)
            case "update_expression" | "pointer_expression":
                return node.children[0].type in ("++", "--", "*")
            case "field_expression":
                return text(part(node, "operator")) == "->" or self.is_lvalue(part(node, "argument"), scope)
            case "conditional_expression":
                first, second = part(node, "consequence"), part(node, "alternative")
                are_lvalues = self.is_lvalue(first, scope) and self.is_lvalue(second, scope)
                return are_lvalues and self.infer(first, scope) == self.infer(second, scope)
            case "call_expression":
                return self._call_result(node, scope).is_lvalue
            case "cast_expression":
                self.infer(node, scope)  # refuses a cast to a reference
        return False

    def infer(self, node: Node, scope: Scope) -> Type:
        self.budget.spend()
        match node.type:
            case "parenthesized_expression" | "comma_expression":
                return self.infer(parts(node)[-1], scope)
            case "assignment_expression":
                return self.infer(part(node, "left"), scope)
            case "update_expression":
                return self.infer(part(node, "argument"), scope)
            case "cast_expression":
                return self.type_descriptor(part(node, "type"), scope)
            case "unary_expression" | "binary_expression" if not text(node).startswith("sizeof"):
                return self._operation(node, scope)
            case "conditional_expression":
                first, second = (self.infer(part(node, branch), scope) for branch in ("consequence", "alternative"))
                return first if first == second else operators.common_type(first, second)
            case "subscript_expression":
                container = part(node, "argument")
                if container.type == "identifier" and isinstance(at := peek(self.evaluate(container, scope)), Cursor):
                    return _item_type(at.container.type)
                return _item_type(self.infer(container, scope))
            case "call_expression":
                return self._call_result(node, scope).type
            case "field_expression" if text(part(node, "operator")) == ".":
                return self._field_type(self.infer(part(node, "argument"), scope), text(part(node, "field")))
            case "field_expression" if target := self._iterator_target(part(node, "argument"), scope):
                return self._field_type(target, text(part(node, "field")))
            case "pointer_expression" if text(part(node, "operator")) == "*":
                if target := self._iterator_target(part(node, "argument"), scope):
                    return target
        if not self._has_no_effects(node):
            raise syntax.unsupported(node)
        operand = self.evaluate(node, scope)
        if isinstance(operand, Unknown):
            raise operand.error()
        return operand_type(operand)

    def _iterator_target(self, node: Node, scope: Scope) -> Type | None:
        """The type that an iterator variable points to, even if it is at the end."""
        iterator = peek(self.evaluate(node, scope)) if node.type == "identifier" else None
        if not isinstance(iterator, Cursor | DictCursor):
            return None
        container = iterator.container.type
        return container.entry if container.name in ("map", "unordered_map") else container.argument(0)

    def _has_no_effects(self, node: Node) -> bool:
        children = parts(node)
        self.budget.spend(items=len(children))
        return node.type not in _EFFECTS and all(map(self._has_no_effects, children))

    def _operation(self, node: Node, scope: Scope) -> Type:
        sign = text(part(node, "operator"))
        if sign in _LOGICAL:
            return BOOL
        operands = parts(node)[:1] if sign in ("<<", ">>") else parts(node)
        types = [self.infer(operand, scope) for operand in operands]
        self.require_builtin_operator(sign, *(Ref(type_, [UNSET]) for type_ in types))
        return STRING if STRING in types else operators.common_type(*types)

    def _field_type(self, owner: Type, name: str) -> Type:
        if owner.name == "pair":
            return owner.argument(0 if name == "first" else 1)
        if isinstance(owner.declared, Class):
            for declaration, declarator in owner.declared.fields:
                if declarator.name and text(declarator.name) == name:
                    return self.declared_type(part(declaration, "type"), declarator, owner.declared.members)
        raise UnsupportedError(f"opgen does not know the member '{name}' of {owner}")

    def _call_result(self, node: Node, scope: Scope) -> _Result:
        function, arguments = part(node, "function"), parts(part(node, "arguments"))
        if function.type == "field_expression":
            return self._method_result(function, arguments, scope)
        if function.type == "template_function" and text(part(function, "name")) == "static_cast":
            return _Result(self.type_descriptor(parts(part(function, "arguments"))[0], scope))
        if not self._has_no_effects(function):
            raise syntax.unsupported(node)
        match callee := PRIMITIVES.get(text(function)) or peek(self.evaluate(function, scope)):
            case Type():
                return _Result(callee)
            case Function():
                return self._function_result(callee, arguments, scope)
            case Builtin("numeric_limits", (name, _)):
                return _Result(Type(str(name)))
            case Builtin("min" | "max", (Type() as type_,)):
                return _Result(type_, is_lvalue=True)
            case Builtin("min" | "max") if arguments:
                return _Result(self.infer(arguments[0], scope), is_lvalue=True)
            case Builtin("get", (int() as index,)) if arguments:
                container = self.infer(arguments[0], scope)
                item = container.argument(index if container.name in TUPLES else 0)
                return _Result(item, self.is_lvalue(arguments[0], scope))
            case Builtin(name) if name in _FUNCTION_RESULTS:
                return _Result(_FUNCTION_RESULTS[name])
        raise syntax.unsupported(node)

    def _method_result(self, function: Node, arguments: list[Node], scope: Scope) -> _Result:
        name = text(part(function, "field"))
        if text(part(function, "argument")) == "this":
            method = scope.find(name, function.start_byte)
        elif isinstance((owner := self.infer(part(function, "argument"), scope)).declared, Class):
            method = owner.declared.members.own(name, function.start_byte)
        elif name in ("at", "front", "back"):
            return _Result(_item_type(owner), is_lvalue=owner != BIT_VECTOR)
        elif name in _METHOD_RESULTS and owner not in (AUTO, POINTER):
            return _Result(_METHOD_RESULTS[name])
        else:
            method = None
        if not isinstance(method, Function):
            raise syntax.unsupported(function)
        return self._function_result(method, arguments, scope)

    def _function_result(self, function: Function, arguments: list[Node], scope: Scope) -> _Result:
        """The result of a call, if it is the same whichever overload is called."""
        if function.short_name in STANDARD_FUNCTIONS and (
            function.is_found_by_arguments or not function.hides_standard
        ):
            raise standard_or_own(function.short_name)
        overloads = function.wrappers[-1:] or function.overloads
        results = {self._overload_result(function, overload, arguments, scope) for overload in overloads}
        if len(results) != 1:
            raise UnsupportedError(f"the overloads of '{function.name}' return different types")
        return results.pop()

    def _overload_result(self, function: Function, overload: Overload, arguments: list[Node], scope: Scope) -> _Result:
        inner = Scope(overload.scope)
        if overload.template:
            args = [Ref(self.infer(argument, scope), [UNSET]) for argument in arguments]
            self.bind_template(function, overload, args, inner)
        type_, returned = self.return_type(overload, inner)
        if type_ == AUTO and returned.rvalue_reference:
            raise UnsupportedError("the return type is not declared explicitly")
        is_lvalue = returned.reference and not returned.rvalue_reference
        if type_ != AUTO:
            return _Result(type_, is_lvalue)
        statements = parts(overload.body)
        if not statements or statements[0].type != "return_statement" or not parts(statements[0]):
            raise UnsupportedError("the return type is not declared explicitly")
        for parameter, argument in zip(overload.parameters, arguments, strict=False):
            declarator = syntax.declarator(parameter.child_by_field_name("declarator"))
            type_ = self.declared_type(part(parameter, "type"), declarator, inner)
            if declarator.name:
                inner.names[text(declarator.name)] = Ref(
                    self.infer(argument, scope) if type_ == AUTO else type_, [UNSET]
                )
        if len(arguments) != len(overload.parameters):
            raise UnsupportedError("the return type is not declared explicitly")
        return _Result(self.infer(parts(statements[0])[0], inner), is_lvalue)


def _item_type(container: Type) -> Type:
    return container.argument(1 if container.name in DICTS else 0)
