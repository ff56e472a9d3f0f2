"""The product table and the parameter table of an op's Chinese README, as Huawei's repos write them."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Literal, NamedTuple

from opgen.base import files
from opgen.base.findings import Location
from opgen.model.products import chips_of
from opgen.model.terms import WordKind
from opgen.model.vocabulary import BUILT_IN, Vocabulary
from opgen.siblings.readme_tables import Cell, Quirk, Row, Span, Table, find_tables

Heading = Literal["name", "role", "description", "dtypes", "formats"]

_MARKS = dict.fromkeys(("√", "✓", "✔", "✅", "v", "是", "支持", "yes"), True)
_MARKS |= dict.fromkeys(("\N{MULTIPLICATION SIGN}", "x", "✗", "✘", "❌", "否", "不支持", "no"), False)
_HEADINGS: dict[str, Heading] = {
    "参数名": "name", "参数": "name", "参数名称": "name",
    "输入/输出/属性": "role", "输入/输出": "role", "类别": "role",
    "描述": "description", "说明": "description",
    "数据类型": "dtypes", "数据格式": "formats",
}  # fmt: skip
_PARTS = {
    "输入": ("inputs",), "输出": ("outputs",), "输入/输出": ("inputs", "outputs"),
    "属性": ("attrs",), "输入属性": ("attrs",),
}  # fmt: skip
_ROLE_DETAIL = re.compile(r"\([^()]*\)|可选|必选|动态|计算|张量")
_SEPARATOR = re.compile(r"[、,;/\s]+")


class Product(NamedTuple):
    """What a row says about one chip. A row that stands for several chips gives one for each."""

    row: Row
    name: str
    chip: str | None  # as `listed_chip` names it
    mark: str
    supported: bool | None  # None if the mark is not understood


class Role(NamedTuple):
    parts: tuple[str, ...]  # of the op; a tensor that is written in place is among the inputs and the outputs
    optional: bool


class ParameterRow(NamedTuple):
    """A value is None if its column is missing or its cell is not understood in full."""

    row: Row
    cells: dict[Heading, Cell]  # empty if it is not certain which column each cell is in
    name: str | None
    role: Role | None
    description: str | None
    dtypes: tuple[str, ...] | None
    formats: tuple[str, ...] | None


class ProductTable(NamedTuple):
    table: Table
    products: tuple[Product, ...]


class ParameterTable(NamedTuple):
    table: Table
    headings: tuple[Heading | None, ...]  # the meaning of each column
    parameters: tuple[ParameterRow, ...]


class Readme(NamedTuple):
    path: Path
    text: str
    product_tables: list[ProductTable]
    parameter_tables: list[ParameterTable]  # a page about several functions has one for each
    other_tables: list[Table]
    vocabulary: Vocabulary

    def locate(self, span: Span) -> Location:
        before = files.normalised(self.text[: span.start])
        return Location.at_offset(self.path, files.normalised(self.text), len(before))


def parse_readme(text: str, path: Path, vocabulary: Vocabulary = BUILT_IN) -> Readme:
    """Every span is a pair of offsets into `text`, which may have any line ends and a byte-order mark."""
    readme = Readme(path, text, [], [], [], vocabulary)
    for table in find_tables(text):
        titles = [_compact(cell.text) for cell in table.header.cells]
        headings = tuple(_HEADINGS.get(title) for title in titles)
        if titles[:2] == ["产品", "是否支持"]:
            products = tuple(product for row in table.rows for product in _products(row, vocabulary))
            readme.product_tables.append(ProductTable(table, products))
        elif "name" in headings and ("role" in headings or "dtypes" in headings):
            parameters = tuple(_parameter(row, _columns(table, headings, row), vocabulary) for row in table.rows)
            readme.parameter_tables.append(ParameterTable(table, headings, parameters))
        else:
            readme.other_tables.append(table)
    return readme


def _compact(text: str) -> str:
    """Text without blanks, and with ASCII in place of full-width punctuation."""
    return "".join(unicodedata.normalize("NFKC", text).split())


def _products(row: Row, vocabulary: Vocabulary) -> list[Product]:
    name, mark, *_ = [cell.text for cell in row.cells] + ["", ""]
    supported = _MARKS.get(_compact(mark).lower())
    return [Product(row, name, chip, mark, supported) for chip in chips_of(name, vocabulary) or [None]]


def _columns(table: Table, headings: Sequence[Heading | None], row: Row) -> dict[Heading, Cell]:
    cells: dict[Heading, Cell] = {}
    if len(row.cells) == len(headings) and Quirk.NESTED_TABLE not in table.quirks:
        for heading, cell in zip(headings, row.cells, strict=True):
            if heading:
                cells.setdefault(heading, cell)
    return cells


def _parameter(row: Row, cells: dict[Heading, Cell], vocabulary: Vocabulary) -> ParameterRow:
    texts = {heading: cell.text for heading, cell in cells.items()}
    return ParameterRow(
        row=row,
        cells=cells,
        name=texts.get("name"),
        role=_role(texts.get("role", "")),
        description=texts.get("description"),
        dtypes=_words("dtype", texts.get("dtypes", ""), vocabulary),
        formats=_words("format", texts.get("formats", ""), vocabulary),
    )


@lru_cache(maxsize=256)  # most rows repeat a few roles and lists of words
def _role(text: str) -> Role | None:
    parts = _PARTS.get(_ROLE_DETAIL.sub("", _compact(text)))
    return Role(parts, optional="可选" in text) if parts else None


@lru_cache(maxsize=256)
def _words(kind: WordKind, text: str, vocabulary: Vocabulary) -> tuple[str, ...] | None:
    """The dtypes or formats in a cell that is a list of them and nothing else."""
    words = []
    for spelling in _SEPARATOR.split(unicodedata.normalize("NFKC", text).rstrip("。.")):
        if word := vocabulary.canonical(kind, spelling):
            words.append(word)
        elif spelling:
            return None
    return tuple(dict.fromkeys(words)) or None
