"""Comparisons suit the dtype."""

import ml_dtypes
import numpy as np
import pytest

from opgen.run.compare import difference


@pytest.mark.parametrize(
    ("actual", "expected", "dtype", "agrees"),
    [
        (2**63 - 1, 2**63 - 2, "int64", False),
        (2**64 - 1, 2**64 - 1, "uint64", True),
        (1.001, 1, "float16", True),
        (1.01, 1, "float16", False),
        (1.0000002, 1, "float32", True),
        (1.00001, 1, "float32", False),
        (1.0000002, 1, "float64", False),
        (np.nan, np.nan, "float32", True),
        (np.nan, 1, "float32", False),
        (np.inf, np.inf, "float32", True),
        (1, np.inf, "float32", False),
        (-np.inf, np.inf, "float32", False),
        (1 + 1j, 1 - 1j, "complex64", False),
    ],
)
def test_two_numbers(actual, expected, dtype, agrees):
    with np.errstate(all="ignore"):
        assert (difference(np.array(actual, dtype), np.array(expected, dtype), "", exact=False) == "") is agrees


def test_the_first_wrong_element_is_named():
    text = difference(np.array([[1, 2], [3, 4]]), np.array([[1, 2], [0, 0]]), "the case", exact=True)
    assert text == "3 in the reference and 0 in the case, at [1, 0] (2 of 4 elements differ)"


@pytest.mark.parametrize(
    ("dtype", "ulp", "allowed"),
    [
        (np.float16, 2.0**-10, 4),
        (ml_dtypes.bfloat16, 2.0**-7, 4),
        (ml_dtypes.float8_e4m3fn, 2.0**-3, 1),
        (np.float32, 2.0**-23, 8),
    ],
)
def test_a_float_may_differ_by_the_documented_number_of_ulps_and_no_more(dtype, ulp, allowed):
    expected = np.array(64, dtype)
    assert not difference(np.array(64 * (1 + allowed * ulp), dtype), expected, "", exact=False)
    assert difference(np.array(64 * (1 + (allowed + 1) * ulp), dtype), expected, "", exact=False)
    assert difference(np.array(64 * (1 + ulp), dtype), expected, "", exact=True)
