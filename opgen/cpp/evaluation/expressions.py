"""Expressions."""

import re

from tree_sitter import Node

from opgen.cpp import syntax
from opgen.cpp.errors import LimitError, UnsupportedError
from opgen.cpp.evaluation import calls, containers, conversion, names, operators, overloads, statements, unevaluated
from opgen.cpp.evaluation.budget import check_size
from opgen.cpp.evaluation.interpreter import Interpreter
from opgen.cpp.evaluation.library import GE_ENUMERATORS, PRIMITIVES
from opgen.cpp.evaluation.operators import truth
from opgen.cpp.evaluation.scope import Function, Instance, Method, Overload, Scope, parameters_of
from opgen.cpp.evaluation.values import (
    AUTO,
    STRING,
    BitProxy,
    Braces,
    CArray,
    CString,
    Cursor,
    Dict,
    Enumerator,
    Native,
    Object,
    Operand,
    Pointer,
    Ref,
    StringLiteral,
    Type,
    UInt64,
    Unknown,
    Value,
    Vector,
    peek,
    read,
    type_of,
)
from opgen.cpp.lexer import IDENTIFIER, unquoted
from opgen.cpp.syntax import part, parts, text

_ENUMERATOR_LIST = re.compile(r"\{(?:\s*ge::\w+\s*,)*\s*ge::\w+[\s,]*\}")
_GE_NAME = re.compile(r"ge::(\w+)")
_ARRAY_LENGTH = re.compile(r"sizeof\s*\((\w+)\)\s*/\s*sizeof\s*\((?:\1\[0\]|\*\1)\)")
_CASTS = ("static_cast", "const_cast")


def constant(expression: str, scope: Scope | None = None) -> Value:
    """The value of an expression that names nothing but what is in `scope`."""
    tree = syntax.parse(f"auto _ = {expression};")
    interpreter = Interpreter()
    interpreter.require_complete(tree)
    return value_of(interpreter, part(part(tree.children[0], "declarator"), "value"), scope or Scope())


def value_of(interpreter: Interpreter, node: Node, scope: Scope) -> Value:
    try:
        return read(evaluate(interpreter, node, scope))
    except UnsupportedError as error:
        error.node = error.node or node
        raise


def evaluate(interpreter: Interpreter, node: Node, scope: Scope) -> Operand:
    try:
        interpreter.budget.spend()
        interpreter.record_rows(node)
        result = _evaluate(interpreter, node, scope)
    except UnsupportedError as error:
        error.node = error.node or node
        raise
    if isinstance(result, Ref):
        interpreter.accesses.read(result)
    return result


def evaluate_operands(interpreter: Interpreter, nodes: list[Node], scope: Scope) -> list[Operand]:
    """Evaluate expressions whose order is up to the compiler."""
    results: list[Operand] = []
    boundaries = [interpreter.accesses.position]
    for node in nodes:
        results.append(evaluate(interpreter, node, scope))
        boundaries.append(interpreter.accesses.position)
    interpreter.accesses.require_independent(boundaries)
    return results


def _evaluate(interpreter: Interpreter, node: Node, scope: Scope) -> Operand:
    match node.type:
        case "call_expression":
            return _call(interpreter, node, scope)
        case "field_expression":
            return _member(interpreter, node, scope)
        case "identifier" | "qualified_identifier" | "template_function" | "this":
            return names.resolve(interpreter, node, scope)
        case "initializer_list":
            return _braces(interpreter, node, scope)
        case "string_literal" | "raw_string_literal" | "concatenated_string":
            string = _string(node)
            check_size(len(string))
            return StringLiteral(string)
        case "number_literal":
            return operators.literal(text(node))
        case "true" | "false":
            return node.type == "true"
        case "null":
            return None
        case "primitive_type":
            return names.written_type(interpreter, node, scope)
        case "parenthesized_expression" | "comma_expression":
            operands = [evaluate(interpreter, child, scope) for child in parts(node)]
            overloads.require_builtin_operator(interpreter, ",", *operands)
            return operands[-1]
        case "conditional_expression":
            return _conditional(interpreter, node, scope)
        case "unary_expression":
            sign, operand = text(part(node, "operator")), value_of(interpreter, part(node, "argument"), scope)
            overloads.require_builtin_operator(interpreter, sign, operand)
            return operators.unary(sign, operand)
        case "binary_expression":
            return _binary(interpreter, node, scope)
        case "assignment_expression" | "update_expression":
            return _assignment(interpreter, node, scope)
        case "pointer_expression":
            return _pointer(interpreter, node, scope)
        case "subscript_expression":
            return _subscript(interpreter, node, scope)
        case "cast_expression":
            value = evaluate(interpreter, part(node, "value"), scope)
            return conversion.cast(interpreter, value, names.type_descriptor(interpreter, part(node, "type"), scope))
        case "compound_literal_expression":
            return _compound_literal(interpreter, node, scope)
        case "lambda_expression":
            return _lambda(interpreter, node, scope)
    raise syntax.unsupported(node)


def _subscript(interpreter: Interpreter, node: Node, scope: Scope) -> Ref:
    container = value_of(interpreter, part(node, "argument"), scope)
    indices = parts(part(node, "indices"))
    if not indices:
        raise syntax.unsupported(node)
    return containers.subscript(interpreter, container, value_of(interpreter, indices[-1], scope))


def _compound_literal(interpreter: Interpreter, node: Node, scope: Scope) -> Value:
    type_node = part(node, "type")
    if type_node.type == "type_descriptor":
        type_ = names.type_descriptor(interpreter, type_node, scope)
    else:
        type_ = names.written_type(interpreter, type_node, scope)
    items = evaluate(interpreter, part(node, "value"), scope)
    interpreter.site = node
    return conversion.convert(interpreter, items, type_)


def _braces(interpreter: Interpreter, node: Node, scope: Scope) -> Braces:
    # Most of a def is lists of `ge::` enumerators. Reading those from the text is faster than walking the tree.
    if _ENUMERATOR_LIST.fullmatch(source := text(node)):
        items = Braces(map(GE_ENUMERATORS.get, _GE_NAME.findall(source)))
        if all(items):
            return items
    items = Braces()
    snapshots = []
    for child in parts(node):
        item = evaluate(interpreter, child, scope)
        items.append(item)
        if isinstance(item, Ref):
            snapshots.append((item, _snapshot(item)))
    # C++ reads each item in turn, but opgen reads them later, when the list is converted to a type.
    if any(_snapshot(ref) != before for ref, before in snapshots):
        raise UnsupportedError("an item of this list changes an earlier one")
    return items


def _string(node: Node) -> str:
    if node.type == "concatenated_string":
        return "".join(map(_string, parts(node)))
    if node.type == "identifier":
        raise Unknown(text(node), node).error()
    try:
        string = unquoted(text(node))
    except ValueError:
        raise UnsupportedError("this string is not plain UTF-8", node) from None
    return string.partition("\0")[0]


def _conditional(interpreter: Interpreter, node: Node, scope: Scope) -> Operand:
    chosen, other = part(node, "consequence"), part(node, "alternative")
    if not truth(value_of(interpreter, part(node, "condition"), scope)):
        chosen, other = other, chosen
    result = evaluate(interpreter, chosen, scope)
    try:
        return _combine_branches(interpreter, result, other, scope)
    except LimitError:
        raise
    except UnsupportedError as error:
        raise type(error)(f"opgen cannot determine the type of this branch of ?: ({error})", other) from None


def _combine_branches(interpreter: Interpreter, result: Operand, other: Node, scope: Scope) -> Operand:
    """The result of `?:` is a variable only if both branches are variables of the same type."""
    value = operators.decayed(peek(result))
    own = type_of(value)
    if isinstance(value, int | float | Enumerator) and (others := unevaluated.infer(interpreter, other, scope)) != own:
        return conversion.convert(interpreter, value, operators.common_type(own, others))
    if isinstance(value, CString) and unevaluated.infer(interpreter, other, scope) == STRING:
        return conversion.convert(interpreter, value, STRING)
    if not isinstance(result, Ref | Instance):
        return result
    if not unevaluated.is_lvalue(interpreter, other, scope):
        return conversion.copy(interpreter, operators.decayed(read(result)))
    if own == AUTO or (others := unevaluated.infer(interpreter, other, scope)) == own:
        return result
    if isinstance(value, str):
        return value
    raise UnsupportedError(f"one branch is a {own}, and the other is a {others}")


def _binary(interpreter: Interpreter, node: Node, scope: Scope) -> Operand:
    if array := _ARRAY_LENGTH.fullmatch(text(node)):
        found = read(interpreter.force(scope.find(array[1], node.start_byte)))
        if isinstance(found, Vector) and isinstance(found.type, CArray):
            return UInt64(len(found))
    start = interpreter.accesses.position
    sign, left = text(part(node, "operator")), value_of(interpreter, part(node, "left"), scope)
    if sign in ("&&", "and", "||", "or"):
        overloads.require_builtin_operator(interpreter, sign, left, Unknown(text(part(node, "right")), node))
        if truth(left) == (sign in ("||", "or")):
            return truth(left)
        right = value_of(interpreter, part(node, "right"), scope)
        overloads.require_builtin_operator(interpreter, sign, left, right)
        return truth(right)
    middle = interpreter.accesses.position
    right = value_of(interpreter, part(node, "right"), scope)
    if sign not in ("<<", ">>"):
        interpreter.accesses.require_independent([start, middle, interpreter.accesses.position])
    overloads.require_builtin_operator(interpreter, sign, left, right)
    if isinstance(left, Vector) and isinstance(right, Vector) and left and right:
        overloads.require_builtin_operator(interpreter, "==", left[0], right[0])
    return operators.binary(sign, left, right)


def _assignment(interpreter: Interpreter, node: Node, scope: Scope) -> Operand:
    sign = text(part(node, "operator"))
    if node.type == "update_expression":
        target = evaluate(interpreter, part(node, "argument"), scope)
        before = read(target)
        overloads.require_builtin_operator(interpreter, sign, target)
        overloads.require_builtin_operator(interpreter, sign, target, 0)
        assign(interpreter, target, operators.binary(sign[0], before, 1))
        return target if node.children[0].type == sign else before
    value = value_of(interpreter, part(node, "right"), scope)
    target = evaluate(interpreter, part(node, "left"), scope)
    interpreter.site = node
    overloads.require_builtin_operator(interpreter, sign, target, value)
    assign(interpreter, target, value if sign == "=" else operators.binary(sign[:-1], read(target), value))
    return target


def assign(interpreter: Interpreter, target: Operand, value: Value) -> None:
    """Containers and objects change in place, because references to them and their parts stay valid."""
    if isinstance(target, Unknown):
        raise target.error()
    if not isinstance(target, Ref):
        raise UnsupportedError("opgen cannot assign to this")
    old = target.peek()
    new = conversion.convert(interpreter, value, type_of(old) if target.type == AUTO else target.type)
    target.set(_overwritten(old, new))
    interpreter.accesses.write(target)


def _pointer(interpreter: Interpreter, node: Node, scope: Scope) -> Operand:
    target = evaluate(interpreter, part(node, "argument"), scope)
    overloads.require_builtin_operator(interpreter, text(part(node, "operator")), target)
    if text(part(node, "operator")) == "*":
        return containers.dereference(read(target))
    if isinstance(target, Ref) and isinstance(target.holder, Vector):
        return Cursor(target.holder, target.index)
    return target if isinstance(target, Function | Unknown) else Pointer(target)


def _member(interpreter: Interpreter, node: Node, scope: Scope) -> Operand:
    owner = evaluate(interpreter, part(node, "argument"), scope)
    if part(node, "operator").type == "->":
        owner = containers.dereference(read(owner))
    owner, field = read(owner), part(node, "field")
    if isinstance(owner, Native) and field.type == "field_identifier":  # nearly every call in a def
        return Method(owner, text(field))
    last = syntax.last_segment(parts(field)[0] if field.type == "dependent_name" else field)
    name = text(last.child_by_field_name("name") or last)
    if isinstance(owner, Vector) and owner.type.name == "pair" and name in ("first", "second"):
        return containers.item(owner, 0 if name == "first" else 1)
    if isinstance(owner, Instance) and field.type == "qualified_identifier":
        owner = _named_base(owner, field)
    if not isinstance(owner, Instance):
        interpreter.accesses.call(owner, name)
        return Method(owner, name)
    found = interpreter.force(owner.own(name, node.start_byte))
    if found is None:
        raise UnsupportedError(f"opgen does not know the member '{name}' of {owner.type}", field)
    arguments = last.child_by_field_name("arguments")
    return names.specialise(interpreter, found, arguments, scope) if arguments else found


def _call(interpreter: Interpreter, node: Node, scope: Scope) -> Operand:
    function, arguments = part(node, "function"), parts(part(node, "arguments"))
    kind = function.type
    if kind == "template_function" and text(part(function, "name")) in _CASTS and len(arguments) == 1:
        target_type = next(iter(parts(part(function, "arguments"))), function)
        value = evaluate(interpreter, arguments[0], scope)
        if not text(target_type).endswith("&"):
            return conversion.cast(interpreter, value, names.type_descriptor(interpreter, target_type, scope))
        type_ = names.declared_type(interpreter, target_type, syntax.declarator_of(target_type), scope)
        return statements.bind(interpreter, type_, value, reference=True)
    if kind == "identifier" and text(function) in PRIMITIVES:
        callee: Value = PRIMITIVES[text(function)]
    else:
        callee = value_of(interpreter, function, scope)
    args = evaluate_operands(interpreter, arguments, scope)
    site = interpreter.site = function.child_by_field_name("field") or function
    try:
        if isinstance(callee, Type):
            return conversion.construct(interpreter, callee, args)
        return calls.invoke(interpreter, callee, args)
    except UnsupportedError as error:
        error.node = error.node or site
        raise


def _lambda(interpreter: Interpreter, node: Node, scope: Scope) -> Function:
    captured = Scope(scope)
    captures = [capture.strip() for capture in text(part(node, "captures"))[1:-1].split(",")]
    if any("=" in capture[1:] or capture == "*this" for capture in captures):
        raise syntax.unsupported(part(node, "captures"))
    copied_names = IDENTIFIER.findall(text(node)) if "=" in captures else captures
    for name in copied_names:
        holder = next((outer for outer in scope.outwards() if outer.declared(name, node.start_byte) is not None), None)
        if holder and f"&{name}" not in captures and not isinstance(holder, Instance):
            ref = holder.names.get(name)
            if isinstance(ref, Ref) and name not in captured.names and name not in holder.statics:
                if not isinstance(ref, BitProxy):
                    ref = Ref(ref.type, [conversion.copy(interpreter, ref.get())])
                captured.names[name] = ref
    signature = node.child_by_field_name("declarator")
    if signature and "mutable" in IDENTIFIER.findall(text(signature)):
        raise UnsupportedError("opgen cannot evaluate a mutable lambda", signature)
    return Function("", [Overload(node, parameters_of(signature), captured)])


def _overwritten(old: Value, new: Value) -> Value:
    """The new value, which is stored in the old container or object if there is one."""
    if isinstance(old, Vector) and isinstance(new, Vector):
        old[:] = [*map(_overwritten, old, new), *new[len(old) :]]
    elif isinstance(old, Instance) and isinstance(new, Instance):
        for ref, other in zip(old.fields().values(), new.fields().values(), strict=True):
            ref.set(_overwritten(ref.peek(), other.peek()))
        old.base = _overwritten(old.base, new.base)
    elif isinstance(old, Native):
        vars(old).update(vars(new))
    else:
        return new
    return old


def _named_base(owner: Instance, field: Node) -> Object:
    """The part of an object that `object.Base::member` means."""
    *_, qualifier, _ = syntax.segments(field)
    found: Value = owner
    while isinstance(found, Object):
        if qualifier and found.type.name == text(qualifier):
            return found
        found = found.base if isinstance(found, Instance) else None
    raise syntax.unsupported(field)


def _snapshot(ref: Ref) -> tuple[Value, int]:
    """Enough of a variable to detect later that it was assigned to or resized."""
    value = ref.peek()
    return value, len(value) if isinstance(value, Vector | Dict) else 0
