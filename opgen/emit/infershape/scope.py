"""What the code of one InferShape function refers to: its names, and the inputs and attributes that it reads."""

from opgen.emit.cpp_text import number
from opgen.emit.infershape.code import Lines, call
from opgen.emit.infershape.names import Names
from opgen.shapes import tree
from opgen.shapes.interface import Arity, Attribute, DeclaredTensor, Type
from opgen.shapes.tree import Rule, Variable

TYPE_NAMES = {
    Type.INT: "Int",
    Type.BOOL: "Bool",
    Type.FLOAT: "Float",
    Type.STRING: "String",
    Type.FORMAT: "Int",
    Type.DTYPE: "Int",
    Type.INTS: "Ints",
    Type.BOOLS: "Bools",
    Type.FLOATS: "Floats",
    Type.SHAPES: "Shapes",
}
_ATTRIBUTE_READERS = {
    Type.INT: "ScalarAttribute<int64_t>",
    Type.BOOL: "ScalarAttribute<bool>",
    Type.FLOAT: "FloatAttribute",
    Type.STRING: "Attribute<char>",
    Type.INTS: "ListAttribute<int64_t>",
    Type.BOOLS: "ListAttribute<bool>",
    Type.FLOATS: "ListAttribute<float>",
    Type.SHAPES: "ShapesAttribute",
}


class Scope:
    def __init__(self, rule: Rule) -> None:
        self.names = Names()
        # The rule's names are taken first, so that it is the temporary names that change in a conflict.
        self._given = {each: self.names.take(each.name) for each in rule.interface.inputs + rule.interface.attributes}
        self._constants = {name: self.names.take(name) for name in rule.interface.constants}
        self.variables = {each: self.names.take(each.name) for each in set_variables(rule.nodes)}
        self._declarations: dict[str, str] = {}

    def input(self, parameter: DeclaredTensor) -> str:
        name = self._given[parameter]
        if parameter.arity is Arity.DYNAMIC:
            value = call("DynamicInput", "context", str(parameter.index))
        else:
            value = call("Input", input_getter(parameter, "Shape"))
        self._declarations[name] = declaration(parameter.type, name, value)
        return name

    def attribute(self, attribute: Attribute) -> str:
        name = self._given[attribute]
        value = call(_ATTRIBUTE_READERS[attribute.type], "context", str(attribute.index))
        self._declarations[name] = declaration(attribute.type, name, value)
        return name

    def named_constant(self, constant_name: str, type_: Type, value: str) -> str:
        name = self._constants[constant_name]
        self._declarations[name] = declaration(type_, name, value)
        return name

    def declarations(self) -> Lines:
        """Those of the inputs, attributes and constants that the code has used, in the spec's order."""
        names = [*self._given.values(), *self._constants.values()]
        return [self._declarations[name] for name in names if name in self._declarations]


def declaration(type_: Type, name: str, value: str) -> str:
    """A list keeps the type of its value, which may be a view. GCC keeps a `const` object out of registers."""
    if type_.item is None:
        return f"{TYPE_NAMES[type_]} {name} = {value};"
    return f"const auto &{name} = {value};" if value.isidentifier() else f"auto {name} = {value};"


def input_getter(parameter: DeclaredTensor, part: str, position: str = "0") -> str:
    """The call that gets an input's Shape, Tensor, Desc or DataType."""
    arguments = f"{parameter.index}, {position}" if parameter.arity is Arity.DYNAMIC else str(parameter.index)
    return f"context->Get{parameter.arity.value.title()}Input{part}({arguments})"


def int_literal(value: int) -> str:
    return "INT64_MIN" if value == -(2**63) else number(value)


def set_variables(nodes: list[object]) -> list[Variable]:
    """The variables that the assignments and patterns among these nodes set, each once."""
    variables: list[Variable] = []
    for node in nodes:
        if isinstance(node, tree.Assign):
            variables += node.targets
        elif isinstance(node, tree.PatternItem) and isinstance(node.target, Variable):
            variables.append(node.target)
    return list(dict.fromkeys(variables))


def read_variables(nodes: list[object]) -> set[Variable]:
    return {node.variable for node in nodes if isinstance(node, tree.ReadVariable)}
