"""Calls for the comparison with a rule: valid ones, and ones that are one change away from those."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

from opgen.model.definition import Definition
from opgen.model.supported import fits, supported_signatures, with_signature
from opgen.model.terms import AttrType, Side
from opgen.run.generate import generate_calls
from opgen.shapes.call import AttrValue, Call, TensorCase

_HIGH_RANK = 9  # many kernels take at most 8
_LARGE = 70_000  # a dimension or a count that needs more than 16 bits


def valid_calls(definition: Definition, seed: int, number: int | None) -> list[Call]:
    """Calls that the rule accepts. The signatures take turns to give them dtypes and formats."""
    if definition.shapes is None:
        return []
    signatures = supported_signatures(definition)
    calls = []
    for index, call in enumerate(generate_calls(definition, seed, number).calls):
        turn = index % max(len(signatures), 1)
        in_turn = chain(signatures[turn:], signatures[:turn])
        if signature := next((each for each in in_turn if fits(each, definition, call)), None):
            calls.append(with_signature(call, signature, definition))
    return calls


def neighbours(definition: Definition, call: Call) -> Iterator[Call]:
    """The call with one change each. Most checks reject some of these."""
    for port in definition.ports_of(Side.INPUTS):
        tensors = call.tensors_of(port.name)
        if not tensors:
            continue
        *others, last = tensors
        for changed in _other_tensors(last):
            yield replace(call, inputs={**call.inputs, port.name: (*others, changed) if port.is_dynamic else changed})
        if port.is_dynamic:
            yield replace(call, inputs={**call.inputs, port.name: (*tensors, last)})
            yield replace(call, inputs={**call.inputs, port.name: tuple(others) or tensors})
        if port.optional:
            yield replace(call, inputs={name: given for name, given in call.inputs.items() if name != port.name})
    rank = max((len(tensor.shape) for tensor in call.tensors), default=0)
    for attr in definition.op.attrs:
        if attr.type is not AttrType.DTYPE:  # a dtype is part of the signature
            for value in _other_values(call.attrs[attr.name], rank):
                yield replace(call, attrs={**call.attrs, attr.name: value})


def _other_tensors(tensor: TensorCase) -> Iterator[TensorCase]:
    if tensor.value is None:
        yield from (replace(tensor, shape=shape, stored_shape=None) for shape in _other_shapes(tensor.shape))
        return
    numbers = tuple(each for each in tensor.value if not isinstance(each, complex))
    for changed in _other_lists(numbers, len(numbers)):
        value = tuple(each for each in changed if isinstance(each, int | float))
        yield replace(tensor, value=value, shape=tensor.shape if len(value) == len(tensor.value) else (len(value),))


def _other_shapes(shape: tuple[int, ...]) -> Iterator[tuple[int, ...]]:
    for axis, size in enumerate(shape):
        for other in (size + 1, 1, 0, _LARGE):
            yield (*shape[:axis], other, *shape[axis + 1 :])
    yield from (shape[1:], shape[:-1], (2, *shape), (*shape, 2), ())
    yield (1,) * (_HIGH_RANK - len(shape)) + shape


def _other_values(value: AttrValue, rank: int) -> Iterator[AttrValue]:
    if isinstance(value, bool):
        yield not value
    elif isinstance(value, int):
        yield from (value + 1, value - 1, 0, -1, -2, rank, rank + 1, -rank - 1, _LARGE)
    elif isinstance(value, float):
        yield from (0.0, -1.0, 0.5, 1.5)
    elif isinstance(value, str):
        yield from ("", "other", value.swapcase())
    else:
        yield from _other_lists(value, rank)


def _other_lists(items: tuple[AttrValue, ...], rank: int) -> Iterator[tuple[AttrValue, ...]]:
    yield from ((), items[:-1], items + items[-1:])
    for index in sorted({0, len(items) - 1}) if items else ():
        for other in _other_values(items[index], rank):
            yield (*items[:index], other, *items[index + 1 :])
