"""What a binding cannot do faithfully."""

from collections.abc import Iterator

from opgen.conventions import aclnn
from opgen.conventions.aclnn import CType
from opgen.conventions.torch_binding import Binding, Fixed, FromArgument, NotBound, Output
from opgen.conventions.torch_schema import SchemaType
from opgen.conventions.torch_signatures import is_tensor
from opgen.model.definition import Definition
from opgen.model.terms import Side, Switch
from opgen.shapes import tree

# The formats in which a tensor's memory is in the order of its dimensions, as that of a new PyTorch tensor is.
_PLAIN_FORMATS = frozenset({"ND", "NC", "NCL", "NCHW", "NHWC", "HWCN", "NCDHW", "NDHWC", "DHWCN"})
_ARRAYS = (CType.INT_ARRAY, CType.BOOL_ARRAY, CType.FLOAT_ARRAY)


def op_refusals(definition: Definition) -> Iterator[NotBound]:
    """The reasons that hold for any schema."""
    op = definition.op
    if definition.aclnn is False:
        yield NotBound("op_build does not write its aclnn function, so the arguments are not known", ("aclnn",))
    if not op.socs:
        yield NotBound("it runs on no AI Core, so op_build writes no aclnn function")
    for port in definition.ports:
        if not op.find(port.side, port.name):
            reason = f"only a chip declares '{port.name}', so the aclnn function does not take it"
            yield NotBound(reason, port.where, "declare it for the whole op")
    c_names = set(aclnn.LAST_NAMES)
    for argument in aclnn.functions(op)[-1].arguments:
        if argument.type is None:
            yield NotBound(f"aclnn has no type for '{argument.where[-1]}'", argument.where)
        if argument.name in c_names:
            yield NotBound(f"its aclnn function has two parameters named '{argument.name}'", argument.where)
        c_names.add(argument.name)
    if definition.shapes is None:
        yield NotBound("it has no shape rule to allocate the outputs with", ("binding",), "add 'shapes'")
    elif definition.shapes.has_data_dependent_dimension:
        yield NotBound("the shape rule calls unknown(), so an output's size depends on the data", ("shapes",))
    for tensor in op.outputs:
        if Switch.OUTPUT_SHAPE_DEPEND_ON_COMPUTE in tensor.switches:
            yield NotBound(f"the shape of '{tensor.name}' depends on the data", (Side.OUTPUTS, tensor.name))


def binding_refusals(binding: Binding) -> Iterator[NotBound]:
    yield from _unconvertible_arguments(binding)
    yield from _unavailable_facts(binding)
    for output in binding.outputs:
        yield from _unwritable_output(output)
    yield from _unusable_schema(binding)


def _unconvertible_arguments(binding: Binding) -> Iterator[NotBound]:
    for argument, source in binding.passed:
        name = argument.where[-1]
        if argument.type is CType.FLOAT_ARRAY and source != Fixed(None):
            yield NotBound(f"'{name}' is a list of floats, which the macros cannot convert", argument.where)
        may_be_absent = isinstance(source, FromArgument) and source.argument.optional and source.if_none is None
        if may_be_absent and argument.type in (CType.BOOL_ARRAY, CType.SCALAR_LIST):
            items = "bools" if argument.type is CType.BOOL_ARRAY else "scalars"
            yield NotBound(f"'{name}' is an optional list of {items}, which the macros cannot convert", argument.where)


def _unavailable_facts(binding: Binding) -> Iterator[NotBound]:
    """What the rule needs to know about an input, and a call from PyTorch does not say."""
    rule = binding.definition.shapes
    assert rule is not None
    given = {each.argument.where[-1]: each for each in binding.passed if each.argument.where[0] == Side.INPUTS}
    given = {name: each for name, each in given.items() if each.source != Fixed(None)}
    arrays = {name for name, each in given.items() if each.argument.type in _ARRAYS}
    tensors = {name for name, each in given.items() if isinstance(each.source, FromArgument) and is_tensor(each.source)}
    scalars = given.keys() - arrays - tensors
    for node in rule.nodes:
        match node:
            case tree.ValuesOf(tensor=read) if read.input.name in tensors:
                reason = f"the shape rule reads the values of '{read.input.name}', which only the device has"
                yield NotBound(reason, ("shapes",), "give that input 'value_depend', so that it is passed as a list")
            case tree.ValuesOf(tensor=read) | tree.DtypeOf(tensor=read) if read.input.name in scalars:
                reason = f"the shape rule reads '{read.input.name}' as a tensor, but it is passed as a number"
                yield NotBound(reason, ("shapes",))
            case tree.FormatOf(tensor=read):
                reason = f"the shape rule reads the format of '{read.input.name}', which a Meta tensor does not have"
                yield NotBound(reason, ("shapes",))
    for statement in rule.body:
        if isinstance(statement, tree.MatchInput) and statement.input.name in arrays:
            rank = sum(not item.is_starred for item in statement.pattern)
            if rank > 1 or not statement.pattern:
                name = statement.input.name
                reason = f"aclnn passes '{name}' as a flat list, but the shape rule needs {rank} dimensions"
                yield NotBound(reason, (Side.INPUTS, name), "let the rule accept one dimension")


def _unwritable_output(output: Output) -> Iterator[NotBound]:
    port = output.port
    if output.argument:
        if not output.argument.type.is_tensor:
            yield NotBound(f"the op writes to '{port.name}', which is not passed as a tensor", port.where)
        return
    if output.dtype is None:
        hint = "add a dtype attribute that 'binds' its variable"
        yield NotBound(f"the caller's tensors do not determine the dtype of '{port.name}'", port.where, hint)
    if port.formats and _PLAIN_FORMATS.isdisjoint(port.formats):
        yield NotBound(f"'{port.name}' has the format {port.formats[0]}, which PyTorch cannot allocate", port.where)


def _unusable_schema(binding: Binding) -> Iterator[NotBound]:
    schema = binding.schema
    if not any(argument.type.is_tensor for argument in schema.arguments):
        yield NotBound("it takes no tensor, so PyTorch cannot tell which device to run it on", (Side.INPUTS,))
    written = [argument.name for argument in schema.arguments if argument.alias]
    if not written and not schema.results:
        yield NotBound("it returns nothing and writes to nothing, so torch.compile would drop the call")
    for result, output in zip(schema.results, binding.returns, strict=True):
        if written and (result.type is SchemaType.TENSORS or result.optional):
            reason = f"torch.compile cannot run an op that writes to '{written[0]}' and returns {result.type_text}"
            yield NotBound(reason, output.port.where)
