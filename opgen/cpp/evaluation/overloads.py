"""Which function a call means. It chooses only when every other one is ruled out."""

from collections.abc import Sequence
from typing import NamedTuple

from tree_sitter import Node

from opgen.cpp import syntax
from opgen.cpp.errors import LimitError, UnsupportedError
from opgen.cpp.evaluation import conversion, expressions, names
from opgen.cpp.evaluation.interpreter import Interpreter
from opgen.cpp.evaluation.ranking import EXACT_FIT, NO_FIT, UNKNOWN_FIT, Fit, ParameterType, Passing, Rank, fit
from opgen.cpp.evaluation.scope import Builtin, Function, Overload, Scope
from opgen.cpp.evaluation.standard_names import STANDARD_FUNCTIONS, standard_or_own
from opgen.cpp.evaluation.values import (
    AUTO,
    C_STRING,
    POINTER,
    CArray,
    CString,
    Cursor,
    Enumerator,
    InexactType,
    Object,
    Operand,
    Pointer,
    Type,
    Value,
    operand_type,
    peek,
)
from opgen.cpp.lexer import IDENTIFIER
from opgen.cpp.syntax import part, parts, text


class _Candidate(NamedTuple):
    declarations: list[Overload]  # the prototypes and the definition of one function
    parameters: list[ParameterType]  # that receive an argument
    fits: list[Fit]

    def rules_out(self, other: "_Candidate") -> bool:
        """Whether this can be called if the other can, and certainly fits one of the arguments better."""
        for index, own in enumerate(self.fits):
            is_shared = self.parameters[index : index + 1] == other.parameters[index : index + 1]
            if own.at_worst is Rank.NONE and not (self.parameters and is_shared):
                return False
        return any(own.at_worst > theirs.at_best for own, theirs in zip(self.fits, other.fits, strict=True))


def choose(interpreter: Interpreter, function: Function, args: Sequence[Operand]) -> list[Overload]:
    """The declarations of the overload that C++ calls."""
    declarations = _choose_own(interpreter, function, args)
    if _may_be_standard(function, args) and not _is_unbeatable(interpreter, declarations[0], args):
        raise standard_or_own(function.short_name)
    return declarations


def require_no_own_overload(interpreter: Interpreter, standard: Builtin, args: Sequence[Operand]) -> None:
    if _found_by_arguments(interpreter, Function(standard.name, is_qualified=standard.is_qualified), args):
        raise standard_or_own(standard.name)


def _is_unbeatable(interpreter: Interpreter, overload: Overload, args: Sequence[Operand]) -> bool:
    """Whether it is an ordinary function that takes exactly these types by value."""
    if overload.template:
        return False
    parameters = [_parameter(interpreter, node, overload.scope) for node in overload.parameters]
    return all(
        parameter.passing is Passing.VALUE and fit(parameter, argument) == EXACT_FIT
        for parameter, argument in zip(parameters, args, strict=False)
    )


def _choose_own(interpreter: Interpreter, function: Function, args: Sequence[Operand]) -> list[Overload]:
    overloads = [
        *function.overloads,
        *_later_definitions(interpreter, function),
        *_found_by_arguments(interpreter, function, args),
    ]
    if function.is_in_pointer and not _is_one_function(function):
        raise UnsupportedError(f"opgen cannot determine which '{function.name}' this function pointer points to")
    if len(overloads) == 1:
        return overloads
    if any(overload.template and not parts(overload.template) for overload in overloads):
        raise UnsupportedError(f"opgen cannot determine whether this calls a specialisation of '{function.name}'")
    groups = _group(interpreter, overloads)
    if not function.is_named_in_template:
        groups = [group for group in groups if _is_visible(group, function)]
    if len(groups) > 1:
        groups = _best(interpreter, function, groups, args)
    if len(groups) != 1 or sum(overload.body is not None for overload in groups[0]) > 1:
        raise UnsupportedError(f"opgen cannot determine which overload of '{function.name}' this calls")
    if not _is_visible(groups[0], function):
        raise UnsupportedError(
            f"opgen cannot determine whether this calls the '{function.name}' that is declared later"
        )
    return groups[0]


def _best(
    interpreter: Interpreter, function: Function, groups: list[list[Overload]], args: Sequence[Operand]
) -> list[list[Overload]]:
    viable = [candidate for group in groups if (candidate := _candidate(interpreter, function, group, args))]
    interpreter.budget.spend(items=len(viable) ** 2)
    return [each.declarations for each in viable if not any(other.rules_out(each) for other in viable)]


def _later_definitions(interpreter: Interpreter, function: Function) -> list[Overload]:
    """After `using a::f;`, the body of that `f` may still follow."""
    scopes = {overload.scope for overload in function.overloads if not overload.body}
    others = interpreter.functions.get(function.short_name, ()) if scopes else ()
    return [
        each for other in others for each in other.overloads if each.scope in scopes and each not in function.overloads
    ]


def _found_by_arguments(interpreter: Interpreter, function: Function, args: Sequence[Operand]) -> list[Overload]:
    """An unqualified call also finds the functions in the namespaces of its arguments' types."""
    if not function.is_found_by_arguments:
        return []
    return [
        overload
        for other in interpreter.functions.get(function.short_name, ())
        for overload in other.overloads
        if overload not in function.overloads and any(_declares(overload.scope, operand_type(arg)) for arg in args)
    ]


def _group(interpreter: Interpreter, overloads: list[Overload]) -> list[list[Overload]]:
    """Put each definition together with its prototypes."""
    groups: dict[object, list[Overload]] = {}
    for overload in overloads:
        interpreter.budget.spend()
        names = [_template_parameter_name(node) for node in parts(overload.template)]
        scope = Scope(overload.scope, names={name: Type(f"#{index}") for index, name in enumerate(names)})
        parameters = tuple(_parameter(interpreter, node, scope) for node in overload.parameters)
        key = (overload.scope, len(names), overload.is_opaque, parameters, _const_targets(overload))
        groups.setdefault(key, []).append(overload)
    return list(groups.values())


def _candidate(
    interpreter: Interpreter, function: Function, group: list[Overload], args: Sequence[Operand]
) -> _Candidate | None:
    overload = group[0]
    if overload.is_opaque:
        return _Candidate(group, [], [UNKNOWN_FIT for _ in args])
    if len(args) > len(overload.parameters) or (function.has_template_arguments and not overload.template):
        return None
    if any(default_argument(group, index) is None for index in range(len(args), len(overload.parameters))):
        return None
    scope = Scope(overload.scope)
    try:
        bind_template(interpreter, function, overload, args, scope)
        is_bound = True
    except LimitError:
        raise
    except UnsupportedError:
        if _lacks_template_argument(function, overload):
            return None
        scope.names |= {_template_parameter_name(node): AUTO for node in parts(overload.template)}
        is_bound = False
    parameters = [_parameter(interpreter, node, scope) for node in overload.parameters[: len(args)]]
    fits = list(map(fit, parameters, args))
    if NO_FIT in fits:
        return None
    if overload.template and (not is_bound or any(each.at_best < Rank.EXACT for each in fits)):
        # Deduction allows no conversion, so this template may not be a candidate at all.
        return _Candidate(group, [], [Fit(Rank.NONE, each.at_best) for each in fits])
    return _Candidate(group, parameters, fits)


def _parameter(interpreter: Interpreter, node: Node, scope: Scope) -> ParameterType:
    try:
        type_ = parameter_type(interpreter, node, scope)
    except LimitError:
        raise
    except UnsupportedError:
        return ParameterType(None, _passing(node), text(node.child_by_field_name("type") or node))
    if type_ not in (POINTER, C_STRING):
        return ParameterType(type_, _passing(node))
    try:
        return ParameterType(type_, _passing(node), names.written_type(interpreter, part(node, "type"), scope))
    except UnsupportedError:
        return ParameterType(type_, _passing(node), text(part(node, "type")))


def parameter_type(interpreter: Interpreter, node: Node, scope: Scope) -> Type:
    declarator = syntax.declarator_of(node)
    type_ = names.declared_type(interpreter, node, declarator, scope)
    if declarator.function or (isinstance(type_, CArray) and not declarator.reference):
        return POINTER
    return type_


def bind_template(
    interpreter: Interpreter, function: Function, overload: Overload, args: Sequence[Operand], scope: Scope
) -> None:
    deduced: dict[str, Value] = {}
    if overload.template:
        for parameter, argument in zip(overload.parameters, args, strict=False):
            _deduce(parameter, _deducible_type(parameter, argument), deduced)
    for index, node in enumerate(parts(overload.template)):
        name = _template_parameter_name(node)
        if "variadic" in node.type:
            raise syntax.unsupported(node)
        if index < len(function.template_args):
            value = function.template_args[index]
        elif name in deduced:
            value = deduced[name]
        elif default := node.child_by_field_name("default_type"):
            value = names.named_type(interpreter, default, scope)
        else:
            value = expressions.value_of(interpreter, part(node, "default_value"), scope)
        if node.child_by_field_name("type"):
            value = conversion.convert(interpreter, value, parameter_type(interpreter, node, scope))
        scope.names[name] = value
        scope.instantiation += (value,)


def require_builtin_operator(interpreter: Interpreter, sign: str, *operands: Operand) -> None:
    for overload in interpreter.operators.get(sign, ()):
        interpreter.budget.spend()
        if len(overload.parameters) == len(operands) and _may_apply(interpreter, overload, operands):
            raise UnsupportedError(f"opgen cannot evaluate the user-defined operator{sign} that this may call")


def _may_apply(interpreter: Interpreter, operator: Overload, operands: Sequence[Operand]) -> bool:
    """C++ considers an operator only if it takes an operand that is not a number or a pointer."""
    scope = Scope(operator.scope, names={_template_parameter_name(node): AUTO for node in parts(operator.template)})
    takes_an_operand = False
    for node, operand in zip(operator.parameters, operands, strict=True):
        parameter, actual = _parameter(interpreter, node, scope), operand_type(operand)
        rank = fit(parameter, operand).at_best
        if rank is Rank.NONE:
            return False
        if parameter.type and rank is Rank.EXACT and (actual.declared or actual.args or actual.name == "string"):
            takes_an_operand = True
    return takes_an_operand


def default_argument(declarations: list[Overload], index: int) -> Node | None:
    """A default is written either in the definition or in a prototype."""
    for declaration in declarations:
        if default := declaration.parameters[index].child_by_field_name("default_value"):
            return default
    return None


def as_deduced(type_: Type, parameter: Node) -> Type | InexactType:
    """The `T` of a `T&` or `T*` is const if the argument is. That of a `T&&` can also be a reference."""
    declarator = syntax.declarator_of(parameter)
    if "const" in syntax.specifiers(parameter) or not (
        declarator.reference or declarator.pointer or declarator.extents
    ):
        return type_
    return InexactType(type_, may_be_reference=declarator.rvalue_reference)


def _may_be_standard(function: Function, args: Sequence[Operand]) -> bool:
    if function.short_name not in STANDARD_FUNCTIONS:
        return False
    has_standard_type = any(not isinstance(peek(arg), int | float | Enumerator | CString | Object) for arg in args)
    return not function.hides_standard or (function.is_found_by_arguments and has_standard_type)


def _const_targets(overload: Overload) -> tuple[bool, ...]:
    """Whether `this` and each pointer parameter point to const. Overloads can differ in that alone."""
    function = syntax.declarator_of(overload.node).function
    declarators = {node: syntax.declarator_of(node) for node in overload.parameters}
    pointers = [node for node, declarator in declarators.items() if declarator.pointer or declarator.extents]
    return tuple("const" in syntax.specifiers(node) for node in (function, *pointers) if node)


def _is_one_function(function: Function) -> bool:
    defined = [overload for overload in function.overloads if overload.body]
    return len(defined) == 1 and len(parts(defined[0].template)) <= len(function.template_args)


def _is_visible(group: list[Overload], function: Function) -> bool:
    if function.named_at is None:
        return True
    return any(overload.scope.is_class or overload.node.start_byte <= function.named_at for overload in group)


def _declares(scope: Scope, type_: Type) -> bool:
    """Whether a namespace declares a type, or one of its template arguments."""
    if type_.declared and type_.declared.namespace == scope.path:
        return True
    return any(_declares(scope, argument) for argument in type_.args if isinstance(argument, Type))


def _passing(parameter: Node) -> Passing:
    declarator = syntax.declarator_of(parameter)
    if not declarator.reference:
        return Passing.VALUE
    if declarator.rvalue_reference:
        return Passing.RVALUE_REFERENCE
    return Passing.CONST_REFERENCE if "const" in syntax.specifiers(parameter) else Passing.REFERENCE


def _template_parameter_name(parameter: Node) -> str:
    name = parameter.child_by_field_name("name") or parameter.child_by_field_name("declarator")
    if name:
        return text(name)
    return text(parts(parameter)[0]) if parts(parameter) else ""


def _lacks_template_argument(function: Function, overload: Overload) -> bool:
    """Whether a template parameter is not given, has no default and cannot be deduced."""
    deducible = {name for parameter in overload.parameters for name in IDENTIFIER.findall(text(parameter))}
    return any(
        "optional" not in node.type and _template_parameter_name(node) not in deducible
        for node in parts(overload.template)[len(function.template_args) :]
    )


def _deducible_type(parameter: Node, argument: Operand) -> Type:
    """The part of an argument's type that corresponds to the `T` in `T`, `T&`, `T*` or `T[]`."""
    declarator = syntax.declarator_of(parameter)
    value, type_ = peek(argument), operand_type(argument)
    if not (declarator.pointer or declarator.extents):
        return POINTER if isinstance(type_, CArray) and not declarator.reference else type_
    if isinstance(value, Pointer):
        return operand_type(value.target)
    if isinstance(value, Cursor) and value.container.type.name in ("array", "vector"):
        return value.container.type.argument(0)
    if type_ == C_STRING:
        return Type("char")
    return type_.argument(0) if isinstance(type_, CArray) else AUTO


def _deduce(written: Node, actual: Value, deduced: dict[str, Value]) -> None:
    """Match a parameter's type, such as `std::array<T, N>`, with an argument's."""
    last = syntax.last_segment(written.child_by_field_name("type") or written)
    if last.type == "template_type" and isinstance(actual, Type):
        for index, (argument, inner) in enumerate(zip(parts(part(last, "arguments")), actual.args, strict=False)):
            keeps_const = index in actual.const_args and "const" not in syntax.specifiers(argument)
            _deduce(argument, InexactType(inner) if keeps_const and isinstance(inner, Type) else inner, deduced)
    else:
        deduced.setdefault(text(last), as_deduced(actual, written) if isinstance(actual, Type) else actual)
