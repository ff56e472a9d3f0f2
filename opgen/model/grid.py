"""Make a table of signatures small enough to read."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping
from typing import TypeVar

from opgen.model.op import Column

Key = TypeVar("Key", bound=Hashable)
Row = tuple[Column, ...]  # means every way to take one word from each cell


def most_common(values: Iterable[Key]) -> Key:
    """The value that occurs most often. The first wins a tie."""
    [(value, _)] = Counter(values).most_common(1)
    return value


def tied(columns: Mapping[Key, Column]) -> dict[Column, list[Key]]:
    """Each distinct column with the keys that have it."""
    groups: dict[Column, list[Key]] = {}
    for key, column in columns.items():
        groups.setdefault(column, []).append(key)
    return groups


def folded(columns: Iterable[Column]) -> list[Row]:
    """The same set of signatures in fewer rows: rows that differ in one cell become one."""
    signatures = dict.fromkeys(zip(*columns, strict=True))
    rows: list[Row] = [tuple((word,) for word in signature) for signature in signatures]
    width = len(rows[0]) if rows else 0
    for index in range(width):
        merged_cells: dict[Row, Column] = {}
        for row in rows:
            other_cells = row[:index] + row[index + 1 :]
            merged_cells[other_cells] = merged_cells.get(other_cells, ()) + row[index]
        rows = [(*others[:index], cell, *others[index:]) for others, cell in merged_cells.items()]
    return rows
