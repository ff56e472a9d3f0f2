"""Axes, and the column of dtypes or formats that their product gives each variable."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import product
from math import prod
from typing import Any, NamedTuple

from opgen.base import limits
from opgen.base.words import count, listing
from opgen.model.op import Column
from opgen.model.vocabulary import Kind, kind_of
from opgen.spec.lexicon import Lexicon
from opgen.yamldoc.document import Keys


@dataclass(frozen=True)
class Axis:
    kinds: Mapping[str, Kind]  # its variables, in order
    rows: list[Column]
    keys: Keys


class Variable(NamedTuple):
    kind: Kind
    column: Column


class Signatures(NamedTuple):
    size: int | None  # None without axes, where the plain lists decide
    variables: Mapping[str, Variable]


def read_axes(lexicon: Lexicon, written: Mapping[str, Any], keys: Keys, *, multiplied: bool = True) -> list[Axis]:
    """The axes under one `signatures` key. Nothing can be built on a broken axis, so one of those ends the reading."""
    document = lexicon.document
    axes: list[Axis] = []
    bound: set[str] = set()
    room = limits.SIGNATURES
    for key, value in written.items():
        names = [name.strip() for name in key.split(",")]
        place = (*keys, key)
        for name in names:
            if name in bound:
                document.refuse("invalid-axis", place, f"'{name}' is bound twice", "rename one", at_key=True)
            if taken := kind_of(name) or (name in lexicon.sets and "set"):
                hint = "rename the variable"
                document.report("reserved-name", place, f"'{name}' already names a {taken}", hint, at_key=True)
            bound.add(name)
        axes.append(_axis(lexicon, names, value, place, room))
        room //= len(axes[-1].rows) if multiplied else 1
    return axes


def _axis(lexicon: Lexicon, names: list[str], value: Any, keys: Keys, room: int) -> Axis:
    document = lexicon.document
    written = [[value]] if len(names) == 1 else value
    for index, row in enumerate(written):
        if len(row) != len(names):
            message = f"the row has {count(len(row), 'cell')} for {count(len(names), 'variable')}"
            document.refuse("invalid-axis", (*keys, index), message, f"give one cell each for {listing(names)}")
    kinds = {name: lexicon.kind((row[index] for row in written), keys) for index, name in enumerate(names)}
    rows: list[Column] = []
    for number, row in enumerate(written):
        cells = [
            lexicon.column(kind, cell, keys if len(names) == 1 else (*keys, number, index))
            for index, (kind, cell) in enumerate(zip(kinds.values(), row, strict=True))
        ]
        _check_size(lexicon, len(rows) + prod(map(len, cells)), room, keys)
        document.spend_cells(prod(map(len, cells)) * len(cells), keys)
        rows += expand(cells)
    if not rows:
        document.refuse("empty-list", keys, "the list is empty", "give the axis at least one value")
    return Axis(kinds, rows, keys)


def expand(cells: list[Column]) -> list[Column]:
    """The rows that a row of lists stands for, the first cell fastest."""
    return [row[::-1] for row in product(*reversed(cells))]


def rebind(lexicon: Lexicon, axes: list[Axis], new: list[Axis]) -> list[Axis]:
    """The op's axes with a chip's in place of those that they replace."""
    rebound = {name: axis for axis in new for name in axis.kinds}
    replaced = [index for index, axis in enumerate(axes) if rebound.keys() & axis.kinds]
    for old in (axes[index].kinds for index in replaced):
        if missing := [name for name in old if name not in rebound]:
            place = next(rebound[name].keys for name in old if name in rebound)
            message = f"the axis '{', '.join(old)}' is replaced, but {listing(missing)} is not bound again"
            lexicon.document.refuse("invalid-axis", place, message, f"bind {listing(missing)} here too", at_key=True)
    kept = [axis for index, axis in enumerate(axes) if index not in replaced]
    first = min(replaced, default=0)
    return kept[:first] + new + kept[first:]


def multiply(lexicon: Lexicon, axes: list[Axis], keys: Keys) -> Signatures:
    """The product of the axes, the first fastest."""
    size = prod(len(axis.rows) for axis in axes)
    _check_size(lexicon, size, limits.SIGNATURES, keys)
    lexicon.document.spend_cells(size * sum(len(axis.kinds) for axis in axes), keys)
    variables = {}
    run = 1
    for axis in axes:
        repeats = size // (run * len(axis.rows))
        for index, (name, kind) in enumerate(axis.kinds.items()):
            variables[name] = Variable(kind, tuple(row[index] for row in axis.rows for _ in range(run)) * repeats)
        run *= len(axis.rows)
    return Signatures(size if axes else None, variables)


def as_sets(axes: list[Axis]) -> Signatures:
    """The variables of an op that runs on a CPU alone, where nothing is multiplied."""
    variables = {}
    for axis in axes:
        for column, (name, kind) in zip(zip(*axis.rows, strict=True), axis.kinds.items(), strict=True):
            variables[name] = Variable(kind, column if len(axis.kinds) == 1 else tuple(dict.fromkeys(column)))
    return Signatures(1, variables)


def _check_size(lexicon: Lexicon, size: int, room: int, keys: Keys) -> None:
    if size > room:
        message = f"the axes multiply to more than the limit of {limits.SIGNATURES:,} signatures"
        lexicon.document.refuse("limit-exceeded", keys, message, "tie variables together in rows, or split the op")
