"""The message of an assert, from the call that logs the error. A rule's message is plain text, without values."""

import re
from collections.abc import Callable

from tree_sitter import Node

from opgen.cpp import lexer, syntax

_SPECIFIER = re.compile(r"%[-+#0-9.]*(?:hh?|ll?|z|j)?[diuxfgesc]")
_VALUE = "\0"
_CLAUSE_END = re.compile(r"(?<=[,;.!:])\s+|\s+(?=but\b)|(?<=,)(?=[a-z]{3})")
_REPORTS_VALUE = re.compile(rf"^(but|got|get|actual|current|now)\b|(\b(is|are|got|get|was)|[=:]|^)\s*[\[(]?{_VALUE}")
_LABELLED_VALUE = re.compile(rf"(?<=\w)\s*(\[{_VALUE}\]|\({_VALUE}\))|(?:(?<=shape)|(?<=rank)|(?<=size)) {_VALUE}")
_SUBJECTS = {"SHAPEDIM": "rank", "SHAPESIZE": "number of elements", "LISTSIZE": "length"}


def error_message(macro: str, arguments: list[Node], constant: Callable[[Node], str | None]) -> str:
    """Empty if the text makes no sense without its values. `constant` gives the text of a constant argument."""
    if "_FOR_INVALID_" in macro and len(arguments) > 2:
        expected = constant(arguments[-1]) or ""
        name, kind = constant(arguments[1]), macro.rpartition("_")[2]
        if macro.endswith("_WITH_REASON"):
            lacks_subject = name and expected.startswith(("must ", "should "))
            return (f"{name} {expected}" if lacks_subject else expected).strip(" .!")
        subject = name if " " in (name or "") else f"the {_SUBJECTS.get(kind, kind.lower())} of {name}"
        return f"{subject} must be {expected}" if name and expected else ""
    if len(arguments) < 2:
        return ""
    values = map(constant, arguments[2:])
    text = _SPECIFIER.sub(lambda _: next(values, None) or _VALUE, constant(arguments[1]) or "").replace("%%", "%")
    text = re.sub(r"^\[\w+\]", "", text)  # a tag for the log
    clauses = []
    for clause in _CLAUSE_END.split(text.strip()):
        if _VALUE in clause and _REPORTS_VALUE.search(clause):
            break
        clauses.append(_LABELLED_VALUE.sub("", clause))
    message = re.sub(r"\W+(but|got|but got|actual)\W*$", "", " ".join(clauses))
    return "" if _VALUE in message else " ".join(message.split()).rstrip(" ,;:.!")


def literal_text(node: Node) -> str | None:
    """The text of a string literal, or of several in a row."""
    pieces = syntax.parts(node) if node.type == "concatenated_string" else [node]
    if any(piece.type != "string_literal" for piece in pieces):
        return None
    try:
        return "".join(lexer.unquoted(syntax.text(piece)) for piece in pieces)
    except ValueError:
        return None
