"""Trace one call on fake tensors, as `torch.compile` does, and ask the trace about calls with other sizes."""

from dataclasses import replace

import torch
from torch._dynamo.source import ConstantSource
from torch._subclasses import FakeTensorMode
from torch.fx.experimental.symbolic_shapes import DimDynamic, ShapeEnv

from support.torch_calls import tensors_in


class Trace:
    """Each size above 1 is a symbol of its own. PyTorch treats 0 and 1 as constants."""

    def __init__(self, caller, call, backed):
        self.sizes = []  # that the symbols have in the call
        self._symbols = []
        self._caller = caller
        self._call = call
        self._backed = backed
        self._environment = ShapeEnv()
        with FakeTensorMode(shape_env=self._environment), self._environment.ignore_fresh_unbacked_symbols():
            self._results = tensors_in(caller.op(**caller.arguments(call, self._tensor)))

    def other_sizes(self):
        """Values for the symbols: the call's own, all doubled, one changed, and all equal ones changed together."""
        yield self.sizes
        yield [2 * size for size in self.sizes]
        for index, size in enumerate(self.sizes):
            yield [*self.sizes[:index], size + 1, *self.sizes[index + 1 :]]
        for changed in set(self.sizes):
            yield [6 * size if size == changed else size for size in self.sizes]

    def call(self, sizes):
        remaining = iter(sizes)

        def resized(name, tensor):
            if not self._caller.is_tensor(name):
                return tensor
            return replace(tensor, shape=tuple(next(remaining) if size > 1 else size for size in tensor.shape))

        in_order = {name: self._call.inputs[name] for name in self._caller.inputs if name in self._call.inputs}
        return replace(self._call, inputs=in_order).with_each_tensor(resized)

    def results(self, sizes):
        """The shape and dtype of each returned tensor."""

        def number(size):
            return size if isinstance(size, int) else int(self._value(size.node.expr, sizes))

        return [([number(size) for size in tensor.shape], tensor.dtype) for tensor in self._results]

    def failed_conditions(self, sizes):
        """Among the guards, and the checks that are left for run time."""
        checks = [each for group in self._environment.deferred_runtime_asserts.values() for each in group]
        return [each.expr for each in [*self._environment.guards, *checks] if not self._value(each.expr, sizes)]

    def _value(self, expression, sizes):
        return expression.subs(dict(zip(self._symbols, sizes, strict=True)))

    def _tensor(self, shape, dtype):
        return torch.empty([self._symbol(size) if size > 1 else size for size in shape], dtype=dtype)

    def _symbol(self, size):
        if self._backed:
            source = ConstantSource(f"size{len(self.sizes)}")
            symbol = self._environment.create_symbol(size, source, DimDynamic.DYNAMIC)
            symbolic = self._environment.create_symintnode(symbol, hint=size)
        else:
            symbolic = self._environment.create_unbacked_symint()
            torch._check(symbolic >= 0)
        self._symbols.append(symbolic.node.expr)
        self.sizes.append(size)
        return symbolic
