"""C++ values and types while a def is evaluated.

`int`, `double`, `bool`, `nullptr` and both kinds of string are Python's own. An expression gives a value, or a `Ref`
where it is an lvalue.
"""

from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

from tree_sitter import Node

from opgen.base import limits
from opgen.cpp.errors import LimitError, UnknownNameError, UnsupportedError


class Type(NamedTuple):
    """A built-in type by its short name (`int64`, `string`, `vector`), an enum, a class, or `auto`."""

    name: str
    args: tuple[Any, ...] = ()
    declared: Any = None  # for an enum, its members; for a class, what makes one

    def __str__(self) -> str:
        return f"{self.name}<{', '.join(map(str, self.args))}>" if self.args else self.name


AUTO, BOOL, STRING, INT64, FLOAT = (Type(name) for name in ("auto", "bool", "string", "int64", "float"))


class UInt64(int):
    pass


def _subclasses(base: type, *names: str) -> dict[type, str]:
    return {type(name, (base,), {}): name for name in names}


# A number's class says its C++ type. They stand in order of rank.
NUMBERS: dict[type, str] = {
    bool: "bool",
    **_subclasses(int, "int8", "uint8", "int16", "uint16"),
    int: "int32",
    **_subclasses(int, "uint32", "int64"),
    UInt64: "uint64",
    **_subclasses(float, "float"),
    float: "double",
}


class Enumerator(NamedTuple):
    type: Type
    name: str
    number: int  # in the enum's underlying type


class Braces(list[Any]):
    """A braced list that has not met its type yet."""


class Vector(list[Any]):
    """A vector, array, pair or tuple."""

    def __init__(self, type_: Type, items: Any = ()) -> None:
        super().__init__(items)
        self.type = type_
        check_size(len(self))


class Dict(dict[Any, Vector]):
    """A map or a set. Each key leads to its pair."""

    def __init__(self, type_: Type) -> None:
        super().__init__()
        self.type = type_


class Cursor(NamedTuple):
    """An iterator. For a `Dict` it holds a key, or `END`."""

    container: Any
    at: Any
    step: int = 1


END = object()


@dataclass(frozen=True)
class Unknown:
    """A name without a declaration. It can name a callback, and any other use is refused."""

    name: str
    node: Node

    def error(self) -> UnknownNameError:
        return UnknownNameError(f"opgen does not know '{self.name}'", self.node)


class Object:
    """An instance of a class, the file's own or CANN's."""

    type: Type

    def copy(self) -> "Object":
        raise UnsupportedError(f"opgen cannot copy a {self.type}")


class Native(Object):
    """An instance of one of CANN's classes."""

    methods: ClassVar[frozenset[str]] = frozenset()

    def call(self, method: str, args: list[Any], site: Node) -> Any:
        raise NotImplementedError


UNSET = object()


class Ref:
    """A place that holds a value: an item of a container, or a variable, which has a list to itself."""

    __slots__ = ("holder", "key", "type")

    def __init__(self, type_: Type, holder: Any, key: Any = 0) -> None:
        self.type, self.holder, self.key = type_, holder, key

    def peek(self) -> Any:
        """The value, or `UNSET`."""
        try:
            return self.holder[self.key]
        except IndexError:
            raise UnsupportedError("this refers to an item that is gone") from None

    def get(self) -> Any:
        value = self.peek()
        if value is UNSET:
            raise UnsupportedError("this is read while it has no value")
        return value


class Pointer(NamedTuple):
    target: Any


def read(value: Any) -> Any:
    return value.get() if type(value) is Ref else value


def type_of(value: Any) -> Type:
    if type(value) in NUMBERS or isinstance(value, str):
        return Type(NUMBERS.get(type(value), "string"))
    return value.type if isinstance(value, Enumerator | Vector | Dict | Object) else AUTO


def mismatch(value: Any, wanted: object) -> UnsupportedError:
    if isinstance(value, Unknown):
        return value.error()
    found = "a braced list" if isinstance(value, Braces) else "this" if type_of(value) == AUTO else type_of(value)
    return UnsupportedError(f"opgen cannot take {found} as {wanted}")


def check_size(size: int) -> int:
    if not 0 <= size <= limits.CPP_ITEMS:
        raise LimitError(f"a container or string passes the limit of {limits.CPP_ITEMS:,} items")
    return size


class Budget:
    """Bounds the work on one file."""

    def __init__(self) -> None:
        self.left = limits.CPP_STEPS * 8

    def spend(self, steps: int = 1, items: int = 0) -> None:
        self.left -= steps * 8 + items
        if self.left < 0:
            raise LimitError(f"evaluation passes the limit of {limits.CPP_STEPS:,} steps")
