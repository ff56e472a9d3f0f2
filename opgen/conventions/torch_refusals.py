"""What a binding cannot do faithfully."""

from collections.abc import Iterator

from opgen.conventions import aclnn
from opgen.conventions.aclnn import CType
from opgen.conventions.torch_binding import Binding, Fixed, FromArgument, NotBound, Output
from opgen.conventions.torch_schema import SchemaType
from opgen.model.definition import Definition
from opgen.model.terms import Side, Switch
from opgen.shapes import tree
from opgen.shapes.interface import Type

# The macros give an ordinary tensor one of these formats, by its rank, and never another order of the same axes.
_PLAIN_FORMATS = frozenset({"ND", "NCL", "NCHW", "NCDHW"})
_NEVER_PASSED = frozenset({"NHWC", "HWCN", "CHWN", "NDHWC", "DHWCN", "DHWNC"})
_ARRAYS = (CType.INT_ARRAY, CType.BOOL_ARRAY, CType.FLOAT_ARRAY)
_NUMBERS = (*_ARRAYS, CType.SCALAR, CType.SCALAR_LIST)


def op_refusals(definition: Definition) -> Iterator[NotBound]:
    """The reasons that hold for any schema."""
    op = definition.op
    if definition.aclnn is False:
        yield NotBound("'aclnn' is false, so op_build does not write its aclnn function")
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
    if definition.shapes and definition.shapes.has_data_dependent_dimension:
        yield NotBound("the shape rule calls unknown(), so an output's size depends on the data", ("shapes",))
    for tensor in op.outputs:
        if Switch.OUTPUT_SHAPE_DEPEND_ON_COMPUTE in tensor.switches:
            yield NotBound(f"the shape of '{tensor.name}' depends on the data", (Side.OUTPUTS, tensor.name))


def binding_refusals(binding: Binding) -> Iterator[NotBound]:
    yield from _unconvertible_arguments(binding)
    if rule := binding.definition.shapes:
        yield from _unreadable_inputs(binding, rule)
        yield from _unreadable_formats(rule)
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


def _unreadable_inputs(binding: Binding, rule: tree.Rule) -> Iterator[NotBound]:
    """What the rule needs to know about an input, and a call from PyTorch does not say."""
    c_types = {
        argument.where[-1]: argument.type
        for argument, source in binding.passed
        if argument.where[0] == Side.INPUTS and source != Fixed(None)
    }
    for name in (each.name for each in rule.value_inputs if each.name in c_types):
        if c_types[name] is CType.SCALAR_LIST:
            yield NotBound(f"the shape rule reads the values of '{name}', which is a list of scalars", ("shapes",))
        elif c_types[name] not in _NUMBERS:
            reason = f"the shape rule reads the values of '{name}', which only the device has"
            yield NotBound(reason, ("shapes",), "give that input 'value_depend', so that it is passed as a list")
    for name in (each.name for each in rule.dtype_inputs):
        if c_types.get(name) in _NUMBERS:
            yield NotBound(f"the shape rule reads the dtype of '{name}', which is not passed as a tensor", ("shapes",))
    for statement in rule.body:
        if isinstance(statement, tree.MatchInput) and c_types.get(name := statement.input.name) in _ARRAYS:
            rank = sum(not item.is_starred for item in statement.pattern)
            if rank > 1 or not statement.pattern:
                reason = f"aclnn passes '{name}' as a list of rank 1, but the shape rule needs rank {rank}"
                yield NotBound(reason, (Side.INPUTS, name), "let the rule accept rank 1")


def _unreadable_formats(rule: tree.Rule) -> Iterator[NotBound]:
    """A Meta tensor has no format. A rule can only ask about those that the macros never give a tensor."""
    for node in rule.nodes:
        is_possible = isinstance(node, tree.Constant) and node.type is Type.FORMAT and node.value not in _NEVER_PASSED
        is_between_tensors = (
            isinstance(node, tree.Comparison)
            and node.left.type is Type.FORMAT
            and not any(isinstance(side, tree.Constant) for side in (node.left, node.right))
        )
        if is_possible or is_between_tensors:
            yield NotBound("the shape rule depends on a format, which a Meta tensor does not have", ("shapes",))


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
        hint = "if it writes to an input, give it a 'binding.schema' in which that input is a Tensor(a!)"
        yield NotBound("it returns nothing and writes to nothing, so torch.compile would drop the call", (), hint)
    for result, output in zip(schema.results, binding.returns, strict=True):
        if written and (result.type is SchemaType.TENSORS or result.optional):
            reason = f"torch.compile cannot run an op that writes to '{written[0]}' and returns {result.type_text}"
            yield NotBound(reason, output.port.where)
