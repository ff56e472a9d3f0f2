"""Read a hand-written graph prototype: the chain of macros from `REG_OP` to `OP_END_FACTORY_REG`."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from opgen.base.findings import Location
from opgen.cpp.cann.attributes import ATTR_TYPES, attr_value
from opgen.cpp.errors import UnsupportedError
from opgen.cpp.evaluation.expressions import constant
from opgen.cpp.evaluation.interpreter import Interpreter
from opgen.cpp.evaluation.library import ge_scope
from opgen.cpp.lexer import IDENTIFIER, STRING, blanked, matching_lines, without_comments
from opgen.cpp.preprocessing.preprocess import PROTOTYPE
from opgen.model.definition import Where
from opgen.model.op import Value
from opgen.model.prototype import GROUP_NAMES, ProtoAttr, ProtoTensor, Prototype, TensorType
from opgen.model.terms import AttrType, ParamType, Side
from opgen.model.vocabulary import BUILT_IN, Vocabulary

_CALL = re.compile(r"\.\s*(?P<macro>[A-Z_]+)\s*\(\s*(?P<name>\w+)\s*,")
_BRACKET = re.compile(rf"{STRING}|[()]")
_DIRECTIVE = re.compile(r"[ \t]*#.*")
_LINE_SPLICE = re.compile(r"\\$", re.MULTILINE)
_ENDS_OF_CHAIN = re.compile(r"REG_OP\(\w+\)\.OP_END_FACTORY_REG\(\w+\)")
_ATTR_TYPES = ATTR_TYPES | {"Type": AttrType.DTYPE, "ListType": AttrType.LIST_INT}
_NOT_DTYPES = ("ge", "TensorType", "ListTensorType")
_INEXACT = re.compile(r"\bList(Tensor)?Type\b")  # these are read as the nearest thing that the model has
_TENSOR_MACROS = {
    "INPUT": (Side.INPUTS, ParamType.REQUIRED),
    "OPTIONAL_INPUT": (Side.INPUTS, ParamType.OPTIONAL),
    "DYNAMIC_INPUT": (Side.INPUTS, ParamType.DYNAMIC),
    "OUTPUT": (Side.OUTPUTS, ParamType.REQUIRED),
    "DYNAMIC_OUTPUT": (Side.OUTPUTS, ParamType.DYNAMIC),
}


@dataclass(frozen=True)
class PrototypeFile:
    prototype: Prototype
    path: Path
    source: str
    chain: range  # the offsets from `REG_OP` to the end of `OP_END_FACTORY_REG`
    offsets: dict[Where, int]  # of the name of each tensor and attribute
    unread: list[str]  # the parts of the chain that `prototype` does not hold exactly
    unknown_dtypes: dict[str, int]  # the words that make tensor types unreadable, each with its macro's offset

    def locate(self, where: Where = ()) -> Location:
        return Location.at_offset(self.path, self.source, self.offsets.get(where, self.chain.start))


class _Call(NamedTuple):
    """One macro in the chain, such as `.INPUT(x, TensorType({DT_FLOAT}))`."""

    macro: str
    name: str  # the first argument
    name_offset: int
    rest: str  # the text of the other arguments
    span: range


def find_prototype(
    paths: Iterable[Path], op: str, read: Callable[[Path], str | None], vocabulary: Vocabulary = BUILT_IN
) -> PrototypeFile | None:
    """The op's prototype in the first of the files that has one."""
    for path in paths:
        if found := read_prototype(read(path) or "", path, op, vocabulary):
            return found
    return None


def read_prototype(source: str, path: Path, op: str, vocabulary: Vocabulary = BUILT_IN) -> PrototypeFile | None:
    code = without_comments(source)
    code = blanked(code, matching_lines(_DIRECTIVE, "#", code))
    code = blanked(code, _LINE_SPLICE.finditer(code))
    block = next((found for found in PROTOTYPE.finditer(code) if _op_of(found[0]) == op), None)
    if block is None:
        return None
    chain = range(*block.span())
    calls = list(_calls(code, *block.span()))
    symbols = {call.name: call.rest for call in calls if call.macro == "DATATYPE"}
    tensors: dict[Side, list[ProtoTensor]] = {Side.INPUTS: [], Side.OUTPUTS: []}
    attrs = []
    offsets: dict[Where, int] = {}
    unread = []
    used_symbols = {_symbol(call.rest) for call in calls if call.macro in _TENSOR_MACROS}
    for call in calls:
        if call.macro in _TENSOR_MACROS:
            side, param_type = _TENSOR_MACROS[call.macro]
            tie = _symbol(call.rest)
            type_ = _tensor_type(symbols.get(tie, "") if tie else call.rest, vocabulary)
            tensors[side].append(ProtoTensor(call.name, param_type, type_, tie))
            offsets[side, call.name] = call.name_offset
            is_read = type_ is not None
        elif call.macro in ("ATTR", "REQUIRED_ATTR"):
            attr = _attr(call, vocabulary)
            attrs.append(attr)
            offsets["attrs", call.name] = call.name_offset
            is_read = attr.type is not None and attr.optional == (attr.default is not None)
        else:
            is_read = call.macro == "DATATYPE" and call.name in used_symbols
        if not is_read or _INEXACT.search(call.rest):
            unread.append(_described(call, vocabulary))
    if not _ENDS_OF_CHAIN.fullmatch(_between_calls(code, chain, calls)):
        unread.append("the code between the macros")
    prototype = Prototype(op, tuple(tensors[Side.INPUTS]), tuple(tensors[Side.OUTPUTS]), tuple(attrs))
    return PrototypeFile(prototype, path, source, chain, offsets, unread, _unknown_dtypes(calls, vocabulary))


def _op_of(chain: str) -> str:
    _, op = islice(IDENTIFIER.finditer(chain), 2)
    return op[0]


def _described(call: _Call, vocabulary: Vocabulary) -> str:
    for word in IDENTIFIER.findall(call.rest):
        if word.startswith("DT_") and word not in vocabulary.words_by_enumerator:
            return f"{word} for {call.name}, which is not one of CANN's dtypes"
    return f"{call.macro}({call.name}, {' '.join(call.rest.split())})"


def _calls(code: str, start: int, end: int) -> Iterator[_Call]:
    while match := _CALL.search(code, start, end):
        start = _closing_parenthesis(code, match.end(), end)
        rest = code[match.end() : start].strip()
        yield _Call(match["macro"], match["name"], match.start("name"), rest, range(match.start(), start + 1))


def _between_calls(code: str, chain: range, calls: list[_Call]) -> str:
    """The chain without its calls and without blanks."""
    starts = [chain.start, *(call.span.stop for call in calls)]
    ends = [*(call.span.start for call in calls), chain.stop]
    return re.sub(r"\s", "", "".join(code[start:end] for start, end in zip(starts, ends, strict=True)))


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


def _symbol(written: str) -> str | None:
    match = re.fullmatch(r'"(\w+)"', written)
    return match[1] if match else None


def _tensor_type(written: str, vocabulary: Vocabulary) -> TensorType | None:
    """CANN keeps a tensor's type as text and does not compile it, so only its words count."""
    words = _type_words(written)
    if not words or not all(_is_known(word, vocabulary) for word in words):
        return None
    return TensorType(tuple(vocabulary.words_by_enumerator.get(word, word) for word in words))


def _unknown_dtypes(calls: list[_Call], vocabulary: Vocabulary) -> dict[str, int]:
    unknown: dict[str, int] = {}
    for call in calls:
        if call.macro in (*_TENSOR_MACROS, "DATATYPE") and not _symbol(call.rest):
            for word in _type_words(call.rest):
                if not _is_known(word, vocabulary):
                    unknown.setdefault(word, call.name_offset)
    return unknown


def _type_words(written: str) -> list[str]:
    return [word for word in IDENTIFIER.findall(written) if word not in _NOT_DTYPES]


def _is_known(word: str, vocabulary: Vocabulary) -> bool:
    return word in GROUP_NAMES or (word.startswith("DT_") and word in vocabulary.words_by_enumerator)


def _attr(call: _Call, vocabulary: Vocabulary) -> ProtoAttr:
    written, _, default = (piece.strip() for piece in call.rest.partition(","))
    type_ = _ATTR_TYPES.get(written)
    value = _default(type_, default, vocabulary)
    return ProtoAttr(call.name, type_, optional=call.macro == "ATTR", default=value, vocabulary=vocabulary)


@lru_cache(maxsize=1024)  # the same few defaults are in most prototypes, and each needs the C++ parser
def _default(type_: AttrType | None, written: str, vocabulary: Vocabulary) -> Value | None:
    if not written or type_ is None:
        return None
    try:
        return attr_value(type_.registered, constant(written, ge_scope(vocabulary)), Interpreter())
    except (UnsupportedError, RecursionError):
        return None
