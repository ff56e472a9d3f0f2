"""How Python calls an op's reference function: its arguments, their names, and the dtypes that they accept."""

import keyword
import symtable
import warnings
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from opgen.model import grid
from opgen.model.definition import Definition, Port, Where
from opgen.model.op import Attr, Column, Value
from opgen.model.terms import Side

FORMAT_OF = "format_of"

# These names are part of the generated functions' signatures, so this set must not change.
_RESERVED = frozenset({*keyword.kwlist, "__debug__", "np", "kwargs", "_reference", "_golden"})


class InputArgument(NamedTuple):
    """An input. It is positional, so only the optional ones after the last required one can be omitted."""

    name: str
    source: Port
    can_be_omitted: bool


class AttrArgument(NamedTuple):
    """An attribute. It is passed by keyword."""

    name: str
    source: Attr
    default: Value | None  # None if it is required


Argument = InputArgument | AttrArgument


class Result(NamedTuple):
    """An output. Its name differs from that of every argument."""

    name: str
    source: Port
    tied_to: list[Argument]  # the inputs that always have its dtype, and then the attributes that choose it


@dataclass(frozen=True)
class Function:
    op: str
    inputs: list[InputArgument]
    attrs: list[AttrArgument]
    results: list[Result]
    signatures: list[dict[tuple[str, ...], Column]]  # the names in a key all take the same one of its dtypes

    @cached_property
    def names(self) -> list[str]:
        return [each.name for each in self.inputs] + [each.name for each in self.attrs]

    @cached_property
    def typed_arguments(self) -> list[Argument]:
        """The arguments that must match a signature."""
        typed = {name for names in self.signatures[0] for name in names}
        candidates: list[Argument] = [*self.inputs, *self.attrs]
        return [each for each in candidates if each.name in typed]


def function_of(definition: Definition) -> Function:
    found = arguments(definition)
    rows, columns = _signature_table(definition)
    members: dict[int, list[Argument]] = {column: [] for column in columns.values()}
    for argument in found:
        if isinstance(argument, InputArgument):
            tensors = [argument.source.where]
        else:
            tensors = [(Side.OUTPUTS, name) for name in definition.binds.get(argument.source.name, ())]
        for column in {columns[where] for where in tensors if where in columns}:
            members[column].append(argument)

    keys = {column: [argument.name for argument in tied] for column, tied in members.items()}
    results: list[Result] = []
    taken = {*_RESERVED, *(each.name for each in found)}
    for port in definition.ports_of(Side.OUTPUTS):
        name = unused(port.name, taken)
        taken.add(name)
        tied_to = []
        if port.where in columns:
            tied_to = members[columns[port.where]]
            keys[columns[port.where]].append(name)
        results.append(Result(name, port, tied_to))
    return Function(
        op=definition.op.type,
        inputs=[argument for argument in found if isinstance(argument, InputArgument)],
        attrs=[argument for argument in found if isinstance(argument, AttrArgument)],
        results=results,
        signatures=[{tuple(names): row[column] for column, names in keys.items()} for row in rows],
    )


def arguments(definition: Definition) -> list[Argument]:
    """The inputs, then the attributes."""
    inputs, attrs = definition.ports_of(Side.INPUTS), definition.op.attrs
    names = iter(argument_names([port.name for port in inputs] + [attr.name for attr in attrs]))
    found: list[Argument] = []
    last_required = max((index for index, port in enumerate(inputs) if not port.optional), default=-1)
    for index, port in enumerate(inputs):
        found.append(InputArgument(next(names), port, can_be_omitted=index > last_required))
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


def _signature_table(definition: Definition) -> tuple[list[grid.Row], dict[Where, int]]:
    """The signatures of all chips, and the column of each tensor. Tensors that always have one dtype share a column."""
    ports = [port for port in definition.ports if port.dtypes]
    if not definition.op.socs:  # without AI Core, each tensor takes any dtype from its own set
        return [tuple(port.dtypes for port in ports)], {port.where: index for index, port in enumerate(ports)}

    columns: list[Column] = []
    index_of: dict[Where, int] = {}
    shared: dict[Column, int] = {}
    for port in ports:
        column: Column = ()
        for chips in definition.shared_tables:  # a tensor that a chip lacks has empty cells there
            tensor = chips.table.find(port.side, port.name)
            column += tensor.dtype if tensor and tensor.dtype else ("",) * len(chips.table.signatures())
        index = len(columns) if _is_fixed_integer_output(port) else shared.setdefault(column, len(columns))
        if index == len(columns):
            columns.append(column)
        index_of[port.where] = index
    return grid.folded(columns) or [()], index_of


def _is_fixed_integer_output(port: Port) -> bool:
    """Whether the spec names one integer or bool dtype for an output, as it does for an index, a count or a mask.

    `golden` gives an output the dtype of the inputs in its column. Such an output must not get that of an input which
    happens to have the same dtype, so it has a column of its own.
    """
    return port.side is Side.OUTPUTS and port.variable is None and is_one_integer_dtype(port.dtypes)


def is_one_integer_dtype(dtypes: Column) -> bool:
    """bool counts as an integer."""
    return len(dtypes) == 1 and ("int" in dtypes[0] or dtypes[0] == "bool")
