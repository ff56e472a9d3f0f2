"""The schema of an op whose spec does not state one."""

import keyword
import math
import re
import sys
from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import count
from string import ascii_lowercase

from opgen.base.words import snake_case
from opgen.conventions import aclnn
from opgen.conventions.aclnn import CType
from opgen.conventions.python import unused
from opgen.conventions.torch_binding import FromArgument
from opgen.conventions.torch_dtypes import TORCH_DTYPES
from opgen.conventions.torch_schema import Parameter, Schema, SchemaType
from opgen.conventions.torch_sizes import size_attributes
from opgen.model.definition import Definition, Port, Where
from opgen.model.dtype_inference import UNDEFINED
from opgen.model.op import Attr, Value
from opgen.model.terms import AttrType, Side

# The schema parser refuses some of these as names, and a Python caller cannot write the others.
KEYWORDS = frozenset({*keyword.kwlist, "Ellipsis", "NoneType"})
RESERVED_OP_NAMES = KEYWORDS | {"name"}  # `torch.ops.my_ops.name` is the name of the namespace

INPUT_TYPES: dict[CType | None, SchemaType] = {
    CType.TENSOR_LIST: SchemaType.TENSORS,
    CType.MUTABLE_TENSOR_LIST: SchemaType.TENSORS,
    CType.SCALAR: SchemaType.SCALAR,
    CType.SCALAR_LIST: SchemaType.SCALARS,
    CType.BOOL_ARRAY: SchemaType.BOOLS,
    CType.INT_ARRAY: SchemaType.SYM_INTS,
    CType.FLOAT_ARRAY: SchemaType.FLOATS,
}
SCHEMA_TYPES = {
    AttrType.BOOL: SchemaType.BOOL,
    AttrType.INT: SchemaType.INT,
    AttrType.FLOAT: SchemaType.FLOAT,
    AttrType.STRING: SchemaType.STRING,
    AttrType.DTYPE: SchemaType.DTYPE,
    AttrType.LIST_BOOL: SchemaType.BOOLS,
    AttrType.LIST_INT: SchemaType.INTS,
    AttrType.LIST_FLOAT: SchemaType.FLOATS,
    AttrType.LIST_LIST_INT: SchemaType.INTS,  # aclnn cannot pass it, so such an op is never bound
}
_SYMBOLIC = {SchemaType.INT: SchemaType.SYM_INT, SchemaType.INTS: SchemaType.SYM_INTS}


def default_name(definition: Definition, prefix: str) -> str:
    name = prefix + snake_case(definition.op.type)
    return f"{name}_op" if name in RESERVED_OP_NAMES else name  # a final underscore would mean an in-place op


def default_schema(definition: Definition, name: str) -> tuple[Schema, dict[Where, FromArgument]]:
    """The schema, and the argument that gives each input and attribute."""
    sources: dict[Where, FromArgument] = {}
    taken = set(KEYWORDS)
    for where, source in [*_inputs(definition), *_attributes(definition)]:
        free_name = _free_name(source.argument.name, taken)
        taken.add(free_name)
        sources[where] = replace(source, argument=replace(source.argument, name=free_name))
    results = tuple(Parameter("", tensor_type(port)) for port in default_returns(definition))
    return Schema(name, tuple(source.argument for source in sources.values()), results), sources


def default_returns(definition: Definition) -> list[Port]:
    """An in-place output is not returned, because `torch.compile` cannot return a tensor that the op was given."""
    return [port for port in definition.ports_of(Side.OUTPUTS) if not definition.op.find(Side.INPUTS, port.name)]


def tensor_type(port: Port) -> SchemaType:
    return SchemaType.TENSORS if port.is_dynamic else SchemaType.TENSOR


def is_schema_float(number: float) -> bool:
    """A schema can state neither a number that is not finite nor a subnormal one."""
    return math.isfinite(number) and not 0 < abs(number) < sys.float_info.min


def default_text(type_: SchemaType, value: Value) -> str | None:
    """A value as a default in a schema. None if PyTorch would refuse the text, or not print it back."""
    if isinstance(value, tuple):
        items = [default_text(type_, item) for item in value]
        return None if None in items else f"[{', '.join(map(str, items))}]"
    if type_ is SchemaType.DTYPE:
        return TORCH_DTYPES[str(value)].name if value in TORCH_DTYPES else None
    if isinstance(value, str):
        escaped = re.sub(r"['\\]", r"\\\g<0>", value)
        return f"'{escaped}'" if value.isascii() and value.isprintable() else None
    if type_ in (SchemaType.FLOAT, SchemaType.FLOATS):
        return repr(float(value)) if is_schema_float(value) else None
    return repr(value)


def _inputs(definition: Definition) -> Iterator[tuple[Where, FromArgument]]:
    op = definition.op
    c_types = {argument.where: argument.type for argument in aclnn.functions(op)[-1].arguments}
    ports = [port for port in definition.ports_of(Side.INPUTS) if port.where in c_types]
    aliases = _aliases()
    for index, port in enumerate(ports):
        parameter = Parameter(
            port.name,
            INPUT_TYPES.get(c_types[port.where], SchemaType.TENSOR),
            optional=port.optional,
            default="None" if all(later.optional for later in ports[index:]) else None,
            alias=next(aliases) if op.find(Side.OUTPUTS, port.name) else None,
        )
        yield port.where, FromArgument(parameter)


def _attributes(definition: Definition) -> Iterator[tuple[Where, FromArgument]]:
    sizes = size_attributes(definition.shapes) if definition.shapes else set()
    for attr in definition.op.attrs:
        type_ = SCHEMA_TYPES[attr.type]
        if attr.name in sizes:
            type_ = _SYMBOLIC.get(type_, type_)
        yield ("attrs", attr.name), _with_default(Parameter(attr.name, type_, keyword_only=True), attr, definition)


def _with_default(parameter: Parameter, attr: Attr, definition: Definition) -> FromArgument:
    """None stands for a default that a schema cannot state, such as `inf`."""
    if not attr.optional:
        return FromArgument(parameter)
    value = definition.default_of(attr.name)
    if text := default_text(parameter.type, value):
        return FromArgument(replace(parameter, default=text))
    if attr.name in definition.binds and value != UNDEFINED:  # no output can have that dtype, so the caller must choose
        return FromArgument(parameter)
    return FromArgument(replace(parameter, optional=True, default="None"), if_none=value)


def _aliases() -> Iterator[str]:
    yield from ascii_lowercase
    yield from (f"a{number}" for number in count(1))


def _free_name(name: str, taken: Collection[str]) -> str:
    return unused(re.sub(r"\W|^(?=\d)", "_", name, flags=re.ASCII), taken)
