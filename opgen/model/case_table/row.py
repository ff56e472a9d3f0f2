"""The cells of one row: one case with one signature."""

import math
import re
import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from opgen.base.widths import integer_range
from opgen.model.blocked_formats import PLAIN_FORMATS, origin_format
from opgen.model.case_table import kit
from opgen.model.case_table.attributes import attributes_of
from opgen.model.case_table.kit import Data, UnwritableError, literal
from opgen.model.case_table.outputs import Outputs
from opgen.model.case_table.storage import Argument, shape_in_row
from opgen.model.cases import Case
from opgen.model.definition import Definition, Port
from opgen.model.resolve import DtypeAndFormat
from opgen.model.supported import Supported
from opgen.model.terms import Side
from opgen.model.vocabulary import INTEGER_DTYPES
from opgen.shapes.call import Call, TensorCase, TensorOrList, members

_NAME_LENGTH = 48  # of the case's part of a row's name, which the kit uses in file names


class Row(NamedTuple):
    """Each field is a column, and holds the text of its cell."""

    testcase_name: str
    op_name: str
    input_shapes: str = "()"
    input_dtypes: str = "()"
    input_formats: str = "()"
    input_ori_shapes: str = "()"
    input_ori_formats: str = "()"
    input_data_ranges: str = "()"
    attributes: str = "{}"
    output_shapes: str = "()"
    output_dtypes: str = "()"
    output_formats: str = "()"
    output_ori_shapes: str = "()"
    output_ori_formats: str = "()"
    output_shape_unknown_indexes: str = "()"
    soc_series: str = ""  # empty for every chip
    is_enabled: str = "True"
    remark: str = ""


class RowTarget(NamedTuple):
    """A signature, on chips that can share its rows."""

    signature: Supported
    op_name: str
    required: frozenset[str]  # an input may be optional on other chips
    constant: frozenset[str]  # the inputs with `value_depend`


def make_row(definition: Definition, case: Case, target: RowTarget, call: Call, outputs: Outputs) -> Row:
    """`call` is the case's, with the target's signature."""
    types = target.signature.tensors
    has_golden = definition.testing.reference is not None
    inputs: list[Argument] = []
    results: list[Argument] = []
    for port in definition.ports:
        if port.where not in types:
            continue
        type_ = types[port.where]
        if port.side is Side.INPUTS:
            entry = case.call.inputs.get(port.name)
            tensors = _input_tensors(port, case, call)
        else:
            entry = _output(port, case, outputs)
            tensors = _output_tensors(port, entry or (), type_, case, call)
        stored = tuple(
            replace(each, stored_shape=shape_in_row(port, each, type_, has_golden=has_golden)) for each in tensors
        )
        if entry:
            entry = stored if port.is_dynamic else stored[0]
        (inputs if port.side is Side.INPUTS else results).append(Argument(port.name, type_, entry))

    kit_names = kit.soc_series(definition.vocabulary)
    series = tuple(kit_names[soc] for soc in target.signature.socs)
    row = Row(
        testcase_name=_name(case, target),
        op_name=target.op_name,
        input_shapes=_shapes(inputs, lambda tensor: tensor.stored_shape),
        input_dtypes=_column(inputs, lambda _, type_: type_.dtype),
        input_formats=_column(inputs, lambda _, type_: type_.format),
        input_ori_shapes=_shapes(inputs, lambda tensor: tensor.shape),
        input_ori_formats=_column(inputs, _origin_format),
        input_data_ranges=_column(inputs, _range),
        attributes=literal(attributes_of(definition, case, call, inputs, target.constant)),
        output_shapes=_shapes(results, lambda tensor: tensor.stored_shape),
        output_dtypes=_column(results, lambda _, type_: type_.dtype),
        output_formats=_column(results, lambda _, type_: type_.format),
        output_ori_shapes=_shapes(results, lambda tensor: tensor.shape),
        output_ori_formats=_column(results, _origin_format),
        output_shape_unknown_indexes=literal(tuple(_unknown_indexes(results, outputs))),
        soc_series=literal(series) if series else "",
    )
    if max(map(len, row)) > kit.CELL_LIMIT:
        raise kit.cell_too_long()
    return row


def _name(case: Case, target: RowTarget) -> str:
    """It depends on no other row. The kit evaluates it, so it is a single word."""
    types = target.signature.types
    checksum = zlib.crc32(ascii([case.name, *map(tuple, types)]).encode())
    words = [target.op_name, re.sub(r"\W+", "_", case.name[:_NAME_LENGTH]), *(each.dtype for each in types[:1])]
    return f"{'_'.join(words)}_{checksum:08x}"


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
        yield replace(stated, format=typed.format)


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
            yield replace(tensor, format=type_.format, stored_format=type_.format)
        else:
            yield replace(tensor, format=origin_format(type_.format, [*origins, *port.formats]))


def _as_stated(port: Port, stated: TensorCase, shape: tuple[int, ...]) -> TensorCase:
    """An output of the case, with the origin shape that the rule gives it."""
    if stated.shape == shape:
        return stated
    if stated.has_known_shape and stated.format not in (None, *PLAIN_FORMATS):
        reason = f"the shape rule gives '{port.name}' the shape {list(shape)}, not its stored shape"
        raise UnwritableError(reason, "correct its 'shape', or add its 'origin_shape'")
    return replace(stated, shape=shape, stored_shape=None)


def _origin_format(tensor: TensorCase, type_: DtypeAndFormat) -> str:
    return tensor.format or origin_format(type_.format)


def _shapes(arguments: Sequence[Argument], shape_of: Callable[[TensorCase], Data]) -> str:
    shapes: list[Data] = []
    for _, _, entry in arguments:
        if isinstance(entry, TensorCase):
            shapes.append(shape_of(entry))
        elif entry:
            shapes.append(tuple(map(shape_of, entry)))
        else:
            shapes.append(None)  # also for an empty list, since the kit reads () as rank 0
    return literal(tuple(shapes))


def _column(arguments: Sequence[Argument], describe: Callable[[TensorCase, DtypeAndFormat], Data]) -> str:
    """An item for each tensor, nested like the shapes. An absent tensor has one too."""
    items: list[Data] = []
    for _, type_, entry in arguments:
        if isinstance(entry, TensorCase):
            items.append(describe(entry, type_))
        elif entry:
            items.append(tuple(describe(tensor, type_) for tensor in entry))
        else:
            items.append(describe(TensorCase(()), type_))
    return literal(tuple(items))


def _range(tensor: TensorCase, type_: DtypeAndFormat) -> Data:
    if tensor.range is None:
        return (None, None)
    low, high = tensor.range
    if type_.dtype in INTEGER_DTYPES:  # the kit would wrap around
        allowed = integer_range(type_.dtype)
        return (math.ceil(max(low, allowed.start)), math.floor(min(high, allowed.stop - 1)))
    return (low, high)


def _unknown_indexes(results: Sequence[Argument], outputs: Outputs) -> Iterator[int]:
    """The kit counts each tensor of a dynamic output."""
    index = 0
    for name, _, entry in results:
        size = len(entry) if isinstance(entry, tuple) and entry else 1
        if entry and name in outputs.data_dependent:
            yield from range(index, index + size)
        index += size
