"""The value of a C++ expression, in the terms of the rule language."""

import ast
import re
from collections import ChainMap
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import permutations

from tree_sitter import Node

from opgen.cpp import lexer, syntax
from opgen.cpp.errors import UnsupportedError
from opgen.cpp.syntax import part, parts, text
from opgen.cpp.translation import library, messages, terms
from opgen.cpp.translation.dimensions import Shape
from opgen.cpp.translation.library import Library
from opgen.cpp.translation.paths import Path, Question
from opgen.cpp.translation.source import SourceFile, line_of
from opgen.cpp.translation.terms import FALSE, TRUE, Term
from opgen.cpp.translation.values import (
    NULL,
    Cell,
    Handle,
    Pointer,
    Value,
    as_condition,
    as_integer,
    as_term,
    expect,
    pointee,
)
from opgen.shapes.interface import Type

_COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")
_CASTS = ("static_cast", "reinterpret_cast", "const_cast")
_INTEGER = re.compile(r"(-?(?:0|[1-9]\d*|0[xX][0-9a-fA-F]+))[uUlL]*")
_FLOAT = re.compile(r"(-?\d+\.\d*(?:[eE]-?\d{1,2})?)[fF]?")
_WRITES = re.compile(r"\+\+|--|(?<![=!<>])=(?!=)|\b(Set|Append|Broadcast|InferShape|GetConst|GetValueTo)\w*\s*[(<]")


@contextmanager
def located(node: Node) -> Iterator[None]:
    """Give a refusal the innermost code as its place, and as its reason if it has none."""
    try:
        yield
    except UnsupportedError as error:
        if error.node:
            raise
        code = " ".join(text(node).split())
        raise UnsupportedError(str(error) or f"'{code if len(code) < 60 else code[:56] + ' ...'}'", node) from None


class Evaluator:
    def __init__(
        self, file: SourceFile, known: Library, path: Path, invoke: Callable[[Node, list[Cell]], Value]
    ) -> None:
        self.file = file
        self.library = known
        self.path = path
        self.variables: ChainMap[str, Cell] = ChainMap()
        self.loop = ""  # the `for` clause of the loop whose body is being read
        self._invoke = invoke

    def decide(self, condition: Term, node: Node) -> bool:
        return self.path.decide(Question(condition, self.loop, line_of(node)))

    def holds(self, node: Node) -> bool:
        with located(node):
            return self.decide(as_condition(self.value(node)), node)

    def value(self, node: Node) -> Value:
        with located(node):
            found = self._value(node)
        return self.path.simplified(found) if isinstance(found, Term) else found

    def _value(self, node: Node) -> Value:
        match node.type:
            case "number_literal":
                return _number(text(node))
            case "true" | "false":
                return terms.boolean(node.type == "true")
            case "null":
                return NULL
            case "string_literal" | "concatenated_string":
                literal = messages.literal_text(node)
                return Handle.TEXT if literal is None else terms.string(literal)
            case "identifier" | "qualified_identifier":
                return self.variables[text(node)].value if text(node) in self.variables else self._constant(node)
            case "parenthesized_expression" | "condition_clause" if len(parts(node)) == 1:
                return self.value(parts(node)[0])
            case "initializer_list":
                return tuple(map(self.value, parts(node)))
            case "compound_literal_expression":
                return self.library.function(type_name(part(node, "type")), [self.value(part(node, "value"))])
            case "cast_expression":
                return converted(self.value(part(node, "value")), type_name(part(node, "type")))
            case "pointer_expression" if text(part(node, "operator")) == "&":
                return Pointer(self.cell(part(node, "argument")))
            case "pointer_expression":
                found = self.cell(node).value
                is_list = isinstance(found, Term) and found.type is Type.INTS
                return library.element(Pointer(Cell(found)), terms.integer(0)) if is_list else found
            case "subscript_expression":
                return library.element(self.value(part(node, "argument")), self.index(node))
            case "unary_expression" if text(part(node, "operator")) == "!":
                return terms.negation(as_condition(self.value(part(node, "argument"))))
            case "unary_expression" if text(part(node, "operator")) == "-":
                return terms.arithmetic(terms.integer(0), "-", as_integer(self.value(part(node, "argument"))))
            case "binary_expression":
                return self._binary(part(node, "left"), text(part(node, "operator")), part(node, "right"))
            case "conditional_expression":
                return self.value(part(node, "consequence" if self.holds(part(node, "condition")) else "alternative"))
            case "call_expression":
                return self.call(part(node, "function"), parts(part(node, "arguments")))
        raise UnsupportedError("")

    def index(self, subscript: Node) -> Term:
        return as_integer(self.value(parts(part(subscript, "indices"))[0]))

    def cell(self, node: Node) -> Cell:
        """Where the value is kept. It is a new cell for a value that is kept nowhere."""
        if text(node) in self.variables:
            return self.variables[text(node)]
        if node.type == "parenthesized_expression":
            return self.cell(parts(node)[0])
        if node.type == "pointer_expression" and text(part(node, "operator")) == "*":
            return expect(self.value(part(node, "argument")), Pointer).target
        return Cell(self.value(node))

    def _constant(self, node: Node) -> Value:
        name = text(syntax.last_segment(node))
        if name in self.file.macros and (body := self.file.macros[name].child_by_field_name("value")):
            return _number(text(body).strip(" ()"))
        if len(self.file.constants.get(name, ())) == 1 and not text(node).startswith("ge::"):
            local, self.variables = self.variables, ChainMap()
            try:
                [(declaration, declared)] = self.file.constants[name]
                return stored(declaration, declared, self.value(declared.value or declaration))
            finally:
                self.variables = local
        if name in library.CONSTANTS and name not in self.file.constants:
            return library.CONSTANTS[name]
        raise UnsupportedError(f"the name '{name}'")

    def _binary(self, left_node: Node, sign: str, right_node: Node) -> Value:
        if sign in ("&&", "||"):
            return self._logical(left_node, sign, right_node)
        if sign in ("==", "!=") and text(right_node) == "0" and (strings := self._strcmp(left_node)):
            return terms.compare(strings[0], sign, strings[1])
        left, right = self.value(left_node), self.value(right_node)
        if sign in ("==", "!=") and NULL in (left, right):
            is_null = expect(left if right == NULL else right, Pointer).is_null
            return is_null if sign == "==" else terms.negation(is_null)
        if sign in _COMPARISONS:
            return terms.compare(as_term(left), sign, as_term(right))
        if sign in ("+", "-", "*", "/", "%"):
            return terms.arithmetic(expect(left, Term), sign, expect(right, Term))
        raise UnsupportedError(f"the operator '{sign}'")

    def _strcmp(self, node: Node) -> list[Term]:
        """The two strings, if this is a call of `strcmp`."""
        if node.type != "call_expression" or text(part(node, "function")).removeprefix("std::") != "strcmp":
            return []
        strings = [expect(pointee(self.value(each)), Term) for each in parts(part(node, "arguments"))]
        return strings if len(strings) == 2 else []

    def _logical(self, left_node: Node, sign: str, right_node: Node) -> Term:
        word, deciding = ("and", FALSE) if sign == "&&" else ("or", TRUE)
        left = as_condition(self.value(left_node))
        if left != deciding and self.may_write(right_node):
            left = terms.boolean(self.decide(left, left_node))
        return left if left == deciding else terms.joined(word, left, as_condition(self.value(right_node)))

    def may_write(self, node: Node) -> bool:
        code = re.sub(lexer.STRING, "", text(node))
        return bool(_WRITES.search(code)) or any(name in self.file.functions for name in re.findall(r"\w+", code))

    def call(self, function: Node, arguments: list[Node]) -> Value:
        if function.type == "field_expression":
            receiver = self.cell(part(function, "argument"))
            owner = receiver.value.target if isinstance(receiver.value, Pointer) else receiver
            name, template = _name_and_template(part(function, "field"))
            values = [self.value(each) for each in arguments]
            if name in ("GetDim", "SetDim") and values and isinstance(owner.value, Shape):
                values[0] = self._axis(as_integer(values[0]), owner.value)
            return self.library.method(owner, name, template, values)
        name, template = _name_and_template(function)
        if (name in _CASTS or name in library.INTEGER_TYPES) and len(arguments) == 1:
            return converted(self.value(arguments[0]), template or name)
        if name in library.VALUE_READERS and name not in self.file.functions and arguments:
            return self.library.read_values(
                name, [self.value(each) for each in arguments[:-1]], self.cell(arguments[-1])
            )
        return self.call_named(function, [self.cell(each) for each in arguments])

    def _axis(self, index: Term, shape: Shape) -> Term:
        """`axis + rank(x)` as `axis` where that is negative, because a rule counts such an axis from the end."""
        match index.syntax:
            case ast.BinOp(left, ast.Add(), right) if not shape.promised_rank:
                for axis, rank in permutations(Term(ast.unparse(each), Type.INT) for each in (left, right)):
                    if rank == shape.rank and self.path.simplified(terms.compare(axis, "<", terms.integer(0))) == TRUE:
                        return axis
        return index

    def call_named(self, function: Node, arguments: list[Cell]) -> Value:
        name, _ = _name_and_template(function)
        if name in self.file.macros:
            raise UnsupportedError(f"the macro '{name}'")
        if name not in self.file.functions or re.match(r"(Ops::)?Base::|std::", text(function)):
            return self.library.function(name, [each.value for each in arguments])
        overloads = [each for each in self.file.functions[name] if len(parameters_of(each)) == len(arguments)]
        if len(overloads) != 1:
            raise UnsupportedError(f"a call of '{name}', which has overloads or default arguments")
        return self._invoke(overloads[0], arguments)

    def constant_text(self, node: Node) -> str | None:
        """For a message."""
        if node.type == "call_expression" and text(node).endswith(".c_str()"):
            node = part(part(node, "function"), "argument")
        if node.type not in ("identifier", "number_literal"):
            return messages.literal_text(node)
        try:
            found = self.variables[text(node)].value if text(node) in self.variables else self._value(node)
        except UnsupportedError:
            return None
        literal = found.syntax if isinstance(found, Term) else None
        return str(literal.value) if isinstance(literal, ast.Constant) else None


def parameters_of(function: Node) -> list[Node]:
    declarator = syntax.declarator_of(function).function
    return parts(part(declarator, "parameters")) if declarator else []


def type_name(node: Node) -> str:
    """Without namespaces, `const` and spaces."""
    return re.sub(r"\w*::|\bconst\b|\s", "", text(node))


def stored(declaration: Node, declared: syntax.Declarator, value: Value) -> Value:
    """The value in the declared variable."""
    if declared.pointer and isinstance(value, Term):  # a string literal
        return Pointer(Cell(value))
    return value if declared.pointer or declared.extents else converted(value, type_name(part(declaration, "type")))


def converted(value: Value, type_: str) -> Value:
    if type_ == "bool":
        return as_condition(value)
    if type_ in library.INTEGER_TYPES:
        return as_integer(value)
    if type_ == "string":
        return pointee(value)
    if type_ == "Shape" and isinstance(value, tuple):
        return Shape(tuple(map(as_integer, value)))
    if isinstance(value, Term) and value.type is Type.INT and type_ not in ("auto", "graphStatus", "Status", "T"):
        raise UnsupportedError(f"an integer that is converted to '{type_}'")
    return value


def _name_and_template(node: Node) -> tuple[str, str]:
    name, _, template = type_name(node).partition("<")
    return name, template.removesuffix(">")


def _number(literal: str) -> Term:
    if found := _INTEGER.fullmatch(literal):
        return terms.integer(int(found[1], 0))
    if found := _FLOAT.fullmatch(literal):
        return terms.term(found[1], Type.FLOAT)
    raise UnsupportedError(f"the number '{literal}'")
