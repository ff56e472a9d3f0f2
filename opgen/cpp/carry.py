"""Carry over what a def's file holds besides the op: its notes, and the code that must go on being compiled."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from opgen.base.findings import Finding, Location, OpgenError
from opgen.cpp.lexer import IDENTIFIER, without_comments
from opgen.cpp.notes import with_notes
from opgen.cpp.outline import Item, outline
from opgen.model.definition import Definition

_OWN_INCLUDE = "register/op_def_registry.h"
_CONTEXT = ("using_declaration", "preproc_include")  # code can depend on these without naming them


def carry(source: str, definitions: Sequence[Definition]) -> list[Definition]:
    """The file's definitions with its other contents on board. Code that no callback needs goes with the first."""
    anchors = {definition.op.type: list(_own_lines(source, definition)) for definition in definitions}
    anchor = min((line.start for lines in anchors.values() for line in lines), default=len(source))
    items = outline(source, anchor)
    own = _own_items(items, anchors)
    others = [item for item in items if item not in own]
    evaluated = _needed(own, others)
    strays = [item for item in others if item.acts and item not in evaluated]
    carried, spans = [], []
    for number, definition in enumerate(definitions):
        needed = _needed(_callbacks(definition, own, others) + ([] if number else strays), others)
        has_code = bool(needed or definition.style.callbacks)
        kept = [item for item in others if item in needed or (has_code and item.kind in _CONTEXT)]
        _check_intact(source, definition, kept, own if has_code else [])
        spans += [item.span for item in kept]
        carried.append(_with_code(source, definition, kept, anchor))
    return with_notes(source, carried, spans)


def _own_lines(source: str, definition: Definition) -> Iterator[range]:
    """The lines of an op's class and of its OP_ADD, where they are in this file."""
    lines = source.split("\n")
    for place in map(definition.locate, ((), ("registration",))):
        if place.path == definition.path:
            start = sum(len(line) + 1 for line in lines[: place.line - 1])
            yield range(start, start + len(place.source))


def _own_items(items: list[Item], anchors: dict[str, list[range]]) -> list[Item]:
    """What the generated def replaces: the classes, their members that stand outside them, and the registrations."""
    own = []
    for op, lines in anchors.items():
        for line in lines:
            there = [item for item in items if item.span.start < line.stop and line.start < item.span.stop]
            own += [item for item in there if op in item.mentions] or there
    classes = {*anchors, *(name for item in own for name in item.declares)}
    return [item for item in items if item in own or item.declares & classes]


def _needed(roots: list[Item], items: list[Item]) -> set[Item]:
    """The roots, and all that they mention by way of one another."""
    needed, more = set[Item](), roots
    while more:
        needed.update(more)
        names = {name for item in more for name in item.mentions}
        more = [item for item in items if item not in needed and item.declares & names]
    return needed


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


def _check_intact(source: str, definition: Definition, kept: list[Item], own: list[Item]) -> None:
    for item in (*kept, *own):
        if item.kind == "ERROR":
            message = "opgen cannot tell the op from the code that has to be carried over with it"
            place = Location.at_offset(definition.path, source, item.span.start)
            raise OpgenError(Finding("unsupported-cpp", place, message, "move that code to another file"))
        if item in kept and (offset := source.find("\ufffd", item.span.start, item.span.stop)) >= 0:
            place = Location.at_offset(definition.path, source, offset)
            raise OpgenError(Finding("unreadable-file", place, "this is not UTF-8", "save the file as UTF-8"))


def _with_code(source: str, definition: Definition, kept: list[Item], anchor: int) -> Definition:
    def text(item: Item) -> str:
        """An item with its indentation, and with the empty line above it if it has one."""
        before = source[: item.span.start]
        gap = before[len(before.rstrip()) :]
        indent = gap.rpartition("\n")[2] if "\n" in gap else ""
        return "\n" * (gap.count("\n") > 1) + indent + source[item.span.start : item.span.stop]

    def block(items: Iterable[Item]) -> str:
        blocks = []
        for namespaces, run in groupby(items, key=lambda item: item.namespaces):
            opening = [f"namespace {name} {{" if name else "namespace {" for name in namespaces]
            closing = [f"}} // namespace {name}" for name in reversed(namespaces)]
            blocks.append("\n".join([*opening, "\n".join(map(text, run)).strip("\n"), *closing]))
        return re.sub(r"(?m)[ \t]+$", "", "\n\n".join(blocks).replace("\xa0", " ")).strip()

    # Only the includes that come before everything else can move to the top.
    leading = next((n for n, item in enumerate(kept) if item.kind != "preproc_include" or item.namespaces), len(kept))
    found = (re.search(r'<.+?>|".+?"', without_comments(text(item))) for item in kept[:leading])
    rest = [item for item in kept[leading:] if item.kind != "preproc_include" or _OWN_INCLUDE not in text(item)]
    style = replace(
        definition.style,
        includes=tuple(match[0] for match in found if match and match[0][1:-1] != _OWN_INCLUDE),
        preamble=block(item for item in rest if item.span.start < anchor),
        epilogue=block(item for item in rest if item.span.start >= anchor),
    )
    return replace(definition, style=style)
