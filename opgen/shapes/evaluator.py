"""Run a rule on one call. This defines what a rule means; the generated C++ must agree with it."""

from collections.abc import Sequence

from typing_extensions import assert_never

from opgen.base import limits
from opgen.base.words import count
from opgen.shapes import operations, tree
from opgen.shapes.budget import TooMuchWorkError
from opgen.shapes.call import UNKNOWN_DIMENSION, UNKNOWN_RANK, Call, TensorCase
from opgen.shapes.computation import Computation, known_shape
from opgen.shapes.interface import Arity, DeclaredTensor
from opgen.shapes.operations import RejectedError, Value
from opgen.shapes.tree import Rule, Source, Statement

OutputShapes = list[int] | list[list[int]] | None


class ShapeError(ValueError):
    """The op's shape rule rejects the call."""

    def __init__(self, message: str, source: Source | None = None) -> None:
        super().__init__(message)
        self.source = source  # the statement or the condition that failed, if one did


def evaluate(rule: Rule, call: Call) -> dict[str, OutputShapes]:
    """The shape of each output, with -1 for an unknown dimension and [-2] for an unknown rank.

    A dynamic output has a list of shapes, or None if even the number of its tensors is unknown.
    """
    run = Run(rule, call)
    run.block(rule.body)
    return run.outputs()


def _output(output: DeclaredTensor, value: Value, fixed_count: int | None) -> OutputShapes:
    if output.arity is not Arity.DYNAMIC:
        return _written_shape(value)
    if not isinstance(value, list):
        return None if fixed_count is None else [list(UNKNOWN_RANK) for _ in range(fixed_count)]
    if fixed_count is not None and fixed_count != len(value):
        raise RejectedError(
            f"has {count(fixed_count, 'tensor')}, but the shape rule gives {count(len(value), 'shape')}"
        )
    return [_written_shape(shape) for shape in value]


def _written_shape(shape: Value) -> list[int]:
    if not isinstance(shape, list):
        return list(UNKNOWN_RANK)
    if len(shape) > limits.RANK:
        raise RejectedError(f"has a rank above {limits.RANK}")
    if any(dimension is not None and dimension < 0 for dimension in shape):
        raise RejectedError(f"has a negative dimension: {operations.text(shape)}")
    return [UNKNOWN_DIMENSION if dimension is None else dimension for dimension in shape]


class Run(Computation):
    """Runs statements, and keeps the variables that they set."""

    def __init__(self, rule: Rule, call: Call) -> None:
        super().__init__(call, rule.interface.dtypes)
        self.rule = rule

    def outputs(self) -> dict[str, OutputShapes]:
        shapes = {}
        for output, variable in zip(self.rule.interface.outputs, self.rule.results, strict=True):
            fixed_count = self.call.output_counts.get(output.name)
            try:
                shapes[output.name] = _output(output, self.variables.get(variable), fixed_count)
            except RejectedError as error:
                raise ShapeError(f"the output {output.name} {error} ({self._describe_call()})") from None
        return shapes

    def block(self, statements: Sequence[Statement]) -> None:
        for statement in statements:
            try:
                self._statement(statement)
            except (RejectedError, TooMuchWorkError) as error:
                raise self._located(error, statement.source) from None

    def _holds(self, condition: tree.Condition) -> bool | None:
        try:
            return self.as_bool(condition.test)
        except (RejectedError, TooMuchWorkError) as error:
            raise self._located(error, condition.source) from None

    def _located(self, error: RejectedError | TooMuchWorkError, source: Source) -> Exception:
        if isinstance(error, RejectedError):
            return ShapeError(f"'{source.on_one_line}' failed: {error} ({self._describe_call()})", source)
        error.source = error.source or source
        return error

    def _describe_call(self) -> str:
        read = {each.name for each in self.rule.value_inputs}
        facts = []
        for name, given in self.call.inputs.items():
            if not isinstance(given, TensorCase):
                facts.append(f"{name} has shapes {operations.text([tensor.shape for tensor in given])}")
            elif name in read and given.value is not None:
                facts.append(f"{name} has values {operations.text(given.value)}")
            else:
                facts.append(f"{name} has shape {operations.text(given.shape)}")
        for declared in self.rule.dtype_inputs:
            if dtypes := [tensor.dtype for tensor in self.call.tensors_of(declared.name) if tensor.dtype]:
                facts.append(f"{declared.name} is {' and '.join(dict.fromkeys(dtypes))}")
        facts += [f"{name} is {operations.text(value)}" for name, value in self.call.attrs.items()]
        return ", ".join(facts) or "there are no inputs"

    def _statement(self, statement: Statement) -> None:
        match statement:
            case tree.Assign(targets=targets, value=value):
                self.variables |= dict.fromkeys(targets, self.value(value))
            case tree.MatchInput(input=declared, pattern=pattern):
                for tensor in self.call.tensors_of(declared.name):
                    self._match(known_shape(tensor), pattern)
            case tree.MatchList(value=value, pattern=pattern):
                self._match(self.as_list(value), pattern)
            case tree.Assert(conditions=conditions, message=message):
                for condition in conditions:
                    if self._holds(condition) is False:
                        raise self._located(RejectedError(message or "it is false"), condition.source)
            case tree.If():
                self.block(self._chosen_body(statement))
            case _:
                assert_never(statement)

    def _chosen_body(self, statement: tree.If) -> Sequence[Statement]:
        for branch in statement.branches:
            holds = self._holds(branch.condition)
            if holds is None:
                return ()
            if holds:
                return branch.body
        return statement.otherwise

    def _match(self, items: Sequence[Value] | None, pattern: tree.Pattern) -> None:
        """Nothing is evaluated for an unknown list. The starred parts are evaluated first, for their lengths.

        One run of unknown length takes the items that remain. With several of those, nothing can be matched.
        """
        if items is None:
            return
        self.budget.spend(len(items) + len(pattern))
        runs = {index: self._expected(part) for index, part in enumerate(pattern) if part.is_starred}
        lengths = {index: len(run) for index, run in runs.items() if isinstance(run, list)}
        open_runs = len(runs) - len(lengths)
        if open_runs > 1:
            return
        needed = len(pattern) - len(runs) + sum(lengths.values())
        if len(items) < needed or (len(items) > needed and not open_runs):
            wanted = f"at least {needed}" if open_runs else str(needed)
            raise RejectedError(f"{operations.text(items)} has {count(len(items), 'item')}, not {wanted}")

        position = 0
        for index, part in enumerate(pattern):
            matched: Value
            if part.is_starred:
                length = lengths.get(index, len(items) - needed)
                matched = operations.agree(items[position : position + length], runs[index])
            else:
                length = 1
                matched = operations.agree(items[position], self._expected(part))
            if isinstance(part.target, tree.Variable):
                self.variables[part.target] = operations.agree(matched, self.variables.get(part.target))
            position += length

    def _expected(self, part: tree.PatternItem) -> Value:
        if isinstance(part.target, tree.Variable):
            return self.variables.get(part.target)
        return None if part.target is None else self.value(part.target)
