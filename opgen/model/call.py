"""One call of an op."""

from collections.abc import Mapping
from dataclasses import dataclass

from opgen.base.widths import integer_range
from opgen.model.op import Value

UNKNOWN_EXTENT = -1
UNKNOWN_RANK = (-2,)


Element = bool | int | float | complex


@dataclass(frozen=True)
class TensorCase:
    """What a call says about one tensor."""

    shape: tuple[int, ...]
    value: tuple[Element, ...] | None = None  # flat, in row-major order
    range: tuple[float, float] | None = None  # of its random data
    dtype: str | None = None
    format: str | None = None


@dataclass(frozen=True)
class Call:
    inputs: Mapping[str, TensorCase | tuple[TensorCase, ...]]  # an absent optional input is left out
    attrs: Mapping[str, Value]  # all of them, with defaults for those that were not given


def are_integers(elements: tuple[Element, ...], dtype: str) -> bool:
    """Whether an integer dtype can hold all the elements."""
    allowed = integer_range(dtype)
    return all(type(element) is int and element in allowed for element in elements)
