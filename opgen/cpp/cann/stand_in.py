"""What all stand-ins for CANN's classes have in common."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

from tree_sitter import Node

from opgen.cpp.errors import UnsupportedError
from opgen.cpp.evaluation.conversion import Converter
from opgen.cpp.evaluation.library import DATA_TYPE
from opgen.cpp.evaluation.values import (
    BOOL,
    STRING,
    ClassInfo,
    Context,
    Enumerator,
    Native,
    Operand,
    Type,
    Value,
    mismatch,
    read,
)
from opgen.model import vocabulary as cann
from opgen.model.definition import Where

_StandInT = TypeVar("_StandInT", bound="StandIn")


class Remark(NamedTuple):
    """A finding that only the order of calls shows, so the rules cannot find it in the model."""

    rule: str
    site: Node
    message: str
    hint: str


class Recording(Converter):
    """The state that the stand-ins of one file share."""

    def __init__(self) -> None:
        super().__init__()
        self.vocabulary = cann.BUILT_IN
        self.remarks: list[Remark] = []
        self.configs: list[StandIn] = []  # every config that was made, to find changes that are never added

    def text(self, value: Value) -> str:
        string = self.convert(value, STRING)
        if not isinstance(string, str):
            raise mismatch(string, "text")
        return string

    def flag(self, value: Value) -> bool:
        return bool(self.convert(value, BOOL))

    def word(self, value: Value, enum: Type) -> str:
        return self.word_of(self.convert(value, enum), enum)

    def word_of(self, member: Value, enum: Type) -> str:
        """opgen's name for a value that is already converted to one of CANN's enums."""
        if not isinstance(member, Enumerator):
            raise mismatch(member, enum)
        if member.name:
            return self.vocabulary.words_by_enumerator.get(member.name) or member.name.lower()
        if enum is not DATA_TYPE:
            raise UnsupportedError(f"{member.number} is not a valid {enum}")
        if member.number not in self.vocabulary.dtype_names:
            raise UnknownDtypeError(f"{member.number} is not a valid {enum}")
        return self.vocabulary.dtype_names[member.number]


class UnknownDtypeError(UnsupportedError):
    """A number that is the number of no dtype in the project."""


def extra_enumerators(vocabulary: cann.Vocabulary) -> dict[str, Enumerator]:
    """The members that a project adds to `ge::DataType`."""
    numbers = {cann.enumerator(dtype): number for dtype, number in vocabulary.extra_dtypes}
    return {name: Enumerator(DATA_TYPE, name, number) for name, number in numbers.items()}


class StandIn(Native):
    """An object of one of CANN's classes. It records what the def does to it, and where."""

    def __init_subclass__(cls, name: str, argument_counts: tuple[int, ...] = ()) -> None:
        """Give the stand-in its C++ type. `argument_counts` has an entry for each constructor that a def can call."""
        cls.type = Type(name, (), _CannClass(cls, argument_counts))

    def __init__(self, recording: Recording, site: Node, *_: Value) -> None:
        self.recording = recording
        self.sites: dict[Where, Node] = {(): site}

    def remark(self, rule: str, site: Node, message: str, hint: str) -> None:
        self.recording.remarks.append(Remark(rule, site, message, hint))

    def copy(self: _StandInT) -> _StandInT:
        duplicate = copy(self)
        duplicate.sites = dict(self.sites)
        return duplicate


@dataclass(eq=False)
class _CannClass(ClassInfo):
    stand_in: type[StandIn]
    argument_counts: tuple[int, ...]

    def create(self, context: Context, type_: Type, args: Sequence[Operand], *, braced: bool) -> StandIn:
        assert isinstance(context, Recording)
        if context.site is None or len(args) not in self.argument_counts:
            raise UnsupportedError(f"opgen cannot make {type_} from {len(args)} arguments")
        return self.stand_in(context, context.site, *map(read, args))
