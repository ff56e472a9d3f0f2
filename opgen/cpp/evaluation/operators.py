"""C++'s arithmetic: the widths of its numbers, its literals and its operators."""

import math
import operator
import re
from collections.abc import Callable
from typing import Any

from opgen.base.widths import float32, integer_range
from opgen.cpp.errors import UnsupportedError
from opgen.cpp.evaluation.values import (
    END,
    NUMBERS,
    Cursor,
    Dict,
    Enumerator,
    Pointer,
    Unknown,
    Vector,
    check_size,
    mismatch,
    read,
)

ARITHMETIC = frozenset(NUMBERS.values())

_CLASSES = {name: cls for cls, name in NUMBERS.items()}
_RANKS = list(NUMBERS.values())
_INTEGER = re.compile(r"(0x[0-9a-f]{1,32}|0b[01]{1,64}|0[0-7]{0,32}|[1-9][0-9]{0,32})(u?)(l{0,2})(u?)")
_COMPARISONS = {
    "==": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge,
}  # fmt: skip
_INTEGER_OPERATORS: dict[str, Callable[[int, int], int]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
    "/": lambda a, b: abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1),
    "%": lambda a, b: abs(a) % abs(b) * (1 if a >= 0 else -1),
}
_FLOAT_OPERATORS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}


def number(name: str, value: Any) -> Any:
    """A number or an enumerator as the arithmetic type of that name."""
    value = value.number if isinstance(value, Enumerator) else value
    if type(value) not in NUMBERS:
        raise mismatch(value, name)
    if name in ("bool", "double", "float"):
        return _CLASSES[name](float32(value) if name == "float" else value)
    span = integer_range(name)
    if isinstance(value, float) and not (math.isfinite(value) and int(value) in span):
        raise UnsupportedError(f"{value} has no value as {name}")
    return _CLASSES[name]((int(value) - span.start) % (span.stop - span.start) + span.start)


def literal(text: str) -> Any:
    digits = text.lower().replace("'", "").lstrip("+-")
    if match := _INTEGER.fullmatch(digits):
        written, unsigned, long = match[1], match[2] or match[4], match[3]
        value = int(written, 8 if written[0] == "0" and written.isdigit() else 0)
        names = [name for name in ("int32", "uint32", "int64", "uint64") if value in integer_range(name)]
        names = [name for name in names if not (long and "32" in name) and not (unsigned and name[0] == "i")]
        if not (unsigned or written[0] == "0"):
            names = [name for name in names if name != "uint32"]
        result = number(names[0], value) if names else None
    else:
        try:
            bare = digits.removesuffix("f").removesuffix("l")
            result = (float.fromhex if bare.startswith("0x") else float)(bare) if not bare.isdigit() else None
        except (ValueError, OverflowError):
            result = None
        result = number("float", result) if result is not None and digits.endswith("f") else result
    if result is None:
        raise UnsupportedError(f"opgen cannot read the number {text[:40]}")
    return unary("-", result) if text.startswith("-") else result


def truth(value: Any) -> bool:
    if value is None or isinstance(value, str | Pointer):
        return value is not None
    return bool(number("bool", value))


def _common(*values: Any) -> str:
    """The type in which an operation is carried out."""
    numbers = (value.number if isinstance(value, Enumerator) else value for value in values)
    return max(("int32", *(NUMBERS.get(type(value), "int32") for value in numbers)), key=_RANKS.index)


def widened(operand: Any, other: Any) -> Any:
    """One branch of `?:` in the type that it has in common with the other."""
    value = read(operand)
    return operand if type(other) is type(value) or type(other) not in NUMBERS else number(_common(value, other), value)


def unary(sign: str, value: Any) -> Any:
    if sign in ("!", "not"):
        return not truth(value)
    name = _common(value)
    value = number(name, value)
    if sign not in "+-" and isinstance(value, float):
        raise mismatch(value, "an integer")
    return number(name, value if sign == "+" else -value if sign == "-" else ~value)


def binary(sign: str, left: Any, right: Any) -> Any:
    for value in (left, right):
        if isinstance(value, Unknown):
            raise value.error()
    if isinstance(left, str) and isinstance(right, str) and (sign == "+" or sign in _COMPARISONS):
        check_size(len(left) + len(right))
        return left + right if sign == "+" else _COMPARISONS[sign](left, right)
    if sign in ("==", "!=") and (left is None or right is None):
        return (truth(left) == truth(right)) == (sign == "==")
    if sign in ("==", "!=") and isinstance(left, Vector) and isinstance(right, Vector):
        return (left == right) == (sign == "==")
    if isinstance(left, Vector) and left.type.name == "array":
        left = Cursor(left, 0)
    if isinstance(left, Cursor):
        return _cursor(sign, left, right)
    return _arithmetic(sign, left, right)


def _cursor(sign: str, left: Cursor, right: Any) -> Any:
    is_dict = isinstance(left.container, Dict)
    if isinstance(right, Cursor) and right.container is left.container:
        if sign in ("==", "!="):
            return (left.at is right.at or (END not in (left.at, right.at) and left.at == right.at)) == (sign == "==")
        if not is_dict:
            return _arithmetic(sign, number("int64", left.at * left.step), right.at * left.step)
    elif sign in ("+", "-") and not is_dict:
        return left._replace(at=left.at + number("int64", right) * left.step * (1 if sign == "+" else -1))
    raise UnsupportedError(f"opgen cannot apply {sign} to this iterator")


def _arithmetic(sign: str, left: Any, right: Any) -> Any:
    name = _common(left) if sign in ("<<", ">>") else _common(left, right)
    left, right = number(name, left), number(name, right)
    if sign in _COMPARISONS:
        return _COMPARISONS[sign](left, right)
    if sign in "/%" and right == 0:
        if isinstance(left, float) and sign == "/":
            return number(name, left * math.copysign(math.inf, right))
        raise UnsupportedError("this divides by zero")
    if isinstance(left, float) and sign in _FLOAT_OPERATORS:
        return number(name, _FLOAT_OPERATORS[sign](left, right))
    if isinstance(left, int) and sign in _INTEGER_OPERATORS:
        return number(name, _INTEGER_OPERATORS[sign](left, right))
    if isinstance(left, int) and sign in ("<<", ">>") and 0 <= right < int(name[-2:]):
        return number(name, left << right if sign == "<<" else left >> right)
    raise UnsupportedError(f"opgen cannot apply {sign} to these values")
