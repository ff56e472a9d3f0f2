"""An op in the terms of the shape rule language."""

from opgen.model.definition import Definition, Port
from opgen.model.terms import AttrType, Side
from opgen.model.vocabulary import FORMATS, INTEGER_DTYPES
from opgen.shapes.interface import Arity, Attribute, DeclaredTensor, Interface, Type
from opgen.shapes.tree import Constant, Rule

_ATTRIBUTE_TYPES = {
    AttrType.BOOL: Type.BOOL,
    AttrType.INT: Type.INT,
    AttrType.FLOAT: Type.FLOAT,
    AttrType.STRING: Type.STRING,
    AttrType.DTYPE: Type.INT,
    AttrType.LIST_BOOL: Type.BOOLS,
    AttrType.LIST_INT: Type.INTS,
    AttrType.LIST_FLOAT: Type.FLOATS,
    AttrType.LIST_LIST_INT: Type.SHAPES,
}


def shape_interface(definition: Definition) -> Interface:
    """What a rule can see. Tensors that only some chips have come last, as they do in the prototype."""
    attrs = definition.op.attrs
    return Interface(
        inputs=tuple(_parameter(port, index) for index, port in enumerate(definition.ports_of(Side.INPUTS))),
        outputs=tuple(_parameter(port, index) for index, port in enumerate(definition.ports_of(Side.OUTPUTS))),
        attributes=tuple(
            Attribute(attr.name, index, _ATTRIBUTE_TYPES[attr.type], is_dtype=attr.type is AttrType.DTYPE)
            for index, attr in enumerate(attrs)
        ),
        constants=definition.constants,
        formats=tuple(FORMATS),
        dtypes=definition.vocabulary.dtype_names,
    )


def constants_in(rule: Rule) -> dict[str, float]:
    """Those of the spec's constants that a rule uses."""
    used = {node.name for node in rule.nodes if isinstance(node, Constant)}
    return {name: value for name, value in rule.interface.constants.items() if name in used}


def _parameter(port: Port, index: int) -> DeclaredTensor:
    # A tensor without dtypes has its own finding, so `values` of it is not a second mistake.
    is_integer = not port.dtypes or not INTEGER_DTYPES.isdisjoint(port.dtypes)
    return DeclaredTensor(port.name, index, Arity(port.caller_param_type.value), is_integer, tuple(port.dtypes))
