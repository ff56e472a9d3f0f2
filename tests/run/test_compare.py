"""Comparisons suit the dtype."""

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
