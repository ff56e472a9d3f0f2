"""What a def's file holds besides the op: its licence, its brief, and code that must go on being compiled."""

import re
import textwrap
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import groupby

from opgen.cpp.lexer import IDENTIFIER, comments, without_comments
from opgen.cpp.outline import Item, outline
from opgen.definition import Definition, Where
from opgen.findings import Finding, Location, OpgenError
from opgen.mark import marked_spec
from opgen.words import count, listing, plain_spaces

_LICENCE = re.compile(r"copyright|licen[sc]e|版权", re.IGNORECASE)
_DOXYGEN = re.compile(r"^\s*[\\@]file\b.*|[\\@]brief\b:?(?P<brief>(?:.|\n(?!\s*[\\@]|\s*$))*)", re.MULTILINE)
_SAYS_NOTHING = re.compile(r"(end\s*(of)?\s*)?namespace\b[\s\w:]{0,40}|clang-format o(n|ff)|\W*", re.IGNORECASE)
_OWN_INCLUDES = ('"register/op_def_registry.h"', "<register/op_def_registry.h>")


def carry(source: str, definitions: Sequence[Definition]) -> list[Definition]:
    """The file's definitions with its other contents on board. Code that no callback needs goes with the first."""
    lines = source.split("\n")
    anchors = [
        row for definition in definitions for where in ((), ("registration",)) for row in _row(definition, where)
    ]
    items = outline(source, min(anchors, default=-1))
    classes = {definition.op.type for definition in definitions}
    classes |= {name for item in items if _holds(item, anchors) for name in item.declares}
    own = [item for item in items if _holds(item, anchors) or item.declares & classes]
    others = [item for item in items if item not in own]
    evaluated = _needed(own, others)
    strays = [item for item in others if item.acts and item not in evaluated]
    carried, rows = [], set[int]()
    for number, definition in enumerate(definitions):
        roots = _callbacks(definition, own, others) + ([] if number else strays)
        kept = [item for item in _needed(roots, others) if item in others]
        if kept or definition.style.callbacks:
            kept += [item for item in others if item.kind in ("using_declaration", "preproc_include")]
            _check_separable(definition, lines, kept, own)
        kept = sorted(set(kept), key=items.index)
        rows.update(row for item in kept for row in _with_comments_above(item, lines))
        carried.append(_with_code(definition, lines, kept, min(anchors, default=len(lines))))
    header, brief, lost = _prose(source, rows)
    first, *rest = (replace(each, extras=replace(each.extras, header=header, brief=brief)) for each in carried)
    return [replace(first, findings=(*first.findings, *_not_carried(first, lines, lost))), *rest]


def _row(definition: Definition, where: Where) -> list[int]:
    place = definition.locate(where)
    return [place.line - 1] if place.path == definition.path else []


def _holds(item: Item, rows: Iterable[int]) -> bool:
    return any(row in item.rows for row in rows)


def _needed(roots: list[Item], items: list[Item]) -> list[Item]:
    """The roots, and all that they mention by way of one another."""
    needed = dict.fromkeys(roots)
    names = {name for item in roots for name in item.mentions}
    while more := [item for item in items if item not in needed and item.declares & names]:
        needed |= dict.fromkeys(more)
        names |= {name for item in more for name in item.mentions}
    return list(needed)


def _callbacks(definition: Definition, own: list[Item], others: list[Item]) -> list[Item]:
    names = set()
    for kind, function in definition.style.callbacks.items():
        words = IDENTIFIER.findall(function)
        if not words or any(item.declares.intersection(words) for item in own):
            message = f"the {kind} callback is a lambda, a template or a member of the op, and a spec cannot name it"
            hint = "make it a plain function outside the class"
            raise OpgenError(Finding("unsupported-cpp", definition.locate(("callbacks", kind)), message, hint))
        names.update(words)
    return [item for item in others if item.declares & names]


def _check_separable(definition: Definition, lines: list[str], kept: list[Item], own: list[Item]) -> None:
    """Code is carried over by whole lines, and exactly as it is."""
    for item in (*kept, *own):
        shared = [row for row in item.rows if item in kept and any(row in other.rows for other in own)]
        damaged = [row for row in item.rows if item in kept and "\ufffd" in lines[row]]
        for row in [*shared, *damaged, *item.rows[: item.kind == "ERROR"]]:
            place = Location(definition.path, row + 1, 1, lines[row])
            if row in damaged:
                raise OpgenError(Finding("unreadable-file", place, "this is not UTF-8", "save the file as UTF-8"))
            message = "opgen cannot tell the op from the code that has to be carried over with it"
            hint = "give the class lines of its own, or move the other code to another file"
            raise OpgenError(Finding("unsupported-cpp", place, message, hint))


def _with_comments_above(item: Item, lines: list[str]) -> range:
    above = "\n".join(lines[: item.rows.start])
    code = without_comments(above).rstrip()
    start = code.count("\n") + 1 if code else item.rows.start  # what precedes all code is the file's own heading
    return range(min(start, item.rows.start), item.rows.stop)


def _with_code(definition: Definition, lines: list[str], kept: list[Item], anchor: int) -> Definition:
    def block(items: Iterable[Item]) -> str:
        blocks = []
        for namespaces, run in groupby(items, key=lambda item: item.namespaces):
            rows = sorted({row for item in run for row in _with_comments_above(item, lines)})
            opening = [f"namespace {name} {{".replace("  ", " ") for name in namespaces]
            closing = [f"}} // namespace {name}".rstrip() for name in reversed(namespaces)]
            blocks.append("\n".join([*opening, "\n".join(lines[row].rstrip() for row in rows).strip("\n"), *closing]))
        return "\n\n".join(blocks).strip()

    # Only the includes that come before everything else can move to the top.
    leading = next((n for n, item in enumerate(kept) if item.kind != "preproc_include" or item.namespaces), len(kept))
    found = (re.search(r'<.+?>|".+?"', lines[item.rows.start]) for item in kept[:leading])
    style = replace(
        definition.style,
        includes=tuple(match[0] for match in found if match and match[0] not in _OWN_INCLUDES),
        preamble=block(item for item in kept[leading:] if item.rows.start < anchor),
        epilogue=block(item for item in kept[leading:] if item.rows.start >= anchor),
    )
    return replace(definition, style=style)


def _prose(source: str, carried_rows: set[int]) -> tuple[str | None, str, list[int]]:
    """The licence notice, the brief, and the rows of the comments that go nowhere."""
    code = without_comments(source)
    first_code = len(code) - len(code.lstrip())
    notices: list[str] = []
    brief, lost = "", []
    for start, raw in _comment_blocks(source):
        row, prose = source.count("\n", 0, start), _bare(raw)
        if row in carried_rows or marked_spec(raw) or _SAYS_NOTHING.fullmatch(prose):
            continue
        rest = plain_spaces(_DOXYGEN.sub("", prose))
        if "\ufffd" in prose:
            lost.append(row)
            continue
        if start < first_code or not brief:
            briefs = (match["brief"] for match in _DOXYGEN.finditer(prose) if match["brief"])
            brief = brief or " ".join(next(briefs, "").split())
        else:
            rest = prose
        if _LICENCE.search(rest) and (start < first_code or not notices):
            notices.append(rest)
        elif not _SAYS_NOTHING.fullmatch(rest):
            lost.append(row)
    return "\n\n".join(notices) or None, brief, lost


def _comment_blocks(source: str) -> list[tuple[int, str]]:
    """Each comment and where it starts. Lines of `//` that follow one another are one."""
    blocks: list[tuple[int, int]] = []
    for match in comments(source):
        start, end = blocks[-1] if blocks else (0, 0)
        if (
            blocks
            and source[start : start + 2] == match[0][:2] == "//"
            and source[end : match.start()].strip(" \t") == "\n"
        ):
            blocks[-1] = (start, match.end())
        else:
            blocks.append(match.span())
    return [(start, source[start:end]) for start, end in blocks]


def _bare(comment: str) -> str:
    """A comment's text without its marks."""
    if comment.startswith("//"):
        return plain_spaces(textwrap.dedent(re.sub(r"(?m)^[ \t]*//+!?", "", comment)))
    inside = re.sub(r"\A/\*+!?|\*+/\Z", "", comment)
    return plain_spaces(textwrap.dedent(re.sub(r"(?m)^[ \t]*\*+", "", inside).replace("\xa0", " "))).lstrip()


def _not_carried(definition: Definition, lines: list[str], rows: list[int]) -> list[Finding]:
    if not rows:
        return []
    line = lines[rows[0]]
    column = next((match.start() for match in comments(line)), 0)
    numbers = listing((str(row + 1) for row in dict.fromkeys(rows)), most=len(rows))
    message = f"{count(len(rows), 'comment')} not carried over, on line{'s' * (len(rows) > 1)} {numbers}"
    hint = "copy what still matters into the spec, as a 'doc' or a comment"
    return [Finding("not-carried-over", Location(definition.path, rows[0] + 1, column + 1, line), message, hint)]
