"""The functions of the standard library that defs need to compute lists of dtypes."""

import math
import sys
from collections.abc import Callable, Iterable, Sequence

from opgen.cpp.errors import UnsupportedError
from opgen.cpp.evaluation.budget import check_size
from opgen.cpp.evaluation.containers import APPEND, call_method, item
from opgen.cpp.evaluation.conversion import Converter, cursor
from opgen.cpp.evaluation.operators import ARITHMETIC, binary, integer, number, range_of, truth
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

FUNCTIONS = (
    "begin", "end", "size", "move", "forward", "get", "make_pair", "make_tuple", "min", "max", "to_string", "strcmp",
    "strlen", "for_each", "fill", "fill_n", "copy", "transform", "find", "reverse", "back_inserter",
)  # fmt: skip

Invoke = Callable[[Value, Sequence[Operand]], Operand]

_FLOAT_LIMITS = {
    "float": {"max": (2 - 2.0**-23) * 2.0**127, "min": 2.0**-126, "epsilon": 2.0**-23},
    "double": {"max": sys.float_info.max, "min": sys.float_info.min, "epsilon": sys.float_info.epsilon},
}


def numeric_limit(type_name: str, which: str) -> int | float:
    limits: dict[str, float] = {}
    if type_name in _FLOAT_LIMITS:
        limits = _FLOAT_LIMITS[type_name]
        limits = limits | {"lowest": -limits["max"], "infinity": math.inf, "quiet_NaN": math.nan}
    elif type_name in ARITHMETIC - {"bool", "char"}:
        span = range_of(type_name)
        limits = {"min": span.start, "lowest": span.start, "max": span.stop - 1}
    if which not in limits:
        raise UnsupportedError(f"opgen does not know numeric_limits<{type_name}>::{which}")
    return number(type_name, limits[which])


def _can_be_moved(value: Value) -> bool:
    if isinstance(value, Instance):
        return _can_be_moved(value.base) or any(_can_be_moved(ref.peek()) for ref in value.fields().values())
    return isinstance(value, Vector | Dict | str) and not isinstance(value, CString)


def call_function(converter: Converter, invoke: Invoke, function: Builtin, args: Sequence[Operand]) -> Operand:
    name, template = function.name, function.template_args
    values = [read(argument) for argument in args]
    match name, values:
        case "numeric_limits", []:
            return numeric_limit(str(template[0]), str(template[1]))
        case "begin" | "end" | "size", [Vector() | Dict() as container]:  # a literal's size would count its NUL
            return call_method(converter, container, name, [])
        case "move", [moved] if isinstance(args[0], Ref) and _can_be_moved(moved):
            args[0].set(UNSET)  # C++ does not say what is left, so reading it is refused
            return moved
        case "move" | "forward", [_]:
            return args[0]
        case "get", [container] if template:
            return item(container, integer(template[0]))
        case "make_pair" | "make_tuple", _:
            types = (*template, *map(type_of, values[len(template) :]))
            return converter.convert(Braces(values), Type(name.removeprefix("make_"), types))
        case "min" | "max", [_, _]:
            left, right = args
            converter.require_builtin_operator("<", left, right)
            if template and isinstance(template[0], Type):
                left, right = converter.convert(left, template[0]), converter.convert(right, template[0])
            return right if binary("<" if name == "min" else ">", read(right), read(left)) else left
        case "to_string", [int() as value]:
            return str(int(value))
        case "strlen", [str() as text]:
            return UInt64(len(text.encode()))
        case "strcmp", [str() as left, str() as right]:
            return (left > right) - (left < right)
        case "back_inserter", [Vector() as vector]:
            return Cursor(vector, 0, APPEND)
        case "fill_n", [target, count, value]:
            return _write(converter, target, [value] * check_size(integer(converter.convert(count, INT64))))
        case _, [first, last, *rest] if name not in ("min", "max", "strcmp"):
            first = cursor(first)
            refs = [item(first.container, at) for at in converter.span(first, cursor(last))]
            return _algorithm(converter, invoke, name, first, refs, rest)
    unexpected = next((value for value in values if not isinstance(value, str)), None)
    raise mismatch(unexpected, f"an argument of std::{name}")


def _algorithm(
    converter: Converter, invoke: Invoke, name: str, first: Cursor, refs: list[Ref], rest: list[Value]
) -> Operand:
    match name, rest:
        case "for_each", [function]:
            for ref in refs:
                invoke(function, [ref])
            return function
        case "fill", [value]:
            return _write(converter, first, [value] * len(refs))
        case "reverse", []:
            return _write(converter, first, [ref.get() for ref in reversed(refs)])
        case "copy", [target]:
            return _write(converter, target, (ref.get() for ref in refs))
        case "transform", [target, function]:
            return _write(converter, target, (invoke(function, [ref]) for ref in refs))
        case "find", [value]:
            for ref in refs[:1]:
                converter.require_builtin_operator("==", ref, value)
            found = (index for index, ref in enumerate(refs) if truth(binary("==", ref.get(), value)))
            return binary("+", first, next(found, len(refs)))
    raise UnsupportedError(f"opgen cannot evaluate this call of std::{name}")


def _write(converter: Converter, target: Value, values: Iterable[Operand]) -> Cursor:
    """Each value is stored before the next is computed, because the next may depend on it."""
    container, at, step = cursor(target)
    for value in values:
        converter.budget.spend()
        if step == APPEND:
            call_method(converter, container, "push_back", [read(value)])
        else:
            ref = item(container, at)
            ref.set(converter.convert(value, ref.type))
        at += step
    return Cursor(container, at, step)
