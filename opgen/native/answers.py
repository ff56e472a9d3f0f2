"""What a compiled file registers, and what its inference answers to a call."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum
from typing import Any, Generic, NamedTuple, TypeAlias, TypeVar

from opgen.model.terms import Inference

Shape: TypeAlias = tuple[int, ...]
Result = TypeVar("Result")  # of one output tensor: a shape, the name of a dtype, or a range


@dataclass(frozen=True)
class Registration:
    """What a file registers for one op."""

    functions: frozenset[Inference]
    value_inputs: frozenset[int]  # `InputsDataDependency`, as indices among the prototype's inputs
    computed_outputs: frozenset[int]  # `OutputShapeDependOnCompute`
    private_attributes: tuple[str, ...]  # every call gets their registered values, after the prototype's attributes


class ShapeRange(NamedTuple):
    """Inclusive bounds. A maximum of -1 means that there is none."""

    min: Shape
    max: Shape


@dataclass(frozen=True)
class Accepted(Generic[Result]):
    # The tensors of each output: one, unless the call's `output_counts` has another number. An unset one is None.
    outputs: Mapping[str, tuple[Result | None, ...]]
    messages: tuple[str, ...] = field(default=(), compare=False)  # errors that the function logged all the same


@dataclass(frozen=True)
class Rejected:
    messages: tuple[str, ...]  # the errors that the function logged, in order
    line: int | None  # in the compiled file, where it logged the first

    @property
    def message(self) -> str:
        """The first error, which is the cause. It is empty if nothing was logged."""
        return self.messages[0] if self.messages else ""


class Cause(Enum):
    CRASH = "crash"  # a signal, an exception or `exit`
    HANG = "hang"
    MISSING_DIMENSION = "missing dimension"  # the function read one, and then accepted the call


@dataclass(frozen=True)
class Crashed:
    cause: Cause
    reason: str  # follows the function's name, as in "InferShape reads a null pointer"
    line: int | None  # in the compiled file
    printed: str = ""  # the start of what the call wrote to standard error
    accepted: Accepted[Any] | None = None  # the answer after reading a missing dimension


Answer: TypeAlias = Accepted[Result] | Rejected | Crashed
