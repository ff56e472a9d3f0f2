"""Items, iterators and methods of the standard containers and of strings."""

from collections.abc import Iterator

from opgen.cpp.errors import UnsupportedError
from opgen.cpp.evaluation import conversion
from opgen.cpp.evaluation.budget import check_size
from opgen.cpp.evaluation.interpreter import Interpreter
from opgen.cpp.evaluation.operators import binary, cursor, integer
from opgen.cpp.evaluation.values import (
    AUTO,
    C_STRING,
    TUPLES,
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
    as_vector,
    mismatch,
    read,
    type_of,
)

APPEND = 0  # the step of a `back_inserter`


def item(container: Value, index: int) -> Ref:
    vector = as_vector(container)
    if not 0 <= index < len(vector):
        raise UnsupportedError(f"index {index} is out of range for {len(vector)} items")
    if not vector.type.args:
        return Ref(AUTO, vector, index)
    return Ref(vector.type.argument(index if vector.type.name in TUPLES else 0), vector, index)


def subscript(interpreter: Interpreter, container: Value, key: Value) -> Ref:
    if isinstance(container, Dict):
        if (stored := conversion.to_key(interpreter, container, key)) not in container:
            conversion.insert(interpreter, container, Braces([key, Braces()]))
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
    if iterator.step == APPEND:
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


def call_method(interpreter: Interpreter, owner: Value, name: str, args: list[Value]) -> Operand:
    if isinstance(owner, str | Vector | Dict) and not args:
        if name in ("size", "length"):
            return UInt64(len(owner.encode() if isinstance(owner, str) else owner))
        if name == "empty":
            return not owner
    if isinstance(owner, str) and name in ("c_str", "data", "GetString"):
        return CString(owner)
    if isinstance(owner, Vector) and owner.type.args:
        return _vector_method(interpreter, owner, name, args)
    if isinstance(owner, Dict):
        return _dict_method(interpreter, owner, name, args)
    raise mismatch(owner, f"an object with the method {name}")


def _vector_method(interpreter: Interpreter, vector: Vector, name: str, args: list[Value]) -> Operand:
    item_type = vector.type.argument(0)

    def new_vector(*arguments: Value) -> Vector:
        return as_vector(conversion.construct(interpreter, Type("vector", (item_type,)), arguments))

    def position(iterator: Value) -> int:
        return len(conversion.span(interpreter, Cursor(vector, 0), cursor(iterator)))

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
            vector.append(conversion.convert(interpreter, value, item_type))
        case "emplace_back", _:
            vector.append(conversion.construct(interpreter, item_type, args))
        case "pop_back", []:
            del vector[item(vector, len(vector) - 1).index]
        case "insert", [at, Braces() as new]:
            start = position(at)
            vector[start:start] = conversion.convert_to_vector(interpreter, new, item_type, "initializer_list")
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


def _dict_method(interpreter: Interpreter, container: Dict, name: str, args: list[Value]) -> Operand:
    match name, args:
        case "end" | "cend", []:
            return DictCursor(container, None)
        case "find", [value]:
            key = conversion.to_key(interpreter, container, value)
            return DictCursor(container, key if key in container else None)
        case "count", [value]:
            return UInt64(conversion.to_key(interpreter, container, value) in container)
        case "at", [value]:
            return item(read(_entry(container, conversion.to_key(interpreter, container, value))), 1)
        case "insert" | "emplace", [_] | [_, _]:
            conversion.insert(interpreter, container, args[0] if len(args) == 1 else Braces(args))
            return None
    raise UnsupportedError(f"opgen cannot evaluate this call of {container.type.name}::{name}")
