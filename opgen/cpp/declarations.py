"""What one top-level declaration declares, and whether it matters to a program that never names it."""

from collections.abc import Iterator, Sequence
from enum import Enum, auto
from typing import NamedTuple

from tree_sitter import Node

from opgen.cpp import syntax
from opgen.cpp.lexer import IDENTIFIER
from opgen.cpp.syntax import parts, text

_TYPES = (
    *syntax.CLASSES, "union_specifier", "enum_specifier", "alias_declaration", "type_definition",
    "namespace_alias_definition", "static_assert_declaration",
)  # fmt: skip
_OPERATORS = ("==", "!=", "<=", ">=", "+=", "-=", "*=", "/=", "|=", "&&", "||", "->", "++", "--", "<<", "[[", "]]")
_PLAIN_TYPES = ("std::", "ge::", "vector", "string", "DataType", "Format", "auto")


class Effect(Enum):
    NONE = auto()  # it matters only to code that names it
    INITIALISER = auto()  # a variable that is private to the file, and may run code when it is initialised
    OUTSIDE = auto()  # other files can link to it, or opgen cannot determine what it is


class Declaration(NamedTuple):
    names: frozenset[str]
    effect: Effect
    has_state: bool = False  # it is a variable that can change, or a function with one
    owner: str = ""  # the X of `void X::f() {}`
    is_constant: bool = False  # it is a variable that cannot change


def describe(words: Sequence[str], *, is_private: bool) -> Declaration:
    """`is_private` is for a declaration in an unnamed namespace."""
    words = [word for word in words if not word.startswith("#")]
    head = _without_body(words)
    code = " ".join(head).encode("ascii", "replace").decode()
    node = next(iter(parts(syntax.parse(_with_operators_joined(code)))), None)
    if node and node.type == "template_declaration":
        node = parts(node)[-1]
        is_private = True  # each file that uses a template can have a copy
    if node is None or node.type not in (*_TYPES, "function_definition", "declaration"):
        return _unknown(words)
    names = frozenset(_declared(node))
    if node.type in _TYPES:
        return Declaration(names, Effect.NONE)
    if node.child_by_field_name("type") is None and "::" not in head and head[0].isupper() and "_" in head[0]:
        return _unknown(words)  # a macro with a body

    specifiers = syntax.specifiers(node)
    declarators = [syntax.declarator(child) for child in node.children_by_field_name("declarator")]
    owner = _owner(declarators[0].name) if declarators else ""
    is_private = is_private or bool(specifiers & {"static", "inline", "constexpr"})
    if node.type == "function_definition":
        body = words[len(head) - 1 :]
        pairs = zip(body, body[1:], strict=False)  # noqa: RUF007
        has_state = any(word == "static" and after not in ("const", "constexpr") for word, after in pairs)
        return Declaration(names, Effect.NONE if is_private else Effect.OUTSIDE, has_state, owner)
    if all(each.function and not each.value for each in declarators):
        return Declaration(names, Effect.NONE, owner=owner)  # a prototype
    if "extern" in specifiers:
        is_defined = any(each.value for each in declarators)
        return Declaration(names, Effect.OUTSIDE if is_defined else Effect.NONE, "const" not in specifiers, owner)

    is_constant = bool(specifiers & {"const", "constexpr"})
    if is_constant and any(each.pointer for each in declarators) and "constexpr" not in specifiers:
        is_constant = "* const" in code
    if not is_private and not is_constant:
        effect = Effect.OUTSIDE
    elif "constexpr" in specifiers or _is_plain_data(node, declarators):
        effect = Effect.NONE
    else:
        effect = Effect.INITIALISER
    has_state = not specifiers & {"const", "constexpr"}
    return Declaration(names, effect, has_state, owner, is_constant=not has_state)


def _with_operators_joined(code: str) -> str:
    """The words of an item have one character for each operator, so `==` arrives as `= =`."""
    for operator in _OPERATORS:
        code = code.replace(" ".join(operator), operator)
    return code.replace(". . .", "...").replace("operator > >", "operator>>")


def _without_body(words: Sequence[str]) -> Sequence[str]:
    """A function's body says nothing about its name, and often cannot be parsed."""
    end = len(words) - 1
    if words[end] != "}":
        return words
    depth = 0
    for index in range(end, -1, -1):
        if words[index] == "}":
            depth += 1
        elif words[index] == "{":
            depth -= 1
        if depth == 0:
            return [*words[: index + 1], "}"]
    return words


def _unknown(words: Sequence[str]) -> Declaration:
    """A call of a macro may declare any of the names that it is given."""
    head = words[: words.index(")")] if ")" in words else words
    return Declaration(frozenset(word for word in head[1:] if IDENTIFIER.fullmatch(word)), Effect.OUTSIDE)


def _owner(name: Node | None) -> str:
    scopes = [text(segment) for segment in syntax.segments(name) if segment] if name else []
    return scopes[-2].strip() if len(scopes) > 1 else ""


def _declared(node: Node) -> Iterator[str]:
    names = [node.child_by_field_name("name")]
    names += [syntax.declarator(child).name for child in node.children_by_field_name("declarator")]
    for name in filter(None, names):
        words = IDENTIFIER.findall(text(name).partition("<")[0])
        # The definition of a member is needed wherever its class is.
        yield from words[-2:]
    type_ = node.child_by_field_name("type")
    if type_ and type_.child_by_field_name("body"):
        yield from _declared(type_)
    if node.type == "enum_specifier":
        for enumerator in parts(node.child_by_field_name("body")):
            yield from _declared(enumerator)


def _is_plain_data(node: Node, declarators: Sequence[syntax.Declarator]) -> bool:
    """Whether the variables have a built-in or standard type, and their initialisers call nothing but `size`."""
    type_ = node.child_by_field_name("type")
    if type_ is None:
        return False
    is_built_in = type_.type in ("primitive_type", "sized_type_specifier")
    if not is_built_in and not text(type_).replace(" ", "").startswith(_PLAIN_TYPES):
        return False
    values = [text(each.value).removeprefix("(").replace(" ", "") for each in declarators if each.value]
    return not any("(" in value.replace(".size()", "") for value in values)
