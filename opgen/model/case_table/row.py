"""The cells of one row: one case with one signature."""

import math
import re
import zlib
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from opgen.base.widths import integer_range
from opgen.model.case_table import kit
from opgen.model.case_table.kit import Data, UnwritableError, literal
from opgen.model.case_table.outputs import Outputs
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
    input_ori_formats: str = "()"
    input_data_ranges: str = "()"
    attributes: str = "{}"
    output_shapes: str = "()"
    output_dtypes: str = "()"
    output_formats: str = "()"
    output_shape_unknown_indexes: str = "()"
    soc_series: str = ""  # empty for every chip
    is_enabled: str = "True"
    remark: str = ""


class RowTarget(NamedTuple):
    """A signature, on chips that can share its rows."""

    signature: Supported
    op_name: str
    required: frozenset[str]  # an input may be optional on other chips


class _Argument(NamedTuple):
    """An input or an output in one row."""

    name: str
    type: DtypeAndFormat
    entry: TensorOrList | None  # None if it is absent


def make_row(definition: Definition, case: Case, target: RowTarget, call: Call, outputs: Outputs) -> Row:
    """`call` is the case's, with the target's signature."""
    types = target.signature.tensors
    inputs = []
    results = []
    for port in definition.ports:
        if port.where not in types:
            continue
        if port.side is Side.INPUTS:
            inputs.append(_Argument(port.name, types[port.where], call.inputs.get(port.name)))
        else:
            results.append(_Argument(port.name, types[port.where], _output(port, case, outputs)))

    kit_names = kit.soc_series(definition.vocabulary)
    series = tuple(kit_names[soc] for soc in target.signature.socs)
    row = Row(
        testcase_name=_name(case, target),
        op_name=target.op_name,
        input_shapes=_shapes(inputs),
        input_dtypes=_column(inputs, lambda _, type_: type_.dtype),
        input_formats=_column(inputs, lambda _, type_: type_.format),
        input_ori_formats=_column(inputs, lambda tensor, type_: tensor.format or type_.format),
        input_data_ranges=_column(inputs, _range),
        attributes=literal(_attributes(definition, case, call, inputs)),
        output_shapes=_shapes(results),
        output_dtypes=_column(results, lambda _, type_: type_.dtype),
        output_formats=_column(results, lambda _, type_: type_.format),
        output_shape_unknown_indexes=literal(tuple(_unknown_indexes(results, outputs))),
        soc_series=literal(series) if series else "",
    )
    if max(map(len, row)) > kit.CELL_LIMIT:
        reason = f"a cell would exceed the test kit's limit of {kit.CELL_LIMIT:,} characters"
        raise UnwritableError(reason, "give fewer values, or give a 'range' instead")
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


def _shapes(arguments: Sequence[_Argument]) -> str:
    shapes: list[Data] = []
    for _, _, entry in arguments:
        if isinstance(entry, TensorCase):
            shapes.append(entry.shape)
        elif entry:
            shapes.append(tuple(tensor.shape for tensor in entry))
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


def _attributes(definition: Definition, case: Case, call: Call, inputs: Sequence[_Argument]) -> dict[str, Data]:
    """The attributes that the def's defaults do not give, and then the stated values of inputs."""
    attributes: dict[str, Data] = {}
    for attr in definition.op.attrs:
        has_default = attr.optional and attr.default is not None
        if attr.name in case.given_attrs or attr.name in definition.binds or not has_default:
            attributes[attr.name] = _with_lists(attr.registered(call.attrs[attr.name]))
    for name, type_, entry in inputs:
        if name in attributes:
            raise UnwritableError(
                f"the test kit confuses the attribute '{name}' with the input of the same name",
                "rename the attribute or the input",
            )
        if entry is None or not any(tensor.value for tensor in members(entry)):
            continue
        if isinstance(entry, TensorCase):
            attributes[name] = _values(name, entry, type_.dtype)
        else:
            attributes[name] = [_values(name, tensor, type_.dtype) for tensor in entry]
    return attributes


def _with_lists(value: Value) -> Data:
    return [_with_lists(item) for item in value] if isinstance(value, tuple) else value


def _values(name: str, tensor: TensorCase, dtype: str) -> Data:
    if 0 in tensor.shape:
        return []
    if tensor.value is None:
        reason = f"the test kit needs values for all tensors of '{name}' or for none"
        raise UnwritableError(reason, "give each of them a 'value'")
    if dtype == "uint1":
        raise UnwritableError(f"the test kit does not support values for '{name}' in uint1", "remove its 'value'")
    items = [_element(name, element, dtype) for element in tensor.value]
    for dimension in reversed(tensor.shape):
        items = [items[start : start + dimension] for start in range(0, len(items), dimension)]
    return items[0]


def _element(name: str, element: Element, dtype: str) -> Data:
    if dtype == "complex32":  # the kit stores it as float16 with a last axis of 2
        return [element.real, element.imag]
    if isinstance(element, complex) and not dtype.startswith("complex"):
        raise UnwritableError(f"'{name}' has complex values, but its dtype is {dtype}", "set its 'dtype'")
    return element
