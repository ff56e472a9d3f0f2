"""One call of an op. Cases, generated calls, the test kit's rows and shape rules all use this form."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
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
        return min(self.shape, default=0) >= 0

    def in_format(self, origin: str | None, stored: str | None, dtype: str | None = None) -> "TensorCase":
        """A copy with other formats, and perhaps another dtype. Every row needs several, and `replace` is slow."""
        return TensorCase(self.shape, self.value, self.range, dtype or self.dtype, origin, stored, self.stored_shape)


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
        return [tensor for given in self.inputs.values() for tensor in members(given)]

    @property
    def dtypes(self) -> dict[str, str]:
        """For each input that has a tensor, the dtype of its first one. This is what InferDataType sees."""
        return {name: str(tensors[0].dtype) for name in self.inputs if (tensors := self.tensors_of(name))}

    def with_each_tensor(self, change: Callable[[str, TensorCase], TensorCase]) -> "Call":
        """A copy of the call. `change` gets each tensor, after the name of its input."""
        inputs: dict[str, TensorOrList] = {}
        for name, given in self.inputs.items():
            if isinstance(given, TensorCase):
                inputs[name] = change(name, given)
            else:
                inputs[name] = tuple(change(name, tensor) for tensor in given)
        return Call(inputs, self.attrs, self.output_counts)


def members(tensors: _Item | tuple[_Item, ...]) -> tuple[_Item, ...]:
    """The tensors of a dynamic input or output, or the only tensor of another."""
    return tensors if isinstance(tensors, tuple) else (tensors,)


def are_integers(elements: tuple[Element, ...], dtype: str) -> bool:
    """Whether an integer dtype can hold all the elements."""
    allowed = integer_range(dtype)
    return all(type(element) is int and element in allowed for element in elements)
