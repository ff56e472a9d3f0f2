"""The functions of the standard library that defs need to compute lists of dtypes."""

from collections.abc import Iterable, Sequence

from opgen.cpp.errors import UnsupportedError
from opgen.cpp.evaluation import calls, containers, conversion, overloads
from opgen.cpp.evaluation.budget import check_size
from opgen.cpp.evaluation.interpreter import Interpreter
from opgen.cpp.evaluation.operators import binary, cursor, integer, numeric_limit, truth
from opgen.cpp.evaluation.scope import Builtin, Instance
from opgen.cpp.evaluation.values import (
    INT64,
    UNSET,
    Braces,
    CString,
    Cursor,
    Dict,
    Operand,
    Ref,
    Type,
    UInt64,
    Value,
    Vector,
    mismatch,
    read,
    type_of,
)


def _can_be_moved(value: Value) -> bool:
    if isinstance(value, Instance):
        return _can_be_moved(value.base) or any(_can_be_moved(ref.peek()) for ref in value.fields().values())
    return isinstance(value, Vector | Dict | str) and not isinstance(value, CString)


def call_function(interpreter: Interpreter, function: Builtin, args: Sequence[Operand]) -> Operand:
    name, template = function.name, function.template_args
    values = [read(argument) for argument in args]
    match name, values:
        case "numeric_limits", []:
            return numeric_limit(str(template[0]), str(template[1]))
        case "begin" | "end" | "size", [Vector() | Dict() as container]:  # a literal's size would count its NUL
            return containers.call_method(interpreter, container, name, [])
        case "move", [moved] if isinstance(args[0], Ref) and _can_be_moved(moved):
            args[0].set(UNSET)  # C++ does not say what is left, so reading it is refused
            return moved
        case "move" | "forward", [_]:
            return args[0]
        case "get", [container] if template:
            return containers.item(container, integer(template[0]))
        case "make_pair" | "make_tuple", _:
            types = (*template, *map(type_of, values[len(template) :]))
            return conversion.convert(interpreter, Braces(values), Type(name.removeprefix("make_"), types))
        case "min" | "max", [_, _]:
            left, right = args
            overloads.require_builtin_operator(interpreter, "<", left, right)
            if template and isinstance(template[0], Type):
                left = conversion.convert(interpreter, left, template[0])
                right = conversion.convert(interpreter, right, template[0])
            return right if binary("<" if name == "min" else ">", read(right), read(left)) else left
        case "to_string", [int() as value]:
            return str(int(value))
        case "strlen", [str() as text]:
            return UInt64(len(text.encode()))
        case "strcmp", [str() as left, str() as right]:
            return (left > right) - (left < right)
        case "back_inserter", [Vector() as vector]:
            return Cursor(vector, 0, containers.APPEND)
        case "fill_n", [target, count, value]:
            length = check_size(integer(conversion.convert(interpreter, count, INT64)))
            return _write(interpreter, target, [value] * length)
        case _, [first, last, *rest] if name not in ("min", "max", "strcmp"):
            first = cursor(first)
            refs = [containers.item(first.container, at) for at in conversion.span(interpreter, first, cursor(last))]
            return _algorithm(interpreter, name, first, refs, rest)
    unexpected = next((value for value in values if not isinstance(value, str)), None)
    raise mismatch(unexpected, f"an argument of std::{name}")


def _algorithm(interpreter: Interpreter, name: str, first: Cursor, refs: list[Ref], rest: list[Value]) -> Operand:
    match name, rest:
        case "for_each", [function]:
            for ref in refs:
                calls.invoke(interpreter, function, [ref])
            return function
        case "fill", [value]:
            return _write(interpreter, first, [value] * len(refs))
        case "reverse", []:
            return _write(interpreter, first, [ref.get() for ref in reversed(refs)])
        case "copy", [target]:
            return _write(interpreter, target, (ref.get() for ref in refs))
        case "transform", [target, function]:
            return _write(interpreter, target, (calls.invoke(interpreter, function, [ref]) for ref in refs))
        case "find", [value]:
            for ref in refs[:1]:
                overloads.require_builtin_operator(interpreter, "==", ref, value)
            found = (index for index, ref in enumerate(refs) if truth(binary("==", ref.get(), value)))
            return binary("+", first, next(found, len(refs)))
    raise UnsupportedError(f"opgen cannot evaluate this call of std::{name}")


def _write(interpreter: Interpreter, target: Value, values: Iterable[Operand]) -> Cursor:
    """Each value is stored before the next is computed, because the next may depend on it."""
    container, at, step = cursor(target)
    for value in values:
        interpreter.budget.spend()
        if step == containers.APPEND:
            containers.call_method(interpreter, container, "push_back", [read(value)])
        else:
            ref = containers.item(container, at)
            ref.set(conversion.convert(interpreter, value, ref.type))
        at += step
    return Cursor(container, at, step)
