"""The value of an attribute, from the plain data that YAML or a Python caller gives."""

import json
import math

from opgen.base.widths import INTEGER_LIMITS, fits_float32, integer_range, short_float32
from opgen.base.words import suggest
from opgen.model.op import Value
from opgen.model.terms import AttrType
from opgen.model.vocabulary import BUILT_IN, Vocabulary

Keys = tuple[str | int, ...]  # the path to one value inside some data

_NOT_FINITE = {"inf": math.inf, "+inf": math.inf, "-inf": -math.inf, "nan": math.nan}
_EXAMPLES = {
    AttrType.BOOL: "true or false",
    AttrType.INT: "an integer",
    AttrType.FLOAT: "a number, such as 1e-5 or .inf",
    AttrType.LIST_BOOL: "a list, such as [true, false] or []",
    AttrType.LIST_INT: "a list, such as [1, 2] or []",
    AttrType.LIST_FLOAT: "a list, such as [0.5, 2] or []",
    AttrType.LIST_LIST_INT: "a list of lists, such as [[1, 2], [3]] or []",
}


class InvalidValueError(ValueError):
    def __init__(self, keys: Keys, message: str, hint: str) -> None:
        super().__init__(keys, message, hint)
        self.keys = keys
        self.message = message
        self.hint = hint

    def __str__(self) -> str:
        path = "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in self.keys).removeprefix(".")
        return f"{path}: {self.message}; {self.hint}"


def attr_value(value: object, type_: AttrType, keys: Keys, vocabulary: Vocabulary) -> Value:
    """A value as the model stores it. Raises `InvalidValueError` for one of another type."""
    if type_.item is not None:
        if not isinstance(value, list):
            raise InvalidValueError(keys, f"a value of type {type_} must be a list", _list_hint(value, type_))
        return tuple(attr_value(item, type_.item, (*keys, index), vocabulary) for index, item in enumerate(value))
    match type_, value:
        case AttrType.BOOL, bool():
            return value
        case _, bool():  # in Python it would pass for a number
            pass
        case AttrType.INT, int():
            if value not in integer_range("int64"):
                raise InvalidValueError(
                    keys, "the number does not fit in 64 bits", "use a number from -2**63 to 2**63 - 1"
                )
            return value
        case AttrType.INT, str() if value in INTEGER_LIMITS:
            return INTEGER_LIMITS[value]
        case AttrType.FLOAT, int() | float():
            if not fits_float32(value):
                hint = "CANN's floats have 32 bits: use 0, .inf, or an absolute value from 1.4e-45 to 3.4e38"
                raise InvalidValueError(keys, "a 32-bit float cannot hold this number", hint)
            return short_float32(value)
        case AttrType.FLOAT, str() if value.lower() in _NOT_FINITE:
            return _NOT_FINITE[value.lower()]
        case AttrType.STRING, str():
            return value
        case AttrType.DTYPE, int() if value in vocabulary.dtype_names:
            return vocabulary.dtype_names[value]
        case AttrType.DTYPE, str():
            if dtype := vocabulary.canonical("dtype", value):
                return dtype
            raise InvalidValueError(
                keys, f"unknown dtype '{value}'", suggest(value, vocabulary.dtypes, "write a dtype, such as float32")
            )
    raise InvalidValueError(keys, f"this is not a value of type {type_}", _other_type_hint(value, type_, keys))


def _list_hint(value: object, type_: AttrType) -> str:
    """The value in as many brackets as the type needs, if that is accepted."""
    if isinstance(value, bool | int | float):
        for listed in ([value], [[value]]):
            if _is_valid(listed, type_):
                return f"write {json.dumps(listed)}"
    return f"write {_EXAMPLES[type_]}"


def _other_type_hint(value: object, type_: AttrType, keys: Keys) -> str:
    is_item = bool(keys) and isinstance(keys[-1], int)
    if isinstance(value, list) and not is_item:
        for list_type in AttrType:
            if list_type.item is type_ and _is_valid(value, list_type):
                return f"change the type to {list_type}"
    return f"write {_EXAMPLES.get(type_, f'one {type_}')}"


def _is_valid(value: object, type_: AttrType) -> bool:
    try:
        attr_value(value, type_, (), BUILT_IN)
    except InvalidValueError:
        return False
    return True
