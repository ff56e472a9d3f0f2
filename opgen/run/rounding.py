"""Tell the rounding errors of a right computation from the errors of a wrong one.

When terms cancel, a small result has a large relative error. Such an element passes if two things hold:

1. The formula is right: computed in 64 bits, the element is what was expected.
2. The error is one that 32-bit arithmetic can make in this element. Its size comes from the element's sensitivity,
   which is how far it moves when the inputs change in their last digits.

Neither bound grows with an element or an input on which this element does not depend.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TypeAlias

import numpy as np

from opgen.model.definition import Definition
from opgen.run.compare import FLOAT32_EPSILON, allowed_error
from opgen.run.data import Arrays, map_arrays
from opgen.run.dtypes import Array, is_inexact, precision, widened
from opgen.shapes.call import members

# One output tensor in 64 bits, from inputs in 64 bits. It gives None if the body cannot run with them.
Formula: TypeAlias = Callable[[Arrays], Array | None]

_PROBES = 6
_NUDGE = 2.0**-20  # the largest relative change of an input in a probe
_ROUNDINGS = 256  # what the errors of a long sum add up to, in ulps
_THREE_DIGITS = 2.0**-10
_DOUBLE_NOISE = 2.0**-40  # what is left in 64 bits when numbers near 1 cancel

_WIDER = {
    r"\b(float32|(?<=np\.)single|(?<=torch\.)float)\b": "float64",
    r"\b(complex64|(?<=torch\.)cfloat)\b": "complex128",
    r"\.float\(\)": ".double()",
}


def in_64_bits(definition: Definition) -> Definition:
    """The spec with bodies that convert to 64 bits wherever its own convert to 32."""

    def wider(code: str | None) -> str | None:
        for narrow, wide in _WIDER.items():
            code = code and re.sub(narrow, wide, code)
        return code

    testing = definition.testing
    return replace(definition, testing=replace(testing, reference=wider(testing.reference), torch=wider(testing.torch)))


def is_rounding(actual: Array, inputs: Arrays, ours: Formula, theirs: Formula, least_epsilon: float = 0) -> Array:
    """The elements of `actual`, which `ours` computed in its own precision, that only rounding keeps from `theirs`."""
    inputs = map_arrays(inputs, lambda array: widened(array) if is_inexact(array.dtype) else array)
    precise, expected = ours(inputs), theirs(inputs)
    if precise is None or expected is None or not precise.shape == expected.shape == actual.shape:
        return np.zeros(actual.shape, bool)
    size = np.abs(expected)
    formula_error, error = np.abs(precise - expected), np.abs(widened(actual) - expected)
    # Constants cancel too, as in exp(x) - 1, and no change of an input shows that. They are taken to be at most 1.
    output_unit = _unit([expected])
    unit = max(output_unit, _unit([array for given in inputs.values() for array in members(given)]))
    epsilon = min(max(precision(actual.dtype)[0], least_epsilon), FLOAT32_EPSILON)

    def passes(movement: Array) -> Array:
        # Expected values may come from 32-bit arithmetic. The limit keeps a jump, as in floor(x), from excusing itself.
        slack = np.minimum(2 * movement, _THREE_DIGITS * size + _NUDGE * unit) + _DOUBLE_NOISE * output_unit
        is_right = formula_error <= allowed_error(expected, actual.dtype, FLOAT32_EPSILON) + slack
        rounding = _ROUNDINGS * epsilon * (movement / _NUDGE + size + unit)
        noise = np.where(movement < _ROUNDINGS * _DOUBLE_NOISE, 2 * movement, 0)
        is_accurate = error <= allowed_error(expected, actual.dtype, least_epsilon) + rounding + noise
        return np.asarray(np.isfinite(expected) & is_right & is_accurate)

    if (passing := passes(np.zeros(actual.shape))).all():  # the probes would change nothing
        return passing
    return passes(np.maximum(_movement(ours, inputs, precise), _movement(theirs, inputs, expected)))


def _movement(formula: Formula, inputs: Arrays, result: Array) -> Array:
    """How far each element moves when each element of the inputs is nudged."""
    generator = np.random.default_rng(0)

    def nudged(array: Array) -> Array:
        if not is_inexact(array.dtype):
            return array
        return np.asarray(array * (1 + generator.uniform(-_NUDGE, _NUDGE, array.shape)))

    movement = np.zeros(result.shape)
    for _ in range(_PROBES):
        moved = formula(map_arrays(inputs, nudged))
        if moved is not None and moved.shape == result.shape:
            movement = np.maximum(movement, np.nan_to_num(np.abs(moved - result), posinf=0))
    return movement


def _unit(arrays: Sequence[Array]) -> float:
    """The largest absolute value in those of the arrays that hold floats, but at most 1."""
    sizes = [np.abs(array) for array in arrays if is_inexact(array.dtype)]
    return min(1.0, max((float(np.max(size, initial=0, where=np.isfinite(size))) for size in sizes), default=0.0))
