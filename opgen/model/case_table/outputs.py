"""The shapes of a row's outputs: from the shape rule, or else from the case."""

from collections.abc import Mapping
from dataclasses import dataclass, is_dataclass, replace
from typing import TypeVar, cast

from opgen.model.call import Call, TensorCase
from opgen.model.case_table.errors import UnwritableError
from opgen.model.cases import Case, each_tensor
from opgen.model.definition import Definition, Port
from opgen.model.shape_inference import output_shapes
from opgen.model.terms import Side, Switch
from opgen.model.values import InvalidValueError
from opgen.shapes import tree
from opgen.shapes.evaluator import OutputShapes, ShapeError

Entry = TensorCase | tuple[TensorCase, ...]
Node = TypeVar("Node")


@dataclass(frozen=True)
class Outputs:
    known: Mapping[str, Entry]  # only those whose extents are all known
    data_dependent: frozenset[str]


def outputs_of(definition: Definition, case: Case, call: Call) -> Outputs:
    """`call` is the case's, with a signature's formats and bound attributes."""
    known = {name: entry for name, entry in case.outputs.items() if _is_known(entry)}
    data_dependent = {
        tensor.name for tensor in definition.op.outputs if Switch.OUTPUT_SHAPE_DEPEND_ON_COMPUTE in tensor.switches
    }
    if rule := definition.shapes:
        inferred = _inferred(rule, definition, call)
        if len(inferred) < len(rule.results) and rule.has_data_dependent_extent:
            bounds = _inferred(_with_upper_bounds(rule), definition, call)
            data_dependent |= bounds.keys() - inferred.keys()
            inferred = bounds | inferred
        known |= inferred
    return Outputs(known, frozenset(data_dependent))


def _inferred(rule: tree.Rule, definition: Definition, call: Call) -> dict[str, Entry]:
    try:
        shapes = output_shapes(rule, definition, call)
    except (ShapeError, InvalidValueError) as error:
        hint = "correct the case, or give it 'fails: true'"
        raise UnwritableError(f"the shape rule rejects it: {error}", hint) from None
    entries = {port.name: _entry(port, shapes.get(port.name)) for port in definition.ports_of(Side.OUTPUTS)}
    return {name: entry for name, entry in entries.items() if entry is not None and _is_known(entry)}


def _entry(port: Port, shapes: OutputShapes) -> Entry | None:
    if shapes is None:
        return None
    if port.is_dynamic:
        return tuple(TensorCase(tuple(shape)) for shape in cast(list[list[int]], shapes))
    return TensorCase(tuple(cast(list[int], shapes)))


def _is_known(entry: Entry) -> bool:
    return all(extent >= 0 for tensor in each_tensor([entry]) for extent in tensor.shape)


def _with_upper_bounds(rule: tree.Rule) -> tree.Rule:
    """The rule with `most` in place of each `unknown(most)`. The kit wants the size that is allocated."""
    return replace(rule, body=_bounded(rule.body))


def _bounded(node: Node) -> Node:
    if isinstance(node, tree.Call) and node.function is tree.Function.UNKNOWN:
        return cast(Node, _bounded(node.arguments[0]))
    if isinstance(node, tuple):
        return cast(Node, tuple(map(_bounded, node)))
    if is_dataclass(node) and not isinstance(node, type | tree.Variable):
        return replace(node, **{name: _bounded(child) for name, child in vars(node).items()})
    return node
