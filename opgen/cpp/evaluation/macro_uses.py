"""Find a macro that is used outside any function, and whose definition the preprocessor did not see."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from opgen.cpp import syntax
from opgen.cpp.syntax import parts, text

_MACRO_NAME = re.compile(r"[A-Z][A-Z0-9_]{2,}")
# CANN's macros that only record the functions and classes that they are given.
_CALLBACK_REGISTRATION = re.compile(r"IMPL_OP(_INFERSHAPE|_OPTILING)?|REGISTER_(OPS_)?TILING_TEMPLATE")
_DECLARATIONS = ("declaration", "field_declaration", "function_definition", "expression_statement", "ERROR")
_TYPES = (*syntax.CLASSES, "enum_specifier", "alias_declaration", "type_definition")


def first_unknown_macro(tree: Node) -> Node | None:
    nodes = list(_outside_functions(tree))
    defined = {name for node in nodes if _defines_type_or_function(node) for name in syntax.declared_names(node)}
    for name in filter(None, map(_possible_macro, nodes)):
        if text(name) not in defined and not _CALLBACK_REGISTRATION.fullmatch(text(name)):
            return name
    return None


def _outside_functions(node: Node) -> Iterator[Node]:
    yield node
    for child in parts(node):
        if child.type not in ("compound_statement", "field_initializer_list"):
            yield from _outside_functions(child)


def _defines_type_or_function(node: Node) -> bool:
    if node.type == "function_definition":
        return node.child_by_field_name("type") is not None  # without a type, it is a macro with a body
    return node.type in _TYPES


def _possible_macro(node: Node) -> Node | None:
    if node.type in _DECLARATIONS:
        return _leading_macro(node)
    if node.type in ("call_expression", "function_declarator") and _MACRO_NAME.fullmatch(text(node.children[0])):
        return node.children[0]
    return None


def _leading_macro(declaration: Node) -> Node | None:
    """The name that a declaration starts with, if it is in capitals or is not followed by a declarator."""
    first = declaration
    while first.children:
        first = first.children[0]
    if first.type not in syntax.NAMES:
        return None
    rest = text(declaration).removeprefix(text(first)).lstrip()
    if rest.startswith(("::", "<")):
        return None
    is_broken = any(child.is_error or child.is_missing for child in declaration.children)
    return first if is_broken or rest[:1] in ("", "(", ";") or _MACRO_NAME.fullmatch(text(first)) else None
