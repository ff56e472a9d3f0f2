"""Initialise a value of one type from others, as C++ does."""

from typing import Any

from tree_sitter import Node

from opgen.cpp.errors import UnsupportedError
from opgen.cpp.evaluation import operators
from opgen.cpp.evaluation.scope import Instance
from opgen.cpp.evaluation.values import (
    AUTO,
    NUMBERS,
    UNSET,
    Braces,
    Budget,
    Cursor,
    Dict,
    Enumerator,
    Object,
    Type,
    Unknown,
    Vector,
    check_size,
    mismatch,
    read,
    type_of,
)

SEQUENCES = ("vector", "array", "initializer_list")
TUPLES = ("pair", "tuple")
DICTS = ("map", "unordered_map", "set", "unordered_set")


class Converter:
    """Conversions for one file. They copy, so they count against its budget."""

    def __init__(self) -> None:
        self.budget = Budget()
        self.site: Node | None = None  # the declaration or call at hand, for objects that record where they were made

    def convert(self, value: Any, type_: Type) -> Any:
        """Copy-initialisation. The result shares nothing with `value`."""
        value = read(value)
        name = type_.name
        if type(value) is Enumerator and value.type is type_:
            return value
        if isinstance(value, Braces):
            return self._braced(value, type_)
        if name in ("auto", "pointer", "function") or (type_.declared and type_of(value).declared is type_.declared):
            return self.copy(value) if name != "pointer" else value
        if name in operators.ARITHMETIC:
            return operators.truth(value) if name == "bool" else operators.number(name, value)
        if name == "string" and (isinstance(value, str) or value is None):
            return value
        if name in (*SEQUENCES, *TUPLES) and isinstance(value, Vector):
            return self._braced(Braces(value), type_ if type_.args else value.type, as_items=True)
        if name in DICTS and isinstance(value, Dict):
            return self.copy(value)
        if isinstance(value, Instance) and value.base and callable(type_.declared):
            return self.convert(value.base, type_)
        if callable(type_.declared) and not isinstance(value, Unknown):
            return type_.declared(self, type_, [value], braced=False)
        raise mismatch(value, type_)

    def cast(self, value: Any, type_: Type) -> Any:
        value = read(value)
        if isinstance(type_.declared, dict) and (type(value) in NUMBERS or isinstance(value, Enumerator)):
            members = type_.declared.values()
            number = operators.number(next((NUMBERS[type(member.number)] for member in members), "int64"), value)
            known = (member for member in members if member.number == number)
            return next(known, Enumerator(type_, "", number))
        return None if type_.name == "void" else self.convert(value, type_)

    def copy(self, value: Any) -> Any:
        if isinstance(value, Vector):
            self.budget.spend(items=len(value))
            return Vector(value.type, [item if type(item) is Enumerator else self.copy(item) for item in value])
        if isinstance(value, Dict):
            copied = Dict(value.type)
            copied.update({key: self.copy(pair) for key, pair in value.items()})
            return copied
        if isinstance(value, Instance):
            return value.copied(self.copy)
        return value.copy() if isinstance(value, Object) else value

    def construct(self, type_: Type, arguments: list[Any]) -> Any:
        """Direct initialisation, with parentheses."""
        args = [read(argument) for argument in arguments]
        if callable(type_.declared) and not (len(args) == 1 and type_of(args[0]).declared is type_.declared):
            return type_.declared(self, type_, arguments, braced=False)
        if not args or (type_.name in TUPLES and len(args) > 1):
            return self._braced(Braces(args), type_)
        if type_.name == "vector" and len(args) <= 2:
            item = type_.args[0] if type_.args else AUTO
            if type(args[0]) in NUMBERS:
                value = self.convert(args[1] if args[1:] else Braces(), item)
                count = check_size(operators.number("int64", args[0]))
                return self.copy(Vector(Type("vector", (type_of(value) if item == AUTO else item,)), [value] * count))
            if len(args) == 2:
                return self._braced(Braces(self.between(*args)), type_, as_items=True)
        if len(args) != 1:
            raise UnsupportedError(f"opgen cannot make a {type_} from {len(args)} values")
        return self.cast(args[0], type_)

    def default(self, type_: Type) -> Any:
        """What a local variable holds if nothing is said."""
        if type_.name == "array":
            return Vector(type_, [self.default(type_.args[0]) for _ in range(self._extent(type_, 0))])
        is_scalar = type_.name in (*operators.ARITHMETIC, "pointer") or isinstance(type_.declared, dict)
        return UNSET if is_scalar else self.construct(type_, [])

    def between(self, first: Any, last: Any) -> list[Any]:
        """The items from one iterator up to another."""
        return [first.container[at] for first in [cursor(first)] for at in self.span(first, cursor(last))]

    def span(self, first: Cursor, last: Cursor) -> range:
        if first.container is not last.container or isinstance(first.container, Dict):
            raise UnsupportedError("opgen cannot take these two iterators as a range")
        positions = range(first.at, last.at, first.step)
        if (last.at - first.at) * first.step < 0 or not all(
            0 <= at < len(first.container) for at in (*positions[:1], *positions[-1:])
        ):
            raise UnsupportedError("the range lies outside its container")
        self.budget.spend(items=len(positions))
        return positions

    def _extent(self, type_: Type, otherwise: int) -> int:
        extent = check_size(operators.number("int64", type_.args[1])) if type_.args[1:] else otherwise
        self.budget.spend(items=extent)
        return extent

    def _braced(self, items: Braces, type_: Type, *, as_items: bool = False) -> Any:
        name = type_.name
        self.budget.spend(items=len(items))
        first = read(items[0]) if items else None
        if len(items) == 1 and not as_items and type_.args and type_of(first)[:2] == type_[:2]:
            return self.copy(first)
        if name in SEQUENCES or (name == "auto" and items):
            return self._sequence(items, type_ if name != "auto" else Type("initializer_list"), as_items=as_items)
        if name in TUPLES:
            types = type_.args or [type_of(read(item)) for item in items]
            if items and len(items) != len(types):
                raise mismatch(items, type_)
            return Vector(type_, map(self.convert, items or [Braces()] * len(types), types))
        if name in DICTS and type_.args:
            result = Dict(type_)
            for item in items:
                self.insert(result, item)
            return result
        if callable(type_.declared) and not (len(items) == 1 and type_of(first).declared is type_.declared):
            return type_.declared(self, type_, items, braced=True)
        if len(items) == 1:
            return self.convert(first, type_)
        if not items and name != "auto":
            return "" if name == "string" else None if name in ("pointer", "function") else self.cast(0, type_)
        raise mismatch(items, type_)

    def _sequence(self, items: Braces, type_: Type, *, as_items: bool) -> Any:
        if not type_.args:
            if not items:
                raise mismatch(items, type_)
            type_ = Type(type_.name, (type_of(read(items[0])),))
        item = type_.args[0]
        first = read(items[0]) if items else None
        is_plain = not callable(item.declared) and item.name not in (*SEQUENCES, *TUPLES, *DICTS, "auto")
        if type_.name == "vector" and not as_items and len(items) <= 2:
            # No item can be made from a number or an iterator, so these braces mean a constructor: `{n, DT_INT8}`.
            counted = type(first) in NUMBERS and item.name not in (*operators.ARITHMETIC, "auto")
            if (counted and not callable(item.declared)) or isinstance(first, Cursor):
                return self.construct(type_, items)
        if len(items) == 1 and isinstance(first, Braces) and not as_items:
            doubled = type_.name == "array" and (is_plain or all(isinstance(inner, Braces) for inner in first))
            if doubled or (is_plain and len(first) > 1):
                return self._sequence(first, type_, as_items=False)
        values = [v if type(v) is Enumerator and v.type is item else self.convert(v, item) for v in items]
        if type_.name == "array":
            missing = self._extent(type_, len(values)) - len(values)
            if missing < 0:
                raise UnsupportedError(f"the array is given {len(values)} items for {len(values) + missing}")
            values += [self.convert(Braces(), item) for _ in range(missing)]
            type_ = Type("array", (item, len(values)))
        return Vector(type_, values)

    def key(self, container: Dict, value: Any) -> Any:
        key = self.convert(value, container.type.args[0])
        if isinstance(key, Enumerator):
            return key.number
        if not isinstance(key, str | int):
            raise mismatch(key, "the key of a map")
        return key

    def insert(self, container: Dict, item: Any) -> Any:
        """Add a pair to a map or a key to a set, unless the key is there. Return the key."""
        is_set = container.type.name.endswith("set")
        pair = self.convert(Braces([item]) if is_set else item, Type("pair", container.type.args[: 2 - is_set]))
        key = self.key(container, pair[0])
        container.setdefault(key, pair)
        return key


def cursor(value: Any) -> Cursor:
    """An iterator, or an array as the pointer that it decays to."""
    value = read(value)
    if isinstance(value, Vector) and value.type.name == "array":
        return Cursor(value, 0)
    if not isinstance(value, Cursor):
        raise mismatch(value, "an iterator")
    return value
