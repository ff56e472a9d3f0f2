"""The comments of a def: its licence, its brief, remarks on parts of the op, and those that have no place in a spec."""

import re
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from opgen.base.findings import Finding, Location
from opgen.base.mark import MARK_START, REGION_BEGIN, REGION_END, marked_spec
from opgen.base.words import count, listing, plain_spaces, plural
from opgen.base.wrapping import single_spaced
from opgen.cpp.lexer import STRING, blank_comments, comments, without_comments
from opgen.cpp.remarks import CommentSubjects
from opgen.model.definition import Definition, Where

LICENCE = re.compile(r"copyright|licen[sc]e|版权", re.IGNORECASE)
_DOXYGEN = re.compile(r"^\s*[\\@]file\b.*|[\\@]brief\b:?(?P<brief>(?:.|\n(?!\s*[\\@]|\s*$))*)", re.MULTILINE)
_SAYS_NOTHING = re.compile(r"(end\s*(of)?\s*)?namespace\b[\s\w:]{0,40}|clang-format o(n|ff)|\W*", re.IGNORECASE)
_REGION_LINE = re.compile(rf"(?://|/\*)\s*(?:(?:{REGION_BEGIN}|{REGION_END}|opgen:imported)(?![\w-])|{MARK_START}).*")
_NOT_UTF_8 = "\ufffd"
_NAME = r"[A-Za-z_][\w:]*"
_CODE_LINE = re.compile(
    "|".join(
        [
            r"#\s*(?:include\s*[<\"]|(?:define|ifn?def|pragma) \w+|endif$).*",
            rf"(?:this->|\.){_NAME}(?:\(.*)?",  # a link in a chain of calls
            rf"{_NAME}(?:\.|->){_NAME}\(.*[(),;]",
            r"(?=.*[,})])[{(\s]*(?:(?:ge::|DT_|FORMAT_)\w+\b[,\s]*)+(?:[});][})\s,;]*)?",  # in a list
            r'[-{}(),;\s\d."]*[{},;]',  # brackets and literals
            rf"(?:return\b.*|{_NAME}\(.*\)|[\w:<>,&* ]+ {_NAME}(?:\[\w*\])?(?: ?[={{]|\().*|{_NAME} {_NAME});",
            r"(?:class|struct|namespace|static|const|constexpr|explicit|inline|if|for|else|\})\W.*[{=]",
            r"(?:public|private|protected):",
        ]
    ),
    re.ASCII,
)
_LONGEST_LINE = 400  # characters that are looked at
_MANY_LINES = 10


class _Comment(NamedTuple):
    start: int
    end: int
    text: str  # without the comment signs


@dataclass
class _FileNotes:
    notices: list[str] = field(default_factory=list)
    brief: str = ""
    others: list[_Comment] = field(default_factory=list)
    dead_code: list[_Comment] = field(default_factory=list)


def with_notes(source: str, definitions: Sequence[Definition], carried: Sequence[range]) -> list[Definition]:
    """The file's definitions with its comments. `carried` has the parts of the file that are kept as they are."""
    notes = _file_notes(without_markers(source), carried)
    header = "\n\n".join(notes.notices)
    remaining = notes.others
    result = []
    for definition in definitions:
        remarks, remaining = _remarks(source, definition, remaining)
        prose, rendering = replace(definition.prose, brief=notes.brief), replace(definition.rendering, header=header)
        result.append(replace(definition, prose=prose, rendering=rendering, remarks=remarks))
    if not result:
        return []
    findings = list(result[0].findings)
    if notes.dead_code:
        findings.append(_dead_code_not_carried(source, result[0], notes.dead_code))
    if remaining:
        findings.append(_not_carried(source, result[0], remaining))
    return [replace(result[0], findings=tuple(findings)), *result[1:]]


def without_markers(source: str) -> str:
    """Blank the lines that opgen puts around a region and at its top. Offsets stay as they were."""
    if REGION_BEGIN not in source and REGION_END not in source:
        return source
    return blank_comments(source, _REGION_LINE)


def dead_code_spans(source: str) -> list[range]:
    """Where the commented-out code is."""
    spans = comment_spans(source)
    return [range(start, end) for start, end in spans if code_start(without_signs(source[start:end])) is not None]


def _file_notes(source: str, carried: Sequence[range]) -> _FileNotes:
    first_code = len(source) - len(without_comments(source).lstrip())
    notes = _FileNotes()
    for comment in _uncarried_comments(source, carried):
        text = comment.text
        if _NOT_UTF_8 in text:
            notes.others.append(comment)
            continue
        is_leading = comment.start < first_code
        if is_leading or not notes.brief:
            briefs = (match["brief"] for match in _DOXYGEN.finditer(text) if match["brief"])
            notes.brief = notes.brief or single_spaced(next(briefs, ""))
            text = plain_spaces(_DOXYGEN.sub("", text))
        if (start := code_start(text)) is not None:
            notes.dead_code.append(comment)
            text = text[:start]
            if not LICENCE.search(text):
                continue
        if LICENCE.search(text) and (is_leading or not notes.notices):
            notes.notices.append(text)
        elif not _SAYS_NOTHING.fullmatch(text):
            notes.others.append(comment._replace(text=text))
    return notes


def _remarks(
    source: str, definition: Definition, candidates: list[_Comment]
) -> tuple[dict[Where, str], list[_Comment]]:
    """The comments about each part of this op, and the comments that remain."""
    if not candidates:
        return {}, []
    subjects = CommentSubjects(source, definition)
    texts: dict[Where, dict[str, None]] = {}
    remaining = []
    for comment in candidates:
        subject = subjects.subject_of(comment.start, comment.end)
        if subject is None or _NOT_UTF_8 in comment.text:
            remaining.append(comment)
        else:
            texts.setdefault(subject, {})[comment.text] = None
    return {subject: "\n".join(distinct) for subject, distinct in texts.items()}, remaining


def _uncarried_comments(source: str, carried: Sequence[range]) -> Iterator[_Comment]:
    spans = sorted(carried, key=lambda span: span.start, reverse=True)
    for start, end in comment_spans(source):
        while spans and spans[-1].stop <= start:
            spans.pop()
        is_carried = bool(spans) and start in spans[-1]
        if not is_carried and not marked_spec(source[start:end]):
            yield _Comment(start, end, without_signs(source[start:end]))


def comment_spans(source: str) -> list[tuple[int, int]]:
    """Consecutive lines that hold only a `//` comment count as one comment."""
    spans: list[tuple[int, int]] = []
    last_is_own_line = False
    for match in comments(source):
        line_start = source.rfind("\n", 0, match.start()) + 1
        is_own_line = match[0].startswith("//") and not source[line_start : match.start()].strip()
        if is_own_line and last_is_own_line and spans[-1][1] + 1 == line_start:
            spans[-1] = (spans[-1][0], match.end())
        else:
            spans.append(match.span())
        last_is_own_line = is_own_line
    return spans


def without_signs(comment: str) -> str:
    if comment.startswith("//"):
        inside = re.sub(r"(?m)^[ \t\xa0]*//+!?", "", comment)
    else:
        inside = re.sub(r"(?m)^[ \t\xa0]*\*+", "", re.sub(r"\A/\*+!?|\*+/\Z", "", comment))
    return textwrap.dedent(plain_spaces(inside)).lstrip()


def _lines_of(source: str, found: list[_Comment]) -> Iterator[range]:
    line, offset = 1, 0
    for comment in found:
        line += source.count("\n", offset, comment.start)
        offset = comment.start
        yield range(line, line + source.count("\n", comment.start, comment.end) + 1)


def _dead_code_not_carried(source: str, definition: Definition, blocks: list[_Comment]) -> Finding:
    spans = list(_lines_of(source, blocks))
    ranges = [f"{span[0]}-{span[-1]}" if len(span) > 1 else str(span[0]) for span in spans]
    total = sum(map(len, spans))
    message = f"{count(total, 'line')} of commented-out code not copied to the spec, on {plural('line', total)} "
    hint = "if you still need this code, save it before 'opgen render' replaces the def"
    place = Location.at_offset(definition.path, source, blocks[0].start)
    return Finding("not-carried-over", place, message + listing(ranges, len(ranges)), hint)


def _not_carried(source: str, definition: Definition, lost: list[_Comment]) -> Finding:
    lines = dict.fromkeys(str(span[0]) for span in _lines_of(source, lost))
    message = f"{count(len(lost), 'comment')} not copied to the spec, on {plural('line', len(lines))} "
    hint = "copy the comments that you still need into the spec, as a 'doc' or a comment"
    place = Location.at_offset(definition.path, source, lost[0].start)
    return Finding("not-carried-over", place, message + listing(lines, len(lines)), hint)


def code_start(comment: str) -> int | None:
    """The offset of the first line of code, if the comment's text is mostly code or has many lines of it."""
    lines = list(re.finditer(r"\S.*", without_comments(comment)))
    code = [line for line in lines if _is_code(line[0])]
    if code and len(code) >= min(len(lines) / 2, _MANY_LINES):
        return code[0].start()
    return None


def _is_code(line: str) -> bool:
    code = re.sub(STRING, '""', line).rstrip()
    return code.isascii() and bool(_CODE_LINE.fullmatch(code[:_LONGEST_LINE]))
