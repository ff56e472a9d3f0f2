"""The values of a rule's expressions in one call."""

import math
import operator
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import cast

from typing_extensions import assert_never

from opgen.base import limits
from opgen.base.widths import float32, integer_range
from opgen.shapes import operations, tree
from opgen.shapes.budget import STEPS_OF_EXPRESSION, budget_for_call
from opgen.shapes.call import UNKNOWN_DIMENSION, UNKNOWN_RANK, Call, TensorCase
from opgen.shapes.interface import READABLE_FLOATS, Arity, Attribute, DeclaredTensor, Type
from opgen.shapes.operations import Bool, Float, Int, RejectedError, Shape, Value
from opgen.shapes.tree import Expression, Function, Variable

_ARITHMETIC: dict[tree.ArithmeticOperator, Callable[[Int, Int], Int]] = {
    "+": operations.add,
    "-": operations.subtract,
    "*": operations.multiply,
    "//": operations.floor_div,
    "%": operations.modulo,
}
_FLOAT_ARITHMETIC: dict[tree.ArithmeticOperator, Callable[[float, float], float]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
}
_ROUNDINGS: dict[Function, Callable[[float], int]] = {
    Function.FLOOR: math.floor,
    Function.CEIL: math.ceil,
    Function.INT: math.trunc,
}
_ORDERINGS: dict[tree.ComparisonOperator, Callable[[float, float], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


class _UnknownLoopError(Exception):
    """A comprehension has met an unknown source or condition."""


class _ListBuilder:
    """Checks the limits as a list grows."""

    def __init__(self, list_type: Type) -> None:
        self.items: list[Value] = []
        self.ints_in_shapes = 0 if list_type is Type.SHAPES else None

    def extend(self, items: Sequence[Value], times: int = 1) -> list[Value]:
        if items and times > 0:
            if self.ints_in_shapes is not None:
                self.ints_in_shapes += times * sum(len(shape) for shape in items if isinstance(shape, list))
            operations.check_size(len(self.items) + times * len(items), self.ints_in_shapes)
            self.items += list(items) * times
        return self.items


class Computation:
    def __init__(self, call: Call, dtype_names: Mapping[int, str]) -> None:
        self.call = call
        self.dtype_names = dtype_names
        self.variables: dict[Variable, Value] = {}  # one that is missing is unknown
        self.budget = budget_for_call()

    # The checker has proved each expression's type, so these only tell mypy.

    def as_int(self, expression: Expression) -> Int:
        return cast(Int, self.value(expression))

    def as_float(self, expression: Expression) -> Float:
        return cast(Float, self.value(expression))

    def as_bool(self, expression: Expression) -> Bool:
        return cast(Bool, self.value(expression))

    def as_shape(self, expression: Expression) -> Shape:
        return cast(Shape, self.value(expression))

    def as_list(self, expression: Expression) -> Sequence[Value] | None:
        return cast("Sequence[Value] | None", self.value(expression))

    def value(self, expression: Expression) -> Value:
        """A list is paid for here, which covers both making it and going through it."""
        value = self._value(expression)
        self.budget.spend(STEPS_OF_EXPRESSION + _size(value) if isinstance(value, list) else STEPS_OF_EXPRESSION)
        return value

    def _looked_into(self, expression: Expression) -> Sequence[Value] | None:
        """A list of which only the length or one item is needed. That takes no time if the list is in a variable."""
        if isinstance(expression, tree.ReadVariable):
            return cast("Sequence[Value] | None", self.variables.get(expression.variable))
        return self.as_list(expression)

    def _value(self, expression: Expression) -> Value:
        match expression:
            case tree.ReadVariable():
                return self.variables.get(expression.variable)
            case tree.Constant():
                return expression.value
            case tree.ReadInput():
                return self._input(expression.input)
            case tree.FunctionCall():
                return self._call(expression.function, expression.arguments)
            case tree.Comparison():
                return self._comparison(expression)
            case tree.Index():
                return operations.item_at(self._looked_into(expression.items), self.as_int(expression.index))
            case tree.ReadAttribute(type=Type.DTYPE, attribute=attribute):
                return self.dtype_names.get(cast(int, self._attribute(attribute)))
            case tree.ReadAttribute(attribute=attribute):
                return self._attribute(attribute)
            case tree.IsAbsent(input=declared):
                return not self.call.tensors_of(declared.name)
            case tree.ValuesOf(tensor=reference):
                return _values_of(self._tensor(reference), reference.input)
            case tree.DtypeOf(tensor=reference):
                dtypes = _possible_dtypes(self._tensor(reference), reference.input)
                return dtypes[0] if len(dtypes) == 1 else None
            case tree.FormatOf(tensor=reference):
                return self._tensor(reference).format or "ND"
            case tree.Negate(type=Type.FLOAT, operand=operand):
                number = self.as_float(operand)
                return None if number is None else -number
            case tree.Negate(operand=operand):
                return operations.subtract(0, self.as_int(operand))
            case tree.Arithmetic(type=Type.FLOAT, operator=sign, left=left, right=right):
                return operations.on_doubles(_FLOAT_ARITHMETIC[sign], self.as_float(left), self.as_float(right))
            case tree.Arithmetic(operator=sign, left=left, right=right):
                return _ARITHMETIC[sign](self.as_int(left), self.as_int(right))
            case tree.Not(operand=operand):
                return operations.negation(self.as_bool(operand))
            case tree.Logical(operator=word, operands=operands):
                combine = operations.all_of if word == "and" else operations.any_of
                return combine(self.as_bool(operand) for operand in operands)
            case tree.Choice(condition=condition, if_true=if_true, if_false=if_false):
                holds = self.as_bool(condition)
                if holds is None:
                    return None
                return self.value(if_true if holds else if_false)
            case tree.ListOf():
                return self._list_of(expression)
            case tree.Repeat():
                items, times = self.as_list(expression.items), self.as_int(expression.count)
                return None if items is None or times is None else _ListBuilder(expression.type).extend(items, times)
            case tree.Slice():
                return self._slice(expression)
            case tree.Comprehension():
                return self._comprehension(expression)
            case tree.StridesOf() | tree.IsOmitted():
                raise AssertionError("only a binding has this node, and its expressions are never evaluated here")
            case _:
                assert_never(expression)

    def _input(self, declared: DeclaredTensor) -> Value:
        if declared.arity is Arity.DYNAMIC:
            return _ListBuilder(Type.SHAPES).extend(
                [known_shape(tensor) for tensor in self.call.tensors_of(declared.name)]
            )
        return known_shape(self._tensor(tree.TensorReference(declared)))

    def _tensor(self, reference: tree.TensorReference) -> TensorCase:
        tensors = self.call.tensors_of(reference.input.name)
        if reference.position is not None:
            return tensors[operations.position(self.as_int(reference.position) or 0, len(tensors))]
        if not tensors:
            raise RejectedError(f"the input {reference.input.name} is absent")
        return tensors[0]

    def _attribute(self, attribute: Attribute) -> Value:
        value = self.call.attrs[attribute.name]
        if attribute.type is Type.FLOAT:
            return float32(cast(float, value))
        if isinstance(value, str) or not isinstance(value, Sequence):
            return value
        if attribute.type is Type.FLOATS:
            value = tuple(float32(cast(float, item)) for item in value)
        items = [list(item) if isinstance(item, Sequence) else item for item in value]
        return _ListBuilder(attribute.type).extend(items)

    def _comparison(self, comparison: tree.Comparison) -> Bool:
        left, right = self.value(comparison.left), self.value(comparison.right)
        if left is None or right is None:
            return None
        if Type.FLOAT in (comparison.left.type, comparison.right.type):
            left, right = float(cast(float, left)), float(cast(float, right))
        if comparison.operator == "==":
            return operations.equal(left, right)
        if comparison.operator == "!=":
            return operations.negation(operations.equal(left, right))
        return _ORDERINGS[comparison.operator](cast(float, left), cast(float, right))

    def _list_of(self, display: tree.ListOf) -> Value:
        """Every item is evaluated, and the known ones count towards the limits, even if the result is unknown."""
        builder = _ListBuilder(display.type)
        is_known = True
        for item in display.items:
            items = self.as_list(item.value) if isinstance(item, tree.Spread) else [self.value(item)]
            if items is None:
                is_known = False
            else:
                builder.extend(items)
        return builder.items if is_known else None

    def _slice(self, node: tree.Slice) -> Value:
        items = self.as_list(node.items)
        written = (node.start, node.stop, node.step)
        start, stop, step = bounds = [None if bound is None else self.as_int(bound) for bound in written]
        if items is None or bounds.count(None) > written.count(None):
            return None
        if step == 0:
            raise RejectedError("the step is zero")
        return items[start:stop:step]

    def _comprehension(self, node: tree.Comprehension) -> Value:
        builder = _ListBuilder(node.type)
        try:
            for _ in self._iterations(node.loops):
                builder.extend([self.value(node.item)])
        except _UnknownLoopError:
            return None
        return builder.items

    def _iterations(self, loops: Sequence[tree.Loop]) -> Iterator[None]:
        """Set the loop variables for each item in turn."""
        if not loops:
            yield
            return
        loop = loops[0]
        values = [self.as_list(source) for source in loop.sources]
        sources = [source for source in values if source is not None]
        if len(sources) < len(values):
            raise _UnknownLoopError
        if len({len(source) for source in sources}) > 1:
            raise RejectedError(f"the lists of zip differ in length: {', '.join(map(operations.text, sources))}")
        for position, items in enumerate(zip(*sources, strict=True)):
            self.budget.spend(STEPS_OF_EXPRESSION)
            self.variables[loop.position] = position
            self.variables.update(zip(loop.targets, items, strict=True))
            holds = operations.all_of(self.as_bool(condition) for condition in loop.conditions)
            if holds is None:
                raise _UnknownLoopError
            if holds:
                yield from self._iterations(loops[1:])

    def _call(self, function: Function, arguments: Sequence[Expression]) -> Value:
        first = arguments[0]
        match function:
            case Function.LEN:
                items = self._looked_into(first)
                return None if items is None else len(items)
            case Function.PROD:
                return operations.fold(self.as_shape(first), operations.multiply, 1)
            case Function.SUM:
                return operations.fold(self.as_shape(first), operations.add, 0)
            case Function.MIN | Function.MAX:
                pick = min if function is Function.MIN else max
                return operations.extreme(cast(Shape, self._as_one_list(arguments)), pick)
            case Function.ABS:
                return operations.absolute(self.as_int(first))
            case Function.ALL | Function.ANY:
                bools = cast("Sequence[Bool] | None", self.as_list(first))
                combine = operations.all_of if function is Function.ALL else operations.any_of
                return None if bools is None else combine(bools)
            case Function.RANGE:
                bounds = [self.as_int(argument) for argument in arguments]
                start, stop, step = [0, *bounds, 1] if len(bounds) == 1 else [*bounds, 1][:3]
                return operations.int_range(start, stop, step)
            case Function.CEIL_DIV:
                return operations.ceil_div(self.as_int(first), self.as_int(arguments[1]))
            case Function.BROADCAST:
                shapes = cast("Sequence[Shape] | None", self._as_one_list(arguments))
                ranks = [len(shape or ()) for shape in shapes or ()]
                self.budget.spend(len(ranks) * max(ranks, default=0))  # each shape is padded to the highest rank
                return operations.broadcast(shapes)
            case Function.SAME:
                return operations.same(self._as_one_list(arguments))
            case Function.REDUCE:
                return operations.reduce(self.as_shape(first), self.as_shape(arguments[1]), self.as_bool(arguments[2]))
            case Function.REPLACE:
                return operations.replace(self.as_shape(first), self.as_int(arguments[1]), self.as_int(arguments[2]))
            case Function.REPLACE_SEVERAL:
                shape, axes, sizes = map(self.as_shape, arguments)
                self.budget.spend(len(shape or ()) * len(axes or ()))  # the shape is copied for each axis
                return operations.replace_several(shape, axes, sizes)
            case Function.FLOOR | Function.CEIL | Function.INT:
                return operations.to_int(self.as_float(first), _ROUNDINGS[function])
            case Function.FLOAT32:
                number = self.as_float(first)
                return None if number is None else float32(number)
            case Function.UNKNOWN:
                return self.unknown(first)
            case Function.CONTAINS:
                wanted, items = self.value(first), self.as_list(arguments[1])
                return None if items is None else operations.any_of(operations.equal(wanted, item) for item in items)
            case _:
                assert_never(function)

    def unknown(self, bound: Expression) -> Int:
        self.as_int(bound)  # it is not used, but it can reject the call
        return None

    def _as_one_list(self, arguments: Sequence[Expression]) -> Sequence[Value] | None:
        """For a function that takes one list or several items."""
        if len(arguments) == 1:
            return self.as_list(arguments[0])
        return [self.value(argument) for argument in arguments]


def _size(items: Sequence[Value]) -> int:
    if items and (items[0] is None or isinstance(items[0], list)):  # it may be a list of shapes
        return len(items) + sum(len(item) for item in items if isinstance(item, list))
    return len(items)


def known_shape(tensor: TensorCase) -> Shape:
    """The shape with None for what is unknown."""
    if tuple(tensor.shape) == UNKNOWN_RANK:
        return None
    return [None if dimension == UNKNOWN_DIMENSION else dimension for dimension in tensor.shape]


def _possible_dtypes(tensor: TensorCase, declared: DeclaredTensor) -> Sequence[str]:
    return (tensor.dtype,) if tensor.dtype else declared.dtypes


def _floats(elements: Sequence[float], dtypes: Sequence[str]) -> Value:
    """If the tensor may be float32 or double, an element that differs between the two is unknown."""
    if not any(dtype in READABLE_FLOATS for dtype in dtypes):
        raise RejectedError(f"the values of a {dtypes[0]} tensor cannot be read")
    if "double" not in dtypes:
        return [float32(element) for element in elements]
    if "float32" not in dtypes:
        return [float(element) for element in elements]
    return [float(element) if float32(element) == element else None for element in elements]


def _values_of(tensor: TensorCase, declared: DeclaredTensor) -> Value:
    if tensor.value is not None:
        operations.check_size(len(tensor.value))
        if not declared.is_integer:
            return _floats(cast("Sequence[float]", tensor.value), _possible_dtypes(tensor, declared))
        if any(value not in integer_range("int64") for value in tensor.value):
            raise RejectedError("a value does not fit in 64 bits")
        return cast("list[int]", list(tensor.value))
    size = operations.fold(known_shape(tensor), operations.multiply, 1)
    # A large tensor that is not constant is not a reason to reject the call.
    return None if size is None or size > limits.RULE_LIST_ITEMS else [None] * size
