"""Initialise a value of one type from others, as C++ does."""

from collections.abc import Sequence
from dataclasses import replace

from opgen.cpp.errors import UnsupportedError
from opgen.cpp.evaluation import operators
from opgen.cpp.evaluation.budget import check_size
from opgen.cpp.evaluation.scope import Function, Instance, Signature
from opgen.cpp.evaluation.values import (
    AUTO,
    C_STRING,
    INT64,
    UNSET,
    Braces,
    ClassInfo,
    Context,
    CString,
    Cursor,
    Dict,
    DictCursor,
    Enumerator,
    EnumMembers,
    Key,
    Object,
    Operand,
    Pointer,
    PointerType,
    Ref,
    StringLiteral,
    Type,
    Unknown,
    Value,
    Vector,
    mismatch,
    peek,
    read,
    type_of,
)

SEQUENCES = ("vector", "array", "initializer_list")
TUPLES = ("pair", "tuple")
DICTS = ("map", "unordered_map", "set", "unordered_set")


class Converter(Context):
    """Conversions for one file. They copy, so they count against its budget."""

    def convert(self, operand: Operand, type_: Type) -> Value:
        """Copy-initialisation. The result shares nothing with `operand`."""
        value = read(operand)
        name = type_.name
        if isinstance(value, Enumerator) and value.type is type_:
            return value
        if isinstance(value, Braces):
            return self._from_braces(value, type_)
        if name == "pointer":
            return _to_pointer(operators.decayed(value), type_)
        if isinstance(value, Function) and type_.args and isinstance(signature := type_.args[0], Signature):
            return replace(value, wrappers=(*value.wrappers, signature.overload))
        if name in ("auto", "function") or _has_declared_type(value, type_):
            return self.copy(value)
        if name == "bool":
            return operators.truth(value)
        if name in operators.ARITHMETIC:
            return operators.number(name, value)
        if name == "string" and isinstance(value, str):
            return str(value)
        if type_ == C_STRING and isinstance(value, str):
            return value if isinstance(value, CString) else CString(value)
        if name == "char[]" and isinstance(value, str):
            return CString(value)
        if name in ("string", C_STRING.name) and value is None:
            return value
        if name in (*SEQUENCES, *TUPLES) and isinstance(value, Vector):
            return self._from_braces(Braces(value), type_ if type_.args else value.type, as_items=True)
        if name in DICTS and isinstance(value, Dict):
            return self.copy(value)
        if isinstance(type_.declared, ClassInfo) and not isinstance(value, Unknown):
            if isinstance(value, Instance) and value.base:
                return self.convert(value.base, type_)
            return type_.declared.convert(self, type_, value)
        raise mismatch(value, type_)

    def convert_to_vector(self, operand: Operand, item_type: Type, container: str = "vector") -> Vector:
        return as_vector(self.convert(operand, Type(container, (item_type,))))

    def cast(self, operand: Operand, type_: Type) -> Value:
        value = read(operand)
        if isinstance(type_.declared, EnumMembers) and isinstance(value, int | float | Enumerator):
            return _cast_to_enum(value, type_)
        if type_.is_class and not isinstance(value, Object | Braces | Unknown):
            return self.construct(type_, [value])
        if type_.name == "void":
            return None
        return self.convert(value, type_)

    def copy(self, value: Value) -> Value:
        if isinstance(value, Vector):
            self.budget.spend(items=len(value))
            return Vector(value.type, [item if isinstance(item, Enumerator) else self.copy(item) for item in value])
        if isinstance(value, Dict):
            copied = Dict(value.type)
            for key, [entry] in value.items():
                copied[key] = [self.copy(entry)]
            return copied
        if isinstance(value, Instance):
            return value.copied(self.copy)
        if isinstance(value, Object):
            return value.copy()
        return value

    def construct(self, type_: Type, arguments: Sequence[Operand]) -> Value:
        """Direct initialisation, with parentheses."""
        args = [read(argument) for argument in arguments]
        is_copy = len(args) == 1 and _has_declared_type(args[0], type_)
        if isinstance(type_.declared, ClassInfo) and not is_copy:
            return type_.declared.create(self, type_, arguments, braced=False)
        if not args or (type_.name in TUPLES and len(args) > 1):
            return self._from_braces(Braces(args), type_)
        if type_.name == "vector" and len(args) <= 2:
            if isinstance(args[0], int | float):
                return self._filled_vector(type_, args[0], args[1] if len(args) == 2 else Braces())
            if len(args) == 2:
                first, last = cursor(args[0]), cursor(args[1])
                items = Braces(first.container[at] for at in self.span(first, last))
                return self._from_braces(items, type_, as_items=True)
        if len(args) != 1:
            raise UnsupportedError(f"opgen cannot make a {type_} from {len(args)} values")
        return self.cast(args[0], type_)

    def _filled_vector(self, type_: Type, count: Value, fill: Value) -> Value:
        item_type = type_.argument(0) if type_.args else AUTO
        if item_type.is_class and fill == Braces():  # each item is constructed, not copied
            length = check_size(operators.integer(count))
            self.budget.spend(steps=length)
            return Vector(type_, [self.convert(fill, item_type) for _ in range(length)])
        item = self.convert(fill, item_type)
        if item_type == AUTO:
            item_type = type_of(item)
        return self.copy(Vector(Type("vector", (item_type,)), [item] * check_size(operators.integer(count))))

    def default(self, type_: Type) -> Value:
        """The value of a local variable that has no initialiser."""
        if type_.name == "array":
            return Vector(type_, [self.default(type_.argument(0)) for _ in range(self._array_length(type_, 0))])
        if type_.name in (*operators.ARITHMETIC, "pointer", C_STRING.name) or isinstance(type_.declared, EnumMembers):
            return UNSET
        return self.construct(type_, [])

    def span(self, first: Cursor, last: Cursor) -> range:
        """The indices from one iterator up to another."""
        if first.container is not last.container:
            raise UnsupportedError("opgen cannot use these two iterators as a range")
        indices = range(first.at, last.at, first.step)
        valid = range(len(first.container))
        is_backwards = (last.at - first.at) * first.step < 0
        if is_backwards or (indices and not (indices[0] in valid and indices[-1] in valid)):
            raise UnsupportedError("the range is outside its container")
        self.budget.spend(items=len(indices))
        return indices

    def _array_length(self, type_: Type, default: int) -> int:
        length = check_size(operators.integer(type_.args[1])) if len(type_.args) > 1 else default
        self.budget.spend(items=length)
        return length

    def _from_braces(self, items: Braces, type_: Type, *, as_items: bool = False) -> Value:
        """List initialisation. With `as_items`, the list holds items and cannot be the arguments of a constructor."""
        name = type_.name
        self.budget.spend(items=len(items))
        first = read(items[0]) if items else None
        if len(items) == 1 and not as_items:
            first_type = type_of(first)
            if first_type.name == name and type_.args in (first_type.args, ()) and first_type.args:
                return self.convert(first, type_) if name in TUPLES else self.copy(first)
        if name in SEQUENCES:
            return self._sequence(items, type_, as_items=as_items)
        if name == "auto" and items:
            return self._sequence(items, Type("initializer_list"), as_items=as_items)
        if name in TUPLES:
            return self._tuple(items, type_)
        if name in DICTS and type_.args:
            result = Dict(type_)
            for item in items:
                self.insert(result, item)
            return result
        is_copy = len(items) == 1 and _has_declared_type(first, type_)
        if isinstance(type_.declared, ClassInfo) and not is_copy:
            return type_.declared.create(self, type_, items, braced=True)
        if len(items) == 1:
            return self.convert(first, type_)
        if items or name == "auto":
            raise mismatch(items, type_)
        if name in ("string", "char[]"):
            return self.convert("", type_)
        if name in ("pointer", "function", C_STRING.name):
            return None
        return self.cast(0, type_)

    def _tuple(self, items: Braces, type_: Type) -> Vector:
        if type_.args:
            types = [type_.argument(index) for index in range(len(type_.args))]
        else:
            types = [type_of(read(item)) for item in items]
        if not items:
            items = Braces(Braces() for _ in types)
        if len(items) != len(types):
            raise mismatch(items, type_)
        return Vector(type_._replace(args=tuple(types)), map(self.convert, items, types))

    def _sequence(self, items: Braces, type_: Type, *, as_items: bool) -> Value:
        first = read(items[0]) if items else None
        if not type_.args:
            if not items:
                raise mismatch(items, type_)
            type_ = Type(type_.name, (type_of(first),))
        item_type = type_.argument(0)
        if not as_items:
            if type_.name == "vector" and len(items) <= 2 and _selects_constructor(first, item_type):
                return self.construct(type_, items)
            if len(items) == 1 and isinstance(first, Braces) and _has_double_braces(first, type_):
                return self._sequence(first, type_, as_items=False)
        values = [self.convert(item, item_type) for item in items]
        if type_.name == "array":
            length = self._array_length(type_, len(values))
            if length < len(values):
                raise UnsupportedError(f"the array has {length} items, but its initialiser has {len(values)}")
            values += [self.convert(Braces(), item_type) for _ in range(length - len(values))]
            type_ = type_._replace(args=(item_type, length))
        return Vector(type_, values)

    def key(self, container: Dict, value: Value) -> Key:
        key = self.convert(value, container.type.argument(0))
        self.require_builtin_operator("<", key, key)
        if isinstance(key, CString) and not isinstance(key, StringLiteral):
            raise UnsupportedError("opgen cannot look up a const char* key by its address")
        if isinstance(key, Enumerator):
            return key.number
        if not isinstance(key, str | int):
            raise mismatch(key, "the key of a map")
        return key

    def insert(self, container: Dict, item: Operand) -> Key:
        """Add a pair to a map or a key to a set, unless the key is already there. Return the key."""
        if container.is_set:
            entry = self.convert(Braces([item]), Type("pair", container.type.args[:1]))
        else:
            entry = self.convert(item, container.type.entry)
        key = self.key(container, as_vector(entry)[0])
        container.setdefault(key, [entry])
        check_size(len(container))
        return key


def _has_declared_type(value: Value, type_: Type) -> bool:
    """Whether the type is an enum or a class, and the value has exactly that type."""
    return type_.declared is not None and type_of(value).declared is type_.declared


def _to_pointer(value: Value, type_: Type) -> Value:
    """A pointer to a base class sees only that part of an object."""
    if isinstance(value, Function):
        return replace(value, is_in_pointer=bool(value.name))
    if not isinstance(type_, PointerType):
        return value
    if isinstance(value, Pointer):
        target = peek(value.target)
    elif isinstance(value, Cursor) and 0 <= value.at < len(value.container):
        target = value.container[value.at]
    else:
        return value
    if isinstance(target, Object) and type_.pointee.is_class and not _has_declared_type(target, type_.pointee):
        while isinstance(target, Instance) and target.base and not _has_declared_type(target, type_.pointee):
            target = target.base
        if not _has_declared_type(target, type_.pointee):
            raise UnsupportedError(f"opgen cannot cast this pointer to a {type_.pointee}*")
        return Pointer(Ref(type_.pointee, [target]))
    is_number = isinstance(target, int | float | Enumerator)
    if is_number and type_.pointee.name in operators.ARITHMETIC and type_of(target) != type_.pointee:
        raise UnsupportedError(f"opgen cannot cast a {type_of(target)}* to a {type_.pointee}*")
    return value


def _cast_to_enum(value: Value, type_: Type) -> Enumerator:
    if isinstance(value, Enumerator) and value.type == type_:
        return value
    members = list(type_.members.values())
    underlying = type_of(members[0].number) if members else INT64
    number = operators.number(underlying.name, value)
    assert isinstance(number, int)
    for member in members:
        if member.number == number and not operators.is_end_marker(member):
            return member
    return Enumerator(type_, "", number)


def _selects_constructor(first: Value, item_type: Type) -> bool:
    """Whether a vector's braces start with a count or an iterator that cannot be an item, as in `{n, DT_INT8}`."""
    if isinstance(first, int | float):
        return item_type.name not in (*operators.ARITHMETIC, "auto") and not item_type.is_class
    return isinstance(first, Cursor | DictCursor)


def _has_double_braces(inner: Braces, type_: Type) -> bool:
    """Whether the inner list of `{{a, b}}` holds the items, as opposed to being the only item."""
    item_type = type_.argument(0)
    is_scalar = not item_type.is_class and item_type.name not in (*SEQUENCES, *TUPLES, *DICTS, "auto")
    if type_.name == "array":
        return is_scalar or all(isinstance(item, Braces) for item in inner)
    return is_scalar and len(inner) > 1


def as_vector(value: Value) -> Vector:
    if not isinstance(value, Vector):
        raise mismatch(value, "a vector or an array")
    return value


def cursor(value: Value) -> Cursor:
    """An iterator, or an array as the pointer that it decays to."""
    value = operators.decayed(value)
    if not isinstance(value, Cursor):
        raise mismatch(value, "an iterator of a vector or an array")
    return value
