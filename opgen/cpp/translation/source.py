"""The functions, constants and registrations of an InferShape file. Its headers are not read."""

import re
from collections import defaultdict

from tree_sitter import Node

from opgen.cpp import lexer, syntax
from opgen.cpp.errors import UnsupportedError

# These take a statement as an argument, which is not C++ until they are expanded.
_CHECK_MACROS = frozenset({"OP_CHECK_IF", "OP_CHECK", "OPS_CHECK", "OPS_ERR_IF", "CHECK", "OP_TILING_CHECK"})
_NO_CODE = ("preproc_include", "using_declaration", "alias_declaration", "type_definition", "preproc_call")


class SourceFile:
    def __init__(self, text: str) -> None:
        self.functions: dict[str, list[Node]] = defaultdict(list)
        self.constants: dict[str, list[tuple[Node, syntax.Declarator]]] = defaultdict(list)
        self.macros: dict[str, Node] = {}
        self.exported: dict[str, Node] = {}  # what other files can link to
        self.unread: list[Node] = []
        self._registrations: list[Node] = []
        for node in syntax.top_level(syntax.parse(_with_checks_expanded(lexer.without_comments(text)))):
            self._add(node)

    def _add(self, node: Node) -> None:
        if node.type == "function_definition" and (name := syntax.declarator_of(node).name):
            self.functions[syntax.text(name)].append(node)
            if not (syntax.specifiers(node) & {"static", "inline", "constexpr"} or _is_hidden(node)):
                self.exported[syntax.text(name)] = node
        elif node.type == "declaration":
            self._add_variables(node)
        elif node.type in ("preproc_def", "preproc_function_def"):
            self.macros[syntax.text(syntax.part(node, "name"))] = node
        elif node.type == "expression_statement":
            for statement in syntax.parts(node):
                (self._registrations if syntax.text(statement).startswith("IMPL_OP") else self.unread).append(statement)
        elif node.type not in (*_NO_CODE, *syntax.CLASSES, "enum_specifier"):
            self.unread.append(node)

    def _add_variables(self, node: Node) -> None:
        specifiers = syntax.specifiers(node)
        for each in map(syntax.declarator, node.children_by_field_name("declarator")):
            if not each.name or each.function:
                continue
            runs_code = each.value and each.value.type == "call_expression" and "constexpr" not in specifiers
            if not specifiers & {"const", "constexpr"} or "extern" in specifiers or runs_code:
                self.unread.append(node)
            elif each.value:
                self.constants[syntax.text(each.name)].append((node, each))

    def infer_shape(self, op: str) -> Node:
        """The argument of the op's `.InferShape(...)`."""
        found: list[Node] = []
        for node in self._registrations:
            if not re.match(rf"IMPL_OP(_INFERSHAPE)?\s*\(\s*{re.escape(op)}\s*\)", syntax.text(node)):
                continue
            call = node
            while (
                call.type == "call_expression" and (method := syntax.part(call, "function")).type == "field_expression"
            ):
                if syntax.text(syntax.part(method, "field")) == "InferShape":
                    found += syntax.parts(syntax.part(call, "arguments"))
                call = syntax.part(method, "argument")
        if len(found) != 1:
            place = next(iter(found or self.unread), None)
            raise UnsupportedError(f"a file that does not plainly register one InferShape for {op}", place)
        return found[0]


def line_of(node: Node | None) -> int:
    return node.start_point[0] + 1 if node else 1


def _is_hidden(node: Node) -> bool:
    """Whether it is a template, or in a namespace without a name."""
    parent = node.parent
    if parent is None:
        return False
    is_anonymous = parent.type == "namespace_definition" and not parent.child_by_field_name("name")
    return is_anonymous or parent.type == "template_declaration" or _is_hidden(parent)


def _with_checks_expanded(code: str) -> str:
    """`OP_CHECK_IF(a, b, c);` as `if (a) {b; c;}`, on the same lines."""
    macros = _CHECK_MACROS - set(re.findall(r"#\s*define\s+(\w+)", code))
    written = []
    depth = 0
    open_checks: list[int] = []  # the depth of each one's arguments
    is_condition = is_at_end = False
    for token in lexer.tokens(code):
        depth += (token in ("(", "{", "[")) - (token in (")", "}", "]"))
        replacement = token
        if token in macros:
            open_checks.append(depth + 1)
            replacement, is_condition = "{if", True
        elif open_checks and token == "," and depth == open_checks[-1]:
            replacement, is_condition = ") {" if is_condition else ";", False
        elif open_checks and token == ")" and depth < open_checks[-1]:
            open_checks.pop()
            replacement, is_at_end = ";}}", True
        elif is_at_end and not lexer.is_blank(token):
            replacement, is_at_end = token.replace(";", ""), False
        written.append(replacement)
    return "".join(written)
