"""The comment `// opgen: allow RULE`, which silences a warning for one op of a hand-written def."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from opgen.base.findings import Finding, Location
from opgen.base.selection import Fault, rule_fault
from opgen.cpp.lexer import comments
from opgen.model.definition import Definition

# The ids end where a reason starts, with a colon, a bracket or a separate dash.
_ALLOW = re.compile(r"(?://|/\*)[/*!\s]*opgen:\s*allow\b:?(?P<rules>(?:(?!\s-+\s)[^:(*\n])*)")
_WORD = re.compile(r"[^\s,]+")


class ReadOp(NamedTuple):
    definition: Definition
    extents: list[range]  # the lines of its class and of its OP_ADD, where they are in the def's own file


class _Request(NamedTuple):
    rule: str
    location: Location


def with_allowed_rules(text: str, path: Path, ops: Sequence[ReadOp]) -> list[Definition]:
    """The definitions, each with the rules that its comments allow, and with findings about wrong ids."""
    definitions = [op.definition for op in ops]
    if "opgen:" not in text:
        return definitions
    for request in _requests(text, path):
        for index in _subjects(request.location.line, ops):
            definitions[index] = _allowing(definitions[index], request)
    return definitions


def _requests(text: str, path: Path) -> Iterator[_Request]:
    lines = text.split("\n")
    row, offset = 0, 0
    for comment in comments(text):
        match = _ALLOW.match(text, comment.start(), comment.end())
        if match is None:
            continue
        start, end = match.span("rules")
        row += text.count("\n", offset, start)
        offset = start
        line_start = text.rfind("\n", 0, start) + 1
        words = {word[0]: word.start() for word in _WORD.finditer(text, start, end)} or {"": start}
        for rule, position in words.items():
            yield _Request(rule, Location(path, row + 1, position - line_start + 1, lines[row]))


def _subjects(line: int, ops: Sequence[ReadOp]) -> list[int]:
    """The ops whose class or OP_ADD contains the line, or else the next ones, or else the last ones.

    One macro can define several ops.
    """
    ends = [extent.stop for op in ops for extent in op.extents]
    if not ends:
        return list(range(len(ops)))
    nearest = min((end for end in ends if end > line), default=max(ends))
    return [index for index, op in enumerate(ops) if any(extent.stop == nearest for extent in op.extents)]


def _allowing(definition: Definition, request: _Request) -> Definition:
    fault = (
        rule_fault(request.rule)
        if request.rule
        else Fault("this comment does not name a rule", "write '// opgen: allow RULE'")
    )
    if fault:
        finding = Finding("invalid-allow", request.location, fault.message, fault.hint)
        return replace(definition, findings=(*definition.findings, finding))
    return replace(definition, allow=definition.allow | {request.rule})
