"""Compare shapes and values, as strictly as their dtype allows."""

from collections.abc import Iterable, Sequence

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


def magnitude(arrays: Iterable[Array]) -> float:
    """The largest finite absolute value in those of the arrays that hold floats."""
    largest = 0.0
    for array in arrays:
        if is_inexact(array.dtype):
            sizes = np.abs(widened(array))
            largest = max(largest, float(np.max(sizes, initial=0, where=np.isfinite(sizes))))
    return largest


def difference(
    actual: Array, expected: Array, source: str, *, exact: bool, scale: float = 0, least_epsilon: float = 0
) -> str:
    """How the reference's array differs from that of `source`, which has the same shape. It is empty if they agree.

    `scale` is the size of the numbers that were summed, whose rounding errors remain when they cancel. `least_epsilon`
    is the precision of the expected numbers, where their dtype promises more.
    """
    if is_inexact(actual.dtype):
        expected = _rounded(expected, actual.dtype)
        agrees = _same(actual, expected) if exact else _close(actual, expected, scale, least_epsilon)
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


def _same(actual: Array, expected: Array) -> Array:
    left, right = widened(actual), widened(expected)
    return np.asarray((left == right) | (np.isnan(left) & np.isnan(right)))


def _close(actual: Array, expected: Array, scale: float, least_epsilon: float) -> Array:
    epsilon, smallest = precision(actual.dtype)
    epsilon = max(epsilon, least_epsilon)
    ulps = _ULPS_BY_BYTES.get(actual.dtype.itemsize, _ULPS)
    left, right = widened(actual), widened(expected)
    # Sums are expected to be computed in at least 32 bits, whatever the dtype of the result.
    cancellation = _ULPS * min(epsilon, FLOAT32_EPSILON) * scale
    allowed = ulps * epsilon * np.abs(right) + smallest + cancellation
    return np.asarray(_same(actual, expected) | (np.isfinite(right) & (np.abs(left - right) <= allowed)))
