"""Plain data as YAML that is laid out the way a person would write a spec."""

import math
import re
import sys
from collections.abc import Iterator, Mapping

import yaml

from opgen.emit.layout import enclose
from opgen.yamldoc.scalars import plain_scalar

_WIDTH = 120
_ONE_ENTRY_A_LINE = ("signatures", "inputs", "outputs", "attrs", "cpp")
_STARTS_A_PARAGRAPH = ("signatures", "defaults", "inputs", "outputs", "attrs"), ("aicore", "aicpu", "hostcpu"), ("cpp",)
_BARE = re.compile(r"[^\W\d][\w./+()-]*(?:(?: |::)[\w./+()-]+)*")
_AXIS = re.compile(r"\w+(?:, \w+)+")
_BOOLS_IN_YAML_1_1 = ("yes", "no", "on", "off")


def dump(spec: Mapping[str, object]) -> str:
    firsts = {next((key for key in spec if key in paragraph), None) for paragraph in _STARTS_A_PARAGRAPH}
    lines: list[str] = []
    for key, value in spec.items():
        if key in firsts:
            lines.append("")
        if key in _ONE_ENTRY_A_LINE and isinstance(value, Mapping):
            lines += _block(f"{key}:", value, "  ")
        else:
            lines += _entry("", key, value)
    return "\n".join(lines) + "\n"


def scalar(value: object) -> str:
    if isinstance(value, str):
        if _BARE.fullmatch(value) and plain_scalar(value) == value and value.lower() not in _BOOLS_IN_YAML_1_1:
            return value
        return yaml.safe_dump(value, default_style='"', allow_unicode=True, width=sys.maxsize).rstrip("\n")
    if isinstance(value, float) and not math.isfinite(value):
        return str(value).replace("inf", ".inf").replace("nan", ".nan")
    return "null" if value is None else str(value).lower()


def _key(key: str) -> str:
    return key if _AXIS.fullmatch(key) else scalar(key)


def _flow(value: object) -> list[str]:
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
        if len(lines[-1]) + len(piece) < _WIDTH:
            lines[-1] += f" {piece}"
        else:
            lines.append(" " * (min(len(head), _WIDTH // 3) + 2) + piece)
    return lines


def _entry(indent: str, key: str, value: object) -> list[str]:
    head = f"{indent}{_key(key)}:"
    inner = " " * len(indent) + "  "
    if isinstance(value, str) and _suits_a_block(value):
        return [f"{head} |", *(line and inner + line for line in value[:-1].split("\n"))]
    if key == "aicore" and not indent and isinstance(value, list):
        return [head, *(line for entry in value for line in _list_item(entry, inner))]
    if _AXIS.fullmatch(key) and isinstance(value, list):
        return [head, *_rows(value, inner)]
    lines = _filled(head, value)
    if isinstance(value, Mapping) and (len(lines) > 1 or any(map(_AXIS.fullmatch, value))):
        return _block(head, value, inner)
    return lines


def _block(head: str, mapping: Mapping[str, object], indent: str) -> list[str]:
    return [head, *(line for key, value in mapping.items() for line in _entry(indent, key, value))]


def _list_item(mapping: Mapping[str, object], indent: str) -> Iterator[str]:
    for number, (key, value) in enumerate(mapping.items()):
        yield from _entry(indent + ("  " if number else "- "), key, value)


def _rows(rows: list[list[object]], indent: str) -> list[str]:
    """Rows with their cells in columns, if that fits."""
    cells = [[" ".join(_flow(cell)) + "," for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    aligned = [f"{indent}- [{' '.join(map(str.ljust, row, widths)).rstrip()[:-1]}]" for row in cells]
    if max(map(len, aligned)) <= _WIDTH:
        return aligned
    return [line for row in rows for line in _filled(f"{indent}-", row)]


def _suits_a_block(text: str) -> bool:
    return text.endswith("\n") and text == text.strip() + "\n" and re.sub("[\n\t\xa0\u3000]", "", text).isprintable()
