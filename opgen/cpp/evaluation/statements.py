"""Statements and local variables."""

from enum import Enum
from typing import NamedTuple

from tree_sitter import Node

from opgen.cpp import syntax
from opgen.cpp.errors import UnsupportedError
from opgen.cpp.evaluation import containers, conversion, declarations, expressions, names
from opgen.cpp.evaluation.interpreter import Interpreter
from opgen.cpp.evaluation.operators import binary, truth
from opgen.cpp.evaluation.scope import Instance, Scope
from opgen.cpp.evaluation.values import (
    AUTO,
    BIT_VECTOR,
    BOOL,
    C_STRING,
    POINTER,
    STRING,
    TUPLES,
    BitProxy,
    Braces,
    CArray,
    Enumerator,
    Object,
    Operand,
    Ref,
    Type,
    Value,
    Vector,
    mismatch,
    operand_type,
    peek,
    type_of,
)
from opgen.cpp.syntax import Declarator, part, parts, text


class JumpKind(Enum):
    RETURN = "return_statement"
    BREAK = "break_statement"
    CONTINUE = "continue_statement"


class Jump(NamedTuple):
    kind: JumpKind
    value: Operand = None


def execute(interpreter: Interpreter, node: Node, scope: Scope) -> Jump | None:
    try:
        interpreter.budget.spend()
        return _execute(interpreter, node, scope)
    except UnsupportedError as error:
        error.node = error.node or node
        raise


def _execute(interpreter: Interpreter, node: Node, scope: Scope) -> Jump | None:
    match node.type:
        case "expression_statement":
            for child in parts(node):
                _discard(interpreter, child, scope)
        case "compound_statement" | "else_clause" | "init_statement":
            return _block(interpreter, parts(node), scope if node.type == "init_statement" else Scope(scope))
        case "declaration":
            _locals(interpreter, node, scope)
        case "return_statement" | "break_statement" | "continue_statement":
            result = expressions.evaluate(interpreter, parts(node)[0], scope) if parts(node) else None
            return Jump(JumpKind(node.type), result)
        case "if_statement":
            scope = Scope(scope)
            holds = truth(_condition(interpreter, part(node, "condition"), scope))
            branch = node.child_by_field_name("consequence" if holds else "alternative")
            return execute(interpreter, branch, scope) if branch else None
        case "switch_statement":
            return _switch(interpreter, node, Scope(scope))
        case "for_statement" | "while_statement" | "do_statement":
            return _loop(interpreter, node, Scope(scope))
        case "for_range_loop":
            return _range_loop(interpreter, node, scope)
        case "throw_statement":
            raise UnsupportedError("the def throws an exception here")
        case "alias_declaration" | "type_definition" | "using_declaration" | "enum_specifier" | "struct_specifier":
            declarations.declare(interpreter, node, scope)
        case "attributed_statement":
            return execute(interpreter, parts(node)[-1], scope)
        case "static_assert_declaration":
            pass
        case _:
            raise syntax.unsupported(node)
    return None


def _discard(interpreter: Interpreter, node: Node, scope: Scope) -> None:
    """Evaluate for the side effects. A bare unknown name is refused, because it may be a macro that has some."""
    if node.type == "identifier":
        conversion.convert(interpreter, expressions.evaluate(interpreter, node, scope), BOOL)
    expressions.evaluate(interpreter, node, scope)


def _block(interpreter: Interpreter, statements: list[Node], scope: Scope) -> Jump | None:
    for statement in statements:
        if jump := execute(interpreter, statement, scope):
            return jump
    return None


def _condition(interpreter: Interpreter, node: Node, scope: Scope) -> Value:
    if node.type == "condition_clause":
        if initializer := node.child_by_field_name("initializer"):
            execute(interpreter, initializer, scope)
        node = part(node, "value")
    return expressions.value_of(interpreter, node, scope)


def _switch(interpreter: Interpreter, node: Node, scope: Scope) -> Jump | None:
    subject = _condition(interpreter, part(node, "condition"), scope)
    cases = parts(part(node, "body"))
    matching: list[int] = []
    defaults: list[int] = []
    for index, case in enumerate(cases):
        if case.type != "case_statement":
            raise syntax.unsupported(case)
        if nested := _nested_label(interpreter, case):
            raise UnsupportedError("opgen cannot evaluate a case label inside another statement", nested)
        label = case.child_by_field_name("value")
        if label is None:
            defaults.append(index)
        elif binary("==", subject, expressions.value_of(interpreter, label, scope)):
            matching.append(index)
    start = min(matching or defaults, default=len(cases))
    statements: list[Node] = []
    for case in cases[start:]:
        label = case.child_by_field_name("value")
        statements += [child for child in parts(case) if child != label]
    jump = _block(interpreter, statements, scope)
    return None if jump and jump.kind is JumpKind.BREAK else jump


def _nested_label(interpreter: Interpreter, statement: Node) -> Node | None:
    for child in parts(statement):
        interpreter.budget.spend(steps=0, items=1)
        if child.type == "case_statement":
            return child
        is_statement = child.type.endswith(("_statement", "_loop", "_clause"))
        if is_statement and child.type != "switch_statement" and (label := _nested_label(interpreter, child)):
            return label
    return None


def _loop(interpreter: Interpreter, node: Node, scope: Scope) -> Jump | None:
    initializer = node.child_by_field_name("initializer")
    condition = node.child_by_field_name("condition")
    update = node.child_by_field_name("update")
    if initializer and initializer.type == "declaration":
        execute(interpreter, initializer, scope)
    elif initializer:
        expressions.evaluate(interpreter, initializer, scope)
    skip_condition = node.type == "do_statement"
    while skip_condition or condition is None or truth(_condition(interpreter, condition, scope)):
        skip_condition = False
        jump = execute(interpreter, part(node, "body"), scope)
        if jump and jump.kind is not JumpKind.CONTINUE:
            return None if jump.kind is JumpKind.BREAK else jump
        if update:
            expressions.evaluate(interpreter, update, scope)
    return None


def _range_loop(interpreter: Interpreter, node: Node, scope: Scope) -> Jump | None:
    items = expressions.value_of(interpreter, part(node, "right"), scope)
    declarator = syntax.declarator(part(node, "declarator"))
    type_ = names.declared_type(interpreter, node, declarator, scope)
    if isinstance(items, Braces):
        items = conversion.convert(interpreter, items, AUTO)
    for item in containers.iterate(items):
        inner = Scope(scope)
        _add_variable(declarator, bind(interpreter, type_, item, reference=declarator.reference), inner)
        jump = execute(interpreter, part(node, "body"), inner)
        if jump and jump.kind is not JumpKind.CONTINUE:
            return None if jump.kind is JumpKind.BREAK else jump
    return None


def _locals(interpreter: Interpreter, node: Node, scope: Scope) -> None:
    interpreter.record_rows(node)
    specifiers = syntax.specifiers(node)
    if "extern" in specifiers:
        raise UnsupportedError("opgen cannot evaluate an extern declaration inside a function")
    if part(node, "type").child_by_field_name("body"):
        declarations.declare(interpreter, part(node, "type"), scope)
    for child in node.children_by_field_name("declarator"):
        declarator = syntax.declarator(child)
        if specifiers & {"static", "thread_local"}:
            ref = _static(interpreter, node, child, scope)
            scope.statics.add(text(declarator.name or child))
        else:
            ref = new_variable(interpreter, node, declarator, scope)
        _add_variable(declarator, ref, scope)


def _static(interpreter: Interpreter, node: Node, declarator: Node, scope: Scope) -> Ref:
    """Each instance of a template has its own static variables."""
    if not all(map(_identifies_instance, scope.instantiation)):
        raise UnsupportedError("opgen cannot determine which instance of the template this static variable belongs to")
    key = (declarator, scope.instantiation)
    if key not in interpreter.statics:
        interpreter.statics[key] = new_variable(interpreter, node, syntax.declarator(declarator), scope, zeroed=True)
    return interpreter.statics[key]


def _add_variable(declarator: Declarator, ref: Ref, scope: Scope) -> None:
    if declarator.name is None:
        return
    if declarator.name.type != "structured_binding_declarator":
        scope.add(text(declarator.name), ref, declarator.name.start_byte)
        return
    whole, bound = ref.get(), [text(name) for name in parts(declarator.name)]
    if not isinstance(whole, Vector | Instance):
        raise mismatch(whole, "a struct, tuple or array")
    pieces = list(whole.fields().values() if isinstance(whole, Instance) else containers.iterate(whole))
    if len(pieces) != len(bound):
        raise syntax.unsupported(declarator.name)
    for name, piece in zip(bound, pieces, strict=True):
        scope.add(name, piece, declarator.name.start_byte)


def new_variable(
    interpreter: Interpreter, node: Node, declarator: Declarator, scope: Scope, *, zeroed: bool = False
) -> Ref:
    """A new variable with its first value."""
    type_ = names.declared_type(interpreter, node, declarator, scope)
    initializer, site = declarator.value, declarator.name or node
    if initializer is not None and initializer.type != "argument_list":
        value = expressions.evaluate(interpreter, initializer, scope)
        if type_ == AUTO and isinstance(value, Braces) and initializer.prev_sibling == declarator.name:
            value = next(iter(value), value)  # `auto n{1}`
        interpreter.site = site
        if site.type == "structured_binding_declarator" and not declarator.reference:
            return Ref(type_, [conversion.convert(interpreter, value, type_)])  # this copies even a C array
        return bind(interpreter, type_, value, reference=declarator.reference)
    if declarator.function:
        arguments = syntax.as_arguments(part(declarator.function, "parameters"))
        if not arguments:
            raise UnsupportedError("this declares a function, not a variable", site)
    else:
        arguments = parts(initializer)
    args = expressions.evaluate_operands(interpreter, arguments, scope)
    interpreter.site = site
    if (declarator.reference or type_ == AUTO) and len(args) == 1:
        return bind(interpreter, type_, args[0], reference=declarator.reference)
    if args or zeroed:
        return Ref(type_, [conversion.construct(interpreter, type_, args)])
    return Ref(type_, [conversion.default_value(interpreter, type_)])


def bind(interpreter: Interpreter, type_: Type, value: Operand, *, reference: bool) -> Ref:
    """A variable or a parameter. A reference shares the place of a value that needs no conversion."""
    if reference and isinstance(value, Braces) and len(value) == 1 and operand_type(value[0]) == type_:
        value = value[0]  # `int& r{n}`
    held = peek(value)
    if isinstance(value, Ref) and _is_bit(value) and not (reference and type_ == AUTO):
        return BitProxy(value) if type_ == AUTO else Ref(type_, [conversion.convert(interpreter, value, type_)])
    if type_ == AUTO and not reference and isinstance(type_of(held), CArray):
        type_ = POINTER
    if reference:
        if type_.name in TUPLES and POINTER in type_.args and isinstance(value, Ref):
            raise UnsupportedError(f"opgen cannot determine whether this refers to a copy of the {type_.name}")
        if isinstance(value, Ref) and type_.name == value.type.name == "function":
            return value
        while isinstance(held, Instance) and held.base and type_.declared not in (None, held.type.declared):
            value = held = held.base
        if isinstance(value, Ref) and (type_ == AUTO or type_ in (value.type, type_of(held))):
            return value
        if isinstance(held, Object) and type_ in (AUTO, held.type):
            return Ref(type_, [held])
    return Ref(type_, [conversion.convert(interpreter, value, type_)])


def _is_bit(ref: Ref) -> bool:
    """Whether it is an item of a `vector<bool>`, which C++ reaches through a proxy object."""
    return isinstance(ref, BitProxy) or (isinstance(ref.holder, Vector) and ref.holder.type == BIT_VECTOR)


def _identifies_instance(argument: Value) -> bool:
    """opgen does not distinguish the types of lambdas, pointers, iterators and strings, or the two kinds of array."""
    if isinstance(argument, Type):
        is_vague = argument in (AUTO, POINTER, C_STRING, STRING) or isinstance(argument, CArray)
        return not is_vague and all(map(_identifies_instance, argument.args))
    return isinstance(argument, int | Enumerator)
