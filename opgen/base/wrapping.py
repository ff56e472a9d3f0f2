"""The width of text on a screen, and where its lines may break. Chinese has wide characters and no spaces."""

# ruff: noqa: RUF001

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

# Chinese and Japanese, which break between characters. Korean is wide too, but has spaces between its words.
_CHARACTERS = "\u2e80-\u2fdf\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
_PUNCTUATION = "\u3001-\u303f\uff01-\uff0f\uff1a-\uff20\uff3b-\uff40\uff5b-\uff65"
# These two take milliseconds to compile, so they stay text until some Chinese has to be wrapped.
_CHINESE = f"[{_CHARACTERS}{_PUNCTUATION}]"
_GAP = f" +|(?<={_CHINESE})(?! )|(?<! )(?={_CHINESE})"

_CLAUSE_ENDS = frozenset("，。、；：！？．")
_NEVER_FIRST = _CLAUSE_ENDS | frozenset("）］｝】》〉」』〕〗”’…—～·％々")
_NEVER_LAST = frozenset("（［｛【《〈「『〔〖“‘")
# These hold on to a character that they touch. In Markdown, `_` is plain text only inside a word.
_JOINED_TO_PREVIOUS = frozenset(",.;:!?)]}%\"'_")
_JOINED_TO_NEXT = frozenset("([{\"'_@\u200d")
# In C++ these would join the next line to their own.
_CONTINUATIONS = ("\\", "??/")
# What starts a list, heading, quotation, table or section in Markdown or Doxygen, if it is first on a line.
_BLOCK_START = re.compile(r"(?:[-+*=#]+|\d{1,9}[.)])(?!\S)|[>|]|```|~~~|[@\\](?:par|attention|brief|li)\b")
_CODE_SPAN = re.compile(r"`[^`]+`")


class _Break(NamedTuple):
    """A place where a line may end. The spaces between `end` and `start` are dropped."""

    end: int
    start: int
    is_good: bool  # false inside a Chinese clause, and where the next line would look like a new block


def display_width(text: str) -> int:
    """The columns that text takes: two for a wide character, and none for a combining one."""
    return len(text) if text.isascii() else sum(map(_character_width, text))


def has_chinese(text: str) -> bool:
    return not text.isascii() and re.search(_CHINESE, text) is not None


def wrap(prose: str, width: int, hang: str = "") -> list[str]:
    """Prose in lines of at most `width` columns, with `hang` before all but the first. Its own line breaks are kept.

    A word that is wider than a line, such as a long URL, stays whole.
    """
    lines: list[str] = []
    for line in prose.expandtabs(4).split("\n"):
        line = (hang + line if lines else line).rstrip()
        if display_width(line) <= width:
            lines.append(line)
        else:
            first, *others = _split(line, width, width - len(hang))
            lines += [first, *(hang + other for other in others)]
    return lines


def unwrap(prose: str) -> str:
    """Prose on one line. A line break becomes a space, except in Chinese text."""
    parts: list[str] = []
    for line in filter(None, map(str.strip, prose.split("\n"))):
        if parts and _needs_space(parts[-1][-1], line[0]):
            parts.append(" ")
        parts.append(line)
    return "".join(parts)


def single_spaced(prose: str) -> str:
    """Prose on one line with single spaces, so that it no longer matters how it was wrapped."""
    return " ".join(unwrap(prose).split())


def cut(text: str, width: int) -> list[str]:
    """Pieces of at most `width` columns that add up to exactly the text. There is at least one."""
    if display_width(text) <= width:
        return [text]
    pieces = []
    start = used = 0
    for position, character in enumerate(text):
        columns = _character_width(character)
        if used + columns > width:
            pieces.append(text[start:position])
            start, used = position, 0
        used += columns
    return [*pieces, text[start:]]


@lru_cache(maxsize=8192)
def _character_width(character: str) -> int:
    if unicodedata.category(character) in ("Mn", "Me", "Cf"):
        return 0
    return 2 if unicodedata.east_asian_width(character) in ("W", "F") else 1


def _needs_space(before: str, after: str) -> bool:
    return not (has_chinese(before) and has_chinese(after)) and before not in _CLAUSE_ENDS


def _split(line: str, first_width: int, other_width: int) -> Iterator[str]:
    """Each part ends at its last good break, or at a worse one if it would otherwise be less than half full."""
    breaks = [*_breaks(line, other_width), _Break(len(line), len(line), is_good=True)]
    start, width, first = 0, first_width, 0
    while first < len(breaks):
        last_that_fits, last_good = first, None
        position, used = start, 0
        for index in range(first, len(breaks)):
            used += display_width(line[position : breaks[index].end])
            position = breaks[index].end
            if used > width:
                break
            last_that_fits = index
            if breaks[index].is_good and (2 * used >= width or position == len(line)):
                last_good = index
        chosen = last_that_fits if last_good is None else last_good
        yield line[start : breaks[chosen].end]
        start, width, first = breaks[chosen].start, other_width, chosen + 1


def _breaks(line: str, width: int) -> Iterator[_Break]:
    indent = len(line) - len(line.lstrip())
    in_code: set[int] = set()
    for span in _CODE_SPAN.finditer(line):
        if display_width(span[0]) <= width:
            in_code.update(range(span.start() + 1, span.end()))
    for gap in re.finditer(" +" if line.isascii() else _GAP, line):
        end, start = gap.span()
        if end <= indent or start == len(line) or end in in_code or line.endswith(_CONTINUATIONS, 0, end):
            continue
        before, after = line[end - 1], line[start]
        if before in _NEVER_LAST or after in _NEVER_FIRST or display_width(after) == 0:
            continue
        if end == start and (before in _JOINED_TO_NEXT or after in _JOINED_TO_PREVIOUS):
            continue
        is_between_words = end < start or before in _CLAUSE_ENDS
        yield _Break(end, start, is_good=is_between_words and not _BLOCK_START.match(line, start))
