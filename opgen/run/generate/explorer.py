"""Find one valid call by running the rule, and choosing each input and attribute when the rule first reads it.

A pattern builds the shape that it then matches. A statement that rejects the call is tried again with other choices.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from math import prod
from typing import NamedTuple, cast

from opgen.model import op
from opgen.model.cases import UNDEFINED_DTYPE
from opgen.model.definition import Definition, Where
from opgen.model.shape_inference import has_readable_values, output_tensors
from opgen.model.terms import Side
from opgen.run.generate.attributes import choose_attribute
from opgen.run.generate.choices import Chooser, Shape
from opgen.run.generate.dtypes import Combination, VisibleDtypes
from opgen.shapes import tree
from opgen.shapes.budget import TooMuchWorkError
from opgen.shapes.call import Call, TensorCase, TensorOrList, members
from opgen.shapes.evaluator import Run, ShapeError
from opgen.shapes.interface import Arity, DeclaredTensor
from opgen.shapes.operations import Bool, RejectedError, Value

_TRIES = 12  # for one statement
_MOST_VALUES = 100_000  # in a tensor whose values the rule reads


class Decision(NamedTuple):
    condition: int  # the id of its node, since equal conditions in two places are two branches
    holds: bool


class Explorer(Run):
    def __init__(self, definition: Definition, rule: tree.Rule, chooser: Chooser, dtypes: VisibleDtypes) -> None:
        self.tensors: dict[str, tuple[TensorCase, ...]] = {}  # an absent input has none
        self.registered: dict[str, op.Value] = {}
        super().__init__(rule, Call(self.tensors, self.registered))
        self.definition = definition
        self.chooser = chooser
        self.dtypes = dtypes
        self.attrs: dict[str, op.Value] = {}
        self.decisions: set[Decision] = set()
        self.steps = 0
        self.passed = 0  # statements and conditions

    def start_from(self, example: Call, keep: float) -> None:
        """Take over some of the example's inputs and attributes."""
        for declared in self.rule.interface.inputs:
            if self.chooser.chance(keep):
                given = example.tensors_of(declared.name)
                self.tensors[declared.name] = tuple(self._from_case(tensor, declared) for tensor in given)
        for attr in self.definition.op.attrs:
            if self.chooser.chance(keep):
                self._set_attr(attr, example.attrs[attr.name])

    def _from_case(self, tensor: TensorCase, declared: DeclaredTensor) -> TensorCase:
        """Only what the rule can see of a case's tensor."""
        has_values = declared in self.rule.value_inputs and has_readable_values(tensor, declared)
        dtype = tensor.dtype if declared.name in self.dtypes.inputs else None
        return TensorCase(tensor.shape, tensor.value if has_values else None, dtype=dtype, format=tensor.format)

    def resume(self, failed: "Explorer", keep: float) -> None:
        """Take over some of the choices of an attempt that has failed."""
        self.tensors.update((name, given) for name, given in failed.tensors.items() if self.chooser.chance(keep))
        for attr in self.definition.op.attrs:
            if attr.name in failed.attrs and self.chooser.chance(keep):
                self._set_attr(attr, failed.attrs[attr.name])

    def decisions_of(self, example: Call) -> set[Decision]:
        self.start_from(example, keep=1)
        with suppress(ShapeError):
            self.block(self.rule.body)
        return self.decisions

    def find_call(self) -> Call:
        """Raises `ShapeError` if this attempt has failed."""
        self.block(self.rule.body)
        for declared in self.rule.interface.inputs:
            self._choose_input(declared)
        for attr in self.definition.op.attrs:
            self._choose_attr(attr, is_read=False)
        if self._chosen_dtypes() and not self.combinations():
            raise ShapeError("no signature has these dtypes")

        inputs: dict[str, TensorOrList] = {}
        for declared in self.rule.interface.inputs:
            tensors = self.tensors[declared.name]
            if declared.arity is Arity.DYNAMIC:
                inputs[declared.name] = tensors
            elif tensors:
                inputs[declared.name] = tensors[0]
        call = Call(inputs, {attr.name: self.attrs[attr.name] for attr in self.definition.op.attrs})
        return call.with_each_tensor(self._with_range)

    def combinations(self) -> list[Combination]:
        """Those that the call can still have."""
        return self.dtypes.agreeing(self._chosen_dtypes())

    def _chosen_dtypes(self) -> dict[Where, str]:
        chosen: dict[Where, str] = {}
        for name in self.dtypes.inputs:
            for tensor in self.tensors.get(name, ()):
                if tensor.dtype:
                    chosen[Side.INPUTS, name] = tensor.dtype
        for name, where in self.dtypes.attributes.items():
            if self.attrs.get(name, UNDEFINED_DTYPE) != UNDEFINED_DTYPE:
                chosen[where] = str(self.attrs[name])
        return chosen

    def output_shapes(self) -> list[tuple[int, ...]]:
        """Those of the call that was found. Raises `ShapeError` if one is not valid."""
        outputs = output_tensors(self.rule, self.outputs())
        return [tensor.shape for given in outputs.values() for tensor in members(given)]

    def _with_range(self, name: str, tensor: TensorCase) -> TensorCase:
        return replace(tensor, range=self.chooser.data_range(name)) if tensor.value is None else tensor

    def block(self, statements: Sequence[tree.Statement]) -> None:
        for statement in statements:
            if isinstance(statement, tree.Assert):
                for condition in statement.conditions:
                    self._try(replace(statement, conditions=(condition,)))
            else:
                self._try(statement)

    def _try(self, statement: tree.Statement) -> None:
        tensors, attrs, variables, decisions = dict(self.tensors), dict(self.attrs), self.variables, self.decisions
        for tries_left in reversed(range(_TRIES)):
            self.steps += 1
            self.variables, self.decisions = dict(variables), set(decisions)
            try:
                if isinstance(statement, tree.MatchInput):
                    try:
                        self._build_input(statement)
                    except TooMuchWorkError as error:
                        raise self._located(error, statement.source) from None
                super().block([statement])
                self.passed += 1
                return
            except (ShapeError, RejectedError) as error:
                chose_nothing = self.tensors == tensors and self.attrs.keys() == attrs.keys()
                # The statements inside an `if` have had their own tries.
                if chose_nothing or not tries_left or isinstance(statement, tree.If):
                    raise ShapeError(str(error)) from None
            self.tensors.clear()
            self.tensors.update(tensors)
            self.attrs = dict(attrs)

    def _describe_call(self) -> str:
        return ""  # nobody reads why an attempt failed, and most attempts fail

    def as_bool(self, expression: tree.Expression) -> Bool:
        holds = super().as_bool(expression)
        if holds is not None:
            self.decisions.add(Decision(id(expression), holds))
        return holds

    def value(self, expression: tree.Expression) -> Value:
        match expression:
            case tree.ReadInput(input=declared):
                self._choose_input(declared, is_needed=True)
            case tree.IsAbsent(input=declared):
                self._choose_input(declared)
            case tree.ReadAttribute(attribute=attribute):
                self._choose_attr(self.definition.op.attrs[attribute.index], is_read=True)
            case tree.ValuesOf(tensor=reference):
                self._choose_values(reference.input)
            case tree.FormatOf(tensor=reference):
                self._choose_format(reference.input)
            case tree.DtypeOf(tensor=reference):
                self._choose_dtype(reference.input)
        return super().value(expression)

    def _shapes(self) -> list[Shape]:
        return [list(tensor.shape) for tensors in self.tensors.values() for tensor in tensors]

    def _is_absent(self, declared: DeclaredTensor) -> bool:
        return declared.arity is Arity.OPTIONAL and self.chooser.chance(0.4)

    def _choose_input(self, declared: DeclaredTensor, *, is_needed: bool = False) -> None:
        if declared.name in self.tensors:
            return
        if declared.arity is Arity.DYNAMIC:
            lists = [each.name for each in self.rule.interface.inputs if each.arity is Arity.DYNAMIC]
            earlier = [[list(tensor.shape) for tensor in self.tensors[name]] for name in lists if name in self.tensors]
            shapes = self.chooser.shapes(self._shapes(), earlier)
        elif not is_needed and self._is_absent(declared):
            shapes = []
        elif declared in self.rule.value_inputs:
            shapes = [self.chooser.shape_of_values(self._shapes())]
        else:
            shapes = [self.chooser.shape(self._shapes())]
        self.tensors[declared.name] = tuple(TensorCase(tuple(shape)) for shape in shapes)

    def _build_input(self, statement: tree.MatchInput) -> None:
        declared = statement.input
        if declared.name in self.tensors:
            return
        if declared.arity is Arity.DYNAMIC:
            count = self.chooser.tensor_count()
        else:
            count = 0 if self._is_absent(declared) else 1
        shapes = [self._shape_for(statement.pattern) for _ in range(count)]
        self.tensors[declared.name] = tuple(TensorCase(tuple(shape)) for shape in shapes)

    def _shape_for(self, pattern: tree.Pattern) -> Shape:
        shape: Shape = []
        for part in pattern:
            value = self._expected(part)
            if value is None:
                variable = part.target if isinstance(part.target, tree.Variable) else None
                value = self.chooser.run() if part.is_starred else self.chooser.dimension(variable)
                if variable:
                    self.variables[variable] = value
            for dimension in cast(list[int | None], value if part.is_starred else [value]):
                shape.append(self.chooser.dimension() if dimension is None else dimension)
        if any(dimension < 0 for dimension in shape):
            raise RejectedError("a dimension is negative")
        return shape

    def _choose_values(self, declared: DeclaredTensor) -> None:
        self._choose_input(declared, is_needed=True)
        if not declared.is_integer:
            self._choose_dtype(declared)
        others = [
            list(each.shape) for name, tensors in self.tensors.items() if name != declared.name for each in tensors
        ]
        tensors = []
        for tensor in self.tensors[declared.name]:
            if prod(tensor.shape) > _MOST_VALUES:
                raise RejectedError("the tensor is too large")
            if tensor.value is not None:
                tensors.append(tensor)
            elif declared.is_integer:
                tensors.append(replace(tensor, value=tuple(self.chooser.ints(prod(tensor.shape), others))))
            else:
                tensors.append(replace(tensor, value=tuple(self.chooser.floats(prod(tensor.shape)))))
        self.tensors[declared.name] = tuple(tensors)

    def _choose_format(self, declared: DeclaredTensor) -> None:
        self._choose_input(declared, is_needed=True)
        tensors = self.tensors[declared.name]
        if not all(tensor.format for tensor in tensors):
            format_ = self.chooser.format(self.definition.ports_of(Side.INPUTS)[declared.index])
            self.tensors[declared.name] = tuple(replace(each, format=each.format or format_) for each in tensors)

    def _choose_dtype(self, declared: DeclaredTensor) -> None:
        self._choose_input(declared, is_needed=True)
        tensors = self.tensors[declared.name]
        if not all(tensor.dtype for tensor in tensors):
            options = self.dtypes.options((Side.INPUTS, declared.name), self._chosen_dtypes())
            if not options:
                raise RejectedError("no signature has these dtypes")
            dtype = self.chooser.rng.choice(options)
            self.tensors[declared.name] = tuple(replace(each, dtype=dtype) for each in tensors)

    def _choose_attr(self, attr: op.Attr, *, is_read: bool) -> None:
        if attr.name in self.attrs:
            return
        if is_read and attr.name in self.dtypes.attributes:
            options = self.dtypes.options(self.dtypes.attributes[attr.name], self._chosen_dtypes())
            self._set_attr(attr, self.chooser.rng.choice([*options, UNDEFINED_DTYPE]))
        else:
            self._set_attr(attr, choose_attribute(self.chooser, attr, self._shapes(), is_read=is_read))

    def _set_attr(self, attr: op.Attr, value: op.Value) -> None:
        self.attrs[attr.name] = value
        self.registered[attr.name] = attr.registered(value)
