"""What a rule can see of its op, and the types of the language."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from enum import Enum


class Type(Enum):
    """Each value is the type's name in messages."""

    INT = "an int"
    BOOL = "a bool"
    FLOAT = "a float"
    STRING = "a string"
    FORMAT = "a format"
    INTS = "a list of ints"
    BOOLS = "a list of bools"
    FLOATS = "a list of floats"  # only an attribute has this type, and only its length can be used
    SHAPES = "a list of shapes"

    def __str__(self) -> str:
        return self.value

    @property
    def item(self) -> "Type | None":
        """The type of the items, for a list that a rule can look into."""
        return _ITEM_TYPES.get(self)

    @property
    def list(self) -> "Type | None":
        """The type of a list of these, if there is one."""
        return _LIST_TYPES.get(self)


_ITEM_TYPES = {Type.INTS: Type.INT, Type.BOOLS: Type.BOOL, Type.SHAPES: Type.INTS}
_LIST_TYPES = {item: list_type for list_type, item in _ITEM_TYPES.items()}


class Arity(Enum):
    REQUIRED = "required"
    OPTIONAL = "optional"
    DYNAMIC = "dynamic"  # a list of tensors


@dataclass(frozen=True)
class DeclaredTensor:
    """An input or an output."""

    name: str  # as in the def
    index: int  # among the def's inputs or outputs; for the generated C++, among the prototype's
    arity: Arity
    is_integer: bool = False  # whether any of its dtypes is an integer

    @property
    def type(self) -> Type:
        return Type.SHAPES if self.arity is Arity.DYNAMIC else Type.INTS


@dataclass(frozen=True)
class Attribute:
    name: str  # as in the def
    index: int  # among the def's attributes; for the generated C++, among the prototype's
    type: Type  # a dtype attribute is an int, with CANN's number


@dataclass(frozen=True)
class Interface:
    inputs: tuple[DeclaredTensor, ...]
    outputs: tuple[DeclaredTensor, ...]
    attributes: tuple[Attribute, ...] = ()
    constants: Mapping[str, int | float] = field(default_factory=dict)
    formats: Collection[str] = ()  # the names that `format(t)` can be compared with
