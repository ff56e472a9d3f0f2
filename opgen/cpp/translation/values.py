"""What a C++ expression can stand for."""

from dataclasses import dataclass
from enum import Enum
from typing import TypeVar

from opgen.cpp.errors import UnsupportedError
from opgen.cpp.translation import terms
from opgen.cpp.translation.dimensions import Shape
from opgen.cpp.translation.terms import FALSE, TRUE, Term
from opgen.shapes.interface import Type

_Kind = TypeVar("_Kind")


class Handle(Enum):
    CONTEXT = "the context"
    ATTRIBUTES = "the attributes"
    TEXT = "text that is built for a message"
    NOTHING = "a value that is not set"


@dataclass(frozen=True)
class Tensor:
    """An input, or its description."""

    name: str


@dataclass(eq=False)
class Cell:
    """A variable, or the shape of an output."""

    value: "Value"


@dataclass(frozen=True)
class Pointer:
    target: Cell
    is_null: Term = FALSE


Value = Term | Shape | Tensor | Pointer | Handle | tuple["Value", ...]

NULL = Pointer(Cell(Handle.NOTHING), TRUE)
SUCCESS, FAILURE = terms.integer(0), terms.integer(0xFFFFFFFF)


def pointee(value: Value) -> Value:
    """The value itself, if it is not a pointer."""
    return value.target.value if isinstance(value, Pointer) else value


def expect(value: Value, kind: type[_Kind]) -> _Kind:
    if not isinstance(value, kind):
        raise UnsupportedError(f"this use of {value.value}" if isinstance(value, Handle) else "")
    return value


def as_term(value: Value) -> Term:
    return value.whole if isinstance(value, Shape) else expect(value, Term)


def as_integer(value: Value) -> Term:
    found = expect(value, Term)
    if found.type is not Type.INT:
        raise UnsupportedError(f"{found.type} that is used as an integer")
    return found


def as_index(value: Value) -> int:
    number = as_integer(value).number
    if number is None:
        raise UnsupportedError("an index that is not a constant")
    return number


def as_condition(value: Value) -> Term:
    if isinstance(value, Pointer):
        return terms.negation(value.is_null)
    found = expect(value, Term)
    return found if found.type is Type.BOOL else terms.compare(as_integer(found), "!=", terms.integer(0))
