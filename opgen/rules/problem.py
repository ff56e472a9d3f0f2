"""What a rule is, and the ways in which rules walk through an op."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from opgen.base.words import listing
from opgen.model.definition import Definition, Where
from opgen.model.op import Tensor, Tensors
from opgen.model.resolve import Table
from opgen.model.terms import Side

NOUNS = {"inputs": "input", "outputs": "output", "attrs": "attribute"}


class Problem(NamedTuple):
    """A finding that names a part of the op. The reader of the op turns that into a place in the file."""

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
    on: str  # " on ascend950" to end a message with, or nothing if all chips are alike

    def where(self, side: Side, name: str, key: str = "") -> Where:
        return ("socs", self.soc, side, name, key)


class Declared(NamedTuple):
    """A tensor as the op declares it, or as a chip overrides it."""

    soc: str | None
    side: Side
    tensor: Tensor

    def where(self, *key: str) -> Where:
        own = (self.side, self.tensor.name, *key)
        return own if self.soc is None else ("socs", self.soc, *own)

    def __str__(self) -> str:
        return subject((self.side, self.tensor.name))


def subject(where: Where) -> str:
    """A tensor or an attribute in a message, such as "input 'x'"."""
    part, name = where
    return f"{NOUNS[part]} '{name}'"


def each_table(definition: Definition) -> Iterator[Chips]:
    groups = definition.shared_tables
    for socs, table in groups:
        yield Chips(table, socs[0], f" on {listing(socs, 3)}" if len(groups) > 1 else "")


def each_declared(definition: Definition) -> Iterator[Declared]:
    """The op's own tensors, then each distinct override."""
    for side, tensor in definition.op.tensors():
        yield Declared(None, side, tensor)
    for soc, overrides in distinct_overrides(definition).items():
        for side, tensor in overrides.tensors():
            yield Declared(soc, side, tensor)


def distinct_overrides(definition: Definition) -> dict[str, Tensors]:
    """Each distinct set of overrides, under the first chip that has it."""
    first_chips: dict[Tensors, str] = {}
    for soc, chip in definition.op.socs.items():
        if chip.inputs or chip.outputs:
            first_chips.setdefault(Tensors(inputs=chip.inputs, outputs=chip.outputs), soc)
    return {soc: overrides for overrides, soc in first_chips.items()}
