"""What a name or a written type means."""

from dataclasses import replace

from tree_sitter import Node

from opgen.cpp import syntax
from opgen.cpp.errors import LimitError, UnsupportedError
from opgen.cpp.evaluation import expressions
from opgen.cpp.evaluation.interpreter import Interpreter
from opgen.cpp.evaluation.library import DATA_TYPE, PRIMITIVES, extra_enumerators
from opgen.cpp.evaluation.scope import Builtin, Class, Function, FunctionType, Overload, Scope, parameters_of
from opgen.cpp.evaluation.values import (
    AUTO,
    C_STRING,
    POINTER,
    TUPLES,
    CArray,
    InexactType,
    Operand,
    PointerType,
    Type,
    Unknown,
    Value,
    read,
)
from opgen.cpp.syntax import Declarator, part, parts, text

_TEMPLATES = ("template_type", "template_function", "template_method")
_MAX_TEMPLATE_ARGUMENTS = {"vector": 1, "set": 1, "unordered_set": 1, "map": 2, "unordered_map": 2}


def resolve(interpreter: Interpreter, node: Node, scope: Scope) -> Operand:
    """The variable, function, type or namespace that a name refers to."""
    found = _resolve_as_declared(interpreter, node, scope)
    return _value_type(found, node) if isinstance(found, InexactType) else found


def _resolve_as_declared(interpreter: Interpreter, node: Node, scope: Scope) -> Operand:
    found: Operand = scope
    outer: Operand = scope
    for index, segment in enumerate(syntax.segments(node)):
        outer = found.type if isinstance(found, InexactType) else found
        if segment is None:
            found = scope.root()
            continue
        is_template = segment.type in _TEMPLATES
        name = text(part(segment, "name") if is_template else segment)
        found = _find_member(interpreter, outer, name, node.start_byte) if index else scope.find(name, node.start_byte)
        if found is None:
            return Unknown(text(node), node)
        found = interpreter.force(found)
        if is_template:
            found = specialise(interpreter, found, part(segment, "arguments"), scope)
    is_qualified = node.type == "qualified_identifier"
    if isinstance(found, Builtin):
        return replace(found, is_qualified=is_qualified)
    if isinstance(found, Function):
        return replace(
            found,
            named_at=node.start_byte,
            is_qualified=is_qualified,
            hides_standard=not isinstance(outer, Scope) or _hides_standard(outer, found.short_name, node),
            is_named_in_template=bool(scope.instantiation),
        )
    return found


def _find_member(interpreter: Interpreter, outer: Operand, name: str, at: int) -> Operand:
    if isinstance(outer, Scope):
        return outer.own(name, at)
    if not isinstance(outer, Type):
        return None
    if outer.name == "numeric_limits" and outer.args:
        return Builtin("numeric_limits", (outer.argument(0).name, name))
    if name == "value_type" and outer.args:
        return outer.args[0]
    if isinstance(outer.declared, Class):
        return outer.declared.members.own(name, at)
    if outer is DATA_TYPE:
        return outer.members.get(name) or extra_enumerators(interpreter.vocabulary).get(name)
    return outer.members.get(name) if outer.is_enum else None


def specialise(interpreter: Interpreter, found: Operand, arguments: Node, scope: Scope) -> Operand:
    if isinstance(found, Type) and found.name == "function" and not found.declared:
        return found._replace(args=(_function_type(arguments, scope),))
    args = tuple(template_argument(interpreter, argument, scope) for argument in parts(arguments))
    if isinstance(found, Function):
        return replace(found, template_args=args, has_template_arguments=True)
    if isinstance(found, Builtin) and found.name == "forward":
        return found
    plain = tuple(_value_type(arg, arguments) if isinstance(arg, InexactType) else arg for arg in args)
    if isinstance(found, Builtin):
        if found.name != "get":
            _check_arguments(found.name, plain, arguments)
        return replace(found, template_args=plain)
    if isinstance(found, Type) and not found.declared:
        _check_arguments(found.name, plain, arguments)
        return found._replace(args=plain, const_args=_const_arguments(found.name, args, arguments))
    raise syntax.unsupported(arguments)


def template_argument(interpreter: Interpreter, node: Node, scope: Scope) -> Value:
    """A type or a value. The parser treats any bare name as a type."""
    if node.type != "type_descriptor":
        return read(expressions.evaluate(interpreter, node, scope))
    named = part(node, "type")
    if named.type in syntax.NAMES:
        found = _resolve_as_declared(interpreter, named, scope)
        if not isinstance(found, Type | InexactType):
            return read(found)
    return aliased_type(interpreter, node, scope)


def aliased_type(
    interpreter: Interpreter, node: Node, scope: Scope, declarator: Declarator | None = None
) -> Type | InexactType:
    """What an alias or a template parameter stands for."""
    declarator = declarator or syntax.declarator_of(node)
    if declarator.pointer or declarator.reference or declarator.extents:
        type_: Type | InexactType = type_descriptor(interpreter, node, scope, declarator)
    else:
        type_ = named_type(interpreter, part(node, "type"), scope)
    return InexactType(type_) if isinstance(type_, Type) and _is_const(node) else type_


def return_type(interpreter: Interpreter, overload: Overload, scope: Scope) -> tuple[Type, Declarator]:
    """The type that a function returns, and the declarator that says whether it returns a reference."""
    node, declarator = overload.node, syntax.declarator_of(overload.node)
    if trailing := syntax.child_of_type(declarator.function, "trailing_return_type"):
        node = parts(trailing)[-1]
        declarator = syntax.declarator_of(node)
    type_ = declared_type(interpreter, node, declarator, scope) if node.child_by_field_name("type") else AUTO
    return type_, declarator


def type_descriptor(interpreter: Interpreter, node: Node, scope: Scope, declarator: Declarator | None = None) -> Type:
    """The type in a cast, an alias or a template's argument."""
    declarator = declarator or syntax.declarator_of(node)
    if declarator.reference and not declarator.function:
        raise UnsupportedError("opgen supports a reference only where it is declared with &", node)
    return declared_type(interpreter, node, declarator, scope)


def declared_type(interpreter: Interpreter, declaration: Node, declarator: Declarator, scope: Scope) -> Type:
    node = part(declaration, "type")
    interpreter.record_rows(node)
    is_char = text(node) == "char"
    if declarator.pointer:
        type_ = C_STRING if is_char else _pointer_to(interpreter, node, scope)
    elif is_char and declarator.extents:
        return Type("char[]")
    elif declarator.reference:
        named = named_type(interpreter, node, scope)
        type_ = named.type if isinstance(named, InexactType) else named
    else:
        type_ = written_type(interpreter, node, scope)
    for extent in declarator.extents:
        if extent is None:
            type_ = CArray("array", (type_,))
        else:
            type_ = CArray("array", (type_, read(expressions.evaluate(interpreter, extent, scope))))
    return type_


def _pointer_to(interpreter: Interpreter, node: Node, scope: Scope) -> Type:
    pointer = PointerType(POINTER.name)
    try:
        pointer.pointee = written_type(interpreter, node, scope)
    except LimitError:
        raise
    except UnsupportedError:
        return POINTER  # the type may be one of the many that only tiling code needs
    return pointer


def written_type(interpreter: Interpreter, node: Node, scope: Scope) -> Type:
    named = named_type(interpreter, node, scope)
    return _value_type(named, node) if isinstance(named, InexactType) else named


def named_type(interpreter: Interpreter, node: Node, scope: Scope) -> Type | InexactType:
    interpreter.record_rows(node)
    match node.type:
        case "placeholder_type_specifier" if text(node) == "auto":
            return AUTO
        case "primitive_type" if text(node) in PRIMITIVES:
            return PRIMITIVES[text(node)]
        case "sized_type_specifier" if "double" not in text(node):
            return _sized_integer(text(node).split())
        case "enum_specifier" | "struct_specifier" | "class_specifier":
            node = part(node, "name")
    if node.type not in (*syntax.NAMES, "template_type"):
        raise syntax.unsupported(node)
    found = _resolve_as_declared(interpreter, node, scope)
    if isinstance(found, Unknown):
        raise found.error()
    if not isinstance(found, Type | InexactType):
        raise UnsupportedError(f"'{text(node)}' is not a type", node)
    return found


def _value_type(inexact: InexactType, node: Node) -> Type:
    if inexact.may_be_reference:
        raise UnsupportedError("opgen cannot determine whether a type that is deduced from && is a reference", node)
    return inexact.type


def _is_const(descriptor: Node) -> bool:
    """Whether a written type is const itself, which `const char*` is not."""
    declarator = descriptor.child_by_field_name("declarator")
    if declarator and syntax.declarator(declarator).pointer:
        return bool(syntax.specifiers(declarator))
    return bool(syntax.specifiers(descriptor))


def _const_arguments(template: str, args: tuple[Value, ...], arguments: Node) -> frozenset[int]:
    written = frozenset(index for index, node in enumerate(parts(arguments)) if _is_const(node))
    inexact = {index for index, arg in enumerate(args) if isinstance(arg, InexactType)}
    if template in TUPLES and inexact - written:
        raise UnsupportedError(f"opgen cannot determine whether an item of this {template} is const", arguments)
    return written


def _hides_standard(scope: Scope, name: str, use: Node) -> bool:
    """Any header may bring standard functions into the global namespace, so only an inner declaration hides them."""
    for outer in scope.outwards():
        if name in outer.from_std:
            return False
        if outer.parent and outer.declared(name, use.start_byte) is not None:
            return True
    return False


def _function_type(arguments: Node, scope: Scope) -> FunctionType:
    descriptor = syntax.child_of_type(arguments, "type_descriptor")
    function = syntax.declarator_of(descriptor).function if descriptor else None
    if descriptor is None or function is None:
        raise syntax.unsupported(arguments)
    return FunctionType(Overload(descriptor, parameters_of(function), scope))


def _sized_integer(words: list[str]) -> Type:
    """A type such as `unsigned long`."""
    if words.count("long") == 2:
        return Type("unsigned long long" if "unsigned" in words else "long long")
    prefix = "uint" if "unsigned" in words else "int"
    for word, bits in (("long", 64), ("short", 16), ("char", 8)):
        if word in words:
            return Type(f"{prefix}{bits}")
    return Type(f"{prefix}32")


def _check_arguments(template: str, args: tuple[Value, ...], node: Node) -> None:
    """The arguments of a standard template must be known types, apart from an array's length."""
    if len(args) > _MAX_TEMPLATE_ARGUMENTS.get(template, len(args)):
        raise UnsupportedError(f"opgen cannot evaluate a {template} with a custom comparator, hash or allocator", node)
    types = args[:1] if template == "array" else args
    for arg in types:
        if isinstance(arg, Unknown):
            raise arg.error()
        if not isinstance(arg, Type):
            raise syntax.unsupported(node)
