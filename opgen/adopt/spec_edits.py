"""Add keys to the text of a spec, and leave every character that it already has."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from opgen.adopt.writer import dump, scalar
from opgen.base import files
from opgen.base.findings import OpgenError
from opgen.base.words import visible
from opgen.yamldoc.document import Map, Seq, start_of
from opgen.yamldoc.parser import parse

_LINE = re.compile(r"[^\r\n\x85\u2028\u2029]*(?:\r\n|[\r\n\x85\u2028\u2029])")  # as the parser counts lines
_BYTE_ORDER_MARK = "\ufeff"

Addition = str | Sequence[str] | Mapping[str, str]


class UneditableError(Exception):
    """The spec is written in a way that has no place for the additions."""


def with_additions(text: str, additions: Mapping[str, Addition], comments: Mapping[str, str]) -> str:
    """New keys go to the end. A list or a mapping that the spec already has gets the new entries first."""
    mark = _BYTE_ORDER_MARK if text.startswith(_BYTE_ORDER_MARK) else ""
    newline = "\r\n" if "\r\n" in text else "\n"
    body = text.removeprefix(mark)
    if not body.endswith(("\n", "\r")):
        body += newline
    old = _read(body)
    lines = _LINE.findall(body)
    existing = sorted(additions.keys() & old.keys(), key=lambda key: start_of(old.key_events[key]), reverse=True)
    for key in existing:  # from the end, so that the positions of the others stay valid
        _extend(lines, old, key, additions[key], newline)
        if key in comments:
            lines.insert(start_of(old.key_events[key])[0], f"# {visible(comments[key])}{newline}")
    if new_keys := {key: value for key, value in additions.items() if key not in old}:
        appended = dump(new_keys, {(key,): [comment] for key, comment in comments.items()})
        needs_gap = "shapes" in new_keys and lines[-1].strip()
        lines.append(("\n" + appended if needs_gap else appended).replace("\n", newline))
    edited = "".join(lines)
    if _read(edited) != {**old, **{key: _merged(value, old.get(key)) for key, value in additions.items()}}:
        raise UneditableError
    return mark + edited


def _read(text: str) -> Map:
    try:
        data = parse(files.normalised(text), Path()).data
    except OpgenError:
        raise UneditableError from None
    if not isinstance(data, Map):
        raise UneditableError
    return data


def _extend(lines: list[str], spec: Map, key: str, addition: Addition, newline: str) -> None:
    collection = spec[key]
    if isinstance(collection, Map) and isinstance(addition, Mapping):
        entries = [f"{scalar(name)}: {scalar(value)}" for name, value in addition.items()]
        members = list(collection.key_events.values())
    elif isinstance(collection, Seq) and isinstance(addition, list):
        entries, members = list(map(scalar, addition)), collection.events
    else:
        raise UneditableError
    row, column = start_of(spec.events[key])
    if lines[row][column] in "[{":
        inserted = ", ".join(entries) + (", " if members else "")
        lines[row] = lines[row][: column + 1] + inserted + lines[row][column + 1 :]
    elif members:
        row, column = start_of(members[0])
        below_key = start_of(spec.key_events[key])[0] + 1
        lines[below_key:below_key] = [lines[row][:column] + entry + newline for entry in entries]


def _merged(addition: Addition, old: object) -> object:
    if isinstance(addition, Mapping) and isinstance(old, Map):
        return {**addition, **old}
    if isinstance(addition, list) and isinstance(old, Seq):
        return [*addition, *old]
    return addition
