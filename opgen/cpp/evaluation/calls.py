"""The evaluator's fourth layer: calls of functions and constructors."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from tree_sitter import Node

from opgen.base import limits
from opgen.cpp import syntax
from opgen.cpp.errors import LimitError, UnknownNameError, UnsupportedError
from opgen.cpp.evaluation import stdlib
from opgen.cpp.evaluation.scope import Builtin, Class, Function, Instance, Method, Overload, Scope
from opgen.cpp.evaluation.statements import Statements
from opgen.cpp.evaluation.values import (
    AUTO,
    POINTER,
    Braces,
    Native,
    Operand,
    Type,
    Unknown,
    Value,
    mismatch,
    peek,
    read,
    type_of,
)
from opgen.cpp.syntax import part, parts, text


class _Candidate(NamedTuple):
    """An overload that accepts the arguments of a call."""

    overload: Overload
    scope: Scope  # holds its parameters
    exact_matches: int  # how many arguments need no conversion


class Calls(Statements):
    def __init__(self, undecided: Sequence[int] = ()) -> None:
        super().__init__()
        self.undecided = undecided
        self.depth = 0

    def require_complete(self, node: Node) -> None:
        """Refuse code that is about to be evaluated, unless all of it is there and parsed."""
        if node.has_error:
            raise UnsupportedError("opgen cannot parse this", syntax.first_error(node))
        if any(node.start_point.row <= row < node.end_point.row for row in self.undecided):
            raise UnknownNameError("part of this depends on a build flag, or on a header that was not found", node)

    def invoke(self, callee: Value, args: Sequence[Operand]) -> Operand:
        if isinstance(callee, Method):
            values = [read(argument) for argument in args]
            if isinstance(callee.owner, Native):
                assert self.site
                return callee.owner.call(callee.name, values, self.site)
            return stdlib.call_method(self, callee.owner, callee.name, values)
        if isinstance(callee, Builtin):
            return stdlib.call_function(self, self.invoke, callee, args)
        if not isinstance(callee, Function):
            raise mismatch(callee, "a function")
        overload, scope, _ = self._choose_overload(callee, args)
        with self._inside_call(overload):
            jump = self.execute(part(overload.node, "body"), scope)
        return self._return_value(overload, jump.value, scope) if jump else None

    @contextmanager
    def _inside_call(self, overload: Overload) -> Iterator[None]:
        self.require_complete(overload.node)
        if "virtual" in syntax.specifiers(overload.node):
            raise UnsupportedError("opgen cannot evaluate a virtual call")
        if self.depth >= limits.CPP_CALL_DEPTH:
            raise LimitError(f"calls are nested more than the limit of {limits.CPP_CALL_DEPTH} deep")
        self.depth += 1
        try:
            yield
        finally:
            self.depth -= 1

    def _return_value(self, overload: Overload, value: Operand, scope: Scope) -> Operand:
        declarator = syntax.declarator(overload.node.child_by_field_name("declarator"))
        type_node = overload.node.child_by_field_name("type")
        if trailing := syntax.child_of_type(declarator.function, "trailing_return_type"):
            descriptor = parts(trailing)[-1]
            type_node = part(descriptor, "type")
            declarator = syntax.declarator(descriptor.child_by_field_name("declarator"))
        type_ = self.declared_type(type_node, declarator, scope) if type_node else AUTO
        if type_.name == "void":
            return None
        self.site = overload.node
        result = self.bind(type_, value, reference=declarator.reference)
        return result if declarator.reference else result.get()

    def _choose_overload(self, function: Function, args: Sequence[Operand]) -> _Candidate:
        defined = [overload for overload in function.overloads if overload.body]
        if not defined:
            raise UnknownNameError(f"opgen cannot see the body of '{function.name}'")
        if any(overload.template and not parts(overload.template) for overload in defined):
            raise UnsupportedError(f"opgen cannot tell whether this calls a specialisation of '{function.name}'")
        candidates: list[_Candidate] = []
        for overload in defined:
            try:
                candidates.append(self._bind_arguments(function, overload, args))
            except UnsupportedError as error:
                if len(defined) == 1 or isinstance(error, LimitError | UnknownNameError):
                    raise
        most_matches = max((candidate.exact_matches for candidate in candidates), default=0)
        best = [candidate for candidate in candidates if candidate.exact_matches == most_matches]
        if len(best) != 1:
            raise UnsupportedError(f"opgen cannot tell which '{function.name}' this calls")
        return best[0]

    def _bind_arguments(self, function: Function, overload: Overload, args: Sequence[Operand]) -> _Candidate:
        parameters = [node for node in overload.parameters if text(node) != "void"]
        if len(args) > len(parameters):
            raise UnsupportedError(f"'{function.name}' does not take {len(args)} arguments")
        scope = Scope(function.this or overload.scope)
        if overload.template:
            self._bind_template(function, overload.template, parameters, args, scope)
        exact_matches = 0
        for index, parameter in enumerate(parameters):
            declarator = syntax.declarator(parameter.child_by_field_name("declarator"))
            value = args[index] if index < len(args) else self._default_argument(function, overload, index, scope)
            type_ = self.declared_type(part(parameter, "type"), declarator, scope)
            if declarator.function or (declarator.extents and not declarator.reference):
                type_ = POINTER
            if type_ == type_of(peek(value)):
                exact_matches += 1
            ref = self.bind(type_, value, reference=declarator.reference)
            if declarator.name:
                scope.names[text(declarator.name)] = ref
        return _Candidate(overload, scope, exact_matches)

    def _default_argument(self, function: Function, overload: Overload, index: int, scope: Scope) -> Operand:
        """A default is written either in the definition or in a prototype."""
        prototypes = [other for other in function.overloads if not other.body]
        for declaration in (overload, *prototypes):
            if len(declaration.parameters) != len(overload.parameters):
                continue
            if default := declaration.parameters[index].child_by_field_name("default_value"):
                return self.evaluate(default, scope)
        raise UnsupportedError(f"'{function.name}' takes more than {index} arguments")

    def _bind_template(
        self, function: Function, template: Node, parameters: list[Node], args: Sequence[Operand], scope: Scope
    ) -> None:
        deduced: dict[str, Value] = {}
        for parameter, argument in zip(parameters, args, strict=False):
            _deduce(part(parameter, "type"), type_of(read(argument)), deduced)
        for index, node in enumerate(parts(template)):
            name = _template_parameter_name(node)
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

    def instantiate(self, type_: Type, cls: Class, args: Sequence[Operand], *, braced: bool) -> Instance:
        self.require_complete(cls.node)
        if implicit := next(_implicitly_called(cls.node), None):
            raise UnsupportedError("opgen cannot evaluate destructors or overloaded operators", implicit)
        instance = Instance(type_, cls)
        if any(overload.body for overload in cls.constructors):
            self._run_constructor(instance, args)
        elif args and (not braced or len(args) > len(cls.fields) or self._base_type(cls)):
            raise UnsupportedError(f"opgen finds no constructor of {type_} for these arguments")
        else:
            self._initialise_aggregate(instance, args, zeroed=braced)
        return instance

    def _base_type(self, cls: Class) -> Type | None:
        clause = syntax.child_of_type(cls.node, "base_class_clause")
        bases = [child for child in parts(clause) if child.type != "access_specifier"]
        if len(bases) > 1:
            raise UnsupportedError("opgen cannot evaluate a class with several bases", bases[1])
        return self.type(bases[0], cls.members) if bases else None

    def _initialise_aggregate(self, instance: Instance, args: Sequence[Operand], *, zeroed: bool) -> None:
        """Initialise an object of a class without constructors. The arguments go to its first fields."""
        if base := self._base_type(instance.cls):
            instance.base = self.construct(base, [])
        for index, (node, declarator) in enumerate(instance.cls.fields):
            if index < len(args):
                type_ = self.declared_type(part(node, "type"), declarator, instance)
                ref = self.bind(type_, args[index], reference=declarator.reference)
            else:
                ref = self.variable(node, declarator, instance, zeroed=zeroed)
            instance.names[text(declarator.name or node)] = ref

    def _run_constructor(self, instance: Instance, args: Sequence[Operand]) -> None:
        constructor = Function(instance.type.name, instance.cls.constructors, instance)
        overload, scope, _ = self._choose_overload(constructor, args)
        with self._inside_call(overload):
            self._initialise_members(instance, _member_initialisers(overload.node), scope)
            self.execute(part(overload.node, "body"), scope)

    def _initialise_members(self, instance: Instance, initialisers: dict[str, Node], scope: Scope) -> None:
        """Initialise the base, then the fields in the order of their declarations."""
        if base := self._base_type(instance.cls):
            instance.base = self.construct(base, self._arguments(initialisers.pop(base.name, None), scope))
        for node, declarator in instance.cls.fields:
            name = text(declarator.name or node)
            if name not in initialisers:
                instance.names[name] = self.variable(node, declarator, instance)
                continue
            type_ = self.declared_type(part(node, "type"), declarator, instance)
            args = self._arguments(initialisers.pop(name), scope)
            value = args[0] if declarator.reference and args else self.construct(type_, args)
            instance.names[name] = self.bind(type_, value, reference=declarator.reference)
        if initialisers:
            name, node = next(iter(initialisers.items()))
            raise Unknown(name, node).error()

    def _arguments(self, initialiser: Node | None, scope: Scope) -> list[Operand]:
        values = [self.evaluate(child, scope) for child in parts(initialiser)]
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


def _template_parameter_name(parameter: Node) -> str:
    name = parameter.child_by_field_name("name") or parameter.child_by_field_name("declarator")
    if name:
        return text(name)
    return text(parts(parameter)[0]) if parts(parameter) else ""


def _implicitly_called(cls: Node) -> Iterator[Node]:
    """The members of a class that do something without a call that names them."""
    for member in parts(part(cls, "body")):
        name = syntax.declarator(member.child_by_field_name("declarator")).name
        does_something = member.type != "function_definition" or parts(member.child_by_field_name("body"))
        if name and name.type in ("destructor_name", "operator_name") and does_something:
            yield member


def _deduce(type_node: Node, actual: Value, deduced: dict[str, Value]) -> None:
    """Match a parameter's type, such as `std::array<T, N>`, with an argument's."""
    last = syntax.last_segment(type_node.child_by_field_name("type") or type_node)
    if last.type == "template_type" and isinstance(actual, Type):
        for argument, inner in zip(parts(part(last, "arguments")), actual.args, strict=False):
            _deduce(argument, inner, deduced)
    else:
        deduced.setdefault(text(last), actual)
