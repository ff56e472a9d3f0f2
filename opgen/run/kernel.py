"""Run the reference kernel as users get it: the module that `render` writes."""

import ast
from types import ModuleType
from typing import Any

from opgen.base.findings import Finding
from opgen.emit import reference
from opgen.emit.banner import Banner
from opgen.model.call import Call
from opgen.model.definition import Definition
from opgen.model.terms import Side
from opgen.run.body import Body, describe, parameter_names
from opgen.run.data import Arrays
from opgen.run.dtypes import Array
from opgen.run.failure import CallError, RefusedError


class Kernel:
    def __init__(self, definition: Definition, text: str) -> None:
        self._definition = definition
        self._inputs = definition.ports_of(Side.INPUTS)
        self._outputs = definition.ports_of(Side.OUTPUTS)
        self._attr_names = parameter_names(definition)[len(self._inputs) :]

        tree = ast.parse(reference.emit(definition, Banner("", definition.path.name, f"{definition.name}_ref.py")))
        compute = next(node for node in tree.body if isinstance(node, ast.FunctionDef) and node.name == "_compute")
        self._body = Body(definition, "reference", text, compute.body[-1].lineno - ast.parse(text).body[-1].lineno)
        self._module = ModuleType(f"{definition.name}_ref")
        exec(compile(tree, self._body.file_name, "exec", dont_inherit=True), vars(self._module))

    def run(self, call: Call, arrays: Arrays) -> Arrays:
        """The outputs, without those for which the body returned None."""
        inputs = [arrays.get(port.name) for port in self._inputs]
        attrs = dict(zip(self._attr_names, call.attrs.values(), strict=True))
        try:
            returned = self._module.reference(*inputs, **attrs)
        except (Exception, SystemExit) as error:
            raise self._failure(error) from error
        return self._by_name([returned] if len(self._outputs) == 1 else returned)

    def _by_name(self, results: Any) -> Arrays:
        outputs: dict[str, Array | tuple[Array, ...]] = {}
        for port, result in zip(self._outputs, results, strict=True):
            if result is not None:
                outputs[port.name] = tuple(result) if port.is_dynamic else result
        return outputs

    def _failure(self, error: BaseException) -> CallError:
        topic = type(error).__name__
        place = self._body.place_of(error)
        if place is None:
            message = f"the kernel cannot use the body's result: {describe(error)}"
            return CallError(Finding("kernel-error", self._body.place, message), topic)
        message = f"the body raised {describe(error)}"
        if isinstance(error, ValueError):
            return RefusedError(Finding("call-rejected", place, message), topic)
        hint = "if the call is not valid, reject it in 'shapes' or raise ValueError"
        return CallError(Finding("kernel-error", place, message, hint), topic)
