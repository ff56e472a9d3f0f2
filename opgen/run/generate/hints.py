"""The values that a spec mentions. Mistakes hide at and around them, and conditions ask for them."""

import ast
import math
from collections import defaultdict
from collections.abc import Iterator
from typing import TypeAlias

from opgen.conventions import python
from opgen.model.definition import Definition
from opgen.model.op import Attr, Value
from opgen.shapes import tree
from opgen.shapes.interface import Type

Scalar: TypeAlias = int | float | str
_Subject: TypeAlias = str | tree.Variable  # an attribute's name, or a variable of the rule


class Hints:
    def __init__(self, definition: Definition) -> None:
        self._definition = definition
        self.examples = [case.call for case in definition.testing.cases if not case.fails]
        nodes = definition.shapes.nodes if definition.shapes else []
        constants = [node for node in nodes if isinstance(node, tree.Constant)]
        self.numbers = [int(each.value) for each in constants if each.type is Type.INT]
        self.formats = [str(each.value) for each in constants if each.type is Type.FORMAT]
        self.dtypes = [str(each.value) for each in constants if each.type is Type.DTYPE]
        self.lists = [numbers for node in nodes if (numbers := _written_out(node))]
        self.read_attributes = {node.attribute.name for node in nodes if isinstance(node, tree.ReadAttribute)}

        bodies = [ast.parse(text) for text in (definition.testing.reference, definition.testing.torch) if text]
        literals = [each.value for each in constants if each.type not in (Type.FORMAT, Type.DTYPE)]
        literals += [literal for body in bodies for literal in _literals(body)]
        self._literals = list({(type(each), each): each for each in literals}.values())

        self._compared: dict[_Subject, list[Scalar]] = defaultdict(list)
        for node in nodes:
            for subject, value in _comparisons_of_rule(node):
                self._compared[subject].append(value)
        parameters = [argument.name for argument in python.arguments(definition)]
        names = dict(zip(reversed(parameters), reversed(definition.op.attrs), strict=False))  # attributes come last
        for body in bodies:
            for parameter, value in _comparisons_of_body(body):
                if parameter in names:
                    self._compared[names[parameter].name].append(value)

    def known(self, attr: Attr) -> list[Value]:
        """The values that are surely valid in some call: the default, and those of the cases."""
        default = [self._definition.default_of(attr.name)] if attr.optional else []
        return list(dict.fromkeys([*default, *(call.attrs[attr.name] for call in self.examples)]))

    def compared_with(self, subject: _Subject) -> list[Scalar]:
        """What the spec compares an attribute or a variable with, and the multiples of what it divides one by."""
        return self._compared.get(subject, [])

    @property
    def ints(self) -> list[int]:
        """Those of the rule and of the Python bodies."""
        return [each for each in self._literals if type(each) is int]

    @property
    def floats(self) -> list[float]:
        return [each for each in self._literals if type(each) is float]

    @property
    def words(self) -> list[str]:
        """The strings, without messages."""
        return [each for each in self._literals if isinstance(each, str) and each.isidentifier()]


def _written_out(node: object) -> tuple[int, ...]:
    """The items of a list such as `[0, 2, 1]`, or nothing if the node is anything else."""
    if not (isinstance(node, tree.ListOf) and node.type is Type.INTS):
        return ()
    numbers = tuple(int(item.value) for item in node.items if isinstance(item, tree.Constant))
    return numbers if len(numbers) == len(node.items) else ()


def _comparisons_of_rule(node: object) -> Iterator[tuple[_Subject, Scalar]]:
    match node:
        case tree.Arithmetic(operator="%", left=left, right=tree.Constant(value=int(divisor))):
            yield from ((subject, divisor * factor) for subject in _subjects(left) for factor in (1, 2, 3))
        case (
            tree.Comparison(left=left, right=right)
            | tree.FunctionCall(function=tree.Function.CONTAINS, arguments=(left, right))
        ):
            for one, other in ((left, right), (right, left)):
                values = [each.value for each in tree.walk(other) if isinstance(each, tree.Constant)]
                yield from ((subject, value) for subject in _subjects(one) for value in values)


def _subjects(expression: tree.Expression) -> Iterator[_Subject]:
    match expression:
        case tree.ReadAttribute(attribute=attribute):
            yield attribute.name
        case tree.ReadVariable(variable=variable):
            yield variable
        case tree.Index(items=items):
            yield from _subjects(items)


def _comparisons_of_body(body: ast.Module) -> Iterator[tuple[str, Scalar]]:
    """Each name with the literals that it is compared with, matched against, or looked up in."""
    for node in ast.walk(body):
        parts: list[ast.AST]
        match node:
            case ast.Compare():
                parts = [node.left, *node.comparators]
            case ast.Match():
                parts = [node.subject, *(case.pattern for case in node.cases)]
            case ast.Subscript(value=ast.Dict(keys=keys)):
                parts = [node.slice, *filter(None, keys)]
            case _:
                continue
        values = [literal for part in parts for literal in _literals(part)]
        yield from ((part.id, value) for part in parts if isinstance(part, ast.Name) for value in values)


def _literals(node: ast.AST) -> Iterator[Scalar]:
    match node:
        case ast.UnaryOp(op=ast.USub(), operand=ast.Constant(value=int(number) | float(number))):
            yield -number
        case ast.Constant(value=int(value) | str(value)):
            yield value
        case ast.Constant(value=float(number)) if math.isfinite(number):
            yield number
        case _:
            for child in ast.iter_child_nodes(node):
                yield from _literals(child)
