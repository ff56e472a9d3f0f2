"""What a rule is, and the ways in which rules walk through an op."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from opgen.base.words import listing
from opgen.model.definition import Definition, Where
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


def subject(where: Where) -> str:
    """A tensor or an attribute in a message, such as "input 'x'"."""
    part, name = where
    return f"{NOUNS[part]} '{name}'"


def each_table(definition: Definition) -> Iterator[Chips]:
    groups = definition.shared_tables
    for socs, table in groups:
        yield Chips(table, socs[0], f" on {listing(socs, 3)}" if len(groups) > 1 else "")
