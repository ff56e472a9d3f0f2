"""The axes under `signatures`, and the column of dtypes or formats that their product gives each variable."""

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
class Axis:
    kinds: Mapping[str, WordKind]  # its variables, in order
    rows: list[Column]
    node: Node


class Variable(NamedTuple):
    kind: WordKind
    column: Column


class Signatures(NamedTuple):
    size: int | None  # None without axes, where the tensors' own lists decide
    variables: Mapping[str, Variable]


def read_axes(lexicon: Lexicon, signatures: Node, *, multiplied: bool = True) -> list[Axis]:
    """The axes under one `signatures` key. Nothing can be built on a broken axis, so that ends the reading."""
    axes: list[Axis] = []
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
        axis = _axis(lexicon, names, node, room)
        axes.append(axis)
        if multiplied:
            room //= len(axis.rows)
    return axes


def _axis(lexicon: Lexicon, names: list[str], node: Node, room: int) -> Axis:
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
    return Axis(kinds, rows, node)


def _cells(row: Node, names: list[str]) -> list[Node]:
    cells = row.items()
    if len(cells) != len(names):
        message = f"the row has {count(len(cells), 'cell')} for {count(len(names), 'variable')}"
        row.refuse("invalid-axis", message, f"give one cell each for {listing(names)}")
    return cells


def expand(cells: Sequence[Column]) -> list[Column]:
    """Every way to take one word from each cell. The first cell varies fastest."""
    return [row[::-1] for row in product(*reversed(cells))]


def rebind(axes: list[Axis], new: list[Axis]) -> list[Axis]:
    """The op's axes, with a chip's `new` axes in place of those that have the same variables."""
    new_axis_of = {name: axis for axis in new for name in axis.kinds}
    kept: list[Axis] = []
    position = None  # of the first axis that is replaced
    for axis in axes:
        rebound = [name for name in axis.kinds if name in new_axis_of]
        if not rebound:
            kept.append(axis)
            continue
        if position is None:
            position = len(kept)
        if missing := [name for name in axis.kinds if name not in new_axis_of]:
            message = f"this chip replaces some variables of '{', '.join(axis.kinds)}', but not {listing(missing)}"
            hint = f"give values for {listing(missing)} here too"
            new_axis_of[rebound[0]].node.refuse("invalid-axis", message, hint, at_key=True)
    position = position or 0
    return kept[:position] + new + kept[position:]


def multiply(axes: list[Axis], node: Node, *, for_chip: bool = False) -> Signatures:
    """The product of the axes. The first varies fastest."""
    purpose = "chips' variables" if for_chip else "variables"
    size = prod(len(axis.rows) for axis in axes)
    _check_size(node, size, limits.SIGNATURES)
    node.document.spend_cells(size * sum(len(axis.kinds) for axis in axes), node.keys, purpose)
    variables = {}
    run = 1  # how many signatures in a row share one row of this axis
    for axis in axes:
        repeats = size // (run * len(axis.rows))
        for index, (name, kind) in enumerate(axis.kinds.items()):
            period = tuple(row[index] for row in axis.rows for _ in range(run))
            variables[name] = Variable(kind, period * repeats)
        run *= len(axis.rows)
    return Signatures(size if axes else None, variables)


def as_sets(axes: list[Axis]) -> Signatures:
    """The variables of an op that runs on a CPU only, where nothing is multiplied."""
    variables = {}
    for axis in axes:
        for index, (name, kind) in enumerate(axis.kinds.items()):
            column = tuple(row[index] for row in axis.rows)
            if len(axis.kinds) > 1:
                column = tuple(dict.fromkeys(column))
            variables[name] = Variable(kind, column)
    return Signatures(1, variables)


def _check_size(node: Node, size: int, room: int) -> None:
    if size > room:
        message = f"the combinations under 'signatures' exceed the limit of {limits.SIGNATURES:,} signatures"
        node.refuse(
            "limit-exceeded",
            message,
            "list only the valid combinations as rows, under a key such as 'X, Y', or split the op",
        )
