"""The shapes of a row's outputs: from the shape rule, or else from the case."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from opgen.model.case_table.kit import UnwritableError
from opgen.model.cases import Case
from opgen.model.definition import Definition
from opgen.model.shape_inference import output_shapes, output_tensors
from opgen.model.terms import Switch
from opgen.model.values import InvalidValueError
from opgen.shapes import tree
from opgen.shapes.call import Call, TensorOrList, members
from opgen.shapes.evaluator import ShapeError


@dataclass(frozen=True)
class Outputs:
    known: Mapping[str, TensorOrList]  # only those whose dimensions are all known
    data_dependent: frozenset[str]


def outputs_of(definition: Definition, case: Case, call: Call) -> Outputs:
    """`call` is the case's, with a signature's formats and bound attributes."""
    known = {name: entry for name, entry in case.outputs.items() if _is_known(entry)}
    data_dependent = {
        tensor.name for tensor in definition.op.outputs if Switch.OUTPUT_SHAPE_DEPEND_ON_COMPUTE in tensor.switches
    }
    if rule := definition.shapes:
        inferred = _inferred(rule, definition, call)
        if len(inferred) < len(rule.results) and rule.has_data_dependent_dimension:
            bounds = _inferred(replace(rule, body=tree.rewritten(rule.body, _upper_bound)), definition, call)
            data_dependent |= bounds.keys() - inferred.keys()
            inferred = bounds | inferred
        known |= inferred
    return Outputs(known, frozenset(data_dependent))


def _inferred(rule: tree.Rule, definition: Definition, call: Call) -> dict[str, TensorOrList]:
    try:
        shapes = output_shapes(rule, definition, call)
    except (ShapeError, InvalidValueError) as error:
        hint = "correct the case, or give it 'fails: true'"
        raise UnwritableError(f"the shape rule rejects it: {error}", hint) from None
    return {name: entry for name, entry in output_tensors(rule, shapes).items() if _is_known(entry)}


def _is_known(entry: TensorOrList) -> bool:
    return all(tensor.has_known_shape for tensor in members(entry))


def _upper_bound(node: object) -> object:
    """`most` in place of `unknown(most)`. The kit wants the size that is allocated."""
    if isinstance(node, tree.FunctionCall) and node.function is tree.Function.UNKNOWN:
        return node.arguments[0]
    return node
