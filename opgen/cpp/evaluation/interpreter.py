"""The evaluator's last layer: declarations. It records each name, and evaluates it only when it is used."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from tree_sitter import Node

from opgen.cpp import syntax
from opgen.cpp.errors import UnsupportedError
from opgen.cpp.evaluation.calls import Calls
from opgen.cpp.evaluation.library import enum
from opgen.cpp.evaluation.operators import integer, number
from opgen.cpp.evaluation.scope import Class, Field, Function, Lazy, Overload, Scope
from opgen.cpp.evaluation.values import (
    Enumerator,
    Operand,
    Ref,
    Type,
    Unknown,
    Value,
)
from opgen.cpp.syntax import Declarator, part, parts, text


class Global(NamedTuple):
    name: str
    lazy: Lazy
    scope: Scope
    is_const: bool


class Interpreter(Calls):
    def __init__(self, undecided: Sequence[int] = ()) -> None:
        super().__init__(undecided)
        self.globals: list[Global] = []  # variables and aliases in namespaces, in order
        self.functions: list[Function] = []
        self._classes: dict[Scope, Class] = {}

    def declare(self, node: Node, scope: Scope, template: Node | None = None) -> None:
        name = node.child_by_field_name("name")
        match node.type:
            case "translation_unit" | "declaration_list" | "field_declaration_list" | "ERROR":
                for child in parts(node):
                    self.declare(child, scope)
            case "linkage_specification":
                self.declare(part(node, "body"), scope)
            case "namespace_definition":
                self.declare(part(node, "body"), _namespace(scope, text(name) if name else ""))
            case "template_declaration" if parts(node)[-1].type not in (*syntax.CLASSES, "alias_declaration"):
                self.declare(parts(node)[-1], scope, part(node, "parameters"))
            case "using_declaration":
                self._using(node, scope)
            case "namespace_alias_definition" if name:
                self._declare_lazily(scope, text(name), node, partial(self.resolve, parts(node)[-1], scope))
            case "alias_declaration" if name:
                self._declare_lazily(scope, text(name), node, partial(self.type_descriptor, part(node, "type"), scope))
            case "enum_specifier" if node.child_by_field_name("body"):
                self._enum(node, scope)
            case "class_specifier" | "struct_specifier" if name and node.child_by_field_name("body"):
                self._class(node, text(name), scope)
            case "function_definition" | "declaration" | "field_declaration" | "type_definition":
                if written := node.child_by_field_name("type"):
                    self.declare(written, scope)
                for child in node.children_by_field_name("declarator"):
                    self._declarator(node, child, scope, template)

    def _declare_lazily(self, scope: Scope, name: str, node: Node, evaluate: Callable[[], Operand]) -> Lazy:
        def evaluate_checked() -> Operand:
            self.require_complete(node)
            self.record_rows(node)
            try:
                return evaluate()
            except UnsupportedError as error:
                error.node = error.node or node
                raise

        lazy = scope.names[name] = Lazy(node, evaluate_checked)
        if scope not in self._classes:
            scope.visible_from.setdefault(name, node.start_byte)
        is_const = node.type != "declaration" or bool(syntax.specifiers(node) & {"const", "constexpr"})
        self.globals.append(Global(name, lazy, scope, is_const))
        return lazy

    def _using(self, node: Node, scope: Scope) -> None:
        if not parts(node) or node.has_error:
            return
        target = parts(node)[-1]
        name = text(target).rpartition("::")[2]
        if node.children[1].type == "namespace":
            if isinstance(found := self.resolve(target, scope), Scope):
                scope.using.append(found)
        elif scope not in self._classes and not isinstance(found := self.resolve(target, scope), Unknown):
            scope.names[name] = found

    def _enum(self, node: Node, scope: Scope) -> None:
        name = node.child_by_field_name("name")
        type_ = enum(text(name) if name else "enum", {})
        members = {text(item.child_by_field_name("name") or item): item for item in parts(part(node, "body"))}

        def evaluate_enum() -> Type:
            base = node.child_by_field_name("base")
            underlying = self.type(base, scope) if base else Type("int32")
            inner = Scope(scope)
            value = -1
            for member, item in members.items():
                initializer = item.child_by_field_name("value")
                value = integer(self.value(initializer, inner)) if initializer else value + 1
                converted = self.convert(number("int64", value), underlying)
                if not isinstance(converted, int) or converted != value:
                    raise UnsupportedError(f"opgen cannot tell the type of an enum that holds {value}", item)
                inner.names[member] = type_.members[member] = Enumerator(type_, member, converted)
            return type_

        lazy_enum = self._declare_lazily(scope, type_.name, node, evaluate_enum)

        def evaluate_member(member: str) -> Enumerator:
            self.force(lazy_enum)
            return type_.members[member]

        is_scoped = node.children[1].type in ("class", "struct")
        if not is_scoped:
            for member in members:
                self._declare_lazily(scope, member, node, partial(evaluate_member, member))

    def _class(self, node: Node, name: str, scope: Scope) -> None:
        cls = Class(node, Scope(scope, f"{scope.path}{name}::"), self.instantiate)
        self._classes[cls.members] = cls
        scope.names[name] = Type(name, (), cls)
        self.declare(part(node, "body"), cls.members)

    def _declarator(self, node: Node, child: Node, scope: Scope, template: Node | None) -> None:
        declarator = syntax.declarator(child)
        if declarator.name and declarator.name.type == "template_function":  # an explicit specialisation
            declarator = declarator._replace(name=part(declarator.name, "name"))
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
        cls = self._classes.get(scope)
        if node.type == "type_definition":
            self._declare_lazily(scope, name, node, partial(self.type_descriptor, node, scope, declarator))
        elif declarator.function and (node.type != "declaration" or cls or not self._is_variable(declarator, scope)):
            self._function(name, Overload(node, parts(part(declarator.function, "parameters")), scope, template))
        elif cls and not owners and "static" not in syntax.specifiers(node):
            cls.fields.append(Field(node, declarator))
        elif "extern" in syntax.specifiers(node) and not declarator.value:
            scope.visible_from.setdefault(name, node.start_byte)
        elif cls and owners and name in scope.names and not (declarator.value or declarator.function):
            return  # `const int A::N;` only provides storage for a static member that has its value in the class
        else:
            self._declare_lazily(scope, name, node, partial(self._global, node, declarator, scope))

    def _global(self, node: Node, declarator: Declarator, scope: Scope) -> Ref:
        is_defined_elsewhere = node.type == "field_declaration" and not declarator.value
        if is_defined_elsewhere:
            raise Unknown(text(declarator.name or node), node).error()
        return self.variable(node, declarator, scope, zeroed=True)

    def _is_variable(self, declarator: Declarator, scope: Scope) -> bool:
        """Whether what looks like a prototype starts with a value, as in `vector<T> v(n, x);`."""
        assert declarator.function
        parameters = parts(part(declarator.function, "parameters"))
        first = parameters[0].child_by_field_name("type") if parameters else None
        if first is None or first.type not in syntax.NAMES:
            return False
        try:
            return not isinstance(self.resolve(first, scope), Type | Unknown)
        except UnsupportedError:
            return False

    def _function(self, name: str, overload: Overload) -> None:
        scope = overload.scope
        cls = self._classes.get(scope)
        if cls and scope.path.split("::")[-2] == name:
            cls.constructors.append(overload)
            return
        function = scope.names.get(name)
        if not isinstance(function, Function):
            function = scope.names[name] = Function(scope.path + name)
            self.functions.append(function)
            if not cls:
                scope.visible_from[name] = overload.node.start_byte
        function.overloads.append(overload)


def _namespace(scope: Scope, path: str) -> Scope:
    """Open a namespace. The contents of an unnamed one are treated as part of the enclosing namespace."""
    for name in filter(None, map(str.strip, path.split("::"))):
        inner = scope.names.get(name)
        if not isinstance(inner, Scope):
            inner = scope.names[name] = Scope(scope, f"{scope.path}{name}::")
        scope = inner
    return scope


def constant(expression: str, scope: Scope | None = None) -> Value:
    """The value of an expression that names nothing but what is in `scope`."""
    tree = syntax.parse(f"auto _ = {expression};")
    interpreter = Interpreter()
    interpreter.require_complete(tree)
    return interpreter.value(part(part(tree.children[0], "declarator"), "value"), scope or Scope())
