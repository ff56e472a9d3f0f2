"""Run an op's shape rule on one call."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import cast

from opgen.base.findings import Finding, OpgenError
from opgen.model.definition import Definition
from opgen.model.values import InvalidValueError
from opgen.model.vocabulary import INTEGER_DTYPES
from opgen.shapes.budget import TooMuchWorkError
from opgen.shapes.call import Call, TensorCase, TensorOrList, are_integers, members
from opgen.shapes.evaluator import OutputShapes, evaluate
from opgen.shapes.interface import Arity
from opgen.shapes.tree import Rule


def output_shapes(rule: Rule, definition: Definition, call: Call) -> dict[str, OutputShapes]:
    """Raises `ShapeError` if the rule rejects the call, and `InvalidValueError` for values that it cannot read.

    Raises `OpgenError` if the rule takes too many steps.
    """
    _check_values(rule, call)
    with limit_reported(definition):
        return evaluate(rule, registered_call(definition, call))


def output_tensors(rule: Rule, shapes: Mapping[str, OutputShapes]) -> dict[str, TensorOrList]:
    """The rule's results as a case would state them, without a dynamic output whose number of tensors is unknown."""
    tensors: dict[str, TensorOrList] = {}
    for output in rule.interface.outputs:
        result = shapes[output.name]
        if output.arity is not Arity.DYNAMIC:
            tensors[output.name] = TensorCase(tuple(cast(list[int], result)))
        elif result is not None:
            tensors[output.name] = tuple(TensorCase(tuple(shape)) for shape in cast(list[list[int]], result))
    return tensors


@contextmanager
def limit_reported(definition: Definition) -> Iterator[None]:
    """Turn too much work into a finding at the statement that was running."""
    try:
        yield
    except TooMuchWorkError as error:
        assert error.source is not None  # all work is part of a statement
        place = definition.locate_in_text("shapes", error.source.line, error.source.column)
        hint = "loop over axes instead of elements, or use smaller tensors"
        raise OpgenError(Finding("limit-exceeded", place, str(error), hint)) from None


def registered_call(definition: Definition, call: Call) -> Call:
    """The call with its attributes as CANN stores them, which is how a rule sees them: a dtype is a number."""
    return replace(call, attrs={attr.name: attr.registered(call.attrs[attr.name]) for attr in definition.op.attrs})


def _check_values(rule: Rule, call: Call) -> None:
    read = {each.name for each in rule.value_inputs}
    for name, given in call.inputs.items():
        for index, tensor in enumerate(members(given)):
            if name not in read or tensor.value is None:
                continue
            if (tensor.dtype or "int64") not in INTEGER_DTYPES or not are_integers(tensor.value, "int64"):
                keys = ("inputs", name) if isinstance(given, TensorCase) else ("inputs", name, index)
                message = "the shape rule reads this tensor's values, and they are not 64-bit integers"
                raise InvalidValueError((*keys, "value"), message, "use integers and an integer dtype")
