"""The widths of CANN's numbers."""

import math
import struct
from functools import cache

INTEGER_LIMITS = {"INT32_MIN": -(2**31), "INT32_MAX": 2**31 - 1, "INT64_MIN": -(2**63), "INT64_MAX": 2**63 - 1}


def float32(value: float) -> float:
    """The nearest 32-bit float, which is an infinity where there is none."""
    try:
        return float(struct.unpack("<f", struct.pack("<f", float(value)))[0])
    except OverflowError:
        return math.inf if value > 0 else -math.inf


def short_float32(value: float) -> float:
    """The shortest decimal that means the same 32-bit float: 1e-05 for 9.999999747378752e-06."""
    exact = float32(value)
    decimals = (float(f"{exact:.{digits}g}") for digits in range(1, 10))
    return next((decimal for decimal in decimals if float32(decimal) == exact), exact)


def fits_float32(value: float) -> bool:
    """False where 32 bits would turn a number into zero or infinity."""
    return value in (0, math.inf, -math.inf) or abs(float32(value)) not in (0, math.inf)


@cache
def integer_range(dtype: str) -> range:
    """The values of `int8`, `uint64` and their like."""
    bits = int(dtype.partition("int")[2])
    return range(1 << bits) if dtype.startswith("u") else range(-(1 << bits - 1), 1 << bits - 1)
