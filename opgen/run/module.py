"""The Python module that `render` writes for a spec, and the way back from its lines to the spec's."""

import ast
import traceback
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any

from opgen.base.findings import Finding, Location
from opgen.conventions import python
from opgen.emit import reference
from opgen.emit.banner import Banner
from opgen.model.definition import Definition
from opgen.model.terms import Side
from opgen.run.data import Arrays, with_stated_values
from opgen.run.dtypes import Array, is_inexact, widened
from opgen.run.failure import CallError, IncidentalRefusalError, RefusedError
from opgen.run.journal import BodyKey, running
from opgen.run.rounding import in_64_bits
from opgen.shapes.call import Call, members

_FUNCTIONS: dict[BodyKey, str] = {"reference": "_compute", "torch": "_compute_torch", "prepare": "_prepare"}
_LONGEST_MESSAGE = 300


class ReferenceModule:
    """The spec must have `reference`."""

    def __init__(self, definition: Definition) -> None:
        self.definition = definition
        self.inputs = definition.ports_of(Side.INPUTS)
        self.outputs = definition.ports_of(Side.OUTPUTS)
        self.parameters = [argument.name for argument in python.arguments(definition)]
        self._takes_formats = {key for key in _FUNCTIONS if python.uses_format_of(self.text(key), self.parameters)}
        self.file_name = f"<reference of {definition.name}>"
        self._tree = ast.parse(reference.emit(definition, Banner("", definition.path.name, self.file_name)))
        self._globals: dict[str, Any] = {"__name__": f"{definition.name}_ref"}
        exec(compile(self._tree, self.file_name, "exec", dont_inherit=True), self._globals)

    @cached_property
    def precise(self) -> "ReferenceModule":
        """The same module, with bodies that compute in 64 bits."""
        return ReferenceModule(in_64_bits(self.definition))

    def run_prepare(self, call: Call, arrays: Arrays) -> Arrays:
        """Make the random inputs valid. Values that the call states stay as they are."""
        if self.definition.testing.prepare is None or all(tensor.value is not None for tensor in call.tensors):
            return arrays
        prepared: dict[str, Array | tuple[Array, ...]] = {}
        for port, result in zip(self.inputs, self._run("prepare", call, arrays), strict=True):
            if port.name in arrays:
                prepared[port.name] = tuple(result or ()) if port.is_dynamic else result
        return with_stated_values(call, prepared)

    def run_reference(self, call: Call, arrays: Arrays) -> Arrays:
        """Call the public function, as users do. The outputs leave out those for which the body returned None."""
        returned = self._run("reference", call, arrays)
        outputs: dict[str, Array | tuple[Array, ...]] = {}
        for port, result in zip(self.outputs, [returned] if len(self.outputs) == 1 else returned, strict=True):
            if result is not None:
                outputs[port.name] = tuple(result) if port.is_dynamic else result
        return outputs

    def precise_output(self, call: Call, outputs: Arrays, actual: Array, inputs: Arrays) -> Array | None:
        """Compute `actual`, which is one of the outputs, again from inputs in 64 bits. None if the body cannot."""
        keywords = self.precise_keywords(call, outputs)
        try:
            with running("reference", call):
                results = self.precise.function("golden")(*(inputs.get(port.name) for port in self.inputs), **keywords)
        except BaseException:
            return None
        arrays = [array for given in outputs.values() for array in members(given)]
        computed = [result for result in results if result is not None]
        return next((result for array, result in zip(arrays, computed, strict=False) if array is actual), None)

    def kit_keywords(self, call: Call) -> dict[str, object]:
        """For the functions that the test kit calls. They take inputs of any dtype."""
        return {"input_ori_formats": list(self.formats(call).values()), **self.attributes(call)}

    def precise_keywords(self, call: Call, outputs: Arrays) -> dict[str, object]:
        """The kit's keywords, which also ask for the floats among the outputs in 64 bits."""
        dtypes = []
        for port in self.outputs:
            floats = (array for array in members(outputs.get(port.name, ())) if is_inexact(array.dtype))
            dtypes.append(next((widened(array).dtype.name for array in floats), None))
        return {"output_dtypes": dtypes, **self.kit_keywords(call)}

    def _run(self, key: BodyKey, call: Call, arrays: Arrays) -> Any:
        keywords = self.attributes(call)
        if key in self._takes_formats:
            keywords[python.formats_keyword(self.parameters)] = self.formats(call)
        try:
            with running(key, call):
                return self.function(key)(*(arrays.get(port.name) for port in self.inputs), **keywords)
        except BaseException as error:
            raise (self._failure(error) if key == "reference" else self._prepare_failure(error)) from error

    def _prepare_failure(self, error: BaseException) -> CallError:
        topic = type(error).__name__
        place = self.place_of(error, "prepare")
        if place is None:
            message = f"the result of 'prepare' does not fit the inputs: {describe(error)}"
            return CallError(Finding("kernel-error", self.definition.locate(("prepare",)), message), topic)
        message = f"'prepare' raised {describe(error)}"
        if isinstance(error, ValueError) and self.is_raised_on_purpose(error):
            return RefusedError(Finding("call-rejected", place, message), topic)
        hint = "if no data is valid for this call, reject it in 'shapes' or raise ValueError"
        return CallError(Finding("kernel-error", place, message, hint), topic)

    def _failure(self, error: BaseException) -> CallError:
        topic = type(error).__name__
        place = self.place_of(error, "reference")
        if place is None:
            message = f"the reference file raised {describe(error)}"
            return CallError(Finding("kernel-error", self.definition.locate(("reference",)), message), topic)
        message = f"the reference raised {describe(error)}"
        if isinstance(error, ValueError):
            refusal = RefusedError if self.is_raised_on_purpose(error) else IncidentalRefusalError
            return refusal(Finding("call-rejected", place, message), topic)
        hint = "if the call is not valid, reject it in 'shapes' or raise ValueError"
        return CallError(Finding("kernel-error", place, message, hint), topic)

    def function(self, name: str) -> Callable[..., Any]:
        function: Callable[..., Any] = self._globals[name]
        return function

    def attributes(self, call: Call) -> dict[str, object]:
        """The call's attributes as keyword arguments."""
        values = [call.attrs[attr.name] for attr in self.definition.op.attrs]
        return dict(zip(self.parameters[len(self.inputs) :], values, strict=True))

    def formats(self, call: Call) -> dict[str, list[str | None]]:
        """The format of each tensor of each input."""
        return {port.name: [each.format for each in call.tensors_of(port.name)] for port in self.inputs}

    def text(self, key: BodyKey) -> str:
        testing = self.definition.testing
        return {"reference": testing.reference, "torch": testing.torch, "prepare": testing.prepare}[key] or ""

    def place_of(self, error: BaseException, key: BodyKey) -> Location | None:
        """The innermost line of a body that an exception passed through, if there is one."""
        frames = reversed(list(traceback.walk_tb(error.__traceback__)))
        return self.place_of_lines((line for frame, line in frames if frame.f_code.co_filename == self.file_name), key)

    def place_of_lines(self, line_numbers: Iterable[int], key: BodyKey) -> Location | None:
        """The first of these lines of the module that is in a body."""
        functions = {node.name: node for node in self._tree.body if isinstance(node, ast.FunctionDef)}
        lines_before = functions[_FUNCTIONS[key]].body[-1].lineno - ast.parse(self.text(key)).body[-1].lineno
        lines = self.text(key).rstrip().split("\n")
        for line_number in line_numbers:
            number = line_number - lines_before
            if 1 <= number <= len(lines):
                line = lines[number - 1]
                return self.definition.locate_in_text(key, number, len(line) - len(line.lstrip()) + 1)
        return None

    def is_raised_on_purpose(self, error: BaseException) -> bool:
        """Whether a `raise` statement of this module raised the exception, and not a function of a library."""
        *_, (frame, line) = traceback.walk_tb(error.__traceback__)
        if frame.f_code.co_filename != self.file_name:
            return False
        return any(node.lineno <= line <= (node.end_lineno or node.lineno) for node in self._raise_statements)

    @cached_property
    def _raise_statements(self) -> list[ast.Raise]:
        return [node for node in ast.walk(self._tree) if isinstance(node, ast.Raise)]


def describe(error: BaseException) -> str:
    message = " ".join(str(error).split())
    if len(message) > _LONGEST_MESSAGE:
        message = f"{message[:_LONGEST_MESSAGE]}..."
    return f"{type(error).__name__}: {message}" if message else type(error).__name__
