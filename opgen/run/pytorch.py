"""Compare the reference with the spec's `torch` body. PyTorch is optional, so its objects have no types here."""

import importlib
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial
from types import ModuleType
from typing import Any, TypeAlias

import numpy as np

from opgen.base.findings import Finding
from opgen.base.words import count
from opgen.model.definition import Port
from opgen.model.vocabulary import NUMPY_NAMES
from opgen.run.compare import difference, same
from opgen.run.data import Arrays
from opgen.run.dtypes import Array, Family, cann_name, family, widened
from opgen.run.failure import CallError, RefusedError
from opgen.run.journal import running
from opgen.run.module import ReferenceModule, describe
from opgen.run.rounding import is_rounding
from opgen.shapes.call import Call, members

# PyTorch has these names too, but no operations on them, or it means something else by them.
_UNUSABLE_DTYPES = frozenset({"int2", "int4", "uint1", "uint2", "uint4"})
# PyTorch's words when an operation lacks a dtype. It raises the same types of exception for other faults too.
_NOT_IMPLEMENTED_FOR_DTYPE = "not implemented for"

_Excuse: TypeAlias = Callable[[Port, int], Array]  # which elements of a tensor of an output differ only by rounding


class _MissingDtypeError(Exception):
    """PyTorch has no such dtype, or no implementation for it. The text says which."""


class _ChangedInputError(CallError):
    """The body wrote to one of its inputs."""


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
        closer. Floats that are still not close must differ only by rounding.
        """
        obstacle: CallError | _MissingDtypeError | None = None
        latest: Arrays | None = None
        for widen in (False, True):
            try:
                latest = self._run(self._module, call, inputs, self._module.kit_keywords(call), widen=widen)
            except _ChangedInputError:
                raise
            except (CallError, _MissingDtypeError) as error:
                obstacle = error
                continue
            if self._mismatch(outputs, latest) is None:
                self.compared += 1
                return
        if latest is not None:
            if mismatch := self._mismatch(outputs, latest, partial(self._is_rounding, call, inputs, outputs)):
                raise mismatch
            self.compared += 1
            return
        if isinstance(obstacle, RefusedError) and not must_accept:
            self.refusals.append(obstacle.finding)
        elif isinstance(obstacle, CallError):
            raise obstacle
        else:
            self.missing[str(obstacle)] += 1

    def _run(
        self, module: ReferenceModule, call: Call, inputs: Arrays, keywords: Mapping[str, object], *, widen: bool
    ) -> Arrays:
        arguments = [self._input(inputs.get(port.name), widen) for port in module.inputs]
        try:
            with running("torch", call):
                results = module.function("torch_reference")(*arguments, **keywords)
        except BaseException as error:
            raise self._failure(error) from error
        if not widen:  # in 64 bits, x.double() is no longer a copy
            self._check_unchanged(inputs, arguments)
        outputs: dict[str, Array | tuple[Array, ...]] = {}
        for port, result in zip(module.outputs, results, strict=True):
            if result is not None:
                outputs[port.name] = tuple(map(self._array, result)) if port.is_dynamic else self._array(result)
        return outputs

    def _check_unchanged(self, inputs: Arrays, arguments: Sequence[Any]) -> None:
        for port, argument in zip(self._module.inputs, arguments, strict=True):
            if port.name not in inputs:
                continue
            for tensor, array in zip(
                argument if port.is_dynamic else [argument], members(inputs[port.name]), strict=True
            ):
                if not same(self._array(tensor), array).all():
                    message = f"'torch' changes its input {port.name}"
                    hint = "the test kit does not copy the inputs, so change a clone() instead"
                    raise _ChangedInputError(Finding("torch-error", self._place, message, hint), port.name)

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

    def _is_rounding(self, call: Call, inputs: Arrays, outputs: Arrays, port: Port, index: int) -> Array:
        actual = members(outputs[port.name])[index]
        keywords = self._module.precise_keywords(call, outputs)

        def theirs(arrays: Arrays) -> Array | None:
            try:
                results = self._run(self._module.precise, call, arrays, keywords, widen=True)
            except (CallError, _MissingDtypeError):
                return None
            tensors = members(results.get(port.name, ()))
            return tensors[index] if index < len(tensors) else None

        return is_rounding(actual, inputs, partial(self._module.precise_output, call, outputs, actual), theirs)

    def _mismatch(self, outputs: Arrays, results: Arrays, excuse: _Excuse | None = None) -> CallError | None:
        for port in self._module.outputs:
            ours, theirs = members(outputs.get(port.name, ())), members(results.get(port.name, ()))
            if theirs and port.name not in outputs:
                message = f"the reference returns None for {port.name}, but PyTorch computes it"
            else:
                message = self._difference(port, ours, theirs, excuse)
            if message:
                related = self._definition.locate(("reference",))
                return CallError(Finding("torch-mismatch", self._place, message, related=related), port.name)
        return None

    def _difference(
        self, port: Port, ours: tuple[Array, ...], theirs: tuple[Array, ...], excuse: _Excuse | None
    ) -> str:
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
            excused = partial(excuse, port, index) if excuse else None
            if text := difference(actual, expected, "PyTorch", exact=exact, excused=excused):
                return f"{label} is {text}"
        return ""
