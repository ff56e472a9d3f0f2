"""The evaluator's fourth layer: calls of functions and constructors."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from tree_sitter import Node

from opgen.base import limits
from opgen.cpp import syntax
from opgen.cpp.errors import LimitError, UnknownNameError, UnsupportedError
from opgen.cpp.evaluation import stdlib
from opgen.cpp.evaluation.scope import Builtin, Class, Function, Instance, Method, Overload, Scope
from opgen.cpp.evaluation.statements import Statements
from opgen.cpp.evaluation.values import AUTO, Braces, Native, Ref, Type, Unknown, mismatch, read, type_of
from opgen.cpp.syntax import part, parts, text


class Calls(Statements):
    def __init__(self, undecided: Sequence[int] = ()) -> None:
        super().__init__()
        self.undecided = undecided
        self.depth = 0

    def admit(self, node: Node) -> None:
        """Refuse code that is about to be evaluated, unless all of it is there and parsed."""
        if node.has_error:
            raise UnsupportedError("opgen cannot parse this", syntax.first_error(node))
        if any(node.start_point.row <= row < node.end_point.row for row in self.undecided):
            raise UnknownNameError("part of this depends on a build flag, or on a header that was not found", node)

    def invoke(self, callee: Any, args: list[Any]) -> Any:
        callee = read(callee)
        if isinstance(callee, Method) and isinstance(callee.owner, Native):
            assert self.site
            return callee.owner.call(callee.name, [read(argument) for argument in args], self.site)
        if isinstance(callee, Method):
            return stdlib.call_method(self, callee.owner, callee.name, args)
        if isinstance(callee, Builtin):
            return stdlib.call_function(self, self.invoke, callee.name, callee.template_args, args)
        if not isinstance(callee, Function):
            raise mismatch(callee, "a function")
        overload, scope = self._choose(callee, args)
        with self._inside_call(overload):
            jump = self.execute(part(overload.node, "body"), scope)
        return self._returned(overload, jump.value, scope) if jump else None

    @contextmanager
    def _inside_call(self, overload: Overload) -> Iterator[None]:
        self.admit(overload.node)
        if "virtual" in syntax.specifiers(overload.node):
            raise UnsupportedError("opgen cannot evaluate a virtual call")
        if self.depth >= limits.CPP_CALL_DEPTH:
            raise LimitError(f"calls are nested more than the limit of {limits.CPP_CALL_DEPTH} deep")
        self.depth += 1
        try:
            yield
        finally:
            self.depth -= 1

    def _returned(self, overload: Overload, value: Any, scope: Scope) -> Any:
        declarator = syntax.declarator(overload.node.child_by_field_name("declarator"))
        written = overload.node.child_by_field_name("type")
        trailing = [child for child in parts(declarator.function) if child.type == "trailing_return_type"]
        if trailing:
            descriptor = parts(trailing[0])[-1]
            written = part(descriptor, "type")
            declarator = syntax.declarator(descriptor.child_by_field_name("declarator"))
        type_ = self.declared_type(written, declarator, scope) if written else AUTO
        if type_.name == "void":
            return None
        self.site = overload.node
        result = self.bind(type_, value, reference=declarator.reference)
        return result if declarator.reference else result.get()

    def _choose(self, function: Function, args: list[Any]) -> tuple[Overload, Scope]:
        """The overload that the arguments fit best, and a scope that holds them."""
        defined = [overload for overload in function.overloads if overload.body]
        if any(overload.template and not parts(overload.template) for overload in defined):
            raise UnsupportedError(f"opgen cannot tell whether this calls a specialisation of '{function.name}'")
        fitting: dict[int, list[tuple[Overload, Scope]]] = {}
        for overload in defined:
            try:
                scope, exact = self._bind_arguments(function, overload, args)
                fitting.setdefault(exact, []).append((overload, scope))
            except UnsupportedError as error:
                if len(defined) == 1 or isinstance(error, LimitError | UnknownNameError):
                    raise
        if not defined:
            raise UnknownNameError(f"opgen cannot see the body of '{function.name}'")
        best = fitting[max(fitting)] if fitting else []
        if len(best) != 1:
            raise UnsupportedError(f"opgen cannot tell which '{function.name}' this calls")
        return best[0]

    def _bind_arguments(self, function: Function, overload: Overload, args: list[Any]) -> tuple[Scope, int]:
        """Also says how many of the arguments have their parameter's very type."""
        parameters = [node for node in overload.parameters if text(node) != "void"]
        if len(args) > len(parameters):
            raise UnsupportedError(f"'{function.name}' does not take {len(args)} arguments")
        scope = Scope(function.this or overload.scope)
        if overload.template:
            self._bind_template(function, overload.template, parameters, args, scope)
        exact = 0
        for index, parameter in enumerate(parameters):
            declarator = syntax.declarator(parameter.child_by_field_name("declarator"))
            value = args[index] if index < len(args) else self._default(function, overload, index, scope)
            type_ = self.declared_type(part(parameter, "type"), declarator, scope)
            if declarator.function or (declarator.extents and not declarator.reference):
                type_ = Type("pointer")
            exact += type_ == type_of(value.peek() if isinstance(value, Ref) else value)
            ref = self.bind(type_, value, reference=declarator.reference)
            if declarator.name:
                scope.names[text(declarator.name)] = ref
        return scope, exact

    def _default(self, function: Function, overload: Overload, index: int, scope: Scope) -> Any:
        for other in (overload, *(other for other in function.overloads if not other.body)):
            if len(other.parameters) == len(overload.parameters) and (
                default := other.parameters[index].child_by_field_name("default_value")
            ):
                return self.evaluate(default, scope)
        raise UnsupportedError(f"'{function.name}' takes more than {index} arguments")

    def _bind_template(
        self, function: Function, template: Node, parameters: list[Node], args: list[Any], scope: Scope
    ) -> None:
        deduced: dict[str, Any] = {}
        for parameter, argument in zip(parameters, args, strict=False):
            _deduce(part(parameter, "type"), type_of(read(argument)), deduced)
        for index, node in enumerate(parts(template)):
            named = node.child_by_field_name("name") or node.child_by_field_name("declarator") or parts(node)[:1]
            name = "".join(map(text, named if isinstance(named, list) else [named]))
            if "variadic" in node.type:
                raise syntax.unsupported(node)
            if index < len(function.template_args):
                scope.names[name] = function.template_args[index]
            elif name in deduced:
                scope.names[name] = deduced[name]
            elif default := node.child_by_field_name("default_type"):
                scope.names[name] = self.type(default, scope)
            else:
                scope.names[name] = self.value(part(node, "default_value"), scope)

    def instantiate(self, type_: Type, args: list[Any], *, braced: bool) -> Instance:
        cls: Class = type_.declared
        self.admit(cls.node)
        if implicit := next(_implicitly_called(cls.node), None):
            raise UnsupportedError("opgen does not follow destructors or overloaded operators", implicit)
        instance = Instance(type_, cls.members)
        if not any(overload.body for overload in cls.constructors):
            if len(args) > len(cls.fields) * braced or (args and self._base(cls)):
                raise UnsupportedError(f"opgen finds no constructor of {type_} for these arguments")
            given = {text(d.name): [arg] for (_, d), arg in zip(cls.fields, args, strict=False) if d.name}
            self._initialise(instance, cls, given, zeroed=braced)
            return instance
        overload, scope = self._choose(Function(type_.name, cls.constructors, instance), args)
        with self._inside_call(overload):
            lists = (child for child in parts(overload.node) if child.type == "field_initializer_list")
            initialisers = {
                text(parts(item)[-2]).rpartition("::")[2]: parts(item)[-1] for item in parts(next(lists, None))
            }
            self._initialise(instance, cls, initialisers, scope=scope)
            self.execute(part(overload.node, "body"), scope)
        return instance

    def _base(self, cls: Class) -> Type | None:
        clause = next((child for child in parts(cls.node) if child.type == "base_class_clause"), None)
        bases = [child for child in parts(clause) if child.type != "access_specifier"]
        if len(bases) > 1:
            raise UnsupportedError("opgen cannot evaluate a class with several bases", bases[1])
        return self.type(bases[0], cls.members) if bases else None

    def _initialise(
        self, instance: Instance, cls: Class, given: dict[str, Any], *, scope: Scope | None = None, zeroed: bool = False
    ) -> None:
        """The base, then the fields in order. `given` holds arguments, or initialisers to evaluate in `scope`."""

        def arguments(name: str) -> list[Any]:
            written = given.pop(name, [])
            if isinstance(written, list):
                return written
            assert scope
            values = [self.evaluate(child, scope) for child in parts(written)]
            return values if written.type == "argument_list" else [Braces(values)]

        if base := self._base(cls):
            instance.base = self.construct(base, arguments(base.name))
        for node, declarator in cls.fields:
            name = text(declarator.name or node)
            if name not in given:
                instance.names[name] = self.variable(node, declarator, instance, zeroed=zeroed)
                continue
            type_, args = self.declared_type(part(node, "type"), declarator, instance), arguments(name)
            is_copied = declarator.reference or (len(args) == 1 and scope is None)
            value = args[0] if is_copied and args else self.construct(type_, args)
            instance.names[name] = self.bind(type_, value, reference=declarator.reference)
        if given:
            name, node = next(iter(given.items()))
            raise Unknown(name, node).error()


def _implicitly_called(cls: Node) -> Iterator[Node]:
    """The members of a class that do something without a call that names them."""
    for member in parts(part(cls, "body")):
        name = syntax.declarator(member.child_by_field_name("declarator")).name
        does_something = member.type != "function_definition" or parts(member.child_by_field_name("body"))
        if name and name.type in ("destructor_name", "operator_name") and does_something:
            yield member


def _deduce(written: Node, actual: Any, deduced: dict[str, Any]) -> None:
    """Match a parameter's type, such as `std::array<T, N>`, with an argument's."""
    *_, last = syntax.segments(written.child_by_field_name("type") or written)
    if last and last.type == "template_type" and isinstance(actual, Type):
        for argument, inner in zip(parts(part(last, "arguments")), actual.args, strict=False):
            _deduce(argument, inner, deduced)
    elif last:
        deduced.setdefault(text(last), actual)
