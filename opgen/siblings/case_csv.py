"""`tests/st/ttk_kernel_*_st.csv`, the cases that CANN's test kit runs.

The kit evaluates each cell as Python. Here a cell is only parsed, and one that is not plain data is a fault of its row.
"""

import ast
import csv
import io
import re
import warnings
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple, TypeVar

from opgen.base.findings import Finding, Location, OpgenError
from opgen.model.terms import Side

_HEADER = re.compile(r"^.*\bop_name\b.*$", re.MULTILINE | re.IGNORECASE)
_SEPARATORS = ",;\t"  # a spreadsheet chooses one by the user's region
_NUMBER = re.compile(r"\b(?:0|[1-9][0-9]*)\b")
_Value = TypeVar("_Value")


class CaseTensors(NamedTuple):
    """The inputs or the outputs of one case."""

    present: tuple[bool, ...] | None  # for each entry of the shapes, whether it is a tensor or None
    dtypes: tuple[tuple[str, ...], ...] | None  # an entry has several if it is dynamic, and none if it is None


class CaseRow(NamedTuple):
    location: Location
    op_name: str
    is_enabled: bool
    soc_series: tuple[str, ...]
    attribute_names: tuple[str, ...] | None
    sides: Mapping[Side, CaseTensors]
    faults: tuple[str, ...]  # why parts of it could not be read
    cells: Mapping[str, str]  # by column

    def data(self, column: str) -> object:
        """The value of a cell, or None if it is empty. Raises `ValueError` if it is not plain data."""
        try:
            return ast.literal_eval(_parsed(self.cells.get(column) or "None"))
        except TypeError:  # a list as the key of a dict
            raise ValueError("is not plain data") from None


def read_cases(text: str, path: Path) -> list[CaseRow]:
    lines = text.split("\n")
    text = text.replace("\xa0", " ")
    header = _HEADER.search(text)
    separator = max(_SEPARATORS, key=header[0].count) if header else ","
    # The added blank line is the last row, unless a quote is still open.
    reader = csv.reader(io.StringIO(f"{text}\n\n"), delimiter=separator, skipinitialspace=True)
    columns: list[str] = []
    rows = []
    line = 1
    try:
        for cells in reader:
            if not columns:
                names = [cell.strip().lower() for cell in cells]
                columns = names if "op_name" in names else []  # a title may come before the header
            elif any(map(str.strip, cells)):
                rows.append(_row(Location(path, line, source=lines[line - 1]), columns, cells))
            last_line, line = line, reader.line_num + 1
    except csv.Error as error:
        raise OpgenError(Finding("unreadable-file", Location(path, line), str(error), "fix the CSV")) from None
    if cells:
        raise OpgenError(Finding("unreadable-file", Location(path, last_line), "a quote is not closed", "fix the CSV"))
    if not columns:
        hint = "start the file with a row of column names"
        raise OpgenError(Finding("unreadable-file", Location(path), "there is no column 'op_name'", hint))
    return rows


def _row(location: Location, columns: Sequence[str], cells: Sequence[str]) -> CaseRow:
    texts = dict(zip(columns, map(str.strip, cells), strict=False))
    faults = []

    def read(column: str, reader: Callable[[str], _Value]) -> _Value | None:
        text = texts.get(column, "")
        try:
            return None if text in ("", "None") else reader(text)
        except ValueError as error:
            faults.append(f"the cell in the column '{column}' {error}")
            return None

    if columns[-1] != "remark" and any(map(str.strip, cells[len(columns) :])):  # a last remark may have commas
        # The cells may be in the wrong columns, so none of them is read.
        faults.append("the row has more cells than the header")
        texts = {}
    elif not texts.get("op_name"):
        faults.append("the row has no op_name")
    return CaseRow(
        location=location,
        op_name=texts.get("op_name", ""),
        is_enabled=read("is_enabled", _flag) is not False,
        soc_series=read("soc_series", _series) or (),
        attribute_names=read("attributes", _keys),
        sides={
            Side.INPUTS: CaseTensors(read("input_shapes", _shapes), read("input_dtypes", _words)),
            Side.OUTPUTS: CaseTensors(read("output_shapes", _output_shapes), read("output_dtypes", _words)),
        },
        faults=tuple(faults),
        cells=texts,
    )


# Each reader of a cell raises a ValueError that says what is wrong with the cell.


def _parsed(cell: str) -> ast.expr:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # Python warns about odd escapes in strings
            return ast.parse(cell, mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError):  # the last two mean that it is nested too deeply
        raise ValueError("is not valid Python") from None


def _text(node: ast.expr | None) -> str | None:
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else None


def _is_none(node: ast.expr) -> bool:
    return isinstance(node, ast.Constant) and node.value is None


def _flag(cell: str) -> bool:
    if cell.lower() not in ("0", "1", "false", "true"):
        raise ValueError("is not true or false")
    return cell.lower() in ("1", "true")


def _output_shapes(cell: str) -> tuple[bool, ...] | None:
    """These words ask the kit to infer the shapes."""
    return None if cell.startswith(("ELEWISE", "REDUCE")) else _shapes(cell)


def _shapes(cell: str) -> tuple[bool, ...]:
    # The sizes do not matter. Without them most rows have the same text, which is parsed once.
    return _present(_NUMBER.sub("1", cell))


@lru_cache(maxsize=1024)
def _present(cell: str) -> tuple[bool, ...]:
    node = _parsed(cell)
    if isinstance(node, ast.Tuple | ast.List):
        if all(isinstance(entry, ast.Tuple | ast.List) or _is_none(entry) for entry in node.elts):
            return tuple(not _is_none(entry) for entry in node.elts)
        if all(isinstance(entry, ast.Constant) and isinstance(entry.value, int) for entry in node.elts):
            return (True,)  # the kit takes a bare shape as the only one
    raise ValueError("is not a plain tuple of shapes")


def _series(cell: str) -> tuple[str, ...]:
    return (cell,) if cell.isidentifier() else tuple(word for entry in _words(cell) for word in entry)


@lru_cache(maxsize=1024)
def _words(cell: str) -> tuple[tuple[str, ...], ...]:
    """The strings in each entry of a tuple or list. A single string is one entry."""
    entries = []
    for entry in _items(_parsed(cell)):
        words = []
        for item in _items(entry):
            if word := _text(item):
                words.append(word)
            elif not _is_none(item):
                raise ValueError("is not a plain tuple of quoted names")
        entries.append(tuple(words))
    return tuple(entries)


def _items(node: ast.expr) -> list[ast.expr]:
    return node.elts if isinstance(node, ast.Tuple | ast.List) else [node]


@lru_cache(maxsize=1024)
def _keys(cell: str) -> tuple[str, ...]:
    node = _parsed(cell)
    if not isinstance(node, ast.Dict) or not all(map(_text, node.keys)):
        raise ValueError("is not a plain dict with quoted keys")
    return tuple(name for name in map(_text, node.keys) if name)
