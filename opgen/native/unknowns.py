"""Hide a part of a call, as the graph compiler does when it is known only at run time."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from enum import Enum
from math import prod

from opgen.base.words import listing
from opgen.model.definition import Definition
from opgen.model.op import Tensors
from opgen.model.terms import Side, ValueDepend
from opgen.model.vocabulary import FLAGS
from opgen.native.answers import Shape
from opgen.shapes.call import UNKNOWN_DIMENSION, UNKNOWN_RANK, Call, TensorCase


class Part(Enum):
    DIMENSION = "dimension"
    RANK = "rank"
    VALUE = "value"


@dataclass(frozen=True)
class Hiding:
    """One way to know less about a call."""

    part: Part
    inputs: tuple[str, ...]
    axis: int | None = None  # the only dimension to hide

    def applied(self, call: Call) -> Call:
        return call.with_each_tensor(lambda name, tensor: self._hidden(tensor) if name in self.inputs else tensor)

    def _hidden(self, tensor: TensorCase) -> TensorCase:
        shape = tensor.shape
        if self.part is Part.RANK:
            shape = UNKNOWN_RANK
        elif self.part is Part.DIMENSION:
            shape = tuple(UNKNOWN_DIMENSION if self.axis in (None, axis) else size for axis, size in enumerate(shape))
        return replace(tensor, shape=shape, value=None, stored_shape=None)

    def __str__(self) -> str:
        names = listing((f"'{name}'" for name in self.inputs), most=3)
        if self.part is Part.VALUE:
            return f"{names} is not constant"
        if self.part is Part.RANK:
            return f"the rank of {names} is unknown"
        return f"the dimensions of {names} are unknown" if self.axis is None else f"a dimension of {names} is unknown"


def hidings(definition: Definition, call: Call, value_inputs: Collection[str]) -> Iterator[Hiding]:
    """Those that the def allows, the simplest first. A tensor with one element keeps its shape."""
    for name in call.inputs:
        if name in value_inputs and call.tensors_of(name) and not _must_be_constant(definition, name):
            yield Hiding(Part.VALUE, (name,))
    names = [
        name
        for name in call.inputs
        if name not in value_inputs
        and not _must_be_constant(definition, name)
        and any(prod(tensor.shape) > 1 for tensor in call.tensors_of(name))
    ]
    groups = list(dict.fromkeys([*((name,) for name in names), tuple(names)])) if names else []
    # An op that runs only on a CPU has no flags. It takes unknown dimensions, and does not say so of ranks.
    if not definition.op.socs or _supports(definition, "dynamic_shape_support"):
        for name in names:
            for axis in range(len(call.tensors_of(name)[0].shape)):
                yield Hiding(Part.DIMENSION, (name,), axis)
        yield from (Hiding(Part.DIMENSION, group) for group in groups)
    if _supports(definition, "dynamic_rank_support"):
        yield from (Hiding(Part.RANK, group) for group in sorted(groups, key=len, reverse=True))


def contradicts(partial: Shape, full: Shape) -> bool:
    """Whether a shape that was inferred from less is wrong, given the one that was inferred from everything."""
    if UNKNOWN_RANK in (partial, full):
        return False
    if len(partial) != len(full):
        return True
    return any(UNKNOWN_DIMENSION not in pair and pair[0] != pair[1] for pair in zip(partial, full, strict=True))


def _supports(definition: Definition, flag: str) -> bool:
    return any(chip.config.get(FLAGS[flag].key) == "true" for chip in definition.op.socs.values())


def _must_be_constant(definition: Definition, name: str) -> bool:
    views: list[Tensors] = [table for _, table in definition.shared_tables] or [definition.op]
    tensors = [tensor for view in views if (tensor := view.find(Side.INPUTS, name))]
    return bool(tensors) and all(tensor.value_depend is ValueDepend.REQUIRED for tensor in tensors)
