"""What a prototype's file holds around the chain of macros: comments, guards and other code."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from opgen.base.mark import MARK_START
from opgen.cpp.lexer import blank, blank_comments, without_comments
from opgen.cpp.notes import LICENCE, comment_spans, without_markers, without_signs
from opgen.siblings.prototype import PrototypeFile

_FILE_COMMAND = re.compile(r"[\\@]file\b[ \t]*\S*")
_NOT_PROSE = re.compile(rf"// (?:{MARK_START}|clang-format o).*")
_SAYS_NOTHING = re.compile(r"(?i:(end\s*(of)?\s*)?namespace(\s+ge)?|ge|clang-format o(n|ff))|\W*")
_DIRECTIVE = re.compile(r"^[ \t]*#[ \t]*(.*)", re.MULTILINE)
_GUARD = re.compile(r"^[ \t]*#[ \t]*ifndef[ \t]+(\w+)\s+#[ \t]*define[ \t]+\1[ \t]*$", re.MULTILINE)
# graph/operator_reg.h includes the other two.
_USUAL_DIRECTIVE = re.compile(r'endif|pragma once|include\s*(["<]graph/(operator_reg|operator|types)\.h[">]|<limits>)')


class PrototypeComments(NamedTuple):
    header: str  # the licence
    doc: str  # the comments between `namespace ge {` and `REG_OP`
    notes: str  # all the others


def read_comments(file: PrototypeFile) -> PrototypeComments:
    code = without_comments(file.source)
    doc_start = max(code.rfind(mark, 0, file.chain.start) for mark in "{})")
    header, doc, notes = [], [], []
    for start, text in _comment_blocks(file.source):
        line = code[code.rfind("\n", 0, start) + 1 : start]
        if _SAYS_NOTHING.fullmatch(text) or ("endif" in line and re.fullmatch(r"[A-Z\d_]+|\w+_\w+(\.h)?", text)):
            continue
        if start < doc_start and LICENCE.search(text):
            header.append(text)
        elif _FILE_COMMAND.search(text):
            about = re.sub(r"[\\@]brief\b", "", _FILE_COMMAND.sub("", text, count=1), count=1).strip()
            notes.append(about.removeprefix(f"The graph prototype of {file.prototype.op}.").strip())
        elif doc_start < start < file.chain.start:
            doc.append(text)
        elif start in file.chain:
            notes.append(_with_subject(text, start, file, follows_code=bool(line.strip())))
        else:
            notes.append(text)
    notes = [note for note in notes if not _SAYS_NOTHING.fullmatch(note)]
    return PrototypeComments("\n\n".join(header), "\n\n".join(doc), "\n".join(notes))


def other_code(file: PrototypeFile) -> str | None:
    """The first thing in the file that a generated prototype would not have."""
    code = without_comments(file.source)
    if directive := _DIRECTIVE.search(code, file.chain.start, file.chain.stop):
        return directive[0].strip()
    code = f"{code[: file.chain.start]}@{code[file.chain.stop :]}"

    def without_usual_guard(guard: re.Match[str]) -> str:
        is_include_guard = not code[: guard.start()].strip() and not guard[1].startswith("OPS_PROTO_DEF_")
        is_usual = is_include_guard or guard[1] == f"OPS_PROTO_DEF_{file.prototype.op.upper()}"
        return blank(guard[0]) if is_usual else guard[0]

    code = _GUARD.sub(without_usual_guard, code)
    for directive in _DIRECTIVE.finditer(code):
        if not _USUAL_DIRECTIVE.fullmatch(directive[1].strip()):
            return directive[0].strip()
    code = " ".join(_DIRECTIVE.sub("", code).split())
    if re.fullmatch(r"namespace ge ?\{ ?@[ ;]*\}[ ;]*", code):
        return None
    return re.sub(r"namespace ge ?\{|@", "", code).strip(" ;}")[:40] or "REG_OP outside namespace ge"


def _with_subject(text: str, start: int, file: PrototypeFile, *, follows_code: bool) -> str:
    """A comment inside the chain, after the name of the tensor or attribute that it is about."""
    before = [where[1] for where, offset in file.offsets.items() if offset < start]
    after = [where[1] for where, offset in file.offsets.items() if offset > start]
    names = before[-1:] if follows_code else after[:1]
    return ": ".join([*names, text])


def _comment_blocks(source: str) -> Iterator[tuple[int, str]]:
    """The offset and the text of each comment."""
    source = blank_comments(without_markers(source), _NOT_PROSE)
    for start, end in comment_spans(source):
        yield start, re.sub(r"(?m)^ (?=\S)", "", without_signs(source[start:end])).strip()
