"""Users' text as Markdown that shows it as it was typed."""

import html
import re

from opgen.base.words import visible

_INLINE = re.compile(r"[\\`*\[\]<>|&~#$]|(?<![^\W_])_|_(?![^\W_])")
_BLOCK_START = re.compile(r"^(\d*)((?<!\d)[-+=:]|(?<=\d)[.)](?!\S))")
_ESCAPE_OR_DOLLAR = re.compile(r"(\\.)|\$")
_TAG_OR_LINK = re.compile(r"<(?=\S)|\](?=[(\[])")
_FORMULA_BLOCK_START = re.compile(r"[-+*_=#>`~:|\[]|\d+[.)](?!\S)")


def escape(text: str) -> str:
    return _INLINE.sub(r"\\\g<0>", text)


def escape_line_start(line: str) -> str:
    """An escaped line that starts no list, heading, table or block of code."""
    return _BLOCK_START.sub(r"\1\\\2", line.lstrip())


def paragraph(text: str) -> str:
    """Text that can follow other words on a line of a list item. Its line breaks are kept."""
    return "<br>".join(escape(line.strip()) for line in visible(text).split("\n"))


def html_cell(text: str) -> str:
    """Text for an HTML table. It is one line, because an empty line would end the table."""
    return html.escape(visible(text), quote=False).replace("\n", "<br>")


def formula_block(latex: str) -> str:
    """A displayed formula. It starts no HTML, link or other block, even where formulas are not rendered.

    Each change is one that LaTeX does not show: a space, an empty group, or a backslash before a dollar sign.
    """
    lines = []
    for line in visible(latex).split("\n"):
        safe = _ESCAPE_OR_DOLLAR.sub(lambda match: match[1] or r"\$", line.strip())
        safe = _TAG_OR_LINK.sub(r"\g<0> ", safe)
        if _FORMULA_BLOCK_START.match(safe):
            safe = "{}" + safe
        if safe:
            lines.append(safe)
    return "\n".join(["$$", *lines, "$$"])
