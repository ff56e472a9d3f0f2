"""tree-sitter's C++ trees, and the parts of them that take more than one step to reach."""

from collections.abc import Iterator
from typing import NamedTuple

import tree_sitter_cpp
from tree_sitter import Language, Node, Parser

from opgen.cpp.errors import UnsupportedError

NAMES = frozenset({"identifier", "field_identifier", "type_identifier", "qualified_identifier", "namespace_identifier"})
CLASSES = ("class_specifier", "struct_specifier")
_CONTAINERS = (
    "translation_unit", "declaration_list", "namespace_definition", "linkage_specification", "template_declaration",
)  # fmt: skip
_PARSER = Parser(Language(tree_sitter_cpp.language()))


def parse(code: str) -> Node:
    return _PARSER.parse(code.encode()).root_node


def text(node: Node) -> str:
    return (node.text or b"").decode()


def part(node: Node, field: str) -> Node:
    """A part that the construct must have."""
    found = node.child_by_field_name(field)
    if found is None:
        raise unsupported(node)
    return found


def parts(node: Node | None) -> list[Node]:
    return node.named_children if node else []


def unsupported(node: Node) -> UnsupportedError:
    return UnsupportedError(f"opgen cannot evaluate this {node.type.replace('_', ' ')}", node)


def first_error(node: Node) -> Node:
    while not (node.is_error or node.is_missing):
        inner = next((child for child in node.children if child.has_error or child.is_missing), None)
        if inner is None:
            break
        node = inner
    return node


def specifiers(node: Node) -> set[str]:
    """Keywords such as `static` and `const` in a declaration."""
    kinds = ("storage_class_specifier", "type_qualifier", "virtual")
    return {text(child) for child in node.children if child.type in kinds}


def segments(node: Node) -> Iterator[Node | None]:
    """The parts of `a::b<c>::d`. A leading `::` gives None first."""
    while node.type == "qualified_identifier":
        yield node.child_by_field_name("scope")
        node = part(node, "name")
    yield node


def last_segment(node: Node) -> Node:
    """The `d` of `a::b<c>::d`."""
    while node.type == "qualified_identifier":
        node = part(node, "name")
    return node


def child_of_type(node: Node | None, type_: str) -> Node | None:
    return next((child for child in parts(node) if child.type == type_), None)


class Declarator(NamedTuple):
    name: Node | None = None
    reference: bool = False
    rvalue_reference: bool = False  # it is written with &&
    pointer: bool = False
    extents: tuple[Node | None, ...] = ()
    function: Node | None = None  # the function declarator
    value: Node | None = None


def declarator(node: Node | None) -> Declarator:
    found = Declarator()
    while node is not None:
        kind = node.type.removeprefix("abstract_").removesuffix("_declarator")
        if kind == "init":
            found = found._replace(value=node.child_by_field_name("value"))
        elif kind == "reference":
            found = found._replace(reference=True, rvalue_reference=node.children[0].type == "&&")
        elif kind == "pointer":
            found = found._replace(pointer=True)
        elif kind == "array":
            found = found._replace(extents=(*found.extents, node.child_by_field_name("size")))
        elif kind == "function":
            found = found._replace(function=node)
        elif kind != "parenthesized":
            return found._replace(name=node)
        if kind in ("reference", "parenthesized"):
            node = next(reversed(node.named_children), None)
        else:
            node = node.child_by_field_name("declarator")
    return found


def declarator_of(node: Node) -> Declarator:
    """The declarator of a parameter, a function or a written type."""
    return declarator(node.child_by_field_name("declarator"))


def declared_names(node: Node) -> list[str]:
    """The names that a declaration introduces, as they are written: `a`, `A::f` or `f<int>`."""
    names = [declarator(child).name for child in node.children_by_field_name("declarator")]
    names.append(node.child_by_field_name("name"))
    return [text(name) for name in names if name]


def top_level(node: Node) -> Iterator[Node]:
    """The declarations in all namespaces, in order. Code that could not be parsed is one `ERROR` node."""
    if node.type not in _CONTAINERS:
        yield node
        return
    heading = (node.child_by_field_name("name"), node.child_by_field_name("parameters"))
    for child in node.named_children:
        if child not in heading:
            yield from top_level(child)


def as_arguments(parameters: Node) -> list[Node]:
    """The arguments in `vector<T> v(n, x)`, which parses as a prototype until the names are known."""
    row, column = parameters.start_point
    # Parse them again as a call, padded so that every node keeps its byte offset, row and column.
    prefix = "auto _ = f".ljust(parameters.start_byte - row - column) + "\n" * row
    tree = parse(prefix.ljust(parameters.start_byte) + text(parameters) + ";")
    if tree.has_error:
        raise unsupported(parameters)
    return parts(part(part(part(tree.children[0], "declarator"), "value"), "arguments"))
