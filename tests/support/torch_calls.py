"""An op's generated calls, as PyTorch makes them through the default schema, and what the spec expects of each."""

from dataclasses import replace
from functools import cached_property

import torch

from opgen.model.dtype_inference import dtype_source, infer_dtypes
from opgen.model.shape_inference import output_shapes
from opgen.model.supported import fits, supported_signatures, with_signature
from opgen.model.terms import AttrType, Side, Switch
from opgen.model.vocabulary import NUMPY_NAMES
from opgen.native.rule_calls import neighbours, valid_calls
from opgen.shapes.call import TensorCase, members
from opgen.shapes.evaluator import ShapeError

_CALLS = 30
_CHANGED_CALLS = 5  # of which all neighbours are tried
# PyTorch has these names, but cannot allocate such a tensor as CANN lays it out.
_UNUSABLE = {"qint8", "qint32", "quint8", "int2", "int4", "uint1", "uint2"}


def torch_dtype(name):
    """None if PyTorch lacks it."""
    return None if name in _UNUSABLE else getattr(torch, NUMPY_NAMES.get(name, name), None)


def on_meta(shape, dtype):
    return torch.empty(shape, dtype=dtype, device="meta")


def on_cpu(shape, dtype):
    return torch.ones(shape, dtype=dtype)


def tensors_in(result):
    """The tensors that an op returned, in one list."""
    return [each for each in torch.utils._pytree.tree_leaves(result) if each is not None]


def described(result):
    return [(list(tensor.shape), tensor.dtype) for tensor in tensors_in(result)]


class Caller:
    def __init__(self, definition, op):
        self.definition = definition
        self.op = op
        self.inputs = {tensor.name: tensor for tensor in definition.op.inputs}
        self.returned = [port for port in definition.ports_of(Side.OUTPUTS) if port.name not in self.inputs]
        # The macros pass a tensor of rank 4 as NCHW, whatever its strides are.
        self.signatures = [
            signature
            for signature in supported_signatures(definition)
            if all(torch_dtype(each.dtype) and each.format != "NHWC" for each in signature.types)
        ]

    @cached_property
    def valid(self):
        calls = [call for call in self._as_passed(valid_calls(self.definition, 0, _CALLS)) if not self.rejection(call)]
        assert calls
        return calls

    @cached_property
    def changed(self):
        """Calls that are one change away from a valid one. The rule rejects many of them."""
        originals = self.valid[:_CHANGED_CALLS]
        return self._as_passed(each for call in originals for each in neighbours(self.definition, call))

    def _as_passed(self, calls):
        """Those that PyTorch can make. It passes an input's values as a flat list, and a scalar has no shape."""

        def flat(name, tensor):
            if self.inputs[name].value_depend:
                return replace(tensor, shape=(len(tensor.value),))
            return replace(tensor, shape=(), value=None) if self.inputs[name].is_scalar else tensor

        return [call.with_each_tensor(flat) for call in calls if self.can_be_made(call)]

    def with_each_signature(self):
        for signature in self.signatures:
            bare = (self._without_types(call, signature) for call in self.valid)
            if call := next((each for each in bare if fits(signature, self.definition, each)), None):
                yield with_signature(call, signature, self.definition)

    def _without_types(self, call, signature):
        call = call.with_each_tensor(lambda _, each: replace(each, dtype=None, format=None, stored_format=None))
        return replace(call, attrs=with_signature(call, signature, self.definition).attrs)

    def can_be_made(self, call):
        return any(fits(signature, self.definition, call) for signature in self.signatures)

    def has_signature(self, call):
        """Whether a signature has the dtypes of the tensors that PyTorch passes."""
        inputs = {name: given for name, given in call.inputs.items() if self.is_tensor(name)}
        call = replace(call, inputs=inputs).with_each_tensor(lambda _, each: TensorCase(each.shape, dtype=each.dtype))
        return self.can_be_made(call)

    def is_tensor(self, name):
        """Whether the input is passed as tensors, and not as numbers."""
        return not (self.inputs[name].value_depend or self.inputs[name].is_scalar)

    def arguments(self, call, make_tensor):
        """By name."""
        arguments = {}
        for port in self.definition.ports_of(Side.INPUTS):
            given = call.tensors_of(port.name)
            if not given and not port.is_dynamic:
                arguments[port.name] = None
            elif self.is_tensor(port.name):
                tensors = [make_tensor(each.shape, torch_dtype(each.dtype)) for each in given]
                arguments[port.name] = tensors if port.is_dynamic else tensors[0]
            elif self.inputs[port.name].is_scalar:
                arguments[port.name] = 2.5 if Switch.SCALAR in self.inputs[port.name].switches else [0.5, 2]
            else:
                arguments[port.name] = list(given[0].value)
        for attr in self.definition.op.attrs:
            value = call.attrs[attr.name]
            if attr.type is AttrType.DTYPE:
                value = torch_dtype(value)
            arguments[attr.name] = list(value) if isinstance(value, tuple) else value
        return arguments

    def rejection(self, call):
        """The error of the rule, if it rejects the call."""
        try:
            self.expected(call)
        except ShapeError as error:
            return error
        return None

    def expected(self, call):
        """The shape and dtype of each tensor that the call returns."""
        shapes = output_shapes(self.definition.shapes, self.definition, call)
        given = {name: members(tensors)[0].dtype for name, tensors in call.inputs.items() if tensors}
        dtypes = infer_dtypes([dtype_source(self.definition, port) for port in self.returned], given, call.attrs)
        return [
            (shape, torch_dtype(dtype))
            for port, dtype in zip(self.returned, dtypes, strict=True)
            for shape in (shapes[port.name] if port.is_dynamic else [shapes[port.name]])
        ]
