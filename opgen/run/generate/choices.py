"""Random shapes, values and attributes that have a good chance of passing a rule."""

import random
from collections.abc import Sequence
from enum import Enum

from typing_extensions import assert_never

from opgen.model.cases import UNDEFINED_DTYPE
from opgen.model.definition import Definition, Port
from opgen.model.op import Attr, Value
from opgen.model.terms import AttrType
from opgen.shapes import tree
from opgen.shapes.interface import Type

Shape = list[int]

_LARGEST_DIMENSION = 256  # for a dimension that is taken from the rule's own numbers
_LONGEST_LIST = 8


class Goal(Enum):
    ORDINARY = "ordinary"
    RANK_0 = "rank 0"
    EMPTY = "empty"


class Chooser:
    def __init__(self, definition: Definition, rule: tree.Rule, rng: random.Random) -> None:
        self.definition = definition
        self.rng = rng
        self.goal = Goal.ORDINARY
        self.examples = [case.call for case in definition.testing.cases if not case.fails]
        constants = [node for node in rule.nodes if isinstance(node, tree.Constant)]
        self.numbers = [int(each.value) for each in constants if each.type is Type.INT]
        self.strings = [str(each.value) for each in constants if each.type is Type.STRING]
        self.formats = [str(each.value) for each in constants if each.type is Type.FORMAT]
        self.lists = [numbers for node in rule.nodes if (numbers := _written_out(node))]

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def dimension(self) -> int:
        if self.goal is Goal.EMPTY and self.chance(0.3):
            return 0
        if (number := self._number_of_rule(0.2)) and 0 < number <= _LARGEST_DIMENSION:
            return number
        return self.rng.choice([1, 2, 2, 3, 3, 4, 5, 6])

    def new_shape(self, most: int = 4) -> Shape:
        if self.goal is Goal.RANK_0 and self.chance(0.7):
            return []
        rank = self._number_of_rule(0.3)
        if rank is None or not 0 <= rank <= 5:
            rank = self.rng.randint(1, most)
        return [self.dimension() for _ in range(rank)]

    def run(self) -> Shape:
        """The dimensions for a `*name` in a pattern."""
        return [] if self.chance(0.2) else self.new_shape(2)

    def shape(self, earlier: Sequence[Shape]) -> Shape:
        """A shape that is often related to an earlier one in the way that ops ask for."""
        if not earlier or self.chance(0.25):
            return self.new_shape()
        other = self.rng.choice(earlier)
        cut = self.rng.randint(0, len(other))
        broadcastable = [1 if self.chance(0.3) else dimension for dimension in other[cut:]]
        return self.rng.choice([other, other, other[cut:], other[:cut], broadcastable, self._varied(other, cut - 1)])

    def shapes(self, earlier: Sequence[Shape], earlier_lists: Sequence[Sequence[Shape]]) -> list[Shape]:
        """The shapes of a dynamic input: like those of an earlier one, or alike except for one axis."""
        if earlier_lists and self.chance(0.8):
            tail = self.new_shape(2) if self.chance(0.5) else []
            return [[*shape, *tail] for shape in self.rng.choice(earlier_lists)]
        first = self.shape(earlier)
        axis = self.rng.randint(-1, len(first) - 1)
        return [self._varied(first, axis) for _ in range(self.tensor_count())]

    def tensor_count(self) -> int:
        return self.rng.randint(1, 3)

    def shape_of_values(self, earlier: Sequence[Shape]) -> Shape:
        """For a tensor whose values are read, which usually has one number, or one or two for each axis."""
        rank = self._rank(earlier)
        return self.rng.choice([[], [1], [1], [rank], [rank], [2 * rank], [rank, 2], [self._length(earlier)]])

    def ints(self, count: int, earlier: Sequence[Shape]) -> list[int]:
        """Numbers that could be axes, dimensions, sizes or paddings."""
        rank = self._rank(earlier)
        dimensions = [*(self.dimension() for _ in range(count)), *(self.rng.choice(earlier) if earlier else ())]
        options = [
            [self._int(earlier) for _ in range(count)],
            [self.rng.randint(0, 2) for _ in range(count)],
            [self.rng.randint(1, 3) for _ in range(count)],
            [1] * count,
            self.rng.sample(range(count), count),
            dimensions[len(dimensions) - count :],
        ]
        if count <= rank:
            axes = self.rng.sample(range(rank), count)
            options += [axes, [axis - rank for axis in axes]]
        return self.rng.choice(options)

    def format(self, port: Port) -> str:
        """A kernel for ND also takes the layouts that the rule names."""
        if "ND" in port.formats or not port.formats:
            return self.rng.choice([*port.formats, *self.formats] or ["ND"])
        return self.rng.choice(port.formats)

    def data_range(self, name: str) -> tuple[float, float] | None:
        ranges = (tensor.range for call in self.examples for tensor in call.tensors_of(name))
        return next(filter(None, ranges), None)

    def attribute(self, attr: Attr, earlier: Sequence[Shape], *, is_read: bool) -> Value:
        """A rule cannot check an attribute that it does not read, so that one mostly keeps a value that is known."""
        if attr.name in self.definition.binds:
            return UNDEFINED_DTYPE
        known = [call.attrs[attr.name] for call in self.examples]
        if attr.optional:
            known.append(self.definition.default_of(attr.name))
        varies = attr.type in (AttrType.BOOL, AttrType.INT) or (is_read and attr.type is not AttrType.FLOAT)
        if known and (not varies or self.chance(0.35 if is_read or attr.type is AttrType.BOOL else 0.75)):
            return self.rng.choice(known)
        return self._new_value(attr.type, earlier)

    def _new_value(self, type_: AttrType, earlier: Sequence[Shape]) -> Value:
        match type_:
            case AttrType.BOOL:
                return self.chance(0.5)
            case AttrType.INT:
                return self._int(earlier)
            case AttrType.FLOAT:
                return self.rng.choice([0.25, 0.5, 1.0, 2.0])
            case AttrType.STRING:
                return self.rng.choice([*self.strings, "other"])
            case AttrType.DTYPE:
                return self.rng.choice(
                    [dtype for port in self.definition.ports for dtype in port.dtypes] or ["float32"]
                )
            case AttrType.LIST_INT:
                if self.lists and self.chance(0.4):
                    return self.rng.choice(self.lists)
                return tuple(self.ints(self._length(earlier), earlier))
            case AttrType.LIST_BOOL | AttrType.LIST_FLOAT | AttrType.LIST_LIST_INT:
                assert type_.item
                return tuple(self._new_value(type_.item, earlier) for _ in range(self._length(earlier)))
            case _:
                assert_never(type_)

    def _int(self, earlier: Sequence[Shape]) -> int:
        number = self._number_of_rule(0.2)
        if number is not None and abs(number) <= _LARGEST_DIMENSION:
            return number
        return self.rng.choice([-2, -1, -1, 0, 0, 1, 1, 2, 2, 3, 4, self._rank(earlier)])

    def _length(self, earlier: Sequence[Shape]) -> int:
        number = self._number_of_rule(0.4)
        if number is not None and 0 <= number <= _LONGEST_LIST:
            return number
        return self.rng.choice([0, 1, 1, 2, 2, 3, self._rank(earlier), 2 * self._rank(earlier)])

    def _rank(self, earlier: Sequence[Shape]) -> int:
        return len(self.rng.choice(earlier)) if earlier else self.rng.randint(1, 4)

    def _number_of_rule(self, probability: float) -> int | None:
        return self.rng.choice(self.numbers) if self.numbers and self.chance(probability) else None

    def _varied(self, shape: Shape, axis: int) -> Shape:
        return [self.dimension() if index == axis else dimension for index, dimension in enumerate(shape)]


def _written_out(node: object) -> tuple[int, ...]:
    """The items of a list such as `[0, 2, 1]`, or nothing if the node is anything else."""
    if not (isinstance(node, tree.ListOf) and node.type is Type.INTS):
        return ()
    numbers = tuple(int(item.value) for item in node.items if isinstance(item, tree.Constant))
    return numbers if len(numbers) == len(node.items) else ()
