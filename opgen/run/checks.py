"""Run one call, and check what comes out. Each check raises a `CallError`."""

import math
import operator
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from opgen.base import limits
from opgen.base.findings import Finding, Location
from opgen.base.words import count
from opgen.model.cases import Case
from opgen.model.definition import Definition, Port
from opgen.model.dtype_inference import DtypeError, dtype_sources, infer_dtypes
from opgen.model.shape_inference import limit_reported, output_shapes, output_tensors, registered_call
from opgen.model.supported import Supported, fits
from opgen.model.terms import Side
from opgen.model.values import InvalidValueError
from opgen.run.compare import FLOAT32_EPSILON, difference, shape_matches
from opgen.run.data import Arrays, input_arrays, with_stated_values
from opgen.run.dtypes import Array, Family, cann_name, family, is_inexact
from opgen.run.failure import CallError, CallTooLargeError, CaseMismatchError, RefusedError
from opgen.run.module import ReferenceModule
from opgen.run.pytorch import TorchBody
from opgen.run.rounding import is_rounding
from opgen.shapes.bounds import extreme_shapes
from opgen.shapes.call import Call, TensorCase, members
from opgen.shapes.evaluator import ShapeError
from opgen.shapes.interface import READABLE_FLOATS
from opgen.shapes.tree import Assign

Shape = Sequence[int]
Shapes = Mapping[str, Sequence[Shape]]  # of each output's tensors, if the rule knows how many there are


class Checker:
    def __init__(self, definition: Definition, signatures: Sequence[Supported], *, use_torch: bool) -> None:
        self.computed: set[str] = set()  # the outputs that some call has given
        self.present: set[str] = set()  # the inputs that some accepted call had
        self.absent: set[str] = set()  # and those that one left out
        self._definition = definition
        self._signatures = signatures
        self._outputs = definition.ports_of(Side.OUTPUTS)
        self._rule = definition.shapes
        self._dtype_sources = dtype_sources(definition) if self._rule else None
        module = None if definition.testing.reference is None else ReferenceModule(definition)
        self._module = module
        self.torch = TorchBody(module) if module and use_torch and definition.testing.torch is not None else None

    def check_rule(self, call: Call, case: Case | None = None) -> Shapes:
        """Run the rule alone, and compare it with the shapes that the case states."""
        if self._rule is None:
            return {}
        try:
            inferred = output_tensors(self._rule, output_shapes(self._rule, self._definition, call))
        except ShapeError as error:
            place = self._definition.locate(("shapes",))
            if error.source:
                place = self._definition.locate_in_text("shapes", error.source.line, error.source.column)
            raise RefusedError(Finding("call-rejected", place, f"the shape rule rejects the call: {error}")) from None
        except InvalidValueError as error:
            raise RefusedError(Finding("call-rejected", self._definition.locate(("shapes",)), str(error))) from None

        shapes = {name: [each.shape for each in members(given)] for name, given in inferred.items()}
        if case:
            self._compare_rule_with_case(shapes, case)
        return shapes

    def check(self, call: Call, signature: Supported, case: Case | None = None) -> None:
        """Run the rule and the reference on a call that has the signature's dtypes. A case with `fails` stops there."""
        assert self._module is not None
        shapes = self.check_rule(call, case)
        self._check_size(call, shapes, case)
        inputs = self._module.run_prepare(call, input_arrays(call))
        if (constant := self._with_values(call, inputs)) != call:
            shapes = self.check_rule(constant)
            self._check_size(call, shapes, case)
        outputs = self._module.run_reference(call, inputs)
        if case and case.fails:
            return

        self.computed.update(outputs)
        self.present.update(name for name, given in inputs.items() if members(given))
        self.absent.update(port.name for port in self._definition.ports_of(Side.INPUTS) if port.name not in inputs)
        self._check_shapes(constant, outputs, shapes)
        self._check_signature(call, signature, outputs)
        self._check_dtype_inference(call, outputs)
        if case:
            self._compare_reference_with_case(call, inputs, outputs, case)
        if self.torch:
            self.torch.check(call, inputs, outputs, must_accept=case is not None)

    def _check_size(self, call: Call, shapes: Shapes, case: Case | None) -> None:
        all_shapes: list[Shape] = [tensor.shape for tensor in call.tensors]
        all_shapes += [shape for group in shapes.values() for shape in group]
        # NumPy also refuses an empty array whose other dimensions are huge.
        elements = sum(math.prod(max(dimension, 1) for dimension in shape) for shape in all_shapes)
        if elements > limits.TEST_ELEMENTS:
            place = self._definition.locate(("cases", case.name) if case else ("shapes",))
            message = f"the tensors exceed the limit of {limits.TEST_ELEMENTS:,} elements"
            raise CallTooLargeError(Finding("limit-exceeded", place, message, "use smaller shapes"))

    def _with_values(self, call: Call, arrays: Arrays) -> Call:
        """The call with its random data as values, where the rule reads those."""
        inputs = dict(call.inputs)
        for declared in self._rule.value_inputs if self._rule else ():
            tensor, array = inputs.get(declared.name), arrays.get(declared.name)
            if not isinstance(tensor, TensorCase) or not isinstance(array, np.ndarray):
                continue
            is_float = not declared.is_integer and cann_name(array.dtype) in READABLE_FLOATS
            if tensor.value is None and (is_float or family(array.dtype) is Family.INTEGER):
                inputs[declared.name] = replace(tensor, value=tuple(array.ravel().tolist()))
        return replace(call, inputs=inputs)

    def _check_shapes(self, call: Call, outputs: Arrays, shapes: Shapes) -> None:
        # None means an output that a call does not compute, but a body with no result at all lacks a `return`.
        if not outputs and any(not port.optional for port in self._outputs):
            place = self._definition.locate(("reference",))
            raise CallError(Finding("kernel-error", place, "the reference returns None", "return the outputs"))
        for port in self._outputs:
            if port.name not in outputs:
                continue
            actual = [array.shape for array in members(outputs[port.name])]
            if problem := self._shape_problem(call, port, shapes.get(port.name), actual):
                message = f"the reference gives {port.name} {_text(port, actual)}, but the shape rule {problem}"
                place, related = self._rule_line(port), self._definition.locate(("reference",))
                raise CallError(Finding("shape-mismatch", place, message, related=related), port.name)

    def _shape_problem(self, call: Call, port: Port, inferred: Sequence[Shape] | None, actual: Sequence[Shape]) -> str:
        """The call is static, so the rule must give the actual shapes, except where `unknown(most)` bounds them."""
        if self._rule is None or inferred == actual:
            return ""
        given = "an unknown number of tensors" if inferred is None else _text(port, inferred)
        if inferred is not None and not _all_match(inferred, actual):
            return f"gives {given}"
        with limit_reported(self._definition):
            extremes = list(extreme_shapes(self._rule, registered_call(self._definition, call)))
        results = [output_tensors(self._rule, extreme).get(port.name) for extreme in extremes]
        if any(result is None or not all(each.has_known_shape for each in members(result)) for result in results):
            return f"gives {given}; only unknown(most) may leave a dimension open when the inputs are known"
        return _excess(port, [[each.shape for each in members(result or ())] for result in results], actual)

    def _rule_line(self, port: Port) -> Location:
        """The statement that sets an output, or the whole rule if several do."""
        assert self._rule is not None
        variable = self._rule.results[self._outputs.index(port)]
        sources = [node.source for node in self._rule.nodes if isinstance(node, Assign) and variable in node.targets]
        if len(sources) == 1:
            return self._definition.locate_in_text("shapes", sources[0].line, sources[0].column)
        return self._definition.locate(("shapes",))

    def _check_signature(self, call: Call, signature: Supported, outputs: Arrays) -> None:
        for port in self._outputs:
            wanted = signature.tensors.get(port.where)
            for array in members(outputs.get(port.name, ())):
                dtype = cann_name(array.dtype)
                if wanted and dtype != wanted.dtype and not self._is_supported(call, port, dtype):
                    message = f"the reference gives {port.name} the dtype {dtype}, but the signature has {wanted.dtype}"
                    raise self._dtype_error(port, message)

    def _is_supported(self, call: Call, port: Port, dtype: str) -> bool:
        """Whether another signature has the same inputs, and this dtype for the output."""
        if not self._definition.op.socs:  # on a CPU, each tensor takes any dtype from its own set
            return dtype in port.dtypes
        for signature in self._signatures:
            tensor = signature.tensors.get(port.where)
            if tensor and tensor.dtype == dtype and fits(signature, self._definition, call):
                return True
        return False

    def _check_dtype_inference(self, call: Call, outputs: Arrays) -> None:
        if not self._dtype_sources:
            return
        dtypes = call.dtypes
        for port, source in zip(self._outputs, self._dtype_sources, strict=True):
            try:
                [inferred] = infer_dtypes([source], dtypes, call.attrs)
            except DtypeError as error:
                raise self._dtype_error(
                    port, f"the reference accepts the call, but InferDataType rejects it: {error}"
                ) from None
            for array in members(outputs.get(port.name, ())):
                if (dtype := cann_name(array.dtype)) != inferred:
                    message = f"the reference gives {port.name} the dtype {dtype}, but InferDataType gives {inferred}"
                    raise self._dtype_error(port, message)

    def _dtype_error(self, port: Port, message: str) -> CallError:
        return CallError(Finding("dtype-mismatch", self._definition.locate_anywhere(port.where), message))

    def _compare_rule_with_case(self, shapes: Shapes, case: Case) -> None:
        for port in self._outputs:
            if port.name not in case.outputs:
                continue
            stated = [tensor.shape for tensor in members(case.outputs[port.name])]
            inferred = shapes.get(port.name)
            # If the reference runs too, it decides what the rule leaves unknown.
            if case.is_runnable and self._module:
                agrees = inferred is None or _all_match(inferred, stated)
            else:
                agrees = inferred is not None and [tuple(shape) for shape in inferred] == stated
            if not agrees:
                given = "an unknown number of tensors" if inferred is None else _text(port, inferred)
                message = f"the shape rule gives {port.name} {given}, but the case expects {_text(port, stated)}"
                raise self._case_error("shape-mismatch", case, port, message)

    def _compare_reference_with_case(self, call: Call, inputs: Arrays, outputs: Arrays, case: Case) -> None:
        for port in self._outputs:
            if port.name not in case.outputs:
                continue
            if port.name not in outputs:
                raise self._case_error("shape-mismatch", case, port, f"the reference returns None for {port.name}")
            tensors, arrays = members(case.outputs[port.name]), members(outputs[port.name])
            stated, actual = [tensor.shape for tensor in tensors], [array.shape for array in arrays]
            if not _all_match(stated, actual):
                message = f"the reference gives {port.name} {_text(port, actual)}, "
                raise self._case_error(
                    "shape-mismatch", case, port, f"{message}but the case expects {_text(port, stated)}"
                )
            for index, (tensor, array) in enumerate(zip(tensors, arrays, strict=True)):
                label = f"{port.name}[{index}]" if port.is_dynamic else port.name
                if tensor.dtype not in (None, cann_name(array.dtype)):
                    message = f"{label} has the dtype {cann_name(array.dtype)}, not {tensor.dtype}"
                    raise self._case_error("dtype-mismatch", case, port, message)
                if text := self._value_difference(call, inputs, outputs, array, tensor):
                    raise self._case_error("value-mismatch", case, port, f"{label} is {text}")

    def _value_difference(self, call: Call, inputs: Arrays, outputs: Arrays, array: Array, tensor: TensorCase) -> str:
        if tensor.value is None:
            return ""
        expected = np.array(tensor.value, None if is_inexact(array.dtype) else object).reshape(array.shape)
        exact = self._definition.testing.is_exact(cann_name(array.dtype))
        assert self._module is not None
        ours = partial(self._module.precise_output, call, outputs, array)

        def excused() -> Array:
            """The author may have computed with the numbers as they are written, or as the dtype rounds them."""
            written, rounded = (
                is_rounding(array, given, ours, lambda _: expected + 0.0, FLOAT32_EPSILON)
                for given in (with_stated_values(call, inputs, rounded=False), inputs)
            )
            return np.asarray(written | rounded)

        # People write about seven digits, even for a double.
        return difference(array, expected, "the case", exact=exact, least_epsilon=FLOAT32_EPSILON, excused=excused)

    def _case_error(self, rule: str, case: Case, port: Port, message: str) -> CaseMismatchError:
        place = self._definition.locate(("cases", case.name, "outputs", port.name))
        return CaseMismatchError(Finding(rule, place, message))


def _all_match(patterns: Sequence[Shape], shapes: Sequence[Shape]) -> bool:
    return len(patterns) == len(shapes) and all(map(shape_matches, patterns, shapes))


def _excess(port: Port, extremes: Sequence[Sequence[Shape]], actual: Sequence[Shape]) -> str:
    """How the actual shapes exceed those at the ends of each `unknown(most)`, in number, in rank or in a dimension."""
    if not extremes:
        return "rejects the call when unknown(most) is 0, and when it is 'most'"
    if len(actual) > (most := max(map(len, extremes))):
        return f"allows at most {count(most, 'tensor')}"
    for index, shape in enumerate(actual):
        bounds = [shapes[index] for shapes in extremes if index < len(shapes)]
        if len(shape) > (most := max(map(len, bounds))):
            return f"allows at most the rank {most}"
        largest = [max(sizes) for sizes in zip(*(bound for bound in bounds if len(bound) == len(shape)), strict=True)]
        if any(map(operator.gt, shape, largest)):
            return f"allows at most the shape {largest}" + (f" for {port.name}[{index}]" if port.is_dynamic else "")
    return ""


def _text(port: Port, shapes: Iterable[Shape]) -> str:
    lists = [list(shape) for shape in shapes]
    return f"the shapes {lists}" if port.is_dynamic else f"the shape {lists[0]}"
