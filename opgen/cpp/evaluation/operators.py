"""C++'s arithmetic: the widths of its numbers, its literals and its operators."""

import math
import operator
import re
import sys
from collections.abc import Callable
from itertools import islice

from opgen.base.widths import float32, integer_range
from opgen.cpp.errors import UnsupportedError
from opgen.cpp.evaluation.budget import check_size
from opgen.cpp.evaluation.values import (
    NUMBERS,
    CArray,
    CString,
    Cursor,
    DictCursor,
    Enumerator,
    Pointer,
    StringLiteral,
    Type,
    Unknown,
    Value,
    Vector,
    mismatch,
    type_of,
)
from opgen.model.vocabulary import END_ENUMERATORS

ARITHMETIC = frozenset(NUMBERS.values())

_CLASSES: dict[str, Callable[[float], int | float]] = {name: cls for cls, name in NUMBERS.items()}
_RANKS = list(NUMBERS.values())
_SAME_RANGE = {"long long": "int64", "unsigned long long": "uint64"}
_PORTABLE_CHARS = range(128)
_INTEGER = re.compile(r"(?P<digits>0x[0-9a-f]{1,32}|0b[01]{1,64}|0[0-7]{0,32}|[1-9][0-9]{0,32})(?P<suffix>u?l{0,2}u?)")
COMPARISONS = {
    "==": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge,
}  # fmt: skip
INTEGER_OPERATORS: dict[str, Callable[[int, int], int]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
    "/": lambda a, b: abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1),
    "%": lambda a, b: abs(a) % abs(b) * (1 if a >= 0 else -1),
}
_FLOAT_LIMITS = {
    "float": {"max": (2 - 2.0**-23) * 2.0**127, "min": 2.0**-126, "epsilon": 2.0**-23},
    "double": {"max": sys.float_info.max, "min": sys.float_info.min, "epsilon": sys.float_info.epsilon},
}
_FLOAT_OPERATORS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}


def number(name: str, value: Value) -> int | float:
    """Convert a number or an enumerator to the arithmetic type of that name."""
    if isinstance(value, Enumerator):
        if is_end_marker(value):
            raise UnsupportedError(f"the number of {value.name} depends on the version of CANN")
        value = value.number
    if not isinstance(value, int | float):
        raise mismatch(value, name)
    if name == "float":
        return _CLASSES[name](float32(value))
    if name in ("bool", "double"):
        return _CLASSES[name](value)
    span = range_of(name)
    if name == "char" and not span.start <= value < span.stop:
        raise UnsupportedError(f"the value of {value} as a char depends on the machine: char is unsigned on Arm")
    if isinstance(value, float) and not (math.isfinite(value) and int(value) in span):
        raise UnsupportedError(f"{value} is out of range for {name}")
    return _CLASSES[name]((int(value) - span.start) % (span.stop - span.start) + span.start)


def is_end_marker(member: Enumerator) -> bool:
    """Whether it ends one of CANN's enums. A later version gives its number to a new member."""
    enum = member.type.declared
    return member.name in END_ENUMERATORS and enum is not None and enum.namespace == "ge::"


def range_of(name: str) -> range:
    """The values that an integer type holds on every machine."""
    return _PORTABLE_CHARS if name == "char" else integer_range(_SAME_RANGE.get(name, name))


def numeric_limit(type_name: str, which: str) -> int | float:
    limits: dict[str, float] = {}
    if type_name in _FLOAT_LIMITS:
        limits = _FLOAT_LIMITS[type_name]
        limits = limits | {"lowest": -limits["max"], "infinity": math.inf, "quiet_NaN": math.nan}
    elif type_name in ARITHMETIC - {"bool", "char"}:
        span = range_of(type_name)
        limits = {"min": span.start, "lowest": span.start, "max": span.stop - 1}
    if which not in limits:
        raise UnsupportedError(f"opgen does not know numeric_limits<{type_name}>::{which}")
    return number(type_name, limits[which])


def integer(value: Value, name: str = "int64") -> int:
    """Convert to a C++ integer type, and return the result as a plain `int`."""
    return int(number(name, value))


def literal(text: str) -> int | float:
    unsigned = text.lower().replace("'", "").lstrip("+-")
    match = _INTEGER.fullmatch(unsigned)
    result = _integer_literal(match["digits"], match["suffix"]) if match else _float_literal(unsigned)
    if result is None:
        raise UnsupportedError(f"opgen cannot read the number {text[:40]}")
    return unary("-", result) if text.startswith("-") else result


def _integer_literal(digits: str, suffix: str) -> int | float | None:
    """The value in the first type that can hold it and that its base and suffix allow."""
    is_decimal = not digits.startswith("0")
    is_octal = not is_decimal and digits.isdigit()
    value = int(digits, 8 if is_octal else 0)
    sizes = [("int32", "uint32"), ("int64", "uint64"), ("long long", "unsigned long long")]
    for signed, unsigned in sizes[suffix.count("l") :]:
        if "u" not in suffix and value in range_of(signed):
            return number(signed, value)
        if ("u" in suffix or not is_decimal) and value in range_of(unsigned):
            return number(unsigned, value)
    return None


def _float_literal(text: str) -> float | None:
    if text.endswith("l"):
        raise UnsupportedError("opgen cannot evaluate a long double, whose precision depends on the machine")
    digits = text.removesuffix("f")
    if digits.isdigit():
        return None
    try:
        value = float.fromhex(digits) if digits.startswith("0x") else float(digits)
    except (ValueError, OverflowError):
        return None
    return number("float", value) if text.endswith("f") else value


def truth(value: Value) -> bool:
    if value is None or isinstance(value, str | Pointer):
        return value is not None
    return bool(number("bool", value))


def common_type(*types: Type) -> Type:
    """The type in which an operation on numbers and enumerators is carried out."""
    names: list[str] = []
    for type_ in types:
        if type_.is_enum:
            names += [type_of(member.number).name for member in islice(type_.members.values(), 1)]
        elif type_.name in ARITHMETIC:
            names.append(type_.name)
        else:
            raise UnsupportedError(f"opgen cannot use {type_} as a number")
    return Type(_widest(names))


def _common_type(*values: Value) -> str:
    numbers = (value.number if isinstance(value, Enumerator) else value for value in values)
    return _widest([NUMBERS.get(type(value), "int32") for value in numbers])


def _widest(names: list[str]) -> str:
    widest = max(("int32", *names), key=_RANKS.index)
    return "unsigned long long" if widest == "long long" and "uint64" in names else widest


def decayed(value: Value) -> Value:
    """A C array as a pointer to its first item. Other values stay as they are."""
    return Cursor(value, 0) if isinstance(value, Vector) and isinstance(value.type, CArray) else value


def cursor(value: Value) -> Cursor:
    """An iterator, or an array as the pointer that it decays to."""
    value = decayed(value)
    if not isinstance(value, Cursor):
        raise mismatch(value, "an iterator of a vector or an array")
    return value


def unary(sign: str, operand: Value) -> int | float:
    if sign in ("!", "not"):
        return not truth(operand)
    name = _common_type(operand)
    value = number(name, operand)
    if sign == "+":
        return value
    if sign == "-":
        return number(name, -value)
    if isinstance(value, float):
        raise mismatch(value, "an integer")
    return number(name, ~value)


def binary(sign: str, left: Value, right: Value) -> Value:
    for value in (left, right):
        if isinstance(value, Unknown):
            raise value.error()
    left, right = decayed(left), decayed(right)
    if isinstance(left, CString) and isinstance(right, CString):
        return _compare_addresses(sign, left, right)
    if isinstance(left, str) and isinstance(right, str):
        if sign == "+":
            check_size(len(left) + len(right))
            return left + right
        if sign in COMPARISONS:
            return bool(COMPARISONS[sign](left, right))
    if sign in ("==", "!=") and (equal := _equal(left, right)) is not None:
        return equal if sign == "==" else not equal
    if isinstance(left, Cursor | DictCursor):
        return _iterator_arithmetic(sign, left, right)
    return _arithmetic(sign, left, right)


def _compare_addresses(sign: str, left: CString, right: CString) -> bool:
    are_literals = isinstance(left, StringLiteral) and isinstance(right, StringLiteral)
    if sign not in ("==", "!=") or (left == right and not are_literals):
        raise UnsupportedError(f"opgen cannot apply {sign} to the addresses in two const char*")
    return bool(COMPARISONS[sign](left, right))


def _equal(left: Value, right: Value) -> bool | None:
    """Compare null pointers, containers or map iterators. The result is None for other values."""
    if left is None or right is None:
        return truth(left) == truth(right)
    if isinstance(left, Vector) and isinstance(right, Vector):
        return len(left) == len(right) and all(binary("==", *pair) for pair in zip(left, right, strict=True))
    if isinstance(left, DictCursor) and isinstance(right, DictCursor) and left.container is right.container:
        return left.key == right.key
    return None


def _iterator_arithmetic(sign: str, left: Cursor | DictCursor, right: Value) -> Value:
    if isinstance(left, Cursor):
        if isinstance(right, Cursor) and right.container is left.container:
            return _arithmetic(sign, number("int64", left.at * left.step), right.at * left.step)
        if sign == "+":
            return left._replace(at=left.at + integer(right) * left.step)
        if sign == "-":
            return left._replace(at=left.at - integer(right) * left.step)
    raise UnsupportedError(f"opgen cannot apply {sign} to this iterator")


def _arithmetic(sign: str, left: Value, right: Value) -> int | float:
    is_shift = sign in ("<<", ">>")
    name = _common_type(left) if is_shift else _common_type(left, right)
    left, right = number(name, left), number(name, right)
    if sign in COMPARISONS:
        return bool(COMPARISONS[sign](left, right))
    if sign in ("/", "%") and right == 0:
        if isinstance(left, float) and sign == "/":
            return number(name, left * math.copysign(math.inf, right))
        raise UnsupportedError("this divides by zero")
    if isinstance(left, int) and isinstance(right, int):
        if sign in INTEGER_OPERATORS:
            return number(name, INTEGER_OPERATORS[sign](left, right))
        bits = 32 if name.endswith("32") else 64
        if is_shift and 0 <= right < bits:
            return number(name, left << right if sign == "<<" else left >> right)
    elif sign in _FLOAT_OPERATORS:
        return number(name, _FLOAT_OPERATORS[sign](left, right))
    raise UnsupportedError(f"opgen cannot apply {sign} to these values")
