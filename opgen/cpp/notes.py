"""The comments of a def: which are its licence and its brief, and which go nowhere."""

import re
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from opgen.base.findings import Finding, Location
from opgen.base.mark import marked_spec
from opgen.base.words import count, listing, plain_spaces
from opgen.cpp.lexer import comments, without_comments
from opgen.model.definition import Definition

_LICENCE = re.compile(r"copyright|licen[sc]e|版权", re.IGNORECASE)
_DOXYGEN = re.compile(r"^\s*[\\@]file\b.*|[\\@]brief\b:?(?P<brief>(?:.|\n(?!\s*[\\@]|\s*$))*)", re.MULTILINE)
_SAYS_NOTHING = re.compile(r"(end\s*(of)?\s*)?namespace\b[\s\w:]{0,40}|clang-format o(n|ff)|\W*", re.IGNORECASE)


class Notes(NamedTuple):
    header: str | None
    brief: str
    lost: list[int]  # the offset of each comment


def with_notes(source: str, definitions: Sequence[Definition], carried: Sequence[range]) -> list[Definition]:
    """The file's definitions with its comments. `carried` has the parts of the file that are kept as they are."""
    header, brief, lost = read_notes(source, carried)
    first, *rest = (replace(each, extras=replace(each.extras, header=header, brief=brief)) for each in definitions)
    return [replace(first, findings=(*first.findings, *_not_carried(source, first, lost))), *rest]


def read_notes(source: str, carried: Sequence[range]) -> Notes:
    """`carried` holds the stretches of the file that are kept as they are."""
    first_code = len(source) - len(without_comments(source).lstrip())
    notices: list[str] = []
    brief, lost = "", []
    for start, comment in _blocks(source):
        prose = _bare(comment)
        if any(start in span for span in carried) or marked_spec(comment):
            continue
        if "\ufffd" in prose:  # the file is in some other encoding
            lost.append(start)
            continue
        if start < first_code or not brief:
            briefs = (match["brief"] for match in _DOXYGEN.finditer(prose) if match["brief"])
            brief = brief or " ".join(next(briefs, "").split())
            prose = plain_spaces(_DOXYGEN.sub("", prose))
        if _LICENCE.search(prose) and (start < first_code or not notices):
            notices.append(prose)
        elif not _SAYS_NOTHING.fullmatch(prose):
            lost.append(start)
    return Notes("\n\n".join(notices) or None, brief, lost)


def _blocks(source: str) -> list[tuple[int, str]]:
    """Each comment and where it starts. Lines of `//` that follow one another are one."""
    blocks: list[tuple[int, int]] = []
    for match in comments(source):
        start, end = blocks[-1] if blocks else (0, 0)
        follows = bool(blocks) and source[end : match.start()].strip(" \t") == "\n"
        if follows and source[start : start + 2] == match[0][:2] == "//":
            blocks[-1] = (start, match.end())
        else:
            blocks.append(match.span())
    return [(start, source[start:end]) for start, end in blocks]


def _bare(comment: str) -> str:
    """A comment's text without its marks."""
    if comment.startswith("//"):
        inside = re.sub(r"(?m)^[ \t]*//+!?", "", comment)
    else:
        inside = re.sub(r"(?m)^[ \t]*\*+", "", re.sub(r"\A/\*+!?|\*+/\Z", "", comment))
    return textwrap.dedent(plain_spaces(inside)).lstrip()


def _not_carried(source: str, definition: Definition, offsets: list[int]) -> Iterator[Finding]:
    if offsets:
        lines = list(dict.fromkeys(str(source.count("\n", 0, offset) + 1) for offset in offsets))
        message = f"{count(len(offsets), 'comment')} not carried over, on line{'s' * (len(lines) > 1)} "
        hint = "copy what still matters into the spec, as a 'doc' or a comment"
        place = Location.at_offset(definition.path, source, offsets[0])
        yield Finding("not-carried-over", place, message + listing(lines, len(lines)), hint)
