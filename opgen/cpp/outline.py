"""A def's file before preprocessing, split into its top-level items."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from tree_sitter import Node

from opgen.cpp import syntax
from opgen.cpp.lexer import IDENTIFIER, blank, comments, without_comments
from opgen.cpp.preprocessing.preprocess import PROTOTYPE
from opgen.cpp.syntax import parts, text

_CONDITIONALS = ("preproc_if", "preproc_ifdef", "preproc_else", "preproc_elif")
_ONLY_DECLARE_NAMES = (
    *syntax.CLASSES, "enum_specifier", "alias_declaration", "type_definition", "namespace_alias_definition",
    "template_declaration", "static_assert_declaration", "preproc_def", "preproc_function_def", "preproc_call",
    "preproc_include", "using_declaration",
)  # fmt: skip


@dataclass(frozen=True)
class Item:
    kind: str
    span: range  # of characters
    namespaces: tuple[str, ...] = ()  # those around it, with "" for an unnamed one
    declares: frozenset[str] = frozenset()
    mentions: frozenset[str] = frozenset()
    acts: bool = True  # it matters even where nothing in the file mentions it


def outline(source: str, anchor: int) -> list[Item]:
    """The items in order. An `#if` around the offset `anchor`, such as an include guard, is ignored."""
    code = without_comments(source).encode("ascii", "replace").decode()  # so that a byte is a character
    prototypes = [Item("prototype", range(*match.span()), ("ge",)) for match in PROTOTYPE.finditer(code)]
    tree = syntax.parse(PROTOTYPE.sub(lambda match: blank(match[0]), code))
    items = sorted([*_items(tree, (), anchor), *prototypes], key=lambda item: item.span.start)
    return _with_comments(items, source, code)


def _items(parent: Node, namespaces: tuple[str, ...], anchor: int) -> Iterator[Item]:
    condition = parent.child_by_field_name("name") or parent.child_by_field_name("condition")
    for node in parts(parent):
        span = range(node.start_byte, node.start_byte + len(text(node).rstrip()))
        if node == condition or text(node) == ";":
            continue
        if node.type == "namespace_definition":
            name = node.child_by_field_name("name")
            yield from _items(syntax.part(node, "body"), (*namespaces, text(name) if name else ""), anchor)
        elif node.type in _CONDITIONALS and anchor in span:
            yield from _items(node, namespaces, anchor)
        else:
            mentions = frozenset(IDENTIFIER.findall(text(node)))
            acts = _acts(node, is_private="" in namespaces)
            yield Item(node.type, span, namespaces, frozenset(_declared(node)), mentions, acts)


def _with_comments(items: list[Item], source: str, code: str) -> list[Item]:
    """Widen each item over its semicolon, the comment that ends its line, and those on lines of their own above it."""
    heading = len(code) - len(code.lstrip())  # what precedes all code belongs to the file
    ends = {match.start(): match.end() for match in comments(source)}
    starts = {}  # of each comment on its own line, by the offset of what follows it
    for start, end in ends.items():
        code_before = code[code.rfind("\n", 0, start) + 1 : start]
        if start > heading and not code_before.strip():
            starts[len(source) - len(source[end:].lstrip())] = start
    widened = []
    for item in items:
        start, end = item.span.start, item.span.stop
        if code.startswith(";", end):
            end += 1
        while start in starts:
            start = starts[start]
        rest = source[end:].partition("\n")[0]
        next_on_line = end + len(rest) - len(rest.lstrip())
        widened.append(replace(item, span=range(start, ends.get(next_on_line, end))))
    return widened


def _declared(node: Node) -> Iterator[str]:
    if node.type in (*_CONDITIONALS, "template_declaration", "enumerator_list", "declaration_list"):
        for child in parts(node):
            yield from _declared(child)
        return
    names = [node.child_by_field_name("name")]
    names += [syntax.declarator(child).name for child in node.children_by_field_name("declarator")]
    yield from (word for name in names if name for word in IDENTIFIER.findall(text(name)))
    for inner in filter(None, map(node.child_by_field_name, ("type", "body"))):
        if inner.child_by_field_name("body") or inner.type in ("enumerator_list", "declaration_list"):
            yield from _declared(inner)


def _acts(node: Node, *, is_private: bool) -> bool:
    specifiers = syntax.specifiers(node)
    if node.type in _CONDITIONALS:
        body = parts(node) if node.type == "preproc_else" else parts(node)[1:]  # without the condition
        return any(_acts(child, is_private=is_private) for child in body)
    if node.type == "function_definition":  # another file may call it
        return not (is_private or specifiers & {"static", "inline", "constexpr"})
    if node.type == "declaration":  # a registration is a variable whose initialiser makes a call
        declarators = map(syntax.declarator, node.children_by_field_name("declarator"))
        calls = any(d.function is not None or (d.value is not None and "(" in text(d.value)) for d in declarators)
        is_container = text(node.child_by_field_name("type") or node).startswith(("std::", "vector"))
        return calls and not is_container and "constexpr" not in specifiers
    return node.type not in _ONLY_DECLARE_NAMES
