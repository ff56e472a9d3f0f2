"""Give names to the columns of an op's tensors, so that each is stated once."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from opgen.adopt.axes import Columns, as_rows, split
from opgen.base.words import is_identifier, pascal_case, unique
from opgen.model import grid
from opgen.model.op import Column, Tensors
from opgen.model.resolve import zipped_lists
from opgen.model.terms import Side
from opgen.model.vocabulary import TENSOR_LISTS, kind_of
from opgen.yamldoc.scalars import plain_scalar

Slot = tuple[Side, str, str]  # a tensor and one of its lists
Sets = Mapping[str, Column]

_SUFFIXES = {
    "dtype": "",
    "format": "Format",
    "unknown_shape_format": "UnknownFormat",
    "dtype_for_bin_query": "BinType",
    "format_for_bin_query": "BinFormat",
}


@dataclass
class Naming:
    """How the lists of an op, or of one chip, are written. A list that has no word here is written out."""

    axes: list[Columns] = field(default_factory=list)
    words: dict[Slot, str] = field(default_factory=dict)  # a variable, or one dtype or format for every signature


def name_signatures(tensors: Tensors, sets: Sets, inherited: Naming | None = None) -> Naming:
    """With `inherited`, the naming of a chip: it binds every variable of the op, to what suits most of its users."""
    lengths = Counter(len(words) for words in zipped_lists(tensors).values())
    size = max(lengths, key=lengths.__getitem__, default=1)
    columns = {slot: words for slot, words in _lists(tensors).items() if len(words) == size}
    inherited = inherited or Naming()
    variables: dict[str, Column] = {}
    for name, old in (item for axis in inherited.axes for item in axis.items()):
        its = Counter(columns[slot] for slot, word in inherited.words.items() if word == name and slot in columns)
        variables[name] = max(its, key=its.__getitem__, default=old[:1] * size)

    groups = grid.tied(columns)
    varying = [words for words in groups if len(set(words)) > 1] or list(groups)[: size > 1]  # or nothing but repeats
    variables |= _new_variables(
        [groups[w][0] for w in varying if w not in variables.values()], columns, sets, variables
    )
    names = {words: name for name, words in reversed(variables.items()) if words in varying}
    naming = Naming()
    for slot, words in columns.items():
        kept = inherited.words.get(slot, "")
        naming.words[slot] = kept if variables.get(kept) == words else names.get(words, words[0])
    used = set(naming.words.values())
    constant = {name: words[:1] for name, words in variables.items() if words not in varying and name in used}
    naming.axes = split({name: words for name, words in variables.items() if name not in constant})
    naming.axes += [{name: words} for name, words in constant.items()]
    return naming


def name_sets(tensors: Tensors, sets: Sets) -> Naming:
    """The naming for an op that runs on a CPU alone, where a variable only saves repeating a list."""
    columns = _lists(tensors)
    groups = grid.tied(columns)
    shared = [slots[0] for words, slots in groups.items() if len(words) > 1 and len({slot[:2] for slot in slots}) > 1]
    variables = _new_variables(shared, columns, sets, {})
    names = {words: name for name, words in variables.items()} | {
        words: words[0] for words in groups if len(words) == 1
    }
    words = {slot: names[column] for slot, column in columns.items() if column in names}
    return Naming([{name: column} for name, column in variables.items()], words)


def _lists(tensors: Tensors) -> dict[Slot, Column]:
    return {
        (side, tensor.name, key): words
        for side, tensor in tensors.tensors()
        for key in _SUFFIXES
        if (words := getattr(tensor, key))
    }


def _new_variables(slots: list[Slot], columns: Mapping[Slot, Column], sets: Sets, old: Columns) -> dict[str, Column]:
    """A variable for each slot's column: `T` if there is one for dtypes, or else named after the tensor."""
    taken = {*sets, *old}
    has_one_type = not old and sum(TENSOR_LISTS[key][0] == "dtype" for *_, key in slots) == 1
    variables = {}
    for slot in slots:
        _, tensor, key = slot
        name = "T" if has_one_type and key == "dtype" else pascal_case(tensor) + _SUFFIXES[key]
        if not is_identifier(name):
            name = "T"
        elif kind_of(name) or plain_scalar(name) != name:
            name += "Type"
        variables[unique(name, taken)] = columns[slot]
    return variables


def rebound(own: Sequence[Columns], chip: Sequence[Columns]) -> list[Columns]:
    """The fewest axes that turn the op's into a chip's. Those at either end that are the same need no repeating."""
    constant = [axis for axis in chip if max(map(len, axis.values())) == 1 and axis not in own]
    own, chip = list(own), [axis for axis in chip if axis not in constant]
    while own and chip and own[-1] == chip[-1]:
        del own[-1], chip[-1]
    while len(own) > 1 and chip and own[0] == chip[0]:  # one must be replaced, to mark where the rest stand
        del own[0], chip[0]
    return chip + constant


def written_axes(axes: Sequence[Columns], sets: Sets) -> dict[str, Any]:
    written: dict[str, Any] = {}
    for axis in axes:
        if len(axis) == 1:
            written |= {name: short(words, sets) for name, words in axis.items()}
        else:
            names, rows = as_rows(axis)
            written[", ".join(names)] = [[short(cell, sets) for cell in row] for row in rows]
    return written


def short(words: Column, sets: Sets) -> str | list[str]:
    """A list with the project's sets in place of runs of their members, or just the word where one is left."""
    listed = with_sets(words, sets)
    return listed[0] if len(listed) == 1 else listed


def with_sets(words: Column, sets: Sets) -> list[str]:
    listed = []
    while words:
        fitting = [name for name, members in sets.items() if len(members) > 1 and words[: len(members)] == members]
        best = max(fitting, key=lambda name: len(sets[name]), default=None)
        listed.append(best or words[0])
        words = words[len(sets[best]) if best else 1 :]
    return listed
