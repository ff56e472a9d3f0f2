"""Run an op's shape rule on one call."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import cast

from opgen.base.findings import Finding, OpgenError
from opgen.model.definition import Definition
from opgen.model.supported import fits, supported_signatures
from opgen.model.terms import Side
from opgen.model.values import InvalidValueError
from opgen.model.vocabulary import INTEGER_DTYPES
from opgen.shapes.budget import TooMuchWorkError
from opgen.shapes.call import Call, TensorCase, TensorOrList, are_integers, members
from opgen.shapes.evaluator import OutputShapes, evaluate
from opgen.shapes.interface import READABLE_FLOATS, Arity, DeclaredTensor
from opgen.shapes.tree import Rule


def output_shapes(rule: Rule, definition: Definition, call: Call) -> dict[str, OutputShapes]:
    """Raises `ShapeError` if the rule rejects the call, and `InvalidValueError` for values that it cannot read.

    Raises `OpgenError` if the rule takes too many steps.
    """
    _check_values(rule, call)
    with limit_reported(definition):
        return evaluate(rule, registered_call(definition, _with_implied_dtypes(rule, definition, call)))


def output_tensors(rule: Rule, shapes: Mapping[str, OutputShapes]) -> dict[str, TensorOrList]:
    """The rule's results as a case would state them, without a dynamic output whose number of tensors is unknown."""
    tensors: dict[str, TensorOrList] = {}
    for output in rule.interface.outputs:
        result = shapes[output.name]
        if output.arity is not Arity.DYNAMIC:
            tensors[output.name] = TensorCase(tuple(cast("list[int]", result)))
        elif result is not None:
            tensors[output.name] = tuple(TensorCase(tuple(shape)) for shape in cast("list[list[int]]", result))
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


def _with_implied_dtypes(rule: Rule, definition: Definition, call: Call) -> Call:
    """A dtype that the rule reads and the call leaves out is known if all the signatures that fit agree on it."""
    untyped = {each.name for each in rule.dtype_inputs if not all(one.dtype for one in call.tensors_of(each.name))}
    if not untyped or not definition.op.socs:  # on a CPU, any mix of dtypes is valid
        return call
    fitting = [each.tensors for each in supported_signatures(definition) if fits(each, definition, call)]

    def typed(name: str, tensor: TensorCase) -> TensorCase:
        dtypes = {types[Side.INPUTS, name].dtype for types in fitting}
        return replace(tensor, dtype=dtypes.pop()) if name in untyped and len(dtypes) == 1 else tensor

    return call.with_each_tensor(typed)


def has_readable_values(tensor: TensorCase, declared: DeclaredTensor) -> bool:
    """Whether the tensor has values, of the kind that `values` gives for this input."""
    if tensor.value is None:
        return False
    if declared.is_integer:
        return (tensor.dtype or "int64") in INTEGER_DTYPES and are_integers(tensor.value, "int64")
    return (tensor.dtype or "double") in READABLE_FLOATS and all(type(each) in (int, float) for each in tensor.value)


def _check_values(rule: Rule, call: Call) -> None:
    read = {each.name: each for each in rule.value_inputs}
    for name, given in call.inputs.items():
        for index, tensor in enumerate(members(given)):
            if name not in read or tensor.value is None:
                continue
            if has_readable_values(tensor, read[name]):
                continue
            keys = ("inputs", name) if isinstance(given, TensorCase) else ("inputs", name, index)
            if read[name].is_integer:
                wanted, hint = "64-bit integers", "use integers and an integer dtype"
            else:
                wanted, hint = "float32 or double", "use real numbers and one of these dtypes"
            message = f"the shape rule reads this tensor's values, and they are not {wanted}"
            raise InvalidValueError((*keys, "value"), message, hint)
