"""Formats that store a tensor in padded blocks, so that its stored shape differs from its origin shape."""

from collections.abc import Iterable, Iterator
from itertools import product
from math import prod

Shape = tuple[int, ...]

NZ = "FRACTAL_NZ"
NC1HWC0 = "NC1HWC0"

# The formats that only name the axes. All others are blocked.
PLAIN_FORMATS = frozenset({
    "ND", "NC", "CN", "NCL", "NCHW", "NHWC", "CHWN", "HWCN", "NCDHW", "NDHWC", "DHWCN", "DHWNC",
})  # fmt: skip

# The blocked formats that opgen can compute, each with the origin formats from which the test kit converts to it.
ORIGIN_FORMATS = {NZ: ("ND",), NC1HWC0: ("NCHW", "NHWC", "HWCN")}

# The last stored dimension, which CANN calls C0. It is 32 bytes, but the test kit gives 32-bit dtypes 16 elements.
# The float4 dtypes are left out, because their block size depends on the op.
BLOCK_SIZES = {
    "int4": 64, "bool": 32, "int8": 32, "uint8": 32, "hifloat8": 32, "float8_e4m3fn": 32, "float8_e5m2": 32,
    "int16": 16, "uint16": 16, "float16": 16, "bfloat16": 16, "int32": 16, "uint32": 16, "float32": 16,
    "int64": 4, "uint64": 4,
}  # fmt: skip

_NZ_ROWS = 16  # of one block, for every dtype


def origin_format(format_: str, preferred: Iterable[str | None] = ()) -> str:
    """The origin format of a tensor that is stored in `format_` and states none."""
    choices = ORIGIN_FORMATS.get(format_, (format_,))
    return next((each for each in preferred if each in choices), choices[0])


def stored_shape(shape: Shape, origin: str, format_: str, block_size: int) -> Shape | None:
    """None if a tensor with this origin shape and format cannot be converted to `format_`."""
    if format_ == NZ and len(shape) >= 2:
        *batch, rows, columns = shape
        return (*batch, _blocks(columns, block_size), _blocks(rows, _NZ_ROWS), _NZ_ROWS, block_size)
    if format_ == NC1HWC0 and len(shape) == 4 and origin in ORIGIN_FORMATS[NC1HWC0]:
        size = dict(zip(origin, shape, strict=True))
        return (size["N"], _blocks(size["C"], block_size), size["H"], size["W"], block_size)
    return None


def unpadded_shape(stored: Shape, origin: str, format_: str) -> Shape | None:
    """The origin shape that fills every block. None if `stored` is not a known shape in `format_`."""
    if any(dimension < 0 for dimension in stored):
        return None
    if format_ == NZ and len(stored) >= 4 and stored[-2] == _NZ_ROWS:
        *batch, column_blocks, row_blocks, rows, columns = stored
        return (*batch, row_blocks * rows, column_blocks * columns)
    if format_ == NC1HWC0 and len(stored) == 5 and origin in ORIGIN_FORMATS[NC1HWC0]:
        batches, blocks, height, width, channels = stored
        size = {"N": batches, "C": blocks * channels, "H": height, "W": width}
        return tuple(size[axis] for axis in origin)
    return None


def origin_positions(shape: Shape, origin: str, format_: str, stored: Shape) -> Iterator[int | None]:
    """For each stored element, its position among the origin's elements, or None for padding. Both are row-major."""
    strides = [prod(shape[axis + 1 :]) for axis in range(len(shape))]
    for *outer, inner in product(*map(range, stored)):
        if format_ == NZ:
            *batch, column_block, row_block, row = outer
            index = [*batch, row_block * _NZ_ROWS + row, column_block * stored[-1] + inner]
        else:
            image, block, row, column = outer
            by_axis = {"N": image, "C": block * stored[-1] + inner, "H": row, "W": column}
            index = [by_axis[axis] for axis in origin]
        is_inside = all(each < dimension for each, dimension in zip(index, shape, strict=True))
        yield sum(each * stride for each, stride in zip(index, strides, strict=True)) if is_inside else None


def _blocks(dimension: int, block_size: int) -> int:
    return dimension if dimension < 0 else (dimension + block_size - 1) // block_size
