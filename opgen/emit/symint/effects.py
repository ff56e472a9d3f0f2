"""What evaluating a part of a rule can do besides giving its value. The code is plainer where it can do nothing."""

from collections.abc import Sequence

from opgen.emit.infershape.scope import read_variables, set_variables
from opgen.shapes import tree
from opgen.shapes.interface import Arity
from opgen.shapes.tree import Expression, Function, Statement, Variable

_TOTAL_FUNCTIONS = (Function.LEN, Function.ALL, Function.ANY, Function.CONTAINS)
_ARITHMETIC_FUNCTIONS = (Function.PROD, Function.SUM, Function.MIN, Function.MAX, Function.ABS)


def can_reject(*expressions: Expression) -> bool:
    return any(map(_can_reject, tree.walk(expressions)))


def _can_reject(node: object) -> bool:
    match node:
        case tree.ReadInput(input=tensor):
            return tensor.arity is not Arity.REQUIRED
        case tree.TensorReference(input=tensor):
            return tensor.arity is not Arity.REQUIRED
        case tree.Arithmetic(operator="//" | "%", right=tree.Constant(value=int(divisor))):
            return divisor <= 0
        case tree.Negate(operand=tree.FunctionCall(function=Function.LEN)):
            return False
        case tree.FunctionCall(function=function):
            return function not in _TOTAL_FUNCTIONS
        case tree.ReadAttribute(type=type_, attribute=attribute):
            return attribute.is_optional or type_.item is not None  # a list may be too long
    builders = tree.Spread | tree.Repeat | tree.Slice | tree.Comprehension | tree.ValuesOf
    return isinstance(node, tree.Negate | tree.Arithmetic | tree.Index | builders)


def can_constrain(*expressions: Expression) -> bool:
    """Whether it may make PyTorch assume something about a symbolic size, such as that a divisor is not zero."""
    return any(map(_can_constrain, tree.walk(expressions)))


def _can_constrain(node: object) -> bool:
    match node:
        case tree.Arithmetic(operator=sign, right=divisor):
            return sign in ("/", "//", "%") and not isinstance(divisor, tree.Constant)
        case tree.FunctionCall(function=function):
            return function not in _TOTAL_FUNCTIONS + _ARITHMETIC_FUNCTIONS
        case tree.Index(index=index):
            return not isinstance(index, tree.Constant | tree.ReadAttribute)
    return isinstance(node, tree.Choice | tree.Repeat | tree.Slice | tree.Comprehension)


def needed_variables(statement: Statement) -> set[Variable]:
    """Those without whose values the statement is skipped."""
    match statement:
        case tree.If(branches=branches):
            return read_variables(tree.walk(tuple(branch.condition for branch in branches)))
        case tree.MatchInput(pattern=pattern):
            return read_variables(tree.walk(tuple(part for part in pattern if part.is_starred)))
        case tree.MatchList(value=value, pattern=pattern):
            return read_variables(tree.walk((value, *(part for part in pattern if part.is_starred))))
    return read_variables(tree.walk(statement))


def optional_variables(body: Sequence[Statement]) -> set[Variable]:
    """The variables that have no value in some calls, because they come from an input that is absent or empty."""
    optional: set[Variable] = set()
    count = -1
    while count < len(optional):  # a later branch can make a variable of an earlier one optional
        count = len(optional)
        _add_optional(body, set(), optional)
    return optional


def _add_optional(body: Sequence[Statement], set_before: set[Variable], optional: set[Variable]) -> None:
    for statement in body:
        new = set(set_variables(tree.walk(statement))) - set_before
        if _may_be_skipped(statement, new, optional):
            optional |= new
        if isinstance(statement, tree.If):
            for block in (*(branch.body for branch in statement.branches), statement.otherwise):
                _add_optional(block, set(set_before), optional)
        set_before |= new


def _may_be_skipped(statement: Statement, new: set[Variable], optional: set[Variable]) -> bool:
    if isinstance(statement, tree.MatchInput) and statement.input.arity is not Arity.REQUIRED:
        return True
    if isinstance(statement, tree.MatchInput | tree.MatchList):
        runs = [part.target for part in statement.pattern if part.is_starred and isinstance(part.target, Variable)]
        if (optional - new).intersection(runs):  # there may be two runs of unknown length
            return True
    return not optional.isdisjoint(needed_variables(statement))
