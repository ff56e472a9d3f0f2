"""Paragraphs, lists and tables of Markdown that keep to the line width. Their text is already escaped."""

from collections.abc import Sequence
from itertools import zip_longest

from opgen.base import markdown
from opgen.base.words import visible
from opgen.base.wrapping import display_width, wrap
from opgen.emit.layout import WIDTH

# The items of a table's cell. They are shown with commas between them.
Cell = Sequence[str]
Row = Sequence[Cell]


def paragraphs(escaped: str, indent: str = "") -> str:
    lines = wrap(visible(escaped), WIDTH - len(indent) - len("\\"))
    return "\n".join(line and indent + markdown.escape_line_start(line) for line in lines)


def bullet(escaped: str) -> str:
    return "- " + paragraphs(escaped, "  ")[2:]


def fits(heads: Sequence[str], rows: Sequence[Row]) -> bool:
    """Whether the table keeps to the width with its columns aligned and each row on one line."""
    return _aligned_width(_column_widths([heads, *map(_texts, rows)])) <= WIDTH


def row_fits(row: Row) -> bool:
    return display_width(_line(_texts(row))) <= WIDTH


def table(heads: Sequence[str], rows: Sequence[Row]) -> str:
    """Each row on one line. The columns are aligned if there is room."""
    lines = [heads, ["---"] * len(heads), *map(_texts, rows)]
    widths = _column_widths(lines)
    if _aligned_width(widths) <= WIDTH:
        lines[1] = ["-" * width for width in widths]
        lines = [[_padded(text, width) for text, width in zip(line, widths, strict=True)] for line in lines]
    return "\n".join(map(_line, lines))


def continued(heads: Sequence[str], rows: Sequence[Row]) -> list[Row]:
    """A row cannot span lines, so the items that do not fit go on in more rows, whose other cells are empty."""
    widths = _column_widths([heads, *map(_texts, rows)])
    if _aligned_width(widths) <= WIDTH:
        return list(rows)
    narrowest = _column_widths([heads, *([max(cell, key=display_width, default="") for cell in row] for row in rows)])
    narrowest = [width + len(",") for width in narrowest]
    while _aligned_width(widths) > WIDTH:
        can_shrink = [index for index, width in enumerate(widths) if width > narrowest[index]]
        if not can_shrink:
            break
        widths[max(can_shrink, key=widths.__getitem__)] -= 1
    result: list[Row] = []
    for row in rows:
        cells = (_filled(cell, width) for cell, width in zip(row, widths, strict=True))
        result += ([[text] for text in texts] for texts in zip_longest(*cells, fillvalue=""))
    return result


def _filled(cell: Cell, width: int) -> list[str]:
    lines: list[str] = []
    for item in [*(f"{item}," for item in cell[:-1]), *cell[-1:]]:
        if lines and display_width(f"{lines[-1]} {item}") <= width:
            lines[-1] += f" {item}"
        else:
            lines.append(item)
    return lines


def _texts(row: Row) -> list[str]:
    return [", ".join(cell) for cell in row]


def _column_widths(lines: Sequence[Sequence[str]]) -> list[int]:
    widths = []
    for column in zip(*lines, strict=True):
        widths.append(max(map(len if "".join(column).isascii() else display_width, column)))
    return widths


def _aligned_width(widths: Sequence[int]) -> int:
    return sum(widths) + len(" | ") * len(widths) + 1


def _padded(text: str, width: int) -> str:
    return text + " " * (width - display_width(text))


def _line(texts: Sequence[str]) -> str:
    return f"| {' | '.join(texts)} |"
