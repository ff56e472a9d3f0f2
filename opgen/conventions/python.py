"""How Python calls an op's reference function: its arguments, their names, and the dtypes that they accept."""

import keyword
import symtable
import warnings
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass

from opgen.model import grid
from opgen.model.definition import Definition, Port, Where
from opgen.model.op import Attr, Column, Value
from opgen.model.terms import Side

FORMAT_OF = "format_of"

# These names are part of the generated functions' signatures, so this set must not change.
_RESERVED = frozenset({*keyword.kwlist, "__debug__", "np", "kwargs", "_reference", "_golden"})


@dataclass(frozen=True)
class InputArgument:
    """An input. It is positional, so only the optional ones after the last required one can be omitted."""

    name: str
    source: Port
    can_be_omitted: bool


@dataclass(frozen=True)
class AttrArgument:
    """An attribute. It is passed by keyword."""

    name: str
    source: Attr
    default: Value | None  # None if it is required


Argument = InputArgument | AttrArgument


def arguments(definition: Definition) -> list[Argument]:
    """The inputs, then the attributes."""
    inputs, attrs = definition.ports_of(Side.INPUTS), definition.op.attrs
    names = iter(argument_names([port.name for port in inputs] + [attr.name for attr in attrs]))
    found: list[Argument] = []
    for index, port in enumerate(inputs):
        found.append(InputArgument(next(names), port, all(later.optional for later in inputs[index:])))
    for attr in attrs:
        found.append(AttrArgument(next(names), attr, definition.default_of(attr.name) if attr.optional else None))
    return found


def argument_names(names: Iterable[str]) -> list[str]:
    """The Python name of each input and attribute. A name that is reserved or repeated gains underscores."""
    names = list(names)
    chosen: list[str] = []
    for name in names:
        if name in _RESERVED or name in chosen:
            while name in _RESERVED or name in chosen or name in names:
                name += "_"
        chosen.append(name)
    return chosen


def unused(name: str, parameters: Collection[str]) -> str:
    """`name`, with as many underscores after it as it needs to differ from every parameter."""
    while name in parameters:
        name += "_"
    return name


def formats_keyword(parameters: Collection[str]) -> str:
    """The keyword through which `reference` takes the formats of its inputs, if its body uses `format_of`."""
    return unused("input_formats", parameters)


def uses_format_of(body: str, parameters: Sequence[str]) -> bool:
    """Whether a body calls opgen's `format_of`. A parameter or a variable of that name is the body's own."""
    return FORMAT_OF in body and FORMAT_OF in global_names(body, parameters)


def global_names(body: str, parameters: Sequence[str]) -> set[str]:
    """The names that a body uses and does not define."""
    function = f"def _({', '.join(parameters)}):\n " + body.replace("\n", "\n ")
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return set(_globals(symtable.symtable(function, "body", "exec")))


def _globals(scope: symtable.SymbolTable) -> Iterator[str]:
    for child in scope.get_children():
        if isinstance(child, symtable.Function):
            yield from child.get_globals()
        yield from _globals(child)


@dataclass(frozen=True)
class SignatureTable:
    """The dtypes of all chips as one table. Tensors that always have the same dtype can share a column."""

    rows: list[grid.Row]
    columns: dict[Where, int]


def signature_table(definition: Definition) -> SignatureTable:
    ports = [port for port in definition.ports if port.dtypes]
    if definition.op.socs:
        return _table_of_chips(definition, ports)
    return _table_of_sets(ports)


def _table_of_chips(definition: Definition, ports: list[Port]) -> SignatureTable:
    """The signatures of each chip, one after another. A tensor that a chip lacks has empty cells there."""
    dtypes: dict[Where, Column] = {port.where: () for port in ports}
    for chips in definition.shared_tables:
        empty = ("",) * len(chips.table.signatures())
        for port in ports:
            tensor = chips.table.find(port.side, port.name)
            dtypes[port.where] += tensor.dtype if tensor and tensor.dtype else empty

    columns: list[Column] = []
    index_of: dict[Where, int] = {}
    shared: dict[Column, int] = {}
    for port in ports:
        column = dtypes[port.where]
        index = len(columns)
        if not _is_fixed_integer_output(port):
            index = shared.setdefault(column, index)
        if index == len(columns):
            columns.append(column)
        index_of[port.where] = index
    return SignatureTable(grid.folded(columns) or [()], index_of)


def _is_fixed_integer_output(port: Port) -> bool:
    """Whether the spec names one integer or bool dtype for an output, as it does for an index, a count or a mask.

    `golden` gives an output the dtype of the inputs in its column. Such an output must not get that of an input which
    happens to have the same dtype, so it has a column of its own.
    """
    if port.side is not Side.OUTPUTS or port.variable is not None or len(port.dtypes) != 1:
        return False
    return "int" in port.dtypes[0] or port.dtypes[0] == "bool"


def _table_of_sets(ports: list[Port]) -> SignatureTable:
    """An op without AI Core has no signatures. Each tensor takes any dtype from its own set."""
    row = tuple(port.dtypes for port in ports)
    columns: dict[Where, int] = {port.where: index for index, port in enumerate(ports)}
    return SignatureTable([row], columns)
