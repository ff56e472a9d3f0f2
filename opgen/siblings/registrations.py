"""List everything that a C++ file registers with CANN, for any op.

This is a search of the text, so it also works on files that are outside the subset of C++ that opgen evaluates.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from opgen.base.findings import Location
from opgen.cpp.lexer import STRING, blank, blanked, matching_lines, without_comments
from opgen.model.vocabulary import AICORE_CALLBACKS, OP_CALLBACKS

DEF = "OP_ADD"
PROTOTYPE = "REG_OP"
DATA_DEPENDENCY = "InputsDataDependency"

_MACRO = re.compile(r"\b(OP_ADD|(?:[A-Z0-9]+_)*(?:IMPL_OP|REG|REGISTER)(?:_[A-Z0-9]+)*)\s*\(\s*([\w:]*)")
_IN_MACRO = re.compile("OP_ADD|IMPL_OP|REG")
_STRING = re.compile(STRING)
_DEFINE = re.compile(r"^[ \t]*#[ \t]*define[ \t]+(\w+)(?:\(([^()]*)\))?((?:\\\n|.)*)", re.MULTILINE)
_CONDITIONAL = re.compile(r"^[ \t]*#[ \t]*(if|el|endif)\w*(.*)", re.MULTILINE)
_CHAIN_TOKEN = re.compile(r"\.\s*(\w+)|[(){};]")
_CLASS = re.compile(r"\b(?:class|struct)\s+(\w+)[^{};()]*\bOpDef\b")
_SETTER_NAMES = tuple((OP_CALLBACKS | AICORE_CALLBACKS).values())
_SETTER = re.compile(rf"\b({'|'.join(_SETTER_NAMES)})\s*\(")
_SYNONYMS = {
    "InferOutDataTypeSameWithFirstInput": "InferDataType",
    "INFER_FUNC_REG": "InferShape",  # the older interface has its own registry, but it states the same inference
    "COMMON_INFER_FUNC_REG": "InferShape",
    "REGISTER_OP_AICORE_CONFIG": DEF,  # a generated def has the config in its class
}


class Registered(NamedTuple):
    """Two ways to register the same thing are equal."""

    op: str
    what: str  # a macro or a function in CANN's words, such as REG_OP, InferShapeRange or PrivateAttr("padding")

    def __str__(self) -> str:
        return f"{self.what} of {self.op}" if self.op else self.what


class Site(NamedTuple):
    registered: Registered
    offset: int
    macro: str = ""  # as it is written; empty for a setter in a def's class

    def locate(self, path: Path, source: str) -> Location:
        return Location.at_offset(path, source, self.offset)


@lru_cache(maxsize=4)  # many specs may have their regions in one file
def registration_sites(source: str) -> tuple[Site, ...]:
    """The registrations outside comments, strings and `#if 0`, in order. The text may have any line ends."""
    if "\r" in source:  # no offset changes
        source = source.replace("\\\r\n", " \\\n").replace("\r\n", " \n").replace("\r", "\n")
    text = _without_disabled(without_comments(source))
    code = _without_strings(text)
    code = blanked(code, matching_lines(_DEFINE, "define", code))
    sites = [*_macro_sites(code, text), *_own_macro_sites(code, text)]
    sites += _setter_sites(code, {site.registered.op: site.offset for site in sites if site.macro == DEF})
    return tuple(sorted(sites, key=lambda site: site.offset))


def registered_in(source: str) -> set[Registered]:
    return {site.registered for site in registration_sites(source)}


def _without_strings(text: str) -> str:
    return blanked(text, _STRING.finditer(text))


def _without_disabled(text: str) -> str:
    start = depth = 0
    for directive in matching_lines(_CONDITIONAL, "#", text):
        word = directive[1]
        if depth == 0:
            if word == "if" and directive[2].strip() == "0":
                start, depth = directive.start(), 1
        elif word == "if":
            depth += 1
        elif depth == 1:
            text = text[:start] + blank(text[start : directive.start()]) + text[directive.start() :]
            depth = 0
        elif word == "endif":
            depth -= 1
    return text


def _macro_sites(code: str, text: str) -> Iterator[Site]:
    """`code` is `text` without its strings."""
    for call in _macro_calls(code):
        macro, op = call.groups()
        if macro == "OP_END_FACTORY_REG":  # the end of a REG_OP
            continue
        if "IMPL_OP" not in macro:
            yield Site(Registered(op, _SYNONYMS.get(macro, macro)), call.start(), macro)
            continue
        prefix = "device " if macro.startswith("DEVICE_") else ""
        for method, offset, arguments in _methods(code, call.end()):
            for what in _method_registers(method, text[arguments], code):
                yield Site(Registered(op, prefix + what), offset, macro)


def _macro_calls(code: str) -> Iterator[re.Match[str]]:
    """The matches of `_MACRO`. Trying it only where one of its words is found is several times quicker."""
    position = 0
    while word := _IN_MACRO.search(code, position):
        start = word.start()
        while start > position and (code[start - 1].isalnum() or code[start - 1] == "_"):
            start -= 1
        if call := _MACRO.match(code, start):
            yield call
        position = (call or word).end()


def _methods(code: str, start: int) -> Iterator[tuple[str, int, slice]]:
    """The name, offset and arguments of each call in a chain. `start` is inside the brackets of its first call."""
    depth = 1
    method = None
    for token in _CHAIN_TOKEN.finditer(code, start):
        if token[0] in "({":
            depth += 1
        elif token[0] in ")}":
            depth -= 1
            if depth == 0 and method:
                yield method[1], method.start(1), slice(method.end(), token.start())
                method = None
        elif depth <= 0:
            if token[0] == ";":
                return
            method = token


def _method_registers(method: str, arguments: str, code: str) -> Iterator[str]:
    if method == "PrivateAttr":
        yield f"{method}({arguments.partition('(')[2].partition(',')[0].strip()})"
        return
    yield _SYNONYMS.get(method, method)
    if method == DATA_DEPENDENCY:
        for word in re.findall(r"\w+", arguments):
            constant = re.search(rf"\b{word}\s*=\s*(\d+)[uUlL]*\s*[;,}}]", code)
            if constant or word.isdecimal():
                yield f"{method}({constant[1] if constant else word})"


def _own_macro_sites(code: str, text: str) -> Iterator[Site]:
    """What the calls of the file's own macros register."""
    for define in matching_lines(_DEFINE, "define", text):
        name, parameters, body = define.groups("")
        if not _MACRO.search(body):
            continue
        for call in re.finditer(rf"\b{name}\b(?:\s*\(([^()]*))?", code):
            expanded = body.replace("\\\n", " ")
            for parameter, argument in zip(re.findall(r"\w+", parameters), (call[1] or "").split(","), strict=False):
                expanded = argument.strip().join(re.split(rf"\b{parameter}\b", expanded))
            expanded = re.sub(r"\s*##\s*", "", expanded)
            for site in _macro_sites(_without_strings(expanded), expanded):
                yield site._replace(offset=call.start())


def _setter_sites(code: str, added: dict[str, int]) -> Iterator[Site]:
    """A callback belongs to the op whose class it is in. In a helper or a base class, it belongs to the next op."""
    if "Set" not in code or not any(name in code for name in _SETTER_NAMES):  # much quicker than the patterns
        return
    classes = [(match.start(), match[1]) for match in _CLASS.finditer(code)]
    for setter in _SETTER.finditer(code):
        op = next((name for start, name in reversed(classes) if start < setter.start()), "")
        if added and op not in added:
            op = next((name for name, offset in added.items() if offset > setter.start()), next(reversed(added)))
        if op:
            yield Site(Registered(op, setter[1].removeprefix("Set")), setter.start())
