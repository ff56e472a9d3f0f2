"""Initialise a value of one type from others, as C++ does."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from opgen.cpp.errors import UnsupportedError
from opgen.cpp.evaluation import calls, operators, overloads
from opgen.cpp.evaluation.budget import check_size
from opgen.cpp.evaluation.interpreter import Interpreter
from opgen.cpp.evaluation.operators import cursor
from opgen.cpp.evaluation.scope import Function, FunctionType, Instance
from opgen.cpp.evaluation.values import (
    AUTO,
    C_STRING,
    DICTS,
    INT64,
    SEQUENCES,
    TUPLES,
    UNSET,
    Braces,
    CString,
    Cursor,
    Dict,
    DictCursor,
    Enumerator,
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
    as_vector,
    mismatch,
    peek,
    read,
    type_of,
)
from opgen.cpp.syntax import text


def convert(interpreter: Interpreter, operand: Operand, type_: Type) -> Value:
    """Copy-initialisation. The result shares nothing with `operand`."""
    value = read(operand)
    name = type_.name
    if isinstance(value, Enumerator) and value.type is type_:
        return value
    if isinstance(value, Braces):
        return _from_braces(interpreter, value, type_)
    if name == "pointer":
        return _to_pointer(operators.decayed(value), type_)
    if isinstance(value, Function) and type_.args and isinstance(signature := type_.args[0], FunctionType):
        return replace(value, wrappers=(*value.wrappers, signature.overload))
    if name in ("auto", "function") or _has_declared_type(value, type_):
        return copy(interpreter, value)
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
        return _from_braces(interpreter, Braces(value), type_ if type_.args else value.type, as_items=True)
    if name in DICTS and isinstance(value, Dict):
        return copy(interpreter, value)
    if type_.is_class and not isinstance(value, Unknown):
        if isinstance(value, Instance) and value.base:
            return convert(interpreter, value.base, type_)
        return calls.instantiate(interpreter, type_, [value], implicit=True)
    raise mismatch(value, type_)


def convert_to_vector(interpreter: Interpreter, operand: Operand, item_type: Type, container: str = "vector") -> Vector:
    return as_vector(convert(interpreter, operand, Type(container, (item_type,))))


def cast(interpreter: Interpreter, operand: Operand, type_: Type) -> Value:
    value = read(operand)
    if type_.is_enum and isinstance(value, int | float | Enumerator):
        return _cast_to_enum(value, type_)
    if type_.is_class and not isinstance(value, Object | Braces | Unknown):
        return construct(interpreter, type_, [value])
    if type_.name == "void":
        return None
    return convert(interpreter, value, type_)


def copy(interpreter: Interpreter, value: Value) -> Value:
    if isinstance(value, Vector):
        interpreter.budget.spend(items=len(value))
        return Vector(value.type, [item if isinstance(item, Enumerator) else copy(interpreter, item) for item in value])
    if isinstance(value, Dict):
        copied = Dict(value.type)
        for key, [entry] in value.items():
            copied[key] = [copy(interpreter, entry)]
        return copied
    if isinstance(value, Instance):
        return _copy_instance(interpreter, value)
    if isinstance(value, Object):
        return value.copy()
    return value


def _copy_instance(interpreter: Interpreter, instance: Instance) -> Instance:
    for constructor in instance.cls.constructors:
        if not constructor.is_defaulted and constructor.parameter_types[:1] == [instance.type.name]:
            raise UnsupportedError("opgen cannot evaluate a copy constructor", constructor.node)
    duplicate = Instance(instance.type, instance.cls)
    duplicate.base = copy(interpreter, instance.base)
    declarators = [member.declarator for member in instance.cls.fields]
    references = {text(each.name) for each in declarators if each.name and each.reference}
    for name, ref in instance.fields().items():
        duplicate.names[name] = ref if name in references else Ref(ref.type, [copy(interpreter, ref.peek())])
    return duplicate


def construct(interpreter: Interpreter, type_: Type, arguments: Sequence[Operand]) -> Value:
    """Direct initialisation, with parentheses."""
    args = [read(argument) for argument in arguments]
    is_copy = len(args) == 1 and _has_declared_type(args[0], type_)
    if type_.is_class and not is_copy:
        return calls.instantiate(interpreter, type_, arguments)
    if not args or (type_.name in TUPLES and len(args) > 1):
        return _from_braces(interpreter, Braces(args), type_)
    if type_.name == "vector" and len(args) <= 2:
        if isinstance(args[0], int | float):
            return _filled_vector(interpreter, type_, args[0], args[1] if len(args) == 2 else Braces())
        if len(args) == 2:
            first, last = cursor(args[0]), cursor(args[1])
            items = Braces(first.container[at] for at in span(interpreter, first, last))
            return _from_braces(interpreter, items, type_, as_items=True)
    if len(args) != 1:
        raise UnsupportedError(f"opgen cannot make a {type_} from {len(args)} values")
    return cast(interpreter, args[0], type_)


def _filled_vector(interpreter: Interpreter, type_: Type, count: Value, fill: Value) -> Value:
    item_type = type_.argument(0) if type_.args else AUTO
    if item_type.is_class and fill == Braces():  # each item is constructed, not copied
        length = check_size(operators.integer(count))
        interpreter.budget.spend(steps=length)
        return Vector(type_, [convert(interpreter, fill, item_type) for _ in range(length)])
    item = convert(interpreter, fill, item_type)
    if item_type == AUTO:
        item_type = type_of(item)
    return copy(interpreter, Vector(Type("vector", (item_type,)), [item] * check_size(operators.integer(count))))


def default_value(interpreter: Interpreter, type_: Type) -> Value:
    """The value of a local variable that has no initialiser."""
    if type_.name == "array":
        length = _array_length(interpreter, type_, 0)
        return Vector(type_, [default_value(interpreter, type_.argument(0)) for _ in range(length)])
    if type_.name in (*operators.ARITHMETIC, "pointer", C_STRING.name) or type_.is_enum:
        return UNSET
    return construct(interpreter, type_, [])


def span(interpreter: Interpreter, first: Cursor, last: Cursor) -> range:
    """The indices from one iterator up to another."""
    if first.container is not last.container:
        raise UnsupportedError("opgen cannot use these two iterators as a range")
    indices = range(first.at, last.at, first.step)
    valid = range(len(first.container))
    is_backwards = (last.at - first.at) * first.step < 0
    if is_backwards or (indices and not (indices[0] in valid and indices[-1] in valid)):
        raise UnsupportedError("the range is outside its container")
    interpreter.budget.spend(items=len(indices))
    return indices


def _array_length(interpreter: Interpreter, type_: Type, default: int) -> int:
    length = check_size(operators.integer(type_.args[1])) if len(type_.args) > 1 else default
    interpreter.budget.spend(items=length)
    return length


def _from_braces(interpreter: Interpreter, items: Braces, type_: Type, *, as_items: bool = False) -> Value:
    """List initialisation. With `as_items`, the list holds items and cannot be the arguments of a constructor."""
    name = type_.name
    interpreter.budget.spend(items=len(items))
    first = read(items[0]) if items else None
    if len(items) == 1 and not as_items:
        first_type = type_of(first)
        if first_type.name == name and type_.args in (first_type.args, ()) and first_type.args:
            return convert(interpreter, first, type_) if name in TUPLES else copy(interpreter, first)
    if name in SEQUENCES:
        return _sequence(interpreter, items, type_, as_items=as_items)
    if name == "auto" and items:
        return _sequence(interpreter, items, Type("initializer_list"), as_items=as_items)
    if name in TUPLES:
        return _tuple(interpreter, items, type_)
    if name in DICTS and type_.args:
        result = Dict(type_)
        for item in items:
            insert(interpreter, result, item)
        return result
    is_copy = len(items) == 1 and _has_declared_type(first, type_)
    if type_.is_class and not is_copy:
        return calls.instantiate(interpreter, type_, items, braced=True)
    if len(items) == 1:
        return convert(interpreter, first, type_)
    if items or name == "auto":
        raise mismatch(items, type_)
    if name in ("string", "char[]"):
        return convert(interpreter, "", type_)
    if name in ("pointer", "function", C_STRING.name):
        return None
    return cast(interpreter, 0, type_)


def _tuple(interpreter: Interpreter, items: Braces, type_: Type) -> Vector:
    if type_.args:
        types = [type_.argument(index) for index in range(len(type_.args))]
    else:
        types = [type_of(read(item)) for item in items]
    if not items:
        items = Braces(Braces() for _ in types)
    if len(items) != len(types):
        raise mismatch(items, type_)
    return Vector(type_._replace(args=tuple(types)), map(partial(convert, interpreter), items, types))


def _sequence(interpreter: Interpreter, items: Braces, type_: Type, *, as_items: bool) -> Value:
    first = read(items[0]) if items else None
    if not type_.args:
        if not items:
            raise mismatch(items, type_)
        type_ = Type(type_.name, (type_of(first),))
    item_type = type_.argument(0)
    if not as_items:
        if type_.name == "vector" and len(items) <= 2 and _selects_constructor(first, item_type):
            return construct(interpreter, type_, items)
        if len(items) == 1 and isinstance(first, Braces) and _has_double_braces(first, type_):
            return _sequence(interpreter, first, type_, as_items=False)
    values = [convert(interpreter, item, item_type) for item in items]
    if type_.name == "array":
        length = _array_length(interpreter, type_, len(values))
        if length < len(values):
            raise UnsupportedError(f"the array has {length} items, but its initialiser has {len(values)}")
        values += [convert(interpreter, Braces(), item_type) for _ in range(length - len(values))]
        type_ = type_._replace(args=(item_type, length))
    return Vector(type_, values)


def to_key(interpreter: Interpreter, container: Dict, value: Value) -> Key:
    key = convert(interpreter, value, container.type.argument(0))
    overloads.require_builtin_operator(interpreter, "<", key, key)
    if isinstance(key, CString) and not isinstance(key, StringLiteral):
        raise UnsupportedError("opgen cannot look up a const char* key by its address")
    if isinstance(key, Enumerator):
        return key.number
    if not isinstance(key, str | int):
        raise mismatch(key, "the key of a map")
    return key


def insert(interpreter: Interpreter, container: Dict, item: Operand) -> Key:
    """Add a pair to a map or a key to a set, unless the key is already there. Return the key."""
    if container.is_set:
        entry = convert(interpreter, Braces([item]), Type("pair", container.type.args[:1]))
    else:
        entry = convert(interpreter, item, container.type.entry)
    key = to_key(interpreter, container, as_vector(entry)[0])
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
