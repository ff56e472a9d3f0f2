"""The Markdown and HTML tables of a page, each with its exact place in the text."""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum
from functools import cached_property
from html.parser import HTMLParser
from typing import Literal, NamedTuple

from opgen.base.mark import REGION_BEGIN, REGION_END
from opgen.base.wrapping import single_spaced

Syntax = Literal["html", "markdown"]

_LINE = re.compile(r"^.*$", re.MULTILINE)
_FENCE = re.compile(r" *(`{3,}(?=[^`]*$)|~{3,})")
_OPENING = re.compile(r"`[^`]*`|<!--|<table\b", re.IGNORECASE)
_TABLE_TAG = re.compile(r"<!--.*?(?:-->|\Z)|<table\b|</table\s*>", re.IGNORECASE | re.DOTALL)
_DELIMITER_CELL = re.compile(r":?-+:?")
_PIPE = re.compile(r"(?<!\\)\|")
_MARKUP = re.compile(r"[<&\\\[*`\u200b]")
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_BREAK = re.compile(r"</?(?:br|p|li|ul|ol|div)\b[^<>]*>", re.IGNORECASE)
_TAG = re.compile(r"</?(?:a|b|i|u|em|strong|code|span|font|sub|sup|term)(?:\s[^<>]*)?>", re.IGNORECASE)
_MARKDOWN = re.compile(r"\\(?P<escaped>[!-/:-@\[-`{-~])|\[(?P<label>[^\[\]]*)\]\([^()]*\)|\*\*|`")
_LAYOUT_TAGS = ("table", "colgroup", "col", "thead", "tbody", "tfoot")


class Span(NamedTuple):
    start: int
    end: int


class Quirk(Enum):
    """What a table can have that its rows and cells do not show."""

    MERGED_CELLS = "merged cells"
    UNEVEN_ROWS = "rows of different lengths"
    COMMENT = "a comment"
    OUTSIDE_CELLS = "content outside its cells"
    NESTED_TABLE = "another table inside it"
    BROKEN_HTML = "unbalanced HTML"
    SHARED_LINE = "other text on its first or last line"
    INDENTED = "indentation"


@dataclass(frozen=True)
class Cell:
    written: str  # without the blanks around it
    span: Span
    syntax: Syntax

    @cached_property
    def text(self) -> str:
        """What a reader sees, with single spaces, and a line for each paragraph or list item."""
        if not _MARKUP.search(self.written):
            return single_spaced(self.written)
        text = _COMMENT.sub("", self.written)
        if self.syntax == "markdown":
            text = _MARKDOWN.sub(lambda match: html.escape(match["escaped"] or "") or match["label"] or "", text)
        parts = (html.unescape(_TAG.sub("", part)).replace("\u200b", "") for part in _BREAK.split(text))
        return "\n".join(single_spaced(part) for part in parts if part.strip())


class Row(NamedTuple):
    cells: tuple[Cell, ...]
    span: Span


class Table(NamedTuple):
    syntax: Syntax
    span: Span  # from its first character to its last
    header: Row
    rows: tuple[Row, ...]
    quirks: frozenset[Quirk]


def find_tables(text: str) -> Iterator[Table]:
    """The tables outside comments and code blocks. The text may have any line ends and a byte-order mark."""
    page = _Page(text)
    position = 0
    fence = ""
    while position < len(text):
        line = page.line_from(position)
        source = page.plain[position : line.end]
        following = line.end + 1
        if ticks := _FENCE.match(source):
            if not fence:
                fence = ticks[1]
            elif ticks[1].startswith(fence):
                fence = ""
        elif fence:
            pass
        elif "|" in source and not source.lstrip().startswith("<!--") and (table := _markdown_table(page, line)):
            yield table
            following = table.span.end
        elif "<" in source:
            following = line.end
            while opening := _OPENING.search(page.plain, position, following):
                position = opening.end()
                if opening[0] == "<!--":
                    position = page.comment_end(opening.start())
                elif opening[0].startswith("<"):
                    parser = _HtmlTable(page, opening.start())
                    position = parser.span.end
                    if table := parser.read():
                        yield table
                if position > following:
                    following = page.line_from(position).end
            following += 1
        position = following


class _Page:
    def __init__(self, text: str) -> None:
        self.text = text
        # The same length as the text, so that an offset means the same in both.
        self.plain = text.replace("\r\n", " \n").replace("\r", "\n")
        for blank in "\ufeff\xa0\u3000\t":
            self.plain = self.plain.replace(blank, " ")

    def line_from(self, start: int) -> Span:
        end = self.plain.find("\n", start)
        return Span(start, end if end >= 0 else max(start, len(self.plain)))

    def comment_end(self, start: int) -> int:
        end = self.plain.find("-->", start)
        return end + len("-->") if end >= 0 else len(self.plain)

    def trimmed(self, start: int, end: int) -> Span:
        piece = self.plain[start:end].lstrip()
        start = end - len(piece)
        return Span(start, start + len(piece.rstrip()))

    def cell(self, start: int, end: int, syntax: Syntax) -> Cell:
        span = self.trimmed(start, end)
        return Cell(self.text[span.start : span.end], span, syntax)

    def table(self, syntax: Syntax, span: Span, rows: list[Row], quirks: set[Quirk]) -> Table:
        before, after = span.start, span.end
        while self.plain.endswith(" ", 0, before):
            before -= 1
        while self.plain.startswith(" ", after):
            after += 1
        if self.plain[before - 1 : before].strip() or self.plain[after : after + 1].strip():
            quirks.add(Quirk.SHARED_LINE)
        elif self.text[before : span.start].removeprefix("\ufeff"):
            quirks.add(Quirk.INDENTED)
        if any(len(row.cells) != len(rows[0].cells) for row in rows):
            quirks.add(Quirk.UNEVEN_ROWS)
        if "<!--" in self.plain[span.start : span.end]:
            quirks.add(Quirk.COMMENT)
        return Table(syntax, span, rows[0], tuple(rows[1:]), frozenset(quirks))


def _markdown_table(page: _Page, first: Span) -> Table | None:
    line = page.line_from(first.end + 1)
    source = page.plain[line.start : line.end]
    if "|" not in source or source.strip(" |:-"):
        return None
    delimiter = _markdown_row(page, line)
    if not delimiter.cells or not all(_DELIMITER_CELL.fullmatch(cell.written) for cell in delimiter.cells):
        return None
    rows = [_markdown_row(page, first)]
    end = delimiter.span.end
    while True:
        line = page.line_from(line.end + 1)
        source = page.plain[line.start : line.end].lstrip()
        if source.startswith("<!--") and REGION_BEGIN not in source and REGION_END not in source:
            line = page.line_from(page.comment_end(line.start))  # upstream puts comments around single rows
            source = page.plain[line.start : line.end].lstrip()
            if not source:
                continue
        if "|" not in source or source.startswith(("<!--", "#")):
            return page.table("markdown", Span(rows[0].span.start, end), rows, set())
        rows.append(_markdown_row(page, line))
        end = rows[-1].span.end


def _markdown_row(page: _Page, line: Span) -> Row:
    span = page.trimmed(*line)
    cells = []
    start = span.start
    for pipe in _PIPE.finditer(page.plain, *span):
        if pipe.start() > span.start:
            cells.append(page.cell(start, pipe.start(), "markdown"))
        start = pipe.end()
    if start < span.end:
        cells.append(page.cell(start, span.end, "markdown"))
    return Row(tuple(cells), span)


class _HtmlTable(HTMLParser):
    def __init__(self, page: _Page, start: int) -> None:
        super().__init__()
        self.page = page
        self.quirks: set[Quirk] = set()
        self.span = Span(start, self._end(start))
        self.line_starts = [line.start() + start for line in _LINE.finditer(page.plain[start : self.span.end])]
        self.rows: list[Row] = []
        self.cells: list[Cell] = []
        self.row_start: int | None = None
        self.cell_start: int | None = None
        self.depth = 0

    def read(self) -> Table | None:
        try:
            self.feed(self.page.plain[self.span.start : self.span.end])
        except AssertionError:  # how the parser refuses a malformed `<![`
            self.quirks.add(Quirk.BROKEN_HTML)
        if self.depth:
            self.quirks.add(Quirk.BROKEN_HTML)
        return self.page.table("html", self.span, self.rows, self.quirks) if self.rows else None

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "table":
            self.depth += 1
        if self.depth > 1:
            self.quirks.add(Quirk.NESTED_TABLE)
        elif tag == "tr":
            self._end_row()
            self.row_start = self._offset()
        elif tag in ("td", "th"):
            self._end_cell()
            if self.row_start is None:
                self.row_start = self._offset()
            self.cell_start = self._offset() + len(self.get_starttag_text() or "")
            if any(name in ("rowspan", "colspan") and value != "1" for name, value in attrs):
                self.quirks.add(Quirk.MERGED_CELLS)
        elif self.cell_start is None and tag not in _LAYOUT_TAGS:
            self.quirks.add(Quirk.OUTSIDE_CELLS)

    def handle_endtag(self, tag: str) -> None:
        if self.depth == 1:
            if tag in ("td", "th"):
                self._end_cell()
            elif tag == "tr":
                self._end_row(self.page.plain.find(">", self._offset()) + 1)
            elif tag in ("thead", "tbody", "tfoot", "table"):
                self._end_row()
        if tag == "table":
            self.depth -= 1

    def handle_data(self, data: str) -> None:
        if self.cell_start is None and not data.isspace():
            self.quirks.add(Quirk.OUTSIDE_CELLS)

    def _end(self, start: int) -> int:
        depth = 0
        for tag in _TABLE_TAG.finditer(self.page.plain, start):
            if tag[0].startswith("</"):
                depth -= 1
            elif not tag[0].startswith("<!"):
                depth += 1
            if depth == 0:
                return tag.end()
        return len(self.page.plain)

    def _offset(self) -> int:
        line, column = self.getpos()
        return self.line_starts[line - 1] + column

    def _end_cell(self) -> None:
        if self.cell_start is not None:
            self.cells.append(self.page.cell(self.cell_start, self._offset(), "html"))
        self.cell_start = None

    def _end_row(self, end: int | None = None) -> None:
        self._end_cell()
        if self.row_start is not None and self.cells:
            self.rows.append(Row(tuple(self.cells), Span(self.row_start, end or self._offset())))
        self.cells = []
        self.row_start = None
