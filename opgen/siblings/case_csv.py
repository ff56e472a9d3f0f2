"""`tests/st/ttk_kernel_*_st.csv`, the cases that CANN's test kit runs.

The kit evaluates each cell as Python. Here a cell is only parsed, and one that is not plain data is read as None.
"""

import ast
import csv
import io
import re
import warnings
from collections.abc import Iterator, Mapping
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from opgen.base import files, limits
from opgen.base.findings import Finding, Location, OpgenError
from opgen.model.terms import SIDES, Side

_HEADER = re.compile(r"^.*\bop_name\b.*$", re.MULTILINE | re.IGNORECASE)
_SEPARATORS = ",;\t"  # a spreadsheet chooses one by the user's region
_NUMBER = re.compile(r"\b\d+\b")


class CaseTensors(NamedTuple):
    """The inputs or the outputs of one case."""

    present: tuple[bool, ...] | None  # for each entry of the shapes, whether it is a tensor or None
    dtypes: tuple[tuple[str, ...], ...] | None  # an entry has several if it is dynamic, and none if it is None


class CaseRow(NamedTuple):
    line: int
    op_name: str
    is_enabled: bool
    soc_series: tuple[str, ...]
    attribute_names: tuple[str, ...] | None
    sides: Mapping[Side, CaseTensors]


class CaseFile(NamedTuple):
    path: Path
    lines: list[str]
    rows: list[CaseRow]

    def locate(self, row: CaseRow) -> Location:
        return Location(self.path, row.line, source=self.lines[row.line - 1])


def read_case_text(path: Path) -> str:
    """Remarks may be in any encoding, since a spreadsheet saves in the system's own."""
    data = files.read_bytes(path, limits.DATA_FILE_BYTES)
    return files.decode(data, path, "replace", limits.DATA_FILE_BYTES)


def read_cases(text: str, path: Path) -> CaseFile:
    return CaseFile(path, text.split("\n"), list(_rows(text.replace("\xa0", " "), path)))


def _rows(text: str, path: Path) -> Iterator[CaseRow]:
    header = _HEADER.search(text)
    separator = max(_SEPARATORS, key=header[0].count) if header else ","
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    columns: list[str] = []
    line = 1
    try:
        for cells in reader:
            if not columns:
                names = [cell.strip().lower() for cell in cells]
                columns = names if "op_name" in names else []  # a title may come before the header
            elif any(cells):
                yield _row(line, dict(zip(columns, map(str.strip, cells), strict=False)))
            line = reader.line_num + 1
    except csv.Error as error:
        raise OpgenError(Finding("unreadable-file", Location(path, line), str(error), "fix the CSV")) from None
    if not columns:
        hint = "start the file with a row of column names"
        raise OpgenError(Finding("unreadable-file", Location(path), "there is no column 'op_name'", hint))


def _row(line: int, cells: Mapping[str, str]) -> CaseRow:
    sides = {}
    for side in SIDES:
        # The sizes do not matter. Without them most rows have the same text, which is parsed once.
        shapes = _NUMBER.sub("1", cells.get(f"{side.noun}_shapes", ""))
        sides[side] = CaseTensors(_present(shapes), _words(cells.get(f"{side.noun}_dtypes", "")))
    return CaseRow(
        line=line,
        op_name=cells.get("op_name", ""),
        is_enabled=cells.get("is_enabled", "").lower() not in ("0", "false"),
        soc_series=tuple(word for entry in _words(cells.get("soc_series", "")) or () for word in entry),
        attribute_names=_keys(cells.get("attributes", "")),
        sides=sides,
    )


def _parsed(cell: str) -> ast.expr | None:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # Python warns about odd escapes in strings
            return ast.parse(cell, mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError):  # the last two mean that it is nested too deeply
        return None


def _text(node: ast.expr | None) -> str | None:
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else None


def _is_none(node: ast.expr) -> bool:
    return isinstance(node, ast.Constant) and node.value is None


@lru_cache(maxsize=1024)
def _present(cell: str) -> tuple[bool, ...] | None:
    node = _parsed(cell)
    if not isinstance(node, ast.Tuple | ast.List):
        return None
    if not all(isinstance(entry, ast.Tuple | ast.List) or _is_none(entry) for entry in node.elts):
        return None
    return tuple(not _is_none(entry) for entry in node.elts)


@lru_cache(maxsize=1024)
def _words(cell: str) -> tuple[tuple[str, ...], ...] | None:
    """The strings in each entry of a tuple or list. A single string is one entry."""
    node = _parsed(cell)
    if node is None:
        return None
    entries = []
    for entry in _items(node):
        words = []
        for item in _items(entry):
            if word := _text(item):
                words.append(word)
            elif not _is_none(item):
                return None
        entries.append(tuple(words))
    return tuple(entries)


def _items(node: ast.expr) -> list[ast.expr]:
    return node.elts if isinstance(node, ast.Tuple | ast.List) else [node]


@lru_cache(maxsize=1024)
def _keys(cell: str) -> tuple[str, ...] | None:
    node = _parsed(cell)
    if not isinstance(node, ast.Dict):
        return None
    return tuple(name for name in map(_text, node.keys) if name)
