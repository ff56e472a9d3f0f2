"""Factor columns of dtypes and formats into groups of variables, one for each key of `signatures`.

The combinations of the groups give the same signatures in the same order.
"""

from collections.abc import Mapping, Sequence

from opgen.emit.layout import WIDTH
from opgen.model.grid import Row
from opgen.model.op import Column

Columns = Mapping[str, Column]  # by variable, all of one length
Sets = Mapping[str, Column]  # the project's sets


def split(columns: Columns) -> list[Columns]:
    """As many groups as possible, the one that changes fastest first. Each has the columns of its own variables."""
    if not columns:
        return []
    size = max(len(words) for words in columns.values())
    for period in range(2, size // 2 + 1):
        if size % period:
            continue
        fast, slow = {}, {}
        for name, words in columns.items():
            if words[:period] * (size // period) == words:
                fast[name] = words[:period]
            else:
                slow[name] = words[::period]
        if fast and slow and all(_each_repeated(words, period) == columns[name] for name, words in slow.items()):
            return [fast, *split(slow)]
    return [columns]


def _each_repeated(words: Column, times: int) -> Column:
    return tuple(word for word in words for _ in range(times))


def as_rows(group: Columns) -> list[Row]:
    """A group's rows. Lists in cells save rows, but are not worth it if they make a table too wide and save few."""
    columns = list(group.values())
    packed = _packed(columns)
    width = sum(max(len(", ".join(cell)) for cell in cells) + len("[], ") for cells in zip(*packed, strict=True))
    if width > WIDTH and len(columns[0]) <= 2 * len(packed):
        return [tuple((word,) for word in signature) for signature in zip(*columns, strict=True)]
    return packed


def _packed(columns: Sequence[Column]) -> list[Row]:
    """Rows whose cells are lists. Each row takes as many signatures as it can."""
    signatures = list(zip(*columns, strict=True))
    rows = []
    start = 0
    while start < len(signatures):
        end = start + 1
        cells = []
        for index in range(len(columns)):
            # The cell grows while the signatures so far are repeated with another word in this position.
            block = signatures[start:end]
            cell = [block[0][index]]
            while end < len(signatures):
                word = signatures[end][index]
                repeated = [(*signature[:index], word, *signature[index + 1 :]) for signature in block]
                if word in cell or signatures[end : end + len(block)] != repeated:
                    break
                cell.append(word)
                end += len(block)
            cells.append(tuple(cell))
        rows.append(tuple(cells))
        start = end
    return rows


def changed_groups(own: Sequence[Columns], chip: Sequence[Columns]) -> list[Columns]:
    """The fewest groups that turn the op's into a chip's. Equal groups at either end need not be repeated."""
    new_constants = [group for group in chip if _is_constant(group) and group not in own]
    own = list(own)
    chip = [group for group in chip if group not in new_constants]
    while own and chip and own[-1] == chip[-1]:
        del own[-1], chip[-1]
    while len(own) > 1 and chip and own[0] == chip[0]:  # one must be replaced, to give the others their position
        del own[0], chip[0]
    return chip + new_constants


def _is_constant(group: Columns) -> bool:
    return all(len(words) == 1 for words in group.values())


def written_groups(groups: Sequence[Columns], sets: Sets) -> dict[str, object]:
    """The value of `signatures`."""
    written: dict[str, object] = {}
    for group in groups:
        if len(group) == 1:
            [(name, words)] = group.items()
            written[name] = _cell(words, sets)
        else:
            written[", ".join(group)] = [[_cell(cell, sets) for cell in row] for row in as_rows(group)]
    return written


def _cell(words: Column, sets: Sets) -> str | list[str]:
    listed = with_sets(words, sets)
    return listed[0] if len(listed) == 1 else listed


def with_sets(words: Column, sets: Sets) -> list[str]:
    """A list in which each run of a set's members is replaced by the set's name. The longest set wins."""
    longest_first = sorted(sets.items(), key=lambda item: len(item[1]), reverse=True)
    listed = []
    position = 0
    while position < len(words):
        for name, members in longest_first:
            if len(members) > 1 and words[position : position + len(members)] == members:
                listed.append(name)
                position += len(members)
                break
        else:
            listed.append(words[position])
            position += 1
    return listed
