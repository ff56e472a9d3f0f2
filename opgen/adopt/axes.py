"""From columns of dtypes and formats back to the axes whose product they are, in the same order."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

from opgen.model.grid import Row
from opgen.model.op import Column

Columns = Mapping[str, Column]  # by variable, all of one length


def split(columns: Columns) -> list[Columns]:
    """As many axes as there are, the fastest first. Each holds the columns of its own variables."""
    size = max(map(len, columns.values()), default=0)
    for period in (period for period in range(2, size // 2 + 1) if size % period == 0):
        fast = {name: words[:period] for name, words in columns.items() if words[:period] * (size // period) == words}
        slow = {name: words[::period] for name, words in columns.items() if name not in fast}
        if fast and slow and all(_stretched(words, period) == columns[name] for name, words in slow.items()):
            return [fast, *split(slow)]
    return [columns] if columns else []


def _stretched(words: Column, run: int) -> Column:
    return tuple(word for word in words for _ in range(run))


def as_rows(axis: Columns) -> tuple[list[str], list[Row]]:
    """An axis's variables and rows. The first cell of a row expands fastest, so their order can save rows."""
    fastest_first = sorted(axis, key=lambda name: -sum(a != b for a, b in pairwise(axis[name])))
    options = [(names, list(_packed([axis[name] for name in names]))) for names in (list(axis), fastest_first)]
    return min(options, key=lambda option: len(option[1]))


def _packed(columns: Sequence[Column]) -> Iterator[Row]:
    """Greedily, rows whose cells are lists."""
    rows = list(zip(*columns, strict=True))
    start = 0
    while start < len(rows):
        end, cells = start + 1, []
        for index in range(len(columns)):
            block, cell = rows[start:end], [rows[start][index]]
            while end < len(rows) and (word := rows[end][index]) not in cell:
                if rows[end : end + len(block)] != [(*row[:index], word, *row[index + 1 :]) for row in block]:
                    break
                cell.append(word)
                end += len(block)
            cells.append(tuple(cell))
        yield tuple(cells)
        start = end
