"""The table of dtypes against which a reference function checks its arguments."""

from dataclasses import dataclass

from opgen.model import grid
from opgen.model.definition import Definition, Port, Where
from opgen.model.op import Column
from opgen.model.terms import Side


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
