"""The value of an attribute, as a spec writes it."""

import math

from opgen.base.widths import INTEGER_LIMITS, fits_float32, integer_range, short_float32
from opgen.base.words import suggest
from opgen.model.op import Value
from opgen.model.terms import AttrType
from opgen.model.vocabulary import DTYPES, canonical
from opgen.yamldoc.node import Node

_NOT_FINITE = {"inf": math.inf, "+inf": math.inf, "-inf": -math.inf, "nan": math.nan}
_DTYPES_BY_NUMBER = {number: name for name, number in DTYPES.items()}
_EXAMPLES = {
    AttrType.BOOL: "true or false",
    AttrType.INT: "a whole number",
    AttrType.FLOAT: "a number, such as 1e-5 or .inf",
}


class _InvalidValueError(Exception):
    def __init__(self, node: Node, message: str, hint: str) -> None:
        super().__init__(message)
        self.node = node
        self.hint = hint


def read_value(holder: Node, key: str, type_: AttrType, rule: str = "invalid-default") -> Value | None:
    """The value under a key of a mapping. It is None if the key is absent, or if the value is reported as invalid."""
    node = holder[key]
    if not node.exists:
        return None
    if type_ is AttrType.STRING and not (node.is_list or node.is_mapping):
        return holder.spelling(key)
    return typed_value(node, type_, rule)


def typed_value(node: Node, type_: AttrType, rule: str = "invalid-default") -> Value | None:
    """A value as the model stores it. One of another type is reported."""
    try:
        return _convert(node, type_)
    except _InvalidValueError as error:
        error.node.leave_out(rule, str(error), error.hint)
        return None


def _convert(node: Node, type_: AttrType) -> Value:
    value = node.value
    if type_.item is not None:
        if not node.is_list:
            raise _InvalidValueError(node, f"a value of type {type_} is a list", f"write [{value}]")
        return tuple(_convert(item, type_.item) for item in node.items())
    match type_, value:
        case AttrType.BOOL, bool():
            return value
        case _, bool():  # in Python it would pass for a number
            pass
        case AttrType.INT, int():
            if value not in integer_range("int64"):
                raise _InvalidValueError(node, "the number does not fit in 64 bits", "use one from -2**63 to 2**63 - 1")
            return value
        case AttrType.INT, str() if value in INTEGER_LIMITS:
            return INTEGER_LIMITS[value]
        case AttrType.FLOAT, int() | float():
            if not fits_float32(value):
                hint = "CANN's floats have 32 bits: use 0, .inf, or a size from 1.4e-45 to 3.4e38"
                raise _InvalidValueError(node, "a 32-bit float cannot hold this number", hint)
            return short_float32(value)
        case AttrType.FLOAT, str() if value.lower() in _NOT_FINITE:
            return _NOT_FINITE[value.lower()]
        case AttrType.DTYPE, int() if value in _DTYPES_BY_NUMBER:
            return _DTYPES_BY_NUMBER[value]
        case AttrType.DTYPE, str():
            if dtype := canonical("dtype", value):
                return dtype
            raise _InvalidValueError(node, f"unknown dtype '{value}'", suggest(value, DTYPES, "name a dtype"))
    if node.is_list and type_ in _EXAMPLES:
        hint = f"make the type list_{type_}"
    else:
        hint = f"write {_EXAMPLES.get(type_, f'one {type_}')}"
    raise _InvalidValueError(node, f"this is not a value of type {type_}", hint)
