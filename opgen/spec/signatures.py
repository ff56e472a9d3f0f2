"""The variables under `signatures`, and the column of dtypes or formats that each has in their combinations."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from math import prod
from typing import NamedTuple

from opgen.base import limits
from opgen.base.words import count, listing
from opgen.model.op import Column
from opgen.model.terms import WordKind
from opgen.spec.lexicon import Lexicon
from opgen.yamldoc.node import Node


@dataclass(frozen=True)
class VariableGroup:
    """One key of `signatures`, such as `T` or `X, Y`: variables that take their values together, row by row."""

    kinds: Mapping[str, WordKind]  # its variables, in order
    rows: list[Column]
    node: Node


class Variable(NamedTuple):
    kind: WordKind
    column: Column


class Variables(NamedTuple):
    signature_count: int | None  # None without variables, where the tensors' own lists decide
    by_name: Mapping[str, Variable]


def read_groups(lexicon: Lexicon, signatures: Node, *, multiplied: bool = True) -> list[VariableGroup]:
    """The groups under one `signatures` key. Nothing can be built on a broken group, so that ends the reading."""
    groups: list[VariableGroup] = []
    seen: set[str] = set()
    room = limits.SIGNATURES
    for key, node in signatures.entries():
        names = [name.strip() for name in key.split(",")]
        for name in names:
            if name in seen:
                node.refuse(
                    "invalid-axis", f"the variable '{name}' is defined twice", "rename one of them", at_key=True
                )
            seen.add(name)
            if lexicon.vocabulary.kind_of(name) or name in lexicon.sets:
                message = f"'{name}' is already the name of a {lexicon.vocabulary.kind_of(name) or 'set'}"
                node.report("reserved-name", message, "rename the variable", at_key=True)
        group = _group(lexicon, names, node, room)
        groups.append(group)
        if multiplied:
            room //= len(group.rows)
    return groups


def _group(lexicon: Lexicon, names: list[str], node: Node, room: int) -> VariableGroup:
    written_rows = [[node]] if len(names) == 1 else [_cells(row, names) for row in node.items()]
    kinds = {name: lexicon.kind(row[index] for row in written_rows) for index, name in enumerate(names)}
    rows: list[Column] = []
    for written in written_rows:
        cells = [lexicon.column(kind, cell) for kind, cell in zip(kinds.values(), written, strict=True)]
        size = prod(len(cell) for cell in cells)
        _check_size(node, len(rows) + size, room)
        node.document.spend_cells(size * len(cells), node.keys, "rows")
        rows += expand(cells)
    if not rows:
        node.refuse("empty-list", "the list is empty", "add at least one value")
    return VariableGroup(kinds, rows, node)


def _cells(row: Node, names: list[str]) -> list[Node]:
    cells = row.items()
    if len(cells) != len(names):
        message = f"the row has {count(len(cells), 'cell')} for {count(len(names), 'variable')}"
        row.refuse("invalid-axis", message, f"give one cell each for {listing(names)}")
    return cells


def expand(cells: Sequence[Column]) -> list[Column]:
    """Every way to take one word from each cell. The first cell varies fastest."""
    return [row[::-1] for row in product(*reversed(cells))]


def rebind(groups: list[VariableGroup], new: list[VariableGroup]) -> list[VariableGroup]:
    """The op's groups, with a chip's `new` groups in place of those that have the same variables."""
    new_group_of = {name: group for group in new for name in group.kinds}
    kept: list[VariableGroup] = []
    position = None  # of the first group that is replaced
    for group in groups:
        rebound = [name for name in group.kinds if name in new_group_of]
        if not rebound:
            kept.append(group)
            continue
        if position is None:
            position = len(kept)
        if missing := [name for name in group.kinds if name not in new_group_of]:
            message = f"this chip replaces some variables of '{', '.join(group.kinds)}', but not {listing(missing)}"
            hint = f"give values for {listing(missing)} here too"
            new_group_of[rebound[0]].node.refuse("invalid-axis", message, hint, at_key=True)
    position = position or 0
    return kept[:position] + new + kept[position:]


def multiply(groups: list[VariableGroup], node: Node, *, for_chip: bool = False) -> Variables:
    """The product of the groups. The first varies fastest."""
    purpose = "chips' variables" if for_chip else "variables"
    size = prod(len(group.rows) for group in groups)
    _check_size(node, size, limits.SIGNATURES)
    node.document.spend_cells(size * sum(len(group.kinds) for group in groups), node.keys, purpose)
    variables = {}
    run = 1  # how many signatures in a row share one row of this group
    for group in groups:
        repeats = size // (run * len(group.rows))
        for index, (name, kind) in enumerate(group.kinds.items()):
            period = tuple(row[index] for row in group.rows for _ in range(run))
            variables[name] = Variable(kind, period * repeats)
        run *= len(group.rows)
    return Variables(size if groups else None, variables)


def as_sets(groups: list[VariableGroup]) -> Variables:
    """The variables of an op that runs on a CPU only, where nothing is multiplied."""
    variables = {}
    for group in groups:
        for index, (name, kind) in enumerate(group.kinds.items()):
            column = tuple(row[index] for row in group.rows)
            if len(group.kinds) > 1:
                column = tuple(dict.fromkeys(column))
            variables[name] = Variable(kind, column)
    return Variables(1, variables)


def _check_size(node: Node, size: int, room: int) -> None:
    if size > room:
        message = f"the combinations under 'signatures' exceed the limit of {limits.SIGNATURES:,} signatures"
        node.refuse(
            "limit-exceeded",
            message,
            "list only the valid combinations as rows, under a key such as 'X, Y', or split the op",
        )
