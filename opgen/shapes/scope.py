"""The names that a rule can use at one point of its text."""

import keyword
from dataclasses import dataclass, field, replace

from opgen.shapes import tree
from opgen.shapes.interface import Interface, Type
from opgen.shapes.tree import Expression, TensorReference, Variable


def rule_name(name: str) -> str:
    """The name that a tensor or an attribute has in a rule."""
    return name + "_" if keyword.iskeyword(name) else name


def given_names(interface: Interface) -> dict[str, Expression]:
    """The inputs, attributes and constants. If several have one name, the later ones gain an underscore."""
    named: list[tuple[str, Expression]] = [(each.name, tree.ReadInput(each.type, each)) for each in interface.inputs]
    named += [(each.name, tree.ReadAttribute(each.type, each)) for each in interface.attributes]
    for name, value in interface.constants.items():
        if isinstance(value, int):
            named.append((name, tree.Constant(Type.INT, value, name)))
        else:
            named.append((name, tree.Constant(Type.FLOAT, value, name)))

    own_names = {name for name, _ in named}
    given: dict[str, Expression] = {}
    for own_name, expression in named:
        name = rule_name(own_name)
        while name in given or (name != own_name and name in own_names):
            name += "_"
        given[name] = expression
    return given


@dataclass
class Scope:
    given: dict[str, Expression]
    variables: dict[str, Variable] = field(default_factory=dict)  # set on every path to this point
    partly_set: set[str] = field(default_factory=set)  # set on some paths only
    from_patterns: set[str] = field(default_factory=set)
    loop_variables: dict[str, Variable] = field(default_factory=dict)
    tensors: dict[Variable, TensorReference] = field(default_factory=dict)  # loop variables over a dynamic input

    def lookup(self, name: str) -> Expression | None:
        """An in-place output has the name of its input, and that name always means the input."""
        if name in self.given and name not in self.loop_variables:
            return self.given[name]
        variable = self.loop_variables.get(name) or self.variables.get(name)
        return tree.ReadVariable(variable.type, variable) if variable else None

    def names(self) -> list[str]:
        return [*self.given, *self.variables, *self.loop_variables]

    def is_set(self, name: str) -> bool:
        """Whether any path to this point sets the name."""
        return name in self.variables or name in self.partly_set

    def for_branch(self) -> "Scope":
        return Scope(self.given, dict(self.variables), set(self.partly_set), set(self.from_patterns))

    def for_comprehension(self) -> "Scope":
        return replace(self, loop_variables=dict(self.loop_variables), tensors=dict(self.tensors))

    def merge(self, branches: list["Scope"]) -> None:
        """Continue after an `if`, of which exactly one of these branches has run."""
        for branch in branches:
            self.partly_set |= branch.partly_set
            for name, variable in branch.variables.items():
                if all(name in other.variables for other in branches):
                    self.variables[name] = variable
                else:
                    self.partly_set.add(name)
        self.from_patterns = set.intersection(*(branch.from_patterns for branch in branches))
