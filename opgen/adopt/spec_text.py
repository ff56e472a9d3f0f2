"""The text of an imported spec."""

from collections.abc import Mapping

from opgen.adopt.factor import factor
from opgen.adopt.variable_groups import Sets
from opgen.adopt.writer import dump
from opgen.base.widths import INTEGER_LIMITS
from opgen.model.definition import Definition
from opgen.yamldoc.document import Keys

# A 32-bit limit is short enough to recognise, and is often a coincidence.
_LIMIT_NAMES = {value: name for name, value in INTEGER_LIMITS.items() if name.startswith("INT64")}


def spec_text(definition: Definition, sets: Sets, project_header: str, *, plain: bool) -> str:
    """With `plain`, no variables are made and every list is written as it is."""
    spec = factor(definition, sets, project_header, plain=plain)
    if "attrs" in spec:
        spec["attrs"] = _with_named_limits(spec["attrs"])
    return dump(spec, _comments(definition, spec, sets))


def _with_named_limits(data: object) -> object:
    if isinstance(data, Mapping):
        return {key: _with_named_limits(value) for key, value in data.items()}
    if isinstance(data, list | tuple):
        return [_with_named_limits(item) for item in data]
    if isinstance(data, int):
        return _LIMIT_NAMES.get(data, data)
    return data


def _comments(definition: Definition, spec: Mapping[str, object], sets: Sets) -> dict[Keys, list[str]]:
    """The lines of each C++ comment, under the keys of the entry that it is about."""
    entry_numbers = _aicore_entry_numbers(spec, sets)
    comments: dict[Keys, list[str]] = {}
    for where, text in definition.remarks.items():
        keys: Keys
        match where:
            case ("socs", soc):
                keys = ("aicore", entry_numbers[soc])
            case ("socs", soc, _, tensor):  # the entry names a tensor only if the chip changes it
                keys, text = ("aicore", entry_numbers[soc]), f"{tensor}: {text}"
            case _:
                keys = where or ("op",)
        comments.setdefault(keys, []).extend(text.split("\n"))
    return comments


def _aicore_entry_numbers(spec: Mapping[str, object], sets: Sets) -> dict[str, int]:
    entries = spec.get("aicore", [])
    assert isinstance(entries, list)
    numbers: dict[str, int] = {}
    for number, entry in enumerate(entries):
        for name in entry["socs"]:
            numbers |= dict.fromkeys(sets.get(name, (name,)), number)
    return numbers
