"""An op together with what CANN never sees: where it was read, its prose, its reference function and its C++ style."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple, Protocol

from opgen.base.findings import Finding, Location, OpgenError
from opgen.model.op import Column, Op, Tensor, Tensors, Value
from opgen.model.prototype import Prototype, PrototypeSettings
from opgen.model.resolve import Table, TableTooLargeError, as_sets, resolve
from opgen.model.terms import DEFAULT_INFER, SIDES, Inference, ListKey, ParamType, Side
from opgen.model.tolerance import Standard, Tolerance
from opgen.model.vocabulary import BUILT_IN, Vocabulary

if TYPE_CHECKING:
    from opgen.model.cases import Case  # a spec without a rule does not need to import the shape language
    from opgen.shapes.tree import Rule

# A part of an op, in the words of its registration: ("attrs", "eps", "default"), ("socs", "ascend950", "inputs", "x").
Where = tuple[str, ...]

TableStyle = Literal["inline", "static", "anonymous"]


class Bound(NamedTuple):
    """The range that a support check allows for an attribute. Each end is a number or the name of a constant."""

    attr: str
    min: float | str | None
    max: float | str | None


@dataclass(frozen=True)
class CppStyle:
    """What affects the text of the def, and not what it registers."""

    tables: TableStyle = "inline"
    table_words: Mapping[str, Column] = field(default_factory=dict)
    table_names: Mapping[Where, str] = field(default_factory=dict)  # the table that replaces a tensor's list
    config_name: str = "aicoreConfig"
    includes: tuple[str, ...] = ()
    preamble: str = ""
    epilogue: str = ""
    callbacks: Mapping[str, str] = field(default_factory=dict)
    constants: Mapping[str, float] = field(default_factory=dict)  # those that the def declares
    bounds: tuple[Bound, ...] = ()


@dataclass(frozen=True)
class Prose:
    """`brief` and `docs` are for English outputs, and the two after them for Chinese ones."""

    brief: str = ""
    docs: Mapping[Where, str] = field(default_factory=dict)
    brief_zh: str = ""
    docs_zh: Mapping[Where, str] = field(default_factory=dict)
    formula: str = ""  # LaTeX


@dataclass(frozen=True)
class Testing:
    """What the op computes, and the calls that test it."""

    reference: str | None = None
    torch: str | None = None
    prepare: str | None = None
    cases: "tuple[Case, ...]" = ()
    tolerance: Mapping[str, Tolerance] = field(default_factory=dict)  # by dtype

    @property
    def runnable_cases(self) -> "list[Case]":
        """Those that a kernel can run, and must accept."""
        return [case for case in self.cases if case.is_runnable and not case.fails]

    def is_exact(self, dtype: str) -> bool:
        """Whether outputs of this dtype must have no rounding error."""
        return dtype in self.tolerance and self.tolerance[dtype].standard is Standard.BINARY_EQUAL


@dataclass(frozen=True)
class Rendering:
    """How a spec's generated files differ from what the project file says."""

    header: str | None = None  # None means the project's header
    skip: frozenset[str] = frozenset()
    files: Mapping[str, str] = field(default_factory=dict)  # paths of outputs by kind, relative to the spec


class SpecPlaces(Protocol):
    """Finds the place of a value of a spec, by the keys and indexes that lead to it."""

    def locate(self, keys: tuple[str | int, ...], *, at_key: bool = False) -> Location: ...

    def locate_in_text(self, keys: tuple[str | int, ...], line: int, column: int) -> Location: ...


@dataclass(frozen=True)
class CustomBinding:
    """How a spec's PyTorch binding differs from the default one. `conventions` compares it with the def."""

    places: SpecPlaces
    name: str | None = None
    schema: str | None = None
    passed: Mapping[str, str] = field(default_factory=dict)  # an expression for some inputs and attributes
    returns: tuple[str, ...] | None = None
    zeros: tuple[str, ...] = ()


class Port(NamedTuple):
    """A tensor as a caller sees it, over all chips."""

    side: Side
    name: str
    param_type: ParamType
    dtypes: Column
    formats: Column
    variable: str | None = None  # the spec's variable that gives its dtypes, if that is the same on every chip

    @property
    def optional(self) -> bool:
        return self.param_type.is_optional

    @property
    def is_dynamic(self) -> bool:
        return self.param_type is ParamType.DYNAMIC

    @property
    def caller_param_type(self) -> ParamType:
        """Required, optional or dynamic. To a caller, the other parameter types are optional."""
        return ParamType.OPTIONAL if self.optional else self.param_type

    @property
    def where(self) -> Where:
        return (self.side, self.name)


class ChipGroup(NamedTuple):
    """Chips that have the same table."""

    socs: list[str]
    table: Table


class _ResolvedOp:
    """What follows from an op alone. Each part is computed when it is first needed."""

    def __init__(self, op: Op) -> None:
        self.op = op

    @cached_property
    def tables(self) -> Mapping[str, Table]:
        return resolve(self.op)

    @cached_property
    def shared_tables(self) -> list[ChipGroup]:
        groups: list[ChipGroup] = []
        for soc, table in self.tables.items():
            for group in groups:
                if group.table is table or (group.table.inputs, group.table.outputs) == (table.inputs, table.outputs):
                    group.socs.append(soc)
                    break
            else:
                groups.append(ChipGroup([soc], table))
        return groups

    @cached_property
    def ports(self) -> list[Port]:
        return [port for side in SIDES for port in self.ports_by_side[side]]

    @cached_property
    def ports_by_side(self) -> dict[Side, list[Port]]:
        views: list[Tensors] = [group.table for group in self.shared_tables] or [as_sets(self.op)]
        ports = {}
        for side in SIDES:
            versions: dict[str, list[Tensor]] = {}
            for view in views:
                for tensor in view.side(side):
                    versions.setdefault(tensor.name, []).append(tensor)
            ports[side] = [_port(side, each, on_all_chips=len(each) == len(views)) for each in versions.values()]
        return ports


@dataclass(frozen=True)
class Definition:
    op: Op
    path: Path
    name: str  # the stem of the op's files
    locate: Callable[[Where], Location]  # the closest location of that part
    style: CppStyle = field(default_factory=CppStyle)
    prose: Prose = field(default_factory=Prose)
    testing: Testing = field(default_factory=Testing)
    rendering: Rendering = field(default_factory=Rendering)
    prototype_settings: PrototypeSettings = field(default_factory=PrototypeSettings)
    shapes: "Rule | None" = None
    infer: frozenset[Inference] = DEFAULT_INFER  # the functions to generate, if there is a rule
    binding: CustomBinding | None = None
    constants: Mapping[str, float] = field(default_factory=dict)
    implied_defaults: Mapping[str, Value] = field(default_factory=dict)
    binds: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # the outputs whose dtype each attribute picks
    also_on: tuple[str, ...] = ()  # chips whose kernels are delivered separately
    aclnn: bool | None = None  # whether op_build writes the aclnn API, if that is known
    allow: frozenset[str] = frozenset()
    findings: tuple[Finding, ...] = ()  # what the reader noticed and the model cannot show
    remarks: Mapping[Where, str] = field(default_factory=dict)  # the C++ comments beside each part
    prototype: Prototype | None = None  # the one that the op ships with, if a command has looked for it
    locate_in_code: Callable[[str, int, int], Location] | None = None
    vocabulary: Vocabulary = BUILT_IN  # that of the op's project
    is_spec: bool = False
    partial: bool = False  # part of the file was invalid, so the op can only be used to find more mistakes
    # `replace` passes this on, so the copies of a definition do not resolve the same op again.
    _resolved: _ResolvedOp = field(default=_ResolvedOp(Op("")), compare=False, repr=False)

    def __post_init__(self) -> None:
        if self._resolved.op is not self.op:
            object.__setattr__(self, "_resolved", _ResolvedOp(self.op))

    @property
    def tables(self) -> Mapping[str, Table]:
        return self._within_limits().tables

    @property
    def shared_tables(self) -> list[ChipGroup]:
        """Each distinct table with the chips that have it."""
        return self._within_limits().shared_tables

    @property
    def ports(self) -> list[Port]:
        """The inputs, then the outputs."""
        return self._within_limits().ports

    def ports_of(self, side: Side) -> list[Port]:
        return self._within_limits().ports_by_side[side]

    def _within_limits(self) -> _ResolvedOp:
        try:
            _ = self._resolved.tables
        except TableTooLargeError as error:
            hint = "shorten each dtype_list and format_list, or split the op"
            raise OpgenError(Finding("limit-exceeded", self.locate(("socs", error.soc)), str(error), hint)) from None
        return self._resolved

    def locate_anywhere(self, where: Where) -> Location:
        """Like `locate`, but also finds a tensor that only chips declare."""
        for soc, chip in self.op.socs.items():
            for side, tensor in chip.tensors():
                if where[:2] == (side, tensor.name) and not self.op.find(side, tensor.name):
                    return self.locate(("socs", soc, *where))
        return self.locate(where)

    def locate_in_text(self, key: str, line: int, column: int = 1) -> Location:
        """The place of a line and column of the code under a spec's key, such as `reference`."""
        return self.locate_in_code(key, line, column) if self.locate_in_code else self.locate(())

    def default_of(self, name: str) -> Value:
        """The value of an attribute for a caller who leaves it out."""
        return self._defaults[name]

    @cached_property
    def _defaults(self) -> dict[str, Value]:
        stated = {attr.name: attr.default_or_zero for attr in reversed(self.op.attrs)}  # the first of a name wins
        return stated | dict(self.implied_defaults)


def _port(side: Side, versions: list[Tensor], *, on_all_chips: bool) -> Port:
    """Merge the versions of one tensor. It is optional if any chip says so, or does not have it."""
    first, *others = versions
    param_type = first.param_type if on_all_chips else ParamType.OPTIONAL
    dtypes, formats, variable = first.dtype or (), first.format or (), first.variables.get(ListKey.DTYPE)
    for other in others:
        dtypes += other.dtype or ()
        formats += other.format or ()
        if other.param_type is ParamType.OPTIONAL:
            param_type = ParamType.OPTIONAL
        if other.variables.get(ListKey.DTYPE) != variable:
            variable = None
    return Port(side, first.name, param_type, tuple(dict.fromkeys(dtypes)), tuple(dict.fromkeys(formats)), variable)
