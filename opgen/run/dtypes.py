"""CANN's dtypes in NumPy."""

import importlib
from contextlib import suppress
from enum import Enum, auto
from functools import cache
from typing import Any, TypeAlias

import ml_dtypes
import numpy as np
from numpy.typing import NDArray
from typing_extensions import assert_never

from opgen.model.vocabulary import NUMPY_NAMES, canonical

Array: TypeAlias = NDArray[Any]
Dtype: TypeAlias = np.dtype[Any]

_SCALAR_TYPES = NUMPY_NAMES | {"bool": "bool_", "string": "str_"}


class Family(Enum):
    BOOL = auto()
    INTEGER = auto()
    FLOAT = auto()
    COMPLEX = auto()
    STRING = auto()


@cache
def numpy_dtype(name: str) -> Dtype | None:
    """The dtype that CANN calls `name`, or None if no installed package has it."""
    for package in ("numpy", "ml_dtypes", "en_dtypes"):
        with suppress(ImportError):
            members = vars(importlib.import_module(package))
            for spelling in (_SCALAR_TYPES.get(name, name), name):
                if isinstance(members.get(spelling), type):
                    dtype: Dtype = np.dtype(members[spelling])
                    return dtype
    return None


@cache
def cann_name(dtype: Dtype) -> str:
    if dtype.type in (np.str_, np.bytes_, np.object_):
        return "string"
    return canonical("dtype", dtype.name) or dtype.name


def family(dtype: Dtype) -> Family:
    name = cann_name(dtype)
    if name == "bool":
        return Family.BOOL
    if name == "string":
        return Family.STRING
    if "int" in name:
        return Family.INTEGER
    return Family.COMPLEX if "complex" in name else Family.FLOAT


def is_inexact(dtype: Dtype) -> bool:
    return family(dtype) in (Family.FLOAT, Family.COMPLEX)


def widened(array: Array) -> Array:
    """The same numbers in the widest dtype of their family. A uint64 above 2**63 - 1 wraps around."""
    match family(array.dtype):
        case Family.INTEGER:
            return array.astype(np.int64)
        case Family.FLOAT:
            return array.astype(np.float64)
        case Family.COMPLEX:
            return array.astype(np.complex128)
        case Family.BOOL | Family.STRING:
            return array
        case other:
            assert_never(other)


@cache
def precision(dtype: Dtype) -> tuple[float, float]:
    """The gap between 1 and the next number, and the smallest positive number."""
    try:
        info = ml_dtypes.finfo(dtype)  # type: ignore[no-untyped-call]
    except (TypeError, ValueError):  # the 4-bit and 8-bit floats of en_dtypes
        return 0.125, 0.0
    return float(info.eps), float(info.smallest_subnormal)
