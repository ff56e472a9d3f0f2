"""How the test kit compares an output with the golden, and which standards it applies to which dtypes."""

from enum import Enum
from typing import NamedTuple

LEVELS = ("L0", "L1", "L2")
ALIASES = {"exact": "binary_equal", "close": "isclose"}

_QUANT_DTYPES = frozenset({"int4", "int8", "uint8"})
_CROSS_CHECK_DTYPES = frozenset({"float16", "bfloat16", "float32"})
_BITWISE_FLOATS = frozenset({"float4_e1m2", "float4_e2m1", "float8_e8m0", "hifloat4"})

# The kit passes inputs of these dtypes to PyTorch code as NumPy arrays or as packed bytes.
DTYPES_WITHOUT_TENSOR = _BITWISE_FLOATS | {"int4", "uint1", "hifloat8"}


class Standard(Enum):
    """Each value is the test kit's word."""

    BINARY_EQUAL = "binary_equal"
    STAT_REL_ERR = "stat_rel_err"
    MIX_TOLERANCE = "mix_tolerance"
    ISCLOSE = "isclose"
    CROSS_CHECK = "cross_check"
    QUANT = "quant"

    def applies_to(self, dtype: str) -> bool:
        """For any other dtype, the kit ignores the standard or fails the case."""
        if self is Standard.QUANT:
            return dtype in _QUANT_DTYPES
        if self is Standard.CROSS_CHECK:
            return dtype in _CROSS_CHECK_DTYPES
        if is_always_exact(dtype):
            return self is Standard.BINARY_EQUAL
        if is_complex(dtype):  # isclose without any tolerance stands in for binary_equal
            return self in (Standard.ISCLOSE, Standard.BINARY_EQUAL)
        return dtype != "hifloat8"

    @property
    def widens_golden(self) -> bool:
        """If any output has such a standard, the kit computes the whole golden in wider dtypes."""
        return self in (Standard.MIX_TOLERANCE, Standard.CROSS_CHECK)


class Tolerance(NamedTuple):
    standard: Standard
    level: str | None = None


def default_standard(dtype: str) -> Standard | None:
    """What the kit uses if no standard applies. For hifloat8 it has one that a golden cannot name."""
    if is_always_exact(dtype):
        return Standard.BINARY_EQUAL
    if is_complex(dtype):
        return Standard.ISCLOSE
    return None if dtype == "hifloat8" else Standard.MIX_TOLERANCE


def is_always_exact(dtype: str) -> bool:
    """Apart from `quant`."""
    return "int" in dtype or dtype == "bool" or dtype in _BITWISE_FLOATS


def is_complex(dtype: str) -> bool:
    return dtype.startswith("complex")


def is_float(dtype: str) -> bool:
    return "float" in dtype or dtype == "double"


def is_widened(dtype: str) -> bool:
    """Whether an input of this dtype reaches a widened golden in another dtype."""
    return dtype in _CROSS_CHECK_DTYPES or "float8" in dtype or dtype in ("complex32", "complex64")
