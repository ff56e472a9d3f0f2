"""The cells of one row: one case with one signature."""

import math
import re
import zlib
from typing import NamedTuple

from opgen.base.widths import integer_range
from opgen.model.case_table import kit
from opgen.model.case_table.attributes import attributes_of
from opgen.model.case_table.kit import literal
from opgen.model.case_table.layout import Layout, cell
from opgen.model.case_table.storage import Argument
from opgen.model.cases import Case
from opgen.model.definition import Definition
from opgen.model.resolve import DtypeAndFormat
from opgen.model.supported import Supported
from opgen.model.terms import Side
from opgen.model.vocabulary import INTEGER_DTYPES
from opgen.shapes.call import TensorCase

_NAME_LENGTH = 48  # of the case's part of a row's name, which the kit uses in file names
_NOT_IN_WORD = re.compile(r"\W+")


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


def make_row(definition: Definition, case: Case, target: RowTarget, layout: Layout) -> Row:
    types = target.signature.tensors
    inputs = [Argument(name, types[Side.INPUTS, name], entry) for name, entry in layout.inputs.tensors.items()]
    results = [Argument(name, types[Side.OUTPUTS, name], entry) for name, entry in layout.outputs.tensors.items()]
    kit_names = kit.soc_series(definition.vocabulary)
    series = tuple([kit_names[soc] for soc in target.signature.socs])
    row = Row(
        testcase_name=_name(case, target),
        op_name=target.op_name,
        input_shapes=layout.inputs.shapes,
        input_dtypes=cell(inputs, _dtype),
        input_formats=layout.inputs.formats,
        input_ori_shapes=layout.inputs.origin_shapes,
        input_ori_formats=layout.inputs.origin_formats,
        input_data_ranges=cell(inputs, _range),
        attributes=literal(attributes_of(definition, case, layout.call, inputs, target.constant)),
        output_shapes=layout.outputs.shapes,
        output_dtypes=cell(results, _dtype),
        output_formats=layout.outputs.formats,
        output_ori_shapes=layout.outputs.origin_shapes,
        output_ori_formats=layout.outputs.origin_formats,
        output_shape_unknown_indexes=layout.unknown_indexes,
        soc_series=literal(series) if series else "",
    )
    if max(map(len, row)) > kit.CELL_LIMIT:
        raise kit.cell_too_long()
    return row


def _name(case: Case, target: RowTarget) -> str:
    """It depends on no other row. The kit evaluates it, so it is a single word."""
    types = target.signature.types
    checksum = zlib.crc32(ascii([case.name, *map(tuple, types)]).encode())
    words = [target.op_name, _NOT_IN_WORD.sub("_", case.name[:_NAME_LENGTH]), *(each.dtype for each in types[:1])]
    return f"{'_'.join(words)}_{checksum:08x}"


def _dtype(_: TensorCase | None, type_: DtypeAndFormat) -> str:
    return kit.word_literal(type_.dtype)


def _range(tensor: TensorCase | None, type_: DtypeAndFormat) -> str:
    if tensor is None or tensor.range is None:
        return "(None, None)"
    low, high = tensor.range
    if type_.dtype in INTEGER_DTYPES:  # the kit would wrap around
        allowed = integer_range(type_.dtype)
        low, high = math.ceil(max(low, allowed.start)), math.floor(min(high, allowed.stop - 1))
    return literal((low, high))
