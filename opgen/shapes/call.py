"""One call of an op, as a shape rule sees it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from opgen.shapes.interface import DeclaredTensor
from opgen.shapes.operations import Value, text


@dataclass(frozen=True)
class Tensor:
    shape: Sequence[int]  # with -1 for an unknown extent, and [-2] for an unknown rank
    values: Sequence[int] | None = None  # flat, if the tensor is constant
    format: str = "ND"

    @property
    def known_shape(self) -> list[int | None] | None:
        """The shape with None for what is unknown."""
        if list(self.shape) == [-2]:
            return None
        return [None if extent == -1 else extent for extent in self.shape]


@dataclass(frozen=True)
class ShapeCall:
    inputs: Mapping[str, Tensor | Sequence[Tensor]]  # an absent optional input is left out
    attributes: Mapping[str, Value] = field(default_factory=dict)  # all of them; a dtype is CANN's number
    output_counts: Mapping[str, int] = field(default_factory=dict)  # for dynamic outputs, where the caller fixes it

    def tensors(self, parameter: DeclaredTensor) -> Sequence[Tensor]:
        """None for an absent input, any number for a dynamic one, and otherwise one."""
        given = self.inputs.get(parameter.name, ())
        return [given] if isinstance(given, Tensor) else given

    def __str__(self) -> str:
        facts = []
        for name, given in self.inputs.items():
            if not isinstance(given, Tensor):
                facts.append(f"{name} has shapes {text([tensor.shape for tensor in given])}")
            elif given.values is None:
                facts.append(f"{name} has shape {text(given.shape)}")
            else:
                facts.append(f"{name} has values {text(given.values)}")
        facts += [f"{name} is {text(value)}" for name, value in self.attributes.items()]
        return ", ".join(facts) or "there are no inputs"
