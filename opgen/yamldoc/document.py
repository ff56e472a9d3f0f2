"""YAML 1.2 as plain data that remembers where each value stood.

The data is built from the parser's events, because PyYAML's own loaders read YAML 1.1 (`NO` is false, `1e-5` is
text), let a repeated key overwrite the first, and recurse without a limit.
"""

import math
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, NoReturn

import yaml
from yaml import events

from opgen.base import limits
from opgen.base.findings import Finding, Location, OpgenError

Keys = tuple[str | int, ...]  # the way from the top of a document to one value

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_WORDS: dict[str, bool | None] = dict.fromkeys(("", "~", "null", "Null", "NULL"))
_WORDS |= dict.fromkeys(("true", "True", "TRUE"), True) | dict.fromkeys(("false", "False", "FALSE"), False)
_NUMBER = re.compile(
    r"(?P<decimal>[-+]?[0-9]{1,300})|(?P<based>0o[0-7]{1,300}|0x[0-9a-fA-F]{1,200})"
    r"|(?P<float>[-+]?(?:\.[0-9]+|[0-9]+(?:\.[0-9]*)?)(?:[eE][-+]?[0-9]+)?)"
    r"|(?P<special>[-+]?\.(?:inf|Inf|INF)|\.(?:nan|NaN|NAN))"
)
_LAYOUT = re.compile(r"^[- \xa0]*(?:\w[\w., \xa0]*:[ \xa0]+)?", re.MULTILINE)  # what precedes a value
_LINE_BREAK = re.compile("[\n\x85\u2028\u2029]")  # as the parser counts lines


class Map(dict[str, Any]):
    """A mapping, with the events of each key and value."""

    __slots__ = ("events",)
    events: dict[str, tuple[Any, Any]]


class Seq(list[Any]):
    """A list, with the event of each item."""

    __slots__ = ("events",)
    events: list[Any]


def plain_scalar(text: str) -> bool | int | float | str | None:
    """What unquoted text means in YAML 1.2."""
    if text in _WORDS:
        return _WORDS[text]
    number = _NUMBER.fullmatch(text)
    if number is None:
        return text
    if number.lastgroup in ("decimal", "based"):
        return int(text, 10 if number.lastgroup == "decimal" else 0)
    if number.lastgroup == "special":
        return float(text.replace(".", ""))
    # A number that 64 bits cannot hold must not pass for infinity or zero.
    is_zero = not text.lower().partition("e")[0].strip("+-0.")
    size = min(max(abs(float(text)), 0 if is_zero else math.ulp(0)), sys.float_info.max)
    return math.copysign(size, float(text))


def as_typed(parent: Map, key: str) -> str:
    """A scalar's text before it was read as a number or a bool, so that `1.10` stays `1.10`."""
    return str(parent.events[key][1].value)


@dataclass
class Document:
    """One YAML file, and the findings that its readers collect."""

    path: Path
    text: str
    data: Any = None
    findings: list[Finding] = field(default_factory=list)
    left_out: list[Keys] = field(default_factory=list)  # values that were reported and taken out of `data`
    cells: int = 0

    def report(self, rule: str, keys: Keys, message: str, hint: str, *, at_key: bool = False) -> None:
        self.findings.append(Finding(rule, self.locate(keys, at_key=at_key), message, hint))

    def leave_out(self, rule: str, keys: Keys, message: str, hint: str) -> None:
        """Report a value that cannot be used, so that its absence is not reported as well."""
        self.report(rule, keys, message, hint)
        self.left_out.append(keys)

    def refuse(self, rule: str, keys: Keys, message: str, hint: str, *, at_key: bool = False) -> NoReturn:
        self.report(rule, keys, message, hint, at_key=at_key)
        raise OpgenError(*self.findings)

    def spend_cells(self, cells: int, keys: Keys) -> None:
        """Account for list entries before they are made."""
        self.cells += cells
        if self.cells > limits.TABLE_CELLS:
            message = f"written out, the op's lists pass the limit of {limits.TABLE_CELLS:,} entries"
            self.refuse("limit-exceeded", keys, message, "use fewer signatures, or split the op")

    def locate(self, keys: Keys, *, at_key: bool = False) -> Location:
        """The place of a value, or of the nearest key above it. A mapping or a block is found by its key."""
        node, event = self.data, None
        for depth, key in enumerate(keys, 1):
            if isinstance(node, Map) and key in node.events:
                key_event, event = node.events[str(key)]
                node = node.get(str(key))
                if at_key or depth < len(keys) or isinstance(node, Map) or _starts_below(key_event, event):
                    event = key_event
            elif isinstance(node, Seq) and isinstance(key, int) and key < len(node):
                node, event = node[key], node.events[key]
            else:
                break
        return self.at(event.start_mark.line, event.start_mark.column) if event else self.at(0, 0)

    def at(self, row: int, column: int) -> Location:
        """The place of a zero-based row and column."""
        return Location(self.path, row + 1, column + 1, self.lines[row] if row < len(self.lines) else "")

    @cached_property
    def lines(self) -> list[str]:
        return _LINE_BREAK.split(self.text)


def _starts_below(key_event: Any, value_event: Any) -> bool:
    return bool(value_event.start_mark.line != key_event.start_mark.line)


def parse(text: str, path: Path) -> Document:
    if "\xa0" in text:  # as in YAML that was copied from a web page
        text = _LAYOUT.sub(lambda match: match[0].replace("\xa0", " "), text)
    document = Document(path, text)
    try:
        _Composer(document).compose()
    except yaml.MarkedYAMLError as error:
        raise OpgenError(*document.findings, _syntax_error(document, error)) from None
    except yaml.reader.ReaderError as error:
        location = Location.at_offset(path, text, max(text.find(chr(error.character)), 0))
        message = f"YAML does not allow the character U+{error.character:04X}"
        raise OpgenError(Finding("yaml-syntax", location, message, "delete it, and save the file as UTF-8")) from None
    return document


def _syntax_error(document: Document, error: yaml.MarkedYAMLError) -> Finding:
    # An unclosed bracket or quote, or a key without its colon, is noticed later than where it began.
    begun_earlier = re.search("flow|quoted|simple key", error.context or "")
    mark = error.context_mark if begun_earlier else error.problem_mark
    location = document.at(mark.line, mark.column) if mark else document.at(0, 0)
    hint = "check the indentation and the brackets; quote text that has ': ' in it or starts with a symbol"
    above = document.at(max(location.line - 2, 0), 0).source  # a key without its colon spoils the next line
    if odd := re.search("[\t\xa0\u3000\uff1a\uff0c]", location.source) or re.search(r"(?<=\w)\uff1a", above):
        hint = f"this line or the one above has U+{ord(odd[0]):04X}; YAML is laid out with plain spaces, ':' and ','"
    rule = "limit-exceeded" if "nesting depth" in (error.problem or "") else "yaml-syntax"  # libyaml looks ahead
    return Finding(rule, location, " ".join(filter(None, (error.problem, error.context))), hint)


class _Composer:
    def __init__(self, document: Document) -> None:
        self.document = document
        self.events: Iterator[Any] = yaml.parse(document.text, _LOADER)
        self.anchors: dict[str, tuple[Any, Any, int, int]] = {}  # value, event, size and depth
        self.values = 0
        self.deepest = 0

    def compose(self) -> None:
        starts = (event for event in self.events if isinstance(event, events.DocumentStartEvent))
        if next(starts, None):
            self.document.data, _ = self.node(next(self.events), ())
        if second := next(starts, None):
            self.refuse("yaml-syntax", second, "a second YAML document starts here", "keep one op in each file")

    def node(self, event: Any, keys: Keys) -> tuple[Any, Any]:
        """The value that starts with `event`, and the event that spells it out."""
        if type(event) is events.AliasEvent:
            return self.alias(event, len(keys))
        if event.tag not in (None, "tag:yaml.org,2002:str"):
            self.refuse("yaml-syntax", event, "YAML tags are not supported", "remove the tag, or quote the text")
        values_before, deepest_before, self.deepest = self.values, self.deepest, 0
        self.spend(event, 1, len(keys))
        value: Any
        if type(event) is events.ScalarEvent:
            value = event.value if event.style or event.tag else plain_scalar(event.value)
            self.values += len(event.value) >> 6  # long text counts for more, since an alias repeats it
            if "\0" in event.value:
                self.refuse("invalid-value", event, "text cannot hold a NUL character", "remove the \\0")
        elif type(event) is events.SequenceStartEvent:
            value = self.sequence(keys)
        else:
            value = self.mapping(keys)
        if event.anchor:
            self.anchors[event.anchor] = (value, event, self.values - values_before, self.deepest - len(keys))
        self.deepest = max(self.deepest, deepest_before)
        return value, event

    def alias(self, event: Any, depth: int) -> tuple[Any, Any]:
        if event.anchor not in self.anchors:
            hint = f"put &{event.anchor} on a value that ends before this one"
            self.refuse("yaml-syntax", event, f"no anchor is named '{event.anchor}'", hint)
        value, origin, size, height = self.anchors[event.anchor]
        self.spend(event, size, depth + height)
        return value, origin

    def sequence(self, keys: Keys) -> Seq:
        items = Seq()
        items.events = []
        while type(event := next(self.events)) is not events.SequenceEndEvent:
            if len(items) == limits.SIGNATURES:
                message = f"the list passes the limit of {limits.SIGNATURES:,} entries"
                self.refuse("limit-exceeded", event, message, "shorten it, or split the op")
            value, origin = self.node(event, (*keys, len(items)))
            if _is_blank(origin):
                self.leave_out("blank-value", event, keys, "this list entry is blank", "fill it in or remove it")
            else:
                items.append(value)
                items.events.append(origin)
        return items

    def mapping(self, keys: Keys) -> Map:
        items = Map()
        items.events = {}
        while type(event := next(self.events)) is not events.MappingEndEvent:
            _, key_event = self.node(event, (*keys, ""))
            if type(key_event) is not events.ScalarEvent:
                self.refuse("yaml-syntax", event, "a key must be text", "write several variables as 'A, B:'")
            if len(items) == limits.YAML_KEYS:
                message = f"the mapping passes the limit of {limits.YAML_KEYS:,} keys"
                self.refuse("limit-exceeded", event, message, "shorten it, or split the op")
            key = key_event.value
            value, origin = self.node(next(self.events), (*keys, key))
            if key in items.events:
                message = f"'{key}' is already given on line {items.events[key][0].start_mark.line + 1}"
                self.leave_out("duplicate-key", event, keys, message, "keep one of the two")
                continue
            items.events[key] = (key_event, origin)
            if _is_blank(origin):
                hint = "give it a value or remove it; inside { }, quote text that has a comma"
                self.leave_out("blank-value", event, (*keys, key), f"'{key}' has no value", hint)
            else:
                items[key] = value
        return self.merged(items) if "<<" in items else items

    def merged(self, items: Map) -> Map:
        """Apply a merge key. What it brings stands where it stood, since the order of tensors counts."""
        sources = items["<<"] if isinstance(items["<<"], list) else [items["<<"]]
        if not all(isinstance(source, Map) for source in sources):
            self.refuse("yaml-syntax", items.events["<<"][0], "'<<' merges mappings only", "write '<<: *anchor'")
        result = Map()
        result.events = {}
        for key in items:
            for name in [name for source in sources for name in source] if key == "<<" else [key]:
                owner = next(source for source in (items, *sources) if name in source)
                result[name], result.events[name] = owner[name], owner.events[name]
        return result

    def spend(self, event: Any, values: int, depth: int) -> None:
        self.values += values
        self.deepest = max(self.deepest, depth)
        if depth > limits.NESTING:
            message = f"the nesting passes the limit of {limits.NESTING} levels"
            self.refuse("limit-exceeded", event, message, "look for brackets that are opened and never closed")
        if self.values > limits.YAML_VALUES:
            message = f"with aliases expanded, the file passes the limit of {limits.YAML_VALUES:,} values"
            self.refuse("limit-exceeded", event, message, "state the lists once, under 'signatures'")

    def leave_out(self, rule: str, event: Any, keys: Keys, message: str, hint: str) -> None:
        self.document.findings.append(Finding(rule, self.place(event), message, hint))
        self.document.left_out.append(keys)

    def refuse(self, rule: str, event: Any, message: str, hint: str) -> NoReturn:
        raise OpgenError(*self.document.findings, Finding(rule, self.place(event), message, hint))

    def place(self, event: Any) -> Location:
        return self.document.at(event.start_mark.line, event.start_mark.column)


def _is_blank(event: Any) -> bool:
    return type(event) is events.ScalarEvent and not event.value and not event.style
