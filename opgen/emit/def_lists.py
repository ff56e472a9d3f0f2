"""The lists of dtypes and formats in a def.

Lists of one length are read side by side: entry i of each is signature i. If one of them needs several lines, they all
get the same grid, so that entry i is in the same row and column in each.
"""

from functools import lru_cache

from opgen.emit.layout import WIDTH, bracketed
from opgen.model.definition import CppStyle, Where
from opgen.model.op import Column, Op, Tensors
from opgen.model.terms import ListKey
from opgen.model.vocabulary import enumerator

_CALL = 13  # the column of a call in a chain, after its dot
_GRID = 16  # the indentation of a grid in a call, which is the deepest of all
_SCOPE = "ge::"
_END = "});"


class Lists:
    """The layout of the lists of one def."""

    def __init__(self, op: Op, style: CppStyle, *, table_indent: int, table_scope: str = _SCOPE) -> None:
        self._style = style
        self._table_indent = table_indent
        self._table_scope = table_scope

        # Each list, and the columns that the rest of its line takes.
        margins = {(words, _CALL + len(f"{key.setter}({{{_END}")) for key, words in _inline_lists(op, style)}
        for words in style.table_words.values():
            saved = (len(_SCOPE) - len(table_scope)) * len(words)
            margins.add((words, table_indent + len("};") - saved))
        too_long = {len(words) for words, margin in margins if margin + len(_on_one_line(words, _SCOPE)) > WIDTH}

        self._longest_entries: dict[int, int] = dict.fromkeys(too_long, 0)  # by the length of the lists in a grid
        for words in {words for words, _ in margins}:
            if len(words) in too_long:
                longest = max(len(enumerator(word)) for word in set(words))
                self._longest_entries[len(words)] = max(self._longest_entries[len(words)], longest)

    def call(self, where: Where, key: ListKey, words: Column) -> str:
        """The call that sets a list of the tensor at `where`."""
        if self._style.table_names and (table := self._style.table_names.get((*where, key))):
            return f"{key.setter}({table})"
        return _call(key.setter, words, None if key.is_crossed else self._longest_entries.get(len(words)))

    def table_entries(self, words: Column) -> str:
        longest = self._longest_entries.get(len(words))
        if longest is None:
            return _on_one_line(words, self._table_scope)
        return _grid(words, self._table_scope, longest, self._table_indent)


def _inline_lists(op: Op, style: CppStyle) -> list[tuple[ListKey, Column]]:
    """Each distinct one once."""
    owners: dict[Where, Tensors] = {(): op} | {("socs", soc): chip for soc, chip in op.socs.items()}
    found: set[tuple[ListKey, Column]] = set()
    for where, owner in owners.items():
        for side, tensor in owner.tensors():
            if style.table_names:
                in_tables = [key for key in tensor.lists if (*where, side, tensor.name, key) in style.table_names]
                found.update((key, words) for key, words in tensor.lists.items() if key not in in_tables)
            else:
                found.update(tensor.lists.items())
    return [(key, words) for key, words in found if not key.is_crossed]


@lru_cache(maxsize=512)
def _on_one_line(words: Column, scope: str) -> str:
    return ", ".join(scope + enumerator(word) for word in words)


@lru_cache(maxsize=512)
def _call(setter: str, words: Column, longest_entry: int | None) -> str:
    """With a grid if `longest_entry` is given."""
    if longest_entry is None:
        return bracketed(f"{setter}({{", ([_SCOPE + enumerator(word)] for word in words), "})", _CALL)
    return f"{setter}({{\n{' ' * _GRID}{_grid(words, _SCOPE, longest_entry, _GRID)}}})"


def _grid(words: Column, scope: str, longest_entry: int, indent: int) -> str:
    """Rows of equal cells. Their number depends on neither the scope nor the indentation, so all grids agree."""
    cell = longest_entry + len(", ")
    per_row = (WIDTH - _GRID - len(_END) + len(", ")) // (len(_SCOPE) + cell)
    cells = [scope + f"{enumerator(word)},".ljust(cell) for word in words]
    rows = ("".join(cells[start : start + per_row]).rstrip() for start in range(0, len(cells), per_row))
    return f"\n{' ' * indent}".join(rows).removesuffix(",")
