"""Find the origin shapes of the tensors for which a case gives only a stored shape."""

from dataclasses import replace

from opgen.base.findings import OpgenError
from opgen.model.blocked_formats import ORIGIN_FORMATS, origin_format, stored_shape, unpadded_shape
from opgen.model.cases import Case
from opgen.model.definition import Definition
from opgen.model.shape_inference import output_shapes, output_tensors
from opgen.model.terms import Side
from opgen.model.values import InvalidValueError
from opgen.shapes.call import Call, TensorCase, TensorOrList, members
from opgen.shapes.evaluator import ShapeError


def with_origins(case: Case, definition: Definition) -> Case:
    """A rule that accepts the stored shapes gets them. Any other gets the origin shapes that fill the blocks."""
    outputs = [tensor for entry in case.outputs.values() for tensor in members(entry)]
    if case.fails or not any(map(_lacks_origin, [*case.call.tensors, *outputs])):
        return case
    formats = {port.name: port.formats for port in definition.ports_of(Side.INPUTS)}
    unpadded = case.call.with_each_tensor(lambda name, tensor: _unpadded(tensor, formats[name]))
    for call in (case.call, unpadded):
        if (inferred := _inferred(definition, call)) is not None:
            stated = {name: _output(entry, inferred.get(name, ()), call) for name, entry in case.outputs.items()}
            return replace(case, call=call, outputs=stated)
    return case


def _lacks_origin(tensor: TensorCase) -> bool:
    """A value has the layout of the shape that it comes with, so that shape must stay."""
    return tensor.format in ORIGIN_FORMATS and tensor.stored_shape is None and tensor.value is None


def _unpadded(tensor: TensorCase, formats: tuple[str, ...]) -> TensorCase:
    if not (tensor.format and _lacks_origin(tensor)):
        return tensor
    origin = origin_format(tensor.format, formats)
    shape = unpadded_shape(tensor.shape, origin, tensor.format)
    return tensor if shape is None else replace(tensor, shape=shape, format=origin, stored_shape=tensor.shape)


def _inferred(definition: Definition, call: Call) -> dict[str, TensorOrList] | None:
    if definition.shapes is None:
        return None
    try:
        return output_tensors(definition.shapes, output_shapes(definition.shapes, definition, call))
    except (ShapeError, InvalidValueError, OpgenError):  # whatever runs the case reports these
        return None


def _output(stated: TensorOrList, inferred: TensorOrList, call: Call) -> TensorOrList:
    """An output has the rule's result as its origin shape, if that is stored as the case says."""
    if len(members(stated)) != len(members(inferred)):
        return stated
    tensors = list(members(stated))
    for index, (tensor, result) in enumerate(zip(members(stated), members(inferred), strict=True)):
        if tensor.format and _lacks_origin(tensor) and tensor.shape and tensor.shape[-1] > 0:
            origin = origin_format(tensor.format, (each.format for each in call.tensors))
            if stored_shape(result.shape, origin, tensor.format, tensor.shape[-1]) == tensor.shape:
                tensors[index] = replace(tensor, shape=result.shape, format=origin, stored_shape=tensor.shape)
    return tensors[0] if isinstance(stated, TensorCase) else tuple(tensors)
