"""The test cases of an op."""

from collections.abc import Mapping
from dataclasses import dataclass

from opgen.shapes.call import Call, TensorOrList

# The value of an attribute that binds a dtype, in a call that leaves the choice to the signature.
UNDEFINED_DTYPE = "undefined"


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
