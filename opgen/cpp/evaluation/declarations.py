"""Declarations. Each name is recorded, and is evaluated only when it is used."""

from contextlib import suppress
from functools import partial

from tree_sitter import Node

from opgen.cpp import syntax
from opgen.cpp.errors import UnsupportedError
from opgen.cpp.evaluation import calls, conversion, expressions, names, statements
from opgen.cpp.evaluation.interpreter import Interpreter
from opgen.cpp.evaluation.library import enum
from opgen.cpp.evaluation.operators import integer, number
from opgen.cpp.evaluation.scope import Builtin, Class, Field, Function, Lazy, Overload, Scope, parameters_of
from opgen.cpp.evaluation.values import Enumerator, Operand, Ref, Type, Unknown
from opgen.cpp.syntax import Declarator, part, parts, text


def declare(interpreter: Interpreter, node: Node, scope: Scope, template: Node | None = None) -> None:
    name = node.child_by_field_name("name")
    match node.type:
        case "translation_unit" | "declaration_list" | "field_declaration_list" | "ERROR":
            for child in parts(node):
                declare(interpreter, child, scope)
        case "linkage_specification":
            declare(interpreter, part(node, "body"), scope)
        case "namespace_definition":
            inner = _namespace(scope, text(name) if name else "", node.start_byte)
            if node.children[0].type == "inline" and name:
                scope.using.setdefault(inner, node.start_byte)
            declare(interpreter, part(node, "body"), inner)
        case "template_declaration" if parts(node)[-1].type not in (*syntax.CLASSES, "alias_declaration"):
            declare(interpreter, parts(node)[-1], scope, part(node, "parameters"))
        case "using_declaration":
            _using(interpreter, node, scope)
        case "namespace_alias_definition" if name:
            namespace = partial(names.resolve, interpreter, parts(node)[-1], scope)
            interpreter.declare_lazily(scope, text(name), node, namespace)
        case "alias_declaration" if name:
            aliased = partial(names.aliased_type, interpreter, part(node, "type"), scope)
            interpreter.declare_lazily(scope, text(name), node, aliased)
        case "enum_specifier" if node.child_by_field_name("body"):
            _enum(interpreter, node, scope)
        case "class_specifier" | "struct_specifier" if name and node.child_by_field_name("body"):
            _class(interpreter, node, text(name), scope)
        case "class_specifier" | "struct_specifier" if name:
            scope.announce(text(name), node.start_byte)
        case "function_definition" | "declaration" | "field_declaration" | "type_definition":
            if written := node.child_by_field_name("type"):
                declare(interpreter, written, scope)
            for child in node.children_by_field_name("declarator"):
                _declarator(interpreter, node, child, scope, template)


def _using(interpreter: Interpreter, node: Node, scope: Scope) -> None:
    if not parts(node) or node.has_error:
        return
    target = parts(node)[-1]
    name = text(target).rpartition("::")[2]
    if node.children[1].type == "namespace":
        if isinstance(found := names.resolve(interpreter, target, scope), Scope):
            scope.using.setdefault(found, node.start_byte)
    elif scope.is_class:
        if _has_member_function(node.parent, name):  # it overloads the base's
            _function(interpreter, name, Overload(node, [], scope))
    elif isinstance(found := _look_up(interpreter, target, scope), Function):
        for overload in list(found.overloads):
            _add_overload(interpreter, name, overload, scope, node.start_byte)
    elif isinstance(found, Builtin | Unknown):
        scope.from_std.add(name)
        if isinstance(found, Builtin) and name not in scope.names:
            scope.add(name, found, node.start_byte)
    else:
        scope.add(name, found, node.start_byte)


def _look_up(interpreter: Interpreter, name: Node, scope: Scope) -> Operand:
    """Like `resolve`, but a variable is not evaluated yet."""
    *qualifiers, last = (segment.strip() for segment in text(name).split("::"))
    outer: Operand = scope.find(qualifiers[0], name.start_byte) if qualifiers and qualifiers[0] else scope.root()
    for qualifier in qualifiers[1:]:
        outer = outer.own(qualifier, name.start_byte) if isinstance(outer, Scope) else None
    found = outer.own(last, name.start_byte) if isinstance(outer, Scope) else None
    return found if isinstance(found, Lazy) else names.resolve(interpreter, name, scope)


def _enum(interpreter: Interpreter, node: Node, scope: Scope) -> None:
    name = node.child_by_field_name("name")
    type_ = enum(text(name) if name else "enum", {}, _enclosing_namespace(scope))
    members = {text(item.child_by_field_name("name") or item): item for item in parts(part(node, "body"))}

    def evaluate_enum() -> Type:
        base = node.child_by_field_name("base")
        underlying = names.written_type(interpreter, base, scope) if base else Type("int32")
        inner = Scope(scope)
        value = -1
        for member, item in members.items():
            initializer = item.child_by_field_name("value")
            written = expressions.value_of(interpreter, initializer, inner) if initializer else None
            value = value + 1 if written is None else integer(written)
            converted = conversion.convert(interpreter, number("int64", value), underlying)
            if not isinstance(converted, int) or converted != value:
                raise UnsupportedError(f"opgen cannot determine the type of an enum with the value {value}", item)
            inner.names[member] = type_.members[member] = Enumerator(type_, member, converted)
            if isinstance(written, int) and not base:
                inner.names[member] = written  # up to the closing brace, it has the type of its value
        return type_

    lazy_enum = interpreter.declare_lazily(scope, type_.name, node, evaluate_enum)

    def evaluate_member(member: str) -> Enumerator:
        interpreter.force(lazy_enum)
        return type_.members[member]

    is_scoped = node.children[1].type in ("class", "struct")
    if not is_scoped:
        for member in members:
            interpreter.declare_lazily(scope, member, node, partial(evaluate_member, member))


def _class(interpreter: Interpreter, node: Node, name: str, scope: Scope) -> None:
    members = Scope(scope, f"{scope.path}{name}::")
    members.is_class = True
    cls = interpreter.classes[members] = Class(node, members, namespace=_enclosing_namespace(scope))
    with suppress(UnsupportedError):  # this is reported if the class is used
        if (base := calls.base_type(interpreter, cls)) and isinstance(base.declared, Class):
            members.inherited = base.declared.members
    scope.add(name, Type(name, (), cls), node.start_byte)
    declare(interpreter, part(node, "body"), members)


def _enclosing_namespace(scope: Scope) -> str:
    return next((outer.path for outer in scope.outwards() if outer.path and not outer.is_class), "")


def _declarator(interpreter: Interpreter, node: Node, child: Node, scope: Scope, template: Node | None) -> None:
    declarator = syntax.declarator(child)
    if declarator.name and declarator.name.type == "template_function":  # an explicit specialisation
        declarator = declarator._replace(name=part(declarator.name, "name"))
    last = syntax.last_segment(declarator.name or child)
    if last.type == "operator_name" and not scope.is_class:
        operator = Overload(node, parameters_of(declarator.function), scope, template)
        interpreter.operators.setdefault(text(last).removeprefix("operator").strip(), []).append(operator)
    if declarator.name is None or declarator.name.type not in syntax.NAMES:
        return
    *owners, name = (segment.strip() for segment in text(declarator.name).split("::"))
    for owner in owners:
        found = scope.find(owner, node.start_byte)
        if isinstance(found, Type) and isinstance(found.declared, Class):
            scope = found.declared.members
        elif isinstance(found, Scope):
            scope = found
        else:
            return
    if node.type == "field_declaration" and (default := node.child_by_field_name("default_value")):
        if len(node.children_by_field_name("declarator")) > 1:
            default = child.next_named_sibling if child.next_sibling and child.next_sibling.type != "," else None
        declarator = declarator._replace(value=default)
    cls = interpreter.classes.get(scope)
    if node.type == "type_definition":
        interpreter.declare_lazily(scope, name, node, partial(names.aliased_type, interpreter, node, scope, declarator))
    elif declarator.function and (cls or not _is_variable(interpreter, node, declarator, scope)):
        _function(interpreter, name, Overload(node, parameters_of(declarator.function), scope, template))
    elif cls and not owners and "static" not in syntax.specifiers(node):
        cls.fields.append(Field(node, declarator))
    elif "extern" in syntax.specifiers(node) and not declarator.value:
        scope.announce(name, node.start_byte)
    elif cls and owners and name in scope.names and not (declarator.value or declarator.function):
        return  # `const int A::N;` only provides storage for a static member that has its value in the class
    else:
        interpreter.declare_lazily(scope, name, node, partial(_global, interpreter, node, declarator, scope))


def _global(interpreter: Interpreter, node: Node, declarator: Declarator, scope: Scope) -> Ref:
    is_defined_elsewhere = node.type == "field_declaration" and not declarator.value
    if is_defined_elsewhere:
        raise Unknown(text(declarator.name or node), node).error()
    return statements.new_variable(interpreter, node, declarator, scope, zeroed=True)


def _is_variable(interpreter: Interpreter, node: Node, declarator: Declarator, scope: Scope) -> bool:
    """Whether what looks like a prototype starts with a value, as in `vector<T> v(n, x);`."""
    assert declarator.function
    parameters = parts(part(declarator.function, "parameters"))
    first = parameters[0].child_by_field_name("type") if parameters else None
    if node.type != "declaration" or first is None or first.type not in syntax.NAMES:
        return False
    try:
        return not isinstance(names.resolve(interpreter, first, scope), Type | Unknown)
    except UnsupportedError:
        return False


def _function(interpreter: Interpreter, name: str, overload: Overload) -> None:
    scope = overload.scope
    cls = interpreter.classes.get(scope)
    if cls and scope.path.split("::")[-2] == name:
        cls.constructors.append(overload)
    else:
        _add_overload(interpreter, name, overload, scope, overload.node.start_byte)


def _add_overload(interpreter: Interpreter, name: str, overload: Overload, scope: Scope, at: int) -> None:
    function = scope.names.get(name)
    if not isinstance(function, Function):
        function = Function(overload.scope.path + name)
        scope.add(name, function, at)
        if overload.scope is scope and not scope.is_class:
            interpreter.functions.setdefault(name, []).append(function)
    if overload.scope is scope or overload not in function.overloads:
        function.overloads.append(overload)


def _has_member_function(body: Node | None, name: str) -> bool:
    declarators = (syntax.declarator_of(member) for member in parts(body))
    return any(each.function and each.name and text(each.name) == name for each in declarators)


def _namespace(scope: Scope, path: str, at: int) -> Scope:
    """Open a namespace. The contents of an unnamed one are treated as part of the enclosing namespace."""
    for name in filter(None, map(str.strip, path.split("::"))):
        inner = scope.names.get(name)
        if not isinstance(inner, Scope):
            inner = Scope(scope, f"{scope.path}{name}::")
            scope.add(name, inner, at)
        scope = inner
    return scope
