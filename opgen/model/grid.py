"""Make a table of signatures small enough to read."""

from collections.abc import Hashable, Iterable, Mapping
from typing import TypeVar

from opgen.model.op import Column

Key = TypeVar("Key", bound=Hashable)
Row = tuple[Column, ...]  # stands for every way to take one word from each cell


def tied(columns: Mapping[Key, Column]) -> dict[Column, list[Key]]:
    """Each distinct column with the keys that have it."""
    groups: dict[Column, list[Key]] = {}
    for key, column in columns.items():
        groups.setdefault(column, []).append(key)
    return groups


def folded(columns: Iterable[Column]) -> list[Row]:
    """The same set of signatures in fewer rows: those that differ in one cell become one."""
    rows: list[Row] = [tuple((word,) for word in row) for row in dict.fromkeys(zip(*columns, strict=True))]
    for index in range(len(rows[0]) if rows else 0):
        cells: dict[Row, Column] = {}
        for row in rows:
            rest = row[:index] + row[index + 1 :]
            cells[rest] = cells.get(rest, ()) + row[index]
        rows = [(*rest[:index], cell, *rest[index:]) for rest, cell in cells.items()]
    return rows
