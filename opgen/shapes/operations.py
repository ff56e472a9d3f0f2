"""The operators and functions of the language, on values in which `None` means unknown.

The helpers of the generated C++ do the same, step for step.
"""

import math
import operator
from collections.abc import Callable, Iterable, Sequence
from itertools import zip_longest
from typing import TypeAlias, TypeVar

from opgen.base import limits
from opgen.base.widths import float32, integer_range, short_float32

Int: TypeAlias = int | None
Float: TypeAlias = float | None
Bool: TypeAlias = bool | None
Shape: TypeAlias = Sequence[Int] | None
Value: TypeAlias = int | float | str | Sequence["Value"] | None

_Item = TypeVar("_Item", bound=Value)
_INT64 = integer_range("int64")


class RejectedError(Exception):
    """The call is not valid. The text is the reason."""


def text(value: object) -> str:
    """A value for a message, with `?` for what is unknown."""
    if isinstance(value, Sequence) and not isinstance(value, str):
        shown = [text(item) for item in value[: limits.RANK]]
        return f"[{', '.join(shown)}{', ...' if len(value) > len(shown) else ''}]"
    if isinstance(value, float):
        return repr(short_float32(value) if float32(value) == value else value)
    return "?" if value is None else repr(value)


# Ints


def _checked(value: int) -> int:
    if value not in _INT64:
        raise RejectedError("a number does not fit in 64 bits")
    return value


def add(left: Int, right: Int) -> Int:
    return None if left is None or right is None else _checked(left + right)


def subtract(left: Int, right: Int) -> Int:
    return None if left is None or right is None else _checked(left - right)


def multiply(left: Int, right: Int) -> Int:
    if left == 0 or right == 0:
        return 0
    return None if left is None or right is None else _checked(left * right)


def _divide(left: Int, right: Int, operation: Callable[[int, int], int]) -> Int:
    if right == 0:
        raise RejectedError("division by zero")
    return None if left is None or right is None else _checked(operation(left, right))


def floor_div(left: Int, right: Int) -> Int:
    return _divide(left, right, operator.floordiv)


def modulo(left: Int, right: Int) -> Int:
    return _divide(left, right, operator.mod)


def ceil_div(left: Int, right: Int) -> Int:
    return _divide(left, right, lambda dividend, divisor: -(-dividend // divisor))


def absolute(value: Int) -> Int:
    return None if value is None else _checked(abs(value))


def fold(items: Shape, operation: Callable[[Int, Int], Int], start: int) -> Int:
    if items is None:
        return None
    result: Int = start
    for item in items:
        result = operation(result, item)
    return result


def extreme(items: Shape, pick: Callable[[list[int]], int]) -> Int:
    """The `min` or the `max`."""
    if items is None:
        return None
    if not items:
        raise RejectedError(f"{pick.__name__}() got an empty list")
    known = [item for item in items if item is not None]
    return pick(known) if len(known) == len(items) else None


# Floats


def on_doubles(operation: Callable[[float, float], float], left: Float, right: Float) -> Float:
    """0 times an unknown float is unknown, since that float may be infinite."""
    if operation is operator.truediv and right == 0:
        raise RejectedError("division by zero")
    return None if left is None or right is None else operation(float(left), float(right))


def to_int(value: Float, rounding: Callable[[float], int]) -> Int:
    if value is None:
        return None
    if not math.isfinite(value):
        raise RejectedError(f"{value} cannot become an int")
    return _checked(rounding(value))


# Bools


def all_of(items: Iterable[Bool]) -> Bool:
    """Like `and`, it stops at the first item that is false or unknown."""
    for item in items:
        if not item:
            return item
    return True


def any_of(items: Iterable[Bool]) -> Bool:
    for item in items:
        if item is not False:
            return item
    return False


def negation(value: Bool) -> Bool:
    return None if value is None else not value


def equal(left: Value, right: Value) -> Bool:
    """One known difference makes two lists unequal, wherever it is."""
    if left is None or right is None:
        return None
    if not (isinstance(left, list) and isinstance(right, list)):
        return left == right
    if len(left) != len(right):
        return False
    results = set(map(equal, left, right))
    if False in results:
        return False
    return None if None in results else True


def agree(left: Value, right: Value) -> Value:
    """The value that two things must share, with all that is known of either."""
    if equal(left, right) is False:
        raise RejectedError(f"{text(left)} differs from {text(right)}")
    if isinstance(left, list) and isinstance(right, list):
        return list(map(agree, left, right))
    return right if left is None else left


# Lists


def check_size(items: int, ints_in_shapes: int | None = None) -> None:
    """Reject a list that is too long. For a list of shapes, also give the sum of their ranks."""
    most = limits.RULE_LIST_ITEMS if ints_in_shapes is None else limits.RULE_LIST_SHAPES
    if items > most:
        raise RejectedError(f"a list exceeds the limit of {most:,} items")
    if ints_in_shapes is not None:
        check_size(ints_in_shapes)


def position(index: int, length: int) -> int:
    """An index or an axis that may count from the end."""
    if not -length <= index < length:
        raise RejectedError(f"the index {index} is out of range for a length of {length}")
    return index % length


def item_at(items: Sequence[_Item] | None, index: Int) -> _Item | None:
    return None if items is None or index is None else items[position(index, len(items))]


def int_range(start: Int, stop: Int, step: Int) -> Shape:
    if start is None or stop is None or step is None:
        return None
    if step == 0:
        raise RejectedError("the step is zero")
    check_size(-((start - stop) // step))
    return list(range(start, stop, step))


# Shapes


def broadcast(shapes: Sequence[Shape] | None) -> Shape:
    """From left to right. It stops at the first shape whose rank is unknown."""
    if shapes is None:
        return None
    result: Sequence[Int] = []
    for shape in shapes:
        if shape is None:
            return None
        dimensions = []
        for left, right in zip_longest(reversed(result), reversed(shape), fillvalue=1):
            if left is not None and right is not None and left != right and 1 not in (left, right):
                raise RejectedError(f"{text(result)} and {text(shape)} cannot be broadcast together")
            dimensions.append(right if left == 1 or (left is None and right != 1) else left)
        result = dimensions[::-1]
    return result


def same(shapes: Sequence[Value] | None) -> Value:
    if shapes is None:
        return None
    if not shapes:
        raise RejectedError("same() got an empty list")
    result: Value = None
    for shape in shapes:
        result = agree(result, shape)
    return result


def reduce(shape: Shape, axes: Shape, keep: Bool) -> Shape:
    if shape is None or keep is None:
        return None
    # A tensor of rank 0 accepts the axes 0 and -1.
    reduced = {position(axis, max(len(shape), 1)) for axis in axes or () if axis is not None}
    if axes is None or None in axes:
        return [None] * len(shape) if keep or not shape else None
    if keep:
        return [1 if axis in reduced else dimension for axis, dimension in enumerate(shape)]
    return [dimension for axis, dimension in enumerate(shape) if axis not in reduced]


def replace(shape: Shape, axis: Int, dimension: Int) -> Shape:
    if shape is None:
        return None
    if axis is None:
        return [None] * len(shape)
    result = list(shape)
    result[position(axis, len(shape))] = dimension
    return result


def replace_several(shape: Shape, axes: Shape, dimensions: Shape) -> Shape:
    """From left to right, so an axis that is repeated gets the last of its dimensions."""
    if axes is None:
        return replace(shape, None, None)
    if dimensions is not None and len(dimensions) != len(axes):
        raise RejectedError(f"the axes {text(axes)} and the sizes {text(dimensions)} differ in length")
    for axis, dimension in zip_longest(axes, dimensions or ()):
        shape = replace(shape, axis, dimension)
    return shape
