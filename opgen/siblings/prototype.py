"""Read a hand-kept graph prototype: the chain of macros from `REG_OP` to `OP_END_FACTORY_REG`."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from opgen.base.findings import Location
from opgen.cpp.cann.attributes import ATTR_TYPES, attr_value
from opgen.cpp.cann.stand_in import WORDS
from opgen.cpp.errors import UnsupportedError
from opgen.cpp.evaluation.conversion import Converter
from opgen.cpp.evaluation.interpreter import constant
from opgen.cpp.evaluation.library import ge_scope
from opgen.cpp.lexer import IDENTIFIER, STRING, blank, without_comments
from opgen.cpp.preprocessing.preprocess import PROTOTYPE
from opgen.model.op import Value
from opgen.model.terms import AttrType
from opgen.model.vocabulary import DTYPE_GROUPS

_CALL = re.compile(r"\.\s*(?P<macro>[A-Z_]+)\s*\(\s*(?P<name>\w+)\s*,")
_BRACKET = re.compile(rf"{STRING}|[()]")
_DIRECTIVE = re.compile(r"^[ \t]*#.*|\\$", re.MULTILINE)
_ATTR_TYPES = ATTR_TYPES | {"Type": AttrType.INT, "ListType": AttrType.LIST_INT}  # a def stores a dtype as its number
_NOT_DTYPES = ("ge", "TensorType", "ListTensorType")


class Declared(NamedTuple):
    """A tensor or an attribute. A field is None if the prototype omits it, or opgen cannot read it."""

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


class _Call(NamedTuple):
    """One macro in the chain, such as `.INPUT(x, TensorType({DT_FLOAT}))`."""

    macro: str
    name: str  # the first argument
    name_offset: int
    rest: str  # the text of the other arguments


def read_prototype(source: str, path: Path, op: str) -> Prototype | None:
    code = _DIRECTIVE.sub(lambda match: blank(match[0]), without_comments(source))
    block = next((found for found in PROTOTYPE.finditer(code) if IDENTIFIER.findall(found[0])[1] == op), None)
    if block is None:
        return None
    prototype = Prototype(Location.at_offset(path, source, block.start()))
    calls = list(_calls(code, *block.span()))
    symbols = {call.name: call.rest for call in calls if call.macro == "DATATYPE"}
    for call in calls:
        prefix, _, noun = call.macro.rpartition("_")
        location = Location.at_offset(path, source, call.name_offset)
        if noun in ("INPUT", "OUTPUT"):
            tensor = Declared(call.name, prefix.lower() or "required", location, _dtypes(call.rest, symbols))
            prototype.parts[f"{noun.lower()}s"].append(tensor)
        elif noun == "ATTR":
            written, _, default = (piece.strip() for piece in call.rest.partition(","))
            type_ = _ATTR_TYPES.get(written, written)
            kind = "required" if prefix else "optional"
            prototype.parts["attrs"].append(Declared(call.name, kind, location, None, type_, _default(type_, default)))
    return prototype


def _calls(code: str, start: int, end: int) -> Iterator[_Call]:
    while match := _CALL.search(code, start, end):
        start = _closing_parenthesis(code, match.end(), end)
        yield _Call(match["macro"], match["name"], match.start("name"), code[match.end() : start])


def _closing_parenthesis(code: str, start: int, end: int) -> int:
    """The offset at which the parenthesis that is open at `start` closes, or `end`."""
    depth = 1
    for bracket in _BRACKET.finditer(code, start, end):
        if bracket[0] == "(":
            depth += 1
        elif bracket[0] == ")":
            depth -= 1
        if depth == 0:
            return bracket.start()
    return end


def _dtypes(written: str, symbols: Mapping[str, str]) -> frozenset[str] | None:
    """The dtypes of a tensor, which are listed in place or named by a `DATATYPE` symbol."""
    symbol = written.strip().strip('"')
    dtypes: set[str] = set()
    for word in IDENTIFIER.findall(symbols.get(symbol, written)):
        if word in DTYPE_GROUPS:
            dtypes.update(DTYPE_GROUPS[word])
        elif word in WORDS:
            dtypes.add(WORDS[word])
        elif word not in _NOT_DTYPES:
            return None
    return frozenset(dtypes) or None


def _default(type_: str, written: str) -> Value | None:
    if not written or type_ not in ATTR_TYPES.values():
        return None
    try:
        return attr_value(AttrType(type_), constant(written, ge_scope()), Converter())
    except (UnsupportedError, RecursionError):
        return None
