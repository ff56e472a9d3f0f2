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
    DTYPE = "a dtype"
    INTS = "a list of ints"
    BOOLS = "a list of bools"
    FLOATS = "a list of floats"
    SHAPES = "a list of shapes"

    def __str__(self) -> str:
        return self.value

    @property
    def is_number(self) -> bool:
        return self in (Type.INT, Type.FLOAT)

    @property
    def item(self) -> "Type | None":
        """The type of the items, for a list."""
        return _ITEM_TYPES.get(self)

    @property
    def list(self) -> "Type | None":
        """The type of a list of these, if there is one."""
        return _LIST_TYPES.get(self)


_ITEM_TYPES = {Type.INTS: Type.INT, Type.BOOLS: Type.BOOL, Type.FLOATS: Type.FLOAT, Type.SHAPES: Type.INTS}
_LIST_TYPES = {item: list_type for list_type, item in _ITEM_TYPES.items()}

READABLE_FLOATS = ("float32", "double")  # the dtypes of which `values` is a list of floats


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
    dtypes: tuple[str, ...] = field(default=(), compare=False)  # those of its signatures

    @property
    def type(self) -> Type:
        return Type.SHAPES if self.arity is Arity.DYNAMIC else Type.INTS


@dataclass(frozen=True)
class Attribute:
    name: str  # as in the def
    index: int  # among the def's attributes; for the generated C++, among the prototype's
    type: Type  # a dtype attribute is an int, with CANN's number
    is_dtype: bool = False
    is_optional: bool = False  # whether it can be None, which only an argument of a PyTorch schema can


@dataclass(frozen=True)
class Interface:
    inputs: tuple[DeclaredTensor, ...]
    outputs: tuple[DeclaredTensor, ...]
    attributes: tuple[Attribute, ...] = ()
    constants: Mapping[str, int | float] = field(default_factory=dict)
    formats: Collection[str] = ()  # the names that `format(t)` can be compared with
    dtypes: Mapping[int, str] = field(default_factory=dict)  # the name of each of CANN's numbers
