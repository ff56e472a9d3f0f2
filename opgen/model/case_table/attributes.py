"""The column `attributes`, which also holds the values of inputs."""

import math
from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

from opgen.model.blocked_formats import ORIGIN_FORMATS, PLAIN_FORMATS, origin_positions
from opgen.model.case_table import kit
from opgen.model.case_table.kit import Data, UnwritableError
from opgen.model.case_table.storage import Argument
from opgen.model.cases import Case
from opgen.model.definition import Definition
from opgen.model.op import Value
from opgen.model.resolve import DtypeAndFormat
from opgen.shapes.call import Call, Element, TensorCase, members


class _Parameter(NamedTuple):
    """An input or an attribute, which share the column `attributes`."""

    kind: str
    name: str
    is_written: bool


def attributes_of(
    definition: Definition, case: Case, call: Call, inputs: Sequence[Argument], constant: frozenset[str]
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
    names = [*(attr.name for attr in definition.op.attrs), *(each.name for each in inputs)]
    if len(set(map(kit.parameter_key, names))) < len(names):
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
    shape, elements = tensor.stored_shape or tensor.shape, tensor.value
    if type_.format not in (tensor.format, *PLAIN_FORMATS):
        if type_.format not in ORIGIN_FORMATS:
            reason = f"opgen cannot convert the value of '{name}' to {type_.format}"
            raise UnwritableError(reason, "give a 'range' instead")
        if math.prod(shape) > kit.CELL_LIMIT:
            raise kit.cell_too_long()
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
