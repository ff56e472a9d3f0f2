"""From YAML text to a `Document`.

The data is built from the parser's events, because PyYAML's own loaders read YAML 1.1, let a repeated key overwrite
the first, and recurse without a limit.
"""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

import yaml
from yaml import events
from yaml.events import Event, NodeEvent, ScalarEvent

from opgen.base import limits
from opgen.base.findings import Finding, Location, OpgenError
from opgen.yamldoc.document import Document, Keys, Map, Seq, start_of
from opgen.yamldoc.scalars import plain_scalar

_LOADER = yaml.CSafeLoader if yaml.__with_libyaml__ else yaml.SafeLoader
_LAYOUT = re.compile(r"^[- \xa0]*(?:\w[\w., \xa0]*:[ \xa0]+)?", re.MULTILINE)  # what precedes a value
_CHARACTERS_PER_VALUE = 64  # long text counts as several values, since an alias can repeat it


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
    began_earlier = re.search("flow|quoted|simple key", error.context or "")
    mark = error.context_mark if began_earlier else error.problem_mark
    location = document.at(mark.line, mark.column) if mark else document.at(0, 0)
    hint = "check the indentation and the brackets; quote text that has ': ' in it or starts with a symbol"
    above = document.at(max(location.line - 2, 0), 0).source  # a key without its colon breaks the next line
    if odd := re.search("[\t\xa0\u3000\uff1a\uff0c]", location.source) or re.search(r"(?<=\w)\uff1a", above):
        hint = f"this line or the one above has U+{ord(odd[0]):04X}; YAML syntax needs ASCII spaces, ':' and ','"
    rule = "limit-exceeded" if "nesting depth" in (error.problem or "") else "yaml-syntax"  # libyaml looks ahead
    return Finding(rule, location, " ".join(filter(None, (error.problem, error.context))), hint)


class _Anchor(NamedTuple):
    value: object
    event: NodeEvent
    size: int  # in values, with its own aliases expanded
    height: int  # in levels of nesting


class _Composer:
    def __init__(self, document: Document) -> None:
        self.document = document
        self.next_event: Callable[[], Any] = _LOADER(document.text).get_event
        self.anchors: dict[str, _Anchor] = {}
        self.values = 0
        self.deepest = 0

    def compose(self) -> None:
        starts = (event for event in iter(self.next_event, None) if isinstance(event, events.DocumentStartEvent))
        if next(starts, None):
            self.document.data, _ = self.node(self.next_event(), ())
        if second := next(starts, None):
            self.refuse("yaml-syntax", second, "a second YAML document starts here", "keep one op in each file")

    def node(self, event: Event, keys: Keys) -> tuple[object, NodeEvent]:
        """The value that starts with `event`, and the event where it is written out."""
        if isinstance(event, ScalarEvent) and event.anchor is None and event.tag is None:
            return self.scalar(event, len(keys)), event
        if isinstance(event, events.AliasEvent):
            return self.alias(event, len(keys))
        assert isinstance(event, (ScalarEvent, events.CollectionStartEvent))
        if event.tag not in (None, "tag:yaml.org,2002:str"):
            self.refuse("yaml-syntax", event, "YAML tags are not supported", "remove the tag, or quote the text")
        if not event.anchor:
            return self.value(event, keys), event
        values_before, deepest_before = self.values, self.deepest
        self.deepest = 0
        value = self.value(event, keys)
        self.anchors[event.anchor] = _Anchor(value, event, self.values - values_before, self.deepest - len(keys))
        self.deepest = max(self.deepest, deepest_before)
        return value, event

    def value(self, event: NodeEvent, keys: Keys) -> object:
        if isinstance(event, ScalarEvent):
            return self.scalar(event, len(keys))
        self.spend(event, 1, len(keys))
        if isinstance(event, events.SequenceStartEvent):
            return self.sequence(keys)
        return self.mapping(keys)

    def alias(self, event: NodeEvent, depth: int) -> tuple[object, NodeEvent]:
        anchor = self.anchors.get(event.anchor or "")
        if anchor is None:
            hint = f"put &{event.anchor} on a value that ends before this one"
            self.refuse("yaml-syntax", event, f"no anchor is named '{event.anchor}'", hint)
        self.spend(event, anchor.size, depth + anchor.height)
        return anchor.value, anchor.event

    def scalar(self, event: ScalarEvent, depth: int) -> object:
        self.spend(event, 1 + len(event.value) // _CHARACTERS_PER_VALUE, depth)
        if "\0" in event.value:
            self.refuse("invalid-value", event, "text cannot contain a NUL character", "remove the \\0")
        return event.value if event.style or event.tag else plain_scalar(event.value)

    def sequence(self, keys: Keys) -> Seq:
        items = Seq()
        while not isinstance(event := self.next_event(), events.SequenceEndEvent):
            if len(items) == limits.SIGNATURES:
                message = f"the list exceeds the limit of {limits.SIGNATURES:,} entries"
                self.refuse("limit-exceeded", event, message, "shorten it, or split the op")
            value, value_event = self.node(event, (*keys, len(items)))
            if not value and _is_blank(value_event):
                self.leave_out("blank-value", event, keys, "this list entry is blank", "fill it in or remove it")
            else:
                items.append(value)
                items.events.append(value_event)
        return items

    def mapping(self, keys: Keys) -> Map:
        items = Map()
        inside = (*keys, "")
        while not isinstance(event := self.next_event(), events.MappingEndEvent):
            _, key_event = self.node(event, inside)
            if not isinstance(key_event, ScalarEvent):
                self.refuse("yaml-syntax", event, "a key must be text", "write several variables as 'A, B:'")
            if len(items) == limits.YAML_KEYS:
                message = f"the mapping exceeds the limit of {limits.YAML_KEYS:,} keys"
                self.refuse("limit-exceeded", event, message, "shorten it, or split the op")
            key = key_event.value
            value, value_event = self.node(self.next_event(), (*keys, key))
            if key in items.events:
                message = f"'{key}' is already given on line {self.place(items.key_events[key]).line}"
                self.leave_out("duplicate-key", event, keys, message, "keep one of the two")
                continue
            items.key_events[key], items.events[key] = key_event, value_event
            if not value and _is_blank(value_event):
                hint = "give it a value or remove it; inside { }, quote text that has a comma"
                self.leave_out("blank-value", event, (*keys, key), f"'{key}' has no value", hint)
            else:
                items[key] = value
        return self.merged(items) if "<<" in items else items

    def merged(self, items: Map) -> Map:
        """Apply a merge key. The merged keys take its position, because the order of tensors matters."""
        merged = items["<<"] if isinstance(items["<<"], list) else [items["<<"]]
        sources = [source for source in merged if isinstance(source, Map)]
        if len(sources) < len(merged):
            self.refuse("yaml-syntax", items.key_events["<<"], "'<<' can merge only mappings", "write '<<: *anchor'")
        names = list(items)
        position = names.index("<<")
        names[position : position + 1] = [name for source in sources for name in source]
        result = Map()
        for name in names:
            owner = next(source for source in (items, *sources) if name in source)
            result[name] = owner[name]
            result.key_events[name], result.events[name] = owner.key_events[name], owner.events[name]
        return result

    def spend(self, event: Event, values: int, depth: int) -> None:
        self.values += values
        if depth > self.deepest:  # this runs for every value, and `max` is slow
            self.deepest = depth
        if depth > limits.NESTING:
            message = f"the nesting exceeds the limit of {limits.NESTING} levels"
            self.refuse("limit-exceeded", event, message, "look for brackets that are opened and never closed")
        if self.values > limits.YAML_VALUES:
            message = f"with aliases expanded, the file exceeds the limit of {limits.YAML_VALUES:,} values"
            self.refuse("limit-exceeded", event, message, "write the lists once, under 'signatures'")

    def leave_out(self, rule: str, event: Event, keys: Keys, message: str, hint: str) -> None:
        self.document.findings.append(Finding(rule, self.place(event), message, hint))
        self.document.left_out.append(keys)

    def refuse(self, rule: str, event: Event, message: str, hint: str) -> NoReturn:
        raise OpgenError(*self.document.findings, Finding(rule, self.place(event), message, hint))

    def place(self, event: Event) -> Location:
        return self.document.at(*start_of(event))


def _is_blank(event: Event) -> bool:
    return isinstance(event, ScalarEvent) and not event.value and not event.style
