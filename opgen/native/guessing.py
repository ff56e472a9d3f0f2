"""Guess calls of an op from its def, and from the literals in its C++."""

import random
import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import product
from math import prod

from typing_extensions import assert_never

from opgen.cpp import lexer
from opgen.model.cases import UNDEFINED_DTYPE
from opgen.model.definition import Definition, Port
from opgen.model.op import Attr, Value
from opgen.model.supported import fits, supported_signatures, with_signature
from opgen.model.terms import AttrType, Side
from opgen.shapes.call import Call, TensorCase, TensorOrList

_Shape = tuple[int, ...]

_PLAIN_SHAPES = ((4, 6), (4, 6, 8), (2, 4, 6, 8), (4,), (2, 4, 6, 8, 10), (8, 8), (8, 8, 8), (8, 8, 8, 8))
_DIMENSIONS = (1, 2, 3, 4, 6, 8, 16, 32, 64, 128)
LAYOUT_RANKS = {"NCHW": 4, "NHWC": 4, "HWCN": 4, "NCDHW": 5, "NDHWC": 5, "DHWCN": 5}
_LIST_LENGTH = 2  # of each dynamic input and output
_LIST_LENGTH_NAME = re.compile(r"n|num|num_?split|num_?partitions", re.IGNORECASE)  # CANN's names for that attribute
_MOST_VALUES = 64  # in one tensor


class Guesser:
    """Its calls fit the def, and have values for the inputs whose values the function gets. The op may reject them."""

    def __init__(self, definition: Definition, code: str, value_inputs: Collection[str], seed: int) -> None:
        self._definition = definition
        self._value_inputs = value_inputs
        self._rng = random.Random(seed)
        self._inputs = definition.ports_of(Side.INPUTS)
        self._signatures = supported_signatures(definition)
        self._numbers, self._words = _literals(code)
        self._formats = [name for name in LAYOUT_RANKS if f"FORMAT_{name}" in code]
        has_lists = any(port.is_dynamic for port in definition.ports)
        self._lengths = {
            attr.name: _LIST_LENGTH
            for attr in definition.op.attrs
            if has_lists and attr.type is AttrType.INT and _LIST_LENGTH_NAME.fullmatch(attr.name)
        }
        fixed = {*self._lengths, *definition.binds}
        self._free_attrs = [attr for attr in definition.op.attrs if attr.name not in fixed]

    def plain_calls(self) -> Iterator[Call]:
        """Default attributes and equal shapes, with all optional inputs and with none."""
        for has_optional, shape in product((True, False), _PLAIN_SHAPES):
            ports = [port for port in self._inputs if has_optional or not port.optional]
            for number in (1, 0):
                inputs = {port.name: _repeated(port, self._plain_tensor(port, shape, number)) for port in ports}
                attrs = {attr.name: self._plain_value(attr, len(shape), number) for attr in self._definition.op.attrs}
                outputs = self._definition.ports_of(Side.OUTPUTS)
                counts = {port.name: _LIST_LENGTH for port in outputs if port.is_dynamic}
                yield self.typed(Call(inputs, attrs | self._lengths, counts))

    def _plain_tensor(self, port: Port, shape: _Shape, number: int) -> TensorCase:
        if port.name not in self._value_inputs:
            return TensorCase(shape)
        value = (2,) * len(shape) if number else (0,)  # sizes, or an axis
        return TensorCase((len(value),), value)

    def _plain_value(self, attr: Attr, rank: int, number: int) -> Value:
        if attr.name in self._definition.binds:
            return UNDEFINED_DTYPE
        if attr.optional:
            return self._definition.default_of(attr.name)
        values: dict[AttrType, Value] = {
            AttrType.INT: 2 if number else 1,
            AttrType.FLOAT: 1.0,
            AttrType.STRING: self._words[0] if self._words else "",
            AttrType.LIST_INT: (1,) * (rank if number else 1),
            AttrType.LIST_FLOAT: (1.0,) * (rank if number else 1),
        }
        return values.get(attr.type, attr.default) or attr.default_or_zero

    def typed(self, call: Call) -> Call:
        """The call with the dtypes and formats that it does not state, from the first signature that fits."""
        if all(tensor.dtype and tensor.format for tensor in call.tensors) and not self._definition.binds:
            return call
        signature = next((each for each in self._signatures if fits(each, self._definition, call)), None)
        return with_signature(call, signature, self._definition) if signature else call

    def lacks_values(self, call: Call) -> bool:
        return any(tensor.value is None for name in self._value_inputs for tensor in call.tensors_of(name))

    def with_values(self, call: Call) -> Call:
        """The call with guesses for the values that it lacks."""
        return call.with_each_tensor(
            lambda name, tensor: (
                self._filled(call, tensor) if name in self._value_inputs and tensor.value is None else tensor
            )
        )

    def _filled(self, call: Call, tensor: TensorCase) -> TensorCase:
        shape = tensor.shape if prod(tensor.shape) <= _MOST_VALUES else (self._length(call),)
        return replace(tensor, shape=shape, value=self._integers(call, prod(shape)))

    def mutated(self, call: Call) -> Call:
        """The call with a few random changes."""
        changes = [self._with_signature]
        if call.inputs:
            changes += [self._with_shape] * 5 + [self._with_dimension] * 2 + [self._with_rank, self._with_format]
        if self._free_attrs:
            changes += [self._with_attr] * min(2 + len(self._free_attrs), 8)
        if any(port.optional for port in self._inputs):
            changes += [self._with_optional_input] * 2
        for _ in range(self._rng.choice((1, 1, 1, 2, 2, 3, 6))):
            if call.inputs or self._free_attrs:
                call = self._rng.choice(changes)(call)
        return call

    def _with_signature(self, call: Call) -> Call:
        if not self._signatures:
            return call
        signature = self._rng.choice(self._signatures)
        untyped = call.with_each_tensor(lambda _, tensor: TensorCase(tensor.shape, tensor.value))
        changed = with_signature(untyped, signature, self._definition)
        return changed if fits(signature, self._definition, changed) else call  # a dtype may not hold the values

    def _with_format(self, call: Call) -> Call:
        """A kernel for ND takes any plain layout, and some functions ask which one it is."""
        if not self._formats:
            return self._with_shape(call)
        layout = self._rng.choice(self._formats)
        shape = self._shape(call, LAYOUT_RANKS[layout])
        rank = max((len(tensor.shape) for tensor in call.tensors), default=0)

        def changed(_: str, tensor: TensorCase) -> TensorCase:
            if tensor.value is not None or len(tensor.shape) < rank:
                return tensor
            new_shape = tensor.shape if rank == len(shape) else shape
            return replace(tensor, shape=new_shape, format=layout, stored_format=layout, stored_shape=None)

        return call.with_each_tensor(changed)

    def _with_shape(self, call: Call) -> Call:
        """A new shape or value for one input, and sometimes for all inputs after it."""
        names = [port.name for port in self._inputs if port.name in call.inputs]
        if not names:
            return call
        first = self._rng.randrange(len(names))
        chosen = names[first:] if self._rng.random() < 0.25 else [names[first]]
        shape = self._related_shape(call)

        def changed(name: str, tensor: TensorCase) -> TensorCase:
            if name not in chosen:
                return tensor
            if name not in self._value_inputs:
                return replace(tensor, shape=shape, value=None, stored_shape=None)
            length = self._length(call)
            own_shape = self._rng.choice([(), (length,), (length,), (length,), (length, 2), tensor.shape])
            return self._filled(call, replace(tensor, shape=own_shape))

        return call.with_each_tensor(changed)

    def _with_dimension(self, call: Call) -> Call:
        """Another size for one dimension, in all the tensors that share it."""
        old, new = self._dimension(call), self._number()
        return call.with_each_tensor(
            lambda _, tensor: _reshaped(tensor, tuple(new if each == old else each for each in tensor.shape))
        )

    def _with_rank(self, call: Call) -> Call:
        """One more or one less leading dimension, in all tensors."""
        if self._rng.random() < 0.5:
            return call.with_each_tensor(lambda _, tensor: _reshaped(tensor, tensor.shape[1:] or tensor.shape))
        new = self._dimension(call)
        return call.with_each_tensor(lambda _, tensor: _reshaped(tensor, (new, *tensor.shape)[-6:]))

    def _with_optional_input(self, call: Call) -> Call:
        port = self._rng.choice([port for port in self._inputs if port.optional])
        if port.name in call.inputs:
            return replace(call, inputs={name: given for name, given in call.inputs.items() if name != port.name})
        added = _repeated(port, TensorCase(self._related_shape(call)))
        return self.typed(self.with_values(replace(call, inputs={**call.inputs, port.name: added})))

    def _with_attr(self, call: Call) -> Call:
        attr = self._rng.choice(self._free_attrs)
        return replace(call, attrs={**call.attrs, attr.name: self._value(call, attr)})

    def _value(self, call: Call, attr: Attr) -> Value:
        choice = self._rng.choice
        match attr.type:
            case AttrType.BOOL:
                return not call.attrs[attr.name]
            case AttrType.INT:
                return choice([1, 2, -1, self._axis(call), self._dimension(call), self._number()])
            case AttrType.FLOAT:
                return choice([0.5, 1.0, 2.0])
            case AttrType.STRING:
                return choice(self._words or [attr.default_or_zero])
            case AttrType.DTYPE:
                return choice([dtype for port in self._definition.ports for dtype in port.dtypes] or ["float32"])
            case AttrType.LIST_BOOL:
                return tuple(choice([False, True]) for _ in range(self._length(call)))
            case AttrType.LIST_INT:
                return self._integers(call, self._length(call))
            case AttrType.LIST_FLOAT:
                return (choice([0.5, 1.0, 2.0]),) * self._length(call)
            case AttrType.LIST_LIST_INT:
                return tuple(self._integers(call, 2) for _ in range(self._length(call)))
            case _:
                assert_never(attr.type)

    def _related_shape(self, call: Call) -> _Shape:
        other = self._some_shape(call)
        cut = self._rng.randint(0, len(other))
        choices = [other, other[:cut], other[cut:], (*other[:-1], self._number()), (1,), (self._dimension(call),)]
        return self._rng.choice([*choices, *(self._shape(call, self._rng.randint(1, 5)) for _ in range(3))])

    def _shape(self, call: Call, rank: int) -> _Shape:
        return tuple(self._dimension(call) if self._rng.random() < 0.7 else self._number() for _ in range(rank))

    def _integers(self, call: Call, length: int) -> tuple[int, ...]:
        """Sizes, axes, or one small number many times."""
        match self._rng.randrange(5):
            case 0:
                return self._shape(call, length)
            case 1:
                return tuple(self._rng.sample(range(length), length))
            case 2 if len(shape := self._some_shape(call)) == length:
                return shape
        return (self._rng.choice((0, 1, 1, 2)),) * length

    def _some_shape(self, call: Call) -> _Shape:
        shapes = [tensor.shape for tensor in call.tensors if tensor.value is None]
        return self._rng.choice(shapes) if shapes else _PLAIN_SHAPES[0]

    def _length(self, call: Call) -> int:
        rank = len(self._some_shape(call)) or 1
        return self._rng.choice((1, 1, 2, 2, 3, 4, 5, 6, rank, rank, rank, 2 * rank))

    def _axis(self, call: Call) -> int:
        return self._rng.randrange(len(self._some_shape(call)) or 1)

    def _dimension(self, call: Call) -> int:
        """One that the call has."""
        return self._rng.choice(self._some_shape(call) or (1,))

    def _number(self) -> int:
        return self._rng.choice(self._numbers if self._numbers and self._rng.random() < 0.5 else _DIMENSIONS)


def _repeated(port: Port, tensor: TensorCase) -> TensorOrList:
    return (tensor,) * _LIST_LENGTH if port.is_dynamic else tensor


def _reshaped(tensor: TensorCase, shape: _Shape) -> TensorCase:
    return tensor if tensor.value is not None else replace(tensor, shape=shape, stored_shape=None)


def _literals(code: str) -> tuple[list[int], list[str]]:
    """The positive integers and the one-word strings. Those that the code compares with come first."""
    numbers: set[int] = set()
    words: dict[str, bool] = {}
    tokens = [token for token in lexer.tokens(lexer.without_comments(code)) if not lexer.is_blank(token)]
    for before, token in zip(["", *tokens], tokens, strict=False):
        if number := re.fullmatch(r"([1-9]\d{0,3})[uUlL]*", token):
            numbers.add(int(number[1]))
        elif re.fullmatch(r'"\w{1,24}"', token):
            words[token[1:-1]] = words.get(token[1:-1], False) or before in ("==", "!=")
    return sorted(numbers), sorted(words, key=lambda word: not words[word])
