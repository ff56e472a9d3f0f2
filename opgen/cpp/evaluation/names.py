"""The evaluator's first layer: what a name or a written type means."""

from abc import ABC, abstractmethod
from dataclasses import replace
from typing import Any

from tree_sitter import Node

from opgen.cpp import syntax
from opgen.cpp.errors import UnsupportedError
from opgen.cpp.evaluation.conversion import Converter
from opgen.cpp.evaluation.library import PRIMITIVES
from opgen.cpp.evaluation.scope import Builtin, Class, Function, Lazy, Scope
from opgen.cpp.evaluation.values import AUTO, STRING, Type, Unknown, read
from opgen.cpp.syntax import Declarator, part, parts, text

_TEMPLATES = ("template_type", "template_function", "template_method")
_MOST_TEMPLATE_ARGUMENTS = {"vector": 1, "set": 1, "unordered_set": 1, "map": 2, "unordered_map": 2}


class Names(Converter, ABC):
    @abstractmethod
    def evaluate(self, node: Node, scope: Scope) -> Any: ...

    def resolve(self, node: Node, scope: Scope) -> Any:
        """The variable, function, type or namespace that a name stands for."""
        found: Any = scope
        for index, segment in enumerate(syntax.segments(node)):
            if segment is None:
                *_, found = scope.outwards()
                continue
            is_template = segment.type in _TEMPLATES
            name = text(part(segment, "name") if is_template else segment)
            found = self._inside(found, name, node.start_byte) if index else scope.find(name, node.start_byte)
            if found is None:
                return Unknown(text(node), node)
            found = self.forced(found)
            if is_template:
                found = self.specialised(found, part(segment, "arguments"), scope)
        return found

    def _inside(self, outer: Any, name: str, at: int) -> Any:
        if isinstance(outer, Scope):
            return outer.own(name, at)
        if not isinstance(outer, Type):
            return None
        if outer.name == "numeric_limits" and outer.args:
            return Builtin("numeric_limits", (outer.args[0].name, name))
        if name == "value_type" and outer.args:
            return outer.args[0]
        if isinstance(outer.declared, Class):
            return outer.declared.members.own(name, at)
        return outer.declared.get(name) if isinstance(outer.declared, dict) else None

    def forced(self, found: Any) -> Any:
        if not isinstance(found, Lazy):
            return found
        if found.evaluate:
            evaluate, found.evaluate = found.evaluate, None
            try:
                found.value = evaluate()
            except UnsupportedError:
                found.evaluate = evaluate  # so that the next use is refused for the same reason
                raise
        if found.value is None:
            raise UnsupportedError("this is used in its own definition")
        return found.value

    def specialised(self, found: Any, arguments: Node, scope: Scope) -> Any:
        args = tuple(self.template_argument(argument, scope) for argument in parts(arguments))
        if isinstance(found, Function):
            return replace(found, template_args=args)
        if isinstance(found, Builtin):
            return found._replace(template_args=args if found.name == "get" else _checked(found, args, arguments))
        if isinstance(found, Type) and not found.declared:
            return found._replace(args=args if found.name == "function" else _checked(found, args, arguments))
        raise syntax.unsupported(arguments)

    def template_argument(self, node: Node, scope: Scope) -> Any:
        """A type or a value. The parser takes any bare name for a type."""
        if node.type != "type_descriptor":
            return read(self.evaluate(node, scope))
        named = part(node, "type")
        if named.type in syntax.NAMES and not isinstance(found := self.resolve(named, scope), Type):
            return read(found)
        return self.described(node, scope)

    def described(self, node: Node, scope: Scope, declarator: Declarator | None = None) -> Type:
        """The type in a cast, an alias or a template's argument."""
        declarator = declarator or syntax.declarator(node.child_by_field_name("declarator"))
        if declarator.reference and not declarator.function:
            raise UnsupportedError("opgen knows a reference only where it is declared with &", node)
        return self.declared_type(part(node, "type"), declarator, scope)

    def declared_type(self, node: Node, declarator: Declarator, scope: Scope) -> Type:
        if declarator.extents and text(node) == "char" and not declarator.pointer:
            return STRING
        pointer = STRING if text(node) == "char" else Type("pointer")
        type_ = pointer if declarator.pointer else self.type(node, scope)
        for extent in declarator.extents:
            type_ = Type("array", (type_, read(self.evaluate(extent, scope))) if extent else (type_,))
        return type_

    def type(self, node: Node, scope: Scope) -> Type:
        match node.type:
            case "placeholder_type_specifier" if text(node) == "auto":
                return AUTO
            case "primitive_type" if text(node) in PRIMITIVES:
                return PRIMITIVES[text(node)]
            case "sized_type_specifier" if "double" not in text(node):
                words = text(node).split()
                bits = 64 if "long" in words else 16 if "short" in words else 8 if "char" in words else 32
                return Type(f"{'u' * ('unsigned' in words)}int{bits}")
            case "enum_specifier" | "struct_specifier" | "class_specifier":
                node = part(node, "name")
        if node.type not in (*syntax.NAMES, "template_type"):
            raise syntax.unsupported(node)
        found = self.resolve(node, scope)
        if isinstance(found, Unknown):
            raise found.error()
        if not isinstance(found, Type):
            raise UnsupportedError(f"'{text(node)}' is not a type", node)
        return found


def _checked(template: Type | Builtin, args: tuple[Any, ...], node: Node) -> tuple[Any, ...]:
    """The arguments of a standard template, which are known types, apart from an array's length."""
    if len(args) > _MOST_TEMPLATE_ARGUMENTS.get(template.name, len(args)):
        raise UnsupportedError(f"opgen cannot evaluate a {template.name} with its own order, hash or allocator", node)
    for arg in args[:1] if template.name == "array" else args:
        if not isinstance(arg, Type):
            raise arg.error() if isinstance(arg, Unknown) else syntax.unsupported(node)
    return args
