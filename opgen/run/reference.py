"""Run the reference through the generated public function, as users do."""

from opgen.base.findings import Finding
from opgen.conventions import python
from opgen.run.data import Arrays
from opgen.run.dtypes import Array
from opgen.run.failure import CallError, IncidentalRefusalError, RefusedError
from opgen.run.module import ReferenceModule, describe
from opgen.shapes.call import Call


class Reference:
    def __init__(self, module: ReferenceModule) -> None:
        self._module = module
        self._takes_formats = python.uses_format_of(module.text("reference"), module.parameters)

    def run(self, call: Call, arrays: Arrays) -> Arrays:
        """The outputs, without those for which the body returned None."""
        module = self._module
        keywords = module.attributes(call)
        if self._takes_formats:
            keywords[python.formats_keyword(module.parameters)] = module.formats(call)
        try:
            returned = module.function("reference")(*(arrays.get(port.name) for port in module.inputs), **keywords)
        except (Exception, SystemExit) as error:
            raise self._failure(error) from error

        outputs: dict[str, Array | tuple[Array, ...]] = {}
        for port, result in zip(module.outputs, [returned] if len(module.outputs) == 1 else returned, strict=True):
            if result is not None:
                outputs[port.name] = tuple(result) if port.is_dynamic else result
        return outputs

    def _failure(self, error: BaseException) -> CallError:
        topic = type(error).__name__
        place = self._module.place_of(error, "reference")
        if place is None:
            message = f"the reference file raised {describe(error)}"
            return CallError(Finding("kernel-error", self._module.definition.locate(("reference",)), message), topic)
        message = f"the reference raised {describe(error)}"
        if isinstance(error, ValueError):
            refusal = RefusedError if self._module.is_raised_on_purpose(error) else IncidentalRefusalError
            return refusal(Finding("call-rejected", place, message), topic)
        hint = "if the call is not valid, reject it in 'shapes' or raise ValueError"
        return CallError(Finding("kernel-error", place, message, hint), topic)
