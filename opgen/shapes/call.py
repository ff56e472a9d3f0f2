"""One call of an op. Cases, generated calls, the test kit's rows and shape rules all use this form."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import TypeAlias, TypeVar

from opgen.base.widths import integer_range

UNKNOWN_DIMENSION = -1
UNKNOWN_RANK = (-2,)

Element: TypeAlias = bool | int | float | complex
AttrValue: TypeAlias = bool | int | float | str | tuple["AttrValue", ...]

_Item = TypeVar("_Item")


@dataclass(frozen=True)
class TensorCase:
    """What a call says about one tensor. Its shape, value and format are the origin ones, which a rule sees."""

    shape: tuple[int, ...]
    value: tuple[Element, ...] | None = None  # flat, in row-major order
    range: tuple[float, float] | None = None  # of its random data
    dtype: str | None = None
    format: str | None = None
    stored_format: str | None = None  # that of the signature
    stored_shape: tuple[int, ...] | None = None  # only if a case gives it besides the origin shape

    @property
    def has_known_shape(self) -> bool:
        return all(dimension >= 0 for dimension in self.shape)


TensorOrList: TypeAlias = TensorCase | tuple[TensorCase, ...]  # a dynamic input or output has a list


@dataclass(frozen=True)
class Call:
    inputs: Mapping[str, TensorOrList]  # an absent optional input is left out
    attrs: Mapping[str, AttrValue] = field(default_factory=dict)  # all of them, also those that keep their defaults
    output_counts: Mapping[str, int] = field(default_factory=dict)  # for dynamic outputs, where the caller fixes it

    def tensors_of(self, name: str) -> tuple[TensorCase, ...]:
        """None for an absent input, any number for a dynamic one, and otherwise one."""
        given = self.inputs.get(name, ())
        return (given,) if isinstance(given, TensorCase) else given

    @property
    def tensors(self) -> list[TensorCase]:
        """Those of all inputs."""
        return [tensor for name in self.inputs for tensor in self.tensors_of(name)]

    def with_each_tensor(self, change: Callable[[str, TensorCase], TensorCase]) -> "Call":
        """A copy of the call. `change` gets each tensor, after the name of its input."""
        inputs: dict[str, TensorOrList] = {}
        for name, given in self.inputs.items():
            changed = tuple(change(name, tensor) for tensor in self.tensors_of(name))
            inputs[name] = changed[0] if isinstance(given, TensorCase) else changed
        return replace(self, inputs=inputs)


def members(tensors: _Item | tuple[_Item, ...]) -> tuple[_Item, ...]:
    """The tensors of a dynamic input or output, or the only tensor of another."""
    return tensors if isinstance(tensors, tuple) else (tensors,)


def are_integers(elements: tuple[Element, ...], dtype: str) -> bool:
    """Whether an integer dtype can hold all the elements."""
    allowed = integer_range(dtype)
    return all(type(element) is int and element in allowed for element in elements)
