"""An op together with what rides beside it: where it was read, its prose, its kernel body and its C++ style."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from opgen.base.findings import Finding, Location, OpgenError
from opgen.model.op import Column, Op, Side, Tensors, Value
from opgen.model.resolve import Table, TooLargeError, as_sets, resolve

# A part of an op, in the words of its registration: ("attrs", "eps", "default"), ("socs", "ascend950", "inputs", "x").
Where = tuple[str, ...]


class Bound(NamedTuple):
    """The range that a support check allows an attribute. Each end is a number or the name of a constant."""

    attr: str
    min: float | str | None
    max: float | str | None


@dataclass(frozen=True)
class CppStyle:
    """What concerns the text of the def, and not what it registers."""

    tables: str = "inline"
    table_words: Mapping[str, Column] = field(default_factory=dict)
    table_names: Mapping[Where, str] = field(default_factory=dict)  # the table that stands for a tensor's list
    config_name: str = "aicoreConfig"
    includes: tuple[str, ...] = ()
    preamble: str = ""
    epilogue: str = ""
    callbacks: Mapping[str, str] = field(default_factory=dict)
    constants: Mapping[str, float] = field(default_factory=dict)
    bounds: tuple[Bound, ...] = ()


@dataclass(frozen=True)
class Extras:
    """What a spec says of an op and CANN never sees."""

    header: str | None = None  # None leaves it to the project
    brief: str = ""
    docs: Mapping[Where, str] = field(default_factory=dict)
    reference: str | None = None
    implied_defaults: Mapping[str, Value] = field(default_factory=dict)
    binds: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # an attribute to the outputs that it types
    proto_dtypes: Mapping[Where, Column] = field(default_factory=dict)
    allow: frozenset[str] = frozenset()
    skip: frozenset[str] = frozenset()


class Port(NamedTuple):
    """A tensor as a caller sees it, over all chips."""

    side: Side
    name: str
    param_type: str
    dtypes: Column
    formats: Column

    @property
    def optional(self) -> bool:
        return self.param_type in ("optional", "virtual", "ignore")


@dataclass(frozen=True)
class Definition:
    op: Op
    path: Path
    name: str  # the stem of the op's files
    locate: Callable[[Where], Location]  # the closest place that states that part
    style: CppStyle = field(default_factory=CppStyle)
    extras: Extras = field(default_factory=Extras)
    findings: tuple[Finding, ...] = ()  # what the reader noticed and the model cannot show
    is_spec: bool = False
    partial: bool = False  # some of the file was left out, so the op is only good for finding more mistakes

    @cached_property
    def tables(self) -> Mapping[str, Table]:
        try:
            return resolve(self.op)
        except TooLargeError as error:
            hint = "shorten the lists that are crossed, or split the op"
            raise OpgenError(Finding("limit-exceeded", self.locate(("socs", error.soc)), str(error), hint)) from None

    @cached_property
    def shared_tables(self) -> list[tuple[list[str], Table]]:
        """Each distinct table with the chips that have it."""
        groups: list[tuple[list[str], Table]] = []
        for soc, table in self.tables.items():
            for socs, other in groups:
                if other is table or (other.inputs, other.outputs) == (table.inputs, table.outputs):
                    socs.append(soc)
                    break
            else:
                groups.append(([soc], table))
        return groups

    @cached_property
    def ports(self) -> list[Port]:
        """Inputs, then outputs. A tensor is optional if any chip says so, or does without it."""
        views: list[Tensors] = [table for _, table in self.shared_tables] or [as_sets(self.op)]
        ports: dict[Where, Port] = {}
        for view in views:
            for side, tensor in view.tensors():
                old = ports.get((side, tensor.name), Port(side, tensor.name, tensor.param_type, (), ()))
                optional = tensor.param_type == "optional" or not all(v.find(side, tensor.name) for v in views)
                ports[side, tensor.name] = old._replace(
                    param_type="optional" if optional else old.param_type,
                    dtypes=tuple(dict.fromkeys(old.dtypes + (tensor.dtype or ()))),
                    formats=tuple(dict.fromkeys(old.formats + (tensor.format or ()))),
                )
        return sorted(ports.values(), key=lambda port: port.side)

    def locate_anywhere(self, where: Where) -> Location:
        """Like `locate`, but also finds a tensor that only chips declare."""
        for soc, chip in self.op.socs.items():
            for side, tensor in chip.tensors():
                if where[:2] == (side, tensor.name) and not self.op.find(side, tensor.name):
                    return self.locate(("socs", soc, *where))
        return self.locate(where)

    def default_of(self, name: str) -> Value:
        """What an attribute is to a caller who leaves it out."""
        attr = next(attr for attr in self.op.attrs if attr.name == name)
        return self.extras.implied_defaults.get(name, attr.default_or_zero)
