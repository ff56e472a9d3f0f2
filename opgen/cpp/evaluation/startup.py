"""What runs before an op's constructor: the initialisers that read or change other variables.

Most initialisers in a file that also holds tiling code have nothing to do with the op, and many cannot be evaluated.
Such an initialiser is an error only if the op uses a variable that it may have changed.
"""

import re
from collections.abc import Iterable, Iterator

from tree_sitter import Node

from opgen.cpp import syntax
from opgen.cpp.errors import LimitError, UnknownNameError, UnsupportedError
from opgen.cpp.evaluation.interpreter import Global, Interpreter
from opgen.cpp.lexer import IDENTIFIER
from opgen.cpp.preprocessing.left_out import LeftOut
from opgen.cpp.syntax import parts, text

_SIDE_EFFECT = re.compile(r"\(|\+\+|--|=.*=", re.DOTALL)
_STATIC_VARIABLE = re.compile(
    r"(?:static(?<!\wstatic)|thread_local(?<!\wthread_local))\s+(?!constexpr\b|const\b[^*=;({]*[=;({])"
)
_MAY_POINT = re.compile(r"[&*(]")
_MACRO_NAME = re.compile(r"[A-Z][A-Z0-9_]{2,}")
# CANN's macros that only record the functions and classes that they are given.
_CALLBACK_REGISTRATION = re.compile(r"IMPL_OP(_INFERSHAPE|_OPTILING)?|REGISTER_(OPS_)?TILING_TEMPLATE")
_DECLARATIONS = ("declaration", "field_declaration", "function_definition", "expression_statement", "ERROR")
_TYPES = (*syntax.CLASSES, "enum_specifier", "alias_declaration", "type_definition")


class Startup:
    def __init__(self, interpreter: Interpreter, tree: Node, ignored: Iterable[str]) -> None:
        self.interpreter = interpreter
        self.tree = tree
        self.globals = [item for item in interpreter.globals if item.name not in ignored]
        self.mentions: dict[str, set[str]] = {}  # the identifiers in the definition of each name
        self.state: dict[str, list[Node]] = {}  # variables that can change, and functions with such a static variable
        self.classes: set[str] = set()
        self.function_rows: set[int] = set()
        self.constructor_functions: list[Node] = []
        for item in self.globals:
            if not item.is_const:
                self.state.setdefault(item.name, []).append(item.lazy.node)
        if self.state or _STATIC_VARIABLE.search(text(tree)):  # most defs have only constants
            for node in _definitions(tree):
                self._add_definition(node)

    def _add_definition(self, node: Node) -> None:
        names = _defined_names(node)
        identifiers = IDENTIFIER.findall(text(node))
        for name in names:
            self.mentions.setdefault(name, set()).update(identifiers)
        if node.type in syntax.CLASSES:
            self.classes.update(names)
            functions = parts(node.child_by_field_name("body"))
        else:
            functions = [node]
        for function in functions:
            body = function.child_by_field_name("body") if function.type == "function_definition" else None
            if body and _STATIC_VARIABLE.search(text(body)):
                for name in _defined_names(function):
                    self.state.setdefault(name, []).append(function)
        if node.type in ("function_definition", *syntax.CLASSES):
            self.function_rows.update(range(node.start_point.row, node.end_point.row))
        attribute = syntax.child_of_type(node, "attribute_specifier")
        if attribute and "constructor" in text(attribute):
            self.constructor_functions.append(node)

    def run(self, left_out: Iterable[LeftOut]) -> None:
        """`left_out` is the code that a build flag may turn on."""
        if not self.state:
            return
        if macro := _first_unknown_macro(self.tree):  # its body can name any variable, whatever its arguments are
            message = f"opgen does not know the macro '{text(macro)}', which may change a variable that the op uses"
            self._spoil(set(self.state), UnknownNameError(message, macro))
        for function in self.constructor_functions:
            error = UnsupportedError("opgen cannot evaluate a function that runs before main", function)
            self._spoil(self._reach(text(function)), error)
        for block in left_out:
            nodes = _definitions(syntax.parse(block.code))
            is_in_function = block.row in self.function_rows
            if not is_in_function and any(node.type == "declaration" and _may_run_code(node) for node in nodes):
                self._add_rows(self._reach(block.code), {range(block.row, block.row + 1)})
        for item in self.globals:
            if item.is_variable:
                self._initialise(item)

    def _initialise(self, item: Global) -> None:
        declaration = text(item.lazy.node)
        reached = self._reach(declaration)
        if not (reached - {item.name}) & self.state.keys():
            return  # it can wait until it is used
        has_effects = bool(_SIDE_EFFECT.search(declaration) or reached & self.classes)
        try:
            self.interpreter.force(item.lazy)
        except LimitError:
            raise
        except UnsupportedError as error:
            if has_effects:
                self._spoil(reached, error)
        if has_effects:
            self._add_rows(reached, item.lazy.rows)
        self.interpreter.rows.clear()

    def _reach(self, code: str) -> set[str]:
        """The identifiers in the code, and in everything that it may use."""
        reached: set[str] = set()
        pending = IDENTIFIER.findall(code)
        while pending:
            name = pending.pop()
            if name not in reached:
                reached.add(name)
                pending += self.mentions.get(name, ())
        return reached

    def _add_rows(self, reached: set[str], rows: set[range]) -> None:
        for name in reached & self.state.keys():
            for node in self.state[name]:
                self.interpreter.changed_by.setdefault(node, set()).update(rows)

    def _spoil(self, reached: set[str], error: UnsupportedError) -> None:
        """Refuse any later use of the variables that the failed code may have changed, and of pointers to them."""
        spoiled = self.interpreter.spoiled
        names = {name for name in reached & self.state.keys() if self.state[name][0] not in spoiled}
        for name in names:
            spoiled |= dict.fromkeys(self.state[name], error)
        for item in self.globals if names else ():
            declaration = text(item.lazy.node)
            if item.lazy.value is not None and _MAY_POINT.search(declaration) and names & self._reach(declaration):
                spoiled.setdefault(item.lazy.node, error)


def _definitions(node: Node) -> Iterator[Node]:
    """Everything that is declared outside functions and classes."""
    for child in syntax.top_level(node):
        if child.is_error:
            for piece in parts(child):
                yield from _definitions(piece)
            continue
        yield child
        written = child.child_by_field_name("type")
        if written and written.type in syntax.CLASSES:
            yield written


def _defined_names(node: Node) -> list[str]:
    """The names that a definition belongs to. For `A::f` they are both, since using an `A` may call `f`."""
    return [word for name in syntax.declared_names(node) for word in IDENTIFIER.findall(name)]


def _may_run_code(declaration: Node) -> bool:
    if syntax.child_of_type(declaration, "primitive_type") is None:
        return True
    has_value = syntax.child_of_type(declaration, "init_declarator") is not None
    return has_value and _SIDE_EFFECT.search(text(declaration)) is not None


def _first_unknown_macro(tree: Node) -> Node | None:
    """A macro that is used outside any function, and whose definition the preprocessor did not see."""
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
