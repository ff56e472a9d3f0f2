"""The evaluator's last layer: declarations. It records each name, and evaluates it only when it is used."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from tree_sitter import Node

from opgen.cpp import syntax
from opgen.cpp.errors import UnsupportedError
from opgen.cpp.evaluation.calls import Calls
from opgen.cpp.evaluation.library import enum
from opgen.cpp.evaluation.names import parameters_of
from opgen.cpp.evaluation.operators import integer, number
from opgen.cpp.evaluation.scope import Builtin, Class, Field, Function, Lazy, Overload, Scope
from opgen.cpp.evaluation.values import Enumerator, Operand, Ref, Type, Unknown, Value
from opgen.cpp.syntax import Declarator, part, parts, text

_MUTABLE_POINTER = re.compile(r"\*(?!\s*const\b)")


class Global(NamedTuple):
    name: str
    lazy: Lazy
    scope: Scope

    @property
    def is_variable(self) -> bool:
        return self.lazy.node.type in ("declaration", "field_declaration")

    @property
    def is_const(self) -> bool:
        """In `const char* p`, the variable itself can still change."""
        specifiers = syntax.specifiers(self.lazy.node)
        if not self.is_variable or "constexpr" in specifiers:
            return True
        return "const" in specifiers and not _MUTABLE_POINTER.search(text(self.lazy.node).partition("=")[0])


class Interpreter(Calls):
    def __init__(self, undecided: Sequence[int] = ()) -> None:
        super().__init__(undecided)
        self.globals: list[Global] = []  # variables and aliases in namespaces, in order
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
                inner = _namespace(scope, text(name) if name else "", node.start_byte)
                if node.children[0].type == "inline" and name:
                    scope.using.setdefault(inner, node.start_byte)
                self.declare(part(node, "body"), inner)
            case "template_declaration" if parts(node)[-1].type not in (*syntax.CLASSES, "alias_declaration"):
                self.declare(parts(node)[-1], scope, part(node, "parameters"))
            case "using_declaration":
                self._using(node, scope)
            case "namespace_alias_definition" if name:
                self._declare_lazily(scope, text(name), node, partial(self.resolve, parts(node)[-1], scope))
            case "alias_declaration" if name:
                self._declare_lazily(scope, text(name), node, partial(self.aliased_type, part(node, "type"), scope))
            case "enum_specifier" if node.child_by_field_name("body"):
                self._enum(node, scope)
            case "class_specifier" | "struct_specifier" if name and node.child_by_field_name("body"):
                self._class(node, text(name), scope)
            case "class_specifier" | "struct_specifier" if name:
                scope.announce(text(name), node.start_byte)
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

        lazy = Lazy(node, evaluate_checked)
        scope.add(name, lazy, node.start_byte)
        self.globals.append(Global(name, lazy, scope))
        return lazy

    def _using(self, node: Node, scope: Scope) -> None:
        if not parts(node) or node.has_error:
            return
        target = parts(node)[-1]
        name = text(target).rpartition("::")[2]
        if node.children[1].type == "namespace":
            if isinstance(found := self.resolve(target, scope), Scope):
                scope.using.setdefault(found, node.start_byte)
        elif scope.is_class:
            if _has_member_function(node.parent, name):  # it overloads the base's
                self._function(name, Overload(node, [], scope))
        elif isinstance(found := self._look_up(target, scope), Function):
            for overload in list(found.overloads):
                self._add_overload(name, overload, scope, node.start_byte)
        elif isinstance(found, Builtin | Unknown):
            scope.from_std.add(name)
            if isinstance(found, Builtin) and name not in scope.names:
                scope.add(name, found, node.start_byte)
        else:
            scope.add(name, found, node.start_byte)

    def _look_up(self, name: Node, scope: Scope) -> Operand:
        """Like `resolve`, but a variable is not evaluated yet."""
        *qualifiers, last = (segment.strip() for segment in text(name).split("::"))
        outer: Operand = scope.find(qualifiers[0], name.start_byte) if qualifiers and qualifiers[0] else scope.root()
        for qualifier in qualifiers[1:]:
            outer = outer.own(qualifier, name.start_byte) if isinstance(outer, Scope) else None
        found = outer.own(last, name.start_byte) if isinstance(outer, Scope) else None
        return found if isinstance(found, Lazy) else self.resolve(name, scope)

    def _enum(self, node: Node, scope: Scope) -> None:
        name = node.child_by_field_name("name")
        type_ = enum(text(name) if name else "enum", {}, self._enclosing_namespace(scope))
        members = {text(item.child_by_field_name("name") or item): item for item in parts(part(node, "body"))}

        def evaluate_enum() -> Type:
            base = node.child_by_field_name("base")
            underlying = self.type(base, scope) if base else Type("int32")
            inner = Scope(scope)
            value = -1
            for member, item in members.items():
                initializer = item.child_by_field_name("value")
                written = self.value(initializer, inner) if initializer else None
                value = value + 1 if written is None else integer(written)
                converted = self.convert(number("int64", value), underlying)
                if not isinstance(converted, int) or converted != value:
                    raise UnsupportedError(f"opgen cannot determine the type of an enum with the value {value}", item)
                inner.names[member] = type_.members[member] = Enumerator(type_, member, converted)
                if isinstance(written, int) and not base:
                    inner.names[member] = written  # up to the closing brace, it has the type of its value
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
        members = Scope(scope, f"{scope.path}{name}::")
        members.is_class = True
        cls = self._classes[members] = Class(
            node, members, self.instantiate, namespace=self._enclosing_namespace(scope)
        )
        with suppress(UnsupportedError):  # this is reported if the class is used
            if (base := self.base_type(cls)) and isinstance(base.declared, Class):
                members.inherited = base.declared.members
        scope.add(name, Type(name, (), cls), node.start_byte)
        self.declare(part(node, "body"), members)

    def _enclosing_namespace(self, scope: Scope) -> str:
        return next((outer.path for outer in scope.outwards() if outer.path and not outer.is_class), "")

    def _declarator(self, node: Node, child: Node, scope: Scope, template: Node | None) -> None:
        declarator = syntax.declarator(child)
        if declarator.name and declarator.name.type == "template_function":  # an explicit specialisation
            declarator = declarator._replace(name=part(declarator.name, "name"))
        last = syntax.last_segment(declarator.name or child)
        if last.type == "operator_name" and not scope.is_class:
            operator = Overload(node, parameters_of(declarator.function), scope, template)
            self.operators.setdefault(text(last).removeprefix("operator").strip(), []).append(operator)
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
            self._declare_lazily(scope, name, node, partial(self.aliased_type, node, scope, declarator))
        elif declarator.function and (node.type != "declaration" or cls or not self._is_variable(declarator, scope)):
            self._function(name, Overload(node, parameters_of(declarator.function), scope, template))
        elif cls and not owners and "static" not in syntax.specifiers(node):
            cls.fields.append(Field(node, declarator))
        elif "extern" in syntax.specifiers(node) and not declarator.value:
            scope.announce(name, node.start_byte)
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
        self._add_overload(name, overload, scope, overload.node.start_byte)

    def _add_overload(self, name: str, overload: Overload, scope: Scope, at: int) -> None:
        function = scope.names.get(name)
        if not isinstance(function, Function):
            function = Function(overload.scope.path + name)
            scope.add(name, function, at)
            if overload.scope is scope and not scope.is_class:
                self.functions.setdefault(name, []).append(function)
        if overload.scope is scope or overload not in function.overloads:
            function.overloads.append(overload)


def _has_member_function(body: Node | None, name: str) -> bool:
    declarators = (syntax.declarator(member.child_by_field_name("declarator")) for member in parts(body))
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


def constant(expression: str, scope: Scope | None = None) -> Value:
    """The value of an expression that names nothing but what is in `scope`."""
    tree = syntax.parse(f"auto _ = {expression};")
    interpreter = Interpreter()
    interpreter.require_complete(tree)
    return interpreter.value(part(part(tree.children[0], "declarator"), "value"), scope or Scope())
