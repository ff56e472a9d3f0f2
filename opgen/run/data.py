"""The arrays of a call."""

import math
import zlib
from collections.abc import Callable, Mapping
from typing import TypeAlias

import numpy as np

from opgen.base.widths import integer_range
from opgen.run.dtypes import Array, Dtype, Family, cann_name, family, is_inexact, numpy_dtype, widened
from opgen.shapes.call import Call, TensorCase, members

Arrays: TypeAlias = Mapping[str, Array | tuple[Array, ...]]  # an absent tensor is left out

_FLOAT_RANGE = (-2.0, 2.0)
_INTEGER_RANGE = (-9, 9)
_LARGEST_FLOAT = 1e300  # the width of a range must be finite


def input_arrays(call: Call) -> Arrays:
    """Every tensor of the call must have a dtype that NumPy has."""
    arrays: dict[str, Array | tuple[Array, ...]] = {}
    for name, given in call.inputs.items():
        if isinstance(given, TensorCase):
            arrays[name] = _array(given, name)
        else:
            arrays[name] = tuple(_array(tensor, f"{name}[{index}]") for index, tensor in enumerate(given))
    return arrays


def map_arrays(arrays: Arrays, change: Callable[[Array], Array]) -> Arrays:
    return {
        name: tuple(map(change, given)) if isinstance(given, tuple) else change(given) for name, given in arrays.items()
    }


def with_stated_values(call: Call, arrays: Arrays, *, rounded: bool = True) -> Arrays:
    """The arrays, but with the values that the call states. Unless they are `rounded`, floats keep all their digits."""

    def chosen(tensor: TensorCase, array: Array) -> Array:
        if tensor.value is None:
            return array
        if rounded or not is_inexact(array.dtype):
            return _array(tensor, "")
        return np.array(tensor.value, widened(array).dtype).reshape(tensor.shape)

    result: dict[str, Array | tuple[Array, ...]] = {}
    for name, given in arrays.items():
        group = tuple(map(chosen, call.tensors_of(name), members(given)))
        result[name] = group if isinstance(given, tuple) else group[0]
    return result


def _array(tensor: TensorCase, label: str) -> Array:
    dtype = numpy_dtype(tensor.dtype or "")
    assert dtype is not None
    if tensor.value is not None:
        # Without a dtype, NumPy would store large uint64 values as floats.
        exact = np.array(tensor.value, np.uint64 if tensor.dtype == "uint64" else None)
        return exact.astype(dtype).reshape(tensor.shape)
    # The seed is the tensor's name alone, so a call that is pasted as a case gets the same data again.
    generator = np.random.default_rng(zlib.crc32(label.encode()))
    return _random(generator, tensor, dtype).astype(dtype).reshape(tensor.shape)


def _random(generator: np.random.Generator, tensor: TensorCase, dtype: Dtype) -> Array:
    size = math.prod(tensor.shape)
    if family(dtype) in (Family.BOOL, Family.INTEGER, Family.STRING):
        first, last = _integer_range(tensor, dtype)
        return generator.integers(first, last, size, np.int64 if first < 0 else np.uint64, endpoint=True)

    low, high = (max(-_LARGEST_FLOAT, min(end, _LARGEST_FLOAT)) for end in tensor.range or _FLOAT_RANGE)
    numbers = generator.uniform(low, high, size)
    if family(dtype) is Family.COMPLEX:
        return numbers + 1j * generator.uniform(low, high, size)
    if cann_name(dtype) == "float8_e8m0":  # it has no sign
        return np.abs(numbers)
    return numbers


def _integer_range(tensor: TensorCase, dtype: Dtype) -> tuple[int, int]:
    """The tensor's range, cut to what the dtype holds."""
    least, most = 0, 1
    if family(dtype) is not Family.BOOL:
        allowed = integer_range(cann_name(dtype) if family(dtype) is Family.INTEGER else "int64")
        least, most = allowed.start, allowed.stop - 1
    low, high = (max(least, min(end, most)) for end in tensor.range or _INTEGER_RANGE)
    return math.ceil(low), max(math.ceil(low), math.floor(high))
