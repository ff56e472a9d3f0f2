"""A value in a document, with typed access and a way to report a mistake at its place."""

from dataclasses import dataclass
from typing import NoReturn

from yaml.events import ScalarEvent

from opgen.base.findings import Location
from opgen.yamldoc.document import Document, Keys, Map

_ABSENT = object()


@dataclass(slots=True, eq=False)
class Node:
    """One value of a validated document. The schema has checked its type, so the accessors only narrow it.

    A key that the file does not have gives an absent node. It has no entries or items, its accessors return their
    defaults, and it is located at the nearest key above it.
    """

    document: Document
    keys: Keys
    value: object

    @classmethod
    def root(cls, document: Document) -> "Node":
        return cls(document, (), document.data)

    @property
    def exists(self) -> bool:
        return self.value is not _ABSENT

    @property
    def is_empty(self) -> bool:
        """Whether the value is absent, null, false, zero, or an empty text, list or mapping."""
        return self.value is _ABSENT or not self.value

    @property
    def is_list(self) -> bool:
        return isinstance(self.value, list)

    @property
    def is_mapping(self) -> bool:
        return isinstance(self.value, dict)

    def __getitem__(self, key: str) -> "Node":
        if self.value is _ABSENT:
            return self
        value = self.value.get(key, _ABSENT) if isinstance(self.value, dict) else _ABSENT
        return Node(self.document, (*self.keys, key), value)

    def __contains__(self, key: str) -> bool:
        return isinstance(self.value, dict) and key in self.value

    def entries(self) -> list[tuple[str, "Node"]]:
        """The keys and values of a mapping."""
        if not isinstance(self.value, dict):
            return []
        return [(key, Node(self.document, (*self.keys, key), value)) for key, value in self.value.items()]

    def names(self) -> list[str]:
        """The keys of a mapping."""
        return list(self.value) if isinstance(self.value, dict) else []

    def items(self) -> list["Node"]:
        """The items of a list. A single value counts as a list of one."""
        if isinstance(self.value, list):
            return [Node(self.document, (*self.keys, index), item) for index, item in enumerate(self.value)]
        if self.value is None or self.value is _ABSENT:
            return []
        return [self]

    def with_value(self, value: object) -> "Node":
        """Another value at the same place."""
        return Node(self.document, self.keys, value)

    def text(self, default: str = "") -> str:
        return self.value if isinstance(self.value, str) else default

    def text_or_none(self) -> str | None:
        return self.value if isinstance(self.value, str) else None

    def texts(self) -> list[str]:
        """One text or a list of texts, as a list."""
        return [item.text() for item in self.items()]

    def flag(self, default: bool = False) -> bool:
        return self.value if isinstance(self.value, bool) else default

    def number(self, default: float = 0) -> float:
        return self.value if isinstance(self.value, int | float) else default

    def integer(self, default: int = 0) -> int:
        return int(self.number(default))  # JSON Schema takes 1.0 as an integer

    def spelling(self, key: str) -> str:
        """The text of a scalar in this mapping before it was read as a number or a bool: `1.10` stays `1.10`."""
        assert isinstance(self.value, Map)
        event = self.value.events[key]
        assert isinstance(event, ScalarEvent)
        return event.value

    def locate(self, *, at_key: bool = False) -> Location:
        return self.document.locate(self.keys, at_key=at_key)

    def locate_in_text(self, line: int, column: int) -> Location:
        """The place in the file of a line and column of this text value. Both count characters from 1."""
        return self.document.locate_in_text(self.keys, line, column)

    def report(self, rule: str, message: str, hint: str, *, at_key: bool = False) -> None:
        self.document.report(rule, self.keys, message, hint, at_key=at_key)

    def leave_out(self, rule: str, message: str, hint: str) -> None:
        self.document.leave_out(rule, self.keys, message, hint)

    def refuse(self, rule: str, message: str, hint: str, *, at_key: bool = False) -> NoReturn:
        self.document.refuse(rule, self.keys, message, hint, at_key=at_key)
