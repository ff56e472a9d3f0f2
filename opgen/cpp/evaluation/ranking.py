"""How well an argument fits a parameter. opgen knows less about types than a compiler, so the answer is a range."""

from enum import Enum, IntEnum, auto
from typing import NamedTuple

from opgen.cpp.evaluation.operators import ARITHMETIC
from opgen.cpp.evaluation.values import (
    AUTO,
    BOOL,
    C_STRING,
    DICTS,
    POINTER,
    SEQUENCES,
    STRING,
    TUPLES,
    Braces,
    CArray,
    Enumerator,
    Object,
    Operand,
    Ref,
    Type,
    Unknown,
    operand_type,
    peek,
)

_CONTAINERS = (*SEQUENCES, *TUPLES, *DICTS)


class Rank(IntEnum):
    """The kinds of implicit conversion, from worst to best."""

    NONE = auto()
    USER_DEFINED = auto()
    STANDARD = auto()
    EXACT = auto()


class Fit(NamedTuple):
    at_worst: Rank
    at_best: Rank


NO_FIT = Fit(Rank.NONE, Rank.NONE)
UNKNOWN_FIT = Fit(Rank.NONE, Rank.EXACT)
EXACT_FIT = Fit(Rank.EXACT, Rank.EXACT)
_STANDARD = Fit(Rank.STANDARD, Rank.STANDARD)
_PERHAPS_STANDARD = Fit(Rank.NONE, Rank.STANDARD)
_PERHAPS_USER_DEFINED = Fit(Rank.NONE, Rank.USER_DEFINED)


class Passing(Enum):
    VALUE = auto()
    CONST_REFERENCE = auto()
    REFERENCE = auto()
    RVALUE_REFERENCE = auto()


class ParameterType(NamedTuple):
    type: Type | None  # None if opgen does not know it
    passing: Passing
    pointee: Type | str = ""  # distinguishes pointers, and holds the text of a type that is not known


def fit(parameter: ParameterType, argument: Operand) -> Fit:
    if parameter.type is None:
        return UNKNOWN_FIT
    by_value = _fit_by_value(parameter.type, argument)
    if parameter.passing in (Passing.VALUE, Passing.CONST_REFERENCE):
        return by_value
    needs_variable = parameter.passing is Passing.REFERENCE and not isinstance(peek(argument), Object | Unknown)
    if needs_variable and not (isinstance(argument, Ref) and by_value.at_best is Rank.EXACT):
        return NO_FIT
    return Fit(Rank.NONE, by_value.at_best)  # it depends on whether the argument is const, or a temporary


def _fit_by_value(wanted: Type, argument: Operand) -> Fit:
    value, actual = peek(argument), operand_type(argument)
    if isinstance(value, Braces):
        return _fit_braces(wanted, value)
    if wanted == AUTO:
        return EXACT_FIT
    if isinstance(value, Unknown):
        return UNKNOWN_FIT
    if actual in (AUTO, POINTER) or isinstance(actual, CArray):  # a pointer, an iterator or a function
        is_unrelated = wanted != BOOL and (wanted.name in ARITHMETIC or wanted.is_enum or wanted.name == "vector")
        return NO_FIT if is_unrelated else UNKNOWN_FIT
    if wanted == actual:
        return EXACT_FIT
    if actual.is_class:
        return _PERHAPS_STANDARD if wanted.is_class else _PERHAPS_USER_DEFINED
    if wanted.is_class:
        return _PERHAPS_USER_DEFINED
    if actual.name in _CONTAINERS:
        return _fit_container(wanted, actual)
    return _fit_scalar(wanted, actual, is_zero=value == 0)


def _fit_container(wanted: Type, actual: Type) -> Fit:
    if wanted.name == actual.name and not (_is_complete(wanted) and _is_complete(actual)):
        return UNKNOWN_FIT
    if wanted.name in _CONTAINERS and actual.name in (*TUPLES, "initializer_list"):
        return _PERHAPS_USER_DEFINED
    return NO_FIT


def _is_complete(type_: Type) -> bool:
    if type_ in (AUTO, POINTER) or type_.name == "function" or (type_.name in _CONTAINERS and not type_.args):
        return False
    return all(_is_complete(argument) for argument in type_.args if isinstance(argument, Type))


def _fit_scalar(wanted: Type, actual: Type, *, is_zero: bool) -> Fit:
    if actual == C_STRING:
        fits = {BOOL: _STANDARD, POINTER: UNKNOWN_FIT, STRING: Fit(Rank.USER_DEFINED, Rank.USER_DEFINED)}
        return fits.get(wanted, NO_FIT)
    if actual.name == "function":
        return UNKNOWN_FIT if wanted.name == "function" else NO_FIT
    if wanted.name in ARITHMETIC and actual.name in ARITHMETIC:
        return _STANDARD
    if wanted.name in ARITHMETIC and actual.is_enum:
        return _PERHAPS_STANDARD  # unless it is an `enum class`
    if is_zero and wanted in (POINTER, C_STRING):
        return _PERHAPS_STANDARD  # a literal 0 is a null pointer
    return NO_FIT


def _fit_braces(wanted: Type, items: Braces) -> Fit:
    if wanted.name in ARITHMETIC or wanted.is_enum:
        return NO_FIT if len(items) > 1 else UNKNOWN_FIT
    are_scalars = all(isinstance(peek(item), int | float | str | Enumerator) for item in items)
    if not (items and are_scalars and wanted.name in SEQUENCES and wanted.args):
        return UNKNOWN_FIT
    return NO_FIT if all(_fit_by_value(wanted.argument(0), item) == NO_FIT for item in items) else UNKNOWN_FIT
