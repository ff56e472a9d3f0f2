"""Which comparisons of floats are made in 32 bits.

A float attribute has 32 bits, so `scale == 0.1` can hold only if 0.1 is rounded too. In `int(n * 0.7)` it must not be.
"""

from dataclasses import replace
from enum import IntEnum

from opgen.base.widths import float32
from opgen.shapes import tree
from opgen.shapes.interface import Type
from opgen.shapes.tree import Expression, Function, Variable


class Precision(IntEnum):
    SINGLE = 0  # 32 bits hold it, or it is not a float
    WRITTEN = 1  # a number in the rule or the spec that 32 bits do not hold
    DOUBLE = 2  # from arithmetic, or from a double tensor


class Precisions:
    """The highest precision that each float, or list of floats, can have."""

    def __init__(self) -> None:
        self._variables: dict[Variable, Precision] = {}

    def note(self, variable: Variable, source: Expression) -> None:
        """The variable is set to this expression, or to a part of this list."""
        self._variables[variable] = max(self._of(source), self._variables.get(variable, Precision.SINGLE))

    def as_compared(self, value: Expression, other: Expression) -> Expression:
        """A written number is rounded to 32 bits, unless the other side is a double."""
        if value.type is not Type.FLOAT or max(self._of(value), self._of(other)) is Precision.DOUBLE:
            return value
        if self._of(value) is Precision.SINGLE:
            return value
        if isinstance(value, tree.Constant) and value.name is None:
            return replace(value, value=float32(float(value.value)))
        return tree.FunctionCall(Type.FLOAT, Function.FLOAT32, (value,))

    def _of(self, value: Expression | tree.Spread) -> Precision:
        match value:
            case tree.Constant(value=float() as number) if float32(number) != number:
                return Precision.WRITTEN
            case tree.Arithmetic(type=Type.FLOAT):
                return Precision.DOUBLE
            case tree.ValuesOf(type=Type.FLOATS) if "double" in value.tensor.input.dtypes:
                return Precision.DOUBLE
            case tree.ReadVariable(variable=variable):
                return self._variables.get(variable, Precision.SINGLE)
            case tree.Choice():
                return max(self._of(value.if_true), self._of(value.if_false))
            case tree.ListOf(items=items):
                return max(map(self._of, items), default=Precision.SINGLE)
            case tree.Index(items=inner) | tree.Slice(items=inner) | tree.Repeat(items=inner):
                return self._of(inner)
            case tree.Negate(operand=inner) | tree.Spread(value=inner) | tree.Comprehension(item=inner):
                return self._of(inner)
        return Precision.SINGLE
