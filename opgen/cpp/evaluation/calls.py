"""Calls of functions and constructors."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from tree_sitter import Node

from opgen.base import limits
from opgen.cpp import syntax
from opgen.cpp.errors import LimitError, UnknownNameError, UnsupportedError
from opgen.cpp.evaluation import containers, conversion, expressions, names, overloads, statements, stdlib
from opgen.cpp.evaluation.interpreter import Interpreter
from opgen.cpp.evaluation.scope import Builtin, Class, Function, Instance, Method, Overload, Scope
from opgen.cpp.evaluation.values import (
    BitProxy,
    Braces,
    Native,
    NativeClass,
    Object,
    Operand,
    Ref,
    Type,
    Unknown,
    Value,
    mismatch,
    operand_type,
    read,
)
from opgen.cpp.syntax import part, parts, text


def invoke(interpreter: Interpreter, callee: Value, args: Sequence[Operand]) -> Operand:
    if isinstance(callee, Method):
        values = [read(argument) for argument in args]
        if isinstance(callee.owner, Native):
            assert interpreter.site
            return callee.owner.call(callee.name, values, interpreter.site)
        return containers.call_method(interpreter, callee.owner, callee.name, values)
    if isinstance(callee, Builtin):
        overloads.require_no_own_overload(interpreter, callee, args)
        return stdlib.call_function(interpreter, callee, args)
    if not isinstance(callee, Function):
        raise mismatch(callee, "a function")
    if callee.wrappers:
        return _call_wrapped(interpreter, callee, args)
    declarations = overloads.choose(interpreter, callee, args)
    overload, scope = _bind_arguments(interpreter, callee, declarations, args)
    with _inside_call(interpreter, overload):
        jump = statements.execute(interpreter, part(overload.node, "body"), scope)
    return _return_value(interpreter, overload, jump.value, scope) if jump else None


def _call_wrapped(interpreter: Interpreter, function: Function, args: Sequence[Operand]) -> Operand:
    """A `std::function` converts the arguments and the result to the types of its own signature."""
    *inner, signature = function.wrappers
    if len(args) != len(signature.parameters):
        raise UnsupportedError(f"this std::function does not take {len(args)} arguments")
    converted = [
        _pass(interpreter, node, argument, signature.scope)
        for node, argument in zip(signature.parameters, args, strict=True)
    ]
    result = invoke(interpreter, replace(function, wrappers=tuple(inner)), converted)
    return _return_value(interpreter, signature, result, signature.scope)


@contextmanager
def _inside_call(interpreter: Interpreter, overload: Overload) -> Iterator[None]:
    interpreter.require_complete(overload.node)
    interpreter.depend_on(overload.node)
    if interpreter.depth >= limits.CPP_CALL_DEPTH:
        raise LimitError(f"calls are nested more than the limit of {limits.CPP_CALL_DEPTH} deep")
    interpreter.depth += 1
    try:
        yield
    finally:
        interpreter.depth -= 1


def _return_value(interpreter: Interpreter, overload: Overload, value: Operand, scope: Scope) -> Operand:
    type_, declarator = names.return_type(interpreter, overload, scope)
    if type_.name == "void":
        return None
    interpreter.site = overload.node
    result = statements.bind(interpreter, type_, value, reference=declarator.reference)
    return result if declarator.reference or isinstance(result, BitProxy) else result.get()


def _bind_arguments(
    interpreter: Interpreter, function: Function, declarations: list[Overload], args: Sequence[Operand]
) -> tuple[Overload, Scope]:
    """The definition among a function's declarations, and a scope that holds its parameters."""
    if _is_virtual(declarations):
        raise UnsupportedError("opgen cannot evaluate a virtual call")
    overload = next((declaration for declaration in declarations if declaration.body), None)
    if overload is None:
        raise UnknownNameError(f"opgen cannot find the body of '{function.name}'")
    if len(args) > len(overload.parameters):
        raise UnsupportedError(f"'{function.name}' does not take {len(args)} arguments")
    scope = Scope(function.this or overload.scope)
    overloads.bind_template(interpreter, function, overload, args, scope)
    for index, parameter in enumerate(overload.parameters):
        if index < len(args):
            value = args[index]
        elif default := overloads.default_argument(declarations, index):
            value = expressions.evaluate(interpreter, default, scope)
        else:
            raise UnsupportedError(f"'{function.name}' takes more than {index} arguments")
        ref = _pass(interpreter, parameter, value, scope)
        if text(part(parameter, "type")) == "auto":
            scope.instantiation += (overloads.as_deduced(operand_type(ref), parameter),)
        if name := syntax.declarator_of(parameter).name:
            scope.add(text(name), ref, name.start_byte)
    return overload, scope


def _pass(interpreter: Interpreter, parameter: Node, argument: Operand, scope: Scope) -> Ref:
    type_ = overloads.parameter_type(interpreter, parameter, scope)
    return statements.bind(interpreter, type_, argument, reference=syntax.declarator_of(parameter).reference)


def instantiate(
    interpreter: Interpreter, type_: Type, args: Sequence[Operand], *, braced: bool = False, implicit: bool = False
) -> Object:
    """Construct an object from arguments in parentheses or braces, or by an implicit conversion."""
    cls = type_.declared
    if isinstance(cls, NativeClass):
        if interpreter.site is None or len(args) not in cls.argument_counts:
            raise UnsupportedError(f"opgen cannot make {type_} from {len(args)} arguments")
        return cls.stand_in(interpreter, interpreter.site, *map(read, args))
    assert isinstance(cls, Class)
    if implicit:
        explicit = [each.parameter_types for each in cls.constructors if each.is_explicit]
        cls = replace(cls, constructors=[each for each in cls.constructors if each.parameter_types not in explicit])
    interpreter.require_complete(cls.node)
    _require_plain(cls)
    _require_single_overrides(cls.members)
    instance = Instance(type_, cls)
    constructor = Function(type_.name, cls.constructors, instance)
    declarations = _choose_constructor(interpreter, constructor, args, braced=braced)
    if not all(declaration.is_defaulted for declaration in declarations):
        overload, scope = _bind_arguments(interpreter, constructor, declarations, args)
        with _inside_call(interpreter, overload):
            _initialise_members(interpreter, instance, _member_initialisers(overload.node), scope)
            statements.execute(interpreter, part(overload.node, "body"), scope)
    elif args and (not braced or len(args) > len(cls.fields) or base_type(interpreter, cls)):
        raise UnsupportedError(f"opgen cannot find a constructor of {type_} for these arguments")
    else:
        _initialise_aggregate(interpreter, instance, args, zeroed=braced)
    return instance


def _choose_constructor(
    interpreter: Interpreter, constructor: Function, args: Sequence[Operand], *, braced: bool
) -> list[Overload]:
    """The declarations of the constructor to call. There are none for an aggregate."""
    if all(overload.is_defaulted for overload in constructor.overloads):
        return []
    parameters = [node for overload in constructor.overloads for node in overload.parameters[:1]]
    takes_list = any("initializer_list" in text(node) for node in parameters)
    if braced and takes_list and args and not isinstance(args[0], Braces):
        raise UnsupportedError("opgen cannot determine whether these braces call the initializer_list constructor")
    return overloads.choose(interpreter, constructor, args)


def base_type(interpreter: Interpreter, cls: Class) -> Type | None:
    clause = syntax.child_of_type(cls.node, "base_class_clause")
    bases = [child for child in parts(clause) if child.type != "access_specifier"]
    if len(bases) > 1:
        raise UnsupportedError("opgen cannot evaluate a class with several bases", bases[1])
    return names.written_type(interpreter, bases[0], cls.members) if bases else None


def _initialise_aggregate(
    interpreter: Interpreter, instance: Instance, args: Sequence[Operand], *, zeroed: bool
) -> None:
    """Initialise an object of a class without constructors. The arguments go to its first fields."""
    if base := base_type(interpreter, instance.cls):
        instance.base = conversion.construct(interpreter, base, [])
    for index, (node, declarator) in enumerate(instance.cls.fields):
        if index < len(args):
            type_ = names.declared_type(interpreter, node, declarator, instance)
            ref = statements.bind(interpreter, type_, args[index], reference=declarator.reference)
        else:
            ref = statements.new_variable(interpreter, node, declarator, instance, zeroed=zeroed)
        instance.names[text(declarator.name or node)] = ref


def _initialise_members(
    interpreter: Interpreter, instance: Instance, initialisers: dict[str, Node], scope: Scope
) -> None:
    """Initialise the base, then the fields in the order of their declarations."""
    if base := base_type(interpreter, instance.cls):
        args = _arguments(interpreter, initialisers.pop(base.name, None), scope)
        instance.base = conversion.construct(interpreter, base, args)
    for node, declarator in instance.cls.fields:
        name = text(declarator.name or node)
        if name not in initialisers:
            instance.names[name] = statements.new_variable(interpreter, node, declarator, instance)
            continue
        type_ = names.declared_type(interpreter, node, declarator, instance)
        args = _arguments(interpreter, initialisers.pop(name), scope)
        value = args[0] if declarator.reference and args else conversion.construct(interpreter, type_, args)
        instance.names[name] = statements.bind(interpreter, type_, value, reference=declarator.reference)
    if initialisers:
        name, node = next(iter(initialisers.items()))
        raise Unknown(name, node).error()


def _arguments(interpreter: Interpreter, initialiser: Node | None, scope: Scope) -> list[Operand]:
    values = [expressions.evaluate(interpreter, child, scope) for child in parts(initialiser)]
    if initialiser is None or initialiser.type == "argument_list":
        return values
    return [Braces(values)]


def _member_initialisers(constructor: Node) -> dict[str, Node]:
    """The list after a constructor's colon: the arguments for each base or field, by its name."""
    initialisers = {}
    for item in parts(syntax.child_of_type(constructor, "field_initializer_list")):
        *_, name, arguments = parts(item)
        initialisers[text(name).rpartition("::")[2]] = arguments
    return initialisers


def _require_plain(cls: Class) -> None:
    """Refuse a class with members that do something without a call that names them."""
    for member in parts(part(cls.node, "body")):
        if member.type == "template_declaration":
            member = parts(member)[-1]
        if syntax.child_of_type(member, "bitfield_clause"):
            raise UnsupportedError("opgen cannot evaluate a bit-field", member)
        name = syntax.declarator_of(member).name
        does_something = member.type != "function_definition" or parts(member.child_by_field_name("body"))
        if name and name.type in ("destructor_name", "operator_name") and does_something:
            raise UnsupportedError("opgen cannot evaluate destructors or overloaded operators", member)


def _require_single_overrides(members: Scope) -> None:
    """An override is virtual without the keyword, and a call inside its class would miss a further override."""
    base = members.inherited
    while base and base.inherited:
        for name in members.names.keys() & base.names.keys():
            original = base.inherited.declared(name, 0)
            if isinstance(original, Function) and _is_virtual(original.overloads):
                raise UnsupportedError(f"opgen cannot evaluate the virtual '{name}', which is overridden twice")
        base = base.inherited


def _is_virtual(declarations: list[Overload]) -> bool:
    return any("virtual" in syntax.specifiers(declaration.node) for declaration in declarations)
