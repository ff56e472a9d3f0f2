"""The closed sets of words in an op. Each member's value is the word that a spec uses for it."""

from enum import Enum
from functools import cached_property
from typing import Literal, TypeVar

WordKind = Literal["dtype", "format"]
WORD_KINDS: tuple[WordKind, WordKind] = ("dtype", "format")

CpuEngine = Literal["aicpu", "hostcpu"]

_Term = TypeVar("_Term", bound="Term")


class Term(str, Enum):
    """Like `enum.StrEnum`, which Python 3.10 lacks: a member equals its value, and prints as it."""

    __str__ = str.__str__
    __format__ = str.__format__  # type: ignore[assignment]

    @classmethod
    def words(cls) -> list[str]:
        return [member.value for member in cls]

    @classmethod
    def of(cls: type[_Term], word: str) -> _Term:
        """The member for a word in any letter case, if each value is its name in lower case."""
        return cls[word.upper()]


class Side(Term):
    INPUTS = "inputs"
    OUTPUTS = "outputs"

    @cached_property
    def noun(self) -> str:
        return "input" if self is Side.INPUTS else "output"


SIDES = (Side.INPUTS, Side.OUTPUTS)


class ParamType(Term):
    REQUIRED = "required"
    OPTIONAL = "optional"
    DYNAMIC = "dynamic"  # a list of tensors
    VIRTUAL = "virtual"
    IGNORE = "ignore"

    @cached_property
    def is_optional(self) -> bool:
        """Whether a caller may leave the tensor out."""
        return self is not ParamType.REQUIRED and self is not ParamType.DYNAMIC


class FollowType(Term):
    """What a tensor takes from the input that it follows."""

    ALL = "all"
    DTYPE = "dtype"
    FORMAT = "format"
    SHAPE = "shape"


class ValueDepend(Term):
    REQUIRED = "required"
    OPTIONAL = "optional"


class DependScope(Term):
    ALL = "all"
    TILING = "tiling"


class ListKey(Term):
    """A list of dtypes or formats on a tensor, in the order in which a def sets them."""

    DTYPE = "dtype"
    DTYPE_LIST = "dtype_list"
    FORMAT = "format"
    FORMAT_LIST = "format_list"
    UNKNOWN_SHAPE_FORMAT = "unknown_shape_format"
    DTYPE_FOR_BIN_QUERY = "dtype_for_bin_query"
    FORMAT_FOR_BIN_QUERY = "format_for_bin_query"

    @cached_property
    def kind(self) -> WordKind:
        return "dtype" if self.startswith("dtype") else "format"

    @cached_property
    def is_crossed(self) -> bool:
        """Whether CANN combines each entry with every signature. The other lists have one entry per signature."""
        return self.endswith("_list")

    @cached_property
    def setter(self) -> str:
        return _setter(self).replace("Dtype", "DataType")


LIST_KEYS = tuple(ListKey)


class Switch(Term):
    """A setting of a tensor that is either on or off."""

    AUTO_CONTIGUOUS = "auto_contiguous"
    IGNORE_CONTIGUOUS = "ignore_contiguous"
    SCALAR = "scalar"
    SCALAR_LIST = "scalar_list"
    OUTPUT_SHAPE_DEPEND_ON_COMPUTE = "output_shape_depend_on_compute"

    @cached_property
    def setter(self) -> str:
        return _setter(self)


SWITCHES = tuple(Switch)


class AttrType(Term):
    BOOL = "bool"
    INT = "int"
    FLOAT = "float"
    STRING = "string"
    DTYPE = "dtype"
    LIST_BOOL = "list_bool"
    LIST_INT = "list_int"
    LIST_FLOAT = "list_float"
    LIST_LIST_INT = "list_list_int"

    @cached_property
    def registered(self) -> "AttrType":
        """The type that CANN registers. A def has no dtype attributes, and uses an int."""
        return AttrType.INT if self is AttrType.DTYPE else self

    @cached_property
    def item(self) -> "AttrType | None":
        """The type of a list's items, or None if this is not a list."""
        if not self.startswith("list_"):
            return None
        return AttrType(self.removeprefix("list_"))

    @cached_property
    def setter(self) -> str:
        return _setter(self.registered)


def _setter(word: str) -> str:
    return word.title().replace("_", "")


class Inference(Term):
    """An inference function. Each value is its name in CANN, and `INFER_WORDS` has the words of a spec."""

    SHAPE = "InferShape"
    SHAPE_RANGE = "InferShapeRange"
    DTYPE = "InferDataType"


INFER_WORDS = {"shape": Inference.SHAPE, "dtype": Inference.DTYPE, "range": Inference.SHAPE_RANGE}
DEFAULT_INFER = frozenset({Inference.SHAPE, Inference.DTYPE})
