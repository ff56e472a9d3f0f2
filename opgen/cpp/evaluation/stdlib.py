"""The part of the standard library that defs need to compute lists of dtypes."""

import math
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence

from opgen.base.widths import integer_range
from opgen.cpp.errors import UnsupportedError
from opgen.cpp.evaluation.conversion import TUPLES, Converter, as_vector, cursor
from opgen.cpp.evaluation.operators import binary, integer, number, truth
from opgen.cpp.evaluation.scope import Builtin, Instance
from opgen.cpp.evaluation.values import (
    AUTO,
    C_STRING,
    INT64,
    UNSET,
    Braces,
    CString,
    Cursor,
    Dict,
    DictCursor,
    Key,
    Operand,
    Pointer,
    Ref,
    Type,
    UInt64,
    Value,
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

Invoke = Callable[[Value, Sequence[Operand]], Operand]

_FLOAT_LIMITS = {
    "float": {"max": (2 - 2.0**-23) * 2.0**127, "min": 2.0**-126, "epsilon": 2.0**-23},
    "double": {"max": sys.float_info.max, "min": sys.float_info.min, "epsilon": sys.float_info.epsilon},
}
_APPEND = 0  # the step of a `back_inserter`


def numeric_limit(type_name: str, which: str) -> int | float:
    limits: dict[str, float] = {}
    if type_name in _FLOAT_LIMITS:
        limits = _FLOAT_LIMITS[type_name]
        limits = limits | {"lowest": -limits["max"], "infinity": math.inf, "quiet_NaN": math.nan}
    elif type_name.startswith(("int", "uint", "char")):
        span = integer_range("int8" if type_name == "char" else type_name)
        limits = {"min": span.start, "lowest": span.start, "max": span.stop - 1}
    if which not in limits:
        raise UnsupportedError(f"opgen does not know numeric_limits<{type_name}>::{which}")
    return number(type_name, limits[which])


def item(container: Value, index: int) -> Ref:
    vector = as_vector(container)
    if not 0 <= index < len(vector):
        raise UnsupportedError(f"index {index} is out of range for {len(vector)} items")
    if not vector.type.args:
        return Ref(AUTO, vector, index)
    return Ref(vector.type.argument(index if vector.type.name in TUPLES else 0), vector, index)


def subscript(converter: Converter, container: Value, key: Value) -> Ref:
    if isinstance(container, Dict):
        if (stored := converter.key(container, key)) not in container:
            converter.insert(container, Braces([key, Braces()]))
        [pair] = container[stored]
        return item(pair, 1)
    if isinstance(container, Cursor):
        return item(container.container, container.at + integer(key) * container.step)
    return item(container, integer(key))


def dereference(value: Value) -> Operand:
    if isinstance(value, Pointer):
        return value.target
    if isinstance(value, DictCursor):
        return _entry(value.container, value.key)
    iterator = cursor(value)
    if iterator.step == _APPEND:
        raise UnsupportedError("opgen supports a back_inserter only as the target of an algorithm")
    return item(iterator.container, iterator.at)


def _entry(container: Dict, key: Key | None) -> Operand:
    """A pair of a map, or a key of a set."""
    if key is None or key not in container:
        raise UnsupportedError("the key is not in the map")
    holder = container[key]
    if container.is_set:
        return as_vector(holder[0])[0]
    return Ref(type_of(holder[0]), holder)


def iterate(container: Value) -> Iterator[Operand]:
    """What a range-based `for` visits."""
    if isinstance(container, Dict) and not container.type.name.startswith("unordered"):
        if container.type.argument(0) == C_STRING and len(container) > 1:
            raise UnsupportedError(
                "opgen cannot determine the order of const char* keys, because it depends on their addresses"
            )
        return _entries(container)
    if not isinstance(container, Vector):
        raise mismatch(container, "a range with a fixed order")
    return (item(container, index) for index in range(len(container)))


def _entries(container: Dict) -> Iterator[Operand]:
    keys = sorted(container)
    for key in keys:
        yield _entry(container, key)
        if len(container) != len(keys):
            raise UnsupportedError(
                f"opgen cannot evaluate a loop that adds to the {container.type.name} that it iterates over"
            )


def _can_be_moved(value: Value) -> bool:
    if isinstance(value, Instance):
        return _can_be_moved(value.base) or any(_can_be_moved(ref.peek()) for ref in value.fields().values())
    return isinstance(value, Vector | Dict | str) and not isinstance(value, CString)


def call_method(converter: Converter, owner: Value, name: str, args: list[Value]) -> Operand:
    if isinstance(owner, str | Vector | Dict) and not args:
        if name in ("size", "length"):
            return UInt64(len(owner.encode() if isinstance(owner, str) else owner))
        if name == "empty":
            return not owner
    if isinstance(owner, str) and name in ("c_str", "data", "GetString"):
        return CString(owner)
    if isinstance(owner, Vector) and owner.type.args:
        return _vector_method(converter, owner, name, args)
    if isinstance(owner, Dict):
        return _dict_method(converter, owner, name, args)
    raise mismatch(owner, f"an object with the method {name}")


def _vector_method(converter: Converter, vector: Vector, name: str, args: list[Value]) -> Operand:
    item_type = vector.type.argument(0)

    def new_vector(*arguments: Value) -> Vector:
        return as_vector(converter.construct(Type("vector", (item_type,)), arguments))

    def position(iterator: Value) -> int:
        return len(converter.span(Cursor(vector, 0), cursor(iterator)))

    match name, args:
        case "begin" | "cbegin" | "data", []:
            return Cursor(vector, 0)
        case "end" | "cend", []:
            return Cursor(vector, len(vector))
        case "rbegin", []:
            return Cursor(vector, len(vector) - 1, step=-1)
        case "rend", []:
            return Cursor(vector, -1, step=-1)
        case "front", []:
            return item(vector, 0)
        case "back", []:
            return item(vector, len(vector) - 1)
        case "at", [index]:
            return item(vector, integer(index))
        case "push_back", [value]:
            vector.append(converter.convert(value, item_type))
        case "emplace_back", _:
            vector.append(converter.construct(item_type, args))
        case "pop_back", []:
            del vector[item(vector, len(vector) - 1).index]
        case "insert", [at, Braces() as new]:
            start = position(at)
            vector[start:start] = converter.convert_to_vector(new, item_type, "initializer_list")
        case "insert", [at, value]:
            start = position(at)
            vector[start:start] = new_vector(1, value)
        case "insert", [at, *count_or_range] if count_or_range:
            start = position(at)
            vector[start:start] = new_vector(*count_or_range)
        case "erase", [first, *last]:
            del vector[position(first) : position(last[0] if last else binary("+", first, 1))]
            return first
        case "assign", _:
            vector[:] = new_vector(*args)
        case "fill", [value]:
            vector[:] = new_vector(len(vector), value)
        case "resize", [size, *fill]:
            kept = vector[: check_size(integer(size))]
            vector[:] = kept + new_vector(integer(size) - len(kept), *fill)
        case "clear", []:
            vector.clear()
        case "reserve" | "shrink_to_fit", _:
            pass
        case _:
            raise UnsupportedError(f"opgen cannot evaluate this call of {vector.type.name}::{name}")
    check_size(len(vector))
    return None


def _dict_method(converter: Converter, container: Dict, name: str, args: list[Value]) -> Operand:
    match name, args:
        case "end" | "cend", []:
            return DictCursor(container, None)
        case "find", [value]:
            key = converter.key(container, value)
            return DictCursor(container, key if key in container else None)
        case "count", [value]:
            return UInt64(converter.key(container, value) in container)
        case "at", [value]:
            return item(read(_entry(container, converter.key(container, value))), 1)
        case "insert" | "emplace", [_] | [_, _]:
            converter.insert(container, args[0] if len(args) == 1 else Braces(args))
            return None
    raise UnsupportedError(f"opgen cannot evaluate this call of {container.type.name}::{name}")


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
            return Cursor(vector, 0, _APPEND)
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
        if step == _APPEND:
            call_method(converter, container, "push_back", [read(value)])
        else:
            ref = item(container, at)
            ref.set(converter.convert(value, ref.type))
        at += step
    return Cursor(container, at, step)
