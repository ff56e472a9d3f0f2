"""One YAML file as plain data that remembers where each value is, with the findings that its readers collect."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, NoReturn

from yaml.events import Event, NodeEvent, ScalarEvent

from opgen.base import limits
from opgen.base.findings import Finding, Location, OpgenError

Keys = tuple[str | int, ...]  # the path from the top of a document to one value

_LINE_BREAK = re.compile("[\n\x85\u2028\u2029]")  # as the parser counts lines
_CHARACTER = re.compile(".")
_CHARACTER_IN_QUOTES: dict[str | None, re.Pattern[str]] = {
    "'": re.compile("''|."),
    '"': re.compile(r"\\(?:(?P<blank>[tnvfrNLP_\s]|x20|x0[9aA]|$)|x..|u....|U........|.)|."),
}


class Map(dict[str, object]):
    """A mapping, with the parser's events for each key and value."""

    __slots__ = ("events", "key_events")

    def __init__(self) -> None:
        self.key_events: dict[str, NodeEvent] = {}
        self.events: dict[str, NodeEvent] = {}


class Seq(list[object]):
    """A list, with the parser's event for each item."""

    __slots__ = ("events",)

    def __init__(self) -> None:
        self.events: list[NodeEvent] = []


def start_of(event: Event) -> tuple[int, int]:
    """The row and the column where an event starts, from 0."""
    assert event.start_mark is not None
    return event.start_mark.line, event.start_mark.column


@dataclass
class Document:
    path: Path
    text: str
    data: Any = None  # whatever the user wrote; `Node` gives typed access once it is validated
    findings: list[Finding] = field(default_factory=list)
    left_out: list[Keys] = field(default_factory=list)  # values that were reported and removed from `data`
    cells: Counter[str] = field(default_factory=Counter)

    def report(self, rule: str, keys: Keys, message: str, hint: str, *, at_key: bool = False) -> None:
        self.findings.append(Finding(rule, self.locate(keys, at_key=at_key), message, hint))

    def leave_out(self, rule: str, keys: Keys, message: str, hint: str) -> None:
        """Report a value that cannot be used, so that its absence is not reported as well."""
        self.report(rule, keys, message, hint)
        self.left_out.append(keys)

    def refuse(self, rule: str, keys: Keys, message: str, hint: str, *, at_key: bool = False) -> NoReturn:
        self.report(rule, keys, message, hint, at_key=at_key)
        raise OpgenError(*self.findings)

    def spend_cells(self, cells: int, keys: Keys, purpose: str) -> None:
        """Count list entries against their limit, before they are made.

        Each purpose has its own count, so that the steps on the way to one table do not add up.
        """
        self.cells[purpose] += cells
        if self.cells[purpose] > limits.TABLE_CELLS:
            message = f"the op's lists exceed the limit of {limits.TABLE_CELLS:,} entries when they are expanded"
            self.refuse("limit-exceeded", keys, message, "use fewer signatures, or split the op")

    def locate(self, keys: Keys, *, at_key: bool = False) -> Location:
        """The place of a value, or of the nearest key above it. A mapping or a block is located at its key."""
        event = self._event(keys, at_key=at_key)
        return self.at(*start_of(event)) if event else self.at(0, 0)

    def _event(self, keys: Keys, *, at_key: bool) -> NodeEvent | None:
        data, event = self.data, None
        for depth, key in enumerate(keys, 1):
            if isinstance(data, Map) and isinstance(key, str) and key in data.events:
                starts_below = start_of(data.events[key])[0] != start_of(data.key_events[key])[0]
                use_key = at_key or depth < len(keys) or isinstance(data.get(key), Map) or starts_below
                event = data.key_events[key] if use_key else data.events[key]
                data = data.get(key)
            elif isinstance(data, Seq) and isinstance(key, int) and key < len(data):
                event = data.events[key]
                data = data[key]
            else:
                break
        return event

    def locate_in_text(self, keys: Keys, line: int, column: int) -> Location:
        """The place of a line and column, from 1, of a text value under a key of a mapping."""
        holder = self.data
        for key in keys[:-1]:
            holder = holder[key]
        event = holder.events[keys[-1]]
        lines = event.value.removesuffix("\n").split("\n")
        line = max(min(line, len(lines)), 1)
        if event.style == "|":
            row = start_of(event)[0] + line
            indent = len(self.at(row, 0).source) - len(lines[line - 1])
            return self.at(row, max(indent, 0) + column - 1)

        # The other styles change blanks and line breaks, but keep the visible characters in order. Those are counted
        # from the end, because an anchor or a tag may come before the text.
        rest = "".join([lines[line - 1][column - 1 :], *lines[line:]])
        from_end = max(sum(not character.isspace() for character in rest), 1)
        places = list(self._visible_characters(event))
        return places[-from_end] if from_end <= len(places) else self.locate(keys)

    def _visible_characters(self, event: ScalarEvent) -> Iterator[Location]:
        """Where each character of a scalar is written, without blanks and the closing quote."""
        assert event.end_mark is not None
        first_row, first_column = start_of(event)
        for row in range(first_row, event.end_mark.line + 1):
            source = self.at(row, 0).source
            start = first_column if row == first_row else 0
            end = event.end_mark.column if row == event.end_mark.line else len(source)
            if event.style in _CHARACTER_IN_QUOTES and row == first_row:
                start = source.find(str(event.style), start) + 1
            if event.style in _CHARACTER_IN_QUOTES and row == event.end_mark.line:
                end -= 1
            for match in _CHARACTER_IN_QUOTES.get(event.style, _CHARACTER).finditer(source, start, end):
                if not match[0].isspace() and not match.lastgroup:
                    yield self.at(row, match.start())

    def at(self, row: int, column: int) -> Location:
        """The place of a row and a column that count from 0."""
        return Location(self.path, row + 1, column + 1, self.lines[row] if row < len(self.lines) else "")

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n") if self.text.isascii() else _LINE_BREAK.split(self.text)
