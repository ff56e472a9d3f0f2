"""Complete a binding from its schema, whether that is the default one or a team's own."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from opgen.base.words import listing
from opgen.conventions.torch_binding import Binding, BindingSettings, Computed, FromArgument, NotBound, Output, Source
from opgen.conventions.torch_refusals import binding_refusals
from opgen.conventions.torch_schema import Parameter, Schema
from opgen.conventions.torch_signatures import output_dtype, torch_signatures
from opgen.model.definition import Definition, Where
from opgen.model.shape_interface import shape_interface
from opgen.model.terms import Side
from opgen.shapes.checker import check_rule


def assemble(
    definition: Definition,
    settings: BindingSettings,
    schema: Schema,
    sources: Mapping[Where, Source],
    returns: Sequence[str],
    zeros: Collection[str] = (),
    written: Mapping[str, Parameter] | None = None,
    shapes: Mapping[str, Computed] | None = None,
) -> Binding | NotBound:
    """For an op without `op_refusals`.

    `written` has the arguments that are outputs, other than in-place inputs. `shapes` has those that `pass` gives.
    """
    shapes = shapes or {}
    if definition.shapes is None:
        op = definition.op
        if not all(each.name in shapes or op.find(Side.INPUTS, each.name) for each in op.outputs):
            return NotBound("it has no shape rule to allocate the outputs with", ("binding",), "add 'shapes'")
        definition = replace(definition, shapes=check_rule("", replace(shape_interface(definition), outputs=())))
    signatures = torch_signatures(definition, sources)
    if not signatures.rows:
        if not signatures.lacking:
            return NotBound("no signature takes its lists of ints as int64, which is how aclnn passes them")
        return NotBound(f"each signature has a dtype that PyTorch lacks: {listing(signatures.lacking)}")
    outputs = {}
    for port in definition.ports_of(Side.OUTPUTS):
        in_place = sources.get((Side.INPUTS, port.name))
        argument = in_place.argument if isinstance(in_place, FromArgument) else (written or {}).get(port.name)
        dtype = None if argument else output_dtype(definition, port, signatures)
        outputs[port.name] = Output(port, dtype, argument, port.name in zeros, shapes.get(port.name))
    returned = tuple(outputs[name] for name in returns)
    binding = Binding(definition, settings, schema, sources, tuple(outputs.values()), returned, signatures)
    return next(binding_refusals(binding), binding)
