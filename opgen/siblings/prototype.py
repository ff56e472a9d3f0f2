"""Read a hand-kept graph prototype: the chain of macros from `REG_OP` to `OP_END_FACTORY_REG`."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from opgen.base.findings import Location
from opgen.cpp.cann.parts import ATTR_TYPES, WORDS, attr_value
from opgen.cpp.errors import UnsupportedError
from opgen.cpp.evaluation.interpreter import constant
from opgen.cpp.evaluation.library import global_scope
from opgen.cpp.lexer import IDENTIFIER, STRING, blank, without_comments
from opgen.cpp.preprocessing.preprocess import PROTOTYPE
from opgen.model.op import Value
from opgen.model.vocabulary import ATTR_SETTERS, DTYPE_GROUPS

_CALL = re.compile(r"\.\s*([A-Z_]+)\s*\(\s*(\w+)\s*,")
_BRACKET = re.compile(rf"{STRING}|[()]")
_DIRECTIVE = re.compile(r"^[ \t]*#.*|\\$", re.MULTILINE)
_ATTR_TYPES = ATTR_TYPES | {"Type": "int", "ListType": "list_int"}  # a def holds a dtype as its number
_SYNTAX = ("ge", "TensorType", "ListTensorType")


class Declared(NamedTuple):
    """A tensor or an attribute. None stands for what the prototype leaves open, or says in a way not read here."""

    name: str
    kind: str  # required, optional or dynamic
    location: Location
    dtypes: frozenset[str] | None = None
    type: str | None = None
    default: Value | None = None


@dataclass
class Prototype:
    location: Location
    parts: dict[str, list[Declared]] = field(default_factory=lambda: {"inputs": [], "outputs": [], "attrs": []})


def read_prototype(source: str, path: Path, op: str) -> Prototype | None:
    code = _DIRECTIVE.sub(lambda match: blank(match[0]), without_comments(source))
    block = next((found for found in PROTOTYPE.finditer(code) if IDENTIFIER.findall(found[0])[1] == op), None)
    if block is None:
        return None
    prototype = Prototype(Location.at_offset(path, source, block.start()))
    calls = list(_calls(code, *block.span()))
    symbols = {call[2]: rest for call, rest in calls if call[1] == "DATATYPE"}
    for call, rest in calls:
        prefix, _, noun = call[1].rpartition("_")
        location = Location.at_offset(path, source, call.start(2))
        if noun in ("INPUT", "OUTPUT"):
            tensor = Declared(call[2], prefix.lower() or "required", location, _dtypes(rest, symbols))
            prototype.parts[f"{noun.lower()}s"].append(tensor)
        elif noun == "ATTR":
            written, _, default = (piece.strip() for piece in rest.partition(","))
            type_ = _ATTR_TYPES.get(written, written)
            kind = "required" if prefix else "optional"
            prototype.parts["attrs"].append(Declared(call[2], kind, location, None, type_, _default(type_, default)))
    return prototype


def _calls(code: str, start: int, end: int) -> Iterator[tuple[re.Match[str], str]]:
    """Each macro, with the text of its arguments after the name."""
    while call := _CALL.search(code, start, end):
        depth, start = 1, end
        for bracket in _BRACKET.finditer(code, call.end(), end):
            depth += (bracket[0] == "(") - (bracket[0] == ")")
            if not depth:
                start = bracket.start()
                break
        yield call, code[call.end() : start]


def _dtypes(written: str, symbols: Mapping[str, str]) -> frozenset[str] | None:
    words = [
        word for word in IDENTIFIER.findall(symbols.get(written.strip().strip('"'), written)) if word not in _SYNTAX
    ]
    if not words or not all(word in WORDS or word in DTYPE_GROUPS for word in words):
        return None
    return frozenset(dtype for word in words for dtype in DTYPE_GROUPS.get(word) or [WORDS[word]])


def _default(type_: str, written: str) -> Value | None:
    if not written or type_ not in ATTR_SETTERS:
        return None
    try:
        return attr_value(type_, constant(written, global_scope(()).names["ge"]))
    except (UnsupportedError, RecursionError):
        return None
