"""Compare the reference with the spec's `torch` body. PyTorch is optional, so its objects have no types here."""

import importlib
from collections import Counter
from functools import cache
from types import ModuleType
from typing import Any

import numpy as np

from opgen.base.findings import Finding
from opgen.base.words import count
from opgen.model.definition import Port
from opgen.model.vocabulary import NUMPY_NAMES
from opgen.run.compare import difference, magnitude
from opgen.run.data import Arrays
from opgen.run.dtypes import Array, Family, cann_name, family, widened
from opgen.run.failure import CallError, RefusedError
from opgen.run.module import ReferenceModule, describe
from opgen.shapes.call import Call, members

# PyTorch has these names too, but no operations on them, or it means something else by them.
_UNUSABLE_DTYPES = frozenset({"int2", "int4", "uint1", "uint2", "uint4"})
# PyTorch's words when an operation lacks a dtype. It raises the same types of exception for other faults too.
_NOT_IMPLEMENTED_FOR_DTYPE = "not implemented for"


class _MissingDtypeError(Exception):
    """PyTorch has no such dtype, or no implementation for it. The text says which."""


@cache
def import_problem() -> str:
    """Why PyTorch cannot be used. It is empty if it can."""
    try:
        importlib.import_module("torch")
    except Exception as error:  # a broken installation can raise anything
        if isinstance(error, ModuleNotFoundError) and error.name == "torch":
            return "PyTorch is not installed"
        return f"PyTorch cannot be imported ({describe(error)})"
    return ""


class TorchBody:
    def __init__(self, module: ReferenceModule) -> None:
        self.compared = 0
        self.refusals: list[Finding] = []
        self.missing: Counter[str] = Counter()  # the calls that were not compared, by what PyTorch lacks
        self._module = module
        self._definition = module.definition
        self._place = module.definition.locate(("torch",))
        self._torch: ModuleType = importlib.import_module("torch")

    def check(self, call: Call, inputs: Arrays, outputs: Arrays, *, must_accept: bool) -> None:
        """The reference must agree with PyTorch on the call's own dtypes, or else on the same numbers in 64 bits.

        PyTorch rounds each step to a narrow dtype and lacks many operations for such dtypes, so the second is often
        closer.
        """
        mismatch: CallError | None = None
        obstacle: CallError | _MissingDtypeError | None = None
        for widen in (False, True):
            try:
                results = self._run(call, inputs, widen=widen)
            except (CallError, _MissingDtypeError) as error:
                obstacle = error
                continue
            mismatch = self._mismatch(inputs, outputs, results)
            if mismatch is None:
                self.compared += 1
                return
        if mismatch:
            raise mismatch
        if isinstance(obstacle, RefusedError) and not must_accept:
            self.refusals.append(obstacle.finding)
        elif isinstance(obstacle, CallError):
            raise obstacle
        else:
            self.missing[str(obstacle)] += 1

    def _run(self, call: Call, inputs: Arrays, *, widen: bool) -> Arrays:
        module = self._module
        arguments = [self._input(inputs.get(port.name), widen) for port in module.inputs]
        keywords = {"input_ori_formats": list(module.formats(call).values()), **module.attributes(call)}
        try:
            results = module.function("torch_reference")(*arguments, **keywords)
        except (Exception, SystemExit) as error:
            raise self._failure(error) from error
        outputs: dict[str, Array | tuple[Array, ...]] = {}
        for port, result in zip(module.outputs, results, strict=True):
            if result is not None:
                outputs[port.name] = tuple(map(self._array, result)) if port.is_dynamic else self._array(result)
        return outputs

    def _failure(self, error: BaseException) -> CallError | _MissingDtypeError:
        place = self._module.place_of(error, "torch")
        if place is None and str(error).startswith("PyTorch has no dtype"):  # from the reference file, not the body
            return _MissingDtypeError(str(error))
        if isinstance(error, RuntimeError) and _NOT_IMPLEMENTED_FOR_DTYPE in str(error):
            return _MissingDtypeError(describe(error))
        topic = type(error).__name__
        message = f"the reference accepts the call, but 'torch' raised {describe(error)}"
        finding = Finding("torch-error", place or self._place, message)
        if place and isinstance(error, ValueError | RuntimeError | IndexError):  # how PyTorch refuses arguments
            return RefusedError(finding, topic)
        return CallError(finding, topic)

    def _dtype(self, name: str) -> Any:
        dtype = vars(self._torch).get(NUMPY_NAMES.get(name, name))
        if name in _UNUSABLE_DTYPES or not isinstance(dtype, self._torch.dtype):
            raise _MissingDtypeError(f"PyTorch has no {name}")
        return dtype

    def _input(self, given: Array | tuple[Array, ...] | None, widen: bool) -> Any:
        if given is None:
            return None
        if isinstance(given, tuple):
            return [self._input(array, widen) for array in given]
        wide = widened(given)
        dtype = self._dtype(cann_name(wide.dtype if widen else given.dtype))
        return self._torch.tensor(wide).to(dtype)

    def _array(self, result: Any) -> Array:
        if result.is_complex():
            result = result.to(self._torch.complex128)
        elif result.is_floating_point():
            result = result.to(self._torch.float64)
        return np.asarray(result.numpy(force=True))

    def _mismatch(self, inputs: Arrays, outputs: Arrays, results: Arrays) -> CallError | None:
        input_scale = magnitude(array for given in inputs.values() for array in members(given))
        for port in self._module.outputs:
            if port.name not in outputs:
                continue
            ours, theirs = members(outputs[port.name]), members(results.get(port.name, ()))
            if message := self._difference(port, ours, theirs, input_scale):
                related = self._definition.locate(("reference",))
                return CallError(Finding("torch-mismatch", self._place, message, related=related), port.name)
        return None

    def _difference(self, port: Port, ours: tuple[Array, ...], theirs: tuple[Array, ...], input_scale: float) -> str:
        if len(ours) != len(theirs):
            return f"the reference gives {count(len(ours), 'tensor')} for {port.name}, but PyTorch gives {len(theirs)}"
        for index, (actual, expected) in enumerate(zip(ours, theirs, strict=True)):
            label = f"{port.name}[{index}]" if port.is_dynamic else port.name
            if actual.shape != expected.shape:
                return (
                    f"the reference gives {label} the shape {list(actual.shape)}, "
                    f"but PyTorch gives {list(expected.shape)}"
                )
            if family(actual.dtype) in (Family.INTEGER, Family.BOOL):
                expected = expected.astype(actual.dtype)  # as the reference casts its own result
            exact = self._definition.testing.is_exact(cann_name(actual.dtype))
            scale = max(input_scale, magnitude([expected]))
            if text := difference(actual, expected, "PyTorch", exact=exact, scale=scale):
                return f"{label} is {text}"
        return ""
