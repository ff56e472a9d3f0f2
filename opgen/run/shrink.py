"""Make a failing call smaller while it still fails."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from opgen.model.definition import Definition
from opgen.model.terms import AttrType, Side
from opgen.shapes.call import Call, TensorCase

_MOST_TRIES = 400

_Shape = tuple[int, ...]


def shrink(definition: Definition, call: Call, still_fails: Callable[[Call], bool]) -> Call:
    tried = [call]
    while True:
        for smaller in _smaller_calls(definition, call):
            if smaller in tried:
                continue
            if len(tried) > _MOST_TRIES:
                return call
            tried.append(smaller)
            if still_fails(smaller):
                call = smaller
                break
        else:
            return call


def _smaller_calls(definition: Definition, call: Call) -> Iterator[Call]:
    yield from _with_fewer_arguments(definition, call)
    # Tensors often have to agree, so each change is tried on all of them before it is tried on one.
    for change in _shape_changes(call):
        yield _reshaped(call, change, list(call.inputs))
    for change in _shape_changes(call):
        for name in call.inputs:
            yield _reshaped(call, change, [name])


def _with_fewer_arguments(definition: Definition, call: Call) -> Iterator[Call]:
    for port in definition.ports_of(Side.INPUTS):
        if port.optional:
            yield replace(call, inputs={name: given for name, given in call.inputs.items() if name != port.name})
    lists = {name: given for name, given in call.inputs.items() if isinstance(given, tuple) and len(given) > 1}
    for kept in (slice(None, -1), slice(1, None)):
        shorter = {name: given[kept] for name, given in lists.items()}
        yield replace(call, inputs={**call.inputs, **shorter})
        for name, given in shorter.items():
            yield replace(call, inputs={**call.inputs, name: given})
    for attr in definition.op.attrs:
        if attr.optional and attr.type is not AttrType.DTYPE:  # a dtype is part of the signature
            yield replace(call, attrs={**call.attrs, attr.name: definition.default_of(attr.name)})


def _shape_changes(call: Call) -> Iterator[Callable[[_Shape], _Shape]]:
    shapes = [tensor.shape for tensor in call.tensors]
    rank = max(map(len, shapes), default=0)
    axes = [*range(rank), *range(-rank, 0)]
    for axis in axes:
        yield partial(_without_axis, axis)
    for dimension in sorted({dimension for shape in shapes for dimension in shape if dimension > 1}, reverse=True):
        for smaller in dict.fromkeys([1, 2, dimension // 2, dimension - 1]):
            if smaller < dimension:
                for where in (None, *axes):
                    yield partial(_with_dimension, dimension, smaller, where)


def _without_axis(axis: int, shape: _Shape) -> _Shape:
    return tuple(dimension for index, dimension in enumerate(shape) if axis not in (index, index - len(shape)))


def _with_dimension(old: int, new: int, axis: int | None, shape: _Shape) -> _Shape:
    """Replace a dimension on one axis, or on all."""
    dimensions = list(shape)
    for index, dimension in enumerate(shape):
        if dimension == old and axis in (None, index, index - len(shape)):
            dimensions[index] = new
    return tuple(dimensions)


def _reshaped(call: Call, change: Callable[[_Shape], _Shape], names: list[str]) -> Call:
    def changed(name: str, tensor: TensorCase) -> TensorCase:
        return replace(tensor, shape=change(tensor.shape)) if name in names and tensor.value is None else tensor

    return call.with_each_tensor(changed)
