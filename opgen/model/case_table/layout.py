"""The tensors of a row, with their shapes and formats. Rows that differ only in dtypes share these."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from opgen.model.blocked_formats import PLAIN_FORMATS, origin_format
from opgen.model.case_table import kit
from opgen.model.case_table.kit import UnwritableError
from opgen.model.case_table.outputs import Outputs
from opgen.model.case_table.storage import Argument, shape_in_row
from opgen.model.cases import Case
from opgen.model.definition import Definition, Port
from opgen.model.resolve import DtypeAndFormat
from opgen.model.supported import Supported
from opgen.model.terms import Side
from opgen.shapes.call import Call, TensorCase, TensorOrList, members


class SideLayout(NamedTuple):
    """The inputs or the outputs, and the text of their cells."""

    tensors: dict[str, TensorOrList | None]  # as an `Argument` has them
    shapes: str
    formats: str
    origin_shapes: str
    origin_formats: str


class Layout(NamedTuple):
    call: Call
    inputs: SideLayout
    outputs: SideLayout
    unknown_indexes: str


def layout_of(definition: Definition, case: Case, signature: Supported, call: Call, outputs: Outputs) -> Layout:
    """`call` is the case's, with the signature."""
    has_golden = definition.testing.reference is not None
    inputs: list[Argument] = []
    results: list[Argument] = []
    for port in definition.ports:
        if (type_ := signature.tensors.get(port.where)) is None:
            continue
        if port.side is Side.INPUTS:
            entry = case.call.inputs.get(port.name)
            tensors = _input_tensors(port, case, call)
        else:
            entry = _output(port, case, outputs)
            tensors = _output_tensors(port, entry or (), type_, case, call)
        stored = tuple([_stored(port, each, type_, has_golden=has_golden) for each in tensors])
        if entry:
            entry = stored if port.is_dynamic else stored[0]
        (inputs if port.side is Side.INPUTS else results).append(Argument(port.name, type_, entry))
    return Layout(call, _side(inputs), _side(results), kit.literal(tuple(_unknown_indexes(results, outputs))))


def cell(arguments: Sequence[Argument], describe: Callable[[TensorCase | None, DtypeAndFormat], str]) -> str:
    """An expression for each tensor, and a tuple of them for a list. An absent tensor or an empty list has one too."""
    items = []
    for _, type_, entry in arguments:
        if entry and isinstance(entry, tuple):
            items.append(kit.tuple_of([describe(tensor, type_) for tensor in entry]))
        else:
            items.append(describe(entry if isinstance(entry, TensorCase) else None, type_))
    return kit.tuple_of(items)


def _side(arguments: Sequence[Argument]) -> SideLayout:
    return SideLayout(
        tensors={each.name: each.entry for each in arguments},
        shapes=cell(arguments, lambda tensor, _: str(tensor and (tensor.stored_shape or tensor.shape))),
        formats=cell(arguments, lambda _, type_: kit.word_literal(type_.format)),
        origin_shapes=cell(arguments, lambda tensor, _: str(tensor and tensor.shape)),
        origin_formats=cell(arguments, _origin_format),
    )


def _origin_format(tensor: TensorCase | None, type_: DtypeAndFormat) -> str:
    return kit.word_literal((tensor and tensor.format) or origin_format(type_.format))


def _output(port: Port, case: Case, outputs: Outputs) -> TensorOrList | None:
    if outputs.known.get(port.name) == ():
        raise UnwritableError(
            f"the test kit does not support '{port.name}' with no tensors",
            "use inputs that give it at least one tensor",
        )
    if port.name in outputs.known:
        return outputs.known[port.name]
    if port.optional and case.outputs and port.name not in case.outputs:
        return None
    hint = "give the shape under the case's 'outputs', or give the values that the shape rule reads"
    raise UnwritableError(f"the shape of '{port.name}' is not known", hint)


def _input_tensors(port: Port, case: Case, call: Call) -> Iterator[TensorCase]:
    """As the case states them, each with its origin format."""
    for stated, typed in zip(case.call.tensors_of(port.name), call.tensors_of(port.name), strict=True):
        yield stated.in_format(typed.format, stated.stored_format)


def _output_tensors(
    port: Port, entry: TensorOrList, type_: DtypeAndFormat, case: Case, call: Call
) -> Iterator[TensorCase]:
    """What the case does not say about their origin format follows from the inputs."""
    origins = [tensor.format for tensor in call.tensors]
    stated = members(case.outputs.get(port.name, ()))
    for index, tensor in enumerate(members(entry)):
        if index < len(stated):
            tensor = _as_stated(port, stated[index], tensor.shape)
        if tensor.format:
            yield tensor
        elif type_.format in origins:  # the rule saw stored shapes, so it gives stored shapes
            yield tensor.in_format(type_.format, type_.format)
        else:
            yield tensor.in_format(origin_format(type_.format, [*origins, *port.formats]), tensor.stored_format)


def _as_stated(port: Port, stated: TensorCase, shape: tuple[int, ...]) -> TensorCase:
    """An output of the case, with the origin shape that the rule gives it."""
    if stated.shape == shape:
        return stated
    if stated.has_known_shape and stated.format not in (None, *PLAIN_FORMATS):
        reason = f"the shape rule gives '{port.name}' the shape {list(shape)}, not its stored shape"
        raise UnwritableError(reason, "correct its 'shape', or add its 'origin_shape'")
    return replace(stated, shape=shape, stored_shape=None)


def _stored(port: Port, tensor: TensorCase, type_: DtypeAndFormat, *, has_golden: bool) -> TensorCase:
    shape = shape_in_row(port, tensor, type_, has_golden=has_golden)
    return tensor if shape == (tensor.stored_shape or tensor.shape) else replace(tensor, stored_shape=shape)


def _unknown_indexes(results: Sequence[Argument], outputs: Outputs) -> Iterator[int]:
    """The kit counts each tensor of a dynamic output."""
    index = 0
    for name, _, entry in results:
        size = len(entry) if isinstance(entry, tuple) and entry else 1
        if entry and name in outputs.data_dependent:
            yield from range(index, index + size)
        index += size
