"""Users' text as Markdown that shows it as it was typed."""

import html
import re

from opgen.base.words import visible

_INLINE = re.compile(r"[\\`*\[\]<>|&~#$_](?:(?<!_)|(?<![^\W_]_)|(?![^\W_]))")  # `_` is plain inside a word
# Signs of arithmetic that mean nothing to Markdown inside a line: those between spaces, and comparisons.
_ARITHMETIC = re.compile(r"(?<= )(?:[*<>]|[<>]=)(?= )")
_LINK_OR_FOOTNOTE = re.compile(r"\][(\[:]|\[[\[^!]")
_BLOCK_START = re.compile(r"^(\d*)((?<!\d)[-+=:*>\[]|(?<=\d)[.)](?!\S))")
_ESCAPE_OR_DOLLAR = re.compile(r"(\\.)|\$")
_TAG_OR_LINK = re.compile(r"<(?=\S)|\](?=[(\[])")
_FORMULA_BLOCK_START = re.compile(r"[-+*_=#>`~:|\[]|\d+[.)](?!\S)")


def escape(text: str) -> str:
    return _INLINE.sub(r"\\\g<0>", text)


def escape_prose(text: str) -> str:
    """Like `escape`, but `[2 * N]` stays readable. Each of its lines needs `escape_line_start`, except in a table.

    Brackets are left alone if the text has no link, so the page must not define links by name.
    """
    if not _INLINE.search(text):
        return text
    has_link = _LINK_OR_FOOTNOTE.search(text) is not None
    arithmetic = {match.start() for match in _ARITHMETIC.finditer(text)}

    def escaped(sign: re.Match[str]) -> str:
        is_harmless = sign.start() in arithmetic or (sign[0] in "[]" and not has_link)
        return sign[0] if is_harmless else "\\" + sign[0]

    return _INLINE.sub(escaped, text)


def escape_line_start(line: str) -> str:
    """An escaped line that starts no list, heading, table or block of code."""
    return _BLOCK_START.sub(lambda start: f"{start[1]}\\{start[2]}", line.lstrip())


def code(text: str) -> str:
    """A code span for one line of text. Its fence is longer than any run of backticks in the text."""
    if text.isidentifier():
        return f"`{text}`"
    fence = "`"
    while fence in text:
        fence += "`"
    # Markdown removes a space from each end if both have one, unless there is nothing else.
    has_spaces_around = text.startswith(" ") and text.endswith(" ") and not text.isspace()
    padding = " " if has_spaces_around or text.startswith("`") or text.endswith("`") else ""
    return fence + padding + text + padding + fence


def code_in_table(text: str) -> str:
    """A pipe ends a cell even inside a code span, unless it is escaped."""
    return code(text).replace("|", "\\|")


def paragraph(text: str) -> str:
    """Text for a list item, on one line. Its line breaks become `<br>`."""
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
