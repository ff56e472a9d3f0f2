"""What a rule is, and the ways in which rules walk an op."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from opgen.base.words import listing
from opgen.model.definition import Definition, Where
from opgen.model.op import Tensor, Tensors
from opgen.model.resolve import Table
from opgen.model.terms import Side


class Problem(NamedTuple):
    rule: str
    where: Where
    message: str
    hint: str


Problems = Iterator[Problem]
Rule = Callable[[Definition], Problems]


class Chips(NamedTuple):
    """Chips that have the same table."""

    table: Table
    soc: str  # the first of them
    on: str  # " on ascend950" to end a message with, or nothing where all chips are alike

    def where(self, side: Side, name: str, key: str = "") -> Where:
        return ("socs", self.soc, side, name, key)


def each_table(definition: Definition) -> Iterator[Chips]:
    groups = definition.shared_tables
    for socs, table in groups:
        yield Chips(table, socs[0], f" on {listing(socs, 3)}" if len(groups) > 1 else "")


def each_declared(definition: Definition) -> Iterator[tuple[Where, Side, Tensor]]:
    """The op's own tensors, then each distinct override."""
    for side, tensor in definition.op.tensors():
        yield (side, tensor.name), side, tensor
    for soc, chip in distinct_overrides(definition):
        for side, tensor in chip.tensors():
            yield ("socs", soc, side, tensor.name), side, tensor


def distinct_overrides(definition: Definition) -> Iterator[tuple[str, Tensors]]:
    seen: set[tuple[tuple[Tensor, ...], tuple[Tensor, ...]]] = {((), ())}
    for soc, chip in definition.op.socs.items():
        if (chip.inputs, chip.outputs) not in seen:
            seen.add((chip.inputs, chip.outputs))
            yield soc, chip
