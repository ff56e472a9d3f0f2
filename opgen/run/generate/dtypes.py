"""The dtypes that a shape rule can see, in the combinations that the signatures have."""

from collections.abc import Mapping
from typing import TypeAlias

from opgen.model.definition import Definition, Where
from opgen.model.supported import supported_signatures
from opgen.model.terms import Side
from opgen.shapes import tree

Dtypes: TypeAlias = Mapping[Where, str]
Combination: TypeAlias = tuple[tuple[Where, str], ...]


class VisibleDtypes:
    """A rule sees dtypes through `dtype`, through the values of a float input, and through binding attributes."""

    def __init__(self, definition: Definition, rule: tree.Rule) -> None:
        float_inputs = [each for each in rule.value_inputs if not each.is_integer]
        self.inputs = list(dict.fromkeys(each.name for each in [*rule.dtype_inputs, *float_inputs]))
        read = {node.attribute.name for node in rule.nodes if isinstance(node, tree.ReadAttribute)}
        self.attributes: dict[str, Where] = {
            name: (Side.OUTPUTS, outputs[0]) for name, outputs in definition.binds.items() if outputs and name in read
        }
        places = {*((Side.INPUTS, name) for name in self.inputs), *self.attributes.values()}
        signatures = supported_signatures(definition) if places else []
        self.combinations: list[Combination] = list(
            dict.fromkeys(
                tuple((where, type_.dtype) for where, type_ in signature.tensors.items() if where in places)
                for signature in signatures
            )
        )

    def agreeing(self, chosen: Dtypes) -> list[Combination]:
        return [each for each in self.combinations if all(pair in each for pair in chosen.items())]

    def options(self, where: Where, chosen: Dtypes) -> list[str]:
        """The dtypes that one more tensor can have."""
        return [dtype for combination in self.agreeing(chosen) for place, dtype in combination if place == where]
