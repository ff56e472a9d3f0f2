"""How PyTorch calls an op."""

from opgen.base.findings import errors
from opgen.conventions.torch_assembly import assemble
from opgen.conventions.torch_binding import Binding, BindingSettings, NotBound
from opgen.conventions.torch_default import default_name, default_returns, default_schema
from opgen.conventions.torch_matching import match_binding
from opgen.conventions.torch_refusals import op_refusals
from opgen.model.definition import Definition


def binding_of(definition: Definition, settings: BindingSettings) -> Binding | NotBound:
    if refusal := next(op_refusals(definition), None):
        return refusal
    if definition.binding:
        match = match_binding(definition, settings.prefix)
        if errors(match.findings):
            return NotBound("its 'binding' key has errors", ("binding",))
        return assemble(
            definition, settings, match.schema, match.sources, match.returns, match.zeros, match.written, match.shapes
        )
    schema, sources = default_schema(definition, default_name(definition, settings.prefix))
    return assemble(definition, settings, schema, sources, [port.name for port in default_returns(definition)])
