"""Compare shapes and values, as strictly as their dtype allows."""

from collections.abc import Callable, Sequence

import numpy as np

from opgen.base.words import count
from opgen.run.dtypes import Array, Dtype, Family, family, is_inexact, precision, widened
from opgen.shapes.call import UNKNOWN_DIMENSION, UNKNOWN_RANK

FLOAT32_EPSILON = 2.0**-23

_ULPS_BY_BYTES = {1: 1, 2: 4}
_ULPS = 8  # of wider dtypes


def shape_matches(pattern: Sequence[int], shape: Sequence[int]) -> bool:
    """An unknown dimension or rank in the pattern matches any."""
    if tuple(pattern) == UNKNOWN_RANK:
        return True
    if len(pattern) != len(shape) or tuple(shape) == UNKNOWN_RANK:
        return False
    return all(wanted in (UNKNOWN_DIMENSION, dimension) for wanted, dimension in zip(pattern, shape, strict=True))


def difference(
    actual: Array,
    expected: Array,
    source: str,
    *,
    exact: bool,
    least_epsilon: float = 0,
    excused: Callable[[], Array] | None = None,
) -> str:
    """How the reference's array differs from that of `source`, which has the same shape. It is empty if they agree.

    `least_epsilon` is the precision of the expected numbers, where their dtype promises more. `excused` finds the
    elements that differ only by rounding. It is slow, so it is called only if some floats are not close.
    """
    if is_inexact(actual.dtype):
        expected = _rounded(expected, actual.dtype)
        agrees = same(actual, expected) if exact else _close(actual, expected, least_epsilon)
        if excused and not exact and not agrees.all():
            agrees = agrees | excused()
    elif family(actual.dtype) is Family.STRING:
        agrees = actual.astype(str) == expected.astype(str)
    else:
        agrees = actual.astype(object) == expected.astype(object)  # Python compares any two numbers exactly
    wrong = np.argwhere(~np.asarray(agrees))
    if not len(wrong):
        return ""
    index = tuple(wrong[0].tolist())
    text = f"{actual[index]!s} in the reference and {expected[index]!s} in {source}"
    if actual.size > 1:
        text += f", at {list(index)} ({len(wrong):,} of {count(actual.size, 'element')} differ)"
    return text


def _rounded(array: Array, dtype: Dtype) -> Array:
    if family(array.dtype) is Family.COMPLEX and family(dtype) is not Family.COMPLEX:
        return array  # a cast would hide the imaginary parts
    return array.astype(dtype)


def same(actual: Array, expected: Array) -> Array:
    """Which elements are equal, or both NaN."""
    left, right = widened(actual), widened(expected)
    return np.asarray((left == right) | (np.isnan(left) & np.isnan(right)))


def allowed_error(expected: Array, dtype: Dtype, least_epsilon: float) -> Array:
    """A few ulps of each element, in a dtype."""
    epsilon, smallest = precision(dtype)
    ulps = _ULPS_BY_BYTES.get(dtype.itemsize, _ULPS)
    return np.asarray(ulps * max(epsilon, least_epsilon) * np.abs(expected) + smallest)


def _close(actual: Array, expected: Array, least_epsilon: float) -> Array:
    left, right = widened(actual), widened(expected)
    is_near = np.abs(left - right) <= allowed_error(right, actual.dtype, least_epsilon)
    return np.asarray(same(actual, expected) | (np.isfinite(right) & is_near))
