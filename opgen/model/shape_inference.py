"""Run an op's shape rule on one call."""

from collections.abc import Iterator
from contextlib import contextmanager

from opgen.base.findings import Finding, OpgenError
from opgen.base.widths import float32
from opgen.model.call import Call, TensorCase, are_integers
from opgen.model.definition import Definition
from opgen.model.op import Value
from opgen.model.values import InvalidValueError, Keys
from opgen.model.vocabulary import INTEGER_DTYPES
from opgen.shapes import operations
from opgen.shapes.budget import TooMuchWorkError
from opgen.shapes.evaluator import OutputShapes, ShapeCall, Tensor, evaluate
from opgen.shapes.tree import Rule


def output_shapes(rule: Rule, definition: Definition, call: Call) -> dict[str, OutputShapes]:
    """Raises `ShapeError` if the rule rejects the call, and `InvalidValueError` for values that it cannot read.

    Raises `OpgenError` if the rule takes too many steps.
    """
    with limit_reported(definition):
        return evaluate(rule, shape_call(rule, definition, call))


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


def shape_call(rule: Rule, definition: Definition, call: Call) -> ShapeCall:
    """The call as the rule sees it."""
    value_inputs = {each.name for each in rule.value_inputs}
    inputs: dict[str, Tensor | list[Tensor]] = {}
    for name, given in call.inputs.items():
        is_read = name in value_inputs
        if isinstance(given, TensorCase):
            inputs[name] = _tensor(given, ("inputs", name), is_read=is_read)
        else:
            inputs[name] = [_tensor(each, ("inputs", name, index), is_read=is_read) for index, each in enumerate(given)]
    attributes = {attr.name: _as_in_cann(attr.registered(call.attrs[attr.name])) for attr in definition.op.attrs}
    return ShapeCall(inputs, attributes)


def _tensor(case: TensorCase, keys: Keys, *, is_read: bool) -> Tensor:
    values = None
    if is_read and case.value is not None:
        if (case.dtype or "int64") not in INTEGER_DTYPES or not are_integers(case.value, "int64"):
            message = "the shape rule reads this tensor's values, and they are not 64-bit integers"
            raise InvalidValueError((*keys, "value"), message, "use integers and an integer dtype")
        values = [int(element.real) for element in case.value]
    return Tensor(case.shape, values, case.format or "ND")


def _as_in_cann(value: Value) -> operations.Value:
    if isinstance(value, tuple):
        return [_as_in_cann(item) for item in value]
    return float32(value) if isinstance(value, float) else value
