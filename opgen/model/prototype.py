"""The graph prototype: an op as `REG_OP` declares it, and what a spec can say about it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from opgen.model.op import Column, Value
from opgen.model.terms import SIDES, AttrType, ParamType, Side
from opgen.model.vocabulary import BUILT_IN, DTYPE_GROUPS, Vocabulary

ANY_DTYPE = "ALL"
GROUP_NAMES = (ANY_DTYPE, *DTYPE_GROUPS)
_GROUPS = frozenset(GROUP_NAMES)


def spec_word(word: str) -> str:
    """A dtype or a group as a spec writes it. A group needs its parentheses, since `FLOAT` alone is a dtype."""
    return f"{word}()" if word in GROUP_NAMES else word


@dataclass(frozen=True)
class TensorType:
    """The dtypes that a prototype accepts for a tensor."""

    words: Column  # dtypes and names of groups

    @property
    def groups(self) -> Column:
        return tuple(filter(_GROUPS.__contains__, self.words))

    @property
    def dtypes(self) -> Column:
        """The words with each group replaced by its members. `ALL` stays, since it has no fixed members."""
        if _GROUPS.isdisjoint(self.words):
            return tuple(dict.fromkeys(self.words))
        if ANY_DTYPE in self.words:
            return (ANY_DTYPE,)
        return tuple(dict.fromkeys(dtype for word in self.words for dtype in sorted(DTYPE_GROUPS.get(word, [word]))))

    def missing(self, dtypes: Column) -> Column:
        """Those of `dtypes` that are not accepted."""
        accepted = self.dtypes
        return () if ANY_DTYPE in accepted else tuple(dtype for dtype in dtypes if dtype not in accepted)

    def shortened(self) -> "TensorType":
        """The groups first, and then each dtype that is in none of them."""
        if _GROUPS.isdisjoint(self.words):
            return TensorType(self.dtypes)
        if ANY_DTYPE in self.words:
            return TensorType((ANY_DTYPE,))
        return TensorType(tuple(dict.fromkeys(self.groups + TensorType(self.groups).missing(self.words))))


@dataclass(frozen=True)
class ProtoTensor:
    name: str
    param_type: ParamType
    type: TensorType | None  # None if opgen cannot read it
    tie: str | None = None  # the `DATATYPE` symbol. Tensors that share one must have the same dtype.


@dataclass(frozen=True)
class ProtoAttr:
    name: str
    type: AttrType | None  # `dtype` is CANN's `Type`. None if opgen has no such type.
    optional: bool
    default: Value | None = None  # a dtype is stored as its number. None if there is none, or opgen cannot read it.
    vocabulary: Vocabulary = field(default=BUILT_IN, compare=False, repr=False)  # has the number of each dtype

    @property
    def stated_default(self) -> Value:
        """The default as a spec states it, with a dtype by its name."""
        if self.type is AttrType.DTYPE and isinstance(self.default, int):
            names = {number: name for name, number in self.vocabulary.dtypes.items()}
            return names.get(self.default, self.default)
        return () if self.default is None else self.default


@dataclass(frozen=True)
class Prototype:
    op: str
    inputs: tuple[ProtoTensor, ...]
    outputs: tuple[ProtoTensor, ...]
    attrs: tuple[ProtoAttr, ...]

    def side(self, side: Side) -> tuple[ProtoTensor, ...]:
        return self.inputs if side is Side.INPUTS else self.outputs

    @property
    def ties(self) -> dict[str, TensorType | None]:
        return {tensor.tie: tensor.type for tensor in self.inputs + self.outputs if tensor.tie}


@dataclass(frozen=True)
class TensorOverride:
    """How a tensor in the prototype differs from the def's."""

    name: str | None = None
    param_type: ParamType | None = None
    without_dtypes: Column = ()


@dataclass(frozen=True)
class AttrOverride:
    """How an attribute in the prototype differs from the def's, or all of one that the def does not have."""

    type: AttrType | None = None
    optional: bool | None = None
    default: Value | None = None  # a dtype is stored as its number


_NO_OVERRIDE = TensorOverride()


@dataclass(frozen=True)
class PrototypeSettings:
    """A spec's `prototype` key, and the `proto_extra_dtypes` of its tensors."""

    header: str | None = None
    has_project_header: bool = False  # although the spec has its own for the other outputs
    notes: str = ""
    doc: str = ""  # Doxygen text
    ties: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # the names of the tensors for each symbol
    tensors: Mapping[tuple[Side, str], TensorOverride] = field(default_factory=dict)
    attrs: Mapping[str, AttrOverride | None] = field(default_factory=dict)  # None leaves the attribute out
    extra_dtypes: Mapping[tuple[str, ...], tuple[str, ...]] = field(default_factory=dict)  # by side and name

    def override_of(self, side: Side, name: str) -> TensorOverride:
        return self.tensors.get((side, name), _NO_OVERRIDE)


def first_difference(old: Prototype, new: Prototype) -> str | None:
    """How two prototypes differ in meaning. The order of a tensor's dtypes has none."""
    before, after = list(_meaning(old)), list(_meaning(new))
    if len(before) != len(after):
        return "it would have different tensors or attributes"
    return next((f"{was} would become {now}" for was, now in zip(before, after, strict=True) if was != now), None)


def _meaning(prototype: Prototype) -> Iterator[str]:
    for side in SIDES:
        for tensor in prototype.side(side):
            dtypes = ", ".join(sorted(tensor.type.dtypes if tensor.type else ()))
            tie = f" tied to {tensor.tie}" if tensor.tie else ""
            yield f"{tensor.param_type} {side.noun} {tensor.name} ({dtypes}){tie}"
    for attr in prototype.attrs:
        yield f"attribute {attr.name} ({attr.type}, default {attr.default!r})"
