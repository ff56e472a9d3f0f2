"""The type of an expression that must not run, such as the other branch of `?:`."""

from typing import NamedTuple

from tree_sitter import Node

from opgen.cpp import syntax
from opgen.cpp.errors import UnsupportedError
from opgen.cpp.evaluation import expressions, names, operators, overloads
from opgen.cpp.evaluation.interpreter import Interpreter
from opgen.cpp.evaluation.library import PRIMITIVES
from opgen.cpp.evaluation.scope import Builtin, Class, Function, Overload, Scope
from opgen.cpp.evaluation.standard_names import STANDARD_FUNCTIONS, standard_or_own
from opgen.cpp.evaluation.values import (
    AUTO,
    BIT_VECTOR,
    BOOL,
    C_STRING,
    DICTS,
    POINTER,
    STRING,
    TUPLES,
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


def is_lvalue(interpreter: Interpreter, node: Node, scope: Scope) -> bool:
    """Whether an expression refers to a variable or a part of one, as opposed to making a temporary."""
    interpreter.budget.spend()
    match node.type:
        case "parenthesized_expression" | "comma_expression":
            return is_lvalue(interpreter, parts(node)[-1], scope)
        case "identifier" | "qualified_identifier":
            infer(interpreter, node, scope)  # refuses an unknown name
            return isinstance(names.resolve(interpreter, node, scope), Ref | Object)
        case "assignment_expression":
            return is_lvalue(interpreter, part(node, "left"), scope)
        case "subscript_expression":
            return infer(interpreter, part(node, "argument"), scope) != BIT_VECTOR
        case "pointer_expression" if _iterator_target(interpreter, part(node, "argument"), scope) == BOOL:
            raise syntax.unsupported(node)
        case "update_expression" | "pointer_expression":
            return node.children[0].type in ("++", "--", "*")
        case "field_expression":
            return text(part(node, "operator")) == "->" or is_lvalue(interpreter, part(node, "argument"), scope)
        case "conditional_expression":
            first, second = part(node, "consequence"), part(node, "alternative")
            are_lvalues = is_lvalue(interpreter, first, scope) and is_lvalue(interpreter, second, scope)
            return are_lvalues and infer(interpreter, first, scope) == infer(interpreter, second, scope)
        case "call_expression":
            return _call_result(interpreter, node, scope).is_lvalue
        case "cast_expression":
            infer(interpreter, node, scope)  # refuses a cast to a reference
    return False


def infer(interpreter: Interpreter, node: Node, scope: Scope) -> Type:
    interpreter.budget.spend()
    match node.type:
        case "parenthesized_expression" | "comma_expression":
            return infer(interpreter, parts(node)[-1], scope)
        case "assignment_expression":
            return infer(interpreter, part(node, "left"), scope)
        case "update_expression":
            return infer(interpreter, part(node, "argument"), scope)
        case "cast_expression":
            return names.type_descriptor(interpreter, part(node, "type"), scope)
        case "unary_expression" | "binary_expression" if not text(node).startswith("sizeof"):
            return _operation(interpreter, node, scope)
        case "conditional_expression":
            first, second = (infer(interpreter, part(node, branch), scope) for branch in ("consequence", "alternative"))
            return first if first == second else operators.common_type(first, second)
        case "subscript_expression":
            container = part(node, "argument")
            at = peek(expressions.evaluate(interpreter, container, scope)) if container.type == "identifier" else None
            return _item_type(at.container.type if isinstance(at, Cursor) else infer(interpreter, container, scope))
        case "call_expression":
            return _call_result(interpreter, node, scope).type
        case "field_expression" if text(part(node, "operator")) == ".":
            return _field_type(interpreter, infer(interpreter, part(node, "argument"), scope), node)
        case "field_expression" if target := _iterator_target(interpreter, part(node, "argument"), scope):
            return _field_type(interpreter, target, node)
        case "pointer_expression" if text(part(node, "operator")) == "*":
            if target := _iterator_target(interpreter, part(node, "argument"), scope):
                return target
    if not _has_no_effects(interpreter, node):
        raise syntax.unsupported(node)
    operand = expressions.evaluate(interpreter, node, scope)
    if isinstance(operand, Unknown):
        raise operand.error()
    return operand_type(operand)


def _iterator_target(interpreter: Interpreter, node: Node, scope: Scope) -> Type | None:
    """The type that an iterator variable points to, even if it is at the end."""
    iterator = peek(expressions.evaluate(interpreter, node, scope)) if node.type == "identifier" else None
    if not isinstance(iterator, Cursor | DictCursor):
        return None
    container = iterator.container.type
    return container.entry if container.name in ("map", "unordered_map") else container.argument(0)


def _has_no_effects(interpreter: Interpreter, node: Node) -> bool:
    children = parts(node)
    interpreter.budget.spend(items=len(children))
    return node.type not in _EFFECTS and all(_has_no_effects(interpreter, child) for child in children)


def _operation(interpreter: Interpreter, node: Node, scope: Scope) -> Type:
    sign = text(part(node, "operator"))
    if sign in _LOGICAL:
        return BOOL
    operands = parts(node)[:1] if sign in ("<<", ">>") else parts(node)
    types = [infer(interpreter, operand, scope) for operand in operands]
    overloads.require_builtin_operator(interpreter, sign, *(Ref(type_, [UNSET]) for type_ in types))
    return STRING if STRING in types else operators.common_type(*types)


def _field_type(interpreter: Interpreter, owner: Type, access: Node) -> Type:
    name = text(part(access, "field"))
    if owner.name == "pair":
        return owner.argument(0 if name == "first" else 1)
    if isinstance(owner.declared, Class):
        for declaration, declarator in owner.declared.fields:
            if declarator.name and text(declarator.name) == name:
                return names.declared_type(interpreter, declaration, declarator, owner.declared.members)
    raise UnsupportedError(f"opgen does not know the member '{name}' of {owner}")


def _call_result(interpreter: Interpreter, node: Node, scope: Scope) -> _Result:
    function, arguments = part(node, "function"), parts(part(node, "arguments"))
    if function.type == "field_expression":
        return _method_result(interpreter, function, arguments, scope)
    if function.type == "template_function" and text(part(function, "name")) == "static_cast":
        return _Result(names.type_descriptor(interpreter, parts(part(function, "arguments"))[0], scope))
    if not _has_no_effects(interpreter, function):
        raise syntax.unsupported(node)
    match callee := PRIMITIVES.get(text(function)) or peek(expressions.evaluate(interpreter, function, scope)):
        case Type():
            return _Result(callee)
        case Function():
            return _function_result(interpreter, callee, arguments, scope)
        case Builtin("numeric_limits", (name, _)):
            return _Result(Type(str(name)))
        case Builtin("min" | "max", (Type() as type_,)):
            return _Result(type_, is_lvalue=True)
        case Builtin("min" | "max") if arguments:
            return _Result(infer(interpreter, arguments[0], scope), is_lvalue=True)
        case Builtin("get", (int() as index,)) if arguments:
            container = infer(interpreter, arguments[0], scope)
            item = container.argument(index if container.name in TUPLES else 0)
            return _Result(item, is_lvalue(interpreter, arguments[0], scope))
        case Builtin(name) if name in _FUNCTION_RESULTS:
            return _Result(_FUNCTION_RESULTS[name])
    raise syntax.unsupported(node)


def _method_result(interpreter: Interpreter, function: Node, arguments: list[Node], scope: Scope) -> _Result:
    name = text(part(function, "field"))
    if text(part(function, "argument")) == "this":
        method = scope.find(name, function.start_byte)
    elif isinstance((owner := infer(interpreter, part(function, "argument"), scope)).declared, Class):
        method = owner.declared.members.own(name, function.start_byte)
    elif name in ("at", "front", "back"):
        return _Result(_item_type(owner), is_lvalue=owner != BIT_VECTOR)
    elif name in _METHOD_RESULTS and owner not in (AUTO, POINTER):
        return _Result(_METHOD_RESULTS[name])
    else:
        method = None
    if not isinstance(method, Function):
        raise syntax.unsupported(function)
    return _function_result(interpreter, method, arguments, scope)


def _function_result(interpreter: Interpreter, function: Function, arguments: list[Node], scope: Scope) -> _Result:
    """The result of a call, if it is the same whichever overload is called."""
    if function.short_name in STANDARD_FUNCTIONS and (function.is_found_by_arguments or not function.hides_standard):
        raise standard_or_own(function.short_name)
    candidates = function.wrappers[-1:] or function.overloads
    results = {_overload_result(interpreter, function, overload, arguments, scope) for overload in candidates}
    if len(results) != 1:
        raise UnsupportedError(f"the overloads of '{function.name}' return different types")
    return results.pop()


def _overload_result(
    interpreter: Interpreter, function: Function, overload: Overload, arguments: list[Node], scope: Scope
) -> _Result:
    inner = Scope(overload.scope)
    if overload.template:
        args = [Ref(infer(interpreter, argument, scope), [UNSET]) for argument in arguments]
        overloads.bind_template(interpreter, function, overload, args, inner)
    type_, returned = names.return_type(interpreter, overload, inner)
    if type_ == AUTO and returned.rvalue_reference:
        raise UnsupportedError("the return type is not declared explicitly")
    is_reference = returned.reference and not returned.rvalue_reference
    if type_ != AUTO:
        return _Result(type_, is_reference)
    body = parts(overload.body)
    if not body or body[0].type != "return_statement" or not parts(body[0]):
        raise UnsupportedError("the return type is not declared explicitly")
    for parameter, argument in zip(overload.parameters, arguments, strict=False):
        declarator = syntax.declarator_of(parameter)
        type_ = names.declared_type(interpreter, parameter, declarator, inner)
        if declarator.name:
            type_ = infer(interpreter, argument, scope) if type_ == AUTO else type_
            inner.names[text(declarator.name)] = Ref(type_, [UNSET])
    if len(arguments) != len(overload.parameters):
        raise UnsupportedError("the return type is not declared explicitly")
    return _Result(infer(interpreter, parts(body[0])[0], inner), is_reference)


def _item_type(container: Type) -> Type:
    return container.argument(1 if container.name in DICTS else 0)
