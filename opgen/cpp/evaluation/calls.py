"""The evaluator's sixth layer: calls of functions and constructors."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from tree_sitter import Node

from opgen.base import limits
from opgen.cpp import syntax
from opgen.cpp.errors import LimitError, UnknownNameError, UnsupportedError
from opgen.cpp.evaluation import containers, stdlib
from opgen.cpp.evaluation.overloads import Overloads, as_deduced, default_argument
from opgen.cpp.evaluation.scope import Builtin, Class, Function, Instance, Method, Overload, Scope
from opgen.cpp.evaluation.values import (
    BitProxy,
    Braces,
    Native,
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


class Calls(Overloads):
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
            return containers.call_method(self, callee.owner, callee.name, values)
        if isinstance(callee, Builtin):
            self.require_no_own_overload(callee, args)
            return stdlib.call_function(self, self.invoke, callee, args)
        if not isinstance(callee, Function):
            raise mismatch(callee, "a function")
        if callee.wrappers:
            return self._call_wrapped(callee, args)
        declarations = self.choose(callee, args)
        overload, scope = self._bind_arguments(callee, declarations, args)
        with self._inside_call(overload):
            jump = self.execute(part(overload.node, "body"), scope)
        return self._return_value(overload, jump.value, scope) if jump else None

    def _call_wrapped(self, function: Function, args: Sequence[Operand]) -> Operand:
        """A `std::function` converts the arguments and the result to the types of its own signature."""
        *inner, signature = function.wrappers
        if len(args) != len(signature.parameters):
            raise UnsupportedError(f"this std::function does not take {len(args)} arguments")
        converted = [
            self._pass(node, argument, signature.scope)
            for node, argument in zip(signature.parameters, args, strict=True)
        ]
        result = self.invoke(replace(function, wrappers=tuple(inner)), converted)
        return self._return_value(signature, result, signature.scope)

    @contextmanager
    def _inside_call(self, overload: Overload) -> Iterator[None]:
        self.require_complete(overload.node)
        self.depend_on(overload.node)
        if self.depth >= limits.CPP_CALL_DEPTH:
            raise LimitError(f"calls are nested more than the limit of {limits.CPP_CALL_DEPTH} deep")
        self.depth += 1
        try:
            yield
        finally:
            self.depth -= 1

    def _return_value(self, overload: Overload, value: Operand, scope: Scope) -> Operand:
        type_, declarator = self.return_type(overload, scope)
        if type_.name == "void":
            return None
        self.site = overload.node
        result = self.bind(type_, value, reference=declarator.reference)
        return result if declarator.reference or isinstance(result, BitProxy) else result.get()

    def _bind_arguments(
        self, function: Function, declarations: list[Overload], args: Sequence[Operand]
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
        self.bind_template(function, overload, args, scope)
        for index, parameter in enumerate(overload.parameters):
            if index < len(args):
                value = args[index]
            elif default := default_argument(declarations, index):
                value = self.evaluate(default, scope)
            else:
                raise UnsupportedError(f"'{function.name}' takes more than {index} arguments")
            ref = self._pass(parameter, value, scope)
            if text(part(parameter, "type")) == "auto":
                scope.instantiation += (as_deduced(operand_type(ref), parameter),)
            if name := syntax.declarator(parameter.child_by_field_name("declarator")).name:
                scope.add(text(name), ref, name.start_byte)
        return overload, scope

    def _pass(self, parameter: Node, argument: Operand, scope: Scope) -> Ref:
        declarator = syntax.declarator(parameter.child_by_field_name("declarator"))
        return self.bind(self.parameter_type(parameter, scope), argument, reference=declarator.reference)

    def instantiate(self, type_: Type, cls: Class, args: Sequence[Operand], *, braced: bool) -> Instance:
        self.require_complete(cls.node)
        _require_plain(cls)
        _require_single_overrides(cls.members)
        instance = Instance(type_, cls)
        constructor = Function(type_.name, cls.constructors, instance)
        declarations = self._choose_constructor(constructor, args, braced=braced)
        if not all(declaration.is_defaulted for declaration in declarations):
            overload, scope = self._bind_arguments(constructor, declarations, args)
            with self._inside_call(overload):
                self._initialise_members(instance, _member_initialisers(overload.node), scope)
                self.execute(part(overload.node, "body"), scope)
        elif args and (not braced or len(args) > len(cls.fields) or self.base_type(cls)):
            raise UnsupportedError(f"opgen cannot find a constructor of {type_} for these arguments")
        else:
            self._initialise_aggregate(instance, args, zeroed=braced)
        return instance

    def _choose_constructor(self, constructor: Function, args: Sequence[Operand], *, braced: bool) -> list[Overload]:
        """The declarations of the constructor to call. There are none for an aggregate."""
        if all(overload.is_defaulted for overload in constructor.overloads):
            return []
        parameters = [node for overload in constructor.overloads for node in overload.parameters[:1]]
        takes_list = any("initializer_list" in text(node) for node in parameters)
        if braced and takes_list and args and not isinstance(args[0], Braces):
            raise UnsupportedError("opgen cannot determine whether these braces call the initializer_list constructor")
        return self.choose(constructor, args)

    def base_type(self, cls: Class) -> Type | None:
        clause = syntax.child_of_type(cls.node, "base_class_clause")
        bases = [child for child in parts(clause) if child.type != "access_specifier"]
        if len(bases) > 1:
            raise UnsupportedError("opgen cannot evaluate a class with several bases", bases[1])
        return self.type(bases[0], cls.members) if bases else None

    def _initialise_aggregate(self, instance: Instance, args: Sequence[Operand], *, zeroed: bool) -> None:
        """Initialise an object of a class without constructors. The arguments go to its first fields."""
        if base := self.base_type(instance.cls):
            instance.base = self.construct(base, [])
        for index, (node, declarator) in enumerate(instance.cls.fields):
            if index < len(args):
                type_ = self.declared_type(part(node, "type"), declarator, instance)
                ref = self.bind(type_, args[index], reference=declarator.reference)
            else:
                ref = self.variable(node, declarator, instance, zeroed=zeroed)
            instance.names[text(declarator.name or node)] = ref

    def _initialise_members(self, instance: Instance, initialisers: dict[str, Node], scope: Scope) -> None:
        """Initialise the base, then the fields in the order of their declarations."""
        if base := self.base_type(instance.cls):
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


def _require_plain(cls: Class) -> None:
    """Refuse a class with members that do something without a call that names them."""
    for member in parts(part(cls.node, "body")):
        if member.type == "template_declaration":
            member = parts(member)[-1]
        if syntax.child_of_type(member, "bitfield_clause"):
            raise UnsupportedError("opgen cannot evaluate a bit-field", member)
        name = syntax.declarator(member.child_by_field_name("declarator")).name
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
