"""How each tensor of a row is stored."""

from typing import NamedTuple

from opgen.model.blocked_formats import (
    BLOCK_SIZES,
    ORIGIN_FORMATS,
    PLAIN_FORMATS,
    Shape,
    stored_shape,
    unpadded_shape,
)
from opgen.model.case_table import kit
from opgen.model.case_table.kit import UnwritableError
from opgen.model.definition import Port
from opgen.model.resolve import DtypeAndFormat
from opgen.model.terms import Side
from opgen.shapes.call import TensorCase, TensorOrList

_GIVE_BOTH = "give it a 'dtype', a 'format', its stored 'shape' and its 'origin_shape'"


class Argument(NamedTuple):
    """An input or an output in one row."""

    name: str
    type: DtypeAndFormat
    # None if it is absent. Each tensor has its origin format, and its stored shape if that differs.
    entry: TensorOrList | None


def shape_in_row(port: Port, tensor: TensorCase, type_: DtypeAndFormat, *, has_golden: bool) -> Shape:
    """The stored shape of a tensor that has its origin format, and a dtype only if the case states one."""
    origin, format_ = str(tensor.format), type_.format
    if origin in PLAIN_FORMATS and format_ in PLAIN_FORMATS and (origin == format_ or "ND" in (origin, format_)):
        return tensor.shape
    if origin == format_:
        shape = _unconverted_shape(port, tensor, format_)
    elif format_ not in kit.CONVERSIONS.get(origin, ()):
        reason = f"the test kit cannot convert '{port.name}' from {origin} to {format_}"
        raise UnwritableError(reason, "change its 'format' or its 'origin_format'")
    else:
        shape = tensor.stored_shape or _computed_shape(port, tensor, type_)
        if has_golden:
            _check_golden_converts(port, shape, type_)
    # A stored shape suits only one block size, so it must be clear which dtype it is meant for.
    usual = BLOCK_SIZES.get(type_.dtype, shape[-1]) if format_ in ORIGIN_FORMATS else None
    if usual and shape[-1] != usual and tensor.dtype is None and len(port.dtypes) > 1:
        reason = f"'{port.name}' has blocks of {shape[-1]} elements, but {type_.dtype} has blocks of {usual}"
        raise UnwritableError(reason, "give its 'origin_shape' without 'shape', or give its 'dtype'")
    return shape


def _unconverted_shape(port: Port, tensor: TensorCase, format_: str) -> Shape:
    """The shape of a tensor whose origin format is the blocked one."""
    if tensor.stored_format is None:
        reason = f"opgen cannot compute the stored shape of '{port.name}' in {format_}"
        raise UnwritableError(reason, f"add a case in which it has 'format: {format_}' and its stored 'shape'")
    if format_ in ORIGIN_FORMATS and unpadded_shape(tensor.shape, ORIGIN_FORMATS[format_][0], format_) is None:
        reason = f"the shape {list(tensor.shape)} of '{port.name}' is not a stored shape in {format_}"
        raise UnwritableError(reason, "give it as 'origin_shape'")
    return tensor.shape


def _computed_shape(port: Port, tensor: TensorCase, type_: DtypeAndFormat) -> Shape:
    if type_.format not in ORIGIN_FORMATS or type_.dtype not in BLOCK_SIZES:
        reason = f"opgen cannot compute the stored shape of '{port.name}' in {type_.dtype} {type_.format}"
        raise UnwritableError(reason, _GIVE_BOTH)
    shape = stored_shape(tensor.shape, str(tensor.format), type_.format, BLOCK_SIZES[type_.dtype])
    if shape is None:
        reason = f"the test kit cannot convert '{port.name}' of rank {len(tensor.shape)} to {type_.format}"
        raise UnwritableError(reason, "use rank 2 or more for FRACTAL_NZ, and rank 4 for NC1HWC0")
    return shape


def _check_golden_converts(port: Port, shape: Shape, type_: DtypeAndFormat) -> None:
    """The kit gives a golden the stored inputs and expects stored outputs, but does not tell it their shapes."""
    if type_.format not in ORIGIN_FORMATS:
        reason = f"the golden cannot convert '{port.name}' between {type_.format} and its origin format"
        raise UnwritableError(reason, "give only its stored 'shape' and its 'format', and convert it in 'reference'")
    if port.side is Side.OUTPUTS and shape[-1] != BLOCK_SIZES.get(type_.dtype):
        reason = f"the golden cannot store '{port.name}' of {type_.dtype} in blocks of {shape[-1]} elements"
        raise UnwritableError(reason, "remove its 'shape', or remove its 'origin_shape' and convert it in 'reference'")
