"""Find a check that no rule can state: one for a dimension that is neither a size nor -1."""

from collections.abc import Sequence
from dataclasses import replace

from opgen.native.answers import Accepted, Rejected
from opgen.native.subject import Subject
from opgen.shapes.call import UNKNOWN_DIMENSION, Call, TensorCase

_MALFORMED = -3
_MOST_CALLS = 10


def checks_malformed_shapes(subject: Subject, valid: Sequence[Call]) -> bool:
    """Whether InferShape accepts a call with unknown dimensions, and rejects it with -3 in their place."""
    choices = [
        (call, size)
        for call in valid[:_MOST_CALLS]
        for size in sorted({size for tensor in call.tensors if tensor.value is None for size in tensor.shape})
        if size > 1  # a 1 may be broadcast, and need not equal its counterpart
    ]
    unknown = subject.shapes([_with_dimension(call, size, UNKNOWN_DIMENSION) for call, size in choices])
    malformed = subject.shapes([_with_dimension(call, size, _MALFORMED) for call, size in choices])
    return any(
        isinstance(first, Accepted) and isinstance(second, Rejected)
        for first, second in zip(unknown, malformed, strict=True)
    )


def _with_dimension(call: Call, old: int, new: int) -> Call:
    """All equal dimensions change together, so that they stay equal."""

    def changed(_: str, tensor: TensorCase) -> TensorCase:
        if tensor.value is not None:
            return tensor
        return replace(tensor, shape=tuple(new if size == old else size for size in tensor.shape))

    return call.with_each_tensor(changed)
