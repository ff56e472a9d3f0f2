"""As much of the standard library as it takes to compute lists of dtypes."""

import math
import sys
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from opgen.base.widths import integer_range
from opgen.cpp.errors import UnsupportedError
from opgen.cpp.evaluation.conversion import TUPLES, Converter, cursor
from opgen.cpp.evaluation.operators import binary, number, truth
from opgen.cpp.evaluation.values import (
    END,
    INT64,
    STRING,
    UNSET,
    Braces,
    Cursor,
    Dict,
    Pointer,
    Ref,
    Type,
    UInt64,
    Vector,
    check_size,
    mismatch,
    read,
    type_of,
)

FUNCTIONS = (
    "begin", "end", "size", "move", "forward", "get", "make_pair", "make_tuple", "min", "max", "to_string", "strcmp",
    "strlen", "for_each", "fill", "fill_n", "copy", "transform", "find", "reverse", "back_inserter",
)  # fmt: skip

Invoke = Callable[[Any, list[Any]], Any]

_FLOAT_LIMITS = {
    "float": {"max": (2 - 2.0**-23) * 2.0**127, "min": 2.0**-126, "epsilon": 2.0**-23},
    "double": {"max": sys.float_info.max, "min": sys.float_info.min, "epsilon": sys.float_info.epsilon},
}
_APPEND = 0  # the step of a `back_inserter`


def numeric_limit(type_name: str, which: str) -> Any:
    limits: dict[str, float] = {}
    if type_name in _FLOAT_LIMITS:
        limits = _FLOAT_LIMITS[type_name]
        limits = limits | {"lowest": -limits["max"], "infinity": math.inf, "quiet_NaN": math.nan}
    elif "int" in type_name.removeprefix("u")[:3]:
        span = integer_range(type_name)
        limits = {"min": span.start, "lowest": span.start, "max": span.stop - 1}
    if which not in limits:
        raise UnsupportedError(f"opgen does not know numeric_limits<{type_name}>::{which}")
    return number(type_name, limits[which])


def item(container: Any, index: int) -> Ref:
    if not isinstance(container, Vector):
        raise mismatch(container, "a vector or an array")
    if not 0 <= index < len(container):
        raise UnsupportedError(f"index {index} is out of range for {len(container)} items")
    types = container.type.args
    return Ref(types[index if container.type.name in TUPLES else 0] if types else Type("auto"), container, index)


def subscript(converter: Converter, container: Any, key: Any) -> Ref:
    if isinstance(container, Dict):
        return item(container[converter.insert(container, Braces([key, Braces()]))], 1)
    return item(container, number("int64", key))


def dereference(value: Any) -> Any:
    if isinstance(value, Pointer):
        return value.target
    container, at, step = cursor(value)
    if step == _APPEND:
        raise UnsupportedError("opgen takes a back_inserter only as the target of an algorithm")
    if not isinstance(container, Dict):
        return item(container, at)
    if at not in container:
        raise UnsupportedError("the key is not in the map")
    pair = container[at]
    return pair[0] if container.type.name.endswith("set") else Ref(pair.type, container, at)


def each(container: Any) -> Iterator[Any]:
    """What a range-based `for` visits."""
    if isinstance(container, Dict) and not container.type.name.startswith("unordered"):
        return (dereference(Cursor(container, key)) for key in sorted(container))
    if not isinstance(container, Vector):
        raise mismatch(container, "a range with a fixed order")
    return (item(container, index) for index in range(len(container)))


def call_method(converter: Converter, owner: Any, name: str, args: list[Any]) -> Any:
    args = [read(argument) for argument in args]
    if isinstance(owner, str | Vector | Dict) and not args:
        if name in ("size", "length"):
            return UInt64(len(owner.encode() if isinstance(owner, str) else owner))
        if name == "empty":
            return not owner
    if isinstance(owner, str) and name in ("c_str", "data", "GetString"):
        return owner
    if isinstance(owner, Vector) and owner.type.args:
        return _vector_method(converter, owner, name, args)
    if isinstance(owner, Dict):
        return _dict_method(converter, owner, name, args)
    raise mismatch(owner, f"something with the method {name}")


def _vector_method(converter: Converter, vector: Vector, name: str, args: list[Any]) -> Any:
    def items(*arguments: Any) -> Any:
        return converter.construct(Type("vector", vector.type.args[:1]), list(arguments))

    def position(iterator: Any) -> int:
        return len(converter.span(Cursor(vector, 0), cursor(iterator)))

    match name, args:
        case "begin" | "cbegin" | "data", []:
            return Cursor(vector, 0)
        case "end" | "cend", []:
            return Cursor(vector, len(vector))
        case "rbegin" | "rend", []:
            return Cursor(vector, len(vector) - 1 if name == "rbegin" else -1, -1)
        case "front" | "back", []:
            return item(vector, 0 if name == "front" else len(vector) - 1)
        case "at", [index]:
            return item(vector, number("int64", index))
        case "push_back", [value]:
            vector.append(converter.convert(value, vector.type.args[0]))
        case "emplace_back", _:
            vector.append(converter.construct(vector.type.args[0], args))
        case "pop_back", []:
            del vector[item(vector, len(vector) - 1).key]
        case "insert", [at, Braces() as new]:
            start = position(at)
            vector[start:start] = converter.convert(new, Type("initializer_list", vector.type.args[:1]))
        case "insert", [at, *new] if new:
            start = position(at)
            vector[start:start] = items(1, *new) if len(new) == 1 else items(*new)
        case "erase", [first, *last]:
            del vector[position(first) : position(last[0] if last else binary("+", first, 1))]
            return first
        case "assign", _:
            vector[:] = items(*args)
        case "fill", [value]:
            vector[:] = items(len(vector), value)
        case "resize", [size, *value]:
            vector[:] = vector[: check_size(number("int64", size))] + items(size, *value)[len(vector) :]
        case "clear", []:
            vector.clear()
        case "reserve" | "shrink_to_fit", _:
            pass
        case _:
            raise UnsupportedError(f"opgen cannot evaluate this call of {vector.type.name}::{name}")
    check_size(len(vector))
    return None


def _dict_method(converter: Converter, container: Dict, name: str, args: list[Any]) -> Any:
    match name, args:
        case "end" | "cend", []:
            return Cursor(container, END)
        case "find" | "count" | "at", [wanted]:
            key = converter.key(container, wanted)
            if name == "at":
                return item(read(dereference(Cursor(container, key))), 1)
            return UInt64(key in container) if name == "count" else Cursor(container, key if key in container else END)
        case "insert" | "emplace", [_] | [_, _]:
            converter.insert(container, args[0] if len(args) == 1 else Braces(args))
            return None
    raise UnsupportedError(f"opgen cannot evaluate this call of {container.type.name}::{name}")


def call_function(converter: Converter, invoke: Invoke, name: str, template: tuple[Any, ...], args: list[Any]) -> Any:
    values = [read(argument) for argument in args]
    match name, values:
        case "numeric_limits", []:
            return numeric_limit(*template)
        case "begin" | "end" | "size", [Vector() | Dict() as container]:  # a literal's size would count its NUL
            return call_method(converter, container, name, [])
        case "move", [Vector() | Dict() | str() as moved] if isinstance(args[0], Ref):
            args[0].holder[args[0].key] = UNSET  # C++ does not say what is left, so reading it is refused
            return moved
        case "move" | "forward", [_]:
            return args[0]
        case "get", [container] if template:
            return item(container, number("int64", template[0]))
        case "make_pair" | "make_tuple", _:
            types = (*template, *map(type_of, values[len(template) :]))
            return converter.convert(Braces(values), Type(name.removeprefix("make_"), types))
        case "min" | "max", [_, _]:
            left, right = (converter.convert(arg, template[0]) if template else arg for arg in args)
            return right if binary("<" if name == "min" else ">", read(right), read(left)) else left
        case "to_string", [int() as value]:
            return str(int(value))
        case "strlen", [str() as text]:
            return UInt64(len(text.encode()))
        case "strcmp", [str() as left, str() as right]:
            return (left > right) - (left < right)
        case "back_inserter", [Vector() as vector]:
            return Cursor(vector, 0, _APPEND)
        case "fill_n", [target, count, value]:
            return _write(converter, target, [value] * check_size(converter.convert(count, INT64)))
        case _, [first, last, *rest] if name not in ("min", "max", "strcmp"):
            first = cursor(first)
            refs = [item(first.container, at) for at in converter.span(first, cursor(last))]
            return _algorithm(converter, invoke, name, first, refs, rest)
    raise mismatch(next((v for v in values if type_of(v) != STRING), None), f"an argument of std::{name}")


def _algorithm(converter: Converter, invoke: Invoke, name: str, first: Cursor, refs: list[Ref], rest: list[Any]) -> Any:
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
            found = (index for index, ref in enumerate(refs) if truth(binary("==", ref.get(), value)))
            return binary("+", first, next(found, len(refs)))
    raise UnsupportedError(f"opgen cannot evaluate this call of std::{name}")


def _write(converter: Converter, target: Any, values: Iterable[Any]) -> Cursor:
    """Each value is stored before the next is asked for, since that may depend on it."""
    container, at, step = cursor(target)
    for value in values:
        converter.budget.spend()
        if step == _APPEND:
            call_method(converter, container, "push_back", [value])
        else:
            ref = item(container, at)
            container[ref.key] = converter.convert(value, ref.type)
        at += step
    return Cursor(container, at, step)
