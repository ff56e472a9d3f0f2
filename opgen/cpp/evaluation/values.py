"""C++ values and types while a def is evaluated.

`int`, `double`, `bool`, `nullptr` and `std::string` are Python's own types. An expression gives an `Operand`:
a `Value`, or a `Ref` if the expression is an lvalue.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import ClassVar, NamedTuple, TypeAlias

from tree_sitter import Node

from opgen.cpp.errors import UnknownNameError, UnsupportedError
from opgen.cpp.evaluation.budget import check_size

Value: TypeAlias = (
    "int | float | str | Enumerator | Braces | Vector | Dict | Cursor | DictCursor | Pointer | Object "
    "| Type | Symbol | Unknown | Unset | None"
)
Operand: TypeAlias = "Value | Ref"
Key: TypeAlias = int | str  # of a map or a set


class Type(NamedTuple):
    """A built-in type by its short name (`int64`, `string`, `vector`), an enum, a class, or `auto`."""

    name: str
    args: tuple[Value, ...] = ()  # template arguments: types, and the length of an array
    declared: "EnumMembers | ClassInfo | None" = None
    const_args: frozenset[int] = frozenset()  # the positions of the template arguments that are const

    def __str__(self) -> str:
        if not self.args:
            return self.name
        return f"{self.name}<{', '.join(map(str, self.args))}>"

    def argument(self, index: int) -> "Type":
        """A template argument that must be a type."""
        if index < len(self.args) and isinstance(found := self.args[index], Type):
            return found
        raise UnsupportedError(f"opgen cannot determine the item type of this {self.name}")

    @property
    def entry(self) -> "Type":
        """The `pair<const K, V>` that a map holds."""
        return Type("pair", self.args[:2], const_args=self.const_args | {0})

    @property
    def is_class(self) -> bool:
        return isinstance(self.declared, ClassInfo)

    @property
    def is_enum(self) -> bool:
        return isinstance(self.declared, EnumMembers)

    @property
    def members(self) -> dict[str, "Enumerator"]:
        """The members of an enum."""
        assert isinstance(self.declared, EnumMembers)
        return self.declared.by_name


class CArray(Type):
    """The type `T[n]`. It differs from `std::array<T, n>` only in that it decays to a pointer."""


class PointerType(Type):
    """A pointer to a known type. It equals `POINTER`, and only a conversion to it looks at the pointee."""

    pointee: Type


AUTO = Type("auto")
C_STRING = Type("const char*")
BOOL = Type("bool")
BIT_VECTOR = Type("vector", (BOOL,))  # C++ reaches its items through proxy objects
STRING = Type("string")
INT64 = Type("int64")
FLOAT = Type("float")
POINTER = Type("pointer")

SEQUENCES = ("vector", "array", "initializer_list")
TUPLES = ("pair", "tuple")
DICTS = ("map", "unordered_map", "set", "unordered_set")


class CString(str):
    """A `const char*` or an array of characters."""


class StringLiteral(CString):
    """A pointer to a literal. The compiler gives equal literals the same address."""


class Enumerator(NamedTuple):
    type: Type
    name: str  # empty for a number that was cast to the enum and matches no member
    number: int  # in the enum's underlying type


class EnumMembers:
    """The members of an enum. They refer back to their type, so this table is compared by identity."""

    def __init__(self, namespace: str) -> None:
        self.namespace = namespace
        self.by_name: dict[str, Enumerator] = {}


class ClassInfo:
    """The definition of a class, which is either the file's own or one of CANN's."""

    namespace = "ops::"


@dataclass(eq=False)
class NativeClass(ClassInfo):
    stand_in: Callable[..., "Native"]  # takes the interpreter, the call's node and the arguments
    argument_counts: tuple[int, ...]  # of the constructors that a def can call


class UInt64(int):
    pass


def _subclasses(base: type, *names: str) -> dict[type, str]:
    return {type(name, (base,), {}): name for name in names}


# The Python class of a number gives its C++ type. The entries are in order of conversion rank.
NUMBERS: dict[type, str] = {
    bool: "bool",
    **_subclasses(int, "char", "int8", "uint8", "int16", "uint16"),
    int: "int32",
    **_subclasses(int, "uint32", "int64"),
    UInt64: "uint64",
    **_subclasses(int, "long long", "unsigned long long"),
    **_subclasses(float, "float"),
    float: "double",
}


class Braces(list[Operand]):
    """A braced list that has not been converted to a type yet."""


class Vector(list[Value]):
    """A vector, array, pair or tuple."""

    def __init__(self, type_: Type, items: Iterable[Value] = ()) -> None:
        super().__init__(items)
        self.type = type_
        check_size(len(self))


class Dict(dict[Key, list[Value]]):
    """A map or a set. Each entry is stored in a list of one item, so that a `Ref` can point to it."""

    def __init__(self, type_: Type) -> None:
        super().__init__()
        self.type = type_

    @property
    def is_set(self) -> bool:
        return self.type.name in ("set", "unordered_set")


class Cursor(NamedTuple):
    """An iterator of a `Vector`."""

    container: Vector
    at: int
    step: int = 1


class DictCursor(NamedTuple):
    """An iterator of a `Dict`."""

    container: Dict
    key: Key | None  # None for `end()`


class Pointer(NamedTuple):
    target: Operand


class Symbol:
    """What a name can refer to besides data and types: a function, a namespace or an unevaluated declaration."""


@dataclass(frozen=True)
class InexactType(Symbol):
    """An alias or a template parameter that may stand for `const type`, or even for a reference to it."""

    type: Type
    may_be_reference: bool = False


@dataclass(frozen=True)
class Unknown:
    """A name without a declaration. It can name a callback, and any other use is refused."""

    name: str
    node: Node

    def error(self) -> UnknownNameError:
        return UnknownNameError(f"opgen does not know '{self.name}'", self.node)


class Unset:
    """The content of a variable that is uninitialised or was moved from."""


UNSET = Unset()


class Object:
    """An instance of a class, which is either the file's own or one of CANN's."""

    type: Type

    def copy(self) -> "Object":
        raise UnsupportedError(f"opgen cannot copy a {self.type}")


class Native(Object):
    """An instance of one of CANN's classes."""

    methods: ClassVar[frozenset[str]] = frozenset()

    def call(self, method: str, args: list[Value], site: Node) -> Value:
        raise UnsupportedError(f"{self.type} has no setter {method} that takes {len(args)} arguments")


class Ref:
    """A place that holds a value: an item of a container, or a variable, which is a list of one item."""

    __slots__ = ("holder", "index", "type")

    def __init__(self, type_: Type, holder: list[Value], index: int = 0) -> None:
        self.type = type_
        self.holder = holder
        self.index = index

    def peek(self) -> Value:
        """The value, which may be `UNSET`."""
        try:
            return self.holder[self.index]
        except IndexError:
            raise UnsupportedError("this refers to an item that was removed") from None

    def get(self) -> Value:
        value = self.peek()
        if value is UNSET:
            raise UnsupportedError("this is read when it has no value")
        return value

    def set(self, value: Value) -> None:
        self.holder[self.index] = value


class BitProxy(Ref):
    """An `auto` copy of an item of a `vector<bool>`. In C++ it still refers to the item, unless the vector is const."""

    def __init__(self, item: Ref) -> None:
        super().__init__(item.type, [item.get()])
        self.item = item

    def peek(self) -> Value:
        if self.item.peek() != self.holder[0]:
            raise self._error()
        return self.holder[0]

    def set(self, value: Value) -> None:
        raise self._error()

    def _error(self) -> UnsupportedError:
        return UnsupportedError("opgen cannot determine whether this auto variable refers to an item of a vector<bool>")


def read(operand: Operand) -> Value:
    return operand.get() if isinstance(operand, Ref) else operand


def peek(operand: Operand) -> Value:
    """Like `read`, but a variable without a value gives `UNSET`."""
    return operand.peek() if isinstance(operand, Ref) else operand


def type_of(value: Value) -> Type:
    if isinstance(value, int | float):
        return Type(NUMBERS[type(value)])
    if isinstance(value, str):
        return C_STRING if isinstance(value, CString) else STRING
    if isinstance(value, Enumerator | Vector | Dict | Object):
        return value.type
    return AUTO


def operand_type(operand: Operand) -> Type:
    """Like `type_of`, but it also knows the type of a variable that has no value or holds a null pointer."""
    type_ = type_of(peek(operand))
    return operand.type if isinstance(operand, Ref) and type_ == AUTO else type_


def as_vector(value: Value) -> Vector:
    if not isinstance(value, Vector):
        raise mismatch(value, "a vector or an array")
    return value


def mismatch(value: Value, expected: Type | str) -> UnsupportedError:
    if isinstance(value, Unknown):
        return value.error()
    if isinstance(value, Braces):
        found = "a braced list"
    elif type_of(value) == AUTO:
        found = "this"
    else:
        found = str(type_of(value))
    return UnsupportedError(f"opgen cannot use {found} as {expected}")
