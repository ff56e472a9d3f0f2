"""Give names to the lists of an op's tensors, so that a spec has each list only once."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from opgen.adopt.variable_groups import Columns, Sets, split
from opgen.base.words import is_identifier, pascal_case, unique
from opgen.model import grid
from opgen.model.op import Column, Tensors
from opgen.model.resolve import zipped_lists
from opgen.model.terms import ListKey, Side
from opgen.model.vocabulary import kind_of
from opgen.yamldoc.scalars import plain_scalar

_NAME_SUFFIXES = {
    ListKey.DTYPE: "",
    ListKey.FORMAT: "Format",
    ListKey.UNKNOWN_SHAPE_FORMAT: "UnknownFormat",
    ListKey.DTYPE_FOR_BIN_QUERY: "BinType",
    ListKey.FORMAT_FOR_BIN_QUERY: "BinFormat",
}


class TensorList(NamedTuple):
    """Names one list of one tensor."""

    side: Side
    tensor: str
    key: ListKey


@dataclass
class Naming:
    """How the lists of an op, or of one chip, are written. A list that has no word here is written out."""

    groups: list[Columns] = field(default_factory=list)
    words: dict[TensorList, str] = field(default_factory=dict)  # a variable, or one dtype or format for all signatures


def name_signatures(tensors: Tensors, sets: Sets, op_naming: Naming | None = None) -> Naming:
    """The naming for AI Core. For a chip, give `op_naming`, whose variables the chip then keeps where it can."""
    op_naming = op_naming or Naming()
    size = grid.most_common([len(words) for words in zipped_lists(tensors).values()] or [1])
    columns = {tensor_list: words for tensor_list, words in _lists(tensors).items() if len(words) == size}
    users = grid.tied(columns)

    varying = [words for words in users if len(set(words)) > 1]
    if not varying and users and size > 1:
        varying = [next(iter(users))]  # every signature is the same, but some variable must say how many there are

    variables = _rebound_variables(op_naming, columns, size)
    unnamed = [users[words][0] for words in varying if words not in variables.values()]
    variables |= _new_variables(unnamed, columns, sets, variables)

    first_names: dict[Column, str] = {}
    for name, words in variables.items():
        if words in varying:
            first_names.setdefault(words, name)
    naming = Naming()
    for tensor_list, words in columns.items():
        op_word = op_naming.words.get(tensor_list, "")
        if variables.get(op_word) == words:
            naming.words[tensor_list] = op_word
        else:
            naming.words[tensor_list] = first_names.get(words, words[0])

    used = dict.fromkeys(word for word in naming.words.values() if word in variables)
    variables = {name: variables[name] for name in (*used, *variables)}  # in the order of the tensors
    constants = [name for name, words in variables.items() if name in used and words not in varying]
    naming.groups = split({name: words for name, words in variables.items() if name not in constants})
    naming.groups += [{name: variables[name][:1]} for name in constants]
    return naming


def _rebound_variables(op_naming: Naming, columns: Mapping[TensorList, Column], size: int) -> dict[str, Column]:
    """Each variable of the op, with the column that most of its users have on this chip."""
    variables = {}
    for group in op_naming.groups:
        for name, op_column in group.items():
            users = [tensor_list for tensor_list, word in op_naming.words.items() if word == name]
            candidates = [columns[user] for user in users if user in columns]
            variables[name] = grid.most_common(candidates) if candidates else op_column[:1] * size
    return variables


def name_sets(tensors: Tensors, sets: Sets) -> Naming:
    """The naming for an op that runs on a CPU only, where a variable only saves repeating a list."""
    columns = _lists(tensors)
    repeated = []
    for words, users in grid.tied(columns).items():
        if len(words) > 1 and len({(user.side, user.tensor) for user in users}) > 1:
            repeated.append(users[0])
    variables = _new_variables(repeated, columns, sets, {})

    names = {words: name for name, words in variables.items()}
    naming = Naming([{name: words} for name, words in variables.items()])
    for tensor_list, words in columns.items():
        if len(words) == 1:
            naming.words[tensor_list] = words[0]
        elif words in names:
            naming.words[tensor_list] = names[words]
    return naming


def _lists(tensors: Tensors) -> dict[TensorList, Column]:
    """The lists that a variable can give."""
    lists = {}
    for side, tensor in tensors.tensors():
        for key, words in tensor.lists.items():
            if words and not key.is_crossed:
                lists[TensorList(side, tensor.name, key)] = words
    return lists


def _new_variables(
    tensor_lists: list[TensorList], columns: Mapping[TensorList, Column], sets: Sets, existing: Iterable[str]
) -> dict[str, Column]:
    """A variable for each list. The only variable for dtypes is called `T`; others are named after their tensor."""
    existing = set(existing)
    dtype_lists = [tensor_list for tensor_list in tensor_lists if tensor_list.key.kind == "dtype"]
    has_one_dtype_variable = not existing and len(dtype_lists) == 1
    taken = {*sets, *existing}
    variables = {}
    for tensor_list in tensor_lists:
        name = pascal_case(tensor_list.tensor) + _NAME_SUFFIXES[tensor_list.key]
        if (has_one_dtype_variable and tensor_list.key is ListKey.DTYPE) or not is_identifier(name):
            name = "T"
        elif kind_of(name) or plain_scalar(name) != name:  # such as `Int8` or `True`
            name += "Type"
        variables[unique(name, taken)] = columns[tensor_list]
    return variables
