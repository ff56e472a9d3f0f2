"""What all stand-ins for CANN's classes have in common."""

from copy import copy
from typing import TypeVar

from tree_sitter import Node

from opgen.cpp.errors import UnsupportedError
from opgen.cpp.evaluation.conversion import convert
from opgen.cpp.evaluation.interpreter import CallFinding, Interpreter
from opgen.cpp.evaluation.library import DATA_TYPE
from opgen.cpp.evaluation.values import BOOL, STRING, Enumerator, Native, NativeClass, Type, Value, mismatch
from opgen.model.definition import Where

_StandInT = TypeVar("_StandInT", bound="StandIn")


class UnknownDtypeError(UnsupportedError):
    """A number that is the number of no dtype in the project."""


class StandIn(Native):
    """An object of one of CANN's classes. It records what the def does to it, and where."""

    def __init_subclass__(cls, name: str, argument_counts: tuple[int, ...] = ()) -> None:
        """Give the stand-in its C++ type. `argument_counts` has an entry for each constructor that a def can call."""
        cls.type = Type(name, (), NativeClass(cls, argument_counts))

    def __init__(self, interpreter: Interpreter, site: Node, *_: Value) -> None:
        self.interpreter = interpreter
        self.sites: dict[Where, Node] = {(): site}

    def report(self, rule: str, site: Node, message: str, hint: str) -> None:
        self.interpreter.findings.append(CallFinding(rule, site, message, hint))

    def copy(self: _StandInT) -> _StandInT:
        duplicate = copy(self)
        duplicate.sites = dict(self.sites)
        return duplicate

    def text(self, value: Value) -> str:
        string = convert(self.interpreter, value, STRING)
        if not isinstance(string, str):
            raise mismatch(string, "text")
        return string

    def flag(self, value: Value) -> bool:
        return bool(convert(self.interpreter, value, BOOL))

    def word(self, value: Value, enum: Type) -> str:
        return self.word_of(convert(self.interpreter, value, enum), enum)

    def word_of(self, member: Value, enum: Type) -> str:
        """opgen's name for a value that is already converted to one of CANN's enums."""
        if not isinstance(member, Enumerator):
            raise mismatch(member, enum)
        vocabulary = self.interpreter.vocabulary
        if member.name:
            return vocabulary.words_by_enumerator.get(member.name) or member.name.lower()
        if enum is not DATA_TYPE:
            raise UnsupportedError(f"{member.number} is not a valid {enum}")
        if member.number not in vocabulary.dtype_names:
            raise UnknownDtypeError(f"{member.number} is not a valid {enum}")
        return vocabulary.dtype_names[member.number]
