"""The cells of one row: one case with one signature."""

import math
import re
import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

from opgen.base.widths import integer_range
from opgen.model.blocked_formats import ORIGIN_FORMATS, PLAIN_FORMATS, origin_format, origin_positions
from opgen.model.case_table import kit
from opgen.model.case_table.kit import Data, UnwritableError, literal
from opgen.model.case_table.outputs import Outputs
from opgen.model.case_table.storage import shape_in_row
from opgen.model.cases import Case
from opgen.model.definition import Definition, Port
from opgen.model.op import Value
from opgen.model.resolve import DtypeAndFormat
from opgen.model.supported import Supported
from opgen.model.terms import Side
from opgen.model.vocabulary import INTEGER_DTYPES
from opgen.shapes.call import Call, Element, TensorCase, TensorOrList, members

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


class _Argument(NamedTuple):
    """An input or an output in one row."""

    name: str
    type: DtypeAndFormat
    entry: TensorOrList | None  # None if it is absent; each tensor has its origin format and its stored shape


class _Parameter(NamedTuple):
    """An input or an attribute, which share the column `attributes`."""

    kind: str
    name: str
    is_written: bool


def make_row(definition: Definition, case: Case, target: RowTarget, call: Call, outputs: Outputs) -> Row:
    """`call` is the case's, with the target's signature."""
    types = target.signature.tensors
    has_golden = definition.testing.reference is not None
    inputs: list[_Argument] = []
    results: list[_Argument] = []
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
        (inputs if port.side is Side.INPUTS else results).append(_Argument(port.name, type_, entry))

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
        attributes=literal(_attributes(definition, case, call, inputs, target.constant)),
        output_shapes=_shapes(results, lambda tensor: tensor.stored_shape),
        output_dtypes=_column(results, lambda _, type_: type_.dtype),
        output_formats=_column(results, lambda _, type_: type_.format),
        output_ori_shapes=_shapes(results, lambda tensor: tensor.shape),
        output_ori_formats=_column(results, _origin_format),
        output_shape_unknown_indexes=literal(tuple(_unknown_indexes(results, outputs))),
        soc_series=literal(series) if series else "",
    )
    if max(map(len, row)) > kit.CELL_LIMIT:
        raise _too_long()
    return row


def _too_long() -> UnwritableError:
    reason = f"a cell would exceed the test kit's limit of {kit.CELL_LIMIT:,} characters"
    return UnwritableError(reason, "give fewer values, or give a 'range' instead")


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


def _shapes(arguments: Sequence[_Argument], shape_of: Callable[[TensorCase], Data]) -> str:
    shapes: list[Data] = []
    for _, _, entry in arguments:
        if isinstance(entry, TensorCase):
            shapes.append(shape_of(entry))
        elif entry:
            shapes.append(tuple(map(shape_of, entry)))
        else:
            shapes.append(None)  # also for an empty list, since the kit reads () as rank 0
    return literal(tuple(shapes))


def _column(arguments: Sequence[_Argument], describe: Callable[[TensorCase, DtypeAndFormat], Data]) -> str:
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


def _unknown_indexes(results: Sequence[_Argument], outputs: Outputs) -> Iterator[int]:
    """The kit counts each tensor of a dynamic output."""
    index = 0
    for name, _, entry in results:
        size = len(entry) if isinstance(entry, tuple) and entry else 1
        if entry and name in outputs.data_dependent:
            yield from range(index, index + size)
        index += size


def _attributes(
    definition: Definition, case: Case, call: Call, inputs: Sequence[_Argument], constant: frozenset[str]
) -> dict[str, Data]:
    """The attributes that the def's defaults do not give, and then the stated values of inputs."""
    attributes: dict[str, Data] = {}
    for attr in definition.op.attrs:
        has_default = attr.optional and attr.default is not None
        if attr.name in case.given_attrs or attr.name in definition.binds or not has_default:
            attributes[attr.name] = _with_lists(attr.registered(call.attrs[attr.name]))
    values: dict[str, Data] = {}
    for name, type_, entry in inputs:
        if not entry:
            continue
        if name in constant and any(each.value is None and 0 not in each.shape for each in members(entry)):
            reason = f"the test kit needs the value of '{name}', which has 'value_depend'"
            raise UnwritableError(reason, "give it a 'value'")
        if name in constant or any(tensor.value for tensor in members(entry)):
            each_value = [_values(name, tensor, type_) for tensor in members(entry)]
            values[name] = each_value[0] if isinstance(entry, TensorCase) else each_value
    _check_names(
        [_Parameter("attribute", attr.name, attr.name in attributes) for attr in definition.op.attrs]
        + [_Parameter("input", name, name in values) for name, _, _ in inputs]
    )
    return attributes | values


def _check_names(parameters: Sequence[_Parameter]) -> None:
    """Of two parameters with one key, the kit tells apart only those of one kind that are both in the row."""
    for first, second in combinations(parameters, 2):
        if kit.parameter_key(first.name) != kit.parameter_key(second.name):
            continue
        other = "of the same name" if first.name == second.name else f"'{second.name}'"
        reason = f"the test kit confuses the {first.kind} '{first.name}' with the {second.kind} {other}"
        if first.kind != second.kind and (first.is_written or second.is_written):
            raise UnwritableError(reason, "rename the attribute or the input")
        if first.is_written != second.is_written:
            raise UnwritableError(reason, "give both a value, or rename one of them")


def _with_lists(value: Value) -> Data:
    return [_with_lists(item) for item in value] if isinstance(value, tuple) else value


def _values(name: str, tensor: TensorCase, type_: DtypeAndFormat) -> Data:
    """The kit copies them into the stored array."""
    if 0 in tensor.shape:
        return []
    if tensor.value is None:
        reason = f"the test kit needs values for all tensors of '{name}' or for none"
        raise UnwritableError(reason, "give each of them a 'value'")
    if type_.dtype == "uint1":
        raise UnwritableError(f"the test kit does not support values for '{name}' in uint1", "remove its 'value'")
    shape, elements = tensor.stored_shape or (), tensor.value
    if type_.format not in (tensor.format, *PLAIN_FORMATS):
        if type_.format not in ORIGIN_FORMATS:
            reason = f"opgen cannot convert the value of '{name}' to {type_.format}"
            raise UnwritableError(reason, "give a 'range' instead")
        if math.prod(shape) > kit.CELL_LIMIT:
            raise _too_long()
        positions = origin_positions(tensor.shape, str(tensor.format), type_.format, shape)
        elements = tuple(0 if position is None else tensor.value[position] for position in positions)
    items = [_element(name, element, type_.dtype) for element in elements]
    for dimension in reversed(shape):
        items = [items[start : start + dimension] for start in range(0, len(items), dimension)]
    return items[0]


def _element(name: str, element: Element, dtype: str) -> Data:
    if dtype == "complex32":  # the kit stores it as float16 with a last axis of 2
        return [element.real, element.imag]
    if isinstance(element, complex) and not dtype.startswith("complex"):
        raise UnwritableError(f"'{name}' has complex values, but its dtype is {dtype}", "set its 'dtype'")
    return element
