"""Random shapes and values that have a good chance of passing a rule."""

import random
from collections.abc import Sequence
from enum import Enum

from opgen.base.widths import float32
from opgen.model.blocked_formats import ORIGIN_FORMATS
from opgen.model.definition import Definition, Port
from opgen.run.generate.hints import Hints
from opgen.shapes import tree

Shape = list[int]

_SMALL_DIMENSIONS = range(2, 8)
_LARGEST_DIMENSION = 1 << 16  # for a dimension that is taken from the rule's own numbers
_LARGEST_NUMBER = 256  # for any other number that is taken from the spec
_USUAL_RANK, _HIGHEST_RANK = 5, 9
_LONGEST_LIST = 8
_SCALES = (0.5, 0.7, 1.0, 1.25, 1.3, 1.5, 2.0, 2.0, 2.5, 3.0)  # 0.7 and 1.3 show in how many bits a product is taken


class Goal(Enum):
    ORDINARY = "ordinary"
    RANK_0 = "rank 0"
    EMPTY = "empty"


_GOALS = (*[Goal.ORDINARY] * 6, Goal.RANK_0, Goal.EMPTY)


class Chooser:
    def __init__(self, definition: Definition, seed: int) -> None:
        self.definition = definition
        self.rng = random.Random(str(seed))  # as ints, 1 and -1 are the same seed
        self.hints = Hints(definition)
        self.start_call()

    def start_call(self) -> None:
        self.goal = self.rng.choice(_GOALS)
        self.boldness = self.rng.choice([0.2, 0.5, 0.8])  # the chance of a new value for an attribute that is not read
        self._sizes_differ = self.chance(0.7)
        self._unused: list[int] = []

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def near(self, number: int) -> int:
        return number + self.rng.choice([0, 0, 0, -1, 1])

    def dimension(self, variable: tree.Variable | None = None) -> int:
        """In most calls the sizes differ, because equal ones hide a wrong axis."""
        if self.goal is Goal.EMPTY and self.chance(0.3):
            return 0
        compared = self.hints.compared_with(variable) if variable else []
        sizes = [each for each in compared if isinstance(each, int) and 1 < each <= _LARGEST_DIMENSION]
        if sizes and self.chance(0.7):
            return self.near(self.rng.choice(sizes))
        least = _SMALL_DIMENSIONS.stop if self._sizes_differ else 1
        if (number := self._number_of_rule(0.2)) and least <= number <= _LARGEST_DIMENSION:
            return number * self.rng.choice([1, 1, 1, 2])
        if self.chance(0.07):
            written = [each + 1 for each in self.hints.ints if 0 < each <= _LARGEST_NUMBER]
            return self.rng.choice([*written, 8, 9, 16, 17, 24, 33, 40])
        if not self._sizes_differ:
            return self.rng.choice([1, 1, 2, 2, 3, 4, 6])
        if not self._unused:
            self._unused = self.rng.sample(_SMALL_DIMENSIONS, len(_SMALL_DIMENSIONS))
        return self._unused.pop()

    def new_shape(self, most: int = 4) -> Shape:
        if self.goal is Goal.RANK_0 and self.chance(0.7):
            return []
        rank = self._number_of_rule(0.3)
        if rank is not None and _USUAL_RANK < rank <= _HIGHEST_RANK:
            return [self.rng.choice([1, 2, 2, 3]) for _ in range(self.near(rank))]
        if rank is None or not 0 <= rank <= _USUAL_RANK:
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
        return self.rng.choice([[], [1], [1], [rank], [rank], [2 * rank], [rank, 2], [self.length(earlier)]])

    def ints(self, count: int, earlier: Sequence[Shape]) -> list[int]:
        """Numbers that could be axes, dimensions, sizes or paddings."""
        rank = self._rank(earlier)
        dimensions = [*(self.dimension() for _ in range(count)), *(self.rng.choice(earlier) if earlier else ())]
        options = [
            [self.integer(earlier) for _ in range(count)],
            [self.rng.randint(0, 2) for _ in range(count)],
            [self.rng.randint(1, 3) for _ in range(count)],
            [self.rng.choice([-1, 0, 0, 1]) for _ in range(count)],
            [self.rng.choice([-rank - 1, -rank, rank - 1, rank]) for _ in range(count)],
            [1] * count,
            self.rng.sample(range(count), count),
            dimensions[len(dimensions) - count :],
            [self.near(self.rng.choice(dimensions)) for _ in range(count)],
        ]
        if count <= rank:
            axes = self.rng.sample(range(rank), count)
            options += [axes, [axis - rank for axis in axes]]
        return self.rng.choice(options)

    def floats(self, count: int) -> list[float]:
        """Numbers that could be scale factors, or the bounds and the step of a range. They are exact in 32 bits."""
        if self.chance(0.15):
            return [self._float()] * count
        ones = self.rng.choice([0, 0, self.rng.randint(0, count)])  # leading axes often keep their sizes
        return [1.0] * ones + [self._float() for _ in range(count - ones)]

    def _float(self) -> float:
        written = [*self.hints.floats, *self.hints.numbers]
        if written and self.chance(0.3):
            number = self.rng.choice(written)
            return float32(self.rng.choice([number, number, number / 2, number + 0.5, number - 0.5]))
        return float32(self.rng.choice(_SCALES) * self.rng.choice([*[1] * 8, 0, -1]))

    def format(self, port: Port) -> str:
        """A kernel for ND also takes the layouts that the rule names."""
        formats = [origin for each in port.formats for origin in ORIGIN_FORMATS.get(each, (each,))]
        if "ND" in formats or not formats:
            return self.rng.choice([*formats, *self.hints.formats] or ["ND"])
        return self.rng.choice(formats)

    def data_range(self, name: str) -> tuple[float, float] | None:
        ranges = (tensor.range for call in self.hints.examples for tensor in call.tensors_of(name))
        return next(filter(None, ranges), None)

    def integer(self, earlier: Sequence[Shape]) -> int:
        """A number that could be an axis, a count, or a position inside or just outside an earlier dimension."""
        number = self._number_of_rule(0.15)
        if number is not None and abs(number) <= _LARGEST_NUMBER:
            return number
        if self.chance(0.3):
            dimensions = [dimension for shape in earlier for dimension in shape if dimension <= _LARGEST_NUMBER]
            size = self.rng.choice(dimensions) if dimensions and self.chance(0.6) else self._rank(earlier)
            return self.rng.choice([size, -size, size + 1, -size - 1, self.rng.randint(-size - 3, size + 3)])
        if self.chance(0.05):
            return self.rng.choice([each for each in self.hints.ints if abs(each) <= _LARGEST_NUMBER] or [5])
        return self.rng.choice([-3, -2, -1, -1, 0, 0, 1, 1, 2, 2, 3, 4])

    def length(self, earlier: Sequence[Shape]) -> int:
        number = self._number_of_rule(0.4)
        if number is not None and 0 <= number <= _LONGEST_LIST:
            return number
        return self.rng.choice([0, 1, 1, 2, 2, 3, self._rank(earlier), 2 * self._rank(earlier)])

    def _rank(self, earlier: Sequence[Shape]) -> int:
        return len(self.rng.choice(earlier)) if earlier else self.rng.randint(1, 4)

    def _number_of_rule(self, probability: float) -> int | None:
        return self.rng.choice(self.hints.numbers) if self.hints.numbers and self.chance(probability) else None

    def _varied(self, shape: Shape, axis: int) -> Shape:
        return [self.dimension() if index == axis else dimension for index, dimension in enumerate(shape)]
