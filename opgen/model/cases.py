"""The test cases of an op, and how the test kit compares results."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum

from opgen.shapes.call import Call, TensorOrList

# The value of an attribute that binds a dtype, in a call that leaves the choice to the signature.
UNDEFINED_DTYPE = "undefined"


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
    outputs: Mapping[str, TensorOrList]  # those that the case states
    fails: bool = False

    @property
    def is_runnable(self) -> bool:
        """Whether every dimension of the inputs is known. Otherwise only the shape rule can run the case."""
        return all(tensor.has_known_shape for tensor in self.call.tensors)
