"""The Python module that `render` writes for a spec, and the way back from its lines to the spec's."""

import ast
import traceback
from collections.abc import Callable
from functools import cached_property
from typing import Any, Literal

from opgen.base.findings import Finding, Location
from opgen.conventions import python
from opgen.emit import reference
from opgen.emit.banner import Banner
from opgen.model.definition import Definition
from opgen.model.terms import Side
from opgen.run.data import Arrays
from opgen.run.dtypes import Array
from opgen.run.failure import CallError, IncidentalRefusalError, RefusedError
from opgen.shapes.call import Call

BodyKey = Literal["reference", "torch"]

_FUNCTIONS: dict[BodyKey, str] = {"reference": "_compute", "torch": "_compute_torch"}
_LONGEST_MESSAGE = 300


class ReferenceModule:
    """The spec must have `reference`."""

    def __init__(self, definition: Definition) -> None:
        self.definition = definition
        self.inputs = definition.ports_of(Side.INPUTS)
        self.outputs = definition.ports_of(Side.OUTPUTS)
        self.parameters = [argument.name for argument in python.arguments(definition)]
        self._takes_formats = python.uses_format_of(self.text("reference"), self.parameters)
        self._file_name = f"<reference of {definition.name}>"
        self._tree = ast.parse(reference.emit(definition, Banner("", definition.path.name, self._file_name)))
        self._globals: dict[str, Any] = {"__name__": f"{definition.name}_ref"}
        exec(compile(self._tree, self._file_name, "exec", dont_inherit=True), self._globals)

    def run_reference(self, call: Call, arrays: Arrays) -> Arrays:
        """Call the public function, as users do. The outputs leave out those for which the body returned None."""
        keywords = self.attributes(call)
        if self._takes_formats:
            keywords[python.formats_keyword(self.parameters)] = self.formats(call)
        try:
            returned = self.function("reference")(*(arrays.get(port.name) for port in self.inputs), **keywords)
        except (Exception, SystemExit) as error:
            raise self._failure(error) from error

        outputs: dict[str, Array | tuple[Array, ...]] = {}
        for port, result in zip(self.outputs, [returned] if len(self.outputs) == 1 else returned, strict=True):
            if result is not None:
                outputs[port.name] = tuple(result) if port.is_dynamic else result
        return outputs

    def _failure(self, error: BaseException) -> CallError:
        topic = type(error).__name__
        place = self.place_of(error, "reference")
        if place is None:
            message = f"the reference file raised {describe(error)}"
            return CallError(Finding("kernel-error", self.definition.locate(("reference",)), message), topic)
        message = f"the reference raised {describe(error)}"
        if isinstance(error, ValueError):
            refusal = RefusedError if self._is_raised_on_purpose(error) else IncidentalRefusalError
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
        return (self.definition.testing.reference if key == "reference" else self.definition.testing.torch) or ""

    def place_of(self, error: BaseException, key: BodyKey) -> Location | None:
        """The innermost line of a body that an exception passed through, if there is one."""
        functions = {node.name: node for node in self._tree.body if isinstance(node, ast.FunctionDef)}
        lines_before = functions[_FUNCTIONS[key]].body[-1].lineno - ast.parse(self.text(key)).body[-1].lineno
        lines = self.text(key).rstrip().split("\n")
        for frame, line_number in reversed(list(traceback.walk_tb(error.__traceback__))):
            number = line_number - lines_before
            if frame.f_code.co_filename == self._file_name and 1 <= number <= len(lines):
                line = lines[number - 1]
                return self.definition.locate_in_text(key, number, len(line) - len(line.lstrip()) + 1)
        return None

    def _is_raised_on_purpose(self, error: BaseException) -> bool:
        """Whether a `raise` statement of this module raised the exception, and not a function of a library."""
        *_, (frame, line) = traceback.walk_tb(error.__traceback__)
        if frame.f_code.co_filename != self._file_name:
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
