"""Plain data as YAML that is laid out the way a person would write a spec."""

import math
import re
import sys
from collections.abc import Mapping, Sequence
from itertools import accumulate, chain

import yaml

from opgen.base.words import visible
from opgen.emit.layout import WIDTH, Atoms, enclose
from opgen.yamldoc.document import Keys
from opgen.yamldoc.scalars import plain_scalar

Data = dict[str, object]

_ONE_ENTRY_PER_LINE = ("signatures", "inputs", "outputs", "attrs", "cpp")
# A blank line goes before the first key of each group.
_PARAGRAPHS = (
    ("signatures", "defaults", "inputs", "outputs", "attrs"),
    ("aicore", "aicpu", "hostcpu"),
    ("prototype",),
    ("cpp",),
)
_UNQUOTED = re.compile(r"[^\W\d][\w./+()-]*(?:(?: |::)[\w./+()-]+)*")
_TABLE_KEY = re.compile(r"\w+(?:, \w+)+")
_BOOLS_IN_YAML_1_1 = ("yes", "no", "on", "off")
_PROSE_KEYS = ("brief", "doc", "en", "zh", "notes")
_WIDEST_PADDING = 32  # a cell that would need more in the other rows moves the rest of its own row only
_MANY_COLUMNS = 5  # from here on, each variable is written above its column


def dump(spec: Mapping[str, object], comments: Mapping[Keys, Sequence[str]] | None = None) -> str:
    """`comments` has the lines to put beside some entries."""
    writer = _Writer(comments or {})
    paragraph_starts = {next((key for key in spec if key in group), None) for group in _PARAGRAPHS}
    lines: list[str] = []
    for key, value in spec.items():
        if key in paragraph_starts:
            lines.append("")
        lines += writer.entry((key,), value, "")
    return "\n".join(lines) + "\n"


def prose_value(text: str) -> str:
    """Text of several lines is written as a `|` block, which ends in a line break."""
    return text + "\n" if "\n" in text else text


def without_empty(data: Mapping[str, object]) -> Data:
    return {key: value for key, value in data.items() if value}


def scalar(value: object) -> str:
    if isinstance(value, str):
        if _UNQUOTED.fullmatch(value) and plain_scalar(value) == value and value.lower() not in _BOOLS_IN_YAML_1_1:
            return value
        if value.isprintable() and "'" not in value and re.search(r'["\\]', value):
            return f"'{value}'"  # needs no escapes
        return yaml.safe_dump(str(value), default_style='"', allow_unicode=True, width=sys.maxsize).rstrip("\n")
    if isinstance(value, float) and not math.isfinite(value):
        return str(value).replace("inf", ".inf").replace("nan", ".nan")
    return "null" if value is None else str(value).lower()


class _Writer:
    def __init__(self, comments: Mapping[Keys, Sequence[str]]) -> None:
        self.comments = comments

    def entry(self, keys: Keys, value: object, indent: str) -> list[str]:
        return self._with_comments(keys, self._lines(keys, value, indent), indent)

    def _lines(self, keys: Keys, value: object, indent: str) -> list[str]:
        key = str(keys[-1])
        head = f"{indent}{scalar(key)}:"
        inner = indent + "  "
        if isinstance(value, str) and _suits_a_block(value):
            return [f"{head} |", *(inner + line if line else "" for line in value[:-1].split("\n"))]
        if isinstance(value, str) and key in _PROSE_KEYS and len(head) + len(scalar(value)) >= WIDTH:
            folded = _folded(value, WIDTH - len(inner))
            if len(folded) > 1:
                return [f"{head} >-", *(inner + line for line in folded)]
        if isinstance(value, list) and _TABLE_KEY.fullmatch(key):
            return _table(key.split(", "), value, indent)
        if isinstance(value, list) and keys == ("aicore",):
            items = [self._item((*keys, number), item, inner) for number, item in enumerate(value)]
            return [head, *chain.from_iterable(items)]
        lines = _filled(head, value)
        is_long = len(lines) > 1 or len(lines[0]) > WIDTH
        if isinstance(value, Mapping) and value and (is_long or _needs_a_block(keys, value)):
            return [head, *self._entries(keys, value, inner)]
        return lines

    def _entries(self, keys: Keys, mapping: Mapping[str, object], indent: str) -> list[str]:
        return [line for key, value in mapping.items() for line in self.entry((*keys, key), value, indent)]

    def _item(self, keys: Keys, mapping: Mapping[str, object], indent: str) -> list[str]:
        first, *rest = self._entries(keys, mapping, indent + "  ")
        return self._with_comments(keys, [f"{indent}- {first.lstrip()}", *rest], indent)

    def _with_comments(self, keys: Keys, lines: list[str], indent: str) -> list[str]:
        comments = [f"# {visible(line)}".rstrip() for line in self.comments.get(keys, ())]
        if len(comments) == len(lines) == 1 and len(lines[0]) + len(comments[0]) + 2 <= WIDTH:
            return [f"{lines[0]}  {comments[0]}"]
        return [indent + comment for comment in comments] + lines


def _needs_a_block(keys: Keys, mapping: Mapping[str, object]) -> bool:
    if len(keys) == 1 and keys[0] in _ONE_ENTRY_PER_LINE:
        return True
    for key, value in mapping.items():
        if _TABLE_KEY.fullmatch(key) or (isinstance(value, str) and _suits_a_block(value)):
            return True
        if isinstance(value, Mapping) and _needs_a_block((*keys, key), value):
            return True
    return False


def _suits_a_block(text: str) -> bool:
    return text.endswith("\n") and text == text.strip() + "\n" and re.sub("[\n\t\xa0\u3000]", "", text).isprintable()


def _folded(text: str, width: int) -> list[str]:
    """Lines that YAML's `>-` joins into exactly this text, or none."""
    if not text.isprintable() or text != text.strip():
        return []
    lines: list[str] = []
    for word in re.split(r"(?<! ) (?! )", text):
        if lines and len(lines[-1]) + len(word) < width:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return lines


def _flow(value: object) -> Atoms:
    """A value on one line, in the pieces between which that line may break."""
    if isinstance(value, Mapping):
        entries = []
        for key, item in value.items():
            first, *rest = _flow(item)
            entries.append([f"{scalar(key)}: {first}", *rest])
        return enclose("{", entries, "}")
    if isinstance(value, list | tuple):
        return enclose("[", map(_flow, value), "]")
    return [scalar(value)]


def _filled(head: str, value: object) -> list[str]:
    first, *rest = _flow(value)
    lines = [f"{head} {first}"]
    for piece in rest:
        if len(lines[-1]) + len(piece) < WIDTH:
            lines[-1] += f" {piece}"
        else:
            lines.append(" " * (min(len(head), WIDTH // 3) + 2) + piece)
    return lines


def _table(names: list[str], rows: list[list[object]], indent: str) -> list[str]:
    """A group of variables with one row on each line and its cells in columns, however wide that is."""
    row_start = f"{indent}  - ["
    lines = [[row_start + " ".join(_flow(row[0])), *(" ".join(_flow(cell)) for cell in row[1:])] for row in rows]
    header = [indent + names[0], *names[1:]]
    if len(names) < _MANY_COLUMNS:
        return [", ".join(header) + ":", *(line + "]" for line in _aligned(lines))]
    first, *others = _aligned([header, *lines])
    return [first + ":", *(line + "]" for line in others)]


def _aligned(rows: list[list[str]]) -> list[str]:
    """Each row's cells, with commas between them and padded to form columns."""
    widths = [_column_width(column) for column in zip(*rows, strict=True)]
    lines = []
    for *cells, last in rows:
        line = ""
        for cell, end in zip(cells, accumulate(widths), strict=False):
            line = f"{line}{cell}, ".ljust(end)
        lines.append(line + last)
    return lines


def _column_width(cells: Sequence[str]) -> int:
    limit = min(map(len, cells)) + _WIDEST_PADDING
    return max(len(cell) for cell in cells if len(cell) <= limit) + len(", ")
