"""The test cases of an op, and how the test kit compares results."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from enum import Enum

from opgen.model.call import Call, TensorCase

# The value of an attribute that binds a dtype, in a call that leaves the choice to the signature.
ANY_DTYPE = "undefined"

TensorCases = Mapping[str, TensorCase | tuple[TensorCase, ...]]


class Standard(Enum):
    """Each value is the test kit's word."""

    BINARY_EQUAL = "binary_equal"
    STAT_REL_ERR = "stat_rel_err"
    CROSS_CHECK = "cross_check"
    QUANT = "quant"

    def applies_to(self, dtype: str) -> bool:
        """The kit raises an error for any other dtype."""
        if self is Standard.QUANT:
            return dtype in ("int4", "int8")
        return self is not Standard.CROSS_CHECK or dtype != "double"


@dataclass(frozen=True)
class Case:
    name: str
    call: Call
    given_attrs: frozenset[str]
    outputs: TensorCases  # those that the case states
    fails: bool = False

    @property
    def is_runnable(self) -> bool:
        """Whether every extent of the inputs is known. Otherwise only the shape rule can run the case."""
        return all(extent >= 0 for tensor in each_tensor(self.call.inputs.values()) for extent in tensor.shape)


def each_tensor(entries: Iterable[TensorCase | tuple[TensorCase, ...]]) -> Iterator[TensorCase]:
    """The tensors of some inputs or outputs, with those of a dynamic one in order."""
    for entry in entries:
        if isinstance(entry, TensorCase):
            yield entry
        else:
            yield from entry
