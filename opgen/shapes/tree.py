"""The typed syntax tree of a rule. `checker` builds it; `evaluator` and the C++ back end give it the same meaning.

Any int, float, bool or list can be unknown, and so can an item of a list. Strings and formats are always known.
A dtype is unknown only where a call does not state it, so never in the C++.
Operands are evaluated from left to right, and all of them, unless a node says otherwise.
"""

from collections.abc import Callable
from dataclasses import dataclass, is_dataclass, replace
from enum import Enum
from functools import cache, cached_property
from typing import Literal, TypeAlias, TypeVar, cast

from opgen.shapes.interface import Attribute, DeclaredTensor, Interface, Type

_Node = TypeVar("_Node")

ArithmeticOperator = Literal["+", "-", "*", "/", "//", "%"]
ComparisonOperator = Literal["==", "!=", "<", "<=", ">", ">="]


class Function(Enum):
    LEN = "len"  # of any list; also written `rank`
    PROD = "prod"
    SUM = "sum"
    MIN = "min"  # of one list, or of several ints
    MAX = "max"
    ABS = "abs"
    ALL = "all"
    ANY = "any"
    RANGE = "range"  # with one, two or three ints
    CEIL_DIV = "ceil_div"
    BROADCAST = "broadcast"  # of one list of shapes, or of several shapes
    SAME = "same"
    REDUCE = "reduce"
    REPLACE = "replace"
    REPLACE_SEVERAL = "replace several"  # with a list of axes and a list of sizes
    FLOOR = "floor"
    CEIL = "ceil"
    INT = "int"
    FLOAT32 = "float32"  # of a float or an int
    UNKNOWN = "unknown"
    CONTAINS = "in"  # the item, then the list


@dataclass(frozen=True, eq=False)
class Variable:
    """A local name, an output or a loop variable. Two variables may have the same name.

    It starts as unknown. Outside loops, one statement at most sets it on any path, and patterns may then refine it.
    """

    name: str
    type: Type


@dataclass(frozen=True)
class Constant:
    type: Type
    value: int | bool | float | str  # a format or a dtype is its name
    name: str | None = None  # if it is one of the spec's `constants`


@dataclass(frozen=True)
class ReadInput:
    """The shape of an input, or the shapes of a dynamic one. An absent input rejects the call."""

    type: Type
    input: DeclaredTensor


@dataclass(frozen=True)
class ReadAttribute:
    """Its type is the attribute's, except that a dtype attribute is a dtype where it is compared with one."""

    type: Type
    attribute: Attribute


@dataclass(frozen=True)
class ReadVariable:
    type: Type
    variable: Variable


@dataclass(frozen=True)
class IsAbsent:
    type: Type
    input: DeclaredTensor


@dataclass(frozen=True)
class TensorReference:
    input: DeclaredTensor
    position: "Constant | ReadVariable | None" = None  # within a dynamic input, as an index; it is never unknown


@dataclass(frozen=True)
class ValuesOf:
    type: Type
    tensor: TensorReference


@dataclass(frozen=True)
class FormatOf:
    type: Type
    tensor: TensorReference


@dataclass(frozen=True)
class DtypeOf:
    type: Type
    tensor: TensorReference


@dataclass(frozen=True)
class StridesOf:
    """Only in a binding's `pass`. `stride(t, axis)` is an item of it."""

    type: Type
    tensor: TensorReference


@dataclass(frozen=True)
class IsOmitted:
    """Only in a binding's `pass`: whether an optional argument is None. Reading one that is None rejects the call."""

    type: Type
    attribute: Attribute


@dataclass(frozen=True)
class Negate:
    type: Type
    operand: "Expression"


@dataclass(frozen=True)
class Arithmetic:
    """If the result is a float, each operand is a float or an int, and becomes a double."""

    type: Type
    operator: ArithmeticOperator
    left: "Expression"
    right: "Expression"


@dataclass(frozen=True)
class Comparison:
    """Both sides have one type, except that an int can be compared with a float; both are then doubles."""

    type: Type
    operator: ComparisonOperator
    left: "Expression"
    right: "Expression"


@dataclass(frozen=True)
class Not:
    type: Type
    operand: "Expression"


@dataclass(frozen=True)
class Logical:
    """It stops at the first operand that decides the result or is unknown."""

    type: Type
    operator: Literal["and", "or"]
    operands: tuple["Expression", ...]


@dataclass(frozen=True)
class Choice:
    """Only the chosen branch is evaluated, and neither if the condition is unknown."""

    type: Type
    condition: "Expression"
    if_true: "Expression"
    if_false: "Expression"


@dataclass(frozen=True)
class Spread:
    """`*value` in a list."""

    value: "Expression"


@dataclass(frozen=True)
class ListOf:
    """A list display. `a + b` on lists is `[*a, *b]`."""

    type: Type
    items: tuple["Expression | Spread", ...]


@dataclass(frozen=True)
class Repeat:
    """`items * count`."""

    type: Type
    items: "Expression"
    count: "Expression"


@dataclass(frozen=True)
class Index:
    type: Type
    items: "Expression"
    index: "Expression"


@dataclass(frozen=True)
class Slice:
    type: Type
    items: "Expression"
    start: "Expression | None"
    stop: "Expression | None"
    step: "Expression | None"


@dataclass(frozen=True)
class Loop:
    """One `for` of a comprehension. It has several targets and sources if it is over a `zip`."""

    targets: tuple[Variable, ...]
    sources: tuple["Expression", ...]
    position: Variable  # counts the items from 0; only a `TensorReference` reads it
    conditions: tuple["Expression", ...]


@dataclass(frozen=True)
class Comprehension:
    """It builds the whole list, even as the argument of `all`. An unknown source or condition ends it as unknown."""

    type: Type
    item: "Expression"
    loops: tuple[Loop, ...]


@dataclass(frozen=True)
class FunctionCall:
    type: Type
    function: Function
    arguments: tuple["Expression", ...]


Expression: TypeAlias = (
    Constant
    | ReadInput
    | ReadAttribute
    | ReadVariable
    | IsAbsent
    | ValuesOf
    | FormatOf
    | DtypeOf
    | StridesOf
    | IsOmitted
    | Negate
    | Arithmetic
    | Comparison
    | Not
    | Logical
    | Choice
    | ListOf
    | Repeat
    | Index
    | Slice
    | Comprehension
    | FunctionCall
)


@dataclass(frozen=True)
class PatternItem:
    """One part of a pattern. It matches one item, or a run of items if it is starred.

    A variable must agree with what it matches, and takes what is known there. That binds a new name too, since every
    variable starts as unknown. An expression must be equal. `None` is `_`.
    """

    target: Variable | Expression | None
    is_starred: bool = False


Pattern: TypeAlias = tuple[PatternItem, ...]


@dataclass(frozen=True)
class Source:
    """A piece of the rule's text. Its line and column count characters from 1."""

    text: str
    line: int
    column: int

    @property
    def on_one_line(self) -> str:
        return " ".join(self.text.split())


@dataclass(frozen=True)
class Assign:
    source: Source
    targets: tuple[Variable, ...]
    value: Expression


@dataclass(frozen=True)
class MatchInput:
    """`x: pattern`. It skips an absent input, and matches each tensor of a dynamic one. `x2: x1` is `x2: [*x1]`."""

    source: Source
    input: DeclaredTensor
    pattern: Pattern


@dataclass(frozen=True)
class MatchList:
    """`[a, *b] = value`."""

    source: Source
    value: Expression
    pattern: Pattern


@dataclass(frozen=True)
class Condition:
    source: Source
    test: Expression


@dataclass(frozen=True)
class Assert:
    """Each operand of an `and` is its own condition, which is checked even if an earlier one is unknown."""

    source: Source
    conditions: tuple[Condition, ...]
    message: str | None


@dataclass(frozen=True)
class Branch:
    condition: Condition
    body: tuple["Statement", ...]


@dataclass(frozen=True)
class If:
    """`if`, each `elif`, and `else`. An unknown condition ends the statement, so what it would set stays unknown."""

    source: Source
    branches: tuple[Branch, ...]
    otherwise: tuple["Statement", ...]


Statement: TypeAlias = Assign | MatchInput | MatchList | Assert | If


@dataclass(frozen=True)
class Rule:
    text: str
    interface: Interface
    body: tuple[Statement, ...]  # an in-place output that the text does not set is set here
    results: tuple[Variable, ...]  # one for each output

    @cached_property
    def nodes(self) -> list[object]:
        return walk(self.body)

    @cached_property
    def value_inputs(self) -> list[DeclaredTensor]:
        """The inputs whose values the rule reads, in the def's order."""
        used = {node.tensor.input for node in self.nodes if isinstance(node, ValuesOf)}
        return [each for each in self.interface.inputs if each in used]

    @cached_property
    def dtype_inputs(self) -> list[DeclaredTensor]:
        """The inputs whose dtypes the rule reads, in the def's order."""
        used = {node.tensor.input for node in self.nodes if isinstance(node, DtypeOf)}
        return [each for each in self.interface.inputs if each in used]

    @property
    def has_data_dependent_dimension(self) -> bool:
        """Whether the rule calls `unknown`."""
        return any(isinstance(node, FunctionCall) and node.function is Function.UNKNOWN for node in self.nodes)


def walk(root: object) -> list[object]:
    """A node or a tuple of nodes, and every node inside it, parents first."""
    nodes: list[object] = []
    pending = [root]
    while pending:
        node = pending.pop()
        if isinstance(node, tuple):
            pending += node[::-1]
        elif _is_node(type(node)):
            nodes.append(node)
            if not isinstance(node, _LEAVES):
                pending += reversed(vars(node).values())
    return nodes


def rewritten(node: _Node, change: Callable[[object], object]) -> _Node:
    """A copy of a node or a tuple of nodes, with `change` applied to each node in it, children first."""
    if isinstance(node, tuple):
        return cast(_Node, tuple(rewritten(each, change) for each in node))
    if is_dataclass(node) and not isinstance(node, type | Variable):
        children = {name: rewritten(child, change) for name, child in vars(node).items()}
        return cast(_Node, change(replace(node, **children)))
    return node


_LEAVES = (Variable, Constant, Source, DeclaredTensor, Attribute)
_is_node: Callable[[type], bool] = cache(is_dataclass)
