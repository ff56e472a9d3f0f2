"""An operator as its def declares it to CANN, mistakes included."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple, TypeAlias

from opgen.model.terms import (
    LIST_KEYS,
    SWITCHES,
    AttrType,
    CpuEngine,
    DependScope,
    FollowType,
    ListKey,
    ParamType,
    Side,
    Switch,
    ValueDepend,
    WordKind,
)
from opgen.model.vocabulary import BUILT_IN, Vocabulary

Column: TypeAlias = tuple[str, ...]  # dtypes or formats
Value: TypeAlias = bool | int | float | str | tuple["Value", ...]

_ZEROS: dict[AttrType, Value] = {
    AttrType.BOOL: False,
    AttrType.INT: 0,
    AttrType.FLOAT: 0.0,
    AttrType.STRING: "",
    AttrType.DTYPE: "float32",
}


class InitValue(NamedTuple):
    type: str
    value: int | float


@dataclass(frozen=True)
class Tensor:
    """An input or an output. `None` means that the def does not call the setter."""

    name: str
    param_type: ParamType = ParamType.REQUIRED
    dtype: Column | None = None
    dtype_list: Column | None = None
    format: Column | None = None
    format_list: Column | None = None
    unknown_shape_format: Column | None = None
    dtype_for_bin_query: Column | None = None
    format_for_bin_query: Column | None = None
    follow: str | None = None
    follow_type: FollowType = FollowType.ALL
    value_depend: ValueDepend | None = None
    depend_scope: DependScope = DependScope.ALL
    switches: frozenset[Switch] = frozenset()
    to_dtype: str | None = None
    to_input: str | None = None
    init_value: int | tuple[InitValue, ...] | None = None
    version: int = 0
    comment: str | None = None
    # The spec's variable that gave each list. CANN never sees these, so they do not make two tensors differ.
    variables: Mapping[ListKey, str] = field(default_factory=dict, compare=False)

    @property
    def lists(self) -> dict[ListKey, Column]:
        """The lists that are set, in the order in which a def sets them."""
        lists = {key: getattr(self, key) for key in LIST_KEYS}  # each key is the name of a field
        return {key: words for key, words in lists.items() if words is not None}

    def with_list(self, key: ListKey, words: Column | None) -> "Tensor":
        return replace(self, **{key.value: words})  # type: ignore[arg-type]  # each key is the name of a field

    def zipped(self, kind: WordKind) -> Column | None:
        """The dtypes or formats, if they are read side by side: entry i belongs to signature i."""
        return self.dtype if kind == "dtype" else self.format

    def crossed(self, kind: WordKind) -> Column | None:
        """The dtypes or formats, if they are given as a list to combine with every signature."""
        return self.dtype_list if kind == "dtype" else self.format_list

    def for_bin_query(self, kind: WordKind) -> Column | None:
        return self.dtype_for_bin_query if kind == "dtype" else self.format_for_bin_query

    @property
    def switched_on(self) -> list[Switch]:
        """The switches, in the order in which a def sets them."""
        return [switch for switch in SWITCHES if switch in self.switches]

    @property
    def is_scalar(self) -> bool:
        return Switch.SCALAR in self.switches or Switch.SCALAR_LIST in self.switches

    @property
    def to(self) -> str | None:
        """The input or the dtype that a scalar is converted to."""
        return self.to_input or self.to_dtype

    @property
    def always_nd(self) -> bool:
        """Whether CANN ignores the tensor's formats."""
        return self.is_scalar or self.value_depend is not None

    def follows(self, aspect: WordKind | FollowType) -> bool:
        return self.follow is not None and self.follow_type in (FollowType.ALL, aspect)


@dataclass(frozen=True)
class Attr:
    """An attribute. Being optional and having a default are separate facts, as they are in CANN."""

    name: str
    type: AttrType
    optional: bool = False
    default: Value | None = None  # a dtype is stored by its name
    version: int = 0
    comment: str | None = None
    vocabulary: Vocabulary = field(default=BUILT_IN, compare=False, repr=False)  # has the number of each dtype

    @property
    def default_or_zero(self) -> Value:
        if self.default is None:
            return _ZEROS.get(self.type, ())
        return self.default

    def registered(self, value: Value) -> Value:
        """A value of this attribute as CANN stores it."""
        return self.vocabulary.dtypes[str(value)] if self.type is AttrType.DTYPE else value


@dataclass(frozen=True, kw_only=True)
class Tensors:
    inputs: tuple[Tensor, ...] = ()
    outputs: tuple[Tensor, ...] = ()

    def side(self, side: Side) -> tuple[Tensor, ...]:
        return self.inputs if side is Side.INPUTS else self.outputs

    def tensors(self) -> Iterator[tuple[Side, Tensor]]:
        for tensor in self.inputs:
            yield Side.INPUTS, tensor
        for tensor in self.outputs:
            yield Side.OUTPUTS, tensor

    def find(self, side: Side, name: str | None) -> Tensor | None:
        return next((tensor for tensor in self.side(side) if tensor.name == name), None)


@dataclass(frozen=True)
class Chip(Tensors):
    """What `AddConfig` is given for a chip. Its tensors override the op's."""

    config: Mapping[str, str]


@dataclass(frozen=True)
class Op(Tensors):
    type: str
    attrs: tuple[Attr, ...] = ()
    socs: Mapping[str, Chip] = field(default_factory=dict)
    cpus: Mapping[CpuEngine, Mapping[str, str]] = field(default_factory=dict)  # the config keys that each one sets
    callbacks: frozenset[str] = frozenset()
    hccl_groups: tuple[str, ...] = ()
    hccl_server_types: Mapping[str, str] = field(default_factory=dict)  # by chip; "" is every chip
    format_match_mode: str | None = None
    enable_fall_back: bool = False
    launch_with_zero_ele_output_tensors: bool = False
    comments: tuple[tuple[str, str], ...] = ()  # section and text
