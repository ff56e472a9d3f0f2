"""An operator as its def declares it to CANN, mistakes included. Nothing here knows of YAML, C++ text or Jinja."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypeAlias

from opgen.model.vocabulary import DTYPES

Side = Literal["inputs", "outputs"]
SIDES: tuple[Side, Side] = ("inputs", "outputs")

Column: TypeAlias = tuple[str, ...]  # dtypes or formats
Value: TypeAlias = bool | int | float | str | tuple["Value", ...]

_ZEROS: dict[str, Value] = {"bool": False, "int": 0, "float": 0.0, "string": "", "dtype": "float32"}


class InitValue(NamedTuple):
    type: str
    value: int | float


@dataclass(frozen=True)
class Tensor:
    """An input or an output. `None` stands for a setter that is not called."""

    name: str
    param_type: str = "required"
    dtype: Column | None = None
    dtype_list: Column | None = None
    format: Column | None = None
    format_list: Column | None = None
    unknown_shape_format: Column | None = None
    dtype_for_bin_query: Column | None = None
    format_for_bin_query: Column | None = None
    follow: str | None = None
    follow_type: str = "all"
    value_depend: str | None = None
    depend_scope: str = "all"
    auto_contiguous: bool = False
    ignore_contiguous: bool = False
    scalar: bool = False
    scalar_list: bool = False
    output_shape_depend_on_compute: bool = False
    to_dtype: str | None = None
    to_input: str | None = None
    init_value: int | tuple[InitValue, ...] | None = None
    version: int = 0
    comment: str | None = None

    @property
    def is_scalar(self) -> bool:
        return self.scalar or self.scalar_list

    @property
    def to(self) -> str | None:
        return self.to_input or self.to_dtype

    @property
    def always_nd(self) -> bool:
        """Whether CANN ignores the tensor's formats."""
        return self.is_scalar or self.value_depend is not None

    def follows(self, aspect: str) -> bool:
        return self.follow is not None and self.follow_type in ("all", aspect)


@dataclass(frozen=True)
class Attr:
    """An attribute. Being optional and having a default are separate facts, as they are in CANN."""

    name: str
    type: str
    optional: bool = False
    default: Value | None = None  # a dtype is held by name
    version: int = 0
    comment: str | None = None

    @property
    def default_or_zero(self) -> Value:
        return _ZEROS.get(self.type, ()) if self.default is None else self.default

    @property
    def registered_type(self) -> str:
        return "int" if self.type == "dtype" else self.type

    def registered(self, value: Value) -> Value:
        """A value of this attribute as CANN holds it."""
        return DTYPES[str(value)] if self.type == "dtype" else value


@dataclass(frozen=True, kw_only=True)
class Tensors:
    inputs: tuple[Tensor, ...] = ()
    outputs: tuple[Tensor, ...] = ()

    def side(self, side: Side) -> tuple[Tensor, ...]:
        return self.inputs if side == "inputs" else self.outputs

    def tensors(self) -> Iterator[tuple[Side, Tensor]]:
        return ((side, tensor) for side in SIDES for tensor in self.side(side))

    def find(self, side: Side, name: str | None) -> Tensor | None:
        return next((tensor for tensor in self.side(side) if tensor.name == name), None)


@dataclass(frozen=True)
class Chip(Tensors):
    """What `AddConfig` is given for a chip. Its tensors are overrides of the op's."""

    config: Mapping[str, str]


@dataclass(frozen=True)
class Op(Tensors):
    type: str
    attrs: tuple[Attr, ...] = ()
    socs: Mapping[str, Chip] = field(default_factory=dict)
    cpus: Mapping[str, Mapping[str, str]] = field(default_factory=dict)  # "aicpu" or "hostcpu" to the keys it sets
    callbacks: frozenset[str] = frozenset()
    hccl_groups: tuple[str, ...] = ()
    hccl_server_types: Mapping[str, str] = field(default_factory=dict)  # by chip; "" is every chip
    format_match_mode: str | None = None
    enable_fall_back: bool = False
    launch_with_zero_ele_output_tensors: bool = False
    comments: tuple[tuple[str, str], ...] = ()  # section and text
