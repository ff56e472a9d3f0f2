"""An operator as its def declares it to CANN, mistakes included."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from operator import attrgetter
from typing import NamedTuple, TypeAlias

from opgen.model.terms import (
    LIST_KEYS,
    SIDES,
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
_all_lists = attrgetter(*LIST_KEYS)  # each key is the name of a field
_SCALAR_SWITCHES = frozenset({Switch.SCALAR, Switch.SCALAR_LIST})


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

    @cached_property
    def lists(self) -> Mapping[ListKey, Column]:
        """The lists that are set, in the order in which a def sets them."""
        return {key: words for key, words in zip(LIST_KEYS, _all_lists(self), strict=True) if words is not None}

    def list_of(self, key: ListKey) -> Column | None:
        words: Column | None = getattr(self, key)
        return words

    def with_list(self, key: ListKey, words: Column | None) -> "Tensor":
        if self.list_of(key) == words:
            return self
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
        return list(filter(self.switches.__contains__, SWITCHES))

    @property
    def is_scalar(self) -> bool:
        return not _SCALAR_SWITCHES.isdisjoint(self.switches)

    @property
    def to(self) -> str | None:
        """The input or the dtype that a scalar is converted to."""
        return self.to_input or self.to_dtype

    @property
    def always_nd(self) -> bool:
        """Whether CANN ignores the tensor's formats."""
        return self.value_depend is not None or self.is_scalar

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

    def tensors(self) -> Sequence[tuple[Side, Tensor]]:
        return self._with_sides

    @cached_property
    def _with_sides(self) -> list[tuple[Side, Tensor]]:
        return [(side, tensor) for side in SIDES for tensor in self.side(side)]

    def find(self, side: Side, name: str | None) -> Tensor | None:
        return self._by_name.get((side, name))

    @cached_property
    def _by_name(self) -> dict[tuple[Side, str | None], Tensor]:
        """If a name is repeated, its first tensor is found."""
        return {(side, tensor.name): tensor for side, tensor in reversed(self.tensors())}


@dataclass(frozen=True)
class Chip(Tensors):
    """What `AddConfig` is given for a chip. Its tensors override the op's."""

    config: Mapping[str, str]


class Declared(NamedTuple):
    """A tensor as the op declares it, or as a chip overrides it."""

    soc: str | None
    side: Side
    tensor: Tensor

    def where(self, *key: str) -> tuple[str, ...]:
        own = (self.side, self.tensor.name, *key)
        return own if self.soc is None else ("socs", self.soc, *own)

    def __str__(self) -> str:
        return f"{self.side.noun} '{self.tensor.name}'"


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

    @cached_property
    def declared(self) -> Sequence[Declared]:
        """The op's own tensors, then each distinct override."""
        holders = [(None, self), *self.distinct_overrides.items()]
        return [Declared(soc, side, tensor) for soc, holder in holders for side, tensor in holder.tensors()]

    @cached_property
    def distinct_overrides(self) -> Mapping[str, Tensors]:
        """Each distinct set of overrides, under the first chip that has it."""
        first_chips: dict[Tensors, str] = {}
        for soc, chip in self.socs.items():
            if chip.inputs or chip.outputs:
                first_chips.setdefault(Tensors(inputs=chip.inputs, outputs=chip.outputs), soc)
        return {soc: overrides for overrides, soc in first_chips.items()}
